"""A model's predictions as they stand in a column: classes, probabilities or numbers."""

import re
from typing import Literal, NamedTuple

import numpy as np

from hassescope.base.bits import Bools, Floats
from hassescope.base.errors import InputError, suggestion
from hassescope.model.conditions import format_value
from hassescope.model.settings import Error, Settings
from hassescope.model.table import Table
from hassescope.model.target import Target, class_labels, loosely, numbers_of
from hassescope.questions.lines import check_scale
from hassescope.questions.median import percentiles

Form = Literal["classes", "probabilities", "numbers"]

OF_CLASSES: tuple[Error, ...] = ("wrong-class", "false-positive", "false-negative")
_OF_NUMBERS: tuple[Error, ...] = ("absolute", "squared", "signed")
ERRORS: dict[Form, tuple[Error, ...]] = {
    "classes": OF_CLASSES,
    "probabilities": ("log-loss", *OF_CLASSES, *_OF_NUMBERS),
    "numbers": _OF_NUMBERS,
}
"""For each form of prediction, the errors that it can make. The first is the default."""


class Predictions(NamedTuple):
    """Classes go by their place in `classes`. Beside a probability, the truth is 0 or 1."""

    form: Form
    truths: Floats
    predicted: Floats
    classes: tuple[str, ...] = ()


def form_of(table: Table, settings: Settings, is_numeric: bool) -> Form:
    """Numbers that are all among the target's classes are codes, and no probabilities."""
    column = str(settings.prediction)
    if is_numeric:
        return "numbers"
    if table.columns[column].kind == "number" and (table.numbers(column) % 1 > 0).any():
        known = {*map(loosely, class_labels(table, str(settings.target)).categories)}
        values = table.frame[column].dropna().unique()
        if not all(loosely(format_value(each)) in known for each in values):
            return "probabilities"
    return "classes"


def read_predictions(table: Table, target: Target, column: str, form: Form) -> Predictions:
    if form == "classes":
        return _classes(table, target.column, column)
    numbers = numbers_of(table, column, "prediction")
    if form == "numbers":
        check_scale(column, numbers)
        check_scale(target.column, target.values)
        return Predictions(form, target.values.astype(float), numbers)
    if len(outside := numbers[(numbers < 0) | (numbers > 1)]):
        raise InputError(
            f"The prediction {column!r} holds {format_value(float(outside[0]))}, which is neither "
            f"a class of {target.column!r} nor a probability from 0 to 1."
        )
    others = [
        each for each in class_labels(table, target.column).categories if each != target.positive
    ]
    other = others[0] if len(others) == 1 else f"not {target.positive}"
    return Predictions(form, target.values.astype(float), numbers, (other, str(target.positive)))


def _classes(table: Table, target: str, column: str) -> Predictions:
    truths, predicted = class_labels(table, target), class_labels(table, column)
    classes = truths.categories.tolist()
    known = {loosely(name): place for place, name in enumerate(classes)}
    places = []
    for name in predicted.categories:
        if loosely(name) not in known:
            raise InputError(
                f"The prediction {column!r} holds {name!r}, which is not a class of {target!r}. "
                f"{suggestion(name, classes)}"
            )
        places.append(classes.index(name) if name in classes else known[loosely(name)])
    codes = np.array(places, float)[predicted.codes]
    return Predictions("classes", truths.codes.astype(float), codes, tuple(classes))


def class_of_probabilities(table: Table, target: str, column: str) -> str:
    """The one that the column's name ends in; or else, of two, the one whose rows score higher."""
    labels = class_labels(table, target)
    classes = labels.categories.tolist()
    if len(classes) == 2:
        probabilities = Target(column, None, table.numbers(column))
        return str(
            classes[(area_under_curve(probabilities, np.asarray(labels.codes == 1)) or 0) >= 0.5]
        )
    for name in sorted(classes, key=len, reverse=True):
        if re.search(rf"(^|[\W_]){re.escape(name)}\W?$", column, re.IGNORECASE):
            return str(name)
    raise InputError(
        f"{target!r} has {len(classes):,} classes. "
        f"Give the one whose probability {column!r} holds as the 'positive' class."
    )


def area_under_curve(probabilities: Target, truths: Bools) -> float | None:
    """The chance that a row of the class has a higher probability than another row (ROC AUC)."""
    if truths.all() or not truths.any():
        return None
    ranks = probabilities.with_scores(percentiles(probabilities))
    return 0.5 + (ranks.mean(truths) or 0) - (ranks.mean(~truths) or 0)
