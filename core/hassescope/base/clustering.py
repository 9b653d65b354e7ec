"""The error of a mean, or of the gap between two means, when rows repeat for the same units.

Two estimates are made, and the greater counts. The jackknife leaves out one unit at a time, and
assumes nothing. The other takes the rows of a unit to share one offset, and so learns from all
units what a handful of them could do by chance.
"""

from typing import NamedTuple

from hassescope.base.bits import Floats
from hassescope.base.compiling import kernel, subkernel

MASS, SUM = 0, 1

_BALANCED, _FOR_BALANCE = 0.1, 3
"""If every unit has both sides alike, its offset cancels. The gap itself may still vary by unit,
but few conditions have such a gap at all, so a dozen units need not rule out a rare fluke."""
_HANDFUL = 7
"""Fewer units often agree by luck. What a condition compares between them is learnt from them."""


class Side(NamedTuple):
    """Some rows, as if they were independent."""

    mass: float
    mean: float
    variance: float
    lump: float
    """The mass that counts as one row of evidence."""


@kernel
def error_among_units(cells: Floats, kept: Side, removed: Side) -> tuple[float, float, float]:
    """`errors_of_gap` for Python, which a table without units need not compile."""
    return errors_of_gap(cells, kept, removed)


@subkernel
def errors_of_gap(cells: Floats, kept: Side, removed: Side) -> tuple[float, float, float]:
    """The squared error among units, that among rows, and the first one's degrees of freedom.

    `cells` holds a mass and a sum for each unit and side. For one mean, `removed` has no mass.
    """
    whole = kept.mass + removed.mass
    variance = (kept.mass * kept.variance + removed.mass * removed.variance) / whole
    seen = if_apart = if_alike = jackknife = imbalance = squares = 0.0
    kept_squares = removed_squares = 0.0
    for unit in range(len(cells)):
        pull = share = 0.0
        for place in range(2):
            side, sign, mass = removed if place else kept, 1 - 2 * place, cells[unit, place, MASS]
            if mass > 0:
                deviation = cells[unit, place, SUM] - mass * side.mean
                others = max(1 - mass / side.mass, 1e-6)
                seen += deviation * deviation / mass
                if_apart += others * side.lump
                if_alike += others * mass
                pull += sign * deviation / (others * side.mass)
                share += sign * mass / side.mass
        first, second = cells[unit, 0, MASS], cells[unit, 1, MASS]
        jackknife, imbalance = jackknife + pull * pull, imbalance + share * share
        kept_squares, removed_squares = kept_squares + first**2, removed_squares + second**2
        squares += (first + second) ** 2

    pooled, own = kept.lump / kept.mass, kept.variance * kept.lump / kept.mass
    apart = kept_squares / kept.mass**2
    fewest = 1 / apart
    if removed.mass:
        pooled += removed.lump / removed.mass
        own += removed.variance * removed.lump / removed.mass
        apart += removed_squares / removed.mass**2
        fewest = min(fewest, removed.mass**2 / removed_squares)
    of_rows = max(variance * pooled, own)
    correlation = 0.0
    if variance > 0 and if_alike > 1.001 * if_apart:
        correlation = min(max((seen / variance - if_apart) / (if_alike - if_apart), 0.0), 1.0)
    within = (1 - correlation) * of_rows
    error = max(within + correlation * variance * imbalance, jackknife)

    # After Satterthwaite: only the part of the error that lies between units is learnt from few.
    # A small side has the others to learn from, but may lie in a heavy tail.
    freedom = min(2 * fewest + 1, max(whole**2 / squares - 1, 1.0))
    between = max(1 - within / error, 1e-3) if error > 0 else 1.0
    if imbalance < _BALANCED * apart:
        freedom *= _FOR_BALANCE
    elif whole**2 < _HANDFUL * squares:
        between = max(between, imbalance / apart)
    return error, of_rows, freedom / between**2
