"""What a copy mends, so that every build reads what the Editor meant, and what every build does all the same."""

import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from suite.errors import InputError
from suite.hydro import export_project, read_project
from suite.hydro.swatplus.executable.output import read_flow
from suite.hydro.swatplus.inflows import point_inflows, record_periods
from suite.hydro.swatplus.releases import is_before
from tests.hydro.swatplus.basin import edit, with_point_source, write_basin

# How each Editor ends a plant's row, and whether it writes days_mat and yrs_mat with decimals.
PLANT_LAYOUTS = {
    "Editors 1.2 to 2.1": ([], True),
    "Editors 2.2 to 4.0.1": (["made_up"], True),
    "whole numbers and no description": ([], False),
    "whole numbers": (["made_up"], False),
}


def write_plants(basin, ending, decimals):
    title, header, *rows = (basin / "plants.plt").read_text().splitlines()
    rows = [row.split()[:53] + ending for row in rows]
    for row in rows if decimals else ():
        row[4], row[37] = f"{row[4]}.00000", f"{row[37]}.00000"
    (basin / "plants.plt").write_text("\n".join([title, header, *map(" ".join, rows)]) + "\n")


def findings(basin, revision="62.0.0"):
    return [(remark.file, bool(remark.action)) for remark in replace(read_project(basin), revision=revision).remarks()]


@pytest.mark.parametrize("layout", PLANT_LAYOUTS.values(), ids=PLANT_LAYOUTS)
def test_each_editors_plants_are_read_as_written(basin, tmp_path, layout):
    meant = read_project(basin).inputs["plants.plt"].drop(columns="row")
    write_plants(basin, *layout)
    copy = export_project(read_project(basin), tmp_path / "copy")
    pd.testing.assert_frame_equal(read_project(copy).inputs["plants.plt"].drop(columns="row"), meant)
    assert len(findings(basin)) == (not layout[0]) + layout[1]
    assert not findings(copy)


@pytest.mark.parametrize("layout", PLANT_LAYOUTS.values(), ids=PLANT_LAYOUTS)
def test_the_executable_reads_each_editors_plants_as_written(basin, run, layout):
    """The basin's own plants.plt has the layout of SWAT+'s source, and its flow depends on its last plant's values."""
    meant = run(read_project(basin)).flow()
    write_plants(basin, *layout)
    np.testing.assert_array_equal(run(read_project(basin)).flow(), meant)
    edit(basin / "plants.plt", "33 0.05 0.6 ", "33 0.05 2.5 ")  # Its leaves in winter.
    assert run(read_project(basin)).flow().sum() < 0.99 * meant.sum()


def unsort(basin):
    for name in ("mead", "zone"):
        shutil.copy(basin / "vale.pcp", basin / f"{name}.pcp")
    edit(basin / "pcp.cli", "hill.pcp\nvale.pcp", "zone.pcp\nvale.pcp\nhill.pcp\nmead.pcp")


def move_into_a_subfolder(basin):
    (basin / "dtl").mkdir()
    (basin / "res_rel.dtl").rename(basin / "dtl" / "RES_REL.dtl")
    (basin / "res_rel.dtl").write_text("an older file, which file.cio does not name")
    edit(basin / "file.cio", "res_rel.dtl", "dtl\\\\res_rel.dtl")


FLAWS = {
    "a word as a channel's order": (
        "hyd-sed-lte.cha",
        lambda basin: edit(basin / "hyd-sed-lte.cha", "1 1 4", "1 first 4"),
    ),
    "decimals in day_lag_max": ("parameters.bsn", lambda basin: edit(basin / "parameters.bsn", " 0 0\n", " 0.000 0\n")),
    "decimals in a reservoir's year": (
        "hydrology.res",
        lambda basin: edit(basin / "hydrology.res", "e 1 1", "e 1.0 1"),
    ),
    "an unsorted list": ("pcp.cli", unsort),
    "a backslash in file.cio": ("file.cio", move_into_a_subfolder),
    "a short line in file.cio": ("file.cio", lambda basin: edit(basin / "file.cio", "link null null", "link null")),
    "the weather's folder on another computer": (
        "file.cio",
        lambda basin: edit(basin / "file.cio", "pcp_path null", "pcp_path D:\\swat\\rain\\"),
    ),
    "recall objects of no flow": ("object.cnt", lambda basin: with_point_source(basin, "recall.con", 0)),
}


