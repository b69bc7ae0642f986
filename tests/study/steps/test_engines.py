"""Studies on an executable and on a cluster, and the commands that prepare a study."""

import hashlib
import json
import os
import re
import shutil
import socket
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import yaml

import suite
from suite.errors import InputError
from suite.hydro import read_project
from suite.hydro.swat2012.executable.earlier import read_earlier_run
from tests.hydro.conftest import DEMO
from tests.hydro.running.test_executable import eventually
from tests.hydro.swat2012.executable.test_swat2012 import RECORDED
from tests.study.test_commands import swatsuite
from tests.study.test_reruns import tables
from tests.support import stand_in
from tests.support.executable import execute
from tests.support.small_basin import STUDY, write_study
from tests.support.stand_in import install

SHORT = STUDY["calibration"] | {"runs": 6, "iterations": 2}


@pytest.fixture
def swat(tmp_path):
    return install(tmp_path / "bin")


def steps(out):
    return json.loads((out / "provenance.json").read_text("utf-8"))["steps"]


def test_an_executable_that_disagrees_makes_every_run_and_failures_are_listed(basin, swat):
    swat.misbehave({"error above": 0.75})
    out = suite.run_study(write_study(basin, calibration=SHORT), executable=swat.path)
    calibration, digest = steps(out)["calibration"], hashlib.sha256(swat.path.read_bytes()).hexdigest()
    assert calibration["engine"] == "SWAT2012 executable, revision 1" and not calibration["probe"]["agrees"]
    assert calibration["executable"]["sha256"] == digest
    samples, failures = (pd.read_csv(out / f"calibration/{name}.csv", index_col=0) for name in ("samples", "failures"))
    assert list(failures.index) == list(samples.index[samples["v__ALPHA_BF.gw"] > 0.75]) != []
    assert samples["goal"][failures.index].isna().all() and failures["reason"].str.contains("Fortran").all()
    page = (out / "report.html").read_text("utf-8")
    assert "did not match the executable" in page and digest[:16] in page


def test_where_the_probe_agrees_the_executable_only_reports(basin, swat, monkeypatch):
    monkeypatch.setattr("suite.hydro.running.probe.agrees", lambda *_: True)
    out = suite.compare_study(write_study(basin), executable=swat.path)
    assert steps(out)["calibration"]["engine"] == "embedded"
    assert set(steps(out)["comparison"]["engines"].values()) == {"SWAT2012 executable, revision 1"}
    assert len(swat.starts) == 7  # the probe's three, the best set twice under OBS, and two under SAT
    before = tables(out)
    with pytest.raises(InputError, match="made with a SWAT executable, and none is named now"):
        suite.calibrate_study(write_study(basin))
    moved = write_study(basin, swat=STUDY["swat"] | {"executable": "gone.exe"})
    assert tables(suite.compare_study(moved, executable=swat.path, timeout=99)) == before and len(swat.starts) == 7


def test_with_an_executable_the_polish_stays_within_the_budget_and_checks_are_asked_for(basin, swat, caplog):
    calibration = SHORT | {"runs": 4, "polish": 4, "checks": None}
    engine = STUDY["swat"] | {"engine": "executable"}
    out = suite.compare_study(write_study(basin, swat=engine, calibration=calibration), executable=swat.path)
    assert [len(pd.read_csv(out / f"calibration/{name}.csv")) for name in ("samples", "polish")] == [4, 4]
    assert re.search(r"not checked unless you ask, with 'checks: true'.* takes about .*minute", caplog.text)
    assert not (out / "tables/robustness.csv").exists()

    def before_any_run(label, *_):
        assert "The checks of the ranking take about" in caplog.text

    study = write_study(basin, swat=engine, calibration=calibration | {"checks": {"own_forcing": True}})
    suite.compare_study(study, executable=swat.path, progress=before_any_run)
    assert set(pd.read_csv(out / "tables/robustness.csv")["case"]) == {"own OBS", "own SAT", "each its own"}


