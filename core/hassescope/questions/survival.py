"""Who lasts unusually long or briefly, when some rows were not followed to their end?"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from hassescope.base.bits import Bools, Floats
from hassescope.base.formatting import format_number, round_numbers
from hassescope.model.settings import Settings
from hassescope.model.table import Table
from hassescope.model.target import Target
from hassescope.questions.events import EVENT, HAPPENED, followed_rows, read_events, read_times
from hassescope.questions.intervals import Interval, Margins
from hassescope.questions.lifetimes import Lifetimes, hazard_ratio, late_time, median_time
from hassescope.questions.offer import TARGET, Offer, columns_that, is_number
from hassescope.questions.pictures import AtRisk, Curve, Curves
from hassescope.questions.question import Detail, Question, against_rest
from hassescope.questions.units.errors import widened_for_units

_MOST_STEPS = 500


@dataclass(frozen=True, eq=False)
class Survival(Question):
    offer = Offer(
        "survival",
        "Who lasts longer?",
        "For a time until an event, such as a death or a cancellation, that some have not yet had.",
        "smokers",
        (
            TARGET._replace(
                label="Time",
                help="How long each row was followed.",
                options=columns_that(is_number),
            ),
            EVENT,
            HAPPENED,
        ),
        ("Longer", "Shorter"),
    )

    events: Bools

    @classmethod
    def answering_rows(cls, table: Table, settings: Settings) -> tuple[Table, Settings]:
        return followed_rows(table, settings)

    @classmethod
    def choose_target(cls, table: Table, settings: Settings) -> Target:
        return read_times(table, settings)

    @classmethod
    def read(cls, table: Table, target: Target, settings: Settings) -> Self:
        events, remark = read_events(table, target, settings)
        question = cls(target, settings.direction, events, settings=settings, remarks=(remark,))
        return replace(question, horizon=question._horizon())

    def _horizon(self) -> float | None:
        """If too few have the event for medians, survivors are counted at this time instead."""
        curve = self._lifetimes.curve(self.target.all_rows)
        # A group that lasts longer reaches its median only if all rows go well past theirs.
        if curve.shares[-1] <= (0.5 if self.direction == "low" else 0.2):
            return None
        return late_time(curve)

    def with_figures_for(self, masks: Sequence[Bools]) -> Self:
        """All groups are read at a time to which those with a short follow-up were followed."""
        lacking = [rows for mask in masks for rows in (mask, ~mask) if self._is_cut_short(rows)]
        if not lacking:
            return self
        curves = map(self._lifetimes.curve, (*lacking, self.target.all_rows))
        return replace(self, horizon=min(map(late_time, curves)))

    def _is_cut_short(self, mask: Bools) -> bool:
        """Whether they have no figure. A median that outlasts that of all rows is an answer."""
        if not mask.any() or self.estimate(mask) is not None:
            return False
        last = self.target.values[mask].max()
        return self.horizon is not None or bool(last < (self.overall or 0))

    @cached_property
    def _lifetimes(self) -> Lifetimes:
        return Lifetimes(self.target, self.events)

    @cached_property
    def scored(self) -> Target:
        return self.target.with_scores(-self._lifetimes.martingale_residuals())

    @property
    def outcomes(self) -> dict[str, Target]:
        return {"the time": self.target, "the event": self.target.with_scores(self.events)}

    @cached_property
    def exposure(self) -> Floats:
        """The events to expect in the row's time."""
        return np.asarray(self.scored.values + self.events)

    @property
    def scale(self) -> None:
        return None

    def against_expected(self, name: str, mask: Bools, shift: float) -> Detail:
        masses = self.target.masses_of(mask)
        due = float(masses @ self.exposure[mask]) * (1 - shift)
        ratio = float(masses @ self.events[mask]) / due if due > 0 else None
        return Detail(f"events over those {name}", ratio, None, format_number(ratio))

    def p_value(self, mask: Bools) -> float:
        return self._lifetimes.log_rank(mask if self.direction == "low" else ~mask)

    def estimate(self, mask: Bools) -> float | None:
        return self._figures(self._lifetimes.curve(mask))[0] if mask.any() else None

    def _interval(self, mask: Bools, margins: Margins) -> Interval | None:
        _, low, high = self._figures(self._lifetimes.curve(mask, margins))
        # Before any event the band has no width, which would claim too much.
        if low is None or high is None or (self.horizon is not None and low == 1):
            return None
        return low, high

    def is_beyond_rest(self, mask: Bools) -> bool | None:
        """A median that is not reached is longer than any that is."""
        if mask.all() or not mask.any():
            return None
        if (earlier := self.with_figures_for([mask])) is not self:
            return Question.is_beyond_rest(earlier, mask)
        if self.horizon is not None:
            return super().is_beyond_rest(mask)
        inside, rest = (
            np.inf if (t := self.estimate(rows)) is None else t for rows in (mask, ~mask)
        )
        return inside >= rest if self.direction == "high" else inside <= rest

    def _figures(self, curve: Curve) -> list[float | None]:
        """That of the curve, and of each edge of its band."""
        lines = (curve.shares, curve.low, curve.high)
        if self.horizon is None:
            return [median_time(curve.times, shares) for shares in lines]
        is_known = curve.times[-1] >= self.horizon or not curve.shares[-1]
        step = curve.times.searchsorted(self.horizon, "right") - 1
        return [float(shares[step]) if is_known else None for shares in lines]

    @cached_property
    def has_lift(self) -> bool:
        return True

    def details(self, mask: Bools) -> tuple[Detail, ...]:
        events = self.target.size(mask & self.events)
        details = [
            hazard_ratio(self.target, self.events, mask),
            Detail("events", events, None, f"{events:,}"),
        ]
        # Beside the list's figure, the usual one if that is later, or an earlier one if need be.
        usual = replace(self, horizon=self._horizon()).with_figures_for([mask])
        if usual.horizon not in (None, self.horizon):
            details.append(against_rest(usual.figure_name, usual.estimate, mask, usual.format))
        if self.horizon is not None:
            details.append(against_rest("median time", self._median, mask, _time))
        return tuple(details)

    def _median(self, mask: Bools) -> float | None:
        curve = self._lifetimes.curve(mask)
        return median_time(curve.times, curve.shares)

    def picture(self, mask: Bools) -> Curves:
        curves, times = [], round_numbers(0, float(self.target.values.max()), 6)
        for rows in (mask, ~mask):
            margins = widened_for_units(Margins(), self.scored, rows)
            curves.append(_thinned(self._lifetimes.curve(rows, margins)))
        inside, rest = (
            [self.target.size(rows & (self.target.values >= time)) for time in times]
            for rows in (mask, ~mask)
        )
        axis = f"Share without {self._event}{self.weighting}"
        return Curves(self.target.column, axis, curves[0], curves[1], AtRisk(times, inside, rest))

    @property
    def _event(self) -> str:
        return f"{self.settings.event} = {self.settings.positive}"

    @property
    def figure_name(self) -> str:
        if self.horizon is None:
            return "median time"
        return f"survival at {format_number(self.horizon)}"

    @property
    def scores_name(self) -> str:
        return "survival"

    @property
    def title(self) -> str:
        length = "long" if self.direction == "high" else "short"
        return f"Where is the time until {self._event} unusually {length}?"

    @property
    def lacking(self) -> str:
        if self.horizon is None:
            return f"too few had {self._event} to reach a median time"
        return f"none was followed up to {self.subject} = {format_number(self.horizon)}"

    def format(self, figure: float | None, *beside: float | None) -> str:
        if self.horizon is None:
            return _time(figure, *beside)
        return format_number(figure, *beside, percent=True)

    def _statement(self, figure: str) -> str:
        if self.horizon is None:
            return f"the median {self.subject} until {self._event} is {figure}"
        return f"{figure} last beyond {self.subject} = {format_number(self.horizon)}"


def _time(time: float | None, *beside: float | None) -> str:
    return "not reached" if time is None else format_number(time, *beside)


def _thinned(curve: Curve) -> Curve:
    kept = np.unique(np.linspace(0, len(curve.times) - 1, _MOST_STEPS).round().astype(np.int64))
    return Curve(*(each[kept] for each in curve))
