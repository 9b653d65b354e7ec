import numpy as np
import pandas as pd
import pytest
from scipy import stats

import hassescope as hs
from hassescope.discovery import editing, inspection
from hassescope.discovery.contributions import contributions
from hassescope.discovery.figures import measure, sentence
from hassescope.model.conditions import Condition
from hassescope.model.target import Target
from hassescope.questions.mean import Mean
from hassescope.questions.rate import Rate
from hassescope.reading import load_table

ADELIE = [Condition("bill_length_mm", "<=", 43.0), Condition("island", "!=", "Biscoe")]


@pytest.fixture(scope="module")
def penguins():
    frame = hs.load_sample("penguins")
    return frame, hs.discover(frame, target="species", positive="Adelie")


def test_a_class_reads_as_a_sentence_with_lift_and_wilsons_interval():
    target = Rate(Target("risk", "bad", np.array([1, 1, 1, 0, 1, 0, 0, 0, 0, 0], bool)), "high")
    figures = measure(target, np.arange(10) < 4)
    assert sentence("age ≤ 30", target, figures) == (
        "Of the 4 rows (40.0% of all) where age ≤ 30, 75.0% have risk = bad, "
        "against 16.7% in the rest."
    )
    assert figures.lift == pytest.approx(0.75 / 0.4)
    assert figures.interval == pytest.approx(stats.binomtest(3, 4).proportion_ci(method="wilson"))


def test_a_mean_has_students_interval_and_no_lift_over_negative_values():
    values = np.array([3.0, 5, 10, -1, 0])
    figures = measure(Mean(Target("y", None, values), "high"), values > 0)
    assert figures.interval == pytest.approx(stats.ttest_1samp(values[:3], 0).confidence_interval())
    assert (figures.level, figures.rest, figures.lift) == (6, -0.5, None)


def test_no_rows_one_row_and_all_rows():
    target = Mean(Target("y", None, np.array([1.0, 2, 3])), "high")
    said = [sentence("r", target, measure(target, np.arange(3) < size)) for size in (0, 1, 3)]
    assert said[0] == "No row has r."
    assert "1 row (" in said[1]
    assert said[2] == "In all 3 rows, the mean y is 2."


def test_a_hand_made_rule_and_its_dropped_conditions_agree_with_pandas(penguins):
    frame, discovery = penguins
    short, elsewhere = frame["bill_length_mm"] <= 43, frame["island"] != "Biscoe"
    reading = inspection.read_rule(discovery, ADELIE)
    assert (reading.mask == (short & elsewhere)).all()
    adelie = frame["species"] == "Adelie"
    assert reading.quality == pytest.approx(
        reading.mask.mean() * (adelie[reading.mask].mean() - adelie.mean())
    )
    first, second = contributions(discovery.problem, ADELIE)
    for found, own, other in [(first, short, elsewhere), (second, elsewhere, short)]:
        assert (found.size_without, found.removed) == (other.sum(), (other & ~own).sum())
        assert found.level_without == pytest.approx(adelie[other].mean())
        assert found.level_removed == pytest.approx(adelie[other & ~own].mean())


def test_contrasts_name_each_other_column_once_with_true_shares(penguins):
    _, discovery = penguins
    reading = inspection.read_rule(discovery, ADELIE)
    found = inspection.contrasts(discovery.problem, reading)
    assert found["column"].is_unique and not {"island", "bill_length_mm"} & set(found["column"])
    assert (found["inside"] - found["outside"]).is_monotonic_decreasing
    having = discovery.problem.context.to_frame()[found["attribute"][0]]
    assert found["inside"][0] == pytest.approx(having[reading.mask].mean())
    assert found["outside"][0] == pytest.approx(having[~reading.mask].mean())


def test_no_bar_straddles_a_conditions_cut(penguins):
    frame, discovery = penguins
    rule = [Condition("bill_length_mm", ">", 38.77), Condition("bill_length_mm", "<=", 43.21)]
    reading = inspection.read_rule(discovery, rule)
    (bars,) = inspection.condition_distributions(discovery.problem, reading).values()
    assert not (bars.inside * bars.outside).any()
    assert (bars.inside.sum(), bars.outside.sum()) == (
        reading.figures.size,
        len(frame) - reading.figures.size,
    )
    assert (bars.labels[-1], bars.outside[-1]) == ("(missing)", 2)


