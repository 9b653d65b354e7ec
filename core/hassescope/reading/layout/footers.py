"""Rows that sum a table up or comment on it: totals, subtotals and footnotes."""

import re

import numpy as np
import pandas as pd

from hassescope.reading.layout.profile import FIGURE, Row, profile
from hassescope.reading.types.cells import Cells, matches
from hassescope.reading.types.numbers import parse_numbers

_TAIL_ROWS = 30
_TAIL_CELLS = 50_000
_GROUP_ROWS = 20_000
_TOTAL = re.compile(
    r"(?i)(grand |sub)?(totals?|totale?|totaal|sum|summ[ae]|gesamt(ergebnis)?|razem|celkem|toplam"
    r"|итого|всего|[合总][计計])\W*(\(.*\))?"
)
_AVERAGE = re.compile(r"(?i)(average|mean)\W*")
_SUBTOTAL = r"(?i)\s*(sub-?total\b.*|zwischensumme\b.*|.+ total)\s*"
_NOTE = re.compile(r"(?i)((foot)?notes?|sources?|quelle|fuente|fonte|bron) ?(:.*)?|[*†‡]+ ?\w.*")


def footer(body: pd.DataFrame) -> list[Row]:
    """The last rows, if they are totals, or notes that stand apart from the table."""
    rows = profile(body.tail(min(_TAIL_ROWS, _TAIL_CELLS // body.shape[1]))) if len(body) else []
    start = len(rows)
    for at in range(len(rows) - 1, 0, -1):
        row, above = rows[at], rows[:at]
        label = next(filter(None, row.cells), "")
        is_apart = row.number > above[-1].number + 1
        if _is_total(label, row, above, body):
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


def subtotals(body: pd.DataFrame) -> dict[int, str]:
    """The rows that sum up a group, as a spreadsheet inserts them: with a label, and with gaps."""
    first = body.iloc[:, 0]
    if not matches(Cells.of(first.head(_GROUP_ROWS)).texts, _SUBTOTAL).any():
        return {}
    labels = first[first.astype("str").str.fullmatch(_SUBTOTAL)]
    # A column that is blank in all of them, and in no other row, tells them from data.
    gaps = (body.index[cells == ""] for _, cells in body.items())
    if 2 * len(labels) < len(body) and any(map(labels.index.equals, gaps)):
        return dict(zip(labels.index, labels, strict=True))
    return {}


def _is_total(label: str, row: Row, above: list[Row], body: pd.DataFrame) -> bool:
    """A rating of "average" is none: it stands beside categories or figures that recur."""
    is_named = bool(_TOTAL.fullmatch(label))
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


def _is_sum(column: "pd.Series[str]") -> bool:
    cells = Cells.of(column)
    numbers = parse_numbers(cells.texts, None).values[cells.codes]
    parts = np.nan_to_num(numbers[:-1], posinf=0, neginf=0)
    rounding = 1e-3 if (parts % 1).any() else 1e-12
    return bool(np.count_nonzero(parts) >= 3 and np.isclose(parts.sum(), numbers[-1], rounding))
