"""Do these rows score higher than the rest? For rows that were chosen without the scores in view.

A class gets Fisher's exact test. Any other score gets a permutation test of Welch's t: the
permutations make it exact under ties and heavy tails, and the t keeps it right where the rows
differ only in their spread (Janssen 1997).
"""

from collections.abc import Sequence

import numpy as np

from hassescope.base.bits import Bools, Floats, Ints
from hassescope.model.settings import Direction
from hassescope.model.target import Target

_DRAWS = 9_999
_GROUPS_A_SIDE = 40
_MOST_ROWS_DRAWN_FROM = 10**9 - 1
"""numpy's limit."""


def p_value(scored: Target, mask: Bools, direction: Direction) -> float:
    """One-sided: that the mean score in `mask` lies further in this direction than the rest's."""
    from scipy.stats import hypergeom

    if mask.all() or not mask.any() or not scored.varies:
        return 1.0
    if not scored.is_numeric and scored.weights is None:
        sought = scored.values == (direction == "high")
        hits = scored.size(mask & sought)
        return float(hypergeom.sf(hits - 1, scored.size(), scored.size(sought), scored.size(mask)))
    counts = scored.row_counts
    scores = scored.deviations[0] * (1 if direction == "high" else -1)
    if scored.weights is not None:
        # Plain means of these are the weighted means, and their plain errors the survey's.
        for rows in (mask, ~mask):
            scores[rows] *= scored.weights[rows] / np.average(
                scored.weights[rows], None, counts[rows]
            )
    return _permuted_t(scores, counts, mask)


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's step-down correction, which holds however the tests depend on one another."""
    order = np.argsort(p_values, kind="stable")
    scaled = np.asarray(p_values)[order] * np.arange(len(order), 0, -1)
    corrected = np.empty(len(order))
    corrected[order] = np.maximum.accumulate(scaled).clip(max=1)
    return list(corrected.tolist())


def _permuted_t(scores: Floats, counts: Ints, mask: Bools) -> float:
    """A permutation is drawn as how many rows it takes from each group of like scores."""
    from scipy.special import ndtr

    powers = np.stack([scores, scores**2], axis=1) * counts[:, None]
    rows, size, totals = int(counts.sum()), int(counts[mask].sum()), powers.sum(0)
    observed = float(_welch_t(powers[mask].sum(0), totals, size, rows))
    if rows > _MOST_ROWS_DRAWN_FROM:
        return float(ndtr(-observed))
    groups = _groups(scores)
    sizes = np.bincount(groups, counts).astype(np.int64)
    means = np.stack([np.bincount(groups, each) / sizes for each in powers.T], axis=1)
    spreads = np.bincount(groups, counts * (scores - means[groups, 0]) ** 2) / sizes
    random = np.random.default_rng(0)
    taken = random.multivariate_hypergeometric(sizes, size, _DRAWS)
    sums = taken @ means
    within_groups = (taken * (sizes - taken)) @ (spreads / np.maximum(sizes - 1, 1))
    sums[:, 0] += np.sqrt(within_groups) * random.normal(size=_DRAWS)
    reached = _welch_t(sums, totals, size, rows) >= observed - 1e-6 * max(abs(observed), 1)
    return (1 + int(reached.sum())) / (1 + _DRAWS)


def _groups(scores: Floats) -> Ints:
    """Towards both ends each value has a group of its own, since the ends decide the tail."""
    values, places = np.unique(scores, return_inverse=True)
    steps = np.geomspace(1, max(len(values) / 2, 1), _GROUPS_A_SIDE).round()
    edges = np.union1d(steps, len(values) - steps)
    return np.searchsorted(edges[(edges > 0) & (edges < len(values))], places, "right")


def _welch_t(sums: Floats, totals: Floats, size: int, rows: int) -> Floats:
    """The last axis holds the sum and the sum of squares: of the chosen rows, and of all."""
    inside, outside = sums / size, (totals - sums) / (rows - size)
    squared_error = sum(
        np.maximum(each[..., 1] - each[..., 0] ** 2, 0) / count
        for each, count in ((inside, size), (outside, rows - size))
    )
    least = 1e-6 * totals[1] / rows**2  # Otherwise rounding would rank draws without a spread.
    return np.asarray((inside[..., 0] - outside[..., 0]) / np.sqrt(squared_error + least))
