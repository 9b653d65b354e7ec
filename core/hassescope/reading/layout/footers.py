"""Rows that sum a table up or comment on it: totals and footnotes."""

import re
from typing import Any

import numpy as np
import pandas as pd

from hassescope.base.bits import Floats
from hassescope.reading.layout.profile import FIGURE, Row, profile
from hassescope.reading.types.cells import Cells
from hassescope.reading.types.numbers import parse_numbers

_TAIL_ROWS = 30
TOTAL = re.compile(
    r"(?i)(grand |sub)?(totals?|totale?|totaal|sum|summ[ae]|gesamt(ergebnis)?|razem|celkem|toplam"
    r"|итого|всего|[合总][计計])\W*(\(.*\))?"
)
_AVERAGE = re.compile(r"(?i)(average|mean)\W*")
_STATISTIC = re.compile(
    r"(?i)(average|avg|mean|median|min(imum)?|max(imum)?|count|sd|std?\.? ?(dev\w*)?)\W*"
)
_PAGE_END = re.compile(r"(?i)\W*(page \d+( ?(of|/) ?\d+)?|end of (report|file|data|list))\W*")
_NOTE = re.compile(
    r"(?i)((foot)?notes?|sources?|quelle|fuente|fonte|bron) ?(:.*)?|[*†‡]+ ?\w.*"
    r"|\(?\d+ (row|record)(s|\(s\))?( (affected|selected|in set)\b.*)?\)?"
)


def footer(body: pd.DataFrame) -> list[Row]:
    """The last rows, if they are totals, or notes that stand apart from the table."""
    rows = profile(body.tail(_TAIL_ROWS))
    start, statistics = len(rows), _statistics(rows)
    for at in range(len(rows) - 1, 0, -1):
        row, above = rows[at], rows[:at]
        label = next(filter(None, row.cells), "")
        is_apart = row.number > above[-1].number + 1
        is_end = row.filled == 1 and _PAGE_END.fullmatch(label)
        if is_end or row.number in statistics or _is_total(label, row, above, body):
            start = at
        elif len(row.cells) < 2:
            break
        elif _NOTE.fullmatch(label) and row.verdicts[row.cells.index(label)] != "usual":
            start = at if is_apart or not row.usual else start
        elif row.filled == 1:
            start = at if (is_apart and " " in label) or (row.words and row.cells[2:]) else start
        elif row.usual or not (row.words or row.rare):
            break
        elif is_apart:
            start = at
    return rows[start:]


def _statistics(rows: list[Row]) -> set[int]:
    """Rows such as Min and Max, if several each stand once, with only figures. Max may be a man."""
    named = [
        (cells[0].lower(), row.number)
        for row in rows
        if (cells := [*filter(None, row.cells)])[1:]
        and _STATISTIC.fullmatch(cells[0])
        and all(map(FIGURE.fullmatch, cells[1:]))
    ]
    return {number for _, number in named} if 1 < len(named) == len(dict(named)) else set()


def leading_total(body: pd.DataFrame) -> list[Row]:
    """The first row, if it is the total, as reports on the web put it."""
    rows = profile(body.head(_TAIL_ROWS))
    if len(rows) < 4:
        return []
    row, *below = rows
    label = next(filter(None, row.cells), "")
    stands_out = TOTAL.fullmatch(label) or row.filled < min(each.filled for each in below)
    has_figures = any(map(FIGURE.fullmatch, row.cells))
    return [row] if stands_out and has_figures and _is_total(label, row, below, body[::-1]) else []


def _is_total(label: str, row: Row, above: list[Row], body: pd.DataFrame) -> bool:
    """A rating of "average" is none: it stands beside categories or figures that recur."""
    is_named = bool(TOTAL.fullmatch(label))
    if _AVERAGE.fullmatch(label):
        others = [(at, cell) for at, cell in enumerate(row.cells) if cell and cell != label]
        new = [cell for at, cell in others if all(each.cells[at] != cell for each in above)]
        is_named = bool(new) and all(FIGURE.fullmatch(cell) for _, cell in others)
    if not is_named:
        return _sums_up(row, above, body)
    column = body.iloc[:, row.cells.index(label)]
    return bool((column == column[row.number]).sum() == 1)


def _sums_up(row: Row, above: list[Row], body: pd.DataFrame) -> bool:
    """Whether it holds the sums of the rows above, under any label or none."""
    figures = [at for at, cell in enumerate(row.cells) if FIGURE.fullmatch(cell)]
    if len(above) < 3 or row.filled > len(figures) + 1 or row.usual > len(figures):
        return False
    # Only a figure that is larger than those near it is worth adding up a column for.
    large = [
        at
        for at in figures[:20]
        if all(_size(each.cells[at]) < _size(row.cells[at]) for each in above)
    ]
    sums = sum(_is_sum(body.iloc[:, at].loc[: row.number]) for at in large)
    has_gap = row.filled < min(each.filled for each in above)
    return sums >= 2 or (sums == 1 and (has_gap or len(above) >= 10) and len(figures) <= 3)


def _size(cell: str) -> tuple[int, str]:
    """Roughly how large a figure is, whatever its notation."""
    digits = re.sub(r"[.,](\d\d?|\d{4,})\D*$|\D", "", cell)
    return len(digits), digits


def amounts(column: "pd.Series[Any]") -> Floats:
    cells = Cells.of(column)
    filled = ~cells.are(())
    numbers = np.full(len(filled), np.nan)
    numbers[filled] = parse_numbers(cells.texts.filter(filled), None).values
    return numbers[cells.codes]


def _is_sum(column: "pd.Series[str]") -> bool:
    numbers = amounts(column)
    parts = np.nan_to_num(numbers[:-1], posinf=0, neginf=0)
    rounding = 1e-3 if (parts % 1).any() else 1e-12
    return bool(np.count_nonzero(parts) >= 3 and np.isclose(parts.sum(), numbers[-1], rounding))
