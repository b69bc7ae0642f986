"""Parameter names for SWAT+, and what the real program does with them."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from suite.errors import InputError
from suite.hydro import read_project
from suite.hydro.swatplus.model import SwatPlusProject
from suite.hydro.swatplus.parameters import changed_inputs, check_parameters, parameter_files, refusals
from suite.hydro.swatplus.parameters.table import DEFAULT_RANGES, SNOW, TESTED
from suite.hydro.swatplus.releases import is_before
from tests.hydro.swatplus.basin import edit, with_every_parameter, with_lapse


def written(basin, values, file="calibration.cal"):
    project = read_project(basin)
    return parameter_files(project, check_parameters(project, values), values)[file]


@pytest.mark.parametrize(
    ("name", "row"),
    [
        ("r__cn2.hru", "cn2 pctchg 10 0"),
        ("R__Cn2", "cn2 pctchg 10 0"),
        ("r__CN2.mgt", "cn2 pctchg 10 0"),
        ("a__cn3_swf", "cn3_swf abschg 0.1 0"),
        ("r__SOL_K().sol", "k pctchg 10 0"),
        ("v__SMTMP.bsn", "snomelt_tmp absval 0.1 0"),
        ("v__SURLAG.hru", "surlag absval 0.1 0"),
        ("v__alpha.aqu", "alpha absval 0.1 0"),
        ("v__ALPHA_BF.gw", "alpha absval 0.1 3 1 2 3"),
        ("v__esco.hru__C", "esco absval 0.1 3 2 4 6"),
        ("v__esco.hru__C,D", "esco absval 0.1 3 2 4 6"),
        ("v__esco____L", "esco absval 0.1 3 1 3 5"),
        ("v__esco.hru______GRASS,drained_lum__11-40", "esco absval 0.1 2 4 6"),
        ("v__chk.rte________40", "chk absval 0.1 1 3"),
        ("v__chk{id=2-3}.rte", "chk absval 0.1 2 2 3"),
        ("v__esco{hsg=C; id=1-4}", "esco absval 0.1 2 2 4"),
        ("v__esco{plant=tree}", "esco absval 0.1 3 1 3 5"),
        ("v__esco{landuse=grass}", "esco absval 0.1 2 2 4"),
    ],
)
def test_a_name_becomes_a_row_of_calibration_cal(basin, name, row):
    _, count, _, line = written(basin, {name: 0.1})
    words = line.split()
    assert (count, words[3:10]) == ("1", ["0"] * 7)
    assert " ".join(words[:3] + words[10:]) == row


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("cn2", "not a parameter name"),
        ("v__GW_DELAY.gw", "does not delay recharge"),
        ("v__GWQMN.gw", "flo_min"),
        ("v__PLAPS.sub", "mm a day per km"),
        ("v__ALPHA_BNK.rte", "no counterpart of ALPHA_BNK"),
        ("v__perko", "Did you mean perco"),
        ("v__evrsv", "not in the project's cal_parms.cal"),
        ("v__perco.sol", "Write perco.hru"),
        ("v__nperco_lchtile.bsn", "changes msk_x instead"),
        ("v__usle_p", "leaves SWAT.'s flow as it is"),
        ("v__rs1", "leaves SWAT.'s flow as it is"),
        ("r__OV_N.hru", "ovn leaves SWAT.'s flow as it is"),
        ("v__ESCO.hru", "ambiguous.*Which do you mean.*1 minus"),
        ("r__GSI.plant.dat", "stcon_max leaves"),
        ("v__TIMP.bsn", "starts from 0"),
        ("v__ESCO.bsn", "ambiguous"),
        ("v__Esco", "ambiguous"),
        ("r__lai_pot{corn}", "'corn' is not grown there.*tree, herb"),
        ("r__BLAI{12}.plant.dat", "'12' is not grown"),
        ("r__rt_dp_max__B", "cannot be selected by soil group"),
        ("v__const{spill}", "needs a row"),
        ("v__const(2){spill}", "no row in spill: 2"),
        ("v__const(1){other}", "no such decision table as 'other'.*spill"),
        ("v__esco{id=7}", "no id in hru.con: 7"),
        ("v__esco{slope=2}", "cannot be selected by slope"),
        ("v__esco(1)", "layers of a soil parameter"),
        ("v__plaps.bsn", "Set lapse to 1"),
        ("r__lat_ttime", "Use v__"),
        ("r__SOL_AWC(3).sol", "no soil layer 3"),
        ("v__perco______drained", "skip tile-drained"),
        ("v__tile_dep______wood", "selects nothing"),
        ("v__esco______rice", "wood_lum, grass_lum"),
        ("v__esco________2", "no subbasin 2. .* 10, 20, 40"),
        ("v__esco__________0-5", "slope classes"),
        ("v__surlag.bsn________10", "cannot be selected by subbasin"),
    ],
)
def test_what_swatplus_would_ignore_or_misapply_is_refused(basin, name, message):
    with pytest.raises(InputError, match=f"sets.csv, parameter '.*{message}"):
        read_project(basin).check_changes(pd.DataFrame({name: [0.1]}), "sets.csv")


def test_a_name_that_undoes_another_is_refused(basin):
    with pytest.raises(InputError, match=r"would undo 'r__esco.hru__B'"):
        read_project(basin).check_names(["r__esco.hru__B", "v__esco"], None)


@pytest.mark.parametrize("values", [{"v__cn2": 98}, {"v__chn": 0.02}, {"r__k": np.nan}])
def test_a_value_that_would_be_clipped_is_refused(basin, values):
    with pytest.raises(InputError, match="outside"):
        written(basin, values)


def test_channel_roughness_changes_one_value_in_its_file(basin):
    before = (basin / "hyd-sed-lte.cha").read_text().splitlines()
    after = written(basin, {"r__CH_N2.rte________40": 0.5, "a__chn": 0.01}, "hyd-sed-lte.cha")
    assert after[2:] == [
        line.replace(" 0.06 ", new) for line, new in zip(before[2:], (" 0.07 ",) * 2 + (" 0.1 ",), strict=True)
    ]
    edit(basin / "channel-lte.cha", "bed1", "bed3")
    with pytest.raises(InputError, match="share a row"):
        written(basin, {"v__chn________40": 0.1})


@pytest.mark.parametrize(
    ("name", "rows"),
    [
        ("r__SOL_AWC(1).sol", ["1 2 3 1 3 5", "1 1 3 2 4 6"]),
        ("r__awc(2)", ["3 3 3 1 3 5", "2 2 3 2 4 6"]),
        ("r__z(1)__B", ["2 2 3 1 3 5"]),
        ("r__k{lyr=2-3}", ["2 3 0"]),
    ],
)
def test_layers_are_those_of_soils_sol_though_swatplus_splits_a_deep_first_one(basin, name, rows):
    edit(basin / "soils.sol", "\n250 ", "\n10 ")
    lines = [line.split() for line in written(basin, {name: 0.1})[3:]]
    assert sorted(" ".join(words[4:6] + words[10:]) for words in lines) == sorted(rows)


def test_a_plant_or_a_table_is_changed_in_its_file(basin):
    herb = written(basin, {"r__BLAI{HERB}.plant.dat": 0.5, "a__days_mat": 99.6}, "plants.plt")[3].split()
    assert (herb[0], herb[4], herb[7]) == ("herb", "100", "4.5")
    values = {"r__drawdown_days": 1, "v__lim_const(vol){spill}": 1.2, "v__const2(1){spill}.dtl": 0.5}
    table = written(basin, values, "res_rel.dtl")
    assert (table[-3], table[-1]) == ("vol res 0 pvol * 1.2 >", "release res 0 overflow days 6 0.5 pvol y")


def test_a_fixed_parameter_that_leaves_flow_alone_may_stand_beside_others(basin, caplog):
    project = read_project(basin)
    project.check_changes(pd.DataFrame({"v__usle_p": [0.5, 0.5], "v__esco": [0.1, 0.9]}))
    assert "leave SWAT+'s flow as it is: v__usle_p" in caplog.text
    with pytest.raises(InputError, match="usle_p leaves"):
        project.check_changes(pd.DataFrame({"v__usle_p": [0.4, 0.5], "v__esco": [0.1, 0.9]}))


def test_petco_is_a_factor_even_if_an_old_editor_gave_it_the_limits_of_a_hargreaves_coefficient(basin):
    edit(basin / "cal_parms.cal", "petco hru 0.7 1.3", "petco hru 0.00161 0.00299")
    assert "petco hru 0.7 1.3 null" in written(basin, {"v__petco": 1.1}, "cal_parms.cal")
    with pytest.raises(InputError, match="Hargreaves coefficient"):
        replace(read_project(basin), revision="60.5.4").check_names(["r__petco"])


def test_a_lapse_rate_is_read_though_swatplus_stops_at_an_earlier_null(basin):
    with_lapse(basin, 3)
    edit(basin / "parameters.bsn", "3 0.5 4 0 0 0", "3 0.5 4 0 0 null")
    assert read_project(basin).lapse_mm_per_km == 0
    values = written(basin, {"v__plaps": 2}, "parameters.bsn")[2].split()
    assert (values[7], values[28], values[29]) == ("0.003", "2", "null")
    assert "null" not in values[:29]


def test_sets_are_changed_together_as_each_is_alone(basin):
    project, sets = read_project(basin), pd.DataFrame({"r__chw": [0.5, 0], "r__cn2": [0, 0.1], "v__esco": [0.2, 2]})
    changes = check_parameters(project, sets.columns)
    tables, adjustments = changed_inputs(project, changes, sets)
    np.testing.assert_array_equal(tables["hyd-sed-lte.cha", "wd"], [[6, 4], [7.5, 5], [9, 6]])
    np.testing.assert_array_equal(adjustments[0].values, [np.nan, 10])
    assert list(refusals(changes, sets)) == [1]


def test_the_projects_own_changes_come_first(basin):
    edit(basin / "file.cio", "cal_parms.cal null", "cal_parms.cal mine.cal")
    own = ["esco absval 0.3 1 0 0 0 0 0 0 0", "hsg = 0 B"]
    (basin / "mine.cal").write_text("\n".join(["title", "1", "header", *own, "k pctchg 5 0 0 0 0 0 0 0 0"]))
    lines = written(basin, {"a__esco": 0.1})
    assert (lines[1], lines[3:]) == ("2", [*own, "esco abschg 0.1 0 0 0 0 0 0 0 0"])


def test_defaults_follow_the_projects_own_list_and_limits(basin):
    ranges = read_project(basin).default_ranges()
    assert DEFAULT_RANGES.items() <= ranges.items()
    assert ranges.keys() - DEFAULT_RANGES.keys() == {*SNOW, "r__tile_dep.hru", "r__drawdown_days"}
    edit(basin / "cal_parms.cal", "latq_co", "other")
    edit(basin / "cal_parms.cal", "canmx hru 0 100", "canmx hru 2 10")
    ranges = read_project(basin).default_ranges()
    assert "v__latq_co.hru" not in ranges
    assert ranges["v__canmx.hru"] == (2, 10)


def test_untested_names_and_revisions_are_pointed_out(caplog):
    SwatPlusProject.check_revision("62.0.0", ["r__CN2.mgt", "v__perco"])
    assert not caplog.text
    SwatPlusProject.check_revision("60.5.7", ["v__evlai.bsn", "v__CH_K2.rte"])
    assert all(words in caplog.text for words in ("chk as mm a day", "applies evlai", "this is 60.5.7"))


def test_what_a_release_ignores_is_neither_calibrated_nor_a_default(basin):
    older, sets = read_project(basin).with_revision("61.0.1"), pd.DataFrame({"v__EPCO.hru": [0, 1], "v__chk": [0, 1]})
    for name in sets:
        with pytest.raises(InputError, match=r"SWAT\+ 61\.0\.1 ignores"):
            older.check_changes(sets[[name]])
    assert read_project(basin).default_ranges().keys() - older.default_ranges().keys() == {"v__chk.rte"}
    older.with_revision("61.0.2").check_changes(sets)


@pytest.mark.parametrize("i_fpwet", [0, 1, 2])
def test_a_channel_parameter_is_refused_only_where_the_release_ignores_it(basin, run, start, i_fpwet):
    edit(basin / "codes.bsn", "a 0 0 0", f"a 0 {i_fpwet} 0")
    project = read_project(basin).with_period("2019-01-01", "2019-09-30")
    project = project.with_revision(run(project).revision())
    scratch = run(project)
    base = scratch.flow()
    for name, value in {"v__epco": 0.1, "v__chn": 0.2, "v__chk": 9, "v__chs": 0.01, "v__evrch": 1}.items():
        scratch.reset({name: value})
        start(scratch.folder)
        assert np.array_equal(scratch.flow(), base) == bool(check_parameters(project, [name])[0].idle), name


@pytest.fixture
def flow(basin, run, start):
    """Give the outlet's flow for some values, from one scratch copy that is used again and again."""
    with_lapse(basin, 0.5)
    scratch = run(read_project(with_every_parameter(basin)))

    def of(values):
        scratch.reset(values)
        start(scratch.folder)
        return scratch.flow()

    return of


