"""`within`, `given` and `only`."""

import io
import json
import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import pytest

import hassescope as hs
from hassescope import Condition
from hassescope.model.conditions import select
from hassescope.reading import Upload
from hassescope.sharing import code
from planted import QUESTIONS, planted_for

RATIO = {"target": "claims", "per": "years"}


def staff(seed, rows=3000, effect=0.0, shape=lambda age: np.sin(age / 6) + (age > 52.3)):
    """Years of service stand in for age. Only the night shift may matter besides."""
    random = np.random.default_rng(seed)
    age, night = random.uniform(20, 65, rows).round(2), random.random(rows) < 0.25
    level = 1.5 * shape(age) + effect * night
    years, life = random.uniform(0.5, 2, rows), random.exponential(np.exp(-level / 2))
    arm, dose = random.random(rows) < 0.5, random.normal(size=rows) * np.where(night, 2, 1)
    columns = {
        "age": age,
        "service": (age - 20 + random.normal(0, 1.5, rows)).round(),
        "born": 2025 - age,
        "shift": np.where(night, "night", "day"),
        "site": random.choice([*"pqr"], rows),
    }
    noise = random.normal(size=rows)
    own = {
        "rate": {"y": random.random(rows) < 1 / (1 + np.exp(2 - level))},
        "mean": {"y": level + noise},
        "median": {"y": np.exp(level + noise)},
        "ratio": {"claims": random.poisson(years * np.exp(level / 2)), "years": years},
        "survival": {"y": life.clip(max=2), "died": life < 2},
        "effect": {"y": level * arm + noise, "arm": arm},
        "slope": {"y": level * dose + noise, "dose": dose},
    }
    return {name: pd.DataFrame(columns | each) for name, each in own.items()}


ASKED = {
    "rate": {"target": "y"},
    "mean": {"target": "y"},
    "median": {"target": "y", "quality": "median-shift"},
    "ratio": RATIO,
    "survival": {"target": "y", "event": "died", "direction": "low"},
    "effect": {"target": "y", "treatment": "arm"},
    "slope": {"target": "y", "slope_on": "dose"},
}


@pytest.mark.parametrize("name", ASKED)
def test_neither_a_given_column_nor_its_stand_ins_make_a_finding(name):
    options = ASKED[name] | {"given": "age", "unit": ()}
    nothing = hs.discover(staff(0)[name], **options)
    assert [each.rule for each in nothing.subgroups if each.earned] == []
    planted = hs.discover(staff(1, effect=0.8)[name], **options)
    assert planted.subgroups[0].rule == "shift = night"
    assert planted.problem.question.title.endswith(", given age?")


def test_ignoring_a_column_lets_its_stand_ins_in():
    found = hs.discover(staff(0)["mean"], target="y", ignore="age", top=1)
    assert {each.column for each in found.subgroups[0].conditions} <= {"service", "born"}


def test_the_adjusted_figure_is_the_planted_one_and_the_plain_one_stands_beside_it():
    frame = staff(2, 6000, effect=1.0, shape=lambda age: age / 5)["mean"]
    [first] = (found := hs.discover(frame, target="y", given="age")).subgroups
    assert first.estimate - first.rest == pytest.approx(1.0, abs=0.08)
    assert np.ptp(first.interval) < 0.15
    plain = frame["y"][frame["shift"] == "night"].mean()
    details = {each["name"]: each["value"] for each in found.to_json()["subgroups"][0]["details"]}
    assert first.mean == pytest.approx(plain) == details["mean as it is"]
    assert first.estimate == pytest.approx(plain - details["expected from age"] + frame["y"].mean())
    assert found.to_json()["figure"] == "adjusted mean"


def test_two_given_columns_are_allowed_for_together():
    frame = staff(3)["mean"].assign(badge=lambda rows: rows["shift"] + "s")
    frame["y"] += np.where(frame["shift"] == "night", frame["age"] / 10, 0)
    found = hs.discover(frame, target="y", given=["age", "shift"])
    assert not any(each.earned for each in found.subgroups)


