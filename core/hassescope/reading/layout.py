"""Where the table lies in a grid of cells: below its titles and header, above its totals."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import pairwise, takewhile
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from hassescope.base.errors import InputError
from hassescope.reading.cells import NO_FIGURE, as_text, listed, tidy
from hassescope.reading.dates import DATE

_HEAD_ROWS = 100
_HEAD_CELLS = 30_000
_TITLE_ROWS = 30
_FEW_ROWS = 10
_GROUP_ROWS = 20_000
_FIGURE = re.compile(r"[^\w<>]{0,3}\d[\d\s.,:/'’T+-]*([eE][-+]?\d+)?(\W{0,3}| \w{1,3})|-?inf")
_TOTAL = re.compile(
    r"(?i)(grand |sub)?(totals?|totale?|totaal|sum|summ[ae]|gesamt(ergebnis)?|razem|celkem|toplam"
    r"|итого|всего|[合总][计計])\W*(\(.*\))?"
)
_AVERAGE = re.compile(r"(?i)(average|mean)\W*")
_SUBTOTAL = r"(?i)\s*(sub-?total\b.*|zwischensumme\b.*|.+ total)\s*"


class Row(NamedTuple):
    """How one row's cells compare with the rest of their columns."""

    number: int
    cells: list[str]
    words: int
    """Words at the top of a column of figures."""
    usual: int
    """Figures among figures, and categories that recur."""
    rare: int
    """Cells that occur only once in a column of categories."""

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))


def find_table(grid: pd.DataFrame, header_row: int | None) -> tuple[pd.DataFrame, list[str]]:
    """The grid's rows of data under their header's cells, and notices on what was skipped."""
    grid = _without_empty_rows(grid)
    if grid.empty:
        raise InputError("The table is empty.")
    if header_row is None:
        header, start, notices = _find_header(grid)
    elif header_row == 0:
        header, start, notices = None, 0, []
    elif header_row - 1 in grid.index:
        header = int(grid.index.searchsorted(header_row - 1))
        start, notices = header + 1, []
    else:
        raise InputError(f"Row {header_row:,} is empty, so it cannot be the header.")
    body = grid.iloc[start:]
    if footer := _footer(body):
        notices.append(f"Skipped below the table: {_quoted(footer)}.")
        body = body.iloc[: -len(footer)]
    names = [""] * grid.shape[1] if header is None else [*map(as_text, grid.iloc[header])]
    # Files that were joined end to end bring their headers along.
    if len(repeats := _rows_where(body, lambda cells, at: cells == names[at])):
        notices.append(f"Rows that repeat the header were skipped: {len(repeats):,}.")
        body = body.drop(index=repeats)
    if subtotals := _subtotals(body):
        notices.append(f"Skipped as subtotals: {listed([*subtotals.values()])}.")
        body = body.drop(index=list(subtotals))
    return body.set_axis(names, axis="columns").reset_index(drop=True), notices


