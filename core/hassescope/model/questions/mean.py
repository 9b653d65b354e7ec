"""Where is a number unusually high on average?"""

import math
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from hassescope.base.bits import Bools
from hassescope.model.questions.question import Interval, Question, Reach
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
        """Student's."""
        from scipy.special import stdtrit

        mean, rows = self.scored.mean(mask), self.scored.effective_size(mask)
        if mean is None or rows < 2:
            return None
        error = self.scored.standard_deviation(mask) / math.sqrt(rows - 1)
        below, above = (-stdtrit(rows - 1, NormalDist().cdf(-z)) * error for z in reach)
        return float(mean - below), float(mean + above)

    @property
    def figure_name(self) -> str:
        return "mean"

    @property
    def title(self) -> str:
        return f"Where is {self.subject} unusually {self.direction}?"

    @property
    def notices(self) -> tuple[str, ...]:
        if len(np.unique(self.target.values[:10_000])) > _FEW_VALUES:
            return ()
        advice = "If its numbers stand for classes, choose the class to look for."
        return (f"{self.target.column!r} is judged by its mean. {advice}",)

    def statement(self, figure: str) -> str:
        return f"the mean {self.subject} is {figure}"
