"""A column that was measured after the treatment, and one that decided it."""

import numpy as np
import pandas as pd
import pytest

import hassescope as hs
from hassescope.questions import ask
from hassescope.reading import load_table


def experiment(by_age):
    """The treatment adds 2 visits, and each of those adds 1 to y."""
    random = np.random.default_rng(0)
    treated, age = random.integers(2, size=1000), random.normal(size=1000)
    visits = 2 * treated + by_age * age + random.normal(size=1000)
    y = visits + random.normal(size=1000)
    return pd.DataFrame({"treated": treated, "age": age, "visits": visits, "y": y})


def asked(frame, **options):
    settings = hs.Settings(target="y", treatment="treated").replace(**options)
    return ask(load_table(frame), settings)


def test_a_column_that_plainly_follows_from_the_treatment_is_left_out():
    table, question = asked(experiment(by_age=1))
    assert question.overall == pytest.approx(2, abs=0.25)
    assert any("'visits' seems to follow from the treatment" in each for each in table.notices)


def test_in_doubt_an_experiment_is_asked_about():
    frame = experiment(by_age=0)
    frame["treated"] = np.where(frame["treated"], "drug", "placebo")
    with pytest.raises(hs.InputError, match=r"in all but 'visits'.*ignore.*given"):
        asked(frame)
    assert asked(frame.drop(columns="visits"))[1].overall == pytest.approx(2, abs=0.25)
    assert asked(frame, given="visits")[1].overall == pytest.approx(0, abs=0.4)


@pytest.mark.parametrize("by_age", [0, 1])
def test_a_column_that_decides_the_arm_is_adjusted_for_and_both_answers_are_given(by_age):
    random = np.random.default_rng(1)
    frame = experiment(by_age)
    frame["treated"] = frame["visits"] - 1 > random.logistic(size=len(frame))
    question = asked(frame)[1]
    assert question.overall == pytest.approx(0, abs=0.3)
    assert "The answer hangs on" in question.notices[0] and "about +" in question.notices[0]


def test_the_order_of_the_columns_changes_no_score():
    frame = experiment(by_age=0).assign(other=np.arange(1000) % 7)
    first, second = (asked(each)[1].scored.values for each in (frame, frame.iloc[:, ::-1]))
    assert (first == second).all()
