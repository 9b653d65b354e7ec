"""Rules on dates, tags, words and grades, and the limits that keep a rule easy to say."""

import numpy as np
import pandas as pd
import pytest

import hassescope as hs
from hassescope.discovery.inspection import condition_distributions, read_rule
from hassescope.model.conditions import select
from hassescope.reading import load_table

ROWS = 6000
GENRES = np.array(["Action", "Comedy", "Drama", "Sci-Fi", "Film Noir"])
WORDS = np.array([f"word{number}" for number in range(300)])


@pytest.fixture(scope="module")
def frame():
    random = np.random.default_rng(0)
    minutes = pd.to_timedelta(random.integers(1100 * 1440, size=ROWS), "min")
    said = np.where(
        random.random(ROWS) < 0.1, random.choice(["Refund!", "a refund"], ROWS), "refunds"
    )
    return pd.DataFrame(
        {
            "sent": pd.Timestamp("2022-01-01") + minutes,
            "genres": ["|".join(GENRES[row]) or None for row in random.random((ROWS, 5)) < 0.4],
            "note": [f"{' '.join(random.choice(WORDS, 5))} {each}" for each in said],
            "merchant": [f"m{n}" for n in random.zipf(1.2, ROWS) % 400],
            "age": random.uniform(18, 80, ROWS).round(1),
        }
    )


def planted(frame, inside, low=0.1, high=0.6, **options):
    y = np.random.default_rng(1).random(len(frame)) < np.where(inside, high, low)
    return hs.discover(frame.assign(y=y), target="y", **options)


PLANTED = {
    "sent from 22:00 to 03:00": lambda f: f["sent"].dt.hour.isin([22, 23, 0, 1, 2]),
    "sent in November to February": lambda f: f["sent"].dt.month.isin([11, 12, 1, 2]),
    "sent on Saturday or Sunday and sent from 00:00 to 06:00": (
        lambda f: (f["sent"].dt.day_of_week > 4) & (f["sent"].dt.hour < 6)
    ),
    "genres contains Film Noir and age > 50": (
        lambda f: f["genres"].str.contains("Noir") & (f["age"] > 50)
    ),
    'note contains the word "refund"': lambda f: ~f["note"].str.endswith("refunds"),
}


@pytest.mark.parametrize("rule", PLANTED)
def test_a_planted_group_is_the_first_rule_everywhere(frame, rule, tmp_path):
    inside = PLANTED[rule](frame).to_numpy()
    found = planted(frame, inside)
    first = found.subgroups[0]
    assert set(first.rule.split(" and ")) == set(rule.split(" and "))
    assert (select(found.problem.table, first.conditions) == inside).all()
    df = frame.assign(y=found.problem.target.values)
    assert (
        len(eval(hs.pandas_expression(found, first.conditions), {"df": df, "pd": pd})) == first.size
    )
    later = df.assign(sent=df["sent"] + pd.Timedelta(days=1500), age=df["age"] + 0.01)
    fresh = later.assign(y=PLANTED[rule](later))
    assert hs.apply_rules(found, fresh).checks[0].outcome == "holds up"
    hs.save_analysis(found, tmp_path / "saved.hassescope")
    assert hs.open_analysis(tmp_path / "saved.hassescope").discovery.subgroups == found.subgroups
    assert b"word1" not in hs.export(found, ".html")


def test_a_chart_of_a_run_counts_its_steps(frame):
    found = planted(frame, frame["sent"].dt.day_of_week > 4)
    reading = read_rule(found, found.subgroups[0].conditions)
    [bars] = condition_distributions(found.problem, reading).values()
    assert (bars.labels[-1], (bars.inside > 0).tolist()) == ("Sunday", [False] * 5 + [True] * 2)


def test_an_hour_that_is_a_number_wraps_too():
    frame = pd.DataFrame({"hour": np.arange(4800) % 24})
    found = planted(frame, frame["hour"].isin([23, 0, 1]))
    assert [each.rule for each in found.subgroups] == ["hour from 23:00 to 02:00"]


def test_lists_are_tags(frame):
    lists = frame[["age"]].assign(genres=frame["genres"].str.split("|"))
    found = planted(lists, frame["genres"].str.contains("Drama"))
    [first] = found.subgroups
    assert first.rule == "genres contains Drama"
    assert len(eval(hs.pandas_expression(found, first.conditions), {"df": lists})) == first.size


@pytest.mark.parametrize(
    ("text", "word"),
    [("L'ÉTÉ, enfin", "été"), ("Возврат денег", "возврат"), ("किताब है", "किताब"), ("要退款", "退")],
)
def test_words_are_whole_and_of_any_script(text, word):
    table = load_table(pd.DataFrame({"note": [text, "l'étés возврата किताबें", None]}))
    assert select(table, [hs.Condition("note", "has word", word)]).tolist() == [True, False, False]
    assert select(table, [hs.Condition("note", "lacks word", word)]).tolist() == [
        False,
        True,
        False,
    ]


