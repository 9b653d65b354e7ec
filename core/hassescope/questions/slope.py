"""Where does the target go differently with one column?

Both are first freed of what the other columns predict of them. Otherwise a group that is merely
high in both would seem to have a steep slope.
"""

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
from hassescope.questions.adjusting import Adjusted, Adjustment
from hassescope.questions.fitting import beats_chance
from hassescope.questions.intervals import Z_95, Interval, Margins, around
from hassescope.questions.lines import Line, check_scale, fit_line
from hassescope.questions.offer import CLASS, RANGE, TARGET, Choice, Offer, columns_that
from hassescope.questions.pictures import Cloud, Scatter, rows_to_plot
from hassescope.questions.question import Detail, against_rest
from hassescope.questions.units.errors import widened_for_units

_MOST_GROUPS = 30
_SURE_Z = 3.0


@dataclass(frozen=True, eq=False)
class Slope(Adjusted):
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
            RANGE,
        ),
        ("Rises most", "Rises least, or falls"),
        least_rows=50,  # In smaller groups its models cannot adjust for anything.
    )

    along: Floats
    is_date: bool = False

    @classmethod
    def read(cls, table: Table, target: Target, settings: Settings) -> Self:
        column = str(settings.slope_on)
        is_date = table.columns[column].kind == "date"
        along = table.numbers(column) if is_date else numbers_of(table, column, "slope's column")
        check_scale(column, along)
        check_scale(target.column, target.values)
        if not np.ptp(along):
            raise InputError(f"{column!r} has only one value, so there is no slope on it.")
        return cls(target, settings.direction, along, is_date, settings=settings)

    def stand_ins(self, table: Table) -> dict[str, str]:
        return {
            name: f"{name!r} only restates {self.settings.slope_on!r}, so it is left out."
            for name in table.features(self.target.column, "number", "date")
            if _is_rescaled(table.numbers(name), self.along)
        }

    def fitted(self, table: Table, progress: Progress) -> Self:
        target, x, y = self.target, self.along, self.target.values.astype(float)
        doing = f"Modelling {self.settings.slope_on}"
        model = Adjustment(table, self, x, y, progress, doing)
        fits, mean = model.fits, float(np.average(x, weights=target.masses))
        if model.groupings:
            x = fits["x"] = model.residuals(x, doing) + mean
        elif beats_chance(model.expected, x, target):
            x = fits["x"] = x - model.expected + np.average(model.expected, weights=target.masses)
        line = fit_line(x, model.within(y), target, target.all_rows)
        if line is None:
            raise InputError(f"Too few rows differ in {self.settings.slope_on!r} to tell a slope.")
        slope, left = model.take_out(y, line.slope, f"Modelling {target.column}")
        fits["y"] = left + np.average(y, weights=target.masses) + slope * (x - line.x)
        remarks = self._remarks(table, "x" in fits, model.remark)
        return replace(self, fits=fits, remarks=tuple(remarks))

    def _remarks(self, table: Table, is_adjusted: bool, compared: str) -> list[str]:
        column = self.settings.slope_on
        unit = "day" if self.is_date else "unit"
        how = (
            f"It is adjusted: it compares rows that are alike in the other columns.{compared}"
            if is_adjusted
            else f"It is not adjusted, since no other column goes with {column}."
        )
        meaning = f"A slope is the change in {self.target} for one {unit} more of {column}. {how}"
        return [meaning, *self._reversal(table)]

    def _reversal(self, table: Table) -> list[str]:
        """Simpson's paradox, for the column whose groups show it most surely."""
        target, found = self.target, []
        overall = fit_line(self.along, target.values, target, target.all_rows)
        if overall is None or not self._is_sure(overall, self.along, target.values, Z_95):
            return []
        for name in table.features(target.column):
            groups = pd.factorize(table.frame[name], use_na_sentinel=False)[0]
            if groups.max() >= _MOST_GROUPS:
                continue
            masses = np.bincount(groups, target.masses)
            x, y = (
                values - (np.bincount(groups, values * target.row_masses) / masses)[groups]
                for values in (self.along, target.values)
            )
            within = fit_line(x, y, target, target.all_rows)
            if within is None or np.ptp(x) < 1e-9 * np.ptp(self.along):
                continue
            if within.slope * overall.slope < 0 and self._is_sure(within, x, y, _SURE_Z):
                found.append((within.error / abs(within.slope), name, within.slope))
        if not found:
            return []
        _, name, slope = min(found)
        return [
            f"The slope has the opposite sign within groups: it is {self.format(overall.slope)} "
            f"over all rows, but {self.format(slope)} among rows of the same {name} "
            "(Simpson's paradox)."
        ]

    def _is_sure(self, line: Line, x: Floats, y: Bools | Floats, z: float) -> bool:
        """Whether the slope lies so many errors from 0, counted in units."""
        pulls = self.target.with_scores((x - line.x) * (y - line.at(x)))
        margins = widened_for_units(Margins(z, z), pulls, self.target.all_rows)
        return abs(line.slope) > margins.below * line.error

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
        return replace(target.with_scores(line.slope + pulls), dose=self.along)

    @cached_property
    def exposure(self) -> Floats:
        x, masses = self.fits.get("x", self.along), self.target.masses
        squares = (x - np.average(x, weights=masses)) ** 2
        return np.asarray(squares / (np.average(squares, weights=masses) or 1.0))

    @property
    def outcomes(self) -> dict[str, Target]:
        return {
            **super().outcomes,
            str(self.settings.slope_on): self.target.with_scores(self.along),
        }

    @property
    def unit_outcomes(self) -> dict[str, Target]:
        """Units may differ in their slopes alone. A trend along a date is what is asked about,
        and does not make its days alike."""
        line = fit_line(self.along, self.target.values, self.target, self.target.all_rows)
        if not line:
            return self.outcomes
        left = self.target.values - line.at(self.along)
        if self.is_date:
            return {"the target": self.target.with_scores(left)}
        tilts = left * (self.along - self.along.mean())
        return {**self.outcomes, "the slope": self.target.with_scores(tilts)}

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
        """None where the column is constant: what its model leaves of it there is only noise."""
        is_varied = mask.any() and np.ptp(self.along[mask])
        return fit_line(*self._points, self.target, mask) if is_varied else None

    def estimate(self, mask: Bools) -> float | None:
        return line.slope if (line := self._line(mask)) else None

    def _interval(self, mask: Bools, margins: Margins) -> Interval | None:
        line, margins = self._line(mask), self._widened(mask, margins)
        return around(line.slope, line.error, line.rows - 2, margins) if line else None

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
        return Scatter(*axes, self._cloud(mask), self._cloud(~mask), self.is_date)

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

    @property
    def lacking(self) -> str:
        return f"too few differ in {self.settings.slope_on} to tell a slope"

    def format(self, figure: float | None, *beside: float | None) -> str:
        return "+" * bool(figure and figure > 0) + format_number(figure, *beside)


def _is_rescaled(numbers: Floats, along: Floats) -> bool:
    """As other units or a logarithm are: the rows have the same order, with the same ties."""
    first, second = (np.unique(each, return_inverse=True)[1] for each in (numbers, along))
    return bool((first == second).all() or (first == second.max() - second).all())
