"""A column of text as its distinct cells, so that each is looked at only once."""

import datetime
import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from hassescope.bits import Bools, Ints
from hassescope.conditions import format_value

Texts = Any
"""An Arrow array of strings."""


def _in_any_case(*marks: str) -> frozenset[str]:
    return frozenset(
        form(mark) for mark in marks for form in (str, str.lower, str.upper, str.title)
    )


NO_VALUE = _in_any_case(
    *("?", "n/a", "NaN", "null", "<NA>", r"\N"),
    *("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"),
)
"""Cells that mean "no value" in any column."""

NO_FIGURE = NO_VALUE | _in_any_case(
    *("na", "n.a.", "NaT", "none", "nil", "missing", "unknown", "-", "--", "–", "—", ".", "..", "*")
)
"""Cells that mean "no value" among numbers or dates, but may be a category elsewhere."""


@dataclass(frozen=True)
class Cells:
    spelled: Texts
    """The distinct cells, as the source spells them."""
    codes: Ints
    """For each row, the place of its cell in `spelled`."""

    @classmethod
    def of(cls, column: "pd.Series[Any]") -> Self:
        if isinstance(column.dtype, pd.StringDtype):
            encoded = pc.dictionary_encode(pc.fill_null(pa.array(column), ""))
            encoded = (
                pa.chunked_array(encoded).combine_chunks()
                if isinstance(encoded, pa.ChunkedArray)
                else encoded
            )
            return cls(encoded.dictionary, encoded.indices.to_numpy())
        if column.dtype == object:  # Cells may be unhashable, and True equals 1.
            return cls.of(column.map(as_text, na_action="ignore").astype("str"))
        codes, values = pd.factorize(column, use_na_sentinel=False)
        texts = ["" if pd.isna(value) else as_text(value) for value in values.tolist()]
        return cls(pa.array(texts, pa.large_string()), codes)

    @cached_property
    def trimmed(self) -> Texts:
        return pc.utf8_trim(self.spelled, " \t\r\n\0\xa0\u200b\u202f\u3000\ufeff")

    @cached_property
    def counts(self) -> Ints:
        return np.bincount(self.codes, minlength=len(self.spelled))

    def are(self, marks: Collection[str]) -> Bools:
        """Which distinct cells are empty, or one of the marks."""
        return flags(pc.is_in(self.trimmed, pa.array(["", *marks], self.trimmed.type)))

    def spellings(self, chosen: Bools) -> tuple[str, ...]:
        """The chosen distinct cells as the source spells them, without the empty one."""
        return tuple(filter(None, self.spelled.filter(chosen).to_pylist()))


@dataclass
class Reading:
    """A typed column, and what it took."""

    values: Any
    """An array of numbers or dates, or a Categorical."""
    changes: list[str] = field(default_factory=list)
    missing_marks: tuple[str, ...] = ()
    spellings: dict[str, tuple[str, ...]] = field(default_factory=dict)


def flags(booleans: Any) -> Bools:
    return np.asarray(booleans.to_numpy(zero_copy_only=False), np.bool_)


def matches(texts: Texts, pattern: str) -> Bools:
    return flags(pc.match_substring_regex(texts, f"^(?:{pattern})$"))


def spread(texts: Texts, most: int) -> Texts:
    """An even sample."""
    return texts[:: len(texts) // most + 1]


def as_text(value: object) -> str:
    """A value of a workbook or a DataFrame, as a CSV file would hold it."""
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return format_value(value) if isinstance(value, float) else str(value)


def tidy(text: str) -> str:
    """With single spaces, and accents joined to their letters."""
    return " ".join(unicodedata.normalize("NFC", text).replace("\0", "").split())


def listed(names: Sequence[str], most: int = 4) -> str:
    """The first few names, as part of a sentence."""
    shown = [repr(name if len(name) <= 40 else f"{name[:40]}…") for name in names[:most]]
    shown += [f"{len(names) - most:,} more"] if len(names) > most else []
    return " and ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))
