"""The lean copy and the readers, against revision 692 and against what it printed for the demo basin."""

import shutil
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

import suite
from suite.errors import InputError
from suite.hydro import PARAMETERS, collect, export_project, open_simulator, own_rain, read_project
from suite.hydro.swat2012.executable.earlier import read_earlier_run
from suite.hydro.swat2012.executable.output import read_daily
from suite.hydro.swat2012.executable.scratch import LeanCopy
from tests.conftest import contents
from tests.support.executable import execute

RECORDED = Path(__file__).with_name("recorded")
PERIOD = "2013-12-15", "2014-02-05"


def real(project, executable, forcing=None, sets=None):
    with closing(open_simulator(project, "executable", executable, 1)) as engine:
        return collect(engine.simulate(forcing, sets))["flow"][..., 0].to_numpy()


@pytest.fixture
def finished(demo, tmp_path):
    """A lean copy of the demo over a new year, with what revision 692 printed for it."""
    copy = LeanCopy(demo.with_period(*PERIOD), tmp_path / "lean", None, [6, 2], True)
    for kind in ("rch", "sub", "std"):
        shutil.copyfile(RECORDED / f"synthetic_daily.{kind}", copy.folder / f"output.{kind}")
    return copy


def test_recorded_output_reads_as_the_embedded_engine_computes(finished):
    ours = collect(open_simulator(finished.project).simulate(None, None, [6, 2], True)).isel(set=0)
    np.testing.assert_allclose(finished.flow(), ours["flow"], rtol=0.02, atol=0.01)
    balance = finished.balance()[1:]
    np.testing.assert_allclose(balance, ours["balance"].sel(term=list(balance))[1:], atol=0.03)
    assert finished.revision() == "692"
    finished.prove_rain()


def test_the_recording_is_what_swat_prints_today(finished, swat_executable):
    recorded = finished.flow()
    finished.reset({})
    execute(swat_executable, finished.folder)
    np.testing.assert_array_equal(finished.flow(), recorded)


def test_windows_line_ends_and_tiny_flows_are_read_and_a_cut_file_is_not(finished):
    file, expected = finished.folder / "output.rch", finished.flow()
    lines = file.read_bytes().splitlines()
    lines[-1], expected[-1, 0] = lines[-1][:-10] + b"0.1234-100", 0.1234e-100
    file.write_bytes(b"\r\n".join([*lines, b""]))
    np.testing.assert_array_equal(finished.flow(), expected)
    for kept in (0, 9, -1, -6, -53):
        file.write_bytes(b"\n".join([*lines[:kept], b""]))
        with pytest.raises(ValueError, match=r"output\.rch"):
            read_daily(file, finished.project.days, [1])


def test_revision_622_prints_every_variable_and_its_flow_is_the_second(demo, tmp_path):
    copy = LeanCopy(demo.with_period("2013-01-01", "2013-01-02").with_revision(622), tmp_path / "lean", None, [1], True)
    lists = (copy.folder / "file.cio").read_text().splitlines()[64:67:2]
    assert {word for line in lists for word in line.split()} == {"0"}
    rows = [f"REACH    1        0     {day}  0.1000E+03  0.9000E+01  0.{day}000E+01  0.5000E+00" for day in (1, 2)]
    (copy.folder / "output.rch").write_text("\n" * 9 + "\n".join(rows) + "\n")
    assert copy.flow().tolist() == [[1], [2]]


def test_rain_a_day_late_is_noticed(finished):
    finished.forcing = own_rain(finished.project)[0].shift(1, fill_value=0)
    with pytest.raises(InputError, match=r"2013-12-\d\d, subbasin \d: SWAT reports"):
        finished.prove_rain()


def test_an_earlier_success_is_not_taken_for_this_runs(finished):
    (finished.folder / "fin.fin").write_text("Execution successful")
    finished.reset({})
    assert finished.failure("") and not (finished.folder / "output.rch").exists()


def test_a_gauge_that_does_not_exist_is_refused_before_swat_makes_it_dry(copy, tmp_path):
    copy.put("000020000.sub", 7, 0)
    with pytest.raises(InputError, match="IRGAGE"):
        LeanCopy(copy.read(), tmp_path / "lean", None, [1], True)


