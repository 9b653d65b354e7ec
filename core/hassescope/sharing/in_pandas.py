"""A rule as a pandas expression that selects its rows from the user's own file."""

import csv
import datetime
import io
import math
import re
from collections.abc import Sequence
from typing import Any

import pandas as pd

from hassescope.discovery.result import Discovery
from hassescope.model.conditions import PARTS, Condition, format_value
from hassescope.model.cycles import IN_PANDAS
from hassescope.model.parts import AROUND_TAGS, BETWEEN_TAGS
from hassescope.search import Subgroup
from hassescope.sharing.clauses import clauses_of
from hassescope.sharing.file_column import COMPARE, Cells, Comparisons, FileColumn, is_numeric
from hassescope.sharing.parts import borders_of_tags, borders_of_word
from hassescope.sharing.written_dates import last_period, last_year

_TYPED_LABEL = re.compile(r"[-\d.: ]+|true|false")
"""What a date, a fraction or a Boolean looks like as a column's name."""


def pandas_expression(discovery: Discovery, conditions: Subgroup | Sequence[Condition]) -> str:
    """For `df` as pandas reads the file, unless a comment says to keep some cells as they are."""
    clauses, columns = clauses_of(discovery, conditions, _Column)
    comment = ""
    if any(each.is_spoiled for each in columns):
        clauses, kept = clauses_of(discovery, conditions, _KeptColumn)
        types = ", ".join(f"{each.header!r}: object" for each in kept if _is_text(each.cells))
        options = f"dtype={{{types}}}, keep_default_na=False, na_values=['']"
        comment = f"# Read the file with {options}\n"
    if len(clauses) > 1:
        return comment + "df[\n    (" + ")\n    & (".join(clauses) + ")\n]"
    return f"{comment}df[{clauses[0]}]"