@pytest.mark.parametrize("agrees", [True, False])
def test_the_ranking_is_checked_where_the_embedded_engine_searches(basin, swat, monkeypatch, agrees):
    monkeypatch.setattr("suite.hydro.running.probe.agrees", lambda *_: agrees)
    out = suite.run_study(write_study(basin, calibration=SHORT | {"checks": None}), executable=swat.path)
    assert (out / "tables/robustness.csv").exists() == agrees
    assert ("calibration on SAT" in steps(out)) == agrees


def test_a_study_follows_its_folders_revision_and_names_it_everywhere(basin, tmp_path, monkeypatch):
    monkeypatch.delenv("SWAT2012_EXECUTABLE", raising=False)
    project = shutil.copytree(basin / STUDY["swat"]["project"], tmp_path / "Mine")
    (project / "input.std").write_text("1\n    SWAT Sep 7    VER 2018/Rev 670\n")
    assert yaml.safe_load(suite.init_study(project, tmp_path / "new.yaml").read_text())["swat"]["revision"] == "670"
    study = write_study(basin, calibration=SHORT, swat=STUDY["swat"] | {"project": str(project)})
    out = suite.run_study(study)
    assert steps(out)["calibration"]["simulator"]["revision"] == "670"
    assert "The flows are those of SWAT2012 revision 670." in suite.open_run(out).answer
    assert "follows SWAT2012 revision 670" in (out / "report.html").read_text("utf-8")
    assert read_project(suite.export_scenario(study, "SAT", tmp_path / "exported")).revision == "670"
    assert steps(suite.calibrate_study(study, revision=637))["calibration"]["simulator"]["revision"] == "637"


def test_runs_that_all_fail_stop_the_search_with_swats_message(basin, swat):
    swat.misbehave({"error above": 0.5})
    calibration = SHORT | {"method": "dds", "parameters": {"v__ALPHA_BF.gw": [0.6, 0.9]}}
    study = write_study(basin, swat=STUDY["swat"] | {"engine": "executable"}, calibration=calibration)
    with pytest.raises(InputError, match=r"calibration\.parameters.*6 runs in a row failed.*Fortran"):
        suite.calibrate_study(study, executable=swat.path)


def test_an_export_run_by_hand_gives_the_flow_in_the_report(basin, swat_executable, tmp_path):
    study = write_study(basin)
    out = suite.compare_study(study, executable=swat_executable)
    assert steps(out)["calibration"]["engine"] == "embedded" and steps(out)["calibration"]["probe"]["agrees"]
    execute(
        swat_executable, exported := suite.export_scenario(study, "SAT", tmp_path / "x", executable=swat_executable)
    )
    by_hand = read_earlier_run(read_project(exported)).flow
    reported = pd.read_csv(out / "flows.csv").query("scenario == 'SAT'")["simulated"]
    assert len(by_hand) > 1000
    np.testing.assert_array_equal(by_hand, reported[-len(by_hand) :])


def test_an_option_that_the_embedded_engine_lacks_needs_an_executable(basin, swat):
    lines = (cio := basin / "TxtInOut/file.cio").read_text().split("\n")
    cio.write_text("\n".join([*lines[:54], "2 | ISPROJ", *lines[55:]]))
    study = write_study(basin, calibration=SHORT | {"iterations": 1})
    with pytest.raises(InputError, match=r"special projects.*SWAT2012_EXECUTABLE"):
        suite.calibrate_study(study)
    calibration = steps(suite.calibrate_study(study, executable=swat.path))["calibration"]
    assert calibration["engine"].startswith("SWAT2012") and "special projects" in calibration["notices"][0]


