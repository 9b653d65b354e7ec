"""The cover relation within any set of concepts, from their intents alone.

The concepts are put in lectic order, in which each comes after all that are above it. Of the
concepts below a given one, the first is therefore a cover. Strike out all that are below that
cover, and the first one left is the next.

Sets of concepts are bitsets, kept as their non-zero words. The set below a concept is filtered
from the set below one of its ancestors, so the work follows the number of comparable pairs.
"""

from typing import NamedTuple

import numpy as np

from hassescope.base.bits import Bits, Ints, lowest_bit, pack, unpack, words_for
from hassescope.base.compiling import kernel, subkernel
from hassescope.base.progress import Progress, silent

_SLICE = 5_000_000
_BATCH = 65_536


class Ancestors(NamedTuple):
    """A chain of concepts, a row each, with the set of concepts below each. Row 0 holds all."""

    concepts: Ints
    words: Bits
    places: Ints
    n_words: Ints


class Pairs(NamedTuple):
    uppers: Ints
    lowers: Ints


def covers(intents: Bits, n_attributes: int, progress: Progress = silent) -> Ints:
    """The pairs (upper, lower) of positions in `intents` that have none between them, sorted."""
    count = len(intents)
    lectic = np.lexsort(intents.T)
    # An empty intent is appended to stand above all others.
    intents = np.concatenate([intents[lectic], np.zeros((1, intents.shape[1]), np.uint64)])
    holders = _holders(intents[:count], n_attributes)
    ancestors = _root(count, depths=min(count, n_attributes) + 3)
    scratch = np.empty(n_attributes, np.int64)
    pairs = Pairs(*np.empty((2, _BATCH + n_attributes + count), np.int64))
    keys, done = [np.empty(0, np.int64)], 0
    while done < count:
        progress("Ordering the concepts", done / count)
        done, found = _find_covers(intents, holders, ancestors, scratch, done, pairs)
        keys.append(lectic[pairs.uppers[:found]] * count + lectic[pairs.lowers[:found]])
    return np.column_stack(np.divmod(np.sort(np.concatenate(keys)), max(count, 1)))


def _holders(intents: Bits, n_attributes: int) -> Bits:
    """For each attribute, the concepts that have it."""
    holders = np.zeros((n_attributes, words_for(len(intents))), np.uint64)
    for start in range(0, len(intents), 4096):
        block = pack(unpack(intents[start : start + 4096], n_attributes).T)
        holders[:, start // 64 : start // 64 + block.shape[1]] = block
    return holders


def _root(count: int, depths: int) -> Ancestors:
    width = words_for(count)
    ancestors = Ancestors(
        np.full(depths, count),
        np.empty((depths, width), np.uint64),
        np.empty((depths, width), np.int64),
        np.full(depths, width),
    )
    ancestors.words[0], ancestors.places[0] = pack(np.ones(count, np.bool_)), np.arange(width)
    return ancestors


@kernel
def _find_covers(
    intents: Bits, holders: Bits, ancestors: Ancestors, added: Ints, upper: int, pairs: Pairs
) -> tuple[int, int]:
    """One slice, from concept `upper` on. Return the next concept and the number of pairs."""
    depth = found = work = 0
    while upper < len(intents) - 1 and found < _BATCH and work < _SLICE:
        while _difference(intents, ancestors.concepts[depth], upper, added) > 0:
            depth -= 1
        n_added = _difference(intents, upper, ancestors.concepts[depth], added)
        work += ancestors.n_words[depth] + n_added
        _filter(holders, ancestors, depth, depth + 1, added, n_added, upper)
        depth += 1
        ancestors.concepts[depth] = upper
        left = depth
        while ancestors.n_words[left] > 0:
            lower = 64 * ancestors.places[left, 0] + lowest_bit(ancestors.words[left, 0])
            pairs.uppers[found], pairs.lowers[found] = upper, lower
            found += 1
            n_added = _difference(intents, lower, upper, added)
            work += ancestors.n_words[left] + n_added
            _strike(holders, ancestors, left, depth + 1, added, n_added)
            left = depth + 1
        upper += 1
    return upper, found


@subkernel
def _difference(intents: Bits, concept: int, other: int, attributes: Ints) -> int:
    """List the attributes that `concept` has and `other` lacks, and return their number."""
    count = 0
    for place in range(intents.shape[1]):
        word = intents[concept, place] & ~intents[other, place]
        while word:
            attributes[count] = 64 * place + lowest_bit(word)
            count += 1
            word &= word - np.uint64(1)
    return count


@subkernel
def _having(holders: Bits, place: int, word: np.uint64, added: Ints, n_added: int) -> np.uint64:
    """Those of a word's concepts that have all the added attributes."""
    for number in range(n_added):
        word &= holders[added[number], place]
        if not word:
            break
    return word


@subkernel
def _filter(
    holders: Bits, sets: Ancestors, source: int, row: int, added: Ints, n_added: int, upper: int
) -> None:
    """Write to `row` the concepts of `source`, but for `upper`, that have the added attributes."""
    kept = 0
    for number in range(sets.n_words[source]):
        place = sets.places[source, number]
        word = _having(holders, place, sets.words[source, number], added, n_added)
        if place == upper >> 6:
            word &= ~(np.uint64(1) << np.uint64(upper & 63))
        sets.words[row, kept], sets.places[row, kept] = word, place
        kept += word != 0
    sets.n_words[row] = kept


@subkernel
def _strike(
    holders: Bits, sets: Ancestors, source: int, row: int, added: Ints, n_added: int
) -> None:
    """Write to `row` the concepts of `source` that lack one of the added attributes."""
    kept = 0
    for number in range(sets.n_words[source]):
        place, word = sets.places[source, number], sets.words[source, number]
        word ^= _having(holders, place, word, added, n_added)
        sets.words[row, kept], sets.places[row, kept] = word, place
        kept += word != 0
    sets.n_words[row] = kept
