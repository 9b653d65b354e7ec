import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

import hassescope as hs


@parametrize_with_checks([hs.SubgroupFeatures(top=1)])
def test_scikit_learns_checks(estimator, check, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")
    check(estimator)


def test_a_pipeline_tells_three_classes_apart_from_categories_and_blanks():
    frame = hs.load_sample("penguins")
    species, before = frame.pop("species"), frame.copy()
    pipeline = make_pipeline(hs.SubgroupFeatures(top=2), LogisticRegression())
    assert cross_val_score(pipeline, frame, species, cv=2).mean() > 0.9
    assert frame.equals(before)


def test_the_columns_are_named_by_their_rules_and_any_row_gets_its_marks():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"y": random.choice([*"pq"], 300), "x": random.normal(size=300)})
    target = 3 * (frame["y"] == "p") + random.normal(size=300)
    pipeline = make_pipeline(hs.SubgroupFeatures(), LinearRegression())
    features = pipeline.set_output(transform="pandas").fit(frame, target)[0]
    new = pd.DataFrame({"y": ["p", None, "new"], "x": [0, None, 1]}, index=[4, 4, 2])
    assert features.transform(new).to_dict("list") == {"y = p": [1, 0, 0]}


def test_noise_gives_one_column_of_ones():
    random = np.random.default_rng(0)
    features = hs.SubgroupFeatures().fit(random.random((200, 3)), random.random(200))
    assert features.get_feature_names_out().tolist() == ["all rows"]
    assert features.transform(np.zeros((2, 3))).tolist() == [[1], [1]]