def _find_header(grid: pd.DataFrame) -> tuple[int | None, int, list[str]]:
    """The places of the header and of the first row of data, and notices."""
    head = _profile(grid.head(max(_TITLE_ROWS, min(_HEAD_ROWS, _HEAD_CELLS // grid.shape[1]))))
    top, is_header = _top(head)
    notices = [f"Skipped above the table: {_quoted(head[:top])}."] if top else []
    if not is_header:
        notices.append(
            "The first row looks like data, so the columns are named column_1, column_2, … "
            "If it is a header, set the header row."
        )
        return None, top, notices
    if units := list(takewhile(_is_units, head[top + 1 : top + 3])):
        notices.append(f"Skipped below the header: {_quoted(units)}.")
    return top, top + 1 + len(units), notices


def _without_empty_rows(grid: pd.DataFrame) -> pd.DataFrame:
    """Also without the fences of a table that was copied from Markdown."""
    empty = _rows_where(grid, lambda cells, _: cells.str.fullmatch(r"\s*(```.*)?"))
    if len(empty) > _FEW_ROWS:
        return grid.drop(index=empty)
    # Slices share their cells with the grid, which may fill much of the memory.
    ends = [-1, *grid.index.get_indexer(empty), len(grid)]
    return pd.concat([grid.iloc[before + 1 : after] for before, after in pairwise(ends)])


def _rows_where(grid: pd.DataFrame, test: Callable[[Any, int], Any]) -> "pd.Index[int]":
    """The rows that pass a test in every column. Most rows fail in the first."""
    rows = np.arange(len(grid))
    for at in range(grid.shape[1]):
        if len(rows):
            rows = rows[test(grid.iloc[:, at].iloc[rows].astype("str"), at).to_numpy()]
    return grid.index[rows]


def _profile(head: pd.DataFrame) -> list[Row]:
    rows = [[tidy(as_text(cell)) for cell in row] for row in head.to_numpy(object)]
    verdicts = zip(*(_judge(column) for column in zip(*rows, strict=True)), strict=True)
    return [
        Row(number, cells, *map(verdict.count, ("word", "usual", "rare")))
        for number, cells, verdict in zip(head.index, rows, verdicts, strict=True)
    ]


def _judge(column: Sequence[str]) -> list[str]:
    counts = Counter(cell for cell in column if cell and (cell not in NO_FIGURE or cell.isalpha()))
    figures = {cell for cell in counts if _FIGURE.fullmatch(cell)}
    dates = {cell for cell in figures if re.fullmatch(DATE, cell)}
    if dates and counts.total() > 3 * sum(counts[cell] for cell in dates):
        figures -= dates  # A month above its amounts is their name.
    words = [cell for cell in counts if cell not in figures and cell not in NO_FIGURE]
    if sum(counts[cell] for cell in figures) >= max(2, sum(counts[cell] for cell in words)):
        verdicts = dict.fromkeys(figures, "usual") | dict.fromkeys(words, "word")
    else:
        once = "rare" if 2 * (len(counts) - 1) <= counts.total() else ""
        verdicts = {cell: "usual" if count > 1 else once for cell, count in counts.items()}
    return [verdicts.get(cell, "") for cell in column]


def _top(head: list[Row]) -> tuple[int, bool]:
    """The place of the table's first row, and whether that row is a header."""
    if _has_corner(head):
        return 0, True
    width = max(row.filled for row in head)
    first = next(at for at, row in enumerate(head) if 2 * row.filled > width or _is_data(row, 2))
    labels = [at for at, row in enumerate(head[:_TITLE_ROWS]) if _is_labels(row)]
    # Above categories alone, a header shows only in that none of its cells recurs.
    labels += [first + 1 for row in head[first + 1 : first + 2] if row.rare == width > 2]

    def fitness(at: int) -> tuple[int, bool, int]:
        after_gap = at > 0 and head[at].number > head[at - 1].number + 1
        return len(set(head[at].cells) - {""}), after_gap and width <= 2, -at

    top = max([first, *labels], key=fitness)
    return top, not _is_data(head[top]) or _counts_up(head[top:])


def _has_corner(head: list[Row]) -> bool:
    """Whether names along the top and down the side meet in an empty cell."""
    top, side = head[0].cells, [row.cells[0] for row in head]
    return len(head) > 1 and not top[0] and len({*top}) == len(top) and len({*side}) == len(side)


def _is_units(row: Row) -> bool:
    dashes = all(cell in NO_FIGURE or not cell.strip("-:") for cell in row.cells)
    has_bound = any(re.match(r"[<>≤≥]=? ?\d", cell) for cell in row.cells)
    return (_is_labels(row) and not has_bound) or (dashes and not row.usual)


def _is_data(row: Row, evidence: int = 1) -> bool:
    """Single letters prove little, since a, b and y name columns as often as categories."""
    letters = sum(len(cell) == 1 and cell.isalpha() for cell in row.cells)
    by_chance = row.usual <= letters and row.usual < 0.8 * row.filled
    return not row.words and row.usual >= row.rare + evidence and not by_chance


def _is_labels(row: Row) -> bool:
    return row.words > 0 and not row.usual


def _counts_up(rows: list[Row]) -> bool:
    """Whether the first row alone has rising numbers, as years and wavelengths in a header do."""

    def rises(row: Row) -> bool:
        numbers = [float(cell) for cell in row.cells if re.fullmatch(r"\d+(\.\d+)?", cell)]
        steps = {round(high - low, 6) for low, high in pairwise(numbers)}
        years = all(1900 <= number <= 2100 for number in numbers)
        enough = years or len(numbers) >= (3 if len(steps) == 1 else 8)
        return bool(steps) and min(steps) > 0 and enough

    return rises(rows[0]) and not any(map(rises, rows[1:4]))


def _footer(body: pd.DataFrame) -> list[Row]:
    """The last rows, if they are totals, or notes that stand apart from the table."""
    tail = body.tail(_TITLE_ROWS)
    rows = _profile(tail) if len(tail) else []
    start = len(rows)
    for at in range(len(rows) - 1, 0, -1):
        row = rows[at]
        label = next(filter(None, row.cells), "")
        column = body.iloc[:, row.cells.index(label)]
        is_apart = row.number > rows[at - 1].number + 1 and " " in label
        if _is_total(label, row, rows[:at]) and (column == column[row.number]).sum() == 1:
            start = at
        elif row.filled > 1 or len(row.cells) < 2:
            break
        elif is_apart or (row.words and len(row.cells) > 2):
            start = at
    return rows[start:]


def _is_total(label: str, row: Row, above: list[Row]) -> bool:
    """A rating of "average" is none: it stands beside categories or figures that recur."""
    if not _AVERAGE.fullmatch(label):
        return bool(_TOTAL.fullmatch(label))
    others = [(at, cell) for at, cell in enumerate(row.cells) if cell and cell != label]
    new = [cell for at, cell in others if all(each.cells[at] != cell for each in above)]
    return bool(new) and all(_FIGURE.fullmatch(cell) for _, cell in others)


def _subtotals(body: pd.DataFrame) -> dict[int, str]:
    """The rows that sum up a group, as a spreadsheet inserts them: with a label, and with gaps."""
    first = body.iloc[:, 0]
    if not first.head(_GROUP_ROWS).astype("str").str.fullmatch(_SUBTOTAL).any():
        return {}
    labels = first[first.astype("str").str.fullmatch(_SUBTOTAL)]
    # A column that is blank in all of them, and in no other row, tells them from data.
    gaps = (body.index[cells == ""] for _, cells in body.items())
    if 2 * len(labels) < len(body) and any(map(labels.index.equals, gaps)):
        return dict(zip(labels.index, labels, strict=True))
    return {}


def _quoted(rows: list[Row]) -> str:
    return listed([", ".join(filter(None, row.cells)) for row in rows])
