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

from hassescope.base.bits import Bools, Ints
from hassescope.model.conditions import format_value

Texts = Any
"""An Arrow array of strings."""

_SPACES = " \t\r\n\0\xa0\u200b\u202f\u3000\ufeff"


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
    texts: Texts
    """The distinct cells, without the spaces around them."""
    codes: Ints
    """For each row, the place of its cell in `texts`."""

    @classmethod
    def of(cls, column: "pd.Series[Any]") -> Self:
        if column.dtype == object:  # Cells may be unhashable, and True equals 1.
            column = column.map(as_text, na_action="ignore").astype("str")
        codes, values = pd.factorize(column, use_na_sentinel=False)
        if isinstance(column.dtype, pd.StringDtype):
            texts = pc.fill_null(pa.array(values), "")
        else:
            texts = pa.array(
                ["" if pd.isna(value) else as_text(value) for value in values.tolist()]
            )
        return cls(pc.utf8_trim(texts, _SPACES), codes)

    @cached_property
    def counts(self) -> Ints:
        return np.bincount(self.codes, minlength=len(self.texts))

    def are(self, marks: Collection[str]) -> Bools:
        """Which distinct cells are empty, or one of the marks."""
        return flags(pc.is_in(self.texts, pa.array(["", *map(str.strip, marks)], self.texts.type)))

    def marks(self, missing: Bools) -> tuple[str, ...]:
        """These distinct cells, without the empty one."""
        return tuple(sorted(set(self.texts.filter(missing).to_pylist()) - {""}))


@dataclass
class Typed:
    """A typed column, and what it took."""

    values: Any
    """An array of numbers or dates, or a Categorical."""
    changes: list[str] = field(default_factory=list)
    missing_marks: tuple[str, ...] = ()


def flags(booleans: Any) -> Bools:
    return np.asarray(booleans.to_numpy(zero_copy_only=False), np.bool_)


def matches(texts: Texts, pattern: str) -> Bools:
    return flags(pc.match_substring_regex(texts, f"^(?:{pattern})$"))


def groups(texts: Texts, pattern: str) -> list[Texts]:
    """What each named group of the pattern holds; nothing where the pattern does not match."""
    return [pc.fill_null(group, "") for group in pc.extract_regex(texts, pattern).flatten()]


def spread(texts: Texts, most: int) -> Texts:
    """An even sample."""
    return texts[:: len(texts) // most + 1]


def as_text(value: object) -> str:
    """A value of a workbook or a DataFrame, as a CSV file would hold it."""
    if isinstance(value, str):
        return value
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


def clipped(text: str, most: int = 40) -> str:
    return text if len(text) <= most else f"{text[: most - 1].rstrip(' ,')}…"


def listed(names: Sequence[str], most: int = 4) -> str:
    """The first few names, as part of a sentence."""
    shown = [repr(clipped(name)) for name in names[:most]]
    shown += [f"{len(names) - most:,} more"] if len(names) > most else []
    return " and ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))
