"""The tests of a result as jobs in the background, which go on while other panels are open."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, get_args

from hassescope.base.progress import Progress
from hassescope.discovery.result import Discovery
from hassescope.discovery.trials import Validation
from hassescope.validation import shuffle
from hassescope_explorer.session.jobs import Job, show_progress
from hassescope_explorer.session.workspace import Workspace

Test = Literal["shuffles", "hold-out", "second-file"]

_RIGHT_OF_WAY = 0.3
"""The seconds after a click for which the tests rest: they would take turns with the page."""


@dataclass
class Tests:
    taken: dict[Test, Job[Validation]] = field(default_factory=dict)
    """The jobs whose outcome is part of the result."""
    rest_until: float = 0.0


def keep_testing(workspace: Workspace) -> None:
    """Show the progress of the tests, and add their outcomes to the result.

    A list that had no test of evidence is tested against shuffles unasked.
    """
    tests, found = _tests(workspace), workspace.result
    tests.rest_until = time.monotonic() + _RIGHT_OF_WAY
    if found and _lacks_any_test(found) and not job_of(workspace, "shuffles"):
        start(workspace, "shuffles", lambda progress: shuffle(found, progress))
    for name in get_args(Test):
        job = job_of(workspace, name)
        if not (job and workspace.result) or tests.taken.get(name) is job:
            continue
        if job.value:
            tests.taken[name], workspace.result = job, workspace.result.with_test(job.value)
        elif not (job.error or job.stopped):
            show_progress(job, f"stop-testing-{name}", job.stop)


def job_of(workspace: Workspace, name: Test) -> Job[Validation] | None:
    return workspace.job(name, _about(workspace))


def start(workspace: Workspace, name: Test, work: Callable[[Progress], Validation]) -> None:
    tests = _tests(workspace)

    def giving_way(progress: Progress) -> Validation:
        def report(doing: str, share: float | None) -> None:
            time.sleep(max(tests.rest_until - time.monotonic(), 0))
            progress(doing, share)

        return work(report)

    workspace.start(name, _about(workspace), giving_way)


def _lacks_any_test(found: Discovery) -> bool:
    is_tested = found.settings.tests_evidence or found.validation
    return bool(found.subgroups) and not (is_tested or found.findings.stopped)


def _tests(workspace: Workspace) -> Tests:
    return workspace.page_state(Tests, *_about(workspace))


def _about(workspace: Workspace) -> tuple[object]:
    """Each search has a problem of its own, which stays the same when a test is added."""
    return (workspace.result and workspace.result.problem,)
