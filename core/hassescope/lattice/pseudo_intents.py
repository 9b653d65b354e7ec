"""The pseudo-intents of a context: the premises of its canonical basis.

As in LinCbO (Janostik, Konecny and Krajča 2021), Close-by-One visits in lectic order the sets
that respect the implications found so far. Each is an intent, or else the next premise.

LinCbO counts down what each premise lacks. Here an implication *watches* just one attribute that
its premise lacks, as a clause does in a SAT solver, and is looked at only when that one is added.
Going back up only removes attributes, so no watch has to be restored.
"""

from typing import NamedTuple

import numpy as np

from hassescope.base.bits import Bits, Ints, lowest_bit, pack, popcount, sizes, unpack, words_for
from hassescope.base.compiling import inlined, kernel
from hassescope.base.sets import ONE
from hassescope.lattice.walk import like_objects_adjacent
from hassescope.model.context import Context

_SLICE = 30_000_000
"""Word operations between two returns to Python."""
_NONE = -1


class Found(NamedTuple):
    """Implications, a row each."""

    premises: Bits
    closures: Bits
    supports: Ints


class Watches(NamedTuple):
    """For each attribute, a linked list of the implications that watch it."""

    first: Ints
    following: Ints
    pending: Bits
    """The attributes that were added, and whose lists are yet to be read."""
    work: Ints
    """One number: the word operations of this slice, most of which go to reading the lists."""


class Path(NamedTuple):
    """The intents from the top down to the present one. Each array has a row a depth."""

    intents: Bits
    added: Ints
    """The attribute that led here. Only later ones are tried, …"""
    tried: Ints
    """… from the last one down to this."""
    words: Bits
    """The extent's non-zero words, …"""
    places: Ints
    """… and where they stand in a column."""
    n_words: Ints


class PremiseWalk:
    """The walk, in slices. It leaves out the sets that fewer than `min_size` objects have."""

    def __init__(self, context: Context, min_size: int) -> None:
        width, height = context.n_attributes, words_for(context.n_objects)
        self._rarest_first = np.argsort(context.supports, kind="stable")
        ordered = context.select(like_objects_adjacent(context), self._rarest_first)
        self._columns, self._rows = ordered.columns, pack(ordered.cells)
        self._everything = pack(np.ones(width, np.bool_))
        self._min_size = min_size
        depths = min(context.n_objects, width) + 2
        top = pack(sizes(ordered.columns) == context.n_objects)
        self._path = path = Path(
            intents=np.empty((depths, len(top)), np.uint64),
            added=np.full(depths, _NONE),
            tried=np.full(depths, width),
            words=np.empty((depths, height), np.uint64),
            places=np.empty((depths, height), np.int64),
            n_words=np.full(depths, height),
        )
        path.intents[0], path.words[0], path.places[0] = top, context.everything, np.arange(height)
        self._found = Found(np.zeros_like(top)[None], top[None], np.array([context.n_objects]))
        self._watches = Watches(
            np.full(width, _NONE), np.full(1, _NONE), np.zeros_like(top), np.zeros(1, np.int64)
        )
        self._depth = 0 if context.n_objects >= min_size else -1
        self.n_implications = int(top.any() and not self.finished)
        self.n_intents, self.work = 1, 0

    @property
    def finished(self) -> bool:
        return self._depth < 0

    def advance(self) -> None:
        if self.n_implications == len(self._found.supports):
            self._found = Found(*map(_doubled, self._found))
            self._watches = self._watches._replace(following=_doubled(self._watches.following))
        self._depth, self.n_implications, n_intents, work = _advance(
            self._columns,
            self._rows,
            self._everything,
            self._min_size,
            self._path,
            self._depth,
            self._found,
            self.n_implications,
            self._watches,
        )
        self.n_intents += n_intents
        self.work += work

    def found(self) -> Found:
        """The implications so far, with the attributes in the context's own order."""
        premises, closures, supports = self._found
        count = self.n_implications
        back = np.argsort(self._rarest_first)
        return Found(
            pack(unpack(premises[:count], len(back)).take(back, axis=1)),
            pack(unpack(closures[:count], len(back)).take(back, axis=1)),
            supports[:count],
        )


def _doubled(array: np.ndarray) -> np.ndarray:
    return np.concatenate([array, array])


