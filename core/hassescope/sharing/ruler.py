"""The axis of a chart that is drawn without a plotting library."""

import math
import re
from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from hassescope.base.formatting import format_number, round_numbers

_CALENDAR = ((1100, "YS", "%Y"), (95, "MS", "%Y-%m"), (3, "D", "%Y-%m-%d"), (0, "h", "%m-%d %H:%M"))
"""From a span of so many days on, the unit of the ticks and their form."""


class Ruler(NamedTuple):
    """Turns a value into a place between `start` and `end`."""

    low: float
    high: float
    start: float
    end: float
    has_dates: bool = False
    """Whether the values count days from 1970."""

    @classmethod
    def spanning(
        cls, values: Iterable[float | None], start: float, end: float, has_dates: bool = False
    ) -> Self:
        finite = [float(each) for each in values if each is not None and math.isfinite(each)]
        return cls(min(finite, default=0), max(finite, default=1), start, end, has_dates)

    def __call__(self, value: float) -> float:
        share = (value / 2 - self.low / 2) / (self.high / 2 - self.low / 2 or 1)
        return round(self.start + min(max(share, 0), 1) * (self.end - self.start), 1)

    @property
    def ticks(self) -> list[float]:
        if self.has_dates:
            return self._calendar[0]
        is_drawable = 1e-300 < self.high - self.low < 1e300
        return round_numbers(self.low, self.high, 6) if is_drawable else [self.low]

    def label(self, tick: float) -> str:
        """A round number needs no zeros at its end."""
        if self.has_dates:
            return pd.Timestamp(round(tick * 86_400), unit="s").strftime(self._calendar[1])
        return re.sub(r"\.0+$|(\.\d*?)0+$", r"\1", format_number(tick, *self.ticks))

    @property
    def _calendar(self) -> tuple[list[float], str]:
        """Ticks at the starts of years, months, days or hours, and how to write them."""
        ends = [pd.Timestamp(round(day * 86_400), unit="s") for day in (self.low, self.high)]
        unit, form = next(each[1:] for each in _CALENDAR if self.high - self.low >= each[0])
        moments = pd.date_range(ends[0].normalize(), ends[1], freq=unit, unit="s")
        days = moments[moments >= ends[0]].to_numpy().astype(np.int64) / 86_400
        return days[:: len(days) // 6 + 1].tolist(), form
