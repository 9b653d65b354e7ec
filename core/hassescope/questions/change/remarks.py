"""What a reader should know of a change, whatever rules are found."""

from collections.abc import Sequence

import numpy as np

from hassescope.base.bits import Bools, Floats
from hassescope.base.formatting import counted, format_number
from hassescope.model.table import Table
from hassescope.questions.change.periods import Period
from hassescope.questions.change.rows import Rows
from hassescope.questions.units.unit import codes_of

_MOST_GROUPS = 30
_SPARSE = 3
"""If fewer days than one in so many have rows, the rows do not show where a period ends."""


def lengths_in_days(periods: Sequence[Period], times: Floats, is_later: Bools) -> list[int]:
    """A month in which the table ends is only as long as its rows reach."""
    lengths = []
    for period, rows in zip(periods, (~is_later, is_later), strict=True):
        days, named = np.unique(np.floor(times[rows])), period.days or 0.0
        lengths.append(round(np.ptp(days) + 1 if len(days) * _SPARSE > named else named))
    return lengths


def unequal_lengths(rows: Rows, lengths: list[int], noun: str, metric: str) -> list[str]:
    if lengths[0] == lengths[1]:
        return []
    before, after = (each.amount / n for each, n in zip(rows.sums(), lengths, strict=True))
    return [
        f"The periods differ in length: {counted(lengths[0], noun)} against {lengths[1]:,}. "
        f"By the {noun}, {metric} went from {format_number(before, after)} to "
        f"{format_number(after, before)}."
    ]


def against_every_group(rows: Rows, table: Table, metric: str) -> list[str]:
    """Simpson's paradox: the whole went one way, and each category of some column the other."""
    before, after = (each.level or 0.0 for each in rows.sums())
    for name in table.features(rows.target.column):
        if (codes := codes_of(table, name)).max() > _MOST_GROUPS:
            continue
        amounts, sizes = (
            np.bincount(2 * codes + rows.is_later, rows.masses * each, 2 * codes.max() + 2)
            for each in (rows.amounts, rows.sizes)
        )
        in_both = sizes.reshape(-1, 2).all(axis=1)
        moves = np.diff(amounts.reshape(-1, 2)[in_both] / sizes.reshape(-1, 2)[in_both])
        if len(moves) > 1 and (moves * (after - before) < 0).all():
            whole, each = ("fell", "rose") if after < before else ("rose", "fell")
            return [
                f"The whole {whole}, although {metric} {each} for every value of {name!r}: "
                "their mix changed."
            ]
    return []
