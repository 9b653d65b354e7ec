"""The search for the best rule of a few conditions, without a test of evidence.

An entry stands for all rules that have its chosen attributes and none of its excluded ones. An
excluded attribute may still be in a rule's intent, so here it does not cap Δ.
"""

from typing import NamedTuple

from hassescope.base.bits import Bits
from hassescope.base.compiling import implements, subkernel
from hassescope.base.references import by_reference
from hassescope.base.sets import copy, flip, has
from hassescope.search.fast.bounds import Bounds, Scratch, escapes, squeeze
from hassescope.search.fast.branching import branch
from hassescope.search.fast.climbing import Climber, climb_if_due
from hassescope.search.kernels.admission import Task, offer
from hassescope.search.kernels.counting import Tally, count, force, restore
from hassescope.search.kernels.front import Front, bar, least_delta
from hassescope.search.kernels.queue import THETA, Entry, Queue
from hassescope.search.sofia import expand, is_promising

LONGEST = 4
"""Longer rules are too many to go through; there, concepts are tested as they are registered."""


@by_reference
class ShortRules(NamedTuple):
    scratch: Scratch
    climber: Climber
    rule_extent: Bits


@implements(expand, ShortRules)
def lengthen(
    method: ShortRules, task: Task, queue: Queue, front: Front, tally: Tally, entry: Entry
) -> None:
    space, goal, scratch = task.space, task.goal, method.scratch
    climb_if_due(task, front, tally, method.climber)
    if not is_promising(front, entry.estimate, entry.delta):
        return
    restore(space, tally, task.chosen)
    floor = max(queue.counters[THETA], least_delta(front, entry.estimate))
    bounds, room = Bounds(0, floor, entry.delta, 0, False), goal.max_conditions - entry.depth
    node = count(space, goal, tally, scratch.capping, bounds.cap, bar(front, bounds.cap))
    offer(task, front, tally, node)
    if room == 0:
        return
    copy(method.rule_extent, tally.extent)
    for attribute in range(len(tally.loss)):
        if tally.loss[attribute] == 0 and not has(task.excluded, attribute):
            flip(task.excluded, attribute)
    while True:
        bounds = squeeze(task, front, tally, scratch, node, bounds, room)
        if bounds.cap < bounds.floor:
            return
        if bounds.floor <= node.delta:
            break
        force(space, tally, tally.loss, bounds.floor)
        node = count(space, goal, tally, scratch.capping, bounds.cap, bar(front, bounds.cap))
    if room == 1:
        bounds = _without_escapes(method, task, tally, bounds)
    branch(task, queue, front, tally, scratch, node, bounds, task.chosen, entry.depth, room)


@subkernel
def _without_escapes(method: ShortRules, task: Task, tally: Tally, bounds: Bounds) -> Bounds:
    """The last condition must take all the rows that the forced attributes take."""
    open_, kept = method.scratch.open, 0
    for attribute in open_[: bounds.n_open]:
        open_[kept] = attribute
        kept += not escapes(method.rule_extent, task.space.columns[attribute], tally.extent)
    return Bounds(kept, bounds.floor, bounds.cap, bounds.unavoidable, bounds.is_peeled)
