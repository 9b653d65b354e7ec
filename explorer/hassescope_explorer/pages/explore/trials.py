"""The tests of a run as jobs in the background, which go on while other things are shown."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Literal

from hassescope.base.progress import Progress
from hassescope.discovery.result import Discovery
from hassescope.discovery.trials import Validation
from hassescope.validation import hold_out, shuffle
from hassescope_explorer.session.jobs import Job, show_progress
from hassescope_explorer.session.kept_runs import KeptRun, Repeatable
from hassescope_explorer.session.workspace import Workspace

TrialName = Repeatable | Literal["second-file"]

_NAMES: tuple[TrialName, ...] = ("shuffles", "hold-out", "second-file")
_RIGHT_OF_WAY = 0.3
"""The seconds after a click for which the tests rest: they would take turns with the page."""


@dataclass
class Testing:
    unasked: Job[Validation] | None = None
    rest_until: float = 0.0


def keep_testing(workspace: Workspace) -> None:
    """Show the progress of the tests, and add their outcomes to their runs.

    A list that had no test of evidence is tested against shuffles unasked, while it is shown.
    """
    shown = workspace.shown
    for run in workspace.work.runs.all:
        tests = run.page_state(Testing)
        tests.rest_until = time.monotonic() + _RIGHT_OF_WAY
        if run is not shown and tests.unasked and tests.unasked.running:
            run.drop("shuffles")
            tests.unasked = None
        for name in _NAMES:
            if (job := job_of(run, name)) and job.value:
                run.result = run.result.with_test(job.value)
                run.drop(name)
    if shown is None:
        return
    while shown.due_tests:
        name = shown.due_tests.pop()
        start(shown, name, partial(hold_out if name == "hold-out" else shuffle, shown.result))
    if _lacks_any_test(shown.result) and not job_of(shown, "shuffles"):
        start(shown, "shuffles", partial(shuffle, shown.result))
        shown.page_state(Testing).unasked = job_of(shown, "shuffles")
    for name in _NAMES:
        if (job := job_of(shown, name)) and not (job.error or job.stopped):
            show_progress(job, f"stop-testing-{name}", job.stop)


def job_of(run: KeptRun, name: TrialName) -> Job[Validation] | None:
    return run.job(name, ())


def start(run: KeptRun, name: TrialName, work: Callable[[Progress], Validation]) -> None:
    tests = run.page_state(Testing)

    def giving_way(progress: Progress) -> Validation:
        def report(doing: str, share: float | None) -> None:
            time.sleep(max(tests.rest_until - time.monotonic(), 0))
            progress(doing, share)

        return work(report)

    run.start(name, (), giving_way)


def _lacks_any_test(found: Discovery) -> bool:
    is_tested = found.settings.tests_evidence or found.validation
    return bool(found.subgroups) and not (is_tested or found.findings.stopped)
