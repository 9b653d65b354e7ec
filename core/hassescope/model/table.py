"""A table whose columns have been typed: what `reading` makes and later stages use."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, Self

import numpy as np
import pandas as pd

from hassescope.base.bits import Bools, Floats, Ints
from hassescope.base.errors import InputError, suggestion
from hassescope.base.formatting import listed
from hassescope.model.sampling import Sampling
from hassescope.model.settings import Form, Kind

_EPOCH = pd.Timestamp("1970-01-01").as_unit("s")
_DAY = pd.Timedelta(days=1).as_unit("s")


@dataclass(frozen=True)
class Column:
    """What was understood of one column."""

    name: str
    kind: Kind
    left_out: str | None = None
    """Why the column describes no subgroup, if it does not."""
    changes: tuple[str, ...] = ()
    """Sentences on what was done to its cells."""
    missing_marks: tuple[str, ...] = ()
    """The file's cells, other than empty ones, that were read as missing."""
    header: str | None = None
    """The source's own name for it, if that differs."""
    decimal: Literal[".", ","] | None = None
    """The decimal mark that its numbers were read with, if they needed one."""
    day_first: bool | None = None
    """The order that dates such as 01/02/2024 were read in, if it has any."""
    date_format: str | None = None
    """The format of `strptime` that its dates are written in, if there is one."""
    factors: tuple[tuple[str, float], ...] = ()
    """Marks in its numbers, such as K or a bracket, each with what it multiplies by."""
    unit: str | None = None
    """What stood beside its numbers, such as % or kg."""
    unread: tuple[str, ...] = ()
    """The first few cells that hold a figure, but could not be read and so are missing."""
    is_weight: bool = False
    """Whether the file declares that it holds the weights of the rows."""

    @property
    def is_quantity(self) -> bool:
        """Whether it holds numbers or dates, which are cut, and not categories."""
        return self.kind in ("number", "date")


@dataclass(frozen=True, eq=False)
class Table:
    """Typed cells, with unique text labels on the columns.

    In `frame`, a number column is numeric, a date column is a naive datetime, and the others
    are categoricals of text. The index identifies each row of the source.
    """

    frame: pd.DataFrame
    columns: Mapping[str, Column]
    notices: tuple[str, ...] = ()
    name: str = "table"
    cells: pd.DataFrame = field(default_factory=pd.DataFrame)
    """All rows of the source as it has them, under the index and column names of `frame`."""
    taken: Ints | None = None
    """The positions in `cells` of the rows of `frame`, unless it has them all."""
    skipped: pd.DataFrame = field(default_factory=pd.DataFrame)
    """The source's rows below its header that are no data, such as totals and footnotes."""
    separator: str | None = None
    """What a delimited file was split at."""
    encoding: str | None = None
    """The codec that a text file was decoded with."""
    read_as: Form | None = None
    """What the user said that the source is."""
    is_typed: bool = False
    """Whether it is from a database or a folder whose columns have types of their own."""
    sampling: Sampling | None = None
    """Present if `cells` are only a sample of the source."""

    def __len__(self) -> int:
        return len(self.frame)

    @property
    def places(self) -> Ints:
        """Where each row stands in `cells`. The index cannot tell, since labels may repeat."""
        return np.arange(len(self)) if self.taken is None else self.taken

    def column(self, name: str) -> Column:
        if name not in self.columns:
            raise InputError(f"There is no column {name!r}. {suggestion(name, self.columns)}")
        return self.columns[name]

    @property
    def declared_weight(self) -> str | None:
        """The column by which the file itself weighs its rows."""
        return next((name for name, column in self.columns.items() if column.is_weight), None)

    def check_read(self, names: Iterable[str]) -> None:
        """Refuse these columns if they lost figures: the odd ones are often the largest."""
        for column in map(self.column, names):
            if column.unread:
                raise InputError(
                    f"Cells of {column.name!r} such as {listed(column.unread)} cannot be read as "
                    f"{column.kind}s, and the answer could be wrong without them. Correct them in "
                    "the file. If they mean 'no value', set them as missing marks."
                )

    def features(self, target: str | None, *kinds: Kind) -> list[str]:
        """The columns that may describe a subgroup; only those of `kinds`, if any are given."""
        return [
            name
            for name, column in self.columns.items()
            if name != target and not column.left_out and (not kinds or column.kind in kinds)
        ]

    def numbers(self, name: str) -> Floats:
        """A number or date column on the axis where it is cut, with NaN for missing cells."""
        cells = self.frame[name]
        if self.columns[name].kind == "date":
            cells = (cells - _EPOCH) / _DAY
        return cells.to_numpy(np.float64, na_value=np.nan)

    def to_number(self, name: str, value: float | str) -> float:
        """A value as users write it, on the axis of `numbers`: dates count days from 1970."""
        kind = self.column(name).kind
        if kind == "date" and re.match(r"\s*\d\d?[-/.]\s*\d", str(value)):  # Day or month?
            raise InputError(f"Write the date {value!r} with its year first, such as 2024-01-31.")
        try:
            number = (pd.Timestamp(str(value)) - _EPOCH) / _DAY if kind == "date" else float(value)
        except (ValueError, TypeError):
            number = np.nan
        if not np.isfinite(number):
            wanted = "date" if kind == "date" else "number"
            raise InputError(f"{value!r} is not a {wanted}, as column {name!r} needs.")
        return float(number)

    def to_value(self, name: str, number: float) -> float | str:
        """The inverse of `to_number`: a number, or an ISO date with its time if it has one."""
        if self.columns[name].kind != "date":
            return float(number)
        moment = pd.Timestamp(round(number * 86_400_000), unit="ms")
        return str(moment.date() if moment == moment.normalize() else moment)

    def leaving_out(self, names: Iterable[str], why: str) -> Self:
        left_out = {name: replace(self.column(name), left_out=why) for name in names}
        return replace(self, columns={**self.columns, **left_out})

    def take(self, rows: Bools | Ints) -> Self:
        return replace(self, frame=self.frame.iloc[rows], taken=self.places[rows])
