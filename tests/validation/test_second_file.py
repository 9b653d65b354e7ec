import numpy as np
import pandas as pd
import pytest

import hassescope as hs
from hassescope.reading import Upload
from planted import QUESTIONS, planted_for

RED = [hs.Condition("kind", "=", "Red")]


def rows(seed, count=400):
    return planted_for("rate", seed, count)[0].assign(id=np.arange(count) + 1_000 * seed)


def csv(frame, **options):
    return Upload("later.csv", frame.to_csv(index=False, **options).encode())


@pytest.fixture(scope="module")
def found():
    return hs.discover(rows(0), target="y", top=1)


@pytest.mark.parametrize("question", QUESTIONS)
def test_each_question_is_asked_of_the_second_file(question):
    (first, options), second = planted_for(question), planted_for(question, 1)[0]
    found = hs.discover(first, top=1, **options)
    [check] = hs.apply_rules(found, csv(second)).checks
    there = hs.discover(second, top=1, **options).with_edited(check.conditions).to_json()["edited"]
    assert (check.size, check.outcome) == (there["size"], "holds up")
    assert [check.level, *check.interval] == pytest.approx([there["estimate"], *there["interval"]])


def test_a_file_that_is_spelled_and_ordered_otherwise(found):
    other = rows(1).iloc[::-1, ::-1]
    other = other.assign(kind=other["kind"].str.upper()).rename(columns=str.upper)
    trial = hs.apply_rules(found, csv(other, sep=";", decimal=","))
    assert trial.checks == hs.apply_rules(found, rows(1)).checks
    assert "The rule was applied to 400 rows of later.csv, and it holds up." in repr(trial)


def test_dates_that_read_both_ways_follow_the_first_file():
    def file(days):
        return csv(pd.DataFrame({"day": days.strftime("%d/%m/%Y"), "y": np.arange(len(days)) % 2}))

    found = hs.discover(file(pd.date_range("2023-01-01", periods=90)), target="y")
    found = found.with_edited([hs.Condition("day", ">", "2023-03-31")])
    april = file(pd.date_range("2023-04-01", periods=10))
    assert hs.apply_rules(found, april).checks[-1].size == 10


@pytest.mark.parametrize(("yes", "no"), [("1.0", "0.0"), ("X", ""), ("TRUE", "false")])
def test_rules_on_flags_select_the_same_rows(yes, no):
    text = "flag,y\n" + f"{yes},1.0\n{no},0.0\n{yes},0.0\n" * 4
    file = Upload("flags.csv", text.encode())
    (check,) = hs.apply_rules(hs.discover(file, target="y"), file).checks
    assert (check.size, check.level) == (8, 0.5)


def test_without_the_target_the_rows_are_only_counted(found):
    trial = hs.apply_rules(found, rows(1).drop(columns="y"))
    assert trial.checks[0].size == hs.apply_rules(found, rows(1)).checks[0].size
    assert "none could be tested. The question needs the column 'y'" in trial.summary


def test_it_says_what_was_done_to_it(found):
    other = rows(1).astype(str)
    other.loc[0, "x"], other.loc[1, "y"] = "?", ""
    trial = hs.apply_rules(found, other)
    assert trial.rows == 399
    assert "'?' was read as missing" in trial.notices[0] and "left out: 1" in trial.notices[-1]


def test_one_class_or_one_row_tests_nothing(found):
    assert "the same in all" in hs.apply_rules(found, rows(1).assign(y="no")).summary
    assert hs.apply_rules(found, rows(1).head(1)).rows == 1


def test_a_column_that_it_lacks_is_named(found):
    with pytest.raises(hs.InputError, match="'kind'"):
        hs.apply_rules(found, rows(1).drop(columns="kind"))


def test_a_mean_that_went_the_wrong_way_does_not_pass_on_its_ranks():
    found = hs.discover(planted_for("mean")[0], target="amount", top=1).with_edited(RED)
    other = planted_for("mean", 1)[0]
    other.loc[other.index[other["kind"].eq("Blue")][:4], "amount"] = 2500  # Too many for slips.
    for check in hs.apply_rules(found, other).checks:
        assert check.level < check.rest and check.outcome == "does not hold up"


