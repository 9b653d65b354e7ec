"""Intervals that several questions share. They count a survey's effective rows."""

import math
from typing import NamedTuple

from hassescope.base.bits import Bools
from hassescope.model.target import Target

Z_95 = 1.959963984540054
FAR_Z = 6.0
"""Beyond this a tail is too small to compute with, and reaches grow in proportion."""

Interval = tuple[float, float]


class Margins(NamedTuple):
    """How far an interval reaches below and above its estimate, in standard errors."""

    below: float = Z_95
    above: float = Z_95


def student_reach(z: float, freedom: float) -> float:
    """The standard errors that leave, by Student's distribution, the tail that z leaves."""
    from scipy.special import ndtr, stdtrit

    return float(-stdtrit(freedom, ndtr(-min(z, FAR_Z))) * max(z / FAR_Z, 1))


def around(estimate: float, error: float, freedom: float, margins: Margins) -> Interval:
    below, above = (student_reach(z, freedom) * error for z in margins)
    return float(estimate - below), float(estimate + above)


def student_interval(numbers: Target, mask: Bools, margins: Margins) -> Interval | None:
    mean, rows = numbers.mean(mask), numbers.effective_size(mask)
    if mean is None or rows < 2:
        return None
    return around(mean, numbers.standard_deviation(mask) / math.sqrt(rows - 1), rows - 1, margins)


def wilson_interval(marks: Target, mask: Bools, margins: Margins) -> Interval | None:
    """Wilson's score interval holds up for few rows, and for rates near 0 or 1."""
    rate = marks.mean(mask)
    return None if rate is None else around_rate(rate, marks.effective_size(mask), margins)


def around_rate(rate: float, rows: float, margins: Margins) -> Interval:
    low, high = _wilson(rate, rows, -margins.below), _wilson(rate, rows, margins.above)
    return low if rate > 0 else 0.0, high if rate < 1 else 1.0


def _wilson(rate: float, rows: float, z: float) -> float:
    spread = math.sqrt(max(rows * rate * (1 - rate), 0.0) + z * z / 4)
    return (rows * rate + z * z / 2 + z * spread) / (rows + z * z)
