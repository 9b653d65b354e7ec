import datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

import hassescope as hs
from hassescope.base.progress import StoppedError
from hassescope.model.scaling import MOST_CATEGORIES, scale
from hassescope.reading import Upload, load_table

MESSY = Upload(
    "messy.csv",
    b"Orders of May\n\nCustomerID;remark;same;price ;paid;flag;zip;size;day;seen;region\n"
    + "".join(
        f"{7 * row + 1};remark no. {row};1;{row},5 €;{['Yes', 'yes', 'no', '?'][row % 4]};"
        f"{row % 2};0{row % 3}123;{'SML'[row % 3]};{row + 1}.05.2024;{'X' * (row % 2)};"
        f"{['NA', 'EU'][row % 2]}\n"
        for row in range(24)
    ).encode(),
)


def left_out(table):
    return [name for name, column in table.columns.items() if column.left_out]


def test_ids_free_text_and_constants_are_left_out_with_a_notice():
    table = load_table(MESSY)
    assert left_out(table) == ["CustomerID", "remark", "same"]
    assert all(f": {name!r}." in " ".join(table.notices) for name in left_out(table))
    assert table.frame["CustomerID"].iloc[1] == 8


def test_a_row_counter_is_left_out_but_a_rising_measure_is_not():
    frame = pd.DataFrame(dict.fromkeys(["record", "x", "year"], range(1990, 2020)))
    assert left_out(load_table(frame)) == ["record"]
    assert left_out(load_table(frame[["year", "record", "x"]])) == []


@pytest.mark.parametrize(("first", "is_counter"), [(0, True), (1, True), (1001, True), (31, False)])
def test_a_sorted_measurement_is_no_row_counter(first, is_counter):
    frame = pd.DataFrame(dict.fromkeys(["load", "a", "b"], range(first, first + 25)))
    assert left_out(load_table(frame)) == ["load"] * is_counter


def test_a_long_table_is_typed_like_a_short_one(load):
    rows = "1.5,a,2024-01-31\nNA,B ,2024-02-01\n3,b ,\n"
    short, long = (load("x,k,day\n" + rows * times) for times in (10, 20_000))
    assert_frame_equal(long.frame.head(30), short.frame)


def test_the_only_column_beside_the_target_may_count_up():
    frame = pd.DataFrame({"experience": range(1, 31), "hired": ["no"] * 12 + ["yes"] * 18})
    assert list(hs.discretize(frame, target="hired")["experience"]) == [12]


@pytest.mark.parametrize("name", ["EmployeeNumber", "customerid", "phone"])
def test_distinct_numbers_that_are_named_as_ids_are_left_out(name):
    frame = pd.DataFrame(dict.fromkeys(["paid", name], range(500, 700, 7)))
    assert left_out(load_table(frame)) == [name]


def test_a_kind_overrules_leaving_out_and_ignore_overrules_both():
    chosen = hs.Settings(kinds={"CustomerID": "number", "remark": "category"}, ignore=("remark",))
    assert left_out(load_table(MESSY, chosen)) == ["remark", "same"]


@pytest.mark.parametrize(
    "override",
    [
        {"ignore": "prize"},
        {"kinds": {"prize": "number"}},
        {"missing": {"prize": ["0"]}},
        {"orders": {"prize": ["a"]}},
    ],
)
def test_an_override_of_an_unknown_column_is_refused(override):
    with pytest.raises(hs.InputError, match=r"no column 'prize'\. Did you mean 'price'"):
        hs.read_table(MESSY, **override)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"ignore": "price", "kinds": {"CustomerID": "number", "flag": "number", "paid": "text"}},
        {"orders": {"size": ["S", "M", "L"]}, "missing": {"paid": [], "price": ["0,5"]}},
        {"kinds": {"same": "category", "flag": "ordered", "seen": "category"}},
    ],
)
def test_typing_a_read_frame_gives_the_same_table(options):
    first = load_table(MESSY, hs.Settings().replace(**options))
    frame = hs.read_table(MESSY, **options)
    for again in (load_table(frame), load_table(hs.read_table(frame))):
        assert_frame_equal(again.frame, first.frame)
        assert (again.columns, again.notices) == (first.columns, first.notices)


def test_a_name_in_another_case_finds_its_column():
    table = load_table(MESSY, hs.Settings(target="PAID", ignore=("price ",)))
    assert (table.column("PAID").header, left_out(table)[-1]) == ("paid", "price ")


