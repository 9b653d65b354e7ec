"""The grid of the cuts made so far, whose cells are the paper's meet-irreducible concepts."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from hassescope.base import limits
from hassescope.base.bits import Floats, Ints
from hassescope.base.threads import THREADS, map_columns
from hassescope.discretization import kernels
from hassescope.discretization.axis import Axis
from hassescope.discretization.kernels import (
    CELL,
    CLOSED,
    MISSING,
    RANK_SHIFT,
    Cells,
    Places,
    Tally,
)

_ENTRIES_A_CALL = 16_000_000
"""Entries times classes in one compiled call; the work can be stopped between two calls."""
_ENTRIES_FOR_THREADS = 1_000_000
"""A smaller pass ends within milliseconds, and is often one of many folds or shuffles at once."""
_THREADS = min(THREADS, 4)
"""Each needs a `Room`."""


class Room(NamedTuple):
    """The arrays that the kernels of one thread work in."""

    places: Places
    gains: Floats
    tally: Tally | None
    spare: Ints

    @classmethod
    def of(cls, n_rows: int, n_classes: int) -> "Room":
        totals, below = np.zeros((2, n_classes), np.int64)
        tally = Tally(totals, below, np.zeros(n_classes)) if n_classes > 2 else None
        spare = np.empty((2, n_rows), np.int64)
        return cls(np.empty(n_rows, np.uint32), np.empty(n_rows), tally, spare)


class Work(NamedTuple):
    lines: Ints
    critical: Floats
    """For each number of classes, the least χ² that passes."""
    room: Room

    def propose(self, cells: Cells, columns: Places, room: Room) -> None:
        kernels.propose(
            self.lines, cells, columns, room.places, room.gains, room.tally, self.critical
        )


Pass = Callable[[Cells, Places, Room], None]
"""Runs a kernel on some cells in some columns."""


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

    _held: Ints | None = None
    """A number for each entry of the lines, which a cut moves along with it."""

    def __init__(self, work: Work, columns: Ints, pause: Callable[[], None]) -> None:
        n_rows, n_classes = work.lines.shape[1], len(work.critical) - 1
        self.work = work
        self.columns = columns.astype(np.uint32)
        """The columns that may get more cuts."""
        self._pause = pause
        self._columns_a_call = max(1, _ENTRIES_A_CALL // (n_rows * n_classes))
        self._has_missing = work.lines[:, -1] >> RANK_SHIFT == MISSING
        self._store = np.zeros(n_rows + 1, CELL)
        self._crossed = np.zeros(n_rows, CELL)
        self._is_above = np.empty(n_rows, np.uint8)
        """For each row, its side of the latest cut."""
        self._rooms = [Room.of(n_rows, n_classes) for _ in range(_THREADS)]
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
        line = self.work.lines[column]
        left, count = kernels.take_crossed(line, self.cells, self._crossed, rank, self._is_above)
        crossed = self._crossed.take(self._crossed["start"][:count].argsort())  # In memory order.
        self._run(self._partition, crossed)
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
        self._enter(cells)
        self.cells[stale] = cells

    def _enter(self, cells: Cells) -> None:
        cells["gain"] = CLOSED
        self._run(self.work.propose, cells)

    def _partition(self, cells: Cells, columns: Places, room: Room) -> None:
        kernels.partition(self.work.lines, cells, columns, room.spare, self._is_above, self._held)

    def _run(self, run: Pass, cells: Cells) -> None:
        for first in range(0, len(self.columns), self._columns_a_call):
            self._pause()
            columns = self.columns[first : first + self._columns_a_call]
            is_large = len(columns) * len(self._is_above) >= _ENTRIES_FOR_THREADS  # Quick to tell.
            if is_large and len(columns) * _rows(cells) >= _ENTRIES_FOR_THREADS:
                self._run_on_threads(run, cells, columns)
            else:
                run(cells, columns, self.work.room)

    def _run_on_threads(self, run: Pass, cells: Cells, columns: Places) -> None:
        """Each thread takes some columns. As with one thread, a tie goes to the earlier column."""
        shares = np.array_split(columns, len(self._rooms))
        copies = [cells.copy() for _ in shares]
        map_columns(run, copies, shares, self._rooms, rows=_ENTRIES_FOR_THREADS)
        for copy in copies:
            better = copy["gain"] > cells["gain"]
            cells[better] = copy[better]


def _rows(cells: Cells) -> int:
    return int((cells["stop"] - cells["start"]).sum())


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
    work.propose(cells, np.array([column], np.uint32), work.room)
    return proposal(work, cells[0])


def line_up(
    read: Callable[[int], tuple[Floats, bool]], n_columns: int, labels: Ints, alpha: float
) -> tuple[Work, list[Axis]]:
    """The kernels' arrays, with all rows in one cell, and the columns' axes.

    `read` gives a column's numbers, and whether they are dates.
    """
    n_rows, n_classes = len(labels), int(labels.max()) + 1
    limits.check(n_classes, limits.CLASSES, "classes", "Choose another target.")
    lines = np.empty((n_columns, n_rows), np.int64)
    tags = np.arange(n_rows) << kernels.ROW_SHIFT | labels

    def fill(column: int, line: Ints) -> Axis:
        numbers, is_date = read(column)
        order = _order(numbers)
        axis = Axis.of_rising(numbers[order], is_date)
        ends = np.concatenate(([-1], axis.gaps, [len(axis.values) - 1]))
        line[: len(axis.values)] = np.repeat(ends[1:], ends[1:] - ends[:-1])
        line[len(axis.values) :] = MISSING
        line <<= RANK_SHIFT
        line |= tags[order]
        return axis

    axes = map_columns(fill, range(n_columns), lines, rows=n_rows)
    return Work(lines, critical_values(alpha, n_classes), Room.of(n_rows, n_classes)), axes


def _order(numbers: Floats) -> Ints:
    """Rising, with the missing ones last. One NaN would make `argsort` five times as slow."""
    if not (is_missing := np.isnan(numbers)).any():
        return numbers.argsort()
    present = np.flatnonzero(~is_missing)
    return np.append(present[numbers[present].argsort()], np.flatnonzero(is_missing))


def critical_values(alpha: float, n_classes: int) -> Floats:
    """The stopping criterion: for each number of classes, the χ² whose tail probability is α."""
    from scipy.special import chdtri

    return np.asarray(chdtri(np.arange(-1, max(n_classes, 2)).clip(1), alpha))
