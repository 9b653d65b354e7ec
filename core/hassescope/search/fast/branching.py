"""How the look-ahead splits an entry into children, and in which order they are taken."""

import numpy as np

from hassescope.base.bits import Bits, Ints
from hassescope.base.compiling import subkernel
from hassescope.base.sets import flip
from hassescope.search.fast.bounds import Bounds, Scratch, accumulate_harm
from hassescope.search.kernels import work
from hassescope.search.kernels.admission import Task
from hassescope.search.kernels.counting import Node, Tally
from hassescope.search.kernels.front import Front
from hassescope.search.kernels.measures import optimistic_estimate, score
from hassescope.search.kernels.queue import SIZE, STEPS, Entry, Queue, push
from hassescope.search.kernels.space import ROW_BITS, ROW_MASK
from hassescope.search.sofia import is_promising

_HEADROOM = 24
"""Entries kept free for the deepest levels of a depth-first search."""


@subkernel
def branch(
    task: Task,
    queue: Queue,
    front: Front,
    tally: Tally,
    scratch: Scratch,
    node: Node,
    bounds: Bounds,
    chosen: Bits,
    depth: int,
    room: int,
) -> None:
    """Queue a child for each open attribute, excluding those that take more rows than it does.

    Children are taken by their own quality, which fills the front early. Once the queue is half
    full, they come before all older entries: the search runs depth first, which needs little room.
    When even that is short, the children not yet queued wait as one entry.
    """
    goal, cap, newest = task.goal, bounds.cap, float(queue.counters[STEPS])
    most = optimistic_estimate(goal, node.gain, bounds.unavoidable)
    priority = newest if 2 * queue.counters[SIZE] >= queue.memory_limit else 0.0
    _sort_by_loss(scratch.open[: bounds.n_open], tally.loss)
    accumulate_harm(task.space, tally, scratch, node, bounds.n_open, room)
    has_child = False
    for place in range(bounds.n_open - 1, -1, -1):
        attribute = scratch.open[place]
        size, gain = node.size - tally.loss[attribute], node.gain - tally.gain_lost[attribute]
        harm = node.harm - tally.harm_lost[attribute]
        least_harm = harm if room == 1 else scratch.least_harm[place]
        estimate, delta = min(most, optimistic_estimate(goal, gain, least_harm)), min(cap, size)
        if is_promising(front, estimate, delta):
            is_crowded = queue.counters[SIZE] >= queue.memory_limit - _HEADROOM
            priority = newest if is_crowded else priority
            if is_crowded and has_child:
                push(queue, Entry(newest, -np.inf, most, cap, depth), chosen, task.excluded)
                return
            merit = min(score(goal, size, gain, harm), estimate)
            flip(chosen, attribute)
            push(queue, Entry(priority, merit, estimate, delta, depth + 1), chosen, task.excluded)
            flip(chosen, attribute)
            has_child = True
            tally.work[0] += work.QUEUEING
        flip(task.excluded, attribute)
        if len(scratch.capping):
            cap = min(cap, tally.loss[attribute])
            if cap < bounds.floor:
                return


@subkernel
def _sort_by_loss(attributes: Ints, loss: Ints) -> None:
    """Shell's sort, since numba's own allocates."""
    for place in range(len(attributes)):
        attributes[place] |= loss[attributes[place]] << ROW_BITS
    gap = len(attributes)
    while gap > 1:
        gap = gap // 3 if gap > 12 else 1
        for start in range(gap, len(attributes)):
            key, place = attributes[start], start
            while place >= gap and attributes[place - gap] > key:
                attributes[place] = attributes[place - gap]
                place -= gap
            attributes[place] = key
    for place in range(len(attributes)):
        attributes[place] &= ROW_MASK
