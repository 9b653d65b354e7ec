"""The decision trees that the lattice classifier is compared with."""

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeClassifier

from hassescope.base.bits import Floats, Ints
from hassescope.base.progress import Progress
from hassescope.classification.chaid import Predictor, classify
from hassescope.discretization.cutting import class_cuts
from hassescope.model.settings import Settings
from hassescope.model.table import Table

MOST_CATEGORIES = 30
"""The rarer values of a column count as one: CHAID's merging takes cubic time."""
LEAST_LEAF = 5
LEAST_SHARE = 0.005
"""Of the rows, in a leaf of CHAID. Values too rare to fill one also count as one."""


def cart(
    known: Table,
    labels: Ints,
    new: Table,
    target: str | None,
    _progress: Progress,
    weights: Floats | None = None,
) -> Ints:
    """scikit-learn's tree at its defaults, on the numbers and one column a category."""

    def matrix(table: Table) -> Floats:
        columns = [
            np.eye(MOST_CATEGORIES + 1)[_codes(known, table, name)]
            if known.columns[name].kind in ("category", "text")
            else _centred(_numbers(known, name), _numbers(table, name))
            for name in known.features(target)
        ]
        return np.column_stack(columns)

    tree = DecisionTreeClassifier(random_state=0).fit(matrix(known), labels, weights)
    return np.asarray(tree.predict(matrix(new)))


def chaid(
    known: Table,
    labels: Ints,
    new: Table,
    target: str | None,
    progress: Progress,
    weights: Floats | None = None,
) -> Ints:
    """Kass's tree on deciles, at any depth."""
    deciles = class_cuts(known, None, Settings(target=target, mode="quantile", quantiles=10))

    def levels(table: Table, name: str) -> Ints:
        if known.columns[name].kind in ("category", "text"):
            return _codes(known, table, name, len(known) * LEAST_SHARE) + 1
        numbers = _numbers(table, name)
        ranks = np.searchsorted(deciles[name], numbers) if name in deciles else numbers
        return np.where(np.isnan(numbers), 0, ranks + 1).astype(np.int64)

    ordered = known.features(target, "number", "date", "ordered")
    predictors = [
        Predictor(levels(known, name), levels(new, name), name in ordered)
        for name in known.features(target)
    ]
    least = max(LEAST_LEAF, int(len(known) * LEAST_SHARE))
    return classify(predictors, labels, least, progress, weights)


def _centred(known: Floats, numbers: Floats) -> Floats:
    """CART works in single precision, which cannot part timestamps, nor tiny or huge values."""
    values = np.unique(known[np.isfinite(known)])
    if len(values) < 2:
        values = np.arange(2.0)
    middle = len(values) // 2
    with np.errstate(all="ignore"):
        steps = (numbers - values[middle]) / (values[middle] - values[middle - 1])
    return np.asarray(steps.clip(-1e30, 1e30))


def _numbers(table: Table, name: str) -> Floats:
    if table.columns[name].kind != "ordered":
        return table.numbers(name)
    codes = table.frame[name].cat.codes.to_numpy()
    return np.where(codes < 0, np.nan, codes)


def _codes(known: Table, table: Table, name: str, least_rows: float = 0) -> Ints:
    """Each cell's place among the commonest known values; "missing" is a value too."""
    counts = known.frame[name].cat.codes.value_counts()
    commonest = counts.index[counts >= least_rows][:MOST_CATEGORIES]
    return np.asarray(commonest.get_indexer(pd.Index(table.frame[name].cat.codes)))
