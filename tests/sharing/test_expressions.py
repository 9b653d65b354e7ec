"""pandas and four real databases get the user's own file, and must give the counted rows."""

import io
from contextlib import nullcontext
from functools import partial

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import databases
import hassescope as hs
from hassescope.discovery.editing import typical_condition
from hassescope.model.conditions import Condition, select
from hassescope.reading import Upload
from hassescope.sharing.downloads import xlsx_bytes
from hassescope.sharing.in_pandas import pandas_expression
from hassescope.sharing.in_sql import sql_where
from sharing.messy_files import (
    COLUMNS,
    DAYS,
    asked,
    by_pandas,
    csv_file,
    each_condition,
    messy_frame,
    posed,
)


@pytest.fixture(scope="module", params=["pandas", "sqlite", "duckdb", "postgres", "mariadb"])
def assert_exact(request):
    """Check rules against `read()` in pandas, or against `imported` in a database."""

    def check(discovery, rules, read, imported):
        table = discovery.problem.table
        if database:
            database.load(imported)
            lacks_durations = database.dialect == "sqlite" and "wait" in imported
            is_standard = database.dialect != "mysql" and not lacks_durations
        for number, rule in enumerate(rules):
            counted = table.frame["row"][select(table, rule)].astype(int).tolist()
            if database:
                dialect = "standard" if is_standard and number % 4 == 3 else database.dialect
                dialect = database.dialect if rule and rule[0].op == "weekday" else dialect
                where = sql_where(discovery, rule, dialect)
                assert database.rows(where) == counted, where
            else:
                expression = pandas_expression(discovery, rule)
                assert by_pandas(expression, read) == counted, expression

    with getattr(databases, request.param, nullcontext)() as database:
        check.database = database
        yield check


@pytest.fixture(scope="module")
def messy():
    file, read, imported = csv_file(messy_frame())
    return posed(file), read, imported


def test_every_condition_selects_the_counted_rows_of_a_messy_csv(messy, assert_exact):
    assert_exact(messy[0], each_condition(messy[0]), *messy[1:])


def test_no_condition_and_several_leave_out_rows_without_a_target(messy, assert_exact):
    rule = [Condition("region", "missing"), Condition("euros", ">", 0), Condition("bit", "=", "1")]
    assert_exact(messy[0], [[], rule, rule[:2]], *messy[1:])


def test_found_rules_select_as_many_rows_as_their_size_in_standard_sql():
    discovery = hs.discover(hs.load_sample("penguins").reset_index(names="row"), target="sex")
    with databases.sqlite() as database:
        database.load(discovery.problem.table.cells)
        sizes = [
            len(database.rows(sql_where(discovery, s.conditions))) for s in discovery.subgroups
        ]
    assert sizes and sizes == [each.size for each in discovery.subgroups]


@pytest.mark.parametrize(
    "name",
    [
        *("money", "euros", "percent", "marks", "day", "day first", "accounts", "statement"),
        *("views", "ledger", "packed date", "serial date"),
    ],
)
def test_common_spellings_are_compared_and_not_listed(messy, name):
    condition = typical_condition(messy[0].problem.table, name)
    assert " <= " in pandas_expression(messy[0], [condition])
    assert " <" in sql_where(messy[0], [condition]).split("\n")[0]


def test_a_clean_file_gets_plain_expressions():
    file, _, _ = csv_file(
        messy_frame({"age": ["20", "31", "45"], "job": ["a", "b"], "y": ["u", "v"]})
    )
    rule = [Condition("age", "<=", 30.0), Condition("job", "=", "a")]
    plain = 'WHERE "age" <= 30\n  AND "job" = \'a\''
    assert sql_where(posed(file), rule, "postgres") == plain
    assert sql_where(posed(file), rule) == f"{plain}\n/*! For MySQL, choose the dialect mysql */"
    assert sql_where(posed(file), rule, "MariaDB") == "WHERE `age` <= 30\n  AND `job` = 'a'"
    with pytest.raises(hs.InputError, match="Did you mean 'duckdb'"):
        sql_where(posed(file), rule, "duck")
    assert pandas_expression(posed(file), rule[:1]) == "df[df['age'] <= 30]"


