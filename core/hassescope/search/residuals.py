"""What the rules so far leave unexplained."""

import numpy as np

from hassescope.base.bits import Bools, Floats


class Regression:
    """Least squares of centred values on the rules' memberships, which are added one by one.

    Rows with the same memberships share a *cell*, so the fit itself does not grow with the rows.
    """

    def __init__(self, values: Floats, masses: Floats | None) -> None:
        self._values, self._masses = values, masses
        self._weighted = values if masses is None else values * masses
        self._cells = np.zeros(len(values), np.int64)
        self._design = np.ones((1, 1))
        self._fitted = np.zeros(1)

    def add(self, members: Bools) -> None:
        cells = 2 * self._cells + members
        masses = np.bincount(cells, self._masses)
        used = np.flatnonzero(masses)
        means = np.bincount(cells, self._weighted)[used] / masses[used]
        self._cells = (np.cumsum(masses > 0) - 1)[cells]
        self._design = np.column_stack([self._design[used // 2], used % 2])
        roots = np.sqrt(masses[used])
        self._fitted = (
            self._design @ np.linalg.lstsq(self._design * roots[:, None], means * roots)[0]
        )

    @property
    def residuals(self) -> Floats:
        """Rounded, so that a row that is fitted exactly has none."""
        return np.asarray(self._values - self._fitted[self._cells]).round(13)

    @property
    def explained(self) -> float:
        """The share of the values' variance that the fit accounts for (R²)."""
        return float(self._weighted @ self._fitted[self._cells] / (self._weighted @ self._values))
