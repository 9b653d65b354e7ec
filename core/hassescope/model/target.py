"""The column whose unusual values are sought: one of its classes, or its mean."""

import math
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from hassescope.base.bits import Bools, Floats, Ints
from hassescope.base.errors import InputError, suggestion
from hassescope.model.conditions import format_value
from hassescope.model.settings import Direction, Settings
from hassescope.model.table import Table

YES = ("1", "true", "yes", "y")
NO = ("0", "false", "no", "n")
_AFFIRMATIVE = (*YES, "t", "positive", "pos", "ja", "oui", "sí", "sì", "sim", "tak", "да", "是")
FEWEST_IN_AN_ARM = 10
_MOST_CLASSES_OFFERED = 200
_MOST_NUMBERS_AS_CLASSES = 30
RARE = 0.05
"""A class of a smaller share of the rows is rare."""
_EVENT_SHARE = 1e-3
"""Events are tested as a class this rare, which is as good as Poisson's distribution."""
_LEAST_EXPECTED = 0.05


class Scores(NamedTuple):
    """Each row's score as a test reads it, turned so that high is sought."""

    values: Floats
    weights: Floats
    lumps: Floats
    """The weight that counts as one row of evidence."""
    is_class: bool


@dataclass(frozen=True, eq=False)
class Target:
    """One Boolean or number for each row, and how much each row stands for."""

    column: str
    positive: str | None
    """The chosen class, or None if the target is a number."""
    values: Bools | Floats
    """For each row, whether it is of the chosen class, or its number."""
    counts: Ints | None = None
    """How many times each row would stand in the table if it were written out."""
    weights: Floats | None = None
    """Those of a survey, which average 1. They change means, but add no evidence."""
    dose: Bools | Floats | None = None
    """What the values are effects of, such as a treatment. It must vary within a rule's rows."""
    units: Ints | None = None
    """For each row, its number in each way that rows repeat, such as by shop and by day."""
    noise: Floats | None = None
    """For a ratio, whose weights are its denominators: each value's variance over its mean."""

    @property
    def is_numeric(self) -> bool:
        return self.positive is None

    def __str__(self) -> str:
        return self.column if self.is_numeric else f"{self.column} = {self.positive}"

    def take(self, rows: Bools | Ints) -> Self:
        arrays: dict[str, Any] = {name: each[rows] for name, each in row_arrays(self).items()}
        return replace(self, **arrays)

    def with_scores(self, scores: Bools | Floats) -> Self:
        """Other values for the same rows."""
        return replace(self, positive="true" if scores.dtype == np.bool_ else None, values=scores)

    def scores(self, direction: Direction, residuals: Floats | None = None) -> Scores:
        """Or those of `residuals`: what some fit leaves of the `deviations`, turned likewise."""
        sign, (deviations, exponent) = 1 if direction == "high" else -1, self.deviations
        weights = np.broadcast_to(1.0, len(self.values)) if self.weights is None else self.weights
        if self.noise is not None:
            left = sign * deviations if residuals is None else residuals
            least = _LEAST_EXPECTED * np.average(self.values, weights=self.masses)
            trials = np.maximum(self.values - sign * np.ldexp(left, exponent), least) / _EVENT_SHARE
            shares = self.values / trials
            return Scores((sign < 0) + sign * shares, weights * trials, weights * self.noise, True)
        if residuals is None and not self.is_numeric:
            return Scores((self.values != (sign < 0)) * 1.0, weights, weights, True)
        return Scores(
            sign * deviations if residuals is None else residuals, weights, weights, False
        )

    @cached_property
    def varies(self) -> bool:
        return len(self.values) > 0 and bool(self.values.min() != self.values.max())

    @cached_property
    def masses(self) -> Floats | None:
        """Each row's count times its weight; None if there are neither."""
        if self.counts is None:
            return self.weights
        return np.asarray(self.counts * (1.0 if self.weights is None else self.weights))

    @property
    def row_masses(self) -> Floats:
        """`masses`, with 1 for each row if there are none."""
        return self.masses_of(self.all_rows)

    @property
    def row_counts(self) -> Ints:
        """`counts`, with 1 for each row if there are none."""
        return np.ones(len(self.values), np.int64) if self.counts is None else self.counts

    @cached_property
    def deviations(self) -> tuple[Floats, int]:
        """From the mean, over the power of two that brings the largest near 1; and its exponent."""
        scaled, exponent = _near_one(self.values)
        for _ in range(2):  # The second takes away what rounding left of a large mean.
            scaled = scaled - np.average(scaled, weights=self.masses)
        scaled, more = _near_one(scaled)
        return scaled, exponent + more

    @cached_property
    def all_rows(self) -> Bools:
        return np.ones(len(self.values), np.bool_)

    def size(self, mask: Bools | None = None) -> int:
        """The rows, written out."""
        if self.counts is None:
            return len(self.values) if mask is None else int(np.count_nonzero(mask))
        return int(self.counts.sum() if mask is None else self.counts[mask].sum())

    def positives(self, mask: Bools) -> int | None:
        """Those of the rows that are of the chosen class; None for a number."""
        return None if self.is_numeric else self.size(np.logical_and(mask, self.values))

    def effective_size(self, mask: Bools) -> float:
        """Kish's: the unweighted rows that would tell as much."""
        if self.masses is None or self.weights is None or not mask.any():
            return self.size(mask)
        return float(self.masses[mask].sum() ** 2 / (self.masses[mask] @ self.weights[mask]))

    def mean(self, mask: Bools) -> float | None:
        if not mask.any():
            return None
        if self.weights is None and (positives := self.positives(mask)) is not None:
            return positives / self.size(mask)
        scaled, exponent = _near_one(self.values[mask])
        return math.ldexp(np.average(scaled, weights=self.masses_of(mask)), exponent)

    def standard_deviation(self, mask: Bools) -> float:
        (scaled, exponent), masses = _near_one(self.values[mask]), self.masses_of(mask)
        squares = (scaled - np.average(scaled, weights=masses)) ** 2
        return math.ldexp(math.sqrt(np.average(squares, weights=masses)), exponent)

    def masses_of(self, mask: Bools) -> Floats:
        return np.ones(np.count_nonzero(mask)) if self.masses is None else self.masses[mask]

    def weights_of(self, mask: Bools) -> Floats:
        return np.ones(np.count_nonzero(mask)) if self.weights is None else self.weights[mask]


