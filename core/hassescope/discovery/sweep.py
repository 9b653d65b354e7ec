"""How θ, the best quality and the time depend on L, as in Figure 1 of the SD-SOFIA paper."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from hassescope.base.parallel import run_all
from hassescope.base.progress import Progress, silent
from hassescope.discovery.problem import Problem, start_search
from hassescope.model.settings import Settings

LIMITS = (10, 30, 100, 300, 1_000, 3_000, 10_000)


class SweepPoint(NamedTuple):
    memory_limit: int
    theta: int
    best: float
    """The best quality seen."""
    certified: float
    """The best quality that is proven: outright, or among the concepts with Δ ≥ θ."""
    seconds: float
    front: int
    """How many groups the front has."""


def sweep(
    problem: Problem,
    settings: Settings,
    limits: Sequence[int] = LIMITS,
    progress: Progress = silent,
) -> list[SweepPoint]:
    """One first round for each memory limit."""
    each = [settings.replace(memory_limit=limit, top=1) for limit in limits]
    job = partial(_measure, problem)
    return list(run_all(job, each, progress, doing="Sweeping L"))


def _measure(problem: Problem, settings: Settings, progress: Progress) -> SweepPoint:
    found = start_search(problem, settings, progress).finish()
    best = next((each.quality for each in found.subgroups if each.is_finding), 0.0)
    stable = found.front[0].quality if found.front else 0.0
    certified = best if best and found.subgroups[0].certified else stable
    return SweepPoint(
        settings.memory_limit, found.theta, best, certified, found.seconds, len(found.front)
    )
