"""Where the table lies in a grid of cells: below its titles and header, above its totals."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

import pandas as pd

from hassescope.errors import InputError
from hassescope.reading.cells import NO_FIGURE, as_text, tidy

_HEAD_ROWS = 100
_HEAD_CELLS = 30_000
_TITLE_ROWS = 30
_FIGURE = re.compile(r"[^\w<>]{0,3}\d[\d\s.,:/'’T+-]*([eE][-+]?\d+)?(\W{0,3}| \w{1,3})|-?inf")
_TOTAL = re.compile(r"(?i)(grand |sub)?(totals?|totale?|sum|summe|gesamt|average|mean)\W*")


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
    if header_row and header_row - 1 not in grid.index:
        raise InputError(f"There is no row {header_row:,} to be the header.")
    grid = _without_empty_rows(grid.loc[max((header_row or 0) - 1, 0) :])
    if grid.empty:
        raise InputError("The table is empty.")
    if header_row and grid.index[0] != header_row - 1:
        raise InputError(f"Row {header_row:,} is empty, so it cannot be the header.")
    head = _profile(grid.head(max(_TITLE_ROWS, min(_HEAD_ROWS, _HEAD_CELLS // grid.shape[1]))))
    top, is_header = _top(head) if header_row is None else (0, header_row > 0)
    names = [*map(as_text, grid.iloc[top])] if is_header else [""] * grid.shape[1]
    notices = [f"Skipped above the table: {_quoted(row.cells for row in head[:top])}."] * (top > 0)
    start = top + is_header
    if header_row is None and not is_header:
        notices.append(
            "The first row looks like data, so the columns are named column_1, column_2, … "
            "If it is a header, set the header row."
        )
    elif is_header and header_row is None and start < len(head) and _is_labels(head[start]):
        notices.append(f"Skipped below the header: {_quoted([head[start].cells])}.")
        start += 1
    body = grid.iloc[start:]
    if footer := _footer(body):
        notices.append(f"Skipped below the table: {_quoted(footer)}.")
        body = body.iloc[: -len(footer)]
    if is_header and (repeats := _copies(body, grid.iloc[top])):
        notices.append(f"Rows that repeat the header were skipped: {len(repeats):,}.")
        body = body.drop(index=repeats)
    used = [
        bool(name.strip()) or not _blank(body.iloc[:, at]).all() for at, name in enumerate(names)
    ]
    return body.set_axis(names, axis="columns").loc[:, used].reset_index(drop=True), notices


def _blank(cells: "pd.Series[str]") -> "pd.Series[bool]":
    return cells.astype("str").str.strip() == ""


def _without_empty_rows(grid: pd.DataFrame) -> pd.DataFrame:
    """Also without the fences of a table that was copied from Markdown."""
    if grid.empty:
        return grid
    first = grid.iloc[:, 0].astype("str").str.strip()
    empty = grid[(first == "") | first.str.startswith("```")]
    for at in range(1, grid.shape[1]):
        if len(empty):
            empty = empty[_blank(empty.iloc[:, at])]
    return grid.drop(index=empty.index) if len(empty) else grid


def _rows(grid: pd.DataFrame) -> list[list[str]]:
    return [[tidy(as_text(cell)) for cell in row] for row in grid.to_numpy(object)]


def _profile(head: pd.DataFrame) -> list[Row]:
    rows = _rows(head)
    verdicts = zip(*(_judge(column) for column in zip(*rows, strict=True)), strict=True)
    return [
        Row(number, cells, *map(verdict.count, ("word", "usual", "rare")))
        for number, cells, verdict in zip(head.index, rows, verdicts, strict=True)
    ]


def _judge(column: Sequence[str]) -> list[str]:
    counts = Counter(cell for cell in column if cell and (cell not in NO_FIGURE or cell.isalpha()))
    figures = {cell for cell in counts if _FIGURE.fullmatch(cell)}
    words = [cell for cell in counts if cell not in figures and cell not in NO_FIGURE]
    if figures and sum(counts[cell] for cell in figures) >= sum(counts[cell] for cell in words):
        verdicts = dict.fromkeys(figures, "usual") | dict.fromkeys(words, "word")
    else:
        once = "rare" if 2 * (len(counts) - 1) <= counts.total() else ""
        verdicts = {cell: "usual" if count > 1 else once for cell, count in counts.items()}
    return [verdicts.get(cell, "") for cell in column]


def _top(head: list[Row]) -> tuple[int, bool]:
    """The place of the table's first row, and whether that row is a header."""
    width = max(row.filled for row in head)
    first = next(at for at, row in enumerate(head) if 2 * row.filled > width or _is_data(row, 2))
    labels = [at for at, row in enumerate(head[:_TITLE_ROWS]) if _is_labels(row)]

    def fitness(at: int) -> tuple[int, bool, int]:
        after_gap = at > 0 and head[at].number > head[at - 1].number + 1
        return len(set(head[at].cells) - {""}), after_gap and width <= 2, -at

    top = max([first, *labels], key=fitness)
    return top, not _is_data(head[top]) or _counts_up(head[top:])


def _is_data(row: Row, evidence: int = 1) -> bool:
    return not row.words and row.usual >= row.rare + evidence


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


def _footer(body: pd.DataFrame) -> list[list[str]]:
    """The last rows, if they are totals, or notes that stand apart from the table."""
    tail = body.tail(_TITLE_ROWS)
    rows = _profile(tail) if len(tail) else []
    start = len(rows)
    for at in range(len(rows) - 1, 0, -1):
        row = rows[at]
        label = next(filter(None, row.cells), "")
        column = body.iloc[:, row.cells.index(label)]
        if _TOTAL.fullmatch(label) and (column == column[row.number]).sum() == 1:
            start = at
        elif row.filled > 1 or len(row.cells) < 3:
            break
        elif row.words or (row.number > rows[at - 1].number + 1 and " " in label):
            start = at
    return [row.cells for row in rows[start:]]


def _copies(body: pd.DataFrame, header: "pd.Series[str]") -> list[int]:
    """Files that were joined end to end bring their headers along."""
    for name, cell in header.items():
        if len(body):
            body = body[body[name] == cell]
    return body.index.tolist()


def _quoted(rows: Iterable[list[str]]) -> str:
    texts = [", ".join(filter(None, cells)) for cells in rows]
    shown = [repr(text if len(text) <= 50 else f"{text[:50]}…") for text in texts[:3]]
    return "; ".join(shown + ([f"{len(texts) - 3:,} more rows"] if len(texts) > 3 else []))
