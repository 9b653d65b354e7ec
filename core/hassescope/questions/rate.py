"""Where is a class unusually common?"""

from dataclasses import dataclass

from hassescope.base.bits import Bools
from hassescope.base.formatting import format_number
from hassescope.model.settings import Settings
from hassescope.questions.intervals import Interval, Margins, wilson_interval
from hassescope.questions.question import Question


@dataclass(frozen=True, eq=False)
class Rate(Question):
    @classmethod
    def is_asked(cls, settings: Settings, is_numeric: bool) -> bool:
        return not is_numeric and super().is_asked(settings, is_numeric)

    def estimate(self, mask: Bools) -> float | None:
        return self.scored.mean(mask)

    def _interval(self, mask: Bools, margins: Margins) -> Interval | None:
        return wilson_interval(self.scored, mask, margins)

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
