"""How the look-ahead lowers the cap on Δ and the estimate of an entry's descendants."""

from typing import NamedTuple

from hassescope.base.bits import Bits, Ints, lowest_bit
from hassescope.base.compiling import subkernel
from hassescope.base.sets import ONE, copy, flip, has, intersect
from hassescope.search.admission import Task, offer
from hassescope.search.counting import SLICE, Node, Tally, count
from hassescope.search.diversity import Outlook, may_add
from hassescope.search.front import Front, bar, end_of_step, least_delta
from hassescope.search.goal import optimistic_estimate
from hassescope.search.space import ROW_BITS, Space, totals, weigh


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
def exclude_implied(loss: Ints, excluded: Bits) -> None:
    for attribute in range(len(loss)):
        if loss[attribute] == 0 and not has(excluded, attribute):
            flip(excluded, attribute)


@subkernel
def list_open(task: Task, tally: Tally, scratch: Scratch) -> int:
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
def force(space: Space, tally: Tally, loss: Ints, floor: int) -> None:
    for attribute in range(len(loss)):
        if 0 < loss[attribute] < floor:
            flip(tally.chosen, attribute)
            intersect(tally.extent, space.columns[attribute])


@subkernel
def narrow(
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
        accumulate_harm(task.space, tally, scratch, node, n_open, room)
        unavoidable = max(unavoidable, scratch.least_harm[n_open - 1])
        if has_picks and room > 1:
            new_harm = totals(space, new_rows, scratch.probe.extent)[2]


@subkernel
def accumulate_harm(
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
def peel(
    task: Task, front: Front, tally: Tally, scratch: Scratch, node: Node, bounds: Bounds
) -> int:
    """A lower cap: ask for ever more Δ, forcing what that needs, until nothing promising is left.

    The concepts on the way are the largest of their Δ, and often belong to the front.
    """
    probe, loss, cap = scratch.probe, tally.loss, bounds.cap
    copy(probe.extent, tally.extent)
    reached = wanted = node.delta
    last_work = tally.work[0] + 2 * SLICE
    while tally.work[0] < last_work:
        if node.delta >= wanted:
            reached = end_of_step(front, node.delta)
        estimate = optimistic_estimate(task.goal, node.gain, bounds.unavoidable)
        wanted = max(wanted, reached + 1, least_delta(front, estimate))
        if wanted > min(cap, node.cap):
            return min(cap, reached)
        if node.delta < wanted:
            force(task.space, probe, loss, wanted)
            node = count(task.space, task.goal, probe, scratch.capping, cap, bar(front, cap))
            loss = probe.loss
            if node.cap and not task.by_rules:
                offer(task, front, probe, node)
    return cap
