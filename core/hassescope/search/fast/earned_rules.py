"""The search for the best rule that passes the test of evidence (kernels/earning.py).

An entry is a rule. Its excluded attributes are the conditions that have been tried on it, since a
rule hands out its children a few at a time and then waits in the queue again.

Rules are first taken by the product of their conditions' ranks among siblings, which finds the good
ones early. Once the queue is half full the search runs depth first, which needs little room.
"""

import math
from typing import NamedTuple

import numpy as np

from hassescope.base.bits import Bits, Floats, Ints
from hassescope.base.compiling import implements, subkernel
from hassescope.base.sets import copy, flip, has, shared
from hassescope.search.fast.bounds import WORTH_PEELING, escapes, peel
from hassescope.search.kernels import work
from hassescope.search.kernels.admission import Task, quality_over_bar
from hassescope.search.kernels.counting import Node, Tally, count
from hassescope.search.kernels.earning import Checks, Test, is_earned, moments_of, passes_checks
from hassescope.search.kernels.front import Front, bar, insert, least_delta
from hassescope.search.kernels.measures import EXPLAINED, optimistic_estimate, score, score_of_sum
from hassescope.search.kernels.queue import SIZE, STEPS, THETA, Entry, Queue, push
from hassescope.search.kernels.space import best_prefix
from hassescope.search.sofia import expand, is_promising

_HANDFUL = 6
_ALIKE = 0.85
"""A child counts for this much less for each sibling that cuts the same column the same way."""
_WAITING = -np.inf
"""The tie-break of a rule that has been in hand before."""


class EarnedRules(NamedTuple):
    test: Test
    checks: Checks
    least_z_squared: Floats
    """What `Test.needed` asks of the plain z."""
    shapes: Bits
    """For each attribute a key of its column and direction. Their sum is a rule's *shape*."""
    taken_shapes: Bits
    keys: Bits
    queued: Bits
    """A hash table of sums of `keys`, since a rule can grow from several others."""
    single_scores: Floats
    open: Ints
    merits: Floats
    probe: Tally


@implements(expand, EarnedRules)
def grow(
    method: EarnedRules, task: Task, queue: Queue, front: Front, tally: Tally, entry: Entry
) -> None:
    space, goal, test, length = task.space, task.goal, method.test, entry.depth
    if not is_promising(front, entry.estimate, entry.delta):
        return
    key = _spell_out(method, task.chosen)
    earned = is_earned(space, goal, test, length, tally.work)
    if not earned and length >= len(test.base_prices) - 1:
        return
    copy(tally.extent, test.extents[(1 << length) - 1])
    estimate, cap = entry.estimate, entry.delta
    if length and goal.measure == EXPLAINED:
        estimate = best_prefix(space, goal, tally.extent)
        tally.work[0] += work.BOUNDING * len(tally.extent)
        if not is_promising(front, estimate, cap):
            return
    node = count(space, goal, tally, task.excluded[:0], cap, bar(front, cap))
    if not length and entry.tie_break != _WAITING:
        for attribute in range(len(tally.loss)):
            size, gain = node.size - tally.loss[attribute], node.gain - tally.gain_lost[attribute]
            harm = node.harm - tally.harm_lost[attribute]
            method.single_scores[attribute] = score(goal, size, gain, harm)
    if earned and entry.tie_break != _WAITING:
        quality = quality_over_bar(task, front, tally, node)
        if (
            quality
            and _has_new_shape(method, length)
            and passes_checks(test, method.checks, length, tally.work)
        ):
            insert(front, tally, node, quality, task.chosen)

    n_open, may_peel = 0, not front.flat and length + 1 < goal.max_conditions
    while length < goal.max_conditions and cap >= queue.counters[THETA]:
        parent = Entry(entry.priority, 0.0, estimate, cap, length)
        n_open = _list_children(method, task, front, tally, node, parent, key, earned)
        if not may_peel or n_open < WORTH_PEELING or not bar(front, 1):
            _hand_out(method, task, queue, tally, node, parent, key, n_open)
            return
        cap = peel(task, front, tally, method.probe, task.excluded[:0], node, cap, 0)
        may_peel = False


@subkernel
def _spell_out(method: EarnedRules, chosen: Bits) -> np.uint64:
    """Put the rule under test, and return its key."""
    length, key = 0, np.uint64(0)
    for attribute in range(len(method.keys)):
        if has(chosen, attribute):
            method.test.rule[length] = attribute
            length, key = length + 1, key + method.keys[attribute]
    return key