def test_a_given_finding_makes_way_for_the_next():
    frame = staff(4, effect=1.0, shape=lambda age: 2.0 * (age > 50))["mean"]
    first = hs.discover(frame, target="y", top=1).subgroups[0]
    for given in (first, [first], [first.conditions], first.rule):
        found = hs.discover(frame, target="y", given=given)
        assert [each.rule for each in found.subgroups] == ["shift = night"]


def test_only_keeps_rules_to_its_columns_and_the_others_still_adjust():
    random = np.random.default_rng(0)
    sick, site = random.random(4000) < 0.5, random.choice([*"pq"], 4000)
    arm = random.random(4000) < np.where(sick, 0.8, 0.2)
    y = 5 * sick + arm * (1 + 2 * sick + (site == "p")) + random.normal(size=4000)
    frame = pd.DataFrame({"sick": sick, "site": site, "arm": arm, "y": y})
    found = hs.discover(frame, target="y", treatment="arm", only="site")
    assert [each.rule for each in found.subgroups] == ["site = p"]
    assert found.subgroups[0].estimate == pytest.approx(3, abs=0.2)
    assert hs.validate(found, "holdout").held_out.checks[0].level == pytest.approx(3, abs=0.3)


def test_only_keeps_words_and_units_out_of_rules_but_counts_the_units():
    random = np.random.default_rng(0)
    shop, angry = np.repeat(np.arange(60), 20), random.random(1200) < 0.3
    notes = [
        f"order {n} was {'awful' if bad else 'just fine'} today" for n, bad in enumerate(angry)
    ]
    x = random.random(1200)
    y = 9 * (shop == 7) + 2 * angry + (x > 0.5)
    frame = pd.DataFrame({"shop": [f"s{n}" for n in shop], "note": notes, "x": x, "y": y})
    for only in ("x", "note", "shop"):
        found = hs.discover(frame, target="y", only=only, unit="shop")
        assert {c.column for each in found.subgroups for c in each.conditions} == {only}
        assert found.units == ["shop"]


def test_within_keeps_the_class_of_all_rows_and_gives_whole_rules():
    frame = hs.load_sample("titanic")
    women = frame[frame["sex"] == "female"]
    frame = frame.assign(survived=frame["survived"].map({"yes": "saved", "no": "lost"}))
    found = hs.discover(frame, target="survived", within=[Condition("sex", "=", "female")])
    alone = hs.discover(women, target="survived")
    assert found.problem.target.positive == "saved"
    assert [each.rule for each in found.subgroups] == [
        f"sex = female and {each.rule}" for each in alone.subgroups
    ]
    assert found.subgroups[0].rest == alone.subgroups[0].rest
    assert found.answer.startswith("Within the 466 rows where sex = female")


def test_a_tighter_cut_takes_the_place_of_the_one_that_is_searched_within():
    frame = staff(0, shape=lambda age: 2.0 * (age > 50))["mean"][["age", "y"]]
    found = hs.discover(frame, target="y", within="age > 30")
    assert found.subgroups[0].rule == "age > 50"
    [edited] = found.with_edited([Condition("age", "<=", 40)]).edited_rules
    assert edited == (Condition("age", ">", 30), Condition("age", "<=", 40))


def test_within_may_cut_codes_that_were_printed_as_ordered():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"grade": random.choice([*"ABCDE"], 900), "x": random.random(900) < 0.5})
    frame["y"] = frame["x"] + random.normal(size=900)
    found = hs.discover(frame, target="y", within="grade > C")
    [first] = found.subgroups
    rows = eval(hs.pandas_expression(found, first.conditions), {"df": frame})
    assert rows.equals(frame[(frame["grade"] > "C") & frame["x"]])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"within": "age > 99"}, "No row has age > 99"),
        ({"within": "y > 0"}, "'y' defines the question"),
        ({"given": "y"}, "'y' defines the question"),
        ({"given": "aeg"}, "Did you mean 'age'"),
        ({"only": "aeg"}, "Did you mean 'age'"),
        ({"only": "age", "given": "age"}, "makes no rules"),
        ({"only": "age", "ignore": "age"}, "makes no rules"),
        ({"given": "twice"}, "nothing of y is left"),
        ({"given": "name"}, "nothing to compare them with"),
        ({"given": "age", "quality": "lift"}, "counts a class"),
    ],
)
def test_a_scope_that_cannot_be_is_refused(options, message):
    frame = staff(0, 200)["mean"].eval("twice = 2 * y").assign(name=[f"n{n}" for n in range(200)])
    with pytest.raises(hs.InputError, match=message):
        hs.discover(frame, target="y", **options)


