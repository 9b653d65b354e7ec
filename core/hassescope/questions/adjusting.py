"""What effects and slopes share: they compare rows that are alike in all other columns."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from hassescope.base.bits import Bools, Floats, Ints
from hassescope.base.progress import Progress
from hassescope.model.table import Table
from hassescope.questions.fitting import CrossFit
from hassescope.questions.groups import Grouping, inflation, within
from hassescope.questions.intervals import Margins
from hassescope.questions.question import Question

_MANY_VALUES = 20
_LEAST_WITHIN = 0.05
"""If less of the dose varies within groups, it was given to whole groups, which are compared."""
_ALIKE_Z = 1.5
"""A low bar, since to adjust needlessly costs only a little precision."""
_SURELY_ALIKE_Z = 4.0
_WORTHWHILE = 0.9
_ROWS_A_TERM = 20


@dataclass(frozen=True, eq=False)
class Adjusted(Question):
    def adjusts_for(self, table: Table) -> list[str]:
        """By name, so that the order of the table's columns changes no model."""
        return sorted(table.features(self.target.column), key=str.casefold)

    @cached_property
    def has_lift(self) -> bool:
        return False

    def _widened(self, mask: Bools, margins: Margins) -> Margins:
        """Rows that are compared with each other have errors in common."""
        if "inflation" not in self.fits or not mask.any():
            return margins
        mean = np.average(self.fits["inflation"][mask], weights=self.target.masses_of(mask))
        return Margins(*(math.sqrt(mean) * each for each in margins))


class Adjustment:
    """Trees for the other columns, and a level for each group of those with many values."""

    def __init__(
        self,
        table: Table,
        question: Question,
        dose: Bools | Floats,
        outcomes: Floats,
        progress: Progress,
        doing: str,
    ) -> None:
        target = question.target
        self._dose, self._masses = dose, target.row_masses
        units = {
            " and ".join(unit.columns): Grouping(target.units[:, place], target)
            for place, unit in enumerate(question.units)
            if target.units is not None and not {*unit.columns} & {*question.columns}
        }
        names = [name for name in question.adjusts_for(table) if name not in units]
        columns = {
            name: Grouping(codes, target)
            for name in names
            if (codes := _repeated_values(table, name, target.size())) is not None
        }
        tags = [each.codes for each in (units | columns).values()]
        self.trees = CrossFit(table, names, target.with_scores(outcomes), dose, progress, tags)
        self.expected = self.trees.predict(dose, doing)
        """The dose, as the trees predict it."""

        self.groupings: dict[str, Grouping] = {}
        for name, each in (columns | units).items():
            may_be_measured = name in columns and table.columns[name].kind == "number"
            if each.share_within(dose) < _LEAST_WITHIN:
                continue
            if may_be_measured:  # Its numbers are codes if they tell more than their size does.
                if each.likeness(dose - self.expected) > _SURELY_ALIKE_Z:
                    self.groupings[name] = each
            elif (likeness := each.likeness(dose)) > _SURELY_ALIKE_Z:
                self.groupings[name] = each
            elif likeness > _ALIKE_Z or each.share_unforeseen(outcomes) < _WORTHWHILE:
                self.groupings[name] = each.pooled()
        self.is_alone = np.any(
            [~target.all_rows, *(g.is_alone for g in self.groupings.values())], 0
        )
        """The rows that have no other in their group to be compared with."""
        self._numbers = [
            np.nan_to_num(table.numbers(name), nan=0.0, posinf=0.0, neginf=0.0)
            for name in names
            if table.columns[name].is_quantity and name not in self.groupings
        ]
        # Units widen the intervals by themselves.
        others = [each for name, each in self.groupings.items() if name not in units]
        self.fits = {"inflation": inflation(others)} if others else {}

    @property
    def remark(self) -> str:
        names = " and the same ".join(self.groupings)
        return f" Each row is compared with the others of the same {names}." if names else ""

    def within(self, values: Bools | Floats) -> Floats:
        return within([*self.groupings.values()], values)

    def residuals(self, values: Floats, doing: str) -> Floats:
        """What the other columns do not predict of these."""
        return self._fit(values, doing, np.zeros(len(values)))[1]

    def take_out(self, outcomes: Floats, slope: float, doing: str) -> tuple[float, Floats]:
        """The common slope on the dose, given a first guess, and what is then not predicted.

        The trees have less to learn once that slope is taken out.
        """
        more, left = self._fit(outcomes - slope * self._dose, doing, self._dose)
        return slope + more, left

    def _fit(self, values: Floats, doing: str, beside: Bools | Floats) -> tuple[float, Floats]:
        if not self.groupings:
            return 0.0, values - self.trees.predict(values, doing)
        # From differences within groups, trees make too little of a column that also differs
        # between them. Least squares does not, so it goes first and last.
        values = self.within(values)
        predicted = self.trees.predict(self._regress(values, beside)[1], doing)
        return self._regress(values, beside, predicted)

    def _regress(self, values: Floats, *columns: Bools | Floats) -> tuple[float, Floats]:
        """Within groups, on these and the table's numbers: the first one's factor, and the rest."""
        numbers = self._numbers[: int(self._masses.sum()) // _ROWS_A_TERM]
        terms = [np.asarray(each, float) for each in (*columns, *numbers)]
        design = np.column_stack([self.within(each) for each in terms])
        scales = np.array([np.ptp(each) or 1.0 for each in terms])
        design = np.where(np.abs(design) > 1e-9 * scales, design / scales, 0.0)
        roots = np.sqrt(self._masses)
        factors = np.linalg.lstsq(design * roots[:, None], values * roots, rcond=1e-8)[0]
        return float(factors[0] / scales[0]), values - design @ factors


def _repeated_values(table: Table, name: str, rows: int) -> Ints | None:
    """Each row's value as a code, if the column has many values that come several times each."""
    if table.columns[name].kind == "date":
        return None
    codes, values = pd.factorize(table.frame[name], sort=True, use_na_sentinel=False)
    return codes if _MANY_VALUES < len(values) <= rows / 2 else None