@subkernel
def _has_new_shape(method: EarnedRules, length: int) -> bool:
    shape, is_new = np.uint64(0), True
    for place in range(length):
        shape += method.shapes[method.test.rule[place]]
    for pick in range(len(method.taken_shapes)):
        is_new &= method.taken_shapes[pick] != shape
    return is_new


@subkernel
def _list_children(
    method: EarnedRules,
    task: Task,
    front: Front,
    tally: Tally,
    node: Node,
    parent: Entry,
    key: np.uint64,
    earned: bool,
) -> int:
    """The conditions worth adding. One that must be earned at once is screened by its plain z.

    A rule that is not earned only gets conditions that are weaker on their own than its own are.
    That makes each such rule once, and puts the screen where it rejects most.
    """
    goal, test, length = task.goal, method.test, parent.depth
    own = moments_of(test, (1 << length) - 1)
    mean = own.first / own.mass
    variance = (own.second / own.mass - mean * mean) * (1 - 1e-9)
    to_rise = test.least_rise * score_of_sum(goal, node.size, own.first) * (1 - 1e-9)
    is_screened = length + 2 >= len(test.base_prices)
    weakest, to_beat, n_open = np.inf, bar(front, parent.delta), 0
    for place in range(0 if earned else length):
        weakest = min(weakest, method.single_scores[test.rule[place]])
    tally.work[0] += work.BOUNDING * len(tally.loss)
    for attribute in range(len(tally.loss)):
        size, gain = node.size - tally.loss[attribute], node.gain - tally.gain_lost[attribute]
        harm = node.harm - tally.harm_lost[attribute]
        excess = ((gain - harm) * goal.unit if goal.unit else gain) - size * mean
        spread = variance * size * tally.loss[attribute] / node.size
        if (
            size < goal.min_size
            or size == node.size
            or (is_screened and excess * abs(excess) < method.least_z_squared[length, attribute] * spread)
            or has(task.excluded, attribute)
        ):
            continue
        merit = score(goal, size, gain, harm)
        if (is_screened and merit <= to_rise) or method.single_scores[attribute] > weakest:
            continue
        is_last = length + 1 == goal.max_conditions
        child = key + method.keys[attribute]
        if (
            (merit if is_last else optimistic_estimate(goal, gain, 0)) > to_beat
            and method.queued[child & np.uint64(len(method.queued) - 1)] != child
            and not (is_last and _is_too_fragile(task, tally, attribute, least_delta(front, merit)))
        ):
            method.open[n_open], method.merits[n_open] = attribute, max(merit, 0.0)
            n_open += 1
    return n_open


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
    key: np.uint64,
    n_open: int,
) -> None:
    goal, open_, merits, depth = task.goal, method.open, method.merits, parent.depth + 1
    free = queue.memory_limit - queue.counters[SIZE]
    is_deep = parent.priority > 0 or 2 * free <= queue.memory_limit
    most, before = max(min(free // 3, n_open if is_deep else _HANDFUL), 1), 1
    before += shared(task.excluded, task.excluded)
    for handed in range(n_open):
        if not is_deep or most < n_open:
            _bring_best_forward(open_[handed:n_open], merits[handed:n_open])
        attribute, priority = open_[handed], parent.priority - math.log(1 + handed / before)
        priority = float(queue.counters[STEPS]) if is_deep else priority
        if handed == most:
            rest = Entry(priority, _WAITING, parent.estimate, parent.delta, parent.depth)
            push(queue, rest, task.chosen, task.excluded)
            return
        size, gain = node.size - tally.loss[attribute], node.gain - tally.gain_lost[attribute]
        merit = score(goal, size, gain, node.harm - tally.harm_lost[attribute])
        estimate = merit if depth == goal.max_conditions else optimistic_estimate(goal, gain, 0)
        child = Entry(
            priority, merit, min(estimate, parent.estimate), min(parent.delta, size), depth
        )
        if child.delta >= queue.counters[THETA]:
            flip(task.chosen, attribute)
            push(queue, child, task.chosen, task.rule)
            flip(task.chosen, attribute)
        flip(task.excluded, attribute)
        child_key = key + method.keys[attribute]
        method.queued[child_key & np.uint64(len(method.queued) - 1)] = child_key
        tally.work[0] += work.QUEUEING
        for later in range(handed + 1, 0 if is_deep else n_open):
            if method.shapes[open_[later]] == method.shapes[attribute]:
                merits[later] *= _ALIKE


@subkernel
def _bring_best_forward(attributes: Ints, merits: Floats) -> None:
    best = 0
    for place in range(len(merits)):
        if merits[place] > merits[best]:
            best = place
    attributes[0], attributes[best] = attributes[best], attributes[0]
    merits[0], merits[best] = merits[best], merits[0]
