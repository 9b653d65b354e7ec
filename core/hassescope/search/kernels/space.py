"""The context laid out for weighing sets of rows.

Rows are regrouped so that each 64-bit word holds rows of one weight: the words of gain first,
then the words of harm. A group's gain and harm are then weighted bit counts. Numbers are sorted
into narrow *bands*, whose weight is rounded in the group's favour, so the counts bound the quality
from above. A row that counts 5 times stands in a word of single rows and in one of fourfold rows.
"""

from typing import NamedTuple

import numpy as np

from hassescope.base.bits import Bits, Bools, Floats, Ints, lowest_bit, pack, popcount
from hassescope.base.compiling import kernel, subkernel
from hassescope.base.references import by_reference
from hassescope.base.sets import ONE
from hassescope.model.context import Context
from hassescope.search.kernels.measures import Goal, score, score_of_sum

# One sum carries two: rows in its low bits (`limits.COUNTED_ROWS` fits), and their weight above.
ROW_BITS = 31
ROW_MASK = (1 << ROW_BITS) - 1
DEVIATION_UNITS = 2**31
"""All absolute deviations add up to this many units, so that gain and harm are integers."""
ROUNDING = 1e-10
"""A sum below this share of its terms' sizes is mere rounding error."""

_WIDEST_BAND = 0.05
_FEW_WORDS = 96
"""Up to here, counting vectorises across attributes; beyond, along each attribute."""
_RUN = 32
_GAP = np.full(64, -1)


class Arrangement(NamedTuple):
    rows: Ints
    """For each bit its row, or −1 where it only fills up a word."""
    copies: Ints
    """For each word, how many rows each of its bits stands for."""
    levels: Floats
    """For each word, the mean score of its band."""
    highest: Floats
    """And the highest."""


@by_reference
class Space(NamedTuple):
    columns: Bits
    lacking: Bits
    """The complement of `columns`, transposed; empty if there are many words."""
    mirrors: Bools
    everything: Bits
    weights: Ints
    gain_words: int
    deviations: Floats
    """For each bit of an extent; empty for a class."""


