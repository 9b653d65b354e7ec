"""A raw table becomes a typed one, with a notice of everything that was done to it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import count
from typing import Any

import msgspec
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from hassescope.base.errors import InputError, suggestion
from hassescope.base.formatting import listed
from hassescope.base.progress import Progress, silent
from hassescope.base.threads import map_columns
from hassescope.model.column_settings import named_columns
from hassescope.model.settings import Kind, Settings, merge_settings
from hassescope.model.table import Column, Table
from hassescope.reading.raw import RawTable
from hassescope.reading.sources import Source, read_raw
from hassescope.reading.types import roles
from hassescope.reading.types.categories import in_order
from hassescope.reading.types.cells import Texts, as_text, even_sample, matches
from hassescope.reading.types.columns import Conventions, read_column
from hassescope.reading.types.dates import day_comes_first
from hassescope.reading.types.numbers import decimal_mark

NOTATION = ("decimal", "day_first", "date_format", "factors", "unit", "unread")
"""The fields in which a `Column` records how its cells were parsed."""
_SAMPLE_CELLS = 50_000
_SAMPLE_COLUMNS = 500


class _History(msgspec.Struct):
    """What a frame from `read_table` went through. It travels in the frame's `attrs`."""

    name: str
    notices: tuple[str, ...] = ()
    separator: str | None = None
    encoding: str | None = None
    declared: dict[str, Column] = {}
    kinds: dict[str, Kind] = {}
    columns: dict[str, Column] = {}


def load_table(
    source: Source, settings: Settings | None = None, progress: Progress = silent
) -> Table:
    if isinstance(source, Table):
        return source
    settings = settings or Settings()
    raw = read_raw(source, settings, progress)
    return type_table(raw.spelled_as(named_columns(settings)), settings, progress)


def read_table(source: Source, settings: Settings | None = None, **options: Any) -> pd.DataFrame:
    """A file as a DataFrame of numbers, dates, Booleans and categoricals.

    The frame remembers how it was read: searching it is the same as searching the file.
    """
    settings = merge_settings(settings, options)
    raw = read_raw(source, settings).spelled_as(_overridden(settings))
    table = type_table(raw, settings)
    frame = pd.DataFrame(
        {name: _as_in_pandas(table.frame[name]) for name in table.columns}, copy=False
    )
    before = _history(raw)
    history = msgspec.structs.replace(
        before, kinds=before.kinds | settings.kinds, columns=dict(table.columns)
    )
    frame.attrs["hassescope"] = msgspec.json.encode(history).decode()
    return frame


def type_table(
    raw: RawTable,
    settings: Settings | None = None,
    progress: Progress = silent,
    conventions: Mapping[str, Conventions] | None = None,
) -> Table:
    """Each column follows its own `conventions`, or else those of the settings and the file."""
    settings = settings or Settings()
    names = raw.frame.columns.tolist()
    for name in _overridden(settings):
        if name not in raw.frame:
            raise InputError(f"There is no column {name!r}. {suggestion(name, names)}")
    history, usual = _history(raw), conventions_of(raw.frame, settings)
    settings = msgspec.structs.replace(settings, kinds=history.kinds | settings.kinds)
    sources = (cells for _, cells in raw.frame.items())

    def type_one(place: int, name: str, cells: "pd.Series[Any]") -> tuple[Any, Column]:
        progress("Typing the columns", place / len(names))
        own = conventions[name] if conventions else usual
        blank = Column(name, "text", header=raw.headers.get(name))
        values, column = _type_column(cells, blank, history, settings, own)
        left_out = _why_left_out(column, values, not place and len(names) > 2, history, settings)
        return values, column if left_out == column.left_out else replace(column, left_out=left_out)

    typed = map_columns(type_one, count(), names, sources, rows=len(raw.frame))
    values = {column.name: own for own, column in typed}
    columns = {column.name: column for _, column in typed}
    frame = pd.DataFrame(values, raw.frame.index, copy=False)
    notices = (*history.notices, *column_notices(columns.values()))
    return Table(
        frame,
        columns,
        notices,
        history.name,
        raw.frame,
        skipped=raw.skipped,
        separator=history.separator,
        encoding=history.encoding,
        read_as=settings.read_as,
        is_typed=raw.is_typed,
        sampling=raw.sampling,
    )


def column_notices(columns: Iterable[Column]) -> list[str]:
    """One notice for all that are left out for one reason, or to which the same was done."""
    left_out, changed = defaultdict(list), defaultdict(list)
    for column in columns:
        if column.left_out and column.left_out != roles.IGNORED:
            left_out[column.left_out].append(column.name)
        for change in column.changes if column.left_out != roles.IGNORED else ():
            changed[change].append(column.name)
    return [
        *(f"{roles.told(why)}: {listed(each, 8)}." for why, each in left_out.items()),
        *(f"In {listed(each)}: {change}" for change, each in changed.items()),
    ]


