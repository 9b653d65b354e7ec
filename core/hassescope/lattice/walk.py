"""The one enumeration: a depth-first walk that meets each concept with Δ ≥ θ once.

It is Close-by-One (Kuznetsov 1993) with the pruning of θ-Σοφια in place of the canonicity test.
At a concept, each attribute that splits the extent is *open* (a descendant may add it) or
*excluded* (none will). The excluded ones are the paper's projection: if the extent loses fewer
than θ objects to one of them, so does every subset of it, and the branch is dropped. With θ = 1
that is the canonicity test.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hassescope.base.bits import Bits, Ints, pack, popcount, unpack, words_for
from hassescope.base.compiling import inlined, kernel
from hassescope.model.context import Context

Indices = NDArray[np.uint32]

_SLICE = 20_000_000
"""Word operations between two returns to Python: some tens of milliseconds."""


class Batch(NamedTuple):
    intents: Bits
    sizes: Ints
    deltas: Ints


class Path(NamedTuple):
    """The concepts from the top down to the present one. Each array has a row a depth."""

    intents: Bits
    sizes: Ints
    words: Bits
    """The extent's non-zero words, …"""
    places: Indices
    """… where they stand in a column, …"""
    n_words: Ints
    attributes: Indices
    """The attributes that split the extent, the excluded ones and then the open ones, …"""
    supports: Indices
    """… and how many of its objects have each."""
    n_attributes: Ints
    n_excluded: Ints
    spread: Bits
    """The extent that is being counted, with its empty words too."""


class Walk:
    """A walk in slices, between which θ may be raised."""

    def __init__(self, context: Context, min_size: int = 1) -> None:
        self._context = context
        self._min_size = min_size
        self._columns = context.select(like_objects_adjacent(context)).columns
        depths = min(context.n_objects, context.n_attributes) + 2
        width, height = context.n_attributes, words_for(context.n_objects)
        self._path = Path(
            intents=np.empty((depths, words_for(width)), np.uint64),
            sizes=np.empty(depths, np.int64),
            words=np.empty((depths, height), np.uint64),
            places=np.empty((depths, height), np.uint32),
            n_words=np.empty(depths, np.int64),
            attributes=np.empty((depths, width), np.uint32),
            supports=np.empty((depths, width), np.uint32),
            n_attributes=np.empty(depths, np.int64),
            n_excluded=np.empty(depths, np.int64),
            spread=np.empty(height, np.uint64),
        )
        self._depth = -1

    @property
    def finished(self) -> bool:
        return self._depth < 0

    def start(self) -> Batch:
        """Stand at the top concept, and return it whatever its Δ."""
        path, size, supports = self._path, self._context.n_objects, self._context.supports
        rising = np.argsort(supports, kind="stable")
        splitting = rising[(supports[rising] > 0) & (supports[rising] < size)]
        path.intents[0], path.sizes[0] = pack(supports == size), size
        path.words[0] = self._context.everything
        path.places[0] = np.arange(words_for(size))
        path.n_words[0] = words_for(size)
        path.attributes[0, : len(splitting)] = splitting
        path.supports[0, : len(splitting)] = supports[splitting]
        path.n_attributes[0], path.n_excluded[0] = len(splitting), 0
        self._depth = 0
        delta = size - supports[splitting].max(initial=0)
        return Batch(path.intents[:1].copy(), np.array([size]), np.array([delta]))

    def advance(self, theta: int, most: int) -> Batch:
        """The next concepts with Δ ≥ θ: at most `most`, and none if the slice ends first."""
        intents = np.empty((most, self._path.intents.shape[1]), np.uint64)
        batch = Batch(intents, np.empty(most, np.int64), np.empty(most, np.int64))
        found, self._depth = _advance(
            self._columns, self._path, self._depth, theta, max(theta, self._min_size), batch
        )
        # A view would keep the unused room alive.
        return Batch(
            intents[:found].copy(), batch.sizes[:found].copy(), batch.deltas[:found].copy()
        )


def like_objects_adjacent(context: Context) -> Ints:
    """An order of the objects in which an extent fills few words."""
    count = context.n_objects
    key = np.zeros(count, np.uint64)
    for attribute in np.argsort(np.abs(2 * context.supports - count), kind="stable")[:64]:
        key += key
        key += unpack(context.columns[attribute], count)
    return np.argsort(key)


