"""The two periods: values of a column, or ranges of its dates or numbers."""

import re
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from hassescope.base.bits import Bools, Floats
from hassescope.base.errors import InputError, option
from hassescope.base.formatting import listed
from hassescope.model.conditions import Condition, format_value, select
from hassescope.model.cycles import STEPS
from hassescope.model.settings import Settings
from hassescope.model.table import Table
from hassescope.model.target import class_labels, find_class, labelled_rows
from hassescope.questions.meanings import Meanings

THROUGH = ".."

_LATER = Meanings(
    "after|post|new|later|current|this|now|today|actual|nachher",
    "before|pre|old|earlier|previous|prev|prior|last|base|baseline|reference|yesterday|vorher",
)
_MONTHS = {name[:end].lower(): n for n, name in enumerate(STEPS["month"]) for end in (3, 4, None)}
_ISO = re.compile(r"\d{4}(-?Q[1-4]|-\d\d?(-\d\d?([ T]\d\d(:\d\d){0,2})?)?)?", re.I)
_NAMES_PERIODS = re.compile("period|month|week|quarter|year|date|day", re.I)
_A_PERIOD = re.compile(r"(19|20)\d\d(-\d\d|-?Q[1-4])", re.I)
_A_MONTH = re.compile(r"^(\d{4})-(\d\d?)$")
_MOST_OFFERED = 200
_MILLISECOND = 1 / 86_400_000
_GIVES_AWAY = 0.97
_FEWEST_ROWS = 20


class Period(NamedTuple):
    name: str
    conditions: tuple[Condition, ...]
    """What its rows pass."""
    days: float | None = None
    """Of dates, its length."""

    @property
    def words(self) -> str:
        def said(month: re.Match[str]) -> str:
            return f"{STEPS['month'][int(month[2]) - 1]} {month[1]}"

        ends = self.name.split(THROUGH)
        return " – ".join(_A_MONTH.sub(said, each) if self.days else each for each in ends)


def read_period(table: Table, column: str, text: str) -> Period:
    """Of dates, such as 2024, 2024-Q2, 2024-05, 2024-05-13 or 2024-05-01..2024-05-15."""
    kind, ends = table.column(column).kind, [each.strip() for each in text.split(THROUGH, 1)]
    if kind == "date":
        start, end = _span(ends[0], column).start_time, (_span(ends[-1], column) + 1).start_time
        if end <= start:
            raise InputError(f"The period {text!r} ends before it begins.")
        low, high = (table.to_number(column, str(each)) - _MILLISECOND for each in (start, end))
        bounds = (
            Condition(column, ">", table.to_value(column, low)),
            Condition(column, "<=", table.to_value(column, high)),
        )
        return Period(THROUGH.join(ends), bounds, (end - start) / pd.Timedelta(days=1))
    if kind == "number":
        first, last = (table.to_number(column, each) for each in (ends[0], ends[-1]))
        name = THROUGH.join(dict.fromkeys(map(format_value, (first, last))))
        if first == last:
            return Period(name, (Condition(column, "=", first),))
        low = first - (1 if not (table.numbers(column) % 1 > 0).any() and not first % 1 else 1e-9)
        return Period(name, (Condition(column, ">", low), Condition(column, "<=", last)))
    name = find_class(text, column, table.frame[column].cat.categories.tolist())
    return Period(name, (Condition(column, "=", name),))


def _span(text: str, column: str) -> pd.Period:
    try:
        if _ISO.fullmatch(text):
            return pd.Period(text.removesuffix(" 00:00:00"))
    except ValueError:
        pass
    raise InputError(
        f"{column!r} holds dates, so write a period as a month (2024-05), a day (2024-05-13), "
        f"a quarter (2024-Q2), a year, or a range (2024-05-01{THROUGH}2024-05-15), not {text!r}."
    )


def rows_of_both_periods(table: Table, settings: Settings) -> tuple[Table, Settings]:
    """And the settings with both periods named."""
    column = str(settings.period)
    table = labelled_rows(table, column)
    usual = usual_periods(table, settings)
    if usual[0] is None or usual[1] is None:
        values = listed(periods_to_offer(table, column), 12)
        raise InputError(
            f"Which two periods of {column!r} are to be compared? It has {values}. "
            f"Give the earlier as {option('before')} and the later as {option('after')}."
        )
    before, after = (read_period(table, column, str(each)) for each in usual)
    earlier, later = (select(table, each.conditions) for each in (before, after))
    for period, rows in ((before, earlier), (after, later)):
        if not rows.any():
            known = periods_to_offer(table, column)
            raise InputError(
                f"No row is of the period {period.name!r}. "
                f"{column!r} runs from {known[0]!r} to {known[-1]!r}."
            )
    if (earlier & later).any():
        raise InputError(f"The periods {before.name!r} and {after.name!r} have rows in common.")
    if others := int((~(earlier | later)).sum()):
        notice = f"Rows of other periods of {column!r} are left out: {others:,}."
        table = replace(table.take(earlier | later), notices=(*table.notices, notice))
    return table, settings.replace(before=before.name, after=after.name)


def periods_to_offer(table: Table, column: str) -> list[str]:
    """In order of time, as far as that is known."""
    cells = table.frame[column].dropna()
    if table.columns[column].kind == "date" and len(cells):
        return [*map(str, _steps(cells))][-_MOST_OFFERED:]
    names = class_labels(table, column).categories.tolist()
    return (_in_order(table, column, names) or names)[-_MOST_OFFERED:]


