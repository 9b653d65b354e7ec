"""The classes that supervised cuts tell apart."""

from typing import NamedTuple

import numpy as np

from hassescope.base.bits import Floats, Ints
from hassescope.base.errors import InputError
from hassescope.discretization.axis import Axis
from hassescope.model.conditions import Condition
from hassescope.model.scaling import bins
from hassescope.model.settings import Settings
from hassescope.model.table import Table
from hassescope.model.target import Target, class_labels

GROUPS = 4
"""A numeric target's classes are this many groups of equal size."""
MOST_CODES = 30
"""A number column with at most this many values is taken to hold class codes."""


class Classes(NamedTuple):
    labels: Ints
    """For each row, the number of its class."""
    names: list[str]


def target_classes(target: Target) -> Classes:
    """The rest and the chosen class, or the quantile groups of a numeric target."""
    if target.is_numeric:
        numbers = np.asarray(target.values, np.float64)
        cuts = _group_cuts(Axis.of(numbers))
        return _groups(target.column, numbers, cuts, list(cuts))
    rest = Condition(target.column, "!=", target.positive)
    return Classes(target.values.astype(np.int64), [str(rest), str(target)])


def all_classes(table: Table, settings: Settings) -> Classes:
    """Every value of the target, in a table from `labelled_rows`; of a measurement, its groups."""
    column = str(settings.target)
    kind, distinct = table.columns[column].kind, table.frame[column].nunique()
    if distinct < 2:
        raise InputError(f"The target {column!r} has only one value, so no cut can part classes.")
    if kind in ("number", "date") and distinct > MOST_CODES:
        numbers = table.numbers(column)
        cuts = _group_cuts(Axis.of(numbers, kind == "date"))
        return _groups(column, numbers, cuts, [table.to_value(column, cut) for cut in cuts])
    classes = class_labels(table, column)
    return Classes(classes.codes.astype(np.int64), classes.categories.tolist())


def _group_cuts(axis: Axis) -> list[float]:
    return [axis.cut_between(rank, rank + 1) for rank in axis.quantile_gaps(GROUPS)]


def _groups(column: str, numbers: Floats, cuts: list[float], printed: list[float | str]) -> Classes:
    names = [attribute.name for attribute in bins(column, printed)] or [column]
    return Classes(np.searchsorted(cuts, numbers), names)
