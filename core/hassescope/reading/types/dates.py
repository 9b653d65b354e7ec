"""Dates as people write them: 2024-01-31, 31.01.2024, 1/31/24 2:05 PM, 31 Jan 2024."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from hassescope.base.bits import Floats
from hassescope.reading.types.cells import Texts, Typed, groups, matches
from hassescope.reading.types.months import with_english_months

Dates = NDArray[np.datetime64]

_MINUTES = r":(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d(?:[.,]\d+)?))?(?: ?(?P<half>[AaPp])[Mm])?"
_ZONE = r" ?(?:Z|UTC|[A-Z]{2,3}T)?(?:[-+]\d\d?(?::?\d\d)?)?"
_TIME = rf"(?:,? +|[T:])(?P<hour>[01]?\d|2[0-3]){_MINUTES}(?P<zone>{_ZONE})"
_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[A-Za-z]{0,6}\.?"
_DAY = r"\d\d?(?:st|nd|rd|th|\.)?"
_YEAR_FIRST = r"\d{4}(?:[-/.年] ?\d\d?[-/.月] ?\d\d?[.日]?|[-/]\d\d|年\d\d?月)"
_YEAR_LAST = r"\d\d?[-/.] ?\d\d?[-/.] ?\d{4}|\d\d?/\d\d?/\d\d|\d\d?-\d\d?-\d\d|\d\d\.\d\d\.\d\d"
_MONTH_YEAR = r"(?:0?[1-9]|1[012])[-/](?:19|20)\d\d"
_NAMED = (
    rf"(?:[A-Za-z]{{3,9}},? )?(?:{_DAY}[- /]?{_MONTH}|{_MONTH} {_DAY}),?[- /]?(?:\d\d){{1,2}}"
    rf"|{_MONTH}(?:[- ]\d{{4}}|-\d\d)"
)
CLOCK = rf"^(?P<hour>\d{{1,5}}){_MINUTES}$"
SERIAL = r"[2-5]\d{4}(\.\d+)?"
"""A spreadsheet's count of days, from 1954 to 2064."""
DATE = rf"^(?P<day>{_YEAR_FIRST}|{_YEAR_LAST}|{_MONTH_YEAR}|{_NAMED})(?:{_TIME})?$"

_TOWARDS_ISO = {
    r"^(\d\d?)[-/](\d{4})$": r"\2-\1",
    r"^(\d{4})\D+(\d\d?)\D+(\d\d?)\D?$": r"\1-\2-\3",
    r"^(\d{4})\D(\d\d?)\D?$": r"\1-\2-01",
}
_SPREADSHEET_EPOCH = np.datetime64("1899-12-30", "us")


def day_comes_first(texts: Texts) -> bool | None:
    """What the cells prove: 31/01/2024 that it does, 01/31/2024 that it does not."""
    above_12, rest = r"(1[3-9]|2\d|3[01])", r"[-/.] ?(\d\d){1,2}(\D.*)?"
    days_first = matches(texts, rf"{above_12}[-/.] ?(0?\d|1[012]){rest}").sum()
    days_second = matches(texts, rf"(0?\d|1[012])[-/.] ?{above_12}{rest}").sum()
    return bool(days_first >= days_second) if days_first or days_second else None


def parse_dates(texts: Texts, usual: bool | None) -> Typed:
    """Each cell's date or NaT. `usual` settles cells like 01/02/2024."""
    day, hour, minute, second, half, zone = groups(with_english_months(texts), DATE)
    distinct = pc.dictionary_encode(day)
    days = _parse_days(distinct.dictionary, usual)
    if not matches(zone, "").all():
        days.changes.append("Time zones were dropped; the times are those on the clock.")
    clock = (_seconds(hour, minute, second, half) * 1e6).round().astype("timedelta64[us]")
    dates = days.values[distinct.indices.to_numpy()] + clock
    if (serial := matches(texts, SERIAL)).any():
        dates[serial] = dates_of_numbers(np.asarray(pc.cast(texts.filter(serial), pa.float64())))
        example = texts.filter(serial)[0].as_py()
        days.changes.append(f"Numbers like {example!r} were read as a spreadsheet's dates.")
    return replace(days, values=dates)


