"""What a second file says of a figure that is no longer what it was."""

import numpy as np
import pandas as pd
import pytest

import hassescope as hs


def rates(seed, inside, rows=2000):
    random = np.random.default_rng(seed)
    group, x, draws = random.random(rows) < 0.2, *random.random((2, rows))
    return pd.DataFrame({"group": group, "x": x, "y": draws < np.where(group, inside, 0.1)})


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({}, "fallen from 100% to 4"),
        ({"positive": "false", "direction": "low"}, "risen from 0% to 5"),
    ],
)
def test_a_rule_that_still_beats_the_rest_may_have_fallen(options, words):
    trial = hs.apply_rules(hs.discover(rates(0, 1), target="y", **options), rates(1, 0.42))
    [check] = trial.checks
    assert check.outcome == "holds up, but is weaker" and words in check.fall
    assert "it holds up, but is weaker" in trial.summary


def test_sampling_error_is_no_fall():
    found = hs.discover(rates(0, 0.6), target="y")
    checks = [hs.apply_rules(found, rates(seed, 0.6, 100)).checks[0] for seed in range(1, 41)]
    assert sum(each.level < 0.5 for each in checks) >= 5
    assert sum(each.fall is not None for each in checks) <= 2


def test_a_slight_fall_is_not_worth_a_word_however_sure():
    found = hs.discover(rates(0, 0.6, 100_000), target="y")
    assert hs.apply_rules(found, rates(1, 0.56, 100_000)).checks[0].outcome == "holds up"


def test_edited_rules_are_a_family_of_their_own():
    found, other = hs.discover(rates(0, 0.6), target="y"), rates(1, 0.2, 500)
    mine = [hs.Condition("group", "=", "true"), hs.Condition("x", ">", 0.1)]
    one = hs.apply_rules(found.with_edited(mine), other)
    two = hs.apply_rules(found.with_edited(mine, mine[1:]), other)
    assert two.checks[0] == one.checks[0]
    assert two.checks[1].p_value == pytest.approx(2 * one.checks[1].p_value)
    assert "Of the 2 edited rules" in two.summary
