"""The χ² gain of a cut, and the compiled passes over the cells of the grid.

Each column has a line: one entry a row, grouped by cell and rising within a cell. So a cell is
the same stretch of every line, and splitting it needs no sorting.

Every first search waits for these to compile. So they call one function at most, take no slices,
and index with unsigned numbers, for which numba adds no code to count from the end.
"""

from functools import partial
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

_kernel = partial(kernel, allocates=False)

CELL = np.dtype(
    [(field, np.uint32) for field in ("start", "middle", "stop", "column", "place", "rank")]
    + [("gain", np.float64)]
)
"""A stretch of the lines and its best cut: in `column`, above the entry at `place` of `rank`."""
Cells = NDArray[Any]
Places = NDArray[np.uint32]


class Tally(NamedTuple):
    """Room for a number a class."""

    totals: Ints
    below: Ints
    weights: Floats


class Sums(NamedTuple):
    """Σ |cell| × gain over the unfinished cells, at every rank of every column.

    It is kept as its changes from rank to rank, in whole multiples of `unit`, so that taking a
    cell out undoes putting it in exactly.
    """

    changes: Ints
    block_changes: Ints
    """Their sum over each `BLOCK` ranks."""
    held: Ints
    """What each entry of the lines has added to the change at its rank."""
    unit: float


@subkernel
def gain_curve(
    lines: Ints, column: int, cell: Any, places: Places, gains: Floats, tally: Tally | None
) -> tuple[int, int]:
    """Fill `places` and `gains` for each gap in a cell's values; count the gaps and the classes.

    The gain is Pearson's χ² of the table (below the gap, above it) × classes. Two classes need
    no `tally` and are three times as fast; only the branch that is taken gets compiled.
    """
    start, stop = cell["start"], cell["stop"]
    while stop > start and lines[column, np.uint32(stop - 1)] >> RANK_SHIFT == MISSING:
        stop = np.uint32(stop - 1)
    last, n_rows, count = np.uint32(stop - 1), np.int64(stop) - start, 0
    if not n_rows or lines[column, start] >> RANK_SHIFT == lines[column, last] >> RANK_SHIFT:
        return 0, 0
    if tally is None:
        ones = 0
        for place in range(start, last):
            entry = lines[column, place]
            ones += entry & 1
            places[np.uint64(count)], gains[np.uint64(count)] = place, ones
            count += entry >> RANK_SHIFT != lines[column, np.uint64(place + 1)] >> RANK_SHIFT
        ones += lines[column, last] & 1
        if ones == 0 or ones == n_rows:
            return 0, 1
        weight = n_rows / (ones * (n_rows - ones))
        for gap in range(count):
            n_below = places[gap] + 1.0 - start
            excess = gains[gap] * n_rows - ones * n_below
            gains[gap] = excess * excess * weight / (n_below * (n_rows - n_below))
        return count, 2
    totals, below, weights = tally
    for label in range(len(totals)):
        totals[label] = below[label] = 0
    for place in range(start, stop):
        totals[lines[column, place] & CLASS_MASK] += 1
    classes = 0
    for label in range(len(totals)):
        classes += totals[label] > 0
        weights[label] = 1 / (totals[label] or 1)
    for place in range(start, last if classes > 1 else start):
        entry = lines[column, place]
        below[entry & CLASS_MASK] += 1
        if entry >> RANK_SHIFT != lines[column, np.uint64(place + 1)] >> RANK_SHIFT:
            size, total = np.int64(place) + 1 - start, 0.0
            for label in range(len(totals)):
                excess = np.float64(below[label] * n_rows - totals[label] * size)
                total += excess * excess * weights[label]
            places[count], gains[count] = place, total / (size * (n_rows - size))
            count += 1
    return count, classes


@_kernel
def propose(
    lines: Ints,
    cells: Cells,
    columns: Places,
    places: Places,
    gains: Floats,
    tally: Tally | None,
    critical: Floats,
) -> None:
    """Equations 1 to 3: give each cell its best cut that passes, if these columns better it."""
    for column in columns:
        for cell in cells:
            if cell["stop"] - cell["start"] < critical[2]:
                continue  # χ² is at most the number of rows.
            count, classes = gain_curve(lines, column, cell, places, gains, tally)
            best, gain = cell["start"], CLOSED
            for gap in range(count):
                if gains[gap] > gain:
                    best, gain = places[gap], gains[gap]
            if count and gain < critical[classes]:
                gain = FINISHED
            if gain > cell["gain"]:
                cell["gain"], cell["column"], cell["place"] = gain, column, best
                cell["rank"] = lines[column, best] >> RANK_SHIFT


