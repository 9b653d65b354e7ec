"""One round of SD-SOFIA: its arrays, and running it in slices."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hassescope.base.bits import Bits, Bools, Floats, Ints, words_for
from hassescope.model.conditions import PARTS, Attribute
from hassescope.search import sofia
from hassescope.search.fast import short_rules
from hassescope.search.fast.bounds import Scratch
from hassescope.search.fast.climbing import new_climber
from hassescope.search.fast.concepts import Concepts
from hassescope.search.fast.earned_rules import SIDES, EarnedRules
from hassescope.search.judging import LARGEST, new_judge
from hassescope.search.kernels import front as fronts
from hassescope.search.kernels.admission import Task
from hassescope.search.kernels.counting import Tally, new_tally
from hassescope.search.kernels.earning import Judge
from hassescope.search.kernels.front import Front, new_front
from hassescope.search.kernels.measures import SHARP_SHIFT, score_of_sum
from hassescope.search.kernels.queue import PEAK, SIZE, STEPS, THETA, Queue, new_queue
from hassescope.search.kernels.space import ROUNDING, Arrangement, Space, arrange, gains, lay_out
from hassescope.search.plan import Plan

_CLEAR_Z = 3.0
_MOST_STEPS = 3
"""Of the rules that cut the same columns the same way. More would fill the list with one trend."""


class Point(NamedTuple):
    quality: float
    delta: int
    size: int
    gain: int
    intent: Bits
    rule: Bits


class Round:
    def __init__(self, plan: Plan, like: "Round | None" = None) -> None:
        """`like` is a round with the same context and objective, whose layout serves again."""
        self.plan = plan
        goal, scores, _ = plan.objective
        self._arranged: Arrangement = (
            like._arranged if like else arrange(scores, plan.target.counts)
        )
        space: Space = (
            like.task.space if like else lay_out(plan.context, goal, scores, self._arranged)
        )
        attributes = len(space.columns)
        words = words_for(attributes)
        chosen, excluded, rule = np.zeros((3, words), np.uint64)
        # Without a front there are no stable points to certify, so a slow rise would gain nothing.
        overtime_rate = math.inf if plan.best_only else 4.0 if plan.settings.tests_evidence else 0.5
        self.task: Task = Task(
            space, goal, float(plan.effort), overtime_rate, attributes + 256, chosen, excluded, rule
        )
        self.tally = new_tally(space, np.zeros(1, np.int64))
        self.queue = new_queue(words, plan.settings.memory_limit)
        self.front = self.seen = new_front(words, plan.keep, plan.best_only)
        self.method = self._method()
        self._make_room()
        self.queue.heap[0] = (0.0, 0.0, self._first_estimate(), goal.rows, 0, 0)
        self.queue.counters[SIZE] = attributes > 0

    @property
    def theta(self) -> int:
        return min(int(self.queue.counters[THETA]), self.task.goal.rows)  # No Δ is greater.

    @property
    def queue_size(self) -> int:
        return int(self.queue.counters[SIZE])

    @property
    def peak_queue(self) -> int:
        return int(self.queue.counters[PEAK])

    @property
    def steps(self) -> int:
        return int(self.queue.counters[STEPS])

    def advance(self, steps: int) -> None:
        """Make this many steps, or as many as fit into one slice."""
        self._make_room()
        sofia.advance(self.method, self.task, self.queue, self.front, self.seen, self.tally, steps)

    def points(self, front: Front) -> list[Point]:
        """A register's concepts by falling Δ, with their qualities in the target's own units."""
        stored = front.points[: front.counters[fronts.SIZE]].tolist()
        exponent = self.plan.objective.exponent
        return [
            Point(math.ldexp(quality, exponent), delta, size, gain, intent, rule)
            for (_, _, quality, delta, size, gain), intent, rule in zip(
                stored, front.intents, front.rules, strict=False
            )
        ]

    def best_attribute(self) -> int | None:
        """The best rule of one condition, earned or not, if any scores above zero."""
        goal = self.task.goal
        qualities = [
            score_of_sum(goal, int(size), total) if goal.min_size <= size < goal.rows else 0.0
            for size, total in self._sizes_and_sums.T.tolist()
        ]
        return int(np.argmax(qualities)) if max(qualities, default=0.0) > ROUNDING else None

    @cached_property
    def small_opposite(self) -> int | None:
        """The most unusual single condition, if it is the rest of one that is too large."""
        strengths, shares = self._strengths, self._sizes_and_sums[0] / self.task.goal.rows
        lows = -strengths * (shares < 1 - LARGEST)
        is_story = lows.max(initial=0.0) > strengths.max(where=shares <= LARGEST, initial=0.0)
        return int(lows.argmax()) if is_story and self.plan.settings.tests_evidence else None

    def _may_stand_alone(self) -> Bools:
        """Beside a small opposite, any part of the other rows is high, and says nothing."""
        space, (_, copies, levels, _) = self.task.space, self._arranged
        if self.small_opposite is None or not self.plan.minds_opposite:
            return np.ones(len(space.columns), np.bool_)
        others = space.everything & ~space.columns[self.small_opposite]
        masses, (sizes, sums) = (
            np.bitwise_count(others) * copies,
            self._weigh(space.columns & others),
        )
        mean, rows = np.average(levels, weights=masses), masses.sum()
        errors = np.sqrt((levels - mean) ** 2 @ masses / rows * sizes * (1 - sizes / rows))
        return np.asarray(sums - sizes * mean > _CLEAR_Z * errors + ROUNDING * sizes)

    @cached_property
    def _strengths(self) -> Floats:
        """How far each attribute's rows lie above the rest, in proportion to its z."""
        (sizes, sums), goal = self._sizes_and_sums, self.task.goal
        excess = sums * goal.rows - sizes * goal.positives
        return np.asarray(excess / np.sqrt(np.maximum(sizes * (goal.rows - sizes), 1)) / goal.rows)

    def _first_estimate(self) -> float:
        space, goal = self.task.space, self.task.goal
        if goal.measure >= SHARP_SHIFT:
            return math.inf
        gain = int(gains(space, space.everything))
        return score_of_sum(goal, gain, gain * (goal.unit or 1.0))

    def _method(self) -> Any:
        plan, space, goal = self.plan, self.task.space, self.task.goal
        if plan.settings.textbook and not plan.best_only:  # The paper only knows the front.
            self.seen = new_front(len(self.task.chosen), plan.keep, plan.best_only)
            # The paper leaves the order open. Rising gain keeps the queue short.
            order = np.argsort(gains(space, space.columns), kind="stable")
            choice, notes = sofia.ORDERS.index(plan.settings.order), np.zeros(2, sofia.NOTE)
            judge = self._judge()
            return sofia.Projections(order, choice, self.seen, notes, judge, judge.rule.copy())
        probe = new_tally(space, self.tally.work)
        open_, least_harm = np.empty((2, len(space.columns)), np.int64)
        if plan.is_tested:
            return self._earned_rules(open_, probe)
        climber = new_climber(len(self.task.chosen), goal.max_conditions)
        if goal.max_conditions > short_rules.LONGEST:
            return Concepts(Scratch(self.task.excluded, open_, least_harm, probe), climber)
        scratch = Scratch(self.task.excluded[:0], open_, least_harm, probe)
        return short_rules.ShortRules(scratch, climber, np.empty_like(space.everything))

    def _earned_rules(self, open_: Ints, probe: Tally) -> EarnedRules:
        plan, judge, (estimates, merits) = self.plan, self._judge(), np.zeros((2, len(open_)))
        one_sided = (rule for rule in plan.earlier if not _has_band(rule))
        shapes = Counter(_shapes(rule, plan.settings.negations).sum() for rule in one_sided)
        taken = np.array([each for each, uses in shapes.items() if uses >= _MOST_STEPS], np.uint64)
        return EarnedRules(
            judge=judge,
            by_rank=np.argsort(judge.demands.ranks),
            shapes=_shapes(plan.context.attributes, plan.settings.negations),
            taken_shapes=taken,
            estimates=estimates,
            hopeless=np.zeros_like(self.task.chosen),
            open=open_,
            merits=merits,
            probe=probe,
        )

    def _judge(self) -> Judge:
        ranks = np.argsort(np.argsort(-self._strengths.round(9), kind="stable"))
        sizes, alone = self._sizes_and_sums[0], self._may_stand_alone()
        return new_judge(self.plan, self._arranged, sizes, ranks, alone, self.tally.work)

    @cached_property
    def _sizes_and_sums(self) -> Floats:
        return self._weigh(self.task.space.columns)

    def _weigh(self, sets: Bits) -> Floats:
        _, copies, levels, _ = self._arranged
        starts = np.flatnonzero(np.diff(copies, prepend=0) | (np.diff(levels, prepend=np.inf) != 0))
        counts = np.add.reduceat(np.bitwise_count(sets), starts, 1, np.int32)
        return np.asarray([copies[starts], (copies * levels)[starts]] @ counts.T.astype(float))

    def _make_room(self) -> None:
        """Kernels do not allocate, so arrays grow here, as far as they are used."""
        heap, chosen, excluded = self.queue[:3]
        if (needed := self.queue_size + self.task.margin) > len(heap):
            grown = _grown(heap, needed)
            grown["slot"][len(heap) :] = np.arange(len(heap), len(grown))
            self.queue = Queue(
                grown, _grown(chosen, needed), _grown(excluded, needed), *self.queue[3:]
            )
        self.front = self._roomy(self.front)
        if isinstance(self.method, sofia.Projections):
            self.seen = self._roomy(self.seen)
            self.method = self.method._replace(seen=self.seen)
        else:
            self.seen = self.front

    def _roomy(self, front: Front) -> Front:
        if (needed := front.counters[fronts.SIZE] + self.task.margin) <= len(front.points):
            return front
        points, intents, rules = (_grown(array, needed) for array in front[:3])
        return front._replace(points=points, intents=intents, rules=rules)