class _Column(FileColumn):
    is_spoiled = False

    def __str__(self) -> str:
        """pandas has names of its own for empty, repeated and numeric headers."""
        columns = list(self.typed.columns.values())
        place = list(self.typed.columns).index(self.name)
        if columns[place].header == "":
            numbered = re.match(r"column_(\d+)", self.name)
            return f"df.iloc[:, {int(numbered[1]) - 1 if numbered else place}]"
        if self.name in (f"column_{place + 1}", str(place)) or (
            self.is_repeated and self.has_own_types
        ):
            return f"df.iloc[:, {place}]"
        if columns[place].header == self.name:  # The label is an integer.
            return f"df[{self.name}]"
        is_workbook = re.search(r"(?i)\.(xls|ods)", self.typed.name)
        if re.fullmatch(r"-?\d+", self.header):
            if is_workbook:  # Its label 2024 may be a number, or text.
                return f"df.rename(columns=lambda c: str(c).removesuffix('.0'))[{self.header!r}]"
        elif (is_workbook or self.has_own_types) and _TYPED_LABEL.fullmatch(self.header):
            return f"df.iloc[:, {place}]"
        copy = sum((each.header or each.name) == self.header for each in columns[:place])
        return f"df[{self.header + f'.{copy}' * bool(copy)!r}]"

    def loaded(self, cells: Cells) -> Cells:
        if self.has_own_types or not _is_text(cells):
            return cells
        text = io.StringIO(cells.to_csv(index=False, header=False, quoting=csv.QUOTE_ALL))
        parsed = pd.read_csv(text, header=None, skip_blank_lines=False, low_memory=False)[0]
        if cells.dtype == object:  # A workbook's cells keep their types.
            parsed = cells.mask(parsed.isna()).map(_from_sheet)
        self.is_spoiled = self._loses(cells, parsed)
        return parsed

    def among(self, cells: Cells, blank: bool) -> str:
        if not blank:
            return self._one_of(cells, equals=True)
        return f"{self}.isna()" + (f" | {self._one_of(cells)}" if len(cells) else "")

    def outside(self, cells: Cells, blank: bool = False) -> str:
        if blank:
            return f"~{self._one_of(cells)}"
        return f"{self}.notna()" + (f" & ~{self._one_of(cells)}" if len(cells) else "")

    def as_numbers(self, condition: Condition) -> Comparisons:
        cut = self.typed.to_number(self.name, str(condition.value))
        test, compare = f"{condition.op} {format_value(cut)}", COMPARE[condition.op]
        if is_numeric(self.cells):
            yield f"{self} {test}", compare(self.cells, cut)
            return
        if self.cells.dtype.kind == "m":
            seconds = self.cells.dt.total_seconds()
            yield from self.as_durations(f"{self}.dt.total_seconds()", seconds, condition)
        source, texts = self._as_text(), self.cells.astype("str")
        if not self.agrees(pd.to_numeric(texts, errors="coerce")):
            others = f"[^{self.characters.replace('0123456789', '0-9')}]"
            others += r"|\.(?!\d)" * any("." in mark for mark, _ in self.factors)
            source += f".str.replace({others!r}, '', regex=True)"
            texts = texts.str.replace(others, "", regex=True).str.replace(",", ".")
            source += ".str.replace(',', '.')" * (self.column.decimal == ",")
        source = f"pd.to_numeric({source}, errors='coerce')"
        for mark, factor in self.factors:
            has_mark = f"{self._as_text()}.str.contains({mark!r}, regex=False)"
            source += f" * {has_mark}.map({{True: {format_value(factor)}, False: 1}})"
        if self.agrees(numbers := self.with_factors(pd.to_numeric(texts, errors="coerce"))):
            yield f"{source} {test}", compare(numbers, cut)

    def as_dates(self, condition: Condition) -> Comparisons:
        cut = self.typed.to_value(self.name, self.typed.to_number(self.name, str(condition.value)))
        test, compare = f"{condition.op} {cut!r}", COMPARE[condition.op]
        if is_numeric(self.cells):
            yield from self.as_counts(self.cells, condition)
        if last := last_period(self, condition):
            passes = compare(self.cells.astype("str"), last)
            yield f"{self._as_text()} {condition.op} {last!r}", passes
        for source, dates in () if is_numeric(self.cells) else self._as_moments():
            yield f"{source} {test}", compare(dates, cut)

    def _as_moments(self) -> Comparisons:
        if self.cells.dtype.kind == "M" and isinstance(self.cells.dtype, pd.ArrowDtype):
            clock = pd.Series(pd.DatetimeIndex(self.cells).tz_localize(None))
            yield f"pd.DatetimeIndex({self}).tz_localize(None)", clock
            return
        if self.cells.dtype.kind == "M":
            yield str(self), self.cells
            return
        options: dict[str, Any] = {"format": self.column.date_format or "mixed", "errors": "coerce"}
        if self.column.day_first and not self.column.date_format:
            options["dayfirst"] = True
        try:
            dates = pd.to_datetime(self.cells.astype("str"), **options)
        except ValueError:  # The cells are of several time zones.
            return
        keywords = ", ".join(f"{name}={value!r}" for name, value in options.items())
        source = f"pd.to_datetime({self._as_text()}, {keywords})"
        if (late := dates.dt.year > (last := last_year(self))).any():  # pandas takes 55 for 2055.
            source += f".pipe(lambda d: d.mask(d.dt.year > {last}, d - pd.DateOffset(years=100)))"
            dates = dates.mask(late, dates - pd.DateOffset(years=100))
        if self.agrees(dates.dt.tz_localize(None)):
            yield source, dates

    def one_of_numbers(self, source: str, numbers: list[int]) -> str:
        return f"{source}.isin({numbers})"

    def as_steps(self, cycle: str) -> Comparisons:
        for source, dates in self._as_moments():
            accessor = "" if source.startswith("pd.DatetimeIndex") else ".dt"
            part = f"{source}{accessor}.{IN_PANDAS[cycle]}"
            yield f"({part} + 1)" if cycle == "weekday" else part, self.steps_in(dates, cycle)

    def as_parts(self, condition: Condition, has: bool) -> Comparisons:
        part, texts = str(condition.value), self.cells.astype("str")
        source = self._as_text()
        if self.has_lists:
            source = (
                f"{self}.map(lambda tags: '|'.join(map(str, tags)), na_action='ignore').astype(str)"
            )
        if PARTS[condition.op] == "tag":
            around = f"[{re.escape(AROUND_TAGS)}]*" * bool(borders_of_tags(texts.dropna()))
            patterns = [f"(?:^|[{BETWEEN_TAGS}]){around}{{}}{around}(?:$|[{BETWEEN_TAGS}])"]
        elif (borders := borders_of_word(part, texts.dropna())) is None:
            patterns = ["{}"]
        else:
            marks = f"[ {re.escape(''.join(borders))}]"
            patterns = [r"(?<![^\W_]){}(?![^\W_])", f"(?:^|{marks}){{}}(?:$|{marks})"]
        for pattern in (re.escape(part).join(each.split("{}")) for each in patterns):
            test = f"{source}.str.contains({pattern!r}, case=False, na={not has})"
            found = texts.str.contains(pattern, case=False, na=not has)
            yield (test, found) if has else (f"~{test}", ~found)

    def _loses(self, cells: Cells, parsed: Cells) -> bool:
        """Whether pandas loses what the rule needs: the region NA, or the thousands of 1.200."""
        if self.kind == "number":
            return not self.agrees(pd.to_numeric(cells, errors="coerce"))
        typed = self.typed.frame[self.name].array
        pairs = pd.DataFrame({"parsed": parsed.iloc[self.counted].array, "typed": typed})
        lost = (pairs["parsed"].isna() & pairs["typed"].notna()).to_numpy()
        filled = cells.iloc[self.counted].fillna("").astype("str").str.strip().to_numpy() != ""
        return bool((lost & filled).any()) or not pairs.drop_duplicates()["parsed"].is_unique

    def _as_text(self) -> str:
        return f"{self}" if self.cells.dtype == "str" else f"{self}.astype(str)"

    def _one_of(self, cells: Cells, equals: bool = False) -> str:
        source, values = str(self), list(dict.fromkeys(cells.tolist()))
        plain = (
            isinstance(x, str | int) or (type(x) is float and math.isfinite(x)) for x in values
        )
        if not all(plain):
            source, values = f"{self}.map(str)", [str(value) for value in values]
        if equals and len(values) == 1:
            return f"{source} == {values[0]!r}"
        return f"{source}.isin({values!r})"


class _KeptColumn(_Column):
    """As pandas reads it when it is told to interpret nothing."""

    def loaded(self, cells: Cells) -> Cells:
        return cells.mask(cells == "").map(_from_sheet) if _is_text(cells) else cells


def _is_text(cells: Cells) -> bool:
    return cells.dtype in (object, "str")


def _from_sheet(cell: object) -> object:
    """A workbook's cell as pandas reads it."""
    if isinstance(cell, float) and cell.is_integer():
        return int(cell)
    return pd.Timestamp(cell) if isinstance(cell, datetime.date) else cell
