"""The rows of two periods as plain arrays, and the ways in which all of them could change alike."""

import math
from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np

from hassescope.base.bits import Bools, Floats, Ints
from hassescope.model.change import Periods, Sums
from hassescope.model.target import Target
from hassescope.questions.units.unit import effective_units

ALIKE = 0.05
"""Two ways of changing evenly count as one if their stretches differ by less."""


class Rows(NamedTuple):
    target: Target
    """The amounts, with the counts, the weights and any units but days."""
    sizes: Floats
    is_later: Bools
    series: Ints | None
    """Equal for the rows of one unit that no rule can tell apart."""
    days: Ints | None

    @property
    def amounts(self) -> Floats:
        return np.asarray(self.target.values, np.float64)

    @property
    def masses(self) -> Floats:
        return self.target.row_masses

    def take(self, rows: Bools | Ints) -> Self:
        series, days = (None if each is None else each[rows] for each in (self.series, self.days))
        target = self.target.take(rows)
        return type(self)(target, self.sizes[rows], self.is_later[rows], series, days)

    def errors(self, parts: Floats, mask: Bools, is_total: bool) -> list[tuple[float, float]]:
        """Of the sum of some rows' parts, with degrees of freedom: among rows, units and days."""
        target, masses, pulls = self.target, self.masses, parts * mask
        if not is_total:  # Each period is a sample of a given size.
            for period, sums in zip((~self.is_later, self.is_later), self.sums(), strict=True):
                pulls -= period * self.sizes * (masses @ (pulls * period) / sums.size)
        squares = masses * target.weights_of(target.all_rows) * pulls**2
        of_rows = math.sqrt(squares.sum()), max(target.size(mask) - 1.0, 1.0)
        errors = [of_rows] * (self.series is None)
        for numbers in () if target.units is None else target.units.T:
            by_unit = np.bincount(numbers, masses * pulls)
            freedom = max(effective_units(numbers[mask]) - 1, 1.0)
            errors.append((math.sqrt(by_unit @ by_unit * (1 + 1 / freedom)), freedom))
        return errors if self.days is None else [*errors, self.error_among_days(masses * pulls)]

    def error_among_days(self, pulls: Floats) -> tuple[float, float]:
        """The standard error of their sum, and its degrees of freedom.

        A day is set against the others of its period: that the periods differ is no noise.
        """
        assert self.days is not None
        variance = freedom = 0.0
        for period in (~self.is_later, self.is_later):
            days = self.days[period]
            sums = np.bincount(days, pulls[period])[np.bincount(days) > 0]
            if len(sums) > 1:
                variance, freedom = variance + sums.var(ddof=1) * len(sums), freedom + len(sums) - 1
        return float(np.sqrt(variance)), max(freedom, 1.0)

    def sums(self, mask: Bools | None = None) -> Periods:
        masses = self.masses if mask is None else self.masses * mask
        later = masses * self.is_later
        amounts, sizes = self.amounts, self.sizes
        return Periods(
            *(Sums(float(m @ amounts), float(m @ sizes)) for m in (masses - later, later))
        )

    def stretches(self) -> list[float]:
        """By how much the gaps between groups widen if all rise by the same factor, by the same
        step, or as shares by the same odds. The data cannot say which of these is no news."""
        before, after = (each.level or 0.0 for each in self.sums())
        found = [after / before] if before * after > 0 else []
        found += [1.0]
        if 0 < before < 1 and 0 < after < 1 and (self.amounts <= self.sizes).all():
            found += [after * (1 - after) / (before * (1 - before))]
        return [
            each
            for place, each in enumerate(found)
            if not any(abs(np.log(each / other)) < ALIKE for other in found[:place])
        ]

    def departures(self, stretch: float) -> Floats:
        """Each row's part in the change of the level, beyond its share of an even change."""
        before, after = self.sums()
        return np.where(
            self.is_later,
            (self.amounts - (after.level or 0.0) * self.sizes) / after.size,
            (self.amounts - (before.level or 0.0) * self.sizes) * (-stretch / before.size),
        )

    def growths(self) -> Floats:
        """Each row's part in the change of the total, beyond the common growth."""
        values = self.amounts
        scale = self.masses * np.abs(values)
        earlier = scale[~self.is_later].sum()
        growth = scale[self.is_later].sum() / earlier if earlier else 1.0
        return np.where(self.is_later, values, -growth * values)

    def weighed(self, scores: Bools | Floats) -> Target:
        """Scores that count as their rows' sizes do."""
        target = self.target.with_scores(scores)
        if target.weights is None and not np.ptp(self.sizes):
            return target
        weights = self.sizes * target.weights_of(target.all_rows)
        return replace(target, weights=weights / np.average(weights, weights=target.counts))

    def pooled(self, values: Floats) -> Floats:
        """Averaged in each series, so that a customer's usual level cancels between the periods."""
        if self.series is None:
            return values
        masses = self.masses * self.sizes
        sums, totals = (np.bincount(self.series, each) for each in (masses * values, masses))
        return np.asarray(sums[self.series] / totals[self.series].clip(np.finfo(float).tiny))
