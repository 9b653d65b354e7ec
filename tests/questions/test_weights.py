"""Counts and weights, with every question."""

import numpy as np
import pandas as pd
import pytest

import hassescope as hs
from hassescope.questions import ask, ask_again, halves, reopen, saved_question, shuffled
from hassescope.reading import Upload, load_table

QUESTIONS = {
    "rate": {"target": "flag"},
    "mean": {"target": "amount"},
    "median": {"target": "amount", "quality": "median-shift"},
    "effect": {"target": "amount", "treatment": "arm"},
    "errors": {"target": "flag", "prediction": "arm"},
    "survival": {"target": "amount", "event": "arm", "direction": "low"},
    "slope": {"target": "amount", "slope_on": "dose"},
}
each_question = pytest.mark.parametrize("options", QUESTIONS.values(), ids=QUESTIONS)


def counted(options, rows=3000):
    random = np.random.default_rng(0)
    age, region = random.integers(20, 32, rows), random.choice(list("nesw"), rows)
    inside = (age > 24) & np.isin(region, ["n", "w"])
    arm, dose = random.random(rows) < 0.7 + 0.1 * (age > 27), random.integers(3, size=rows)
    columns = {
        "arm": arm,
        "dose": dose,
        "flag": random.random(rows) < np.where(inside, 0.3, 0.8 - 0.2 * (age < 22)),
        "amount": random.poisson(np.where(inside, 2 + 2 * dose * arm, 3) / (1 + (age < 22))),
    }
    own = {name: columns[name] for name in options.values() if name in columns}
    return pd.DataFrame({"age": age, "region": region, **own}).value_counts().reset_index()


def written_out(frame):
    return frame.loc[frame.index.repeat(frame["count"])].drop(columns="count")


def asked(frame, options):
    settings = hs.Settings(**options)
    return ask(load_table(frame, settings), settings)


def exact(found):
    rules = [(each.rule, each.size, each.delta, each.earned) for each in found.subgroups]
    return rules, found.problem.cuts.to_json()["cuts"], found.answer


def figures(found):
    question, numbers = found.problem.question, []
    for each in found.subgroups:
        details = question.details(found.problem.context.mask(each.generator))
        numbers += [
            each.quality,
            each.estimate,
            each.rest,
            *each.interval,
            *(d.value for d in details),
        ]
    return numbers


@each_question
def test_counts_give_the_result_of_the_table_written_out(options):
    frame = counted(options)
    short, long = hs.discover(frame, **options), hs.discover(written_out(frame), **options)
    assert short.subgroups[0].earned
    assert exact(short) == exact(long)
    assert figures(short) == pytest.approx(figures(long), rel=1e-6)


@each_question
def test_hundreds_of_millions_are_counted_exactly(options):
    frame = counted(options)
    frame["count"] *= 300_001
    found = hs.discover(frame, top=1, **options)
    first, problem = found.subgroups[0], found.problem
    rows = problem.context.mask(first.generator)
    assert first.size == frame["count"][rows].sum()
    assert first.delta % 300_001 == 0
    assert first.interval == pytest.approx((first.estimate,) * 2, rel=0.002)


@pytest.mark.parametrize("times", [1, 600_000])
def test_a_shuffle_of_counts_keeps_both_margins_and_no_link(times):
    options = QUESTIONS["survival"]
    frame = counted(options)
    frame["count"] *= times
    table, question = asked(frame, options)
    rows, mixed = shuffled(table, question, np.random.default_rng(0))
    after = rows.frame.assign(
        amount=mixed.target.values, arm=mixed.events, count=mixed.target.counts
    )
    for margin in (["age", "region"], ["amount", "arm"]):
        assert list(after.groupby(margin)["count"].sum()) == list(
            frame.groupby(margin)["count"].sum()
        )
    young = (rows.frame["age"] < 22).to_numpy()
    assert abs(mixed.scored.mean(young)) < 4 / np.sqrt(mixed.target.size(young))


def test_a_shuffle_of_counts_varies_as_the_table_written_out_does():
    frame = pd.DataFrame({"g": list("aabb"), "y": [True, False] * 2, "n": [90, 10, 110, 190]})
    table, question = asked(frame, {"target": "y"})
    random, hits = np.random.default_rng(0), []
    for _ in range(300):
        rows, mixed = shuffled(table, question, random)
        hits.append(mixed.target.size((rows.frame["g"] == "a").to_numpy() & mixed.target.values))
    assert (np.mean(hits), np.var(hits)) == (
        pytest.approx(50, abs=1),
        pytest.approx(18.8, rel=0.25),
    )


def test_halves_share_out_the_counts_and_have_models_of_their_own():
    options = QUESTIONS["effect"]
    frame = counted(options)
    parts = halves(*asked(frame, options), np.random.default_rng(0))
    counts = [pd.Series(question.target.counts, rows.frame.index) for rows, question in parts]
    assert [each.sum() for each in counts] == [1500, 1500]
    assert (counts[0].add(counts[1], fill_value=0) == frame["count"]).all()
    alone = asked(frame.loc[counts[0].index].assign(count=counts[0]), options | {"count": "count"})[
        1
    ]
    assert parts[0][1].scored.values == pytest.approx(alone.scored.values)