def test_every_tested_parameter_changes_flow_and_leaves_no_trace(basin, run, flow):
    if is_before(run(read_project(basin)).revision(), "61.0.2"):
        pytest.skip("older releases ignore some of them")
    base = flow({})
    special = {"lat_ttime": {"v__lat_ttime": 20}, "tlaps": {"v__tlaps": 6}, "sp_yld": {"v__sp_yld": 0.005}}
    special |= {"petco": {"r__petco": 0.1}}
    special |= {"deep_seep": {"v__deep_seep": 0.4}, "revap_co": {"v__revap_co": 0.2}, "revap_min": {"v__revap_min": 35}}
    inert = [name for name in TESTED if np.array_equal(flow(special.get(name, {f"r__{name}": -0.4})), base)]
    assert not inert
    np.testing.assert_array_equal(flow({}), base)


def test_writing_back_the_same_value_changes_nothing(basin, flow):
    base = flow({})
    np.testing.assert_array_equal(flow({f"r__{name}": 0 for name in TESTED if name != "lat_ttime"}), base)
    same = {"esco": 0.9, "epco": 0.8, "canmx": 1.5, "cn3_swf": 0.6, "perco": 0.6, "latq_co": 0.3, "lat_len": 50}
    same |= {"slope": 0.08, "bd": 1.35, "surlag": 4, "chn": 0.06, "chk": 0.8, "plaps": 0.5, "snomelt_max": 4}
    for name, value in same.items():
        np.testing.assert_array_equal(flow({f"v__{name}": value}), base, name)