@pytest.mark.parametrize(
    "cells",
    [
        [np.inf, -np.inf, *np.arange(198) / 7],
        [np.nan] * 200,
        [0.5] * 170 + [*np.arange(30) * 1e-300],
        [0.0] * 199 + [1e300],
        [f"c{number % 60}" for number in range(200)],
        pd.date_range("2024-01-01", periods=200, freq="7h"),
    ],
)
def test_every_row_is_in_one_of_a_few_bars(cells):
    table, mask = load_table(pd.DataFrame({"x": cells})), np.arange(200) % 3 == 0
    bars = inspection.distribution(table, "x", mask)
    assert len(set(bars.labels)) == len(bars.labels) == len(bars.inside) <= 27
    assert (bars.inside.sum(), bars.outside.sum()) == (67, 133)


def test_overlaps_and_roc_points_agree_with_sets(penguins):
    frame, discovery = penguins
    context, subgroups = discovery.problem.context, discovery.subgroups
    rows = [set(np.flatnonzero(context.mask(each.generator))) for each in subgroups]
    jaccard = [[len(a & b) / len(a | b) for b in rows] for a in rows]
    assert inspection.overlaps(discovery.problem, subgroups).tolist() == jaccard
    adelie = set(np.flatnonzero(frame["species"] == "Adelie"))
    points = [[len(a - adelie) / (344 - 152), len(a & adelie) / 152] for a in rows]
    assert inspection.roc_points(discovery.problem, subgroups).tolist() == points


def test_a_hand_made_rule_lies_in_the_smallest_concept_around_it(penguins):
    _, discovery = penguins
    problem, best = discovery.problem, discovery.subgroups[0]
    assert editing.concept_around(problem, best.conditions) == best.intent
    around = problem.context.mask(editing.concept_around(problem, ADELIE))
    assert around[inspection.read_rule(discovery, ADELIE).mask].all() and not around.all()
    assert inspection.found_with_rule(discovery, best.conditions) == best
    assert inspection.found_with_rule(discovery, ADELIE) is None


def test_a_set_of_categories_and_one_category_turn_into_each_other(penguins):
    table = penguins[1].problem.table
    several = editing.with_op(table, Condition("island", "=", "Dream"), "not in")
    assert several == Condition("island", "not in", ("Dream",))
    assert editing.with_op(table, several, "=") == Condition("island", "=", "Dream")
    assert "in" not in editing.comparisons(table, "body_mass_g")


def test_a_table_of_counts_is_inspected_as_if_it_were_written_out():
    rows = hs.load_sample("penguins")[["species", "island", "sex", "year"]].dropna().astype(str)
    results = [
        hs.discover(frame, target="species", positive="Adelie", evidence=1, top=3)
        for frame in (rows, rows.value_counts().reset_index())
    ]
    assert results[1].problem.target.counts is not None

    def seen(discovery):
        problem, rule = discovery.problem, [ADELIE[1], Condition("sex", "=", "male")]
        reading = inspection.read_rule(discovery, rule)
        bars = inspection.condition_distributions(problem, reading).values()
        return [
            *(figure for each in contributions(problem, rule) for figure in each[1:]),
            *(count for each in bars for count in (*each.inside, *each.outside)),
            *inspection.contrasts(problem, reading)["inside"],
            *inspection.overlaps(problem, discovery.subgroups).ravel(),
            *inspection.roc_points(problem, discovery.subgroups).ravel(),
        ]

    assert seen(results[1]) == pytest.approx(seen(results[0]))


def test_a_listed_rule_keeps_the_interval_that_allows_for_the_search(penguins):
    _, discovery = penguins
    best = discovery.subgroups[0]
    reading = inspection.read_rule(discovery, best.conditions)
    assert (reading.found, reading.figures.interval) == (best, best.interval)
