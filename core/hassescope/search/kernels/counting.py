"""Counting all attributes against an extent, which every step of the search rests on."""

from typing import NamedTuple

import numpy as np

from hassescope.base.bits import Bits, Ints, lowest_bit, popcount, words_for
from hassescope.base.compiling import subkernel
from hassescope.base.references import by_reference
from hassescope.base.sets import ONE, copy, flip, has, intersect, shared
from hassescope.search.kernels import work
from hassescope.search.kernels.measures import Goal, optimistic_estimate
from hassescope.search.kernels.space import ROW_BITS, ROW_MASK, Space, sums, vector_rows

_CHUNK = 128


@by_reference
class Tally(NamedTuple):
    """An extent, the attributes chosen to make it, and what each attribute would take from it."""

    extent: Bits
    chosen: Bits
    intent: Bits
    loss: Ints
    gain_lost: Ints
    harm_lost: Ints
    work: Ints
    """One number: the work spent so far (see work.py)."""


class Node(NamedTuple):
    size: int
    gain: int
    harm: int
    delta: int
    cap: int
    """The fewest rows lost to an excluded attribute: no descendant's Δ is greater."""


def new_tally(space: Space, spent: Ints) -> Tally:
    attributes, words = space.columns.shape
    loss, gain_lost, harm_lost = vector_rows(3, attributes).view(np.int64)
    chosen, intent = np.zeros((2, words_for(attributes)), np.uint64)
    extent = np.empty(words, np.uint64)
    return Tally(extent, chosen, intent, loss[:attributes], gain_lost, harm_lost, spent)


@subkernel
def restore(space: Space, tally: Tally, chosen: Bits) -> None:
    """Make the extent of these attributes. A queue of extents would grow as L × rows."""
    copy(tally.extent, space.everything)
    for word in range(len(chosen)):
        tally.chosen[word] = left = chosen[word]
        while left:
            intersect(tally.extent, space.columns[64 * word + lowest_bit(left)])
            tally.work[0] += work.pass_over(len(tally.extent))
            left &= left - ONE


@subkernel
def force(space: Space, tally: Tally, loss: Ints, floor: int) -> None:
    """Choose every attribute that would take fewer rows than the floor, as that Δ demands."""
    for attribute in range(len(loss)):
        if 0 < loss[attribute] < floor:
            flip(tally.chosen, attribute)
            intersect(tally.extent, space.columns[attribute])


@subkernel
def write_intent(tally: Tally) -> None:
    """Of the extent that was just counted."""
    for word in range(len(tally.intent)):
        tally.intent[word] = 0
    for attribute in range(len(tally.loss)):
        if tally.loss[attribute] == 0:
            flip(tally.intent, attribute)


@subkernel
def count(space: Space, goal: Goal, tally: Tally, excluded: Bits, cap: int, bar: float) -> Node:
    """Count every attribute against the extent.

    An attribute that takes at least `cap` rows, and is excluded or leaves no hope of beating
    `bar`, cannot matter; its counts may stop short.
    """
    all_above, all_below = sums(space, tally.extent, tally.extent)
    size = (all_above + all_below) & ROW_MASK
    gain, harm = all_above >> ROW_BITS, all_below >> ROW_BITS
    loss, gain_lost, harm_lost = tally.loss, tally.gain_lost, tally.harm_lost
    if len(space.lacking) and (cap or 4 * shared(excluded, excluded) < 3 * len(loss)):
        _count_across(space.lacking, space.weights, tally.extent, gain_lost, 0, space.gain_words)
        words = len(tally.extent)
        _count_across(
            space.lacking, space.weights, tally.extent, harm_lost, space.gain_words, words
        )
        tally.work[0] += words * len(loss) // work.WORDS_ACROSS
    else:
        _count_along(space, goal, tally, excluded, cap, bar, all_above, all_below)
    tally.work[0] += work.STARTING_A_COUNT + len(loss)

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
    space: Space,
    goal: Goal,
    tally: Tally,
    excluded: Bits,
    cap: int,
    bar: float,
    all_above: int,
    all_below: int,
) -> None:
    extent, weights, words = tally.extent, space.weights, len(tally.extent)
    slowdown = work.UNCACHED_SLOWDOWN if space.columns.size > work.CACHED_WORDS else 1
    gain = all_above >> ROW_BITS
    above = below = start = 0
    for attribute in range(len(tally.loss)):
        column = space.columns[attribute]
        if space.mirrors[attribute] and start == words:  # It loses what the one before it keeps.
            above, below = all_above - above, all_below - below
            tally.gain_lost[attribute], tally.harm_lost[attribute] = above, below
            continue
        above = below = start = 0
        is_excluded = attribute < 64 * len(excluded) and has(excluded, attribute)
        while start < words and (cap or not is_excluded):
            in_gain = start < space.gain_words
            stop = min(start + _CHUNK + start // 4, space.gain_words if in_gain else words)
            lost = 0
            for word in range(np.uint64(start), np.uint64(stop)):
                lost += weights[word] * popcount(extent[word] & ~column[word])
            above, below = (above + lost, below) if in_gain else (above, below + lost)
            start = stop
            if (above + below) & ROW_MASK >= cap and (
                is_excluded or optimistic_estimate(goal, gain - (above >> ROW_BITS), 0) <= bar
            ):
                break
        tally.gain_lost[attribute], tally.harm_lost[attribute] = above, below
        tally.work[0] += work.pass_over(start) * slowdown
