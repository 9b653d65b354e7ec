"""Which concepts may be registered: large enough, short enough, and unlike the earlier picks."""

from typing import NamedTuple

import numpy as np

from hassescope.bits import Bits, Ints, sizes, subkernel
from hassescope.search.front import Front, bar, register
from hassescope.search.goal import ANY_LENGTH, MEAN_SHIFT, Goal, score
from hassescope.search.rules import find_rule
from hassescope.search.space import Node, Space, Tally, flip, quality, totals


class Picks(NamedTuple):
    """The subgroups of earlier rounds."""

    extents: Bits
    sizes: Ints
    uncovered: Bits


class Task(NamedTuple):
    """What stays the same throughout one round of a search."""

    space: Space
    goal: Goal
    picks: Picks
    by_rules: bool
    """Whether entries are short rules, so that no concept needs a test of its rule's length."""
    spare: Bits
    """Room for two sets of attributes."""


def new_picks(space: Space, extents: list[Bits]) -> Picks:
    stacked = np.array(extents, np.uint64).reshape(len(extents), len(space.everything))
    return Picks(stacked, sizes(stacked), space.everything & ~np.bitwise_or.reduce(stacked))


@subkernel
def is_admissible(space: Space, goal: Goal, picks: Picks, extent: Bits, size: int) -> bool:
    """Jaccard overlap of at most ½ with each pick, and quality above 0 on the uncovered rows."""
    for pick in range(len(picks.sizes)):
        if 3 * totals(space, extent, picks.extents[pick])[0] > size + picks.sizes[pick]:
            return False
    return quality(space, goal, extent, picks.uncovered) > 0


@subkernel
def admissible_gain(space: Space, goal: Goal, picks: Picks, extent: Bits, node: Node) -> int:
    """No admissible part of the extent has more gain than this."""
    most = node.gain
    if len(picks.sizes) and totals(space, extent, picks.uncovered)[1] == 0:
        return 0
    if goal.measure != MEAN_SHIFT:
        for pick in range(len(picks.sizes)):
            shared, shared_gain, _ = totals(space, extent, picks.extents[pick])
            may_share = (picks.sizes[pick] + node.size - shared) // 2
            most = min(most, node.gain - shared_gain + may_share)
    return most


@subkernel
def offer(task: Task, front: Front, tally: Tally, node: Node) -> None:
    """Register the concept that was just counted, if it may be and beats its bar."""
    space, goal = task.space, task.goal
    to_beat = bar(front, node.delta)
    if node.size < goal.min_size or score(goal, node.gain, node.harm) <= to_beat:
        return
    if not is_admissible(space, goal, task.picks, tally.extent, node.size):
        return
    exact = quality(space, goal, tally.extent, tally.extent)
    if exact <= to_beat:
        return
    intent, rule = task.spare[0], task.spare[1]
    for word in range(len(intent)):
        intent[word] = 0
    for attribute in range(len(tally.loss)):
        if tally.loss[attribute] == 0:
            flip(intent, attribute)
    if goal.max_conditions < ANY_LENGTH and not task.by_rules:
        tally.work[0] += 5_000 + 50 * len(tally.extent)
        if not find_rule(space.columns, space.everything, intent, goal.max_conditions, rule):
            return
    register(front, node, exact, intent)
