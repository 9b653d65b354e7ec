"""Many rows that no rule can tell apart, as two with counts. A search of those is far quicker."""

from dataclasses import replace

import numpy as np

from hassescope.base.bits import Floats, Ints
from hassescope.model.table import Table
from hassescope.model.target import Target
from hassescope.questions.change.question import Change
from hassescope.questions.units.unit import codes_of, joint_codes

_WORTH_IT = 10
"""The rows that a group must have on average."""


def condensed(table: Table, question: Change) -> tuple[Ints | None, Change]:
    """Which rows to keep, or None for all, and the question of those.

    The two have their group's count, mean and variance, and nearly its skew: all that tests read.
    """
    target, groups = question.target, question.is_later.astype(np.int64)
    if target.units is not None or question.weights is not None or question.settings.per:
        return None, question
    for name in table.features(target.column):
        groups = joint_codes([groups, codes_of(table, name)])
        if groups.max() * _WORTH_IT > len(table):
            return None, question
    masses, amounts = question.rows.masses, question.rows.amounts
    counts = np.bincount(groups, masses)

    def mean(values: Floats) -> Floats:
        return np.asarray(np.bincount(groups, masses * values) / counts)

    means = mean(amounts)
    deviations = amounts - means[groups]
    spreads = np.sqrt(mean(deviations * deviations))
    skews = mean(deviations * deviations * deviations) / (spreads**3).clip(np.finfo(float).tiny)
    high = np.rint(counts * (1 - skews / np.hypot(skews, 2)) / 2).clip(1, (counts - 1).clip(1))
    odds = np.sqrt((counts - high).clip(1) / high)
    values = np.concatenate([means + spreads * odds, means - spreads / odds])
    copies = np.concatenate([high, counts - high]).astype(np.int64)
    firsts = np.empty(len(counts), np.int64)
    firsts[groups] = np.arange(len(groups))
    rows, values = np.tile(firsts, 2)[copies > 0], values[copies > 0]
    values = values if target.is_numeric else values.round()
    return rows, replace(
        question.take(rows), target=Target(target.column, None, values, copies[copies > 0])
    )
