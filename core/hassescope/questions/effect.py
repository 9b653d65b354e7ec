"""For whom does a treatment work, or do harm?

The score is the doubly robust one (AIPW): what a model of the outcome says of the row's effect,
corrected by the row's own residual over its chance of getting the arm that it got. Its mean in a
subgroup is the effect there, if either the model of the outcome or that of the chance is right.

A row with hardly any like it in one of the arms has only a model's guess for a score. It is given
the mean of the others, and no part in any figure.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from hassescope.base.bits import Bools, Floats
from hassescope.base.errors import InputError, option
from hassescope.base.formatting import counted, format_number, listed, percent
from hassescope.base.progress import Progress
from hassescope.model.conditions import Condition
from hassescope.model.settings import Settings
from hassescope.model.table import Table
from hassescope.model.target import FEWEST_IN_AN_ARM, Target, class_labels, labelled_rows
from hassescope.questions.adjusting import Adjusted, Adjustment
from hassescope.questions.arms import CHOICES, rows_of_both_arms
from hassescope.questions.events import EVENT, HAPPENED
from hassescope.questions.fitting import beats_chance
from hassescope.questions.intervals import Interval, Margins, student_interval
from hassescope.questions.mediators import sounds_like_an_experiment, suspects
from hassescope.questions.offer import CLASS, RANGE, TARGET, Offer, is_number
from hassescope.questions.pictures import Arm, Effects, Forest
from hassescope.questions.question import Detail

_POOR_CHANCE = 0.1
"""A row lacks overlap if its chance of an arm is below this part of that arm's share."""
_DOUBT = 2.0
_ALIKE_Z = 2.0


def _events_to_offer(table: Table, settings: Settings) -> list[str | None]:
    """Only an outcome that could be a time can have one."""
    name = str(settings.target)
    is_time = name in table.columns and is_number(table, name) and table.frame[name].min() >= 0
    columns = EVENT.options(table, settings) if is_time or settings.event else []
    return columns if columns[1:] else []


