"""The parallel jobs on a real Dask cluster of two processes, on loopback."""

import os
import socket
import sys
from types import ModuleType

import pytest
from distributed import Client, LocalCluster

import hassescope as hs
from hassescope.base.parallel import SCHEDULER, run_all
from hassescope.discovery.sweep import sweep


@pytest.fixture(scope="module")
def cluster():
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1"}
    silent = {"dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}
    with pytest.MonkeyPatch.context() as patch:
        # A test of the explorer leaves its script as __main__, and new processes would run it.
        patch.setitem(sys.modules, "__main__", ModuleType("__main__"))
        with LocalCluster(**options, **silent) as running:
            yield running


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


def test_without_dask_the_message_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    monkeypatch.setenv(SCHEDULER, "unused")
    with pytest.raises(hs.InputError, match=r"hassescope\[dask\]"):
        list(run_all(max, [1]))


def test_a_scheduler_that_does_not_answer_is_named(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as released:
        address = f"tcp://127.0.0.1:{released.getsockname()[1]}"
    monkeypatch.setattr("distributed.Client", lambda at, **_: Client(at, timeout=0.3))
    monkeypatch.setenv(SCHEDULER, address)
    with pytest.raises(hs.InputError, match=f"No Dask scheduler answers at {address}"):
        list(run_all(max, [1]))


def test_a_settings_file_cannot_name_a_scheduler():
    with pytest.raises(hs.InputError, match="scheduler"):
        hs.Settings.from_json('{"scheduler": "unused"}')
