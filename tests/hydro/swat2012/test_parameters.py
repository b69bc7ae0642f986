from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from suite.errors import InputError
from suite.hydro import (
    PARAMETERS,
    collect,
    export_project,
    open_simulator,
    read_parameter_sets,
    read_project,
)
from suite.hydro.swat2012.parameters import apply_edits, change_limits, check_parameters, check_ranges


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
        ("__C,X____PAST,RICE__3-6", "group == 'C' and land_use == 'PAST' and subbasin >= 3"),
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


@pytest.mark.parametrize("name", ["RADINC", "HUMINC"])
def test_radiation_and_humidity_are_changed_in_the_files(demo, tmp_path, name):
    values = {f"v__{name}(2-3).sub": -0.125}
    written = read_project(export_project(demo, tmp_path / "out", values=values)).inputs["sub"][name]
    assert (written == [0, -0.125, -0.125, *[0] * 9]).all()


def test_bands_are_changed_only_where_they_exist_and_a_lost_share_is_told(demo, caplog):
    banded = demo.inputs["sub"].replacing(ELEVB=[500.0, 900] + [0] * 8, ELEVB_FR=[0.6, 0.4] + [0] * 8)
    project = replace(demo, inputs=demo.inputs | {"sub": banded})
    new = applied(project, **{"a__ELEVB().sub": -600, "v__ELEVB_FR().sub": 0.5})
    assert list(new["sub", "ELEVB"][0, :3]) == [1, 300, 0] and list(new["sub", "ELEVB_FR"][0, :3]) == [0.5, 0.5, 0]
    project.check_changes(pd.DataFrame({"v__ELEVB_FR().sub": [0.5]}))
    assert not caplog.text
    project.check_changes(pd.DataFrame({"r__ELEVB_FR(1).sub": [0, 0.5]}))
    assert "bands add up to 1.3" in caplog.text


def test_a_zero_change_of_every_parameter_changes_nothing(demo):
    known = [(name, file) for name, file in PARAMETERS if "ELEVB" not in name]  # it has no bands
    names = [f"{how}__{name}.{file}" for name, file in known for how in "ra" if any(demo.inputs[file].files)]
    simulator = open_simulator(demo)
    changed = collect(simulator.simulate(None, pd.DataFrame(0.0, ["base"], names)))
    np.testing.assert_array_equal(changed.flow, collect(simulator.simulate()).flow)


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (["CN2"], "not a parameter name"),
        (["r__CN2.gw"], r"Did you mean CN2\.mgt"),
        (["v__ALPHABF.gw"], r"ALPHA_BF\.gw"),
        (["r__BLAI{999}.plant.dat"], r"No HRU grows.*\d+ \(PAST\)"),
        (["r__BLAI.plant.dat______PAST"], "Select plants by number"),
        (["r__BLAI.mgt"], r"Did you mean BLAI\.plant\.dat"),
        (["r__AUTO_EFF{[],11,AUTO_NSTRS=0.6}.mgt"], "AUTO_EFF.*No schedule has such an operation"),
        (["v__Precipitation(){1990001-2000265}.pcp"], "can only be scaled"),
        (["v__SPCON.bsn"], "SPCON.bsn is not among.*sediment"),
        (["v__GW_SPYLD.gw"], "flow does not depend on it"),
        (["r__CN2.mgt______RICE"], "land use 'RICE'.*FRSE"),
        (["r__CN2.mgt________2,77"], "subbasin '77'"),
        (["v__CH_N2.rte______PAST"], "cannot be selected by land use"),
        (["r__SOL_K(9).sol"], "selects nothing"),
        (["v__RES_K.res"], "selects nothing"),
        (["v__CONT_CN.ops"], "No .ops file has a practice with the code 3"),
        (["v__VFSRATIO.ops"], "These values of .ops files can.*TERR_P"),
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


@pytest.mark.parametrize(("name", "ends"), [("r__CN2.mgt", [35, 98]), ("v__CN2.mgt", [-0.2, 0.2])])
def test_a_range_far_from_physical_values_is_refused(demo, name, ends):
    check_ranges(demo, pd.DataFrame({"r__CN2.mgt": [-0.5, 0.5], "v__GW_DELAY.gw": [600, 900]}))
    with pytest.raises(InputError, match="physical values are 35 to 98"):
        check_ranges(demo, pd.DataFrame({name: ends}))


