"""Copies of a SWAT+ project: what they hold, and what the bare executable makes of them."""

import logging
import shutil
import sys

import numpy as np
import pandas as pd
import pytest

from suite.errors import InputError
from suite.hydro import export_project, read_project
from suite.hydro.swatplus.executable.output import read_flow
from tests.conftest import contents
from tests.hydro.swatplus.basin import edit, three_rains, write_basin


def export(folder, to, forcing=None, values=None):
    return export_project(read_project(folder), to, forcing, values)


def test_an_export_names_the_release_that_the_project_was_run_as(basin, tmp_path):
    edit(basin / "file.cio", "a synthetic basin for SWAT+", "written by SWAT+ editor v2.3.3 for SWAT+ rev.60.5.7")
    copy = export_project(read_project(basin, "61.0.1"), tmp_path / "copy")
    assert (read_project(basin).revision, read_project(copy).revision) == ("60.5.7", "61.0.1")


def scatter_weather(basin):
    """Put the weather in subfolders, under clashing names, in the way that Windows writes paths."""
    for variable, folder in (("pcp", "weather/año rain"), ("tmp", "weather/heat")):
        (basin / folder).mkdir(parents=True)
        for station in ("hill", "vale"):
            (basin / f"{station}.{variable}").rename(basin / folder / f"{station.upper()}.txt")
            for listing in (f"{variable}.cli", "weather-sta.cli"):
                edit(basin / listing, f"{station}.{variable}", f"{station}.txt")
    text = (basin / "file.cio").read_text().replace("pcp_path null", "pcp_path weather\\año rain\\")
    above = "." if sys.platform == "win32" else basin  # SWAT+ reads paths in the code page, which may lack its letters.
    (basin / "file.cio").write_text(text.replace("tmp_path null", f"tmp_path '{above}/weather/heat/'"), "locale")


def test_a_plain_copy_alters_only_what_it_lists(basin, tmp_path, caplog):
    for stale in ("success.fin", "channel_sd_day.txt", "simulation.out"):
        (basin / stale).write_text("from an earlier run")
    before = contents(basin)
    with caplog.at_level(logging.INFO):
        copy = contents(export(basin, tmp_path / "copy"))
    assert contents(basin) == before
    del copy["revision.txt"]
    altered = sorted(name for name in copy if copy[name] != before.get(name.replace(".tem", ".tmp")))
    assert altered == ["file.cio", "object.prt", "tmp.cli", "weather-sta.cli"]
    assert ", ".join(altered) in caplog.text
    assert not {"success.fin", "channel_sd_day.txt", "simulation.out"} & set(copy)


def test_a_copy_of_a_copy_is_the_same(basin, tmp_path):
    first = export(basin, tmp_path / "first", three_rains(read_project(basin)), {"r__cn2": -0.1, "v__chn": 0.2})
    assert contents(export(first, tmp_path / "second")) == contents(first)


def test_weather_in_subfolders_is_brought_along(basin, tmp_path):
    rain = read_project(basin).own_rain()[0]
    scatter_weather(basin)
    copy = export(basin, tmp_path / "copy")
    shutil.rmtree(basin)
    pd.testing.assert_frame_equal(read_project(copy).own_rain()[0], rain)


def test_temperature_is_written_as_tem_and_read_as_either(basin, tmp_path):
    (basin / "hill.tmp").rename(basin / "hill.tem")
    copy = export(basin, tmp_path / "copy")
    assert sorted(path.name for path in copy.glob("*.t[em][mp]")) == ["hill.tem", "vale.tem"]
    (basin / "vale.tmp").unlink()
    with pytest.raises(InputError, match=r"'vale.tmp' is not in .* Windows may delete"):
        read_project(basin)


def test_a_faulty_forcing_leaves_nothing_behind(basin, tmp_path):
    forcing = three_rains(read_project(basin))
    forcing.loc["2020-05-05", 40] = np.nan
    with pytest.raises(InputError, match="2020-05-05, subbasin 40"):
        export(basin, tmp_path / "copy", forcing)
    assert not (tmp_path / "copy").exists()


