"""Where is a number unusually high on average?"""

from dataclasses import dataclass

import numpy as np

from hassescope.base.bits import Bools
from hassescope.base.formatting import counted
from hassescope.model.settings import Settings
from hassescope.questions.intervals import Interval, Margins, student_interval
from hassescope.questions.question import Question

_FEW_VALUES = 10
_FEW_ROWS = 10
_MOST = 0.6
"""The share of the variation that those few rows must hold to get a notice."""


@dataclass(frozen=True, eq=False)
class Mean(Question):
    @classmethod
    def is_asked(cls, settings: Settings, is_numeric: bool) -> bool:
        return is_numeric and super().is_asked(settings, is_numeric)

    def estimate(self, mask: Bools) -> float | None:
        return self.scored.mean(mask)

    def _interval(self, mask: Bools, margins: Margins) -> Interval | None:
        return student_interval(self.scored, mask, margins)

    @property
    def figure_name(self) -> str:
        return "mean"

    @property
    def title(self) -> str:
        return f"Where is {self.subject} unusually {self.direction}?"

    @property
    def notices(self) -> tuple[str, ...]:
        if len(np.unique(self.target.values)) > _FEW_VALUES:
            return self._outliers()
        advice = "If its numbers stand for classes, choose the class to look for."
        return (f"{self.target.column!r} is judged by its mean. {advice}", *self._outliers())

    def _outliers(self) -> tuple[str, ...]:
        """Those that are too many, or too near the others, to be taken for slips."""
        target = self.target
        squares, copies = target.deviations[0] ** 2, target.row_masses
        far = squares > _MOST / _FEW_ROWS * (squares @ copies)
        rows = target.size(far)
        if copies[far] @ squares[far] <= _MOST * (squares @ copies) or rows > target.size() // 50:
            return ()
        return (
            f"Most of the variation in {target.column!r} comes from {counted(rows, 'row')}, which "
            "can hide every other difference. The median would not depend on so few.",
        )

    def _statement(self, figure: str) -> str:
        return f"the mean {self.subject} is {figure}"
