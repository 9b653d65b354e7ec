"""The quality measures, and their optimistic estimates.

A measure sees a group of rows as its *gain* and its *harm*. For a class these count its positive
and its negative rows; for a number they sum its deviations above and below the overall mean.
Every measure rises with gain and falls with harm wherever it is above zero. That is all the
search assumes, and it makes one optimistic estimate valid for all of them.
"""

import math
from typing import NamedTuple

from hassescope.base.compiling import kernel, subkernel

WRACC, BINOMIAL, LIFT, CHI2, INFORMATION_GAIN, MEAN_SHIFT, SHARP_SHIFT, EXPLAINED = range(8)
"""The last three are of numbers. `EXPLAINED`, the squared error that a group's own mean removes,
ranks the later rules of a list."""

ANY_LENGTH = 1 << 20


class Goal(NamedTuple):
    measure: int
    rows: int
    positives: int
    unit: float
    """The deviation that one unit of gain or harm stands for."""
    min_size: int
    max_conditions: int


@kernel
def score_of_sum(goal: Goal, size: int, total: float) -> float:
    """The quality of a group, from its positives or its summed deviations."""
    if goal.measure == MEAN_SHIFT:
        return total / goal.rows
    if goal.measure == SHARP_SHIFT:
        return total / math.sqrt(max(size, 1) * float(goal.rows))
    if goal.measure == EXPLAINED:
        return total * abs(total) / (size * (goal.rows - size)) if 0 < size < goal.rows else 0.0
    return _score_of_class(goal, size, int(total))


@subkernel
def score(goal: Goal, size: int, gain: int, harm: int) -> float:
    """The quality of a group; for a number, a little more. On the wrong side it is not above 0."""
    if goal.measure == WRACC:  # The commonest by far, and cheap enough to be inlined.
        return (gain * goal.rows - size * goal.positives) / (goal.rows * goal.rows)
    return score_of_sum(goal, size, (gain - harm) * goal.unit if goal.unit else float(gain))


@subkernel
def optimistic_estimate(goal: Goal, gain: int, unavoidable_harm: int) -> float:
    """No group of the minimum size with at most this gain and at least this harm is better."""
    if goal.measure >= MEAN_SHIFT:
        shift = (gain - unavoidable_harm) * goal.unit / goal.rows
        if goal.measure == MEAN_SHIFT or shift <= 0:
            return shift
        return (
            shift * math.sqrt(goal.rows / goal.min_size)
            if goal.measure == SHARP_SHIFT
            else math.inf
        )
    harm = max(unavoidable_harm, goal.min_size - gain)
    return score(goal, gain + harm, gain, harm)


@subkernel
def _score_of_class(goal: Goal, size: int, gain: int) -> float:
    rows, positives = goal.rows, goal.positives
    excess = gain * rows - size * positives  # p·N − n·P, exactly
    if goal.measure == WRACC or excess == 0:
        return excess / (rows * rows)
    if goal.measure == BINOMIAL:
        return math.copysign(math.sqrt(float(excess) * excess / size / rows), excess) / rows
    if goal.measure == LIFT:
        return excess / (size * positives)
    if goal.measure == CHI2:
        spread = float(size * (rows - size)) * (positives * (rows - positives))
        return float(excess) * abs(excess) * rows / spread
    left = _bits(size, gain) + _bits(rows - size, positives - gain)
    return math.copysign((_bits(rows, positives) - left) / rows, excess)


@subkernel
def _bits(size: int, positives: int) -> float:
    """A group's size times its entropy."""
    if positives <= 0 or positives >= size:
        return 0.0
    negatives = size - positives
    return positives * math.log2(size / positives) + negatives * math.log2(size / negatives)
