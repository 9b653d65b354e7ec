import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hassescope import InputError
from hassescope.reading import load_table

PLAIN = ["0", "1", "7", "007", "1.1", "1.10", "-2.5", "1e3", "1.234", "NA", "?", "inf", ""]


def values(table, name="x"):
    return [None if pd.isna(value) else value for value in table.frame[name].tolist()]


def said(table):
    return " ".join(table.notices)


@pytest.mark.parametrize(
    "cells",
    [
        ["1,234.5", "-8", "0.25"],
        ["1.234,5", "-8", "0,25"],
        ["1\xa0234,5", "−8", "0,25"],
        ["1'234.50", "8-", ".25"],
        ["$1,234.50", "($8.00)", "$0.25"],
        ["1.234,50 €", "-8,00 €", "0,25 €"],
        ["EUR 1234.5", "EUR -8", "EUR 0.25"],
        ["1234.5%", "-8 %", "0.25%"],
        ["1234.5 kg", "-8kg", "0.25 kg"],
        ["1.2345E3", "-8e0", "+2.5e-1"],
        ["１２３４．５", " -8 ", "0.25"],
        ["1 234,50 zł", "-8,00 zł", "0,25 zł"],
        ["1234,5 руб.", "-8 руб.", "0,25 руб."],
        ["kr 1.234,50", "kr -8,00", "kr 0,25"],
        ["Rs. 1,234.50", "Rs. -8", "Rs. 0.25"],
        ["1234.5元", "-8元", "0.25元"],
        ["1234.5ms", "-8ms", "0.25ms"],
        ["1234.5 years", "-8 years", "0.25 year"],
        [" $   1,234.50 ", " $   (8.00)", " $   0.25 "],
    ],
)
def test_spellings_of_numbers(column, cells):
    assert values(column(cells)) == [1234.5, -8, 0.25]


@settings(derandomize=True, deadline=None, max_examples=40)
@given(
    st.lists(st.integers(-(10**11), 10**11), min_size=3, unique=True),
    st.sampled_from([",.", ".,", " ,", "'."]),
    st.sampled_from(["{}", "€{}", "{} %"]),
)
def test_formatted_amounts_read_back(cents, marks, dress):
    spelled = [f"{each / 100:,.2f}".translate(str.maketrans(",.", marks)) for each in cents]
    table = load_table(pd.DataFrame({"x": map(dress.format, spelled)}))
    assert values(table) == [each / 100 for each in cents]


@pytest.mark.parametrize(
    ("cell", "guess", "mark", "other"), [("1,234", 1234, ",", 1.234), ("1.234", 1.234, ",", 1234)]
)
def test_an_ambiguous_number_is_named_and_can_be_settled(column, cell, guess, mark, other):
    cells = [cell, "5", "7"]
    assert values(column(cells))[0] == guess
    assert f"{cell!r}" in said(column(cells)) and "set the decimal mark" in said(column(cells))
    assert values(column(cells, decimal=mark))[0] == other


def test_another_column_settles_an_ambiguous_number(load):
    assert values(load("x;y\n1.234;0,5\n12;1,25\n2.000;3\n")) == [1234, 12, 2000]


def test_the_dash_of_an_accounting_format_is_zero(column):
    assert values(column(["$ 5.00", " $ -   ", "$ 7.50"])) == [5, 0, 7.5]


def test_values_beyond_a_bound_are_the_extremes_and_not_gaps(column):
    table = column(["<0.5", 1, 2.5, 40, 7, "90+"])
    assert values(table) == [0.5, 1, 2.5, 40, 7, 90]
    assert "'<0.5' and '90+' were read as their bounds" in said(table)


def test_many_times_are_numbers_and_a_few_are_categories(column):
    assert values(column([f"{hour}:30" for hour in range(24)]))[8] == 8.5
    assert values(column([f"1:{minute:02}:00 PM" for minute in range(30)]))[15] == 13.25
    assert values(column(["8:30", "9:00", "8:30"])) == ["8:30", "9:00", "8:30"]


def test_zeros_that_pad_a_measure_make_no_code(column):
    assert values(column(["07", "09", "23"], "hour"), "hour") == [7, 9, 23]


