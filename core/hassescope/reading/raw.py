"""Any source becomes rows under unique column names, with its cells as they are."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from os import PathLike
from typing import Any, Self

import numpy as np
import pandas as pd

from hassescope.base.errors import InputError
from hassescope.base.progress import Progress, silent
from hassescope.model.settings import Settings
from hassescope.model.table import Table
from hassescope.reading import context_files, formats
from hassescope.reading.cells import Cells, as_text, listed, tidy
from hassescope.reading.delimited import read_grid
from hassescope.reading.files import Upload, as_utf8, check_shape, open_file
from hassescope.reading.layout import find_table
from hassescope.reading.workbooks import read_sheet

_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".ods")


@dataclass(frozen=True, eq=False)
class RawTable:
    frame: pd.DataFrame
    """The source's own cells. Those of a text file are all text."""
    name: str = "table"
    notices: tuple[str, ...] = ()
    sheet: str | None = None
    sheets: tuple[str, ...] = ()
    """The names of all sheets of a workbook."""
    headers: Mapping[str, str] = field(default_factory=dict)
    """The source's own names for the columns that it names otherwise."""

    def spelled_as(self, wanted: Sequence[str | None]) -> Self:
        """With the user's names for the columns that differ from them only in case or spaces."""
        renamed = {}
        for name in filter(None, wanted):
            if name not in self.frame:
                alike = [own for own in self.frame.columns if own.lower() == tidy(name).lower()]
                if len(alike) == 1 and alike[0] not in wanted:
                    renamed[alike[0]] = name
        headers = {name: self.headers.get(own, own) for own, name in renamed.items()}
        return replace(
            self, frame=self.frame.rename(columns=renamed), headers={**self.headers, **headers}
        )


Source = str | PathLike[str] | Upload | pd.DataFrame | RawTable | Table


def read_raw(
    source: Source, settings: Settings | None = None, progress: Progress = silent
) -> RawTable:
    if isinstance(source, RawTable):
        return source
    if isinstance(source, Table):
        return RawTable(source.frame, source.name)
    if isinstance(source, pd.DataFrame):
        raw = RawTable(source)
    elif isinstance(source, str | PathLike | Upload):
        progress("Reading the file", None)
        raw = _read_file(open_file(source), settings or Settings(), progress)
    else:
        raise InputError(f"A table is a path or a pandas DataFrame, not {type(source).__name__}.")
    check_shape(*raw.frame.shape)
    if raw.frame.empty:
        what = "rows of data" if len(raw.frame.columns) else "columns"
        raise InputError(f"There are no {what} in {raw.name}.")
    return _named(raw)


def _named(raw: RawTable) -> RawTable:
    """With unique names, and without the columns that have neither a name nor a cell."""
    names, notices = _unique_names(raw.frame.columns)
    frame = raw.frame.set_axis(names, axis="columns")
    headers = {
        name: label
        for name, label in zip(names, raw.frame.columns, strict=True)
        if isinstance(label, str) and label != name
    }
    unnamed = (name for name, label in headers.items() if not label.strip())
    empty = [name for name in unnamed if Cells.of(frame[name]).are(()).all()]
    frame = frame.drop(columns=empty)
    return replace(raw, frame=frame, notices=(*raw.notices, *notices), headers=headers)


def _unique_names(labels: Iterable[Any]) -> tuple[list[str], list[str]]:
    """The labels as names, and a notice if any was repeated."""
    given = [
        tidy(" ".join(map(as_text, label)) if isinstance(label, tuple) else as_text(label))
        or f"column_{number}"
        for number, label in enumerate(labels, 1)
    ]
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


def _read_file(file: Upload, settings: Settings, progress: Progress) -> RawTable:
    if file.suffix == ".hassescope":
        raise InputError(
            f"{file.name} is a saved analysis, not a table. "
            "Open it in the explorer, or with open_analysis."
        )
    # Exports often carry the wrong one of .xls and .csv, so the first bytes count too.
    if file.suffix in _WORKBOOKS or file.data.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        return _read_workbook(file, settings)
    if file.suffix == ".parquet" or file.data[:4] == file.data[-4:] == b"PAR1":
        return RawTable(formats.read_parquet(file), file.name)
    file, notices = as_utf8(file, settings.encoding)
    if file.suffix == ".arff":
        return RawTable(formats.read_arff(file), file.name, tuple(notices))
    if (crosses := context_files.parse(file)) is not None:
        return RawTable(crosses, file.name, tuple(notices))
    grid, uneven = read_grid(file, settings, progress)
    frame, skipped = find_table(grid, settings.header_row)
    return RawTable(frame, file.name, (*notices, *uneven, *skipped))


def _read_workbook(file: Upload, settings: Settings) -> RawTable:
    grid, sheet, sheets = read_sheet(file, settings.sheet)
    frame, notices = find_table(grid, settings.header_row)
    if settings.sheet is None and len(sheets) > 1:
        notices.insert(0, f"Of the sheets {listed(sheets)}, {sheet!r} was read.")
    frame = frame.where(frame != "", np.nan).infer_objects()
    return RawTable(frame, file.name, tuple(notices), sheet, tuple(sheets))
