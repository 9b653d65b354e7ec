"""A table at a glance: each column's gaps, range and spread."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hassescope.base.errors import InputError
from hassescope.base.formatting import clipped
from hassescope.model.table import Table
from hassescope.reading.formats.files import Upload, as_utf8, open_file

_BARS = 16
_NAMED = 7
_LINES = 12


class Glance(NamedTuple):
    missing: int
    values: str
    """The range of a number or date column, or the commonest categories."""
    bars: list[int]
    """Rows per equal interval, or per category."""


def glance(table: Table, name: str) -> Glance:
    missing = int(table.frame[name].isna().sum())
    if missing == len(table):
        return Glance(missing, "", [])
    is_figures = table.columns[name].is_quantity
    return Glance(missing, *(_figures if is_figures else _categories)(table, name))


def first_lines(file: Path | Upload, encoding: str | None) -> str | None:
    """The start of a text file that gave no table, for the user to see why."""
    with suppress(InputError):
        data = as_utf8(open_file(file), encoding)[0].data[: _LINES * 1000]
        lines = data.decode(errors="ignore").splitlines()[:_LINES]
        return "\n".join(clipped(line, 200) for line in lines)
    return None


def _figures(table: Table, name: str) -> tuple[str, list[int]]:
    numbers = table.numbers(name)
    ends = dict.fromkeys(table.to_value(name, end(numbers)) for end in (np.nanmin, np.nanmax))
    words = [end[:10] if isinstance(end, str) else f"{end:,.10g}" for end in ends]
    finite = numbers[np.abs(numbers) < 1e300]
    offsets = finite - finite.min(initial=np.inf)
    span = offsets.max(initial=0)
    # A few whole numbers get a bar each, since finer bars would leave gaps between them.
    bars = int(span) + 1 if span < _BARS and not (offsets % 1).any() else _BARS
    return " to ".join(words), np.histogram(offsets, bars)[0].tolist()


def _categories(table: Table, name: str) -> tuple[str, list[int]]:
    counts = table.frame[name].value_counts(sort=False)
    if not (ordered := table.columns[name].kind == "ordered"):
        counts = counts.nlargest(_BARS)
    more = len(table.frame[name].cat.categories) - _NAMED
    words = (" < " if ordered else ", ").join(map(clipped, counts.index[:_NAMED]))
    return f"{words} and {more:,} more" if more > 0 else words, counts.iloc[:_BARS].tolist()
