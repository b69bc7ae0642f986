"""A second run redoes only what changed, and a killed one goes on."""

import shutil
import tarfile
from itertools import count
from pathlib import Path
from urllib.parse import unquote

import pandas as pd
import pytest
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st

import suite
from suite.calibration import SearchSettings
from suite.errors import InputError
from suite.report.figures import figures_of
from suite.runs.labels import CALIBRATED, OWN
from suite.runs.layout import file_stem
from suite.study import claim_run_folder
from suite.study.folder import open_run_folder
from suite.study.settings.calibration import LUSHUI_RANGES
from tests.support.small_basin import STUDY, write_study

WITH_FILE = STUDY["scenarios"] | {"MINE": {"method": "file", "path": "forcing.csv"}}

COMPARED = {"Simulating OBS", "Simulating SAT", "Comparing"}
CHECKED = STUDY["calibration"] | {"checks": True, "runs": 16, "polish": 32, "population": 16}


class Killed(BaseException):
    pass


def results(out):
    files = (file for file in out.rglob("*") if file.is_file() and not {".work", "history"} & set(file.parts))
    return {file.relative_to(out).as_posix(): file for file in files}


def tables(out):
    return {name: file.read_bytes() for name, file in results(out).items() if name.endswith(".csv")}


def redone(study, out=None):
    """Compare, and return the tasks that reported progress."""
    labels = set()
    suite.compare_study(study, out, progress=lambda label, *_: labels.add(label))
    return {label for label in labels if not label.startswith(("Reading", "Mapping", "Compiling"))}


def test_each_change_redoes_only_what_depends_on_it(basin, runs):
    assert redone(write_study(basin)) == {"Fitting OBS", "Fitting SAT", "Calibrating"} | COMPARED
    assert redone(write_study(basin, name="Renamed")) == set()
    assert redone(write_study(basin, scenarios=WITH_FILE)) == {"Simulating MINE", "Comparing"}
    products = STUDY["products"] | {"NEW": "satellite.nc"}
    scenarios = {"NEW": {"method": "raw", "products": ["NEW"]}} | STUDY["scenarios"]
    study = write_study(basin, products=products, scenarios=scenarios)
    assert redone(study) == {"Fitting NEW", "Simulating NEW", "Comparing"}
    study = write_study(basin, calibration=STUDY["calibration"] | {"runs": 20})
    assert redone(study) == {"Calibrating"} | COMPARED

    (xr.load_dataarray(basin / "satellite.nc") * 2).assign_attrs(units="mm/day").to_netcdf(basin / "satellite.nc")
    assert redone(study) == {"Fitting SAT", "Simulating SAT", "Comparing"}
    groundwater = next((basin / "TxtInOut").glob("*.gw"))
    groundwater.write_text(groundwater.read_text().replace("31", "32"))
    assert redone(study) == {"Calibrating"} | COMPARED


def test_each_check_is_a_step_of_its_own_and_a_new_scenario_calibrates_only_itself(basin, runs, tmp_path):
    def calibrations(scenarios=STUDY["scenarios"], **changes):
        study = write_study(basin, scenarios=scenarios, calibration=CHECKED | changes)
        return {label.removeprefix("Calibrating") for label in redone(study) if label.startswith("Calibrating")}

    suite.calibrate_study(write_study(basin, calibration=CHECKED))
    assert len(runs) == 2 * 16 + 32 + 1  # and the best set once more, for its water balance
    assert calibrations() == {" on SAT", " with seed 2", " with seed 3"}
    assert calibrations(WITH_FILE) == {" on MINE"}
    assert tables(basin / "small-run") == tables(suite.compare_study(basin / "small.yaml", tmp_path / "fresh"))
    assert calibrations(WITH_FILE, checks={"other_seeds": 3}) == {" with seed 4"}
    assert calibrations(WITH_FILE, sobol=2, morris=4) == {""}
    assert calibrations(WITH_FILE, forcing="all", checks={"other_seeds": 0}) == {""}  # OBS has the rain of MINE
    assert calibrations(forcing="all", checks=False) == {""}
    assert not (basin / "small-run/tables/robustness.csv").exists()


