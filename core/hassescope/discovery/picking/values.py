"""The few values of a many-valued column that a rule may name, such as one fraudulent shop."""

import numpy as np
import pandas as pd

from hassescope.base.bits import Floats
from hassescope.model.category_sets import MOST_NAMED
from hassescope.model.conditions import Condition
from hassescope.model.table import Table
from hassescope.questions.units.finding import NAMES_UNITS
from hassescope.questions.units.likeness import CLEAR_Z, likeness

_TAIL = 20
_WIDE_GAP = 5.0
"""In typical gaps of the tail. Once in about a hundred tails, a gap is as wide by chance."""
_LEAST_GAP = 0.3
"""The typical gap of small counts, whose ties would otherwise make any gap seem wide."""


class RareValues:
    def __init__(self, table: Table, name: str, masses: Floats) -> None:
        self._codes, self._values = pd.factorize(table.frame[name], sort=True)
        self._masses, self._are_units = masses, table.columns[name].left_out == NAMES_UNITS
        self._sizes = np.bincount(self._codes + 1, masses)[1:]
        self.topic, self.tried = name, float(len(self._values))

    def pick(self, deviations: Floats, is_first: bool) -> list[Condition]:
        """Units differ anyway, so one of those must also stand apart from the others' tail."""
        codes, masses = self._codes, self._masses
        sums = np.bincount(codes + 1, deviations * masses)[1:]
        errors = np.sqrt(self._sizes * np.average(deviations**2, weights=masses))
        z = sums / errors
        order = np.argsort(-z, kind="stable")
        count = int(np.count_nonzero(z[order[:MOST_NAMED]] > CLEAR_Z))
        if count and self._are_units:
            others = (codes >= 0) & (codes != order[0])
            left = deviations[others] - deviations[others].mean()
            if not is_first or likeness(codes[others], [left]) > CLEAR_Z / 2:
                largest = np.zeros(len(z) + 1)
                np.maximum.at(largest, codes + 1, deviations)
                sure = z - largest[1:] / errors
                count = min(count, _apart_from_the_tail(z[order], sure[order]))
        return [Condition(self.topic, "=", self._values[each]) for each in order[:count]]


def _apart_from_the_tail(falling: Floats, sure: Floats) -> int:
    """How many lie above a wide gap. In a heavy tail, the k-th gap of the logs is k times narrower
    than the first (Rényi).

    `sure` lacks each unit's highest row, or the step from one event to two would be such a gap.
    """
    tail = np.log(falling[falling > 0.5][: MOST_NAMED + _TAIL])
    gaps = -np.diff(tail) * np.arange(1, len(tail))
    wide = [
        k + 1
        for k in range(min(MOST_NAMED, len(gaps) - 1))
        if (k + 1) * (np.log(max(sure[k], 0.5)) - tail[k + 1])
        > (_WIDE_GAP + 2 * k) * max(gaps[k + 1 :].mean(), _LEAST_GAP)
    ]
    return max(wide, default=0)
