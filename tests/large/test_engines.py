"""One table in every engine: small it is the same as a file, and large it is counted exactly."""

import sqlite3
from contextlib import ExitStack, closing
from decimal import Decimal

import duckdb
import numpy as np
import pandas as pd
import pytest

import databases
import hassescope as hs
from hassescope import Condition
from hassescope.model.conditions import select
from hassescope.model.settings import Settings
from hassescope.reading import load_table
from hassescope.reading.engines.relation import ROWS, opened
from hassescope.reading.sources import place_of
from hassescope.sharing.in_engine import EngineRules

ODD = 'it\'s \\ 100%; -- ${x} "é"'
SAMPLED = {"sample_rows": 1500}
ENGINES = ["parquet", "duckdb", "sqlite", "postgres", "mariadb", "spark"]


def orders(rows=5000):
    random = np.random.default_rng(0)
    hours = pd.to_timedelta(random.integers(0, 24 * 400, rows), "h")
    frame = pd.DataFrame(
        {
            "age": random.integers(18, 80, rows),
            "score": np.where(random.random(rows) < 0.1, np.nan, random.normal(size=rows).round(4)),
            "visits": random.integers(0, 500, rows),
            "share": (random.integers(1, 10, rows) / 10).astype("float32"),
            'the "plan`': random.choice(["basic", "plus", ODD, ""], rows),
            "city": random.choice(["Köln", "Koln", "Lyon", "Oslo"], rows),
            "member": random.random(rows) < 0.4,
            "at": (pd.Timestamp("2023-01-01", tz="UTC") + hours).as_unit("us"),
            "price": [f"{each:.2f} €" for each in random.uniform(1, 90, rows)],
            "note": random.choice(
                ["a refund, please", "Refund!", "=refunded", "-1.5", " @ all"], rows
            ),
        }
    )
    frame.loc[[11, 12], "city"] = ["lyon ", "?"]
    planted = (frame["age"] > 50) & (frame['the "plan`'] == ODD) | (frame["score"] > 1)
    return frame.assign(y=np.where(random.random(rows) < 0.1 + 0.6 * planted, "yes", "no"))


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    orders().to_parquet(path := tmp_path_factory.mktemp("file") / "orders.parquet")
    return path


@pytest.fixture(scope="module", params=ENGINES)
def source(request, tmp_path_factory):
    """Each engine has the rows in an order of its own."""
    frame, folder = orders(), tmp_path_factory.mktemp(request.param)
    frame = frame.sample(frac=1, random_state=ENGINES.index(request.param), ignore_index=True)
    with ExitStack() as stack:
        if request.param in ("parquet", "spark"):
            frame[:2500].to_parquet(folder / "a[1].parquet")
            frame[2500:].to_parquet(folder / "b.parquet")
            yield (
                folder
                if request.param == "parquet"
                else stack.enter_context(databases.spark()).read.parquet(str(folder))
            )
        elif request.param == "duckdb":
            with duckdb.connect(folder / "shop.duckdb") as connection:
                connection.from_df(frame).create("t")
            yield folder / "shop.duckdb"
        elif request.param == "sqlite":
            frame["share"] = frame["share"].astype(str).astype(float)
            with closing(sqlite3.connect(folder / "shop.db")) as connection:
                frame.to_sql("t", connection, index=False, dtype={"member": "BOOLEAN"})
            yield folder / "shop.db"
        else:
            server = stack.enter_context(getattr(databases, request.param)())
            server.load(frame)
            yield server.url


def figures(found):
    return [(each.rule, each.size, each.positives, each.added) for each in found.subgroups]


def test_a_small_table_gives_what_the_file_gives(source, file):
    ours, theirs = hs.discover(source, target="y"), hs.discover(file, target="y")
    assert ours.problem.table.sampling is None and "sample" not in ours.to_json()
    assert figures(ours) == figures(theirs) != []
    tables = [each.problem.table.frame for each in (ours, theirs)]
    pd.testing.assert_frame_equal(*(t.sort_values([*t], ignore_index=True) for t in tables))


def test_a_large_table_gives_the_same_from_every_engine_and_exactly(source, file):
    found, whole = hs.discover(source, target="y", **SAMPLED), load_table(file)
    by_duckdb = hs.discover(file, target="y", **SAMPLED)
    assert 1300 < len(found.problem.table) < 1700 and found.to_json()["rows"] == 5000
    assert figures(found) == figures(by_duckdb) and len(found.subgroups) >= 2
    is_yes = (whole.frame["y"] == "yes").to_numpy()
    for each in found.subgroups:
        mask = select(whole, each.conditions)
        assert (each.size, each.positives) == (mask.sum(), is_yes[mask].sum())
        assert (each.estimate, each.rest) == pytest.approx(
            (is_yes[mask].mean(), is_yes[~mask].mean())
        )
    assert found.held_out.rows == 5000 - len(found.problem.table)
    assert found.held_out.checks[0].holds