def test_a_percentage_among_shares(column):
    assert values(column(["0.5", "25%", "0.1"])) == [0.5, 0.25, 0.1]


@pytest.mark.parametrize(
    "cells",
    [
        ["9th", "10th", "11th"],
        ["5 kg", "6 kg", "7 g", "8 g"],
        ["5 a", "5 b", "6 c"],
        ["0-9", "10-19", "20-29"],
        ["1", "2", "3", "more", "more"],
        ["< 1 year", "1 year", "2 years", "3 years"],
        ["<=50", ">50"],
        ["1.2.3", "1.2.10", "2.0.1"],
        ["01234", "10115", "80331"],
        ["12345678901234567891", "12345678901234567892", "12345678901234567893"],
    ],
)
def test_labels_with_digits_are_not_numbers(column, cells):
    table = column(cells * 2)
    assert (table.columns["x"].kind, values(table)) == ("category", cells * 2)


@pytest.mark.parametrize("name", ["zip", "Postal Code", "storeId"])
def test_numbers_that_are_named_as_codes_are_categories(column, name):
    assert values(column([10115, 80331, 50667] * 2, name), name)[:2] == ["10115", "80331"]


def test_classes_that_are_numbered_are_categories_but_amounts_are_not(column):
    table = column([1, 2, 3] * 2, "Class")
    assert values(table, "Class") == ["1", "2", "3"] * 2
    assert "the numbers are codes" in said(table)
    assert values(column([100, 250, 400] * 2, "target"), "target")[0] == 100


def test_two_measurements_are_numbers(column):
    assert values(column([118.3, 123.9] * 2)) == [118.3, 123.9] * 2


def test_a_ticked_box_is_a_category(column):
    assert values(column([1, "", 1])) == ["1", None, "1"]


def test_zero_and_one_are_categories_however_they_are_spelled(column):
    assert values(column(["0", "1.0", "1", "0.0", ""])) == ["0", "1", "1", "0", None]
    assert values(column(["0", "1", "1"], kinds={"x": "number"})) == [0, 1, 1]


@pytest.mark.parametrize("mark", ["?", "NA", "n/a", "NULL", "-", "#DIV/0!", "None", "about 3"])
def test_a_word_among_numbers_is_missing_with_a_notice(column, mark):
    table = column([1, 2, mark, 4])
    assert values(table) == [1, 2, None, 4]
    assert repr(mark) in said(table)


def test_a_frequent_word_does_not_turn_a_measure_into_text(column):
    table = column([*np.arange(0.5, 30), *["not measured"] * 20])
    assert (table.columns["x"].kind, table.frame["x"].count()) == ("number", 30)


def test_missing_marks_are_set_per_column(load):
    text = "x,y\n-99,999999999\n,4\n1,5\n2,6\n-99.0,7\n3,8\n"
    assert "If 999999999 means" in said(load(text))
    table = load(text, missing={"x": ["-99"], "y": ["999999999"]})
    assert values(table) == [None, None, 1, 2, None, 3]
    assert values(table, "y") == [None, 4, 5, 6, 7, 8]


def test_own_marks_replace_the_usual_ones_among_categories(column):
    cells = ["?", "other", "a", "b"]
    assert values(column(cells)) == [None, "other", "a", "b"]
    assert values(column(cells, missing={"x": ["other"]})) == ["?", None, "a", "b"]


def test_none_na_and_n_stay_categories(column):
    table = column(["None", "NA", "N"] * 2)
    assert values(table) == ["None", "NA", "N"] * 2
    assert "'NA' stays a category" in said(table)


def test_na_is_missing_in_a_file_from_r_but_not_among_region_codes(load):
    table = load("x,sex,region\n1,male,EU\nNA,NA,NA\n3,female,APAC\n4,male,NA\n")
    assert values(table, "sex") == ["male", None, "female", "male"]
    assert values(table, "region") == ["EU", "NA", "APAC", "NA"]


def test_spellings_of_one_category_are_merged_with_a_notice(column):
    table = column(["Yes", "yes ", "YES", "Yes", "no"])
    assert values(table) == ["Yes"] * 4 + ["no"]
    assert "merged into 'Yes'" in said(table)


