"""Rows that sum a table up or comment on it: totals and footnotes."""

import re
from typing import Any

import numpy as np
import pandas as pd

from hassescope.base.bits import Floats
from hassescope.reading.layout.profile import FIGURE, Row, profile
from hassescope.reading.types.cells import Cells, even_sample
from hassescope.reading.types.numbers import decimal_mark, parse_numbers

_TAIL_ROWS = 30
TOTAL = re.compile(
    r"(?i)(grand |sub)?(totals?|totale?|totaal|sum|summ[ae]|gesamt(ergebnis)?|razem|celkem|toplam"
    r"|итого|всего|[合总][计計])\W*(\(.*\))?"
)
_AVERAGE = re.compile(r"(?i)(average|mean)\W*")
_STATISTIC = re.compile(
    r"(?i)(average|avg|mean|median|min(imum)?|max(imum)?|count|sd|std?\.? ?(dev\w*)?)\W*"
)
_ROWS = r"(record|row|line|item|entry|entrie|transaction|result|datens[aä]tze?|zeilen)s?"
_END = re.compile(
    r"(?i)[\W_]*(page \d+( ?(of|/) ?\d+)?|end[ _]of[ _]\w+( \w+)?|eof|n ?= ?\d+|checksum\W*\w+"
    r"|(?-i:(FILE[ _])?TRAILER|TRL|TLR|FOOTER|END)(\W.*)?"
    r"|(grand )?count|anzahl|overall( \w+)?|all \w+s|median|std?\.? ?dev\w*"
    rf"|(total |(total )?(number|no\.?|count|#) of |anzahl )?{_ROWS}[ _]?(count|total|\w+ed)?"
    rf"|[\d,.]+ {_ROWS}(\(s\))?( (\w+ed|in set)\b.*)?)[\W\d]*"
)
"""A whole row that says that the table ends, or gives a figure of all its rows."""
_NOTE = re.compile(r"(?i)((foot)?notes?|sources?|quelle|fuente|fonte|bron) ?(:.*)?|[*†‡]+ ?\w.*")


def footer(body: pd.DataFrame) -> list[Row]:
    """The last rows, if they are totals, or notes that stand apart from the table."""
    rows = profile(body.tail(_TAIL_ROWS))
    start, statistics = len(rows), _statistics(rows)
    for at in range(len(rows) - 1, 0, -1):
        row, above = rows[at], rows[:at]
        label = next(filter(None, row.cells), "")
        is_apart = row.number > above[-1].number + 1
        is_known = row.number in statistics or _is_trailer(row, above, body)
        if is_known or _is_total(label, row, above, body):
            start = at
        elif len(row.cells) < 2:
            break
        elif _NOTE.fullmatch(label) and row.verdicts[row.cells.index(label)] != "usual":
            start = at if is_apart or not row.usual else start
        elif row.filled == 1:
            is_foreign = row.words or row.rare or re.search(r"^[^\w(]|\w: ", label)
            start = at if (is_apart and " " in label) or (is_foreign and row.cells[2:]) else start
        elif row.usual or not (row.words or row.rare):
            break
        elif is_apart:
            start = at
    return rows[start:]


def _is_trailer(row: Row, above: list[Row], body: pd.DataFrame) -> bool:
    """It takes two of these: words that say so, the count of the rows, and a shape of its own.

    So a trailer that is for sale stays, and so does a last row that is numbered like the others.
    """

    def counts_rows(each: Row) -> bool:
        numbers = re.findall(r"\b\d{1,12}\b", re.sub(r"[,.](?=\d{3}\b)", "", " ".join(each.cells)))
        rows = each.number - body.index[0]  # Some count the header and the trailer too.
        return rows >= 5 and any(-3 <= int(number) - rows <= 2 for number in numbers)

    label = next((cell for cell in row.cells if any(map(str.isalpha, cell))), row.cells[0])
    labels = {re.sub(r"\d", "", each.cells[row.cells.index(label)]) for each in above}
    if re.sub(r"\d", "", label) in labels or not any(map(str.isalpha, label)):
        return False
    others = (cell for cell in row.cells if cell and cell != label)
    is_named = bool(_END.fullmatch(" ".join([label, *others])))
    is_counting = counts_rows(row) and not any(map(counts_rows, above[-3:]))
    # Other lines of the footer may stand between it and the rows.
    fewest = min(each.filled for each in above[:-3] or above[:1])
    is_short = row.filled < fewest and (is_named or row.filled <= 2)
    is_apart = is_short or (is_named and row.filled == 1 and " " in label)
    # As T is below rows that all start with D.
    is_of_another_type = label == row.cells[0] and len(labels) == 1 and min(labels).isalpha()
    return is_named + is_counting + (is_apart or (is_counting and is_of_another_type)) >= 2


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
    texts = cells.texts.filter(filled)
    numbers[filled] = parse_numbers(texts, decimal_mark(even_sample(texts, 1000))).values
    return numbers[cells.codes]


def _is_sum(column: "pd.Series[str]") -> bool:
    numbers = amounts(column)
    parts = np.nan_to_num(numbers[:-1], posinf=0, neginf=0)
    rounding = 1e-3 if (parts % 1).any() else 1e-12
    return bool(np.count_nonzero(parts) >= 3 and np.isclose(parts.sum(), numbers[-1], rounding))
