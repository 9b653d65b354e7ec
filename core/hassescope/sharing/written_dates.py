"""How to compare dates that a file has as text, in a language that cannot parse them."""

import re

import pandas as pd

from hassescope.model.conditions import Condition
from hassescope.reading.types.dates import LAST_YEAR
from hassescope.sharing.file_column import Cells, FileColumn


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
