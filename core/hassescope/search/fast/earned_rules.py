"""The search for the best rule that passes the test of evidence (kernels/earning.py).

An entry is a rule, whose tie-break is its own quality. It grows by conditions that are weaker than
those it has, so each rule is made once. At first it excludes the attributes that are stronger, or
were hopeless for its parent. It hands out its children a few at a time and then waits in the queue
again, now excluding those that it has handed out.

Rules are first taken by the product of their conditions' places among siblings, which finds the
good ones early. Once the queue is half full the search runs depth first, which needs little room.
"""

import math
from typing import NamedTuple

import numpy as np

from hassescope.base.bits import Bits, Floats, Ints
from hassescope.base.compiling import implements, subkernel
from hassescope.base.references import by_reference
from hassescope.base.sets import copy, flip, has, shared
from hassescope.search.fast.bounds import WORTH_PEELING, escapes, peel
from hassescope.search.kernels import work
from hassescope.search.kernels.admission import Task, quality_over_bar
from hassescope.search.kernels.comparing import Moments
from hassescope.search.kernels.counting import Node, Tally, count
from hassescope.search.kernels.earning import (
    RISE,
    Judge,
    is_earned,
    is_earned_alone,
    may_be_listed,
    may_reach,
    moments_of,
    needs_narrowing,
    take_up,
)
from hassescope.search.kernels.front import Front, bar, insert, least_delta
from hassescope.search.kernels.measures import SHARP_SHIFT, optimistic_estimate, score, score_of_sum
from hassescope.search.kernels.queue import SIZE, STEPS, THETA, Entry, Queue, push
from hassescope.search.kernels.space import best_prefix
from hassescope.search.sofia import expand, is_promising

SIDES = 3
"""The bits of a shape that say from which sides it bounds its column."""

_HANDFUL = 6
_ALIKE = 0.85
"""A child counts for this much less for each sibling that cuts the same column the same way."""
_WAITING = -np.inf
"""The tie-break of a rule that has been in hand before."""
_LENIENCE = 1 - 1e-9
"""Keeps rounding error from screening out what the test would pass."""
_LONG_SHOT = 3.0
"""Pairs that must stand out by themselves are taken this much later."""


@by_reference
class EarnedRules(NamedTuple):
    judge: Judge
    by_rank: Ints
    """The attributes, from the strongest down."""
    shapes: Bits
    """For each attribute a key of its column and direction. Their sum is a rule's *shape*."""
    taken_shapes: Bits
    hopeless: Bits
    open: Ints
    merits: Floats
    """Of the children that are listed in `open`."""
    estimates: Floats
    """Of the child with each attribute."""
    probe: Tally


@implements(expand, EarnedRules)
def grow(
    method: EarnedRules, task: Task, queue: Queue, front: Front, tally: Tally, entry: Entry
) -> None:
    space, goal, judge = task.space, task.goal, method.judge
    if not is_promising(front, entry.estimate, entry.delta):
        return
    length = 0
    for attribute in method.by_rank:
        if has(task.chosen, attribute):
            judge.rule[length] = attribute
            length += 1
    take_up(space, judge, length)
    has_passed = entry.tie_break == _WAITING and length > 1
    earned = has_passed or is_earned(goal, judge, length)
    if not earned and length > 1:
        return
    copy(tally.extent, judge.extents[-2])
    estimate, cap = entry.estimate, entry.delta
    if length and goal.measure >= SHARP_SHIFT:
        estimate = best_prefix(space, goal, tally.extent)
        tally.work[0] += 2 * len(tally.extent)
        if not is_promising(front, estimate, cap):
            return
    node = _count(method, task, front, tally, entry, earned)

    is_long_shot = length == 1 and not earned and entry.tie_break != _WAITING
    priority = entry.priority - _LONG_SHOT * (is_long_shot and entry.priority <= 0)
    may_peel = not front.best_only and length + 1 < goal.max_conditions
    while length < goal.max_conditions and cap >= queue.counters[THETA]:
        parent = Entry(priority, 0.0, estimate, cap, length)
        n_open = _list_children(method, task, front, tally, node, parent)
        if not may_peel or n_open < WORTH_PEELING or not bar(front, 1):
            _hand_out(method, task, queue, tally, node, parent, n_open)
            return
        cap = peel(task, front, tally, method.probe, task.excluded[:0], node, cap, 0)
        may_peel = False


@subkernel
def _count(
    method: EarnedRules, task: Task, front: Front, tally: Tally, entry: Entry, earned: bool
) -> Node:
    """Count the attributes against the rule in hand, and register it if it belongs on the front."""
    is_new, to_beat = entry.tie_break != _WAITING, bar(front, entry.delta)
    shape, may_register = np.uint64(0), earned and entry.tie_break > to_beat
    for place in range(entry.depth):
        shape += method.shapes[method.judge.rule[place]]
    for taken in method.taken_shapes:
        may_register &= bool(taken != shape)
    may_register = may_register and may_be_listed(method.judge, entry.depth)
    # Where Δ is not needed, the attributes that cannot be added need no count.
    cap = entry.delta if may_register or not front.best_only else 0
    skipped = task.excluded[: len(task.excluded) * (is_new and not cap)]
    node = count(task.space, task.goal, tally, skipped, cap, to_beat)
    for word in range(len(task.excluded) * is_new):
        task.excluded[word] = 0
    quality = quality_over_bar(task, front, tally, node) if may_register else 0.0
    if quality:
        insert(front, tally, node, quality, task.chosen)
    return node


