import numpy as np
import pandas as pd
import pytest

import hassescope as hs
from hassescope import Condition
from hassescope.discovery.alternatives import Rephraser, also_shared
from hassescope.model.conditions import describe, select


@pytest.fixture(scope="module")
def loans():
    random, rows = np.random.default_rng(0), 2000
    step = random.integers(7, size=rows)
    kind, term = np.array([*"pqrstuv"])[step], random.choice([36, 60], rows)
    frame = pd.DataFrame(
        {
            "kind": kind,
            "rate": 5 + 3 * step + random.random(rows).round(2),
            "blurred": step + random.normal(0, 0.3, rows),
            "term": term,
            "plan": np.where(term == 60, "long", "short"),
            "noise": random.normal(size=rows),
            "desk": np.where(step < 2, random.choice(["east", "west"], rows), "main"),
            "y": random.random(rows) < np.where((step > 3) & (term == 60), 0.6, 0.1),
        }
    )
    return hs.discover(frame, target="y", unit=())


def others(found, *rule):
    return {each.rule: each.overlap for each in Rephraser(found.problem).alternatives(rule)}


def test_a_cut_that_the_search_never_made_says_the_same(loans):
    found = others(loans, Condition("kind", "in", ["u", "v"]))
    assert found.pop("rate > 20") == 1
    [(rule, overlap)] = found.items()
    assert rule.startswith("blurred > 4.") and 0.85 < overlap < 1


def test_a_band_and_a_set_say_the_same(loans):
    assert others(loans, Condition("kind", "in", ["r", "s"]))["10 < rate ≤ 15"] == 1
    assert others(loans, Condition("rate", ">", 7))["kind ≠ p"] == 1


def test_one_column_of_a_finding_is_replaced_at_a_time(loans):
    first, table = loans.subgroups[0], loans.problem.table
    assert len(first.conditions) == 2
    assert [each.overlap for each in first.alternatives][:2] == pytest.approx([1, 1], abs=0.01)
    assert any("plan = long" in each.rule for each in first.alternatives)
    for each in first.alternatives:
        ours, theirs = select(table, first.conditions), select(table, each.conditions)
        assert (each.size, each.overlap) == (
            theirs.sum(),
            (ours & theirs).sum() / (ours | theirs).sum(),
        )
    assert loans.to_json()["subgroups"][0]["alternatives"][0]["rule"] == first.alternatives[0].rule
    assert first.alternatives[0].rule in hs.export(loans, ".csv").decode()


def test_a_rule_of_nearly_all_rows_is_not_like_any_other_such_rule(loans):
    assert others(loans, Condition("noise", ">", -2)) == {}


def test_the_rows_share_what_the_intent_says(loans):
    shared = describe(also_shared(loans.problem, [Condition("kind", "=", "v")]))
    assert "desk = main" in shared and "rate >" in shared and "kind" not in shared
    assert shared.count("rate") == 1


def test_an_alternative_names_no_rare_category():
    names = np.repeat([f"secret{n}" for n in range(50)], 6)
    frame = pd.DataFrame({"who": names, "x": np.repeat(np.arange(50.0), 6)}).eval("y = x > 45")
    found = hs.discover(frame, target="y", unit=(), only=["x", "who"], top=1)
    assert others(found, Condition("x", ">", 45)) == {}


def test_members_marks_rows_that_have_no_target(loans):
    rule = loans.subgroups[0].conditions
    assert (
        select(loans.problem.table, rule) == loans.members(loans.problem.table.cells).iloc[:, 0]
    ).all()
    new = pd.DataFrame(
        {
            "kind": ["v", "zz", None, "p"],
            "rate": [23.5, None, None, 5.5],
            "term": [60, 60, None, 60],
        },
        index=[7, 7, "c", "d"],
    ).assign(plan=["long", "long", None, "long"])
    members = loans.members(new)
    assert members.columns.tolist() == [each.rule for each in loans.subgroups]
    assert members.index.equals(new.index) and (members.dtypes == "bool").all()
    assert members.iloc[:, 0].tolist() == [True, False, False, False]
    assert loans.members(new[:1]).iloc[0, 0]
    with pytest.raises(hs.InputError, match="The rules need the column"):
        loans.members(new[["rate"]])
