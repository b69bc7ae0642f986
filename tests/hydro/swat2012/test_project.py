import numpy as np
import pandas as pd
import pytest

from suite.errors import InputError
from suite.hydro import collect, export_project, open_simulator, own_rain, read_project, simulate_project
from suite.hydro.swat2012.txtinout.fortran import fixed_row, real, repeated


@pytest.mark.parametrize(
    ("text", "number"), [("   12", 1.2), (" 12.0", 12), ("  -99", -9.9), ("     ", 0), ("1 2.5", 12.5), ("1.D+2", 100)]
)
def test_fields_read_as_in_fortran(text, number):
    assert real(text, decimals=1) == number


def test_fixed_fields_may_touch_or_end_at_a_comma():
    assert fixed_row("100.25200.501,2.5", repeated(4, 6, 2)) == (100.25, 200.5, 0.01, 2.5)


def test_a_real_project(real_project):
    project = read_project(real_project("fengshuba"))  # its Tmp1.Tmp is tmp1.tmp to SWAT
    assert (len(project.subbasins), len(project.hrus), project.outlet) == (15, 109, 15)
    assert project.period == (pd.Timestamp("2012-01-01"), pd.Timestamp("2021-12-31"))
    assert project.weather_period()[0] == pd.Timestamp("2011-01-01")
    assert project.subbasins["area_km2"].sum() == pytest.approx(5216, abs=1)
    assert (project.hrus["land_use"] == "WATR").sum() == 26


def test_generated_rain_days_are_counted(real_project):
    rain, generated = own_rain(read_project(real_project("little-river")))
    assert generated.to_numpy().sum() == 11 and rain.notna().all(axis=None)


def test_line_ends_letter_case_alignment_and_blank_lines_change_nothing(copy, demo):
    for file in list(copy.folder.iterdir()):
        lines = copy.lines(file.name)
        if file.suffix in (".gw", ".hru", ".rte"):
            lines = [lines[0] + " \xb0\x85", "", *(line.lstrip() for line in lines[1:]), ""]
        file.unlink()
        file.with_name(file.name.upper()).write_bytes("\r\n".join(lines).encode("latin-1"))
    pd.testing.assert_frame_equal(simulate_project(copy.folder), simulate_project(demo.folder), check_exact=True)


@pytest.mark.parametrize(
    ("file", "line", "text", "message"),
    [
        ("000030002.gw", 5, "fast | ALPHA_BF", r"000030002.gw, line 5: ALPHA_BF must be a number"),
        ("file.cio", 8, "0", r"file.cio, line 8: NBYR"),
        ("file.cio", 8, "40", r"\.pcp: The run needs .* but the file's rows cover"),
        ("file.cio", 47, "other.bsn", r"file.cio: It names the file 'other.bsn'"),
        ("000020000.sub", 7, "99", r"000020000.sub, IRGAGE: The rain gauge is number 99"),
        ("000020000.sub", 53, "40", r"line 53: HRUTOT is 40"),
        ("000010001.mgt", 31, "plant in May", r"000010001.mgt, line 31"),
        ("fig.fig", 13, "route          2     7     1    77", r"line 13: Hydrograph 77"),
        ("pcp1.pcp", 20, "         nan", r"pcp1.pcp, line 20: Gauge 1 reads '  nan'"),
        ("000020000.rte", 6, "NaN | CH_N2", r"000020000.rte, line 6: CH_N2 must be a number"),
        ("000030002.hru", 44, "NaN | SURLAG", r"000030002.hru, line 44: SURLAG must be a number"),
        ("000030002.sol", 8, " " * 27 + "".join(f"{100.0 * n:12.2f}" for n in range(1, 13)), "twelve layers"),
        ("pcp1.pcp", 20, "       1.5xx", r"pcp1.pcp, line 20: Gauge 1 reads '1.5xx'"),
    ],
)
def test_a_fault_is_named_by_file_and_place(copy, file, line, text, message):
    copy.put(file, line, text)
    with pytest.raises(InputError, match=message):
        simulate_project(copy.folder)


def test_a_folder_that_is_no_project(tmp_path):
    with pytest.raises(InputError, match=r"no file\.cio"):
        read_project(tmp_path)
    (tmp_path / "file.cio").write_text("file.cio: written by SWAT+ editor\n")
    with pytest.raises(InputError, match=r"SWAT\+ needs at least"):
        read_project(tmp_path)


def test_a_lost_weather_row_is_reported_and_read_as_swat_reads_it(copy, demo, caplog):
    lines = copy.lines("pcp1.pcp")
    copy.write("pcp1.pcp", lines[:104] + lines[105:] + lines[-1:])
    rain, _ = own_rain(copy.read())
    np.testing.assert_array_equal(rain.iloc[100:-1], own_rain(demo)[0].iloc[101:])
    assert "pcp1.pcp, line 105" in caplog.text


def test_the_flow_table_never_replaces_a_file_of_the_project(copy):
    copy.write("000010000.swq", ["water quality"])
    with pytest.raises(InputError, match="one of the inputs"):
        simulate_project(copy.folder, copy.folder / "000010000.swq")
    assert copy.lines("000010000.swq") == ["water quality"]