@subkernel
def _list_children(
    method: EarnedRules, task: Task, front: Front, tally: Tally, node: Node, parent: Entry
) -> int:
    """The conditions worth adding. Beyond the first, each is screened by its plain z."""
    goal, judge, length = task.goal, method.judge, parent.depth
    needed, room = judge.demands.needed, goal.max_conditions - length - 1
    own, whole = moments_of(judge, -2), moments_of(judge, -1)
    to_rise = RISE * score_of_sum(goal, node.size, own.first) * _LENIENCE
    is_screened, to_beat = length > 0 and judge.counts_decide, bar(front, parent.delta)
    if length == 1 and needs_narrowing(goal, judge, -2):
        to_rise, is_screened = 0.0, is_screened and not len(judge.target.values)
    must_stand_out = length == 1 and not is_earned_alone(goal, judge, -2)
    for_first = needed[0, judge.rule[0]] - judge.demands.pair_discount if must_stand_out else 0.0
    strongest = judge.demands.ranks[judge.rule[length - 1]] + 1 if length else 0
    n_open = most_removed = 0
    for word in range(len(method.hopeless)):
        method.hopeless[word] = ~np.uint64(0)
    tally.work[0] += work.BOUNDING * (len(tally.loss) - strongest)
    for rank in range(len(tally.loss) - 1, strongest - 1, -1):
        attribute = method.by_rank[rank]
        size, gain = node.size - tally.loss[attribute], node.gain - tally.gain_lost[attribute]
        if not goal.min_size <= size < node.size or optimistic_estimate(goal, gain, 0) <= to_beat:
            continue
        flip(method.hopeless, attribute)
        harm = node.harm - tally.harm_lost[attribute]
        least_harm = max(harm - room * most_removed, 0)
        most_removed = max(most_removed, tally.harm_lost[attribute])
        total = (gain - harm) * goal.unit if goal.unit else float(gain)
        if is_screened and not (
            may_reach(_squared_z(own, size, total), needed[length, attribute])
            and (
                not must_stand_out
                or may_reach(_squared_z(whole, size, total), for_first + needed[0, attribute])
            )
        ):
            continue
        merit = score(goal, size, gain, harm)
        estimate = optimistic_estimate(goal, gain, least_harm) if room else merit
        is_open = estimate > to_beat and not has(task.excluded, attribute)
        for place in range(length):  # Two sets of one column, or a run and a cut, are hard to read.
            one, other = method.shapes[judge.rule[place]], method.shapes[attribute]
            is_open &= one ^ other > np.uint64(SIDES) or not one & other & np.uint64(SIDES)
        if (
            is_open
            and (merit > to_rise or not length)
            and (room or not _is_too_fragile(task, tally, attribute, least_delta(front, merit)))
        ):
            method.open[n_open], method.merits[n_open] = attribute, max(merit, 0.0)
            method.estimates[attribute] = min(estimate, parent.estimate)
            n_open += 1
    return n_open


@subkernel
def _squared_z(whole: Moments, size: int, total: float) -> float:
    """Of some of these rows against the others; below zero if they are lower."""
    mean = whole.first / whole.mass
    excess, variance = total - size * mean, (whole.second / whole.mass - mean * mean) * _LENIENCE
    return excess * abs(excess) * whole.mass / max(variance * size * (whole.mass - size), 1e-300)


@subkernel
def _is_too_fragile(task: Task, tally: Tally, attribute: int, floor: int) -> bool:
    """Whether the child with this attribute has a Δ below the floor, as its parent shows."""
    columns = task.space.columns
    for other in range(len(tally.loss) if floor > 1 else 0):
        if 0 < tally.loss[other] < floor:
            tally.work[0] += work.pass_over(len(tally.extent))
            if escapes(tally.extent, columns[attribute], columns[other]):
                return True
    return False


@subkernel
def _hand_out(
    method: EarnedRules,
    task: Task,
    queue: Queue,
    tally: Tally,
    node: Node,
    parent: Entry,
    n_open: int,
) -> None:
    open_, merits, excluded = method.open, method.merits, method.probe.chosen
    free = queue.memory_limit - queue.counters[SIZE]
    is_deep = parent.priority > 0 or 2 * free <= queue.memory_limit
    before = 1 + shared(task.excluded, task.excluded)
    most = max(min(free // 3, n_open if is_deep else _HANDFUL * before), 1)
    for handed in range(n_open):
        best = handed
        for place in range(handed, n_open if not is_deep or most < n_open else 0):
            best = place if merits[place] >= merits[best] else best
        attribute, open_[best], merits[best] = open_[best], open_[handed], merits[handed]
        priority = parent.priority - math.log(1 + handed / before)
        priority = float(queue.counters[STEPS]) if is_deep else priority
        if handed == most:
            rest = Entry(priority, _WAITING, parent.estimate, parent.delta, parent.depth)
            push(queue, rest, task.chosen, task.excluded)
            return
        size, gain = node.size - tally.loss[attribute], node.gain - tally.gain_lost[attribute]
        merit = score(task.goal, size, gain, node.harm - tally.harm_lost[attribute])
        delta = min(parent.delta, size)
        if delta >= queue.counters[THETA]:
            copy(excluded, method.hopeless)
            for stronger in method.by_rank[: method.judge.demands.ranks[attribute]]:
                excluded[stronger >> 6] |= np.uint64(1) << np.uint64(stronger & 63)
            flip(task.chosen, attribute)
            child = Entry(priority, merit, method.estimates[attribute], delta, parent.depth + 1)
            push(queue, child, task.chosen, excluded)
            flip(task.chosen, attribute)
        flip(task.excluded, attribute)
        tally.work[0] += work.QUEUEING + len(tally.loss)
        for later in range(handed + 1, 0 if is_deep else n_open):
            if method.shapes[open_[later]] == method.shapes[attribute]:
                merits[later] *= _ALIKE