def test_spellings_of_yes_and_no_are_merged_unless_there_are_other_values(column):
    assert values(column(["Yes", "Y", "Yes", "TRUE", "No", "No", "0"])) == ["Yes"] * 4 + ["No"] * 3
    assert values(column(["N", "no", "S", "N"])) == ["N", "no", "S", "N"]


@pytest.mark.parametrize(
    "cells", [["AA", "Aa", "aa"], ["MW", "mW", "kW"], ["Mb", "MB"], ["a", "A", "b"], ["MWh", "mWh"]]
)
def test_symbols_that_differ_in_case_are_kept_apart_with_a_notice(column, cells):
    table = column(cells * 2)
    assert values(table) == cells * 2
    assert "kept apart" in said(table)


@pytest.mark.parametrize(
    "cells", [["red", "Red", "RED"], ["NY", "ny"], ["M", "m"], ["iPhone", "IPHONE"]]
)
def test_words_that_differ_in_case_are_one(column, cells):
    assert values(column([cells[0], *cells])) == [cells[0]] * (len(cells) + 1)


def test_the_categories_of_a_categorical_are_never_merged():
    assert values(load_table(pd.DataFrame({"x": pd.Categorical(["red", "Red"])}))) == ["red", "Red"]


@pytest.mark.parametrize(
    ("name", "cells"), [("x", ["2.1", "2.9", "2.10", "3.0"]), ("release", ["4.9", "4.10", "4.52"])]
)
def test_versions_are_not_numbers(column, name, cells):
    assert values(column(cells * 2, name), name) == cells * 2


@pytest.mark.parametrize("cells", [["2.5", "2.50", "3.75"], ["2.10", "2.20", "3.15"]])
def test_prices_are_not_versions(column, cells):
    assert values(column(cells)) == [*map(float, cells)]


def test_flags_after_numbers_are_dropped_and_named(column):
    table = column(["1.5 ", "2.5 p", ": c", "4 be", "5*", ":"])
    assert values(table) == [1.5, 2.5, None, 4, 5, None]
    assert "Flags after numbers were dropped: '*', 'be' and 'p'" in said(table)


def test_durations_past_a_day_are_hours(column):
    assert values(column(["6:00:00", "40:15:00", "120:30:00"])) == [6, 40.25, 120.5]


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.sampled_from(PLAIN), min_size=2))
def test_the_short_cut_for_plain_numbers_changes_nothing(cells):
    plain, padded = (pd.DataFrame({"x": [form.format(c) for c in cells]}) for form in ("{}", " {}"))
    quick, slow = load_table(plain), load_table(padded)
    assert (values(quick), quick.columns["x"].kind) == (values(slow), slow.columns["x"].kind)
    assert quick.notices == slow.notices


def test_the_kind_text_keeps_spellings_apart(column):
    assert values(column(["b", "B", "b"], kinds={"x": "text"})) == ["b", "B", "b"]


def test_the_order_of_categories_is_natural_and_can_be_set(column):
    cells = ["size 10", "Size 2", "large", "Size 2"]
    assert column(cells).frame["x"].cat.categories.tolist() == ["large", "Size 2", "size 10"]
    table = column(cells, orders={"x": ["size 2", "unused", "size 10", "large"]})
    assert table.columns["x"].kind == "ordered"
    assert table.frame["x"].cat.codes.tolist() == [1, 0, 2, 0]
    with pytest.raises(InputError, match="lacks 'large'"):
        column(cells, orders={"x": ["Size 2", "size 10"]})