CHANGES = {"r__CN2.mgt": [0, -0.1], "r__SOL_K(1).sol": [0, 0.3], "a__SURLAG.bsn": [0, 1], "a__CH_N2.rte": [0, 0.02]}


@settings(max_examples=5)
@given(st.lists(st.fixed_dictionaries({}, optional={k: st.sampled_from(v) for k, v in CHANGES.items()}), min_size=3))
def test_a_reused_copy_differs_from_a_fresh_export_only_in_what_it_prints(demo, tmp_path_factory, history):
    folder = tmp_path_factory.mktemp("copies")
    copy = LeanCopy(demo, folder / "lean", None, [1], False)
    for values in history:
        copy.reset(values)
    lean, fresh = contents(copy.folder), contents(export_project(demo, folder / "fresh", None, history[-1]))
    del fresh["revision.txt"]
    assert [name for name in lean if lean[name].splitlines() != fresh[name].splitlines()] == ["file.cio"]
    assert lean["file.cio"].splitlines()[:58] == fresh["file.cio"].splitlines()[:58]


def test_writing_back_any_parameter_changes_no_file(demo, tmp_path):
    copy = LeanCopy(demo, tmp_path / "lean", None, [1], False)
    before = contents(copy.folder)
    known = [(name, file) for name, file in PARAMETERS if "ELEVB" not in name]  # it has no bands
    values = {f"{how}__{name}.{file}": 0.0 for name, file in known for how in "ar" if any(demo.inputs[file].files)}
    values["v__MSK_CO2.bsn"] = demo.inputs["bsn"].one("MSK_CO2")
    values = dict(reversed(values.items()))
    demo.check_changes(pd.DataFrame([values]))
    copy.reset(values)
    assert contents(copy.folder) == before and len(values) > 200


@pytest.mark.parametrize(
    ("name", "reason", "cure"),
    [
        ("v__MSK_X.bsn", "IRTE is 0", None),
        ("v__CNCOEF.bsn", "ICN is 0", None),
        ("r__CH_K1.sub", "its value is 0", "a__CH_K1.sub"),
        ("v__TDRAIN.mgt", "tile drains", "v__DDRAIN.mgt"),
        ("v__PND_K.pnd", "ponds", "v__PND_FR.pnd"),
    ],
)
def test_a_parameter_that_swat_would_ignore_is_refused(demo, name, reason, cure):
    with pytest.raises(InputError, match=f"would ignore it.*{reason}"):
        demo.check_changes(pd.DataFrame({name: [0.123]}))
    if cure:
        demo.check_changes(pd.DataFrame({cure: [0.5], name: [0.123]}))


def test_what_is_refused_as_ignored_does_not_move_swats_flow(demo, swat_executable, tmp_path):
    names = "MSK_CO1.bsn MSK_CO2.bsn MSK_X.bsn CNCOEF.bsn SMXCO.bsn TDRAIN.mgt GDRAIN.mgt PND_K.pnd WET_K.pnd"
    copy, flows = LeanCopy(demo, tmp_path / "lean", None, demo.reaches, False), []
    for values in ({}, {f"v__{name}": 0.29 for name in names.split()}):
        copy.reset(values)
        execute(swat_executable, copy.folder, zeroed_memory=True)
        flows.append(copy.flow())
    np.testing.assert_array_equal(*flows)


def test_adjusted_rain_is_told_beside_the_rain_written(copy, caplog, request):
    for number in range(1, 7):
        for line, text in {16: "", 37: "    50.0" * 6, 39: "    50.0" * 6}.items():
            copy.put(f"0000{number}0000.sub", line, text)
    project = copy.read().with_period("2013-01-01", "2013-12-31")
    forcing = own_rain(project)[0] * 0 + 2
    project.tell_rain_adjustments(forcing, "the forcing")
    assert "RFINC" in caplog.text and "730 mm a year as written, 1096 mm" in caplog.text
    for line, text in {16: "   100.0  2900.0", 18: "     0.5     0.5", 21: 900}.items():
        copy.put("000010000.sub", line, text)
    project = copy.read().with_period(*project.period)
    project.tell_rain_adjustments(forcing, "the forcing")
    assert "PLAPS (mm a year for each km of height)" in caplog.text
    for rain in (forcing, None):  # the trial's proof holds with both adjustments
        assert real(project, request.getfixturevalue("swat_executable"), rain).any()