def test_limits_of_a_change_keep_every_selected_value_physical(demo):
    curve_numbers, delays = demo.inputs["mgt"]["CN2"], demo.inputs["gw"]["GW_DELAY"]
    limits = change_limits(demo, dict.fromkeys(["r__CN2.mgt", "a__GW_DELAY.gw", "v__ESCO.hru", "r__CH_K1.sub"], (0, 2)))
    assert limits["r__CN2.mgt"] == pytest.approx((35 / curve_numbers.min() - 1, 98 / curve_numbers.max() - 1))
    assert limits["a__GW_DELAY.gw"] == pytest.approx((-delays.min(), 500 - delays.max()))
    assert limits["v__ESCO.hru"] == (0, 1)
    assert limits["r__CH_K1.sub"] == (0, 2)  # a multiple of zero meets no limit


def number_of(project, name):
    return next(number for number, plant in project.plants.items() if plant.name == name)


def test_plants_are_selected_by_number_and_written_to_the_database(demo, tmp_path):
    pasture, corn = number_of(demo, "PAST"), number_of(demo, "CORN")
    values = {f"r__BLAI{{{pasture}}}.plant.dat": -0.5, f"v__PLTNFR(2){{{corn},{pasture}}}.crop.dat": 0.0123456}
    exported = read_project(export_project(demo, tmp_path / "copy", None, values | {"v__EXT_COEF.plant.dat": 0.4321}))
    expected = {number: dict(plant.values) for number, plant in demo.plants.items()}
    expected[pasture]["BLAI"] /= 2
    for number in (pasture, corn):
        expected[number] |= {"BN2": 0.0123456, "EXT_COEF": 0.4321}
        assert exported.plants[number].values == pytest.approx(expected[number])
    forest = number_of(demo, "FRSE")
    assert exported.plants[forest].values == expected[forest] | {"EXT_COEF": 0.4321}


def plant_sets(project, count):
    """Sets that each lower every plant and soil nutrient parameter by up to 15%."""
    names = [f"r__{name}.{file}" for name, file in PARAMETERS if file in ("plant", "chm")]
    names = [name for name in names if project.inputs[name.split(".")[1]][name[3:].split(".")[0]].any()]
    return pd.DataFrame(np.random.default_rng(1).uniform(-0.15, 0, (count, len(names))), columns=names)


def test_each_lane_grows_its_own_plants(demo, tmp_path):
    sets = plant_sets(demo, 3)
    together = collect(open_simulator(demo).simulate(None, sets), sets.index).flow.to_numpy()
    exported = read_project(export_project(demo, tmp_path / "copy", None, sets.loc[2]))
    alone = collect(open_simulator(exported).simulate()).flow.to_numpy()[0]
    assert np.abs(together[2] - alone).sum() < 1e-4 * alone.sum() < np.abs(together[0] - alone).sum() / 50


def test_changed_plants_give_the_flow_of_swat_itself(demo, swat_executable):
    sets = plant_sets(demo, 1)
    embedded, executable = open_simulator(demo), open_simulator(demo, "executable", swat_executable)
    ours, theirs = (collect(engine.simulate(None, sets)).flow.to_numpy() for engine in (embedded, executable))
    executable.close()
    unchanged = collect(embedded.simulate()).flow.to_numpy()
    assert np.abs(ours - theirs).sum() < np.abs(unchanged - theirs).sum() / 10


