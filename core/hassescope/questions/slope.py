"""Where does the target go differently with one column?

Both are first freed of what the other columns predict of them. Otherwise a group that is merely
high in both would seem to have a steep slope.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from hassescope.base.bits import Bools, Floats
from hassescope.base.errors import InputError
from hassescope.base.formatting import format_number
from hassescope.base.progress import Progress
from hassescope.model.settings import Settings
from hassescope.model.table import Table
from hassescope.model.target import Target, numbers_of
from hassescope.questions.fitting import CrossFit, beats_chance
from hassescope.questions.intervals import Z_95, Interval, Margins, around
from hassescope.questions.lines import Line, check_scale, fit_line
from hassescope.questions.offer import CLASS, TARGET, Choice, Offer, columns_that
from hassescope.questions.pictures import Cloud, Scatter, rows_to_plot
from hassescope.questions.question import Detail, Question, against_rest

_MOST_GROUPS = 30
_SURE_Z = 3.0


@dataclass(frozen=True, eq=False)
class Slope(Question):
    offer = Offer(
        "slope",
        "Where does a slope differ?",
        "Finds groups in which the target rises or falls unusually with one other column.",
        "diamonds",
        (
            TARGET,
            CLASS._replace(names={"": "Its value"}),
            Choice(
                "slope_on",
                "Goes with",
                "The number or date along which the slope is measured.",
                columns_that(lambda table, name: table.columns[name].is_quantity, "target"),
            ),
        ),
        ("Rises most", "Rises least, or falls"),
        least_rows=50,  # In smaller groups its models cannot adjust for anything.
    )

    along: Floats

    @classmethod
    def read(cls, table: Table, target: Target, settings: Settings) -> Self:
        column = str(settings.slope_on)
        is_date = table.columns[column].kind == "date"
        along = table.numbers(column) if is_date else numbers_of(table, column, "slope's column")
        check_scale(column, along)
        check_scale(target.column, target.values)
        if not np.ptp(along):
            raise InputError(f"{column!r} has only one value, so there is no slope on it.")
        return cls(target, settings.direction, along, settings=settings)

    def stand_ins(self, table: Table) -> dict[str, str]:
        return {
            name: f"{name!r} only restates {self.settings.slope_on!r}, so it is left out."
            for name in table.features(self.target.column, "number", "date")
            if _is_rescaled(table.numbers(name), self.along)
        }

    def fitted(self, table: Table, progress: Progress) -> Self:
        target, x, y = self.target, self.along, self.target.values.astype(float)
        fit, fits = CrossFit(table, target, x, progress), {}
        expected = fit.predict(x, f"Modelling {self.settings.slope_on}")
        if beats_chance(expected, x, target):
            x = fits["x"] = x - expected + np.average(expected, weights=target.masses)
        # The trees have less to learn once the common slope is taken out.
        line = fit_line(x, y, target, target.all_rows)
        if line is None:
            raise InputError(f"Too few rows differ in {self.settings.slope_on!r} to tell a slope.")
        level = y - line.slope * self.along
        level -= fit.predict(level, f"Modelling {target.column}")
        fits["y"] = level + line.at(x)
        return replace(self, fits=fits, remarks=tuple(self._remarks(table, "x" in fits)))

    def _remarks(self, table: Table, is_adjusted: bool) -> list[str]:
        column = self.settings.slope_on
        unit = "day" if table.columns[str(column)].kind == "date" else "unit"
        how = (
            f"Other columns go with {column}, so it is adjusted: it compares rows alike in those."
            if is_adjusted
            else f"It is not adjusted, since no other column goes with {column}."
        )
        meaning = f"A slope is the change in {self.target} for one {unit} more of {column}. {how}"
        return [meaning, *self._reversal(table)]

    def _reversal(self, table: Table) -> list[str]:
        """Simpson's paradox, for the column whose groups show it most surely."""
        target, found = self.target, []
        overall = fit_line(self.along, target.values, target, target.all_rows)
        if overall is None or abs(overall.slope) <= Z_95 * overall.error:
            return []
        for name in table.features(target.column):
            groups = pd.factorize(table.frame[name], use_na_sentinel=False)[0]
            if groups.max() >= _MOST_GROUPS:
                continue
            masses = np.bincount(groups, target.masses)
            x, y = (
                values
                - (np.bincount(groups, values * target.masses_of(target.all_rows)) / masses)[groups]
                for values in (self.along, target.values)
            )
            within = fit_line(x, y, target, target.all_rows)
            if within is None or np.ptp(x) < 1e-9 * np.ptp(self.along):
                continue
            if -within.slope * math.copysign(1, overall.slope) > _SURE_Z * within.error:
                found.append((within.error / abs(within.slope), name, within.slope))
        if not found:
            return []
        _, name, slope = min(found)
        return [
            f"The slope has the opposite sign within groups: it is {self.format(overall.slope)} "
            f"over all rows, but {self.format(slope)} among rows of the same {name} "
            "(Simpson's paradox)."
        ]

    def adjusts_for(self, table: Table) -> list[str]:
        return table.features(self.target.column)

    @cached_property
    def scored(self) -> Target:
        """The overall slope, and the row's pull on it."""
        target, x, y = self.target, self.fits.get("x", self.along), self.fits["y"]
        line = fit_line(x, y, target, target.all_rows)
        if line is None:
            return target.with_scores(np.zeros(len(x)))
        pulls = (
            (x - line.x) * (y - line.at(x)) / np.average((x - line.x) ** 2, weights=target.masses)
        )
        return target.with_scores(line.slope + pulls)

    @property
    def outcomes(self) -> dict[str, Target]:
        return {
            **super().outcomes,
            str(self.settings.slope_on): self.target.with_scores(self.along),
        }

    @property
    def _is_adjusted(self) -> bool:
        """If not, the plain slope estimates the same as the scores, and is easier to check."""
        return "x" in self.fits

    @cached_property
    def _points(self) -> tuple[Floats, Floats]:
        if self._is_adjusted:
            return self.fits["x"], self.fits["y"]
        return self.along, self.target.values.astype(float)

    def _line(self, mask: Bools) -> Line | None:
        return fit_line(*self._points, self.target, mask)

    def estimate(self, mask: Bools) -> float | None:
        return line.slope if (line := self._line(mask)) else None

    def _interval(self, mask: Bools, margins: Margins) -> Interval | None:
        line = self._line(mask)
        return around(line.slope, line.error, line.rows - 2, margins) if line else None

    @cached_property
    def has_lift(self) -> bool:
        return False

    def details(self, mask: Bools) -> tuple[Detail, ...]:
        if not self._is_adjusted:
            return ()
        return (against_rest("unadjusted slope", self._unadjusted, mask, self.format),)

    def _unadjusted(self, mask: Bools) -> float | None:
        line = fit_line(self.along, self.target.values, self.target, mask)
        return line.slope if line else None

    def picture(self, mask: Bools) -> Scatter:
        adjusted = ", adjusted" * self._is_adjusted
        axes = f"{self.settings.slope_on}{adjusted}", f"{self.target}{adjusted}"
        return Scatter(*axes, self._cloud(mask), self._cloud(~mask))

    def _cloud(self, mask: Bools) -> Cloud:
        (x, y), rows, line = self._points, rows_to_plot(self.target, mask), self._line(mask)
        return Cloud(x[rows], y[rows], line.ends(x[rows]) if line else None)

    @property
    def figure_name(self) -> str:
        return "adjusted slope" if self._is_adjusted else "slope"

    @property
    def subject(self) -> str:
        return f"{self.target} on {self.settings.slope_on}"

    @property
    def title(self) -> str:
        return f"Where is the slope of {self.subject} unusually {self.direction}?"

    def format(self, figure: float | None, *beside: float | None) -> str:
        return "+" * bool(figure and figure > 0) + format_number(figure, *beside)


def _is_rescaled(numbers: Floats, along: Floats) -> bool:
    """As other units or a logarithm are: the rows have the same order, with the same ties."""
    first, second = (np.unique(each, return_inverse=True)[1] for each in (numbers, along))
    return bool((first == second).all() or (first == second.max() - second).all())
