"""Which concepts may be registered: large enough, short enough, and unlike the earlier picks."""

from typing import NamedTuple

from hassescope.base.bits import Bits
from hassescope.base.compiling import subkernel
from hassescope.base.sets import flip
from hassescope.search.counting import Node, Tally
from hassescope.search.diversity import Picks, is_admissible
from hassescope.search.front import Front, bar, register
from hassescope.search.goal import ANY_LENGTH, Goal, score
from hassescope.search.rules import find_rule
from hassescope.search.space import Space, quality


class Task(NamedTuple):
    """What stays the same throughout one round of a search."""

    space: Space
    goal: Goal
    picks: Picks
    by_rules: bool
    """Whether entries are short rules, so that no concept needs a test of its rule's length."""
    spare: Bits
    """Room for two sets of attributes."""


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