def scoped(name, seed):
    frame, options = planted_for(name if name in QUESTIONS else "rate", seed, 1200)
    random = np.random.default_rng(seed + 9)
    frame = frame.assign(
        zone=random.choice(["in", "in", "in", "out", None], 1200), z=random.normal(size=1200)
    )
    if name == "ratio":
        years = random.uniform(1, 2, 1200)
        frame = frame.assign(
            years=years, claims=random.poisson(3 * years * (frame.pop("y") == "yes"))
        )
        options = RATIO
    if name == "units":
        frame["who"] = [f"v{seed}-{each}" for each in random.integers(400, size=1200)]
        options = options | {"unit": "who"}
    return frame, options | {"within": "zone = in", "given": "z", "only": ["x", "kind"]}


@pytest.mark.parametrize("name", [*(n for n in QUESTIONS if n != "change"), "ratio", "units"])
def test_all_three_go_through_every_test_and_export(name):
    frame, options = scoped(name, 0)
    found = hs.discover(frame, top=1, max_conditions=2, **options)
    [first] = found.subgroups
    assert first.conditions[0].column == "zone"
    assert first.earned and {each.column for each in first.conditions} == {"zone", "x", "kind"}
    assert first.interval[0] <= first.estimate <= first.interval[1]
    found = hs.validate(found, repeats=19)
    found = found.with_test(hs.validate(found, "holdout").held_out)
    found = found.with_test(hs.apply_rules(found, scoped(name, 1)[0]))
    assert found.subgroups[0].p_value == 0.05
    assert found.held_out.checks[0].holds and found.second_file.checks[0].holds

    again = hs.open_analysis(Upload("a.hassescope", hs.export(found, ".hassescope"))).discovery
    assert json.loads(hs.export(again, ".json")) == json.loads(hs.export(found, ".json"))
    assert hs.export(again, ".html") == hs.export(found, ".html")
    assert pd.read_csv(io.BytesIO(hs.export(found, ".csv")))["rule"][0] == first.rule

    table = found.problem.table
    rows = table.frame.index[select(table, first.conditions)].tolist()
    assert np.flatnonzero(found.members(frame[["zone", "x", "kind"]])[first.rule]).tolist() == rows
    for each in (found, again):
        expression = hs.pandas_expression(each, first.conditions)
        assert eval(expression, {"df": frame, "pd": pd}).index.tolist() == rows
    with closing(sqlite3.connect(":memory:")) as database:
        frame.to_sql("t", database, index_label="place")
        query = f"SELECT place FROM t {hs.sql_where(found, first.conditions[1:], 'sqlite')}"
        assert sorted(place for (place,) in database.execute(query)) == rows


def test_the_shown_code_asks_the_same():
    frame, options = scoped("mean", 0)
    found = hs.discover(frame, **options)
    names = {"frame": frame}
    exec(code.python_code(found), names)
    assert names["result"].subgroups == found.subgroups


def test_counts_are_allowed_for_as_the_rows_written_out():
    frame = staff(5, 600, effect=1.0)["mean"].assign(times=np.resize([1, 2, 3], 600))
    written = frame.loc[frame.index.repeat(frame["times"])].drop(columns="times")
    options = {"target": "y", "given": "age", "unit": (), "top": 1}
    [counted], [plain] = (
        hs.discover(frame, count="times", **options).subgroups,
        hs.discover(written, **options).subgroups,
    )
    assert (counted.rule, counted.estimate) == (plain.rule, pytest.approx(plain.estimate))
