import numpy as np
import pandas as pd
import pytest
from scipy import stats

import hassescope as hs
from hassescope.base.progress import StoppedError
from hassescope.discovery.evidence import Shuffles, chance
from hassescope.reading import Upload
from hassescope.validation import permutation
from hassescope.validation.p_values import holm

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
    """At a true rate of 5%, more than 6 of 40 would happen once in 300 times."""
    confirmed = 0
    for seed in range(40):
        discovery = hs.discover(noise(seed), target="y", mode=MODES[seed % 4], top=3)
        confirmed += min(p_values(hs.validate(discovery, method, repeats=19)), default=1) <= 0.05
    assert confirmed <= 6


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


def test_holm():
    assert holm([0.01, 0.04, 0.03, 0.005, 0.9]) == pytest.approx([0.04, 0.09, 0.09, 0.025, 0.9])
    assert holm([]) == []


def test_one_positive_row_cannot_be_halved():
    discovery = hs.discover(noise(0).assign(y=np.arange(60) == 0), target="y")
    with pytest.raises(hs.InputError, match="Too few rows"):
        hs.validate(discovery, "holdout")


def test_rules_apply_to_a_file_that_is_spelled_and_ordered_otherwise(found):
    other = planted().iloc[::-1, ::-1]
    other = other.assign(kind=other["kind"].str.upper()).rename(columns=str.upper)
    trial = hs.apply_rules(found, Upload("b.csv", other.to_csv(index=False, sep=";").encode()))
    assert [check.size for check in trial.checks] == [each.size for each in found.subgroups]
    assert trial.to_frame()["quality"].tolist() == pytest.approx(
        [each.quality for each in found.subgroups]
    )


def test_a_second_table_without_the_target_is_only_counted(found):
    trial = hs.apply_rules(found, planted(5).drop(columns="y"))
    assert trial.checks[0].size > 0 and trial.checks[0].p_value is None
    assert "none could be tested" in trial.summary


def test_a_second_table_says_what_was_done_to_it(found):
    other = planted(5).astype(str)
    other.loc[0, "x0"], other.loc[1, "y"] = "?", ""
    trial = hs.apply_rules(found, other)
    assert trial.rows == 399
    assert "'?' was read as missing" in trial.notices[0] and "left out: 1" in trial.notices[-1]


def test_a_second_table_with_one_class_or_one_row(found):
    assert hs.apply_rules(found, planted(5).assign(y=False)).checks[0].p_value == 1
    assert hs.apply_rules(found, planted(5).head(1)).rows == 1


def test_a_second_table_that_lacks_a_column_says_which(found):
    with pytest.raises(hs.InputError, match="'kind'"):
        hs.apply_rules(found, planted(5).drop(columns="kind"))


@pytest.mark.parametrize(("yes", "no"), [("1.0", "0.0"), ("X", ""), ("TRUE", "false")])
def test_rules_on_flags_select_the_same_rows_of_a_second_file(yes, no):
    text = "flag,y\n" + f"{yes},1.0\n{no},0.0\n{yes},0.0\n" * 4
    file = Upload("flags.csv", text.encode())
    (check,) = hs.apply_rules(hs.discover(file, target="y"), file).checks
    assert (check.size, check.level) == (8, 0.5)
