"""Hill climbing, which finds good subgroups where the exact search has no time to reach them.

A climb starts from the best condition not yet tried, and replaces each condition in turn by the
best one given the others. It only offers concepts to the front, so it cannot weaken the guarantee.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hassescope.base.bits import Bits, Ints
from hassescope.base.compiling import subkernel
from hassescope.base.references import by_reference
from hassescope.base.sets import copy, flip, has, intersect
from hassescope.search.kernels.admission import Task, offer
from hassescope.search.kernels.counting import Tally, count
from hassescope.search.kernels.front import UNREACHABLE, Front
from hassescope.search.kernels.measures import score
from hassescope.search.kernels.space import Space

_CLIMBS = 12
_CONDITIONS = 8
_NONE = -1
_STATE = np.dtype(
    [("begun", np.int64), ("place", np.int64), ("tries_left", np.int64), ("best", np.float64)]
)


@by_reference
class Climber(NamedTuple):
    rule: Ints
    starts: Bits
    state: NDArray[Any]


def new_climber(attribute_words: int, max_conditions: int) -> Climber:
    rule = np.empty(min(max_conditions, _CONDITIONS), np.int64)
    return Climber(rule, np.zeros(attribute_words, np.uint64), np.zeros(1, _STATE))


@subkernel
def climb_if_due(task: Task, front: Front, tally: Tally, climber: Climber) -> None:
    """Climbs begin early in a long round. A short round has none, and overtime no further one."""
    state, spent = climber.state[0], tally.work[0] / task.effort
    is_turn = state.begun < _CLIMBS and (state.begun + 1) / 32 < spent
    if state.tries_left > 0 or (is_turn and (spent < 1 or state.begun == 0)):
        _climb(task, front, tally, climber)


@subkernel
def _climb(task: Task, front: Front, tally: Tally, climber: Climber) -> None:
    """Try one place of the rule."""
    space, goal, rule, state = task.space, task.goal, climber.rule, climber.state[0]
    nothing, is_start = climber.starts[:0], state.tries_left <= 0
    if is_start:
        state.begun, state.place, state.best = state.begun + 1, 0, 0.0
        for place in range(len(rule)):
            rule[place] = _NONE

    _select(space, tally, rule, state.place)
    node = count(space, goal, tally, nothing, 0, state.best)
    choice = _NONE
    for attribute in range(len(tally.loss)):
        size, gain = node.size - tally.loss[attribute], node.gain - tally.gain_lost[attribute]
        quality = score(goal, size, gain, node.harm - tally.harm_lost[attribute])
        is_large = size >= goal.min_size
        if quality > state.best and is_large and not (is_start and has(climber.starts, attribute)):
            state.best, choice = quality, attribute
    if choice != _NONE:
        rule[state.place], state.tries_left = choice, len(rule)
        if is_start:
            flip(climber.starts, choice)
        _select(space, tally, rule, _NONE)
        offer(task, front, tally, count(space, goal, tally, nothing, UNREACHABLE, -np.inf))

    # If a free place found nothing, those after it would not either.
    passed = len(rule) - state.place if rule[state.place] == _NONE else 1
    state.tries_left -= passed
    state.place = (state.place + passed) % len(rule)


@subkernel
def _select(space: Space, tally: Tally, rule: Ints, skipped: int) -> None:
    copy(tally.extent, space.everything)
    for place, attribute in enumerate(rule):
        if attribute != _NONE and place != skipped:
            intersect(tally.extent, space.columns[attribute])
