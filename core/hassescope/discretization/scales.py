"""Conceptual scales (Ganter and Wille 1999, section 1.3).

A scale is a small context whose objects are the values of one column. Each row of the table gets
the attributes of its value. A missing cell gets none.
"""

from collections.abc import Iterable, Sequence
from itertools import compress
from typing import Literal, NamedTuple, get_args

import numpy as np
import pandas as pd

from hassescope.base import limits
from hassescope.base.bits import Bools, Ints, pack, words_for
from hassescope.base.errors import InputError, suggestion
from hassescope.model.conditions import Attribute, Condition, Op, format_value
from hassescope.model.context import Context, check_size
from hassescope.model.scaling import bins
from hassescope.model.table import Table

ScaleName = Literal["nominal", "ordinal", "interordinal", "biordinal", "dichotomic"]
SCALES: tuple[ScaleName, ...] = get_args(ScaleName)
ScaleLike = ScaleName | Context | pd.DataFrame
"""A standard scale, or one's own: a cross table with a row for each value."""


class ColumnScale(NamedTuple):
    scale: Context
    """The column's values in their order, and the attributes that each gets."""
    context: Context
    """The table's rows with those attributes."""


class _Values(NamedTuple):
    """What a column holds, in rising order."""

    labels: list[str]
    equal_to: list[Attribute]
    at_most: list[Attribute]
    """For each value but the last, the attribute of being that or less, …"""
    above: list[Attribute]
    """… and its opposite."""
    of_rows: Ints
    """The position of each row's value, or -1."""


def scale_column(
    table: Table, column: str, scale: ScaleLike, cuts: Sequence[float] | None = None
) -> ColumnScale:
    """Scale one column. With `cuts`, the values of a number or date column are its bins."""
    values = _values(table, column, cuts)
    if isinstance(scale, str):
        is_unordered = table.column(column).kind == "category" and len(values.labels) > 2
        if is_unordered and scale in ("ordinal", "interordinal", "biordinal"):
            raise InputError(
                f"The {scale} scale needs an order, and the values of {column!r} have none. "
                "Give their order first."
            )
        attributes, cells = _standard(scale, column, values)
    else:
        own = scale if isinstance(scale, Context) else Context.from_frame(scale)
        attributes, cells = _own(own, column, values)
    check_size(len(table), len(attributes))
    columns = np.empty((len(attributes), words_for(len(table))), np.uint64)
    for bits, crosses in zip(columns, cells.T, strict=True):
        bits[:] = pack(np.append(crosses, False)[values.of_rows])
    return ColumnScale(
        Context(pack(cells.T), pd.Index(values.labels), attributes),
        Context(columns, table.frame.index, attributes),
    )


def side_by_side(contexts: Iterable[Context]) -> Context:
    """The apposition: contexts of the same objects as one."""
    parts = list(contexts)
    if not parts or not all(each.objects.equals(parts[0].objects) for each in parts):
        raise InputError("Only contexts of the same objects can stand side by side.")
    attributes = [attribute for each in parts for attribute in each.attributes]
    check_size(parts[0].n_objects, len(attributes))
    return Context(np.concatenate([each.columns for each in parts]), parts[0].objects, attributes)


def _values(table: Table, column: str, cuts: Sequence[float] | None) -> _Values:
    values: list[float | str]
    if not table.column(column).is_quantity:
        cells = pd.Categorical(table.frame[column].array).remove_unused_categories()
        values, of_rows = cells.categories.tolist(), np.asarray(cells.codes, np.int64)
        _check_count(column, len(values))
    elif cuts is not None:
        return _binned(table, column, sorted(set(cuts)))
    else:
        of_rows, numbers = pd.factorize(table.numbers(column), sort=True)
        _check_count(column, len(numbers))
        values = [table.to_value(column, number) for number in numbers]
    labels = list(map(format_value, values))
    above = [
        Attribute(f"{column} ≥ {label}", (Condition(column, ">", value),))
        for value, label in zip(values, labels[1:], strict=False)
    ]
    equal_to = _compared(column, "=", values)
    return _Values(labels, equal_to, _compared(column, "<=", values[:-1]), above, of_rows)


def _binned(table: Table, column: str, cuts: Sequence[float]) -> _Values:
    _check_count(column, len(cuts) + 1)
    numbers, ends = table.numbers(column), [table.to_value(column, cut) for cut in cuts]
    if not cuts:
        raise InputError(f"{column!r} got no cut. Give it one, or choose another mode.")
    equal_to = list(bins(column, ends))
    return _Values(
        [each.name for each in equal_to],
        equal_to,
        _compared(column, "<=", ends),
        _compared(column, ">", ends),
        np.where(np.isnan(numbers), -1, np.searchsorted(cuts, numbers)),
    )


def _check_count(column: str, count: int) -> None:
    limits.check(count, limits.SCALED_VALUES, f"values in {column!r}", "Cut it, or leave it out.")


def _compared(column: str, op: Op, values: Sequence[float | str]) -> list[Attribute]:
    return [Attribute.of(Condition(column, op, value)) for value in values]


def _standard(name: str, column: str, values: _Values) -> tuple[list[Attribute], Bools]:
    """The attributes that every value has are left out, since they say nothing."""
    count = len(values.labels)
    at_most = np.arange(count)[:, None] <= np.arange(count - 1)
    if name == "dichotomic" and count != 2:
        raise InputError(
            f"A dichotomic scale needs two values or one cut, and {column!r} has {count:,} values."
        )
    if name in ("nominal", "dichotomic"):
        return values.equal_to, np.eye(count, dtype=np.bool_)
    if name == "ordinal":
        return values.at_most, at_most
    if name == "interordinal":
        return values.at_most + values.above, np.hstack([at_most, ~at_most])
    if name != "biordinal":
        raise InputError(f"There is no scale {name!r}. {suggestion(name, SCALES)}")
    low = count // 2
    if not 0 < low < count:
        raise InputError(
            f"A biordinal scale needs values on both sides, and {column!r} would have {low} of "
            f"its {count:,} on the low side."
        )
    cells = np.hstack([at_most[:, :low], ~at_most[:, low - 1 :]])
    return values.at_most[:low] + values.above[low - 1 :], cells


def _own(scale: Context, column: str, values: _Values) -> tuple[list[Attribute], Bools]:
    labels = pd.Index([format_value(each) for each in scale.objects.tolist()])
    if not labels.is_unique:
        twice = labels[labels.duplicated()][0]
        raise InputError(f"The scale of {column!r} has more than one row for {twice!r}.")
    rows = labels.get_indexer(pd.Index(values.labels))
    if (rows < 0).any():
        absent = values.labels[rows.argmin()]
        raise InputError(f"The scale of {column!r} has no row for the value {absent!r}.")
    cells = scale.cells[rows]
    attributes = [
        Attribute(f"{column}: {each.name}", (_one_of(column, [*compress(values.labels, crosses)]),))
        for each, crosses in zip(scale.attributes, cells.T, strict=True)
    ]
    return attributes, cells


def _one_of(column: str, labels: list[str]) -> Condition:
    """A condition needs a value, and no cell holds the empty text."""
    return Condition(column, "in", tuple(labels) or ("",))
