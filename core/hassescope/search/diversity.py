"""What keeps a list diverse: a concept must be *admissible* beside the picks of earlier rounds.

It is if its Jaccard overlap with each pick is at most ½, and its quality on the rows that no
pick covers is above zero. The rest of this file finds branches that cannot become admissible.
"""

from typing import NamedTuple

import numpy as np

from hassescope.base.bits import Bits, Floats, Ints, popcount, sizes
from hassescope.base.compiling import subkernel
from hassescope.base.sets import copy, intersect, shared
from hassescope.search.counting import Tally
from hassescope.search.goal import Goal, score
from hassescope.search.space import ROW_BITS, Space, quality, totals, weigh


class Picks(NamedTuple):
    extents: Bits
    sizes: Ints
    uncovered: Bits


class Outlook(NamedTuple):
    """For each child of an entry, how the picks restrict it."""

    most_gain: Ints
    handicap: Floats
    """How far it is from being admissible, as a quality; such children wait their turn."""
    core: Bits
    child: Bits


def new_picks(space: Space, extents: list[Bits]) -> Picks:
    stacked = np.array(extents, np.uint64).reshape(len(extents), len(space.everything))
    return Picks(stacked, sizes(stacked), space.everything & ~np.bitwise_or.reduce(stacked))


def new_outlook(space: Space) -> Outlook:
    attributes, words = space.columns.shape
    core, child = np.empty((2, words), np.uint64)
    return Outlook(np.full(attributes, np.iinfo(np.int64).max), np.zeros(attributes), core, child)


@subkernel
def is_admissible(space: Space, goal: Goal, picks: Picks, extent: Bits, size: int) -> bool:
    for pick in range(len(picks.sizes)):
        if 3 * shared(extent, picks.extents[pick]) > size + picks.sizes[pick]:
            return False
    return quality(space, goal, extent, picks.uncovered) > 0


@subkernel
def may_add(space: Space, goal: Goal, uncovered: Bits, extent: Bits, unavoidable: int) -> bool:
    """Whether a part of the extent can have quality on uncovered rows, despite this harm there."""
    gain = weigh(space.weights, uncovered, extent, 0, space.gain_words) >> ROW_BITS
    return score(goal, gain, unavoidable) > 0


@subkernel
def survey(
    space: Space, goal: Goal, picks: Picks, tally: Tally, attributes: Ints, outlook: Outlook
) -> None:
    """Fill the outlook of each child, which may add the attributes before its own.

    Whatever it adds, it keeps its *core*: the rows that have them all.
    """
    core, child = outlook.core, outlook.child
    copy(core, tally.extent)
    for place, attribute in enumerate(attributes):
        intersect(core, space.columns[attribute])
        copy(child, tally.extent)
        intersect(child, space.columns[attribute])
        size, gain, harm = totals(space, child, child)
        _, new_gain, new_harm = totals(space, child, picks.uncovered)
        unavoidable = totals(space, core, picks.uncovered)[2]
        most_gain = gain if score(goal, new_gain, unavoidable) > 0 else 0
        pick = overlap = 0
        while most_gain and pick < len(picks.sizes):
            common = shared(child, picks.extents[pick])
            allowed = (picks.sizes[pick] + size - common) // 2
            if common > allowed:
                overlap = max(overlap, common - allowed)
                lost = _gain_beyond(space, child, picks.extents[pick], allowed)
                can_shrink = shared(core, picks.extents[pick]) <= allowed
                most_gain = min(most_gain, gain - lost) if can_shrink else 0
            pick += 1
        outlook.most_gain[place] = most_gain
        outlook.handicap[place] = abs(score(goal, gain, harm)) * overlap / size - 2 * min(
            score(goal, new_gain, new_harm), 0.0
        )
        tally.work[0] += (6 + pick) * (4 + len(core) // 8)


@subkernel
def _gain_beyond(space: Space, first: Bits, second: Bits, allowed: int) -> int:
    """The gain of the rows in both sets, less that of the `allowed` weightiest of them."""
    lost = 0
    for word in range(space.gain_words):
        rows = popcount(first[word] & second[word])
        lost += max(rows - allowed, 0) * (space.weights[word] >> ROW_BITS)
        allowed = max(allowed - rows, 0)
    return lost
