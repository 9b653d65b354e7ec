"""One huge value of the target, which would hide every difference of means."""

import sqlite3

import numpy as np
import pandas as pd
import pytest

import hassescope as hs


def amounts(*slips):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"shop": random.choice([*"abc"], 600), "treated": np.arange(600) % 2})
    lift = 12 * (frame["shop"] == "a") * frame["treated"]
    frame["y"] = (random.normal(50, 5, 600) + lift).round(1)
    frame.loc[: len(slips) - 1, "y"] = slips
    return frame


@pytest.mark.parametrize("slips", [[1e6], [1e6, -5e4, 5000]])
@pytest.mark.parametrize("options", [{}, {"treatment": "treated"}])
def test_the_result_is_that_of_the_other_rows(slips, options):
    frame = amounts(*slips)
    found, clean = (
        hs.discover(e, target="y", top=1, **options) for e in (frame, frame[len(slips) :])
    )
    best, true = found.subgroups[0], clean.subgroups[0]
    assert best.earned and (best.rule, best.estimate) == (true.rule, true.estimate)
    assert any(f"are left out: {len(slips)}. Such a value" in each for each in found.notices)


def test_they_can_be_kept_and_a_range_can_be_given():
    frame = amounts(1e6)
    assert hs.discover(frame, target="y", target_range="all").problem.rows == 600
    ranged = hs.discover(frame, target="y", target_range="45..60")
    assert ranged.problem.rows == frame["y"].between(45, 60, "right").sum()
    for wrong in ({"target_range": "9"}, {"target_range": "..9", "quality": "median-shift"}):
        with pytest.raises(hs.InputError, match="target_range"):
            hs.discover(frame, target="y", **wrong)


def test_neither_a_group_nor_a_heavy_tail_nor_rare_amounts_are_slips():
    frame = amounts()
    for y in (
        amounts(*[1e6] * 8)["y"],
        np.exp((frame["y"] - 50) / 4),
        np.where(frame.index < 3, frame["y"], 0),
    ):
        assert hs.discover(frame.assign(y=y), target="y", top=1).problem.rows == 600


def test_sql_and_a_second_file_leave_them_out_by_the_range():
    frame = amounts(1234567)
    frame.loc[0, ["shop", "treated"]] = "a", 1
    found = hs.discover(frame, target="y", top=1)
    where = hs.sql_where(found, found.subgroups[0], dialect="sqlite")
    frame.to_sql("t", database := sqlite3.connect(":memory:"))
    [size] = database.execute(f"SELECT count(*) FROM t {where}").fetchone()
    database.close()
    assert size == found.subgroups[0].size and "1234567" not in where
    assert hs.apply_rules(found, frame.assign(y=frame["y"] + 0.01)).rows == 599
