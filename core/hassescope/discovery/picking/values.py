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
        z = sums / np.sqrt(self._sizes * np.average(deviations**2, weights=masses))
        order = np.argsort(-z, kind="stable")
        count = int(np.count_nonzero(z[order[:MOST_NAMED]] > CLEAR_Z))
        if count and self._are_units:
            others = (codes >= 0) & (codes != order[0])
            left = deviations[others] - deviations[others].mean()
            if not is_first or likeness(codes[others], [left]) > CLEAR_Z / 2:
                count = min(count, _apart_from_the_tail(z[order]))
        return [Condition(self.topic, "=", self._values[each]) for each in order[:count]]


def _apart_from_the_tail(falling: Floats) -> int:
    """How many lie above a wide gap. In a heavy tail, the k-th gap of the logs is k times narrower
    than the first (Rényi)."""
    tail = np.log(falling[falling > 0.5][: MOST_NAMED + _TAIL])
    gaps = -np.diff(tail) * np.arange(1, len(tail))
    places = range(min(MOST_NAMED, len(gaps) - 1))
    wide = [
        k + 1
        for k in places
        if gaps[k] > (_WIDE_GAP + 2 * k) * max(gaps[k + 1 :].mean(), _LEAST_GAP)
    ]
    return max(wide, default=0)
