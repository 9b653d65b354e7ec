"""The parallel jobs on a real Dask cluster in another process, on loopback."""

import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest

import hassescope as hs
from hassescope.base.parallel import SCHEDULER, run_all
from hassescope.base.progress import StoppedError
from hassescope.discovery.sweep import sweep

CLUSTER = """
import sys
from distributed import LocalCluster

quiet = {"dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}
workers = {"n_workers": int(sys.argv[1]), "threads_per_worker": 1, "processes": False}
cluster = LocalCluster(host="127.0.0.1", protocol="tcp", **workers, **quiet)
print(cluster.scheduler_address, flush=True)
sys.stdin.read()
"""


@contextmanager
def started(workers):
    command = [sys.executable, "-c", CLUSTER, str(workers)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        try:
            process.scheduler_address = process.stdout.readline().decode().strip()
            yield process
        finally:
            process.kill()


@pytest.fixture(scope="module")
def cluster():
    with started(workers=2) as process:
        yield process


def test_jobs_run_in_the_clusters_processes(cluster, monkeypatch):
    monkeypatch.setenv(SCHEDULER, cluster.scheduler_address)
    assert os.getpid() not in run_all(lambda _item, _progress: os.getpid(), range(4))


def test_a_cluster_gives_the_same_seeded_results(cluster, monkeypatch):
    penguins = hs.load_sample("penguins")
    real = hs.discover(penguins, target="species", top=2)
    noise = hs.discover(penguins.assign(coin=penguins.index % 7 % 2), target="coin", top=2)

    def results():
        return [hs.validate(real, repeats=19).validation, hs.validate(noise).validation]

    here = results()
    assert len(here[1].null) < 99
    monkeypatch.setenv(SCHEDULER, cluster.scheduler_address)
    assert results() == here


def test_folds_and_sweeps_run_there_unchanged(cluster, monkeypatch):
    penguins = hs.load_sample("penguins")[::3]
    found = hs.discover(penguins, target="species", top=1, textbook=True)

    def results():
        methods = hs.compare(penguins, target="species", folds=2).to_json()["methods"]
        points = sweep(found.problem, found.settings, [3, 30])
        return [each["accuracy"] for each in methods.values()], [(p.theta, p.best) for p in points]

    here = results()
    monkeypatch.setenv(SCHEDULER, cluster.scheduler_address)
    assert results() == here


def test_a_jobs_error_comes_back_as_it_is(cluster, monkeypatch):
    monkeypatch.setenv(SCHEDULER, cluster.scheduler_address)
    with pytest.raises(FileNotFoundError):
        list(run_all(lambda item, _progress: os.stat(item), [""]))  # noqa: PTH116


def test_stop_ends_the_running_jobs_and_starts_no_more(cluster, monkeypatch, tmp_path):
    def endless(item, progress):
        (tmp_path / str(item)).touch()
        while True:
            progress("", None)
            time.sleep(0.01)

    def stop_once_both_workers_are_busy(_doing, _share):
        if len([*tmp_path.iterdir()]) == 2:
            raise StoppedError

    monkeypatch.setenv(SCHEDULER, cluster.scheduler_address)
    with pytest.raises(StoppedError):
        list(run_all(endless, range(50), stop_once_both_workers_are_busy))
    deadline = time.monotonic() + 20

    def in_time(_doing, _share):
        assert time.monotonic() < deadline, "The workers are still busy."

    assert list(run_all(lambda item, _progress: item, range(4), in_time)) == [0, 1, 2, 3]
    assert len([*tmp_path.iterdir()]) == 2


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
@pytest.mark.parametrize("fate", ["SIGKILL", "SIGSTOP"])
def test_a_scheduler_that_dies_or_falls_silent_is_named(monkeypatch, fate):
    def strike(doing, _share):
        assert doing == "Waiting for a worker to join the cluster"
        monkeypatch.setattr("hassescope.base.cluster.PATIENCE", 0.3)
        lost.send_signal(getattr(signal, fate))

    with started(workers=0) as lost:
        monkeypatch.setenv(SCHEDULER, lost.scheduler_address)
        with pytest.raises(hs.InputError, match=f"{lost.scheduler_address} was lost"):
            list(run_all(max, [1], strike))


def test_without_dask_the_message_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    monkeypatch.delitem(sys.modules, "hassescope.base.cluster", raising=False)
    monkeypatch.setenv(SCHEDULER, "unused")
    with pytest.raises(hs.InputError, match=r"hassescope\[dask\]"):
        list(run_all(max, [1]))


def test_a_scheduler_that_does_not_answer_is_named(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as released:
        address = f"tcp://127.0.0.1:{released.getsockname()[1]}"
    monkeypatch.setattr("hassescope.base.cluster.PATIENCE", 0.3)
    monkeypatch.setenv(SCHEDULER, address)
    with pytest.raises(hs.InputError, match=f"No Dask scheduler answers at {address}"):
        list(run_all(max, [1]))


def test_a_settings_file_cannot_name_a_scheduler():
    with pytest.raises(hs.InputError, match="scheduler"):
        hs.Settings.from_json('{"scheduler": "unused"}')
