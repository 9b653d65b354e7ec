"""Both languages are run on the user's own file, and must give exactly the counted rows."""

import io
import re
import sqlite3
from contextlib import closing
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hassescope as hs
from hassescope.discovery.editing import comparisons, typical_condition, with_op
from hassescope.model.conditions import Condition, select
from hassescope.model.target import labelled_rows
from hassescope.reading import Upload, load_table
from hassescope.sharing.in_pandas import pandas_expression
from hassescope.sharing.in_sql import sql_where

DAYS = pd.date_range("2023-12-20", periods=40, freq="3D")
COLUMNS = {
    "plain": [str(n / 4) for n in range(9)],
    "gaps": ["1.5", "", "2", "7", "3"],
    "marks": ["1.5", "?", "2", "NA", "7", "n/a", "3"],
    'it\'s "odd" `x`; --': ["O'Brien", 'say "hi"', "a\\b", "50%_", "=1+1"],
    " padded  name ": [" 1", "2 ", " 3 ", "4"],
    "spellings": ["Yes", "yes ", "YES", "Yes", "no", "", "?", "Yes"],
    "region": ["NA", "EU", "APAC", "None", ""],
    "postcode": ["01234", "1234", "09999", "12345"],
    "flag": ["True", "False"],
    "flag or gap": ["TRUE", "FALSE", ""],
    "bit": ["0", "1", ""],
    "cross": ["X", ""],
    "money": ["$1,200.50", "$30.00", "$999.99", "", "$12,000.00", "?"],
    "euros": ["1.200,50 €", "30,00 €", "999,99 €", "-5,00 €"],
    "percent": ["5%", "12.5%", "99%", "0%"],
    "bounds": ["<0.5", "1", "2.5", "7", "40", "90+"],
    "clock": [f"{hour}:30" for hour in range(24)],
    "birthday": ["31/01/55", "13/02/68", "14/03/99", "15/04/05"],
    "ticked": ["1", ""],
    "accounts": ["(8.00)", "3.00", "(1.50)", "12.00"],
    "day": [*DAYS.strftime("%Y-%m-%d"), "", "?"],
    "day first": [*DAYS.strftime("%d/%m/%Y"), ""],
    "named day": list(DAYS.strftime("%d %b %Y")),
    "moment": list((DAYS + pd.Timedelta("90min")).strftime("%Y-%m-%dT%H:%M:%S")),
    "y": ["yes", "no", "no", "Yes", "", "?", "no"],
}


def messy_frame(columns=COLUMNS, rows=120):
    random = np.random.default_rng(0)
    cells = {name: random.choice(values, rows) for name, values in columns.items()}
    return pd.DataFrame({**cells, "row": range(rows)})


def posed(source, **options):
    """As much of a discovery as an expression needs."""
    table = labelled_rows(load_table(source, hs.Settings().replace(**options)), "y")
    problem = SimpleNamespace(table=table, target=SimpleNamespace(column="y"))
    return SimpleNamespace(problem=problem, validation=None)


def conditions_on(table, name):
    typical = typical_condition(table, name)
    yield from (with_op(table, typical, op) for op in comparisons(table, name))
    if table.columns[name].kind == "category":
        yield from (Condition(name, "=", value) for value in table.frame[name].cat.categories)


def by_pandas(expression, read):
    asked = re.match(r"# Read the file with (.*)\n", expression)
    frame = eval(f"read({asked[1]})", {"read": read}) if asked else read()
    return eval(expression, {"pd": pd, "df": frame})["row"].tolist()


def by_sql(where, frame):
    with closing(sqlite3.connect(":memory:")) as database:
        frame.to_sql("t", database, index=False)
        return [row for (row,) in database.execute(f'SELECT "row" FROM t {where}')]


def assert_exact(discovery, conditions, read, imported):
    table = discovery.problem.table
    counted = table.frame["row"][select(table, conditions)].tolist()
    expression, where = pandas_expression(discovery, conditions), sql_where(discovery, conditions)
    assert by_pandas(expression, read) == counted, expression
    assert by_sql(where, imported) == counted, where


def csv_file(frame):
    """The file, a way to read it, and what a database would import of it."""
    data = frame.to_csv(index=False).encode()

    def read(**options):
        return pd.read_csv(io.BytesIO(data), **options)

    imported = read(keep_default_na=False, na_values=[""], dtype={"postcode": str})
    return Upload("messy.csv", data), read, imported


@pytest.fixture(scope="module")
def messy():
    file, read, imported = csv_file(messy_frame())
    return posed(file), read, imported


@pytest.mark.parametrize("header", list(COLUMNS)[:-1])
def test_every_condition_selects_the_counted_rows_of_a_messy_csv(messy, header):
    discovery, read, imported = messy
    for condition in conditions_on(discovery.problem.table, " ".join(header.split())):
        assert_exact(discovery, [condition], read, imported)


def test_found_rules_select_as_many_rows_as_their_size():
    file, read, imported = csv_file(messy_frame())
    discovery = hs.discover(file, target="y", ignore="row", negations=True, memory_limit=100)
    assert len(discovery.subgroups) > 3
    for each in discovery.subgroups:
        assert len(by_sql(sql_where(discovery, each.conditions), imported)) == each.size
        assert_exact(discovery, each.conditions, read, imported)


