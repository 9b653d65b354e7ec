"""One way in which rows repeat."""

import msgspec
import numpy as np

from hassescope.base.bits import Ints
from hassescope.model.table import Table


class Unit(msgspec.Struct, frozen=True):
    columns: tuple[str, ...]
    """The rows of one unit agree in all of these."""
    days: float = 0.0
    """For a date, the length of the blocks that its axis is cut into."""

    def numbers(self, table: Table) -> Ints:
        """Each row's unit, from 0."""
        groups = table.frame.groupby(list(self.columns), dropna=False, observed=True)
        return np.asarray(groups.ngroup(), np.int64)
