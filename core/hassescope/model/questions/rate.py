"""Where is a class unusually common?"""

import math
from dataclasses import dataclass

from hassescope.base.bits import Bools
from hassescope.base.formatting import format_number
from hassescope.model.questions.question import Interval, Question, Reach
from hassescope.model.settings import Settings


@dataclass(frozen=True, eq=False)
class Rate(Question):
    @classmethod
    def is_asked(cls, settings: Settings, is_numeric: bool) -> bool:
        return not is_numeric

    def estimate(self, mask: Bools) -> float | None:
        return self.scored.mean(mask)

    def interval(self, mask: Bools, reach: Reach = Reach()) -> Interval | None:  # noqa: B008
        """Wilson's score interval, which holds up for few rows and for rates near 0 or 1."""
        if (rate := self.estimate(mask)) is None:
            return None
        rows = self.scored.effective_size(mask)
        low, high = _wilson(rate, rows, -reach.below), _wilson(rate, rows, reach.above)
        return low if rate > 0 else 0.0, high if rate < 1 else 1.0

    @property
    def figure_name(self) -> str:
        return "rate"

    @property
    def title(self) -> str:
        unusual = "common" if self.direction == "high" else "rare"
        return f"Where is {self.subject} unusually {unusual}?"

    def format(self, figure: float | None, *beside: float | None) -> str:
        return format_number(figure, *beside, percent=True)

    def statement(self, figure: str) -> str:
        return f"{figure} have {self.subject}"


def _wilson(rate: float, rows: float, z: float) -> float:
    spread = math.sqrt(max(rows * rate * (1 - rate), 0.0) + z * z / 4)
    return (rows * rate + z * z / 2 + z * spread) / (rows + z * z)