@pytest.fixture
def dask(tmp_path):
    """A scheduler and two worker processes, all on loopback."""
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(n_workers=0, processes=True, host="127.0.0.1", dashboard_address=None) as cluster:
        command = [sys.executable, "-m", "distributed.cli.dask_worker", cluster.scheduler_address, "--host=127.0.0.1"]
        command += ["--nthreads=1", "--no-nanny", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]
        (own := tmp_path / "workers").mkdir()
        apart = {"cwd": own, "env": os.environ | {"TMPDIR": str(own)}, "stderr": subprocess.DEVNULL}
        workers = [subprocess.Popen(command, **apart) for _ in range(2)]
        try:
            eventually(lambda: len(cluster.scheduler.workers) == 2)
            yield cluster, workers
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()


def test_a_cluster_that_loses_a_worker_gives_the_tables_of_a_local_run(basin, dask, swat, tmp_path):
    scenarios = STUDY["scenarios"] | {"QM": {"method": "quantile-mapping", "products": ["SAT"]}}
    study = write_study(basin, scenarios=scenarios, calibration=STUDY["calibration"] | {"runs": 96})
    cluster, workers = dask

    def kill_one(label, done, total):
        if label == "Calibrating" and done >= 32:
            workers[0].kill()

    remote = suite.compare_study(study, scheduler=cluster.scheduler_address, progress=kill_one)
    assert workers[0].poll() is not None and len(cluster.scheduler.workers) == 1
    tasks = set(cluster.scheduler.task_prefixes)
    assert "run_block" in tasks and tasks - {"run_block", "open"}  # the rest are folds
    assert tables(remote) == tables(suite.compare_study(study, tmp_path / "local"))

    # The stand-in keeps its notes beside itself, and a worker gets only the program, so a script passes the work on.
    script = stand_in.as_program(
        tmp_path / "swat", f"import subprocess as s\nraise SystemExit(s.call({str(swat.path)!a}))"
    )
    pd.DataFrame({"set": list("abc"), "v__ALPHA_BF.gw": [0.1, 0.2, 0.3]}).to_csv(tmp_path / "sets.csv", index=False)
    swat.misbehave({"0.2": "crash"})
    options = {"executable": script, "parameters": tmp_path / "sets.csv", "precipitation": basin / "forcing.csv"}
    flow = suite.simulate_project(basin / "TxtInOut", scheduler=cluster.scheduler_address, **options)
    eventually(lambda: not list(tmp_path.glob("workers/swatsuite-*")))  # not even the killed worker's copy
    assert flow.equals(suite.simulate_project(basin / "TxtInOut", **options)) and flow["b"].isna().all()


def test_a_scheduler_that_does_not_answer_is_named(basin):
    config = pytest.importorskip("dask.config")
    with socket.socket() as deaf, config.set({"distributed.comm.timeouts.connect": "0.2s"}):
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="No Dask scheduler answers"):
            suite.simulate_project(basin / "TxtInOut", scheduler=f"tcp://127.0.0.1:{deaf.getsockname()[1]}")


@pytest.mark.skipif(os.name == "nt", reason="the stand-in queue is a shell script")
def test_a_job_queue_gets_the_studys_settings_and_its_refusal_is_shown(basin, tmp_path, monkeypatch):
    pytest.importorskip("dask_jobqueue")
    (sbatch := tmp_path / "sbatch").write_text(
        f'#!/bin/sh\ncp "$1" "{tmp_path}/job"\necho no such account >&2\nexit 1\n'
    )
    sbatch.chmod(0o700)
    monkeypatch.setenv("PATH", str(tmp_path), os.pathsep)
    cluster = {"kind": "slurm", "cores": 4, "memory": "8GB", "account": "rivers", "walltime": "02:00:00"}
    cluster["options"] = {"scheduler_options": {"host": "127.0.0.1"}}
    with pytest.raises(InputError, match=r"(?s)slurm cluster cannot be started.*no such account"):
        suite.calibrate_study(write_study(basin, cluster=cluster))
    assert {"#SBATCH -A rivers", "#SBATCH -t 02:00:00"} <= set((tmp_path / "job").read_text().split("\n"))


