"""Real databases to run SQL on. The servers listen on a socket in a folder of their own."""

import datetime
import os
import shutil
import signal
import sqlite3
import subprocess
import tempfile
import time
from contextlib import closing, contextmanager
from pathlib import Path

import pandas as pd
import pytest

# Servers refuse to run as root.
_USER = "nobody" if os.name == "posix" and os.getuid() == 0 else None


class Database:
    """Holds one table at a time."""

    def __init__(self, connection, dialect, quote='"', slot="?", url=None, **types):
        self.url = url
        self.connection, self.dialect, self.quote, self.slot = connection, dialect, quote, slot
        self.types = {"b": "BOOLEAN", "i": "BIGINT", "f": "DOUBLE PRECISION", "single": "REAL"}
        self.types |= {"m": "INTERVAL", "M": "TIMESTAMP", "zoned": "TIMESTAMPTZ"} | types

    def load(self, frame):
        if self.dialect == "sqlite":
            frame.to_sql("t", self.connection, index=False, if_exists="replace")
            return
        columns = ", ".join(f"{self._name(name)} {self._type(frame[name])}" for name in frame)
        cursor = self._cursor()
        cursor.execute("DROP TABLE IF EXISTS t")
        cursor.execute(f"CREATE TABLE t ({columns})")
        values = ", ".join([f"({', '.join([self.slot] * frame.shape[1])})"] * len(frame))
        cells = [*map(self._value, frame.to_numpy(object).ravel())]
        cursor.execute(f"INSERT INTO t VALUES {values}", cells)

    def rows(self, where):
        cursor = self._cursor()
        cursor.execute(f"SELECT {self._name('row')} FROM t {where}")
        return sorted(int(row) for (row,) in cursor.fetchall())

    def _cursor(self):
        """DuckDB's cursors are sessions of their own."""
        return self.connection if self.dialect == "duckdb" else self.connection.cursor()

    def _name(self, name):
        return self.quote + name.replace(self.quote, self.quote * 2) + self.quote

    def _type(self, cells):
        cells = cells.dropna().infer_objects()
        kind = "zoned" if isinstance(cells.dtype, pd.DatetimeTZDtype) else cells.dtype.kind
        return self.types.get("single" if cells.dtype == "float32" else kind, "TEXT")

    def _value(self, cell):
        if pd.isna(cell):
            return None
        if isinstance(cell, pd.Timedelta):
            return cell.to_pytimedelta()
        if isinstance(cell, datetime.datetime):
            return str(cell.replace(tzinfo=None) if self.dialect == "mysql" else cell)
        return cell


@contextmanager
def sqlite():
    with closing(sqlite3.connect(":memory:")) as connection:
        yield Database(connection, "sqlite")


@contextmanager
def duckdb():
    import duckdb

    offline = {"autoinstall_known_extensions": False, "threads": 1}
    with duckdb.connect(config=offline) as connection:
        connection.execute("SET TimeZone = 'America/Lima'")
        yield Database(connection, "duckdb")


@contextmanager
def postgres():
    import psycopg

    initdb, server = _program("initdb"), _program("postgres")
    with _folder() as folder:
        # As on most servers, text sorts by the rules of a language, and the zone is not the data's.
        locale = ["-E", "UTF8", "--locale=C", "--locale-provider=icu", "--icu-locale=en-US"]
        _run([initdb, "-D", "data", "-U", "test", "-A", "trust", "--no-sync", *locale], folder)
        Path(folder, "data", "pg_hba.conf").write_text("local all test trust\nlocal all all md5\n")
        options = ["-k", folder, "-h", "", "-F", "-c", "timezone=America/Lima"]

        def connect():
            return psycopg.connect(host=folder, user="test", dbname="postgres", autocommit=True)

        with _served([server, "-D", "data", *options], folder, connect) as connection:
            yield Database(
                connection, "postgres", slot="%s", url=f"postgresql://test@/postgres?host={folder}"
            )


@contextmanager
def mariadb():
    import pymysql

    server = _program("mariadbd")
    with _folder() as folder:
        socket = f"{folder}/socket"
        options = [
            "--no-defaults",
            f"--datadir={folder}",
            f"--socket={socket}",
            "--skip-networking",
        ]
        options += ["--skip-grant-tables", "--innodb-log-file-size=4M"]

        def connect():
            return pymysql.connect(unix_socket=socket, autocommit=True)

        with _served([server, *options], folder, connect) as connection:
            connection.cursor().execute("CREATE DATABASE test CHARACTER SET utf8mb4")
            connection.select_db("test")
            url = f"mysql://root@localhost/test?unix_socket={socket}"
            types = {"single": "FLOAT", "m": "TIME", "M": "DATETIME", "zoned": "DATETIME"}
            yield Database(connection, "mysql", "`", "%s", url, **types)


def _program(name):
    folders = [
        os.environ["PATH"],
        "/usr/sbin",
        *map(str, Path("/usr/lib/postgresql").glob("*/bin")),
    ]
    if not (program := shutil.which(name, path=os.pathsep.join(folders))):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
    return program


@contextmanager
def _folder():
    """Not pytest's: its path is too long for a socket, and closed to other users."""
    with tempfile.TemporaryDirectory() as folder:
        if _USER:
            shutil.chown(folder, _USER)
        yield folder


def _run(command, folder):
    subprocess.run(command, cwd=folder, user=_USER, check=True, stdout=subprocess.DEVNULL)


@contextmanager
def _served(command, folder, connect):
    with subprocess.Popen(command, cwd=folder, user=_USER) as server:
        try:
            with _when_ready(connect, server) as connection:
                yield connection
        finally:
            server.send_signal(signal.SIGQUIT)


def _when_ready(connect, server):
    deadline = time.monotonic() + 60
    while True:
        try:
            return connect()
        except Exception:
            if server.poll() is not None or time.monotonic() > deadline:
                raise
            time.sleep(0.1)


@contextmanager
def spark():
    """A session in this process. It is slow to start, and so no part of the test extra."""
    if os.environ.get("CI"):
        pytest.skip("Spark is too slow for CI")
    builder = pytest.importorskip("pyspark.sql").SparkSession.builder.master("local[1]")
    options = {"ui.enabled": "false", "sql.shuffle.partitions": "1"}
    options |= {"driver.host": "127.0.0.1", "sql.session.timeZone": "America/Lima"}
    with tempfile.TemporaryDirectory() as folder:
        options["sql.warehouse.dir"] = folder
        config = {f"spark.{name}": value for name, value in options.items()}
        with builder.config(map=config).getOrCreate() as session:
            yield session
