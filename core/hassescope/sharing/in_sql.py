"""A rule as a WHERE clause in standard SQL that selects its rows from the user's own file."""

from collections.abc import Sequence

import pandas as pd
from pandas.api.types import infer_dtype

from hassescope.discovery.result import Discovery
from hassescope.model.conditions import Condition, format_value
from hassescope.reading.cells import as_text
from hassescope.sharing.file_column import COMPARE, Cells, Comparisons, FileColumn, is_numeric

_BITS = {"true": "1", "false": "0"}
_YEAR_MONTH_DAY = ((6, 3, 0), (6, 0, 3), (0, 5, 8))
"""Where the three begin in 31/01/2024, in 01/31/2024 and in 2024/01/31."""


def sql_where(discovery: Discovery, conditions: Sequence[Condition]) -> str:
    """For a table whose columns of plain numbers are numeric, and whose empty cells are NULL."""
    return "WHERE " + "\n  AND ".join(_Column.clauses(discovery, conditions)[0])


class _Column(FileColumn):
    has_typed_dates = False

    def __str__(self) -> str:
        name = self.name if self.is_repeated else self.header
        return '"' + name.replace('"', '""') + '"'

    def loaded(self, cells: Cells) -> Cells:
        if is_numeric(cells):
            return cells
        self.has_typed_dates = infer_dtype(cells).startswith("date")
        return cells.map(as_text, na_action="ignore").astype("str").replace("", None)

    def among(self, cells: Cells, blank: bool) -> str:
        if not len(cells):
            return f"{self} IS NULL" if blank else "1 = 0"
        listed = self._listed(cells, "=", "IN")
        return f"({self} IS NULL OR {listed})" if blank else listed

    def outside(self, cells: Cells) -> str:
        return self._listed(cells, "<>", "NOT IN") if len(cells) else f"{self} IS NOT NULL"

    def as_numbers(self, condition: Condition) -> Comparisons:
        cut = self.typed.to_number(self.name, str(condition.value))
        test, compare = f"{condition.op} {format_value(cut)}", COMPARE[condition.op]
        plain = pd.to_numeric(self.cells, errors="coerce")
        is_text = self.has_own_types and not is_numeric(self.cells)
        if not is_text and plain.count() == self.cells.count() and self.agrees(plain):
            yield f"{self} {test}", compare(plain, cut)
        if is_numeric(self.cells):
            return
        filled = self.cells.iloc[self.counted][self.typed.frame[self.name].notna().to_numpy()]
        for mark in ".,":
            changes = dict.fromkeys(sorted(set("".join(filled)) - set(f"0123456789+-{mark}")), "")
            changes = {} if self.agrees(plain) else changes | ({",": "."} if mark == "," else {})
            source, texts = str(self), self.cells
            for old, new in changes.items():
                source = f"REPLACE({source}, {_quoted(old)}, {_quoted(new)})"
                texts = texts.str.replace(old, new)
            if self.agrees(numbers := pd.to_numeric(texts, errors="coerce")):
                if len(words := self.cells[numbers.isna()].dropna()):
                    source = f"CASE WHEN {self.outside(words)} THEN {source} END"
                yield f"CAST({source} AS DOUBLE PRECISION) {test}", compare(numbers, cut)

    def as_dates(self, condition: Condition) -> Comparisons:
        """Dates as ISO text, which sorts as they do."""
        op, texts = str(condition.op), self.cells.astype("str")
        moment, typed = pd.Timestamp(str(condition.value)), self.typed.frame[self.name].dropna()
        if (typed == typed.dt.normalize()).all():
            # Before the next day, since as text 2024-01-31 00:00:00 comes after 2024-01-31.
            cuts = [str(moment.date() + pd.Timedelta(days=1))]
            op = "<" if op == "<=" else ">="
        else:
            cuts = [moment.isoformat(" "), moment.isoformat("T")]
        compare = COMPARE[op]
        if texts.str.match(r"\d{4}-\d\d-\d\d").any():
            yield from ((f"{self} {op} {_quoted(cut)}", compare(texts, cut)) for cut in cuts)
        for starts in _YEAR_MONTH_DAY:
            spans = list(zip(starts, (4, 2, 2), strict=True))
            year, month, day = (texts.str[at : at + width] for at, width in spans)
            iso = year + "-" + month + "-" + day
            if self.agrees(pd.to_datetime(iso, format="%Y-%m-%d", errors="coerce")):
                parts = " || '-' || ".join(f"SUBSTR({self}, {at + 1}, {n})" for at, n in spans)
                yield f"{parts} {op} {_quoted(cuts[0])}", compare(iso, cuts[0])

    def _listed(self, cells: Cells, one: str, many: str) -> str:
        """Quoted numbers suit a numeric column too. SQLite has 1 for true, and times on days."""
        values = [as_text(cell) for cell in cells.tolist()]
        if self.has_typed_dates:
            values += [str(pd.Timestamp(value)) for value in values]
        if self.cells.dropna().astype("str").str.lower().isin(list(_BITS)).all():
            values += [_BITS[value.lower()] for value in values]
        values = [value if is_numeric(cells) else _quoted(value) for value in dict.fromkeys(values)]
        if len(values) == 1:
            return f"{self} {one} {values[0]}"
        return f"{self} {many} ({', '.join(values)})"


def _quoted(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"
