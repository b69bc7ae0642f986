"""Faults, restarts and tidiness, with a stand-in program."""

import errno
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from contextlib import closing, suppress
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import psutil
import pytest

import suite
from suite.errors import InputError
from suite.hydro import collect, export_project, open_simulator, read_project
from suite.hydro.running.checkpoints import resumable
from suite.hydro.running.executable import find_executable
from suite.hydro.running.local import failed_exit
from suite.hydro.running.supervisor import Exit, Supervisor
from suite.hydro.swat2012.executable.scratch import LeanCopy
from tests.support.stand_in import install

ALPHA = "v__ALPHA_BF.gw"


@pytest.fixture
def project(demo, tmp_path):
    return read_project(export_project(demo.with_period("2013-01-01", "2013-03-31"), tmp_path / "渌水 basin"))


@pytest.fixture
def swat(tmp_path):
    return install(tmp_path / "bin")


def alphas(*values):
    return pd.DataFrame({ALPHA: values}, pd.Index([f"s{value}" for value in values], name="set"))


def run(project, swat, sets=None, **options):
    with closing(open_simulator(project, "executable", swat.path, **{"workers": 1} | options)) as engine:
        return collect(engine.simulate(None, sets), None if sets is None else sets.index)


def eventually(condition):
    deadline = time.monotonic() + 600  # Only a test that fails waits so long.
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def gone(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    return True


def test_each_fault_fails_its_own_run_and_no_other(project, swat):
    sets, expected = alphas(0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.9), run(project, swat, alphas(0.1, 0.9))
    swat.misbehave({"0.2": "silent", "0.3": "error", "0.4": "crash", "0.5": "nan", "0.6": "zero", "0.7": "short"})
    result = run(project, swat, sets)
    reasons = ["without saying", 'status 1, saying "Fortran runtime error', "crashed", "not a finite", "zero", "all 90"]
    for status, reason in zip(result["status"][1:-1].to_numpy(), reasons, strict=True):
        assert reason in status
    assert result["flow"][1:-1].isnull().all() and result.isel(set=[0, -1]).equals(expected)
    assert not result["transient"][1:6].any()


def test_negative_flow_and_an_unnamed_signal_fail_their_runs(project, swat):
    swat.misbehave({"0.1": "negative", "0.2": "signal 40"})
    negative, signalled = run(project, swat, alphas(0.1, 0.2))["status"].to_numpy()
    assert "negative, down to -1e+08" in negative and (sys.platform != "linux" or "SWAT crashed" in signalled)


@pytest.mark.skipif(sys.platform == "win32", reason="the wrapper is a shell script")
def test_a_wrappers_child_neither_holds_up_a_finished_run_nor_outlives_it(project, swat, tmp_path):
    (wrapper := tmp_path / "wrapper").write_text(
        f"#!/bin/sh\nsleep 600 &\necho $! > '{tmp_path}/child'\nexec '{swat.path}'\n"
    )
    wrapper.chmod(0o700)
    assert run(project, SimpleNamespace(path=wrapper), timeout_seconds=300)["status"].item() == "ok"
    eventually(lambda: gone(int((tmp_path / "child").read_text())))


def test_a_hang_is_ended_and_the_batch_goes_on(project, swat, monkeypatch):
    monkeypatch.setattr("suite.hydro.running.executable.GRACE_SECONDS", 1)
    swat.misbehave({"0.1": "hang"})
    result = run(project, swat, alphas(0.1, 0.2))
    assert "without finishing" in result["status"][0].item()
    assert result["status"][1] == "ok"
    assert result["transient"].to_numpy().tolist() == [True, False]
    assert all(gone(pid) and not Path(folder).exists() for pid, _, folder in swat.starts)


def test_closing_in_mid_batch_ends_the_runs_under_way(project, swat):
    swat.misbehave({"0.2": "hang", "0.3": "hang"})
    with closing(open_simulator(project, "executable", swat.path, 1)) as engine:
        next(blocks := engine.simulate(None, alphas(0.1, 0.2, 0.3)))
        eventually(lambda: len(swat.starts) == 3)
    assert blocks and len(swat.starts) == 3 and all(gone(pid) for pid, _, _ in swat.starts)


def test_a_full_disk_fails_one_run(project, swat, monkeypatch):
    reset = LeanCopy.reset

    def filling(copy, values):
        if values.get(ALPHA) == 0.1:
            raise OSError(errno.ENOSPC, "No space left on device")
        reset(copy, values)

    monkeypatch.setattr(LeanCopy, "reset", filling)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=0))
    status = run(project, swat, alphas(0.1, 0.2))["status"].to_numpy()
    assert status[0].startswith("the disk is full") and status[1] == "ok"


@pytest.mark.parametrize(
    ("fault", "message"), [("error", "trial run.*Fortran runtime error"), ("dry", "reports 0 mm of rain where it was")]
)
def test_a_bad_trial_stops_the_batch_before_it_starts(project, swat, fault, message):
    swat.misbehave({"always": fault})
    with pytest.raises(InputError, match=message):
        run(project, swat, alphas(0.1, 0.2))
    assert len(swat.starts) == 1


def test_a_file_that_is_no_program_is_explained(project, tmp_path):
    (tmp_path / "swat.exe").write_text("not a program")
    with pytest.raises(InputError, match="cannot be started"):
        suite.simulate_project(project.folder, executable=tmp_path / "swat.exe")


