"""What the other columns predict of a row, by boosted trees that have not seen that row."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from hassescope.base.bits import Bools, Floats, Ints
from hassescope.base.progress import Progress
from hassescope.model.table import Table
from hassescope.model.target import Target
from hassescope.questions.intervals import Margins
from hassescope.questions.units.errors import widened_for_units

_FOLDS = 5
_MOST_TRAINED = 50_000
_MOST_VALUES = 200
"""Of a column. scikit-learn takes at most 255, and is slow to merge more if rows have weights."""
_LEAF = 20
_TELLING_Z = 3.0


class CrossFit:
    """Rows that agree in everything are merged, and their copies dealt out to the folds in turn.

    So the order of the rows does not matter, and a table of counts gets the predictions of the
    table written out. Units are kept whole, or a row would be predicted from its own kin.
    """

    def __init__(
        self,
        table: Table,
        names: Sequence[str],
        target: Target,
        column: Bools | Floats,
        progress: Progress,
        tags: Sequence[Ints] = (),
    ) -> None:
        """`column` is the question's own, beside the target. `tags` only tell rows apart."""
        self._is_category = [table.columns[each].kind in ("category", "text") for each in names]
        cells = [_as_numbers(table, name, target) for name in names]
        units = _units_to_keep_whole(target)
        own = [_ranks(column), _ranks(target.values), *tags]
        whole = pd.DataFrame(dict(enumerate([*cells, *own, *units])), dtype=float)
        keys = pd.util.hash_pandas_object(whole, index=False).to_numpy()
        _, self._firsts, self._places = np.unique(keys, return_index=True, return_inverse=True)
        self._features = whole.to_numpy()[self._firsts, : len(cells)]
        copies = np.bincount(self._places, target.counts)
        dealt = (np.append(0, copies.cumsum()) + np.arange(_FOLDS)[:, None]) // _FOLDS
        self._shares = np.diff(dealt) / copies
        for each in units:
            self._shares = 1.0 * (each[self._firsts] % _FOLDS == np.arange(_FOLDS)[:, None])
        self._masses = np.bincount(self._places, target.masses).astype(float)
        self._leaf = math.ceil(_LEAF / copies.mean())
        self._progress = progress

    def predict(self, values: Bools | Floats, doing: str) -> Floats:
        """A number, or for Booleans a probability."""
        return self._predict(values, self._features, [self._features], doing)[0]

    def predict_in_each_arm(self, values: Floats, arms: Bools, doing: str) -> list[Floats]:
        """For every row, without the treatment and with it."""
        seen, *arms_in_turn = (
            np.column_stack([self._features, np.broadcast_to(each, len(self._features))])
            for each in (arms[self._firsts], 0, 1)
        )
        return self._predict(values, seen, arms_in_turn, doing)

    def _predict(
        self, values: Bools | Floats, seen: Floats, asked: Sequence[Floats], doing: str
    ) -> list[Floats]:
        from sklearn import config_context
        from threadpoolctl import threadpool_limits

        values, is_class = values[self._firsts], values.dtype == np.bool_
        mean = np.average(values, weights=self._masses)
        spread = np.abs(values - mean).max()
        if not seen.shape[1] or not spread or self._masses.sum() < 2 * _LEAF:
            return [np.full(len(self._places), mean) for _ in asked]
        scaled = values if is_class else (values - mean) / spread
        predictions = np.zeros((len(asked), len(values)))
        model = self._model(is_class, seen.shape[1])
        # On trees this small, threads mostly wait for one another.
        unchecked = config_context(assume_finite=True, skip_parameter_validation=True)
        with threadpool_limits(1, "openmp"), unchecked:
            for fold, shares in enumerate(self._shares):
                self._progress(doing, fold / _FOLDS)
                self._train(model, seen, scaled, shares)
                held = shares > 0
                for sums, features in zip(predictions, asked, strict=True):
                    sums[held] += shares[held] * (
                        model.predict_proba(features[held])[:, 1]
                        if is_class
                        else model.predict(features[held]) * spread + mean
                    )
        return list(predictions[:, self._places])

    def _model(self, is_class: bool, n_features: int) -> Any:
        from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

        return (HistGradientBoostingClassifier if is_class else HistGradientBoostingRegressor)(
            learning_rate=0.2,
            max_iter=200,
            max_leaf_nodes=8,
            min_samples_leaf=self._leaf,
            l2_regularization=5.0,
            categorical_features=[*self._is_category, False][:n_features],
            early_stopping=True,
            n_iter_no_change=5,
            tol=0.0,
            random_state=0,
        )

    def _train(self, model: Any, features: Floats, values: Bools | Floats, held: Floats) -> None:
        """The held rows decide one thing only: when to stop adding trees."""
        trained, checked = (np.flatnonzero(part)[:_MOST_TRAINED] for part in (1 - held, held))
        masses = (self._masses * (1 - held))[trained]
        model.fit(
            features[trained],
            values[trained],
            None if (masses == 1).all() else masses,
            X_val=features[checked],
            y_val=values[checked],
            sample_weight_val=(self._masses * held)[checked],
        )


def beats_chance(predictions: Floats, values: Bools | Floats, target: Target) -> bool:
    """Whether they go together more than they would if no column told anything."""
    (first, both), (_, second) = np.cov(predictions, values, aweights=target.masses, bias=True)
    rows = target.effective_size(target.all_rows)
    if not np.ptp(predictions):
        return False
    one, other = (each - np.average(each, weights=target.masses) for each in (predictions, values))
    products, bar = target.with_scores(one * other), Margins(_TELLING_Z, _TELLING_Z)
    margins = widened_for_units(bar, products, target.all_rows)
    return bool(both * math.sqrt(rows) > margins.below * math.sqrt(first * second))


def _units_to_keep_whole(target: Target) -> list[Ints]:
    """Each row's unit of the first kind, from 0; none if they are too few to fill the folds."""
    units = [] if target.units is None else [_ranks(target.units[:, 0])]
    return [each for each in units if each.max() >= 2 * _FOLDS]


def _as_numbers(table: Table, name: str, target: Target) -> Ints:
    """Categories are numbered from the commonest, and the rarest share a number."""
    kind = table.columns[name].kind
    if kind in ("number", "date"):
        ranks = _ranks(table.numbers(name))
        return ranks * _MOST_VALUES // max(int(ranks.max()) + 1, _MOST_VALUES)
    codes = _ranks(table.frame[name].cat.codes.to_numpy())
    if kind == "ordered":
        return codes
    places = np.argsort(-np.bincount(codes, target.counts), kind="stable").argsort()
    return np.asarray(places.clip(max=_MOST_VALUES)[codes])


def _ranks(values: ArrayLike) -> Ints:
    """They do not depend on units, and give missing cells a place: after all others."""
    return np.asarray(np.unique(values, return_inverse=True)[1], np.int64)
