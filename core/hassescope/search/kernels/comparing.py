"""How far some rows lie above the others of their set, in standard errors that can be trusted.

The usual z is too generous for a rare class, an amount that is mostly zero, or a heavy tail. So
the evidence is the least of three:

- the z with the variance of the whole set;
- the root of the likelihood ratio (the G-test), after the scores are replaced by two values with
  their mean, variance and skew. For a class those are the scores themselves;
- for other scores, Welch's z, in which each side has its own variance.
"""

import math
from typing import NamedTuple

from hassescope.base.compiling import subkernel

_CONTINUITY = 0.25
"""The part of a row that the G-test gives away, since counts move in whole steps."""
_SEVERAL = 1.5
"""One row has no variance of its own, so nothing would tell an outlier from a group."""


class Moments(NamedTuple):
    """Weighted sums over a set of rows: of 1, of the weight, and of the score's powers."""

    mass: float
    squared_mass: float
    first: float
    second: float
    third: float


@subkernel
def surprise(whole: Moments, kept: Moments, is_class: bool) -> float:
    """−log of the one-sided p-value; below zero unless the kept rows are higher."""
    mass = whole.mass - kept.mass
    if kept.mass <= 0 or mass <= 1e-12 * whole.mass:
        return -1.0
    mean, inside = whole.first / whole.mass, kept.first / kept.mass
    outside = (whole.first - kept.first) / mass
    variance = whole.second / whole.mass - mean * mean
    if variance <= 1e-10 * whole.second / whole.mass or inside - outside <= 1e-9 * math.sqrt(
        variance
    ):
        return -1.0
    n_inside = kept.mass * kept.mass / kept.squared_mass
    n_outside = mass * mass / (whole.squared_mass - kept.squared_mass)
    error = variance * (1 / n_inside + 1 / n_outside)
    if not is_class:
        if min(n_inside, n_outside) < _SEVERAL:
            return 0.0
        own = (kept.second / kept.mass - inside * inside) / n_inside
        error = max(
            error, own + ((whole.second - kept.second) / mass - outside * outside) / n_outside
        )

    skew = whole.third / whole.mass - mean * (3 * variance + mean * mean)
    span = math.sqrt(skew * skew / (variance * variance) + 4 * variance)
    rate = (1 - skew / (variance * span)) / 2
    gap = max((inside - outside) / span - _CONTINUITY * (1 / n_inside + 1 / n_outside), 0.0)
    share = n_inside / (n_inside + n_outside)
    ratio = n_inside * _divergence(gap * (1 - share), rate)
    ratio += n_outside * _divergence(gap * share, 1 - rate)

    return surprise_of_z(math.sqrt(max(min(2 * ratio, (inside - outside) ** 2 / error), 0.0)))


@subkernel
def surprise_of_z(z: float) -> float:
    return -math.log(math.erfc(z / math.sqrt(2)) / 2) if z < 30 else z * z / 2


@subkernel
def _divergence(rise: float, rate: float) -> float:
    """Kullback and Leibler's, of a rate that has risen. Past 1, a rare value earns no more."""
    room = 1 - rate
    if rise >= room:
        return -math.log(rate) * (1.0 if rate <= 0.5 else rise * rise / (room * room))
    return (rate + rise) * math.log(1 + rise / rate) + (room - rise) * math.log(1 - rise / room)
