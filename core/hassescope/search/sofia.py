"""SD-SOFIA: Algorithms 2 to 4 of Buzmakov, "Towards Polynomial Subgroup Discovery by means of FCA".

Projection i keeps the first i attributes. An entry of the queue is a concept of one projection,
whose intent is those of its attributes that the entry has not excluded.
"""

import math
from functools import partial
from typing import Any, NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

from hassescope.base.bits import Ints
from hassescope.base.compiling import implements, kernel, subkernel
from hassescope.base.references import by_reference
from hassescope.base.sets import flip, intersect
from hassescope.model.settings import Order
from hassescope.search.kernels import front as fronts
from hassescope.search.kernels import work
from hassescope.search.kernels.admission import Task, has_rule, quality_over_bar
from hassescope.search.kernels.counting import Node, Tally, count, restore
from hassescope.search.kernels.earning import Judge
from hassescope.search.kernels.front import Front, bar, insert
from hassescope.search.kernels.measures import optimistic_estimate
from hassescope.search.kernels.queue import (
    CHANGES_SEEN,
    PEAK,
    SIZE,
    STEPS,
    THETA,
    Entry,
    Queue,
    keep_promising,
    least_delta_queued,
    pop,
    push,
)
from hassescope.search.kernels.space import totals

ORDERS: tuple[Order, ...] = get_args(Order)
BEST_ESTIMATE, DEEPEST, SHALLOWEST, LARGEST_EXTENT = range(4)

_PATIENCE = 2
"""A round that has found nothing yet may work this many times as long."""

ABSENT, DUPLICATE, UNSTABLE, REGISTERED, DOMINATED, UNPROMISING, QUEUED = range(7)
NOTE = np.dtype(
    [("fate", np.int64), ("delta", np.int64), ("estimate", np.float64), ("bar", np.float64)]
)


@by_reference
class Projections(NamedTuple):
    """The paper's way to expand an entry."""

    attributes: Ints
    """In the order in which the projections add them."""
    order: int
    seen: Front
    """The best concepts of any projection. They prune nothing, but a small L leaves no others."""
    notes: NDArray[Any]
    """What became of the last step's preimages: without the attribute, and with it."""
    judge: Judge
    rule: Ints
    """Room for a rule, if it must be earned."""


@partial(kernel, allocates=False)
def advance(
    method: Any, task: Task, queue: Queue, front: Front, seen: Front, tally: Tally, steps: int
) -> None:
    """Algorithm 2, for so many steps, or until a slice of work is done or an array is full."""
    counters, last_work = queue.counters, tally.work[0] + work.SLICE
    for _ in range(steps):
        if not counters[SIZE] or tally.work[0] >= last_work or _is_full(task, queue, front, seen):
            return
        counters[STEPS] += 1
        tally.work[0] += work.QUEUEING
        expand(method, task, queue, front, tally, pop(queue, task.chosen, task.excluded))
        adjust_threshold(queue, front)
        overtime = (
            tally.work[0] / task.effort / (1 if front.counters[fronts.SIZE] else _PATIENCE) - 1
        )
        if overtime > 0:
            _hurry(queue, front, task.goal.rows, overtime * task.overtime_rate)
        counters[PEAK] = max(counters[PEAK], counters[SIZE])


def expand(method: Any, task: Task, queue: Queue, front: Front, tally: Tally, entry: Entry) -> None:
    """Register and queue what follows from an entry: by `preimages`, or by a method in fast/."""


