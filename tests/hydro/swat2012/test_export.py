import numpy as np
import pandas as pd
import pytest

from suite.errors import InputError
from suite.hydro import collect, export_project, open_simulator, own_rain, read_project
from suite.hydro.swat2012.txtinout import series
from tests.conftest import contents
from tests.support.executable import agreement, real_flows
from tests.support.random_basins import random_basin


def flow(project, forcing=None, values=None):
    sets = None if values is None else pd.DataFrame([values])
    return collect(open_simulator(project).simulate(forcing, sets)).flow[0, :, 0]


def test_an_export_without_changes_is_the_same_files(demo, tmp_path):
    exported = contents(export_project(demo, tmp_path / "copy", values={"r__CN2.mgt": 0}))
    assert b"SWAT2012 revision 692" in exported.pop("revision.txt") and exported == contents(demo.folder)


def test_only_the_target_field_changes_and_the_project_does_not(copy, tmp_path):
    before = contents(copy.folder)
    after = contents(export_project(copy.read(), tmp_path / "out", values={"a__CN2.mgt______FRSE": 4.5}))
    assert contents(copy.folder) == before
    assert [name for name in before if before[name].splitlines() != after[name].splitlines()] == ["000010001.mgt"]
    changed = set(after["000010001.mgt"].splitlines()) - set(before["000010001.mgt"].splitlines())
    assert [line.split()[:3] for line in changed] == [[b"59.50000000", b"|", b"CN2"]]


def test_a_layer_below_the_next_one_never_reaches_swat(demo, tmp_path):
    with pytest.raises(InputError, match="without thickness"):
        export_project(demo.with_revision("664"), tmp_path / "out", values={"v__SOL_Z(1).sol": 3000})
    assert not (tmp_path / "out").exists()


def test_a_short_file_grows_to_take_a_value(copy, tmp_path):
    copy.write("000010001.hru", copy.lines("000010001.hru")[:11])
    exported = read_project(export_project(copy.read(), tmp_path / "out", values={"v__SURLAG.hru": 0.7}))
    assert (exported.inputs["hru"]["SURLAG"] == 0.7).all()


def test_lines_that_a_short_file_lacks_keep_swats_defaults(copy, tmp_path):
    copy.write("basins.bsn", copy.lines("basins.bsn")[:80])
    exported = read_project(export_project(copy.read(), tmp_path / "out", values={"v__DRAIN_CO_BSN.bsn": 20}))
    assert copy.read().inputs["bsn"].one("DORM_HR") == exported.inputs["bsn"].one("DORM_HR") == -1


@pytest.mark.parametrize(("revision", "lines"), [(622, 37), (664, 51), (692, 51)])
def test_a_short_hru_file_gets_the_rates_that_swat_would_take_from_unset_memory(copy, tmp_path, revision, lines):
    copy.write("000010001.hru", copy.lines("000010001.hru")[:37])
    project = copy.read().with_revision(revision)
    written = (export_project(project, tmp_path / "out") / "000010001.hru").read_text().splitlines()
    assert len(written) == lines and all(line.split()[0].strip("0.") == "" for line in written[37:])


def test_a_snow_file_keeps_the_case_that_swat_asks_for(copy, tmp_path):
    copy.write("BANDS.SNO", ["title"])
    copy.put("000010000.sub", 34, "BANDS.SNO")
    assert "BANDS.SNO" in contents(export_project(copy.read(), tmp_path / "out"))


@pytest.fixture(params=range(200, 208))
def changed(request, tmp_path, monkeypatch):
    """A random basin with a later start, other rain over several files, and other parameters."""
    monkeypatch.setattr(series, "GAUGES_A_FILE", 2)
    project, values = random_basin(request.param, tmp_path)
    project = project.with_period("2004-01-01", "2006-12-31")
    return project, own_rain(project)[0].shift(3, fill_value=0) * 1.13, values


def test_the_exported_project_holds_what_the_engine_ran(changed, tmp_path):
    exported = read_project(export_project(changed[0], tmp_path / "out", *changed[1:]))
    assert exported.period == changed[0].period
    assert agreement(flow(exported), flow(*changed))[0] > 0.9999


def test_swat_gives_the_engines_flow_for_an_export(changed, tmp_path, swat_executable):
    real = real_flows(swat_executable, changed[0], tmp_path / "out", *changed[1:])[changed[0].outlet]
    nse, _, volume = agreement(flow(*changed), real)
    assert nse >= 0.995 and abs(volume) <= 1


def test_weather_without_dates_follows_a_later_start(copy, demo, tmp_path):
    lines = copy.lines("pcp1.pcp")
    copy.write("pcp1.pcp", lines[:4] + [" " * 7 + line[7:] for line in lines[4:]])
    period = demo.period[0] + pd.DateOffset(years=2), demo.period[1]
    exported = read_project(export_project(copy.read().with_period(*period), tmp_path / "out"))
    np.testing.assert_array_equal(own_rain(exported)[0], own_rain(demo.with_period(*period))[0])


def test_names_are_as_swat_opens_them_and_old_results_stay_behind(copy, tmp_path):
    (copy.folder / "tmp1.tmp").rename(copy.folder / "Tmp1.Tmp")
    copy.put("file.cio", 73, "ATMO.ATM")
    for name in ("atmo.atm", "output.rch", "fin.fin"):
        copy.write(name, [""] * 5)
    names = set(contents(export_project(copy.read(), tmp_path / "out")))
    assert {"tmp1.tmp", "ATMO.ATM"} <= names and not {"output.rch", "fin.fin", "Tmp1.Tmp"} & names


def test_nothing_is_overwritten_and_a_refusal_writes_nothing(copy, tmp_path):
    with pytest.raises(InputError, match="not an empty folder"):
        export_project(copy.read(), tmp_path)
    with pytest.raises(InputError, match="inside the project"):
        export_project(copy.read(), copy.folder / "new")
    with pytest.raises(InputError, match="missing"):
        export_project(copy.read(), tmp_path / "out", own_rain(copy.read())[0].iloc[5:])
    assert not (tmp_path / "out").exists()
