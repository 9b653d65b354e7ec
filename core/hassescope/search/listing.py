"""A whole search: a first round for the front and the best rule, then a round for each further one.

A later rule is the one that explains most of what the earlier ones leave.
"""

import math
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import msgspec
import numpy as np
from numpy.typing import ArrayLike

from hassescope.base.bits import Floats
from hassescope.base.progress import Progress, silent
from hassescope.model.context import Context
from hassescope.model.scaling import with_attributes_of
from hassescope.model.settings import Settings, merge_settings
from hassescope.model.target import Target
from hassescope.search.effort import efforts
from hassescope.search.goal import as_target, deviations_towards, first_objective, later_objective
from hassescope.search.judging import LARGEST
from hassescope.search.kernels.front import SIZE, pareto_places
from hassescope.search.kernels.measures import ANY_LENGTH
from hassescope.search.plan import ContextHistory, Plan
from hassescope.search.residuals import Regression
from hassescope.search.results import Ending, Findings, Moment, Subgroup, Watch
from hassescope.search.round import Point, Round
from hassescope.search.rules import members, shortest_rules
from hassescope.search.scoring import Scorer

_LEAST_ROOM = 200
"""The least memory limit of the rounds that only make the list, and not the front."""
_OPPOSITE = {"high": "low", "low": "high"}
_MOMENTS = 400
_WHOLE_SLICE = 1 << 40


def search(
    context: Context,
    labels: ArrayLike | Target,
    settings: Settings,
    progress: Progress = silent,
    watch: Watch | None = None,
) -> Findings:
    """The list of subgroups, and the front of Δ against quality."""
    return Search(context, labels, settings, progress, watch).finish()


def sd_sofia(
    context: Context, labels: ArrayLike, settings: Settings | None = None, **options: Any
) -> Findings:
    """One run of SD-SOFIA. For every d ≥ `.theta`, `.front` has the best concept with Δ ≥ d.

    `labels` holds one Boolean a row for a class, or one number a row. Here `top` and `evidence`
    default to 1: a `Settings` that leaves them at their usual defaults gives one untested rule.
    """
    asked = {} if settings is None else merge_settings(settings, {}).changed()
    defaults = {name: 1 for name in ("top", "evidence") if name not in asked}
    return search(context, labels, merge_settings(settings, defaults | options))


