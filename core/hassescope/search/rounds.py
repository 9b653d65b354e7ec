"""A whole search: a first round for the front, and one more for each further diverse subgroup."""

import math
import time
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from hassescope.base.bits import Bits
from hassescope.base.progress import Progress, silent
from hassescope.model.context import Context
from hassescope.model.settings import Settings, merge_settings
from hassescope.search.diversity import new_picks
from hassescope.search.engine import Round
from hassescope.search.front import SIZE, Front, pareto_places
from hassescope.search.results import Findings, Moment, Subgroup, Watch
from hassescope.search.rules import members, shortest_rules
from hassescope.search.scoring import Scorer
from hassescope.search.space import lay_out

_EFFORT_PER_ENTRY = 200_000
"""L bounds time as well as memory: a round may spend this much work for each entry it may queue."""
_LEAST_EFFORT = 300_000_000
_LATER_ROUNDS_SHARE = 0.04
_MOMENTS = 400
_WHOLE_SLICE = 1 << 40


class Point(NamedTuple):
    quality: float
    delta: int
    size: int
    gain: int
    intent: Bits
    certified: bool


def search(
    context: Context,
    labels: ArrayLike,
    settings: Settings,
    progress: Progress = silent,
    watch: Watch | None = None,
) -> Findings:
    """The best subgroups, and the front of Δ against quality."""
    return _Search(context, labels, settings, progress, watch).findings()


def sd_sofia(
    context: Context, labels: ArrayLike, settings: Settings | None = None, **options: Any
) -> Findings:
    """One run of SD-SOFIA. For every d ≥ `.theta`, `.front` has the best concept with Δ ≥ d.

    `labels` holds one Boolean a row for a class, or one number a row.
    """
    return search(context, labels, merge_settings(settings, {"top": 1} | options))


def best_quality(
    context: Context, labels: ArrayLike, settings: Settings, progress: Progress = silent
) -> float:
    """The best quality alone, which is quicker to find than the front."""
    run = _Search(context, labels, settings, progress, None)
    effort = float(settings.memory_limit * _EFFORT_PER_ENTRY)
    found = _points(run.round([], keep=1, flat=True, effort=effort).seen, 1)
    return found[0].quality if found else 0.0


