"""The kind of one column, and its cells as values of that kind."""

import re
from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from hassescope.base.bits import Bools, Floats, Ints
from hassescope.base.errors import InputError
from hassescope.model.settings import Kind
from hassescope.reading import categories, roles
from hassescope.reading.cells import (
    NO_FIGURE,
    NO_VALUE,
    Cells,
    Texts,
    Typed,
    listed,
    matches,
    spread,
)
from hassescope.reading.dates import CLOCK, DATE, dates_of_numbers, parse_dates, parse_times
from hassescope.reading.numbers import CURRENCY, Decimal, parse_numbers, without_bounds

_LOOKS_LIKE_DATE = re.compile(DATE)
_LOOKS_LIKE_NUMBER = re.compile(
    rf"\W{{0,4}}(({CURRENCY})\W*)?\d[\d\W]*([eE][-+]?\d+)?\D{{0,11}}|-?inf"
)
_LOOKS_LIKE_TIME = re.compile(CLOCK)
_FEW_VALUES = 20
"""Up to so many distinct cells do well as categories."""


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
    typed = _read_native(column) or _read_text(Cells.of(column), name, kind, marks, habits)
    if isinstance(typed.values, pd.Categorical):
        return typed
    if typed.values.dtype.kind == "M" and kind == "number":
        raise InputError(f"Column {name!r} holds dates, so it cannot be read as numbers.")
    if marks:
        _blank_marked(typed, marks, habits)
    if typed.values.dtype.kind == "f":
        _refine_numbers(typed, name, kind, marks)
    return typed


def _is_categorical(column: "pd.Series[Any]") -> bool:
    return isinstance(column.dtype, pd.CategoricalDtype) or column.dtype.kind == "b"


def _read_native(column: "pd.Series[Any]") -> Typed | None:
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


def _read_text(
    cells: Cells, name: str, kind: Kind | None, marks: Collection[str] | None, habits: Habits
) -> Typed:
    """As numbers or dates if nearly all cells are, or if the user says so; else as categories."""
    missing = cells.are({*NO_FIGURE, *(marks or ())})
    texts, counts = cells.texts.filter(~missing), cells.counts[~missing]
    if (figures := _parse(texts, kind, habits)) is None:
        return _read_words(cells, kind, marks, habits)
    parsed, changes = figures
    stray = pd.isna(parsed)
    if kind and stray.any() and stray.all():
        raise InputError(f"Column {name!r} cannot be read as {kind}s: it holds {_some(texts)}.")
    noun = "dates" if parsed.dtype.kind == "M" else "numbers"
    if not kind and noun == "numbers" and _are_codes(name, texts, parsed):
        return _read_words(cells, kind, marks, habits, "The digits are codes, not amounts.")
    if stray.any():
        examples = _some(texts.filter(stray))
        if not kind and not _are_slips(stray, counts):
            mixed = f"Most cells are {noun}, but not {examples}, so all were read as categories."
            mostly = 2 * counts[stray].sum() < counts.sum()
            return _read_words(cells, kind, marks, habits, mixed if mostly else "")
        count = f"{counts[stray].sum():,}, such as {examples}"
        changes.append(f"Cells that are not {noun} were read as missing: {count}.")
    values = np.full(len(missing), None, parsed.dtype)
    values[~missing] = parsed
    return Typed(values[cells.codes], changes, cells.marks(missing))


def _some(texts: Texts) -> str:
    return listed(texts[:3].to_pylist())


def _parse(texts: Texts, kind: Kind | None, habits: Habits) -> tuple[Any, list[str]] | None:
    """A small sample decides which parser, if any, is worth running."""
    sample = spread(texts, 20).to_pylist()
    dates = sum(bool(_LOOKS_LIKE_DATE.fullmatch(text)) for text in sample)
    numbers = sum(bool(_LOOKS_LIKE_NUMBER.fullmatch(text)) for text in sample)
    if 2 * dates > len(sample) or (dates and kind == "date"):
        return parse_dates(texts, habits.day_first)
    times = sum(bool(_LOOKS_LIKE_TIME.fullmatch(text)) for text in sample)
    if 2 * times > len(sample) and (kind == "number" or len(texts) > _FEW_VALUES):
        return parse_times(texts)
    return _numbers(texts, habits) if kind or 2 * numbers > len(sample) else None


