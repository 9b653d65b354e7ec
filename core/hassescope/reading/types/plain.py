"""A short cut for numbers and dates as programs write them. It gives what the longer way would."""

import re
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from hassescope.base.bits import Bools
from hassescope.reading.types import roles
from hassescope.reading.types.cells import (
    NO_FIGURE,
    Decimal,
    Texts,
    Typed,
    even_sample,
)
from hassescope.reading.types.numbers import (
    plain_numbers,
)

_PLAIN_NUMBER = re.compile(r"[-+]?([\d.]+([eE][-+]?\d+)?|inf)")
_PLAIN_DATE = re.compile(r"\d{4}-\d\d-\d\d([T ][\d:.]{5,15})?")
DOTTED_MONTH = re.compile(r"(0[1-9]|1[012])\.(19|20)\d\d")
_NO_FIGURE = pa.array(["", *NO_FIGURE], pa.large_string())
_FIRST_CELLS = 20


def read_plain(column: "pd.Series[Any]", decimal: Decimal | None) -> Typed | None:
    """None if the column needs the longer way."""
    if not isinstance(column.dtype, pd.StringDtype):
        return None
    texts = pa.array(column.array)
    first = texts.slice(0, _FIRST_CELLS).to_pylist()
    filled = [cell for cell in first if cell and cell not in NO_FIGURE]
    if filled and all(map(_PLAIN_DATE.fullmatch, filled)):
        return _read_plain_dates(texts)
    if filled and all(map(DOTTED_MONTH.fullmatch, filled)):
        return None
    if decimal == "," or not all(map(_PLAIN_NUMBER.fullmatch, filled)):
        return None
    # A column is cast sooner than its blanks are found, but a cast that fails is slow.
    seems_full = filled == first and not (
        len(texts) > 1000 and _has_blanks(even_sample(texts, 1000))
    )
    numbers = plain_numbers(texts) if seems_full else None
    if numbers is None and (numbers := plain_numbers(_without_blanks(texts))) is None:
        return None
    missing = np.isnan(numbers)
    if missing.all():
        return None
    present = (texts.filter(~missing), numbers[~missing]) if missing.any() else (texts, numbers)
    has_points = not roles.are_whole(present[1])
    if (has_points and not decimal) or roles.are_codes(str(column.name), *present):
        return None
    return Typed(numbers, [], _marks(texts, missing), "." if has_points else None)


def _read_plain_dates(texts: Texts) -> Typed | None:
    try:
        dates = pc.cast(_without_blanks(texts), pa.timestamp("us")).to_numpy(zero_copy_only=False)
    except pa.ArrowInvalid:
        return None
    return Typed(dates, [], _marks(texts, np.isnat(dates)), date_format="ISO8601")


def _has_blanks(texts: Texts) -> bool:
    return bool(pc.any(pc.is_in(texts, _NO_FIGURE)).as_py())


def _without_blanks(texts: Texts) -> Texts:
    blank = pc.is_in(texts, _NO_FIGURE)
    return pc.if_else(blank, None, texts) if pc.any(blank).as_py() else texts


def _marks(texts: Texts, missing: Bools) -> tuple[str, ...]:
    cells = texts.filter(missing).unique().to_pylist() if missing.any() else ()
    return tuple(sorted(filter(None, cells)))
