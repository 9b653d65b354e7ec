"""A table of sums, in which each cell has a row for every minute, day or month.

Its rows are no sample: a cell is there whatever happens, and one cell may be the whole cause. So
each cell is set against its own past, and chance is what the cells do from step to step.
"""

import math
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from hassescope.base.bits import Bools, Floats, Ints
from hassescope.model.table import Table
from hassescope.questions.change.rows import Rows
from hassescope.questions.units.unit import codes_of, is_named_like_a_unit, joint_codes

_FEWEST_CELLS = 4
_MOST_STEPS = 400
_MOST_VALUES = 50
"""A column of more numbers, or of more customers, tells individuals apart and not cells."""
_STILL_PAIRED = 0.8
_SHOWS_Z, _STAYED = 3.0, 1 / 3
_ENOUGH_STEPS = 5
_MOST_JUDGED = 400
_TAIL = 4
"""The degrees of freedom of Student's t, so that a few real changes do not pass for noise."""
_VARIANCE_OF_SCALE = 1.45
"""That of a normal distribution, over the squared scale of the t that fits it best."""
_PLAUSIBLE = 2.5
"""The fall in log likelihood within which another noise could be the true one."""
_POWERS = np.linspace(0, 2, 5)
_SCALES = np.exp(np.arange(-9, 4, 0.25))


def columns_of_cells(table: Table, rows: Rows, others: Collection[str]) -> list[str]:
    """Those by which the table was summed; nothing, if it is no table of sums."""
    names = [name for name in table.columns if name not in others]
    kept: list[str] = []
    cells, paired = np.zeros(len(table), np.int64), 1.0
    weights = _weights(rows)
    for name in sorted(names, key=lambda each: table.columns[each].is_quantity):
        column, codes = table.columns[name], codes_of(table, name)
        finer = joint_codes([cells, codes])
        share = np.average(_counts(finer, rows.is_later).min(axis=0)[finer] > 0, weights=weights)
        if share >= _STILL_PAIRED * paired or not (column.is_quantity or column.left_out):
            if codes.max() > _MOST_VALUES and (column.is_quantity or is_named_like_a_unit(name)):
                return []
            cells, paired, kept = finer, share, [*kept, *[name] * bool(np.ptp(codes))]
    return kept if kept and are_full(cells, rows) else []


def _weights(rows: Rows) -> Floats:
    """Tiny cells come and go, but one huge row must not decide either."""
    return np.sqrt(rows.sizes if np.ptp(rows.sizes) else np.abs(rows.amounts))


def are_full(cells: Ints, rows: Rows) -> bool:
    """Whether most cells have the same number of rows: one for each step of time."""
    counts, masses = _counts(cells, rows.is_later), np.bincount(cells, _weights(rows)).astype(float)
    steps = _steps(counts, masses)
    is_full = (counts == steps).all(axis=0)
    is_most = masses[is_full].sum() > masses.sum() / 2 and is_full.sum() >= _FEWEST_CELLS
    return bool(is_most and steps.min() > 0 and steps.max() <= _MOST_STEPS)


def _counts(cells: Ints, is_later: Bools, values: Floats | None = None) -> Floats:
    """One line for each period."""
    return (
        np.bincount(2 * cells + is_later, values, 2 * (cells.max() + 1))
        .reshape(-1, 2)
        .T.astype(float)
    )


def _steps(counts: Floats, masses: Floats) -> Floats:
    return np.array([[np.bincount(each.astype(np.int64), masses).argmax()] for each in counts])


class Noise(NamedTuple):
    """A row's variance beyond that of a count, as a power of its expected amount."""

    scales: Floats
    powers: Floats
    """Each pair of these two is plausible. The first is the likeliest."""

    def beyond_floor(self, amounts: Floats) -> Floats:
        """With one line for each plausible pair."""
        return np.asarray(self.scales[:, None] * amounts ** self.powers[:, None])


