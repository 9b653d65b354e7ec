"""Dates, times and periods as people and programs write them."""

import pandas as pd
import pytest

import hassescope as hs
from hassescope.reading import read_alike


def values(table, name="x"):
    return [None if pd.isna(value) else value for value in table.frame[name].tolist()]


@pytest.mark.parametrize(
    "cell",
    [
        "3/25/2024, 2:30:00\u202fPM",
        "Mon Mar 25 2024 14:30:00 GMT+0100 (Central European Standard Time)",
        "2024-03-25 02:30:00 PM US/Pacific",
        "2024-03-25T14:30:00+01:00[Europe/Paris]",
        "2024-03-25 14:30:00 +0000 UTC",
        "2024-03-25 14:30:00 America/Argentina/Buenos_Aires",
        "25-MAR-24 02.30.00.000000 PM",
        "Mon Mar 25 14:30:00 +0000 2024",
        "March 25, 2024 at 2:30 p.m.",
        "20240325T143000Z",
        "25 мар. 2024\u202fг., 14:30",
        "25 березня 2024 р. о 14:30",
        "25. 03. 2024. 14:30:00",
        "25. ožujka 2024. u 14:30",
        "25 de mar. de 2024 14:30",
        "25.3.2024 klo 14.30.00",
        "25.03.2024, 14:30 Uhr",
        "2024. 3. 25. 오후 2:30:00",
        "\u200e3/\u200e25/\u200e2024 \u200e2:30 PM",
    ],
)
def test_moments_as_browsers_and_programs_write_them(column, cell):
    assert values(column([cell, cell])) == [pd.Timestamp("2024-03-25 14:30")] * 2


@pytest.mark.parametrize(
    ("cells", "first_day"),
    [
        (["2020-Q3", "2020 Q3", "2020q3", "Q3 2020", "3Q20", "2020-H2", "2020M07"], "2020-07-01"),
        (["2020 JUL", "2020-M07", "Jul '20", "Q3'20", "2020-T3"], "2020-07-01"),
        (["2020-W01", "2020W1", "KW 1/2020", "2020-W01-1"], "2019-12-30"),
    ],
)
def test_a_period_is_its_first_day(column, cells, first_day):
    assert values(column(cells)) == [pd.Timestamp(first_day)] * len(cells)


@pytest.mark.parametrize("cell", ["Sept 5, 2024", "5.9.2024", "5 Sep 24"])
def test_dates_with_a_day_of_one_digit(column, cell):
    assert values(column([cell])) == [pd.Timestamp("2024-09-05")]


def test_times_with_a_narrow_space(column):
    assert values(column([f"1:{minute:02}\u202fPM" for minute in range(30)]))[15] == 13.25


def test_unix_times_under_a_name_that_says_so(column):
    for cells in ([1711377000, 1711377060], [1711377000000, 1711377060000]):
        assert values(column(cells, "created_at"), "created_at")[0] == pd.Timestamp(
            "2024-03-25 14:30"
        )
        assert values(column(cells)) == cells


def test_years_of_two_digits_stay_together_and_births_are_past(column):
    def years(cells, name):
        return column([f"31/01/{each}" for each in cells], name).frame[name].dt.year.tolist()

    assert years([39, 55, 99], "DOB") == [1939, 1955, 1999]
    assert years([36, 39, 41, 50, 60, 74], "x")[-1] - years([36, 39, 41, 50, 60, 74], "x")[0] == 38
    assert years([20, 26, 30, 39, 41, 50], "x") == [2020, 2026, 2030, 2039, 2041, 2050]


@pytest.mark.parametrize(
    "form",
    ["%m.%Y", "%b/%Y", "%b%Y", "%Y_%m_%d", "%Y%m%d %H:%M", "%Y:%m:%d %H:%M", "%F-%H.%M.%S"],
)
def test_more_ways_to_write_a_month_or_a_moment(column, form):
    days = pd.date_range("2023-08-01", periods=6, freq="MS")
    assert column([*days.strftime(form)]).frame["x"].tolist() == days.tolist()


def test_school_years_are_no_months(column):
    years = [f"{year}/{(year + 1) % 100:02}" for year in range(1990, 2015)]
    assert column(years).frame["x"].dt.year.tolist() == [*range(1990, 2015)]
    assert column(years[15:21] * 2).columns["x"].kind == "ordered"


@pytest.mark.parametrize(
    "periods",
    [
        ["FY2009 Q2", "FY2009 Q4", "FY2010 Q1"],
        ["Q4 FY99", "Q1 FY09", "Q2 FY09", "Q1 FY10"],
        ["FY09Q4", "FY10Q1", "FY10Q2"],
        ["4Q FY2009", "1Q FY2010", "2Q FY2010"],
        ["FY2009-P2", "FY2009-P11", "FY2010-P1"],
        ["Q3 2009/10", "Q1 2010/11", "Q2 2010/11"],
        ["H2 FY'22", "H1 FY'23", "H2 FY'23"],
        ["FY98", "FY99", "FY00"],
        ["2019-20", "2020-21", "2021-22"],
        ["Fall 2020", "Spring 2021", "Fall 2021"],
        [f"FY{year} Q{quarter}" for year in range(2000, 2020) for quarter in range(1, 5)],
    ],
)
def test_fiscal_periods_and_terms_are_ordered(column, periods):
    table = column(periods[::-1])
    assert (table.columns["x"].kind, table.columns["x"].left_out) == ("ordered", None)
    assert table.frame["x"].cat.categories.tolist() == periods


def test_a_later_period_in_a_second_file_has_its_place(column):
    first = column(["FY23 Q2", "FY23 Q3", "FY23 Q4"])
    second = read_alike(pd.DataFrame({"x": ["FY24 Q1", "FY23 Q2"]}), first, hs.Settings(), ["x"])
    assert hs.Condition("x", ">", "FY23 Q3").mask(second).tolist() == [True, False]


@pytest.mark.parametrize("cells", [["F16", "F18", "F35"], ["10-11", "11-12", "12-13"]])
def test_other_labels_are_no_periods(column, cells):
    assert column(cells * 2).columns["x"].kind == "category"
