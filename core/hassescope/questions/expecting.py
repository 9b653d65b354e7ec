"""What the given columns lead one to expect of a row.

The fit is to the very rows that are searched, and follows any shape: a level for each category, and
for a number a broken line with a further break wherever the rows ask for one. What it leaves
then goes with no function of those columns, and so with none of their stand-ins.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from hassescope.base.bits import Floats, Ints
from hassescope.base.errors import InputError
from hassescope.model.conditions import select
from hassescope.model.table import Table
from hassescope.model.target import Target
from hassescope.questions.scope import Given
from hassescope.questions.units.unit import joint_codes

_ROWS_A_CELL = 20
_CLEAR_GAIN = 14.0
"""In variances of a row. By chance, the best break of a stretch seldom gains as much."""
_MOST_BREAKS = 5
"""One within another."""
_MOST_SWEEPS = 30
_SETTLED = 1e-4
"""The step, in spreads of what is left, at which the sweeps end."""


class _Axis(NamedTuple):
    """One given thing."""

    fine: Ints
    coarse: Ints
    """Each row's stretch or category: by itself, and in combination with other things."""
    numbers: Floats | None = None


def expected(table: Table, given: Sequence[Given], values: Target, masses: Floats) -> Floats:
    """The least-squares fit of the values. `masses` replace their own."""
    scores, exponent = values.deviations
    axes = [_axis(table, each, values, masses) for each in given]
    terms = [*_terms(axes, values, masses)]
    left = scores.copy()
    for _ in range(_MOST_SWEEPS if axes[1:] else 1):
        before = left.copy()
        for term in terms:
            left -= term.fit(left)
        if masses @ (left - before) ** 2 <= _SETTLED**2 * (masses @ left**2):
            break
    return np.asarray(values.values - np.ldexp(left, exponent))


class _Lines:
    """A level for each cell, and in it a slope on each of some numbers."""

    def __init__(self, cells: Ints, numbers: Sequence[Floats], masses: Floats) -> None:
        self._cells, self._masses = cells, masses
        self._directions: list[tuple[Floats, Floats]] = []
        for each in (np.ones(len(cells)), *numbers):
            direction = each - self.fit(each)
            squares, whole = (np.bincount(cells, masses * v**2) for v in (direction, each))
            self._directions.append((direction, np.where(squares > 1e-18 * whole, squares, np.inf)))

    def fit(self, values: Floats) -> Floats:
        fitted, weighted = np.zeros(len(values)), self._masses * values
        for direction, squares in self._directions:
            factors = np.bincount(self._cells, weighted * direction) / squares
            fitted += direction * factors[self._cells]
        return fitted


def _terms(axes: Sequence[_Axis], values: Target, masses: Floats) -> Iterator[_Lines]:
    """Each thing alone; and where the rows suffice, each pair, and all of them together."""
    places = range(len(axes))
    for group in dict.fromkeys([*combinations(places, 2), *[tuple(places)] * (len(axes) > 2)]):
        cells = joint_codes([axes[place].coarse for place in group])
        numbers = [each for place in group if (each := axes[place].numbers) is not None]
        if (cells.max() + 1) * (len(numbers) + 1) * _ROWS_A_CELL / 2 <= values.size():
            yield _Lines(cells, numbers, masses)
    for axis in axes:
        yield _Lines(axis.fine, [] if axis.numbers is None else [axis.numbers], masses)


