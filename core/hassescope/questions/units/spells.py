"""Dates as units: single days, and spells of them if one day is like the next."""

import math

import numpy as np
import pandas as pd

from hassescope.base.bits import Floats
from hassescope.model.table import Table
from hassescope.questions.units.calendar import PER_DAY, times_of
from hassescope.questions.units.likeness import CLEAR_Z, by_step, likeness
from hassescope.questions.units.unit import Unit

_FEWEST_DATES = 8
_FEWEST_SPELLS, _FEWEST_FOR_THE_DATE = 10, 16
_SHORT, _PARTS = 300, 12
"""A table of fewer days may hold but one or two spells."""
_SLOW = 0.3
_MOST_ROWS, _MOST_COLUMNS = 5_000, 60
_WEEK = 7


def units_in_time(table: Table, names: tuple[str, ...], outcomes: list[Floats]) -> list[Unit]:
    """Nothing, if rows are not alike along this date. A shift or a trend alone is a finding."""
    # In a table of a few days, hours or minutes play the part of days.
    for per_day in PER_DAY.values() if table.columns[names[0]].kind == "date" else [1]:
        days = times_of(table, names, per_day)
        known = np.isfinite(days)
        dates, places = np.unique(days[known], return_inverse=True)
        if len(dates) >= _FEWEST_DATES:
            break
    else:
        return []
    period, fewest_periods = (_WEEK, 8) if per_day == 1 else (per_day, 3)
    dates, sizes = dates - dates[0], np.bincount(places).astype(float)
    span, are_alike, may_pass, steady, drifting = float(dates[-1] + 1), False, False, 0.0, 0.0
    # A number that is called a time is often a duration, along which rows truly differ.
    is_short = span < _SHORT and (table.columns[names[0]].kind, names[0].lower()) != (
        "number",
        "time",
    )
    lengthy = float(min(round(span / 5 / _WEEK), 4) * _WEEK if span >= 5 * _WEEK else span // 5)
    for values in (each[known] for each in outcomes):
        if dates[-1] > fewest_periods * period:  # Busy weekends or evenings are a finding.
            phases = (dates % period).astype(np.int64)[places]
            values = values - pd.Series(values).groupby(phases).transform("mean").to_numpy()
        means = np.bincount(places, values).astype(float) / sizes
        level = _without_drift(dates, means, sizes)
        # What looks like one shift may be two spells, so then a hint of more is enough.
        least = CLEAR_Z / 3 if likeness(places, [values - values.mean()]) > CLEAR_Z else CLEAR_Z
        is_alike = likeness(places, [values - (means - level)[places]]) > least
        # Days that differ at all mostly do so in spells, so a hint of that is enough.
        least, are_alike = CLEAR_Z / 3 if is_alike else CLEAR_Z, are_alike or is_alike
        shifted = means - _shift(means, sizes)
        longest = max(span / _FEWEST_FOR_THE_DATE, min(span / _WEEK, _WEEK))
        steady = max(steady, _length_of_spells(dates, level, sizes, least, longest))
        longest = max(span / _FEWEST_SPELLS, lengthy * is_short)
        drifting = max(drifting, _length_of_spells(dates, shifted, sizes, least, longest))
        is_shifted = by_step(means, sizes).max() > CLEAR_Z**2 * values.var()
        may_pass |= is_short and is_shifted and not _is_lasting(dates, means, level, sizes)
        if is_shifted and not drifting and _has_slow_column(table, names, days // longest):
            drifting = float(math.ceil(longest))
    if may_pass:
        steady = max(steady, lengthy)
    units = [Unit(names, steady / per_day, may_pass=may_pass)] if steady else []
    units += [Unit(names, 1 / per_day)] if are_alike else []
    return units + ([Unit(names, drifting / per_day, is_trend=True)] if drifting > steady else [])


def _has_slow_column(table: Table, names: tuple[str, ...], spells: Floats) -> bool:
    """Whether another number moves with the spells, and so could seem to explain a shift."""
    rows = slice(None, None, len(table) // _MOST_ROWS + 1)
    others = [name for name in table.features(None, "number") if name not in names]
    numbers = table.frame[others[:_MOST_COLUMNS]].iloc[rows].rank()
    shares = numbers.groupby(spells[rows]).transform("mean").var() / numbers.var()
    return bool((shares > _SLOW).any())


def _without_drift(dates: Floats, means: Floats, sizes: Floats) -> Floats:
    """Less one lasting shift or a straight trend, whichever fits better."""
    line = np.polyval(np.polyfit(dates, means, 1, w=np.sqrt(sizes)), dates)
    stepped, straight = means - _shift(means, sizes), means - line
    return np.asarray(stepped if sizes @ stepped**2 <= sizes @ straight**2 else straight)


def _shift(means: Floats, sizes: Floats) -> Floats:
    """The best fit with one step."""
    is_late = 1 * (np.arange(len(means)) > by_step(means, sizes).argmax())
    return np.asarray((np.bincount(is_late, sizes * means) / np.bincount(is_late, sizes))[is_late])


def _is_lasting(dates: Floats, means: Floats, level: Floats, sizes: Floats) -> bool:
    """Whether a shift or trend dwarfs the ups and downs that it leaves, as a spell seldom does.

    The t that spells of about ten days reach in one table of twenty is 7 in two months, and 6 in
    four.
    """
    parts = np.unique(dates * _PARTS // (dates[-1] + 1), return_inverse=True)[1]
    left = (np.bincount(parts, sizes * level) ** 2 / np.bincount(parts, sizes)).sum()
    drift = sizes @ (means - level - np.average(means, weights=sizes)) ** 2
    return bool(drift * (parts.max() - 1) > (5 + 120 / max(dates[-1], 60)) ** 2 * left)


def _length_of_spells(
    dates: Floats, means: Floats, sizes: Floats, least_z: float, longest: float
) -> float:
    """In whole weeks, so long that a spell says little of the next; 0 if no day does."""
    lengths = [1.0, *(_WEEK * 2.0**n for n in range(12) if _WEEK * 2**n <= longest)]
    carried = [_carried_over(dates // each, means, sizes) for each in lengths]
    if carried[0] < least_z and max(carried) < CLEAR_Z:
        return 0.0
    still = max((n for n, z in zip(lengths, carried, strict=True) if z > CLEAR_Z / 2), default=1.0)
    length = min(max(3 * still, _WEEK), longest)
    length = length // _WEEK * _WEEK or math.floor(length)
    return length if length >= 2 * np.median(np.diff(dates)) else 0.0


def _carried_over(spells: Floats, means: Floats, sizes: Floats) -> float:
    """The correlation of each spell with the next, as a z."""
    places = np.unique(spells, return_inverse=True)[1]
    sums = np.bincount(places, sizes * means) / np.sqrt(np.bincount(places, sizes))
    return float(sums[1:] @ sums[:-1]) / max(float(sums @ sums), 1e-12) * math.sqrt(len(sums))
