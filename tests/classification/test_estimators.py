import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import parametrize_with_checks

import hassescope as hs


@parametrize_with_checks([hs.Discretizer(), hs.Discretizer("quantile"), hs.NavigationClassifier()])
def test_scikit_learns_checks(estimator, check, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")
    check(estimator)


@pytest.mark.parametrize("classifier", [hs.NavigationClassifier(), DecisionTreeClassifier()])
def test_a_pipeline_learns_a_box_and_leaves_its_input_alone(classifier):
    frame = pd.DataFrame(np.random.default_rng(0).random((400, 3)), columns=list("abc"))
    before = frame.copy()
    pipeline = make_pipeline(hs.Discretizer(), classifier).set_output(transform="pandas")
    assert cross_val_score(pipeline, frame, (frame["a"] > 0.3) & (frame["b"] < 0.6)).mean() > 0.97
    assert frame.equals(before)


def test_values_out_of_range_go_to_the_outer_bins_and_gaps_stay():
    fitted = hs.Discretizer().fit([[1]] * 5 + [[9]] * 5, list("aaaaabbbbb"))
    binned = fitted.transform([[-99], [5], [99], [np.nan]])
    np.testing.assert_array_equal(binned.ravel(), [0, 0, 1, np.nan])


def test_a_frame_may_hold_text_booleans_dates_and_gaps():
    frame = pd.DataFrame(
        {
            "town": ["Oslo", "Rome", None] * 6,
            "flag": [True, False, False] * 6,
            "count": pd.array([1, None, 3] * 6, "Int64"),
            "day": pd.to_datetime(["2020-01-01", "2021-01-01", "2022-01-01"] * 6, utc=True),
        }
    )
    fitted = hs.NavigationClassifier().fit(frame, list("abc") * 6)
    assert fitted.predict(frame[:3]).tolist() == list("abc")
    assert fitted.predict(frame[:3].assign(town="Lima")).tolist() == list("abc")


@pytest.mark.parametrize("new", [pd.Categorical([2, 3, None]), [2, 3, np.nan]])
def test_a_gap_does_not_turn_numbered_categories_into_unseen_ones(new):
    frame = pd.DataFrame({"code": pd.Categorical([1, 2, 3] * 6)})
    fitted = hs.NavigationClassifier().fit(frame, list("abc") * 6)
    assert fitted.predict(pd.DataFrame({"code": new})).tolist() == list("bca")


@pytest.mark.parametrize("dtype", [object, "timedelta64[s]"])
def test_durations_and_numbers_held_as_objects_are_cut(dtype):
    frame = pd.DataFrame({"x": np.arange(40).astype(dtype)})
    fitted = hs.NavigationClassifier().fit(frame, np.arange(40) >= 20)
    assert fitted.cuts_ == {"x": (19,)}


def test_a_whole_number_to_regress_on_is_not_a_class_a_value():
    prices = np.arange(2_000)
    assert hs.Discretizer().fit(prices[:, None], prices).cuts_ == {"x0": (499, 999, 1499)}


def test_cutting_and_comparing_load_no_scikit_learn_until_it_is_needed():
    code = (
        "import sys, hassescope as hs; hs.discretize, hs.compare; print('sklearn' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