def _axis(table: Table, given: Given, values: Target, masses: Floats) -> _Axis:
    if not isinstance(given, str):
        members = select(table, given).astype(np.int64)
        return _Axis(members, members)
    if not table.columns[given].is_quantity:
        codes = pd.factorize(table.frame[given], sort=True, use_na_sentinel=False)[0]
        is_alone = np.bincount(codes, values.counts)[codes] == 1
        if 2 * is_alone.sum() > values.size():
            raise InputError(
                f"Most rows have a value of {given!r} to themselves, so there is nothing to "
                "compare them with. It cannot be given."
            )
        codes = np.where(is_alone, 0, codes + 1)
        return _Axis(codes, codes)
    numbers = table.numbers(given)
    is_known = np.isfinite(numbers)
    steps, places = np.unique(numbers[is_known], return_inverse=True)
    if len(steps) < 2:
        return _Axis(is_known.astype(np.int64), is_known.astype(np.int64))
    rows = np.bincount(places, values.row_counts[is_known])
    # From the median, so that a huge value leaves the others their digits.
    steps = steps / 2 - steps[rows.cumsum().searchsorted(rows.sum() / 2)] / 2
    steps /= np.abs(steps).max()
    scores = values.deviations[0][is_known]
    sums: list[Any] = [np.bincount(places, masses[is_known] * scores**power) for power in range(3)]
    lump = masses[is_known].sum() / values.effective_size(is_known)
    evidence = min(rows.sum(), _units_behind(numbers, values))

    def by_row(starts: Sequence[int] | Ints) -> Ints:
        stretches = np.zeros(len(numbers), np.int64)
        stretches[is_known] = np.searchsorted(starts, np.arange(len(steps)), "right")[places]
        return stretches

    starts = _even_starts(rows, evidence ** (1 / 3))
    breaks = [
        each
        for start, end in zip(starts, [*starts[1:], len(steps)], strict=True)
        for each in _breaks(steps, sums, lump, start, end, _MOST_BREAKS)
    ]
    along = np.zeros(len(numbers))
    along[is_known] = steps[places]
    fine, coarse = np.union1d(starts, breaks), _even_starts(rows, evidence ** (1 / 5))
    return _Axis(by_row(fine), by_row(coarse), along)


def _units_behind(numbers: Floats, values: Target) -> float:
    """A number that is fixed in each unit has only so many points to be fitted to."""
    if values.units is None:
        return np.inf
    codes = pd.factorize(numbers)[0] + 1
    counts = [(len(np.unique(each)), joint_codes([each, codes]).max()) for each in values.units.T]
    return min((units for units, pairs in counts if pairs < 1.5 * units), default=np.inf)


def _even_starts(rows: Floats | Ints, count: float) -> list[int]:
    """The first values of about so many stretches with equally many rows."""
    stretches = ((rows.cumsum() - rows / 2) * np.ceil(count) / rows.sum()).astype(np.int64)
    return list(np.unique(stretches, return_index=True)[1].tolist())


def _breaks(
    steps: Floats, sums: Sequence[Floats], lump: float, start: int, end: int, depth: int
) -> Iterator[int]:
    """Where two lines fit a stretch clearly better than one, and so on in both parts."""
    if end - start < 3 or not depth:
        return
    x = steps[start:end] - steps[(start + end) // 2]
    masses, firsts, seconds = (each[start:end] for each in sums)
    terms = np.array([masses, masses * x, masses * x * x, firsts, firsts * x])
    below, above = terms.cumsum(axis=1), terms[:, ::-1].cumsum(axis=1)[:, ::-1]
    by_two = _explained(below[:, :-1]) + _explained(above[:, 1:])
    best, by_one = int(by_two.argmax()), _explained(below[:, -1:])[0]
    noise = (seconds.sum() - by_two[best]) / max(masses.sum() / lump - 4, 1)
    if by_two[best] - by_one > _CLEAR_GAIN * noise + 1e-10 * seconds.sum():
        yield (middle := start + best + 1)
        yield from _breaks(steps, sums, lump, start, middle, depth - 1)
        yield from _breaks(steps, sums, lump, middle, end, depth - 1)


def _explained(sums: Floats) -> Floats:
    """The sum of squares that a line accounts for."""
    mass, x, xx, y, xy = sums
    mass = mass + 1e-300
    spread = xx - x * x / mass
    slanted = (xy - x * y / mass) ** 2 / np.where(spread > 1e-9 * xx, spread, np.inf)
    return np.asarray(y * y / mass + slanted)
