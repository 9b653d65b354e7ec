"""Intervals and p-values that count units, and not rows."""

import math
from collections.abc import Iterator
from statistics import NormalDist

import numpy as np

from hassescope.base.bits import Bools
from hassescope.base.clustering import Side, error_among_units
from hassescope.model.settings import Direction
from hassescope.model.target import Scores, Target
from hassescope.questions.intervals import Z_95, Margins, student_reach


def widened_for_units(margins: Margins, scored: Target, mask: Bools) -> Margins:
    """In the rows' standard errors, as far as those of the units reach.

    What a margin has beyond the usual allows for a search, whose luck lay in the gap to the rest.
    """
    if scored.units is None or not mask.any():
        return margins
    usual, of_gap = [Z_95], [1.0]
    for _, error, of_rows, freedom in _errors(scored, "high", mask, np.zeros_like(mask)):
        usual += (
            [math.sqrt(error / of_rows) * student_reach(Z_95, freedom)]
            if error > of_rows > 0
            else []
        )
    if max(margins) > Z_95:
        gaps = _errors(scored, "high", mask, ~mask)
        of_gap += [math.sqrt(error / of_rows) for _, error, of_rows, _ in gaps if of_rows]
    return Margins(*(max(usual) + (z - Z_95) * max(of_gap) for z in margins))


def p_among_units(
    scored: Target, mask: Bools, direction: Direction, others: Bools | None = None
) -> float:
    """One-sided, that these rows score beyond the others or the rest; 0 without units."""
    from scipy.special import stdtr

    if scored.units is None:
        return 0.0
    errors = _errors(scored, direction, mask, ~mask if others is None else others)
    return max(
        float(stdtr(freedom, -gap / math.sqrt(error + 1e-300))) for gap, error, _, freedom in errors
    )


def z_of_gap(scored: Target, direction: Direction, kept: Bools, removed: Bools) -> float:
    """How far some rows lie beyond others, as a z: the least among the rows and the units."""
    inside, outside = _sides(scored, direction, kept, removed)
    gap, share = inside.mean - outside.mean, inside.mass / (inside.mass + outside.mass or 1)
    if not (gap and 0 < share < 1):
        return 0.0
    variance = share * inside.variance + (1 - share) * (outside.variance + share * gap**2)
    z = gap / math.sqrt(variance * (inside.lump / inside.mass + outside.lump / outside.mass))
    p_value = p_among_units(scored, kept, direction, removed)
    return min(z, -NormalDist().inv_cdf(p_value)) if 0 < p_value < 1 else z


def _errors(
    scored: Target, direction: Direction, kept: Bools, removed: Bools
) -> Iterator[tuple[float, float, float, float]]:
    """For each way in which rows repeat: the gap of the means, and `error_among_units`."""
    assert scored.units is not None
    scores = _scores(scored, direction)
    inside, outside, both = _side(scores, kept), _side(scores, removed), kept | removed
    masses = scores.weights[both]
    for units in scored.units.T:
        cells, count = 2 * units[both] + removed[both], 2 * (units.max() + 1)
        sums = [np.bincount(cells, each, count) for each in (masses, masses * scores.values[both])]
        by_unit = np.stack(sums, axis=-1, dtype=float).reshape(-1, 2, 2)
        yield inside.mean - outside.mean, *error_among_units(by_unit, inside, outside)


def _scores(scored: Target, direction: Direction) -> Scores:
    scores = scored.scores(direction)
    return (
        scores if scored.counts is None else scores._replace(weights=scores.weights * scored.counts)
    )


def _sides(scored: Target, direction: Direction, *parts: Bools) -> list[Side]:
    if scored.is_numeric or scored.masses is not None:
        scores = _scores(scored, direction)
        return [_side(scores, rows) for rows in parts]
    # A plain class need only be counted, which is many times quicker.
    sought = scored.values if direction == "high" else scored.values == 0
    sizes = [scored.size(rows) for rows in parts]
    rates = [
        scored.size(np.logical_and(sought, p)) / (n or 1) for p, n in zip(parts, sizes, strict=True)
    ]
    return [Side(n, rate, rate * (1 - rate), 1.0) for n, rate in zip(sizes, rates, strict=True)]


def _side(scores: Scores, rows: Bools) -> Side:
    if not len(places := np.flatnonzero(rows)):
        return Side(0.0, 0.0, 0.0, 0.0)
    values, masses = scores.values.take(places), scores.weights[places]
    mass = float(masses.sum())
    mean, lump = (float(each @ masses) / mass for each in (values, scores.lumps[places]))
    spread = mean * (1 - mean) if scores.is_class else (values - mean) ** 2 @ masses / mass
    return Side(mass, mean, float(spread), lump)