def test_conditions_hold_for_cells_that_no_sample_has_shown(source, file):
    whole = load_table(file)
    conditions = [
        Condition("age", "<=", 30.5),
        Condition("age", "=", 40),
        Condition("score", ">", 0.25),
        Condition("score", "missing"),
        *(Condition("share", op, cut) for op in ("<=", ">") for cut in (0.1, 0.7)),
        Condition('the "plan`', "=", ODD),
        Condition('the "plan`', "missing"),
        *(Condition("city", op, name) for op in ("=", "!=") for name in ("Köln", "Lyon")),
        Condition("member", "=", "true"),
        Condition("at", "<=", "2023-03-26 02:00"),
        Condition("at", "hour", ("22:00", "03:00")),
        Condition("at", "weekday", ("Saturday", "Monday")),
        Condition("at", "month", ("November", "February")),
        Condition("price", ">", 45),
        Condition("note", "has word", "refund"),
    ]
    with opened(place_of(source), Settings()) as relation:
        sql = EngineRules(relation, whole, Settings(), relation.first_rows(100))
        sums = ", ".join(f"COUNT(CASE WHEN {sql.test(each)} THEN 1 END)" for each in conditions)
        [counts] = relation.figures("", f"SELECT {sums} FROM {ROWS}")
    expected = {str(each): each.mask(whole).sum() for each in conditions}
    assert dict(zip(expected, counts, strict=True)) == expected


def test_all_cells_tell_the_lot_alike_in_every_engine(source, file):
    from hassescope.model.sampling import Sampling
    from hassescope.reading.engines.lots import drawn

    def ages(source, **plan):
        with opened(place_of(source), Settings()) as relation:
            plan = Sampling(rows=5000, share=0.05, plain=0, **plan)
            return drawn(relation, plan, 0).frame["age"].tolist()

    is_sqlite = str(source).endswith(".db")  # It has neither dates nor singles.
    assert sorted(ages(source, unit=("price",))) == sorted(ages(file, unit=("price",))) != []
    for plan in () if is_sqlite else ({"depth": 1}, {"depth": 3}, {"unit": ("price",)}):
        assert ages(source, **plan) == ages(file, **plan) != []


def test_the_engine_writes_the_marked_rows(source, file, tmp_path):
    found = hs.discover(file, target="y", **SAMPLED)
    hs.write_marked(found, source, tmp_path / "marked.parquet")
    marked = pd.read_parquet(tmp_path / "marked.parquet")
    assert [*marked][:11] == [*orders()] and len(marked) == 5000
    assert marked["subgroup_1"].astype(bool).tolist() == found.members(marked).iloc[:, 0].tolist()
    assert marked["subgroup_1"].sum() == found.subgroups[0].size


def test_no_engine_writes_a_formula(source, file, tmp_path):
    hs.write_marked(hs.discover(file, target="y", **SAMPLED), source, path := tmp_path / "a.csv")
    written = pd.concat(map(pd.read_csv, path.glob("*.csv") if path.is_dir() else [path]))
    assert set(written["note"]) == {"a refund, please", "Refund!", "'=refunded", "-1.5", "' @ all"}


def test_decimals_and_names_that_differ_only_in_case(tmp_path):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({name: random.integers(0, 9000, 3000) / 100 for name in ("Age", "age")})
    frame["y"] = random.random(3000) < np.where(frame["age"] > 60, 0.8, 0.1)
    frame.assign(age=[Decimal(f"{each:.2f}") for each in frame["age"]]).to_parquet(
        tmp_path / "a.parquet"
    )
    found = hs.discover(tmp_path, target="y", sample_rows=1000)
    [condition] = found.subgroups[0].conditions
    assert condition.column == "age"
    assert found.subgroups[0].size == (frame["age"] > condition.value).sum()

    where = hs.sql_where(hs.discover(frame, target="y"), [condition], "duckdb")
    counted = duckdb.sql(f"SELECT COUNT(*) FROM '{tmp_path}/a.parquet' {where}").fetchall()
    assert counted == [(found.subgroups[0].size,)]
    with pytest.raises(hs.InputError, match="only in case"):
        hs.sql_where(found, [condition])


def test_the_total_below_each_large_csv_file_is_no_row(tmp_path):
    random = np.random.default_rng(0)
    for name in ("a", "b"):
        rows = pd.DataFrame(
            {"shop": random.choice([*"xyz"], 9000), "y": random.integers(40, 60, 9000)}
        )
        (tmp_path / f"{name}.csv").write_text(
            f"{rows.to_csv(index=False)}Total,{rows['y'].sum()}\n"
        )
    whole, sampled = (hs.discover(tmp_path, target="y", sample_rows=n) for n in (None, 1000))
    assert sampled.to_json()["rows"] == 18_000
    assert sampled.to_json()["overall"] == pytest.approx(whole.to_json()["overall"])