class Search:
    def __init__(
        self,
        context: Context,
        labels: ArrayLike | Target,
        settings: Settings,
        progress: Progress = silent,
        watch: Watch | None = None,
        history: ContextHistory = ContextHistory(),  # noqa: B008
    ) -> None:
        self._start = time.perf_counter()
        self.context = context
        """It grows by the conditions that later rules use."""
        self._settings, self._progress, self._watch = settings, progress, watch
        self._target = target = as_target(labels, context.n_objects)
        self._efforts = efforts(context, target, settings)
        objective = first_objective(target, settings)
        self._plan = Plan(
            context, objective, target, settings, self._efforts.front, history=history
        )

        self._trace: list[Moment] = []
        self._subgroups: list[Subgroup] = []
        self._front: list[Subgroup] = []
        self._theta, self._peak_queue, self._rounds = 1, 0, 0
        self._opposite: Subgroup | None = None
        self._ending: Ending | None = None
        self._is_exhaustive, self._is_proven_apart, self._is_first_finer = True, False, False

    def finish(self) -> Findings:
        for _ in self.rounds():
            pass
        return self.findings()

    def rounds(self) -> Iterator[None]:
        """Search, and yield whenever there is a new rule and more may follow."""
        settings = self._settings
        self._first_round()
        if not self._subgroups and settings.tests_evidence and not self._ending:
            self._look_closer()
        if self._subgroups and settings.diverse and settings.top > 1:
            yield from self._later_rounds()
        self._ending = self._ending or (
            "top" if len(self._subgroups) == settings.top else "evidence"
        )

    def best_quality(self) -> float:
        """That of the first rule alone, which is quicker to find than the front."""
        run = self._run(replace(self._plan, best_only=True, effort=self._efforts.shuffle))
        return max((point.quality for point in run.points(run.seen)), default=0.0)

    def findings(self) -> Findings:
        """What is known so far."""
        subgroups, front = self._subgroups, self._front
        if self.context is not self._plan.context:
            subgroups, front = (list(map(self._closed, each)) for each in (subgroups, front))
        found = Findings(
            theta=self._theta,
            subgroups=tuple(subgroups),
            front=tuple(front),
            trace=tuple(self._trace),
            peak_queue=self._peak_queue,
            seconds=time.perf_counter() - self._start,
            stopped=False,
            ending=self._ending,
            is_proven_apart=self._is_proven_apart,
            is_exhaustive=self._is_exhaustive,
            opposite=self._opposite,
            is_first_finer=self._is_first_finer,
        )
        return found.as_stopped() if self._ending == "stopped" else found

    def _first_round(self) -> None:
        settings = self._settings
        plan = replace(self._plan, keep=1 if settings.diverse else settings.top)
        run = self._run(replace(plan, effort=math.inf) if settings.textbook else plan)
        self._theta, self._peak_queue = run.theta, run.peak_queue
        seen, registered = run.points(run.seen), run.points(run.front)
        if run.theta > 1 and settings.tests_evidence and not self._ending:
            # The best rule alone is easier to prove than the front. And a cramped round may have
            # passed no earned rule, which must not read as "there is none".
            other = self._run(
                replace(plan, best_only=True, settings=self._roomy, effort=self._efforts.first), run
            )
            known = {point.intent.tobytes() for point in seen}
            seen += [
                each for each in other.points(other.seen) if each.intent.tobytes() not in known
            ]
            self._is_proven_apart = other.theta == 1
        proven_from = 1 if self._is_proven_apart else run.theta
        self._is_exhaustive = proven_from == 1
        picks = sorted(seen, key=lambda point: (-point.quality, -point.delta))[: plan.keep]
        front = [registered[place] for place in pareto_places(run.front)]
        described = self._describe(
            proven_from, picks + [each for each in front if each.delta >= run.theta]
        )
        self._subgroups, self._front = described[: len(picks)], described[len(picks) :]
        if not self._ending and run.small_opposite is not None:
            self._seek_opposite()

    def _seek_opposite(self) -> None:
        settings = self._roomy.replace(
            max_conditions=1, direction=_OPPOSITE[self._settings.direction]
        )
        target, first = self._target, self._plan.objective.goal
        objective = later_objective(
            first, deviations_towards(target, settings.direction), target, settings
        )
        run = self._run(replace(self._plan, objective=objective, settings=settings, best_only=True))
        for point in run.points(run.seen):
            if point.size < (1 - LARGEST) * first.rows:
                [rule] = members(point.rule[None], self._plan.context.n_attributes)
                self._opposite = Scorer(self._plan.context, target, settings).subgroup(
                    rule, earned=True
                )

    def _later_rounds(self) -> Iterator[None]:
        target, settings = self._target, self._settings
        regression = Regression(deviations_towards(target, settings.direction), target.masses)
        while len(self._subgroups) < settings.top and not self._ending:
            yield
            regression.add(self.context.mask(self._subgroups[-1].generator))
            if not (residuals := regression.residuals).any():
                return
            plan = replace(
                self._refined(residuals),
                objective=later_objective(self._plan.objective.goal, residuals, target, settings),
                residuals=residuals,
                minds_opposite=self._opposite is not None,
                earlier=[
                    [self.context.attributes[n] for n in s.generator] for s in self._subgroups
                ],
            )
            if not self._add_best(self._run(plan)):
                return

    def _look_closer(self) -> None:
        """The first context gave no rule. A pair that shows in neither column needs more cuts."""
        run = self._run(self._refined(deviations_towards(self._target, self._settings.direction)))
        self._is_first_finer = self._add_best(run)
        if not self._is_first_finer:
            self._ending, best = self._ending or "evidence", run.best_attribute()
            if best is not None:
                self._add(run.plan.context, [best], certified=False, earned=False)

    def _refined(self, residuals: Floats) -> Plan:
        refine = self._plan.history.refine
        context = refine(residuals) if refine else self._plan.context
        allowed = efforts(context, self._target, self._settings)
        effort = allowed.proof if self._is_exhaustive else allowed.find
        return replace(
            self._plan, context=context, effort=effort, best_only=True, settings=self._roomy
        )

    def _add_best(self, run: Round) -> bool:
        self._is_exhaustive &= run.theta == 1
        if not (found := run.points(run.seen)):
            return False
        [rule] = members(found[0].rule[None], run.plan.context.n_attributes)
        self._add(run.plan.context, rule, run.theta == 1, self._settings.tests_evidence or None)
        return True

    def _add(
        self, source: Context, rule: Sequence[int], certified: bool, earned: bool | None
    ) -> None:
        self.context, rule = with_attributes_of(self.context, source, rule)
        scorer = Scorer(self.context, self._target, self._settings, self._plan.objective)
        self._subgroups.append(scorer.subgroup(rule, certified=certified, earned=earned))

    @property
    def _roomy(self) -> Settings:
        return self._settings.replace(memory_limit=max(self._settings.memory_limit, _LEAST_ROOM))

    def _run(self, plan: Plan, like: Round | None = None) -> Round:
        self._rounds += 1
        run = Round(plan, like)
        while True:
            if not plan.best_only:
                self._record(run)
            if not run.queue_size:
                break
            self._progress(*self._progress_of(run))
            steps = self._steps_allowed(run)
            if self._ending:
                break
            run.advance(steps)
        return run

    def _progress_of(self, run: Round) -> tuple[str, float | None]:
        if picked := len(self._subgroups):
            return f"Seeking subgroup {picked + 1}", picked / self._settings.top
        return f"Searching: θ = {run.theta:,}, {run.queue_size:,} in the queue", None

    def _steps_allowed(self, run: Round) -> int:
        if self._watch is None:
            return _WHOLE_SLICE
        asked = time.perf_counter()
        pace = self._watch(self._trace, self._rounds)
        self._start += time.perf_counter() - asked
        if pace == "stop":
            self._ending = "stopped"
        if run.plan.best_only:
            return _WHOLE_SLICE
        # Short slices at first give even a quick run a trace worth playing back.
        return 1 if pace == "step" else 1 + run.steps // 40

    def _record(self, run: Round) -> None:
        if len(self._trace) >= _MOMENTS:
            del self._trace[1::2]
        points, exponent = run.front.points[pareto_places(run.front)], run.plan.objective.exponent
        front = tuple(
            zip(
                points["delta"].tolist(),
                np.ldexp(points["quality"], exponent).tolist(),
                strict=True,
            )
        )
        best = math.ldexp(
            run.seen.points["quality"][: run.seen.counters[SIZE]].max(initial=0.0), exponent
        )
        self._trace.append(Moment(run.steps, run.theta, run.queue_size, best, front))

    def _describe(self, theta: int, points: list[Point]) -> list[Subgroup]:
        if not points:
            return []
        context, is_tested = self.context, self._settings.tests_evidence
        scorer = Scorer(context, self._target, self._settings, self._plan.objective)
        intents = np.array([point.intent for point in points])
        if is_tested:
            rules = members(np.array([point.rule for point in points]), context.n_attributes)
        else:
            rules = shortest_rules(context, intents, self._settings.max_conditions or ANY_LENGTH)
        return [
            scorer.describe(rule, intent, *point[:4], point.delta >= theta, is_tested or None)
            for point, rule, intent in zip(
                points, rules, members(intents, context.n_attributes), strict=True
            )
        ]

    def _closed(self, subgroup: Subgroup) -> Subgroup:
        """With its intent in the context as it has grown."""
        intent = self.context.intent(self.context.extent(subgroup.generator))
        return msgspec.structs.replace(subgroup, intent=intent)
