import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from suite.errors import InputError
from suite.hydro import PARAMETERS, check_parameters, collect, open_simulator, read_parameter_sets
from suite.hydro.parameters import apply_edits, check_ranges


def applied(project, **changes):
    sets = pd.DataFrame([changes])
    return {key: value[..., 0] for key, value in apply_edits(project, check_parameters(project, sets), sets).items()}


@pytest.mark.parametrize(
    ("qualifiers", "query"),
    [
        ("", "subbasin > 0"),
        ("________2,4-5", "subbasin in (2, 4, 5)"),
        ("______past,CORN", "land_use in ('PAST', 'CORN')"),
        ("______PAST__3-6__0-9999", "land_use == 'PAST' and subbasin >= 3"),
        ("__C________", "group == 'C'"),
    ],
)
def test_qualifiers_select_hrus(demo, qualifiers, query):
    new = applied(demo, **{f"a__CN2.mgt{qualifiers}": 2})["mgt", "CN2"]
    chosen = demo.hrus.eval(query).to_numpy()
    assert chosen.any()
    np.testing.assert_array_equal(new - demo.inputs["mgt"]["CN2"], 2 * chosen)


def test_layers_are_selected_and_absent_ones_stay_absent(demo):
    old = demo.inputs["sol"]["SOL_K"]
    np.testing.assert_allclose(
        applied(demo, **{"1:R__SOL_K(2).sol": 0.5})["sol", "SOL_K"][:, :2], old[:, :2] * [1, 1.5]
    )
    np.testing.assert_array_equal(applied(demo, **{"v__SOL_K().sol": 7})["sol", "SOL_K"], 7 * (old > 0))


def test_a_basin_value_also_reaches_the_hrus_that_override_it(copy):
    for name in copy.read().inputs["hru"].files:
        copy.put(name, 44, 2 if name == "000010002.hru" else 0)
    new = applied(copy.read(), **{"v__SURLAG.bsn": 9})
    assert new["bsn", "SURLAG"] == [9] and list(new["hru", "SURLAG"][:3]) == [0, 9, 0]


def test_a_zero_change_of_every_parameter_changes_nothing(demo):
    names = [f"{how}__{name}.{file}" for name, file in PARAMETERS for how in "ra" if len(demo.inputs[file])]
    simulator = open_simulator(demo)
    changed = collect(simulator.simulate(None, pd.DataFrame(0.0, ["base"], names)))
    np.testing.assert_array_equal(changed.flow, collect(simulator.simulate()).flow)


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (["CN2"], "not a parameter name"),
        (["r__CN2.gw"], r"Did you mean CN2\.mgt"),
        (["v__ALPHABF.gw"], r"ALPHA_BF\.gw"),
        (["r__BLAI{12}.plant.dat"], "not among the flow parameters"),
        (["r__CN2.mgt______RICE"], "land use 'RICE'.*FRSE"),
        (["r__CN2.mgt________2,77"], "subbasin '77'"),
        (["v__CH_N2.rte______PAST"], "cannot be selected by land use"),
        (["r__SOL_K(9).sol"], "selects nothing"),
        (["v__RES_K.res"], "selects nothing"),
        (["r__CN2(2).mgt"], "no layer numbers"),
        (["r__CN2.mgt________2", "v__CN2.mgt"], "overwrites all that"),
    ],
)
def test_bad_names(demo, names, message):
    with pytest.raises(InputError, match=f"sets.csv, parameter .*{message}"):
        check_parameters(demo, names, "sets.csv")


def test_sets_are_read_as_people_save_them(tmp_path):
    (tmp_path / "sets.csv").write_text("My sets\n\nSet;v__PLAPS.sub;r__CN2.mgt\n007;-99;0,1\n")
    assert read_parameter_sets(tmp_path / "sets.csv").to_dict("index") == {
        "007": {"v__PLAPS.sub": -99, "r__CN2.mgt": 0.1}
    }


@pytest.mark.parametrize(
    ("rows", "message"), [("a,1,1\na,2,1", "'a' appears twice"), ("a,,1", "r__CN2.mgt has no value")]
)
def test_bad_sets(tmp_path, rows, message):
    (tmp_path / "sets.csv").write_text(f"set,r__CN2.mgt,v__ESCO.hru\n{rows}\n")
    with pytest.raises(InputError, match=message):
        read_parameter_sets(tmp_path / "sets.csv")


def test_the_manual_lists_every_parameter():
    page = (Path(__file__).parents[2] / "docs" / "parameters.md").read_text("utf-8")
    assert set(re.findall(r"^\| `([A-Z]\w+)\.(\w+)` \|", page, re.MULTILINE)) == set(PARAMETERS)


@pytest.mark.parametrize(("name", "ends"), [("r__CN2.mgt", [35, 98]), ("v__CN2.mgt", [-0.2, 0.2])])
def test_a_range_far_from_physical_values_is_refused(demo, name, ends):
    check_ranges(demo, pd.DataFrame({"r__CN2.mgt": [-0.5, 0.5], "v__GW_DELAY.gw": [600, 900]}))
    with pytest.raises(InputError, match="physical values are 35 to 98"):
        check_ranges(demo, pd.DataFrame({name: ends}))