def test_own_missing_marks_and_orders_are_honoured(assert_exact):
    columns = {"x": ["-99", "1", "2", "3.5"], "size": ["S", "M", "L", ""], "y": ["u", "v"]}
    file, read, imported = csv_file(messy_frame(columns))
    discovery = posed(file, missing={"x": ["-99"]}, orders={"size": ["S", "M", "L"]})
    assert_exact(discovery, each_condition(discovery), read, imported)


def typed_frame():
    columns = {
        "count": [1, 5, 9, 20],
        "tenths": np.array([0.1, 0.2, 0.3, np.nan], np.float32),
        "flag": [True, False],
        "digits": ["1", "2", "10", "30"],
        "day": DAYS.to_numpy(),
        "mixed": np.array([1, 2.5, 7, "?", "n/a", 9], object),
        "serials": np.array([*DAYS[:5].to_pydatetime(), 45308], object),
        "y": np.array(["u", "v", None], object),
    }
    return messy_frame(columns)


def test_a_frame_with_its_own_types_and_a_repeated_index(assert_exact):
    frame = typed_frame().set_axis([7] * 120)
    frame["nullable"] = frame["count"].astype("Int64").mask(frame["flag"])
    frame["kind"] = frame["count"].astype("category")
    discovery = posed(frame)
    assert_exact(discovery, each_condition(discovery), lambda: frame, frame)


def test_a_workbook(assert_exact):
    data = io.BytesIO()
    typed_frame().drop(columns="tenths").to_excel(data, index=False)

    def read(**options):
        return pd.read_excel(io.BytesIO(data.getvalue()), engine="openpyxl", **options)

    discovery, imported = posed(Upload("book.xlsx", data.getvalue())), read()
    assert_exact(discovery, each_condition(discovery), read, imported)


def test_a_workbooks_durations_are_compared_in_seconds():
    frame = messy_frame({"wait": pd.to_timedelta([2, 30.5, 41], unit="h"), "y": ["u", "v"]})
    discovery, rule = posed(Upload("t.xlsx", xlsx_bytes(frame))), [Condition("wait", "<=", 30.5)]
    assert sql_where(discovery, rule, "mysql") == "WHERE TIME_TO_SEC(`wait`) <= 109800"
    assert pandas_expression(discovery, rule) == "df[df['wait'].dt.total_seconds() <= 109800]"


def test_a_files_empty_lines_are_not_missing_values(assert_exact):
    data = b"x,y,row\n1,u,0\n,v,1\n,,\n3,v,2\n4,u,3\n"
    frame = pd.read_csv(io.BytesIO(data))
    assert_exact(posed(Upload("t.csv", data)), [[Condition("x", "missing")]], lambda: frame, frame)


def test_repeated_and_empty_headers_are_found_by_position():
    data = b"a,a,,,y,row\n" + b"".join(
        b"%d,%d,,%d,%c,%d\n" % (n, 9 - n, n % 3, b"uv"[n % 2], n) for n in range(10)
    )
    discovery = posed(Upload("t.csv", data))
    rule = [Condition("a_2", "<=", 4.0), Condition("column_4", ">", 0.0)]
    found = by_pandas(pandas_expression(discovery, rule), lambda: pd.read_csv(io.BytesIO(data)))
    assert found == [5, 7, 8]