def test_a_median_that_went_the_wrong_way_does_not_pass_on_its_ranks():
    found = hs.discover(planted_for("median")[0], **QUESTIONS["median"]).with_edited(RED)
    amounts = [4] * 110 + [9] * 90 + [0] * 90 + [5] * 110
    other = pd.DataFrame({"x": 1, "kind": np.repeat(["Red", "Blue"], 200), "amount": amounts})
    check = hs.apply_rules(found, other).checks[-1]
    assert (check.level, check.rest, check.p_value) == (4, 5, 1)


def test_short_lives_hold_up_against_a_median_that_is_not_reached():
    (first, options), other = planted_for("survival"), planted_for("survival", 1)[0]
    other = other.assign(died=other["died"] & (other["time"] < 3), time=other["time"].clip(upper=3))
    [check] = hs.apply_rules(hs.discover(first, top=1, **options), other).checks
    assert (check.rest, check.outcome) == (None, "holds up")


def test_an_edited_rule_is_tried_beside_the_list_until_it_changes(found):
    edited = found.with_edited(RED)
    tested = edited.with_test(trial := hs.apply_rules(edited, rows(1)))
    assert trial.checks[:1] == hs.apply_rules(found, rows(1)).checks
    assert (trial.checks[1].number, trial.checks[1].size) == (None, sum(rows(1)["kind"] == "Red"))
    assert trial.summary.endswith("the listed one holds up. The edited rule holds up.")
    assert tested.with_edited([hs.Condition("x", ">", 0)]).second_file.checks == trial.checks[:1]


@pytest.mark.parametrize("part", [slice(None), slice(None, None, -1), slice(None, None, 7)])
def test_the_searched_rows_are_no_test(found, part):
    trial = hs.apply_rules(found, csv(again := rows(0).iloc[part]))
    assert trial.repeated == trial.rows == len(again)
    assert trial.checks[0].p_value is None and "among those that were searched" in trial.summary


def test_searched_rows_among_new_ones_are_left_out(found):
    mixed = pd.concat([rows(0).head(150), rows(1)]).sample(frac=1, random_state=0)
    trial = hs.apply_rules(found, mixed)
    assert trial.checks == hs.apply_rules(found, rows(1)).checks
    assert "400 rows, without the 150 that were searched too" in trial.summary


def test_rows_that_are_alike_by_chance_are_not_taken_for_repeated():
    def coarse(seed):
        return rows(seed).drop(columns="id").assign(x=lambda frame: frame["x"].round(1))

    found = hs.discover(coarse(0), target="y", top=1)
    assert [hs.apply_rules(found, coarse(seed)).repeated for seed in range(1, 9)] == [0] * 8
    assert hs.apply_rules(found, coarse(0).sort_values("x")).repeated == 400
    assert hs.apply_rules(found, coarse(0).tail(100)).repeated == 100
    assert hs.apply_rules(found, pd.concat([coarse(0), coarse(1)])).rows == 400


def test_a_renamed_class_is_named_as_the_cause(found):
    trial = hs.apply_rules(found, rows(1).replace({"yes": "churned"}))
    assert "No row here has 'yes' in 'y', but some have 'churned'" in trial.summary
    assert (trial.checks[0].level, trial.checks[0].p_value) == (None, None)


def test_a_class_that_the_first_file_lacks_gets_a_notice():
    first, second = (rows(n).assign(y=lambda f, n=n: (f["y"] == "yes") + n) for n in (0, 1))
    [notice] = hs.apply_rules(hs.discover(first, target="y"), second).notices
    assert "'y' has '2', which the searched table lacks" in notice


@pytest.mark.parametrize(
    ("condition", "options"),
    [
        (hs.Condition("kind", "=", "Red"), {}),
        (hs.Condition("kind", "!=", "Red"), {}),
        (hs.Condition("kind", "in", ["Blue", "Red"]), {}),
        (hs.Condition("kind", ">", "Blue"), {"orders": {"kind": ["Blue", "Red"]}}),
    ],
)
def test_a_renamed_category_is_named_as_the_cause(condition, options):
    found = hs.discover(rows(0), target="y", top=1, **options).with_edited([condition])
    trial = hs.apply_rules(found, rows(1).replace({"Red": "Crimson"}))
    for check in trial.checks:
        assert "'Red' in 'kind', but some have 'Crimson'" in check.obstacle
        assert check.outcome == "cannot be tested"


def test_a_new_category_beside_the_known_ones_is_no_obstacle(found):
    other = rows(1)
    other.loc[:20, "kind"] = "Green"
    assert hs.apply_rules(found, other).checks[0].outcome == "holds up"
