"""Dates as people write them: 2024-01-31, 31.01.2024, 1/31/24 2:05 PM, 31 Jan 2024."""

import datetime
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from hassescope.base.bits import Floats
from hassescope.reading.types.cells import Texts, Typed, even_sample, groups, matches, rewritten
from hassescope.reading.types.moments import (
    CLOCK,
    DATE,
    DURATION,
    NAMED,
    QUARTER,
    WEEK,
    YEAR_LAST,
    plainly_written,
)
from hassescope.reading.types.months import with_english_months

Dates = NDArray[np.datetime64]

SERIAL = r"[2-5]\d{4}(\.\d+)?"
"""A spreadsheet's count of days, from 1954 to 2064."""

_TOWARDS_ISO = {
    r"^(\d\d?)[-/](\d{4})$": r"\2-\1",
    r"^(\d{4})[-/.年] ?(\d\d?)\D+(\d\d?)\D?$": r"\1-\2-\3",
    r"^(\d{4})[-/年](\d\d?)月?$": r"\1-\2-01",
    r"^(\d{4}-W\d+)$": r"\1-1",
}
_SPREADSHEET_EPOCH = np.datetime64("1899-12-30", "us")
LAST_YEAR = 2039
"""Of those written with two digits: dates before 1970 are commoner than later ones."""


def day_comes_first(texts: Texts) -> bool | None:
    """What the cells prove: 31/01/2024 that it does, 01/31/2024 that it does not."""
    above_12, rest = r"(1[3-9]|2\d|3[01])", r"[-/.] ?(\d\d){1,2}(\D.*)?"
    days_first = matches(texts, rf"{above_12}[-/.] ?(0?\d|1[012]){rest}").sum()
    days_second = matches(texts, rf"(0?\d|1[012])[-/.] ?{above_12}{rest}").sum()
    return bool(days_first >= days_second) if days_first or days_second else None


def parse_dates(texts: Texts, usual: bool | None, are_past: bool = False) -> Typed:
    """Each cell's date or NaT. `usual` settles cells like 01/02/2024."""
    parts = groups(with_english_months(texts), DATE)
    if matches(parts[0], "").any():
        parts = groups(plainly_written(texts), DATE)
    day, hour, minute, second, half, zone = parts
    distinct = pc.dictionary_encode(day)
    days = _parse_days(distinct.dictionary, usual, are_past)
    if not matches(zone, "").all():
        days.changes.append("Time zones were dropped; the times are those on the clock.")
    clock = (_seconds(hour, minute, second, half) * 1e6).round().astype("timedelta64[us]")
    dates = days.values[distinct.indices.to_numpy()] + clock
    if (serial := matches(texts, SERIAL)).any():
        dates[serial], _ = dates_of_numbers(np.asarray(pc.cast(texts.filter(serial), pa.float64())))
        example = texts.filter(serial)[0].as_py()
        days.changes.append(f"Numbers like {example!r} were read as a spreadsheet's dates.")
    sample = even_sample(texts.filter(~np.isnat(dates)), 50).to_pylist()
    formats = {_format_of(text, days.day_first) for text in sample}
    return replace(days, values=dates, date_format=formats.pop() if len(formats) == 1 else None)


def parse_times(texts: Texts) -> Typed:
    """Times of day and durations, as numbers in the unit of their first part."""
    texts = texts if matches(texts, CLOCK).all() else plainly_written(texts)
    hours = np.where(matches(texts, CLOCK), _seconds(*groups(texts, CLOCK)) / 3600, np.nan)
    return Typed(hours, ["Times were read as numbers, so that 8:30 is 8.5."])


def parse_durations(texts: Texts) -> Typed:
    """Such as 1m 23s, 2 days 04:00:00 and PT1H30M."""
    plain = rewritten(texts, {r"(min|sec)s\b": r"\1", r"(\d) ?d(\d|\b)": r"\1D\2"})
    cells = pc.if_else(matches(texts, DURATION), plain, None).to_pylist()
    seconds = pd.to_timedelta(cells, errors="coerce").total_seconds().to_numpy()
    return Typed(seconds, ["Durations were read as seconds."])


def dates_of_numbers(numbers: Floats) -> tuple[Dates, str | None]:
    """Dates that are written as 20240131, as years, or as a count of days or of Unix's seconds.

    Those that are no count come with their format.
    """
    present = numbers[~np.isnan(numbers)]
    for low, high, form in ((10_000_101, 29_991_231, "%Y%m%d"), (1000, 2999, "%Y")):
        if ((low <= present) & (present <= high)).all():
            digits = pd.array(np.floor(numbers), "Int64").astype("str")
            dates = pd.to_datetime(digits, format=form, errors="coerce")
            return dates.as_unit("us").to_numpy(), form
    if (usual := np.median(np.abs(present))) > 1e8:
        counts = np.where(np.abs(numbers) < 1e13, numbers * (1 if usual > 1e11 else 1e3), np.nan)
        return np.datetime64(0, "us") + counts.round().astype("timedelta64[ms]"), None
    seconds = (np.where(np.abs(numbers) < 3e6, numbers, np.nan) * 86_400).round()
    return np.asarray(_SPREADSHEET_EPOCH + seconds.astype("timedelta64[s]")), None


