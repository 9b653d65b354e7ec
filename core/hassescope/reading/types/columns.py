"""The kind of one column, and its cells as values of that kind."""

import re
from collections.abc import Collection
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from hassescope.base.bits import Bools, Floats, Ints
from hassescope.base.errors import InputError
from hassescope.base.formatting import listed
from hassescope.model.settings import Kind
from hassescope.reading.types import categories, roles
from hassescope.reading.types.cells import (
    NO_FIGURE,
    NO_VALUE,
    Cells,
    Decimal,
    Texts,
    Typed,
    are_among,
    as_text,
    even_sample,
    matches,
    widened,
)
from hassescope.reading.types.dates import (
    SERIAL,
    are_seasons,
    dates_of_numbers,
    parse_dates,
    parse_durations,
    parse_times,
)
from hassescope.reading.types.factors import without_factors
from hassescope.reading.types.missing_codes import missing_codes
from hassescope.reading.types.moments import (
    CLOCK,
    COMPOUND_DURATION,
    DATE,
    DURATION,
    plainly_written,
)
from hassescope.reading.types.numbers import (
    CURRENCY,
    in_one_notation,
    parse_numbers,
    without_bounds,
    without_flags,
)
from hassescope.reading.types.plain import DOTTED_MONTH, read_plain

_MAY_BE_A_MOMENT = re.compile(r"\d\D+\d+\D+\d|\d[^\d.,]+\d|[^\W\d]\W*\d\W*\d|\d{4}\W*[^\W\d]")
_LOOKS_LIKE_DATE = re.compile(DATE)
_LOOKS_LIKE_NUMBER = re.compile(
    rf"\W{{0,4}}(({CURRENCY}|(?i:cr|dr))\W*)?\d[\d\W]*([eE][-+]?\d+)?\D{{0,11}}|-?inf"
)
_LOOKS_LIKE_DURATION = re.compile(COMPOUND_DURATION)
_LOOKS_LIKE_TIME = re.compile(CLOCK)
_LOOKS_LIKE_SERIAL = re.compile(SERIAL)
_NUMBERED_LABEL = re.compile(r"\d\d?[.):] \D")
_CODE = r"[A-Z]{2,5}|\.[a-z]|[\[(<]\D*[\])>]"
"""Among 0 and 1, such a cell says why there is no answer."""
_FEW_VALUES = 20
"""Up to so many distinct cells do well as categories."""


class Conventions(NamedTuple):
    """How the whole file writes its values. This settles columns that prove nothing themselves."""

    decimal: Decimal | None
    day_first: bool | None
    writes_na: bool
    """Whether NA stands among numbers, as in files from R."""


def read_column(
    column: "pd.Series[Any]",
    kind: Kind | None,
    marks: Collection[str] | None,
    conventions: Conventions,
) -> Typed:
    """The column as the given kind, or as the one that fits. `marks` are the user's own."""
    name = str(column.name)
    declares = isinstance(column.dtype, pd.CategoricalDtype) or column.dtype.kind == "b"
    if kind in ("category", "ordered", "text") or (kind is None and declares):
        return _read_words(Cells.of(column), kind, marks, conventions, declared=declares)
    typed = (
        read_plain(column, conventions.decimal)
        or _read_native(column)
        or _read_text(Cells.of(column), name, kind, marks, conventions)
    )
    if isinstance(typed.values, pd.Categorical):
        return typed
    if typed.values.dtype.kind == "M" and kind == "number":
        raise InputError(f"Column {name!r} holds dates, so it cannot be read as numbers.")
    if marks:
        _blank_marked(typed, marks, conventions)
    if typed.values.dtype.kind == "f":
        if marks is None and kind != "date":
            _blank_codes(typed, name)
        _refine_numbers(typed, name, kind)
    return typed


def _read_native(column: "pd.Series[Any]") -> Typed | None:
    """The values of a column that a DataFrame or a workbook has typed already."""
    if isinstance(column.dtype, pd.PeriodDtype):
        column = column.dt.to_timestamp()
    if column.dtype.kind == "M":
        return Typed(pd.DatetimeIndex(column).tz_localize(None).as_unit("us").to_numpy())
    if column.dtype.kind == "m":
        seconds = pd.TimedeltaIndex(column).total_seconds().to_numpy()
        return Typed(seconds, ["Durations were read as seconds."])
    if column.dtype.kind == "O" and _holds_decimals(column):
        return Typed(column.astype(object).to_numpy(np.float64, na_value=np.nan))
    if column.dtype.kind not in "biuf":
        return None
    return Typed(widened(column).to_numpy(np.float64, na_value=np.nan))


def _holds_decimals(column: "pd.Series[Any]") -> bool:
    if isinstance(column.dtype, pd.ArrowDtype):
        return bool(pa.types.is_decimal(column.dtype.pyarrow_dtype))
    return pd.api.types.infer_dtype(column) == "decimal"


