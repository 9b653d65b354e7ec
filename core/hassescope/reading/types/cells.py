"""A column of text as its distinct cells, so that each is looked at only once."""

import datetime
import decimal
import re
import unicodedata
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from hassescope.base.bits import Bools, Ints
from hassescope.model.conditions import format_value

Texts = Any
"""An Arrow array of strings."""
Decimal = Literal[".", ","]

_SPACES = " \t\r\n\0\xa0\u200b\u202f\u3000\ufeff\u200e\u200f\u202a\u202b\u202c\u202d"
"""With the invisible marks that set the direction of writing."""
_FEW = 50
_TYPED = (float, decimal.Decimal, datetime.timedelta)
WRAPPED = r'^="([^"]*)"$'
"""A formula that only keeps a spreadsheet from reinterpreting its text."""


def _in_any_case(*marks: str) -> frozenset[str]:
    return frozenset(
        form(mark) for mark in marks for form in (str, str.lower, str.upper, str.title)
    )


_ABSENT = (
    *("not available", "not applicable", "not evaluated", "not reported", "not recorded"),
    *("not collected", "no data", "no answer", "refused", "don't know"),
    *("unknown", "missing", "blank", "empty", "null"),
)

NO_VALUE = _in_any_case(
    *("?", "n/a", "NaN", "null", "<NA>", r"\N"),
    *("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"),
    *(f"{left}{words}{right}" for words in _ABSENT for left, right in ("[]", "()", "<>")),
) | {"UNK", "NASK", "ASKU", "NAVU"}
"""Cells that mean "no value" in any column. The last are HL7's, which clinical software writes."""

NO_FIGURE = NO_VALUE | _in_any_case(
    *("na", "n.a.", "n.d.", "k.A.", "NaT", "none", "nil", *_ABSENT),
    *("-", "--", "–", "—", ".", "..", "*", "...", "…", ":", "[c]", "[x]", "[z]"),
    *("0000-00-00", "0000-00-00 00:00:00", "00.00.0000", "00/00/0000"),
    *(f": {flag}" for flag in "bcdenpuz"),
)
"""Cells that mean "no value" among numbers or dates, but may be a category elsewhere."""


@dataclass(frozen=True)
class Cells:
    texts: Texts
    """The distinct cells, without the spaces around them."""
    codes: Ints
    """For each row, the place of its cell in `texts`."""

    typed: tuple[str, ...] = ()
    """The texts that stand for numbers and durations, in a column that mixes types."""

    @classmethod
    def of(cls, column: "pd.Series[Any]") -> Self:
        typed: tuple[str, ...] = ()
        if isinstance(column.dtype, pd.ArrowDtype) and pa.types.is_nested(
            column.dtype.pyarrow_dtype
        ):
            column = pd.Series(column.tolist(), dtype=object)
        if column.dtype == object:  # Cells may be unhashable, and True equals 1.
            is_typed = [isinstance(cell, _TYPED) for cell in column.tolist()]
            column = column.map(as_text, na_action="ignore").astype("str")
            typed = tuple(column[np.array(is_typed, np.bool_)].dropna().unique())
        if isinstance(column.dtype, pd.StringDtype):
            coded = pc.dictionary_encode(pa.array(column.array), "encode")
            coded = coded.combine_chunks() if isinstance(coded, pa.ChunkedArray) else coded
            codes, texts = coded.indices.to_numpy().astype(np.int64), coded.dictionary
            texts = pc.fill_null(texts, "") if texts.null_count else texts
        else:
            codes, values = pd.factorize(column, use_na_sentinel=False)
            texts = pa.array(
                ["" if pd.isna(value) else as_text(value) for value in values.tolist()]
            )
        texts = pc.utf8_trim(texts, _SPACES)
        if pc.any(pc.starts_with(texts, '="')).as_py():
            texts = pc.utf8_trim(pc.replace_substring_regex(texts, WRAPPED, r"\1"), _SPACES)
        return cls(texts, codes, typed)

    @cached_property
    def counts(self) -> Ints:
        return np.bincount(self.codes, minlength=len(self.texts))

    def are(self, marks: Collection[str]) -> Bools:
        """Which distinct cells are empty, or one of the marks."""
        return are_among(self.texts, _with_blank(frozenset(marks)))

    def are_words(self) -> bool:
        """Whether they are few, and none could be a figure."""
        return len(self.texts) <= _FEW and not re.search(
            r"\d|(?i:inf)", "".join(self.texts.to_pylist())
        )

    def marks(self, missing: Bools) -> tuple[str, ...]:
        """These distinct cells, without the empty one."""
        cells = self.texts.filter(missing).to_pylist() if missing.any() else ()
        return tuple(sorted(set(cells) - {""}))