@kernel
def _advance(
    columns: Bits, path: Path, depth: int, theta: int, min_size: int, batch: Batch
) -> tuple[int, int]:
    found = work = 0
    while depth >= 0 and found < len(batch.sizes) and work < _SLICE:
        first, last = path.n_excluded[depth], path.n_attributes[depth] - 1
        if first > last:
            depth -= 1
            continue
        # An attribute that loses fewer than θ objects is in every stable concept below.
        forced = path.sizes[depth] - path.supports[depth, last] < theta
        chosen = last if forced else first
        path.n_excluded[depth] = chosen + 1
        if path.supports[depth, chosen] < min_size:
            continue
        work += path.n_words[depth] + (last + 1) * (path.n_words[depth] + 4)
        _intersect(columns, path, depth, chosen)
        if not _count_supports(columns, path, depth, first, theta):
            continue
        depth += 1
        delta = _close(path, depth, first)
        _sort_open(path, depth)
        if delta >= theta:
            for word in range(path.intents.shape[1]):
                batch.intents[found, word] = path.intents[depth, word]
            batch.sizes[found], batch.deltas[found] = path.sizes[depth], delta
            found += 1
    return found, depth


@inlined
def _intersect(columns: Bits, path: Path, depth: int, chosen: int) -> None:
    """Write, one row down, the part of the extent that has the chosen attribute."""
    attribute = path.attributes[depth, chosen]
    kept = np.uint64(0)
    for number in range(path.n_words[depth]):
        place = path.places[depth, number]
        word = path.words[depth, number] & columns[attribute, place]
        path.words[depth + 1, kept], path.places[depth + 1, kept] = word, place
        kept += np.uint64(word != 0)
    path.n_words[depth + 1], path.sizes[depth + 1] = kept, path.supports[depth, chosen]


@inlined
def _count_supports(columns: Bits, path: Path, depth: int, n_excluded: int, theta: int) -> bool:
    """Count the attributes in the extent one row down, unless one drops it.

    One that loses fewer than θ objects does, if it is excluded or keeps fewer than θ. The commonest
    are the likeliest to do that, and they stand last among their kind. So the last few open ones go
    first, and then the excluded ones from their end.
    """
    child = depth + 1
    is_spread = _spread_out(path, child)
    count = path.n_attributes[depth]
    # An open attribute can drop only an extent of fewer than 2θ - 1 objects.
    n_early = (count - n_excluded) // 8 if path.sizes[child] < 2 * theta - 1 else 0
    for step in range(-n_early, count - n_early):
        is_excluded = 0 <= step < n_excluded
        position = np.uint64(n_excluded - 1 - step if is_excluded else step + count * (step < 0))
        attribute, support = path.attributes[depth, position], 0
        if is_spread:
            for place in range(len(path.spread)):
                support += popcount(path.spread[place] & columns[attribute, place])
        else:
            for number in range(path.n_words[child]):
                place = path.places[child, number]
                support += popcount(path.words[child, number] & columns[attribute, place])
        if path.sizes[child] - support < theta and (is_excluded or support < theta):
            return False
        path.supports[child, position] = support
    return True


@inlined
def _spread_out(path: Path, depth: int) -> bool:
    """Write out an extent that fills many of its words: a loop over all of them vectorises."""
    if path.n_words[depth] < 16 + len(path.spread) // 5:
        return False
    for place in range(len(path.spread)):
        path.spread[place] = 0
    for number in range(path.n_words[depth]):
        path.spread[path.places[depth, number]] = path.words[depth, number]
    return True


@inlined
def _close(path: Path, depth: int, n_excluded: int) -> int:
    """Part the counted attributes into the intent and those that split the extent. Return Δ."""
    size = path.sizes[depth]
    for word in range(path.intents.shape[1]):
        path.intents[depth, word] = path.intents[depth - 1, word]
    kept = largest = 0
    for position in range(path.n_attributes[depth - 1]):
        attribute, support = path.attributes[depth - 1, position], path.supports[depth, position]
        if position == n_excluded:
            path.n_excluded[depth] = kept
        if support == size:
            path.intents[depth, attribute >> 6] |= np.uint64(1) << np.uint64(attribute & 63)
        else:
            path.attributes[depth, kept], path.supports[depth, kept] = attribute, support
            kept += support > 0
            largest = max(largest, support)
    path.n_attributes[depth] = kept
    return int(size - largest)


@inlined
def _sort_open(path: Path, depth: int) -> None:
    """Shell sort by rising support: adding the rarest first leaves the fewest branches to drop."""
    attributes, supports, first = path.attributes, path.supports, path.n_excluded[depth]
    gap = path.n_attributes[depth] - first
    while gap > 1:
        gap = (gap + 3) // 4
        for position in range(first + gap, path.n_attributes[depth]):
            attribute, support = attributes[depth, position], supports[depth, position]
            while position - gap >= first and supports[depth, position - gap] > support:
                attributes[depth, position] = attributes[depth, position - gap]
                supports[depth, position] = supports[depth, position - gap]
                position -= gap
            attributes[depth, position], supports[depth, position] = attribute, support