def test_a_salt_operation_hides_no_later_one(copy):
    salt = ["  1  2     2013 11    1", *["  0  0        0  0    0"] * 3]
    copy.write("a.ops", ["title", *salt, "  6  1     2014  6    0"])
    copy.put("000010000.sub", 62, copy.lines("000010000.sub")[61].ljust(65)[:65] + "a.ops")
    with pytest.raises(InputError, match=r"a\.ops, line 6: The practice has no curve number"):
        simulate_project(copy.folder)


def test_absent_files_that_swat_takes_as_empty_give_a_notice_and_can_take_a_parameter(copy, caplog, tmp_path):
    for name in ("000010000.pnd", "000020000.wus", "000030001.chm"):
        (copy.folder / name).write_text("")
    emptied = simulate_project(copy.folder)
    for name in ("000010000.pnd", "000020000.wus", "000030001.chm"):
        (copy.folder / name).unlink()
    assert simulate_project(copy.folder).equals(emptied) and "such as 000020000.wus" in caplog.text
    exported = export_project(copy.read(), tmp_path / "exported", values={"v__PND_K.pnd": 0.5})
    assert read_project(exported).inputs["pnd"]["PND_K"].tolist() == [0.5] * 6


def test_a_wetland_that_swat_would_read_a_line_early_is_refused(copy):
    lines = ["0"] * 26 + ["Wetland inputs:", "0.0 | WET_FR", "0.0 | WET_NSA"]
    copy.write("000010000.pnd", lines)
    simulate_project(copy.folder)
    copy.put("000010000.pnd", 28, "0.3 | WET_FR")
    with pytest.raises(InputError, match=r"000010000\.pnd, line 28: WET_FR belongs on line 29"):
        simulate_project(copy.folder)


def test_a_start_after_a_land_use_update_gets_a_notice(copy, caplog):
    copy.write("lup.dat", ["    1    6    1 2014 update1.dat"])
    project = copy.read()
    project.tell_moved_start(pd.Timestamp("2014-01-01"))
    assert not caplog.text
    project.tell_moved_start(pd.Timestamp("2015-01-01"))
    assert "2015-01-01, after the first change in lup.dat" in caplog.text


def test_a_later_start_keeps_the_land_use_updates_and_practices_before_and_after_it(copy, tmp_path):
    own = copy.read()
    year, hrus = own.period[0].year, len(own.hrus)
    later = (f"{year + 2}-03-01", f"{year + 3}-12-31")
    unchanged = collect(open_simulator(own.with_period(*later)).simulate()).flow
    first_of_subbasin = np.diff(own.hru_subbasin, prepend=-1)
    for number, shares in enumerate((1 / np.bincount(own.hru_subbasin)[own.hru_subbasin], first_of_subbasin), 1):
        copy.write(f"use{number}.dat", ["Synthetic", *(f"{at + 1} {shares[at]:.5f}" for at in range(hrus))])
    subbasin, line = own.inputs["sub"].files[0], own.hru_lines[0]
    listed = line[:65].ljust(65) + "fire.ops".ljust(13) + line[78:]
    copy.write(subbasin, [listed if each == line else each for each in copy.lines(subbasin)])

    def dated(updates, fire):
        rows = [
            f"{at:5}{month:5}{day:5}{year:5} use{1 + at % 2}.dat" for at, (year, month, day) in enumerate(updates, 1)
        ]
        copy.write("lup.dat", rows)
        copy.write("fire.ops", ["Synthetic", f" {fire[1]:2} {fire[2]:2}     {fire[0]}  6{'':16}{95:13.5f}"])
        return copy.read().with_period(*later)

    moved = dated([(year, 6, 1), (year + 1, 6, 1), (year + 3, 6, 1)], (year + 1, 1, 1))
    exported = read_project(export_project(moved, tmp_path / "exported"))
    flows = [collect(open_simulator(each).simulate()).flow for each in (moved, exported)]
    # SWAT numbers the days as in a common year.
    day = pd.Timestamp("2001-01-01") + pd.Timedelta(days=moved.period[0].day_of_year - 1)
    start = (year + 2, day.month, day.day)
    by_hand = dated([start, (*start[:2], day.day + 1), (year + 3, 6, 1)], start)

    assert len(by_hand.practices) == 1 and moved.dated_changes == exported.dated_changes == by_hand.dated_changes
    for flow in flows:
        np.testing.assert_array_equal(flow, collect(open_simulator(by_hand).simulate()).flow)
    assert not np.allclose(flows[0], unchanged, rtol=0.01)


@pytest.mark.parametrize("command", ["add", "route"])
def test_a_command_that_overwrites_its_own_inflow_is_refused(copy, command):
    lines = copy.lines("fig.fig")
    at = next(at for at, line in enumerate(lines) if line.startswith(command))
    copy.put("fig.fig", at + 1, lines[at][:16] + lines[at][28:34] + lines[at][22:])
    with pytest.raises(InputError, match=rf"line {at + 1}: Hydrograph \d+ is both an input and the output"):
        copy.read()
