"""The grid of the cuts made so far, whose cells are the paper's meet-irreducible concepts."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np

from hassescope.base import limits
from hassescope.base.bits import Floats, Ints
from hassescope.discretization import kernels
from hassescope.discretization.axis import Axis
from hassescope.discretization.kernels import CELL, CLOSED, MISSING, RANK_SHIFT, Cells, Work

_ENTRIES_A_CALL = 16_000_000
"""Entries times classes in one compiled call; the work can be stopped between two calls."""


class Proposal(NamedTuple):
    """A cut anywhere between two ranks, and the rows on which its gain was judged."""

    gain: float
    column: int
    lower: int
    upper: int
    size: int
    member: int


class Grid:
    """The cells that may still propose a cut. A cut redoes only those that it runs through."""

    def __init__(self, work: Work, columns: Ints, pause: Callable[[], None]) -> None:
        n_rows = work.lines.shape[1]
        self.work = work
        self.columns = columns
        """The columns that may get more cuts."""
        self._pause = pause
        self._columns_a_call = max(1, _ENTRIES_A_CALL // (n_rows * len(work.totals)))
        self._has_missing = work.lines[:, -1] >> RANK_SHIFT == MISSING
        self._store = np.zeros(n_rows + 1, CELL)
        self._crossed = np.zeros(n_rows, CELL)
        self._store[0]["stop"] = n_rows
        self.cells = self._store[:1]
        self._enter(self.cells)

    def best(self) -> Proposal | None:
        """Equation 4: the proposal with the highest gain, if any cell is unfinished."""
        gains = self.cells["gain"]
        return proposal(self.work, self.cells[gains.argmax()]) if len(gains) else None

    def is_unfinished(self) -> bool:
        """Whether any cell has a cut that passes."""
        gains = self.cells["gain"]
        return len(gains) > 0 and gains.item(gains.argmax()) >= 0  # max() has a slow start.

    def cut(self, column: int, rank: int) -> None:
        """Split an interval for all rows. A column's first cut also parts off missing values."""
        if self._has_missing[column]:
            self._has_missing[column] = False
            self.cut(column, MISSING - 1)
        left, count = kernels.take_crossed(self.work, self.cells, self._crossed, column, rank)
        crossed = self._crossed.take(self._crossed["start"][:count].argsort())  # In memory order.
        self._leave(crossed)
        self._run(kernels.partition, crossed)
        self.cells = self._store[: left + 2 * count]
        lower, upper = self.cells[left::2], self.cells[left + 1 :: 2]
        lower["start"], upper["stop"] = crossed["start"], crossed["stop"]
        lower["stop"] = upper["start"] = crossed["middle"]
        self._enter(self.cells[left:])

    def close(self, column: int) -> None:
        """Allow a column no more cuts."""
        self.columns = self.columns[self.columns != column]
        stale = np.flatnonzero(self.cells["column"] == column)
        cells = self.cells[stale]
        self._leave(cells)
        self._enter(cells)
        self.cells[stale] = cells

    def _enter(self, cells: Cells) -> None:
        cells["gain"] = CLOSED
        self._run(kernels.propose, cells)

    def _leave(self, cells: Cells) -> None:
        """These cells are about to change."""

    def _run(self, kernel: Callable[..., None], cells: Cells, *more: Any) -> None:
        for first in range(0, len(self.columns), self._columns_a_call):
            self._pause()
            kernel(self.work, cells, self.columns[first : first + self._columns_a_call], *more)


def proposal(work: Work, cell: Any) -> Proposal | None:
    start, _, stop, column, place, rank, gain = cell.item()
    if gain < 0:
        return None
    above = work.lines.item(column, place + 1)
    member = above >> kernels.ROW_SHIFT & kernels.ROW_MASK
    return Proposal(gain, column, rank, above >> RANK_SHIFT, stop - start, member)


def propose_stretch(work: Work, column: int, start: int, stop: int) -> Proposal | None:
    """The best cut that passes in one stretch of one line."""
    cells = np.array([(start, start, stop, column, start, 0, CLOSED)], CELL)
    kernels.propose(work, cells, np.array([column]))
    return proposal(work, cells[0])


def line_up(
    columns: Iterable[tuple[Floats, Axis]], n_columns: int, labels: Ints, alpha: float
) -> Work:
    """The kernels' arrays, with all rows in one cell."""
    n_rows, n_classes = len(labels), int(labels.max()) + 1
    limits.check(n_classes, limits.CLASSES, "classes", "Choose another target.")
    lines = np.empty((n_columns, n_rows), np.int64)
    tags = np.arange(n_rows) << kernels.ROW_SHIFT | labels
    for line, (numbers, axis) in zip(lines, columns, strict=True):
        ends = np.concatenate(([-1], axis.gaps(), [len(axis.values) - 1]))
        line[: len(axis.values)] = np.repeat(ends[1:], ends[1:] - ends[:-1])
        line[len(axis.values) :] = MISSING
        line <<= RANK_SHIFT
        line |= tags[numbers.argsort()]
    (totals, below), weights = np.zeros((2, n_classes), np.int64), np.zeros(n_classes)
    places, gains = np.empty(n_rows, np.int64), np.empty(n_rows)
    critical = critical_values(alpha, n_classes)
    return Work(lines, critical, totals, below, weights, places, gains, np.empty(n_rows, np.uint8))


def critical_values(alpha: float, n_classes: int) -> Floats:
    """The stopping criterion: for each number of classes, the χ² whose tail probability is α."""
    from scipy.special import chdtri

    return np.asarray(chdtri(np.arange(-1, max(n_classes, 2)).clip(1), alpha))