def row_arrays(holder: Any) -> dict[str, Any]:
    """The fields of a dataclass that have one item a row."""
    values = {each.name: getattr(holder, each.name) for each in fields(holder)}
    return {name: value for name, value in values.items() if isinstance(value, np.ndarray)}


def _near_one(values: Bools | Floats) -> tuple[Floats, int]:
    """Exactly scaled, so that neither 1e308 nor 1e-320 is lost in a sum or a square."""
    numbers = np.asarray(values, np.float64)
    exponent = math.frexp(max(numbers.max(), -numbers.min()))[1]
    if abs(exponent) < 1000:
        return numbers * 2.0**-exponent, exponent
    return np.ldexp(numbers, -exponent), exponent


def labelled_rows(table: Table, column: str | None) -> Table:
    """The table without the rows that have no target value, and a notice if there were any."""
    if column is None:
        raise InputError("Choose a target column.")
    table.column(column)
    present = table.frame[column].notna().to_numpy()
    if not present.any():
        raise InputError(f"The column {column!r} is empty in every row.")
    if present.all():
        return table
    notice = f"Rows with no value for {column!r} are left out: {(~present).sum():,}."
    return replace(table.take(present), notices=(*table.notices, notice))


def class_labels(table: Table, column: str) -> pd.Categorical:
    """The column's values as classes, named as they are printed."""
    classes = pd.Categorical(table.frame[column])
    if not classes.value_counts().all():  # Far quicker than looking for them again.
        classes = classes.remove_unused_categories()
    return classes.rename_categories(_label)


