"""The steps of time in which two periods are drawn."""

import math

import numpy as np
import pandas as pd

from hassescope.base.bits import Bools, Floats
from hassescope.model.conditions import format_value

_MOST = 120
_FEW_DAYS = 3


class Steps:
    """Days, or weeks if those are too many; in a short span or without dates, each value."""

    def __init__(self, times: Floats, is_later: Bools, are_dates: bool) -> None:
        times = np.floor(times) if are_dates and np.ptp(times) > _FEW_DAYS else times
        if len(np.unique(times)) > _MOST:
            width = float(np.ptp(times)) / _MOST
            width = math.ceil(width / 7) * 7 if are_dates and width > 1 else width
            starts = np.where(is_later, times[is_later].min(), times[~is_later].min())
            times = starts + (times - starts) // width * width
        # A day on which one period ends and the other begins is a step of each.
        keys = 2 * pd.factorize(times, sort=True)[0] + is_later
        _, firsts, self._places = np.unique(keys, return_index=True, return_inverse=True)
        self.is_later: Bools = is_later[firsts]
        self._times, self._are_dates = times[firsts], are_dates

    def sums(self, values: Floats) -> Floats:
        return np.asarray(np.bincount(self._places, values), np.float64)

    def labels(self, periods: tuple[str, str]) -> list[str]:
        if self._are_dates:
            moments = pd.to_datetime(self._times * 86_400, unit="s").round("s")
            return [str(each).removesuffix(" 00:00:00") for each in moments]
        return [*periods] if len(self._times) == 2 else [*map(format_value, self._times.tolist())]
