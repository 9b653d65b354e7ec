"""Hill climbing, which finds good subgroups where the exact search has no time to reach them.

It only offers concepts to the front, so it cannot weaken the guarantee.
"""

import numpy as np

from hassescope.bits import Bits, Ints, subkernel
from hassescope.search.admission import Task, offer
from hassescope.search.front import UNREACHABLE, Front
from hassescope.search.goal import score
from hassescope.search.space import Space, Tally, copy, count, flip, has, intersect

CLIMBS = 12
CONDITIONS = 8
_NONE = -1


@subkernel
def climb(task: Task, front: Front, tally: Tally, rule: Ints, tried: Bits) -> None:
    """From the best condition not yet tried, replace each in turn by the best, given the others.

    Quality is judged on the rows that no earlier pick covers, which leads away from those.
    """
    space, goal = task.space, task.goal
    nothing = tried[:0]
    for place in range(len(rule)):
        rule[place] = _NONE
    best, place, unchanged, is_start = 0.0, 0, 0, True
    while unchanged < len(rule):
        _select(space, tally, task.picks.uncovered, rule, place)
        node = count(space, goal, tally, nothing, 0, best)
        choice = _NONE
        for attribute in range(len(tally.loss)):
            gain = node.gain - tally.gain_lost[attribute]
            quality = score(goal, gain, node.harm - tally.harm_lost[attribute])
            is_large = node.size - tally.loss[attribute] >= goal.min_size
            if quality > best and is_large and not (is_start and has(tried, attribute)):
                best, choice = quality, attribute
        if choice != _NONE:
            rule[place], unchanged = choice, 0
            if is_start:
                flip(tried, choice)
            _select(space, tally, space.everything, rule, _NONE)
            offer(task, front, tally, count(space, goal, tally, nothing, UNREACHABLE, -np.inf))
        unchanged += 1
        is_start = False
        if rule[place] == _NONE:  # The other free places would find nothing either.
            unchanged += len(rule) - 1 - place
            place = len(rule) - 1
        place = (place + 1) % len(rule)


@subkernel
def _select(space: Space, tally: Tally, rows: Bits, rule: Ints, skipped: int) -> None:
    copy(tally.extent, rows)
    for place, attribute in enumerate(rule):
        if attribute != _NONE and place != skipped:
            intersect(tally.extent, space.columns[attribute])