def test_a_word_of_few_rows_or_few_texts_is_never_named(frame):
    notes = frame["note"].mask(frame.index < 15, frame["note"] + " smith")
    notes = notes.mask(frame.index >= ROWS - 60, "call jones")
    found = planted(
        frame.assign(note=notes), (frame.index < 15) | (frame.index >= ROWS - 60), high=1
    )
    assert not any(name in hs.export(found, ".html").decode() for name in ("smith", "jones"))


def test_a_rare_category_is_found_and_leads_a_rare_class(frame):
    counts = frame["merchant"].value_counts()
    rare = counts.index[150]
    more = pd.concat([frame[["merchant", "age"]]] * 3, ignore_index=True)
    more["age"] += np.random.default_rng(0).random(len(more))
    found = planted(more, more["merchant"] == rare, np.where(more["age"] > 40, 0.02, 0.002), 0.9)
    assert (found.measure, found.subgroups[0].rule) == ("binomial", f"merchant = {rare}")
    large = hs.discover(found.problem.table, target="y", sharp=False)
    assert large.subgroups[0].conditions[0].column == "age"


def test_a_number_may_prefer_sharp_groups_too(frame):
    y = (
        0.5 * (frame["age"] > 40)
        + 4 * (frame["age"] <= 20)
        + np.random.default_rng(0).normal(size=ROWS)
    )
    rows = frame[["age"]].assign(y=y)
    firsts = (hs.discover(rows, target="y", sharp=each).subgroups[0] for each in (None, True))
    large, sharp = firsts
    assert (sharp.rule, large.quality) == (
        "age ≤ 20",
        pytest.approx(large.size / ROWS * (large.mean - y.mean())),
    )
    assert sharp.quality == pytest.approx(np.sqrt(sharp.size / ROWS) * (sharp.mean - y.mean()))


def test_a_set_names_at_most_eight():
    frame = pd.DataFrame({"agent": [f"{a}{b}" for a in "pqrstu" for b in "vwxyz"] * 200})
    found = planted(frame, frame["agent"] < "s")
    assert all(len(c.value) <= 8 for s in found.subgroups for c in s.conditions if c.op != "=")
    assert sum(each.added for each in found.subgroups) == 3000


def test_grades_are_ordered_if_the_target_follows_them():
    frame = pd.DataFrame({"grade": [f"{a}{b}" for a in "ABCDE" for b in "1234"] * 200})
    assert [each.rule for each in planted(frame, frame["grade"] > "C3").subgroups] == ["grade > C3"]
    scattered = planted(frame, frame["grade"].isin(["A2", "C1", "E3"]))
    assert [each.rule for each in scattered.subgroups] == ["grade in {A2, C1, E3}"]


def test_the_small_group_that_is_left_is_told_as_its_own(frame):
    found = planted(frame[["age"]], frame["age"] > 20, low=0.1, high=0.8)
    assert not any(each.earned for each in found.subgroups)
    assert "the other way. Of the" in found.answer
    assert found.findings.opposite.rule == "age ≤ 20"


def test_a_threshold_is_round_unless_the_rows_show_that_it_is_not(frame):
    assert planted(frame[["age"]], frame["age"] > 49.8, high=0.25).subgroups[0].rule == "age > 50"
    exact = planted(frame[["age"]], frame["age"] > 49.7, low=0, high=1)
    assert exact.subgroups[0].rule == "age > 49.7"


def test_a_category_with_a_sign_is_not_printed_after_another():
    assert str(hs.Condition("size", "=", "<=20")) == 'size is "<=20"'


def test_one_unusual_shop_is_not_padded_with_those_that_chance_put_next():
    for seed in range(3):
        random = np.random.default_rng(seed)
        shop = random.integers(80, size=6000)
        names = [f"shop {chr(97 + each // 9)}{chr(97 + each % 9)}" for each in shop]
        frame = pd.DataFrame({"at": names, "y": random.normal(size=6000) + 2 * (shop == 30)})
        assert hs.discover(frame, target="y").subgroups[0].rule == "at = shop dd"


def test_a_steady_rise_is_no_season_and_hides_none():
    random, day = np.random.default_rng(0), np.arange(730).repeat(4)
    frame = pd.DataFrame({"date": pd.Timestamp("2023-01-01") + pd.to_timedelta(day, "D")})
    rise = 0.6 * day / 365 + random.normal(size=len(day))
    for summer, has_season in ((0, False), (2, True)):
        y = rise + summer * frame["date"].dt.month.between(6, 8)
        found = hs.discover(frame.assign(y=y), target="y").subgroups
        assert any(c.op == "month" for each in found for c in each.conditions) == has_season
