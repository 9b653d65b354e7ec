"""The χ² gain of a cut, and the compiled passes over the cells of the grid.

Each column has a line: one entry a row, grouped by cell and rising within a cell. So a cell is
the same stretch of every line, and splitting it needs no sorting.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hassescope.base.bits import Floats, Ints
from hassescope.base.compiling import kernel, subkernel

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
    totals: Ints
    below: Ints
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
    amounts: Ints
    """Room for the changes of one cell."""


@subkernel
def gain_curve(work: Work, column: int, cell: Any) -> tuple[int, int]:
    """Fill `places` and `gains` for each gap in a cell's values; count the gaps and the classes.

    The gain is Pearson's χ² of the table (below the gap, above it) × classes.
    """
    start, stop = cell["start"], np.int64(cell["stop"])
    while stop > start and work.lines[column, stop - 1] >> RANK_SHIFT == MISSING:
        stop -= 1
    entries = work.lines[column, start:stop]
    if stop == start or entries[0] >> RANK_SHIFT == entries[-1] >> RANK_SHIFT:
        return 0, 0
    if len(work.totals) == 2:
        return _two_class_gains(work, entries)
    return _gains(work, entries)


@subkernel
def _gains(work: Work, entries: Ints) -> tuple[int, int]:
    for label in range(len(work.totals)):
        work.totals[label] = work.below[label] = 0
    for entry in entries:
        work.totals[entry & CLASS_MASK] += 1
    count = classes = 0
    for label in range(len(work.totals)):
        classes += work.totals[label] > 0
        work.weights[label] = 1 / max(work.totals[label], 1)
    for place in range(len(entries) - 1 if classes > 1 else 0):
        work.below[entries[place] & CLASS_MASK] += 1
        if entries[place] >> RANK_SHIFT != entries[place + 1] >> RANK_SHIFT:
            total = 0.0
            for label in range(len(work.totals)):
                excess = float(work.below[label] * len(entries) - work.totals[label] * (place + 1))
                total += excess * excess * work.weights[label]
            work.places[count] = place
            work.gains[count] = total / ((place + 1) * (len(entries) - place - 1))
            count += 1
    return count, classes


@subkernel
def _two_class_gains(work: Work, entries: Ints) -> tuple[int, int]:
    """The same, with the count in a register and no branch: three times as fast."""
    n_rows, ones, count = len(entries), 0, np.uint64(0)
    for place in range(n_rows - 1):
        ones += entries[place] & 1
        work.places[count], work.gains[count] = place, ones
        count += np.uint64(entries[place] >> RANK_SHIFT != entries[place + 1] >> RANK_SHIFT)
    ones += entries[-1] & 1
    if ones == 0 or ones == n_rows:
        return 0, 1
    weight = n_rows / (ones * (n_rows - ones))
    for gap in range(count):
        n_below = work.places[gap] + 1.0
        excess = work.gains[gap] * n_rows - ones * n_below
        work.gains[gap] = excess * excess * weight / (n_below * (n_rows - n_below))
    return int(np.int64(count)), 2


@kernel
def propose(work: Work, cells: Cells, columns: Ints) -> None:
    """Equations 1 to 3: give each cell its best cut that passes, if these columns better it."""
    for column in columns:
        for cell in cells:
            if cell["stop"] - cell["start"] < work.critical[2]:
                continue  # χ² is at most the number of rows.
            count, classes = gain_curve(work, column, cell)
            best, gain = 0, CLOSED
            for gap in range(count):
                if work.gains[gap] > gain:
                    best, gain = work.places[gap], work.gains[gap]
            if count and gain < work.critical[classes]:
                gain = FINISHED
            if gain > cell["gain"]:
                cell["gain"], cell["column"], cell["place"] = gain, column, cell["start"] + best
                cell["rank"] = work.lines[column, cell["place"]] >> RANK_SHIFT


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
    spare = work.places
    for column in columns:
        for cell in cells:
            entries = work.lines[column, cell["start"] : cell["stop"]]
            if entries[0] >> RANK_SHIFT == entries[-1] >> RANK_SHIFT:
                continue  # One value: the cell's parts will never be cut here.
            n_below = n_above = np.uint64(0)
            for place in range(len(entries)):
                entry = entries[place]
                entries[n_below] = spare[n_above] = entry  # Writing both beats a branch.
                n_above += work.is_above[entry >> ROW_SHIFT & ROW_MASK]
                n_below = np.uint64(place + 1) - n_above
            for number in range(n_above):
                entries[n_below + number] = spare[number]


@kernel
def add_gains(work: Work, cells: Cells, columns: Ints, sums: Sums, sign: int) -> None:
    """Put the unfinished ones of these cells into the sums (sign 1), or take them out (−1)."""
    for column in columns:
        for cell in cells:
            if cell["gain"] < 0:
                continue
            weight = sign * (cell["stop"] - cell["start"]) / sums.unit
            count, _ = gain_curve(work, column, cell)
            if not count:
                continue
            entries, origin = work.lines[column, cell["start"] :], column * work.lines.shape[1]
            slots, amounts, before = work.places, sums.amounts, 0
            slots[count], work.gains[count] = slots[count - 1] + 1, 0
            for gap in range(count + 1):
                now = int(weight * work.gains[gap])
                slots[gap] = origin + (entries[np.uint64(slots[gap])] >> RANK_SHIFT)
                amounts[gap], before = now - before, now
            # In a loop of their own, the cache misses overlap.
            for gap in range(count + 1):
                sums.changes[np.uint64(slots[gap])] += amounts[gap]
            for gap in range(count + 1):
                sums.block_changes[np.uint64(slots[gap] // BLOCK + 1)] += amounts[gap]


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
