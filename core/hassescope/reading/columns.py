"""The kind of one column, and its cells as values of that kind."""

import re
from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api import types

from hassescope.bits import Floats
from hassescope.errors import InputError
from hassescope.reading import categories, roles
from hassescope.reading.cells import (
    NO_FIGURE,
    NO_VALUE,
    Cells,
    Typed,
    listed,
    matches,
    spread,
)
from hassescope.reading.dates import DATE, dates_of_numbers, parse_dates
from hassescope.reading.numbers import Decimal, parse_numbers
from hassescope.settings import Kind

_LOOKS_LIKE_DATE = re.compile(DATE)
_LOOKS_LIKE_NUMBER = re.compile(r"\D{0,5}\d[\d\W]*([eE][-+]?\d+)?\D{0,11}|-?inf")


class Habits(NamedTuple):
    """How the whole file writes its values. This settles columns that prove nothing themselves."""

    decimal: Decimal | None
    day_first: bool | None
    writes_na: bool
    """Whether NA stands among numbers, as in files from R."""


def read_column(
    column: "pd.Series[Any]", kind: Kind | None, marks: Collection[str] | None, habits: Habits
) -> Typed:
    """The column as the given kind, or as the one that fits. `marks` are the user's own."""
    name = str(column.name)
    if kind in ("category", "ordered", "text") or (kind is None and _is_categorical(column)):
        return _read_words(Cells.of(column), kind, marks, habits)
    if (typed := _read_typed(column)) is None:
        cells = Cells.of(column)
        typed = _read_figures(cells, name, kind, marks or (), habits)
        if not isinstance(typed.values, np.ndarray):
            words = _read_words(cells, kind, marks, habits)
            words.changes += typed.changes
            return words
    if typed.values.dtype.kind == "M":
        if kind == "number":
            raise InputError(f"Column {name!r} holds dates, so it cannot be read as numbers.")
        return _without_marked(typed, marks, parse_dates, habits.day_first)
    typed = _without_marked(typed, marks, parse_numbers, habits.decimal)
    return _refine_numbers(typed, name, kind, marks)


def _is_categorical(column: "pd.Series[Any]") -> bool:
    return isinstance(column.dtype, pd.CategoricalDtype) or types.is_bool_dtype(column)


def _read_typed(column: "pd.Series[Any]") -> Typed | None:
    """The values of a column that a DataFrame or a workbook has typed already."""
    if isinstance(column.dtype, pd.PeriodDtype):
        column = column.dt.to_timestamp()
    if column.dtype.kind == "M":
        return Typed(pd.DatetimeIndex(column).tz_localize(None).as_unit("us").to_numpy())
    if column.dtype.kind == "m":
        seconds = pd.TimedeltaIndex(column).total_seconds().to_numpy()
        return Typed(seconds, ["Durations were read as seconds."])
    if column.dtype.kind not in "biuf":
        return None
    if str(column.dtype).lower() == "float32":  # Widened bit for bit, 0.1 would be 0.10000000149.
        column = pc.cast(pc.cast(pa.array(column), pa.string()), pa.float64()).to_pandas()
    return Typed(column.to_numpy(np.float64, na_value=np.nan))