@implements(expand, Projections, inline=True)
def preimages(
    method: Projections, task: Task, queue: Queue, front: Front, tally: Tally, entry: Entry
) -> None:
    """Lines 5 to 14 of Algorithm 2: carry the entry into the next projection."""
    space, goal, extent = task.space, task.goal, tally.extent
    attribute, projection = method.attributes[entry.depth], entry.depth + 1
    is_last = projection == len(method.attributes)
    restore(space, tally, task.chosen)
    size, gain, harm = totals(space, extent, extent)
    lost = size - totals(space, extent, space.columns[attribute])[0]
    method.notes[0].fate = ABSENT

    for has_attribute in range(0 if lost else 1, 2):
        node = Node(size, gain, harm, 0, entry.delta)
        if lost:
            flip(task.excluded, attribute)
        if lost and has_attribute:
            flip(tally.chosen, attribute)
            intersect(extent, space.columns[attribute])
        if is_last or (lost and has_attribute):
            node = count(space, goal, tally, task.excluded, entry.delta, -np.inf)
            if node.cap:
                register(method, task, method.seen, tally, node)
        delta = node.cap if has_attribute else min(node.cap, lost)
        estimate = optimistic_estimate(goal, node.gain, 0) * (node.size >= goal.min_size)

        note = method.notes[has_attribute]
        note.delta, note.bar, note.estimate = delta, bar(front, delta), max(estimate, 0.0)
        if delta < queue.counters[THETA]:
            note.fate = UNSTABLE if delta else DUPLICATE
        elif is_last:
            note.fate = REGISTERED if register(method, task, front, tally, node) else DOMINATED
        elif is_promising(front, estimate, delta):
            note.fate = QUEUED
            priority, tie_break = _rank(method.order, estimate, projection, node.size)
            preimage = Entry(priority, tie_break, estimate, delta, projection)
            push(queue, preimage, tally.chosen, task.excluded)
        else:
            note.fate = UNPROMISING


@subkernel
def adjust_threshold(queue: Queue, front: Front) -> None:
    """Algorithm 3: drop what is unpromising, then raise θ until at most L entries are left."""
    while queue.counters[SIZE] > queue.memory_limit:
        is_pruned = queue.counters[CHANGES_SEEN] == front.counters[fronts.CHANGES]
        theta = least_delta_queued(queue) + 1 if is_pruned else queue.counters[THETA]
        raise_threshold(queue, front, theta)


@subkernel
def raise_threshold(queue: Queue, front: Front, theta: int) -> None:
    queue.counters[THETA], queue.counters[CHANGES_SEEN] = theta, front.counters[fronts.CHANGES]
    keep_promising(queue, front)


@subkernel
def register(method: Projections, task: Task, front: Front, tally: Tally, node: Node) -> bool:
    """Algorithm 4: put the concept on the front, if it belongs there and has a rule that may."""
    quality = quality_over_bar(task, front, tally, node)
    if not quality or not has_rule(task, method.judge, method.rule, tally):
        return False
    return insert(front, tally, node, quality, task.rule)


@subkernel
def is_promising(front: Front, estimate: float, delta: int) -> bool:
    """Algorithm 4: whether an estimate beats all that is registered at this Δ or above."""
    return estimate > bar(front, delta)


@subkernel
def _rank(order: int, estimate: float, projection: int, size: int) -> tuple[float, float]:
    if order == BEST_ESTIMATE:
        return estimate, float(projection)
    if order == LARGEST_EXTENT:
        return float(size), estimate
    return float(projection if order == DEEPEST else -projection), estimate


@subkernel
def _is_full(task: Task, queue: Queue, front: Front, seen: Front) -> bool:
    return bool(
        queue.counters[SIZE] + task.margin > len(queue.heap)
        or front.counters[fronts.SIZE] + task.margin > len(front.points)
        or seen.counters[fronts.SIZE] + task.margin > len(seen.points)
    )


@subkernel
def _hurry(queue: Queue, front: Front, rows: int, overtime: float) -> None:
    """Not in the paper: θ rises evenly through the front's range of Δ, and then ever faster."""
    span = max(front.points[0].delta if front.counters[fronts.SIZE] else 0, rows / 20)
    theta = math.ceil(span * math.expm1(min(overtime, 4.0)))
    if theta > 1.03 * queue.counters[THETA]:
        raise_threshold(queue, front, theta)
