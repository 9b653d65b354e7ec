"""A few values of the target so far out that they would hide every difference of means."""

import math
from dataclasses import replace

import numpy as np

from hassescope.base.errors import InputError, option
from hassescope.model.conditions import Condition, describe, format_value, select
from hassescope.model.settings import Settings
from hassescope.model.table import Table

ALL = "all"

_MOST_SLIPS = 3
"""So few rows can never be a finding. More may be a group."""
_FEWEST_OTHERS = 20
_FAR = 10
"""Times as far from the median as any other value. A heavy tail seldom has such a gap."""
_HARM = 0.25
"""The part by which they must raise the variance."""


def rows_in_range(table: Table, settings: Settings) -> tuple[Table, Settings]:
    """And the settings with any range that was found."""
    found = None if settings.target_range else range_without_slips(table, settings)
    settings = settings.replace(target_range=found) if found else settings
    if not (ends := ends_of_range(settings)):
        return table, settings
    if not _is_averaged(table, settings):
        raise InputError(f"{option('target_range')} is for the mean of a number.")
    if (rows := select(table, ends)).all():
        return table, settings
    if not rows.any():
        raise InputError(f"No row has {describe(ends)}.")
    notice = f"Rows that fail {describe(ends)} are left out: {(~rows).sum():,}."
    if found:
        notice += (
            f" Such a value lies over {_FAR} times as far out as any other, as a slip does, and "
            f"would hide every difference. To keep it, set {option('target_range')} to {ALL!r}."
        )
    return replace(table.take(rows), notices=(*table.notices, notice)), settings


def ends_of_range(settings: Settings) -> tuple[Condition, ...]:
    if settings.target_range in (None, "", ALL):
        return ()
    try:
        (low, high), name = str(settings.target_range).split(".."), str(settings.target)
        above = [Condition(name, ">", float(low))] if low else []
        return (*above, Condition(name, "<=", float(high))) if high else (*above,)
    except ValueError:
        raise InputError(
            f"Give {option('target_range')} as -5..500, ..500 or {ALL!r}, "
            f"not as {settings.target_range!r}."
        ) from None


def range_without_slips(table: Table, settings: Settings) -> str | None:
    """Its ends are round numbers in the gap, so that they disclose no cell."""
    keeps_codes = settings.missing.get(str(settings.target)) in ((), ("",))
    if keeps_codes or not _is_averaged(table, settings):
        return None
    values = table.numbers(str(settings.target))
    known = np.isfinite(values)
    values = values if known.all() else values[known]
    if len(values) <= _MOST_SLIPS or not (scale := float(np.abs(values).max())):
        return None
    squares = (values / scale - np.mean(values / scale)) ** 2
    if squares.max() * _MOST_SLIPS * (1 + 1 / _HARM) < squares.sum():
        return None  # As in most tables, which so need no sorting.
    copies = np.ones(len(values))
    if _is_number(table, settings.count):
        copies = np.nan_to_num(table.numbers(str(settings.count))[known]).clip(1)
    median = float(np.quantile(values, 0.5, method="inverted_cdf", weights=copies))
    distances = np.abs(values / scale - median / scale)
    order = np.argsort(-distances)
    distances, copies = distances[order], copies[order]
    for count in range(_MOST_SLIPS, 0, -1):
        slips, others = np.split(copies * distances**2, [count])
        if (
            copies[:count].sum() <= _MOST_SLIPS
            and copies[count:] @ (distances[count:] > 0) >= _FEWEST_OTHERS
            and distances[count - 1] > _FAR * distances[count]
            and slips.sum() >= _HARM * others.sum()
        ):
            reach = _FAR / 2 * float(distances[count]) * scale
            digits, sides = -math.floor(math.log10(reach)), np.sign(values[order[:count]] - median)
            ends = {side: format_value(round(median + side * reach, digits)) for side in (-1, 1)}
            return "..".join(end * (side in sides) for side, end in ends.items())
    return None


def _is_averaged(table: Table, settings: Settings) -> bool:
    return _is_number(table, settings.target) and not (settings.positive or settings.event)


def _is_number(table: Table, name: str | None) -> bool:
    return name is not None and name in table.columns and table.columns[name].kind == "number"
