"""A question that is asked from a run. The run stays on the page until the answer is there."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from hassescope.base.errors import InputError
from hassescope.base.progress import Progress
from hassescope.discovery.each_class import Discoveries, classes_of, search_each, share_of
from hassescope.discovery.result import Discovery
from hassescope.large.discovering import search_table
from hassescope.model.settings import Settings
from hassescope.model.table import Table
from hassescope_explorer.session import stages, warmup
from hassescope_explorer.session.jobs import Job
from hassescope_explorer.session.kept_runs import KeptRun
from hassescope_explorer.session.workspace import Workspace

_JOB = "next question"


@dataclass
class Asking:
    turn: float = 0.0
    """When the last question was asked."""
    shows_all_classes: bool = False


def ask(workspace: Workspace, settings: Settings) -> None:
    """Settings that have been run are only returned to. Without a run, they wait for Run."""
    _note_turn(workspace, shows_all_classes=False)
    if (run := workspace.shown) and not workspace.work.runs.with_settings(settings):
        source = workspace.source
        _start(workspace, run, lambda table, on: [search_table(table, source, settings, on)])
    else:
        workspace.return_to(settings)


def ask_every_class(workspace: Workspace, run: KeptRun) -> None:
    settings = workspace.work.with_own_level(run.settings).replace(positive=None)
    if settings.tests_evidence:
        level = settings.evidence_level
        workspace.work.own_levels[share_of(level, len(classes(workspace, run)))] = level
    _note_turn(workspace, shows_all_classes=True)
    source = workspace.source

    def search(table: Table, progress: Progress) -> list[Discovery]:
        one = partial(search_table, table, source)
        return [*search_each(table, settings, one, progress).values()]

    _start(workspace, run, search)


def _note_turn(workspace: Workspace, *, shows_all_classes: bool) -> None:
    asking = workspace.page_state(Asking)
    asking.turn, asking.shows_all_classes = time.time(), shows_all_classes


def _start(
    workspace: Workspace, run: KeptRun, search: Callable[[Table, Progress], list[Discovery]]
) -> None:
    table = workspace.table()

    def work(progress: Progress) -> list[Discovery]:
        warmup.wait_for_search(progress)
        return search(table, progress)

    run.start(_JOB, (), work)


def awaited(workspace: Workspace) -> Job[list[Discovery]] | None:
    """The search that was asked for from the run that is shown."""
    return run.job(_JOB, ()) if (run := workspace.shown) else None


def take_answer(workspace: Workspace, job: Job[list[Discovery]]) -> None:
    """Keep what the ended job has found, and turn to it. A refusal changes nothing."""
    origin, cells = workspace.shown, workspace.raw()
    assert origin
    origin.drop(_JOB)
    if job.error:
        workspace.complaint = str(job.error)
    if job.value:
        of_table = {name: each for name, each in origin.stages.items() if name in stages.OF_A_TABLE}
        runs = [
            workspace.work.runs.add(found, of_table | stages.of_result(cells, found))
            for found in job.value
        ]
        sought = origin.result.problem.target.positive
        workspace.return_to(next((r for r in runs if r.settings.positive == sought), runs[0]))


def classes(workspace: Workspace, run: KeptRun) -> list[str]:
    """Those that could each be searched; none if the run does not seek a class."""

    def find(_progress: Progress) -> list[str]:
        try:
            return classes_of(table, run.settings)
        except InputError:
            return []

    if run.result.problem.target.positive is None:
        return []
    table = workspace.table()
    return run.stage("classes", (), find)


def every_class(workspace: Workspace, run: KeptRun) -> Discoveries | None:
    """The runs that differ from this one only in their class, if there is one for each."""
    kept = {
        each.settings.positive: each.result
        for each in workspace.work.runs.all
        if each.settings == run.settings.replace(positive=each.settings.positive)
        and not (each.result.is_half or each.result.findings.stopped)
    }
    names = classes(workspace, run) if len(kept) > 1 and run.settings.positive else []
    if names and all(name in kept for name in names):
        return Discoveries({name: kept[name] for name in names})
    return None
