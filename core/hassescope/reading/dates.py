"""Dates as people write them: 2024-01-31, 31.01.2024, 1/31/24 2:05 PM, 31 Jan 2024."""

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from numpy.typing import NDArray

from hassescope.bits import Floats
from hassescope.reading.cells import Texts, matches

Dates = NDArray[np.datetime64]

_TIME = r"(?:,?[ T]\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[AaPp][Mm])?)?"
_ZONE = r" ?(?:Z|UTC|GMT|[-+]\d\d(?::?\d\d)?)"
_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[A-Za-z]{0,6}\.?"
_DAY = r"\d\d?(?:st|nd|rd|th|\.)?"
_YEAR_FIRST = r"\d{4}(?:[-/.]\d\d?[-/.]\d\d?|-\d\d)"
_YEAR_LAST = r"\d\d?[-/.] ?\d\d?[-/.] ?\d{4}|\d\d?/\d\d?/\d\d|\d\d[-.]\d\d[-.]\d\d"
_NAMED = (
    rf"(?:[A-Za-z]{{3,9}},? )?(?:{_DAY}[- /]?{_MONTH}|{_MONTH} {_DAY}),?[- /]?(?:\d\d){{1,2}}"
    rf"|{_MONTH}[- ]\d{{4}}"
)
DATE = rf"(?:{_YEAR_FIRST}|{_YEAR_LAST}|{_NAMED}){_TIME}(?:{_ZONE})?"

_SPREADSHEET_EPOCH = np.datetime64("1899-12-30", "us")


def day_comes_first(texts: Texts) -> bool | None:
    """What the cells prove: 31/01/2024 that it does, 01/31/2024 that it does not."""
    above_12, rest = r"(1[3-9]|2\d|3[01])", r"[-/.] ?(\d\d){1,2}(\D.*)?"
    days_first = matches(texts, rf"{above_12}[-/.] ?(0?\d|1[012]){rest}").sum()
    days_second = matches(texts, rf"(0?\d|1[012])[-/.] ?{above_12}{rest}").sum()
    return bool(days_first >= days_second) if days_first or days_second else None


def parse_dates(texts: Texts, usual: bool | None) -> tuple[Dates, list[str]]:
    """Each cell's date or NaT, and what was changed. `usual` settles cells like 01/02/2024."""
    changes = []
    texts = pc.if_else(matches(texts, DATE), texts, "")
    if len(year_last := texts.filter(matches(texts, rf"(?:{_YEAR_LAST})(\D.*)?"))):
        day_first = day_comes_first(year_last)
        day_first = usual if day_first is None else day_first
        example = year_last[0].as_py()
        advice = "" if day_first is not None else " If that is wrong, set whether the day is first."
        if day_first is None:
            day_first = bool("/" not in example or matches(year_last, r"0?1\D.*").all())
        order = "day, month, year" if day_first else "month, day, year"
        changes.append(f"Dates like {example!r} were read as {order}.{advice}")
        texts = _year_first(texts, day_first)
    zoned = rf"(:\d\d(?:\.\d+)?(?: ?[AaPp][Mm])?){_ZONE}$"
    if matches(texts, f".*{zoned}").any():
        changes.append("Time zones were dropped; the times are those on the clock.")
        texts = pc.replace_substring_regex(texts, zoned, r"\1")
    cells = texts.to_pandas()
    dates = pd.to_datetime(cells, format="ISO8601", errors="coerce", utc=True).dt.as_unit("us")
    rest = dates.isna() & (cells != "")
    spelled = pd.to_datetime(cells[rest], format="mixed", errors="coerce", utc=True)
    # The lenient parser would take 2024-31-01 for 31 January, and 2019-20 for a day.
    lenient = cells[rest].str.contains("[A-Za-z]{2}")
    dates[rest] = spelled.where(lenient).dt.as_unit("us")
    return dates.dt.tz_localize(None).to_numpy(), changes


def dates_of_numbers(numbers: Floats) -> Dates:
    """Dates that are written as 20240131, as years, or as a spreadsheet's count of days."""
    present = numbers[~np.isnan(numbers)]
    for low, high, form in ((10_000_101, 29_991_231, "%Y%m%d"), (1000, 2999, "%Y")):
        if ((low <= present) & (present <= high)).all():
            digits = pd.array(np.floor(numbers), "Int64").astype("str")
            return pd.to_datetime(digits, format=form, errors="coerce").as_unit("us").to_numpy()
    seconds = np.where(np.abs(numbers) < 3e6, numbers * 86_400, np.nan).round()
    return np.asarray(_SPREADSHEET_EPOCH + seconds.astype("timedelta64[s]"))


def _year_first(texts: Texts, day_first: bool) -> Texts:
    start = r"^(\d\d?)[-/.] ?(\d\d?)[-/.] ?"
    month_day = r"\2-\1" if day_first else r"\1-\2"
    for century, year in (("", r"\d{4}"), ("19", r"69|[7-9]\d"), ("20", r"\d\d")):
        texts = pc.replace_substring_regex(
            texts, rf"{start}({year}),?", rf"{century}\3-{month_day}"
        )
    return texts
