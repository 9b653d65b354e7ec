"""For whom does a treatment work, or do harm?

The score is the doubly robust one (AIPW): what a model of the outcome says of the row's effect,
corrected by the row's own residual over its chance of getting the arm that it got. Its mean in a
subgroup is the effect there, if either the model of the outcome or that of the chance is right.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from hassescope.base.bits import Bools, Floats
from hassescope.base.errors import InputError
from hassescope.base.formatting import counted, format_number
from hassescope.base.progress import Progress
from hassescope.model.settings import Settings
from hassescope.model.table import Table
from hassescope.model.target import (
    FEWEST_IN_AN_ARM,
    Target,
    class_labels,
    default_class,
    find_class,
)
from hassescope.questions.fitting import CrossFit, beats_chance
from hassescope.questions.intervals import Interval, Margins, student_interval
from hassescope.questions.offer import (
    CLASS,
    TARGET,
    Choice,
    Offer,
    columns_that,
    has_two_values,
    two_values,
)
from hassescope.questions.pictures import Arm, Effects, Forest
from hassescope.questions.question import Detail, Question
from hassescope.questions.two_values import marked_value

_TREATED = r"treat\w*|trt|test|active|drug|exposed|intervention|experiment\w*|variant|new|on|b"
_CONTROL = r"control\w*|ctrl|ctl|placebo|sham|untreated|unexposed|holdout|baseline|standard|usual"
_CONTROL += "|obs|observation|comparison|old|off"
_LEAST_CHANCE = 0.04
"""A row's chance of an arm counts as at least this part of that arm's share of all rows."""
_POOR_CHANCE = 0.1
_MANY_ROWS = 0.1


def _arms_to_offer(table: Table, settings: Settings) -> list[str | None]:
    values = two_values(table, settings.treatment)
    return [_default_arm(table, str(settings.treatment)), *values] if values else []


@dataclass(frozen=True, eq=False)
class Effect(Question):
    offer = Offer(
        "effect",
        "Whom does a treatment help?",
        "Finds groups in which a treatment, an offer or a change moves the outcome unusually.",
        "pensions",
        (
            TARGET._replace(label="Outcome", help="What the treatment is meant to change."),
            CLASS,
            Choice(
                "treatment",
                "Treatment",
                "A column of two values that says who was treated.",
                columns_that(has_two_values, "target"),
            ),
            Choice("treated", "Treated", "The value that marks the treated.", _arms_to_offer),
        ),
        ("Raises it most", "Raises it least"),
    )

    arms: Bools

    @classmethod
    def read(cls, table: Table, target: Target, settings: Settings) -> Self:
        column = str(settings.treatment)
        labels = class_labels(table, column)
        names = labels.categories.tolist()
        if len(names) == 1:
            raise InputError(
                f"The treatment {column!r} has one arm only, {names[0]!r}. "
                "An effect needs treated and untreated rows."
            )
        if len(names) > 2 and settings.treated is None:
            raise InputError(
                f"The treatment {column!r} has {len(names):,} values. Keep the rows of two arms, "
                "or give one value as 'treated' to compare it with all others."
            )
        treated = find_class(settings.treated or _default_arm(table, column), column, names)
        arms = np.asarray(labels == treated)
        return cls(target, settings.direction, arms, settings=settings.replace(treated=treated))

    def stand_ins(self, table: Table) -> dict[str, str]:
        return {
            name: f"The arms do not overlap at all in {name!r}, so it is taken for the treatment "
            "by another name, and left out. If it is something else, its effect cannot be told "
            "from the treatment's."
            for name in self.adjusts_for(table)
            if _tells_the_arm(table, name, self.arms)
        }

    def fitted(self, table: Table, progress: Progress) -> Self:
        target, arms = self.target, self.arms
        for name, rows in zip(self._arm_names, (arms, ~arms), strict=True):
            if (size := target.size(rows)) < FEWEST_IN_AN_ARM:
                raise InputError(
                    f"The arm {name} has only {counted(size, 'row')}. "
                    f"An effect needs {FEWEST_IN_AN_ARM} in each."
                )
        fit, outcomes = CrossFit(table, target, arms, progress), target.values.astype(float)
        chances = _calibrated(fit.predict(arms, "Modelling who is treated"), arms, target)
        without, given = fit.predict_in_each_arm(outcomes, arms, "Modelling the outcome")
        share = np.average(arms, weights=target.masses)
        own_chances = np.where(arms, chances, 1 - chances)
        own_chances = own_chances.clip(_LEAST_CHANCE * np.where(arms, share, 1 - share))
        corrections = np.where(arms, outcomes - given, without - outcomes) / own_chances
        remarks = tuple(self._remarks(chances, float(share)))
        return replace(self, fits={"effects": given - without + corrections}, remarks=remarks)

    def _remarks(self, chances: Floats, share: float) -> list[str]:
        treated, control = self._arm_names
        assignment = (
            "They also predict who was treated, so this does not look like a simple experiment."
            if np.ptp(chances)
            else "They do not predict who was treated, as in an experiment."
        )
        remarks = [
            f"The effect is that of {treated} against {control}, adjusted for the other columns. "
            f"{assignment} Leave out any that was measured after the treatment.",
            "Unless the treatment was assigned by lot, the table cannot show that it causes the "
            "difference: anything that is not in the table may decide both treatment and outcome.",
        ]
        is_poor = np.minimum(chances / share, (1 - chances) / (1 - share)) < _POOR_CHANCE
        if (poor := np.average(is_poor, weights=self.target.masses)) > _MANY_ROWS:
            remarks.append(
                f"The arms barely overlap: {poor:.0%} of the rows have hardly any like them in "
                "one of the arms. Their effect is a model's guess, and may be far off."
            )
        return remarks

    def adjusts_for(self, table: Table) -> list[str]:
        return table.features(self.target.column)

    @cached_property
    def scored(self) -> Target:
        return replace(self.target.with_scores(self.fits["effects"]), dose=self.arms)

    @property
    def outcomes(self) -> dict[str, Target]:
        return {**super().outcomes, "the treatment": self.target.with_scores(self.arms)}

    def estimate(self, mask: Bools) -> float | None:
        return self.scored.mean(mask) if self._has_both_arms(mask) else None

    def _interval(self, mask: Bools, margins: Margins) -> Interval | None:
        return student_interval(self.scored, mask, margins) if self._has_both_arms(mask) else None

    def _has_both_arms(self, mask: Bools) -> bool:
        sizes = self.target.size(mask & self.arms), self.target.size(mask & ~self.arms)
        return min(sizes) >= FEWEST_IN_AN_ARM

    @cached_property
    def has_lift(self) -> bool:
        return False

    def details(self, mask: Bools) -> tuple[Detail, ...]:
        arms = self._arm(mask & self.arms), self._arm(mask & ~self.arms)
        return tuple(
            Detail(name, arm.outcome, None, f"{arm.text} in {counted(arm.size, 'row')}")
            for name, arm in zip(("treated", "untreated"), arms, strict=True)
        )

    def picture(self, mask: Bools) -> Forest:
        inside, rest, overall = (
            Effects(
                self.estimate(rows),
                self.interval(rows),
                self._arm(rows & self.arms),
                self._arm(rows & ~self.arms),
            )
            for rows in (mask, ~mask, self.target.all_rows)
        )
        axis, is_share = f"Effect on {self.target}", not self.target.is_numeric
        return Forest(axis, is_share, *self._arm_names, inside, rest, overall)

    def _arm(self, rows: Bools) -> Arm:
        outcome = self.target.mean(rows)
        text = format_number(outcome, percent=not self.target.is_numeric)
        return Arm(self.target.size(rows), outcome, text)

    @property
    def _arm_names(self) -> tuple[str, str]:
        column, treated = self.settings.treatment, self.settings.treated
        return f"{column} = {treated}", f"{column} ≠ {treated}"

    @property
    def figure_name(self) -> str:
        return "effect"

    @property
    def subject(self) -> str:
        return f"{self._arm_names[0]} on {self.target}"

    @property
    def lacking(self) -> str:
        return f"one arm has fewer than the {FEWEST_IN_AN_ARM} rows that an effect needs"

    def format(self, figure: float | None, *beside: float | None) -> str:
        text = format_number(figure, *beside, percent=not self.target.is_numeric)
        return "+" * bool(figure and figure > 0) + text.replace("%", " points")

    def format_interval(self, interval: Interval | None) -> str:
        return super().format_interval(interval).replace(" points to", " to")


def _default_arm(table: Table, column: str) -> str:
    labels = class_labels(table, column)
    return marked_value(labels.categories.tolist(), _TREATED, _CONTROL) or default_class(labels)


def _tells_the_arm(table: Table, name: str, arms: Bools) -> bool:
    """As a second label does, or a dose that is 0 in one arm."""
    values = pd.factorize(table.frame[name], use_na_sentinel=False)[0]
    in_treated, in_control = (np.bincount(values, rows) > 0 for rows in (arms, ~arms))
    return min(in_treated.sum(), in_control.sum()) == 1 and not (in_treated & in_control).any()


def _calibrated(chances: Floats, arms: Bools, target: Target) -> Floats:
    """Trees that stop early are too timid, and in an experiment all that they find is noise."""
    from scipy.special import logit
    from sklearn.linear_model import LogisticRegression

    if not beats_chance(chances, arms, target):
        return np.full(len(arms), np.average(arms, weights=target.masses))
    odds = logit(chances.clip(1e-6, 1 - 1e-6))[:, None]
    model = LogisticRegression(solver="newton-cholesky", tol=1e-10).fit(odds, arms, target.masses)
    return np.asarray(model.predict_proba(odds)[:, 1])
