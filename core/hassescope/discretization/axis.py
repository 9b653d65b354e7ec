"""A column's values in order, the gaps between them, and the roundest number in a gap."""

import math
import sys
from collections.abc import Iterator
from itertools import chain, takewhile
from typing import Any, NamedTuple

import numpy as np

from hassescope.base.bits import Floats, Ints

NOISE = 1e-14
"""Values closer than this share of their size, like 0.3 and 0.1 + 0.2, count as one value."""

_MILLISECONDS = 86_400_000
_DAY = np.timedelta64(_MILLISECONDS, "ms")
_EPOCH = np.datetime64(0, "ms")


class Axis(NamedTuple):
    """The rank of a value is the last position that it has in `values`."""

    values: Floats
    """Rising, without the missing ones."""
    gaps: Ints
    """The ranks that have a greater value above them."""
    is_date: bool

    @classmethod
    def of(cls, numbers: Floats, is_date: bool = False) -> "Axis":
        return cls.of_rising(np.sort(numbers), is_date)

    @classmethod
    def of_rising(cls, numbers: Floats, is_date: bool = False) -> "Axis":
        values = numbers[: numbers.searchsorted(np.nan)]
        values = _up_to_milliseconds(values) if is_date else values
        return cls(values, np.flatnonzero(_apart(values[:-1], values[1:])), is_date)

    def rank(self, cut: float) -> int:
        """The rank of the greatest value up to `cut`, or −1."""
        return int(self.values.searchsorted(cut, "right")) - 1

    def cut_between(self, lower: int, upper: int) -> float:
        """The roundest cut that has the value of one rank up to it and the other above it."""
        low, high = self.values.item(lower), self.values.item(upper)
        for cut in (_round_dates if self.is_date else _round_numbers)(low, high):
            if low <= cut < high and self.is_gap(self.rank(cut)):
                return cut
        return max(low, -sys.float_info.max)

    def is_gap(self, rank: int) -> bool:
        return bool(_apart(self.values.item(rank), self.values.item(rank + 1)))

    def rounder_than(self, cut: float) -> Iterator[float]:
        """The roundest first."""
        near = _round_dates(cut, cut) if self.is_date else _multiples_near(cut)
        return takewhile(cut.__ne__, near)

    def quantile_gaps(self, bins: int) -> list[int]:
        """The gaps that part the values into bins of equal size, as far as ties allow.

        Each quantile opens a bin; if its value has opened one already, the next value does.
        """
        gaps = self.gaps
        if len(gaps) < bins:
            return list(gaps.tolist())
        turns = np.arange(1, bins)
        below = gaps.searchsorted(turns * len(self.values) // bins) - 1
        distinct = np.maximum.accumulate(below - turns) + turns
        return list(gaps[distinct[(distinct >= 0) & (distinct < len(gaps))]].tolist())


def _up_to_milliseconds(days: Floats) -> Floats:
    """A date is printed to the millisecond, so no cut may lie inside one."""
    nearest = np.round(days * _MILLISECONDS)
    return np.asarray((nearest + (days > nearest / _MILLISECONDS)) / _MILLISECONDS)


def _apart(low: Any, high: Any) -> Any:
    return (low < high * (1 - NOISE)) & (low * (1 - NOISE) < high)


def _round_numbers(low: float, high: float) -> Iterator[float]:
    """Multiples of ever smaller steps (…, 100, 50, 10, 5, …) that lie nearest the middle."""
    yield 0.0
    if math.isinf(low) or math.isinf(high):
        low, high = (low, low + abs(low)) if math.isinf(high) else (high - abs(high) - 1, high)
    middle = low / 2 + high / 2
    if low == high or not 1e-290 < abs(middle) < 1e300:
        return
    yield from _multiples(middle, math.floor(math.log10(high - low)) + 1, 3)


def _multiples_near(number: float) -> Iterator[float]:
    yield 0.0
    if 1e-290 < abs(number) < 1e300:
        yield from _multiples(number, math.floor(math.log10(abs(number))) + 1, 8)


def _multiples(number: float, widest: int, digits: int) -> Iterator[float]:
    for exponent in range(widest, widest - digits, -1):
        for digit in (5, 1) if exponent < widest else (1,):
            multiple = math.ceil(number / (digit * 10.0**exponent) - 0.5)
            yield float(f"{multiple * digit}e{exponent}")


def _round_dates(low: float, high: float) -> Iterator[float]:
    """The starts of the year, month, day, … on both sides of the middle."""
    middle = _EPOCH + _DAY * (low / 2 + high / 2)
    floors = (middle.astype(f"M8[{unit}]") for unit in ("Y", "M", "D", "h", "m", "s", "ms"))
    for start in chain.from_iterable((floor, floor + 1) for floor in floors):
        yield float((start - _EPOCH) / _DAY)
