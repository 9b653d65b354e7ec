"""One step of the default search, which counts all attributes at once before it branches.

An attribute is *open* if the entry has neither chosen nor excluded it. A descendant matters only
if its Δ lies between a *floor* and a *cap*, and the two close in on each other:

- An excluded attribute caps Δ at the rows it would take. A lower cap is a higher bar, which
  excludes more attributes.
- The estimate beats the bar only from some Δ up: the floor. Every attribute that would take fewer
  rows than that is *forced* into the intent, which lowers the estimate.

Under a small limit on conditions, entries are rules and not concepts (`Task.by_rules`). There,
"excluded" only means "not in the rule", and caps nothing.
"""

from typing import NamedTuple

import numpy as np

from hassescope.bits import Bits, Ints, lowest_bit, subkernel
from hassescope.search.admission import Task, offer
from hassescope.search.diversity import Outlook, may_add, survey
from hassescope.search.front import Front, bar, end_of_step, least_delta
from hassescope.search.goal import optimistic_estimate, score
from hassescope.search.queue import SIZE, THETA, Entry, Queue, push
from hassescope.search.space import (
    ONE,
    ROW_BITS,
    ROW_MASK,
    Node,
    Space,
    Tally,
    copy,
    count,
    flip,
    has,
    intersect,
    totals,
    weigh,
)

_WORTH_PEELING = 8
"""With fewer open attributes, a lower cap saves less than it costs to find."""
_HEADROOM = 24
"""Entries kept free for the deepest levels of a depth-first search."""


class Scratch(NamedTuple):
    chosen: Bits
    excluded: Bits
    capping: Bits
    """`excluded` itself, or an empty set if entries are rules."""
    open: Ints
    least_harm: Ints
    rule_extent: Bits
    probe: Tally
    outlook: Outlook


class Bounds(NamedTuple):
    """What holds for all descendants that matter."""

    n_open: int
    cap: int
    unavoidable: int
    """Harm that no open attribute removes (Nijssen, Guns and De Raedt 2009)."""


@subkernel
def look_ahead(
    task: Task, queue: Queue, front: Front, tally: Tally, scratch: Scratch, entry: Entry, step: int
) -> None:
    """Register the entry, whose extent is in `tally`, and queue its promising children."""
    space, goal = task.space, task.goal
    room = goal.max_conditions - entry.depth if task.by_rules else len(tally.loss)
    cap, floor = entry.delta, max(queue.counters[THETA], least_delta(front, entry.estimate))
    is_forced = is_peeled = False
    while True:
        node = count(space, goal, tally, scratch.capping, cap, bar(front, cap))
        if node.cap and not (task.by_rules and is_forced):
            offer(task, front, tally, node)
        cap = min(cap, node.cap)
        if cap < floor or room == 0 or node.size < goal.min_size:
            return
        if task.by_rules and not is_forced:
            copy(scratch.rule_extent, tally.extent)
            _exclude_implied(tally.loss, scratch.excluded)
        floor = max(floor, least_delta(front, optimistic_estimate(goal, node.gain, 0)))
        bounds = Bounds(_list_open(task, tally, scratch) if node.delta >= floor else 0, cap, 0)
        while floor <= min(cap, node.delta):
            bounds = _narrow(task, front, tally, scratch, node, bounds, room, floor)
            if bounds.n_open == 0:
                return
            estimate = optimistic_estimate(goal, node.gain, bounds.unavoidable)
            cap, floor = bounds.cap, max(floor, least_delta(front, estimate))
            if floor > min(cap, node.delta):
                break
            if is_peeled or bounds.n_open < _WORTH_PEELING:
                parent = Entry(float(step), 0.0, estimate, cap, entry.depth)
                _branch(
                    task, queue, front, tally, scratch, node, parent, bounds.n_open, room, floor
                )
                return
            is_peeled = True
            cap = _peel(task, front, tally, scratch, node, bounds)
            bounds = Bounds(bounds.n_open, cap, bounds.unavoidable)
        if cap < floor:
            return
        _force(space, tally, tally.loss, floor)
        is_forced = True


@subkernel
def _exclude_implied(loss: Ints, excluded: Bits) -> None:
    for attribute in range(len(loss)):
        if loss[attribute] == 0 and not has(excluded, attribute):
            flip(excluded, attribute)


@subkernel
def _list_open(task: Task, tally: Tally, scratch: Scratch) -> int:
    n_open = 0
    for word in range(len(scratch.excluded)):
        left = ~scratch.excluded[word]
        while left and 64 * word + lowest_bit(left) < len(tally.loss):
            attribute = 64 * word + lowest_bit(left)
            scratch.open[n_open] = attribute
            # A forced attribute takes nothing any more, but a rule may still need it.
            n_open += task.by_rules or tally.loss[attribute] > 0
            left &= left - ONE
    return n_open


