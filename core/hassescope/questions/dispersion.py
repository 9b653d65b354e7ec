"""How much more a row's amount varies than a count of independent events would.

It is read from what a quasi-Poisson fit of all columns leaves, so real differences between groups
do not pass for noise. As in a negative binomial, it may grow with the amount to expect.
"""

import numpy as np
import pandas as pd

from hassescope.base.bits import Floats, Ints
from hassescope.model.table import Table

_MOST_ROWS = 5_000
_MOST_LEVELS = 12
_MOST_TERMS = 100
_ROUNDS = 8
_TYPICAL_Z_SQUARED = 14.0


def dispersions(table: Table, names: list[str], amounts: Floats, sizes: Floats) -> Floats:
    """For each row, the variance of its amount over its mean. `names` may explain the amounts."""
    from scipy.optimize import nnls

    rows = np.flatnonzero(sizes > 0)
    if len(rows) > _MOST_ROWS:
        rows = np.random.default_rng(0).permutation(rows)[:_MOST_ROWS]
    usual = sizes * amounts.sum() / sizes.sum()
    design, seen, plain = _design(table, names, rows), amounts[rows], usual[rows]
    # Whole numbers vary at least as counts do. Other amounts have no natural scale.
    least = 1.0 if not (amounts % 1).any() else 1e-6 * float(plain.mean())
    terms = np.zeros(design.shape[1])
    base, growth = max(float(((seen - plain) ** 2).sum() / plain.sum()), least), 0.0
    for _ in range(_ROUNDS):
        expected = plain * np.exp(design @ terms)
        weights = expected / (base + growth * expected)
        # A faint pull towards no effect keeps a category without events from dragging on for ever.
        inverse = np.linalg.inv((design.T * weights) @ design + np.eye(len(terms)))
        leverages = weights * ((design @ inverse) * design).sum(axis=1)
        squares = (seen - expected) ** 2 / (1 - leverages).clip(0.05)
        step = inverse @ (design.T @ (weights * (seen / expected - 1)) - terms)
        # Each square counts by its own precision, which is poor where events are few.
        scale = weights / expected**2 / np.sqrt(2 + 1 / weights)
        powers = np.column_stack([expected, expected**2]) * scale[:, None]
        base, growth = nnls(powers, squares * scale)[0]
        base, terms = max(base, least), terms + step.clip(-1, 1)
    # From few rows it is only roughly known, which Student's t would allow for.
    doubt = 1 + _TYPICAL_Z_SQUARED / 2 / max(len(rows) - design.shape[1], 1)
    # The growth shows only in the few largest rows, and so is taken half a standard error higher.
    growth += 0.5 / np.sqrt((1 - leverages).clip(0.05) @ powers[:, 1] ** 2)
    return np.asarray(doubt * (base + growth * usual))


def _design(table: Table, names: list[str], rows: Ints) -> Floats:
    """A constant, and the levels of as many columns as leave half of the rows to judge by."""
    design = [np.ones(len(rows))]
    for name in names:
        cells = table.frame[name].take(rows)
        if table.columns[name].is_quantity and cells.nunique() > _MOST_LEVELS:
            cells = (cells.rank(pct=True) * 4).apply(np.ceil)
        codes = pd.factorize(cells, use_na_sentinel=False)[0]
        levels = np.argsort(-np.bincount(codes), kind="stable")[1:_MOST_LEVELS]
        if len(design) + len(levels) <= min(len(rows) / 2, _MOST_TERMS):
            design += [(codes == level) * 1.0 for level in levels]
    return np.column_stack(design)
