"""Conditions on a column as the user's own file has it, in some other language.

Rules speak of typed values, but the file has "1.200,5 €", "yes " and "?". A comparison converts the
cells in the way that their `Column` records. It is used if it agrees with the rule on the column's
distinct cells; if not, the cells that pass are listed.
"""

import operator
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from hassescope.base.bits import Bools
from hassescope.base.errors import InputError
from hassescope.model.conditions import PARTS, Condition, format_value, select
from hassescope.model.cycles import IN_PANDAS, STEPS, numbers_between
from hassescope.model.settings import Settings
from hassescope.model.table import Table
from hassescope.reading import RawTable, read_alike
from hassescope.reading.types.cells import as_text

Cells: TypeAlias = "pd.Series[Any]"
Comparisons = Iterator[tuple[str, Cells]]
"""Ways to write a comparison, the plainest first, each with the cells that it lets pass."""

COMPARE: dict[str, Any] = {"<=": operator.le, ">": operator.gt, "<": operator.lt, ">=": operator.ge}
_TYPED_FILES = (".parquet", ".json", ".jsonl", ".ndjson")


class FileColumn(ABC):
    def __init__(self, table: Table, name: str) -> None:
        self.has_own_types = (
            table.is_typed or table.name == Table.name or table.name.endswith(_TYPED_FILES)
        )
        """Whether text stays text wherever the source is loaded, as in a DataFrame."""
        own = table.cells[name]
        if len(table.skipped):  # They are in the file, so they too decide the column's type.
            own = pd.concat([own, table.skipped[name]], ignore_index=True)
        if own.dtype == object and not self.has_own_types:  # A workbook's.
            own = own.mask(own == "").infer_objects()
        filled = own.dropna()[:1].tolist() if own.dtype.kind == "O" else []
        self.has_lists = any(map(pd.api.types.is_list_like, filled))
        if self.has_lists:
            own = own.astype(object).map(as_text, na_action="ignore").astype("str")
        keys = own.map(as_text) if own.dtype == object else own
        _, first, codes = np.unique(pd.factorize(keys)[0], return_index=True, return_inverse=True)
        self.counted, rows = np.unique(codes[table.places], return_index=True)
        """The places in `cells` of those that the table's rows have; `typed` has their values."""
        self.codes = codes
        """For each row of the source, and then each skipped one, its place in `cells`."""
        self.typed = replace(table, frame=table.frame[[name]].iloc[rows])
        self.column = table.columns[name]
        self.name, self.kind = name, self.column.kind
        self.header = table.columns[name].header or name
        self.is_repeated = (
            sum(self.header == (c.header or c.name) for c in table.columns.values()) > 1
        )
        self._distinct = own.iloc[first].reset_index(drop=True)
        self.cells = self.loaded(self._distinct)

    def unfit(
        self, conditions: Sequence[Condition], settings: Settings
    ) -> tuple[Bools, str] | None:
        """The cells with which a row cannot answer the question, and the clause against them."""
        own = np.unique(self.codes[: len(self.typed.cells)])
        raw = RawTable(self._distinct.iloc[own].to_frame(self.name))
        typed = read_alike(raw, self.typed, settings, [self.name])
        marked = raw.frame[self.name].map(as_text).str.strip().isin(self.column.missing_marks)
        is_fit = typed.frame[self.name].notna() & ~marked & select(typed, conditions)
        unfit = np.zeros(len(self.cells), np.bool_)
        unfit[own] = ~is_fit.to_numpy()
        if not (unfit := unfit & self._is_foreign()).any():
            return None
        if any(each.op in ("=", "in") for each in conditions):  # The others are not named.
            fit = self.cells.iloc[own[~unfit[own]]]
            return ~self.cells.isin(fit).to_numpy(np.bool_), self.among(fit.dropna(), fit.hasnans)
        return self.without(unfit)

    def telling(self, rows: Bools, lists: bool) -> tuple[Bools, str] | None:
        """The cells that only these rows have, and the clause against them: a blank, or a list."""
        theirs = self._is_foreign() & (lists | self.cells.isna().to_numpy())
        theirs &= np.isin(np.arange(len(theirs)), self.codes[rows])
        return self.without(theirs) if theirs.any() else None

    def without(self, cells: Bools | None) -> tuple[Bools, str]:
        """These cells, with the blank unless a counted row has it, and the clause against them."""
        cells = np.zeros(len(self.cells), np.bool_) if cells is None else cells
        clause = self.outside(self.cells[cells].dropna(), self.cells.iloc[self.counted].hasnans)
        return cells | (self.cells.isna().to_numpy() & self._is_foreign()), clause

    def _is_foreign(self) -> Bools:
        """Which of `cells` no counted row has."""
        return ~self.cells.isin(self.cells.iloc[self.counted]).to_numpy(np.bool_)

    def passing(self, condition: Condition) -> list[str]:
        cells, passes = self.cells.iloc[self.counted], condition.mask(self.typed)
        present = self.typed.frame[self.name].notna().to_numpy()
        for clause, outcome in self._ways(condition):
            wrong = outcome.fillna(False).to_numpy(np.bool_)[self.counted] != passes
            if not (wrong & present).any():
                return [clause, self.outside(cells[wrong])] if wrong.any() else [clause]
        if condition.op in PARTS:  # A list of the cells would quote people's texts.
            raise InputError(f"No expression selects exactly the rows where {condition}.")
        return self.listing(condition)

    def listing(self, condition: Condition) -> list[str]:
        """The cells that pass, or those that do not."""
        cells, passes = self.cells.iloc[self.counted], condition.mask(self.typed)
        blank = cells[passes].hasnans or (condition.op == "missing" and not cells.hasnans)
        if condition.op in ("!=", "not in") and not blank:
            return [self.outside(cells[~passes].dropna())]
        return [self.among(cells[passes].dropna(), blank)]

    def _ways(self, condition: Condition) -> Comparisons:
        if condition.op in PARTS:
            yield from self.as_parts(condition, condition.op.startswith("has"))
        elif condition.op in STEPS and isinstance(condition.value, tuple):
            run = numbers_between(condition.op, condition.value)
            for source, steps in self._steps(condition.op):
                yield self.one_of_numbers(source, run), steps.isin(run)
        elif condition.op in COMPARE and self.kind in ("number", "date"):
            yield from (self.as_numbers if self.kind == "number" else self.as_dates)(condition)

    def _steps(self, cycle: str) -> Comparisons:
        """Ways to get a cell's hour from 0, or its month or weekday from 1, with their values."""
        if self.kind == "date":
            yield from self.as_steps(cycle)
            return
        numbers = pd.to_numeric(self.cells, errors="coerce")
        if is_numeric(numbers) and self.agrees(numbers):
            yield str(self), numbers

    def steps_in(self, dates: Cells, cycle: str) -> Cells:
        return pd.Series(getattr(dates.dt, IN_PANDAS[cycle]) + (cycle == "weekday"))

    def as_durations(self, source: str, counts: Cells, condition: Condition) -> Comparisons:
        """`source` gives `counts`, in some unit that need not be the rule's."""
        pairs = zip(counts.iloc[self.counted], self.typed.numbers(self.name), strict=True)
        scale = next((round(count / own) for count, own in pairs if abs(own) > 0), 1)
        cut = round(self.typed.to_number(self.name, str(condition.value)) * scale, 9)
        yield f"{source} {condition.op} {format_value(cut)}", COMPARE[condition.op](counts, cut)

    def as_counts(self, numbers: Cells, condition: Condition) -> Comparisons:
        """Dates that the file has as `numbers`: 20240131, or a count of days or seconds."""
        days, own = self.typed.numbers(self.name), numbers.iloc[self.counted].to_numpy(np.float64)
        if form := self.column.date_format:
            cut = float(pd.Timestamp(str(condition.value)).strftime(form))
        else:
            first, last = np.nanargmin(days), np.nanargmax(days)
            per_day = round((own[last] - own[first]) / (days[last] - days[first] or 1))
            since = self.typed.to_number(self.name, str(condition.value)) - days[first]
            cut = round(float(own[first] + per_day * since), 6 if per_day == 1 else 0)
        yield f"{self} {condition.op} {format_value(cut)}", COMPARE[condition.op](numbers, cut)

    def with_factors(self, numbers: Cells) -> Cells:
        """Each number times what the marks in its cell stand for."""
        for mark, factor in self.factors:
            has_mark = self.cells.astype("str").str.contains(mark, regex=False)
            numbers = numbers * np.where(has_mark, factor, 1)
        return numbers

    @property
    def factors(self) -> list[tuple[str, float]]:
        return [(mark, factor) for mark, factor in self.column.factors if factor != 1]

    @property
    def characters(self) -> str:
        """Those of a cell that make its number, apart from its factors."""
        return "0123456789" + (self.column.decimal or ".") + "-" * ("-" not in dict(self.factors))

    def agrees(self, values: Cells) -> bool:
        """Whether these readings of `cells` are the typed numbers or dates, where there are any."""
        typed = self.typed.frame[self.name]
        ours = typed.dropna().to_numpy()
        theirs = values.iloc[self.counted].to_numpy()[typed.notna()]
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
    def one_of_numbers(self, source: str, numbers: list[int]) -> str: ...

    @abstractmethod
    def as_steps(self, cycle: str) -> Comparisons: ...

    @abstractmethod
    def as_parts(self, condition: Condition, has: bool) -> Comparisons: ...

    @abstractmethod
    def as_numbers(self, condition: Condition) -> Comparisons: ...

    @abstractmethod
    def as_dates(self, condition: Condition) -> Comparisons: ...


def is_numeric(cells: Cells) -> bool:
    return cells.dtype.kind in "iuf"
