"""Marks and codes in and among numbers."""

import json
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import hassescope as hs
from hassescope.reading import load_table, read_alike
from hassescope.reading.types.categories import natural_order
from hassescope_explorer.cli import main


def values(table, name="x"):
    return [None if pd.isna(value) else value for value in table.frame[name].tolist()]


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["863.28 Cr", "62.50", "5.00"], [-863.28, 62.5, 5]),
        (["863.28 dr", "62.50", "5.00"], [-863.28, 62.5, 5]),
        (["2,134.48 CR", "542.41DR", "0.00"], [2134.48, -542.41, 0]),
        (["DR 5.00", "CR 7.25"], [-5, 7.25]),
        (["1.234,50 C", "5,00 D"], [1234.5, -5]),
        (["12,00 S", "7,10 H"], [-12, 7.1]),
        (["'-863.28", "'+5.5", "7"], [-863.28, 5.5, 7]),
        (["'-863.28", "'-5.5", "'-7"], [-863.28, -5.5, -7]),
        (["12.4K", "455", "1.2M"], [12_400, 455, 1_200_000]),
        (["$1.2M", "($300K)", "$2B"], [1_200_000, -300_000, 2e9]),
        (["1.5k", "2.5m", "1bn"], [1500, 2_500_000, 1e9]),
        (["1,2 Mio. €", "800 Tsd. €"], [1_200_000, 800_000]),
        (["863.28 (CR)", "5.00", "6.00"], [-863.28, 5, 6]),
        (["863.28 CR USD", "5.00 USD"], [-863.28, 5]),
        (["5.00 +", "7.00 -"], [5, -7]),
        (["'12.5", "'-7.25", "'30"], [12.5, -7.25, 30]),
        (["$5m", "$7.5m"], [5e6, 7.5e6]),
        (["1.2B", "3.4B"], [1.2e9, 3.4e9]),
        (["1m 23s", "45s", "1d 2h", "PT1H30M", "1 day, 0:01:00"], [83, 45, 93_600, 5400, 86_460]),
        (["300 K", "273.5 K"], [300, 273.5]),
        (["1.169", "730", "2.045"], [1169, 730, 2045]),
        (["1.200", "85", "12.500"], [1200, 85, 12_500]),
        (["1.125", "1", "1.375"], [1.125, 1, 1.375]),
    ],
)
def test_marks_that_change_a_number(column, cells, numbers):
    assert values(column(cells)) == numbers


@pytest.mark.parametrize("cells", [["2A", "2B", "3A"], ["3M", "6M", "12M"], ["1B", "2B", "3"]])
def test_letters_that_name_things_multiply_nothing(column, cells):
    assert values(column(cells * 2)) == cells * 2


@pytest.mark.parametrize("odd", ["863.28 REFUND", "5 lbs", "12..5", "1.2Q"])
def test_a_target_that_lost_figures_is_refused_until_they_are_marked(odd):
    frame = pd.DataFrame({"x": [odd, *map(str, np.arange(40) * 1.5)], "k": ["a", "b"] * 20 + ["a"]})
    with pytest.raises(hs.InputError, match="cannot be read as numbers, and the answer could be"):
        hs.discover(frame, target="x")
    assert len(hs.discover(frame, target="x", missing={"x": [odd]}).problem.table) == 40
    assert len(hs.discover(frame, target="k").problem.table) == 41


@pytest.mark.parametrize("code", ["UNK", "NI", "[Not Available]", "(skipped)", ".a", "Refused"])
def test_codes_among_zeros_and_ones_are_missing(column, code):
    table = column(["0", "1", "1", "0", code] * 4)
    assert values(table)[:5] == ["0", "1", "1", "0", None]
    assert repr(code) in " ".join(table.notices)


def test_bracketed_absence_is_missing_among_categories(column):
    cells = ["LIVING", "[Not Available]", "Not available"]
    assert values(column(cells)) == ["LIVING", None, "Not available"]


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["\u200e-5.00", "\u202a3.25\u202c", "‐4.00"], [-5, 3.25, -4]),
        (
            [*(f"{n}0.000" for n in range(3, 9)), "61.234"],
            [*range(30_000, 90_000, 10_000), 61_234],
        ),
        ([f"{n}.500" for n in range(3, 10)], [n + 0.5 for n in range(3, 10)]),
    ],
)
def test_invisible_marks_and_round_thousands(column, cells, numbers):
    assert column(cells).frame["x"].tolist() == numbers


def test_numbered_labels_are_categories_with_an_order(column):
    labels = ["1. < School", "2. School", "3. College", "10. Doctor"]
    typed = column(labels * 2).columns["x"]
    assert (typed.kind, typed.changes) == ("category", ())
    assert natural_order(sorted(labels)) == tuple(labels)