@pytest.mark.parametrize(("file", "spoil"), FLAWS.values(), ids=FLAWS)
def test_a_flaw_is_mended_in_the_copy_and_listed_once(basin, tmp_path, file, spoil):
    spoil(basin)
    assert findings(basin) == [(file, True)]
    assert not findings(export_project(read_project(basin), tmp_path / "copy"))


def test_the_mended_project_has_the_flow_of_a_sound_one(basin, run):
    meant = run(read_project(basin)).flow()
    for _, spoil in FLAWS.values():
        spoil(basin)
    np.testing.assert_array_equal(run(read_project(basin)).flow(), meant)


def test_stations_are_sorted_only_if_swatplus_would_miss_one(basin):
    rows = (basin / "weather-sta.cli").read_text().splitlines()
    (basin / "weather-sta.cli").write_text("\n".join([*rows[:2], rows[3], rows[2]]))
    assert list(read_project(basin).weather.stations) == ["vale", "hill"]
    others = [rows[2].replace("hill", name, 1) for name in ("zone", "mead")]
    (basin / "weather-sta.cli").write_text("\n".join([*rows[:2], others[0], rows[3], rows[2], others[1]]))
    assert list(read_project(basin).weather.stations) == ["hill", "mead", "vale", "zone"]


def test_swatplus_stops_at_a_null_and_so_do_we(basin, run):
    edit(basin / "parameters.bsn", "3 0.5 4 0 0 0", "3 0.5 4 0 0 null")
    project = read_project(basin)
    [remark] = project.remarks()
    assert not remark.action
    assert "null of lin_sed" in remark.finding
    assert project.inputs["parameters.bsn"].at[0, "igen"] == 5
    as_read = run(project).flow()
    values = project.inputs["parameters.bsn"].drop(columns="row").assign(rsd_cover=0).iloc[0]
    (basin / "parameters.bsn").write_text("title\nheader\n" + " ".join(f"{value:g}" for value in values) + "\n")
    np.testing.assert_array_equal(run(read_project(basin)).flow(), as_read)


@pytest.mark.parametrize("kind", ["exco.con", "recall.con"])
def test_a_point_source_adds_what_the_release_adds(basin, run, kind):
    edit(basin / "hyd-sed-lte.cha", "bed2 1 5 0.5 0.002 9", "bed2 1 5 0.5 0.002 0")  # The outlet passes all on.
    without = run(read_project(basin))
    with_point_source(basin, kind, 86_400)
    project = replace(read_project(basin), revision=without.revision())
    if kind == "recall.con" and not is_before(project.revision, "62"):
        with pytest.raises(InputError, match=r"crashes on recall\.rec.*61\.0\.2"):
            run(project)
        return
    expected = sum(flow.mean() for flow in point_inflows(project).values()) / 86_400
    assert (run(project).flow() - without.flow()).mean() == pytest.approx(expected, abs=1e-4)
    assert findings(basin, project.revision).count((kind, False)) == (not expected)


@pytest.mark.parametrize(("step", "dates"), [(1, "100 4 9 2020"), (2, "92 4 1 2020"), (3, "1 1 1 2020")])
def test_a_recorded_inflow_is_the_one_that_release_61_adds(basin, run, step, dates):
    edit(basin / "codes.bsn", "a 0 0 0", "a 0 1 0")
    without = run(read_project(basin))
    if is_before(without.revision(), "61.0.2") or not is_before(without.revision(), "62"):
        pytest.skip("GNU builds of earlier releases never finish reading a record, and release 62 reads none")
    with_point_source(basin, "recall.con", 0)
    edit(basin / "recall.rec", "4 pt1", f"{step} pt1.rec")
    rows = [("1 1 1 2019", 0), (dates, 864_000), ("365 12 31 2021", 0)]
    (basin / "pt1.rec").write_text(
        "title\n3\nheader\n" + "".join(f"{day} pt pt1 {m3}{' 0' * 17}\n" for day, m3 in rows)
    )
    project = replace(read_project(basin), revision=without.revision())
    assert record_periods(project) == {"pt1.rec": project.period}
    added = point_inflows(project)["recall.con", 1].sum() / 86_400
    assert added == 10 * {1: 1, 2: 30, 3: 366}[step]
    assert (run(project).flow() - without.flow()).sum() == pytest.approx(added, rel=0.1)


