"""The χ² gain of a cut, and the compiled passes over the cells of the grid.

Each column has a line: one entry a row, grouped by cell and rising within a cell. So a cell is
the same stretch of every line, and splitting it needs no sorting.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hassescope.bits import Floats, Ints, kernel, subkernel

# An entry packs rank, row and class into one word, so that a pass reads memory in order.
RANK_SHIFT, ROW_SHIFT = 38, 14
ROW_MASK, CLASS_MASK = (1 << 24) - 1, (1 << 14) - 1
MISSING = (1 << 24) - 1
"""The rank of a missing value."""

FINISHED = -1.0
"""The gain of a cell with no cut that passes. Its parts may have one again."""
CLOSED = -2.0
"""The gain of a cell whose parts can have none either."""

BLOCK = 64

CELL = np.dtype(
    [(field, np.int32) for field in ("start", "middle", "stop", "column", "place", "rank")]
    + [("gain", np.float64)]
)
"""A stretch of the lines and its best cut: in `column`, above the entry at `place` of `rank`."""
Cells = NDArray[Any]


class Work(NamedTuple):
    lines: Ints
    critical: Floats
    """For each number of classes, the least χ² that passes."""
    totals: Floats
    below: Floats
    weights: Floats
    places: Ints
    gains: Floats
    is_above: NDArray[np.uint8]
    """For each row, its side of the latest cut."""


class Sums(NamedTuple):
    """Σ |cell| × gain over the unfinished cells, at every rank of every column.

    It is kept as its changes from rank to rank, in whole multiples of `unit`, so that taking a
    cell out undoes putting it in exactly.
    """

    changes: Ints
    block_changes: Ints
    unit: float


@subkernel
def chi_squared(work: Work, n_below: int, n_rows: int) -> float:
    """The gain: Pearson's χ² of the table (below, above) × classes."""
    total = 0.0
    for label in range(len(work.totals)):
        excess = work.below[label] * n_rows - work.totals[label] * n_below
        total += excess * excess * work.weights[label]
    return total / (n_below * (n_rows - n_below))


@subkernel
def gain_curve(work: Work, column: int, start: int, stop: int) -> tuple[int, float]:
    """Fill `places` and `gains` for each gap of a stretch; return their count and the bar."""
    line = work.lines[column]
    while stop > start and line[stop - 1] >> RANK_SHIFT == MISSING:
        stop -= 1
    if stop == start or line[start] >> RANK_SHIFT == line[stop - 1] >> RANK_SHIFT:
        return 0, 0.0
    for label in range(len(work.totals)):
        work.totals[label] = work.below[label] = 0
    count = 0
    for place in range(np.uint64(start), np.uint64(stop)):
        work.totals[line[place] & CLASS_MASK] += 1
    classes = 0
    for label in range(len(work.totals)):
        classes += work.totals[label] > 0
        work.weights[label] = 1 / max(work.totals[label], 1.0)
    if classes < 2:
        return 0, 0.0
    for place in range(start, stop - 1):
        work.below[line[place] & CLASS_MASK] += 1
        if line[place] >> RANK_SHIFT != line[place + 1] >> RANK_SHIFT:
            work.places[count] = place
            work.gains[count] = chi_squared(work, place + 1 - start, stop - start)
            count += 1
    return count, work.critical[classes]


@kernel
def propose(work: Work, cells: Cells, columns: Ints) -> None:
    """Equations 1 to 3: give each cell its best cut that passes, if these columns better it."""
    for cell in cells:
        if cell["stop"] - cell["start"] < work.critical[2]:  # χ² is at most the number of rows.
            continue
        for column in columns:
            count, bar = gain_curve(work, column, np.int64(cell["start"]), np.int64(cell["stop"]))
            for gap in range(count):
                gain = work.gains[gap] if work.gains[gap] >= bar else FINISHED
                if gain > cell["gain"]:
                    cell["gain"], cell["column"], cell["place"] = gain, column, work.places[gap]
                    cell["rank"] = work.lines[column, work.places[gap]] >> RANK_SHIFT


@kernel
def take_crossed(
    work: Work, cells: Cells, crossed: Cells, column: int, rank: int
) -> tuple[int, int]:
    """Move the cells that a cut runs through to `crossed`, and drop the closed ones.

    Returns how many cells are left, and how many were crossed.
    """
    line = work.lines[column]
    n_left = n_crossed = 0
    for number in range(len(cells)):
        cell = cells[number]
        if cell["gain"] == CLOSED:
            continue
        if line[cell["start"]] >> RANK_SHIFT <= rank < line[cell["stop"] - 1] >> RANK_SHIFT:
            cell["middle"] = cell["stop"]
            for place in range(cell["start"], cell["stop"]):
                is_above = line[place] >> RANK_SHIFT > rank
                work.is_above[line[place] >> ROW_SHIFT & ROW_MASK] = is_above
                cell["middle"] -= is_above
            crossed[n_crossed] = cell
            n_crossed += 1
        else:
            cells[n_left] = cell
            n_left += 1
    return n_left, n_crossed


@kernel
def partition(work: Work, cells: Cells, columns: Ints) -> None:
    """Move each crossed cell's rows above the cut behind those below it, keeping their order."""
    for column in columns:
        line, spare = work.lines[column], work.places
        for cell in cells:
            if line[cell["start"]] >> RANK_SHIFT == line[cell["stop"] - 1] >> RANK_SHIFT:
                continue  # One value: the cell's parts will never be cut here.
            n_above = 0
            for place in range(cell["start"], cell["stop"]):
                entry = line[place]
                line[place - n_above] = spare[n_above] = entry  # Writing both beats a branch.
                n_above += work.is_above[entry >> ROW_SHIFT & ROW_MASK]
            for number in range(n_above):
                line[cell["middle"] + number] = spare[number]


@kernel
def add_gains(work: Work, cells: Cells, columns: Ints, sums: Sums, sign: int) -> None:
    """Put the unfinished ones of these cells into the sums (sign 1), or take them out (−1)."""
    for cell in cells:
        if cell["gain"] < 0:
            continue
        weight = sign * (cell["stop"] - cell["start"]) / sums.unit
        for column in columns:
            count, _ = gain_curve(work, column, np.int64(cell["start"]), np.int64(cell["stop"]))
            before = 0
            for gap in range(count + (count > 0)):  # The sum falls back above the last gap.
                place = work.places[gap] if gap < count else work.places[gap - 1] + 1
                now = np.int64(weight * work.gains[gap]) if gap < count else 0
                slot = column * work.lines.shape[1] + (work.lines[column, place] >> RANK_SHIFT)
                sums.changes[slot] += now - before
                sums.block_changes[slot // BLOCK + 1] += now - before
                before = now


@kernel
def best_sum(work: Work, cells: Cells, changes: Ints, before_block: Ints) -> int:
    """Equation 5: the unfinished cell whose proposal has the highest sum."""
    best, highest = -1, -1
    for number in range(len(cells)):
        if cells[number]["gain"] >= 0:
            slot = cells[number]["column"] * work.lines.shape[1] + cells[number]["rank"]
            total = before_block[slot // BLOCK]
            for earlier in range(np.uint64(slot - slot % BLOCK), np.uint64(slot + 1)):
                total += changes[earlier]
            if total > highest:
                best, highest = number, total
    return best