@dataclass(frozen=True, eq=False)
class Effect(Adjusted):
    offer = Offer(
        "effect",
        "Whom does a treatment help?",
        "Finds groups in which a treatment, an offer or a change moves the outcome unusually.",
        "pensions",
        (
            TARGET._replace(label="Outcome", help="What the treatment is meant to change."),
            CLASS._replace(
                options=lambda table, asked: [] if asked.event else CLASS.options(table, asked)
            ),
            *CHOICES,
            EVENT._replace(
                label="Event, if it is a time",
                help="If the outcome is a time that some rows have not seen out, the column that "
                "says which had the event.",
                options=_events_to_offer,
                is_optional=True,
            ),
            HAPPENED,
            RANGE,
        ),
        ("Raises it most", "Lowers it most"),
    )

    arms: Bools

    has_other_arms: bool = field(default=False, kw_only=True)

    @classmethod
    def answering_rows(cls, table: Table, settings: Settings) -> tuple[Table, Settings]:
        table, settings = rows_of_both_arms(table, settings)
        return labelled_rows(table, settings.target), settings

    @classmethod
    def read(cls, table: Table, target: Target, settings: Settings) -> Self:
        column = str(settings.treatment)
        arms = np.asarray(class_labels(table, column) == settings.treated)
        # Categories outlast their rows, and two numbers alone would have been read as such.
        cells = table.frame[column]
        has_others = table.columns[column].is_quantity or len(cells.cat.categories) > 2
        return cls(target, settings.direction, arms, settings=settings, has_other_arms=has_others)

    @property
    def row_conditions(self) -> tuple[Condition, ...]:
        settings = self.settings
        column, treated, control = settings.treatment, settings.treated, settings.control
        if not (column and treated and control and self.has_other_arms):
            return super().row_conditions
        return (*super().row_conditions, Condition(column, "in", (treated, control)))

    def stand_ins(self, table: Table) -> dict[str, str]:
        names = self.adjusts_for(table)
        labels = {
            name: f"The arms do not overlap at all in {name!r}, so it is taken for the treatment "
            "by another name, and left out. If it is something else, its effect cannot be told "
            "from the treatment's."
            for name in names
            if _tells_the_arm(table, name, self.arms)
        }
        return labels | self._mediators(table, [name for name in names if name not in labels])

    def _mediators(self, table: Table, names: list[str]) -> dict[str, str]:
        """Those that plainly follow from the treatment. Where much hangs on a doubt, it asks."""
        found = suspects(table, names, self.target, self.arms)
        if not found or {*found.names} <= {*self.settings.given}:
            return {}
        which, earlier = listed(found.names), f"give it as {option('given')}"
        is_by_lot = sounds_like_an_experiment(self, self.arms, found.names)
        # Causes that cancel can look like a collider, but seldom where so much hangs on it.
        if found.are_colliders and not found.names[1:] and (is_by_lot or found.turn_the_answer):
            return {
                found.names[0]: f"{which} seems to follow from the treatment: it differs between "
                "the arms, while the columns that it goes with do not. To adjust for it would hide "
                f"the effect, so it is left out. If it came before the treatment, {earlier}."
            }
        if found.turn_the_answer and (is_by_lot or found.are_colliders):
            raise InputError(
                f"The arms are alike, as in an experiment, in all but {which}, and the effect "
                f"depends on whether that is adjusted for. If such a column was measured after the "
                f"treatment, leave it out with {option('ignore')}. If before, {earlier}."
            )
        return {}

    def fitted(self, table: Table, progress: Progress) -> Self:
        target, arms = self.target, self.arms
        for name, rows in zip(self._arm_names, (arms, ~arms), strict=True):
            if (size := target.size(rows)) < FEWEST_IN_AN_ARM:
                raise InputError(
                    f"The arm {name} has only {counted(size, 'row')}. "
                    f"An effect needs {FEWEST_IN_AN_ARM} in each."
                )
        outcomes = self._observed.values.astype(float)
        model = Adjustment(table, self, arms, outcomes, progress, "Modelling who is treated")
        chances, share = _chances(model, arms, target), np.average(arms, weights=target.masses)
        overlap = np.minimum(chances / share, (1 - chances) / (1 - share)) >= _POOR_CHANCE
        overlap &= ~model.is_alone
        if min(target.size(overlap & arms), target.size(overlap & ~arms)) < FEWEST_IN_AN_ARM:
            raise InputError(
                f"The arms barely overlap: the other columns tell {self.settings.treatment!r} so "
                "surely that hardly any row has others like it in both arms. Leave out any column "
                "that follows from the treatment."
            )
        common, left = 0.0, outcomes
        if np.ptp(chances) or model.groupings:
            # Otherwise the trees could credit the treatment with the level of a group that is
            # nearly all treated.
            pulls = (arms - chances) * target.row_masses * overlap
            pulls -= target.row_masses * pulls.sum() / target.size()
            guess = float(pulls @ model.within(outcomes) / (pulls @ model.within(arms)))
            common, left = model.take_out(outcomes, guess, "Modelling the outcome")
        without, given = model.trees.predict_in_each_arm(left, arms, "Modelling the outcome")
        own_chances = np.where(overlap, np.where(arms, chances, 1 - chances), 1.0)
        effects = (
            common + given - without + np.where(arms, left - given, without - left) / own_chances
        )
        effects[~overlap] = target.with_scores(effects).mean(overlap)
        fits = {"effects": effects, "overlap": 1.0 * overlap, **model.fits}
        remarks = self._remarks(bool(np.ptp(chances)), model.remark, target.size(~overlap))
        fitted = replace(self, fits=fits)
        return replace(fitted, remarks=(*fitted._doubt(table, outcomes), *remarks))

    def _doubt(self, table: Table, outcomes: Floats) -> list[str]:
        """Both answers, if it hangs on a few columns of which nothing tells when they arose."""
        observed = self.target.with_scores(outcomes)
        found = suspects(table, self.adjusts_for(table), observed, self.arms)
        if not (found and found.turn_the_answer) or {*found.names} <= {*self.settings.given}:
            return []
        plain = (observed.mean(self.arms) or 0.0) - (observed.mean(~self.arms) or 0.0)
        return [
            f"The answer hangs on {listed(found.names)}, taken to be from before the treatment. "
            f"The effect over all rows is then {self.format(self.overall, plain)}; if not, it is "
            f"about {self.format(plain, self.overall)}, and such a column must be left out."
        ]

    def _remarks(self, is_foreseen: bool, compared: str, lost: int) -> tuple[str, ...]:
        treated, control = self._arm_names
        assignment = (
            "They also predict who was treated, so this does not look like a simple experiment."
            if is_foreseen
            else "They do not predict who was treated, as in an experiment."
        )
        overlap = (
            f"The arms barely overlap in {counted(lost, 'row')} "
            f"({percent(lost / self.target.size())}): hardly any like them are in one of the arms. "
            "Their effect cannot be told, so they make no finding and are in no figure."
        )
        return (
            f"The effect is that of {treated} against {control}, adjusted for the other columns. "
            f"{assignment}{compared} Leave out any column that was measured after the treatment.",
            "Unless the treatment was assigned by lot, the table cannot show that it causes the "
            "difference: anything that is not in the table may decide both treatment and outcome.",
            *[overlap] * bool(lost),
        )

    @cached_property
    def _overlap(self) -> Bools:
        return self.fits["overlap"] > 0 if "overlap" in self.fits else self.target.all_rows

    @cached_property
    def _observed(self) -> Target:
        """The outcome whose means the arms differ in."""
        return replace(self.target, values=self.fits.get("outcomes", self.target.values))

    @cached_property
    def scored(self) -> Target:
        """Rows without overlap count for one arm, so that no rule can consist of them."""
        return replace(
            self.target.with_scores(self.fits["effects"]), dose=self.arms & self._overlap
        )

    @cached_property
    def exposure(self) -> Floats:
        return self._overlap.astype(np.float64)

    @property
    def outcomes(self) -> dict[str, Target]:
        return {**super().outcomes, "the treatment": self.target.with_scores(self.arms)}

    @property
    def unit_outcomes(self) -> dict[str, Target]:
        """Units may differ in their effects alone."""
        values, arms = self.target.values * 1.0, self.arms * 1.0
        gaps = (values - values.mean()) * (arms - arms.mean())
        return {**self.outcomes, "the effect": self.target.with_scores(gaps)}

    def estimate(self, mask: Bools) -> float | None:
        mask = mask & self._overlap
        return self.scored.mean(mask) if self._has_both_arms(mask) else None

    def _interval(self, mask: Bools, margins: Margins) -> Interval | None:
        if not self._has_both_arms(mask := mask & self._overlap):
            return None
        return student_interval(self.scored, mask, self._widened(mask, margins))

    def _has_both_arms(self, mask: Bools) -> bool:
        sizes = self.target.size(mask & self.arms), self.target.size(mask & ~self.arms)
        return min(sizes) >= FEWEST_IN_AN_ARM

    def details(self, mask: Bools) -> tuple[Detail, ...]:
        arms = self._arm(mask & self.arms), self._arm(mask & ~self.arms)
        details = [
            Detail(name, arm.outcome, None, f"{arm.text} in {counted(arm.size, 'row')}")
            for name, arm in zip(("treated", "untreated"), arms, strict=True)
        ]
        if lost := self.target.size(mask & ~self._overlap):
            text = f"{counted(lost, 'row')}, which the effect leaves out"
            details.append(Detail("without overlap", lost, None, text))
        return tuple(details)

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
        axis, is_share = f"Effect on {self._outcome_name}", not self.target.is_numeric
        return Forest(axis, is_share, *self._arm_names, inside, rest, overall)

    def _arm(self, rows: Bools) -> Arm:
        outcome = self._observed.mean(rows)
        text = format_number(outcome, percent=not self.target.is_numeric)
        return Arm(self.target.size(rows), outcome, text)

    @property
    def _arm_names(self) -> tuple[str, str]:
        column, treated = self.settings.treatment, self.settings.treated
        others = f"= {self.settings.control}" if self.settings.control else f"≠ {treated}"
        return f"{column} = {treated}", f"{column} {others}"

    @property
    def _outcome_name(self) -> str:
        return str(self.target)

    @property
    def figure_name(self) -> str:
        return "effect"

    @property
    def subject(self) -> str:
        return f"{self._arm_names[0]} on {self._outcome_name}"

    @property
    def title(self) -> str:
        if self.direction == "high":
            return super().title
        return (
            f"Where does {self._arm_names[0]} lower {self._outcome_name} most, or raise it least?"
        )

    @property
    def lacking(self) -> str:
        return f"one arm has fewer than the {FEWEST_IN_AN_ARM} comparable rows that an effect needs"

    def format(self, figure: float | None, *beside: float | None) -> str:
        text = format_number(figure, *beside, percent=not self.target.is_numeric)
        return "+" * bool(figure and figure > 0) + text.replace("%", " points")

    def format_interval(self, interval: Interval | None) -> str:
        return super().format_interval(interval).replace(" points to", " to")


