"""Any question, once some columns or rules are given: where is it unusual beyond those?

A row's score is that of the question itself, less what the given things lead one to expect. A
group's figure is standardised likewise: what it has against what was expected of it, carried over
to the level of all rows.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import NormalDist
from typing import Self

import numpy as np
import pandas as pd

from hassescope.base.bits import Bools, Ints
from hassescope.base.errors import InputError
from hassescope.base.progress import Progress
from hassescope.model.conditions import Condition, describe
from hassescope.model.table import Table
from hassescope.model.target import Target, row_arrays
from hassescope.questions.expecting import expected
from hassescope.questions.intervals import Interval, Margins
from hassescope.questions.offer import Offer
from hassescope.questions.pictures import Forest, Picture
from hassescope.questions.question import Detail, Question, against_rest
from hassescope.questions.scope import Given
from hassescope.questions.units.errors import z_of_gap
from hassescope.questions.units.unit import joint_codes

_SHIFT = "given"
"""Among the fits: how far each row's score is expected to lie from the mean."""
_NOTHING_LEFT = 1e-5
_LEAST_FACTORS = (1e-3, 0.05)
"""Of the usual amount, what a row without any and one with some is expected to have at least."""


@dataclass(frozen=True, eq=False)
class Allowing(Question):
    asked: Question
    answers: Ints
    """Tells apart the rows that differ in the arrays of `asked`, for when they are dealt out."""

    @classmethod
    def of(cls, asked: Question, given: tuple[Given, ...]) -> Self:
        codes = [pd.factorize(each)[0] for each in row_arrays(asked).values()]
        return cls(
            asked.target,
            asked.direction,
            asked,
            joint_codes([np.zeros(len(asked.target.values), np.int64), *codes]),
            settings=asked.settings,
            remarks=asked.remarks,
            fits=asked.fits,
            horizon=asked.horizon,
            units=asked.units,
            within=asked.within,
            given=given,
        )

    @cached_property
    def plain(self) -> Question:
        fits = {name: each for name, each in self.fits.items() if name != _SHIFT}
        return replace(self.asked, target=self.target, fits=fits, horizon=self.horizon)

    def take(self, rows: Bools | Ints) -> Self:
        return replace(super().take(rows), asked=self.asked.take(rows))

    def fitted(self, table: Table, progress: Progress) -> Self:
        plain = self.plain.fitted(table, progress)
        progress(f"Allowing for {self._names}", None)
        scored, exposure = plain.scored, plain.exposure
        rows, shifts = exposure > 0, np.zeros(len(table))
        if scored.varies:
            excess = (scored.values - (scored.mean(scored.all_rows) or 0.0))[rows] / exposure[rows]
            masses = scored.masses_of(rows) * exposure[rows]
            values = scored.take(rows).with_scores(excess)
            shifts[rows] = exposure[rows] * expected(table.take(rows), self.given, values, masses)
            left = scored.with_scores(scored.values - shifts).standard_deviation(scored.all_rows)
            if left < _NOTHING_LEFT * scored.standard_deviation(scored.all_rows):
                raise InputError(
                    f"Given {self._names}, nothing of {plain.scores_name} is left to explain."
                )
        return self.of(replace(plain, fits=plain.fits | {_SHIFT: shifts}), self.given)

    @cached_property
    def scored(self) -> Target:
        scored, shifts = self.plain.scored, self.fits[_SHIFT]
        if scored.noise is None or scored.weights is None:
            return scored.with_scores(scored.values - shifts)
        # Events keep their own test: the denominator becomes the amount to expect.
        factors = 1 + shifts / (scored.mean(scored.all_rows) or 1.0)
        least = np.where(self.target.values > 0, _LEAST_FACTORS[1], _LEAST_FACTORS[0])
        factors = np.where(factors > _LEAST_FACTORS[0], factors, least)
        weights = scored.weights * factors
        return replace(
            scored.with_scores(scored.values / factors),
            weights=weights / np.average(weights, weights=scored.counts),
            noise=scored.noise / factors,
        )

    def p_value(self, mask: Bools) -> float | None:
        if self.scored.noise is None or self.plain.p_value(mask) is None:
            return None
        return NormalDist().cdf(-z_of_gap(self.scored, self.direction, mask, ~mask))

    # The figure

    def estimate(self, mask: Bools) -> float | None:
        level = self.plain.estimate(mask)
        return None if level is None else self._adjusted(level, self._shift(mask))

    def _interval(self, mask: Bools, margins: Margins) -> Interval | None:
        """What the given things account for is no noise."""
        plain = self.plain
        if plain.scale is None:
            return plain.interval(mask, margins)
        if plain.scale == "difference" and mask.any():
            left, whole = (each.standard_deviation(mask) for each in (self.scored, plain.scored))
            margins = Margins(*(each * left / whole for each in margins)) if whole else margins
        if (ends := plain._interval(mask, margins)) is None:
            return None
        shift = self._shift(mask)
        return self._adjusted(ends[0], shift), self._adjusted(ends[1], shift)

    def _shift(self, mask: Bools) -> float:
        """How far these rows are expected to lie from all rows."""
        masses = self.plain.scored.masses_of(mask)
        exposure = masses @ self.plain.exposure[mask]
        return float(masses @ self.fits[_SHIFT][mask] / exposure) if exposure else 0.0

    def _adjusted(self, level: float, shift: float) -> float:
        overall = self.overall or 0.0
        due = overall + shift
        match self.plain.scale:
            case "difference":
                return level - shift
            case "factor":
                return level * overall / due if due > 1e-9 * overall else overall
            case "odds" if 1e-9 < due < 1 - 1e-9:
                pro, con = level * overall / due, (1 - level) * (1 - overall) / (1 - due)
                return pro / (pro + con)
            case "odds":
                return min(max(level - shift, 0.0), 1.0)
        return level

    @cached_property
    def overall(self) -> float | None:
        return self.plain.overall

    def is_beyond_rest(self, mask: Bools) -> bool | None:
        if self.plain.scale:
            return super().is_beyond_rest(mask)
        return self._is_beyond(self.scored.mean(mask), self.scored.mean(~mask))

    def details(self, mask: Bools) -> tuple[Detail, ...]:
        plain, name = self.plain, f"expected from {self._names}"
        if not mask.any():
            return plain.details(mask)
        if plain.scale is None:
            return (*plain.details(mask), plain.against_expected(name, mask, self._shift(mask)))
        due = (self.overall or 0.0) + self._shift(mask)
        return (
            against_rest(f"{plain.figure_name} as it is", plain.estimate, mask, self.format),
            Detail(name, due, None, self.format(due)),
            *plain.details(mask),
        )

    def picture(self, mask: Bools) -> Picture | None:
        if not isinstance(picture := self.plain.picture(mask), Forest):
            return picture
        inside, rest = (
            line._replace(effect=self.estimate(rows), interval=self.interval(rows))
            for line, rows in ((picture.inside, mask), (picture.rest, ~mask))
        )
        return picture._replace(
            axis=f"{picture.axis}, given {self._names}", inside=inside, rest=rest
        )

    # Its wording

    @property
    def _names(self) -> str:
        names = [each if isinstance(each, str) else f"“{describe(each)}”" for each in self.given]
        return " and ".join(filter(None, (", ".join(names[:-1]), names[-1])))

    @property
    def figure_name(self) -> str:
        name = self.plain.figure_name
        return f"adjusted {name.removeprefix('adjusted ')}" if self.plain.scale else name

    @property
    def title(self) -> str:
        return f"{self.plain.title.removesuffix('?')}, given {self._names}?"

    @property
    def notices(self) -> tuple[str, ...]:
        how = (
            f"The {self.figure_name} sets what a group has against what is expected of it from "
            "that, and carries the gap over to the level of all rows."
            if self.plain.scale
            else f"The {self.figure_name} is shown as it is, with what was expected beside it."
        )
        allowed = f"Rules are found and tested beyond what is expected from {self._names}."
        return (*self.plain.notices, f"{allowed} {how}")

    def _statement(self, figure: str) -> str:
        said = self.plain._statement(figure)
        return f"{said} (adjusted for {self._names})" if self.plain.scale else said

    # The rest is the question's own.

    @property
    def offer(self) -> Offer:  # type: ignore[override]
        return self.asked.offer

    def with_figures_for(self, masks: Sequence[Bools]) -> Self:
        return replace(self, horizon=self.plain.with_figures_for(masks).horizon)

    def adjusts_for(self, table: Table) -> list[str]:
        return self.plain.adjusts_for(table)

    @property
    def row_conditions(self) -> tuple[Condition, ...]:
        return self.plain.row_conditions

    @property
    def outcomes(self) -> dict[str, Target]:
        return self.plain.outcomes

    @cached_property
    def has_lift(self) -> bool:
        return self.plain.has_lift and self.plain.scale is not None

    def covered(self, mask: Bools) -> float | None:
        return self.plain.covered(mask)

    @property
    def subject(self) -> str:
        return self.plain.subject

    @property
    def scores_name(self) -> str:
        return f"{self.plain.scores_name} beyond {self._names}"

    @property
    def positives_name(self) -> str:
        return self.plain.positives_name

    @property
    def lacking(self) -> str:
        return self.plain.lacking

    def format(self, figure: float | None, *beside: float | None) -> str:
        return self.plain.format(figure, *beside)

    def format_interval(self, interval: Interval | None) -> str:
        return self.plain.format_interval(interval)