def _read_text(
    cells: Cells,
    name: str,
    kind: Kind | None,
    marks: Collection[str] | None,
    conventions: Conventions,
) -> Typed:
    """As numbers or dates if nearly all cells are, or if the user says so; else as categories."""
    if not kind and cells.are_words():
        return _read_words(cells, kind, marks, conventions)
    missing = cells.are({*NO_FIGURE, *marks} if marks else NO_FIGURE)
    texts, counts = cells.texts.filter(~missing), cells.counts[~missing]
    if (figures := _parse(texts, are_among(texts, cells.typed), name, kind, conventions)) is None:
        return _read_words(cells, kind, marks, conventions)
    parsed, changes = figures.values, figures.changes
    stray = pd.isna(parsed)
    if kind and stray.any() and stray.all():
        raise InputError(f"Column {name!r} cannot be read as {kind}s: it holds {_examples(texts)}.")
    noun = "dates" if parsed.dtype.kind == "M" else "numbers"
    if not kind and noun == "numbers" and roles.are_codes(name, texts, parsed):
        return _read_words(cells, kind, marks, conventions, "The digits are codes, not amounts.")
    if stray.any():
        examples = _examples(texts.filter(stray))
        if not kind and not _are_missing_marks(texts, stray, counts):
            mixed = f"Most cells are {noun}, but not {examples}, so all were read as categories."
            mostly = 2 * counts[stray].sum() < counts.sum()
            return _read_words(cells, kind, marks, conventions, mixed if mostly else "")
        count = f"{counts[stray].sum():,}, such as {examples}"
        changes.append(f"Cells that are not {noun} were read as missing: {count}.")
        lost = texts.filter(stray & matches(texts, r".*\d.*"))
        figures.unread = tuple(lost[:3].to_pylist())
    values = np.full(len(missing), None, parsed.dtype)
    values[~missing] = parsed
    return replace(figures, values=values[cells.codes], missing_marks=cells.marks(missing))


def _examples(texts: Texts) -> str:
    return listed(texts[:3].to_pylist())


def _parse(
    texts: Texts, typed: Bools, name: str, kind: Kind | None, conventions: Conventions
) -> Typed | None:
    """A small sample decides which parser, if any, is worth running."""
    few = even_sample(texts, 20)
    sample = few.to_pylist()
    is_padded = any(text[:1] == "0" for text in sample)  # No number is written 01.2024.
    if kind != "number" and is_padded and all(map(DOTTED_MONTH.fullmatch, sample)):
        return parse_dates(pc.replace_substring(texts, ".", "/"), conventions.day_first)
    serials, numbers = (
        sum(bool(looks.fullmatch(text)) for text in sample)
        for looks in (_LOOKS_LIKE_SERIAL, _LOOKS_LIKE_NUMBER)
    )
    dates = times = 0
    if any(map(_MAY_BE_A_MOMENT.search, sample)):
        moments = plainly_written(few).to_pylist()
        dates, times = (
            sum(bool(looks.fullmatch(text)) for text in moments)
            for looks in (_LOOKS_LIKE_DATE, _LOOKS_LIKE_TIME)
        )
    if dates and not kind and len(texts) <= _FEW_VALUES and are_seasons(texts):
        return None
    # One date among amounts is a slip, and does not make days of them.
    if 2 * (dates + min(serials, 4 * dates)) > len(sample) or (dates and kind == "date"):
        return parse_dates(texts, conventions.day_first, roles.is_birthday(name))
    if 2 * times > len(sample) and (kind == "number" or typed.any() or _are_measured(texts)):
        return parse_times(texts)
    if any(map(_LOOKS_LIKE_DURATION.fullmatch, sample)) and matches(few, DURATION).mean() > 0.5:
        return parse_durations(texts)
    if not kind and (2 * numbers <= len(sample) or all(map(_NUMBERED_LABEL.match, sample))):
        return None
    if typed.any():
        return _numbers(*in_one_notation(texts, typed, conventions.decimal), kind)
    return _numbers(texts, conventions.decimal, kind)


def _are_measured(times: Texts) -> bool:
    """A few times of day name shifts or slots. More than a day's hours are a duration."""
    past_a_day = r"(2[4-9]|[3-9]\d|\d{3,}):.*:.*"
    return len(times) > _FEW_VALUES or bool(matches(times, past_a_day).any())


