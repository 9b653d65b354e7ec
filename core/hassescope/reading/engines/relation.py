"""One table or query in an engine. Its columns go by their places: c0, c1 and so on.

So no name of a column enters a query, and names that differ only in case stay apart.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from hassescope.base import limits
from hassescope.base.errors import InputError, option, suggestion
from hassescope.base.formatting import listed
from hassescope.base.progress import Progress, silent
from hassescope.model.settings import Settings
from hassescope.reading.engines.engine import Batch, Engine, Field, Type
from hassescope.reading.engines.places import Connection, Place
from hassescope.reading.raw import RawTable

ROWS = "hassescope_rows"
"""What a query calls the relation, with its columns cast."""
OWN_ROWS = "hassescope_source"

_IN_ARROW: dict[Type, Any] = {
    **dict.fromkeys(("float", "decimal"), pa.float64()),
    **dict.fromkeys(("text", "list"), pa.large_string()),
    **dict.fromkeys(("date", "moment"), pa.timestamp("us")),
    "single": pa.float32(),
    "zoned": pa.timestamp("us", "UTC"),
    "duration": pa.duration("us"),
}


@dataclass(frozen=True, eq=False)
class Relation:
    connection: Connection
    name: str
    select: str
    fields: list[Field]

    @property
    def engine(self) -> Engine:
        return self.connection.engine

    @cached_property
    def columns(self) -> list[str]:
        return [f"c{place}" for place in range(len(self.fields))]

    @cached_property
    def meant_types(self) -> list[Type]:
        """Where all is text, the first rows tell which columns are numbers."""
        if not self.engine.is_all_text:
            return [each.type for each in self.fields]
        return [_type_of_text(cells.dropna()) for _, cells in self.first_rows(1000).items()]

    def place_of(self, name: str) -> int:
        """By the name that the column gets in a table."""
        empty = pd.DataFrame("x", [0], [each.name for each in self.fields])
        names = RawTable(empty).named().spelled_as([name]).frame.columns.tolist()
        if name not in names:
            raise InputError(f"There is no column {name!r} in {self.name}.")
        return names.index(name)

    def sql(self, select: str, own: bool = False) -> str:
        """`select` reads from `ROWS`. If `own`, that also has the uncast columns, as o0, o1…"""
        casts = [
            f"{(field.cast or self.engine.casts[field.type]).format(f'o{place}')} AS c{place}"
            for place, field in enumerate(self.fields)
        ]
        uncast = [f"o{place}" for place in range(len(casts))]
        return (
            f"WITH {OWN_ROWS}({', '.join(uncast)}) AS ({self.select}), "
            f"{ROWS} AS (SELECT {', '.join(casts + uncast * own)} FROM {OWN_ROWS}) {select}"
        )

    def fetch(self, doing: str, select: str) -> Batch | None:
        """None if there is no row."""
        batches = self.connection.run(doing, lambda: list(self.engine.batches(self.sql(select))))
        filled = [each for each in batches if each.num_rows]
        return pa.concat_tables(filled, promote_options="permissive") if filled else None

    def figures(self, doing: str, select: str) -> list[tuple[Any, ...]]:
        rows = self.fetch(doing, select)
        return [*zip(*(each.to_pylist() for each in rows.columns), strict=True)] if rows else []

    def cells(self, rows: Batch, places: Sequence[int] | None = None) -> pd.DataFrame:
        """The first columns of `rows`, which are these of the relation, as a file would give."""
        fields = self.fields if places is None else [self.fields[each] for each in places]
        columns = [as_declared(rows.column(at), each.type) for at, each in enumerate(fields)]
        named = self.engine.restored(pa.table(columns, [each.name for each in fields]))
        frame: pd.DataFrame = pa.table(named.columns, self.columns[: len(fields)]).to_pandas()
        return frame.set_axis(named.column_names, axis="columns")

    def first_rows(self, most: int) -> pd.DataFrame:
        rows = self.fetch("Reading the rows", f"SELECT * FROM {ROWS} LIMIT {most:d}")
        if rows is None:
            raise InputError(f"There are no rows in {self.name}.")
        return self.cells(rows)

    def count(self, where: str = "") -> int:
        select = f"SELECT COUNT(*) FROM {ROWS}" + (f" WHERE {where}" if where else "")
        return int(self.figures("Counting the rows", select)[0][0])

    def raw(self, cells: pd.DataFrame) -> RawTable:
        is_typed = not self.engine.is_all_text
        zoned = [each.name for each in self.fields if each.type == "zoned"]
        notices = [f"The times of {listed(zoned)} are those of UTC."] if zoned else []
        skipped = pd.DataFrame()
        if self.engine.skipped is not None:
            skipped = self.engine.skipped.reindex(columns=cells.columns)
            examples = [", ".join(filter(None, row)) for row in self.engine.skipped[:2].to_numpy()]
            notices.append(f"Rows that are no data were skipped, such as {listed(examples)}.")
        raw = RawTable(cells, self.name, tuple(notices), skipped=skipped, is_typed=is_typed)
        return raw.named()


def _type_of_text(cells: "pd.Series[str]") -> Type:
    if not pd.to_numeric(cells, errors="coerce").notna().mean() > 0.5:
        return "text"
    return "float" if cells.str.contains(".", regex=False).any() else "integer"


def as_declared(cells: Any, kind: Type) -> Any:
    """From the values that all engines agree on, to a column of that type."""
    if kind == "boolean":
        cells = cells.cast(pa.int64())
        # MySQL and SQLite let such a column hold any small number.
        is_flag = pc.all(pc.is_in(cells.drop_null(), pa.array([0, 1]))).as_py() is not False
        return cells.cast(pa.bool_()) if is_flag else cells
    if kind == "integer":
        is_huge = cells.null_count < len(cells) and pc.max(cells).as_py() >= 2**63
        return cells.cast(pa.uint64() if is_huge else pa.int64())
    if kind == "duration":
        cells = pc.round(pc.multiply(cells.cast(pa.float64()), 1e6)).cast(pa.int64())
    return cells.cast(_IN_ARROW[kind], safe=False)


@contextmanager
def opened(place: Place, settings: Settings, progress: Progress = silent) -> Iterator[Relation]:
    """The table or the query that the settings name, or else the only table."""
    if settings.table is not None and settings.query is not None:
        raise InputError(f"Give either {option('table')} or {option('query')}, not both.")
    with place.connected(settings, progress) as connection:
        engine = connection.engine
        if settings.query is None:
            name, table = _chosen(connection, settings.table)
            select = f"SELECT * FROM {table}"
        else:
            name, select = f"the query on {place.name}", _one_query(settings.query, engine.dialect)
        fields = connection.run("Reading the columns", lambda: engine.fields(select))
        limits.check(len(fields), limits.COLUMNS, "columns")
        yield Relation(connection, name, select, fields)


def _chosen(connection: Connection, wanted: str | None) -> tuple[str, str]:
    engine, where = connection.engine, connection.place.name
    tables = connection.run("Listing the tables", engine.tables)
    if wanted is None:
        if len(tables) == 1:
            return next(iter(tables.items()))
        held = f"the tables {listed(list(tables), 12)}" if tables else "no table"
        raise InputError(f"{where} has {held}. Give {option('table')} or {option('query')}.")
    spelled = {each.replace('"', "").replace("`", ""): each for each in tables.values()} | tables
    if table := spelled.get(wanted) or engine.unlisted(wanted):
        return wanted, table
    advice = suggestion(wanted, tables) if tables else "It has none."
    raise InputError(f"There is no table {wanted!r} in {where}. {advice}")


def _one_query(query: str, dialect: str) -> str:
    """It will stand between brackets, where only a query can, and must not get out of them."""
    import sqlglot
    from sqlglot import TokenType

    try:
        tokens = sqlglot.tokenize(query, dialect)
    except sqlglot.errors.TokenError:
        raise InputError("The query has a quote or a comment that does not end.") from None
    while tokens and tokens[-1].token_type == TokenType.SEMICOLON:
        query = query[: tokens.pop().start]
    openings = {"SELECT", "WITH", "FROM", "VALUES", "TABLE", "PIVOT", "UNPIVOT", "("}
    is_query, depth = bool(tokens) and tokens[0].text.upper() in openings, 0
    for kind in (each.token_type for each in tokens):
        depth += (kind == TokenType.L_PAREN) - (kind == TokenType.R_PAREN)
        is_query = is_query and depth >= 0 and kind != TokenType.SEMICOLON
    if not is_query or depth:
        raise InputError(
            "The query must be one SELECT, with its brackets closed. Nothing is written."
        )
    return f"{query}\n"
