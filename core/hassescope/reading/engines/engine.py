"""What an engine must be able to do, and how a query is waited for."""

import importlib
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, wait
from contextlib import suppress
from itertools import islice
from typing import Any, ClassVar, Literal, NamedTuple, TypeVar

import pandas as pd
import pyarrow as pa

from hassescope.base.errors import InputError
from hassescope.base.progress import Progress

T = TypeVar("T")
Batch = Any
"""Some rows of a result, as an Arrow table."""
Type = Literal[
    "integer", "float", "single", "decimal", "boolean",
    "date", "moment", "zoned", "duration", "text", "list",
]  # fmt: skip

BATCH_ROWS = 50_000
_TUPLES_AT_ONCE = 2_000
"""So few stay in the processor's cache, which saves a third of the time."""
_GLANCE = 0.1
"""The seconds between two looks at Stop."""


class Field(NamedTuple):
    name: str
    type: Type
    cast: str | None = None
    """In place of the engine's usual one for its type."""


class Engine(ABC):
    """One read-only connection. Where engines differ, their SQL is a template for a column."""

    dialect: ClassVar[str]
    casts: ClassVar[dict[Type, str]]
    """To values that mean the same in all engines.

    Numbers become whole or double, with NULL for NaN; Booleans 0 and 1; durations seconds; times
    with a zone those of UTC; lists their items between bars; and text compares byte by byte.
    """
    double = "CAST({} AS DOUBLE)"
    whole = "CAST(FLOOR({}) AS BIGINT)"
    """Of a double that is not negative."""
    least = "LEAST({}, {})"
    number_in_text: ClassVar[str]
    """NULL if the text is no number."""
    digest: ClassVar[str]
    """The first 32 bits of a text's MD5."""
    seconds = "EXTRACT(EPOCH FROM {})"
    """Of a moment, from 1970."""
    moment = "TIMESTAMP '{}'"
    steps: ClassVar[dict[str, str]] = {
        "hour": "EXTRACT(HOUR FROM {})",
        "month": "EXTRACT(MONTH FROM {})",
        "weekday": "EXTRACT(ISODOW FROM {})",
    }
    keeps_types = False
    """Whether it hands over uncast columns in Arrow, and not cell by cell."""
    patience = 6.0
    """The seconds that connecting may take."""
    is_all_text = False
    """Whether numbers come as text, as from CSV."""
    skipped: pd.DataFrame | None = None
    """The rows that it passes over as no data, such as totals."""

    @abstractmethod
    def connect(self) -> None: ...

    @abstractmethod
    def tables(self) -> dict[str, str]:
        """By the names that a user gives them, the tables and views as SQL names them."""

    @abstractmethod
    def fields(self, select: str) -> list[Field]: ...

    @abstractmethod
    def batches(self, select: str) -> Iterator[Batch]: ...

    @abstractmethod
    def cancel(self) -> None:
        """End the running query, from another thread."""

    @abstractmethod
    def close(self) -> None: ...

    def unlisted(self, table: str) -> str | None:
        """How SQL names a table that may exist although `tables` lacks it."""
        return None

    def is_lost(self) -> bool:
        return False

    def restored(self, rows: Batch) -> Batch:
        """With what the source declares of its columns, and the engine does not know."""
        return rows

    def quoted(self, *names: str) -> str:
        from sqlglot import exp

        return ".".join(exp.to_identifier(each, quoted=True).sql(self.dialect) for each in names)

    def in_schemas(self, rows: Iterable[tuple[str, str, bool]]) -> dict[str, str]:
        """Each row has a schema, a table, and whether that schema is the usual one."""
        return {
            name if is_usual else f"{schema}.{name}": self.quoted(schema, name)
            for schema, name, is_usual in rows
        }


def driver(module: str, extra: str) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError:
        raise InputError(
            f"This needs the package {module.partition('.')[0]}. In the folder of Hassescope, "
            f'install it with: pip install ".[{extra}]"'
        ) from None


def in_batches(rows: Iterable[tuple[Any, ...]]) -> Iterator[Batch]:
    rows = iter(rows)
    pieces = map(_table, iter(lambda: list(islice(rows, _TUPLES_AT_ONCE)), []))
    while some := list(islice(pieces, BATCH_ROWS // _TUPLES_AT_ONCE)):
        yield pa.concat_tables(some, promote_options="permissive")


def _table(rows: list[tuple[Any, ...]]) -> Batch:
    columns = [_array(each) for each in zip(*rows, strict=True)]
    return pa.table(columns, [*map(str, range(len(columns)))])


def _array(cells: tuple[Any, ...]) -> Any:
    try:
        return pa.array(cells)
    except OverflowError:  # MySQL's unsigned numbers, which no other batch need have.
        return pa.array(cells, pa.decimal128(20))


def type_in_arrow(kind: Any) -> Type:
    kinds: dict[Type, bool] = {
        "integer": pa.types.is_integer(kind),
        "single": pa.types.is_float32(kind),
        "float": pa.types.is_floating(kind),
        "decimal": pa.types.is_decimal(kind),
        "boolean": pa.types.is_boolean(kind),
        "date": pa.types.is_date(kind),
        "zoned": pa.types.is_timestamp(kind) and kind.tz is not None,
        "moment": pa.types.is_timestamp(kind),
        "duration": pa.types.is_duration(kind) or pa.types.is_interval(kind),
        "list": pa.types.is_list(kind) or pa.types.is_large_list(kind),
    }
    return next((name for name, fits in kinds.items() if fits), "text")


def awaited(
    work: Callable[[], T],
    cancel: Callable[[], None],
    doing: str,
    progress: Progress,
    seconds: float = float("inf"),
) -> T:
    """A driver blocks its thread, so it gets one of its own. Stop and Ctrl-C cancel the query."""
    outcome: Future[T] = Future()
    deadline = time.monotonic() + seconds

    def run() -> None:
        try:
            outcome.set_result(work())
        except Exception as error:
            outcome.set_exception(error)

    progress(doing, None)
    threading.Thread(target=run, daemon=True).start()
    try:
        while not wait([outcome], _GLANCE).done:
            progress(doing, None)
            if time.monotonic() > deadline:
                raise TimeoutError(f"timeout, as there was no answer in {seconds:g} seconds")
    except BaseException:
        for _ in range(20):  # The query may not have begun at the first try.
            with suppress(Exception):
                cancel()
            if wait([outcome], _GLANCE).done:
                break
        raise
    return outcome.result()
