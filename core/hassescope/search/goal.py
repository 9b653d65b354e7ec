"""What a search is after: the target turned so that high is sought, and the limits on a rule."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from hassescope.base.bits import Bools, Floats
from hassescope.base.errors import InputError
from hassescope.model.settings import Direction, Quality, Settings
from hassescope.model.target import RARE, Target
from hassescope.questions import offer_of
from hassescope.search.kernels import measures
from hassescope.search.kernels.measures import ANY_LENGTH, Goal
from hassescope.search.kernels.space import DEVIATION_UNITS

LIFT_MIN_SHARE = 0.05
"""The default minimum size under lift, which tiny pure groups would otherwise win."""
EARNED_CONDITIONS = 4
"""The default limit on the conditions of a rule that is tested, or follows the first."""
MOST_EARNED_CONDITIONS = 8

_FOR_LARGE_GROUPS = ("wracc", "mean-shift", "median-shift")
_OF_A_CLASS: dict[Quality, int] = {
    "wracc": measures.WRACC,
    "binomial": measures.BINOMIAL,
    "lift": measures.LIFT,
    "chi2": measures.CHI2,
    "information-gain": measures.INFORMATION_GAIN,
}


class Objective(NamedTuple):
    goal: Goal
    scores: Bools | Floats
    """Which rows are sought, or how far each lies on the sought side of the mean."""
    exponent: int = 0
    """Numbers were divided by this power of two, so that no sum overflows or vanishes."""


def as_target(labels: ArrayLike | Target, rows: int) -> Target:
    """One Boolean a row for a class (0 and 1 will do), or one number a row."""
    if isinstance(labels, Target):
        return labels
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
    return Target("label", "true" if values.dtype == np.bool_ else None, values)


def _prefers_sharp(settings: Settings, target: Target) -> bool:
    """A large group holds most of a rare class, but hardly more of it than any other rows."""
    if settings.sharp is not None:
        return settings.sharp
    if target.is_numeric or settings.quality or not settings.tests_evidence:
        return False
    return target.size(target.values != (settings.direction == "low")) < RARE * target.size()


def measure_for(settings: Settings, target: Target) -> Quality:
    measure = settings.quality or ("mean-shift" if target.is_numeric else "wracc")
    if measure in _FOR_LARGE_GROUPS and _prefers_sharp(settings, target):
        return "binomial"
    if target.is_numeric and measure in _OF_A_CLASS:
        raise InputError(f"The quality {measure!r} needs a class, but the target is a number.")
    if not target.is_numeric and measure not in _OF_A_CLASS:
        raise InputError(f"The quality {measure!r} needs a numeric target, not a class.")
    if target.weights is not None and measure in _OF_A_CLASS and measure != "wracc":
        raise InputError(f"The quality {measure!r} cannot take weights. Use 'wracc'.")
    return measure


def least_rows(settings: Settings, rows: int) -> int:
    """The minimum size as a count."""
    size, usual = settings.min_size, offer_of(settings).least_rows
    if size is None and usual > 1:
        size = min(usual, rows // 10)
    elif size is None:
        size = LIFT_MIN_SHARE if settings.quality == "lift" else 1
    if size > rows:
        raise InputError(f"The minimum size {size:,.0f} is more than the {rows:,} rows there are.")
    return max(1, math.ceil(round(size * rows, 9) if size < 1 else size))


def most_conditions(settings: Settings, is_first: bool = True) -> int | None:
    if is_first and not settings.tests_evidence:
        return settings.max_conditions
    return min(settings.max_conditions or EARNED_CONDITIONS, MOST_EARNED_CONDITIONS)


def deviations_towards(target: Target, direction: Direction) -> Floats:
    return target.deviations[0] if direction == "high" else -target.deviations[0]


def first_objective(target: Target, settings: Settings) -> Objective:
    """The chosen measure."""
    if not target.varies:
        raise InputError("The target has only one value, so no group can differ from the rest.")
    measure, rows, is_low = (
        measure_for(settings, target),
        target.size(),
        settings.direction == "low",
    )
    longest = min(most_conditions(settings) or ANY_LENGTH, ANY_LENGTH)
    goal = Goal(measures.MEAN_SHIFT, rows, 0, 0.0, least_rows(settings, rows), longest)
    if not target.is_numeric and target.weights is None:
        sought = target.values != is_low
        goal = goal._replace(measure=_OF_A_CLASS[measure], positives=target.size(sought))
        return Objective(goal, sought)
    deviations = deviations_towards(target, settings.direction)
    goal = goal._replace(measure=measures.SHARP_SHIFT) if measure == "binomial" else goal
    return _of_numbers(goal, deviations, target, target.deviations[1])


def later_objective(
    first: Goal, residuals: Floats, target: Target, settings: Settings
) -> Objective:
    """As much as possible of the squared error that the earlier rules leave."""
    longest = most_conditions(settings, is_first=False)
    assert longest
    goal = first._replace(measure=measures.EXPLAINED, positives=0, max_conditions=longest)
    return _of_numbers(goal, residuals, target, 0)


def _of_numbers(goal: Goal, deviations: Floats, target: Target, exponent: int) -> Objective:
    if target.weights is not None:
        deviations = deviations * target.weights / np.average(target.weights, None, target.counts)
    total = float(np.average(np.abs(deviations), weights=target.counts)) * goal.rows
    return Objective(goal._replace(unit=total / DEVIATION_UNITS), deviations, exponent)