@_kernel
def take_crossed(
    line: Ints, cells: Cells, crossed: Cells, rank: int, is_above: NDArray[np.uint8]
) -> tuple[int, int]:
    """Move the cells that a cut runs through to `crossed`, and drop the closed ones.

    Returns how many cells are left, and how many were crossed.
    """
    n_left = n_crossed = 0
    for cell in cells:
        if cell["gain"] == CLOSED:
            continue
        start, stop = cell["start"], cell["stop"]
        if line[start] >> RANK_SHIFT <= rank < line[stop - 1] >> RANK_SHIFT:
            cell["middle"] = stop
            for place in range(start, stop):
                side = line[place] >> RANK_SHIFT > rank
                is_above[line[place] >> ROW_SHIFT & ROW_MASK] = side
                cell["middle"] -= side
            crossed[n_crossed] = cell
            n_crossed += 1
        else:
            cells[n_left] = cell
            n_left += 1
    return n_left, n_crossed


@_kernel
def partition(
    lines: Ints,
    cells: Cells,
    columns: Places,
    spare: Ints,
    is_above: NDArray[np.uint8],
    held: Ints | None,
) -> None:
    """Move each crossed cell's rows above the cut behind those below it, keeping their order.

    If there is an array `held`, its numbers move with the entries.
    """
    for column in columns:
        for cell in cells:
            start, stop = cell["start"], cell["stop"]
            if lines[column, start] >> RANK_SHIFT == lines[column, stop - 1] >> RANK_SHIFT:
                continue  # One value: the cell's parts will never be cut here.
            n_above = np.uint64(0)
            for place in range(start, stop):
                entry = lines[column, place]
                lines[column, place - n_above] = spare[0, n_above] = entry  # Both beat a branch.
                if held is not None:
                    held[column, place - n_above] = spare[1, n_above] = held[column, place]
                n_above += is_above[entry >> ROW_SHIFT & ROW_MASK]
            for number in range(n_above):
                lines[column, cell["middle"] + number] = spare[0, number]
                if held is not None:
                    held[column, cell["middle"] + number] = spare[1, number]


@_kernel
def add_gains(
    lines: Ints,
    cells: Cells,
    columns: Places,
    places: Places,
    gains: Floats,
    tally: Tally | None,
    amounts: Ints,
    sums: Sums,
) -> None:
    """Replace what the entries of these cells hold in the sums by the cells' present gains."""
    changes, block_changes, held, unit = sums
    for column in columns:
        for cell in cells:
            start, stop, count = cell["start"], cell["stop"], 0
            if cell["gain"] >= 0:
                count, _ = gain_curve(lines, column, cell, places, gains, tally)
            for place in range(start, stop):
                amounts[place - start], held[column, place] = -held[column, place], 0
            if count:
                weight, before = (stop - start) / unit, 0
                places[count], gains[count] = places[count - 1] + 1, 0
                for gap in range(count + 1):
                    now = int(weight * gains[gap])
                    held[column, places[gap]], before = now - before, now
            # In a loop of their own, the cache misses overlap.
            for place in range(start, stop):
                amount = amounts[place - start] + held[column, place]
                if amount:
                    rank = np.uint64(lines[column, place] >> RANK_SHIFT)
                    changes[column, rank] += amount
                    block_changes[column, rank // np.uint64(BLOCK)] += amount


@_kernel
def best_sum(cells: Cells, changes: Ints, through_block: Ints) -> int:
    """Equation 5: the unfinished cell whose proposal has the highest sum."""
    best, highest = -1, -1
    for number in range(len(cells)):
        if cells[number]["gain"] >= 0:
            column, rank = cells[number]["column"], np.int64(cells[number]["rank"])
            total = through_block[column, rank // BLOCK - 1] if rank >= BLOCK else 0
            for earlier in range(np.uint64(rank - rank % BLOCK), np.uint64(rank + 1)):
                total += changes[column, earlier]
            if total > highest:
                best, highest = number, total
    return best