def _format_of(text: str, day_first: bool | None) -> str | None:
    """For pandas' `to_datetime`, if the date is all digits and has no zone."""
    if re.fullmatch(r"\d{4}-\d\d(-\d\d([T ][\d:.]+(Z|[-+][\d:]+)?)?)?", text):
        return "ISO8601"
    first, second = ("%d", "%m") if day_first else ("%m", "%d")
    hour = "%I" if text[-1] in "Mm" else "%H"
    for old, new in {
        r"^\d{4}(\W+)\d\d?(\W+)\d\d?": r"%Y\1%m\2%d",
        r"^\d\d?(\W+)\d\d?(\W+)(?=\d{4})\d+": rf"{first}\1{second}\2%Y",
        r"^\d\d?(\W+)\d\d?(\W+)\d\d": rf"{first}\1{second}\2%y",
        r"\d\d?:\d\d": f"{hour}:%M",
        r"(?<=%M):\d\d": ":%S",
        r"(?<=%S)\.\d+": ".%f",
        r"(?<!%)[AaPp][Mm]$": "%p",
    }.items():
        text = re.sub(old, new, text, count=1)
    return text if re.fullmatch(r"(%\w|\W)+", text) else None


def _seconds(hour: Texts, minute: Texts, second: Texts, half: Texts) -> Floats:
    hours, minutes, seconds = (
        np.asarray(pc.cast(pc.utf8_lpad(part, 1, "0"), pa.float64()))
        for part in (hour, minute, pc.replace_substring(second, ",", "."))
    )
    hours = np.where(matches(half, ""), hours, hours % 12 + 12 * matches(half, "[Pp]"))
    return np.asarray(hours * 3600 + minutes * 60 + seconds)


def _parse_days(texts: Texts, usual: bool | None, are_past: bool) -> Typed:
    if are_seasons(texts):
        years = pd.to_datetime(
            pc.utf8_slice_codeunits(texts, 0, 4).to_pylist(), format="%Y", errors="coerce"
        )
        notice = f"A span such as {texts[0].as_py()!r} was read as the start of its first year."
        return Typed(years.as_unit("us").to_numpy(), [notice])
    year_last = texts.filter(matches(texts, YEAR_LAST))
    texts, changes = _with_centuries(texts, are_past)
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
        texts = rewritten(texts, {r"^(\d\d?)[-/.] ?(\d\d?)[-/.] ?(\d{4})$": rf"\3-{month_day}"})
    texts = rewritten(texts, _TOWARDS_ISO)
    days = np.empty(len(texts), "datetime64[us]")
    # Only names of months go to the lenient parser: it would take 2024-31-01 for 31 January.
    named, quarters, weeks = (matches(texts, form) for form in (NAMED, QUARTER, WEEK))
    others = ~(named | quarters | weeks)
    for chosen, form in ((named, "mixed"), (weeks, "%G-W%V-%u"), (others, "ISO8601")):
        days[chosen] = pd.to_datetime(
            texts.filter(chosen).to_pylist(), format=form, errors="coerce"
        )
    if quarters.any():
        periods = rewritten(texts.filter(quarters), {"[- ]": ""}).to_pylist()
        days[quarters] = pd.PeriodIndex(periods, freq="Q").to_timestamp()
    if weeks.any() or quarters.any():
        changes.append("Each period was read as its first day.")
    return Typed(days, changes, day_first=day_first)


def are_seasons(texts: Texts) -> bool:
    """Financial and school years: 2010/11 beside 2011/12 is no November."""
    if len(texts) < 3 or not matches(texts, r"(\d{4}[-/]\d\d)?").all():
        return False
    return all((int(each[:4]) + 1) % 100 == int(each[5:]) for each in texts.to_pylist() if each)


def _with_centuries(texts: Texts, are_past: bool) -> tuple[Texts, list[str]]:
    short = matches(texts, r".*\D\d\d") & ~matches(texts, r"\d{4}.*")
    if not short.any():
        return texts, []
    cells = texts.to_pylist()
    places = np.flatnonzero(short)
    years = np.array([int(cells[at][-2:]) for at in places])
    last = datetime.date.today().year if are_past else _last_year(np.unique(years))
    for at, year in zip(places, last - (last - years) % 100, strict=True):
        cells[at] = f"{cells[at][:-2]}{year}"
    return pa.array(cells, texts.type), [f"Years of two digits were read as {last - 99} to {last}."]


def _last_year(years: NDArray[np.int64]) -> int:
    """Years that run on past the usual end stay together: around today, or else before it."""
    near = years - LAST_YEAR % 100
    gaps = np.diff(years, append=years[0] + 100)
    runs_on = (
        len(years) > 4 and ((near > -5) & (near <= 0)).any() and ((near > 0) & (near <= 5)).any()
    )
    if not runs_on or gaps.max() < 10:
        return LAST_YEAR
    end, today = int(years[gaps.argmax()]), datetime.date.today().year
    last = today + (end - today) % 100
    starts_soon = last - (100 - gaps.max()) <= today + 1
    return last if starts_soon else last - 100
