from functools import reduce

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import hassescope as hs
from hassescope.base.progress import StoppedError
from hassescope.discovery.trials import Shuffles, chance, format_p
from hassescope.validation import hold_out, permutation
from hassescope.validation.p_values import holm
from planted import QUESTIONS, planted_for

MODES = ["global", "local", "linear-local", "quantile"]


def noise(seed, rows=60, columns=3):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.random((rows, columns)).round(2)).add_prefix("x")
    return frame.assign(y=random.permutation(np.arange(rows) % 2 == 0))


def planted(seed=0, rows=400):
    frame = noise(seed, rows)
    frame["kind"] = np.random.default_rng(seed + 1).choice(["Red", "Blue"], rows)
    inside = (frame["x0"] > 0.5) & (frame["kind"] == "Red")
    draws = np.random.default_rng(seed + 2).random(rows)
    return frame.assign(y=draws < np.where(inside, 0.85, 0.2), amount=draws + inside)


@pytest.fixture(scope="module")
def found():
    return hs.discover(planted(), target="y", ignore="amount", top=3)


def p_values(discovery):
    return [each.p_value for each in discovery.subgroups]


def test_a_coin_flip_target_could_be_chance():
    discovery = hs.discover(noise(0, 200, 20), target="y", memory_limit=100, top=3)
    assert chance(None, discovery.validation) == "not tested"
    tested = hs.validate(discovery)
    assert {chance(p, tested.validation) for p in p_values(tested)} == {"could be chance"}
    assert len(tested.validation.null) < 99


@pytest.mark.parametrize("method", ["permutation", "holdout"])
@pytest.mark.parametrize(
    "options",
    [
        {"target": "y", "ignore": "amount"},
        {"target": "y", "ignore": "amount", "positive": "false", "direction": "low"},
        {"target": "amount", "ignore": "y", "textbook": True},
    ],
)
def test_a_planted_subgroup_is_found_and_confirmed(method, options):
    tested = hs.validate(hs.discover(planted(), top=3, **options), method, repeats=19)
    assert {"x0", "kind"} <= {each.column for each in tested.subgroups[0].conditions}
    assert tested.subgroups[0].p_value <= 0.05
    assert all(each.p_value for each in (tested.front if tested.shuffles else tested.subgroups))


@pytest.mark.parametrize("method", ["permutation", "holdout"])
def test_noise_is_rarely_confirmed(method):
    """So few tables cannot tell 5% from 10%, as benchmarks/false_alarms.py does. But p-values of
    half their due would mostly fail at the level 0.3, where more than 18 happen once in 70 times.
    """
    least = []
    for seed in range(40):
        options = {"mode": MODES[seed % 4], "top": 2, "evidence": 1, "memory_limit": 25}
        discovery = hs.discover(noise(seed), target="y", **options)
        least.append(min(p_values(hs.validate(discovery, method, repeats=19)), default=1))
    assert sum(p <= 0.05 for p in least) <= 6
    assert sum(p <= 0.3 for p in least) <= 18


def test_the_cuts_are_made_again_for_every_shuffle(found, monkeypatch):
    problems, cut_and_scale = [], permutation.cut_and_scale
    monkeypatch.setattr(
        permutation,
        "cut_and_scale",
        lambda *given: problems.append(cut_and_scale(*given)) or problems[-1],
    )
    hs.validate(found, repeats=19)
    assert len({str(problem.cuts) for problem in problems}) > 10


def test_a_longer_search_than_the_shuffles_had_earns_nothing():
    shuffles = Shuffles(seed=0, repeats=99, observed=0.2, null=(0.25, 0.1, 0.1))
    assert shuffles.p_value(0.9) == shuffles.p_value(0.2) == 2 / 4


def test_p_values_follow_besag_and_clifford_and_count_ties():
    shuffles = Shuffles(seed=0, repeats=99, observed=9, null=(0.3, 0.1) * 12 + (0.5,))
    assert shuffles.p_value(0.1 + 0.2) == 10 / 19
    assert shuffles.p_value(0.4) == 2 / 26
    assert shuffles.p_value(0.6) == 1 / 26


def test_the_seed_decides_and_the_number_of_workers_does_not(monkeypatch):
    found = hs.discover(planted(), target="y", ignore="amount", top=1, evidence=1)
    first = hs.validate(found, repeats=19)
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    assert hs.validate(found, repeats=19).validation == first.validation
    assert hs.validate(found, repeats=19, seed=1).validation.null != first.validation.null
    assert found.validation is None and found.subgroups[0].p_value is None


@pytest.mark.parametrize("method", ["permutation", "holdout"])
def test_a_rule_on_a_hand_set_cut_is_not_tested(method):
    own = {"own_cuts": {"x0": [0.5]}, "locked": ["x0"], "ignore": "amount"}
    tested = hs.validate(hs.discover(planted(), target="y", **own), method, repeats=19)
    for each in tested.subgroups:
        assert (each.p_value is None) == any(c.column == "x0" for c in each.conditions)
    assert chance(tested.subgroups[0].p_value, tested.validation) == "cannot be tested"


def test_it_can_be_stopped(found):
    def stop(_doing, _share):
        raise StoppedError

    with pytest.raises(StoppedError):
        hs.validate(found, progress=stop)


