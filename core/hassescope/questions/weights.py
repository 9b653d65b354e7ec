"""Rows that stand for more than one: counts, and the weights of a survey."""

import re
from dataclasses import replace

import numpy as np

from hassescope.base import limits
from hassescope.base.bits import Floats
from hassescope.base.errors import InputError, option
from hassescope.model.conditions import format_value
from hassescope.model.settings import Settings, asking_parts
from hassescope.model.table import Table
from hassescope.model.target import Target, labelled_rows, numbers_of

_NAMED_LIKE_A_COUNT = re.compile(
    r"n|n_?obs|number|freqs?|frequency|frequencies|counts?|cnt|anzahl|häufigkeit|effectif", re.I
)
_DENSE = 0.25
"""A table of counts holds at least this share of the combinations that its values allow."""
_TELLING_REPEATS = 10
"""Or else an ordinary table like it would be expected to have this many pairs of equal rows."""
_SPLIT = 0.1
"""At least this share of its rows repeat another in all but the target."""


def count_column(table: Table, settings: Settings) -> tuple[str | None, list[str]]:
    """The column of counts, and a notice if it was found and not named.

    It is found if it is named like one, and the table plainly is one of counts.
    """
    if settings.count is not None:
        return settings.count or None, []
    named = {
        settings.target,
        weight_column(table, settings)[0],
        *asking_parts(settings).values(),
        *settings.ignore,
    }
    for name, column in table.columns.items():
        if _NAMED_LIKE_A_COUNT.fullmatch(name) and name not in named and column.kind == "number":
            counts = table.numbers(name)
            if (
                (counts >= 0).all()
                and not (counts % 1).any()
                and _is_crossed(table, name, settings)
            ):
                notice = (
                    f"Each row stands for as many as its {name!r} says: {counts.sum():,.0f}. "
                    f"If that column is not a count, set {option('count')} to none ('')."
                )
                return name, [notice]
    return None, []


def weight_column(table: Table, settings: Settings) -> tuple[str | None, list[str]]:
    """The column of weights, and a notice if it is the file that names it.

    They are not taken for counts, which would add evidence that a survey does not have.
    """
    name = table.declared_weight
    taken = (settings.target, settings.count, *asking_parts(settings).values(), *settings.ignore)
    if settings.weight is not None or name is None or name in taken:
        return settings.weight or None, []
    return name, [
        f"The file gives its rows weights, in {name!r}. If they say how many rows each stands "
        f"for, give that column as {option('count')}; to do without, set {option('weight')} to "
        "none ('')."
    ]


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


def weight_notices(target: Target, weight: str | None) -> list[str]:
    if not weight:
        return []
    return [
        f"Figures are weighted by {weight!r}, and sizes are not. The {target.size():,} rows carry "
        f"as much evidence as {target.effective_size(target.all_rows):,.0f} of equal weight."
    ]


def _amounts(table: Table, name: str, what: str) -> Floats:
    amounts = numbers_of(table, name, what)
    faults = {"negative": amounts < 0, "fractional": (amounts % 1 > 0) & (what == "count")}
    for fault, rows in faults.items():
        if rows.any():
            value = format_value(float(amounts[rows][0]))
            hint = f" For a survey's weights, give it as {option('weight')}."
            advice = hint if fault == "fractional" else ""
            raise InputError(f"The {what} {name!r} holds a {fault} value, {value}.{advice}")
    return amounts


def _is_crossed(table: Table, count: str, settings: Settings) -> bool:
    """No combination of values comes twice, though it would by chance, or without the target."""
    # Leaving a column out of the rules must not change what the table is.
    names = {*table.features(count), *settings.ignore, str(settings.target)} & {*table.columns}
    shares = {name: table.frame[name].value_counts(True, dropna=False) for name in names}
    shares = {name: each[each > 0] for name, each in shares.items()}
    few = [name for name, each in shares.items() if len(each) < len(table)]
    if settings.target not in few or len(few) < 2 or names - {*few, *settings.ignore}:
        return False
    combinations = np.prod([len(shares[name]) for name in few], dtype=float)
    repeats = len(table) ** 2 / 2 * np.prod([(shares[name] ** 2).sum() for name in few])
    cells = table.frame[few]
    return bool(
        (repeats >= _TELLING_REPEATS or _DENSE * combinations <= len(table))
        and not cells.duplicated().any()
        and cells.duplicated([name for name in few if name != settings.target]).mean() >= _SPLIT
    )