@settings(max_examples=6, deadline=None, derandomize=True)
@given(
    st.lists(
        st.sampled_from(sorted({c for cells in COLUMNS.values() for c in cells[:6]})),
        min_size=1,
        max_size=5,
    )
)
def test_any_mixture_of_cells(assert_exact, cells):
    file, read, _ = csv_file(messy_frame({"x": cells, "y": ["u", "v", ""]}, rows=30))
    discovery = posed(file, header_row=1)
    table = discovery.problem.table
    if "x" in table.columns:
        as_text = {} if table.columns["x"].kind == "number" else {"x": str}
        imported = read(keep_default_na=False, na_values=[""], dtype=as_text)
        assert_exact(discovery, each_condition(discovery, "x"), read, imported)


@pytest.mark.parametrize("kind", ["timestamp[us]", "timestamp[us, tz=UTC]", "date32"])
def test_dates_that_arrow_holds(kind):
    days = pd.Series(DAYS.date if kind == "date32" else DAYS).astype(f"{kind}[pyarrow]")
    frame = pd.DataFrame({"day": days, "y": ["u", "v"] * 20, "row": range(40)})
    expression = pandas_expression(posed(frame), [Condition("day", "<=", "2023-12-26")])
    assert by_pandas(expression, lambda: frame) == [0, 1, 2]


def test_numbers_that_a_database_holds_in_single_precision(assert_exact):
    file, read, imported = csv_file(messy_frame({"x": COLUMNS["tenths"], "y": ["u", "v"]}))
    rules = [[Condition("x", op, cut)] for op in ("<=", ">", "=") for cut in (0.1, 0.3, 0.7)]
    assert_exact(posed(file), rules, read, imported)
    single = imported.astype({"x": "float32"})
    assert_exact(posed(single), rules, lambda: single, single)


@pytest.mark.filterwarnings("ignore:the 'timedelta' type")
def test_durations_and_time_zones(assert_exact):
    hours = pd.date_range("2024-03-29", periods=120, freq="h", tz="Europe/Paris")
    waits = pd.to_timedelta([90, 3600, 100_000, None, 7], unit="s").to_numpy()
    frame = messy_frame({"wait": waits, "y": ["u", "v"]}).assign(at=hours, on=hours.normalize())
    discovery = posed(frame)
    rules = [[Condition("at", "<=", day)] for day in ("2024-03-30", "2024-04-02 05:00")]
    assert_exact(discovery, rules + each_condition(discovery), lambda: frame, frame)
    rule = [typical_condition(discovery.problem.table, "wait")]
    assert " <= " in sql_where(discovery, rule) and " <= " in pandas_expression(discovery, rule)


@pytest.mark.parametrize("labels", [[2020, 2021], [1, 0], [0.5, 2.0], ["7", 3], list(DAYS[:2])])
def test_column_labels_that_are_not_text(labels):
    frame = messy_frame({labels[0]: [1, 5, 9], labels[1]: [2, 30, 400], "y": ["u", "v"]})
    frame.to_excel(data := io.BytesIO(), index=False)
    book = Upload("book.xlsx", data.getvalue())
    for discovery, loaded in (
        (posed(frame), frame),
        (posed(book, header_row=1), pd.read_excel(data, engine="openpyxl")),
    ):
        for name, label in zip(discovery.problem.table.columns, labels, strict=False):
            expression = pandas_expression(discovery, [Condition(name, "<=", 5)])
            assert by_pandas(expression, loaded.copy) == frame["row"][frame[label] <= 5].tolist()


@pytest.mark.parametrize("label", [2022, "2022"])
def test_a_frames_label_is_written_as_it_is(label):
    discovery = posed(messy_frame({label: [1, 5, 9], "y": ["u", "v"]}))
    assert pandas_expression(discovery, [Condition("2022", ">", 5)]) == f"df[df[{label!r}] > 5]"


