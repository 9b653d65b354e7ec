"""Where is one sum unusual for the size of another, as claims are for policy years?"""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import NormalDist
from typing import Self

import numpy as np

from hassescope.base.bits import Bools, Floats
from hassescope.base.errors import InputError
from hassescope.base.formatting import format_number
from hassescope.base.progress import Progress
from hassescope.model.conditions import format_value
from hassescope.model.settings import Settings
from hassescope.model.table import Table
from hassescope.model.target import Target, choose_target, numbers_of
from hassescope.questions.dispersion import dispersions
from hassescope.questions.intervals import Interval, Margins, around
from hassescope.questions.lines import check_scale
from hassescope.questions.offer import CLASS, TARGET, Choice, Offer, columns_that, is_number
from hassescope.questions.question import Detail, Question, Scale
from hassescope.questions.units.errors import z_of_gap

_SLIVER = 1e-6
"""A row whose denominator is 0 counts with this part of an average one, and keeps its amount."""
_MANY_ROWS = 100


def denominators(table: Table, target: Target, settings: Settings) -> Floats:
    column = str(settings.per)
    sizes = numbers_of(table, column, "denominator")
    if sizes.min() < 0:
        raise InputError(
            f"The denominator {column!r} holds a negative value, "
            f"{format_value(float(sizes.min()))!r}."
        )
    for name, numbers in ((column, sizes), (target.column, target.values)):
        if not numbers.any():
            raise InputError(f"{name!r} is 0 in every row, so no group's ratio can differ.")
        check_scale(name, numbers)
    return sizes


@dataclass(frozen=True, eq=False)
class Ratio(Question):
    offer = Offer(
        "ratio",
        "Where is a ratio high or low?",
        "For one sum over another, such as claims per policy year or revenue per visit.",
        "insurance",
        (
            TARGET._replace(label="Amount", help="The column that is summed above the line."),
            CLASS._replace(names={"": "Its sum"}),
            Choice(
                "per",
                "Per",
                "The column that is summed below the line, such as visits or years.",
                columns_that(is_number, "target"),
            ),
        ),
    )

    sizes: Floats
    """The denominator."""

    @classmethod
    def choose_target(cls, table: Table, settings: Settings) -> Target:
        """A number is summed even if it has only two values."""
        column = str(settings.target)
        if settings.positive is None and table.columns[column].kind == "number":
            return Target(column, None, numbers_of(table, column, "target"))
        return choose_target(table, settings)

    @classmethod
    def read(cls, table: Table, target: Target, settings: Settings) -> Self:
        sizes = denominators(table, target, settings)
        return cls(target, settings.direction, sizes, settings=settings)

    def fitted(self, table: Table, progress: Progress) -> Self:
        """Amounts that can be negative are no events, and are judged by their spread alone."""
        if (amounts := self.target.values.astype(float)).min() < 0:
            return self
        names = sorted(table.features(self.target.column), key=str.casefold)
        return replace(self, fits={"dispersion": dispersions(table, names, amounts, self.sizes)})

    @cached_property
    def scored(self) -> Target:
        """Each row's own ratio, weighted by its denominator. Their mean is the ratio of sums."""
        target, overall = self.target, self.overall or 0.0
        sizes = self.sizes.clip(_SLIVER * self.sizes.mean())
        weights = sizes * target.weights_of(target.all_rows)
        return replace(
            target.with_scores(overall + (target.values - overall * self.sizes) / sizes),
            weights=weights / np.average(weights, weights=target.counts),
            noise=self.fits["dispersion"] / sizes if self.fits else None,
        )

    @property
    def scale(self) -> Scale:
        return "factor" if self.fits else "difference"

    @property
    def outcomes(self) -> dict[str, Target]:
        excess = self.target.values - (self.overall or 0.0) * self.sizes
        # Small sizes would make the rows without events look alike.
        return {"the ratio": self.target.with_scores(excess / np.sqrt(self.sizes + _SLIVER))}

    def _sums(self, mask: Bools) -> tuple[float, float]:
        masses = self.target.masses_of(mask)
        return float(masses @ self.target.values[mask]), float(masses @ self.sizes[mask])

    def estimate(self, mask: Bools) -> float | None:
        amount, size = self._sums(mask)
        return amount / size if size else None

    def _interval(self, mask: Bools, margins: Margins) -> Interval | None:
        """The score interval of a quasi-Poisson count. Many rows also show their own spread."""
        (amount, size), target, rows = self._sums(mask), self.target, self.target.size(mask)
        if not size:
            return None
        squared_masses = target.masses_of(mask) * target.weights_of(mask)
        own = float(squared_masses @ (target.values - amount / size * self.sizes)[mask] ** 2)
        if not self.fits:
            return (
                around(amount / size, math.sqrt(own) / size, rows - 1, margins)
                if rows > 1
                else None
            )
        lump = float(squared_masses @ (self.fits["dispersion"] * self.sizes)[mask]) / size
        lump = max(lump, own / amount) if amount and rows >= _MANY_ROWS else lump
        low, high = (
            (amount + lump * z * z / 2 + z * math.sqrt(lump * amount + (lump * z / 2) ** 2)) / size
            for z in (-margins.below, margins.above)
        )
        return max(low, 0.0), high

    def p_value(self, mask: Bools) -> float | None:
        """Few rows can stand for many events, which a permutation of the rows would not see."""
        if not self.fits or self.target.size() >= 10 * _MANY_ROWS:
            return None
        return NormalDist().cdf(-z_of_gap(self.scored, self.direction, mask, ~mask))

    @cached_property
    def has_lift(self) -> bool:
        return bool(self.fits)

    def covered(self, mask: Bools) -> float | None:
        if not self.fits or self.direction == "low":
            return None
        return self._sums(mask)[0] / self._sums(self.target.all_rows)[0]

    def details(self, mask: Bools) -> tuple[Detail, ...]:
        names = f"sum of {self.target}", f"sum of {self.settings.per}"
        sums = zip(names, self._sums(mask), strict=True)
        return tuple(Detail(name, value, None, format_number(value)) for name, value in sums)

    @property
    def figure_name(self) -> str:
        return "ratio"

    @property
    def subject(self) -> str:
        return f"{self.target} per {self.settings.per}"

    @property
    def positives_name(self) -> str:
        return f"all {self.target}{self.weighting}"

    @property
    def title(self) -> str:
        return f"Where is {self.subject} unusually {self.direction}?"

    def _statement(self, figure: str) -> str:
        return f"{self.subject} is {figure}"
