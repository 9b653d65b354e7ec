"""What is sought: the quality measures, their optimistic estimates, and the limits on a rule.

A measure sees a group of rows as its *gain* and its *harm*. For a class these count its positive
and its negative rows; for a number they sum its deviations above and below the overall mean.
Every measure rises with gain and falls with harm wherever it is above zero. That is all the
search assumes, and it makes one optimistic estimate valid for all of them.
"""

import math
from typing import NamedTuple, get_args

import numpy as np
from numpy.typing import ArrayLike

from hassescope.base.bits import Bools, Floats
from hassescope.base.compiling import kernel, subkernel
from hassescope.base.errors import InputError
from hassescope.model.settings import Quality, Settings

MEASURES: tuple[Quality, ...] = get_args(Quality)
WRACC, BINOMIAL, LIFT, CHI2, INFORMATION_GAIN, MEAN_SHIFT = range(len(MEASURES))

ANY_LENGTH = 1 << 20
LIFT_MIN_SHARE = 0.05
"""The default minimum size under lift, which tiny pure groups would otherwise win."""

_DEVIATION_UNITS = 2**36
"""All absolute deviations add up to this many units, so that gain and harm are integers."""


class Goal(NamedTuple):
    measure: int
    rows: int
    positives: int
    unit: float
    """The deviation that one unit of gain or harm stands for."""
    min_size: int
    max_conditions: int


def as_labels(labels: ArrayLike, rows: int) -> Bools | Floats:
    """One Boolean a row for a class (0 and 1 will do), or one number a row."""
    values = np.asarray(labels)
    if values.shape != (rows,):
        raise InputError(f"There are {values.size:,} labels for {rows:,} rows.")
    if values.dtype != np.bool_:
        try:
            values = values.astype(np.float64)
        except (ValueError, TypeError):
            raise InputError("Labels must be Booleans or numbers, not text or gaps.") from None
        if not np.isfinite(values).all():
            raise InputError("Some labels are missing or infinite.")
        if np.isin(values, (0, 1)).all():
            values = values.astype(np.bool_)
    if rows == 0 or values.min() == values.max():
        raise InputError("The target has only one value, so no group can differ from the rest.")
    return values


def measure_for(settings: Settings, is_numeric: bool) -> Quality:
    measure = settings.quality or ("mean-shift" if is_numeric else "wracc")
    if is_numeric and measure != "mean-shift":
        raise InputError(f"The quality {measure!r} needs a class, but the target is a number.")
    if not is_numeric and measure == "mean-shift":
        raise InputError("The quality 'mean-shift' needs a numeric target, not a class.")
    return measure


def least_rows(settings: Settings, rows: int) -> int:
    """The minimum size as a count."""
    size = settings.min_size
    if size is None:
        size = LIFT_MIN_SHARE if settings.quality == "lift" else 1
    if size > rows:
        raise InputError(f"The minimum size {size:,.0f} is more than the {rows:,} rows there are.")
    return max(1, math.ceil(round(size * rows, 9) if size < 1 else size))


def aim(labels: Bools | Floats, settings: Settings) -> tuple[Goal, Bools | Floats]:
    """The goal, and the labels turned so that high is sought: positives, or deviations."""
    rows = len(labels)
    low = settings.direction == "low"
    measure = MEASURES.index(measure_for(settings, labels.dtype != np.bool_))
    turned: Bools | Floats
    if measure == MEAN_SHIFT:
        turned = (labels - labels.mean()) * (-1.0 if low else 1.0)
        turned -= turned.mean()  # What rounding left of a large mean.
        positives, unit = 0, float(np.abs(turned).sum()) / _DEVIATION_UNITS
    else:
        turned = labels != low
        positives, unit = int(np.count_nonzero(turned)), 1.0
    max_conditions = min(settings.max_conditions or ANY_LENGTH, ANY_LENGTH)
    return Goal(measure, rows, positives, unit, least_rows(settings, rows), max_conditions), turned


@kernel
def score(goal: Goal, gain: int, harm: int) -> float:
    """The quality of a group. On the wrong side of the overall rate or mean it is not above 0."""
    rows, positives, size = goal.rows, goal.positives, gain + harm
    if goal.measure == MEAN_SHIFT:
        return (gain - harm) * goal.unit / rows
    excess = gain * rows - size * positives  # p·N − n·P, exactly
    if goal.measure == WRACC or excess == 0:
        return excess / (rows * rows)
    if goal.measure == BINOMIAL:
        return math.copysign(math.sqrt(float(excess) ** 2 / size / rows), excess) / rows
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


@subkernel
def optimistic_estimate(goal: Goal, gain: int, unavoidable_harm: int) -> float:
    """No group of the minimum size with at most this gain and at least this harm is better."""
    if goal.measure == MEAN_SHIFT:
        return score(goal, gain, unavoidable_harm)
    return score(goal, gain, max(unavoidable_harm, goal.min_size - gain))


@kernel
def mean_shift(goal: Goal, deviations: float, magnitudes: float) -> float:
    """The exact quality from a group's summed deviations, where mere rounding error counts as 0."""
    return deviations / goal.rows if abs(deviations) > 1e-12 * magnitudes else 0.0
