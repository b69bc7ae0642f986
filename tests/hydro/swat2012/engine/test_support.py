import numpy as np
import pandas as pd
import pytest

from suite.errors import InputError
from suite.hydro import collect, open_simulator, read_project
from tests.support.random_options import sub_daily_basin


@pytest.mark.parametrize(
    ("file", "line", "text", "named"),
    [
        ("basins.bsn", 18, 2, "IEVENT = 2.*sub-daily"),
        ("basins.bsn", 103, 3, "CSWAT = 3.*no such option"),
        ("basins.bsn", 127, 2, "IATMODEP is 2.*a row for each day"),
        ("file.cio", 55, 2, "ISPROJ = 2"),
        ("000020001.mgt", 31, "  5  1           1  999", "number 999 of plant.dat"),
        ("000020001.sol", 8, "Depth", "deeper than the one above"),
        ("000020000.rte", 3, 0, "CH_D.*above zero"),
        ("fig.fig", 13, "apex          13     7     1", "line 13.*stops reading the 'apex' file"),
        ("fig.fig", 13, "routeunit     17     7     1", "line 13.*not support the 'routeunit' command"),
        ("fig.fig", 13, "route          2     7     7     1", "line 13.*no subbasin 7.*no cross-section"),
    ],
)
def test_what_the_engine_lacks_is_refused_by_name(copy, file, line, text, named):
    copy.put(file, line, text)
    with pytest.raises(InputError, match=named):
        open_simulator(copy.read())


def test_an_unknown_fertiliser_does_nothing_and_says_so(copy, demo, caplog):
    lines = copy.lines("000020001.mgt")
    copy.write("000020001.mgt", [*lines[:31], "  5  1           3  999               100.0", *lines[31:]])
    flows = [collect(open_simulator(project).simulate()).flow for project in (copy.read(), demo)]
    np.testing.assert_array_equal(*flows)
    assert "000020001.mgt: It uses number 999 of fert.dat" in caplog.text


def test_drains_without_a_spacing_are_refused_only_where_there_are_drains(copy):
    copy.put("basins.bsn", 123, 1)
    copy.put("basins.bsn", 119, 0)
    simulator = open_simulator(copy.read())
    with pytest.raises(InputError, match=r"ITDRN 1.*which is 0"):
        simulator.simulate(None, pd.DataFrame({"v__DDRAIN.mgt": [800]}))
    copy.put("000010001.mgt", 25, 800)
    with pytest.raises(InputError, match=r"ITDRN 1.*which is 0"):
        open_simulator(copy.read())


def test_a_land_use_update_needs_its_file_only_if_the_run_reaches_it(copy, demo):
    copy.write("lup.dat", [f"    1    3    1{demo.period[1].year + 1:5d} New.dat"])
    open_simulator(copy.read()).simulate()
    copy.write("lup.dat", [f"    1    3    1{demo.period[1].year:5d} New.dat"])
    with pytest.raises(InputError, match=r"New\.dat', which is not in the folder"):
        open_simulator(copy.read()).simulate()
    copy.write("New.dat", ["Title", "1 0.5"])
    with pytest.raises(InputError, match="Give every HRU a row"):
        open_simulator(copy.read()).simulate()


def test_a_structure_passes_its_water_on(copy, demo):
    lines = copy.lines("fig.fig")
    last = max(at for at, line in enumerate(lines) if line.startswith("route"))
    inflow = lines[last][28:34]
    lines[last : last + 1] = [f"structure     12    99{inflow}{1.5:18.3f}", f"{lines[last][:28]}    99"]
    copy.write("fig.fig", lines)
    np.testing.assert_array_equal(*(collect(open_simulator(each).simulate()).flow for each in (copy.read(), demo)))
    assert copy.read().subbasins_above(6) == [1, 2, 3, 4, 5, 6]

    lines[last : last + 1] = ["save           9    99     1", "          saved.out"]
    copy.write("fig.fig", lines)
    with pytest.raises(InputError, match="Hydrograph 99 is used before any command makes it"):
        copy.read()


def test_the_autocalibration_command_of_swat2005_is_ignored(copy, demo):
    lines = copy.lines("fig.fig")
    last = max(at for at, line in enumerate(lines) if line.startswith("finish"))
    copy.write(
        "fig.fig", [*lines[:last], "autocal       16    11     1     0", "          measured.dat", *lines[last:]]
    )
    np.testing.assert_array_equal(*(collect(open_simulator(each).simulate()).flow for each in (copy.read(), demo)))


@pytest.mark.parametrize(("revision", "line"), [(670, 3), (670, 20), (692, 4), (692, 60)])
def test_a_low_impact_file_is_refused_only_if_a_practice_is_on(tmp_path, revision, line):
    folder = sub_daily_basin(0, tmp_path).folder
    ponds = (folder / "000010000.pnd").read_text().splitlines()
    (folder / "000010000.pnd").write_text("\n".join([*(ponds + ["0"] * 49)[:49], *["Title", ""] * 4, "Title", "a.lid"]))
    lines = ["Title", "Title", *["0"] * 70]
    (folder / "a.lid").write_text("\n".join([*lines[:line], "1 | Month", *lines[line + 1 :]]))
    open_simulator(read_project(folder, revision))
    (folder / "a.lid").write_text("\n".join([*lines[: line - 1], "0 1", *lines[line:]]))
    with pytest.raises(InputError, match="stormwater"):
        open_simulator(read_project(folder, revision))


@pytest.mark.parametrize(("seed", "revision", "lost"), [(87, 670, "most of the water"), (75, 681, "'reccnst'")])
def test_sub_daily_variable_storage_is_refused_where_swat_loses_water(tmp_path, seed, revision, lost):
    with pytest.raises(InputError, match=f"loses .*{lost}"):
        open_simulator(sub_daily_basin(seed, tmp_path, plain=False).with_revision(revision))


def test_a_subbasin_that_drains_nowhere_is_a_fault(copy, demo):
    demo.check_drainage()
    lines = copy.lines("fig.fig")
    last = max(at for at, line in enumerate(lines) if line.startswith("route"))
    copy.write("fig.fig", [*lines[:last], "", *lines[last:]])
    with pytest.raises(InputError, match="Subbasin 6 drains nowhere"):
        copy.read().check_drainage()


def test_a_branch_that_never_joins_the_outlet_gets_a_warning(copy, demo, caplog):
    demo.check_drainage()
    assert not caplog.text
    copy.put("fig.fig", 28, "route          2    17     6    15")
    copy.read().check_drainage()
    assert "such as subbasin 5, does not reach the outlet, reach 6" in caplog.text


def test_a_failed_set_has_a_reason_and_spares_the_others(demo):
    sets = pd.DataFrame({"r__SOL_Z().sol": [0, -1, 0, 0], "v__FFCB.bsn": [0, 0, 1e38, 0], "r__CH_D.rte": [0, 0, 0, -1]})
    run = collect(open_simulator(demo).simulate(None, sets), sets.index)
    assert [status[:8] for status in run.status.values] == ["ok", "SOL_Z le", "the flow", "a channe"]
    assert np.isfinite(run.flow[0]).all() and np.isnan(run.flow[1:]).all()


def test_an_absent_reach_lists_the_valid_ones(demo):
    with pytest.raises(InputError, match=r"no reach 9.*1, 2, 3, 4, 5, 6\. The outlet is 6"):
        open_simulator(demo).simulate(reaches=[3, 9])
