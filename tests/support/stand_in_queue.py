"""A stand-in for Slurm. Everything stays on the loopback address."""

import os
import sys
from contextlib import contextmanager

import pytest

LOOPBACK = {
    "jobqueue.slurm.scheduler-options": {"host": "127.0.0.1"},
    "jobqueue.slurm.worker-extra-args": ["--host", "127.0.0.1"],
}


@contextmanager
def stand_in_slurm(folder):
    """Its ``sbatch`` runs a job at once, and notes the number of that job's process group."""
    config = pytest.importorskip("dask.config")
    pytest.importorskip("dask_jobqueue")
    if sys.platform != "linux":
        pytest.skip("the stand-in queue is a script for Linux")
    start = f'cp "$1" "{folder}/job"; setsid sh "{folder}/job" >/dev/null 2>&1 &\necho $! | tee "{folder}/group"'
    for name, script in {"sbatch": start, "scancel": 'kill -9 "-$1"'}.items():
        (folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (folder / name).chmod(0o700)
    with pytest.MonkeyPatch.context() as patch, config.set(LOOPBACK):
        patch.setenv("PATH", str(folder), os.pathsep)
        patch.setenv("HOME", str(folder))
        yield