@kernel
def _advance(
    columns: Bits,
    rows: Bits,
    everything: Bits,
    min_size: int,
    path: Path,
    depth: int,
    found: Found,
    count: int,
    watches: Watches,
) -> tuple[int, int, int, int]:
    """One slice. Return the depth, the number of implications, the intents met, and the work."""
    n_intents, work = 0, watches.work
    work[0] = 0
    while depth >= 0 and count < len(found.supports) and work[0] < _SLICE:
        added = path.tried[depth] - 1
        if added == path.added[depth]:
            depth -= 1
            continue
        path.tried[depth] = added
        if path.intents[depth, added >> 6] & _bit(added):
            continue
        child = depth + 1
        for word in range(len(everything)):
            path.intents[child, word] = path.intents[depth, word]
        work[0] += 8 * len(everything)
        if not _add(path.intents, child, added, found, watches):
            continue
        work[0] += path.n_words[depth] + len(columns)
        size = _intersect(columns, path, depth, added)
        if size < min_size:
            continue
        if _close(columns, rows, everything, path, child, found, count):
            found.supports[count] = size
            watches.following[count], watches.first[added] = watches.first[added], count
            count += 1
            if not _add(path.intents, child, added, found, watches):
                continue
        path.added[child], path.tried[child] = added, len(columns)
        depth = child
        n_intents += 1
    return depth, count, n_intents, work[0]


@inlined
def _bit(attribute: int) -> np.uint64:
    return ONE << np.uint64(attribute & 63)


@inlined
def _first_outside(sets: Bits, row: int, others: Bits, other: int) -> int:
    """The first attribute of one set that another lacks."""
    for place in range(sets.shape[1]):
        word = sets[row, place] & ~others[other, place]
        if word:
            return 64 * place + lowest_bit(word)
    return _NONE


@inlined
def _add(intents: Bits, depth: int, added: int, found: Found, watches: Watches) -> bool:
    """Add an attribute and all that follows. Fail at an earlier one: that set was met before."""
    pending = watches.pending
    for word in range(len(pending)):
        pending[word] = 0
    place = added >> 6
    pending[place] = _bit(added)
    intents[depth, place] |= _bit(added)
    while place < len(pending):
        if not pending[place]:
            place += 1
            continue
        attribute = 64 * place + lowest_bit(pending[place])
        pending[place] &= pending[place] - ONE
        previous, implication = _NONE, watches.first[attribute]
        while implication != _NONE:
            following = watches.following[implication]
            watches.work[0] += 8 + len(pending)
            # The first attribute that it lacks is the one that the walk will add last.
            lacking = _first_outside(found.premises, implication, intents, depth)
            if lacking == _NONE:
                gained = _first_outside(found.closures, implication, intents, depth)
                if gained != _NONE:
                    if gained < added:
                        return False
                    place = min(place, gained >> 6)
                    for word in range(len(pending)):
                        pending[word] |= found.closures[implication, word] & ~intents[depth, word]
                        intents[depth, word] |= found.closures[implication, word]
                previous = implication
            else:
                if previous == _NONE:
                    watches.first[attribute] = following
                else:
                    watches.following[previous] = following
                watches.following[implication] = watches.first[lacking]
                watches.first[lacking] = implication
            implication = following
    return True


@inlined
def _intersect(columns: Bits, path: Path, depth: int, attribute: int) -> int:
    """Write, one row down, the part of the extent that has the attribute. Return its size."""
    kept = size = 0
    for number in range(path.n_words[depth]):
        place = path.places[depth, number]
        word = path.words[depth, number] & columns[attribute, place]
        path.words[depth + 1, kept], path.places[depth + 1, kept] = word, place
        kept += word != 0
        size += popcount(word)
    path.n_words[depth + 1] = kept
    return size


@inlined
def _close(
    columns: Bits, rows: Bits, everything: Bits, path: Path, depth: int, found: Found, row: int
) -> bool:
    """Write the present set and its closure in the context to `row`. Say whether they differ."""
    n_words, differ = path.n_words[depth], False
    for place in range(len(everything)):
        premise = path.intents[depth, place]
        gained = everything[place] & ~premise
        if n_words:
            # Only what the first and the last object share has to be looked up in the columns.
            for end in (0, n_words - 1):
                member = 64 * path.places[depth, end] + lowest_bit(path.words[depth, end])
                gained &= rows[member, place]
            untested = gained
            while untested:
                attribute = 64 * place + lowest_bit(untested)
                untested &= untested - ONE
                for number in range(n_words):
                    if path.words[depth, number] & ~columns[attribute, path.places[depth, number]]:
                        gained ^= _bit(attribute)
                        break
        found.premises[row, place], found.closures[row, place] = premise, premise | gained
        differ |= gained != 0
    return differ
