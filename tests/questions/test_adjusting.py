"""Effects and slopes where adjusting is hard: many groups, no overlap, three arms, units."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import hassescope as hs
from hassescope.model.conditions import Condition
from hassescope.questions import ask
from hassescope.questions.fitting import CrossFit, beats_chance
from hassescope.reading import load_table


@pytest.fixture
def random():
    return np.random.default_rng(0)


def asked(frame, **options):
    settings = hs.Settings().replace(target="y", **options)
    return ask(load_table(frame, settings), settings)


def findings(frame, **options):
    return [each for each in hs.discover(frame, target="y", **options).subgroups if each.earned]


@pytest.mark.parametrize("field", ["treatment", "slope_on"])
@pytest.mark.parametrize(
    ("label", "unit"), [("c{}".format, ""), (int, ""), ("c{}".format, "clinic")]
)
def test_six_hundred_clinics_that_drive_dose_and_outcome_are_adjusted_for(
    random, field, label, unit
):
    clinic, (x, noise, more) = random.integers(600, size=4000), random.normal(size=(3, 4000))
    level = random.normal(size=600)[clinic]
    dose = level + 0.7 * x + more
    frame = pd.DataFrame({"x": x, "t": dose > 0 if field == "treatment" else dose}).astype(float)
    frame["y"] = level + x + noise
    inner = frame - frame.groupby(clinic).transform("mean")
    fixed_effects = np.linalg.lstsq(inner[["t", "x"]], inner["y"])[0][0]
    error = 1 / np.sqrt((inner["t"] ** 2).sum() * (1 - inner["t"].corr(inner["x"]) ** 2))

    question = asked(frame.assign(clinic=[*map(label, clinic)]), unit=unit, **{field: "t"})[1]
    low, high = question.interval(question.target.all_rows)
    assert question.overall == pytest.approx(fixed_effects, abs=1.5 * error) and low < 0 < high
    assert 0.9 < (high - low) / (3.92 * error) < 1.4
    assert "others of the same clinic" in question.notices[0]


def test_a_treatment_that_whole_units_get_is_compared_between_them(random):
    school = np.repeat(np.arange(100), 20)
    treated, level = school % 2 == 0, random.normal(size=100)[school]
    frame = pd.DataFrame({"school": school, "wealth": random.normal(size=100)[school]})
    frame = frame.assign(t=treated, y=level + 2 * treated + random.normal(size=2000))
    question = asked(frame, treatment="t", unit="school")[1]
    means = frame.groupby("school")["y"].mean()
    assert question.overall == pytest.approx(means[::2].mean() - means[1::2].mean(), abs=0.1)
    assert np.ptp(question.interval(question.target.all_rows)) == pytest.approx(0.8, rel=0.25)


def test_no_row_is_predicted_from_its_own_unit(random):
    person = np.repeat(np.arange(60), 30)
    frame = pd.DataFrame({"person": person, "height": random.normal(size=60)[person]})
    frame["y"] = random.normal(size=60)[person] + 0.1 * random.normal(size=1800)

    def is_foreseen(unit):
        table, question = asked(frame, unit=unit)
        values, target = question.target.values, question.target
        trees = CrossFit(table, ["height"], target, values, lambda *_: None)
        return beats_chance(trees.predict(values, ""), values, target)

    assert (is_foreseen(""), is_foreseen("person")) == (True, False)


@pytest.mark.parametrize("seed", range(3))
def test_a_group_that_is_nearly_all_treated_makes_no_finding(seed):
    random = np.random.default_rng(seed)
    group, (x, noise) = random.random(8000) < 0.08, random.normal(size=(2, 8000))
    treated = random.random(8000) < np.where(group, 0.975, 0.4)
    frame = pd.DataFrame({"group": group, "x": x, "t": treated, "y": 2 * group + x + noise})
    assert not findings(frame, treatment="t")
    question = asked(frame, treatment="t")[1]
    low, high = question.interval(group) or (-1, 1)
    assert low < 0 < high and abs(question.overall) < 0.06
    assert any("barely overlap in" in each for each in question.notices)


def test_an_effect_beside_rows_without_overlap_is_found_without_them(random):
    group, (x, noise) = random.random(4000) < 0.15, random.normal(size=(2, 4000))
    treated = group | (random.random(4000) < expit(0.5 * x))
    y = 2 * group + x + treated * (x > 0) + noise
    [found] = findings(pd.DataFrame({"group": group, "x": x, "t": treated, "y": y}), treatment="t")
    assert {each.column for each in found.conditions} == {"x"}
    assert found.estimate == pytest.approx(1, abs=0.2)


def test_where_the_slopes_column_is_constant_there_is_no_slope(random):
    group, (x, noise, dose) = random.random(3000) < 0.2, random.normal(size=(3, 3000))
    dose = np.where(group, 0, 2 + dose + x)
    frame = pd.DataFrame({"group": group, "x": x, "d": dose, "y": dose * (1 - (x > 0)) + noise})
    assert asked(frame, slope_on="d")[1].estimate(group) is None
    for direction in ("high", "low"):
        found = findings(frame, slope_on="d", direction=direction)
        assert found and all(each.estimate is not None for each in found)


def test_a_trend_that_is_asked_about_makes_no_unit(random):
    days, group = random.integers(700, size=900), random.random(900) < 0.5
    frame = pd.DataFrame({"group": group, "day": pd.to_datetime(days + 19_000, unit="D")})
    frame["y"] = group * days / 200 + random.normal(size=900)
    found = hs.discover(frame, target="y", slope_on="day")
    assert found.problem.question.units == ()
    assert re.search(r">2022-\d\d<", hs.export(found, ".html").decode())


@pytest.mark.parametrize("arms", [("drug", "other", "placebo"), (1, 2, 0)])
def test_of_three_arms_two_are_compared(random, arms):
    arm = np.resize(arms, 900)
    y = np.resize([7.7, 8.8, 0], 900) + 0.1 * random.normal(size=900)
    frame, (first, second, control) = pd.DataFrame({"t": arm, "y": y}), map(str, arms)
    for named, effect, rows in [(None, 7.7, 600), (second, -1.1, 600), ("", 3.3, 900)]:
        table, question = asked(frame, treatment="t", treated=first, control=named)
        assert (question.overall, len(table)) == (pytest.approx(effect, abs=0.1), rows)
    question = asked(frame, treatment="t", treated=first)[1]
    assert question.row_conditions == (Condition("t", "in", (first, control)),)
