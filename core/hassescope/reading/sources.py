"""Any source becomes a raw table. This is where a file's format is told."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path

import pandas as pd

from hassescope.base import limits
from hassescope.base.errors import InputError, LimitError, option
from hassescope.base.progress import Progress, silent
from hassescope.model.settings import Settings
from hassescope.model.table import Table
from hassescope.reading.engines.folders import Folder, is_scannable
from hassescope.reading.engines.lots import sampled
from hassescope.reading.engines.places import Place, database_in
from hassescope.reading.engines.relation import opened
from hassescope.reading.formats import (
    context_files,
    declared,
    delimited,
    documents,
    lists,
    workbooks,
)
from hassescope.reading.formats.arff import is_arff, read_arff
from hassescope.reading.formats.files import Upload, as_utf8, check_shape, open_file
from hassescope.reading.formats.orange import read_orange
from hassescope.reading.layout.body import Layout, find_table
from hassescope.reading.raw import RawTable
from hassescope.reading.types.cells import as_text

Source = str | PathLike[str] | Upload | pd.DataFrame | RawTable | Table | Place
"""Text may also be a folder, a pattern or a URL. A Spark DataFrame is taken too."""

_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".ods")


def read_raw(
    source: Source, settings: Settings | None = None, progress: Progress = silent
) -> RawTable:
    """All rows of the source."""
    settings = settings or Settings()
    if isinstance(source, RawTable):
        return source
    if isinstance(source, Table):
        return RawTable(source.frame, source.name)
    place = Place.of(source)
    if (settings.table or settings.query) and (place is None or place.files):
        raise InputError(f"{option('table')} and {option('query')} are for databases alone.")
    if place and place.files:
        raw = _read_folder(Folder.of(place.files), settings, progress)
    elif place:
        with opened(place, settings, progress) as relation:
            check_shape(relation.count(), len(relation.fields))
            raw = _read_frame(relation.raw(relation.first_rows(limits.ROWS)), settings)
    elif isinstance(source, pd.DataFrame):
        raw = _read_frame(RawTable(source), settings)
    elif isinstance(source, str | PathLike | Upload):
        progress("Reading the file", None)
        raw = _read_file(open_file(source), settings, progress)
    else:
        raise InputError(f"A table is a path or a pandas DataFrame, not {type(source).__name__}.")
    check_shape(*raw.frame.shape)
    if raw.frame.empty:
        what = "rows of data" if len(raw.frame.columns) else "columns"
        raise InputError(f"There are no {what} in {raw.name}.")
    return raw.named()


def read_or_sample(source: Source, settings: Settings, progress: Progress = silent) -> RawTable:
    """All rows, unless they are too many and an engine can draw a sample of them."""
    place = place_of(source)
    if place is None or (place.files and (settings.table or settings.query)):
        return read_raw(source, settings, progress)
    if place.files and _fits(source, Folder.of(place.files), settings):
        try:
            raw = read_raw(source, settings, progress)
            if len(raw.frame) <= _most_rows(source, settings, raw.frame.shape[1]):
                return raw
        except LimitError:
            if settings.read_as in lists.LISTS:
                raise
    with opened(place, settings, progress) as relation:
        raw = sampled(relation, settings)
    return raw if raw.sampling else _read_frame(raw, settings).named()


def is_large(source: Source, settings: Settings, progress: Progress = silent) -> bool:
    """Whether it has too many rows to load, as far as that can be told without loading them."""
    if not (place := place_of(source)):
        return False
    if place.files:
        return not _fits(source, Folder.of(place.files), settings)
    with opened(place, settings, progress) as relation:
        return relation.count() > _most_rows(source, settings, len(relation.fields))


def place_of(source: Source) -> Place | None:
    """Where an engine can scan the source: also an ordinary file, if it is CSV or Parquet."""
    if place := Place.of(source):
        return place
    if isinstance(source, str | PathLike):
        with suppress(OSError, InputError):  # Reading it as a file will say what is wrong.
            if is_scannable(path := Path(source).expanduser()):
                _fits(source, Folder.of(path), Settings())
                return Place.of_files(path)
    return None


def _fits(source: Source, folder: Folder, settings: Settings) -> bool:
    most_bytes = limits.LOADED_CSV_BYTES if Place.of(source) else limits.FILE_BYTES
    return folder.fits(partial(_most_rows, source, settings), most_bytes)


def _most_rows(source: Source, settings: Settings, columns: int) -> int:
    """An ordinary file is loaded whole as far as the limits allow."""
    if settings.sample_rows or Place.of(source):
        return limits.loaded_rows(columns, settings.sample_rows)[0]
    return min(limits.ROWS, limits.CELLS // max(columns, 1))


def _read_folder(folder: Folder, settings: Settings, progress: Progress) -> RawTable:
    """Each file as if it stood alone, so that its rows are those that it would give."""
    if not folder.fits(lambda _: limits.ROWS, limits.FILE_BYTES):
        raise LimitError(f"{folder.name} is too large to load whole. It can only be searched.")
    parts, own = [], settings.replace(read_as="table")
    for number, file in enumerate(folder.files):
        progress("Reading the files", number / len(folder.files))
        parts.append(_read_file(open_file(file), own, silent).named())
    return _read_frame(folder.joined(parts), settings)


def _read_file(file: Upload, settings: Settings, progress: Progress) -> RawTable:
    if database_in(file.data[:16]):
        raise InputError(f"{file.name} is a database. Connect to it by its path, where it lies.")
    if file.suffix == ".hassescope":
        raise InputError(
            f"{file.name} is a saved analysis, not a table. "
            "Open it in the explorer, or with open_analysis."
        )
    # Exports often carry the wrong one of .xls and .csv, so the first bytes count too.
    if file.suffix in _WORKBOOKS or file.data.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        sheet = workbooks.read_sheet(file, settings.sheet)
        raw = _read_grid(file.name, sheet.grid, sheet.notices, settings)
        return replace(raw, sheet=sheet.name, sheets=sheet.all_names)
    if file.suffix == ".parquet" or file.data[:4] == file.data[-4:] == b"PAR1":
        return _read_frame(RawTable(declared.read_parquet(file), file.name), settings)
    if file.suffix in declared.LABELLED:
        return _read_frame(declared.read_labelled(file, settings.encoding), settings)
    file, encoding, notices = as_utf8(file, settings.encoding)
    if is_arff(file):
        raw = _read_frame(read_arff(file), settings)
    elif documents.is_json(file):
        raw = _read_frame(RawTable(documents.read_json(file), file.name), settings)
    elif context := context_files.read(file, settings):
        raw = context
    elif documents.is_markup(file):
        raw = _read_grid(file.name, *documents.read_markup(file), settings)
    else:
        raw = _read_delimited(file, settings, progress)
    return replace(raw, encoding=encoding, notices=(*notices, *raw.notices))


def _read_frame(raw: RawTable, settings: Settings) -> RawTable:
    """Named columns are a list only if the user says so, and they are no crosses already."""
    if settings.read_as not in lists.LISTS or all(each.kind == "b" for each in raw.frame.dtypes):
        return raw
    return _read_rows(
        raw.name, lambda: _records(raw.frame), settings.replace(header_row=0), lambda: raw
    )


def _read_delimited(file: Upload, settings: Settings, progress: Progress) -> RawTable:
    text = delimited.Delimited.of(file, settings)

    def as_table() -> RawTable:
        grid, lengths, notices = text.grid(settings.header_row, progress)
        if settings.header_row is None and (raw := read_orange(grid, file.name)):
            return raw
        layout = find_table(grid, settings.header_row)
        notices += text.check_lengths(layout.body, layout.header, lengths)
        return _laid_out(file.name, layout, [*notices, *context_files.doubts(file, settings)])

    return replace(
        _read_rows(file.name, text.records, settings, as_table), separator=text.separator
    )


def _read_grid(name: str, grid: pd.DataFrame, notices: list[str], settings: Settings) -> RawTable:
    def as_table() -> RawTable:
        raw = _laid_out(name, find_table(grid, settings.header_row), [])
        frame, skipped = map(workbooks.with_types, (raw.frame, raw.skipped))
        return replace(raw, frame=frame, skipped=skipped)

    raw = _read_rows(name, lambda: _records(grid), settings, as_table)
    return replace(raw, notices=(*notices, *raw.notices))


def _read_rows(
    name: str,
    records: Callable[[], Iterable[list[str]]],
    settings: Settings,
    as_table: Callable[[], RawTable],
) -> RawTable:
    """As pairs, as baskets or as a table: what the user says, or else what the rows look like."""
    form, doubt = (settings.read_as, "") if settings.read_as else lists.guess_list(records())
    if form and form in lists.LISTS:
        frame, notices = lists.read_list(records(), form, settings.header_row, name)
        raw = RawTable(frame, name, tuple(notices))
    else:
        raw = as_table()
    return replace(raw, notices=(doubt, *raw.notices)) if doubt else raw


def _laid_out(name: str, layout: Layout, notices: list[str]) -> RawTable:
    frame = layout.body.reset_index(drop=True)
    headers = dict(zip(frame.columns, layout.first_header, strict=False))
    notices = [*notices, *layout.notices]
    return RawTable(frame, name, tuple(notices), headers=headers, skipped=layout.skipped)


def _records(frame: pd.DataFrame) -> Iterable[list[str]]:
    rows = frame.itertuples(index=False, name=None)
    return (["" if pd.isna(cell) else as_text(cell) for cell in row] for row in rows)
