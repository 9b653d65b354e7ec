"""Connections only read, keep their passwords, and say what went wrong."""

import io
import socket
import sqlite3
import sys
import time
import traceback
import zipfile
from contextlib import closing

import duckdb
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import databases
import hassescope as hs
from hassescope.base.progress import StoppedError
from hassescope.model.settings import Settings
from hassescope.reading.engines.addresses import Address
from hassescope.reading.engines.engine import Engine
from hassescope.reading.engines.places import Place
from hassescope_explorer.cli import main

SECRET = "s3cr/et@x#1"


def table():
    random = np.random.default_rng(0)
    x = random.random(1000).round(6)
    return pd.DataFrame({"x": x, "y": random.random(1000) < 0.1 + 0.7 * (x > 0.5)})


@pytest.fixture(scope="module")
def postgres():
    with databases.postgres() as server:
        server.load(table())
        server.connection.execute(f"CREATE ROLE ann SUPERUSER LOGIN PASSWORD '{SECRET}'")
        server.connection.execute("CREATE SEQUENCE numbers")
        yield server


@pytest.fixture(scope="module")
def mariadb():
    with databases.mariadb() as server:
        server.load(table())
        server.connection.cursor().execute("CREATE SEQUENCE numbers")
        yield server


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder, frame = tmp_path_factory.mktemp("databases"), table()
    with closing(sqlite3.connect(folder / "a.sqlite")) as connection:
        for name in ("t", 'u"; DROP TABLE t; --'):
            frame.to_sql(name, connection, index=False)
    with duckdb.connect(folder / "a.duckdb") as connection:
        connection.from_df(frame).create("t")
    return folder


@pytest.fixture
def address(request, files):
    name = request.param
    return (
        files / f"a.{name}" if name in ("sqlite", "duckdb") else request.getfixturevalue(name).url
    )


def as_ann(server, password=SECRET):
    return server.url.replace("test@", f"ann:{password}@")


@pytest.mark.parametrize("address", ["sqlite", "duckdb", "postgres", "mariadb"], indirect=True)
def test_a_connection_only_reads(address):
    with Place.of(address).connected(Settings()) as connection:
        for statement in ("DELETE FROM t", "DROP TABLE t"):
            with pytest.raises(hs.InputError, match=r"(?i)read.?only|aborted"):
                connection.run("", lambda s=statement: list(connection.engine.batches(s)))
    for query in (
        "DELETE FROM t",
        "SELECT 1) q; DELETE FROM t; SELECT (1",
        "SELECT 1; DROP TABLE t",
    ):
        with pytest.raises(hs.InputError, match="must be one SELECT"):
            hs.read_table(address, query=query)
    assert len(hs.read_table(address, query="SELECT * FROM t; -- all of it")) == 1000
    with pytest.raises(hs.InputError, match="There are no rows in the query"):
        hs.discover(address, target="y", query="SELECT * FROM t WHERE x > 9")


def test_a_query_cannot_write_through_a_function_or_read_other_files(postgres, mariadb, files):
    for server, call in ((postgres, "nextval('numbers')"), (mariadb, "NEXTVAL(numbers)")):
        with pytest.raises(hs.InputError, match=r"(?i)read.only"):
            hs.read_table(server.url, query=f"SELECT {call} AS n")
    (other := files / "other.csv").write_text("a\n1\n")
    with pytest.raises(hs.InputError, match="disabled"):
        hs.read_table(files / "a.duckdb", query=f"SELECT * FROM '{other}'")


def test_a_tables_name_stays_text(files):
    assert len(hs.read_table(files / "a.sqlite", table='u"; DROP TABLE t; --')) == 1000
    with pytest.raises(hs.InputError, match="There is no table 't; --'"):
        hs.read_table(files / "a.sqlite", table="t; --")
    with pytest.raises(hs.InputError, match="has the tables 't' and"):
        hs.read_table(f"sqlite:///{files}/a.sqlite")


@pytest.mark.parametrize(
    "url",
    [
        f"postgresql://ann:{SECRET}@db:5432/shop",
        "postgresql://ann:s3cr%2Fet%40x%231@db:5432/shop",
        f"postgresql://ann@db:5432/shop?password={SECRET}",
    ],
)
def test_a_password_may_hold_any_character(url):
    address = Address.of(url)
    assert (address.password, repr(address)) == (SECRET, "postgresql://ann@db:5432/shop")


def test_a_password_reaches_nothing_that_is_handed_on(postgres, caplog):
    caplog.set_level("DEBUG")
    found = hs.discover(as_ann(postgres), target="y", table="t", sample_rows=400)
    with zipfile.ZipFile(io.BytesIO(hs.export(found, ".hassescope"))) as archive:
        texts = [
            archive.read("analysis.json"),
            hs.export(found, ".html"),
            hs.export(found, ".json"),
        ]
    texts = [*map(bytes.decode, texts), repr(found), repr(Place.of(as_ann(postgres))), caplog.text]
    assert "postgresql://ann@/postgres?host=" in texts[1] and "--table t" in texts[1]
    assert not any("s3cr" in text for text in texts)


