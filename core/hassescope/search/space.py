"""The context laid out for counting, and the counts that every step of the search rests on.

Rows are regrouped so that each 64-bit word holds rows of one weight: the words of gain first,
then the words of harm. A group's gain and harm are then weighted bit counts. For a numeric target
a word's weight is rounded in the group's favour, so the counts bound the quality from above.
"""

from typing import NamedTuple

import numpy as np

from hassescope.bits import (
    Bits,
    Bools,
    Floats,
    Ints,
    kernel,
    lowest_bit,
    pack,
    popcount,
    subkernel,
    words_for,
)
from hassescope.context import Context
from hassescope.search.goal import MEAN_SHIFT, Goal, mean_shift, optimistic_estimate, score

# One sum carries two: rows in its low bits (`limits.ROWS` fits), and their weight above.
ROW_BITS = 24
ROW_MASK = (1 << ROW_BITS) - 1

_BAND_WIDTH = 0.04
"""Deviations that share a word differ by about this share at most."""
_FEW_WORDS = 96
"""Up to here, counting vectorises across attributes; beyond, along each attribute."""
_RUN = 32
_CHUNK = 128
ONE = np.uint64(1)


class Space(NamedTuple):
    columns: Bits
    lacking: Bits
    """The complement of `columns`, transposed; empty if there are many words."""
    everything: Bits
    weights: Ints
    gain_words: int
    deviations: Floats
    """For each bit of an extent; empty for a class."""


class Tally(NamedTuple):
    """An extent, the attributes chosen to make it, and what each attribute would take from it."""

    extent: Bits
    chosen: Bits
    loss: Ints
    gain_lost: Ints
    harm_lost: Ints
    work: Ints
    """One number: the effort spent so far, in units of about a nanosecond."""


class Node(NamedTuple):
    size: int
    gain: int
    harm: int
    delta: int
    cap: int
    """The fewest rows lost to an excluded attribute: no descendant's Δ is greater."""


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
    lacking = _vector_rows(len(by_word) * (len(by_word) <= _FEW_WORDS), context.n_attributes)
    np.invert(by_word[: len(lacking)], out=lacking[:, : context.n_attributes])
    columns = np.ascontiguousarray(by_word.T)
    return Space(columns, lacking, pack(rows >= 0), weights << ROW_BITS | 1, gain_words, deviations)


def _vector_rows(rows: int, length: int) -> Bits:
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


def new_tally(space: Space, work: Ints) -> Tally:
    attributes, words = space.columns.shape
    loss, gain_lost, harm_lost = _vector_rows(3, attributes).view(np.int64)
    chosen = np.zeros(words_for(attributes), np.uint64)
    extent = np.empty(words, np.uint64)
    return Tally(extent, chosen, loss[:attributes], gain_lost, harm_lost, work)


@subkernel
def has(bits: Bits, item: int) -> bool:
    return bool(bits[item >> 6] >> np.uint64(item & 63) & ONE)


@subkernel
def flip(bits: Bits, item: int) -> None:
    bits[item >> 6] ^= ONE << np.uint64(item & 63)


@subkernel
def copy(target: Bits, source: Bits) -> None:
    for word in range(len(source)):
        target[word] = source[word]


@subkernel
def intersect(target: Bits, other: Bits) -> None:
    for word in range(len(target)):
        target[word] &= other[word]


@subkernel
def shared(first: Bits, second: Bits) -> int:
    total = 0
    for word in range(len(first)):
        total += popcount(first[word] & second[word])
    return total


@subkernel
def restore(space: Space, tally: Tally, chosen: Bits) -> None:
    """Make the extent of these attributes. A queue of extents would grow as L × rows."""
    copy(tally.extent, space.everything)
    for word in range(len(chosen)):
        tally.chosen[word] = left = chosen[word]
        while left:
            intersect(tally.extent, space.columns[64 * word + lowest_bit(left)])
            tally.work[0] += 4 + len(tally.extent) // 8
            left &= left - ONE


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


@subkernel
def count(space: Space, goal: Goal, tally: Tally, excluded: Bits, cap: int, bar: float) -> Node:
    """Count every attribute against the extent.

    An attribute that takes at least `cap` rows, and is excluded or leaves no hope of beating
    `bar`, cannot matter; its counts may stop short.
    """
    size, gain, harm = totals(space, tally.extent, tally.extent)
    loss, gain_lost, harm_lost = tally.loss, tally.gain_lost, tally.harm_lost
    if len(space.lacking):
        _count_across(space.lacking, space.weights, tally.extent, gain_lost, 0, space.gain_words)
        words = len(tally.extent)
        _count_across(
            space.lacking, space.weights, tally.extent, harm_lost, space.gain_words, words
        )
        tally.work[0] += words * len(loss) // 12
    else:
        _count_along(space, goal, tally, excluded, cap, bar, gain)
    tally.work[0] += 150 + len(loss)

    delta = least_excluded = size
    for attribute in range(len(loss)):
        lost = (gain_lost[attribute] + harm_lost[attribute]) & ROW_MASK
        loss[attribute] = lost
        gain_lost[attribute] >>= ROW_BITS
        harm_lost[attribute] >>= ROW_BITS
        delta = min(delta, lost if lost else size)
    for word in range(len(excluded)):
        losses, bits = loss[64 * word : 64 * word + 64], excluded[word]
        for bit in range(len(losses)):
            lost = losses[bit]
            least_excluded = min(least_excluded, lost if bits >> np.uint64(bit) & ONE else size)
    return Node(size, gain, harm, delta, least_excluded)


@subkernel
def _count_across(
    lacking: Bits, weights: Ints, extent: Bits, lost: Ints, start: int, stop: int
) -> None:
    for attribute in range(len(lost)):
        lost[attribute] = 0
    for word in range(start, stop, 2):  # Two words at a time halve the stores.
        other = min(word + 1, stop - 1)
        rows, weight, lacks = extent[word], weights[word], lacking[word]
        other_rows, other_lacks = extent[other], lacking[other]
        other_weight = weights[other] * (other > word)
        if rows | other_rows:
            for attribute in range(len(lost)):
                both = weight * popcount(rows & lacks[attribute])
                both += other_weight * popcount(other_rows & other_lacks[attribute])
                lost[attribute] += both


@subkernel
def _count_along(
    space: Space, goal: Goal, tally: Tally, excluded: Bits, cap: int, bar: float, gain: int
) -> None:
    extent, weights, words = tally.extent, space.weights, len(tally.extent)
    for attribute in range(len(tally.loss)):
        column = space.columns[attribute]
        above = below = start = 0
        while start < words:
            in_gain = start < space.gain_words
            stop = min(start + _CHUNK + start // 4, space.gain_words if in_gain else words)
            lost = 0
            for word in range(np.uint64(start), np.uint64(stop)):
                lost += weights[word] * popcount(extent[word] & ~column[word])
            above, below = (above + lost, below) if in_gain else (above, below + lost)
            start = stop
            if (above + below) & ROW_MASK >= cap and (
                has(excluded, attribute)
                or optimistic_estimate(goal, gain - (above >> ROW_BITS), 0) <= bar
            ):
                break
        tally.gain_lost[attribute], tally.harm_lost[attribute] = above, below
        tally.work[0] += start // 8
