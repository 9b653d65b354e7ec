# /// script
# requires-python = ">=3.11,<3.13"
# dependencies = ["econml", "scikit-survival"]
# ///
"""Trees of depth 3: econml's causal tree, scikit-survival's, or CART on the rows' scores.

For each file, it prints which searched rows and which fresh rows are in each node.
"""

import json
import sys

import numpy as np
from econml.grf import CausalForest
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.model_selection import cross_val_predict
from sklearn.tree import DecisionTreeRegressor
from sksurv.tree import SurvivalTree
from sksurv.util import Surv

SHAPE = {"max_depth": 3, "min_samples_leaf": 50, "random_state": 0}


def grow(kind, features, target, marks):
    if kind == "survival":
        return SurvivalTree(**SHAPE).fit(features, Surv.from_arrays(marks, target))
    if kind != "effect":
        return DecisionTreeRegressor(**SHAPE).fit(features, target)
    # As in econml's CausalForestDML, the tree gets what other columns leave of both.
    model = HistGradientBoostingRegressor(max_depth=3, early_stopping=True, random_state=0)
    arms, outcomes = (
        each - cross_val_predict(model, features, each) for each in (1.0 * marks, 1.0 * target)
    )
    whole = {"n_estimators": 1, "max_samples": 1.0, "honest": False, "inference": False}
    return CausalForest(**whole, **SHAPE).fit(features, arms, outcomes).estimators_[0]


def nodes(kind, file):
    data = np.load(file)
    tree = grow(kind, data["searched"], data["target"], data["marks"])
    paths = (tree.decision_path(data[part]) for part in ("searched", "fresh"))
    return [path.toarray().T.tolist() for path in paths]


arguments = json.loads(sys.argv[1])
print(json.dumps([nodes(arguments["kind"], file) for file in arguments["files"]]))