@subkernel
def _force(space: Space, tally: Tally, loss: Ints, floor: int) -> None:
    for attribute in range(len(loss)):
        if 0 < loss[attribute] < floor:
            flip(tally.chosen, attribute)
            intersect(tally.extent, space.columns[attribute])


@subkernel
def _narrow(
    task: Task,
    front: Front,
    tally: Tally,
    scratch: Scratch,
    node: Node,
    bounds: Bounds,
    room: int,
    floor: int,
) -> Bounds:
    """Exclude the open attributes that cannot reach the front, until nothing changes."""
    space, goal, columns = task.space, task.goal, task.space.columns
    n_open, cap, unavoidable = bounds
    least_size, most_removed, is_first = max(floor, goal.min_size), node.harm, True
    has_picks, new_rows, new_harm = len(task.picks.sizes) > 0, scratch.outlook.child, 0
    if has_picks:
        copy(new_rows, tally.extent)
        intersect(new_rows, task.picks.uncovered)
    while True:
        to_beat, kept, removable = bar(front, cap), 0, 0
        tally.work[0] += n_open * (6 + has_picks * space.gain_words // 6)
        for attribute in scratch.open[:n_open]:
            loss, removed = tally.loss[attribute], tally.harm_lost[attribute]
            gain = node.gain - tally.gain_lost[attribute]
            harm = node.harm - removed - (room - 1) * most_removed
            if (
                node.size - loss < least_size
                or optimistic_estimate(goal, gain, unavoidable) <= to_beat
                or (has_picks and not may_add(space, goal, new_rows, columns[attribute], new_harm))
            ):
                flip(scratch.excluded, attribute)
                cap = min(cap, loss)
            elif task.by_rules and optimistic_estimate(goal, gain, max(harm, 0)) <= to_beat:
                flip(scratch.excluded, attribute)
            else:
                scratch.open[kept] = attribute
                kept += 1
                removable = max(removable, removed)
        if kept == 0 or cap < floor or (kept == n_open and not is_first):
            return Bounds(kept, cap, unavoidable)
        n_open, most_removed, is_first = kept, removable, False
        _accumulate_harm(task.space, tally, scratch, node, n_open, room)
        unavoidable = max(unavoidable, scratch.least_harm[n_open - 1])
        if has_picks and room > 1:
            new_harm = totals(space, new_rows, scratch.probe.extent)[2]


@subkernel
def _accumulate_harm(
    space: Space, tally: Tally, scratch: Scratch, node: Node, n_open: int, room: int
) -> None:
    """For each i, the least harm that `room` of the first i + 1 open attributes can leave."""
    core = scratch.probe.extent
    start, stop = space.gain_words, len(core)
    harm, most_removed = node.harm if room > 1 else 0, 0
    copy(core[start:], tally.extent[start:])
    for place in range(n_open):
        attribute = scratch.open[place]
        if harm:
            intersect(core[start:], space.columns[attribute, start:])
            harm = weigh(space.weights, core, core, start, stop) >> ROW_BITS
            tally.work[0] += 6 + (stop - start) // 4
        most_removed = max(most_removed, tally.harm_lost[attribute])
        scratch.least_harm[place] = max(harm, node.harm - room * most_removed)


@subkernel
def _peel(
    task: Task, front: Front, tally: Tally, scratch: Scratch, node: Node, bounds: Bounds
) -> int:
    """A lower cap: ask for ever more Δ, forcing what that needs, until nothing promising is left.

    The concepts on the way are the largest of their Δ, and often belong to the front.
    """
    probe, loss, cap = scratch.probe, tally.loss, bounds.cap
    copy(probe.extent, tally.extent)
    reached = wanted = node.delta
    while True:
        if node.delta >= wanted:
            reached = end_of_step(front, node.delta)
        estimate = optimistic_estimate(task.goal, node.gain, bounds.unavoidable)
        wanted = max(wanted, reached + 1, least_delta(front, estimate))
        if wanted > min(cap, node.cap):
            return min(cap, reached)
        if node.delta < wanted:
            _force(task.space, probe, loss, wanted)
            node = count(task.space, task.goal, probe, scratch.capping, cap, bar(front, cap))
            loss = probe.loss
            if node.cap and not task.by_rules:
                offer(task, front, probe, node)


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


@subkernel
def _branch(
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
    _accumulate_harm(task.space, tally, scratch, node, n_open, room)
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
