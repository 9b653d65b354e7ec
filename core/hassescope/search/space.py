"""The context laid out for weighing sets of rows.

Rows are regrouped so that each 64-bit word holds rows of one weight: the words of gain first,
then the words of harm. A group's gain and harm are then weighted bit counts. For a numeric target
a word's weight is rounded in the group's favour, so the counts bound the quality from above.
"""

from typing import NamedTuple

import numpy as np

from hassescope.base.bits import Bits, Bools, Floats, Ints, lowest_bit, pack, popcount, words_for
from hassescope.base.compiling import kernel, subkernel
from hassescope.base.sets import ONE
from hassescope.model.context import Context
from hassescope.search.goal import MEAN_SHIFT, Goal, mean_shift, score

# One sum carries two: rows in its low bits (`limits.ROWS` fits), and their weight above.
ROW_BITS = 24
ROW_MASK = (1 << ROW_BITS) - 1

_BAND_WIDTH = 0.04
"""Deviations that share a word differ by about this share at most."""
_FEW_WORDS = 96
"""Up to here, counting vectorises across attributes; beyond, along each attribute."""
_RUN = 32


class Space(NamedTuple):
    columns: Bits
    lacking: Bits
    """The complement of `columns`, transposed; empty if there are many words."""
    everything: Bits
    weights: Ints
    gain_words: int
    deviations: Floats
    """For each bit of an extent; empty for a class."""


def lay_out(context: Context, goal: Goal, labels: Bools | Floats) -> Space:
    if goal.measure == MEAN_SHIFT:
        order = np.argsort(np.negative(labels), kind="stable")
        relative = np.abs(labels[order]) / np.abs(labels).mean()
        bands = (np.log1p(relative) // _BAND_WIDTH + 1) * np.where(labels[order] > 0, 1, -1)
        rows = _in_whole_words(np.split(order, np.flatnonzero(np.diff(bands)) + 1))
        deviations = np.where(rows >= 0, labels[rows], 0.0)
        highest = deviations[::64] / goal.unit
        weights = np.abs(np.ceil(highest)).astype(np.int64)
        gain_words = int(np.count_nonzero(highest > 0))
    else:
        rows = _in_whole_words([np.flatnonzero(labels), np.flatnonzero(~labels.astype(np.bool_))])
        deviations = np.empty(0)
        weights = np.ones(len(rows) // 64, np.int64)
        gain_words = words_for(goal.positives)
    by_word = _regroup(np.ascontiguousarray(context.columns.T), rows)
    lacking = vector_rows(len(by_word) * (len(by_word) <= _FEW_WORDS), context.n_attributes)
    np.invert(by_word[: len(lacking)], out=lacking[:, : context.n_attributes])
    columns = np.ascontiguousarray(by_word.T)
    return Space(columns, lacking, pack(rows >= 0), weights << ROW_BITS | 1, gain_words, deviations)


def vector_rows(rows: int, length: int) -> Bits:
    """Zeros in rows that start on a cache line and are padded to whole runs of vectors."""
    width = -(-length // _RUN) * _RUN
    room = np.zeros(rows * width + 8, np.uint64)
    start = -room.__array_interface__["data"][0] // 8 % 8
    return room[start : start + rows * width].reshape(rows, width)


def _in_whole_words(groups: list[Ints]) -> Ints:
    return np.concatenate(
        [part for rows in groups for part in (rows, np.full(-len(rows) % 64, -1))]
    )


@kernel
def _regroup(by_word: Bits, rows: Ints) -> Bits:
    regrouped = np.zeros((len(rows) // 64, by_word.shape[1]), np.uint64)
    for place, row in enumerate(rows):
        if row >= 0:
            source, target = by_word[row >> 6], regrouped[place >> 6]
            down, up = np.uint64(row & 63), np.uint64(place & 63)
            for attribute in range(len(source)):
                target[attribute] |= (source[attribute] >> down & ONE) << up
    return regrouped


def all_gain(space: Space) -> int:
    words = slice(space.gain_words)
    return int(space.weights[words] @ np.bitwise_count(space.everything[words])) >> ROW_BITS


@subkernel
def weigh(weights: Ints, first: Bits, second: Bits, start: int, stop: int) -> int:
    """The rows in both sets between two words, and their weight, in one sum."""
    total = 0
    for word in range(np.uint64(start), np.uint64(stop)):  # Unsigned indices vectorise.
        total += weights[word] * popcount(first[word] & second[word])
    return total


@subkernel
def totals(space: Space, first: Bits, second: Bits) -> tuple[int, int, int]:
    """The size, gain and harm of the rows in both sets."""
    above = weigh(space.weights, first, second, 0, space.gain_words)
    below = weigh(space.weights, first, second, space.gain_words, len(first))
    return (above + below) & ROW_MASK, above >> ROW_BITS, below >> ROW_BITS


@subkernel
def quality(space: Space, goal: Goal, first: Bits, second: Bits) -> float:
    """The exact quality of the rows in both sets."""
    if goal.measure != MEAN_SHIFT:
        _, gain, harm = totals(space, first, second)
        return score(goal, gain, harm)
    deviations = magnitudes = 0.0
    for word in range(len(first)):
        left = first[word] & second[word]
        while left:
            deviation = space.deviations[64 * word + lowest_bit(left)]
            deviations += deviation
            magnitudes += abs(deviation)
            left &= left - ONE
    return mean_shift(goal, deviations, magnitudes)