def fit_noise(floor: float, amounts: Floats, squares: Floats, freedom: Floats) -> Noise | None:
    """From mean squares of rows with these expected amounts. Counts near 0 say nothing of it."""
    telling = np.flatnonzero((freedom > 0) & (amounts > 3 * floor))
    telling = telling[np.argsort(amounts[telling])][:: -(len(telling) // _MOST_JUDGED + 1)]
    if len(telling) < 2:
        return None
    amounts, squares, freedom = amounts[telling], squares[telling], freedom[telling]
    shapes = amounts ** _POWERS[:, None]
    usual = np.quantile(squares / shapes, 0.75, axis=1) + 1e-12 * np.median(amounts**2 / shapes, 1)
    scales = usual[:, None] * _SCALES
    tried = (floor * amounts + scales[..., None] * shapes[:, None]) / _VARIANCE_OF_SCALE
    misfits = freedom * np.log(tried) + (freedom + _TAIL) * np.log1p(
        freedom * squares / (_TAIL * tried)
    )
    fits = -misfits.sum(axis=-1) / 2
    kept = fits >= fits.max() - _PLAUSIBLE
    ends = kept & ~(np.roll(kept, 1, axis=1) & np.roll(kept, -1, axis=1))
    ends[:, [0, -1]] = kept[:, [0, -1]]
    places = [fits.argmax(), *np.flatnonzero(ends)]
    return Noise(scales.ravel()[places], _POWERS.repeat(len(_SCALES))[places])


class Cells:
    """The cells' levels in both periods. Each array has a line for either period."""

    def __init__(self, numbers: Ints, is_later: Bools, amounts: Floats, sizes: Floats | None):
        """Without `sizes`, a level is the amount in one step, and a row that is absent is 0."""
        self._is_total = sizes is None
        self.firsts, cells = np.unique(numbers, return_index=True, return_inverse=True)[1:]
        self.counts, sums = _counts(cells, is_later), _counts(cells, is_later, amounts)
        if sizes is None:
            steps = _steps(self.counts, np.bincount(cells, np.sqrt(np.abs(amounts))).astype(float))
            self.counts = self.sizes = np.broadcast_to(steps.clip(1) * 1.0, sums.shape)
        else:
            self.sizes = _counts(cells, is_later, sizes)
        self._inverses = _over(np.ones_like(sums), self.sizes)
        self.levels = sums * self._inverses
        # Mantel and Haenszel's: a cell that is small in either period says little.
        self.weights = _over(self.sizes.prod(axis=0), self.sizes.sum(axis=0))
        self._least = 0.0 if amounts.min() >= 0 else float(np.abs(self.levels).mean())
        are_counts = amounts.min() >= 0 and not (amounts % 1).any()
        self.are_shares = bool(are_counts and sizes is not None and (amounts <= sizes).all())
        self._floor = are_counts * (1 - self.are_shares * sums.sum() / self.sizes.sum())

        own = np.ones(len(cells)) if sizes is None else sizes
        left = amounts - self.levels[is_later * 1, cells] * own
        freedom = (_counts(cells, is_later) - 1).clip(0)
        usual = self._row_amounts(np.abs(self.levels))
        squares = _over(_counts(cells, is_later, left**2), freedom)
        self._of_steps = fit_noise(self._floor, usual.ravel(), squares.ravel(), freedom.ravel())
        self._unrest = np.ones(len(self.weights))
        """How much more than its like each cell varied in the earlier period, if that was long."""
        if self._of_steps:
            due = self._floor * usual[0] + self._of_steps.beyond_floor(usual[0])[0]
            self._unrest = _over(squares[0] * (freedom[0] >= _ENOUGH_STEPS), due).clip(1)

    def _row_amounts(self, levels: Floats) -> Floats:
        return _over((levels + self._least) * self.sizes, self.counts)

    def reaches(self) -> tuple[float, float]:
        """The most that any cells together can do to the level: by their sizes, and their own."""
        shares = self.sizes / self.sizes.sum(axis=1, keepdims=True)
        usual = np.average(self.levels, weights=self.sizes)
        means = np.average(self.levels, axis=0, weights=(self.sizes > 0) + 1e-12)
        rates = shares.mean(axis=0) * np.diff(self.levels, axis=0)[0] * (self.weights > 0)
        return np.abs(np.diff(shares, axis=0)[0] * (means - usual)).sum(), np.abs(rates).sum()

    def growth(self, cells: Bools) -> float:
        before, after = np.abs(self.levels) @ (self.weights * cells)
        return float(after / before) if before and after else 1.0

    def departures(self, growth: float | None) -> tuple[Floats, Floats]:
        """From a growth by this factor, or else from any step; and how much of one each shows."""
        excess = self.weights * (self.levels[1] - (growth or 1.0) * self.levels[0])
        return excess, self.weights * (1.0 if growth is None else self._usual(growth))

    def _usual(self, growth: float) -> Floats:
        return np.asarray((np.abs(self.levels[0]) + np.abs(self.levels[1]) / growth) / 2)

    def may_have_grown_alike(self, growth: float) -> bool:
        """False if many cells in which such a growth would show have stayed as they were."""
        (excess, _), due = self.departures(None), self.weights * self.levels[0] * (growth - 1)
        noise = None if self._of_steps else self.noise_among((self.weights > 0,))
        shows = due**2 > _SHOWS_Z**2 * self.variances(1.0, noise, at_most=False)
        stayed = np.count_nonzero(excess[shows] / due[shows] < _STAYED)
        return bool(stayed < max(_STAYED * shows.sum(), 2))

    def noise_among(self, sides: tuple[Bools, ...]) -> Noise | None:
        """What is left of the cells' changes once each side has moved as one."""
        fits = []
        for by_factor in (False, True):
            left, amounts, freedom = np.zeros((3, len(self.weights)))
            for side in (each & (self.weights > 0) for each in sides):
                growth = self.growth(side) if by_factor else 1.0
                excess, shown = self.departures(growth if by_factor else None)
                shares = _over(shown * side, np.asarray(shown[side].sum()))
                spread = self._spreads(growth).sum(axis=0) * (1 - shares)
                own = _over((excess - shares * excess[side].sum()) ** 2, spread)
                left[side], freedom[side] = own[side], (shares < 0.9)[side]
                amounts[side] = self._row_amounts(self._usual(growth)).mean(axis=0)[side]
            fits.append((float(np.sqrt(_over(left, amounts)) @ freedom), amounts, left, freedom))
        return fit_noise(self._floor, *min(fits, key=lambda each: each[0])[1:])

    def error(self, mask: Bools, causes: Sequence[Bools]) -> float:
        """Of these rows' part. The noise is what is left once each cause has moved as one."""
        firsts = np.argmax([*(each[self.firsts] for each in causes), self.firsts >= 0], axis=0)
        noise = self.noise_among(tuple(firsts == each for each in np.unique(firsts)))
        scale = self.counts[1, 0] / self.weights[0] if self._is_total else 1 / self.weights.sum()
        return float(scale * math.sqrt(self.variances(1.0, noise) @ mask[self.firsts]))

    def _spreads(self, growth: float) -> Floats:
        """The variance of a cell's departure, for a variance of 1 in each row of a period."""
        return np.asarray(
            np.array([[growth**2], [1]]) * self.counts * (self.weights * self._inverses) ** 2
        )

    def variances(self, growth: float, among: Noise | None, at_most: bool = True) -> Floats:
        """Of the departures. Steps and cells each bound the noise, but cells may also drift."""
        stretches = np.array([[1], [growth]])
        # Counts that rose vary as the mean of both periods does. The rest goes by the past, or a
        # cell could hide any rise in its own noise.
        usual = self._usual(growth)
        earlier = np.maximum(np.abs(self.levels[0]), usual / 4)
        both, past = (self._row_amounts(each * stretches) for each in (usual, earlier))
        more = np.zeros_like(past)
        for period, amounts in enumerate(past):
            bounds = [each.beyond_floor(amounts) for each in (among, self._of_steps) if each]
            if bounds:
                more[period] = np.min([e.max(axis=0) if at_most else e[0] for e in bounds], axis=0)
                more[period] = np.maximum(more[period], bounds[0].min(axis=0))
            elif not self._floor:
                more[period] = amounts**2
        of_rows = (self._floor * both + more) * self._unrest
        return np.asarray((self._spreads(growth) * of_rows).sum(axis=0))


def _over(above: Floats, below: Floats) -> Floats:
    return np.asarray(np.divide(above, below, out=np.zeros(above.shape), where=below > 0))
