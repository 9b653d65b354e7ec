"""Columns that nearly give the target away, as those written down after the outcome do."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from hassescope.base.bits import Bools, Floats, Ints
from hassescope.discretization import Cuts
from hassescope.model.table import Table
from hassescope.model.target import Target
from hassescope.questions import Question

_FEWEST_ROWS = 30
"""In a smaller table some column matches the target by chance."""
_MOST_ROWS = 20_000
_TELLING = 0.85
_UNLIKELY = 1e-9
_OFTEN_COPIED = 0.3
_ADVICE = "If it is only known afterwards, leave it out."


class Leak(NamedTuple):
    column: str
    reason: str
    outcome: str = "the target"
    """What it gives away."""


def find_leaks(table: Table, question: Question, cuts: Cuts) -> list[Leak]:
    target = question.target
    if (total := target.size()) < _FEWEST_ROWS:
        return []
    rows = np.arange(min(total, _MOST_ROWS))
    if total > _MOST_ROWS:
        rows = np.random.default_rng(0).choice(total, _MOST_ROWS, replace=False)
    if target.counts is not None:
        rows = target.counts.cumsum().searchsorted(rows, "right")
    table = table.take(rows)
    leaks: dict[str, Leak] = {}
    for what, outcome in question.outcomes.items():
        outcome = outcome.take(rows)
        # Ranks keep a few huge values from hiding a column that orders the target.
        ranks = pd.Series(outcome.values).rank().to_numpy().astype(np.float64)
        for name in table.features(target.column):
            groups = _groups(table, name, cuts.get(name, ()))
            if (share := _explained(ranks, groups)) >= _TELLING:
                reason = f"alone it explains {share:.0%} of {what}'s variation"
            elif _filled_for_one_class(outcome, groups > 0):
                reason = "it is filled in for one outcome only"
            elif share := _share_copied(table, name, outcome):
                reason = f"it equals {what} in {share:.0%} of the rows"
            else:
                continue
            leaks.setdefault(name, Leak(name, reason, what))
    return list(leaks.values())


def leak_notices(leaks: Sequence[Leak]) -> list[str]:
    return [
        f"{leak.column!r} nearly gives {leak.outcome} away: {leak.reason}. {_ADVICE}"
        for leak in leaks
    ]


def tells_of_leak(notice: str) -> bool:
    """Such a notice puts the whole list in doubt, and so stands above it."""
    return notice.endswith(_ADVICE)


def _groups(table: Table, name: str, cuts: Sequence[float]) -> Ints:
    """For each row the number of its category or bin, and 0 if its cell is missing."""
    if table.columns[name].is_quantity:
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


def _share_copied(table: Table, name: str, outcome: Target) -> float:
    """As a second time is that ends with the same follow-up. 0 unless chance is ruled out."""
    if not outcome.is_numeric or table.columns[name].kind != "number":
        return 0.0
    equal = outcome.values[table.numbers(name) == outcome.values]
    share = len(equal) / len(table)
    if share < _OFTEN_COPIED:
        return 0.0
    is_varied = np.unique(equal, return_counts=True)[1].max() <= len(equal) / _FEWEST_ROWS
    return share * bool(is_varied)
