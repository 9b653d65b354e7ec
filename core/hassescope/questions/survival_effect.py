"""Whom does a treatment help to last longer?

The outcome is the time that a row lasts, up to a horizon that both arms were followed to (the
restricted mean). A censored row's time is made up from rows of its arm with a like risk. The
effect on that outcome is then found as any other.
"""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from hassescope.base.bits import Bools, Floats, Ints
from hassescope.base.errors import InputError
from hassescope.base.formatting import format_number
from hassescope.base.progress import Progress
from hassescope.model.settings import Settings
from hassescope.model.table import Table
from hassescope.model.target import Target
from hassescope.questions.arms import rows_of_both_arms
from hassescope.questions.effect import Effect
from hassescope.questions.events import followed_rows, read_events, read_times
from hassescope.questions.fitting import CrossFit, beats_chance
from hassescope.questions.lifetimes import Lifetimes, hazard_ratio, late_time
from hassescope.questions.median import percentiles
from hassescope.questions.question import Detail

_STILL_FOLLOWED = 10
"""One row in so many of each arm. Time that is gained after the horizon goes unseen."""
_MOST_STRATA = 5
_ROWS_A_STRATUM = 100


@dataclass(frozen=True, eq=False)
class SurvivalEffect(Effect):
    events: Bools = field(default_factory=lambda: np.empty(0, np.bool_))

    @classmethod
    def is_asked(cls, settings: Settings, is_numeric: bool) -> bool:
        return settings.event is not None and super().is_asked(settings, is_numeric)

    @classmethod
    def answering_rows(cls, table: Table, settings: Settings) -> tuple[Table, Settings]:
        return followed_rows(*rows_of_both_arms(table, settings))

    @classmethod
    def choose_target(cls, table: Table, settings: Settings) -> Target:
        return read_times(table, settings)

    @classmethod
    def read(cls, table: Table, target: Target, settings: Settings) -> Self:
        question = super().read(table, target, settings)
        events, _ = read_events(table, target, settings)
        lifetimes, arms = Lifetimes(target, events), question.arms
        horizon = min(late_time(lifetimes.curve(rows), _STILL_FOLLOWED) for rows in (arms, ~arms))
        if not (events & (target.values < horizon)).any():
            raise InputError("No row had the event while both arms were still followed.")
        return replace(question, events=events, horizon=horizon)

    def fitted(self, table: Table, progress: Progress) -> Self:
        _, remark = read_events(table, self.target, self.settings)
        lifetimes, lived = Lifetimes(self.target, self.events), np.zeros(len(table))
        strata = 2 * self._risks(table, lifetimes.martingale_residuals(), progress) + self.arms
        for each in np.unique(strata):
            lived[strata == each] = lifetimes.time_lived(strata == each, self.horizon or 0.0)
        fitted = Effect.fitted(replace(self, fits={"outcomes": lived}), table, progress)
        meaning = (
            f"The effect is how much longer a row lasts on average, counting {self.target} up to "
            f"{format_number(self.horizon)}, to which a tenth of each arm was followed."
        )
        fits = fitted.fits | {"outcomes": lived}
        return replace(self, fits=fits, remarks=(remark, meaning, *fitted.remarks))

    def _risks(self, table: Table, residuals: Floats, progress: Progress) -> Ints:
        """Each row's stratum, by the risk that the other columns give it."""
        target, arms = self.target, self.arms
        # Within each arm, or the treatment's own effect would count as risk.
        for rows in (arms, ~arms):
            residuals[rows] -= target.with_scores(residuals).mean(rows) or 0.0
        trees = CrossFit(table, self.adjusts_for(table), target, residuals, progress)
        risks = trees.predict(residuals, "Modelling the risk")
        count = min(min(target.size(arms), target.size(~arms)) // _ROWS_A_STRATUM, _MOST_STRATA)
        if not beats_chance(risks, residuals, target):
            count = 0
        return (count * percentiles(target.with_scores(risks))).astype(np.int64)

    @property
    def outcomes(self) -> dict[str, Target]:
        return {**super().outcomes, "the event": self.target.with_scores(self.events)}

    def details(self, mask: Bools) -> tuple[Detail, ...]:
        if not mask.any():
            return super().details(mask)
        rows = self.target.take(mask), self.events[mask], self.arms[mask]
        return (*super().details(mask), hazard_ratio(*rows, "hazard ratio, unadjusted"))

    @property
    def _outcome_name(self) -> str:
        return f"{self.target} up to {format_number(self.horizon)}"