def _read_figures(
    cells: Cells, name: str, kind: Kind | None, marks: Collection[str], habits: Habits
) -> Typed:
    """Text as numbers or dates. If it is neither, the typed has no values."""
    missing = cells.are({*NO_FIGURE, *map(str.strip, marks)})
    texts, counts = cells.texts.filter(~missing), cells.counts[~missing]
    sample = spread(texts, 20).to_pylist()
    dates = sum(bool(_LOOKS_LIKE_DATE.fullmatch(text)) for text in sample)
    numbers = sum(bool(_LOOKS_LIKE_NUMBER.fullmatch(text)) for text in sample)
    parsed: Any
    if 2 * dates > len(sample) or (dates and kind == "date"):
        noun, (parsed, changes) = "dates", parse_dates(texts, habits.day_first)
    elif kind or 2 * numbers > len(sample):
        noun, (parsed, changes) = "numbers", parse_numbers(texts, habits.decimal)
    else:
        return Typed(None)
    stray = pd.isna(parsed)
    strays = listed(texts.filter(stray)[:5].to_pylist()[:3], 3) if stray.any() else ""
    if kind and stray.any() and stray.all():
        raise InputError(f"Column {name!r} cannot be read as {kind}s: it holds {strays}.")
    if not kind and noun == "numbers" and _are_codes(texts, parsed):
        return Typed(None, ["The digits were read as codes, not as amounts."])
    if stray.any():
        share = counts[stray].sum() / counts.sum()
        if not kind and not _are_slips(int(counts[stray].sum()), share, int((~stray).sum())):
            change = f"Most cells are {noun}, but not {strays}, so all were read as categories."
            return Typed(None, [change] if share < 0.5 else [])
        changes.append(
            f"Cells that are not {noun} were read as missing: {counts[stray].sum():,}, "
            f"such as {strays}."
        )
    values = np.full(len(missing), None, parsed.dtype)
    values[~missing] = parsed
    return Typed(values[cells.codes], changes, cells.marks(missing))


def _are_codes(texts: Any, numbers: Floats) -> bool:
    """Leading zeros, or more digits than a number can hold."""
    whole = np.nan_to_num(numbers, posinf=0, neginf=0) % 1 == 0
    return bool(whole.all() and matches(texts, r"0\d+|\d{17,}").any())


def _are_slips(strays: int, share: float, distinct_figures: int) -> bool:
    """Whether the words among figures are mistakes, unlike "more" in 1, 2, 3, more."""
    if distinct_figures > 20:
        return share <= 0.1
    return distinct_figures > 1 and (share <= 0.01 or (strays == 1 and share <= 1 / 3))


def _without_marked(typed: Typed, marks: Collection[str] | None, parse: Any, habit: Any) -> Typed:
    """Marks count by value too: -99 also stands for -99.0."""
    if marks:
        marked = np.isin(typed.values, parse(pa.array(list(marks)), habit)[0])
        if marked.any():
            typed.values = np.where(marked, np.array(None, typed.values.dtype), typed.values)
            typed.missing_marks = tuple(dict.fromkeys([*typed.missing_marks, *marks]))
    return typed


def _refine_numbers(
    typed: Typed,
    name: str,
    kind: Kind | None,
    marks: Collection[str] | None,
) -> Typed:
    """Numbers may stand for dates or for categories. Whole ones become integers."""
    numbers = typed.values
    present = numbers[~np.isnan(numbers)]
    if kind == "date" or (kind is None and roles.are_dates(name, present)):
        typed.values = dates_of_numbers(numbers)
        typed.changes.append("Numbers were read as dates.")
    elif kind is None and (roles.is_binary(present) or roles.are_labels(name, present)):
        distinct = Cells.of(pd.Series(numbers))
        typed.values = categories.labelled(distinct, distinct.texts.to_pylist())
    else:
        if marks is None and (code := roles.missing_code(present)) is not None:
            typed.changes.append(f"If {code} means 'no value', set it as a missing mark.")
        if len(present) == len(numbers) and roles.are_whole(present):
            typed.values = numbers.astype(np.int64)
    return typed


def _read_words(
    cells: Cells, kind: Kind | None, marks: Collection[str] | None, habits: Habits
) -> Typed:
    if kind is None and marks is None and (crosses := categories.read_crosses(cells)):
        return crosses
    doubts = []
    if marks is None:
        marks = NO_VALUE
        if pc.any(pc.equal(cells.texts, "NA")).as_py():
            among_codes = matches(cells.texts, "[A-Z]{2,5}").sum() > 1
            if habits.writes_na and not among_codes:
                marks = NO_VALUE | {"NA"}
            else:
                doubts = [
                    "'NA' was kept as a category. If it means 'no value', set it as a missing mark."
                ]
    typed = categories.read_categories(cells, {*map(str.strip, marks)}, merge=kind != "text")
    typed.changes += doubts
    return typed
