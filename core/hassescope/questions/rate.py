"""Where is a class unusually common?"""

from dataclasses import dataclass, field
from typing import Self

from hassescope.base.bits import Bools
from hassescope.base.formatting import format_number
from hassescope.model.settings import Settings
from hassescope.model.table import Table
from hassescope.model.target import Target
from hassescope.questions.intervals import Interval, Margins, wilson_interval
from hassescope.questions.question import Question


def without_surplus(rate: float, surplus: float) -> float:
    """To draw more of a class multiplies its odds alike in every group."""
    return rate if surplus == 1 else rate / (rate + (1 - rate) * surplus)


def ends_without_surplus(ends: Interval | None, surplus: float) -> Interval | None:
    return ends and (without_surplus(ends[0], surplus), without_surplus(ends[1], surplus))


@dataclass(frozen=True, eq=False)
class Rate(Question):
    surplus: float = field(default=1.0, kw_only=True)
    """How many times too often a sample has the class. Figures are those of the whole table."""

    @classmethod
    def read(cls, table: Table, target: Target, settings: Settings) -> Self:
        surplus = table.sampling.surplus(target.column, target.positive) if table.sampling else 1.0
        return cls(target, settings.direction, settings=settings, surplus=surplus)

    @classmethod
    def is_asked(cls, settings: Settings, is_numeric: bool) -> bool:
        return not is_numeric and super().is_asked(settings, is_numeric)

    def estimate(self, mask: Bools) -> float | None:
        rate = self.scored.mean(mask)
        return rate and without_surplus(rate, self.surplus)

    def _interval(self, mask: Bools, margins: Margins) -> Interval | None:
        return ends_without_surplus(wilson_interval(self.scored, mask, margins), self.surplus)

    @property
    def figure_name(self) -> str:
        return "rate"

    @property
    def title(self) -> str:
        unusual = "common" if self.direction == "high" else "rare"
        return f"Where is {self.subject} unusually {unusual}?"

    def format(self, figure: float | None, *beside: float | None) -> str:
        return format_number(figure, *beside, percent=True)

    def _statement(self, figure: str) -> str:
        return f"{figure} have {self.subject}"