LONG = CHECKED | {"runs": 64, "iterations": 1, "polish": 1024, "checks": {"other_seeds": 1, "frozen_weather": False}}


def change_rain(basin, factor, file):
    (pd.read_csv(basin / file, index_col=0) * factor).to_csv(basin / file)


def test_only_a_search_on_like_rain_starts_from_the_shared_set_and_is_made_again_with_it(basin, runs):
    change_rain(basin, 0.95, "forcing.csv")
    study = write_study(basin, scenarios=WITH_FILE, calibration=LONG)
    run = suite.open_run(suite.compare_study(study))
    checks = [run.provenance["steps"][f"calibration {step}"] for step in ("on MINE", "on SAT", "with seed 2")]
    assert [step["starts_from_shared_set"] for step in checks] == [True, False, False]  # SAT has 70% of the rain
    assert [step["search_runs"] for step in checks] == [32 + 768, 64 + 1024, 64 + 1024]
    assert "For MINE, the search started from the shared parameters" in run.methods["Checks of the ranking"]
    # The flow is proportional to the rain and to 1 + CN2, whose true value is 0.1.
    sets = run.table("sets").set_index("set")["r__CN2.mgt"]
    assert sets[f"{OWN}MINE"] == pytest.approx((1 + sets[CALIBRATED]) / 0.95 - 1, abs=0.002)

    change_rain(basin, 1.02, "gauges.csv")
    searches = {task.removeprefix("Calibrating") for task in redone(study) if task.startswith("Calibrating")}
    assert searches == {"", " on MINE", " with seed 2"}


def test_a_good_start_does_not_shorten_a_search_within_an_executables_budget():
    settings = SearchSettings().within_budget(LUSHUI_RANGES)
    assert settings.for_best_set(has_good_start=True) == settings.for_best_set()


@pytest.mark.parametrize("by_earlier_release", [False, True])
def test_a_full_search_stays_when_the_rain_becomes_alike_only_if_an_earlier_release_made_it(
    basin, runs, tmp_path, monkeypatch, by_earlier_release
):
    change_rain(basin, [1.3, 0.7], "forcing.csv")  # the second subbasin is three times as large, so 85% in all
    scenarios = {name: WITH_FILE[name] for name in ("OBS", "MINE")}
    study = write_study(basin, scenarios=scenarios, calibration=LONG | {"checks": {"other_seeds": 0}})
    with monkeypatch.context() as patch:
        if by_earlier_release:
            patch.setattr("suite.study.steps.calibration.FROM_SHARED_SET", "another fact")
        steps = suite.open_run(suite.compare_study(study)).provenance["steps"]
    assert steps["calibration on MINE"]["search_runs"] == 64 + 1024
    change_rain(basin, 0.9, "gauges.csv")
    assert ("Calibrating on MINE" in redone(study)) != by_earlier_release
    if not by_earlier_release:
        assert tables(basin / "small-run") == tables(suite.compare_study(study, tmp_path / "fresh"))


def test_a_moved_study_redoes_nothing_and_a_lost_or_edited_result_comes_back(basin, runs, tmp_path):
    expected = tables(suite.compare_study(write_study(basin)))
    moved = shutil.copytree(basin, tmp_path / "moved [1]", copy_function=shutil.copyfile)
    assert redone(moved / "small.yaml") == set()
    (moved / "small-run/tables/runoff.csv").unlink()
    (moved / "small-run/forcings/SAT.csv").write_text("date,1,2\n")
    (moved / "small-run/parts/OBS/flow.nc").unlink()
    assert redone(moved / "small.yaml") == {"Simulating OBS", "Comparing"}
    assert tables(moved / "small-run") == expected


