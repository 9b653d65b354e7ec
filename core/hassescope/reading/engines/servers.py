"""PostgreSQL, and MySQL or MariaDB. Each session is read-only, and on the clock of UTC."""

import os
from collections.abc import Iterator
from contextlib import closing
from typing import Any

from hassescope.base.errors import InputError, suggestion
from hassescope.reading.engines.addresses import Address
from hassescope.reading.engines.engine import Batch, Engine, Field, Type, driver, in_batches

_A_NUMBER = "'^ *[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9][0-9]?)? *$'"


class _Server(Engine):
    _connection: Any

    def __init__(self, address: Address) -> None:
        self._address = address

    def close(self) -> None:
        self._connection.close()


class PostgreSQL(_Server):
    dialect = "postgres"
    double = "CAST({} AS DOUBLE PRECISION)"
    casts = {
        "integer": "{}",
        **dict.fromkeys(("float", "single", "decimal"), f"NULLIF({double}, 'NaN')"),
        "boolean": "CAST({} AS INTEGER)",
        **dict.fromkeys(
            ("date", "moment", "zoned"), "CASE WHEN ISFINITE({0}) THEN CAST({0} AS TIMESTAMP) END"
        ),
        "duration": double.format("EXTRACT(EPOCH FROM {})"),
        "text": 'CAST({} AS TEXT) COLLATE "C"',
        "list": "CASE WHEN CARDINALITY({0}) = 0 THEN '[]' ELSE ARRAY_TO_STRING({0}, '|') END",
    }
    number_in_text = f"CASE WHEN {{0}} ~ {_A_NUMBER} THEN CAST({{0}} AS DOUBLE PRECISION) END"
    digest = "CAST(CAST('x' || SUBSTR(MD5({}), 1, 8) AS BIT(32)) AS BIGINT)"
    _TYPES: dict[str, Type] = {
        **dict.fromkeys(("int2", "int4", "int8"), "integer"),
        **{"float8": "float", "float4": "single", "numeric": "decimal", "bool": "boolean"},
        **{"date": "date", "timestamp": "moment", "timestamptz": "zoned", "interval": "duration"},
    }

    def connect(self) -> None:
        at = self._address
        given = {"host": at.host.strip("[]"), "port": at.port, "dbname": at.database}
        given |= {"user": at.user, "password": at.password}
        # A server that has gone without a word is given up after some ten seconds.
        usual = {"keepalives_idle": 4, "keepalives_interval": 2, "keepalives_count": 3}
        options = usual | {name: value for name, value in given.items() if value} | at.options
        psycopg = driver("psycopg", "postgres")
        self._connection = psycopg.connect(
            psycopg.conninfo.make_conninfo(**options | {"client_encoding": "UTF8"})
        )
        self._connection.read_only = True
        self._connection.execute(
            "SET LOCAL TimeZone = 'UTC'; SET LOCAL DateStyle = 'ISO';"
            "SET LOCAL standard_conforming_strings = on; SET LOCAL extra_float_digits = 3"
        )

    def tables(self) -> dict[str, str]:
        listing = (
            "SELECT nspname, relname, pg_table_is_visible(c.oid) "
            "FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace "
            "WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND nspname !~ '^pg_|^information_schema$' "
            "ORDER BY 3 DESC, 1, 2"
        )
        return self.in_schemas(self._connection.execute(listing))

    def fields(self, select: str) -> list[Field]:
        # A prepared query can be no more than one statement.
        empty = self._connection.execute(f"SELECT * FROM ({select}) q LIMIT 0", prepare=True)
        return [self._field(each.name, each.type_code) for each in empty.description]

    def _field(self, name: str, code: int) -> Field:
        known = self._connection.adapters.types.get(code)
        if known and known.array_oid == code:
            return Field(name, "list")
        if known and known.name == "money":
            return Field(name, "float", self.double.format("CAST({} AS NUMERIC)"))
        return Field(name, self._TYPES.get(known.name if known else "", "text"))

    def batches(self, select: str) -> Iterator[Batch]:
        return in_batches(self._connection.cursor().stream(select))

    def cancel(self) -> None:
        self._connection.cancel_safe(timeout=2)

    def is_lost(self) -> bool:
        return bool(self._connection.closed)


