import numpy as np
import pandas as pd
import pytest

import hassescope as hs
from hassescope.reading.samples import SAMPLES


def shipwreck(rows=600):
    """Nearly all who lived have a boat, and a few of the dead a body's number."""
    random = np.random.default_rng(0)
    sex = random.choice(["female", "male"], rows)
    lived = random.random(rows) < np.where(sex == "female", 0.73, 0.19)
    in_boat = random.random(rows) < np.where(lived, 0.96, 0.01)
    found = ~lived & (random.random(rows) < 0.15)
    columns = {
        "sex": sex,
        "age": random.integers(1, 80, rows),
        "boat": np.where(in_boat, random.choice(list("ABCDEFG"), rows), None),
        "body": np.where(found, random.permutation(rows), np.nan),
        "survived": lived,
    }
    return pd.DataFrame(columns)


def leaking(frame, target):
    return [leak.column for leak in hs.discover(frame, target=target, top=1).problem.leaks]


def test_boat_and_body_get_a_notice_until_they_are_left_out():
    def warned(**options):
        notices = hs.discover(shipwreck(), target="survived", top=1, **options).notices
        return [notice.split()[0] for notice in notices if "gives the target away" in notice]

    assert warned() == ["'boat'", "'body'"]
    assert warned(ignore=["boat", "body"]) == []


def test_a_number_that_orders_a_long_tailed_target():
    random = np.random.default_rng(0)
    price = random.lognormal(0, 3, 500)
    frame = pd.DataFrame({"tax": price * 0.2, "other": random.random(500), "price": price})
    assert leaking(frame, "price") == ["tax"]


def test_many_small_categories_explain_nothing():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"x": pd.Categorical(np.arange(200) % 150), "y": random.random(200) < 0.5})
    assert leaking(frame.assign(z=random.random(200)), "y") == []


@pytest.mark.parametrize("sample", ["chess", "german-credit", "breast-cancer"])
def test_honest_predictors_get_none(sample):
    assert leaking(hs.sample_path(sample), SAMPLES[sample].settings.target) == []


def test_counts_leak_as_the_table_written_out_does():
    counts = shipwreck().drop(columns=["age", "body"]).value_counts(dropna=False).reset_index()
    assert leaking(counts, "survived") == ["boat"]


def test_a_question_s_own_columns_can_be_given_away():
    def leaks(**options):
        found = hs.discover(frame, top=1, **options)
        return {leak.column: leak.outcome for leak in found.problem.leaks}

    random = np.random.default_rng(0)
    frame = shipwreck(1500).drop(columns="body").assign(days=random.exponential(size=1500))
    assert leaks(target="days", treatment="survived") == {"boat": "the treatment"}
    frame["relapse"] = (
        np.where(random.random(1500) < 0.5, 1, random.random(1500) ** 4) * frame["days"]
    )
    assert leaks(target="days", event="survived") == {"boat": "the event", "relapse": "the time"}
    frame = frame[["sex", "survived"]].assign(guess=frame["sex"] == "female")
    frame["right"] = frame["guess"] == frame["survived"]
    assert leaks(target="survived", prediction="guess") == {"right": "the error"}
