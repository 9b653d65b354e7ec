"""The range of Δ in which an entry's descendants can still reach the front.

An attribute is *open* if the entry has neither chosen nor excluded it. A descendant matters only
if its Δ lies between a *floor* and a *cap*, and the two close in on each other:

- An attribute that no good descendant can have caps Δ at the rows it would take. A lower cap is a
  higher bar, which rules out more attributes.
- The estimate beats the bar only from some Δ up: the floor. Every attribute that would take fewer
  rows than that is *forced* into the intent, which lowers the estimate.
"""

from typing import NamedTuple

import numpy as np

from hassescope.base.bits import Bits, Ints, lowest_bit
from hassescope.base.compiling import subkernel
from hassescope.base.references import by_reference
from hassescope.base.sets import ONE, copy, flip, intersect
from hassescope.search.kernels import work
from hassescope.search.kernels.admission import Task, offer
from hassescope.search.kernels.counting import Node, Tally, count, force
from hassescope.search.kernels.front import Front, bar, end_of_step, least_delta
from hassescope.search.kernels.measures import ANY_LENGTH, optimistic_estimate
from hassescope.search.kernels.space import ROW_BITS, Space, weigh

WORTH_PEELING = 8
"""With fewer open attributes, a lower cap saves less than it costs to find."""


@by_reference
class Scratch(NamedTuple):
    capping: Bits
    """The attributes that no descendant's intent has: the excluded ones, or an empty set."""
    open: Ints
    least_harm: Ints
    probe: Tally


class Bounds(NamedTuple):
    """What holds for all descendants that matter. There are none if the cap is below the floor."""

    n_open: int
    floor: int
    cap: int
    unavoidable: int
    """Harm that no open attribute removes (Nijssen, Guns and De Raedt 2009)."""
    is_peeled: bool


@subkernel
def squeeze(
    task: Task, front: Front, tally: Tally, scratch: Scratch, node: Node, known: Bounds, room: int
) -> Bounds:
    """Tighten the bounds until they hold still, or until the floor passes the node's own Δ."""
    goal, is_peeled = task.goal, known.is_peeled
    floor = max(known.floor, least_delta(front, optimistic_estimate(goal, node.gain, 0)))
    cap = min(known.cap, node.cap) if node.size >= goal.min_size else 0
    n_open = _list_open(task, tally, scratch) if floor <= min(cap, node.delta) else 0
    unavoidable = 0
    while floor <= min(cap, node.delta):
        bounds = Bounds(n_open, floor, cap, unavoidable, is_peeled)
        n_open, cap, unavoidable = _narrow(task, front, tally, scratch, node, bounds, room)
        floor = max(floor, least_delta(front, optimistic_estimate(goal, node.gain, unavoidable)))
        if floor > min(cap, node.delta) or is_peeled or n_open < WORTH_PEELING:
            break
        cap = peel(task, front, tally, scratch.probe, scratch.capping, node, cap, unavoidable)
        is_peeled = True
    return Bounds(n_open, floor, cap, unavoidable, is_peeled)


@subkernel
def peel(
    task: Task,
    front: Front,
    tally: Tally,
    probe: Tally,
    capping: Bits,
    node: Node,
    cap: int,
    unavoidable: int,
) -> int:
    """A lower cap: ask for ever more Δ, forcing what that needs, until nothing promising is left.

    The concepts on the way are the largest of their Δ, and often belong to the front.
    """
    loss = tally.loss
    copy(probe.extent, tally.extent)
    reached = wanted = node.delta
    last_work = tally.work[0] + 2 * work.SLICE
    while tally.work[0] < last_work:
        if node.delta >= wanted:
            reached = end_of_step(front, node.delta)
        estimate = optimistic_estimate(task.goal, node.gain, unavoidable)
        wanted = max(wanted, reached + 1, least_delta(front, estimate))
        if wanted > min(cap, node.cap):
            return min(cap, reached)
        if node.delta < wanted:
            force(task.space, probe, loss, wanted)
            node = count(task.space, task.goal, probe, capping, cap, bar(front, cap))
            loss = probe.loss
            if node.cap and task.goal.max_conditions == ANY_LENGTH:
                offer(task, front, probe, node)
    return cap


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
            tally.work[0] += 2 * work.pass_over(stop - start)
        most_removed = max(most_removed, tally.harm_lost[attribute])
        scratch.least_harm[place] = max(harm, node.harm - room * most_removed)


@subkernel
def escapes(extent: Bits, column: Bits, other: Bits) -> bool:
    """Whether some row of the extent and the column lies outside the other set."""
    escaping = np.uint64(0)
    for word in range(len(extent)):
        escaping |= extent[word] & column[word] & ~other[word]
    return bool(escaping)


@subkernel
def _list_open(task: Task, tally: Tally, scratch: Scratch) -> int:
    """A forced attribute takes nothing any more. Unlike a concept, a rule may still need it."""
    n_open, least_loss = 0, min(len(scratch.capping), 1)
    for word in range(len(task.excluded)):
        left = ~task.excluded[word]
        while left and 64 * word + lowest_bit(left) < len(tally.loss):
            attribute = 64 * word + lowest_bit(left)
            scratch.open[n_open] = attribute
            n_open += tally.loss[attribute] >= least_loss
            left &= left - ONE
    return n_open


@subkernel
def _narrow(
    task: Task, front: Front, tally: Tally, scratch: Scratch, node: Node, bounds: Bounds, room: int
) -> tuple[int, int, int]:
    """Exclude the open attributes that cannot reach the front, until nothing changes.

    Returns the number left open, the cap and the unavoidable harm.
    """
    goal, (n_open, floor, cap, unavoidable, _) = task.goal, bounds
    least_size, most_removed, is_first = max(floor, goal.min_size), node.harm, True
    while True:
        to_beat, kept, removable = bar(front, cap), 0, 0
        tally.work[0] += n_open * work.BOUNDING
        for attribute in scratch.open[:n_open]:
            loss, removed = tally.loss[attribute], tally.harm_lost[attribute]
            gain = node.gain - tally.gain_lost[attribute]
            harm = node.harm - removed - (room - 1) * most_removed
            if (
                node.size - loss < least_size
                or optimistic_estimate(goal, gain, unavoidable) <= to_beat
            ):
                flip(task.excluded, attribute)
                cap = min(cap, loss)
            elif harm > unavoidable and optimistic_estimate(goal, gain, harm) <= to_beat:
                flip(task.excluded, attribute)
            else:
                scratch.open[kept] = attribute
                kept += 1
                removable = max(removable, removed)
        if kept == 0 or cap < floor or (kept == n_open and not is_first):
            return kept, cap if kept else 0, unavoidable
        n_open, most_removed, is_first = kept, removable, False
        accumulate_harm(task.space, tally, scratch, node, n_open, room)
        unavoidable = max(unavoidable, scratch.least_harm[n_open - 1])