@pytest.mark.parametrize("kind", ["csv", "xlsx"])
@pytest.mark.parametrize("classes", [["u", "v"], [0, 1, 1, ""]])
def test_rows_that_the_reader_skipped_are_left_out(assert_exact, kind, classes):
    rows = [
        [["a", "b", "", "c"][n % 4], n % 7 + 0.5, classes[n % len(classes)], n] for n in range(40)
    ]
    total = ["Total", sum(row[1] for row in rows), "" if "u" in classes else 20, 780]
    frame = pd.DataFrame([*rows, total], columns=["shop", "sales", "y", "row"])
    file, read, imported = csv_file(frame)
    if kind == "xlsx":
        frame.to_excel(data := io.BytesIO(), index=False)
        file, read = (
            Upload("book.xlsx", data.getvalue()),
            partial(pd.read_excel, data, engine="openpyxl"),
        )
    discovery = posed(file)
    assert len(discovery.problem.table.cells) == 40
    assert_exact(discovery, [[], *each_condition(discovery)], read, imported)


def test_rows_without_a_weight_are_left_out(assert_exact):
    columns = {"x": ["1", "5", "7"], "w": ["1.5", "2", "0", "", "?", "3"], "y": ["u", "v", ""]}
    file, read, imported = csv_file(messy_frame(columns))
    discovery = asked(file, weight="w")
    assert '"row"' not in sql_where(discovery, [])
    assert_exact(discovery, [[Condition("x", ">", 1)]], read, imported)


@pytest.mark.parametrize(
    ("option", "cells", "clause"),
    [
        ("weight", ["1.5", "2", "0"], '"w" <> 0'),
        ("count", ["1", "4", "0", "2"], '"w" <> 0'),
        ("prediction", ["1.5", "2", "", "7"], '"w" IS NOT NULL'),
    ],
)
def test_rows_are_left_out_by_the_question_s_own_column(assert_exact, option, cells, clause):
    frame = messy_frame({"x": ["1", "5", "7"], "w": cells}).assign(y=np.arange(120) + 0.4)
    file, read, imported = csv_file(frame)
    discovery, rule = asked(file, **{option: "w"}), [Condition("x", ">", 1)]
    assert sql_where(discovery, rule, "duckdb") == f'WHERE "x" > 1\n  AND {clause}'
    assert "'y'" not in pandas_expression(discovery, rule)
    assert_exact(discovery, [rule], read, imported)


def test_skipped_rows_are_told_by_a_blank_before_any_cell_is_listed():
    rows = "".join(
        f"c{n // 5},{'ab'[n % 2]},{n}.5\n" + f"Total for c{n // 5},,99\n" * (n % 5 == 4)
        for n in range(20)
    )
    discovery = posed(Upload("t.csv", f"name,k,y\n{rows}".encode()))
    assert (
        sql_where(discovery, [Condition("y", ">", 3)], "duckdb")
        == 'WHERE "y" > 3\n  AND "k" IS NOT NULL'
    )


def test_the_default_sql_is_right_or_fails(assert_exact):
    if database := assert_exact.database:
        file, _, imported = csv_file(
            messy_frame({"x": ["1", "5"], "k": ["a", "b"], "y": ["u", "v"]})
        )
        database.load(imported)
        for rule in ([Condition("x", "<=", 3)], [Condition("k", "!=", "a")], []):
            where = sql_where(discovery := posed(file), rule)
            if database.dialect == "mysql":
                with pytest.raises(Exception, match="choose the dialect mysql"):
                    database.rows(where)
            else:
                assert len(database.rows(where)) == select(discovery.problem.table, rule).sum()


@pytest.mark.parametrize("arms", [["0", "1", "2"], ["none", "mail", "call"]])
def test_other_arms_are_left_out_by_naming_the_two(assert_exact, arms):
    frame = messy_frame({"x": ["1", "5", "7"], "arm": arms}).assign(y=np.arange(120) % 7 + 0.4)
    file, read, imported = csv_file(frame)
    discovery = asked(file, treatment="arm", treated=arms[1], control=arms[0], ignore=["row"])
    assert '"arm" IN (' in sql_where(discovery, []) and '"y" NOT' not in sql_where(discovery, [])
    assert_exact(discovery, [[Condition("x", ">", 1)]], read, imported)
