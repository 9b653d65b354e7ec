"""Tables that are formal contexts already."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from hassescope.base.bits import Bools
from hassescope.base.errors import InputError
from hassescope.model.conditions import Attribute
from hassescope.model.context import Context
from hassescope.model.settings import Settings, merge_settings
from hassescope.model.table import Table
from hassescope.model.target import NO, YES
from hassescope.reading.formats.lists import advice, named
from hassescope.reading.sources import Source
from hassescope.reading.tables import column_notices, load_table
from hassescope.reading.types import roles
from hassescope.reading.types.categories import CROSSES, CROSSES_READ, NO_CROSS, as_name
from hassescope.reading.types.cells import Cells, as_text, one_line

_YES = {*YES, *CROSSES}
_NO = {*NO, *NO_CROSS}


def read_context(source: Source, settings: Settings | None = None, **options: Any) -> Context:
    """The context in a context file, in pairs or baskets, or in a table of crosses."""
    table = load_table(source, merge_settings(settings, options))
    if (context := _context(table, may_be_numbered=True)) is None:
        raise InputError(
            f"{table.name} is not a cross table. Beside a first column of names, every cell must "
            "be X or blank, 0 or 1, yes or no, or true or false. If its rows list what each object "
            f"has, {advice('pairs')} or baskets."
        )
    return with_notices(context, table)


def as_context(table: Table) -> Context | None:
    """The table as it is, if it holds only crosses; a first column may name the objects.

    Distinct numbers name them beside X and blanks. Beside 0 and 1 they are a measurement.
    """
    if table.read_as == "table":
        return None
    is_drawn = any(CROSSES_READ in column.changes for column in table.columns.values())
    return _context(table, may_be_numbered=is_drawn)


def with_notices(context: Context, table: Table) -> Context:
    return replace(context, notices=tuple(context_notices(table, context)))


def context_notices(table: Table, context: Context) -> list[str]:
    """The table's notices that hold for its context, and one if that could be another."""
    is_cross_table = any(each == Attribute.named(each.name) for each in context.attributes[:1])
    notices = list(table.notices)
    if is_cross_table:  # Of all that typing did, only the cells that it read as missing matter.
        of_typing = column_notices(columns := table.columns.values())
        notices = [notice for notice in notices if notice not in of_typing]
        notices += column_notices(replace(c, left_out=None) for c in columns if c.missing_marks)
    first = next(iter(table.columns))
    if table.read_as or _are_names(table, first, False) or not _are_names(table, first, True):
        return notices
    if is_cross_table:
        return [*notices, f"{first!r} names the objects. If it is a measure, {advice('table')}."]
    if _context(table, may_be_numbered=True) is not None:
        return [*notices, f"{first!r} was cut. If it names the objects, {advice('crosses')}."]
    return notices


def _context(table: Table, may_be_numbered: bool) -> Context | None:
    """Names are the source's own cells, since typing would make 10 of "10%" and A of "a"."""
    objects, is_told = table.frame.index, table.read_as == "crosses"
    spelled = as_name if table.separator else one_line
    attributes: list[str] = []
    crosses = []
    for at, (name, column) in enumerate(table.columns.items()):
        if column.left_out == roles.IGNORED:
            continue
        is_corner = at == 0 and _has_corner(table)
        crossed = None if is_corner else _crossed(table.frame[name], is_told)
        if crossed is not None:
            own = spelled(column.header or name)
            is_ambiguous = own in attributes or name.startswith(f"{own}: ")  # Of two header rows.
            attributes.append(name if is_ambiguous else own)
            crosses.append(crossed)
        elif at == 0 and (is_told or _are_names(table, name, may_be_numbered)):
            cells = Cells.of(table.cells[name].iloc[table.places])
            names = np.array([*map(spelled, cells.texts.to_pylist())], object)[cells.codes]
            objects = pd.Index(named(names), dtype="str")
        elif column.left_out in (roles.DECLARED, roles.WEIGHTS):
            continue
        elif is_told:
            raise InputError(f"Column {name!r} holds more than crosses and blanks, or 0 and 1.")
        else:
            return None
    if not crosses:
        return None
    return Context.from_frame(pd.DataFrame(np.array(crosses).T, objects, attributes))


def _crossed(cells: "pd.Series[Any]", is_told: bool) -> Bools | None:
    """Among yes and no a blank is a gap, but among yes alone it is a no."""
    values = cells.dropna().unique()[: len(_YES | _NO)]
    marks = {value: as_text(value).lower() for value in values.tolist()}
    has_gaps = cells.hasnans and not set(NO).isdisjoint(marks.values())
    if not set(marks.values()) <= _YES | _NO or (has_gaps and not is_told):
        return None
    return np.asarray(cells.isin([value for value, mark in marks.items() if mark in _YES]))


def _has_corner(table: Table) -> bool:
    """Whether the header leaves the cell above the objects' names empty."""
    return [column.header == "" for column in table.columns.values()][:2] == [True, False]


def _are_names(table: Table, name: str, may_be_numbered: bool) -> bool:
    """Numbers are a measurement, unless they are IDs or count the rows of several attributes."""
    cells, column = table.frame[name], table.columns[name]
    if _has_corner(table):
        return True
    if isinstance(cells.dtype, pd.CategoricalDtype) or column.header == "":
        return len(Cells.of(table.cells[name]).texts) >= 0.75 * len(table.cells)
    counts_rows = cells.dtype.kind == "i" and (np.diff(cells) == 1).all() and len(table.columns) > 2
    is_numbered = may_be_numbered and cells.dtype.kind in "iM" and cells.is_unique
    return bool(counts_rows or is_numbered) or column.left_out == roles.IDENTIFIER
