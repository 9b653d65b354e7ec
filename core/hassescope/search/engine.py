"""The main loop of SD-SOFIA (Algorithm 2), and one round of it that can be run in slices."""

import math
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hassescope.base.bits import Ints, sizes, words_for
from hassescope.base.compiling import kernel, subkernel
from hassescope.model.settings import Settings
from hassescope.search import front as fronts
from hassescope.search.admission import Task
from hassescope.search.bounds import Scratch
from hassescope.search.climbing import Climber, climb, is_due, new_climber
from hassescope.search.counting import SLICE, Tally, new_tally, restore
from hassescope.search.diversity import Picks, new_outlook
from hassescope.search.front import Front, bar, new_front
from hassescope.search.goal import Goal, score
from hassescope.search.lookahead import look_ahead
from hassescope.search.queue import (
    SIZE,
    THETA,
    Queue,
    adjust_threshold,
    new_queue,
    pop,
    raise_threshold,
)
from hassescope.search.space import Space, all_gain
from hassescope.search.textbook import NOTE, ORDERS, Textbook, preimages

_MOST_CONDITIONS_BY_RULES = 4
"""Longer rules are too many to go through; there, concepts are tested as they are registered."""

STEPS, PEAK = 0, 1


class Schedule(NamedTuple):
    is_textbook: bool
    effort: float
    """The work after which θ rises by itself. The round ends by about seven times as much."""
    counters: Ints
    climber: Climber


@partial(kernel, allocates=False)
def _advance(
    task: Task,
    schedule: Schedule,
    textbook: Textbook,
    queue: Queue,
    front: Front,
    seen: Front,
    tally: Tally,
    scratch: Scratch,
    steps: int,
    margin: int,
) -> None:
    """Make steps until the slice ends, the queue is empty or an array has under `margin` free."""
    counters, work = schedule.counters, tally.work
    last_step, last_work = counters[STEPS] + steps, work[0] + SLICE
    while (
        counters[STEPS] < last_step
        and work[0] < last_work
        and 0 < queue.counters[SIZE] <= len(queue.heap) - margin
        and front.counters[fronts.SIZE] <= len(front.points) - margin
        and seen.counters[fronts.SIZE] <= len(seen.points) - margin
    ):
        counters[STEPS] += 1
        work[0] += 150
        if is_due(schedule.climber, work[0] / schedule.effort):
            climb(task, front, tally, schedule.climber)
            continue
        entry = pop(queue, scratch.chosen, scratch.excluded)
        if schedule.is_textbook:
            restore(task.space, tally, scratch.chosen)
            preimages(task, textbook, queue, front, seen, tally, scratch.excluded, entry)
        elif entry.estimate > bar(front, entry.delta):
            restore(task.space, tally, scratch.chosen)
            look_ahead(task, queue, front, tally, scratch, entry, counters[STEPS])
        adjust_threshold(queue, front)
        if work[0] > schedule.effort:
            _hurry(queue, front, task.goal.rows, work[0] / schedule.effort - 1)
        counters[PEAK] = max(counters[PEAK], queue.counters[SIZE])


@subkernel
def _hurry(queue: Queue, front: Front, rows: int, overtime: float) -> None:
    """Raise θ with the overtime: evenly through the front's range of Δ, then ever faster."""
    span = max(front.points[0].delta if front.counters[fronts.SIZE] else 0, rows / 20)
    # A flat register has no stable points to certify, so a slow rise would gain it nothing.
    theta = math.ceil(span * math.expm1(min(overtime * (4.0 if front.flat else 0.5), 4.0)))
    if theta > 1.03 * queue.counters[THETA]:
        raise_threshold(queue, front, theta)


class Round:
    """One search for the best concepts that are admissible beside `picks`."""

    def __init__(
        self,
        space: Space,
        goal: Goal,
        picks: Picks,
        settings: Settings,
        *,
        keep: int,
        flat: bool,
        effort: float,
    ) -> None:
        attributes = len(space.columns)
        words = words_for(attributes)
        is_textbook = settings.textbook and not flat  # The paper only knows the front.
        by_rules = goal.max_conditions <= _MOST_CONDITIONS_BY_RULES and not is_textbook
        self.task = Task(space, goal, picks, by_rules, np.empty((2, words), np.uint64))
        climber = new_climber(words, goal.max_conditions)
        self.schedule = Schedule(is_textbook, effort, np.zeros(2, np.int64), climber)
        order = _by_rising_gain(space) if is_textbook else np.empty(0, np.int64)
        self.textbook = Textbook(order, ORDERS.index(settings.order), np.zeros(2, NOTE))

        self.tally = new_tally(space, np.zeros(1, np.int64))
        chosen, excluded = np.zeros((2, words), np.uint64)
        capping = excluded[:0] if by_rules else excluded
        open_, least_harm = np.empty((2, attributes), np.int64)
        extent, probe = np.empty_like(space.everything), new_tally(space, self.tally.work)
        self.scratch = Scratch(
            chosen, excluded, capping, open_, least_harm, extent, probe, new_outlook(space)
        )

        self.queue = new_queue(words, settings.memory_limit)
        self.front = new_front(words, keep, flat)
        # The paper's steps may prune only by what reached the last projection.
        self.seen = new_front(words, keep, flat) if is_textbook else self.front
        self._margin = attributes + 256
        self._make_room()
        estimate = score(goal, all_gain(space), 0)
        self.queue.heap[0] = (0.0, 0.0, estimate, goal.rows, 0, 0)
        self.queue.counters[SIZE] = attributes > 0

    @property
    def theta(self) -> int:
        return int(self.queue.counters[THETA])

    @property
    def queue_size(self) -> int:
        return int(self.queue.counters[SIZE])

    @property
    def peak_queue(self) -> int:
        return int(self.schedule.counters[PEAK])

    @property
    def steps(self) -> int:
        return int(self.schedule.counters[STEPS])

    def advance(self, steps: int) -> None:
        """Make this many steps, or as many as fit into one slice."""
        self._make_room()
        state = self.queue, self.front, self.seen, self.tally, self.scratch
        _advance(self.task, self.schedule, self.textbook, *state, steps, self._margin)

    def _make_room(self) -> None:
        """Kernels do not allocate, so arrays grow here, as far as they are used."""
        heap, chosen, excluded = self.queue[:3]
        if (needed := self.queue_size + self._margin) > len(heap):
            grown = _grown(heap, needed)
            grown["slot"][len(heap) :] = np.arange(len(heap), len(grown))
            self.queue = Queue(
                grown, _grown(chosen, needed), _grown(excluded, needed), *self.queue[3:]
            )
        is_shared = self.seen is self.front
        self.front = self._roomy(self.front)
        self.seen = self.front if is_shared else self._roomy(self.seen)

    def _roomy(self, front: Front) -> Front:
        if (needed := front.counters[fronts.SIZE] + self._margin) <= len(front.points):
            return front
        return Front(_grown(front.points, needed), _grown(front.intents, needed), *front[2:])


def _grown(array: NDArray[Any], needed: int) -> NDArray[Any]:
    grown = np.zeros((needed * 3 // 2, *array.shape[1:]), array.dtype)
    if len(array):
        grown[: len(array)] = array
    return grown


def _by_rising_gain(space: Space) -> Ints:
    """The paper leaves the order open. Of five that were tried, this needs the smallest queue."""
    return np.argsort(sizes(space.columns[:, : space.gain_words]), kind="stable")
