"""What the default search lists, on tables whose truth is known."""

import numpy as np
import pandas as pd
import pytest

import hassescope as hs
from hassescope.discovery.problem import prepare
from hassescope.model.conditions import select
from hassescope.reading import load_table


def features(random, rows, numbers=4, categories=6):
    columns = {f"x{n}": random.normal(50, 10, rows).round(1) for n in range(numbers)}
    return pd.DataFrame(
        columns | {"place": [f"p{n}" for n in random.integers(categories, size=rows)]}
    )


def columns_of(found):
    return [{each.column for each in rule.conditions} for rule in found.subgroups if rule.earned]


NOISE = {
    "class": (300, 4, 6, lambda random, rows: random.random(rows) < 0.3),
    "rare class": (600, 4, 6, lambda random, rows: random.permutation(rows) < 12),
    "ties": (300, 4, 6, lambda random, rows: random.poisson(0.7, rows)),
    "zeros": (600, 4, 6, lambda random, rows: (np.arange(rows) < 18) * random.lognormal(size=rows)),
    "heavy tails": (300, 4, 6, lambda random, rows: random.standard_cauchy(rows)),
    "few rows": (60, 4, 3, lambda random, rows: random.random(rows) < 0.5),
    "many categories": (1000, 1, 200, lambda random, rows: random.random(rows) < 0.3),
}


@pytest.mark.parametrize("kind", NOISE)
def test_noise_rarely_gets_an_earned_rule(kind):
    rows, numbers, categories, target = NOISE[kind]
    alarms = 0
    for seed in range(40):
        random = np.random.default_rng(seed)
        frame = features(random, rows, numbers, categories).assign(y=target(random, rows))
        alarms += hs.discover(frame, target="y", top=1).subgroups[0].earned
    assert alarms <= 4  # At 5%, more come once in twenty sets of seeds.


def test_nothing_earned_is_the_answer_and_the_best_seen_follows():
    random = np.random.default_rng(1)
    found = hs.discover(features(random, 300).assign(y=random.random(300) < 0.5), target="y")
    assert found.answer.startswith("Nothing stands out from chance")
    [seen] = found.subgroups
    assert (seen.earned, seen.certified, found.front, found.theta) == (False, False, [], 1)
    assert seen.interval[0] < found.problem.question.overall < seen.estimate
    assert "there is no earned rule" in found.verdict


@pytest.mark.parametrize("seed", range(5))
def test_planted_rules_are_listed_and_nothing_else(seed):
    random = np.random.default_rng(seed)
    frame = features(random, 4000)
    first = (frame["x0"] > 50) & frame["place"].isin(["p1", "p4"])
    second = (frame["x1"] > 52) & (frame["x2"] <= 48) & (frame["x3"] > 45)
    found = hs.discover(
        frame.assign(y=random.random(4000) < 0.1 + 0.4 * first + 0.4 * second), target="y"
    )

    assert columns_of(found) == [{"x0", "place"}, {"x1", "x2", "x3"}]
    assert hs.Condition("place", "in", ["p1", "p4"]) in found.subgroups[0].conditions
    assert "ends with the evidence" in found.ending
    assert (found.deeper_limit, "cannot find a better one" in found.verdict) == (None, True)


def test_a_pair_is_found_although_neither_condition_shows_alone():
    random = np.random.default_rng(0)
    frame = features(random, 1500)
    alike = (frame["x0"] > 50) == (frame["x1"] > 50)
    found = hs.discover(frame.assign(y=random.random(1500) < 0.2 + 0.5 * alike), target="y")
    assert columns_of(found) == [{"x0", "x1"}] * 2


def test_a_small_pure_pocket_follows_the_broad_rule():
    random = np.random.default_rng(0)
    frame = features(random, 3000)
    pocket = (frame["place"] == "p2") & (frame["x1"] <= 38)
    y = pocket | (random.random(3000) < 0.05 + 0.3 * (frame["x0"] > 55))
    found = hs.discover(frame.assign(y=y), target="y")
    broad, pure = found.subgroups

    assert columns_of(found) == [{"x0"}, {"place", "x1"}]
    assert pure.estimate > 0.9
    masks = [select(found.problem.table, each.conditions) for each in (broad, pure)]
    assert (broad.added, pure.added) == (broad.size, (masks[1] & ~masks[0]).sum())
    assert pure.covered == pytest.approx(y[masks[0] | masks[1]].sum() / y.sum())
    assert f"{pure.covered:.1%} of the rows with y = true" in found.answer


def test_a_smooth_trend_does_not_fill_the_list_with_its_steps():
    random = np.random.default_rng(0)
    frame = features(random, 3000)
    found = hs.discover(frame.assign(y=frame["x0"] + random.normal(0, 5, 3000)), target="y")
    assert [[c.op for c in each.conditions] for each in found.subgroups] == [[">"]] * 3
    assert all(each.estimate > each.rest for each in found.subgroups)


@pytest.mark.parametrize(("rows", "seed"), [(3000, 0), (3000, 4), (3000, 5), (30_000, 0)])
def test_both_bands_of_one_column_are_listed(rows, seed):
    random = np.random.default_rng(seed)
    frame = features(random, rows).assign(hour=random.integers(24, size=rows))
    is_rush = frame["hour"].isin([7, 8, 9, 16, 17, 18])
    found = hs.discover(frame.assign(y=random.random(rows) < 0.15 + 0.45 * is_rush), target="y")
    assert {"6 < hour ≤ 9", "15 < hour ≤ 18"} <= {each.rule for each in found.subgroups}


