"""How the look-ahead splits an entry into children, and in which order they are taken."""

import numpy as np

from hassescope.base.bits import Bits, Ints
from hassescope.base.compiling import subkernel
from hassescope.base.sets import flip
from hassescope.search.admission import Task
from hassescope.search.bounds import Scratch, accumulate_harm
from hassescope.search.counting import Node, Tally
from hassescope.search.diversity import survey
from hassescope.search.front import Front, bar
from hassescope.search.goal import optimistic_estimate, score
from hassescope.search.queue import SIZE, Entry, Queue, push
from hassescope.search.space import ROW_BITS, ROW_MASK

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
    parent: Entry,
    n_open: int,
    room: int,
    floor: int,
) -> None:
    """Queue a child for each open attribute, excluding those that take more rows than it does.

    Children are taken by their own quality, which fills the front early. Once the queue is half
    full, they come before all older entries: the search runs depth first, which needs little room.
    When even that is short, the children not yet queued wait as one entry.
    """
    goal, cap = task.goal, parent.delta
    chosen = scratch.chosen if task.by_rules else tally.chosen
    priority = parent.priority if 2 * queue.counters[SIZE] >= queue.memory_limit else 0.0
    _sort_by_loss(scratch.open[:n_open], tally.loss)
    accumulate_harm(task.space, tally, scratch, node, n_open, room)
    if len(task.picks.sizes):
        survey(task.space, goal, task.picks, tally, scratch.open[:n_open], scratch.outlook)
    has_child = False
    for place in range(n_open - 1, -1, -1):
        attribute = scratch.open[place]
        gain = node.gain - tally.gain_lost[attribute]
        harm = node.harm - tally.harm_lost[attribute]
        least_harm = harm if room == 1 else scratch.least_harm[place]
        most_gain = min(gain, scratch.outlook.most_gain[place])
        estimate = min(parent.estimate, optimistic_estimate(goal, most_gain, least_harm))
        delta = min(cap, node.size - tally.loss[attribute])
        is_last = task.by_rules and room == 1
        if estimate > bar(front, delta) and not (
            is_last and _escapes(scratch.rule_extent, task.space.columns[attribute], tally.extent)
        ):
            is_crowded = queue.counters[SIZE] >= queue.memory_limit - _HEADROOM
            priority = parent.priority if is_crowded else priority
            if is_crowded and has_child:
                rest = Entry(parent.priority, -np.inf, parent.estimate, cap, parent.depth)
                push(queue, rest, chosen, scratch.excluded)
                return
            merit = min(score(goal, gain, harm), estimate) - scratch.outlook.handicap[place]
            child = Entry(priority, merit, estimate, delta, parent.depth + 1)
            flip(chosen, attribute)
            push(queue, child, chosen, scratch.excluded)
            flip(chosen, attribute)
            has_child = True
            tally.work[0] += 150
        flip(scratch.excluded, attribute)
        if not task.by_rules:
            cap = min(cap, tally.loss[attribute])
            if cap < floor:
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


@subkernel
def _escapes(rule_extent: Bits, column: Bits, extent: Bits) -> bool:
    """Whether the rule with this last condition keeps a row that the forced attributes take."""
    escaping = np.uint64(0)
    for word in range(len(extent)):
        escaping |= rule_extent[word] & column[word] & ~extent[word]
    return bool(escaping)
