"""Findings as a scikit-learn transformer."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import check_array, check_is_fitted, check_X_y, validate_data

from hassescope.base.bits import Floats
from hassescope.base.progress import Progress, silent
from hassescope.discovery.each_class import search_each
from hassescope.discovery.matching import findings_of
from hassescope.discovery.problem import prepare
from hassescope.discovery.result import Discovery
from hassescope.discovery.solving import solve
from hassescope.discretization.classes import MOST_CODES
from hassescope.model.settings import Settings, merge_settings
from hassescope.reading import load_table

# ruff: noqa: N803, N806 (scikit-learn's callers may pass X by name)
# mypy: allow-subclassing-any

_NUMBERS = {"dtype": np.float64, "ensure_all_finite": "allow-nan"}
_ALL_ROWS = "all rows"


class SubgroupFeatures(TransformerMixin, BaseEstimator):
    """Searches X for subgroups in which y is unusual, and gives a column of 0 and 1 for each.

    Of more than two classes, each is searched. If nothing is found, there is one column of ones,
    so that the next step can still be fitted. The other parameters overrule `settings`.
    """

    def __init__(
        self,
        top: int | None = None,
        max_conditions: int | None = None,
        min_size: float | None = None,
        evidence: float | None = None,
        settings: Settings | None = None,
    ) -> None:
        self.top, self.max_conditions, self.min_size = top, max_conditions, min_size
        self.evidence, self.settings = evidence, settings

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.target_tags.required = True
        return tags

    def fit(self, X: Any, y: Any) -> Self:
        if isinstance(X, pd.DataFrame):
            validate_data(self, X, y, skip_check_array=True)
            _, y = check_X_y(np.zeros((len(X), 1)), y, ensure_min_samples=2)
        else:
            X, y = validate_data(self, X, y, ensure_min_samples=2, **_NUMBERS)
        frame, target = self._frame(X), "y"
        while target in frame:
            target += "_"
        chosen = {name: each for name, each in self.get_params().items() if each is not None}
        settings = merge_settings(chosen.pop("settings", None), chosen | {"target": target})
        has_classes = type_of_target(y, raise_unknown=True) == "multiclass"
        is_each = has_classes and len(np.unique(y)) <= MOST_CODES and settings.positive is None
        table = load_table(frame.assign(**{target: y}), settings)

        def search(own: Settings, progress: Progress = silent) -> Discovery:
            return solve(prepare(table, own, progress), own, progress)

        self.result_ = search_each(table, settings, search) if is_each else search(settings)
        results = [self.result_] if isinstance(self.result_, Discovery) else self.result_.values()
        self.rules_ = [*dict.fromkeys(s.rule for each in results for s in findings_of(each))]
        return self

    def transform(self, X: Any) -> Floats:
        check_is_fitted(self)
        is_frame = isinstance(X, pd.DataFrame)
        X = validate_data(self, X, reset=False, skip_check_array=is_frame, **_NUMBERS)
        ones: Floats = check_array(np.ones((len(X), 1)))
        if not self.rules_:
            return ones
        members = self.result_.members(self._frame(X))
        texts = members.columns.get_level_values(-1).tolist()
        return members.to_numpy(np.float64)[:, [*map(texts.index, self.rules_)]]

    def get_feature_names_out(self, input_features: Any = None) -> Any:
        check_is_fitted(self)
        return np.array(self.rules_ or [_ALL_ROWS], object)

    def _frame(self, cells: Any) -> pd.DataFrame:
        names = getattr(self, "feature_names_in_", [f"x{n}" for n in range(self.n_features_in_)])
        return pd.DataFrame(cells).set_axis(names, axis="columns")
