"""How the scores run along one column: where it is best cut, and how round a cut may be."""

import numpy as np

from hassescope.base.bits import Floats
from hassescope.discretization.axis import Axis

_TELLING = 15.0
"""A cut with this squared z would about pass the test of evidence by itself."""
_AS_GOOD = 3.0
"""Two cuts whose squared z differ by less cannot be told apart."""
_FARTHEST, _NEAR = 0.02, 0.15
"""As shares of the rows: how far a cut may move, and the rows on each side that judge it."""


class Profile:
    def __init__(self, axis: Axis, deviations: Floats) -> None:
        """`deviations` are those of the axis' rows, in its order."""
        self._axis, self._deviations = axis, deviations
        self._sums = np.zeros(len(deviations) + 1)
        deviations.cumsum(out=self._sums[1:])

    def best_rank(self) -> int | None:
        """That at which the column scores best as a rule by itself, if it is telling."""
        if not len(gaps := self._axis.gaps):
            return None
        rows = len(self._deviations)
        excess = self._sums[gaps + 1] - self._sums[-1] * (gaps + 1) / rows
        best = int(gaps[np.abs(excess).round(9).argmax()])
        return best if self._gain(0, best + 1, rows) > _TELLING * self._deviations.var() else None

    def rounded(self, cut: float) -> float:
        """The roundest cut that parts the scores about as well."""
        rows, below = len(self._deviations), self._axis.rank(cut) + 1
        start, stop = (
            max(below - int(_NEAR * rows) - 1, 0),
            min(below + int(_NEAR * rows) + 1, rows),
        )
        farthest = min(_FARTHEST * rows, below / 4, (rows - below) / 4)
        gain = self._gain(start, below, stop)
        noise = self._deviations[start:stop].var() - gain / (stop - start)
        # On a smooth slope no cut is the true one, however many rows tell them apart.
        slack = _AS_GOOD * noise + min(gain / 20, _TELLING * noise)
        for other in self._axis.rounder_than(cut):
            moved = self._axis.rank(other) + 1
            is_near = abs(moved - below) <= farthest and self._axis.is_gap(moved - 1)
            if is_near and abs(gain - self._gain(start, moved, stop)) <= slack:
                return other
        return cut

    def _gain(self, start: int, middle: int, stop: int) -> float:
        """The squared error that a cut removes from a stretch of the rows."""
        first, whole = self._sums[[middle, stop]] - self._sums[start]
        share = (middle - start) / (stop - start)
        return float((first - share * whole) ** 2 / ((stop - start) * share * (1 - share)))