def test_init_writes_a_study_that_runs_and_overwrites_nothing(basin, tmp_path):
    project = (basin / "TxtInOut").rename(basin / "渌水: #1")
    pd.read_csv(basin / "flow.csv")[["date", "outlet"]].to_csv(flow := basin / "outlet.csv", index=False)
    study = suite.init_study(project, tmp_path / "new" / "study.yaml", discharge=flow)
    periods = yaml.safe_load(study.read_bytes())["periods"]
    assert [str(day) for day in periods["validation"]] == ["2003-01-01", "2003-12-31"]
    assert swatsuite("check", study).exit_code == 0
    study.write_text(study.read_text("utf-8").replace("runs: 500", "runs: 16"), "utf-8")
    assert len(pd.read_csv(suite.compare_study(study) / "tables/runoff.csv")) == 2
    assert swatsuite("init", project, "--out", study).exit_code == 2 and "runs: 16" in study.read_text("utf-8")
    [problem] = suite.check_study(suite.init_study(project, tmp_path / "bare.yaml")).problems
    assert "no observed flow" in problem.problem


def test_check_lists_every_problem_once_and_writes_nothing(basin):
    (basin / "satellite.nc").write_text("not NetCDF")
    study = write_study(
        basin,
        scenarios=STUDY["scenarios"]
        | {"A": {"method": "raw", "products": ["GPM"]}, "B": {"method": "file", "path": "x"}},
        discharge=[{"file": "flow.csv", "column": "outlet", "reach": 7}, {"file": "flow.csv", "column": "middle"}],
        calibration={"parameters": {"r__CN.mgt": [0, 1], "v__ALPHA.gw": [0, 1]}},
    )
    before, done = set(basin.rglob("*")), swatsuite("check", study)
    for fault in ("no product 'GPM'", "x does not exist", "CN.mgt is", "ALPHA.gw is", "no reach 7", "'middle'"):
        assert done.stderr.count(fault) == 1
    assert "satellite.nc" in done.stderr and "7 problems found" in done.stdout
    assert done.exit_code == 2 and set(basin.rglob("*")) == before


def test_check_compares_the_embedded_engine_with_the_users_earlier_run(tmp_path, caplog):
    project = shutil.copytree(DEMO, tmp_path / "TxtInOut")
    shutil.copyfile(RECORDED / "synthetic_monthly.rch", project / "output.rch")
    study = suite.init_study(project, tmp_path / "study.yaml")
    suite.check_study(study)
    assert "not those that file.cio now gives" in caplog.text
    lines = (project / "file.cio").read_text().split("\n")
    (project / "file.cio").write_text("\n".join([*lines[:58], "0", *lines[59:]]))
    assert (
        "monthly flow of your own earlier run (output.rch, revision 692) it has NSE 1.0000"
        in suite.check_study(study).facts[-1]
    )
    older = (project / "output.rch").read_text().replace("Rev 692", "Rev 670").replace("E+02\n", "E+01\n")
    (project / "output.rch").write_text(older)
    suite.check_study(study)
    assert "does not match your earlier run, of revision 670" in caplog.text


def test_a_new_scenario_repeats_none_of_the_executables_runs(basin, swat, monkeypatch):
    monkeypatch.setattr("suite.hydro.running.probe.agrees", lambda *_: True)
    calibration = SHORT | {"checks": {"own_forcing": False, "other_seeds": 2, "frozen_weather": True}}
    suite.compare_study(write_study(basin, calibration=calibration), executable=swat.path)
    before = len(swat.starts)
    scenarios = STUDY["scenarios"] | {"NEW": {"method": "file", "path": "forcing.csv"}}
    study = write_study(basin, calibration=calibration, scenarios=scenarios)
    run = suite.open_run(suite.compare_study(study, executable=swat.path))
    assert len(swat.starts) - before == 6  # its trial, the shared set, two seeds' sets, and two in frozen weather
    assert run.table("robustness").groupby("scenario")["nse"].count().nunique() == 1
    assert (run.subbasin_balance("NEW")["et"] == 6).all()  # the stand-in prints a variable's number
