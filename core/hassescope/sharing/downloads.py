"""Tables to take away. Rows keep the user's own cells, and no text becomes a formula."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from hassescope.base import limits
from hassescope.base.bits import Bools, Ints
from hassescope.base.errors import LimitError
from hassescope.base.escaping import from_spreadsheet_text, spreadsheet_text
from hassescope.discovery.result import Discovery
from hassescope.discretization.study import Study, with_all_rows
from hassescope.model.conditions import select
from hassescope.model.rule_text import Rule
from hassescope.model.table import Table
from hassescope.reading import load_table
from hassescope.reading.types.cells import as_text
from hassescope.sharing.workbook import LONGEST_TEXT, workbook

_SHEET_ROWS, _SHEET_COLUMNS = 1_048_575, 16_384
"""Those of Excel, without the header."""


def own_rows(table: Table, rows: Bools | Ints) -> pd.DataFrame:
    """These rows of the table, as its source has them."""
    return table.cells.iloc[table.places[rows]]


def with_membership(discovery: Discovery) -> pd.DataFrame:
    """The whole source, with 1 or 0 for each listed or edited rule; empty in rows not searched."""
    table, rules = discovery.problem.table, named_rules(discovery)
    return with_marks(table, {name: select(table, rule) for name, rule in rules.items()})


def named_rules(discovery: Discovery, prefix: str = "") -> dict[str, Rule]:
    """The listed and the edited rules, by the names of their columns."""
    listed, edited = enumerate(discovery.subgroups, 1), enumerate(discovery.edited_rules, 1)
    return {
        **{f"{prefix}subgroup_{rank}": each.conditions for rank, each in listed},
        **{f"{prefix}edited_{number}": rule for number, rule in edited},
    }


def with_marks(table: Table, masks: Mapping[str, Bools]) -> pd.DataFrame:
    """The table's source, with a column for each mask, under names that it does not have yet."""
    names = free_names(masks, table.cells.columns)
    marks = np.full((len(table.cells), len(names)), np.nan, np.float32)
    for number, mask in enumerate(masks.values()):
        marks[table.places, number] = mask
    return pd.concat([table.cells, pd.DataFrame(marks, table.cells.index, names, "Int8")], axis=1)


def free_names(wanted: Iterable[str], taken: Iterable[Hashable]) -> list[str]:
    """For a set of new columns, all with the same prefix if one needs it."""
    names, taken = [*wanted], {*taken}
    while not taken.isdisjoint(names):
        names = [f"new_{name}" for name in names]
    return names


def discretized_table(study: Study) -> pd.DataFrame:
    """The whole source, rows without a target too, with each number replaced by its bin."""
    return study.cuts.apply(study.source)


def csv_bytes(frame: pd.DataFrame) -> bytes:
    """UTF-8 with a byte order mark, without which Excel would garble ≤."""
    safe = frame.set_axis([*map(csv_cell, frame.columns)], axis="columns")
    for number, (_, cells) in enumerate(frame.items()):
        if cells.dtype.kind == "f":
            safe.isetitem(number, cells.astype("str").str.removesuffix(".0").array)
        elif cells.dtype.kind not in "biuMm" and not _is_harmless_text(cells):
            safe.isetitem(number, cells.map(csv_cell, na_action="ignore").array)
    # With these line ends, a cell that holds either of the two characters is put in quotes.
    return safe.to_csv(index=False, lineterminator="\r\n").encode("utf-8-sig")


def fits_sheet(rows: int, columns: int) -> bool:
    return (
        rows <= _SHEET_ROWS
        and columns <= _SHEET_COLUMNS
        and rows * columns <= limits.WRITTEN_SHEET_CELLS
    )


def has_overlong_text(frame: pd.DataFrame) -> bool:
    """Whether a cell is too long for a workbook."""
    texts = (cells.astype("str") for _, cells in frame.items() if cells.dtype.kind in "OU")
    return any(each.str.len().max() > LONGEST_TEXT for each in texts)


def xlsx_bytes(frame: pd.DataFrame, discovery: Discovery | None = None) -> bytes:
    """If the rows come from a discovery, give it: it knows which day 01/02/2024 is."""
    if not fits_sheet(*frame.shape):
        raise LimitError("The table is too large for a workbook. Save it as CSV.")
    if discovery:
        return workbook(frame, with_all_rows(discovery.problem.table, discovery.settings))
    return workbook(frame, None if frame.empty else load_table(frame))


def csv_cell(cell: Any) -> str:
    """A cell that came with its apostrophe gets no second one."""
    return spreadsheet_text(from_spreadsheet_text(as_text(cell)))


def _is_harmless_text(cells: "pd.Series[Any]") -> bool:
    return cells.dtype == "str" and not cells.str.contains(r"^[^\w]").any()
