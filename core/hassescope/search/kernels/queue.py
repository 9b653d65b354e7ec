"""The queue of SD-SOFIA: a heap of entries, each with its chosen and excluded attributes."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hassescope.base.bits import Bits, Ints
from hassescope.base.compiling import subkernel
from hassescope.base.references import by_reference
from hassescope.base.sets import copy
from hassescope.search.kernels.front import UNREACHABLE, Front, bar

ITEM = np.dtype(
    [
        ("priority", np.float64),
        ("tie_break", np.float64),
        ("estimate", np.float64),
        ("delta", np.int64),
        ("depth", np.int64),
        ("slot", np.int64),
    ]
)
SIZE, THETA, CHANGES_SEEN, STEPS, PEAK = range(5)
"""The counters. The third is the front's number of changes when the queue was last pruned."""


class Entry(NamedTuple):
    priority: float
    tie_break: float
    estimate: float
    delta: int
    """No concept that the entry leads to has a greater Δ."""
    depth: int
    """The projection's number in the paper's steps, else the number of conditions chosen."""


@by_reference
class Queue(NamedTuple):
    heap: NDArray[Any]
    """A binary max-heap. The items past its size hold the free slots."""
    chosen: Bits
    excluded: Bits
    counters: Ints
    memory_limit: int


def new_queue(attribute_words: int, memory_limit: int) -> Queue:
    nothing = np.empty((0, attribute_words), np.uint64)
    return Queue(np.empty(0, ITEM), nothing, nothing, np.array([0, 1, 0, 0, 0]), memory_limit)


@subkernel
def _entry(heap: NDArray[Any], place: int) -> Entry:
    item = heap[place]
    return Entry(item.priority, item.tie_break, item.estimate, item.delta, item.depth)


@subkernel
def _put(heap: NDArray[Any], place: int, entry: Entry, slot: int) -> None:
    item = heap[place]
    item.priority, item.tie_break, item.estimate, item.delta, item.depth = entry
    item.slot = slot


@subkernel
def _precedes(first: Entry, second: Entry) -> bool:
    if first.priority != second.priority:
        return first.priority > second.priority
    return first.tie_break > second.tie_break


@subkernel
def _sift_up(heap: NDArray[Any], place: int, entry: Entry, slot: int) -> None:
    while place and _precedes(entry, _entry(heap, (place - 1) >> 1)):
        heap[place] = heap[(place - 1) >> 1]
        place = (place - 1) >> 1
    _put(heap, place, entry, slot)


@subkernel
def push(queue: Queue, entry: Entry, chosen: Bits, excluded: Bits) -> None:
    size = queue.counters[SIZE]
    slot = queue.heap[size].slot
    copy(queue.chosen[slot], chosen)
    copy(queue.excluded[slot], excluded)
    _sift_up(queue.heap, size, entry, slot)
    queue.counters[SIZE] += 1


@subkernel
def pop(queue: Queue, chosen: Bits, excluded: Bits) -> Entry:
    """Take the first entry, and copy its attributes out."""
    heap = queue.heap
    first, freed = _entry(heap, 0), heap[0].slot
    copy(chosen, queue.chosen[freed])
    copy(excluded, queue.excluded[freed])
    size = queue.counters[SIZE] = queue.counters[SIZE] - 1
    place = 0
    while 2 * place + 1 < size:
        child = 2 * place + 1
        child += child + 1 < size and _precedes(_entry(heap, child + 1), _entry(heap, child))
        heap[place] = heap[child]
        place = child
    _sift_up(heap, place, _entry(heap, size), heap[size].slot)
    heap[size].slot = freed
    return first


@subkernel
def keep_promising(queue: Queue, front: Front) -> None:
    """Drop the entries that are not stable at θ, or cannot beat their bar."""
    heap, kept = queue.heap, 0
    for place in range(queue.counters[SIZE]):
        entry, slot = _entry(heap, place), heap[place].slot
        if entry.delta >= queue.counters[THETA] and entry.estimate > bar(front, entry.delta):
            heap[place].slot = heap[kept].slot
            _sift_up(heap, kept, entry, slot)
            kept += 1
    queue.counters[SIZE] = kept


@subkernel
def least_delta_queued(queue: Queue) -> int:
    least = UNREACHABLE
    for place in range(queue.counters[SIZE]):
        least = min(least, queue.heap[place].delta)
    return least
