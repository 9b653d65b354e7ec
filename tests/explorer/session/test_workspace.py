import time

import pytest

import hassescope as hs
from hassescope.reading.samples import SAMPLES
from hassescope_explorer.session import state
from hassescope_explorer.session.jobs import Job
from hassescope_explorer.session.workspace import Workspace


@pytest.fixture
def workspace():
    opened = Workspace(SAMPLES["chess"].path, SAMPLES["chess"].settings)
    yield opened
    opened.stop_all()


def endless(progress):
    while True:
        progress("Waiting", None)
        time.sleep(0.005)


def come_to_rest(run):
    while run.moving:
        time.sleep(0.005)


def test_a_stage_runs_again_only_for_settings_that_it_reads(workspace):
    raw, table, problem = workspace.raw(), workspace.table(), workspace.problem()
    workspace.change(memory_limit=7, top=3)
    assert workspace.problem() is problem
    workspace.change(positive="nowin")
    assert workspace.table() is table
    assert workspace.problem() is not problem
    workspace.change(ignore=["bkblk"])
    assert workspace.raw() is raw
    assert workspace.table() is not table


def test_a_change_that_makes_the_table_unreadable_is_undone(workspace):
    workspace.table()
    workspace.change(kinds={"no such column": "number"})
    assert len(workspace.table()) == 3196
    assert "no such column" in workspace.complaint
    assert workspace.settings == SAMPLES["chess"].settings


def test_a_job_ends_when_its_inputs_are_gone(workspace):
    job = workspace.start("job", (1,), endless)
    assert workspace.job("job", (1,)) is job
    assert workspace.job("job", (2,)) is None
    assert job.wait(60)


def test_a_crash_in_a_job_becomes_a_message():
    job = Job(lambda _progress: 1 / 0)
    job.wait()
    assert isinstance(job.error, hs.InputError)
    assert "ZeroDivisionError" in str(job.error)


def test_a_duplicate_shares_finished_work_and_nothing_else(workspace):
    workspace.search(workspace.problem())
    workspace.run.job.wait()
    job = workspace.start("job", (), endless)
    twin = workspace.duplicate()
    assert twin.problem() is workspace.problem()
    assert twin.result is workspace.result
    twin.change(top=1)
    twin.stop_all()
    assert workspace.result
    assert not job.stopped


def test_the_work_of_a_closed_tab_stops_and_is_later_forgotten(workspace, monkeypatch):
    tab = state.Tab(workspace, "a session that has ended")
    monkeypatch.setattr(state, "_tabs", {"name": tab})
    job = workspace.start("job", (), endless)
    workspace.search(workspace.problem(), paused=True)
    state.tend_closed_tabs()
    assert not job.stopped
    tab.seen -= state.STOP_AFTER + 1
    state.tend_closed_tabs()
    assert job.wait(60)
    assert workspace.run.job.wait(60)
    assert state._tabs
    tab.seen -= state.FORGET_AFTER
    state.tend_closed_tabs()
    assert not state._tabs


def test_stepping_makes_one_step_at_a_time_and_changes_no_result(workspace):
    workspace.search(workspace.problem(), paused=True)
    run = workspace.run
    for steps in (1, 2, 3):
        come_to_rest(run)
        assert run.shown[-1].step == steps
        run.step()
    run.resume()
    run.job.wait()
    assert workspace.result.subgroups == hs.discover(workspace.source, workspace.settings).subgroups


def test_a_stopped_run_certifies_nothing(workspace):
    workspace.search(workspace.problem(), paused=True)
    come_to_rest(workspace.run)
    workspace.run.stop()
    workspace.run.job.wait()
    assert workspace.result.findings.stopped
    assert not any(subgroup.certified for subgroup in workspace.result.subgroups)


def test_a_playback_only_moves_forward_and_holds_when_paused(workspace):
    workspace.search(workspace.problem())
    run = workspace.run
    run.job.wait()
    assert (len(run.shown), run.active) == (1, True)
    run.step()
    run.tick()
    assert (len(run.shown), run.moving) == (2, False)
    run.resume()
    run.tick()
    assert len(run.shown) > 2
    run.skip()
    assert (run.shown, run.active) == (workspace.result.findings.trace, False)
