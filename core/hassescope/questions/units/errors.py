"""Standard errors that count units, not rows: the jackknife that leaves out one unit at a time."""

import math
from statistics import NormalDist

import numpy as np

from hassescope.base.bits import Bools, Floats, Ints
from hassescope.model.settings import Direction
from hassescope.model.target import Target
from hassescope.questions.intervals import Margins


def widened_for_units(margins: Margins, scored: Target, mask: Bools) -> Margins | None:
    """In the rows' standard errors, as far as the units' own reach. None for a single unit."""
    from scipy.special import stdtrit

    if scored.units is None or not mask.any():
        return margins
    deviations = scored.with_scores(scored.deviations[0])
    of_rows = deviations.standard_deviation(mask) / math.sqrt(scored.effective_size(mask))
    reaches = [margins]
    for units in scored.units.T:
        pulls, effective = _pulls(scored, units, mask)
        if effective <= 1:
            return None
        ratio = float(np.linalg.norm(pulls)) / of_rows if of_rows else 1.0
        tails = (NormalDist().cdf(-z) for z in margins)
        reaches.append(Margins(*(-ratio * stdtrit(effective - 1, tail) for tail in tails)))
    return Margins(*np.max(reaches, axis=0).tolist())


def p_among_units(scored: Target, mask: Bools, direction: Direction) -> float:
    """One-sided, that these rows score beyond the rest; 0 if the rows have no units."""
    from scipy.special import stdtr

    if scored.units is None:
        return 0.0
    deviations = scored.with_scores(scored.deviations[0] * (1 if direction == "high" else -1))
    gap, p_values = (deviations.mean(mask) or 0.0) - (deviations.mean(~mask) or 0.0), []
    for units in scored.units.T:
        (inside, n_inside), (outside, n_outside) = (_pulls(scored, units, m) for m in (mask, ~mask))
        error, freedom = float(np.linalg.norm(inside - outside)), min(n_inside, n_outside) - 1
        p_values.append(stdtr(freedom, -gap / (error + 1e-300)) if freedom > 0 else 1.0)
    return float(max(p_values))


def _pulls(scored: Target, units: Ints, mask: Bools) -> tuple[Floats, float]:
    """How far each unit moves the mean of these rows, and their effective number of units."""
    values, masses, count = scored.deviations[0][mask], scored.masses_of(mask), units.max() + 1
    sums = np.bincount(units[mask], masses * (values - np.average(values, weights=masses)), count)
    sizes = np.bincount(units[mask], masses, count)
    total = sizes.sum()
    return sums / np.maximum(total - sizes, 1e-9 * total), float(total**2 / (sizes @ sizes))