def test_a_point_source_is_dropped_by_release_62_alone(basin, tmp_path):
    with_point_source(basin, "exco.con", 43_200)
    project = replace(read_project(basin), revision="62.0.0")
    assert [remark.finding for remark in project.remarks()] == [
        "SWAT+ 62.0.0 leaves 1 point source of 0.5 m³/s out of the flow"
    ]
    assert not point_inflows(project)
    assert set(point_inflows(replace(project, revision="61.0.1"))["exco.con", 1]) == {43_200}
    rain = project.own_rain()[0]
    assert " null 0 0 0 1 sdc" in (export_project(project, tmp_path / "copy", rain) / "exco.con").read_text()


@pytest.mark.parametrize(
    ("file", "old", "new", "revision", "words"),
    [
        ("codes.bsn", "null null 1", "null null 3", "61.0.1", "replaces measured PET"),
        ("codes.bsn", "null null 1" + " 0" * 11, "null null 1" + " 0" * 10 + " 1", "62.0.0", "lets no humus decay"),
        ("codes.bsn", "null", "null", "61.0.2.61", "loses water in reservoirs"),
        (
            "hru-data.hru",
            "clay grass_lum",
            "clay past_lum",
            "62.0.0",
            "1 HRU (past_lum), so SWAT+ takes its first, wood_lum",
        ),
        ("nutrients.sol", "values by position", "name dp_co tot_n", "62.0.0", "columns that Editor 1 wrote"),
    ],
)
def test_what_every_build_does_is_said(basin, file, old, new, revision, words):
    edit(basin / file, old, new)
    [remark] = [each for each in replace(read_project(basin), revision=revision).remarks() if words in each.finding]
    assert not remark.action


def test_the_lost_channel_flow_of_release_61_0_is_mended_and_said(basin):
    [remark] = replace(read_project(basin), revision="61.0").remarks()
    assert "loses all water that enters a channel" in remark.finding
    assert remark.action == "set to 1, which is Muskingum routing"


def test_changes_of_the_project_that_miss_their_aim_are_said(basin):
    rows = [f"{name} pctchg 5 0 0 0 0 0 0 0 0" for name in ("CN2", "chn", "petco")]
    (basin / "calibration.cal").write_text("\n".join(["title", "3", "header", *rows]))
    assert "does not name this file" in read_project(basin).remarks()[0].finding
    edit(basin / "file.cio", "cal_parms.cal null", "cal_parms.cal calibration.cal")
    edit(basin / "cal_parms.cal", "petco hru 0.7 1.3", "petco hru 0.0016 0.003")
    said = " ".join(remark.finding for remark in read_project(basin).remarks())
    assert all(words in said for words in ("changes of CN2", "has used chn", "stops evaporation"))


def test_an_export_of_an_old_project_runs_by_hand(basin, run, start, tmp_path):
    write_plants(basin, [], True)
    with_point_source(basin, "recall.con", 0)
    edit(basin / "print.prt", "1 0 0 0 0 1", "5 0 0 0 0 1")
    start(copy := export_project(project := read_project(basin), tmp_path / "copy"))
    sound = run(read_project(write_basin(tmp_path / "sound"))).flow()[:, 0]
    np.testing.assert_array_equal(read_flow(copy / "channel_2.out", project.days), sound)


def test_copies_for_release_61_0_have_the_routing_that_keeps_the_water(basin, tmp_path):
    for release, i_fpwet in (("61.0", 1), ("61.0.1", 0)):
        project = read_project(basin).with_revision(release)
        copy = read_project(export_project(project, tmp_path / release, None, None))
        assert copy.inputs["codes.bsn"].at[0, "i_fpwet"] == i_fpwet
        assert any("i_fpwet" in remark.finding and remark.action for remark in project.remarks()) == bool(i_fpwet)


def test_the_outlet_carries_most_of_the_water_yield(basin, run):
    project = read_project(basin)
    scratch = run(project.with_revision(run(project).revision()), detailed=True)
    yielded = scratch.balance()["water_yield"]
    flow_mm = scratch.flow().mean() * 86_400 / (30 * 1000)  # The basin has 30 km².
    assert flow_mm == pytest.approx(yielded.mean(), rel=0.3)
