"""The command line, on the embedded engine."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from suite.cli import app
from tests.support.small_basin import write_study


def swatsuite(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def libraries_loaded_by(*arguments):
    script = "import atexit, sys, suite.cli; atexit.register(lambda: print(*sys.modules)); suite.cli.main()"
    done = subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True, text=True, check=True)
    return set(done.stdout.split())


def test_the_exported_project_and_the_saved_files_both_give_the_reported_flow(basin, tmp_path):
    study, out = write_study(basin), tmp_path / "out"
    inputs = {file: file.read_bytes() for file in basin.rglob("*") if file.is_file()}
    done = swatsuite("run", study, "--out", out, "--workers", 1)
    assert done.exit_code == 0 and "daily flow at reach 2" in done.stdout and "report.html" in done.stdout
    assert swatsuite("compare", study, "--out", tmp_path / "other", "--workers", 3).exit_code == 0
    tables = {table.name: table.read_bytes() for table in (tmp_path / "other/tables").iterdir()}
    assert len(tables) > 12 and tables == {name: (out / "tables" / name).read_bytes() for name in tables}

    assert swatsuite("export", study, "SAT", "--to", tmp_path / "copy", "--out", out).exit_code == 0
    swatsuite("simulate", tmp_path / "copy", "--out", tmp_path / "exported.csv")
    saved = ["--parameters", out / "calibration/best.csv", "--precipitation", out / "forcings/SAT.csv"]
    swatsuite("simulate", basin / "TxtInOut", "--out", tmp_path / "saved.csv", *saved)
    reported = pd.read_csv(out / "flows.csv").query("scenario == 'SAT'")["simulated"]
    np.testing.assert_array_equal(pd.read_csv(tmp_path / "saved.csv")["calibrated"], reported)
    np.testing.assert_allclose(pd.read_csv(tmp_path / "exported.csv")["flow"], reported, rtol=2e-3, atol=2e-3)
    assert inputs == {file: file.read_bytes() for file in basin.rglob("*") if file.is_file()}


@pytest.mark.parametrize("command", ["run", "correct", "calibrate", "compare", "report"])
def test_bad_input_is_one_message_in_the_users_own_words(basin, command):
    done = swatsuite(command, write_study(basin, calibration={"forcing": "[/red] :smile:"}))
    assert done.exit_code == 2 and not done.stdout
    [message] = done.stderr.splitlines()
    assert message.startswith("Error: ") and "small.yaml, key 'calibration.forcing'" in message
    assert "'[/red] :smile:'" in message


def test_progress_and_notices_show_names_as_they_are(basin):
    scenarios = {"[/b]": {"method": "raw", "products": ["SAT"]}, "[/i]": {"method": "gauges"}}
    done = swatsuite("correct", write_study(basin, gauges=None, scenarios=scenarios))
    assert done.exit_code == 0 and "Fitting [/b]" in done.stderr and "Warning: Scenario '[/i]'" in done.stderr


def test_build_writes_a_project(basin):
    assert swatsuite("build", basin / "basin.yaml", "--to", basin / "new").exit_code == 0
    assert (basin / "new/file.cio").read_bytes() == (basin / "TxtInOut/file.cio").read_bytes()


@pytest.mark.parametrize("fault", [OSError(28, "No space left on device"), KeyboardInterrupt()])
def test_other_failures_have_status_1(monkeypatch, fault):
    def fail(*_, **__):
        raise fault

    monkeypatch.setattr("suite.run_study", fail)
    assert swatsuite("run", "study.yaml").exit_code == 1


def test_commands_load_only_what_they_need(basin):
    assert not libraries_loaded_by("--help") & {"numpy", "pandas", "pydantic", "rich"}
    loaded = libraries_loaded_by("simulate", basin / "TxtInOut", "--out", basin / "simulated.csv")
    assert "llvmlite" in loaded and not loaded & {"torch", "xgboost", "matplotlib", "geopandas", "suite.study"}
