"""Where the table lies in a grid of cells: below its titles and header, above its totals."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise, takewhile
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from hassescope.base.errors import InputError
from hassescope.model.target import NO
from hassescope.reading.layout.footers import footer, leading_total
from hassescope.reading.layout.groups import group_rows
from hassescope.reading.layout.headers import (
    TITLE_ROWS,
    Header,
    find_header,
    is_below_comments,
    joined,
)
from hassescope.reading.layout.profile import profile, quoted
from hassescope.reading.layout.second_table import second_table
from hassescope.reading.types.categories import is_cross_or_blank
from hassescope.reading.types.cells import as_text

_HEAD_ROWS = 100
_FEW_ROWS = 10
_TELLING_COLUMNS = 200
_MOST_COMMENTS = 1_000
_RULED = r"\s*([-=_+:|\s─-╿]{3,})?"

_Found = tuple[list[int], str]
"""Rows that are no data, and the notice of them."""


class Layout(NamedTuple):
    """Rows keep the numbers that they have in the grid."""

    body: pd.DataFrame
    """The rows of data, under their header's cells."""
    skipped: pd.DataFrame
    """The other rows below the header."""
    header: int | None
    """The number of the header's last row."""
    notices: list[str]
    first_header: Sequence[str] = ()
    """The upper row of a header of two, which is all that other programs take for it."""


def find_table(grid: pd.DataFrame, header_row: int | None) -> Layout:
    grid = _without(grid, _rows_where(grid, lambda cells, _: (cells == "") | cells.str.isspace()))
    is_crosses = header_row is None and _is_cross_table(grid)
    grid = grid if is_crosses else _without_fences(grid)
    if grid.empty:
        raise InputError("The table is empty.")
    header = _header(_left(grid), 1 + grid.index[0] if is_crosses else header_row)
    place, notices = header.place, list(header.notices)
    names, upper = [""] * grid.shape[1] if place is None else _cells(grid, place), []
    if header.is_joined and place is not None:
        names, upper = joined(names, _cells(grid, place + 1)), names
    body = grid.iloc[header.start :]
    if second := None if is_crosses else second_table(_left(body), names):
        start, other = second
        if header_row is None and start < _FEW_ROWS and len(body) > 3 * start:
            return _below_summary(grid, other.number)
        notices.append(
            f"A second table starts in row {other.number + 1:,}, with {quoted([other])}. It was "
            "skipped; to read it instead, set the header row to that."
        )
        body = body.iloc[:start]
    body, more = without_extra_rows(body, names, only_headers=is_crosses)
    number = None if place is None else grid.index[place + header.is_joined]
    below = grid.index[header.start if place is None else place + 1 :]
    skipped = pd.DataFrame()
    if len(below) > len(body):
        skipped = _under(names, grid.loc[below.difference(body.index)])
    return Layout(_under(names, body), skipped, number, notices + more, upper)


def without_extra_rows(
    body: pd.DataFrame, names: list[str], only_headers: bool = False
) -> tuple[pd.DataFrame, list[str]]:
    """The rows of data, and notices of the others."""
    notices = []
    for find in (partial(_repeated_headers, names), *(() if only_headers else _NO_DATA)):
        if len(body) and (found := find(body))[0]:
            notices.append(found[1])
            body = _without(body, found[0])
    return body, notices


def _below_summary(grid: pd.DataFrame, header: int) -> Layout:
    """A few rows above a much longer table are its summary, as on a bank's statement."""
    layout = find_table(grid, header + 1)
    notice = f"Skipped above the table: {quoted(profile(grid.loc[: header - 1]))}."
    return layout._replace(notices=[notice, *layout.notices])


def _repeated_headers(names: list[str], body: pd.DataFrame) -> _Found:
    """Files that were joined end to end bring their headers along."""
    rows = _rows_where(body, lambda cells, at: cells == names[at])
    return rows, f"Rows that repeat the header were skipped: {len(rows):,}."


def _ruled_lines(body: pd.DataFrame) -> _Found:
    def among(part: pd.DataFrame) -> list[int]:
        return _rows_where(part, lambda cells, _: cells.str.fullmatch(_RULED))

    rows = among(body) if among(_ends(_left(body), _HEAD_ROWS)) else []
    return rows, f"Ruled lines were skipped: {len(rows):,}."


def _footer(body: pd.DataFrame) -> _Found:
    rows = footer(_left(body))
    return [row.number for row in rows], f"Skipped below the table: {rows and quoted(rows)}."


