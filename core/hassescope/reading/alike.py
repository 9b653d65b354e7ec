"""A second file is read like the first, wherever it leaves a choice open."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import pandas as pd

from hassescope.base.errors import InputError
from hassescope.base.progress import Progress, silent
from hassescope.model.settings import Kind, Settings
from hassescope.model.table import Column, Table
from hassescope.reading.engines.places import Place
from hassescope.reading.formats.files import is_code_page
from hassescope.reading.raw import RawTable
from hassescope.reading.sources import Source, read_raw
from hassescope.reading.tables import conventions_of, type_table
from hassescope.reading.types.categories import order_of_periods
from hassescope.reading.types.cells import as_text
from hassescope.reading.types.columns import Conventions
from hassescope.reading.types.missing_codes import codes_among
from hassescope.reading.types.spellings import respelled


def read_alike(
    source: Source,
    first: Table,
    settings: Settings,
    names: Sequence[str],
    *,
    sheet: str | None = None,
    progress: Progress = silent,
) -> Table:
    """Those of `names` that the source has, typed and spelled as they are in `first`.

    `settings` are the ones that `first` was read with, and `sheet` is the source's own.
    """
    names = list(dict.fromkeys(names))
    raw = _read_raw(source, first, settings, names, sheet, progress)
    names = [name for name in names if name in raw.frame]
    proven = conventions_of(raw.frame, Settings())
    alike = Settings(
        kinds={name: kind for name in names if (kind := _kind_to_read(first, name))},
        missing={
            name: marks for name in names if (marks := marks_of(first, name, settings)) is not None
        },
    )
    conventions = {name: _completed(proven, first, name, settings) for name in names}
    table = type_table(replace(raw, frame=raw.frame[names]), alike, progress, conventions)
    frame = table.frame.copy(deep=False)
    for name in names:
        if not first.columns[name].is_quantity:
            frame[name] = _as_known(frame[name], first, name)
    changes = (f"In {name!r}: {each}" for name in names for each in table.columns[name].changes)
    columns = {
        name: replace(first.columns[name], unread=table.columns[name].unread) for name in names
    }
    notices = (*raw.notices, *changes)
    return replace(table, frame=frame, columns=columns, notices=notices, cells=raw.frame)


def marks_of(first: Table, name: str, settings: Settings) -> tuple[str, ...] | None:
    """The user's missing marks, or else the codes such as 9999 that `first` has settled."""
    column = first.columns[name]
    if name in settings.missing or column.kind != "number":
        return settings.missing.get(name)
    codes, cells = codes_among(column.missing_marks), first.frame[name]
    return codes if codes or codes_among(map(as_text, (cells.min(), cells.max()))) else None


def _as_known(cells: "pd.Series[Any]", first: Table, name: str) -> Any:
    """A new category stays as it is, unless it has no place in an order."""
    labels, is_ordered = first.frame[name].cat.categories.tolist(), first.frame[name].cat.ordered
    codes = codes_among(first.columns[name].missing_marks)
    if codes:
        cells = cells.mask(respelled(cells, codes).isin(codes)).cat.remove_unused_categories()
    cells = respelled(cells, labels).astype("category")
    if is_ordered and order_of_periods(labels) == labels:
        new = (each for each in cells.cat.categories if each not in labels)
        labels = order_of_periods([*labels, *new]) or labels
    return cells.cat.set_categories(labels) if is_ordered else cells


def settings_for(source: Source, first: Settings, sheet: str | None) -> Settings:
    """A database's sheet is its table. Without one, it is asked what the first was."""
    if (place := Place.of(source)) and not place.files:
        table, query = (sheet, None) if sheet else (first.table, first.query)
        return Settings(table=table, query=query, read_as=first.read_as)
    return Settings(sheet=sheet, read_as=first.read_as)


def _read_raw(
    source: Source,
    first: Table,
    settings: Settings,
    names: list[str],
    sheet: str | None,
    progress: Progress,
) -> RawTable:
    """With the first file's separator and header row, if the columns are not found without."""

    def read(chosen: Settings) -> RawTable:
        raw = read_raw(source, chosen, progress)
        if raw.encoding != first.encoding and all(
            map(is_code_page, (raw.encoding, first.encoding))
        ):
            with suppress(InputError):
                raw = read_raw(source, chosen.replace(encoding=first.encoding), progress)
        return raw.spelled_as(names)

    own = settings_for(source, settings, sheet)
    alike = own.replace(separator=first.separator, header_row=settings.header_row)
    readings, errors = [], []
    for chosen in (own, alike):
        try:
            readings.append(read(chosen))
        except InputError as error:
            errors.append(error)
        if readings and all(name in readings[0].frame for name in names):
            break
    if not readings:
        raise errors[0]
    return max(readings, key=lambda raw: sum(name in raw.frame for name in names))


def _completed(proven: Conventions, first: Table, name: str, settings: Settings) -> Conventions:
    """What the second file proves; or else what held for this column, or another, in the first."""
    choices: list[Conventions | Column | Settings]
    choices = [proven, first.columns[name], settings, *first.columns.values()]
    return proven._replace(
        decimal=next((each.decimal for each in choices if each.decimal), None),
        day_first=next((each.day_first for each in choices if each.day_first is not None), None),
    )


def _kind_to_read(first: Table, name: str) -> Kind | None:
    """True and false are left to be found, since they may be written as crosses and blanks."""
    kind = first.columns[name].kind
    if kind == "category" and set(first.frame[name].cat.categories) <= {"true", "false"}:
        return None
    return "category" if kind == "ordered" else kind
