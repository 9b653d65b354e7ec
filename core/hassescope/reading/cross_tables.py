"""Tables that are formal contexts already, and contexts written as cross tables."""

import csv
import io
from typing import Any

import numpy as np
import pandas as pd

from hassescope.base.bits import Bools, unpack
from hassescope.base.errors import InputError
from hassescope.base.escaping import latex_text, spreadsheet_text
from hassescope.model.conditions import Attribute
from hassescope.model.context import Context
from hassescope.model.settings import Settings, merge_settings
from hassescope.model.table import Table
from hassescope.reading import roles
from hassescope.reading.cells import tidy
from hassescope.reading.raw import Source
from hassescope.reading.tables import left_out_notices, load_table


def read_context(source: Source, settings: Settings | None = None, **options: Any) -> Context:
    """The context in a .cxt, .cex or .dat file, or in a table of crosses or of 0 and 1."""
    table = load_table(source, merge_settings(settings, options))
    if (context := as_context(table)) is None:
        raise InputError(
            f"{table.name} is not a cross table. Beside a first column of names, every cell "
            "must be X or blank, 0 or 1, or true or false."
        )
    return context


def as_context(table: Table) -> Context | None:
    """The table as it is, if it holds only crosses; a first column may name the objects."""
    objects = table.frame.index
    crosses = {}
    for at, (name, column) in enumerate(table.columns.items()):
        cells = table.frame[name]
        if column.left_out == roles.IGNORED:
            continue
        if (crossed := _crossed(cells)) is not None:
            crosses[name] = crossed
        elif at == 0 and _are_names(table, name):
            objects = pd.Index(cells.astype("str").fillna("").array)
        else:
            return None
    return Context.from_frame(pd.DataFrame(crosses).set_axis(objects)) if crosses else None


def context_notices(table: Table, context: Context) -> list[str]:
    """The table's notices that hold for its context: a cross table leaves no column out."""
    is_cross_table = any(each == Attribute.named(each.name) for each in context.attributes[:1])
    untrue = left_out_notices(table.columns.values()) if is_cross_table else []
    return [notice for notice in table.notices if notice not in untrue]


def write_cxt(context: Context) -> str:
    """Burmeister's format."""
    objects, attributes, rows = _spelled(context, "X", ".")
    counts = [str(len(objects)), str(len(attributes))]
    return "\n".join(["B", "", *counts, "", *objects, *attributes, *map("".join, rows), ""])


def write_cross_csv(context: Context, cross: str = "X", blank: str = "") -> str:
    objects, attributes, rows = _spelled(context, cross, blank)
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["", *map(spreadsheet_text, attributes)])
    writer.writerows(
        [spreadsheet_text(name), *row] for name, row in zip(objects, rows, strict=True)
    )
    return text.getvalue()


def write_latex(context: Context) -> str:
    """A tabular that needs no package."""
    objects, attributes, rows = _spelled(context, r"$\times$", "")
    lines = [["", *map(latex_text, attributes)]]
    lines += [[f"{{{latex_text(name)}}}", *row] for name, row in zip(objects, rows, strict=True)]
    body = "".join(" & ".join(cells) + " \\\\ \\hline\n" for cells in lines)
    return f"\\begin{{tabular}}{{|l||{'c|' * len(attributes)}}}\n\\hline\n{body}\\end{{tabular}}\n"


def _crossed(cells: "pd.Series[Any]") -> Bools | None:
    """Among zeros and ones a blank is a gap, but among ones alone it is a zero."""
    if isinstance(cells.dtype, pd.CategoricalDtype):
        values = set(cells.cat.categories[:3])
    else:
        values = set(cells.dropna().unique()[:3])
    for yes, no in (("true", "false"), ("1", "0"), (1, 0), ("true", ".")):
        if values <= {yes, no} and not (no in values and cells.hasnans):
            return np.asarray(cells == yes)
    return None


def _are_names(table: Table, name: str) -> bool:
    """Numbers are a measurement, unless they are IDs or count the rows of several attributes."""
    cells, column = table.frame[name], table.columns[name]
    if isinstance(cells.dtype, pd.CategoricalDtype) or column.header == "":
        return cells.nunique() >= 0.75 * len(cells)
    counts_rows = cells.dtype.kind == "i" and (np.diff(cells) == 1).all() and len(table.columns) > 2
    return bool(counts_rows) or column.left_out == roles.IDENTIFIER


def _spelled(
    context: Context, cross: str, blank: str
) -> tuple[list[str], list[str], list[list[str]]]:
    """The names, each on one line that is not empty, and the cells."""

    def lines(names: Any) -> list[str]:
        return [tidy(str(name)) or str(number) for number, name in enumerate(names, 1)]

    crossed = unpack(context.columns, context.n_objects).T.tolist()
    cells = [[cross if has else blank for has in row] for row in crossed]
    return lines(context.objects), lines(context.names(range(context.n_attributes))), cells
