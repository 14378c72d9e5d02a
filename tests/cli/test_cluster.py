"""--scheduler, on a real scheduler with two worker processes on this machine."""

import os
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import pytest

from svmcli.analysis.workers import workers
from svmcli.errors import DataError
from tests.cli.processes import wait_until
from tests.cli.samples import fasta, tickets, write

distributed = pytest.importorskip("distributed")

ROOT = Path(__file__).parents[2]
LOCAL = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@contextmanager
def running(program, *arguments):
    command = [
        sys.executable,
        "-m",
        f"distributed.cli.dask_{program}",
        *LOCAL,
        *map(str, arguments),
    ]
    with subprocess.Popen(command, cwd=ROOT, stderr=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cluster")
    file = folder / "scheduler.json"
    worker = ["--scheduler-file", file, "--no-nanny", "--nthreads", 1, "--local-directory", folder]
    with (
        running("scheduler", "--port", 0, "--scheduler-file", file) as scheduler,
        running("worker", *worker) as first,
        running("worker", *worker) as second,
    ):
        wait_until(file.exists)
        with distributed.Client(scheduler_file=str(file), set_as_default=False) as client:
            client.wait_for_workers(2, timeout=60)
            address = client.scheduler.address
        yield SimpleNamespace(address=address, scheduler=scheduler, workers=[first, second])


def test_predict_and_evaluate_give_the_same_bytes_and_warnings(svm, trained, cluster):
    many = write("many.fa", fasta(2000, length=200) * 20 + ">blank\nNN\n")
    odd = write("odd.tsv", tickets(60) + "blank\tlogin\t!\n")
    for line in (["predict", "-m", trained.dna.model, many], ["evaluate", odd, "--to", "json"]):
        here, there = svm(*line, "--threads", 1), svm(*line, "--scheduler", cluster.address)
        assert "'blank'" in here.err
        assert there == here


def test_tune_gives_the_same_leaderboard_and_model(svm, trained, cluster):
    line = ["tune", trained.table.train, "--trials", 8, "-q", "-o", "best.model"]
    here = svm(*line), Path("best.model").read_bytes()
    assert "rbf(" in here[0].out
    assert (svm(*line, "--scheduler", cluster.address), Path("best.model").read_bytes()) == here


def test_a_workers_error_is_reported_as_ours(svm, cluster):
    line = ["evaluate", write("a.fa", fasta(40)), "--positive", "nonesuch"]
    here = svm(*line, code=None)
    assert "nonesuch" in here.err
    assert svm(*line, "--scheduler", cluster.address, code=here.code).err == here.err


def square_or_die(marker, number):
    """The first worker to be given 5 is killed in the middle of its job."""
    if number == 5 and not marker.exists():
        marker.touch()
        os.kill(os.getpid(), signal.SIGKILL)
    return number * number


def test_a_killed_worker_loses_nothing_but_a_killed_scheduler_is_an_error(cluster, tmp_path):
    marker = tmp_path / "killed"

    def work():
        with workers(cluster.address) as pool:
            assert list(pool.map(square_or_die, marker, range(20))) == [n * n for n in range(20)]
            assert {worker.poll() for worker in cluster.workers} == {None, -signal.SIGKILL}
            for _ in pool.map(square_or_die, marker, range(1000)):
                cluster.scheduler.kill()

    with pytest.raises(DataError, match="connection to the scheduler was lost"):
        work()


def test_an_unreachable_scheduler_is_an_error(svm, trained, monkeypatch):
    monkeypatch.setattr("svmcli.analysis.dask_pool.CONNECT_SECONDS", 0.2)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))  # reserved, but not listening
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        run = svm(
            "predict", "-m", trained.dna.model, trained.dna.test, "--scheduler", address, code=1
        )
    assert run.err.count("\n") == 1
    assert f"{address}: no Dask scheduler answers" in run.err
