"""A group and the rest, drawn over the steps of time of two periods."""

import math

import numpy as np
import pandas as pd

from hassescope.base.bits import Bools, Floats
from hassescope.model.conditions import format_value
from hassescope.questions.change.rows import Rows
from hassescope.questions.change.wording import Wording
from hassescope.questions.pictures import Timeline

_MOST = 120
_FEW_DAYS = 3


class Steps:
    """Days, or weeks if those are too many; in a short span or without dates, each value."""

    def __init__(self, times: Floats, rows: Rows, are_dates: bool) -> None:
        is_later = rows.is_later
        times = np.floor(times) if are_dates and np.ptp(times) > _FEW_DAYS else times
        if len(np.unique(times)) > _MOST:
            width = float(np.ptp(times)) / _MOST
            width = math.ceil(width / 7) * 7 if are_dates and width > 1 else width
            starts = np.where(is_later, times[is_later].min(), times[~is_later].min())
            times = starts + (times - starts) // width * width
        # A day on which one period ends and the other begins is a step of each.
        keys = 2 * pd.factorize(times, sort=True)[0] + is_later
        _, firsts, self._places = np.unique(keys, return_index=True, return_inverse=True)
        self._rows, self._is_later = rows, is_later[firsts]
        self._times, self._are_dates = times[firsts], are_dates

    def timeline(self, mask: Bools, wording: Wording) -> Timeline:
        rows = self._rows

        def summed(some: Bools, values: Floats) -> Floats:
            return np.asarray(np.bincount(self._places, rows.masses * some * values), np.float64)

        def levels(some: Bools) -> Floats:
            amounts, sizes = summed(some, rows.amounts), summed(some, rows.sizes)
            return amounts if wording.is_total else amounts / np.where(sizes > 0, sizes, np.nan)

        return Timeline(
            steps=self._labels(wording.period_names),
            is_later=self._is_later,
            periods=wording.period_names,
            metric=wording.metric,
            is_share=wording.is_share,
            inside=levels(mask),
            rest=levels(~mask),
            share_name=f"Its share of {wording.size_name}",
            shares=summed(mask, rows.sizes) / summed(rows.target.all_rows, rows.sizes).clip(1e-300),
        )

    def _labels(self, periods: tuple[str, str]) -> list[str]:
        if self._are_dates:
            moments = pd.to_datetime(self._times * 86_400, unit="s").round("s")
            return [str(each).removesuffix(" 00:00:00") for each in moments]
        return [*periods] if len(self._times) == 2 else [*map(format_value, self._times.tolist())]