def test_a_removed_scenario_leaves_nothing_stale_and_the_users_notes_stay(basin, runs, tmp_path):
    out = suite.run_study(write_study(basin))
    (out / "figures/mine.txt").write_text("notes")
    study = write_study(basin, scenarios={"OBS": {"method": "gauges"}})
    suite.correct_study(study)
    assert not {"report.html", "flows.csv", "tables/runoff.csv", "figures/runoff.png"} & set(results(out))
    assert not list(out.rglob("SAT*")) and (out / "calibration/best.csv").exists()
    assert redone(study) == {"Comparing"}
    fresh = suite.compare_study(study, tmp_path / "fresh")
    kept = {Path(name).stem for name in set(results(out)) - set(results(fresh))}
    assert tables(out) == tables(fresh) and kept == {"mine", "sensitivity", "dotty", "band-reach-2", "rivers"}


def test_figures_are_drawn_again_only_if_they_would_change(basin, runs, monkeypatch):
    def save_figures(run, part, to, progress, workers):
        drawn.append(part)
        (to / "figures").mkdir(exist_ok=True)
        for name in figures_of(run, parts=[part]):
            (to / "figures" / f"{name}.svg").write_text(part)
        return []

    def parts(**changes):
        drawn.clear()
        suite.run_study(write_study(basin, **changes))
        return set(drawn) - {"flow"}

    drawn, both = [], {"calibration", "precipitation"}
    monkeypatch.setattr("suite.report.page.save_figures", save_figures)
    assert parts() == both
    assert parts(scenarios=WITH_FILE) == set() and drawn == ["flow"]
    assert parts(scenarios={"MINE": WITH_FILE["MINE"]} | WITH_FILE) == both  # the colours move
    assert parts(calibration=STUDY["calibration"] | {"runs": 8}, scenarios={"MINE": WITH_FILE["MINE"]} | WITH_FILE) == {
        "calibration"
    }


def test_long_checks_are_announced_early_and_come_after_a_first_report(basin, runs, tmp_path, monkeypatch, caplog):
    def kill(label, done, total):
        if label == "Calibrating" and done > 16:
            assert "At this pace the whole calibration takes about 6 minutes. " in caplog.text
            assert "The checks of the ranking take about 19 minutes more" in caplog.text
        if label == "Calibrating on SAT":
            raise Killed

    monkeypatch.setattr("suite.study.steps.estimate.perf_counter", lambda: 6.0 * len(runs))  # 64 runs to a calibration
    monkeypatch.setattr("suite.report.page.PARTS", ())
    monkeypatch.setattr("suite.report.page.figures_of", lambda *_, **__: {})
    study = write_study(basin, calibration=CHECKED)
    with pytest.raises(Killed):
        suite.run_study(study, progress=kill)
    early = suite.open_run(out := basin / "small-run")
    assert "was not checked with" in (out / "report.html").read_text("utf-8") and "At this pace" not in str(
        early.notices
    )
    scores = (out / "tables/runoff.csv").read_bytes()
    suite.run_study(study)
    assert "was not checked with" not in (out / "report.html").read_text("utf-8")
    assert (out / "tables/runoff.csv").read_bytes() == scores and (out / "tables/robustness.csv").exists()


def test_calibrate_makes_only_the_scenario_that_it_needs(basin, runs):
    out = suite.calibrate_study(write_study(basin))
    assert [file.name for file in (out / "forcings").iterdir()] == ["OBS.csv"] and len(runs) == 81


def test_a_killed_calibration_repeats_no_finished_run(basin, runs, tmp_path):
    def kill(label, done, total):
        if label == "Calibrating" and done > 40:
            raise Killed

    study = write_study(basin)
    with pytest.raises(Killed):
        suite.compare_study(study, progress=kill)
    assert not (basin / "small-run/calibration").exists()
    runs.clear()
    out = suite.calibrate_study(study)
    assert sorted(runs[:-1]) == list(range(41, 73))  # the block of 73 to 80 had come first
    assert redone(study) == COMPARED
    assert tables(out) == tables(suite.compare_study(study, tmp_path / "unbroken"))