def test_no_condition_still_leaves_out_rows_without_a_target(messy):
    assert_exact(messy[0], [], *messy[1:])


@pytest.mark.parametrize("name", ["money", "euros", "percent", "marks", "day", "day first"])
def test_common_spellings_are_compared_and_not_listed(messy, name):
    condition = typical_condition(messy[0].problem.table, name)
    assert " <= " in pandas_expression(messy[0], [condition])
    assert " <" in sql_where(messy[0], [condition]).split("\n")[0]


def test_a_clean_file_gets_plain_expressions():
    file, _, _ = csv_file(
        messy_frame({"age": ["20", "31", "45"], "job": ["a", "b"], "y": ["u", "v"]})
    )
    rule = [Condition("age", "<=", 30.0), Condition("job", "=", "a")]
    assert sql_where(posed(file), rule) == 'WHERE "age" <= 30\n  AND "job" = \'a\''
    assert pandas_expression(posed(file), rule[:1]) == "df[df['age'] <= 30]"


def test_own_missing_marks_and_orders_are_honoured():
    columns = {"x": ["-99", "1", "2", "3.5"], "size": ["S", "M", "L", ""], "y": ["u", "v"]}
    file, read, imported = csv_file(messy_frame(columns))
    discovery = posed(file, missing={"x": ["-99"]}, orders={"size": ["S", "M", "L"]})
    for name in ("x", "size"):
        for condition in conditions_on(discovery.problem.table, name):
            assert_exact(discovery, [condition], read, imported)


def typed_frame():
    columns = {
        "count": [1, 5, 9, 20],
        "tenths": np.array([0.1, 0.2, 0.3, np.nan], np.float32),
        "flag": [True, False],
        "digits": ["1", "2", "10", "30"],
        "day": DAYS.to_numpy(),
        "mixed": np.array([1, 2.5, 7, "?", "n/a", 9], object),
        "y": np.array(["u", "v", None], object),
    }
    return messy_frame(columns)


def test_a_frame_with_its_own_types_and_a_repeated_index():
    frame = typed_frame().set_axis([7] * 120)
    frame["nullable"] = frame["count"].astype("Int64").mask(frame["flag"])
    frame["kind"] = frame["count"].astype("category")
    discovery = posed(frame)
    for name in frame.columns.drop(["y", "row"]):
        for condition in conditions_on(discovery.problem.table, name):
            assert_exact(discovery, [condition], lambda: frame, frame)


def test_a_workbook():
    data = io.BytesIO()
    typed_frame().drop(columns="tenths").to_excel(data, index=False)

    def read(**options):
        return pd.read_excel(io.BytesIO(data.getvalue()), engine="openpyxl", **options)

    discovery, imported = posed(Upload("book.xlsx", data.getvalue())), read()
    for name in imported.columns.drop(["y", "row"]):
        for condition in conditions_on(discovery.problem.table, name):
            assert_exact(discovery, [condition], read, imported)


def test_a_files_empty_lines_are_not_missing_values():
    data = b"x,y,row\n1,u,0\n,v,1\n,,\n3,v,2\n4,u,3\n"
    frame = pd.read_csv(io.BytesIO(data))
    assert_exact(posed(Upload("t.csv", data)), [Condition("x", "missing")], lambda: frame, frame)


def test_repeated_and_empty_headers_are_found_by_position():
    data = b"a,a,,,y,row\n" + b"".join(
        b"%d,%d,,%d,%c,%d\n" % (n, 9 - n, n % 3, b"uv"[n % 2], n) for n in range(10)
    )
    discovery = posed(Upload("t.csv", data))
    rule = [Condition("a_2", "<=", 4.0), Condition("column_4", ">", 0.0)]
    found = by_pandas(pandas_expression(discovery, rule), lambda: pd.read_csv(io.BytesIO(data)))
    assert found == [5, 7, 8]


@settings(max_examples=15, deadline=None, derandomize=True)
@given(
    st.lists(
        st.sampled_from(sorted({c for cells in COLUMNS.values() for c in cells[:6]})),
        min_size=1,
        max_size=5,
    )
)
def test_any_mixture_of_cells(cells):
    file, read, _ = csv_file(messy_frame({"x": cells, "y": ["u", "v", ""]}, rows=30))
    discovery = posed(file, header_row=1)
    table = discovery.problem.table
    if "x" in table.columns:
        as_text = {} if table.columns["x"].kind == "number" else {"x": str}
        imported = read(keep_default_na=False, na_values=[""], dtype=as_text)
        for condition in conditions_on(table, "x"):
            assert_exact(discovery, [condition], read, imported)


@pytest.mark.parametrize("kind", ["timestamp[us]", "timestamp[us, tz=UTC]", "date32"])
def test_dates_that_arrow_holds(kind):
    days = pd.Series(DAYS.date if kind == "date32" else DAYS).astype(f"{kind}[pyarrow]")
    frame = pd.DataFrame({"day": days, "y": ["u", "v"] * 20, "row": range(40)})
    expression = pandas_expression(posed(frame), [Condition("day", "<=", "2023-12-26")])
    assert by_pandas(expression, lambda: frame) == [0, 1, 2]
