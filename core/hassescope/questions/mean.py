"""Where is a number unusually high on average?"""

from dataclasses import dataclass

import numpy as np

from hassescope.base.bits import Bools
from hassescope.base.formatting import counted, format_number
from hassescope.model.settings import Settings
from hassescope.questions.intervals import Interval, Margins, student_interval
from hassescope.questions.median import Median
from hassescope.questions.question import Question

_FEW_VALUES = 10
_FEW_ROWS = 5
_MOST = 0.6
"""The share of the variation that a few rows must hold to get a notice."""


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
        target = self.target
        squares, copies = target.deviations[0] ** 2, target.row_masses
        order = np.argsort(-squares)[:_FEW_ROWS]
        shares = (squares * copies)[order].cumsum() / (squares @ copies)
        outliers = np.isin(np.arange(len(squares)), order[: shares.searchsorted(_MOST) + 1])
        rows = target.size(outliers)
        if shares[-1] < _MOST or rows > min(_FEW_ROWS, target.size() // 50):
            return ()
        values = ", ".join(
            format_number(float(each)) for each in np.unique(target.values[outliers])
        )
        median = format_number(Median(target, self.direction).overall)
        return (
            f"Most of the variation in {target.column!r} comes from {counted(rows, 'row')} "
            f"({values}, where the median is {median}), which can hide every other difference. "
            "Check for a slip, or ask about the median.",
        )

    def _statement(self, figure: str) -> str:
        return f"the mean {self.subject} is {figure}"