def test_one_seed_gives_the_same_tables_with_any_workers_and_after_any_kill(basin, tmp_path):
    study = write_study(basin, calibration=CHECKED | {"morris": 4})
    fatal = {("Calibrating", 48), ("Calibrating on SAT", 16), ("Calibrating with seed 3", 48), ("Comparing", 1)}

    def kill(label, done, total):
        if (label, done) in fatal:
            fatal.remove((label, done))
            raise Killed

    while fatal:
        with pytest.raises(Killed):
            suite.compare_study(study, progress=kill, workers=3)
    expected = tables(suite.compare_study(study, tmp_path / "unbroken", workers=1))
    assert tables(suite.compare_study(study, workers=2)) == expected and "tables/robustness.csv" in expected


def test_a_kill_at_any_move_of_a_file_leaves_a_folder_that_any_next_study_can_finish(tmp_path, monkeypatch):
    def run(out, version):
        def make(to):
            (to / "tables").mkdir()
            for name in ("shared", version):
                (to / "tables" / f"{name}.csv").write_text(version)

        with open_run_folder(out) as folder:
            folder.begin({"step": version}, {})
            folder.step("step", make)

    replace = Path.replace
    for fatal in count():
        run(out := tmp_path / str(fatal), "old")
        moves = count()

        def dying(source, target, fatal=fatal, moves=moves):
            if next(moves) == fatal:
                raise Killed
            return replace(source, target)

        with monkeypatch.context() as patch:
            patch.setattr(Path, "replace", dying)
            try:
                run(out, "new")
                break
            except Killed:
                pass
        for version in ("old", "new"):
            run(copy := shutil.copytree(out, tmp_path / f"{fatal}-{version}"), version)
            assert tables(copy) == dict.fromkeys(["tables/shared.csv", f"tables/{version}.csv"], version.encode())
    assert fatal >= 5


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("report.html", "mine", "holds other files"),
        ("provenance.json", "[]", "not a run folder"),
        ("provenance.json", '{"format": "swatsuite run", "format_version": 99}', "has format 99"),
    ],
)
def test_a_folder_that_is_not_ours_is_left_alone(basin, tmp_path, name, content, message):
    (out := tmp_path / "out").mkdir()
    (out / name).write_text(content)
    with pytest.raises(InputError, match=message):
        suite.correct_study(write_study(basin), out)
    assert [(file.name, file.read_text()) for file in out.iterdir()] == [(name, content)]


def test_an_input_may_lie_in_the_run_folder_but_not_among_its_results(basin, tmp_path):
    claim_run_folder(out := tmp_path / "out")
    inputs = shutil.copytree(basin, out / "inputs")
    suite.correct_study(write_study(inputs), out)
    reused = write_study(inputs, scenarios={"OLD": {"method": "file", "path": "../forcings/SAT.csv"}})
    for study in (reused, out / "study.yaml"):
        with pytest.raises(InputError, match="among the results"):
            suite.correct_study(study, out)
    assert (out / "forcings/SAT.csv").exists()


def test_two_runs_cannot_share_a_folder(basin):
    with open_run_folder(basin / "small-run"), pytest.raises(InputError, match="Another command"):
        suite.correct_study(write_study(basin))


@given(st.text("./\\:%2Ea ", min_size=1, max_size=5), st.text(min_size=1))
def test_file_names_are_plain_and_give_back_their_scenario(start, rest):
    stem = file_stem(start + rest)
    assert unquote(stem) == start + rest
    assert not set(stem) & set('/\\:*?"<>|') and stem == stem.strip(". ")


def test_a_run_folder_of_the_first_release_is_brought_up_to_date(basin, runs, tmp_path):
    with tarfile.open(Path(__file__).parents[1] / "report" / "synthetic_run_format_1.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    study = write_study(basin)
    old, fresh = suite.compare_study(study, tmp_path / "run"), suite.compare_study(study, tmp_path / "fresh")
    assert set(results(old)) == set(results(fresh)) and tables(old) == tables(fresh)