def test_a_read_frame_has_the_types_that_pandas_users_expect():
    frame = hs.read_table(MESSY)
    assert [frame[name].dtype.kind for name in ("price", "flag", "day", "seen")] == list("fiMb")
    assert frame["zip"].iloc[0] == "00123"


def test_a_changed_frame_is_typed_by_its_new_values():
    frame = hs.read_table(MESSY).assign(same=np.arange(24) % 5, price=1.0).drop(columns="remark")
    assert left_out(load_table(frame)) == ["CustomerID", "price"]


def test_every_kind_of_pandas_column_and_the_input_is_unchanged():
    days = pd.to_datetime(["2024-01-31", None, "2024-02-03", "2024-02-04"])
    levels = pd.CategoricalDtype(["low", "unused", "high"], ordered=True)
    columns = {
        "nullable": (pd.array([1, None, 3, 4], "Int64"), "number"),
        "single": (np.array([0.1, np.nan, 0.3, 0.4], np.float32), "number"),
        "arrow": (pd.array([0.1, None, 0.3, 0.4], "float64[pyarrow]"), "number"),
        "sparse": (pd.arrays.SparseArray([1, np.nan, 3, 4]), "number"),
        "decimals": ([Decimal("1.5"), None, Decimal(2), Decimal(3)], "number"),
        "mixed": (np.array([1, None, "2.5", 3.5], object), "number"),
        "waits": (days - days[0], "number"),
        "truth": (pd.array([True, None, False, True], "boolean"), "category"),
        "codes": (pd.Categorical([3, None, 1, 2]), "category"),
        "bins": (pd.cut([1, np.nan, 5, 9], 3), "ordered"),
        "levels": (pd.Categorical(["high", None, "low", "low"], dtype=levels), "ordered"),
        "words": (pd.array([" a", None, "b", "a"], "string[python]"), "category"),
        "lists": ([[1], None, [2], [1]], "category"),
        "zoned": (days.tz_localize("Asia/Tokyo"), "date"),
        "periods": (days.to_period("D"), "date"),
        "dates": ([None if pd.isna(day) else day.date() for day in days], "date"),
        "times": ([datetime.time(9), None, datetime.time(10), datetime.time(9)], "category"),
        7: ([1.5, np.nan, 2, np.inf], "number"),
    }
    frame = pd.DataFrame({name: cells for name, (cells, _) in columns.items()})
    frame.index = ["a", "b", "b", "c"]
    before = frame.copy(deep=True)
    table = load_table(frame)
    kinds = {name: column.kind for name, column in table.columns.items()}
    assert kinds == {str(name): kind for name, (_, kind) in columns.items()}
    assert table.frame.isna().eq([False, True, False, False], axis="index").all(axis=None)
    assert table.frame["single"].iloc[0] == 0.1
    assert table.frame["levels"].cat.categories.tolist() == ["low", "high"]
    assert table.frame["zoned"].iloc[0] == table.frame["dates"].iloc[0] == days[0]
    assert table.frame.index.equals(frame.index)
    hs.read_table(frame)
    assert_frame_equal(frame, before)
    assert frame.attrs == {}


def test_thousands_of_categories_do_not_blow_up_the_context():
    frame = pd.DataFrame({"shop": [f" shop {row % 25_000}" for row in range(75_000)]})
    table = load_table(frame)
    assert table.frame["shop"].iloc[25_001] == "shop 1"
    assert scale(table, {}, hs.Settings(), "bins").n_attributes == MOST_CATEGORIES


def test_reading_can_be_stopped():
    def stop(_doing, share):
        if share:
            raise StoppedError

    with pytest.raises(StoppedError):
        load_table(MESSY, progress=stop)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("absent.csv", "No such file"),
        ("absent/*.csv", "no CSV or Parquet file"),
        ([1], "not list"),
        (pd.DataFrame(), "no columns"),
    ],
)
def test_what_is_no_table_is_refused(source, cause):
    with pytest.raises(hs.InputError, match=cause):
        load_table(source)


PIECES = [*',,,;\t\n\n\n\r"" -.:/%$()xXé\0', "1", "23", "000", "e9", "NA", "2024", "Jan", "Total"]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=60).map("".join))
def test_any_text_gives_a_table_or_a_message(text):
    try:
        table = load_table(Upload("fuzz.csv", text.encode()))
    except hs.InputError as error:
        assert "\n" not in str(error)
    else:
        assert table.frame.shape == table.cells.shape