class MySQL(_Server):
    dialect = "mysql"
    casts = {
        "integer": "{}",
        **dict.fromkeys(("float", "single", "decimal"), Engine.double),
        "boolean": "({} + 0)",
        # The date 0000-00-00 stands for none.
        **dict.fromkeys(
            ("date", "moment", "zoned"),
            "CASE WHEN MONTH({0}) * DAY({0}) > 0 THEN CAST({0} AS DATETIME(6)) END",
        ),
        "duration": Engine.double.format("TIME_TO_SEC({})"),
        "text": "CONVERT({} USING utf8mb4) COLLATE utf8mb4_bin",
    }
    whole = "CAST(FLOOR({}) AS SIGNED)"
    number_in_text = f"CASE WHEN {{0}} REGEXP {_A_NUMBER} THEN CAST({{0}} AS DOUBLE) END"
    digest = "CAST(CONV(SUBSTR(MD5({}), 1, 8), 16, 10) AS SIGNED)"
    seconds = "TIMESTAMPDIFF(SECOND, '1970-01-01', {})"
    steps = Engine.steps | {"weekday": "WEEKDAY({}) + 1"}
    _TYPES: dict[int, Type] = {
        **dict.fromkeys((1, 2, 3, 8, 9, 13, 16), "integer"),
        **{0: "decimal", 246: "decimal", 4: "single", 5: "float"},
        **{7: "zoned", 10: "date", 11: "duration", 12: "moment"},
    }
    """By the protocol's codes."""
    _OPTIONS = ("unix_socket", "ssl_ca", "ssl_cert", "ssl_key", "ssl_verify_identity")

    def _connected(self) -> Any:
        at, pymysql = self._address, driver("pymysql", "mysql")
        for name in at.options.keys() - {*self._OPTIONS}:
            raise InputError(f"MySQL has no option {name!r}. {suggestion(name, self._OPTIONS)}")
        return pymysql.connect(
            host=at.host.strip("[]") or None,
            port=at.port or 3306,
            user=at.user or None,
            password=(at.password or os.environ.get("MYSQL_PWD", "")).encode(),
            database=at.database or None,
            cursorclass=pymysql.cursors.SSCursor,
            **at.options,
        )

    def connect(self) -> None:
        self._connection = self._connected()
        self._run("SET SESSION TRANSACTION READ ONLY")
        # Text is quoted with backslashes.
        modes = "REPLACE(@@sql_mode, 'NO_BACKSLASH_ESCAPES', '')"
        self._run(f"SET time_zone = '+00:00', sql_mode = {modes}")

    def _run(self, statement: str) -> Any:
        cursor = self._connection.cursor()
        cursor.execute(statement)
        return cursor

    def tables(self) -> dict[str, str]:
        listing = (
            "SELECT table_schema, table_name, table_schema <=> DATABASE() "
            "FROM information_schema.tables WHERE table_schema "
            "NOT IN ('mysql', 'sys', 'information_schema', 'performance_schema') "
            "ORDER BY 3 DESC, 1, 2"
        )
        return self.in_schemas(self._run(listing))

    def fields(self, select: str) -> list[Field]:
        with self._run(f"SELECT * FROM ({select}) q LIMIT 0") as empty:
            return [self._field(name, code, size) for name, code, _, size, *_ in empty.description]

    def _field(self, name: str, code: int, size: int) -> Field:
        """BOOLEAN is TINYINT(1), and BIT is sent as bytes unless something is added to it."""
        if code in (1, 16) and size == 1:
            return Field(name, "boolean")
        return Field(name, self._TYPES.get(code, "text"), "({} + 0)" if code == 16 else None)

    def batches(self, select: str) -> Iterator[Batch]:
        return in_batches(self._run(select))

    def cancel(self) -> None:
        number = self._connection.thread_id()
        with closing(self._connected()) as other:
            other.cursor().execute(f"KILL QUERY {number:d}")

    def is_lost(self) -> bool:
        return not self._connection.open