def test_an_impossible_value_never_reaches_a_model(demo, tmp_path, caplog):
    asked = {
        "v__CH_K2.rte": -5,
        "a__GW_DELAY.gw": -900,
        "v__RCHRG_DP.gw": 1.3,
        "v__GW_REVAP.gw": 0.3,
        "v__SFTMP.bsn": -4,
    }
    exported = read_project(export_project(demo, tmp_path / "copy", None, asked))
    written = [exported.inputs[name.split(".")[1]][name[3:].split(".")[0]].max() for name in asked]
    assert written == [0, 0, 1, 0.3, -4]
    flow = collect(open_simulator(demo).simulate(None, pd.DataFrame([asked]))).flow
    np.testing.assert_allclose(flow, collect(open_simulator(exported).simulate()).flow, rtol=1e-4, atol=1e-4)
    demo.check_changes(pd.DataFrame([asked]), "sets.csv")
    assert "physically possible: v__CH_K2.rte (-5 becomes 0), a__GW_DELAY.gw" in caplog.text


def test_a_swat_cup_project_is_clipped_as_its_editor_clips(copy, demo, shared_data, tmp_path):
    # What SWAT-CUP 2019's Swat_Edit.exe writes, but for its CH_K2 of -0.01.
    changes = {"v__ESCO.hru": (-0.197, 0), "v__GW_REVAP.gw": (0.3, 0.2), "v__REVAPMN.gw": (750, 500)}
    changes |= {"v__ALPHA_BF.gw": (1.2, 1), "v__CH_K2.rte": (-5, 0), "a__GW_DELAY.gw": (-400, 0)}
    own = shared_data / "swatcup" / "swatcup_2019_template" / "Absolute_SWAT_Values.txt"
    (copy.folder / own.name).write_bytes(own.read_bytes())
    travelled = read_project(export_project(demo.with_value_limits(own), tmp_path / "sent"))
    for project in (copy.read(), demo.with_value_limits(own), demo.with_value_limits(None), travelled):
        new = applied(project, **{name: asked for name, (asked, _) in changes.items()})
        assert [set(values.tolist()) for values in new.values()] == [{written} for _, written in changes.values()]


def test_an_operations_value_is_changed_where_its_braces_say(copy, tmp_path):
    def line(action, number, value_4=0.0, value_7=0.0):
        return f"  5  1          {action:2} {number:4}        {value_4:12.5f}{'':19} {value_7:4.2f}"

    fixed_part = copy.lines("000010001.mgt")[:30]
    fertilising = [line(11, 1, 0.6, 1.3), line(11, 1, 0.9, 1.3), line(17, 0), line(11, 1, 0.6, 1.1), line(17, 0)]
    copy.write("000010001.mgt", fixed_part + fertilising)

    def efficiencies(name):
        exported = read_project(export_project(copy.read(), tmp_path / str(len(name)), None, {name: 0.333}))
        return [operation.mgt7 for operation in exported.schedules[0] if operation.action == 11]

    assert efficiencies("r__AUTO_EFF{[],11,AUTO_NSTRS=0.6}.mgt") == [1.73, 1.3, 1.47]
    assert efficiencies("v__AUTO_EFF{2,11}.mgt") == [1.3, 1.3, 0.33]
    with pytest.raises(InputError, match="Operation 3 has no AUTO_EFF"):
        efficiencies("v__AUTO_EFF{[], 3}.mgt")


@pytest.mark.parametrize("forced", [False, True])
def test_scaled_rain_and_warming_give_the_flow_of_their_export(demo, tmp_path, forced):
    forcing = demo.own_rain()[0] * 1.2 if forced else None
    sets = pd.DataFrame({"r__Precipitation(){2014001-2014200}.pcp": [0, 0.25], "a__RFINC(1-3).sub": [0, -20]})
    sets["a__TMPINC().sub"] = [0, 1.25]
    run = collect(open_simulator(demo).simulate(forcing, sets, balance=True), sets.index)
    rain = run.balance.sel(term="precipitation").astype(float)
    for days, factor in (
        (slice("2014-04", "2014-06"), 1.25),
        (slice("2014-01", "2014-03"), 1),
        (slice("2013-04", "2013"), 1),
    ):
        assert rain[1].sel(time=days).sum() / rain[0].sel(time=days).sum() == pytest.approx(factor, rel=0.005)
    exported = read_project(export_project(demo, tmp_path / "copy", forcing, sets.loc[1]))
    alone = collect(open_simulator(exported).simulate()).flow[0]
    assert abs(run.flow[1] - alone).sum() < 1e-3 * alone.sum()