@pytest.mark.parametrize(
    ("options", "message"),
    [({"method": "bootstrap"}, "no test"), ({"repeats": 5}, "19"), ({"seed": -1}, "seed")],
)
def test_bad_options_are_named(found, options, message):
    with pytest.raises(hs.InputError, match=message):
        hs.validate(found, **options)


def test_held_out_p_values_are_fishers_on_the_rows_that_were_not_searched(found):
    half = hs.validate(found, "holdout")
    held = planted().drop(index=half.problem.table.frame.index)
    assert len(held) == half.validation.rows == 200
    raw = []
    for check in half.validation.checks:
        hits = round(check.level * check.size)
        misses = held["y"].sum() - hits
        counts = [[hits, check.size - hits], [misses, 200 - check.size - misses]]
        raw.append(stats.fisher_exact(counts, alternative="greater").pvalue)
    assert [check.p_value for check in half.validation.checks] == pytest.approx(holm(raw))


def test_a_minimum_count_and_the_same_share_hold_out_alike():
    found = [
        hs.discover(planted(), target="y", ignore="amount", top=2, min_size=size)
        for size in (240, 0.6)
    ]
    by_count, by_share = (hs.validate(each, "holdout").subgroups for each in found)
    assert by_count == by_share != []


def test_one_positive_row_cannot_be_halved():
    discovery = hs.discover(noise(0).assign(y=np.arange(60) == 0), target="y")
    with pytest.raises(hs.InputError, match="Too few rows"):
        hs.validate(discovery, "holdout")


def test_only_the_listed_rules_are_tried_and_they_keep_their_numbers():
    half = hs.validate(hs.discover(planted(), target="y", ignore="amount", evidence=1), "holdout")
    assert {each.rule for each in half.front} - {each.rule for each in half.subgroups}
    tried = [(each.number, each.rule, each.searched_level) for each in half.held_out.checks]
    assert tried == [(n, each.rule, each.estimate) for n, each in enumerate(half.subgroups, 1)]
    assert f" {len(tried)} held up" in half.held_out.summary


def test_the_verdict_of_a_half_names_the_minimum_size_that_it_had():
    found = hs.discover(planted(), target="y", ignore="amount", min_size=240, evidence=1)
    assert "at least 120 rows" in hs.validate(found, "holdout").verdict


def test_a_half_is_not_halved_again(found):
    with pytest.raises(hs.InputError, match="held out already"):
        hs.validate(hs.validate(found, "holdout"), "holdout")


@pytest.mark.parametrize("question", QUESTIONS)
def test_each_question_is_shuffled_and_held_out(question):
    frame, options = planted_for(question)
    found = hs.discover(frame, top=1, **options)
    shuffles, half = hs.validate(found, repeats=19).shuffles, hs.validate(found, "holdout")
    assert shuffles.p_value(found.subgroups[0].quality) == 0.05
    assert len(shuffles.with_a_rule) <= 4
    assert half.held_out.checks[0].outcome == "holds up"
    assert half.held_out.rows + half.problem.target.size() == found.problem.target.size()


def test_hundreds_of_millions_of_counted_rows_are_shuffled_and_held_out():
    cells = {"a": list("uuvv") * 2, "b": list("pqpq") * 2, "y": [True] * 4 + [False] * 4}
    counts = np.array([41, 40, 40, 40, 40, 40, 40, 40]) * 1_000_000
    found = hs.discover(pd.DataFrame(cells).assign(n=counts), target="y", top=1)
    assert hs.validate(found, repeats=19).subgroups[0].p_value == 0.05
    [check] = hs.validate(found, "holdout").held_out.checks
    assert check.p_value < 0.001 and check.level != check.searched_level


def test_shuffles_of_the_papers_question_are_not_tested_for_evidence():
    found = hs.discover(planted(), target="y", ignore="amount", textbook=True, top=1)
    assert len(hs.validate(found, repeats=19).shuffles.with_a_rule) == 19


@pytest.mark.parametrize(
    ("observed", "null", "words"),
    [
        (0.2, (0.0, 0.0), "none of them gave a rule at all"),
        (0.2, (0.0, 0.1, 0.3), "Only 2 gave a rule at all, and 1 of them did as well"),
        (0.2, (0.1, 0.1), "2 shuffles of the target, and none of them did as well"),
        (0.0, (0.0, 0.0), "The real target gave it no rule"),
    ],
)
def test_shuffles_in_words(observed, null, words):
    assert words in Shuffles(seed=0, repeats=19, observed=observed, null=null).summary


def test_a_p_value_above_the_level_is_not_rounded_down_to_it():
    assert [*map(format_p, (0.0502, 0.05, 0.01, 1e-4, 1, None))] == [
        *("0.051", "0.05", "0.01", "< 0.001", "1.00", "–")
    ]


def test_all_tests_stand_side_by_side(found):
    tests = (
        hs.validate(found, repeats=19).shuffles,
        hold_out(found),
        hs.apply_rules(found, planted(5)),
    )
    forward, backward = (
        reduce(hs.Discovery.with_test, each, found) for each in (tests, tests[::-1])
    )
    assert (forward.shuffles, forward.held_out, forward.second_file) == tests
    assert forward.to_json() == backward.to_json()
    assert (forward.validation, forward.subgroups[0].p_value) == (tests[0], 0.05)


def test_a_trial_of_other_rules_is_not_taken(found):
    other = hs.discover(planted(), target="amount", ignore=["y", "kind"])
    with pytest.raises(hs.InputError, match="another result"):
        found.with_test(hs.apply_rules(other, planted(5)))
