"""Where is a number unusually high on average?"""

from dataclasses import dataclass

import numpy as np

from hassescope.base.bits import Bools
from hassescope.model.questions.intervals import Interval, Reach, student_interval
from hassescope.model.questions.question import Question
from hassescope.model.settings import Settings

_FEW_VALUES = 10


@dataclass(frozen=True, eq=False)
class Mean(Question):
    @classmethod
    def is_asked(cls, settings: Settings, is_numeric: bool) -> bool:
        return is_numeric

    def estimate(self, mask: Bools) -> float | None:
        return self.scored.mean(mask)

    def interval(self, mask: Bools, reach: Reach = Reach()) -> Interval | None:  # noqa: B008
        return student_interval(self.scored, mask, reach)

    @property
    def figure_name(self) -> str:
        return "mean"

    @property
    def title(self) -> str:
        return f"Where is {self.subject} unusually {self.direction}?"

    @property
    def notices(self) -> tuple[str, ...]:
        if len(np.unique(self.target.values)) > _FEW_VALUES:
            return ()
        advice = "If its numbers stand for classes, choose the class to look for."
        return (f"{self.target.column!r} is judged by its mean. {advice}",)

    def statement(self, figure: str) -> str:
        return f"the mean {self.subject} is {figure}"
