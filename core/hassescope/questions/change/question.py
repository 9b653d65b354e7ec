"""What accounts for the change of a rate, a mean, a ratio or a total?

The figure of some rows is their *part* in the change. Their score is that part, less their share
of an even change: a group is a finding only if it changed otherwise than the rest.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from hassescope.base.bits import Bools, Floats, Ints
from hassescope.base.errors import InputError, option
from hassescope.base.formatting import format_number, listed
from hassescope.base.progress import Progress
from hassescope.model.change import GroupChange, Periods, group_change
from hassescope.model.conditions import Condition, select
from hassescope.model.settings import Settings
from hassescope.model.table import Table
from hassescope.model.target import Target, choose_target, labelled_rows, numbers_of, read_target
from hassescope.questions.change import periods
from hassescope.questions.change.cells import Cells, are_full, columns_of_cells
from hassescope.questions.change.offer import OFFER
from hassescope.questions.change.periods import Period
from hassescope.questions.change.remarks import (
    against_every_group,
    lengths_in_days,
    unequal_lengths,
)
from hassescope.questions.change.rows import Rows
from hassescope.questions.change.steps import Steps
from hassescope.questions.change.wording import Wording
from hassescope.questions.intervals import Z_95, Interval, Margins, student_reach
from hassescope.questions.pictures import Timeline
from hassescope.questions.question import Detail, Question
from hassescope.questions.ratio import Ratio, denominators
from hassescope.questions.units.finding import find_units
from hassescope.questions.units.unit import Unit, codes_of, joint_codes

_FEWEST_DAYS = 5
_A_SUM = "in a table of sums it is another sum, and describes no group"


@dataclass(frozen=True, eq=False)
class Change(Question):
    offer = OFFER
    has_lift = False

    sizes: Floats
    is_later: Bools
    times: Floats
    """Each row's date, or else its period's number; 0 or 1 if there is neither."""
    clock: str | None
    """The column of those dates."""
    periods: tuple[Period, Period]
    weights: Floats | None
    """For how many rows of a population, or of a sampled table, each stands in a total."""

    # How it is asked

    @classmethod
    def answering_rows(cls, table: Table, settings: Settings) -> tuple[Table, Settings]:
        if settings.given:
            raise InputError(
                f"A change cannot be asked with {option('given')}, which could hide its very "
                f"cause. Use {option('within')} to leave a group aside."
            )
        if settings.per and (settings.total or settings.target is None):
            raise InputError(f"{option('per')} needs a target, and cannot go with a total.")
        table, settings = periods.rows_of_both_periods(table, settings)
        for name in filter(None, (settings.target, settings.per)):
            table = labelled_rows(table, name)
        return table, settings

    @classmethod
    def choose_target(cls, table: Table, settings: Settings) -> Target:
        if settings.target is None:
            return cls.read_target(table, settings, None)
        is_summed = settings.per or settings.total
        return (Ratio.choose_target if is_summed else choose_target)(table, settings)

    @classmethod
    def read_target(cls, table: Table, settings: Settings, positive: str | None) -> Target:
        if settings.target is None:
            return Target(str(settings.period), None, np.ones(len(table)))
        return read_target(table, settings.target, positive)

    @classmethod
    def read(cls, table: Table, target: Target, settings: Settings) -> Self:
        column = str(settings.period)
        before, after = (
            periods.read_period(table, column, str(each))
            for each in (settings.before, settings.after)
        )
        is_later = select(table, after.conditions)
        sizes = denominators(table, target, settings) if settings.per else np.ones(len(table))
        for period, rows in ((before, ~is_later), (after, is_later)):
            if not sizes[rows].any():
                raise InputError(f"The period {period.name!r} has no rows to compare.")
        clock = periods.clock_of(table, column, is_later)
        axis = clock or column
        times = table.numbers(axis) if table.columns[axis].is_quantity else is_later.astype(float)
        weights = numbers_of(table, settings.weight, "weight") if settings.weight else None
        if table.sampling and (settings.total or settings.target is None):
            weights = (np.ones(len(table)) if weights is None else weights).astype(float)
            weights /= table.sampling.searched_share
        own = sizes, is_later, times, clock, (before, after), weights
        return cls(target, settings.direction, *own, settings=settings)

    def stand_ins(self, table: Table) -> dict[str, str]:
        return {
            name: f"{name!r} tells the period by itself, so it makes no rules."
            for name in table.features(self.target.column)
            if periods.gives_the_period_away(table, name, self.is_later)
        }

    def find_units(self, table: Table, settings: Settings) -> tuple[Table, tuple[Unit, ...]]:
        """The cells of a table of sums; or else the usual units, and the days of the periods."""
        target = self.target
        if settings.unit is None and self._may_be_sums:
            later = self.is_later
            unused = (name for name, column in table.columns.items() if column.left_out)
            others = [name for name in unused if periods.gives_the_period_away(table, name, later)]
            if names := columns_of_cells(table, self.rows, [*self.columns, *others]):
                sums = [name for name in table.features(target.column) if name not in names]
                if varying := [name for name in sums if table.frame[name].nunique() > 1]:
                    notice = f"No rule names {listed(varying)}: {_A_SUM}."
                    table = replace(table, notices=(*table.notices, notice))
                return table.leaving_out(sums, _A_SUM), (Unit(tuple(names)),)
        table, units = find_units(table, self.unit_outcomes, settings.replace(target=target.column))
        if settings.unit is not None:
            return table, units
        # Days differ by chance. But a drift over weeks is the very change, so there are no spells.
        dated = [Unit(each.columns, min(each.days, 1.0)) for each in units if each.days][:1]
        days = (len(np.unique(np.floor(self.times[self.is_later == each]))) for each in (0, 1))
        if self.clock and min(days) >= _FEWEST_DAYS:
            dated = [Unit((self.clock,), 1.0)]
        return table, (*(each for each in units if not each.days), *dated)

    @property
    def _may_be_sums(self) -> bool:
        target = self.target
        is_plain = target.is_numeric and target.masses is None
        return bool(self.settings.target and is_plain and target.values.any())

    @property
    def unit_outcomes(self) -> dict[str, Target]:
        """The rows of one customer may also be alike in falling into the same period."""
        left = self.rows.departures(1.0) * np.where(self.is_later, *self._period_sizes[::-1])
        left *= np.where(self.is_later, 1, -1) / np.sqrt(self.sizes + 1e-6)
        alike: dict[str, Bools | Floats] = {"the level": left, "the period": self.is_later}
        return {name: self.target.with_scores(each) for name, each in alike.items() if each.any()}

    @property
    def outcomes(self) -> dict[str, Target]:
        return super().outcomes if self.settings.target and not self.has_cells else {}

    def fitted(self, table: Table, progress: Progress) -> Self:
        if self.is_later.all() or not self.is_later.any():
            raise InputError("One of the periods has no rows.")
        fits, target = dict[str, Floats](), self.target
        if target.units is not None and not (unit := self.units[0]).days:
            names, numbers = table.features(target.column), target.units[:, 0]
            is_by_cell = {*names} <= {*unit.columns} and not unit.are_copies
            if is_by_cell and self._may_be_sums and are_full(numbers, self.rows):
                fits["cells"] = numbers.astype(float)
            else:
                series = joint_codes([numbers, *(codes_of(table, name) for name in names)])
                fits["series"] = series.astype(float)
        metric = self.wording.metric
        remarks = [] if self.is_total else against_every_group(self.rows, table, metric)
        return replace(self, fits=fits, remarks=tuple(remarks))

    @property
    def row_conditions(self) -> tuple[Condition, ...]:
        return (*super().row_conditions, *periods.around(*self.periods))

    # The sums

    @property
    def is_total(self) -> bool:
        return self.settings.total or self.settings.target is None

    @property
    def has_cells(self) -> bool:
        return "cells" in self.fits

    @cached_property
    def cell_numbers(self) -> Ints:
        return self.fits["cells"].astype(np.int64)

    @cached_property
    def rows(self) -> Rows:
        series = self.fits["series"].astype(np.int64) if "series" in self.fits else None
        ways, days = self.target.units, None
        if ways is not None and any(dated := [each.days > 0 for each in self.units]):
            days = ways[:, dated.index(True)]
            ways = None if all(dated) else ways[:, np.logical_not(dated)]
        target = replace(self.target, weights=self.weights, units=ways)
        return Rows(target, self.sizes, self.is_later, series, days)

    @cached_property
    def whole(self) -> Periods:
        return self.rows.sums()

    @property
    def _period_sizes(self) -> tuple[float, float]:
        return self.whole.before.size, self.whole.after.size

    def change_in(self, mask: Bools) -> GroupChange:
        return group_change(self.rows.sums(mask), self.whole, self.is_total)

    @cached_property
    def _parts(self) -> Floats:
        """Of each row, if it stood for one."""
        signs, amounts = np.where(self.is_later, 1.0, -1.0), self.rows.amounts
        if self.is_total:
            return signs * amounts
        usual = sum(each.amount for each in self.whole) / sum(self._period_sizes)
        sizes = np.where(self.is_later, *self._period_sizes[::-1])
        return np.asarray(signs * (amounts - usual * self.sizes) / sizes)

    # What is searched

    @cached_property
    def scored(self) -> Target:
        """The way of the change is the one that is sought, whatever the settings' direction."""
        sign = math.copysign(1, self.overall or 1.0) * (1 if self.direction == "high" else -1)
        rows = self.rows
        scores = rows.growths() if self.is_total else rows.departures(1.0)
        return self.target.with_scores(scores * sign * rows.masses.sum())

    # What is shown

    def estimate(self, mask: Bools) -> float | None:
        return float((self.rows.masses * mask) @ self._parts) if mask.any() else None

    def interval(self, mask: Bools, margins: Margins = Margins()) -> Interval | None:  # noqa: B008
        return self._interval(mask, margins)  # Its errors allow for the units already.

    def _interval(self, mask: Bools, margins: Margins) -> Interval | None:
        if (part := self.estimate(mask)) is None:
            return None
        errors = self._errors(mask)
        below, above = (max(student_reach(z, n) * error for error, n in errors) for z in margins)
        return part - below, part + above

    def _errors(self, mask: Bools) -> list[tuple[float, float]]:
        """Standard errors of a part with their degrees of freedom: among rows, and among units."""
        if self.has_cells:
            return [(self.all_cells.error(mask, [mask]), math.inf)]
        return self.rows.errors(self._parts, mask, self.is_total)

    @cached_property
    def all_cells(self) -> Cells:
        sizes = None if self.is_total else self.sizes
        return Cells(self.cell_numbers, self.is_later, self.rows.amounts, sizes)

    def is_more_than_chance(self, causes: Sequence[Bools] = ()) -> bool:
        """Whether the whole change is, at the level of 5%."""
        rows = self.target.all_rows
        if self.has_cells:
            return abs(self.overall or 0.0) > Z_95 * self.all_cells.error(rows, causes)
        low, high = self.interval(rows) or (0.0, 0.0)
        return low > 0 or high < 0

    def steps_to_hold_out(self) -> Bools:
        """Of a table of sums, every second row of each cell: a cause may be a single cell."""
        order = np.argsort(self.times, kind="stable")
        series = 2 * self.cell_numbers + self.is_later
        places = pd.Series(order).groupby(series[order]).cumcount()
        held = np.empty(len(order), np.bool_)
        held[order] = places.to_numpy() % 2 == 1
        if held[self.is_later].mean() < 1 / 4 or held[~self.is_later].mean() < 1 / 4:
            raise InputError("A table of sums needs several rows for each cell in each period.")
        return held

    def details(self, mask: Bools) -> tuple[Detail, ...]:
        if not mask.any():
            return ()
        own, wording = self.change_in(mask), self.wording
        levels = zip(wording.period_names, (own.before, own.after), strict=True)
        return (
            *(Detail(name, value, None, wording.format_level(value)) for name, value in levels),
            Detail("mix", own.mix, None, self.format(own.mix)),
            Detail("rate", own.rate, None, self.format(own.rate)),
        )

    def picture(self, mask: Bools) -> Timeline:
        return Steps(self.times, self.rows, self.clock is not None).timeline(mask, self.wording)

    # Its wording

    @cached_property
    def wording(self) -> Wording:
        return Wording(self.settings, self.target, self.is_total, self.periods)

    @property
    def figure_name(self) -> str:
        return "part"

    @property
    def subject(self) -> str:
        return f"the change in {self.wording.metric}"

    @property
    def title(self) -> str:
        return f"Why did {self.wording.metric} change {self.wording.span}?"

    @property
    def notices(self) -> tuple[str, ...]:
        """Its remarks are part of the answer."""
        usual = (each for each in super().notices if each not in self.remarks)
        if not self.is_total:
            return (*usual,)
        if self.clock:
            noun, lengths = "day", lengths_in_days(self.periods, self.times, self.is_later)
        else:
            sides = (~self.is_later, self.is_later)
            noun, lengths = "step", [self._steps_in(each) for each in sides]
        return (*usual, *unequal_lengths(self.rows, lengths, noun, self.wording.metric))

    def _steps_in(self, period: Bools) -> int:
        if self.has_cells:
            return int(np.bincount(self.cell_numbers[period]).max())
        return len(np.unique(self.times[period]))

    def format(self, figure: float | None, *beside: float | None) -> str:
        if figure is None:
            return "–"
        if abs(figure) < 1e-9 * max(abs(each.figure(self.is_total) or 0) for each in self.whole):
            figure = 0.0
        if self.wording.is_share:
            digits = 1 + sum(abs(self.overall or 0.0) < each for each in (0.05, 0.002))
            return f"{figure * 100:+z.{digits}f} points".replace("-", "−")
        return "+" * bool(figure > 0) + format_number(figure)

    def format_interval(self, interval: Interval | None) -> str:
        return super().format_interval(interval).replace(" points to", " to")

    def _statement(self, figure: str) -> str:
        return f"the part in the change is {figure}"