def test_the_proof_follows_subbasins_that_are_out_of_order(copy, swat_executable):
    lines = copy.lines("fig.fig")
    copy.write("fig.fig", [*lines[2:4], *lines[:2], *lines[4:]])
    project = copy.read().with_period(*PERIOD)
    forcing = own_rain(project)[0] * np.arange(1, 7) / 3
    assert real(project, swat_executable, forcing).any()


def test_more_gauges_than_a_file_can_hold(demo, tmp_path, swat_executable):
    days, numbers = pd.date_range("2013-01-01", "2013-12-31", name="date"), range(1, 371)
    weather = pd.DataFrame({"precipitation": days.day % 5 * 4.0, "max_temperature": 20 + days.day % 7}, days)
    weather.assign(min_temperature=5 + days.day % 3).to_csv(tmp_path / "weather.csv")
    common = {"latitude": 30, "elevation_m": 200, "area_km2": 5, "hrus": [{"cover": "PAST"}]}
    basin = {
        "weather": {name: {"file": "weather.csv", "column": name} for name in (*weather, "min_temperature")},
        "soils": {"L": {"group": "C", "layers": [{"depth_mm": 900, "available_water": 0.2, "conductivity_mm_h": 8}]}},
        "subbasins": {number: common | ({"downstream": number // 2} if number > 1 else {}) for number in numbers},
    }
    (tmp_path / "basin.yaml").write_text(yaml.safe_dump(basin))
    project = read_project(suite.build_project(tmp_path / "basin.yaml", tmp_path / "TxtInOut"))
    project = project.with_period(days[0], days[9])
    forcing = pd.DataFrame(np.random.default_rng(1).gamma(1, 9, (10, 370)), days[:10], numbers)
    assert real(project, swat_executable, forcing).any()  # the trial has compared all 370


def test_left_aligned_values_give_the_same_copy(copy, demo, tmp_path):
    copy.write(
        "file.cio",
        [line.lstrip() if "|" in line[16:22] and line[:16].strip() else line for line in copy.lines("file.cio")],
    )
    lean = read_project(LeanCopy(copy.read().with_period(*PERIOD), tmp_path / "lean", None, [1], False).folder)
    assert lean.days.equals(demo.with_period(*PERIOD).days) and lean.inputs["cio"].one("IPRINT") == 1
    copy.put("file.cio", 9, "twenty | IYR")
    with pytest.raises(InputError, match=r"file\.cio, line 9: IYR"):
        copy.read()


@pytest.mark.parametrize(("step", "calendar"), [(0, 0), (1, 0), (2, 0), (1, 1)])
def test_an_unchanged_run_equals_the_users_own(copy, swat_executable, step, calendar):
    for line, text in {8: 3, 59: step, 60: 1, 65: "0 " * 20, 85: calendar}.items():
        copy.put("file.cio", line, text)
    execute(swat_executable, copy.folder)
    before, earlier = contents(copy.folder), read_earlier_run(copy.read())
    flow = suite.simulate_project(copy.folder, executable=swat_executable)["flow"]["2014":]
    means = flow.groupby(flow.index.to_period(earlier.flow.index.freq)).mean()[earlier.flow.index]
    np.testing.assert_allclose(means, earlier.flow, rtol=1e-6 if step == 1 else 1e-3)
    assert contents(copy.folder) == before and earlier.revision == "692"


def test_a_real_projects_reference_flow_to_the_printed_digits(shared_data, real_project, swat_executable):
    data = shared_data / "swat2012" / "huancane"  # its file names are in mixed case
    options = {"executable": swat_executable, "parameters": data / "parameter_sets.csv", "workers": 2}
    flow = suite.simulate_project(real_project("huancane"), **options)
    np.testing.assert_array_equal(flow, np.float32(pd.read_csv(data / "reference/flow.csv.gz")[flow.columns]))
