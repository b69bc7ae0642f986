"""The scheduler that we start for a job queue, with a stand-in for Slurm. Everything stays on the loopback address."""

import asyncio
import os
import stat
import subprocess
import sys
import time

import psutil
import pytest

from suite.hydro import open_cluster
from tests.hydro.running.test_executable import eventually
from tests.support.stand_in_queue import LOOPBACK, stand_in_slurm

dask = pytest.importorskip("dask")
distributed = pytest.importorskip("distributed")
pytest.importorskip("dask_jobqueue")
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the stand-in queue is a script for Linux")


@pytest.fixture
def queue(tmp_path):
    with stand_in_slurm(tmp_path):
        yield tmp_path


def listening(process):
    return {each.laddr for each in process.net_connections("tcp") if each.status == psutil.CONN_LISTEN}


def test_only_our_workers_can_connect_and_the_loss_of_the_last_is_told(queue, caplog, monkeypatch):
    monkeypatch.setattr("suite.hydro.running.cluster.WATCH_SECONDS", 0.05)
    before = listening(psutil.Process())
    options = {"cores": 1, "memory": "1GB", "nanny": False, "scheduler_options": {"host": "127.0.0.2"}}
    with open_cluster(queue="slurm", options=options) as cluster:
        assert cluster.executor.submit(abs, -3).result() == 3
        [(host, port)] = listening(psutil.Process()) - before  # so there is no HTTP server
        assert cluster.client.scheduler.address == f"tls://{host}:{port}" and host == "127.0.0.1"  # the user's own host
        for address, security in (("tcp", distributed.Security()), ("tls", distributed.Security.temporary())):
            with pytest.raises(OSError):
                arguments = security.get_connection_args("client")
                asyncio.run(distributed.comm.connect(f"{address}://{host}:{port}", 0.3, **arguments))
        credentials = list(queue.glob(".dask-jobqueue.*"))
        assert credentials and all(stat.S_IMODE(file.stat().st_mode) == 0o600 for file in credentials)
        assert "--dashboard-address 127.0.0.1:0" in (queue / "job").read_text()
        assert "no worker" not in caplog.text
        os.killpg(int((queue / "group").read_text()), 9)
        eventually(lambda: "The cluster has no worker now" in caplog.text)


def test_a_missing_queue_gets_one_message_and_no_traceback(tmp_path):
    script = (
        f"import dask.config; dask.config.set({LOOPBACK})\n"
        "from suite.commands.terminal import terminal; from suite.hydro import open_cluster; import typer\n"
        "try:\n"
        "    with terminal(), open_cluster(queue='slurm', options={'cores': 1, 'memory': '1GB'}): pass\n"
        "except typer.Exit: pass"
    )
    environment = os.environ | {"PATH": str(tmp_path), "HOME": str(tmp_path)}
    [line] = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, env=environment
    ).stderr.splitlines()
    assert line.startswith("Error:") and "sbatch" in line and not list(tmp_path.glob(".dask-jobqueue.*"))


def test_a_scheduler_that_dies_gets_one_message_and_no_traceback(queue, caplog):
    options = {"cores": 1, "memory": "1GB", "nanny": False}
    with (
        dask.config.set({"distributed.comm.timeouts.connect": "5s"}),  # Dask tries the dead scheduler for so long
        pytest.raises(ConnectionError, match="lost our work"),
        open_cluster(queue="slurm", options=options) as cluster,
    ):
        for _ in cluster.map(time.sleep, (), [0, 600]):
            cluster.client.sync(cluster.client.cluster.scheduler.close)
    assert "Traceback" not in caplog.text