def arrange(scores: Bools | Floats, counts: Ints | None) -> Arrangement:
    """`scores` says which rows are sought, or how far each lies above the mean."""
    if scores.dtype == np.bool_ and counts is None:  # The commonest case, in fewer steps.
        groups = np.flatnonzero(scores), np.flatnonzero(np.logical_not(scores))
        rows = np.concatenate([part for each in groups for part in (each, _GAP[: -len(each) % 64])])
        levels = scores[rows[::64]].astype(np.float64)
        return Arrangement(rows, np.ones(len(levels), np.int64), levels, levels)
    numbers = scores.astype(np.float64, copy=False)
    bands = _bands(numbers - 0.5 if scores.dtype == np.bool_ else numbers, counts)
    if counts is None:
        places, rows = _in_whole_words(bands)
        copies = np.ones(len(rows) // 64, np.int64)
    else:
        parts, powers = np.nonzero(counts[:, None] >> np.arange(int(counts.max()).bit_length()) & 1)
        places, rows = _in_whole_words(bands[parts].astype(np.int64) * ROW_BITS + powers)
        copies = 1 << powers[rows[::64]]
        rows[places] = parts[rows[places]]
    summed = np.bincount(bands, scores if counts is None else scores * counts)
    highest, band = np.full(len(summed), -np.inf), bands[rows[::64]]
    np.maximum.at(highest, bands, numbers)
    return Arrangement(rows, copies, summed[band] / np.bincount(bands, counts)[band], highest[band])


def lay_out(context: Context, goal: Goal, scores: Bools | Floats, arranged: Arrangement) -> Space:
    rows, copies, _, highest = arranged
    if goal.unit:
        deviations = np.multiply(scores[rows], copies.repeat(64), dtype=np.float64)
        weights = np.abs(np.ceil(highest * copies / goal.unit)).astype(np.int64)
    else:
        deviations, weights = np.empty(0), copies
    attributes, words = context.n_attributes, len(copies)
    columns, mirrors = np.empty((attributes, words), np.uint64), find_mirrors(context)
    everything, own = pack(rows >= 0), np.flatnonzero(~mirrors)
    by_word = np.ascontiguousarray(context.columns[own].T)
    _regroup(by_word, own, rows, np.empty(len(own), np.uint64), columns)
    for mirror in np.flatnonzero(mirrors):
        np.bitwise_xor(columns[mirror - 1], everything, out=columns[mirror])
    lacking = vector_rows(words * (words <= _FEW_WORDS), attributes)
    np.invert(columns.T[: len(lacking)], out=lacking[:, :attributes])
    gain_words = int(np.count_nonzero(highest > 0))
    weights = weights << ROW_BITS | copies
    return Space(columns, lacking, mirrors, everything, weights, gain_words, deviations)


def find_mirrors(context: Context) -> Bools:
    """The context's, if the columns are long enough for it to pay."""
    is_long = context.columns.shape[1] > _FEW_WORDS
    return context.mirrors if is_long else np.zeros(context.n_attributes, np.bool_)


def vector_rows(rows: int, length: int) -> Bits:
    """Zeros in rows that start on a cache line and are padded to whole runs of vectors."""
    width = -(-length // _RUN) * _RUN
    room = np.zeros(rows * width + 8, np.uint64)
    start = -room.__array_interface__["data"][0] // 8 % 8
    return room[start : start + rows * width].reshape(rows, width)


def _bands(deviations: Floats, counts: Ints | None) -> Ints:
    """From the highest down. They narrow as fast as a standard error does, which they blur."""
    rows = len(deviations) if counts is None else int(counts.sum())
    magnitudes = np.abs(deviations)
    width = min(_WIDEST_BAND, max(2 / np.sqrt(rows), 0.002))
    steps = np.log1p(magnitudes / np.average(magnitudes, weights=counts)) / width
    signed = (steps.astype(np.int16) + 1) * np.where(deviations > 0, np.int16(-1), np.int16(1))
    return np.asarray(signed - signed.min())


def _in_whole_words(groups: Ints) -> tuple[Ints, Ints]:
    """The items by rising group, each group in words of its own: where they stand, and which."""
    sizes = np.bincount(groups)
    gaps = -sizes % 64
    places = np.arange(len(groups)) + np.repeat(gaps.cumsum() - gaps, sizes)
    items = np.full(len(groups) + gaps.sum(), -1)
    items[places] = np.argsort(groups, kind="stable")
    return places, items


@kernel
def _regroup(by_word: Bits, attributes: Ints, rows: Ints, gathered: Bits, columns: Bits) -> None:
    for word in range(columns.shape[1]):
        for place in range(len(gathered)):
            gathered[place] = 0
        for bit in range(64):
            row = rows[64 * word + bit]
            if row >= 0:
                source, down, up = by_word[row >> 6], np.uint64(row & 63), np.uint64(bit)
                for place in range(len(source)):
                    gathered[place] |= (source[place] >> down & ONE) << up
        for place in range(len(gathered)):
            columns[attributes[place], word] = gathered[place]


def gains(space: Space, sets: Bits) -> Ints:
    """The gain of each set along the last axis."""
    words = slice(space.gain_words)
    return np.asarray(np.bitwise_count(sets[..., words]) @ (space.weights[words] >> ROW_BITS))


@subkernel
def weigh(weights: Ints, first: Bits, second: Bits, start: int, stop: int) -> int:
    """The rows in both sets between two words, and their weight, in one sum."""
    total = 0
    for word in range(np.uint64(start), np.uint64(stop)):  # Unsigned indices vectorise.
        total += weights[word] * popcount(first[word] & second[word])
    return total


@subkernel
def sums(space: Space, first: Bits, second: Bits) -> tuple[int, int]:
    """What `weigh` gives for the words of gain, and for those of harm."""
    above = weigh(space.weights, first, second, 0, space.gain_words)
    return above, weigh(space.weights, first, second, space.gain_words, len(first))


@subkernel
def totals(space: Space, first: Bits, second: Bits) -> tuple[int, int, int]:
    """The size, gain and harm of the rows in both sets."""
    above, below = sums(space, first, second)
    return (above + below) & ROW_MASK, above >> ROW_BITS, below >> ROW_BITS


@subkernel
def exact_quality(space: Space, goal: Goal, extent: Bits, size: int, gain: int) -> float:
    if not goal.unit:
        return score(goal, size, gain, size - gain)
    total = magnitudes = 0.0
    for word in range(len(extent)):
        left = extent[word]
        while left:
            deviation = space.deviations[64 * word + lowest_bit(left)]
            total += deviation
            magnitudes += abs(deviation)
            left &= left - ONE
    return score_of_sum(goal, size, total if abs(total) > ROUNDING * magnitudes else 0.0)


@subkernel
def best_prefix(space: Space, goal: Goal, extent: Bits) -> float:
    """No part of the extent scores more than some number of its highest rows do."""
    size, total, best = 0, 0, 0.0
    for word in range(len(extent)):
        both = space.weights[word] * popcount(extent[word])
        size += both & ROW_MASK
        total += both >> ROW_BITS if word < space.gain_words else -(both >> ROW_BITS)
        if both and size < goal.rows:
            best = max(best, score_of_sum(goal, size, total * goal.unit))
    return best