def _grown(array: NDArray[Any], needed: int) -> NDArray[Any]:
    grown = np.zeros((needed * 3 // 2, *array.shape[1:]), array.dtype)
    if len(array):
        grown[: len(array)] = array
    return grown


def _has_band(rule: Sequence[Attribute]) -> bool:
    """A column may have several bands. Only a repeated one-sided rule is a step of a trend."""
    cut = [each.conditions[0].column for each in rule if each.conditions[0].op in ("<=", ">")]
    return len(set(cut)) < len(cut)


def _shapes(attributes: Sequence[Attribute], has_negations: bool) -> Bits:
    """Equal for the cuts of a column in one direction, and for all sets of its categories.

    The two lowest bits are the sides from which it bounds a number. A run bounds both.
    """
    firsts = [each.conditions[0] for each in attributes]
    numbers = {each.column for each in firsts if isinstance(each.value, float)}

    def shape(attribute: Attribute) -> int:
        column, op = attribute.conditions[0].column, attribute.conditions[0].op
        if op in ("=", *PARTS) or (op == "!=" and has_negations) or attribute.conditions[1:]:
            return hash((column, attribute.name)) | SIDES
        if column in numbers and op != "missing":
            return hash(column) & ~SIDES | {"<=": 1, ">": 2}.get(op, SIDES)
        return hash(repr((column, "in" if op in ("not in", "!=") else op))) | SIDES

    return np.array([*map(shape, attributes)], np.int64).view(np.uint64)