def _tells_the_arm(table: Table, name: str, arms: Bools) -> bool:
    """As a second label does, or a dose that is 0 in one arm."""
    values = pd.factorize(table.frame[name], use_na_sentinel=False)[0]
    in_treated, in_control = (np.bincount(values, rows) > 0 for rows in (arms, ~arms))
    return min(in_treated.sum(), in_control.sum()) == 1 and not (in_treated & in_control).any()


def _chances(model: Adjustment, arms: Bools, target: Target) -> Floats:
    """Trees that stop early are too timid, and in an experiment all that they find is noise."""
    from scipy.special import logit
    from sklearn.linear_model import LogisticRegression

    is_foreseen = beats_chance(model.expected, arms, target)
    signs = [logit(model.expected.clip(1e-6, 1 - 1e-6))] if is_foreseen else []
    share = np.average(arms, weights=target.masses)
    signs += [
        logit(share + each.lean_of_others(arms, _DOUBT))
        for each in model.groupings.values()
        if each.likeness(arms) > _ALIKE_Z
    ]
    if not signs:
        return np.full(len(arms), share)
    odds = np.column_stack(signs)
    calibration = LogisticRegression(solver="newton-cholesky", tol=1e-10)
    return np.asarray(calibration.fit(odds, arms, target.masses).predict_proba(odds)[:, 1])
