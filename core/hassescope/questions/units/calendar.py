"""The columns that tell a row's day: a date, a count of days or weeks, or a date's parts."""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from hassescope.base.bits import Floats
from hassescope.model.table import Table
from hassescope.reading.types.roles import words_of

_COUNTS_TIME = re.compile(
    r"(day|date|t|time|period|week|month)([ _.]?(no|nr|num|number|index))?", re.I
)
PER_DAY = {"day": 1, "hour": 24, "minute": 1440}
_DAYS_IN = {"week": 7, "month": 30}
_OF_A_PERSON = re.compile(r"birth|born|dob|geburt|naissance", re.I)
_A_PART = re.compile(r"(.*?) ?\b(?:(year|yr)|(month|mnth|mo)|(day of month|day))")
_RANGES = ((0, 9999), (1, 12), (1, 31))
_LONGER_THAN_A_MONTH = 40


def calendars(table: Table, names: Sequence[str]) -> list[tuple[str, ...]]:
    """Each is one column, or a month with its year or its day or both, from the longest down."""
    parts: dict[str, dict[int, str]] = defaultdict(dict)
    for name in names:
        if found := _part(table, name):
            parts[found[0]][found[1]] = name
    split = [
        tuple(each[place] for place in sorted(each))
        for prefix, each in parts.items()
        if 1 in each and len(each) > 1 and not _OF_A_PERSON.search(prefix)
    ]
    return [*((name,) for name in names if _is_time(table, name)), *split]


def times_of(table: Table, names: tuple[str, ...], per_day: int = 1) -> Floats:
    """Whole days from any start, or whole such parts of a day; NaN where it is not known."""
    if not names[1:]:
        counted = table.columns[names[0]].kind == "number" and _COUNTS_TIME.fullmatch(names[0])
        step = _DAYS_IN.get(counted[1].lower(), 1) if counted else 1
        return np.floor((table.numbers(names[0]) * per_day).round(6)) * step
    parts = {_place(name)[1]: table.numbers(name) for name in names}
    months = 12 * parts.get(0, 0.0) + parts[1]
    known = np.isfinite(months)
    firsts = np.where(known, months - 1 - 12 * 1970, 0).astype(np.int64).astype("datetime64[M]")
    return np.where(known, firsts.astype("datetime64[D]").astype(float) + parts.get(2, 1.0), np.nan)


def _is_time(table: Table, name: str) -> bool:
    kind = table.columns[name].kind
    if kind == "number" and _COUNTS_TIME.fullmatch(name):
        days = table.frame[name].dropna().unique()
        return not (days % 1).any() and _LONGER_THAN_A_MONTH < np.ptp(days) < 2 * len(days)
    return kind == "date" and not _OF_A_PERSON.search(name)


def _place(name: str) -> tuple[str, int]:
    """What stands before a part's name, and 0 for a year, 1 for a month, 2 for a day; or −1."""
    found = _A_PART.fullmatch(words_of(name))
    return (found[1], (found.lastindex or 0) - 2) if found else ("", -1)


def _part(table: Table, name: str) -> tuple[str, int] | None:
    prefix, place = _place(name)
    if place < 0 or table.columns[name].kind != "number":
        return None
    cells, (least, most) = table.frame[name].dropna(), _RANGES[place]
    return (prefix, place) if cells.between(least, most).all() and not (cells % 1).any() else None
