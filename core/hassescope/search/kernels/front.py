"""The register of the best concepts.

It keeps each concept that fewer than k others match in both Δ and quality; with k = 1 that is
the Pareto front. With `best_only` it ignores Δ, and keeps the k best.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hassescope.base.bits import Bits, Floats, Ints
from hassescope.base.compiling import subkernel
from hassescope.base.references import by_reference
from hassescope.base.sets import copy
from hassescope.search.kernels.counting import Node, Tally, write_intent

UNREACHABLE = 1 << 40
"""More than any Δ."""

POINT = np.dtype(
    [
        ("level", np.int64),  # Its Δ, or with `best_only` the same for all.
        ("bar", np.float64),  # The k-th best quality up to here.
        ("quality", np.float64),
        ("delta", np.int64),
        ("size", np.int64),
        ("gain", np.int64),
    ]
)
SIZE, CHANGES = 0, 1


@by_reference
class Front(NamedTuple):
    points: NDArray[Any]
    """By falling level, then by falling quality."""
    intents: Bits
    rules: Bits
    """Each point's earned rule; empty sets if there is no test."""
    counters: Ints
    best: Floats
    """Room for k qualities."""
    best_only: bool


def new_front(attribute_words: int, k: int, best_only: bool) -> Front:
    intents = np.empty((0, attribute_words), np.uint64)
    return Front(
        np.empty(0, POINT), intents, intents, np.zeros(2, np.int64), np.empty(k), best_only
    )


def pareto_places(front: Front) -> Ints:
    """Where the points stand that beat all of greater Δ, by rising Δ."""
    qualities = front.points["quality"][: front.counters[SIZE]]
    best_so_far = np.maximum.accumulate(np.concatenate(([0.0], qualities)))
    return np.flatnonzero(qualities > best_so_far[:-1])[::-1]


@subkernel
def _reaching(points: NDArray[Any], size: int, delta: int) -> int:
    """How many points lie at this Δ or above."""
    low, high = 0, size
    while low < high:
        middle = (low + high) >> 1
        if points[middle].level >= delta:
            low = middle + 1
        else:
            high = middle
    return low


@subkernel
def bar(front: Front, delta: int) -> float:
    """The quality to beat at this Δ."""
    reaching = _reaching(front.points, front.counters[SIZE], delta)
    return float(front.points[reaching - 1].bar) if reaching else 0.0


@subkernel
def end_of_step(front: Front, delta: int) -> int:
    """A greater Δ with the same bar: that of the next point, or beyond the front a little more."""
    reaching = _reaching(front.points, front.counters[SIZE], delta)
    return int(front.points[reaching - 1].level) if reaching else delta + delta // 8


@subkernel
def least_delta(front: Front, quality: float) -> int:
    """The least Δ at which this quality would be registered."""
    if quality <= 0:
        return UNREACHABLE
    for place in range(front.counters[SIZE]):
        if front.points[place].bar >= quality:
            return int(front.points[place].level) + 1
    return 1


@subkernel
def insert(front: Front, tally: Tally, node: Node, quality: float, rule: Bits) -> bool:
    """Insert the concept that was just counted and beats its bar, unless it is there already."""
    points, size, intent = front.points, front.counters[SIZE], tally.intent
    write_intent(tally)
    level = UNREACHABLE if front.best_only else node.delta
    place = _reaching(points, size, level + 1)
    while place < size and points[place].level == level and points[place].quality >= quality:
        if points[place].quality == quality and _same(front.intents[place], intent):
            return False
        place += 1
    for later in range(size, place, -1):
        points[later] = points[later - 1]
        copy(front.intents[later], front.intents[later - 1])
        copy(front.rules[later], front.rules[later - 1])
    point = points[place]
    point.level, point.quality, point.delta = level, quality, node.delta
    point.size, point.gain = node.size, node.gain
    point.bar = points[place - 1].bar if place else 0.0
    copy(front.intents[place], intent)
    copy(front.rules[place], rule)
    front.counters[SIZE] += 1
    front.counters[CHANGES] += 1
    # Bars that lag are safe, and with a large k much cheaper.
    if front.counters[CHANGES] % (1 + len(front.best) // 8) == 0:
        _drop_dominated(front)
    return True


@subkernel
def _same(first: Bits, second: Bits) -> bool:
    differences = np.uint64(0)
    for word in range(len(first)):
        differences |= first[word] ^ second[word]
    return not differences


@subkernel
def _drop_dominated(front: Front) -> None:
    points, best, kept = front.points, front.best, 0
    for rank in range(len(best)):
        best[rank] = 0.0
    for place in range(front.counters[SIZE]):
        quality, rank = points[place].quality, len(best) - 1
        if quality > best[rank]:
            while rank and best[rank - 1] < quality:
                best[rank] = best[rank - 1]
                rank -= 1
            best[rank] = quality
            points[kept] = points[place]
            points[kept].bar = best[-1]
            copy(front.intents[kept], front.intents[place])
            copy(front.rules[kept], front.rules[place])
            kept += 1
    front.counters[SIZE] = kept
