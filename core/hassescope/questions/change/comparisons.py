"""The ways in which a group can have changed otherwise than the rest: in size, or in level."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from hassescope.base.bits import Bools, Floats, Ints
from hassescope.model.settings import Direction
from hassescope.model.target import Target
from hassescope.questions.change.cells import Cells, Noise
from hassescope.questions.change.rows import ALIKE, Rows
from hassescope.questions.units.errors import z_of_gap

_COPIES = 4096
"""How many rows an average cell stands for in a search, which weighs it by its size."""


class Comparison(ABC):
    """Of some of the question's rows. A mask has one item for each of those."""

    rows: Ints
    is_of_size: bool
    targets: list[Target]
    """What to search, once for each way of changing evenly."""
    is_sample: bool
    """Whether the search's own test of evidence applies to them."""

    @abstractmethod
    def _gaps(self, kept: Bools, removed: Bools, sign: int) -> Iterator[float]: ...

    def z(self, kept: Bools, removed: Bools, sign: int) -> float:
        """How far the kept rows rose (or fell) beyond the others, whatever an even change is."""
        if not (kept.any() and removed.any()):
            return 0.0
        return min(self._gaps(kept, removed, sign), default=0.0)

    def z_of_condition(self, kept: Bools, removed: Bools, sign: int) -> float:
        """The same within a group that is known to depart, for which one reading is enough."""
        return next(self._gaps(kept, removed, sign), 0.0) if kept.any() and removed.any() else 0.0

    @cached_property
    def _spread(self) -> tuple[Floats, Floats]:
        target = self.targets[0]
        masses = target.row_masses
        return masses * target.deviations[0], masses / masses.sum()

    def sums(self, rows: Bools | Ints) -> tuple[float, float]:
        """How far these rows depart from all in sum, and their share of all."""
        excess, share = (float(each[rows].sum()) for each in self._spread)
        return excess, share

    def fit(self, rows: Bools | Ints, sign: int) -> float:
        """Rows improve it if they depart from the others a sixth as much as the group does.

        So it lies between the largest departure, which takes in all that moved at all, and the
        sharpest, which takes only the worst of a cause.
        """
        excess, share = self.sums(rows)
        return float(sign * excess / max(share ** (1 / 6) * (1 - share), 1e-9))


class OfRows(Comparison):
    is_sample = True

    def __init__(self, places: Ints, rows: Rows, is_of_size: bool) -> None:
        self.rows, self.is_of_size = places[rows.sizes > 0], is_of_size
        self._rows = rows = rows.take(rows.sizes > 0)
        if is_of_size:
            later = rows.is_later
            self.targets = [
                rows.weighed(later if rows.series is None else rows.pooled(later.astype(float)))
            ]
        else:
            scores = (rows.departures(each) / rows.sizes for each in rows.stretches())
            self.targets = [rows.weighed(rows.pooled(each)) for each in scores]

    def _gaps(self, kept: Bools, removed: Bools, sign: int) -> Iterator[float]:
        direction: Direction = "high" if sign > 0 else "low"
        for target in self.targets:
            z = z_of_gap(target, direction, kept, removed)
            yield (
                z
                if self._rows.days is None or z <= 0
                else self._among_days(target, kept, removed, z)
            )

    def _among_days(self, target: Target, kept: Bools, removed: Bools, z: float) -> float:
        """Lowered, as far as the gap varies more from day to day than its rows account for."""
        from scipy.special import ndtri, stdtr

        masses, pulls, gap = target.row_masses, np.zeros(len(kept)), 0.0
        for side, sign in ((kept, 1), (removed, -1)):
            mean = target.mean(side) or 0.0
            pulls += sign * side * masses * (target.values - mean) / (masses @ side)
            gap += sign * mean
        error, freedom = self._rows.error_among_days(pulls)
        if (excess := (z * error / gap) ** 2) <= 1:
            return z
        # After Satterthwaite: only what lies beyond the rows' error is learnt from few days.
        tail = stdtr(freedom / max(1 - 1 / excess, 0.1) ** 2, -z / math.sqrt(excess))
        return min(z / math.sqrt(excess), float(-ndtri(tail)))


class OfCells(Comparison):
    is_sample = False

    def __init__(self, places: Ints, cells: Cells, is_of_size: bool) -> None:
        self._cells, self.is_of_size = cells, is_of_size
        is_level, growth = not is_of_size, cells.growth(cells.weights > 0)
        self._used = cells.departures(None if is_level else growth)[1] > 0
        self.rows, self.targets = places[cells.firsts[self._used]], []
        self._noises: dict[bytes, Noise | None] = {}
        self._by_factor = is_of_size or cells.may_have_grown_alike(growth)
        is_other = is_of_size or abs(math.log(growth)) > ALIKE
        for each in [None] * is_level + [growth] * (self._by_factor and is_other):
            excess, shown = (values[self._used] for values in cells.departures(each))
            if shown.any():
                shown = shown.clip(shown.mean() / _COPIES)
                copies = np.rint(shown * _COPIES / shown.mean()).astype(np.int64)
                self.targets.append(Target("", None, excess / shown, copies))

    def _gaps(self, kept: Bools, removed: Bools, sign: int) -> Iterator[float]:
        cells, (inside, outside) = self._cells, np.zeros((2, len(self._used)), np.bool_)
        inside[self._used], outside[self._used] = kept, removed
        if (key := kept.tobytes()) not in self._noises:
            self._noises[key] = cells.noise_among((inside, ~inside))
        at_most = True
        by_step = [None] * (not self.is_of_size)
        for growth in by_step + [cells.growth(inside | outside)] * self._by_factor:
            excess, shown = cells.departures(growth)
            if not (shown[inside].any() and shown[outside].any()):
                continue
            pulls = inside / shown[inside].sum() - outside / shown[outside].sum()
            variances = cells.variances(growth or 1.0, self._noises[key], at_most)
            terms, at_most = pulls**2 * variances, False
            z = sign * float(pulls @ excess) / math.sqrt(terms.sum() + 1e-300)
            if z > 0 and not cells.are_shares:
                others = ~inside & (variances > 0)
                left = excess - shown * excess[~inside].sum() / shown[~inside].sum()
                z = _allowing_for_tails(z, left[others] ** 2 / variances[others], terms)
            yield z


def _allowing_for_tails(z: float, squares: Floats, terms: Floats) -> float:
    """One large order can make a cell's sum. How often that happens shows in the other cells.

    `squares` are their squared errors in standard units, and `terms` the parts of z's variance.
    """
    from scipy.special import ndtri, stdtr

    if not squares.any() or not terms.any():
        return z
    z /= math.sqrt(max(squares.mean(), 1))
    kurtosis = (np.mean(squares**2) / squares.mean() ** 2 - 3) * np.sum((terms / terms.sum()) ** 2)
    return min(z, float(-ndtri(stdtr(4 + 6 / kurtosis, -z)))) if kurtosis > 0 else z
