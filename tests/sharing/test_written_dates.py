"""Expressions convert dates that are text, so they are right for rows that the file lacks."""

import io

import numpy as np
import pandas as pd
import pytest

import databases
import hassescope as hs
from hassescope.reading import Upload

DAYS = pd.date_range("1951-01-01", "2020-01-01", freq="QS") + pd.to_timedelta(
    np.arange(277) % 70, "D"
)
WAYS = {
    "short years": lambda day: f"{day:%d.%m.%y}",
    "no zeros": lambda day: f"{day.month}/{day.day}/{day.year}",
    "neither": lambda day: f"{day.day}/{day.month}/{day:%y} {day.day % 24}:30",
    "quarters": lambda day: f"{day.year}-Q{day.quarter}",
    "weeks": lambda day: f"{day:%G-W%V}",
}


@pytest.mark.parametrize("way", WAYS)
def test_a_date_is_compared_and_not_listed(way):
    frame = pd.DataFrame({"row": range(len(DAYS)), "day": [*map(WAYS[way], DAYS)]})
    frame["y"] = DAYS.year < 1985
    half = frame[(DAYS.year % 2 == 0) | (DAYS.year == 1985)]
    found = hs.discover(Upload("a.csv", half.to_csv(index=False).encode()), target="y", unit=())
    rule = [hs.Condition("day", "<=", "1985-09-30")]
    wanted = frame["row"][DAYS <= "1985-09-30"].tolist()
    loaded = pd.read_csv(io.StringIO(frame.to_csv(index=False)))
    assert (
        eval(hs.pandas_expression(found, rule), {"pd": pd, "df": loaded})["row"].tolist() == wanted
    )
    for engine in (databases.sqlite, databases.duckdb):
        with engine() as database:
            database.load(loaded)
            assert database.rows(hs.sql_where(found, rule, database.dialect)) == wanted