@each_question
def test_a_question_is_reopened_and_asked_again(options):
    frame = counted(options, rows=600)
    table, question = asked(frame, options)
    again = reopen(table, hs.Settings(**options), saved_question(question), question.fits)
    assert (again.scored.values == question.scored.values).all()
    assert (again.title, again.notices) == (question.title, question.notices)
    _, other = ask_again(question, load_table(written_out(frame), hs.Settings()))
    assert other.overall == pytest.approx(question.overall)


def test_other_rows_are_asked_about_the_same_class_and_arm():
    def trial(common, rare):
        labels = np.where(np.arange(90) % 3, common, rare)
        return pd.DataFrame({"t": labels, "y": np.sort(labels), "x": np.arange(90) % 7})

    _, question = asked(trial("red", "blue"), {"target": "y", "treatment": "t", "treated": "blue"})
    _, other = ask_again(question, load_table(trial("blue", "red"), hs.Settings()))
    assert (other.title, other.arms.sum()) == (question.title, 60)


@pytest.mark.parametrize("options", [{}, {"ignore": "Age"}])
def test_a_table_of_counts_is_read_as_one(options):
    found = hs.discover(hs.sample_path("titanic-counts"), target="Survived", **options)
    assert (found.subgroups[0].rule, found.subgroups[0].size) == ("Sex = Female", 470)
    assert any("'Freq' says: 2,201" in notice for notice in found.notices)


def test_a_sparse_table_of_counts_is_read_as_one():
    frame = hs.load_sample("chess").iloc[:, [*range(14), -1]].value_counts().reset_index()
    assert asked(frame, {"target": "class"})[1].target.size() == 3196


def test_an_ordinary_column_named_count_is_none():
    random = np.random.default_rng(0)
    panel = pd.MultiIndex.from_product(
        [list("abcdefgh"), range(12)], names=["shop", "month"]
    ).to_frame(index=False)
    panel = panel.assign(count=random.poisson(9, 96), y=random.random(96) < 0.5)
    people = panel[["count", "y"]].assign(height=random.normal(size=96))
    repeated = panel.drop(columns="month")
    for frame in (panel, people, repeated, panel.assign(y=random.normal(size=96))):
        assert asked(frame, {"target": "y"})[1].target.counts is None
    titanic = hs.load_sample("titanic-counts")
    assert asked(titanic, {"target": "Survived", "count": ""})[1].target.size() == 32


def survey(seed, rows=1500):
    random = np.random.default_rng(seed)
    stratum, size = random.choice(list("abc"), rows), random.normal(size=rows)
    weights = np.exp(size + 0.3 * random.normal(size=rows)) * np.where(stratum == "a", 8, 1)
    return pd.DataFrame(
        {"stratum": stratum, "size": size, "w": weights, "y": random.random(rows) < 0.3}
    )


def test_weights_change_the_estimate_and_count_as_effective_rows():
    from statsmodels.stats.proportion import proportion_confint

    frame = survey(0)
    rows = (frame["size"] > 0).to_numpy()
    weights = frame["w"][rows]
    rate, effective = (
        np.average(frame["y"][rows], weights=weights),
        weights.sum() ** 2 / (weights**2).sum(),
    )
    for scale in (1, 1e6):
        question = asked(frame.assign(w=frame["w"] * scale), {"target": "y", "weight": "w"})[1]
        assert question.estimate(rows) == pytest.approx(rate)
        assert question.interval(rows) == pytest.approx(
            proportion_confint(rate * effective, effective, method="wilson")
        )


def test_a_column_that_only_predicts_the_weight_earns_no_rule():
    """At a true rate of 10%, as few as 8 of 150 would happen once in 30 times."""
    found = (hs.discover(survey(seed, 600), target="y", weight="w", top=1) for seed in range(150))
    assert sum(each.subgroups[0].earned for each in found) <= 8


def test_the_weights_that_a_file_declares_are_used():
    rows = ["a,yes,{9}", "a,no,{1}", "b,yes,{1}", "b,no,{1}"] * 5
    text = "\n".join(["@relation r", "@attribute g {a,b}", "@attribute y {yes,no}", "@data", *rows])
    file = Upload("weighted.arff", text.encode())
    found = hs.discover(file, target="y")
    assert found.problem.question.overall == pytest.approx(10 / 12)
    assert any("The file gives its rows weights" in each for each in found.notices)
    assert hs.discover(file, target="y", weight="").problem.question.overall == 0.5
    assert hs.discover(file, target="y", count="weight").problem.target.size() == 60


def test_a_confusion_table_is_weighted_and_says_so():
    frame = survey(0).assign(guess=lambda rows: rows["size"] > 0)
    question = asked(frame, {"target": "y", "prediction": "guess", "weight": "w"})[1]
    table = question.picture(question.target.all_rows)
    assert 1 - table.inside.trace() / table.inside.sum() == pytest.approx(question.overall)
    assert table.weighting == " (weighted by w)"