def test_a_change_through_calibration_cal_equals_the_same_edit_by_hand(basin, run):
    changed = run(read_project(basin), {"v__ALPHA_BF.gw________40": 0.4, "v__esco.hru__C": 0.3}).flow()
    edit(basin / "aquifer.aqu", "2 aqu2 start 0.1 10 4 0 0 0.5 50 1 0.06", "2 aqu2 start 0.1 10 4 0 0 0.5 50 1 0.4")
    edit(basin / "hydrology.hyd", "soak ", "dry 0 0 1.5 0.3 0.8 0 0 0.6 0.2 0.6 0 0 1 0.3\nsoak ")
    for _ in range(3):
        edit(basin / "hru-data.hru", "soak clay", "dry clay")
    np.testing.assert_array_equal(changed, run(read_project(basin)).flow())


def test_a_layer_a_plant_and_a_table_change_as_they_do_by_hand(basin, run):
    values = {"v__SOL_AWC(1).sol__B": 0.2, "v__awc(2)__C": 0.16, "v__lai_pot{tree}": 2, "v__drawdown_days": 30}
    project = read_project(basin)
    changed = run(project, values).flow()
    edit(basin / "soils.sol", "300 1.35 0.17", "300 1.35 0.2")
    edit(basin / "soils.sol", "1000 1.35 0.12", "1000 1.35 0.16")
    edit(basin / "plants.plt", "0.7 4.5", "0.7 2")
    edit(basin / "res_rel.dtl", "days 3", "days 30")
    np.testing.assert_array_equal(changed, run(read_project(basin)).flow())


