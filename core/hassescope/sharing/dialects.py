"""The databases that SQL is written for, and how they differ beyond what sqlglot knows."""

from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Any

from hassescope.base.errors import InputError, suggestion


@dataclass(frozen=True)
class Dialect:
    title: str
    grammar: str
    """sqlglot's name for it."""
    seconds: str | None = "EXTRACT(EPOCH FROM {})"
    """A duration in seconds, if the database has durations."""
    widens_floats: bool = True
    """Whether a single-precision 0.1 is compared as 0.10000000149, and so exceeds 0.1."""
    has_zones: bool = True
    in_zone: str | None = "{} AT TIME ZONE {}"
    """A moment on the clock of a zone, if the database would show it on that of its session."""
    exact_text: str | None = None
    """Text that equals only itself, if the database would take Yes for yes."""
    weekday: str = "EXTRACT(ISODOW FROM CAST({} AS DATE))"
    """That of an ISO date, from 1 for Monday."""
    text_type: str = "VARCHAR"
    folds_case: bool = True
    """Whether it takes two names that differ only in case for the same."""
    guard: str = ""
    """What ends the clause."""

    def name(self, name: str) -> str:
        from sqlglot import exp

        return str(self._writer.sql(exp.to_identifier(name, quoted=True)))

    def text(self, text: str) -> str:
        from sqlglot import exp

        quoted = str(self._writer.sql(exp.Literal.string(text)))
        # Spark puts its settings in the place of ${name}, even between quotes.
        return quoted.replace("${", "$\\u007b") if self.grammar == "spark" else quoted

    def joined(self, *parts: str) -> str:
        from sqlglot import exp

        nodes: list[Any] = [*map(exp.var, parts)]
        pipes = reduce(lambda left, right: exp.DPipe(this=left, expression=right), nodes)
        return str(self._writer.sql(pipes))

    def number(self, part: str) -> str:
        from sqlglot import exp

        return str(self._writer.sql(exp.cast(exp.var(part), "double")))

    @cached_property
    def _writer(self) -> Any:
        import sqlglot

        return sqlglot.Dialect.get_or_raise(self.grammar).generator()


# MySQL and MariaDB take a name in double quotes for text, and would select the wrong rows. They
# alone run a comment that starts with !, so they fail on this one, and quote it in their error.
_NOT_FOR_MYSQL = "\n/*! For MySQL, choose the dialect mysql */"

DIALECTS = {
    "standard": Dialect("Standard SQL", "postgres", folds_case=False, guard=_NOT_FOR_MYSQL),
    "postgres": Dialect("PostgreSQL", "postgres", folds_case=False),
    "mysql": Dialect(
        "MySQL, MariaDB",
        "mysql",
        seconds="TIME_TO_SEC({})",
        has_zones=False,
        in_zone=None,
        weekday="WEEKDAY({}) + 1",
        text_type="CHAR",
        exact_text="CAST(CONVERT({} USING utf8mb4) AS BINARY)",
    ),
    "sqlite": Dialect(
        "SQLite",
        "sqlite",
        seconds=None,
        in_zone=None,
        widens_floats=False,
        weekday="(STRFTIME('%w', {}) + 6) % 7 + 1",
    ),
    "duckdb": Dialect("DuckDB", "duckdb", widens_floats=False),
    "spark": Dialect(
        "Spark",
        "spark",
        seconds="CAST(CAST({} AS INTERVAL SECOND) AS DECIMAL(24, 6))",
        weekday="WEEKDAY({}) + 1",
        text_type="STRING",
        in_zone="CONVERT_TIMEZONE({1}, {0})",
    ),
}
_OTHER_NAMES = {"postgresql": "postgres", "mariadb": "mysql"}


def dialect_named(name: str) -> Dialect:
    key = _OTHER_NAMES.get(name.lower(), name.lower())
    if key not in DIALECTS:
        raise InputError(f"There is no SQL dialect {name!r}. {suggestion(name, DIALECTS)}")
    return DIALECTS[key]
