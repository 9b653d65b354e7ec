"""Survival's test, its figures under short follow-up, and a treatment's effect on it."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from statsmodels.duration.survfunc import SurvfuncRight, survdiff

import hassescope as hs
from hassescope.questions import ask
from hassescope.questions.lifetimes import Lifetimes
from hassescope.reading import load_table

ROWS = 1500
GROUP = np.arange(ROWS) % 5 == 0


@pytest.fixture
def random():
    return np.random.default_rng(0)


def followed(lasts, until, **columns):
    return pd.DataFrame({"y": np.minimum(lasts, until), "e": lasts < until, **columns})


def asked(frame, **options):
    settings = hs.Settings().replace(target="y", event="e", **options)
    return ask(load_table(frame, settings), settings)[1]


@pytest.mark.parametrize("decimals", [0, 6])
def test_other_rows_are_tested_by_the_log_rank_test(random, decimals):
    def frame(ratio):
        lasts = random.exponential(20 / np.where(GROUP, ratio, 1)).round(decimals)
        return followed(lasts, random.exponential(40, ROWS).round(decimals), group=GROUP)

    found, other = hs.discover(frame(3), target="y", event="e", direction="low"), frame(1.25)
    [check] = hs.apply_rules(found, other).checks
    assert check.p_value == pytest.approx(survdiff(other["y"], other["e"], GROUP)[1] / 2)


def test_a_group_that_was_hardly_followed_does_not_hold_up(random):
    lasts, brief = random.exponential(100, ROWS), np.arange(ROWS) < 150
    frame = followed(np.where(brief, 99, lasts), np.where(brief, random.uniform(0, 2, ROWS), 60))
    theirs = survdiff(frame["y"], frame["e"], brief)[1] / 2
    assert asked(frame).p_value(brief) == pytest.approx(theirs) and theirs > 0.05


def test_one_event_where_hardly_any_is_expected_is_not_beyond_doubt():
    times = np.r_[0.5, np.arange(200.0)]
    question = asked(pd.DataFrame({"y": times, "e": times < 150}), direction="low")
    assert 0.004 < question.p_value(np.arange(201) == 0) < 0.01  # It came second of 201.


@pytest.mark.parametrize("life", [30, 300], ids=["medians", "shares"])
def test_a_finding_with_a_short_follow_up_has_a_figure(random, life):
    lasts = random.exponential(np.where(GROUP, 8, life))
    frame = followed(lasts, np.where(GROUP, 3, 60), group=GROUP)
    found = hs.discover(frame, target="y", event="e", direction="low")
    [first], question = found.subgroups, found.problem.question
    assert question.figure_name == "survival at 3"
    assert (first.estimate, first.rest) == pytest.approx(
        [(lasts[m] > 3).mean() for m in (GROUP, ~GROUP)]
    )
    assert "survival at 3" in [each.name for each in asked(frame, direction="low").details(GROUP)]
    assert hs.validate(found, "holdout").held_out.checks[0].outcome == "holds up"


def test_those_at_risk_are_rows_whatever_their_weights(random):
    frame = followed(random.exponential(20, ROWS), 50, w=np.where(GROUP, 9, 1.5))
    curves = asked(frame, weight="w").picture(GROUP)
    assert curves.inside.at_risk[0] == curves.at_risk.inside[0] == 300
    assert curves.at_risk.rest == [(frame["y"][~GROUP] >= t).sum() for t in curves.at_risk.times]


def test_copies_of_a_unit_narrow_neither_band_nor_hazard_ratio(random):
    frame = followed(random.exponential(20 / (1 + GROUP)), random.exponential(40, ROWS))
    copied = frame.assign(person=frame.index).loc[frame.index.repeat(4)]

    def widths(question, mask):
        curve = question.picture(mask).inside
        step = curve.times.searchsorted(10)
        return np.ptp(np.log(question.details(mask)[0].interval)), (curve.high - curve.low)[step]

    assert widths(asked(copied, unit="person"), GROUP.repeat(4)) == pytest.approx(
        widths(asked(frame), GROUP), rel=0.1
    )


def test_the_time_lived_is_the_jackknife_of_the_area_under_the_curve(random):
    frame = followed(random.exponential(20, 400), random.exponential(40, 400))

    def area(rows):
        curve = SurvfuncRight(rows["y"], rows["e"])
        return np.diff(np.r_[0, curve.surv_times.clip(max=15), 15]) @ np.r_[1, curve.surv_prob]

    question = asked(frame)
    lived = Lifetimes(question.target, question.events).time_lived(np.ones(400, bool), 15)
    assert lived.mean() == pytest.approx(area(frame))
    jackknife = [400 * area(frame) - 399 * area(frame.drop(row)) for row in range(10)]
    assert lived[:10] == pytest.approx(jackknife, abs=0.1)


def test_a_treatments_effect_on_survival_is_the_time_that_it_gains(random):
    helped, age = random.random(4000) < 0.4, random.normal(size=4000)
    treated, usual = random.random(4000) < expit(age), 20 * np.exp(-0.4 * age)
    lasts = random.exponential(usual * np.where(treated & helped, 3, 1))
    frame = followed(lasts, random.exponential(60, 4000), helped=helped, age=age, t=treated)
    found = hs.discover(frame, target="y", event="e", treatment="t")
    [first], horizon = found.subgroups, found.problem.question.horizon
    without, given = ((m * (1 - np.exp(-horizon / m)))[helped].mean() for m in (usual, 3 * usual))
    assert (frame["y"][~treated] >= horizon).mean() == pytest.approx(0.1, abs=0.005)
    assert first.rule == "helped = true" and abs(first.rest) < 1
    assert first.interval[0] < given - without < first.interval[1]
