"""Where a table lives. A place holds no connection: each piece of work opens its own."""

import glob
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import TypeVar

from hassescope.base.errors import InputError
from hassescope.base.progress import Progress, StoppedError, silent
from hassescope.model.settings import Settings
from hassescope.reading.engines.addresses import SCHEMES, Address, is_url
from hassescope.reading.engines.duck import DuckDB, DuckDBOnFiles
from hassescope.reading.engines.engine import Engine, awaited
from hassescope.reading.engines.folders import Folder
from hassescope.reading.engines.servers import MySQL, PostgreSQL
from hassescope.reading.engines.spark import Spark, is_spark_frame
from hassescope.reading.engines.sqlite import SQLite
from hassescope.reading.formats.files import readable

T = TypeVar("T")

_FILE_URL = re.compile("(?:sqlite|duckdb):///(.+)")
"""As SQLAlchemy writes them."""
_SERVERS: dict[str, Callable[[Address], Engine]] = {
    "postgres": PostgreSQL,
    "mysql": MySQL,
    "spark": Spark,
}


def database_in(first_bytes: bytes) -> Callable[[Path], Engine] | None:
    if first_bytes.startswith(b"SQLite format 3\0"):
        return SQLite
    return DuckDB if first_bytes[8:12] == b"DUCK" and b"\0" in first_bytes[12:16] else None


@dataclass(frozen=True)
class Place:
    name: str
    shown: str | None
    """What leads here again, without any password; None for a Spark DataFrame."""
    engine: Callable[[Settings], Engine] = field(repr=False, compare=False)
    files: Path | None = None
    """The folder or the pattern, if it is no database."""
    address: Address | None = None
    part: str | None = None
    """Tells two tables of one database apart, where each is to count as a source of its own."""

    @classmethod
    def of(cls, source: object, password: str = "") -> "Place | None":
        """None for an ordinary file, and for rows in memory."""
        if isinstance(source, Place):
            return source
        if is_spark_frame(source):
            return cls("table", None, lambda _: Spark(source))
        if isinstance(source, PathLike):  # A path makes one slash of two.
            source = re.sub(r"^([a-z+]{2,}):/(?!/)", r"\1://", str(Path(source)))
        if isinstance(source, str) and (file := _FILE_URL.fullmatch(source)):
            if not (place := cls.of(Path(file[1]))):
                raise InputError(f"There is no database at {file[1]}.")
            return place
        if isinstance(source, str) and is_url(source):
            at = Address.of(source, password)
            server = _SERVERS[SCHEMES[at.scheme]]
            return cls(
                at.database or at.host or at.scheme, repr(at), lambda _: server(at), None, at
            )
        if not isinstance(source, str):
            return None
        path = Path(source).expanduser()
        with suppress(OSError):  # Reading it as a file will say what is wrong.
            if path.is_dir() or (glob.has_magic(str(path)) and not path.exists()):
                return cls.of_files(path)
            if path.is_file():
                with path.open("rb") as stream:
                    if kind := database_in(stream.read(16)):
                        return cls(readable(path.name), readable(str(path)), lambda _: kind(path))
        return None

    @classmethod
    def of_files(cls, path: Path) -> "Place":
        def engine(settings: Settings) -> Engine:
            return DuckDBOnFiles(Folder.of(path), settings)

        return cls(readable(path.name or path.resolve().name), readable(str(path)), engine, path)

    @contextmanager
    def connected(self, settings: Settings, progress: Progress = silent) -> Iterator["Connection"]:
        engine = self.engine(settings)
        connection = Connection(self, engine, progress)
        try:
            with connection.explained(lambda: "Cannot connect to {}"):
                awaited(engine.connect, lambda: None, "Connecting", progress, engine.patience)
            yield connection
        finally:
            with suppress(Exception):  # It may never have opened, or be lost.
                engine.close()

    def tables(self, progress: Progress = silent) -> list[str]:
        with self.connected(Settings(), progress) as connection:
            return list(connection.run("Listing the tables", connection.engine.tables))


@dataclass(frozen=True)
class Connection:
    place: Place
    engine: Engine
    progress: Progress

    def run(self, doing: str, work: Callable[[], T]) -> T:
        def failure() -> str:
            return "The connection to {} was lost" if self.engine.is_lost() else "Cannot read {}"

        with self.explained(failure):
            return awaited(work, self.engine.cancel, doing, self.progress)

    @contextmanager
    def explained(self, failure: Callable[[], str]) -> Iterator[None]:
        """Turn a driver's failure, of whatever class, into one message without the password."""
        try:
            yield
        except (InputError, StoppedError):
            raise
        except Exception as error:
            address, cause = self.place.address, _cause(error)
            cause = (address.hidden(cause) if address else cause)[:400].rstrip(". ")
            where = self.place.shown or "the DataFrame"
            raise InputError(f"{failure().format(where)}: {cause}.") from None


def _cause(error: Exception) -> str:
    """Without the query, or the stack of Java, that some drivers go on to print."""
    has_code = len(error.args) == 2 and isinstance(error.args[0], int)
    text = str(error.args[1] if has_code else error).strip()
    if "details = " in text:  # gRPC's.
        text = text.partition("details = ")[2]
    lines = text.splitlines() or [type(error).__name__]
    more = (each for each in lines[1:5] if each.startswith(("Expected Number", "Invalid unicode")))
    return " ".join([lines[0], *more])
