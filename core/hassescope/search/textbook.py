"""One step of SD-SOFIA as the paper has it: lines 4 to 14 of Algorithm 2.

Buzmakov, "Towards Polynomial Subgroup Discovery by means of FCA". Projection i keeps the first i
attributes. An entry's intent is those of them that it has not excluded.
"""

from typing import Any, NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

from hassescope.base.bits import Bits, Ints
from hassescope.base.compiling import subkernel
from hassescope.base.sets import flip, intersect, shared
from hassescope.model.settings import Order
from hassescope.search.admission import Task, offer
from hassescope.search.counting import Node, Tally, count
from hassescope.search.front import CHANGES, Front, bar
from hassescope.search.goal import optimistic_estimate
from hassescope.search.queue import THETA, Entry, Queue, push
from hassescope.search.space import totals

ORDERS: tuple[Order, ...] = get_args(Order)
BEST_ESTIMATE, DEEPEST, SHALLOWEST, LARGEST_EXTENT = range(len(ORDERS))

ABSENT, DUPLICATE, UNSTABLE, REGISTERED, DOMINATED, UNPROMISING, QUEUED = range(7)
NOTE = np.dtype(
    [("fate", np.int64), ("delta", np.int64), ("estimate", np.float64), ("bar", np.float64)]
)


class Textbook(NamedTuple):
    attributes: Ints
    """In the order in which the projections add them."""
    order: int
    notes: NDArray[Any]
    """What became of the last step's preimages: without the attribute, and with it."""


@subkernel
def preimages(
    task: Task,
    textbook: Textbook,
    queue: Queue,
    front: Front,
    seen: Front,
    tally: Tally,
    excluded: Bits,
    entry: Entry,
) -> None:
    """Carry the entry, whose extent is in `tally`, into the next projection."""
    space, goal, extent = task.space, task.goal, tally.extent
    attribute = textbook.attributes[entry.depth]
    projection = entry.depth + 1
    is_last = projection == len(textbook.attributes)
    size, gain, harm = totals(space, extent, extent)
    lost = size - shared(extent, space.columns[attribute])
    textbook.notes[0].fate = ABSENT

    for has_attribute in range(0 if lost else 1, 2):
        node = Node(size, gain, harm, 0, entry.delta)
        if lost:
            flip(excluded, attribute)
        if lost and has_attribute:
            flip(tally.chosen, attribute)
            intersect(extent, space.columns[attribute])
        if is_last or (lost and has_attribute):
            node = count(space, goal, tally, excluded, entry.delta, -np.inf)
            if node.cap:
                offer(task, seen, tally, node)
        delta = node.cap if has_attribute else min(node.cap, lost)

        note = textbook.notes[has_attribute]
        note.delta, note.bar = delta, bar(front, delta)
        note.estimate = optimistic_estimate(goal, node.gain, 0) * (node.size >= goal.min_size)
        if delta < queue.counters[THETA]:
            note.fate = UNSTABLE if delta else DUPLICATE
        elif is_last:
            changes = front.counters[CHANGES]
            offer(task, front, tally, node)
            note.fate = REGISTERED if front.counters[CHANGES] > changes else DOMINATED
        elif note.estimate <= note.bar:
            note.fate = UNPROMISING
        else:
            note.fate = QUEUED
            priority, tie_break = _rank(textbook.order, note.estimate, projection, node.size)
            preimage = Entry(priority, tie_break, note.estimate, delta, projection)
            push(queue, preimage, tally.chosen, excluded)


@subkernel
def _rank(order: int, estimate: float, projection: int, size: int) -> tuple[float, float]:
    if order == BEST_ESTIMATE:
        return estimate, float(projection)
    if order == LARGEST_EXTENT:
        return float(size), estimate
    return float(projection if order == DEEPEST else -projection), estimate