def choose_target(table: Table, settings: Settings) -> Target:
    """The target that the settings name, in a table from `labelled_rows`."""
    column = str(settings.target)
    cells = table.frame[column]
    distinct = cells.nunique()
    if distinct < 2:
        raise InputError(
            f"The target {column!r} has only one value, {format_value(cells.iloc[0])!r}, "
            "so no group of rows can differ from the rest."
        )
    if table.columns[column].kind == "number" and settings.positive is None and distinct > 2:
        numbers = table.numbers(column)
        if not np.isfinite(numbers).all():
            raise InputError(f"The target {column!r} holds an infinite value, so it has no mean.")
        return Target(column, None, numbers)
    classes = class_labels(table, column)
    if settings.positive is None:
        if not has_default_class(table, column, distinct):
            held = "dates" if table.columns[column].kind == "date" else "another text in every row"
            raise InputError(
                f"The target {column!r} holds {held}. "
                "Choose a column of classes or numbers, or name the one value to look for."
            )
        positive = default_class(classes)
    else:
        positive = find_class(settings.positive, column, classes.categories.tolist())
    return Target(column, positive, np.asarray(classes == positive))


def read_target(table: Table, column: str, positive: str | None) -> Target:
    """A target that was chosen elsewhere, in a table from `labelled_rows`."""
    if positive is None:
        return Target(column, None, numbers_of(table, column, "target"))
    return Target(column, positive, np.asarray(class_labels(table, column) == positive))


def numbers_of(table: Table, name: str, what: str) -> Floats:
    """A column that a question needs as finite numbers. One of two values is read as categories."""
    try:
        is_date = table.column(name).kind == "date"
        numbers = np.full(1, np.nan) if is_date else table.frame[name].to_numpy(np.float64)
    except ValueError:
        numbers = np.full(1, np.nan)
    if not np.isfinite(numbers).all():
        raise InputError(f"The {what} {name!r} must hold finite numbers.")
    return numbers


def classes_to_seek(table: Table, column: str | None) -> list[str | None]:
    """First what is sought if the user does not say, or None; then the commonest classes.

    "" stands for the column as a number.
    """
    if column is None or column not in table.columns or table.frame[column].isna().all():
        return []
    distinct = table.frame[column].nunique()
    is_number = table.columns[column].kind == "number" and distinct > 2
    if is_number and distinct > _MOST_NUMBERS_AS_CLASSES:
        return [""]
    labels = class_labels(table, column)
    common = labels.value_counts().nlargest(_MOST_CLASSES_OFFERED).sort_index().index
    default = default_class(labels) if has_default_class(table, column, distinct) else None
    return ["" if is_number else default, *common]


def has_default_class(table: Table, column: str, distinct: int) -> bool:
    """Of dates and of names, no value is the natural one to look for."""
    kind = table.columns[column].kind
    return not ((kind == "date" and distinct > 2) or (kind == "text" and distinct == len(table)))


def default_class(classes: pd.Categorical) -> str:
    """The one that says yes; or else of two classes the rarer, and of more the commonest."""
    counts = sorted((count, str(name)) for name, count in classes.value_counts().items())
    if len(counts) > 2:  # Here 1 and t are just some of the codes.
        return next((name for _, name in counts if name.lower() in ("yes", "true")), counts[-1][1])
    return next((name for _, name in counts if name.lower() in _AFFIRMATIVE), counts[0][1])


def _label(value: Any) -> str:
    is_moment = isinstance(value, pd.Timestamp)
    return str(value).removesuffix(" 00:00:00") if is_moment else format_value(value)


def find_class(wanted: str, column: str, classes: list[str]) -> str:
    if wanted in classes:
        return wanted
    alike = [name for name in classes if loosely(name) == loosely(wanted)]
    if len(alike) != 1:
        raise InputError(f"{column!r} has no value {wanted!r}. {suggestion(wanted, classes)}")
    return alike[0]


def loosely(name: str) -> str:
    """The same for all ordinary spellings of a class, such as Yes, TRUE and 1.0."""
    plain = name.strip().casefold().removesuffix(".0").removesuffix(".")
    return "yes" if plain in YES else "no" if plain in NO else plain
