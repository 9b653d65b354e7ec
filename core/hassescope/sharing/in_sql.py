"""A rule as a WHERE clause that selects its rows from the user's own file."""

import datetime
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, partial, reduce
from itertools import chain, count

import numpy as np
import pandas as pd

from hassescope.base.errors import InputError
from hassescope.discovery.result import Discovery
from hassescope.model.conditions import PARTS, Condition, format_value
from hassescope.model.table import Table
from hassescope.reading.types.cells import as_text, widened
from hassescope.search import Subgroup
from hassescope.sharing.clauses import clauses_of
from hassescope.sharing.dialects import Dialect, dialect_named
from hassescope.sharing.file_column import COMPARE, Cells, Comparisons, FileColumn, is_numeric
from hassescope.sharing.parts import borders_of_tags, borders_of_word, capitals
from hassescope.sharing.sql_dates import WrittenDates
from hassescope.sharing.written_dates import last_period

_BITS = {"true": "1", "false": "0"}
_ZONE = r":\d\d(?:\.\d+)?( ?(?:Z|[-+]\d\d(?::?\d\d)?))$"


def sql_where(
    discovery: Discovery, conditions: Subgroup | Sequence[Condition], dialect: str = "standard"
) -> str:
    """For a table whose columns of plain numbers are numeric, and whose empty cells are NULL.

    The dialect is standard, postgres, mysql (also for MariaDB), sqlite, duckdb or spark.
    """
    chosen = dialect_named(dialect)
    clauses, columns = clauses_of(discovery, conditions, partial(SqlColumn, dialect=chosen))
    if chosen.guard and (twins := [each.header for each in columns if each.is_later_twin]):
        raise InputError(
            f"Another column's name differs from {twins[0]!r} only in case, which databases "
            "treat in different ways. Choose the dialect of yours."
        )
    return "WHERE " + "\n  AND ".join(clauses) + chosen.guard


