"""Cuts, Classify and Compare with counts, weights, units and the other questions."""

import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import hassescope as hs
from hassescope.classification.comparison import stratified_folds
from hassescope.classification.explanation import explain_row
from hassescope.discretization import Study, classes
from hassescope.reading import load_table
from hassescope_explorer.cli import cuts


def counted():
    """Each x has a row of either class, so only the counts tell the cut at 4."""
    x, y = np.repeat(np.arange(10.0), 2), np.tile(["no", "yes"], 10)
    return pd.DataFrame({"x": x, "y": y, "many": np.where((x > 4) == (y == "yes"), 18, 2)})


def written_out(frame):
    return frame.loc[frame.index.repeat(frame["many"])].drop(columns="many").reset_index(drop=True)


def study_of(frame, **options):
    settings = hs.Settings().replace(**options)
    return Study.of_classes(load_table(frame, settings), settings)


def accuracies(comparison):
    return {name: method.accuracy for name, method in comparison.methods.items()}


def test_counts_are_cut_and_compared_as_the_table_written_out():
    frame, options = counted(), {"target": "y", "unit": ""}
    assert hs.discretize(frame, count="many", **options).printed() == {"x": [4]}
    short = hs.compare(frame, count="many", folds=2, **options)
    long = hs.compare(written_out(frame), folds=2, **options)
    assert (short.rows, accuracies(short)) == (200, accuracies(long))
    assert short.methods["local"].accuracy == pytest.approx(0.9)


def test_the_commands_take_counts(tmp_path):
    counted().to_csv(file := tmp_path / "counted.csv", index=False)
    arguments = [str(file), "--target", "y", "--count", "many", "--json"]
    assert json.loads(CliRunner().invoke(cuts.discretize, arguments).stdout)["cuts"] == {"x": [4]}
    compared = CliRunner().invoke(cuts.compare, [*arguments, "--folds", "2"])
    assert json.loads(compared.stdout)["rows"] == 200


def test_counts_shape_quantiles_and_the_groups_of_a_numeric_target():
    frame = pd.DataFrame({"x": np.arange(40.0) % 7, "y": np.arange(40.0) / 2, "many": 1})
    frame.loc[:9, "many"] = 9
    long = written_out(frame)
    assert hs.discretize(frame, mode="quantile", count="many") == hs.discretize(
        long, mode="quantile"
    )
    names = study_of(frame, target="y", count="many").classes.names
    assert names == study_of(long, target="y").classes.names


def test_the_titanics_counts_are_found_and_give_the_accuracy_of_its_2201_people():
    found = hs.compare(hs.sample_path("titanic-counts"), target="Survived", folds=3)
    assert (found.rows, round(found.majority, 3)) == (2201, 0.677)
    assert all(0.77 < accuracy < 0.8 for accuracy in accuracies(found).values())


def test_huge_counts_are_stood_for_by_a_sample(monkeypatch):
    monkeypatch.setattr(classes, "MOST_WRITTEN_OUT", 1000)
    frame = counted().eval("many = many * 1000000")
    cuts = hs.discretize(frame, target="y", count="many", max_cuts=1)
    assert cuts.printed() == {"x": [4]}
    assert "a sample of 1,000 rows" in cuts.notices[-1]


def test_a_counted_row_is_classified_by_all_people_but_one():
    found = explain_row(study_of(counted(), target="y", count="many", unit=""), row=1, paths=1)
    assert found.lattice.sizes[0] == 199
    assert (found.paths[0].counts.tolist(), found.truth) == ([90, 9], 1)


def test_weights_are_no_predictor_and_weigh_the_votes_and_the_accuracy():
    """The rare class was oversampled: it has 3 in 4 of the rows, and 1 in 4 of the weight."""
    y = np.tile(["rare", "rare", "rare", "usual"], 30)
    weights = np.where(y == "rare", 1, 9) + np.arange(120) * 1e-9
    frame = pd.DataFrame({"side": np.repeat(["a", "b"], 60), "y": y, "w": weights})
    found = hs.compare(frame, target="y", weight="w", unit="", folds=3)
    assert [found.majority, *accuracies(found).values()] == pytest.approx([0.75] * 7)
    assert hs.discretize(frame, target="y", weight="w").printed() == {}
    explained = explain_row(study_of(frame, target="y", weight="w", unit=""), row=0, paths=1)
    assert explained.shares == pytest.approx([44 / 179, 135 / 179])


def test_folds_and_a_classified_row_keep_units_whole():
    """The class is drawn by lot for each customer, whose age gives it away to rows of the same."""
    random, customer = np.random.default_rng(0), np.repeat(np.arange(60), 5)
    age, y = random.random(60)[customer], random.choice(["a", "b"], 60)[customer]
    frame = pd.DataFrame({"customer": customer, "age": age, "y": y})
    options = {"target": "y", "ignore": "customer"}
    assert hs.compare(frame, unit="", folds=5, **options).methods["cart"].accuracy > 0.95
    found = hs.compare(frame, folds=5, **options)
    assert max(accuracies(found).values()) < 0.7
    assert "Each of the 60 customers is in one fold" in found.notices[-1]
    assert explain_row(study_of(frame, unit="customer", **options), 7, 1).lattice.sizes[0] == 295


def test_there_are_no_more_folds_than_units():
    units = np.array([7, 7, 3, 3, 3, 9])
    folds = stratified_folds(np.array([0, 1, 0, 0, 1, 1]), 10, np.random.default_rng(0), units)
    assert folds.tolist() == [1, 1, 0, 0, 0, 2]


@pytest.mark.parametrize("part", ["treatment", "prediction", "slope_on", "event"])
def test_another_questions_column_is_no_feature(part):
    frame = counted().assign(y=np.arange(20) % 3)
    assert list(hs.discretize(frame, target="y", **{part: "many"})) == ["x"]


def test_a_time_that_may_be_censored_is_no_class():
    with pytest.raises(hs.InputError, match="the time is not known"):
        hs.compare(hs.sample_path("smokers"), target="months", event="died")


@pytest.mark.parametrize("y", [pd.date_range("2020", periods=40), [*range(39), np.inf]])
def test_a_target_without_a_mean_still_has_groups(y):
    assert hs.discretize(pd.DataFrame({"x": np.arange(40) / 2, "y": y}), target="y").count() == 3
