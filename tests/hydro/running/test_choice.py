"""Which revision a project is run as."""

import sys

import numpy as np
import pytest

from suite.errors import InputError
from suite.hydro import choose, collect, export_project, open_simulator, read_project, simulate_project

HEADINGS = {
    "670": "    SWAT Sep 7    VER 2018/Rev 670      ",
    "664": "    SWAT Dec 23 2016    VER 2016/Rev 664 ",
    "481": "    SWAT Jun 01 2011    VER 2009/Rev. 481",
    "2005": "    SWAT Sept '05 VERSION2005",
    "701": "    SWAT Jan 1    VER 2026/Rev 701",
}


@pytest.fixture(autouse=True)
def no_program_is_offered(monkeypatch, tmp_path):
    monkeypatch.delenv("SWAT2012_EXECUTABLE", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))


def program_of(revision, file):
    file = file.with_suffix(".exe") if sys.platform == "win32" else file
    file.write_bytes(b"\x7fELF\0" + HEADINGS[revision].encode() + b"\0")
    file.chmod(0o755)
    return file


def flow_of(project):
    return collect(open_simulator(project).simulate()).flow[0, :, 0].to_series()


def store_flow(copy, heading, flow):
    """Write output.rch as a daily run with the full print list starts its rows."""
    copy.put("file.cio", 59, 1)
    copy.put("file.cio", 60, 0)
    columns = "       RCH      GIS   MON     AREAkm2  FLOW_INcms FLOW_OUTcms"
    rows = [
        f"REACH    6        0 {day.day_of_year:5d}  0.1000E+03{value:12.4E}{value:12.4E}" for day, value in flow.items()
    ]
    copy.write("output.rch", ["1", heading, *[""] * 6, columns, *rows])


@pytest.mark.parametrize("revision", HEADINGS)
def test_a_folder_is_read_as_the_revision_that_wrote_its_outputs(copy, revision):
    copy.write("INPUT.STD", ["1", HEADINGS[revision]])
    assert copy.read().revision == revision
    assert read_project(copy.folder, 688).revision == "688"


def test_the_given_revision_outranks_the_executable_and_that_the_folder(copy, tmp_path, caplog):
    assert choose(copy.read()).project.revision == "692"
    copy.write("output.std", ["1", HEADINGS["670"]])
    program = program_of("664", tmp_path / "mine")
    assert choose(copy.read()).project.revision == "670"
    assert choose(copy.read(), executable=program).project.revision == "664"
    assert choose(copy.read(), "embedded", program).project.revision == "664"
    assert not caplog.text

    choice = choose(copy.read(), executable=program, revision="Rev. 637")
    assert (choice.project.revision, choice.executable) == ("637", None) and "is not used" in caplog.text
    with pytest.raises(InputError, match="is revision 664, but the project's is 637"):
        choose(copy.read(), "executable", program, 637)


def test_a_program_on_path_does_not_overrule_the_folder(copy, tmp_path, caplog):
    program = program_of("664", tmp_path / "swat2012")
    choice = choose(copy.read())
    assert (choice.project.revision, choice.executable) == ("664", program) and not caplog.text

    copy.write("input.std", ["1", HEADINGS["670"]])
    choice = choose(copy.read())
    assert (choice.project.revision, choice.executable) == ("670", None)
    assert "revision 664, but the project's is 670, as input.std states" in caplog.text
    assert choose(copy.read(), "executable").executable == program and "The flow is that program's" in caplog.text


def test_the_stored_flow_settles_a_conflict_between_headings(copy, demo, caplog):
    store_flow(copy, HEADINGS["481"], flow_of(demo.with_revision(664)))
    copy.write("input.std", ["1", HEADINGS["664"]])
    copy.write("output.std", ["1", "    SWAT Nov 14  VER 2023/Rev 692"])
    assert choose(copy.read()).project.revision == "664"
    assert "several revisions" in caplog.text


def test_a_saved_hydrograph_of_the_outlet_is_a_stored_flow_too(copy, demo):
    lines, outlet = copy.lines("fig.fig"), [each for each in demo.commands if each.code == 2][-1]
    lines[outlet.line + 1 : outlet.line + 1] = [f"saveconc      14{outlet.output:6}     1     0", "          mine.dat"]
    copy.write("fig.fig", lines)
    flow = flow_of(demo.with_revision(664))
    copy.write(
        "mine.dat", [""] * 6 + [f" {day.year} {day.day_of_year:4}      0 {m3s:10.3E}" for day, m3s in flow.items()]
    )
    copy.write("input.std", ["1", HEADINGS["664"]])
    copy.write("output.std", ["1", "    SWAT Nov 14  VER 2023/Rev 699"])
    assert choose(copy.read()).project.revision == "664"


def test_a_daily_hydrograph_of_swat2009_is_preferred_to_yearly_means(copy, demo):
    lines = copy.lines("fig.fig")
    outlet = [command.output for command in demo.commands if command.code == 2][-1]
    copy.write("fig.fig", [*lines[:-1], f"saveconc      14{outlet:6}     1     0", "          watout.dat", lines[-1]])
    copy.write("watout.dat", [""] * 6 + [f" {day.year}{day.day_of_year:5}   00  0.682E+01" for day in demo.days])
    copy.put("file.cio", 59, 2)
    years = range(demo.period[0].year + demo.warm_up_years, demo.period[1].year + 1)
    rows = [f"REACH{demo.outlet:5}        0 {year}  0.1000E+03  0.7000E+01" for year in years]
    copy.write("output.rch", ["       RCH      GIS   MON     AREAkm2 FLOW_OUTcms", *rows])
    assert copy.read().earlier_run().flow.tolist() == [6.82] * len(demo.days)
    (copy.folder / "watout.dat").unlink()
    assert copy.read().earlier_run().flow.tolist() == [7] * len(years)


def test_swat2009_is_run_as_the_oldest_revision_and_checked_against_its_stored_flow(copy, demo, caplog):
    store_flow(copy, HEADINGS["481"], flow_of(demo.with_revision(481)) / 1.1)
    assert simulate_project(copy.folder).attrs["revision"] == "622"
    assert "revision 481 as 622" in caplog.text and "+10.0% volume" in caplog.text


def test_a_revision_that_the_engine_lacks_is_refused_by_name(copy):
    copy.write("input.std", ["1", HEADINGS["701"]])
    with pytest.raises(InputError, match="622 to 699, and this is 701"):
        simulate_project(copy.folder)
    for text in ("2012", "62.0.0", "latest"):
        with pytest.raises(InputError, match="not a revision of SWAT2012"):
            simulate_project(copy.folder, revision=text)


def test_an_export_keeps_its_revision(demo, tmp_path):
    folder = export_project(demo.with_revision(670), tmp_path / "copy")
    flow = simulate_project(folder)
    assert flow.attrs["revision"] == "670"
    np.testing.assert_array_equal(flow["flow"], flow_of(demo.with_revision(670)))
    assert not np.allclose(flow["flow"], flow_of(demo), rtol=0.01)
