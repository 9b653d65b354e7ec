"""Whether the rows of a group are more alike in the question's outcomes than other rows are."""

import math
from collections.abc import Iterable

import numpy as np
import pandas as pd

from hassescope.base.bits import Floats, Ints
from hassescope.model.target import Target

CLEAR_Z = 3.0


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


def is_smooth(groups: Ints, outcomes: Iterable[Floats]) -> bool:
    """Whether neighbouring groups have like means, as those of a measurement or a grade have.

    The numbers of units are arbitrary, so their means jump about (von Neumann's ratio).
    """
    sizes = np.bincount(groups)[1:]
    used = np.flatnonzero(sizes)
    for values in outcomes:
        means, weights = np.bincount(groups, values)[1:][used] / sizes[used], sizes[used]
        steps = np.average(np.diff(means) ** 2, weights=np.minimum(weights[1:], weights[:-1]))
        if steps < 0.7 * np.cov(means, aweights=weights, bias=True):
            return True
    return False
