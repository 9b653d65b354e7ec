import json

import numpy as np
import pytest

from discretization.tables import table_of
from hassescope import InputError, compare
from hassescope.base.progress import StoppedError
from hassescope.classification import comparison


def mixed_table(signal):
    random = np.random.default_rng(0)
    x, noise = random.integers(0, 10, 120).astype(float), random.random((2, 120))
    colour = random.choice(["red", "blue"], 120)
    labels = (x > 4) & (colour == "red") if signal else random.random(120) < 0.5
    noise[0, ::7] = np.nan
    return table_of(x=x, gaps=noise[0], noise=noise[1], colour=colour, y=labels.astype(str))


def test_every_method_learns_a_plain_rule_on_mixed_columns():
    methods = json.loads(json.dumps(compare(mixed_table(True), target="y", folds=3).to_json()))[
        "methods"
    ]
    assert list(methods) == ["global", "local", "linear-local", "quantile", "chaid", "cart"]
    assert min(method["accuracy"] for method in methods.values()) > 0.85
    assert methods["quantile"]["cuts"] == 12
    assert "concepts" not in methods["chaid"]


@pytest.mark.parametrize(("origin", "step"), [(1.7e12, 1), (0, 1e-12), (1e40, 1e39)])
def test_no_method_is_handicapped_by_the_magnitude_of_a_column(origin, step):
    table = table_of(x=origin + step * np.arange(60), y=np.repeat(list("ab"), 30))
    found = compare(table, target="y", folds=3)
    assert min(method.accuracy for method in found.methods.values()) > 0.8


def test_cuts_never_see_the_rows_that_test_them():
    found = compare(mixed_table(False), target="y", folds=3, alpha=1, own_cuts={"x": [4]})
    assert max(method.accuracy for method in found.methods.values()) < 0.65
    assert "Own cuts are left out" in found.notices[0]


def test_a_lattice_too_large_to_count_says_more_than(monkeypatch):
    monkeypatch.setattr(comparison, "CONCEPT_LIMIT", 50)
    found = compare(mixed_table(True), target="y", folds=2)
    assert found.to_frame().loc["quantile", "concepts"] == "more than 50"


def test_folds_share_out_each_class_even_one_rarer_than_the_folds():
    labels = np.array([0] * 20 + [1] * 10 + [2])
    folds = comparison.stratified_folds(labels, 5, np.random.default_rng(0))
    assert np.bincount(folds[labels == 0]).tolist() == [4] * 5
    assert np.bincount(folds[labels == 1]).tolist() == [2] * 5


def test_a_table_shorter_than_the_folds_is_compared():
    assert compare(table_of(x=[1, 2, 3], y=list("aab")), target="y").folds == 3


def test_a_comparison_can_be_stopped():
    def stop(doing, _share):
        if doing == "Cross-validating":
            raise StoppedError

    with pytest.raises(StoppedError):
        compare(mixed_table(True), target="y", progress=stop)


@pytest.mark.parametrize("wrong", [{"folds": 1}, {"folds": 2.5}, {"seed": -1}])
def test_impossible_folds_and_seeds_are_refused(wrong):
    with pytest.raises(InputError, match=next(iter(wrong))):
        compare(mixed_table(True), target="y", **wrong)


def test_a_table_of_only_the_target_is_refused():
    with pytest.raises(InputError, match="no column to classify by"):
        compare(table_of(y=list("ab")), target="y")


def test_a_numeric_targets_groups_are_named():
    found = compare(table_of(x=np.arange(40) % 7, y=np.arange(40.0)), target="y", folds=2)
    assert found.task.startswith("Rows are put into 4 classes of 'y': 'y ≤ 9', '9 < y ≤ 19'")
