"""Findings, intervals and tests when rows repeat. benchmarks/units.py has the exact rates."""

from functools import partial

import numpy as np
import pandas as pd
import pytest

import hassescope as hs
from hassescope.questions import halves, shuffled
from questions.units.repeating import copies, days, visits

NOISE = {
    "customers": visits,
    "unequal, without an ID": partial(visits, each=None, name=None),
    "a rare class": lambda seed: visits(seed).assign(y=lambda rows: rows["y"] > 2.8),
    "heavy tails": lambda seed: visits(seed).assign(y=lambda rows: np.exp(rows["y"])),
    "copies": copies,
    "spells": days,
    "two months": partial(days, count=60, each=8, spread=0.5),
}


def rules(frame, **options):
    return [
        each.rule for each in hs.discover(frame, target="y", **options).subgroups if each.earned
    ]


@pytest.mark.parametrize("kind", NOISE)
def test_noise_that_fools_a_count_of_rows_rarely_gets_a_finding(kind):
    tables = [NOISE[kind](seed) for seed in range(12)]
    assert sum(bool(rules(each, top=1, unit="")) for each in tables[:6]) >= 2
    assert sum(bool(rules(each, top=1)) for each in tables) <= 1


def test_a_rule_across_a_customers_and_a_visits_column_is_found():
    [found] = rules(visits(count=300, rise=1.5))
    assert set(found.split(" and ")) == {"plan = pro", "channel = app"}


@pytest.mark.parametrize(
    "frame", [visits(count=12, each=150, name="shop"), days(count=21, each=90, memory=0)]
)
def test_few_units_hide_no_rule_on_a_column_that_varies_within_them(frame):
    found = hs.discover(frame.assign(y=frame["y"] + 0.5 * (frame["channel"] == "app")), target="y")
    assert found.units
    assert [each.rule for each in found.subgroups] == ["channel = app"]


def test_a_striking_group_of_few_units_is_mentioned_and_not_listed():
    found = hs.discover(visits(count=12, each=150, name="shop"), target="y")
    assert found.answer.startswith("Nothing stands out")
    assert any("is striking" in each and "shops. So few" in each for each in found.notices)


def test_one_unit_is_named_only_if_it_stands_out_among_the_units():
    frame = visits(count=300, each=20, spread=0.3)
    assert rules(frame) == []
    assert rules(frame.assign(y=frame["y"] + 6 * (frame["customer_id"] == 17))) == [
        "customer_id = 17"
    ]


def test_a_lasting_shift_is_a_finding_and_a_bad_week_is_none():
    frame = days()
    [shift] = rules(frame.assign(y=frame["y"] + 2.5 * (frame["date"] > "2024-03-01")))
    assert shift.startswith("date > 2024-0")
    week = frame["date"].between("2024-03-01", "2024-03-07")
    assert rules(frame.assign(y=frame["y"] + 1.5 * week)) == []


def test_in_two_months_a_sharp_shift_is_a_finding_and_a_wave_is_none():
    frame = days(count=60, each=20, spread=0)
    day = frame["date"].rank(method="dense")
    [shift] = rules(frame.assign(y=frame["y"] + (day > 35)))
    assert shift.startswith("date > 2023-02-0")
    wave = hs.discover(frame.assign(y=frame["y"] + np.sin(day / 7)), target="y", ignore="stock")
    assert wave.answer.startswith("Nothing stands out")
    assert any("is striking" in each for each in wave.notices)


def test_a_trend_is_told_by_the_date_and_not_by_a_slow_column():
    for seed in range(5):
        frame = days(seed, spread=0.2)
        found = rules(frame.assign(y=frame["y"] + np.linspace(0, 2, len(frame))))
        assert found and not any("stock" in each for each in found)


def test_an_interval_is_as_wide_as_that_of_the_units_means():
    frame = visits()
    question = hs.discover(frame, target="y").problem.question
    is_pro = (frame["plan"] == "pro").to_numpy()
    means = frame[is_pro].groupby("customer_id")["y"].mean()
    assert np.ptp(question.interval(is_pro)) == pytest.approx(4 * means.sem(), rel=0.06)


def test_halves_keep_units_whole_and_hold_out_the_later_days():
    random = np.random.default_rng(0)
    for frame, column in ((visits(each=None), "customer_id"), (days(), "date")):
        problem = hs.discover(frame, target="y").problem
        searched, held = (
            t.frame[column] for t, _ in halves(problem.table, problem.question, random)
        )
        assert not {*searched} & {*held}
        assert len(held) == pytest.approx(len(searched), rel=0.25)
    assert searched.max() < held.min()


def test_a_shuffle_swaps_whole_units():
    frame = visits()
    problem = hs.discover(frame, target="y").problem
    _, dealt = shuffled(problem.table, problem.question, np.random.default_rng(0))
    before, after = (
        pd.Series(y).groupby(frame["customer_id"]).mean() for y in (frame["y"], dealt.target.values)
    )
    assert sorted(after) == pytest.approx(sorted(before))
    assert abs(before.corr(after)) < 0.25


@pytest.mark.parametrize("method", ["permutation", "holdout"])
def test_tests_do_not_confirm_a_rule_of_a_few_customers(method):
    confirmed = 0
    for seed in range(6):
        found = hs.discover(visits(seed, 40, 30), target="y", evidence=1, max_conditions=2, top=1)
        confirmed += hs.validate(found, method, repeats=19).subgroups[0].p_value <= 0.05
    assert confirmed <= 1


def test_a_second_file_of_the_same_customers_tests_only_what_varies_within_them():
    frame = visits(count=200, each=16)
    frame["y"] += 1.5 * (frame["plan"] == "pro") + 0.6 * (frame["channel"] == "app")
    found = hs.discover(frame[:1600], target="y", max_conditions=1)
    plan, channel = hs.apply_rules(found, frame[1600:]).checks
    assert (plan.outcome, channel.outcome) == ("cannot be tested", "holds up")
    assert "same customers" in plan.obstacle

    new = visits(1, count=400, first=1000)
    new["y"] += 1.5 * (new["plan"] == "pro")
    trial = hs.apply_rules(found, pd.concat([frame[1600:], new]))
    assert (trial.rows, trial.checks[0].outcome) == (3200, "holds up")
