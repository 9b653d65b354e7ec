"""How to compare dates that a file has as text, in a language that cannot parse them."""

import re
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import pandas as pd

from hassescope.model.conditions import Condition
from hassescope.reading.types.dates import LAST_YEAR
from hassescope.sharing.file_column import Cells, FileColumn

_PATTERNS = {"%Y": ["____"]} | {part: ["_", "__"] for part in ("%d", "%m", "%H")}


class Place(NamedTuple):
    """Where a part of a date stands, in the cells that fit a pattern of SQL's LIKE."""

    pattern: str
    start: int
    width: int


def places(form: str, directive: str) -> Iterator[Place]:
    """One for each way to write the numbers up to it with one digit or two. The widest is last."""
    parts = re.findall(r"%\w|.", form)
    if directive not in parts:
        return
    at = parts.index(directive)
    ways = (_PATTERNS.get(part, [re.sub("%.", "__", part)]) for part in parts[: at + 1])
    ending = parts[at + 1] + "%" if parts[at + 1 :] else ""
    for *before, own in product(*ways):
        yield Place("".join([*before, own, ending]), len("".join(before)), len(own))


def last_year(column: FileColumn) -> int:
    """The end of the hundred years in which the column's years of two digits lie."""
    years = column.typed.frame[column.name].dt.year
    return int(max(years.max(), min(LAST_YEAR, years.min() + 99)))


def last_period(column: FileColumn, condition: Condition) -> str | None:
    """The last cell up to the cut, if all are of one shape that sorts rightly, as 2024-Q1 is."""
    dates = column.typed.frame[column.name]
    texts: Cells = column.cells.iloc[column.counted].astype("str")[dates.notna().to_numpy()]
    shapes = texts.str.replace(r"\d", "0", regex=True).unique()
    early = texts[(dates.dropna() <= pd.Timestamp(str(condition.value))).to_numpy()]
    is_period = len(shapes) == 1 and re.fullmatch(r"0000([- ]?[A-Za-z]|[-/])00?", shapes[0])
    return str(early.max()) if is_period and len(early) else None
