"""Whether the rows of a group are more alike in the question's outcomes than other rows are."""

import math
from collections.abc import Iterable

import numpy as np
import pandas as pd

from hassescope.base.bits import Floats, Ints
from hassescope.model.target import Target

CLEAR_Z, SURE_Z = 3.0, 5.0


def standardised(outcomes: Iterable[Target]) -> list[Floats]:
    """By rank, so that a few huge values do not decide."""
    found = []
    for outcome in outcomes:
        values = outcome.values
        ranks = pd.Series(values).rank().to_numpy() if outcome.is_numeric else values * 1.0
        found += [(ranks - ranks.mean()) / ranks.std()] if outcome.varies else []
    return found


def likeness(groups: Ints, outcomes: Iterable[Floats]) -> float:
    """The F test of the groups' means, as a z; the greatest among the outcomes."""
    from scipy.special import fdtrc, ndtri

    sizes = np.bincount(groups)
    count = int(np.count_nonzero(sizes))
    left, best = len(groups) - count, -math.inf
    for values in outcomes if left > 0 and count > 1 else ():
        between = (np.bincount(groups, values) ** 2 / np.maximum(sizes, 1)).sum()
        ratio = between / (count - 1) / max((values @ values - between) / left, 1e-12)
        best = max(best, -ndtri(fdtrc(count - 1, left, ratio)))
    return float(best)


def jumps(groups: Ints, outcomes: Iterable[Floats]) -> float:
    """How far each group's mean lies from that of the next, beyond their rows' noise, as a z.

    Close values of a measurement have like outcomes, so only units jump.
    """
    from scipy.special import fdtrc, ndtri

    groups = (np.cumsum(np.bincount(groups) > 0) - 1)[groups]
    sizes = np.bincount(groups)
    left, best = len(groups) - len(sizes), -math.inf
    for values in outcomes if left > 0 and len(sizes) > 1 else ():
        means = np.bincount(groups, values) / sizes
        squares = np.bincount(groups, (values - means[groups]) ** 2)
        # One large and quiet group must not make the small ones seem to jump.
        noise = max(squares.sum() / left, np.mean(squares[sizes > 1] / (sizes[sizes > 1] - 1)))
        steps = np.mean(np.diff(means) ** 2 / (1 / sizes[1:] + 1 / sizes[:-1]))
        freedom = 2 / 3 * (len(sizes) - 1)  # Each mean is in two steps.
        best = max(best, -ndtri(fdtrc(freedom, left, steps / max(noise, 1e-12))))
    return float(best)


def by_step(means: Floats, sizes: Floats) -> Floats:
    """For each gap between groups in a row, the sum of squares that a step there accounts for."""
    below, sums = sizes.cumsum()[:-1], (sizes * (means - np.average(means, None, sizes))).cumsum()
    return np.asarray(sums[:-1] ** 2 / (below * (1 - below / sizes.sum())))


def within(groups: Ints, outcomes: Iterable[Floats]) -> list[Floats]:
    """Each less the mean of its group."""
    sizes = np.maximum(np.bincount(groups), 1)
    return [each - (np.bincount(groups, each) / sizes)[groups] for each in outcomes]


def without_band(groups: Ints, values: Floats) -> Floats:
    """What is left by the stretch of groups that differs most from the others, as a rule would."""
    sums = np.append(0.0, np.bincount(groups, values - values.mean()).cumsum())
    start, stop = sorted((sums.argmin(), sums.argmax()))
    return within(1 * ((start <= groups) & (groups < stop)), [values])[0]


def is_smooth(groups: Ints, outcomes: Iterable[Floats], most: float = 0.65) -> bool:
    """Whether neighbouring groups have like means, as those of a measurement or a grade have.

    The numbers of units are arbitrary, so their means jump about (von Neumann's ratio).
    `most` is the correlation of one with the next that they may still have.
    """
    sizes = np.bincount(groups)[1:]
    used = np.flatnonzero(sizes)
    for values in outcomes:
        means, weights = np.bincount(groups, values)[1:][used] / sizes[used], sizes[used]
        steps = np.average(np.diff(means) ** 2, weights=np.minimum(weights[1:], weights[:-1]))
        if steps < 2 * (1 - most) * np.cov(means, aweights=weights, bias=True):
            return True
    return False
