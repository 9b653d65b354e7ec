"""What the metric of a change and its two periods are called."""

import re
from typing import NamedTuple

from hassescope.base.formatting import format_number
from hassescope.model.settings import Settings
from hassescope.model.target import Target
from hassescope.questions.change.periods import Period


class Wording(NamedTuple):
    settings: Settings
    target: Target
    is_total: bool
    periods: tuple[Period, Period]

    @property
    def period_names(self) -> tuple[str, str]:
        """A mere code is said with its column, as in "week 12"."""
        before, after = (each.words for each in self.periods)
        if re.fullmatch(r"-?\d{1,3}|true|false|yes|no|\w", after):
            return f"{self.settings.period} {before}", f"{self.settings.period} {after}"
        return before, after

    @property
    def is_share(self) -> bool:
        return not (self.target.is_numeric or self.is_total or self.settings.per)

    @property
    def level_name(self) -> str:
        if self.is_total:
            return "total" if self.settings.target and self.target.is_numeric else "number"
        return "ratio" if self.settings.per else "mean" if self.target.is_numeric else "rate"

    @property
    def size_name(self) -> str:
        return self.settings.per or "the rows"

    @property
    def metric(self) -> str:
        if self.settings.target is None:
            return "the number of rows"
        if self.settings.per:
            return f"{self.target} per {self.settings.per}"
        if self.target.is_numeric:
            return f"the {self.level_name} {self.target}"
        return f"the {self.level_name} of {'rows with ' * self.is_total}{self.target}"

    @property
    def span(self) -> str:
        before, after = self.period_names
        if (before, after) == ("before", "after"):
            return "between the two periods"
        return f"from {before} to {after}"

    def format_level(self, level: float | None, *beside: float | None) -> str:
        return format_number(level, *beside, percent=self.is_share)
