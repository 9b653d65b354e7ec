"""A table inside a saved analysis: its source's cells and its typed values, each as Parquet.

The typed values are stored, so that a release that reads files differently changes no result.
"""

import datetime
from collections.abc import Sequence
from typing import Any

import msgspec
import numpy as np
import pandas as pd

from hassescope.model.sampling import Sampling
from hassescope.model.table import Column, Table
from hassescope.reading.types.cells import as_text
from hassescope.sharing.schema import table as schema

_PLACE, _LABEL = "place", "label"


class _Moment(msgspec.Struct):
    date: str


_Cell = str | bool | int | float | _Moment | None


def store(table: Table) -> tuple[schema.Table, pd.DataFrame, pd.DataFrame]:
    """Its description, the cells and the values. Both frames name columns by number."""
    labels = table.cells.index
    cells: dict[str, Any] = {
        _LABEL: labels if labels.dtype.kind == "i" else labels.map(as_text).astype("str")
    }
    values: dict[str, Any] = {_PLACE: table.places}
    columns = []
    for number, (name, column) in enumerate(table.columns.items()):
        own, typed = table.cells[name], table.frame[name]
        coded, mixed = not column.is_quantity, _is_mixed(own)
        cells[str(number)] = _encoded(own) if mixed else _plain(own).array
        values[str(number)] = (typed.cat.codes if coded else typed).to_numpy()
        categories = tuple(typed.cat.categories) if coded else None
        columns.append(schema.Column(**vars(column), categories=categories, mixed=mixed))
    skipped = {str(name): tuple(_encoded(own)) for name, own in table.skipped.items()}
    described = schema.Table(
        name=table.name,
        columns=tuple(columns),
        notices=table.notices,
        separator=table.separator,
        encoding=table.encoding,
        read_as=table.read_as,
        skipped=skipped if len(table.skipped) else {},
        is_typed=table.is_typed,
        sampling=msgspec.convert(msgspec.to_builtins(table.sampling), schema.Sampling | None),
    )
    return described, pd.DataFrame(cells), pd.DataFrame(values)


def restore(table: schema.Table, cells: pd.DataFrame, values: pd.DataFrame) -> Table:
    places = values[_PLACE].to_numpy(np.int64)
    if not len(places) or places[0] < 0 or (np.diff(places) <= 0).any():
        raise ValueError("its rows are out of order")
    own, typed, described = {}, {}, {}
    for number, each in enumerate(table.columns):
        stored = cells[str(number)]
        own[each.name] = _decoded(stored.tolist()) if each.mixed else stored
        typed[each.name] = _typed(values[str(number)], each)
        described[each.name] = msgspec.convert(msgspec.to_builtins(each), Column)
    labels = pd.Index(cells[_LABEL].array)
    skipped = {name: _decoded(table.skipped.get(name, ())).infer_objects() for name in own}
    return Table(
        pd.DataFrame(typed, labels[places]),
        described,
        notices=table.notices,
        name=table.name,
        cells=pd.DataFrame(own).set_axis(labels),
        taken=places,
        skipped=pd.DataFrame(skipped),
        separator=table.separator,
        encoding=table.encoding,
        read_as=table.read_as,
        is_typed=table.is_typed,
        sampling=msgspec.convert(msgspec.to_builtins(table.sampling), Sampling | None),
    )


def _is_mixed(cells: "pd.Series[Any]") -> bool:
    uniform = isinstance(cells.dtype, pd.StringDtype | pd.CategoricalDtype)
    return isinstance(cells.dtype, pd.SparseDtype) or not (uniform or cells.dtype.kind in "biufMm")


def _plain(cells: "pd.Series[Any]") -> "pd.Series[Any]":
    """Parquet keeps only categories of text."""
    if isinstance(cells.dtype, pd.CategoricalDtype):
        return cells.map(as_text, na_action="ignore").astype("category")
    return cells


def _encoded(cells: "pd.Series[Any]") -> list[str]:
    def other(cell: Any) -> Any:
        return cell.item() if isinstance(cell, np.number | np.bool_) else as_text(cell)

    def tagged(cell: Any) -> Any:
        if isinstance(cell, datetime.date):
            return _Moment(cell.isoformat())
        return cell if type(cell) in (str, bool, int, float) else other(cell)

    present = zip(cells.tolist(), cells.notna().tolist(), strict=True)
    return [msgspec.json.encode(tagged(cell) if kept else None).decode() for cell, kept in present]


def _decoded(texts: Sequence[str]) -> "pd.Series[Any]":
    cells = map(msgspec.json.Decoder(_Cell).decode, texts)
    return pd.Series(
        [pd.Timestamp(cell.date) if isinstance(cell, _Moment) else cell for cell in cells],
        dtype=object,
    )


def _typed(values: "pd.Series[Any]", column: schema.Column) -> Any:
    array = values.to_numpy()
    if array.dtype.kind not in {"number": "iuf", "date": "M"}.get(column.kind, "i"):
        raise ValueError(f"column {column.name!r} does not hold what it declares")
    if column.kind in ("number", "date"):
        return array
    categories = pd.Index(column.categories or [], dtype="str")
    return pd.Categorical.from_codes(array.astype(np.int64), categories, column.kind == "ordered")