class SqlColumn(FileColumn):
    def __init__(self, table: Table, name: str, dialect: Dialect) -> None:
        self.dialect = dialect
        super().__init__(table, name)
        headers = (each.header or each.name for each in table.columns.values())
        self._folded = dict(zip(table.columns, _told_apart(headers), strict=True))[name]
        self.is_later_twin = self._folded != self.header and not self.is_repeated

    def __str__(self) -> str:
        name = self.name if self.is_repeated else self.header
        is_renamed = self.is_later_twin and self.dialect.folds_case
        name = self.dialect.name(self._folded if is_renamed else name)
        return (self.dialect.seconds or "{}").format(name) if self.has_durations else name

    def loaded(self, cells: Cells) -> Cells:
        self._zone = getattr(cells.dtype, "tz", None)
        self.has_durations = cells.dtype.kind == "m"
        dates = cells[:0] if is_numeric(cells) or cells.dtype == "str" else cells.dropna()
        self.typed_dates = {as_text(cell) for cell in dates if isinstance(cell, datetime.date)}
        self.is_single = str(cells.dtype).lower() == "float32"
        if self.has_durations and self.dialect.seconds:
            return cells.dt.total_seconds()
        if self.has_durations:  # As pandas stores them in SQLite, a missing one included.
            return pd.Series(cells.to_numpy().view(np.int64))
        if is_numeric(cells):
            return widened(cells)
        if self.typed_dates and not self.dialect.has_zones:
            cells = cells.map(_on_the_clock, na_action="ignore")
        return cells.map(as_text, na_action="ignore").astype("str").replace("", None)

    def among(self, cells: Cells, blank: bool) -> str:
        if not len(cells):
            return f"{self} IS NULL" if blank else "1 = 0"
        return self._listed(cells, "=", "IN", blank)

    def outside(self, cells: Cells, blank: bool = False) -> str:
        return self._listed(cells, "<>", "NOT IN", blank) if len(cells) else f"{self} IS NOT NULL"

    def as_numbers(self, condition: Condition) -> Comparisons:
        op, cut = condition.op, self.typed.to_number(self.name, str(condition.value))
        plain = pd.to_numeric(self.cells, errors="coerce")
        if self.has_durations:
            yield from self.as_durations(str(self), plain, condition)
        elif self._plain is not None and self.agrees(plain):
            for bound in self._bounds(cut):
                yield f"{self} {op} {format_value(bound)}", COMPARE[op](plain, bound)
        if not is_numeric(self.cells) and (found := self.number_in_text()):
            yield f"{found[0]} {op} {format_value(cut)}", COMPARE[op](found[1], cut)

    def number_in_text(self) -> tuple[str, Cells] | None:
        """The number that a cell of text stands for, if SQL can work it out, and its values."""
        plain = pd.to_numeric(self.cells, errors="coerce")
        filled = self.cells.iloc[self.counted][self.typed.frame[self.name].notna().to_numpy()]
        changes = {}
        if not self.agrees(plain):
            marks = [mark for mark, _ in self.column.factors]
            rest = {each for cell in filled for each in reduce(_without, marks, cell)}
            changes = dict.fromkeys([*marks, *sorted(rest - {*self.characters, "+"})], "")
            changes |= {",": "."} if self.column.decimal == "," else {}
        source, texts, text = str(self), self.cells, self.dialect.text
        for old, new in changes.items():
            source = f"REPLACE({source}, {text(old)}, {text(new)})"
            texts = texts.str.replace(old, new)
        if not self.agrees(numbers := self.with_factors(pd.to_numeric(texts, errors="coerce"))):
            return None
        source = self.converted(source, self.cells[numbers.isna()].dropna())
        for mark, factor in self.factors:  # LIKE would overlook the case in some databases.
            has_mark = f"LENGTH(REPLACE({self}, {text(mark)}, '')) < LENGTH({self})"
            source += f" * CASE WHEN {has_mark} THEN {format_value(factor)} ELSE 1 END"
        return source, numbers

    def converted(self, text: str, words: Cells) -> str:
        """As a number, but for the cells that are these words."""
        return self.dialect.number(self._unless_among(words, text))

    def _unless_among(self, marks: Cells, source: str) -> str:
        """A mark such as ? would make the database refuse the whole query."""
        return f"CASE WHEN {self.outside(marks)} THEN {source} END" if len(marks) else source

    def as_dates(self, condition: Condition) -> Comparisons:
        """Dates as ISO text, which sorts as they do and suits a column of dates too."""
        if self._plain is not None:
            yield from self.as_counts(self._plain, condition)
            return
        op, texts = str(condition.op), self.cells.astype("str")
        moment, typed = pd.Timestamp(str(condition.value)), self.typed.frame[self.name].dropna()
        zone = self._zone_near(moment)
        if not zone and (typed == typed.dt.normalize()).all():
            # Before the next day, since as text 2024-01-31 00:00:00 comes after 2024-01-31.
            cuts = [str(moment.date() + pd.Timedelta(days=1))]
            op = "<" if op == "<=" else ">="
        else:
            cuts = [moment.isoformat(" ") + zone, moment.isoformat("T") + zone]
        # The collation decides where a mark such as ? sorts, so assume that it passes.
        is_mark = texts.notna() & ~texts.str.contains(r"\d")
        if texts.str.match(r"\d{4}-\d\d-\d\d").any():
            for cut in cuts:
                yield f"{self} {op} {self.dialect.text(cut)}", COMPARE[op](texts, cut) | is_mark
        if last := last_period(self, condition):
            passes = COMPARE[condition.op](texts, last) | is_mark
            yield f"{self} {condition.op} {self.dialect.text(last)}", passes
        if iso := WrittenDates(self, self.dialect, self._zone).iso_date():
            yield (
                f"{iso[0]} {op} {self.dialect.text(cuts[0])}",
                COMPARE[op](iso[1], cuts[0]) | is_mark,
            )

    def one_of_numbers(self, source: str, numbers: list[int]) -> str:
        return f"{source} IN ({', '.join(map(str, numbers))})"

    def as_steps(self, cycle: str) -> Comparisons:
        """From the text, since a time zone could move a time that the database converts."""
        written = WrittenDates(self, self.dialect, self._zone)
        if cycle != "weekday":
            source, digits = written.part("%m" if cycle == "month" else "%H")
            # Midnight may be written as the day alone.
            source = self.dialect.joined("'0'", source) if cycle == "hour" else source
            number = self.dialect.number(self._where_dated(source))
            yield number, pd.to_numeric("0" + digits, errors="coerce")
        elif iso := written.iso_date():
            dates = pd.to_datetime(iso[1], format="%Y-%m-%d", errors="coerce")
            yield (
                self.dialect.weekday.format(self._where_dated(iso[0])),
                self.steps_in(dates, cycle),
            )

    def _where_dated(self, source: str) -> str:
        marks = self.cells[~self.cells.astype("str").str.contains(r"\d")].dropna()
        return self._unless_among(marks, source)

    def as_parts(self, condition: Condition, has: bool) -> Comparisons:
        """Whatever stands beside the part becomes one mark, which LIKE can look for."""
        part, text = str(condition.value).lower(), self.dialect.text
        texts = self.cells.astype("str")
        if PARTS[condition.op] == "word":
            borders = borders_of_word(part, texts.dropna())
            mark = "" if borders is None else " "
        else:
            borders, mark = [*self._of_lists, *borders_of_tags(texts.dropna())], "|"
        source = f"CAST({self} AS {self.dialect.text_type})" if self._of_lists else str(self)
        source, texts = f"LOWER({source})", texts.str.lower()
        for old, new in (capitals(part) | dict.fromkeys(borders or (), mark)).items():
            source = f"REPLACE({source}, {text(old)}, {text(new)})"
            texts = texts.str.replace(old, new)
        source = self.dialect.joined(text(mark), source, text(mark)) if mark else source
        pattern = re.sub("([!%_])", r"!\1", mark + part + mark)
        test = f"{'NOT ' * (not has)}LIKE {text(f'%{pattern}%')}" + " ESCAPE '!'" * ("!" in pattern)
        found = (mark + texts + mark).str.contains(mark + part + mark, regex=False)
        yield (
            f"{(self.dialect.exact_text or '{}').format(source)} {test}",
            (found == has) & texts.notna(),
        )

    @property
    def _of_lists(self) -> list[str]:
        """What a database writes around the items of a list, if the cells are lists."""
        return ['", "', '","', ", ", ",", '"', "'", "[", "]", "{", "}"] if self.has_lists else []

    @cached_property
    def _plain(self) -> "pd.Series[float] | None":
        """The cells as numbers, if the database holds them so."""
        numbers = pd.to_numeric(self.cells, errors="coerce")
        is_text = self.has_own_types and not is_numeric(self.cells)
        return None if is_text or numbers.count() < self.cells.count() else numbers

    def _zone_near(self, moment: pd.Timestamp) -> str:
        """The offset of the nearest cell. Without one, a database would take its session's."""
        distances = (self.typed.frame[self.name] - moment).abs()
        if not (self.dialect.has_zones and distances.count()):
            return ""
        nearest = self.cells.iloc[self.counted[[distances.argmin()]]].astype("str")
        return str(nearest.str.extract(_ZONE).fillna("").iloc[0, 0])

    def _bounds(self, cut: float) -> Iterator[float]:
        """First, if single precision would lift a cell over the cut, a bound just above that."""
        if any(number <= cut < single for number, single in self._singles.items()):
            yield float(str(np.nextafter(np.float32(cut), np.float32(np.inf))))
        yield cut

    @cached_property
    def _singles(self) -> dict[float, float]:
        """The numbers that change in single precision, if the column may well be stored so."""
        if not (self.dialect.widens_floats or self.is_single) or self.has_durations:
            return {}
        numbers = pd.to_numeric(self.cells.dropna(), errors="coerce").to_numpy(np.float64)
        with np.errstate(over="ignore"):
            singles = numbers.astype(np.float32)
        if (singles.astype(str).astype(np.float64) != numbers).any():
            return {}
        changed = singles != numbers
        return dict(zip(numbers[changed].tolist(), singles[changed].tolist(), strict=True))

    def _listed(self, cells: Cells, one: str, many: str, blank: bool) -> str:
        """Quoted numbers suit a numeric column too. SQLite has 1 for true, and times on days."""
        values = [as_text(cell) for cell in cells.tolist()]
        if self._singles:
            values += [
                repr(single) for each in values if (single := self._singles.get(float(each)))
            ]
        values += [str(pd.Timestamp(value)) for value in values if value in self.typed_dates]
        if is_flag := self.cells.dropna().astype("str").str.lower().isin(list(_BITS)).all():
            values += [_BITS[value.lower()] for value in values]
        source, values = str(self), list(dict.fromkeys(values))
        is_amount = self.kind == "number" and self._plain is not None and self.agrees(self._plain)
        if not (is_numeric(cells) or (is_amount and all(value[-1].isdigit() for value in values))):
            values = [*map(self.dialect.text, values)]
            if self.dialect.exact_text and (is_flag or self._has_lookalikes()):
                source = self.dialect.exact_text.format(source)
        test = f"{one} {values[0]}" if len(values) == 1 else f"{many} ({', '.join(values)})"
        return f"({self} IS NULL OR {source} {test})" if blank else f"{source} {test}"

    def _has_lookalikes(self) -> bool:
        """Whether cells may differ only in case, accents or trailing spaces."""
        texts = self.cells.dropna().drop_duplicates()
        return not (
            texts.str.fullmatch("[ -~]*").all() and texts.str.lower().str.rstrip().is_unique
        )


def _told_apart(names: Iterable[str]) -> list[str]:
    """As DuckDB loads them: Age and age become Age and age_1. Others refuse to load both."""
    taken: dict[str, str] = {}
    for name in names:
        numbered = (f"{name}_{number}" for number in count(1))
        own = next(each for each in chain([name], numbered) if each.lower() not in taken)
        taken[own.lower()] = own
    return list(taken.values())


def _without(cell: str, mark: str) -> str:
    return cell.replace(mark, "")


def _on_the_clock(moment: object) -> object:
    return moment.replace(tzinfo=None) if isinstance(moment, datetime.datetime) else moment
