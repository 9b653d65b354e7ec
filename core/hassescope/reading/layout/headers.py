"""The top of a table: its titles, its header of one or two rows, and units or questions."""

import re
from collections.abc import Iterator
from itertools import accumulate, pairwise, takewhile
from typing import NamedTuple

from hassescope.reading.layout.footers import TOTAL
from hassescope.reading.layout.profile import FIGURE, Row, quoted
from hassescope.reading.types.cells import NO_FIGURE, tidy

TITLE_ROWS = 30
_ANY_ANSWER = ("Response", "Open-Ended Response")
"""What a survey's export writes below a question that has only one column."""


class Header(NamedTuple):
    """Places count the rows that are not empty, from 0."""

    place: int | None
    start: int
    """The place of the first row of data."""
    notices: tuple[str, ...] = ()
    is_joined: bool = False
    """Whether the names are made of two rows."""


def find_header(head: list[Row]) -> Header:
    top, is_header = _top(head)
    places = (at for at in (top - 1, top) if 0 <= at < len(head) - 2)
    upper = next((at for at in places if _is_header_of_two(head[at:])), None)
    top = top if upper is None else upper
    notices = [f"Skipped above the table: {quoted(head[:top])}."] if top else []
    if upper is not None:
        notices.append(f"Row {head[top].number + 1:,} and the next were joined into one header.")
        return Header(top, top + 2, tuple(notices), is_joined=True)
    if not is_header:
        notices.append(
            "The first row looks like data, so the columns are named column_1, column_2, … "
            "If it is a header, set the header row."
        )
        return Header(None, top, tuple(notices))
    units = list(takewhile(lambda row: _is_units(row, head[top]), head[top + 1 : TITLE_ROWS]))
    # Details of a series have their labels above its dates. Other rows of words may be data.
    units[2:] = takewhile(lambda row: row.verdicts[0] == "word", units[2:])
    if units:
        notices.append(f"Skipped below the header: {quoted(units)}.")
    return Header(top, top + 1 + len(units), tuple(notices))


def is_below_comments(comments: list[Row], head: list[Row]) -> bool:
    """Whether a header follows the lines of comment. If none does, the last of them may be it."""
    if len(comments) == 1 and not re.match("#.", comments[0].cells[0]):
        return False
    top, is_header = _top(head)
    is_plain = _is_labels(head[top]) or (bool(comments[1:]) and head[top].rare > 1)
    return is_header and is_plain and head[top].filled >= comments[-1].filled


def _top(head: list[Row]) -> tuple[int, bool]:
    """The place of the table's first row, and whether that row is a header."""
    if _has_corner(head):
        return 0, True
    width = max(row.filled for row in head)
    first = next(at for at, row in enumerate(head) if 2 * row.filled > width or _is_data(row, 2))
    labels = [at for at, row in enumerate(head[:TITLE_ROWS]) if _is_labels(row)]
    labels += [
        at
        for at, row in enumerate(head[1:TITLE_ROWS], 1)
        if row.filled > max(each.filled for each in head[:at]) and are_years(row, head[at + 1 :])
    ]
    # Above categories alone, a header shows only in that none of its cells recurs.
    labels += [first + 1 for row in head[first + 1 : first + 2] if row.rare == width > 2]

    def after_gap(at: int) -> bool:
        return at > 0 and head[at].number > head[at - 1].number + 1

    def fitness(at: int) -> tuple[int, bool, int]:
        return len(set(head[at].cells) - {""}), after_gap(at) and width <= 2, -at

    top = max([first, *labels], key=fitness)
    if not _is_data(head[top]) or _counts_up(head[top:]):
        return top, True
    # Names right above the data are their header, even if they are too few.
    is_named = top - 1 in labels and head[top - 1].filled > 1 and not after_gap(top)
    return top - is_named, is_named


def _has_corner(head: list[Row]) -> bool:
    """Whether names along the top and down the side meet in an empty cell."""
    top, side = head[0].cells, [row.cells[0] for row in head]
    return len(head) > 1 and not top[0] and len({*top}) == len(top) and len({*side}) == len(side)


def _is_header_of_two(rows: list[Row]) -> bool:
    """Whether the first row names groups of columns, and the second the columns in them."""
    upper, lower, *body = rows
    pairs = list(zip(upper.cells, lower.cells, strict=True))
    is_enough = len(set(lower.cells) - {""}) == sum(map(any, pairs))
    if is_enough or lower.number > upper.number + 1 or upper.filled < 2 or _is_data(upper, 2):
        return False
    if any(map(TOTAL.fullmatch, upper.cells)) and any(
        re.search(r"\d{5}|\d[.,]\d", c) for c in upper.cells
    ):
        return False
    if any(above and below in _ANY_ANSWER for above, below in pairs):
        return not any(cell in _ANY_ANSWER for row in body for cell in row.cells)
    spans = any(below and not above for above, below in pairs[1:])
    beside_figures = [
        below
        for (_, below), first in zip(pairs, body[0].cells, strict=True)
        if FIGURE.fullmatch(first)
    ]
    is_figures = any(map(FIGURE.fullmatch, beside_figures)) and not are_years(lower, body)
    return spans and bool(beside_figures) and not is_figures


def joined(upper: list[str], lower: list[str]) -> list[str]:
    upper, lower = [*map(tidy, upper)], [*map(tidy, lower)]
    groups: Iterator[str] = accumulate(upper, lambda left, own: own or left)
    return [
        own if below in ("", own, *_ANY_ANSWER) else f"{group}: {below}".removeprefix(": ")
        for own, group, below in zip(upper, groups, lower, strict=True)
    ]


def _is_units(row: Row, header: Row) -> bool:
    """Words above figures. A name that the row repeats from the header does not make it data."""
    cells = zip(row.cells, row.verdicts, header.cells, strict=True)
    if any(verdict == "usual" and cell != name for cell, verdict, name in cells):
        return False
    dashes = all(cell in NO_FIGURE or not cell.strip("-:") for cell in row.cells)
    has_bound = any(re.match(r"[<>≤≥]=? ?\d", cell) for cell in row.cells)
    return dashes or (row.words > 0 and not has_bound)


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
        numbers = _numbers(row)
        steps = {round(high - low, 6) for low, high in pairwise(numbers)}
        years = all(1900 <= number <= 2100 for number in numbers)
        enough = years or len(numbers) >= (3 if len(steps) == 1 else 8)
        return bool(steps) and min(steps) > 0 and enough

    return are_years(rows[0], rows[1:]) or (rises(rows[0]) and not any(map(rises, rows[1:4])))


def are_years(row: Row, below: list[Row]) -> bool:
    """Years at even steps, up or down, as hardly any other row has them."""

    def is_run(each: Row) -> bool:
        years = sorted(set(_numbers(each)))
        steps = {high - low for low, high in pairwise(years)}
        is_even = steps == {1} or (len(steps) == 1 and len(years) > 2)
        return is_even and years[0] >= 1900 and years[-1] <= 2100

    return is_run(row) and 10 * sum(map(is_run, below)) <= len(below)


def _numbers(row: Row) -> list[float]:
    return [float(cell) for cell in row.cells if re.fullmatch(r"\d+(\.\d+)?", cell)]