def test_a_wrong_password_is_named_and_not_repeated(postgres):
    url = as_ann(postgres, "wrong-one")
    with pytest.raises(hs.InputError, match="password authentication failed") as caught:
        hs.read_table(url)
    assert "wrong-one" not in "".join(traceback.format_exception(caught.value))
    for words in (
        ["discover", url, "--target", "y"],
        ["discover", "--target", "y", url, url],
        ["discover", url.replace("postgresql", "oracle"), "--target", "y"],
        ["discover", "user=ann password=wrong-one", "--target", "y"],
        ["lattice", url],
        [url],
    ):
        result = CliRunner().invoke(main, words)
        assert result.exit_code and "Error" in result.output and "wrong-one" not in result.output


def test_a_saved_analysis_opens_no_connection(postgres, tmp_path, monkeypatch, explorer):
    found = hs.discover(postgres.url, target="y", table="t", sample_rows=400)
    hs.save_analysis(found, tmp_path / "a.hassescope")
    monkeypatch.setattr(Place, "connected", lambda *_: pytest.fail("It connected."))
    app = explorer("search", "glass")
    app.workspace.open(tmp_path / "a.hassescope")
    assert "of the 1,000 rows" in app.run().words and app.workspace.result.problem.rows == 1000
    app.workspace.change(top=3)
    assert "all rows were not counted" in app.search().words
    assert "postgres" not in found.settings.to_json()


def test_a_lost_connection_loses_no_rule(postgres):
    def cut_off(doing, _share):
        if doing.startswith("Counting the rules"):
            others = "SELECT pid FROM pg_stat_activity WHERE usename = 'ann'"
            postgres.connection.execute(f"SELECT pg_terminate_backend(pid, 2000) FROM ({others}) p")

    found = hs.discover(as_ann(postgres), target="y", table="t", sample_rows=400, progress=cut_off)
    assert found.subgroups[0].earned and "all rows were not counted" in found.answer
    assert "was lost" in found.notices[-1]


def test_a_timeout_is_named(postgres, tmp_path_factory, monkeypatch):
    with pytest.raises(hs.InputError, match="statement timeout"):
        url = f"{postgres.url}&options=-c%20statement_timeout=100"
        hs.read_table(url, query="SELECT * FROM t WHERE pg_sleep(1) IS NULL")
    monkeypatch.setattr(Engine, "patience", 0.1)
    timeout = pytest.raises(hs.InputError, match=r"Cannot connect to mysql://.*timeout")
    with socket.create_server(("127.0.0.1", 0)) as silent, timeout:
        hs.read_table(f"mysql://ann@127.0.0.1:{silent.getsockname()[1]}/shop")


@pytest.mark.parametrize("address", ["sqlite", "duckdb", "postgres", "mariadb"], indirect=True)
def test_stop_cancels_the_query(address):
    endless = "SELECT COUNT(*) FROM t a, t b, t c, t d WHERE a.x + b.x > c.x + d.x"
    calls, ended = [], []

    def stop_soon(doing, _share):
        calls.append(doing)
        if calls.count("Waiting") > 1:
            raise StoppedError

    def work():
        try:
            list(connection.engine.batches(endless))
        finally:
            ended.append(time.monotonic())

    with Place.of(address).connected(Settings(), stop_soon) as connection:
        with pytest.raises(StoppedError):
            connection.run("Waiting", work)
        assert ended


def test_a_missing_driver_is_named_with_its_command(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "psycopg", None)
    with pytest.raises(hs.InputError, match=r'psycopg.*pip install ".\[postgres\]"'):
        hs.read_table(f"postgresql:///shop?host={tmp_path}")


def test_the_explorer_connects_shows_rows_and_counts_on_all(postgres, explorer, tmp_path):
    from hassescope_explorer.session import recovery

    app = explorer("data", "glass")
    app.button("connect-to").click().run()
    app.text_input("address").set_value(as_ann(postgres, "wrong-one")).run()
    app.button("connect").click().run()
    assert "password authentication failed" in app.errors[0] and app.workspace.sample
    app.text_input("password").set_value(SECRET).run()
    app.button("connect").click().run()
    assert app.selectbox("table").value == "t" and "wrong" not in app.text_input("address").value
    assert any(each.value.shape == (20, 2) for each in app.dataframe)
    app.button("open-table").click().run()
    assert app.workspace.work.title == "t in postgres" and len(app.workspace.table()) == 1000

    app.workspace.change(target="y", sample_rows=400)
    found = app.go_to("search").search().workspace.result
    assert found.subgroups[0].size == found.members(table()).iloc[:, 0].sum()
    assert "s3cr" not in recovery.backup(app.workspace) + app.go_to("explore").words