@dataclass
class Typed:
    """A typed column, and what it took."""

    values: Any
    """An array of numbers or dates, or a Categorical."""
    changes: list[str] = field(default_factory=list)
    missing_marks: tuple[str, ...] = ()
    decimal: Decimal | None = None
    day_first: bool | None = None
    date_format: str | None = None
    factors: tuple[tuple[str, float], ...] = ()
    unit: str | None = None
    unread: tuple[str, ...] = ()
    codes: tuple[str, ...] = ()
    """The numbers that were taken to mean "no value"."""


def as_bools(booleans: Any) -> Bools:
    return np.asarray(booleans.to_numpy(zero_copy_only=False), np.bool_)


@lru_cache(maxsize=16)
def _with_blank(marks: frozenset[str]) -> frozenset[str]:
    return frozenset(["", *map(str.strip, marks)])


def are_among(texts: Texts, others: Collection[str]) -> Bools:
    if len(texts) <= _FEW:  # Arrow takes longer to set out.
        return np.array([text in others for text in texts.to_pylist()], np.bool_)
    return as_bools(pc.is_in(texts, pa.array(list(others), texts.type)))


def matches(texts: Texts, pattern: str) -> Bools:
    return as_bools(pc.match_substring_regex(texts, f"^(?:{pattern})$"))


def groups(texts: Texts, pattern: str) -> list[Texts]:
    """What each named group of the pattern holds; nothing where the pattern does not match."""
    return [pc.fill_null(group, "") for group in pc.extract_regex(texts, pattern).flatten()]


def rewritten(texts: Texts, replacements: Mapping[str, str]) -> Texts:
    for old, new in replacements.items():
        texts = pc.replace_substring_regex(texts, old, new)
    return texts


def even_sample(texts: Texts, most: int) -> Texts:
    step = len(texts) // most + 1
    if isinstance(texts, pa.ChunkedArray):  # Taking cells across its chunks would first copy all.
        return pa.chunked_array(
            [each[::step] for each in texts.chunks], texts.type
        ).combine_chunks()
    return texts[::step]


def widened(column: "pd.Series[Any]") -> "pd.Series[Any]":
    """Single precision as double, by its digits: bit for bit, 0.1 would be 0.10000000149."""
    if column.dtype == np.float16:
        return column.map(lambda number: float(str(np.float16(number)))).astype(np.float64)
    if column.dtype.kind != "f" or str(column.dtype).lower() != "float32":
        return column
    numbers = pc.cast(pc.cast(pa.array(column), pa.string()), pa.float64())
    return pd.Series(numbers.to_numpy(zero_copy_only=False), column.index)


def as_text(value: object) -> str:
    """A value of a workbook or a DataFrame, as a CSV file would hold it."""
    if isinstance(value, str):
        return value
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    if isinstance(value, datetime.timedelta):
        return _as_clock(value)
    if isinstance(value, list | tuple | set | frozenset | np.ndarray):  # Tags.
        items = [*map(as_text, value)]
        return "|".join(sorted(items) if isinstance(value, set | frozenset) else items) or "[]"
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return format_value(value) if isinstance(value, float) else str(value)


def _as_clock(duration: datetime.timedelta) -> str:
    """As a sheet shows it: 40:15:00."""
    hours, rest = divmod(abs(duration), datetime.timedelta(hours=1))
    clock = (datetime.datetime.min + datetime.timedelta(seconds=rest.total_seconds())).time()
    return f"{'-' * (duration.total_seconds() < 0)}{hours:02}{str(clock)[2:]}"


def one_line(text: str) -> str:
    """With accents joined to their letters. Inner spaces stay, but line breaks become one."""
    if text.isascii() and text.isprintable():
        return text.strip()
    text = unicodedata.normalize("NFC", text).replace("\0", "").strip()
    return text if text.isprintable() else re.sub(r"\s*[^\S ]\s*", " ", text)


def tidy(text: str) -> str:
    """With single spaces, and accents joined to their letters."""
    return " ".join(one_line(text).split())