def _leading_total(body: pd.DataFrame) -> _Found:
    rows = leading_total(_left(body))
    return [row.number for row in rows], f"Skipped as the total: {rows and quoted(rows)}."


def _groups(body: pd.DataFrame) -> _Found:
    headings, sums = group_rows(_left(body))
    sentences = [
        f"Skipped as {what}: {quoted(profile(body.loc[rows[:3]]))}"
        + (f", of {len(rows):,} in all." if rows[3:] else ".")
        for what, rows in (("subtotals", sums), ("headings", headings))
        if rows
    ]
    return sorted(headings + sums), " ".join(sentences)


_NO_DATA = (_ruled_lines, _footer, _leading_total, _groups)


def _header(grid: pd.DataFrame, header_row: int | None) -> Header:
    if header_row is None:
        firsts = map(as_text, grid.iloc[:_MOST_COMMENTS, 0])
        count = len([*takewhile(lambda cell: cell.startswith(("#", "//", "%")), firsts)])
        if 0 < count < len(grid) - 1:
            comments, head = (
                profile(grid.head(count)),
                profile(grid.iloc[count : count + _HEAD_ROWS]),
            )
            if is_below_comments(comments, head):
                below = find_header(head)
                notices = (f"Skipped above the table: {quoted(comments)}.", *below.notices)
                place = None if below.place is None else below.place + count
                return Header(place, below.start + count, notices, below.is_joined)
        return find_header(profile(grid.head(_HEAD_ROWS)))
    if header_row == 0:
        return Header(None, 0)
    if header_row - 1 not in grid.index:
        raise InputError(f"Row {header_row:,} is empty, so it cannot be the header.")
    place = int(grid.index.searchsorted(header_row - 1))
    return Header(place, place + 1)


def _is_cross_table(grid: pd.DataFrame) -> bool:
    """Names above nothing but crosses. Then every row is an object, even one named Total."""
    if min(grid.shape) < 2 or not all(map(is_cross_or_blank, _cells(_left(grid), 1)[1:])):
        return False
    corner, *names = _cells(grid, 0)
    if not all(names) or (corner and all(map(is_cross_or_blank, names))):
        return False
    cells = _ends(grid.iloc[1:, 1:], _HEAD_ROWS).to_numpy(object)
    if not all(map(is_cross_or_blank, marks := {*map(as_text, cells.flat)})):
        return False
    # A last row without marks is a note, if it stands apart or the other rows write out their no.
    is_apart = grid.index[-1] > grid.index[-2] + 1
    return any(cells[-1] != "") or not (is_apart or any(mark.lower() in NO for mark in marks))


def _without_fences(grid: pd.DataFrame) -> pd.DataFrame:
    """A table that was copied from Markdown stands between them."""
    if grid.empty or not any(as_text(cell).startswith("```") for cell in grid.iloc[:TITLE_ROWS, 0]):
        return grid
    return _without(grid, _rows_where(grid, lambda cells, _: cells.str.match(r"\s*(```|$)")))


def _cells(grid: pd.DataFrame, place: int) -> list[str]:
    return [*map(as_text, grid.iloc[place].tolist())]


def _left(grid: pd.DataFrame) -> pd.DataFrame:
    """The columns that tell what each row is. Each more would cost as much, and tell nothing."""
    return grid if grid.shape[1] <= _TELLING_COLUMNS else grid.iloc[:, :_TELLING_COLUMNS]


def _under(names: list[str], rows: pd.DataFrame) -> pd.DataFrame:
    return rows.set_axis(names, axis="columns")


def _ends(grid: pd.DataFrame, rows: int) -> pd.DataFrame:
    return grid if len(grid) <= 2 * rows else pd.concat([grid.head(rows), grid.tail(rows)])


def _without(grid: pd.DataFrame, rows: list[int]) -> pd.DataFrame:
    if not rows or len(rows) > _FEW_ROWS:
        return grid.drop(index=rows) if rows else grid
    # Slices share their cells with the grid, which may fill much of the memory.
    ends = [-1, *grid.index.searchsorted(rows), len(grid)]
    return pd.concat([grid.iloc[before + 1 : after] for before, after in pairwise(ends)])


def _rows_where(grid: pd.DataFrame, test: Callable[[Any, int], Any]) -> list[int]:
    """The rows that pass a test in every column. Most rows fail in the first."""
    rows: Any = slice(None)
    for at in range(grid.shape[1]):
        passed = test(grid.iloc[:, at].iloc[rows].astype("str"), at).to_numpy()
        if not len(rows := rows[passed] if at else np.flatnonzero(passed)):
            break
    return list(grid.index[rows])