class _Search:
    def __init__(
        self,
        context: Context,
        labels: ArrayLike,
        settings: Settings,
        progress: Progress,
        watch: Watch | None,
    ) -> None:
        self.start = time.perf_counter()
        self.settings, self.progress, self.watch = settings, progress, watch
        self.scorer = Scorer(context, labels, settings)
        self.space = lay_out(context, self.scorer.goal, self.scorer.turned)
        self.effort = float(max(settings.memory_limit * _EFFORT_PER_ENTRY, _LEAST_EFFORT))
        self.trace: list[Moment] = []
        self.rounds = 0
        self.stopped = False

    def findings(self) -> Findings:
        settings = self.settings
        keep = 1 if settings.diverse else settings.top
        effort = math.inf if settings.textbook else self.effort
        first = self.round([], keep=keep, flat=False, effort=effort)
        picks = sorted(_points(first.seen, first.theta), key=_rank)[:keep]
        if settings.diverse and picks:
            picks = self._diversify(picks)
        registered = _points(first.front, first.theta)
        front = [registered[place] for place in pareto_places(first.front)]
        front = [point for point in front if point.certified and not self.stopped]
        subgroups = self._subgroups(picks + front)
        return Findings(
            theta=first.theta,
            subgroups=subgroups[: len(picks)],
            front=subgroups[len(picks) :],
            trace=tuple(self.trace),
            peak_queue=first.peak_queue,
            seconds=time.perf_counter() - self.start,
            stopped=self.stopped,
        )

    def round(self, picks: list[Point], *, keep: int, flat: bool, effort: float) -> Round:
        self.rounds += 1
        earlier = new_picks(self.space, [self._extent(pick) for pick in picks])
        goal = self.scorer.goal
        run = Round(self.space, goal, earlier, self.settings, keep=keep, flat=flat, effort=effort)
        is_traced = not flat
        while True:
            if is_traced:
                self._record(run)
            if not run.queue_size:
                return run
            self.progress(*self._progress_of(run, len(picks)))
            steps = self._steps_allowed(run, is_traced)
            if self.stopped:
                return run
            run.advance(steps)

    def _progress_of(self, run: Round, picked: int) -> tuple[str, float | None]:
        if picked:
            return f"Seeking subgroup {picked + 1}", picked / self.settings.top
        return f"Searching: θ = {run.theta:,}, {run.queue_size:,} in the queue", None

    def _steps_allowed(self, run: Round, is_traced: bool) -> int:
        if self.watch is None:
            return _WHOLE_SLICE
        asked = time.perf_counter()
        pace = self.watch(self.trace, self.rounds)
        self.start += time.perf_counter() - asked
        self.stopped = pace == "stop"
        if not is_traced:
            return _WHOLE_SLICE
        # Short slices at first give even a quick run a trace worth playing back.
        return 1 if pace == "step" else 1 + run.steps // 40

    def _record(self, run: Round) -> None:
        if len(self.trace) >= _MOMENTS:
            del self.trace[1::2]
        front = run.front.points[["delta", "quality"]][pareto_places(run.front)].tolist()
        best = float(run.seen.points["quality"][: run.seen.counters[SIZE]].max(initial=0.0))
        self.trace.append(Moment(run.steps, run.theta, run.queue_size, best, tuple(front)))

    def _diversify(self, picks: list[Point]) -> list[Point]:
        """Add the best admissible concept, round by round."""
        effort = max(self.effort * _LATER_ROUNDS_SHARE, _LEAST_EFFORT / 10)
        top = self.settings.top
        while len(picks) < top and self.rounds < 3 * top and not self.stopped:
            run = self.round(picks, keep=1, flat=True, effort=effort)
            found = _points(run.seen, run.theta)
            if not found:
                break
            # A round that ran out of room or time may have missed what a later one finds.
            better = [pick for pick in picks if pick.quality >= found[0].quality]
            if len(better) == len(picks):
                picks.append(found[0])
            else:
                picks = self._reinsert(better, [found[0], *picks[len(better) :]])
        return picks

    def _reinsert(self, picks: list[Point], candidates: list[Point]) -> list[Point]:
        for candidate in candidates:
            if self.scorer.adds_to(self._rows(candidate), [self._rows(pick) for pick in picks]):
                picks.append(candidate._replace(certified=False))
        return picks

    def _intent(self, point: Point) -> list[int]:
        return list(members(point.intent[None], self.scorer.context.n_attributes)[0])

    def _rows(self, point: Point) -> Bits:
        return self.scorer.context.extent(self._intent(point))

    def _extent(self, point: Point) -> Bits:
        columns = self.space.columns[self._intent(point)]
        return np.asarray(self.space.everything & np.bitwise_and.reduce(columns))

    def _subgroups(self, points: list[Point]) -> tuple[Subgroup, ...]:
        if not points:
            return ()
        context = self.scorer.context
        intents = np.array([point.intent for point in points])
        rules = shortest_rules(context, intents, self.scorer.goal.max_conditions)
        return tuple(
            self.scorer.describe(
                rule, intent, *point[:4], certified=point.certified and not self.stopped
            )
            for point, rule, intent in zip(
                points, rules, members(intents, context.n_attributes), strict=True
            )
        )


def _points(front: Front, theta: int) -> list[Point]:
    """The register's concepts, by falling Δ."""
    stored = front.points[: front.counters[SIZE]].tolist()
    return [
        Point(quality, delta, size, gain, intent, certified=delta >= theta)
        for (_, _, quality, delta, size, gain), intent in zip(stored, front.intents, strict=False)
    ]


def _rank(point: Point) -> tuple[float, int]:
    """The tie rule: of equal quality the more stable comes first, then the one found first."""
    return -point.quality, -point.delta
