"""The units of a second table that the first has too, such as the same customers a month later.

Their luck was in the search, so they cannot vouch for a rule on what stays the same in them.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from hassescope.base.bits import Bools
from hassescope.model.conditions import Condition
from hassescope.model.table import Table
from hassescope.questions import Question
from hassescope.validation.repeated_rows import row_keys

_MOSTLY = 0.5
_FEW = 0.1
_FIXED = 0.2
"""Of a condition's variance, at most this part lies within the units."""


class SharedUnits:
    def __init__(self, first: Table, question: Question, second: Table) -> None:
        self._first, self._question = first, question
        self._rows = {}
        # A table of sums has the same cells in any second file, and their noise is new.
        for place, unit in enumerate(() if "cells" in question.fits else question.units):
            is_known_again = unit.days <= 1 and not (unit.are_copies or unit.in_runs)
            if is_known_again and {*unit.columns} <= {*second.frame}:
                old, new = (
                    unit.times(each) if unit.days else row_keys(dict.fromkeys(unit.columns, each))
                    for each in (first, second)
                )
                self._rows[place] = np.asarray(pd.Series(new).isin(old))
        self.dropped: Bools = np.zeros(len(second), np.bool_)
        """The rows to leave out, which is done if most are of new units."""
        for place, rows in [*self._rows.items()]:
            if (self.dropped | rows).mean() < _MOSTLY:
                self.dropped |= self._rows.pop(place)

    def obstacle(self, conditions: Sequence[Condition]) -> str | None:
        ways = self._question.target.units
        for place, rows in self._rows.items():
            assert ways is not None
            for each in conditions if rows.mean() > _FEW else ():
                passing = pd.Series(each.mask(self._first), dtype=float)
                within = passing - passing.groupby(ways[:, place]).transform("mean")
                if within.var() < _FIXED * passing.var():
                    return (
                        f"Most rows here are of the same {self._question.units[place].plural} "
                        f"that were searched, in which {each.column!r} hardly changes. Only "
                        "new ones can test it."
                    )
        return None