def _steps(dates: "pd.Series[pd.Timestamp]") -> list[pd.Period]:
    """Those that have rows: months, or the longest shorter steps of which there are two."""
    moments = pd.DatetimeIndex(dates.unique()).sort_values()
    steps = (moments.to_period(each).unique() for each in ("M", "D", "h", "min"))
    return [*next((each for each in steps if len(each) > 1), moments[:1].to_period("D"))]


def usual_periods(table: Table, settings: Settings) -> tuple[str | None, str | None]:
    """Those that are set. Or else the last whole one, and the one before it, if that is plain."""
    column, before, after = str(settings.period), settings.before, settings.after
    if before and after:
        return before, after
    is_date, names = table.column(column).kind == "date", periods_to_offer(table, column)
    if named := before or after:
        if is_date:
            return before or _shifted(named, column, -1), after or _shifted(named, column, 1)
        name = read_period(table, column, named).name
        if len(names) == 2 and name in names:
            other = names[1 - names.index(name)]
            return before or other, after or other
        order = _in_order(table, column, names)
        place = order.index(name) + (1 if before else -1) if name in order else -1
        other = order[place] if 0 <= place < len(order) else ""
        return before or other or None, after or other or None
    if len(names) < 2:
        raise InputError(f"{column!r} has only one period, so nothing can have changed.")
    if is_date and len(names) > 2 and not _ends_whole(table.frame[column], names[-1]):
        names = names[:-1]
    order = names if is_date else _in_order(table, column, names)
    return (order[-2], order[-1]) if order else (None, None)


def _shifted(text: str, column: str, way: int) -> str:
    """The period of the same length just before, or just after."""
    ends = [_span(each.strip(), column) for each in text.split(THROUGH, 1)]
    if ends[0].freqstr != ends[-1].freqstr:
        ends = [ends[0].asfreq("D", "start"), ends[-1].asfreq("D", "end")]
    steps = ends[-1].ordinal - ends[0].ordinal + 1
    return THROUGH.join(str(each + way * steps) for each in ends)


def _ends_whole(dates: "pd.Series[pd.Timestamp]", last: str) -> bool:
    """Whether the next date, at their usual pace, would be in another step."""
    moments = pd.DatetimeIndex(dates.dropna().unique()).sort_values()
    step = pd.Period(last)
    if step.freqstr == "M":
        moments = moments.normalize().unique()
    pace = np.diff(moments.to_numpy()[-30:]).max()
    return bool(moments[-1] + pace > step.end_time)


def _in_order(table: Table, column: str, names: list[str]) -> list[str]:
    """From the earliest to the latest; nothing, if their names leave that open."""
    if table.columns[column].kind in ("number", "ordered"):
        return names
    if len(names) == 2 and (later := _LATER.marked_value(column, names)):
        return sorted(names, key=later.__eq__)
    if all(each.lower() in _MONTHS for each in names):
        months = sorted((_MONTHS[each.lower()], each) for each in names)
        # December and January may lie either way round.
        is_plain = months[-1][0] - months[0][0] < 6 or len(months) > 6
        return [each for _, each in months] if is_plain else []
    numbers = [[*map(int, re.findall(r"\d+", each))] for each in names]
    is_one_form = len({re.sub(r"\d+", "", each) for each in names}) == 1
    if is_one_form and all(each and (len(each) == 1 or each[0] > 999) for each in numbers):
        return [each for _, each in sorted(zip(numbers, names, strict=True))]
    return []


def are_periods(column: str, names: list[str]) -> bool:
    """Whether a column with these values plainly names periods of time."""
    return bool(_NAMES_PERIODS.fullmatch(column)) or all(
        each.lower() in (*_MONTHS, "before", "after") or _A_PERIOD.fullmatch(each) for each in names
    )


def around(before: Period, after: Period) -> tuple[Condition, ...]:
    """What the rows of both pass. Those between two ranges may pass it too."""
    column, ends = before.conditions[0].column, (*before.conditions, *after.conditions)
    if len(ends) == 2:
        return (Condition(column, "in", (before.name, after.name)),)
    values: list[Any] = [each.value for each in ends]
    lows = [
        value - 0.5 if each.op == "=" else value for each, value in zip(ends, values, strict=True)
    ]
    span = Condition(column, ">", min(lows)), Condition(column, "<=", max(values))
    months = [_A_MONTH.match(each.name) for each in (before, after)]
    if before.days and months[0] and months[1] and int(months[0][2]) == int(months[1][2]):
        return (*span, Condition(column, "month", (STEPS["month"][int(months[0][2]) - 1],) * 2))
    return span


def clock_of(table: Table, column: str, is_later: Bools) -> str | None:
    """The dates of the rows: the period's own column, or else one that agrees with it."""
    if table.columns[column].kind == "date":
        return column
    for name in (name for name, each in table.columns.items() if each.kind == "date"):
        days = table.numbers(name)
        if days[~is_later].max() <= days[is_later].min():
            return name
    return None


def gives_the_period_away(table: Table, name: str, is_later: Bools) -> bool:
    """As a second label does, a date, or a number that counts up."""
    cells = table.frame[name]
    shares = np.where(is_later, 1 / is_later.sum(), -1 / (~is_later).sum())
    if table.columns[name].is_quantity:
        codes = pd.factorize(cells, sort=True, use_na_sentinel=False)[0]
        if len(table) >= _FEWEST_ROWS and _apart(np.bincount(codes, shares).cumsum()):
            return True
    codes = pd.factorize(cells, use_na_sentinel=False)[0]
    return codes.max() < len(table) / 4 and _apart(np.bincount(codes, shares).clip(0).cumsum())


def _apart(leads: Floats) -> bool:
    return bool(np.abs(leads).max() >= _GIVES_AWAY)