def parse_times(texts: Texts) -> Typed:
    """Times of day and durations, as numbers in the unit of their first part."""
    hours = np.where(matches(texts, CLOCK), _seconds(*groups(texts, CLOCK)) / 3600, np.nan)
    return Typed(hours, ["Times were read as numbers, so that 8:30 is 8.5."])


def dates_of_numbers(numbers: Floats) -> Dates:
    """Dates that are written as 20240131, as years, or as a spreadsheet's count of days."""
    present = numbers[~np.isnan(numbers)]
    for low, high, form in ((10_000_101, 29_991_231, "%Y%m%d"), (1000, 2999, "%Y")):
        if ((low <= present) & (present <= high)).all():
            digits = pd.array(np.floor(numbers), "Int64").astype("str")
            return pd.to_datetime(digits, format=form, errors="coerce").as_unit("us").to_numpy()
    seconds = (np.where(np.abs(numbers) < 3e6, numbers, np.nan) * 86_400).round()
    return np.asarray(_SPREADSHEET_EPOCH + seconds.astype("timedelta64[s]"))


def _seconds(hour: Texts, minute: Texts, second: Texts, half: Texts) -> Floats:
    hours, minutes, seconds = (
        np.asarray(pc.cast(pc.utf8_lpad(part, 1, "0"), pa.float64()))
        for part in (hour, minute, pc.replace_substring(second, ",", "."))
    )
    hours = np.where(matches(half, ""), hours, hours % 12 + 12 * matches(half, "[Pp]"))
    return np.asarray(hours * 3600 + minutes * 60 + seconds)


def _parse_days(texts: Texts, usual: bool | None) -> Typed:
    year_last = texts.filter(matches(texts, _YEAR_LAST))
    texts, changes = _with_centuries(texts)
    day_first = None
    if len(year_last):
        day_first = day_comes_first(year_last)
        day_first = usual if day_first is None else day_first
        example = year_last[0].as_py()
        advice = " If that is wrong, set the order in dates." if day_first is None else ""
        if day_first is None:  # Monthly data fall on the first of each month.
            day_first = bool("/" not in example or matches(year_last, r"0?1\D.*").all())
        order = "day, month, year" if day_first else "month, day, year"
        changes.append(f"Dates like {example!r} were read as {order}.{advice}")
        month_day = r"\2-\1" if day_first else r"\1-\2"
        texts = _rewritten(texts, {r"^(\d\d?)[-/.] ?(\d\d?)[-/.] ?(\d{4})$": rf"\3-{month_day}"})
    texts = _rewritten(texts, _TOWARDS_ISO)
    days = np.empty(len(texts), "datetime64[us]")
    # Only names of months go to the lenient parser: it would take 2024-31-01 for 31 January.
    named = matches(texts, _NAMED)
    for chosen, form in ((named, "mixed"), (~named, "ISO8601")):
        days[chosen] = pd.to_datetime(
            texts.filter(chosen).to_pylist(), format=form, errors="coerce"
        )
    return Typed(days, changes, day_first=day_first)


def _with_centuries(texts: Texts) -> tuple[Texts, list[str]]:
    """Birthdays before 1970 are commoner than dates after 2039."""
    short = matches(texts, r".*\D\d\d") & ~matches(texts, r"\d{4}.*")
    if not short.any():
        return texts, []
    full = _rewritten(texts, {r"(\D)([4-9]\d)$": r"\119\2", r"(\D)([0-3]\d)$": r"\120\2"})
    return pc.if_else(short, full, texts), ["Years of two digits were read as 1940 to 2039."]


def _rewritten(texts: Texts, replacements: dict[str, str]) -> Texts:
    for old, new in replacements.items():
        texts = pc.replace_substring_regex(texts, old, new)
    return texts