def test_the_users_folders_are_never_written_to(basin, tmp_path):
    with pytest.raises(InputError, match="inside the project"):
        export(basin, basin / "copy")
    with (basin / "file.cio").open("a") as file:
        file.write(f"out_path {tmp_path}\n")
    assert (export(basin, tmp_path / "copy") / "file.cio").read_text().split()[-2:] == ["out_path", "null"]
    edit(basin / "file.cio", "cal_parms.cal null", "cal_parms.cal ../mine.cal")
    other = export(basin, tmp_path / "other", None, {"v__esco": 0.5})
    assert (other / "calibration.cal").exists()
    assert not (tmp_path / "mine.cal").exists()


def test_each_object_gets_its_subbasins_rain_and_keeps_its_other_weather(basin, tmp_path):
    project = read_project(basin).with_period("2019-03-01", "2020-02-29")
    copy = read_project(export_project(project, tmp_path / "copy", three_rains(project), None))
    assert copy.period == project.period
    np.testing.assert_allclose(copy.own_rain()[0], three_rains(project))

    def files(kind, variable):
        return [copy.weather.file(row.values[8], variable).path.stem[-2:] for row in copy.objects[kind]]

    assert files("hru.con", "tmp") == ["ll"] * 3 + ["le"] * 3  # hill and vale
    assert files("chandeg.con", "pcp") == ["10", "20", "40"]
    assert files("reservoir.con", "pcp") == ["40"]  # nothing drains straight into it, and this is the nearest


def test_stations_stay_findable_in_a_project_of_771_units(plus_project, tmp_path):
    project = read_project(plus_project("oulanka")).with_period("2010-01-01", "2010-01-03")
    forcing = pd.DataFrame(np.arange(3 * 771).reshape(3, 771) / 10, project.days, project.subbasins.index)
    copy = read_project(export_project(project, tmp_path / "copy", forcing, None))
    np.testing.assert_allclose(copy.own_rain()[0], forcing)


def test_a_lean_run_equals_a_direct_run_of_the_users_folder(basin, run, start, tmp_path):
    direct = write_basin(tmp_path / "direct")
    edit(direct / "file.cio", "parameters.bsn", "parameters.bsn null")
    edit(direct / "print.prt", "1 0 0 0 0 1", "0 0 0 0 0 1")
    lines = (direct / "print.prt").read_text().splitlines()
    lines[10 + 31] = "channel_sd y n n n"
    (direct / "print.prt").write_text("\n".join(lines) + "\n")
    start(direct)
    header, _, *rows = (line.split() for line in (direct / "channel_sd_day.txt").read_text().splitlines()[1:])
    printed = [float(row[header.index("flo_out")]) for row in rows if row[header.index("name")] == "cha9"]

    scatter_weather(basin)
    (basin / "soils.sol").rename(basin / "SOILS.SOL")
    np.testing.assert_allclose(run(read_project(basin)).flow()[:, 0], printed, rtol=1e-3, atol=1e-9)


def test_an_export_run_by_hand_gives_the_same_flow(basin, run, start, tmp_path):
    edit(basin / "print.prt", "1 0 0 0 0 1", "0 0 0 0 0 1")  # Release 61.0 prints no flow during the warm-up.
    project = read_project(basin).with_period("2019-08-10", "2020-03-04")
    forcing, values = three_rains(project), {"r__CN2.mgt": -0.1, "v__CH_N2.rte": 0.2, "v__alpha.aqu________10": 0.5}
    copy = export_project(project, tmp_path / "copy", forcing, values)
    start(copy)
    by_hand = read_flow(copy / "channel_2.out", project.days)
    np.testing.assert_array_equal(by_hand, run(project, values, forcing).flow()[:, 0])
    assert not np.allclose(by_hand, run(project, None, forcing).flow()[:, 0])