def test_an_absent_reach_is_refused_with_the_numbering(project, swat):
    with pytest.raises(InputError, match=r"no reach 9.*as in fig\.fig: 1, 2, 3, 4, 5, 6"):
        open_simulator(project, "executable", swat.path).simulate(reaches=[1, 9, 2])


def test_a_worker_keeps_one_copy_and_results_do_not_depend_on_workers(project, swat):
    sets = alphas(0.1, 0.2, 0.3, 0.4)
    alone = run(project, swat, sets)
    assert len({folder for _, _, folder in swat.starts}) == 1
    assert run(project, swat, sets, workers=3).equals(alone) and len(np.unique(alone["flow"].max("time"))) == 4


def test_the_executable_is_found_by_option_then_variable_then_path(project, swat, tmp_path, monkeypatch):
    model = project.model
    with pytest.raises(InputError, match=r"No SWAT2012 executable.*SWAT2012_EXECUTABLE"):
        open_simulator(project, "executable")
    on_path = Path(shutil.copy(swat.path, tmp_path / f"swat2012{swat.path.suffix}"))
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    assert find_executable(model) == on_path
    monkeypatch.setenv("SWAT2012_EXECUTABLE", str(swat.path))
    assert (find_executable(model), find_executable(model, on_path)) == (swat.path, on_path)
    assert "revision 1" in suite.simulate_project(project.folder).attrs["engine"]
    monkeypatch.setenv("SWAT2012_EXECUTABLE", str(tmp_path / "moved"))
    with pytest.raises(InputError, match="named by SWAT2012_EXECUTABLE"):
        find_executable(model)


@pytest.mark.parametrize(
    "stop", ["SIGTERM"] if sys.platform == "win32" else ["SIGKILL", "SIGINT"]
)  # SIGTERM kills there
def test_a_stopped_command_leaves_nothing_behind_and_goes_on(project, swat, tmp_path, stop, caplog):
    alphas(0.1, 0.2, 0.3, 0.4).to_csv(sets := tmp_path / "sets.csv")
    swat.misbehave({"0.2": "error", "0.3": "hang"})
    options = {"executable": swat.path, "parameters": sets, "workers": 1}
    script = "import signal, suite.cli; signal.signal(signal.SIGINT, signal.default_int_handler); suite.cli.main()"
    command = [sys.executable, "-c", script, "simulate", project.folder, "--out", out := tmp_path / "flow.csv"]
    with subprocess.Popen([*command, *(f"--{name}={value}" for name, value in options.items())]) as process:
        try:
            eventually(lambda: len(swat.starts) == 4 and len(list(tmp_path.glob(".flow.csv.runs/*/*.npz"))) == 2)
            with pytest.raises(InputError, match="Another command"):
                suite.simulate_project(project.folder, out, **options)
            family = psutil.Process(process.pid).children(recursive=True)
        finally:
            process.send_signal(getattr(signal, stop))
    assert len(family) == 2 or (sys.platform == "win32" and len(family) > 2)  # Launchers stand between them.
    eventually(lambda: all(gone(member.pid) for member in family))
    assert not any(Path(folder).exists() for _, _, folder in swat.starts)

    swat.misbehave({})
    flow = suite.simulate_project(project.folder, out, **options)
    assert [alpha for _, alpha, _ in swat.starts[5:]] == [0.3, 0.4]  # after a new trial
    assert list(flow.columns[flow.isna().all()]) == ["s0.2"] and not list(tmp_path.glob(".flow*"))
    assert "Fortran runtime error" in caplog.text and f"{ALPHA} = 0.2" in caplog.text


def test_a_run_that_timed_out_is_tried_again_after_a_restart(project, swat, tmp_path, monkeypatch):
    def statuses():
        with closing(open_simulator(project, "executable", swat.path, 1)) as engine:
            blocks = resumable(lambda sets: engine.simulate(None, sets), tmp_path)(alphas(0.1, 0.2))
            return collect(blocks, alphas(0.1, 0.2).index)["status"].to_numpy().tolist()

    swat.misbehave({"0.1": "hang"})
    with monkeypatch.context() as patch:
        patch.setattr("suite.hydro.running.executable.GRACE_SECONDS", 1)
        assert statuses()[0].startswith("SWAT was stopped")
    swat.misbehave({})
    assert statuses() == ["ok", "ok"]


@pytest.mark.skipif(sys.platform == "win32", reason="there a terminated process gets no word of it")
def test_a_terminated_supervisor_still_deletes_its_folder(tmp_path):
    (owned := tmp_path / "owned").mkdir()
    supervisor = Supervisor(owned)
    assert supervisor.run(tmp_path / "absent", owned, 1).status is None
    supervisor._process.terminate()
    eventually(lambda: not owned.exists())
    supervisor.close()


@pytest.mark.parametrize(
    ("status", "words"), [(0xC0000135, "DLL .* is missing"), (0xC00000FD, "stack overflow"), (24, r"end-of-file\"$")]
)
def test_the_ends_of_windows_programs_are_named(status, words):
    console = "forrtl: severe (24): end-of-file\nImage   PC   Routine\n" + 13 * "swat.exe  000000014026C952  Unknown\n"
    assert re.search(words, failed_exit(Exit(status, False, console), 1).status)