@pytest.mark.parametrize(
    "cells",
    [
        ["2024-01-31", "2024-02-03"],
        ["2024/1/31", "2024/2/3"],
        ["31/01/2024", "03/02/2024"],
        ["1/31/24", "2/3/24"],
        ["31.01.2024", "3.2.2024"],
        ["31 Jan 2024", "3 February 2024"],
        ["Jan 31, 2024", "Feb 3rd, 2024"],
        ["31-Jan-24", "03-Feb-24"],
        ["2024-01-31T00:00:00Z", "2024-02-03T00:00:00+02:00"],
        ["1/31/2024 12:00 AM", "2024-02-03"],
        ["2024年1月31日", "2024年2月3日"],
        ["2024. 1. 31.", "2024. 2. 3."],
        ["31-1-24", "3-2-24"],
        ["31JAN2024:00:00:00", "03FEB2024:00:00:00"],
        ["2024/01/31 12:00:00 AM GMT+1", "2024-02-03  00:00:00,000 EST"],
        ["45322", "45325"],
        ["2024-01-31", "45325"],
        ["31. Januar 2024", "3. Februar 2024"],
        ["mercredi 31 janvier 2024", "3 févr. 2024"],
        ["31 de enero de 2024", "3 de febrero de 2024"],
        ["31-gen-24", "03-feb-24"],
        ["31 stycznia 2024", "3 lutego 2024"],
        ["31 января 2024 г.", "3 февраля 2024 г."],
        ["20240131", "20240203"],
    ],
)
def test_spellings_of_dates(column, cells):
    table = column([*cells, ""], "order date")
    expected = [pd.Timestamp("2024-01-31"), pd.Timestamp("2024-02-03"), None]
    assert values(table, "order date") == expected


@pytest.mark.parametrize("cell", ["2024-02", "2024/02", "02/2024", "Feb-24", "2024年2月"])
def test_a_month_is_its_first_day(column, cell):
    assert values(column([cell, "2024-03-01"]))[0] == pd.Timestamp("2024-02-01")


@pytest.mark.parametrize("cells", [["1/31/55", "1/31/05"], ["31-Jan-55", "31-Jan-05"]])
def test_a_birthday_of_two_digits_is_not_in_the_future(column, cells):
    assert column(cells).frame["x"].dt.year.tolist() == [1955, 2005]
    assert "1940 to 2039" in said(column(cells))


def test_a_month_is_read_in_the_language_of_its_column(column):
    czech, croatian = ["listopad 2024", "leden 2024"], ["listopad 2024", "siječanj 2024"]
    assert [values(column(cells))[0].month for cells in (czech, croatian)] == [11, 10]


def test_one_date_among_amounts_does_not_make_days_of_them(column):
    assert values(column([*range(30_000, 30_010), "2024-01-31"]))[0] == 30_000


def test_times_of_day(column):
    table = column(
        ["1/31/24 12:30 AM", "1/31/24 12:30 PM", "31 Jan 2024, 1:05:09.5pm", "2024-01-31T23:59"]
    )
    clock = table.frame["x"].dt.time.astype(str).tolist()
    assert clock == ["00:30:00", "12:30:00", "13:05:09.500000", "23:59:00"]


def test_an_ambiguous_date_is_named_and_can_be_settled(column):
    cells = ["03/02/2024", "05/06/2024"]
    assert "'03/02/2024' were read as month, day, year. If that is wrong" in said(column(cells))
    assert values(column(cells, day_first=True))[0] == pd.Timestamp("2024-02-03")


def test_an_impossible_date_is_missing_and_named(column):
    table = column(["2024-01-31", "2024-31-01", "2024-02-03"])
    assert values(table)[1] is None
    assert "'2024-31-01'" in said(table)


@pytest.mark.parametrize(
    ("cells", "kind"), [(["a", "b"], "number"), (["a", "b"], "date"), (["2024-01-31"], "number")]
)
def test_an_impossible_kind_is_refused(column, cells, kind):
    with pytest.raises(InputError, match=r"Column 'x' .*cannot be read as"):
        column(cells, kinds={"x": kind})


@pytest.mark.parametrize("odd", ["", "?", "2024-02-30", "2024-02-03T10:00:00Z", "2024-02-03 10:00"])
def test_the_short_cut_for_plain_dates_changes_nothing(odd):
    cells = ["2024-01-31", "2024-01-31T08:30:00.25"] * 15 + [odd]
    plain, padded = (pd.DataFrame({"x": [form.format(c) for c in cells]}) for form in ("{}", " {}"))
    quick, slow = load_table(plain), load_table(padded)
    assert (values(quick), quick.columns, quick.notices) == (
        values(slow),
        slow.columns,
        slow.notices,
    )


def test_lists_are_tags(tmp_path):
    frame = pd.DataFrame({"x": [["b", "a"], [], None, ["c"]] * 2})
    frame.to_parquet(path := tmp_path / "a.parquet")
    for source in (frame, path, pd.read_parquet(path, dtype_backend="pyarrow")):
        assert values(load_table(source))[:4] == ["b|a", "[]", None, "c"]