def _overridden(settings: Settings) -> list[str]:
    return [*settings.kinds, *settings.missing, *settings.orders, *settings.ignore]


def _history(raw: RawTable) -> _History:
    if "hassescope" not in raw.frame.attrs:
        return _History(raw.name, raw.notices, raw.separator, raw.encoding, dict(raw.declared))
    return msgspec.json.decode(raw.frame.attrs["hassescope"], type=_History)


def conventions_of(frame: pd.DataFrame, settings: Settings) -> Conventions:
    """What the settings say, and otherwise what a sample of all the cells proves."""
    columns = frame.iloc[:, :: frame.shape[1] // _SAMPLE_COLUMNS + 1]
    most = _SAMPLE_CELLS // max(columns.shape[1], 1)
    samples = [_sampled_texts(cells, most) for _, cells in columns.items()]
    texts = pa.chunked_array(samples, pa.large_string()).unique()
    has_na = pc.index(texts, "NA").as_py() >= 0
    with_na = (each.unique() for each in samples if has_na and pc.index(each, "NA").as_py() >= 0)
    return Conventions(
        settings.decimal or decimal_mark(texts),
        day_comes_first(texts) if settings.day_first is None else settings.day_first,
        any(matches(sample, r"-?[\d.,]+").mean() > 0.5 for sample in with_na),
    )


def _sampled_texts(cells: "pd.Series[Any]", most: int) -> Texts:
    if isinstance(cells.dtype, pd.StringDtype):
        texts = even_sample(pa.array(cells.array), most)
        return pc.utf8_trim_whitespace(texts.drop_null()).cast(pa.large_string())
    own = cells.iloc[:: len(cells) // most + 1] if cells.dtype == object else ()
    return pa.array([cell.strip() for cell in own if isinstance(cell, str)], pa.large_string())


def _type_column(
    cells: "pd.Series[Any]",
    blank: Column,
    history: _History,
    settings: Settings,
    conventions: Conventions,
) -> tuple[Any, Column]:
    """The user's choices come first, then what the file declares, and only then any guess."""
    name, order = blank.name, settings.orders.get(blank.name)
    before, declared = history.columns.get(name, blank), history.declared.get(name)
    chosen = settings.kinds.get(name, "ordered" if order else declared.kind if declared else None)
    known_marks = () if before is not blank else declared.missing_marks if declared else None
    marks = settings.missing.get(name, known_marks)
    typed = read_column(cells, chosen, marks, conventions)
    values = typed.values
    own = cells.dtype if isinstance(cells.dtype, pd.CategoricalDtype) else None
    own_order = [*map(as_text, own.categories)] if own and own.ordered else None
    if chosen == "ordered" or (chosen is None and own_order):
        values = in_order(values, order or own_order, name)
    if found := typed.missing_marks:
        typed.changes.append(f"{listed(found)} {'were' if found[1:] else 'was'} read as missing.")
    return values, replace(
        before,
        kind=chosen or _kind(values),
        changes=tuple(dict.fromkeys([*before.changes, *typed.changes])),
        missing_marks=tuple(sorted({*before.missing_marks, *found, *typed.codes})),
        is_weight=before.is_weight or bool(declared and declared.left_out == roles.WEIGHTS),
        **{field: own for field in NOTATION if (own := getattr(typed, field)) not in (None, ())},
    )


def _why_left_out(
    column: Column, values: Any, leads: bool, history: _History, settings: Settings
) -> str | None:
    if column.name in settings.ignore or column.left_out == roles.IGNORED:
        return roles.IGNORED
    if column.name in settings.kinds or column.name in settings.orders:
        return None
    if (declared := history.declared.get(column.name)) and declared.left_out:
        return declared.left_out
    return roles.why_left_out(column.name, values, leads)


def _kind(values: Any) -> Kind:
    if not isinstance(values, pd.Categorical):
        return "date" if values.dtype.kind == "M" else "number"
    return "ordered" if values.ordered else "text" if roles.is_text(values) else "category"


def _as_in_pandas(cells: "pd.Series[Any]") -> "pd.Series[Any]":
    """Flags are categories to the search, but Booleans or numbers in pandas."""
    if not isinstance(cells.dtype, pd.CategoricalDtype) or cells.cat.ordered:
        return cells
    labels = cells.cat.categories[:3].tolist()
    if labels and set(labels) <= {"true", "false"}:
        truths = cells == "true"
        return truths.astype("boolean").mask(cells.isna()) if cells.hasnans else truths
    numbers = pd.to_numeric(labels, errors="coerce")
    if len(labels) in (1, 2) and [*map(as_text, numbers.tolist())] == labels:
        return cells.cat.rename_categories([*numbers]).astype(
            "f8" if cells.hasnans else numbers.dtype
        )
    return cells
