"""Conditions as SQL for rows that were never loaded, and so may have cells that no sample shows.

Numbers and dates are compared as such. For a condition that lists cells, the engine is first asked
for all the cells that the column has.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property, reduce

import numpy as np
import pandas as pd

from hassescope.base import limits
from hassescope.base.errors import InputError
from hassescope.model.conditions import PARTS, Condition
from hassescope.model.cycles import STEPS, numbers_between
from hassescope.model.settings import Settings
from hassescope.model.table import Table
from hassescope.reading import RawTable, read_alike
from hassescope.reading.alike import marks_of
from hassescope.reading.engines.relation import ROWS, Relation
from hassescope.reading.types.cells import as_text
from hassescope.sharing.dialects import DIALECTS
from hassescope.sharing.file_column import Cells, is_numeric
from hassescope.sharing.in_sql import SqlColumn

_MOMENTS = ("date", "moment", "zoned")
_SEEN_OF_A_TYPE = 1_000
"""So many cells show how a column of numbers or dates was read."""
_FEW_COMBINATIONS = 5_000
_SIGNS = {"=": "=", "!=": "<>", "<=": "<=", ">": ">"}


class _NeedsAllCellsError(Exception):
    pass


class EngineRules:
    """`first` is the searched table, and `seen` are some rows of the relation."""

    def __init__(
        self, relation: Relation, first: Table, settings: Settings, seen: pd.DataFrame
    ) -> None:
        self._relation, self._first, self._settings, self._seen = relation, first, settings, seen
        self._columns: dict[str, _Column] = {}

    def prepare(self, conditions: Iterable[Condition]) -> None:
        """Fetch the cells of their categories at once, if that is likely to be quick.

        And those of their numbers that are written in a form that no seen row shows.
        """
        names = dict.fromkeys(each.column for each in conditions if each.op not in PARTS)
        kinds = {name: self._first.column(name).is_quantity for name in names}
        wanted = [name for name in names if not kinds[name] and name not in self._columns]
        if wanted[1:] and len(self._seen[wanted].drop_duplicates()) < _FEW_COMBINATIONS:
            self._fetch(wanted)
        numbers = (name for name in names if self._first.columns[name].kind == "number")
        texts = [name for name in numbers if self._seen[name].dtype == "str"]
        if odd := {name: sql for name in texts if (sql := self._column(name).unread_cell)}:
            cells = self._distinct([*odd], cells=[*odd.values()])
            for name in odd:
                both = pd.concat([self._seen[name], cells[name].dropna()])
                self._columns[name] = self._typed(name, both, is_complete=False)

    def test(self, condition: Condition) -> str:
        name = condition.column
        if condition.op in PARTS:
            return self._with_part(condition)
        try:
            return f"({' AND '.join(self._column(name).passing(condition))})"
        except _NeedsAllCellsError:
            if not self._fetch([name]):
                raise InputError(
                    f"{name!r} has more than {limits.DISTINCT_CELLS:,} different cells, and no "
                    "SQL tells which of them pass a rule."
                ) from None
            return self.test(condition)

    def rule(self, conditions: Sequence[Condition]) -> str:
        return " AND ".join(map(self.test, conditions)) or "1 = 1"

    def number(self, name: str) -> str:
        self._column(name).typed.check_read([name])
        if not (number := self._column(name).number):
            raise InputError(f"No SQL gives the numbers that the cells of {name!r} stand for.")
        return number

    def is_present(self, name: str) -> str:
        return f"{bit(self.test(Condition(name, 'missing')))} = 0"

    def _column(self, name: str) -> "_Column":
        if name not in self._columns:
            cells = self._seen[name]
            # Any cell that was read as missing must be among them.
            if cells.dtype.kind in "iufMm" and self._first.columns[name].kind != "category":
                marks = marks_of(self._first, name, self._settings)
                marked = cells[cells.map(as_text).isin(marks)] if marks else cells[:0]
                cells = pd.concat([cells.dropna()[:_SEEN_OF_A_TYPE], marked])
            self._columns[name] = self._typed(name, cells, is_complete=False)
        return self._columns[name]

    def _typed(self, name: str, cells: Cells, is_complete: bool) -> "_Column":
        raw = RawTable(cells.drop_duplicates().reset_index(drop=True).to_frame(name))
        table = read_alike(raw, self._first, self._settings, [name])
        marks = marks_of(self._first, name, self._settings) or ()
        return _Column(table, name, self._relation, marks, is_complete)

    def _distinct(
        self, names: Sequence[str], where: str = "1 = 1", cells: Sequence[str] = ()
    ) -> pd.DataFrame:
        """Of these columns, or of what the expressions in `cells` make of them."""
        places, most = [*map(self._relation.place_of, names)], limits.DISTINCT_CELLS + 1
        columns = ", ".join(cells or (f"c{place}" for place in places))
        select = f"SELECT DISTINCT {columns} FROM {ROWS} WHERE {where} LIMIT {most}"
        rows = self._relation.fetch("Looking up the categories", select)
        found = self._relation.cells(rows, places) if rows else self._seen[[*names]][:0]
        return found.set_axis([*names], axis="columns")

    def _fetch(self, names: Sequence[str]) -> bool:
        if is_complete := len(cells := self._distinct(names)) <= limits.DISTINCT_CELLS:
            self._columns |= {name: self._typed(name, cells[name], True) for name in names}
        return is_complete

    def _with_part(self, condition: Condition) -> str:
        """The marks that stand around the part are learnt from the cells that may have it."""
        name, part = condition.column, str(condition.value).lower()
        letters = "".join(each if each.isascii() and each.isalnum() else "%" for each in part)
        where = f"LOWER(c{self._relation.place_of(name)}) LIKE '%{letters}%'"
        cells = pd.concat([self._distinct([name], where)[name], self._seen[name].astype("str")])
        return f"({' AND '.join(self._typed(name, cells, False).passing(condition))})"


def bit(test: str) -> str:
    """A test of a missing cell is neither true nor false, and here it fails."""
    return f"CASE WHEN {test} THEN 1 ELSE 0 END"


class _Column(SqlColumn):
    def __init__(
        self, table: Table, name: str, relation: Relation, marks: Sequence[str], is_complete: bool
    ) -> None:
        self._place, self._engine = relation.place_of(name), relation.engine
        self._type = relation.fields[self._place].type
        self._marks, self._is_complete = marks, is_complete
        # The relation's casts have taken care of zones, durations and collations.
        dialect = replace(DIALECTS[self._engine.dialect], exact_text=None, in_zone=None)
        dialect = replace(dialect, has_zones=self._type == "text", seconds="{}")
        super().__init__(replace(table, is_typed=True), name, dialect)

    def __str__(self) -> str:
        cell = f"c{self._place}"
        return f"NULLIF({cell}, '')" if self._type in ("text", "list") else cell

    def loaded(self, cells: Cells) -> Cells:
        return super().loaded(cells.astype(float) if self._type == "boolean" else cells)

    def converted(self, text: str, words: Cells) -> str:
        return self._engine.number_in_text.format(text)

    def listing(self, condition: Condition) -> list[str]:
        if not self._is_complete and not (condition.op == "missing" and self.kind == "date"):
            raise _NeedsAllCellsError
        return super().listing(condition)

    def passing(self, condition: Condition) -> list[str]:
        is_moment = self.kind == "date" and self._type in _MOMENTS and not self._marks
        value = self.number if self.kind == "number" else str(self) if is_moment else None
        if value is None:
            return super().passing(condition)
        op, own = condition.op, condition.value
        if op == "missing":
            return [f"{value} IS NULL"]
        if op in STEPS and isinstance(own, tuple):
            steps = self._engine.steps[op].format(value) if is_moment else value
            return [self.one_of_numbers(steps, numbers_between(op, own))]
        written = self._moment if is_moment else self._bound
        if isinstance(own, tuple):
            return [f"{value} {op.upper()} ({', '.join(map(written, own))})"]
        return [f"{value} {_SIGNS[op]} {written(str(own))}"]

    @cached_property
    def number(self) -> str | None:
        """NULL where the cell is missing."""
        if is_numeric(self.cells):
            source = str(self)
        elif self.kind != "number":  # A column of two numbers is read as categories.
            source = self.converted(str(self), self.cells)
        elif found := self.number_in_text():
            source = found[0]
        else:
            return None
        marks = pd.to_numeric(pd.Series(self._marks, dtype=object), errors="coerce").dropna()
        return reduce(lambda rest, mark: f"NULLIF({rest}, {self._bound(str(mark))})", marks, source)

    @property
    def unread_cell(self) -> str | None:
        """The cell where `number` makes nothing of it."""
        return self.number and f"CASE WHEN {self.number} IS NULL THEN {self} END"

    def _bound(self, value: str) -> str:
        """A cell in single precision counts by its digits: as 0.1, and not as 0.10000000149."""
        number = self.typed.to_number(self.name, value)
        if self._type == "single":
            single = np.float32(number)
            number = float(
                single if float(str(single)) <= number else np.nextafter(single, -np.inf)
            )
        return repr(number) if "e" in repr(number) else f"{number!r}e0"

    def _moment(self, value: str) -> str:
        return self._engine.moment.format(pd.Timestamp(value).isoformat(" ", "microseconds"))
