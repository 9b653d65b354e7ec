"""Rows under unique column names, with their cells as the source has them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any, Self

import numpy as np
import pandas as pd

from hassescope.base.formatting import listed
from hassescope.model.sampling import Sampling
from hassescope.model.table import Column, Table
from hassescope.reading.types import roles
from hassescope.reading.types.categories import as_name
from hassescope.reading.types.cells import Cells, as_text, tidy


@dataclass(frozen=True, eq=False)
class RawTable:
    frame: pd.DataFrame
    """The source's own cells. Those of a delimited file are all text."""
    name: str = "table"
    notices: tuple[str, ...] = ()
    sheet: str | None = None
    sheets: tuple[str, ...] = ()
    """The names of all sheets of a workbook."""
    headers: Mapping[str, str] = field(default_factory=dict)
    """The source's own names for the columns that it names otherwise."""
    skipped: pd.DataFrame = field(default_factory=pd.DataFrame)
    """The rows below the header that are no data, under the column names of `frame`."""
    separator: str | None = None
    encoding: str | None = None
    declared: Mapping[str, Column] = field(default_factory=dict)
    """What the file itself says of some columns: their kinds, roles and missing marks."""
    is_typed: bool = False
    sampling: Sampling | None = None

    @classmethod
    def of(cls, table: Table) -> Self:
        """The cells that a table was made of, to be typed again with other settings."""
        columns = table.columns.items()
        return cls(
            table.cells,
            table.name,
            headers={name: each.header for name, each in columns if each.header is not None},
            skipped=table.skipped,
            separator=table.separator,
            encoding=table.encoding,
            is_typed=table.is_typed,
            sampling=table.sampling,
            declared={
                name: replace(each, left_out=roles.WEIGHTS) if each.is_weight else each
                for name, each in columns
                if each.is_weight or each.left_out in (roles.DECLARED, roles.WEIGHTS)
            },
        )

    def spelled_as(self, wanted: Sequence[str | None]) -> Self:
        """With the user's names for the columns that differ from them only in case or spaces."""
        renamed = {}
        for name in filter(None, wanted):
            if name not in self.frame:
                alike = [own for own in self.frame.columns if own.lower() == tidy(name).lower()]
                if len(alike) == 1 and alike[0] not in wanted:
                    renamed[alike[0]] = name
        if not renamed:
            return self
        headers = {name: self.headers.get(own, own) for own, name in renamed.items()}
        return replace(
            self,
            frame=self.frame.rename(columns=renamed),
            skipped=self.skipped.rename(columns=renamed),
            headers={**self.headers, **headers},
            declared={renamed.get(name, name): each for name, each in self.declared.items()},
        )

    def named(self) -> Self:
        """With unique names, and without the columns that have neither a name nor a cell."""
        names, notices = _unique_names(self.frame.columns)
        labels = dict(zip(names, self.frame.columns, strict=True))
        own_names = {name: self.headers.get(label, label) for name, label in labels.items()}
        headers = {
            name: own for name, own in own_names.items() if isinstance(own, str) and own != name
        }
        # An integer label differs from its name, though it is spelled alike.
        headers |= {name: as_text(own) for name, own in labels.items() if _is_integer(own)}
        frame = self.frame.set_axis(names, axis="columns")
        unnamed = (name for name, label in labels.items() if not as_text(label).strip())
        empty = [name for name in unnamed if Cells.of(frame[name]).are(()).all()]
        skipped = self.skipped
        if len(skipped):
            skipped = skipped.set_axis(names, axis="columns").drop(columns=empty)
        return replace(
            self,
            frame=frame.drop(columns=empty) if empty else frame,
            skipped=skipped,
            notices=(*self.notices, *notices),
            headers=headers,
            declared={
                name: self.declared[own] for name, own in labels.items() if own in self.declared
            },
        )


def declaring(
    frame: pd.DataFrame,
    name: str,
    columns: Sequence[Column | str],
    classes: Sequence[str],
    skipped: pd.DataFrame | None = None,
) -> RawTable:
    """The table of a file that declares its columns, and perhaps its class and its weights."""
    names, notices = _unique_names(getattr(each, "name", each) for each in columns)
    if classes:
        notices.append(f"The file names {listed(classes)} as its class.")
    declared = {}
    for at, (own, column) in enumerate(zip(names, columns, strict=True)):
        if isinstance(column, Column) and not _is_flag(column, frame.iloc[:, at]):
            declared[own] = column
    below = pd.DataFrame() if skipped is None else skipped
    frame = frame.set_axis(names, axis="columns")
    return RawTable(frame, name, tuple(notices), skipped=below, declared=declared)


def _is_flag(column: Column, cells: "pd.Series[Any]") -> bool:
    """0 and 1 select the same rows as categories, and read better so."""
    if column.kind != "number" or column.left_out or cells.empty:
        return False
    return roles.is_flag(pd.to_numeric(cells, errors="coerce").to_numpy(np.float64))


def _unique_names(labels: Iterable[Any]) -> tuple[list[str], list[str]]:
    """The labels as names, and a notice if any was repeated."""
    texts = (
        " ".join(map(as_text, own)) if isinstance(own, tuple) else as_text(own) for own in labels
    )
    given = [tidy(as_name(text)) or f"column_{number}" for number, text in enumerate(texts, 1)]
    taken = set(given)
    numbers: dict[str, Iterator[int]] = {}
    names, renamed = [], []
    for name in given:
        if name in numbers:
            name = next(new for number in numbers[name] if (new := f"{name}_{number}") not in taken)
            taken.add(name)
            renamed.append(name)
        numbers[name] = count(2)
        names.append(name)
    return names, [f"Repeated column names were numbered: {listed(renamed)}."] if renamed else []


def _is_integer(label: object) -> bool:
    return type(label) is int or (isinstance(label, float) and label.is_integer())
