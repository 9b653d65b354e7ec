"""Who lasts unusually long or briefly, when some rows were not followed to their end?"""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from hassescope.base.bits import Bools
from hassescope.base.errors import InputError
from hassescope.base.formatting import format_number
from hassescope.model.conditions import format_value
from hassescope.model.settings import Settings
from hassescope.model.table import Table
from hassescope.model.target import Target, class_labels, find_class, loosely, numbers_of
from hassescope.questions.intervals import Interval, Margins
from hassescope.questions.lifetimes import Lifetimes, median_time
from hassescope.questions.offer import (
    TARGET,
    Choice,
    Offer,
    columns_that,
    has_two_values,
    is_number,
    two_values,
)
from hassescope.questions.pictures import Curve, Curves
from hassescope.questions.question import Detail, Question, against_rest
from hassescope.questions.two_values import marked_value

_ENDED = (
    r"event|dead|died|death|deceased|fail\w*|relaps\w*|recur\w*|progress\w*|churn\w*|cancel\w*"
    r"|left|observed|uncensored|default\w*"
)
_CENSORED = r"censor\w*|alive|living|surviv\w*|active|ongoing|running|stayed|retained|\w*free"
_NAMED_FOR_CENSORING = re.compile(r"(is|right)?[ _.]?(censored|cnsr|alive|survived|active)", re.I)
_MOST_STEPS = 500
_FOLLOWED = 0.75
"""A share of survivors is given at a time by which at most this part of the rows has left."""


def _events_to_offer(table: Table, settings: Settings) -> list[str | None]:
    values = two_values(table, settings.event)
    return [_default_event(str(settings.event), values), *values] if values else []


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
            Choice(
                "event",
                "Event",
                "A column of two values that says whether the time ended with the event.",
                columns_that(has_two_values, "target"),
            ),
            Choice("positive", "It happened", "The value that marks the event.", _events_to_offer),
        ),
        ("Longer", "Shorter"),
    )

    events: Bools

    @classmethod
    def choose_target(cls, table: Table, settings: Settings) -> Target:
        column = str(settings.target)
        return Target(column, None, numbers_of(table, column, "time"))

    @classmethod
    def read(cls, table: Table, target: Target, settings: Settings) -> Self:
        if (least := float(target.values.min())) < 0:
            raise InputError(
                f"The time {target.column!r} holds a negative value, {format_value(least)}."
            )
        column = str(settings.event)
        labels = class_labels(table, column)
        event = _event_value(column, labels.categories.tolist(), settings.positive)
        events = np.asarray(labels == event)
        remark = (
            f"The event is {column} = {event}, which {target.size(events):,} of "
            f"{target.size():,} rows had. Any others are censored: they lasted at least their time."
        )
        settings = settings.replace(positive=event)
        question = cls(target, settings.direction, events, settings=settings, remarks=(remark,))
        return replace(question, horizon=question._horizon())

    def _horizon(self) -> float | None:
        """If too few have the event for medians, survivors are counted at this time instead."""
        curve = self._lifetimes.curve(self.target.all_rows)
        # A group that lasts longer reaches its median only if all rows go well past theirs.
        if curve.shares[-1] <= (0.5 if self.direction == "low" else 0.2):
            return None
        return float(curve.times[curve.at_risk >= (1 - _FOLLOWED) * curve.at_risk[0]][-1])

    @cached_property
    def _lifetimes(self) -> Lifetimes:
        return Lifetimes(self.target, self.events)

    @cached_property
    def scored(self) -> Target:
        return self.target.with_scores(-self._lifetimes.martingale_residuals())

    @property
    def outcomes(self) -> dict[str, Target]:
        return {"the time": self.target, "the event": self.target.with_scores(self.events)}

    def estimate(self, mask: Bools) -> float | None:
        return self._figures(self._lifetimes.curve(mask))[0] if mask.any() else None

    def _interval(self, mask: Bools, margins: Margins) -> Interval | None:
        _, low, high = self._figures(self._lifetimes.curve(mask, margins))
        # Before any event the band has no width, which would claim too much.
        return None if low is None or high is None or (self.horizon and low == 1) else (low, high)

    def is_beyond_rest(self, mask: Bools) -> bool | None:
        """A median that is not reached is longer than any that is."""
        if self.horizon is not None or mask.all() or not mask.any():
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
        ratio, interval = self._lifetimes.hazard_ratio(mask) or (None, None)
        text = format_number(ratio)
        if interval:
            text += f" ({format_number(interval[0])} to {format_number(interval[1])})"
        events = self.target.size(mask & self.events)
        details = [
            Detail("hazard ratio", ratio, interval, text),
            Detail("events", events, None, f"{events:,}"),
        ]
        if self.horizon is not None:
            details.append(against_rest("median time", self._median, mask, _time))
        return tuple(details)

    def _median(self, mask: Bools) -> float | None:
        curve = self._lifetimes.curve(mask)
        return median_time(curve.times, curve.shares)

    def picture(self, mask: Bools) -> Curves:
        inside, rest = (_thinned(self._lifetimes.curve(rows)) for rows in (mask, ~mask))
        return Curves(self.target.column, f"Share without {self._event}", inside, rest)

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


def _event_value(column: str, values: list[str], named: str | None) -> str:
    shown = ", ".join(map(repr, values[:5])) + ", …" * (len(values) > 5)
    if named is not None:
        return find_class(named, column, values)
    if len(values) > 2:
        raise InputError(
            f"The event {column!r} has {len(values):,} values ({shown}), but needs two: the event "
            "and censored. Or give the event as 'positive', and all others count as censored."
        )
    if (event := _default_event(column, values)) is not None:
        return event
    if len(values) == 1:
        raise InputError(f"The event {column!r} is {shown} in every row, so no row had the event.")
    raise InputError(f"Which value of {column!r} ({shown}) is the event? Give it as 'positive'.")


def _default_event(column: str, values: list[str]) -> str | None:
    if _NAMED_FOR_CENSORING.fullmatch(column) and {*map(loosely, values)} <= {"yes", "no"}:
        return next((each for each in values if loosely(each) == "no"), None)
    return marked_value(values, _ENDED, _CENSORED)


def _thinned(curve: Curve) -> Curve:
    kept = np.unique(np.linspace(0, len(curve.times) - 1, _MOST_STEPS).round().astype(np.int64))
    return Curve(*(each[kept] for each in curve))
