"""Conditions on a column as the user's own file has it, in some other language.

Rules speak of typed values, but the file has "1.200,5 €", "yes " and "?". So a comparison is used
only after it has been tried on the column's distinct cells. If none agrees with the rule, the
cells that pass are listed.
"""

import operator
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import Any, Self, TypeAlias

import numpy as np
import pandas as pd

from hassescope.base.bits import Bools
from hassescope.base.errors import InputError
from hassescope.discovery.result import Discovery
from hassescope.model.conditions import Condition, format_value
from hassescope.model.table import Table
from hassescope.reading.types.cells import as_text

Cells: TypeAlias = "pd.Series[Any]"
Comparisons = Iterator[tuple[str, Cells]]
"""Ways to write a comparison, the plainest first, each with the cells that it lets pass."""

COMPARE: dict[str, Any] = {"<=": operator.le, ">": operator.gt, "<": operator.lt, ">=": operator.ge}


class FileColumn(ABC):
    def __init__(self, table: Table, name: str) -> None:
        self.has_own_types = table.name == Table.name or table.name.endswith(".parquet")
        """Whether text stays text wherever the source is loaded, as in a DataFrame."""
        own = table.cells[name]
        if len(table.skipped):  # They are in the file, so they too decide the column's type.
            own = pd.concat([own, table.skipped[name]], ignore_index=True)
        if own.dtype == object and not self.has_own_types:  # A workbook's.
            own = own.mask(own == "").infer_objects()
        keys = own.map(as_text) if own.dtype == object else own
        _, first, codes = np.unique(pd.factorize(keys)[0], return_index=True, return_inverse=True)
        self.counted, rows = np.unique(codes[table.places], return_index=True)
        """The places in `cells` of those that the table's rows have; `typed` has their values."""
        self.codes = codes
        """For each row of the source, and then each skipped one, its place in `cells`."""
        self.typed = replace(table, frame=table.frame[[name]].iloc[rows])
        self.name, self.kind = name, table.columns[name].kind
        self.header = table.columns[name].header or name
        self.is_repeated = (
            sum(self.header == (c.header or c.name) for c in table.columns.values()) > 1
        )
        self.cells = self.loaded(own.iloc[first].reset_index(drop=True))

    @classmethod
    def clauses(
        cls, discovery: Discovery, conditions: Sequence[Condition], *options: Any
    ) -> tuple[list[str], list[Self]]:
        """What a counted row must pass, and the columns that this takes."""
        if discovery.is_half:
            raise InputError("A hold-out test counts a random half, which no expression selects.")
        table, target = discovery.problem.table, discovery.problem.target.column
        column = cache(lambda name: cls(table, table.column(name).name, *options))
        columns = {c.column: column(c.column) for c in conditions}
        clauses = [each for c in conditions for each in columns[c.column].passing(c)]
        # Each row that does not count is told from the others by a cell that none of them has.
        unmarked = np.ones(len(table.cells) + len(table.skipped), np.bool_)
        unmarked[table.places] = False
        # A file's empty lines are not among its cells, but would pass "is missing".
        if len(table) < len(table.cells) or all(c.op == "missing" for c in conditions):
            own = columns[target] = column(target)
            clauses.append(own.outside(own.cells[own.is_foreign()].dropna()))
            unmarked &= ~own.is_foreign()[own.codes]
        names = list(table.columns)
        if unmarked[: len(table.cells)].any():  # They lack a weight, say, which no rule may use.
            unused = (name for name in names if table.columns[name].left_out)
            names = sorted(unused, key=lambda name: column(name).is_foreign().sum()) + names
        for name in names:
            if not unmarked.any():
                break
            each = column(name)
            if (marked := unmarked & each.is_foreign()[each.codes]).any():
                marks = each.cells.iloc[np.unique(each.codes[marked])].dropna()
                clauses.append(each.outside(marks, each.cells.iloc[each.counted].hasnans))
                columns[name], unmarked = each, unmarked & ~marked
        if unmarked.any():
            raise InputError("No expression can tell the counted rows from those left out.")
        return list(dict.fromkeys(clauses)), list(columns.values())

    def is_foreign(self) -> Bools:
        """Which of `cells` no counted row has."""
        return ~self.cells.isin(self.cells.iloc[self.counted]).to_numpy(np.bool_)

    def passing(self, condition: Condition) -> list[str]:
        cells, passes = self.cells.iloc[self.counted], condition.mask(self.typed)
        if condition.op in COMPARE and self.kind in ("number", "date"):
            present = self.typed.frame[self.name].notna().to_numpy()
            ways = self.as_numbers if self.kind == "number" else self.as_dates
            for clause, outcome in ways(condition):
                wrong = outcome.fillna(False).to_numpy(np.bool_)[self.counted] != passes
                if not (wrong & present).any():
                    return [clause, self.outside(cells[wrong])] if wrong.any() else [clause]
        blank = cells[passes].hasnans or (condition.op == "missing" and not cells.hasnans)
        if condition.op in ("!=", "not in") and not blank:
            return [self.outside(cells[~passes].dropna())]
        return [self.among(cells[passes].dropna(), blank)]

    def as_durations(self, source: str, counts: Cells, condition: Condition) -> Comparisons:
        """`source` gives `counts`, in some unit that need not be the rule's."""
        pairs = zip(counts.iloc[self.counted], self.typed.numbers(self.name), strict=True)
        scale = next((round(count / own) for count, own in pairs if abs(own) > 0), 1)
        cut = round(self.typed.to_number(self.name, str(condition.value)) * scale, 9)
        yield f"{source} {condition.op} {format_value(cut)}", COMPARE[condition.op](counts, cut)

    def agrees(self, values: Cells) -> bool:
        """Whether these readings of `cells` are the typed numbers or dates, where there are any."""
        typed = self.typed.frame[self.name]
        ours, theirs = (
            typed.dropna().to_numpy(),
            values.iloc[self.counted].to_numpy()[typed.notna()],
        )
        if self.kind == "date":
            return bool((ours == theirs).all())
        return bool(np.allclose(ours, theirs.astype(float), rtol=1e-12, atol=0))

    @abstractmethod
    def loaded(self, cells: Cells) -> Cells:
        """The file's distinct cells as the other language gets to see them."""

    @abstractmethod
    def among(self, cells: Cells, blank: bool) -> str:
        """It is one of these cells, or if `blank`, has no value."""

    @abstractmethod
    def outside(self, cells: Cells, blank: bool = False) -> str:
        """It has a value other than these, or if `blank`, none."""

    @abstractmethod
    def as_numbers(self, condition: Condition) -> Comparisons: ...

    @abstractmethod
    def as_dates(self, condition: Condition) -> Comparisons: ...


def is_numeric(cells: Cells) -> bool:
    return cells.dtype.kind in "iuf"