@pytest.mark.parametrize("name", ["base", "s1", "s2", "s3", "s4"])
@pytest.mark.parametrize("project", ["little_river", "osu"])
def test_reference_flow(shared_data, plus_project, run, project, name):
    source = shared_data / "swatplus" / project
    values = {}
    for row in pd.read_csv(source / "parameter_sets.csv").to_dict("records") if name != "base" else ():
        relative = row["change_type"] == "pctchg"
        values[f"{'r' if relative else 'v'}__{row['parameter']}"] = row[name] / (100 if relative else 1)
    scratch = run(read_project(plus_project(project)), values)
    if scratch.revision() != "62.0.0":
        pytest.skip("the references are those of release 62.0.0")
    reference = pd.read_csv(source / "reference" / "flow.csv.gz")[name]
    np.testing.assert_allclose(scratch.flow()[:, 0], reference, rtol=6e-7)


def test_a_range_beyond_the_limits_is_refused_before_any_run(basin):
    read_project(basin).check_ranges(pd.DataFrame({"v__alpha.aqu": [0.01, 1]}), None)
    with pytest.raises(InputError, match=r"v__alpha\.aqu.*alpha = 2 is outside"):
        read_project(basin).check_ranges(pd.DataFrame({"v__alpha.aqu": [0.01, 2]}), None)