def test_half_precision_keeps_its_digits():
    frame = pd.DataFrame({"x": np.array([0.1, 0.3, 0.7], np.float16)})
    assert load_table(frame).frame["x"].tolist() == [0.1, 0.3, 0.7]


AGES, GRADES = [*range(18, 90)], [1, 2, 3, 4, 5] * 3


@pytest.mark.parametrize(
    ("name", "numbers", "codes"),
    [
        ("age", AGES, [999, 999]),
        ("age", [*AGES, 99, 99], [997, 999, 999]),
        ("grade", GRADES, [77, 99, 99]),
        ("grade", GRADES, [-9, -9]),
        ("year", [*range(1950, 2020)], [9999, 9999]),
        ("temp", [n / 2 for n in range(-30, 70)], [-999.9, -999.9, 9999, 9999]),
        ("income", [*range(0, 90_000, 1000)], [-99, -99]),
        ("price", [*range(5, 200, 3)], [999_999, 999_999]),
    ],
)
def test_plain_codes_are_missing_unless_the_user_says_otherwise(column, name, numbers, codes):
    table = column([*numbers, *codes], name)
    assert values(table, name) == [*numbers, *[None] * len(codes)]
    assert f"no value' in {len(codes)} rows" in " ".join(table.notices)
    for none in ([], [""]):
        kept = column([*numbers, *codes], name, missing={name: none})
        assert values(kept, name) == [*numbers, *codes]


@pytest.mark.parametrize(
    ("name", "numbers"),
    [
        ("price", [*range(5, 60), 999, 999]),
        ("UnitCost", [*range(5, 60), 9999, 9999]),
        ("amount", [*range(5, 200), -99, -99]),
        ("plan", [9, 29, 49, 999] * 5),
        ("gain", [*range(0, 42_000, 500), 99_999, 99_999]),
        ("pressure", [*range(980, 996), 999, 999]),
        ("balance", [*range(-50, 500, 7), -99, -99]),
        ("age", [*AGES, 99, 99]),
        ("age", [*AGES, 999]),
        ("x", [0, 999] * 5),
    ],
)
def test_numbers_that_only_resemble_codes_stay(column, name, numbers):
    assert values(column(numbers, name), name) == numbers


def test_a_currency_shows_prices(column):
    assert values(column([f"${each}" for each in (*AGES, 999, 999)]))[-1] == 999


@pytest.mark.parametrize(
    ("first", "last"), [([*AGES, 999, 999], None), ([*AGES, 700, 999], 999), ([0, 1, 99] * 3, None)]
)
def test_a_second_file_has_the_codes_of_the_first(column, first, last):
    for cells in ([first[-1]], [*first[:9], first[-1], first[-1]]):
        second = read_alike(pd.DataFrame({"x": cells}), column(first), hs.Settings(), ["x"])
        assert values(second)[-1] == last


def test_expressions_leave_the_codes_out(tmp_path):
    frame = pd.DataFrame({"age": [*AGES, 999, 999] * 3})
    frame.assign(y=frame["age"].between(60, 90)).to_csv(path := tmp_path / "a.csv", index=False)
    found, rule = hs.discover(path, target="y"), [hs.Condition("age", ">", 59)]
    assert len(duckdb.sql(f"FROM '{path}' {hs.sql_where(found, rule)}")) == 90


def test_an_analysis_of_an_earlier_release_keeps_its_codes_as_numbers():
    found, raw, _ = hs.open_analysis(Path(__file__).with_name("codes-in-version-2.hassescope"))
    for table in (found.problem.table, load_table(raw, found.settings)):
        assert values(table, "age")[:6] == [999] * 6
    assert values(load_table(raw), "age")[:6] == [None] * 6


def test_a_code_is_kept_on_the_command_line_and_on_the_data_page(tmp_path, explorer):
    frame = pd.DataFrame({"age": [*AGES, 999, 999], "kind": ["a", "b"] * 37})
    frame.to_csv(path := tmp_path / "a.csv", index=False)
    for more, mean in (([], np.mean(AGES)), (["--missing", "age", ""], frame["age"].mean())):
        printed = CliRunner().invoke(
            main, ["discover", str(path), "--target", "age", "--json", *more]
        )
        assert json.loads(printed.stdout)["overall"] == pytest.approx(mean)
    app = explorer("data", path)
    assert app.multiselect("marks").value == ["999"]
    app.multiselect("marks").set_value([]).run()
    assert app.workspace.table().frame["age"].max() == 999