def _numbers(texts: Texts, habits: Habits) -> tuple[Floats, list[str]]:
    """Among plain numbers, <0.5 and 90+ are the lowest and the highest values, and not gaps."""
    numbers, changes = parse_numbers(texts, habits.decimal)
    stray = np.isnan(numbers)
    if not 0 < 2 * stray.sum() < len(stray):
        return numbers, changes
    bounds, all_changes = parse_numbers(without_bounds(texts), habits.decimal)
    if not (bounded := stray & ~np.isnan(bounds)).any():
        return numbers, changes
    if len(texts) <= _FEW_VALUES and np.isin(bounds[bounded], numbers).any():
        return numbers, changes  # The steps of a scale stay apart: "< 1 year" and "1 year".
    examples = _some(texts.filter(bounded))
    return bounds, [*all_changes, f"Cells such as {examples} were read as their bounds."]


def _are_codes(name: str, texts: Texts, numbers: Floats) -> bool:
    """Leading zeros, unless they pad an hour or an age, or more digits than a number can hold."""
    whole = (numbers == np.round(numbers)) | np.isnan(numbers)
    codes = r"\d{17,}" if roles.is_measure(name) else r"0\d+|\d{17,}"
    return bool(whole.all() and matches(texts, codes).any())


def _are_slips(stray: Bools, counts: Ints) -> bool:
    """Whether the words among figures stand for no value, unlike "more" in 1, 2, 3, more."""
    figures, share = (~stray).sum(), counts[stray].sum() / counts.sum()
    if figures > _FEW_VALUES:
        return bool(share <= 0.1 or stray.sum() <= 3)
    return bool(figures > 1 and (share <= 0.01 or counts[stray].sum() == 1))


def _blank_marked(typed: Typed, marks: Collection[str], habits: Habits) -> None:
    """Marks count by value too: -99 also stands for -99.0."""
    values, texts = typed.values, pa.array(list(marks))
    if values.dtype.kind == "M":
        marked = np.isin(values, parse_dates(texts, habits.day_first)[0])
    else:
        marked = np.isin(values, parse_numbers(texts, habits.decimal or ".")[0])
    if marked.any():
        typed.values = np.where(marked, np.array(None, values.dtype), values)
        typed.missing_marks = tuple(sorted({*typed.missing_marks, *marks}))


def _refine_numbers(
    typed: Typed, name: str, kind: Kind | None, marks: Collection[str] | None
) -> None:
    """Numbers may stand for dates or for categories. Whole ones become integers."""
    numbers = typed.values
    present = numbers[~np.isnan(numbers)]
    if kind == "date" or (kind is None and roles.are_dates(name, present)):
        typed.values = dates_of_numbers(numbers)
        typed.changes.append("Numbers were read as dates.")
    elif kind is None and roles.is_flag(numbers):
        typed.values = _as_categories(numbers)
    elif kind is None and roles.are_labels(name, present):
        typed.values = _as_categories(numbers)
        typed.changes.append("By the name, the numbers are codes, and not amounts.")
    else:
        if marks is None and (code := roles.missing_code(present)) is not None:
            typed.changes.append(f"If {code} means 'no value', set it as a missing mark.")
        if len(present) == len(numbers) and roles.are_whole(present):
            typed.values = numbers.astype(np.int64)


def _as_categories(numbers: Floats) -> pd.Categorical:
    distinct = Cells.of(pd.Series(numbers))
    return categories.labelled(distinct, distinct.texts.to_pylist())


def _read_words(
    cells: Cells, kind: Kind | None, marks: Collection[str] | None, habits: Habits, why: str = ""
) -> Typed:
    if kind is None and marks is None and (crosses := categories.read_crosses(cells)):
        return crosses
    changes = [why] if why else []
    if marks is None and pc.any(pc.equal(cells.texts, "NA")).as_py():
        among_codes = matches(cells.texts, "[A-Z]{2,5}").sum() > 1
        if habits.writes_na and not among_codes:
            marks = NO_VALUE | {"NA"}
        else:
            changes.append(
                "'NA' stays a category. If it means 'no value', set it as a missing mark."
            )
    typed = categories.read_categories(cells, NO_VALUE if marks is None else marks, kind != "text")
    typed.changes += changes
    return typed
