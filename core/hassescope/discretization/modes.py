"""The paper's three ways to choose the next cut. `Grid` itself is the local one."""

from bisect import bisect
from collections.abc import Callable
from heapq import heappop, heappush

import numpy as np

from hassescope.base.bits import Ints
from hassescope.discretization import kernels
from hassescope.discretization.grid import Grid, Proposal, Room, Work, proposal, propose_stretch
from hassescope.discretization.kernels import BLOCK, MISSING, Cells, Places, Sums


class LinearLocalGrid(Grid):
    """Scores each cell's proposal by its gain in all unfinished cells, weighted by their rows."""

    def __init__(self, work: Work, columns: Ints, pause: Callable[[], None]) -> None:
        n_columns, n_rows = work.lines.shape
        changes, self._held = np.zeros((2, n_columns, n_rows), np.int64)
        block_changes = np.zeros((n_columns, n_rows // BLOCK + 1), np.int64)
        self._sums = Sums(changes, block_changes, self._held, n_rows**2 / 2**60)
        super().__init__(work, columns, pause)

    def best(self) -> Proposal | None:
        changes, block_changes, *_ = self._sums
        number = kernels.best_sum(self.cells, changes, block_changes.cumsum(axis=1))
        if number < 0 or not (best := proposal(self.work, self.cells[number])):
            return None
        # Another cell may have values inside this cell's gap: stop before the sum changes.
        above = changes[best.column, best.lower + 1 : best.upper]
        changing = np.flatnonzero(above)
        return best._replace(upper=best.lower + 1 + int(changing[0])) if len(changing) else best

    def _enter(self, cells: Cells) -> None:
        super()._enter(cells)
        self._run(self._add_gains, cells)

    def _add_gains(self, cells: Cells, columns: Places, room: Room) -> None:
        places, gains, tally, spare = room
        kernels.add_gains(
            self.work.lines, cells, columns, places, gains, tally, spare[0], self._sums
        )


class GlobalGrid(Grid):
    """Judges each interval's cut on all of its rows. The cells only say when to stop."""

    def __init__(self, work: Work, columns: Ints, pause: Callable[[], None]) -> None:
        self._whole = work._replace(lines=work.lines.copy())
        self._heap: list[tuple[float, int, int, int, Proposal]] = []
        self._bounds = {}
        for column in columns.tolist():
            pause()
            present = int(work.lines[column].searchsorted(MISSING << kernels.RANK_SHIFT))
            self._bounds[column] = [0, present]
            self._offer(column, 0, present)
        super().__init__(work, columns, pause)

    def best(self) -> Proposal | None:
        while self._heap and self.is_unfinished():
            _, column, start, stop, best = self._heap[0]
            bounds = self._bounds.get(column)
            if bounds and bounds[bisect(bounds, start)] == stop:
                return best
            heappop(self._heap)
        return None

    def cut(self, column: int, rank: int) -> None:
        super().cut(column, rank)
        bounds = self._bounds.get(column, [0])
        place = bisect(bounds, rank + 1)
        if place < len(bounds) and bounds[place - 1] <= rank:
            self._offer(column, bounds[place - 1], rank + 1)
            self._offer(column, rank + 1, bounds[place])
            bounds.insert(place, rank + 1)

    def close(self, column: int) -> None:
        super().close(column)
        del self._bounds[column]

    def _offer(self, column: int, start: int, stop: int) -> None:
        if best := propose_stretch(self._whole, column, start, stop):
            heappush(self._heap, (-best.gain, column, start, stop, best))


GRIDS: dict[str, type[Grid]] = {
    "global": GlobalGrid,
    "local": Grid,
    "linear-local": LinearLocalGrid,
}
