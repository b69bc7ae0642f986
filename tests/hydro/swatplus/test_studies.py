"""A whole study of a SWAT+ project on the embedded engine."""

import json

import numpy as np
import pandas as pd
import pytest
import yaml

import suite
from suite.hydro import read_project
from suite.tables import read_written
from tests.hydro.swatplus.basin import three_rains


def write_study(basin, release="62.0.0", **calibration):
    """The discharge is the basin's own flow, and the second scenario has other precipitation."""
    home = basin.parent
    suite.simulate_project(basin, home / "observed.csv", revision=release)
    three_rains(read_project(basin)).to_csv(home / "forcing.csv", index_label="date")
    study = {
        "periods": {"calibration": [2020, 2020], "validation": [2021, 2021]},
        "scenarios": {"OBS": {"method": "gauges"}, "OTHER": {"method": "file", "path": "forcing.csv"}},
        "swat": {"project": "TxtInOut", "revision": release},
        "discharge": {"file": "observed.csv"},
        "calibration": {"forcing": "OBS", "runs": 16, "iterations": 1, "polish": 32, "timing": "stated"} | calibration,
    }
    (home / "study.yaml").write_text(yaml.safe_dump(study))
    return home / "study.yaml"


def calibration_facts(run):
    return json.loads((run / "provenance.json").read_text("utf-8"))["steps"]["calibration"]


@pytest.fixture(autouse=True)
def no_executable_by_default(monkeypatch):
    monkeypatch.delenv("SWATPLUS_EXECUTABLE", raising=False)


def test_the_ranking_is_checked_and_a_prediction_repeats_the_flow_without_an_executable(basin):
    run = suite.compare_study(write_study(basin))
    assert calibration_facts(run)["engine"] == "embedded"
    assert {"own OBS", "own OTHER"} <= set(pd.read_csv(run / "tables" / "robustness.csv")["case"])
    reported = read_written(run / "flows.csv").query("scenario == 'OBS'")["simulated"]
    predicted = suite.predict_flow(run, scenario="OBS", period=(2020, 2021)).flow["simulated"]
    np.testing.assert_allclose(predicted, reported[-len(predicted) :], rtol=1e-5)


def test_the_embedded_engine_calibrates_once_the_executable_agrees(swatplus, basin):
    study = write_study(basin, checks=False)
    facts = calibration_facts(suite.calibrate_study(study, executable=swatplus))
    assert facts["engine"] == "embedded" and facts["probe"]["least_nse"] >= 0.999


def test_a_cluster_gives_the_flow_of_a_local_run(basin):
    distributed = pytest.importorskip("distributed")
    pd.DataFrame({"v__esco.hru": np.linspace(0.1, 0.9, 20)}).to_csv(
        sets := basin.parent / "sets.csv", index_label="set"
    )
    on_loopback = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=1, threads_per_worker=1, processes=True, **on_loopback) as cluster:
        remote = suite.simulate_project(basin, parameters=sets, scheduler=cluster.scheduler_address)
        assert "run_block" in cluster.scheduler.task_prefixes
    assert remote.equals(suite.simulate_project(basin, parameters=sets)) and remote.sum().nunique() == 20


@pytest.mark.parametrize(
    ("release", "defect"),
    [("61.0.2.61", "loses water in reservoirs"), ("61.0.2", "loses water in reservoirs"), ("61.0.1", "no nutrients")],
)
def test_a_defect_of_the_release_is_told_before_the_calibration(basin, caplog, release, defect):
    study = write_study(basin, release, checks=False)
    caplog.clear()

    def stop_at_the_first_run(label, *_):
        if label == "Calibrating":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        suite.calibrate_study(study, progress=stop_at_the_first_run)
    assert defect in caplog.text