def test_an_interval_beside_a_long_set_of_categories_is_finite():
    random = np.random.default_rng(0)
    frame = features(random, 20_000, categories=100)
    y = 5 * frame["place"].isin([f"p{7 * n}" for n in range(8)]) + random.normal(size=20_000)
    found = hs.discover(frame.assign(y=y), target="y", unit="")
    assert len(found.subgroups[0].conditions[0].value) == 8
    assert np.isfinite(found.subgroups[0].interval).all()


def test_a_table_without_a_usable_column_is_said_not_to_be_searched():
    frame = pd.DataFrame({"name": [f"n{n}" for n in range(50)], "y": [True, False] * 25})
    assert hs.discover(frame, target="y").answer.startswith("Nothing was searched")


def test_a_later_rule_gets_its_own_set_of_categories():
    random = np.random.default_rng(0)
    frame = features(random, 6000, categories=8)
    first = frame["place"].isin(["p0", "p1", "p2"]) & (frame["x0"] > 45)
    second = frame["place"].isin(["p5", "p6"]) & (frame["x1"] > 55)
    found = hs.discover(
        frame.assign(y=3 * first + 2 * second + random.normal(size=6000)), target="y"
    )
    assert hs.Condition("place", "in", ("p5", "p6")) in found.subgroups[1].conditions
    for each in (*found.subgroups, *found.front):
        context = found.problem.context
        assert each.intent == context.intent(context.extent(each.generator))
        assert context.mask(each.generator).sum() == each.size


def test_a_later_set_adds_no_low_category_to_high_ones():
    frame = features(np.random.default_rng(0), 4000, categories=8)
    rises = {"p1": 1, "p2": 1, "p5": 0.6, "p6": 0.6}
    frame["y"] = frame["place"].map(rises).fillna(0) * frame["x0"]
    problem = prepare(load_table(frame), hs.Settings(target="y"))
    residuals = frame["place"].map({"p5": 3, "p6": 2, "p0": 1}).fillna(-1).to_numpy(float)
    later = problem.contexts.for_residuals(residuals).attributes
    added = [e for e in later if e not in problem.context.attributes and "place" in e.name]
    assert [each.conditions[0].value for each in added] == [("p5", "p6")]


def test_a_set_is_written_the_shorter_way_and_takes_no_missing_cell():
    frame = pd.DataFrame({"colour": [*"abcdef", None] * 30})
    frame["y"] = frame["colour"].isin([*"abcd"])
    [found] = hs.discover(frame, target="y").subgroups
    assert (found.rule, found.size) == ("colour not in {e, f} (not missing)", 120)
    assert hs.discover(frame, target="y").to_json()["subgroups"][0]["conditions"] == [
        {"column": "colour", "op": "not in", "value": ["e", "f"]}
    ]


def test_the_papers_question_has_no_sets_and_no_test_unless_asked():
    credit = hs.load_sample("german-credit")
    options = {"target": "class", "positive": "bad", "top": 1}
    untested = {"evidence": 1, "group_categories": False, "add_quantiles": True}
    plain = hs.discover(credit, **options, **untested).subgroups[0]
    assert (plain.earned, len(plain.conditions), round(plain.quality, 3)) == (None, 5, 0.059)
    assert (
        hs.discover(credit, **options, textbook=True, memory_limit=50).subgroups[0].earned is None
    )
    tested = hs.discover(credit, **options, textbook=True, memory_limit=50, evidence=0.05)
    assert (tested.subgroups[0].earned, tested.theta > 1) == (True, True)
    assert tested.subgroups[0].rule == hs.discover(credit, **options).subgroups[0].rule


def test_a_category_that_only_reaches_the_overall_rate_stays_out_of_the_set():
    rates = {"a": 60, "b": 60, "c": 30, "d": 20, "e": 20, "f": 20, "g": 20, "h": 20, "i": 15}
    rows = [(name, number % 100 < rate) for name, rate in rates.items() for number in range(400)]
    frame = pd.DataFrame(rows, columns=["place", "y"])
    assert hs.discover(frame, target="y").subgroups[0].rule == "place in {a, b}"
    with_c = select(load_table(frame), [hs.Condition("place", "in", [*"abc"])])
    assert frame["y"][with_c].mean() > frame["y"][frame["place"] == "c"].mean() > frame["y"].mean()


def test_the_interval_allows_for_the_choice_of_a_set_from_many_categories():
    covered = []
    for seed in range(30):
        random = np.random.default_rng(seed)
        rates, places = random.normal(0.3, 0.08, 40), random.integers(40, size=2000)
        frame = pd.DataFrame({"place": [f"p{n}" for n in places]})
        found = hs.discover(frame.assign(y=random.random(2000) < rates[places]), target="y", top=1)
        [best] = found.subgroups
        truth = rates[places][select(found.problem.table, best.conditions)].mean()
        covered += [best.interval[0] <= truth <= best.interval[1]] * best.earned
    assert len(covered) >= 10
    assert np.mean(covered) >= 0.85
