"""The classes that supervised cuts tell apart, and the rows that have them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from hassescope.base.bits import Bools, Floats, Ints
from hassescope.base.errors import InputError
from hassescope.base.progress import Progress, silent
from hassescope.discretization.axis import Axis
from hassescope.model.conditions import Condition
from hassescope.model.scaling import bins
from hassescope.model.settings import Settings
from hassescope.model.table import Table
from hassescope.model.target import Target, class_labels, labelled_rows
from hassescope.questions import ask, offer_of
from hassescope.questions.units.unit import Unit
from hassescope.questions.weights import weighed_rows, with_weights

GROUPS = 4
"""A numeric target's classes are this many groups of equal size."""
MOST_CODES = 30
"""A number column with at most this many values is taken to hold class codes."""
MOST_WRITTEN_OUT = 500_000
"""Counts that add up to more are stood for by a sample of this many rows."""

_WHY_LEFT_OUT = "it defines the question"


class Classes(NamedTuple):
    labels: Ints
    """For each row, the number of its class."""
    names: list[str]


@dataclass(frozen=True, eq=False)
class ClassedRows:
    """Rows with a class each. `counts` and `weights` are those of a `Target`."""

    table: Table
    labels: Ints
    names: list[str]
    counts: Ints | None = None
    weights: Floats | None = None
    units: Ints | None = None
    """For each row, the number of what it repeats for, such as its customer."""
    unit: Unit | None = None

    @classmethod
    def of(cls, table: Table, classes: Classes, target: Target, units: Sequence[Unit] = ()) -> Self:
        """Of several ways in which rows repeat, the first counts."""
        numbers = None if target.units is None else target.units[:, 0]
        return cls(table, *classes, target.counts, target.weights, numbers, *units[:1])

    def __len__(self) -> int:
        """The rows, written out."""
        return len(self.table) if self.counts is None else int(self.counts.sum())

    def take(self, rows: Bools | Ints) -> Self:
        """These rows, each standing for one."""
        return replace(
            self,
            table=self.table.take(rows),
            labels=self.labels[rows],
            counts=None,
            weights=None if self.weights is None else self.weights[rows],
            units=None if self.units is None else self.units[rows],
        )

    def written_out(self) -> Self:
        """Each row as many times as its count says."""
        return self if self.counts is None else self.take(_written_out(self.counts))


def classed_rows(table: Table, settings: Settings, progress: Progress = silent) -> ClassedRows:
    """The rows by the target's own classes, under any question. Without a target, all in one.

    Counts, weights and the question's further columns are no features.
    """
    own, column = offer_of(settings).columns(settings), settings.target
    table = table.leaving_out(own, _WHY_LEFT_OUT)
    count, weight = settings.count, settings.weight
    if column is None:
        table = weighed_rows(table, count, weight)
        table = table.leaving_out(filter(None, (count, weight)), _WHY_LEFT_OUT)
        target = with_weights(Target("", None, np.zeros(len(table))), table, count, weight)
        return ClassedRows.of(table, Classes(np.zeros(len(table), np.int64), ["All rows"]), target)
    plain = settings.up_to("table").replace(
        target=column,
        positive=_class_to_ask_for(labelled_rows(table, column), column),
        count=count,
        weight=weight,
        unit=settings.unit,
        ignore=settings.ignore + own,
    )
    table, question = ask(table, plain, progress)
    target = question.target
    return ClassedRows.of(table, all_classes(table, column, target.counts), target, question.units)


def target_classes(target: Target, chosen_on: Ints | slice = slice(None)) -> Classes:
    """The rest and the chosen class, or the quantile groups of a numeric target."""
    if target.is_numeric:
        numbers = np.asarray(target.values, np.float64)
        cuts = _group_cuts(Axis.of(numbers[chosen_on]))
        return _groups(target.column, numbers, cuts, list(cuts))
    rest = Condition(target.column, "!=", target.positive)
    return Classes(target.values.astype(np.int64), [str(rest), str(target)])


def all_classes(table: Table, column: str, counts: Ints | None = None) -> Classes:
    """Every value of a column that has no gaps; of a measurement, its groups."""
    kind, distinct = table.columns[column].kind, table.frame[column].nunique()
    if distinct < 2:
        raise InputError(f"The target {column!r} has only one value, so no cut can part classes.")
    if kind in ("number", "date") and distinct > MOST_CODES:
        numbers = table.numbers(column)
        written = numbers if counts is None else numbers[_written_out(counts)]
        cuts = _group_cuts(Axis.of(written, kind == "date"))
        return _groups(column, numbers, cuts, [table.to_value(column, cut) for cut in cuts])
    classes = class_labels(table, column)
    return Classes(classes.codes.astype(np.int64), classes.categories.tolist())


def _class_to_ask_for(table: Table, column: str) -> str | None:
    """Any value will do where a question has no default: dates, names, and infinite numbers."""
    kind = table.columns[column].kind
    if kind in ("date", "text") or (kind == "number" and np.isinf(table.numbers(column)).any()):
        return str(class_labels(table.take(np.arange(1)), column)[0])
    return None


def _written_out(counts: Ints) -> Ints:
    """The row that each copy is of."""
    total, most = int(counts.sum()), max(MOST_WRITTEN_OUT, len(counts))
    copies = (
        np.arange(total) if total <= most else np.random.default_rng(0).choice(total, most, False)
    )
    return counts.cumsum().searchsorted(np.sort(copies), "right")


def _group_cuts(axis: Axis) -> list[float]:
    return [axis.cut_between(rank, rank + 1) for rank in axis.quantile_gaps(GROUPS)]


def _groups(column: str, numbers: Floats, cuts: list[float], printed: list[float | str]) -> Classes:
    names = [attribute.name for attribute in bins(column, printed)] or [column]
    return Classes(np.searchsorted(cuts, numbers), names)
