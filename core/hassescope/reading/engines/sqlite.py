"""SQLite, whose columns have no types of their own: the cells tell."""

import hashlib
import math
import sqlite3
from collections.abc import Iterator
from pathlib import Path

from hassescope.reading.engines.engine import Batch, Engine, Field, Type, in_batches

_TYPES: list[Type] = ["integer", "float", "text"]
_RANK = (
    "MAX(CASE TYPEOF({}) WHEN 'null' THEN 0 WHEN 'integer' THEN 0 WHEN 'real' THEN 1 ELSE 2 END)"
)


class SQLite(Engine):
    dialect = "sqlite"
    casts = {
        "integer": "{}",
        "boolean": "{}",
        "float": "CAST({} AS REAL)",
        "text": "CAST({} AS TEXT) COLLATE BINARY",
    }
    whole = "CAST({} AS INTEGER)"
    least = "MIN({}, {})"
    number_in_text = "NUMBER_IN({})"
    digest = "DIGEST({})"

    def __init__(self, file: Path) -> None:
        self._file = file

    def connect(self) -> None:
        address = f"{self._file.resolve().as_uri()}?mode=ro"
        self._connection = sqlite3.connect(address, 3, uri=True, check_same_thread=False)
        self._connection.text_factory = lambda cell: cell.decode(errors="replace")
        self._connection.create_function("NUMBER_IN", 1, _number_in, deterministic=True)
        self._connection.create_function("DIGEST", 1, _digest, deterministic=True)

    def tables(self) -> dict[str, str]:
        listing = (
            "SELECT 'main', name, TRUE FROM sqlite_master "
            "WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*' ORDER BY name"
        )
        return self.in_schemas(self._connection.execute(listing))

    def fields(self, select: str) -> list[Field]:
        # A view tells the declared types. A temporary one leaves the file as it is.
        self._connection.execute(f"CREATE TEMP VIEW described AS {select}")
        declared = self._connection.execute("PRAGMA temp.table_info(described)").fetchall()
        ranks = ", ".join(_RANK.format(self.quoted(name)) for _, name, *_ in declared)
        found = self._connection.execute(f"SELECT {ranks} FROM temp.described").fetchone()
        self._connection.execute("DROP VIEW temp.described")
        return [
            Field(name, "boolean" if "BOOL" in own.upper() and not rank else _TYPES[rank or 0])
            for (_, name, own, *_), rank in zip(declared, found, strict=True)
        ]

    def batches(self, select: str) -> Iterator[Batch]:
        return in_batches(self._connection.execute(select))

    def cancel(self) -> None:
        self._connection.interrupt()

    def close(self) -> None:
        self._connection.close()


def _number_in(text: str) -> float | None:
    """SQLite's own cast makes 0 of any word."""
    try:
        return None if math.isnan(number := float(text)) else number
    except (TypeError, ValueError):
        return None


def _digest(text: str | None) -> int | None:
    if text is None:
        return None
    return int(hashlib.md5(text.encode(), usedforsecurity=False).hexdigest()[:8], 16)
