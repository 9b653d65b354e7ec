"""Tables to take away. Rows keep the user's own cells, and no text becomes a formula."""

import io
from typing import Any

import numpy as np
import pandas as pd

from hassescope.base.bits import Bools, Ints
from hassescope.base.errors import LimitError
from hassescope.base.escaping import spreadsheet_text
from hassescope.discovery.result import Discovery
from hassescope.model.table import Table

_SHEET_ROWS = 1_048_575
_SHEET_CELLS = 5_000_000
"""More would take minutes to write."""


def own_rows(table: Table, rows: Bools | Ints) -> pd.DataFrame:
    """These rows of the table, as its source has them."""
    return table.cells.iloc[table.places[rows]]


def with_membership(discovery: Discovery) -> pd.DataFrame:
    """The whole source, with 1 or 0 for each subgroup; empty in rows that were not searched."""
    table, context = discovery.problem.table, discovery.problem.context
    names = [f"subgroup_{rank}" for rank in range(1, len(discovery.subgroups) + 1)]
    while not table.columns.keys().isdisjoint(names):
        names = [f"new_{name}" for name in names]
    marks = np.full((len(table.cells), len(names)), np.nan, np.float32)
    for number, subgroup in enumerate(discovery.subgroups):
        marks[table.places, number] = context.mask(subgroup.generator)
    return pd.concat([table.cells, pd.DataFrame(marks, table.cells.index, names, "Int8")], axis=1)


def csv_bytes(frame: pd.DataFrame) -> bytes:
    """UTF-8 with a byte order mark, without which Excel would garble ≤."""
    safe = frame.set_axis(frame.columns.map(_as_text), axis="columns")
    for number, (_, cells) in enumerate(frame.items()):
        if cells.dtype.kind not in "biufMm" and _may_hold_formula(cells):
            safe.isetitem(number, cells.map(_as_text).array)
    # With these line ends, a cell that holds either of the two characters is put in quotes.
    return safe.to_csv(index=False, lineterminator="\r\n").encode("utf-8-sig")


def fits_sheet(rows: int, columns: int) -> bool:
    return rows <= _SHEET_ROWS and rows * columns <= _SHEET_CELLS


def xlsx_bytes(frame: pd.DataFrame) -> bytes:
    if not fits_sheet(*frame.shape):
        raise LimitError("The table is too large for a workbook. Save it as CSV.")
    file = io.BytesIO()
    with pd.ExcelWriter(file, engine="xlsxwriter") as writer:
        sheet: Any = writer.book.add_worksheet("Sheet1")
        sheet.add_write_handler(str, _write_text)
        frame.apply(_for_sheet).to_excel(writer, index=False, freeze_panes=(1, 0))
    return file.getvalue()


def _as_text(cell: Any) -> Any:
    return spreadsheet_text(cell) if isinstance(cell, str) else cell


def _may_hold_formula(cells: "pd.Series[Any]") -> bool:
    return bool(cells.astype("str").str.contains(r"^[^\w]").any())


def _write_text(sheet: Any, row: int, column: int, text: str, style: Any = None) -> Any:
    """Left to itself, the writer would make formulas and links of some text."""
    write = sheet.write_string if text else sheet.write_blank
    return write(row, column, text, style)


def _for_sheet(cells: "pd.Series[Any]") -> Any:
    """Text that is plainly a number becomes one. A sheet has no time zones."""
    if isinstance(cells.dtype, pd.DatetimeTZDtype):
        return cells.dt.tz_localize(None)
    if isinstance(cells.dtype, pd.StringDtype):
        plain = cells.str.fullmatch(r"-?(0|[1-9][0-9]{0,14})(\.[0-9]*[1-9]|\.0)?|").fillna(True)
        if plain.all():
            return pd.to_numeric(cells)
    return cells
