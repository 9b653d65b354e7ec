"""The context laid out for weighing sets of rows.

Rows are regrouped so that each 64-bit word holds rows of one weight: the words of gain first,
then the words of harm. A group's gain and harm are then weighted bit counts. Numbers are sorted
into narrow *bands*, whose weight is rounded in the group's favour, so the counts bound the quality
from above. A row that counts 5 times stands in a word of single rows and in one of fourfold rows.
"""

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from hassescope.base.bits import Bits, Bools, Floats, Ints, lowest_bit, pack, popcount
from hassescope.base.compiling import kernel, subkernel
from hassescope.base.references import by_reference
from hassescope.base.sets import ONE
from hassescope.base.threads import map_columns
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
_ACROSS = 32
"""The words of each attribute in one tile of `_regroup`."""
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
        rows = _in_whole_words(bands)
        copies = np.ones(len(rows) // 64, np.int64)
    else:
        parts, powers = np.nonzero(counts[:, None] >> np.arange(int(counts.max()).bit_length()) & 1)
        items = _in_whole_words(bands[parts].astype(np.int64) * ROW_BITS + powers)
        rows, copies = np.append(parts, -1)[items], 1 << powers[items[::64]]
    bands = bands.astype(np.int64)  # As narrow numbers they sort faster, but index slower.
    highest, band = np.full(bands.max() + 1, -np.inf), bands[rows[::64]]
    np.maximum.at(highest, bands, numbers)
    summed = np.bincount(bands, numbers if counts is None else numbers * counts)
    sizes = np.bincount(band, np.bitwise_count(pack(rows >= 0)) * copies)
    return Arrangement(rows, copies, summed[band] / sizes[band], highest[band])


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

    def regroup(first: int) -> None:
        tiles = np.empty((2 + context.columns.shape[1] // _ACROSS, 64 * _ACROSS), np.uint64)
        _regroup(context.columns, own[first : first + 64], rows, tiles, columns)

    map_columns(regroup, range(0, len(own), 64), rows=len(rows))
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
    width = min(_WIDEST_BAND, max(2 / math.sqrt(rows), 0.002))
    steps = np.log1p(magnitudes / np.average(magnitudes, weights=counts), dtype=np.float32) / width
    signed = (steps.astype(np.int16) + 1) * (1 - 2 * (deviations > 0).view(np.int8))
    return np.asarray(signed - signed.min())


def _in_whole_words(groups: Ints) -> Ints:
    """The items by rising group. Each group has words of its own, filled up with −1."""
    gaps = -np.bincount(groups) % 64
    fillers = np.arange(len(gaps), dtype=groups.dtype).repeat(gaps)
    items = np.argsort(np.append(groups, fillers), kind="stable")
    items[items >= len(groups)] = -1
    return items


@partial(kernel, allocates=False)
def _regroup(source: Bits, attributes: Ints, rows: Ints, tiles: Bits, columns: Bits) -> None:
    """Up to 64 attributes at once: transposed, a row is one word, and can be moved as one."""
    for first in range(0, source.shape[1], _ACROSS):
        tile = tiles[first // _ACROSS]
        for place in range(len(attributes)):
            for word in range(min(_ACROSS, source.shape[1] - first)):
                tile[place * _ACROSS + word] = source[attributes[place], first + word]
        _transpose(tile)
    tile = tiles[-1]
    for first in range(0, columns.shape[1], _ACROSS):
        words = min(_ACROSS, columns.shape[1] - first)
        for word in range(words):
            for bit in range(64):
                row, moved = rows[np.uint64(64 * (first + word) + bit)], np.uint64(0)
                if row >= 0:
                    inside = (row & 63) * _ACROSS + (row >> 6) % _ACROSS
                    moved = tiles[np.uint64((row >> 6) // _ACROSS), np.uint64(inside)]
                tile[np.uint64(bit * _ACROSS + word)] = moved
        _transpose(tile)
        for place in range(len(attributes)):
            for word in range(words):
                columns[attributes[place], first + word] = tile[place * _ACROSS + word]


@subkernel
def _transpose(tile: Bits) -> None:
    """Some squares of 64 × 64 bits, side by side: swap ever smaller blocks across the diagonal."""
    width, mask = np.uint64(32), np.uint64(2**32 - 1)
    while width:
        gap = np.int64(width) * _ACROSS
        for start in range(0, len(tile), 2 * gap):
            upper, lower = tile[start : start + gap], tile[start + gap :]
            for place in range(len(upper)):
                differing = (upper[place] >> width ^ lower[place]) & mask
                upper[place] ^= differing << width
                lower[place] ^= differing
        width >>= ONE
        mask ^= mask << width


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
