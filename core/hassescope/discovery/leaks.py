"""Columns that nearly give the target away, as those written down after the outcome do."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from hassescope.base.bits import Bools, Floats, Ints
from hassescope.discretization import Cuts
from hassescope.model.table import Table
from hassescope.model.target import Target

_FEWEST_ROWS = 30
"""In a smaller table some column matches the target by chance."""
_MOST_ROWS = 50_000
_TELLING = 0.85
_UNLIKELY = 1e-9


class Leak(NamedTuple):
    column: str
    reason: str


def find_leaks(table: Table, target: Target, cuts: Cuts) -> list[Leak]:
    if len(table) < _FEWEST_ROWS or target.counts is not None:
        return []
    if len(table) > _MOST_ROWS:
        rows = np.random.default_rng(0).choice(len(table), _MOST_ROWS, replace=False)
        table, target = table.take(rows), target.take(rows)
    # Ranks keep a few huge values from hiding a column that orders the target.
    scores = pd.Series(target.values).rank().to_numpy().astype(np.float64)
    leaks = []
    for name in table.features(target.column):
        groups = _groups(table, name, cuts.get(name, ()))
        if (share := _explained(scores, groups)) >= _TELLING:
            leaks.append(Leak(name, f"alone it explains {share:.0%} of the target's variation"))
        elif _filled_for_one_class(target, groups > 0):
            leaks.append(Leak(name, "it is filled in for one outcome only"))
    return leaks


def leak_notices(leaks: Sequence[Leak]) -> list[str]:
    return [
        f"{leak.column!r} nearly gives the target away: {leak.reason}. "
        "If it is only known after the outcome, leave it out."
        for leak in leaks
    ]


def _groups(table: Table, name: str, cuts: Sequence[float]) -> Ints:
    """For each row the number of its category or bin, and 0 if its cell is missing."""
    if table.columns[name].kind in ("number", "date"):
        numbers = table.numbers(name)
        return np.where(np.isnan(numbers), 0, np.searchsorted(cuts, numbers) + 1)
    return table.frame[name].cat.codes.to_numpy().astype(np.int64) + 1


def _explained(scores: Floats, groups: Ints) -> float:
    """The adjusted R² of the groups' means, so that many small groups earn nothing."""
    deviations = scores - scores.mean()
    sizes, sums = np.bincount(groups), np.bincount(groups, deviations)
    used = sizes > 0
    total, freedom = deviations @ deviations, len(scores) - used.sum()
    if not total or freedom < _FEWEST_ROWS / 2:
        return 0.0
    within = total - (sums[used] ** 2 / sizes[used]).sum()
    return float(1 - (within / freedom) / (total / (len(scores) - 1)))


def _filled_for_one_class(target: Target, filled: Bools) -> bool:
    if target.is_numeric or not filled.any():
        return False
    outcomes = target.values[filled]
    if (outcomes != outcomes[0]).any():
        return False
    return bool((target.values == outcomes[0]).mean() ** len(outcomes) < _UNLIKELY)
