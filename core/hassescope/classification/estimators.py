"""The discretizer and the navigation classifier as scikit-learn estimators."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.multiclass import check_classification_targets, type_of_target
from sklearn.utils.validation import check_array, check_is_fitted, check_X_y, validate_data

from hassescope.base.bits import Floats, Ints
from hassescope.classification.navigation import PATHS, Navigator
from hassescope.discretization import Cuts
from hassescope.discretization.classes import MOST_CODES, target_classes
from hassescope.discretization.cutting import class_cuts
from hassescope.model.settings import Kind, Mode, Settings
from hassescope.model.table import Column, Table
from hassescope.model.target import Target
from hassescope.reading.types.cells import as_text

# ruff: noqa: N803, N806 (scikit-learn's callers may pass X by name)
# mypy: allow-subclassing-any

_NUMBERS = {"dtype": np.float64, "ensure_all_finite": "allow-nan"}


class _Cutting(BaseEstimator):
    """The parameters are the fields of `Settings` of the same names."""

    def __init__(
        self,
        mode: Mode = "local",
        alpha: float = 0.05,
        max_cuts: int | None = None,
        quantiles: int = 5,
    ) -> None:
        self.mode, self.alpha, self.max_cuts, self.quantiles = mode, alpha, max_cuts, quantiles

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.target_tags.required |= self.mode != "quantile"
        return tags

    def _cut(self, table: Table, labels: Ints | None) -> Cuts:
        options = {name: getattr(self, name) for name in ("mode", "alpha", "max_cuts", "quantiles")}
        return class_cuts(table, labels, Settings().replace(**options))

    def _table(self, cells: Any, kinds: list[Kind] | None = None) -> Table:
        names = getattr(self, "feature_names_in_", [f"x{n}" for n in range(self.n_features_in_)])
        frame = pd.DataFrame(cells).set_axis(names, axis=1)
        columns = dict(
            zip(names, map(Column, names, kinds or ["number"] * len(names)), strict=True)
        )
        typed = {name: _typed(frame[name], column.kind) for name, column in columns.items()}
        return Table(pd.DataFrame(typed), columns)


class Discretizer(OneToOneFeatureMixin, TransformerMixin, _Cutting):
    """Replaces each number by the number of its bin, from 0. A missing value stays missing."""

    def fit(self, X: Any, y: Any = None) -> Self:
        if self.mode == "quantile":
            X, labels = validate_data(self, X, **_NUMBERS), None
        else:
            X, y = validate_data(self, X, y, **_NUMBERS)
            labels = np.unique(y, return_inverse=True)[1]
            is_measured = y.dtype.kind in "iuf" and labels.max() >= MOST_CODES
            if is_measured or type_of_target(y, raise_unknown=True) == "continuous":
                labels = target_classes(Target("y", None, y)).labels
        self.cuts_ = self._cut(self._table(X), labels)
        return self

    def transform(self, X: Any) -> Floats:
        check_is_fitted(self)
        X = validate_data(self, X, reset=False, **_NUMBERS)
        bins = np.column_stack(list(map(np.searchsorted, self.cuts_.values(), X.T)))
        return np.where(np.isnan(X), np.nan, bins)


class NavigationClassifier(ClassifierMixin, _Cutting):
    """Cuts the numbers, and classifies by a vote of `paths` walks down the concept lattice.

    The columns of a DataFrame may also hold categories, text, Booleans or dates.
    """

    def __init__(
        self,
        mode: Mode = "local",
        alpha: float = 0.05,
        max_cuts: int | None = None,
        quantiles: int = 5,
        paths: int = PATHS,
    ) -> None:
        super().__init__(mode, alpha, max_cuts, quantiles)
        self.paths = paths

    def fit(self, X: Any, y: Any) -> Self:
        is_frame = isinstance(X, pd.DataFrame)
        self.kinds_ = [_kind(dtype) for dtype in X.infer_objects().dtypes] if is_frame else None
        if self.kinds_:
            validate_data(self, X, y, skip_check_array=True)
            _, y = check_X_y(np.zeros((len(X), 1)), y)
        else:
            X, y = validate_data(self, X, y, **_NUMBERS)
        check_classification_targets(y)
        self.classes_, labels = np.unique(y, return_inverse=True)
        table = self._table(X, self.kinds_)
        self.cuts_ = self._cut(table, labels)
        self.navigator_ = Navigator(table, labels, self.cuts_, None)
        return self

    def predict_proba(self, X: Any) -> Floats:
        check_is_fitted(self)
        X = validate_data(self, X, reset=False, skip_check_array=bool(self.kinds_), **_NUMBERS)
        check_array(np.zeros((len(X), 1)))
        return self.navigator_.shares(self._table(X, self.kinds_), self.paths)

    def predict(self, X: Any) -> Any:
        shares = self.predict_proba(X)
        return self.classes_[shares.argmax(axis=1)]


def _kind(dtype: Any) -> Kind:
    return "number" if dtype.kind in "iufm" else "date" if dtype.kind == "M" else "category"


def _typed(cells: "pd.Series[Any]", kind: Kind) -> "pd.Series[Any]":
    if kind == "number":
        return cells.dt.total_seconds() if cells.dtype.kind == "m" else pd.to_numeric(cells)
    if kind == "date":
        return pd.to_datetime(cells, utc=True).dt.tz_localize(None)
    return (
        cells.astype("category").map(as_text, na_action="ignore").astype("str").astype("category")
    )