def _numbers(texts: Texts, decimal: Decimal | None, kind: Kind | None) -> Typed:
    """Among plain numbers, <0.5 and 90+ are the lowest and the highest values, and not gaps."""
    factored = without_factors(texts, are_numbers=kind == "number")
    texts, changes = without_flags(factored.texts if factored else texts)
    numbers = parse_numbers(texts, decimal)
    stray = np.isnan(numbers.values)
    if 0 < 2 * stray.sum() < len(stray):
        bounds = parse_numbers(without_bounds(texts), decimal)
        bounded = stray & ~np.isnan(bounds.values)
        # The steps of a scale stay apart: "< 1 year" and "1 year".
        steps = len(texts) <= _FEW_VALUES and np.isin(bounds.values[bounded], numbers.values).any()
        if bounded.any() and not steps:
            numbers = bounds
            changes.append(
                f"Cells such as {_examples(texts.filter(bounded))} were read as their bounds."
            )
    if factored:
        changes.append(factored.notice)
        numbers.values = np.where(
            factored.each > 1,
            (numbers.values * factored.each).round(6),
            numbers.values * factored.each,
        )
        numbers.factors += tuple(sorted(factored.factors.items()))
    return replace(numbers, changes=[*numbers.changes, *changes])


def _are_missing_marks(texts: Texts, stray: Bools, counts: Ints) -> bool:
    """Whether the words among figures stand for no value, unlike "more" in 1, 2, 3, more."""
    figures, share = (~stray).sum(), counts[stray].sum() / counts.sum()
    if figures > _FEW_VALUES:
        return bool(share <= 0.1 or stray.sum() <= 3)
    is_flag = are_among(texts.filter(~stray), ("0", "1", "0.0", "1.0")).all()
    if is_flag and figures > 1 and share < 0.5 and matches(texts.filter(stray), _CODE).all():
        return True
    return bool(figures > 1 and (share <= 0.01 or counts[stray].sum() == 1))


def _blank_marked(typed: Typed, marks: Collection[str], conventions: Conventions) -> None:
    """Marks count by value too: -99 also stands for -99.0."""
    values, texts = typed.values, pa.array(list(marks))
    if values.dtype.kind == "M":
        marked = np.isin(values, parse_dates(texts, conventions.day_first).values)
    else:
        marked = np.isin(values, parse_numbers(texts, conventions.decimal or ".").values)
    if marked.any():
        typed.values = np.where(marked, np.array(None, values.dtype), values)
        typed.missing_marks = tuple(sorted({*typed.missing_marks, *marks}))


def _blank_codes(typed: Typed, name: str) -> None:
    numbers, is_money = typed.values, bool(re.fullmatch(CURRENCY, typed.unit or ""))
    plain, doubtful = missing_codes(name, numbers, is_money)
    if plain:
        typed.codes, are_codes = tuple(map(as_text, sorted(plain))), np.isin(numbers, plain)
        typed.values = np.where(are_codes, np.nan, numbers)
        typed.changes.append(
            f"{listed(typed.codes)}, far from all other values, was taken to mean 'no value' in "
            f"{are_codes.sum():,} rows. To keep it, set the missing marks to none, or to ''."
        )
    for code in doubtful:
        typed.changes.append(f"If {as_text(code)} means 'no value', set it as a missing mark.")


def _refine_numbers(typed: Typed, name: str, kind: Kind | None) -> None:
    """Numbers may stand for dates or for categories. Whole ones become integers."""
    numbers = typed.values
    present = numbers[~missing] if (missing := np.isnan(numbers)).any() else numbers
    if kind == "date" or (kind is None and roles.are_dates(name, present)):
        typed.values, typed.date_format = dates_of_numbers(numbers)
        typed.changes.append("Numbers were read as dates.")
    elif kind is None and roles.is_flag(numbers):
        typed.values = _as_categories(numbers)
    elif kind is None and roles.are_labels(name, present):
        typed.values = _as_categories(numbers)
        typed.changes.append("By the name, the numbers are codes, and not amounts.")
    elif len(present) == len(numbers) and roles.are_whole(present):
        typed.values = numbers.astype(np.int64)


def _as_categories(numbers: Floats) -> pd.Categorical:
    distinct = Cells.of(pd.Series(numbers))
    return categories.labelled(distinct, distinct.texts.to_pylist())


def _read_words(
    cells: Cells,
    kind: Kind | None,
    marks: Collection[str] | None,
    conventions: Conventions,
    why: str = "",
    declared: bool = False,
) -> Typed:
    """Categories that are `declared`, as those of a pandas categorical are, stay apart."""
    if kind is None and marks is None and (crosses := categories.read_crosses(cells)):
        return crosses
    changes = [why] if why else []
    if marks is None and are_among(cells.texts, {"NA"}).any():
        among_codes = matches(cells.texts, "[A-Z]{2,5}").sum() > 1
        if conventions.writes_na and not among_codes:
            marks = NO_VALUE | {"NA"}
        else:
            changes.append(
                "'NA' stays a category. If it means 'no value', set it as a missing mark."
            )
    merge = kind != "text" and not declared
    typed = categories.read_categories(cells, NO_VALUE if marks is None else marks, merge)
    typed.changes += changes
    if not (kind or declared) and (order := categories.order_of_periods(typed.values.categories)):
        typed.values = typed.values.reorder_categories(pd.Index(order, dtype="str"), ordered=True)
    return typed
