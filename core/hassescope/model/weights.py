"""Rows that stand for more than one: counts, and the weights of a survey."""

import re
from dataclasses import replace

import numpy as np

from hassescope.base import limits
from hassescope.base.bits import Floats
from hassescope.base.errors import InputError
from hassescope.model.conditions import format_value
from hassescope.model.settings import Settings
from hassescope.model.table import Table
from hassescope.model.target import Target, labelled_rows, numbers_of

_NAMED_LIKE_A_COUNT = re.compile(r"n|freq|frequency|counts?|cnt|anzahl|effectif", re.IGNORECASE)
_DENSE = 0.25
"""A table of counts holds at least this share of the combinations that its values allow."""


def count_column(table: Table, settings: Settings) -> tuple[str | None, list[str]]:
    """The column of counts, and a notice if it was found and not named.

    It is found if the table plainly is one of counts: every other column holds few values, and
    no combination of them comes twice.
    """
    if settings.count is not None:
        return settings.count or None, []
    named = {settings.target, settings.weight, *settings.ignore}
    for name, column in table.columns.items():
        if _NAMED_LIKE_A_COUNT.fullmatch(name) and name not in named and column.kind == "number":
            counts = table.numbers(name)
            if (counts >= 0).all() and not (counts % 1).any() and _is_crossed(table, name):
                notice = (
                    f"Each row stands for as many as its {name!r} says: {counts.sum():,.0f}. "
                    "If that column is not a count, say that there is none (--count '')."
                )
                return name, [notice]
    return None, []


def weighed_rows(table: Table, count: str | None, weight: str | None) -> Table:
    """The rows that stand for any at all."""
    for name, what in ((count, "count"), (weight, "weight")):
        if name:
            table = labelled_rows(table, name)
            amounts = _amounts(table, name, what)
            if not amounts.any():
                raise InputError(f"The {what} {name!r} is 0 in every row.")
            table = table if amounts.all() else table.take(amounts > 0)
    return table


def with_weights(target: Target, table: Table, count: str | None, weight: str | None) -> Target:
    """For a table from `weighed_rows`."""
    if count:
        counts = _amounts(table, count, "count")
        limits.check(int(counts.sum()), limits.COUNTED_ROWS, "counted rows")
        target = replace(target, counts=counts.astype(np.int64))
    if weight:
        weights = _amounts(table, weight, "weight")
        weights = weights / weights.max()
        target = replace(target, weights=weights / np.average(weights, weights=target.counts))
    return target


def _amounts(table: Table, name: str, what: str) -> Floats:
    amounts = numbers_of(table, name, what)
    faults = {"negative": amounts < 0, "fractional": (amounts % 1 > 0) & (what == "count")}
    for fault, rows in faults.items():
        if rows.any():
            value = format_value(float(amounts[rows][0]))
            advice = " For the weights of a survey, give it as the weight." * (
                fault == "fractional"
            )
            raise InputError(f"The {what} {name!r} holds a {fault} value, {value}.{advice}")
    return amounts


def _is_crossed(table: Table, count: str) -> bool:
    others = table.frame[table.features(count)]
    combinations = np.prod(others.nunique(dropna=False).to_numpy(np.float64))
    return bool(
        others.shape[1] > 1
        and len(table) >= _DENSE * combinations
        and not others.duplicated().any()
    )
