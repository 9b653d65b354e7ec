"""A model's predictions as they stand in a column: classes, probabilities or numbers."""

import math
import re
from typing import Literal, NamedTuple

import numpy as np

from hassescope.base.bits import Bools, Floats
from hassescope.base.errors import InputError, option, suggestion
from hassescope.base.formatting import listed
from hassescope.model.conditions import format_value
from hassescope.model.settings import Error, Settings
from hassescope.model.table import Table
from hassescope.model.target import Target, class_labels, find_class, loosely, numbers_of
from hassescope.questions.intervals import Z_95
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
    if table.columns[column].unit == "%":
        return "probabilities"
    if table.columns[column].kind == "number" and (table.numbers(column) % 1 > 0).any():
        known = {*map(loosely, class_labels(table, str(settings.target)).categories)}
        values = table.frame[column].dropna().unique()
        if not all(loosely(format_value(each)) in known for each in values):
            return "probabilities"
    return "classes"


def read_predictions(table: Table, target: Target, column: str, form: Form) -> Predictions:
    """Probabilities are left as those of the class that the column gives them for."""
    if form == "classes":
        return _classes(table, target.column, column)
    numbers = numbers_of(table, column, "prediction")
    if form == "numbers":
        check_scale(column, numbers)
        check_scale(target.column, target.values)
        return Predictions(form, target.values.astype(float), numbers)
    whole = 100 if table.columns[column].unit == "%" else 1
    if len(outside := numbers[(numbers < 0) | (numbers > whole)]):
        raise InputError(
            f"The prediction {column!r} holds {format_value(float(outside[0]))}, which is neither "
            f"a class of {target.column!r} nor a probability from 0 to 1, or from 0% to 100%."
        )
    others = [
        each for each in class_labels(table, target.column).categories if each != target.positive
    ]
    other = others[0] if len(others) == 1 else f"not {target.positive}"
    return Predictions(
        form, target.values.astype(float), numbers / whole, (other, str(target.positive))
    )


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


def class_of_probabilities(table: Table, settings: Settings) -> str:
    target, column = str(settings.target), str(settings.prediction)
    classes = class_labels(table, target).categories.tolist()
    if (named := settings.probability_of or likely_class(table, settings)) is None:
        raise InputError(
            f"Of which class of {target!r} does {column!r} hold the probability: "
            f"{listed(classes, 12, 'or')}? Give it as {option('probability_of')}."
        )
    named = find_class(named, target, classes)
    if classes[2:] and find_class(settings.positive or named, target, classes) != named:
        raise InputError(
            f"{column!r} holds the probability of {named!r}, which says too little about "
            f"{settings.positive!r}, one of several other classes."
        )
    return named


def likely_class(table: Table, settings: Settings) -> str | None:
    """Of two, the one whose rows clearly score higher; or else the one that its name ends in."""
    column, labels = str(settings.prediction), class_labels(table, str(settings.target))
    classes = labels.categories.tolist()
    if len(classes) == 2:
        numbers = table.numbers(column)
        known = ~np.isnan(numbers) & (labels.codes >= 0)
        marks = np.asarray(labels.codes[known] == 1)
        area = area_under_curve(Target(column, None, numbers[known]), marks)
        lead = 0.0 if area is None else area - 0.5
        if abs(lead) * math.sqrt(12 * marks.sum() * (~marks).sum() / (len(marks) + 1)) > Z_95:
            return str(classes[lead > 0])
    for name in sorted(classes, key=len, reverse=True):
        if re.search(rf"(^|[\W_]){re.escape(name)}\W?$", column, re.IGNORECASE):
            return str(name)
    if classes[2:]:  # The column can speak of no other class than the one in question.
        return settings.positive
    return next((name for name in classes if loosely(name) == "yes"), None)


def area_under_curve(probabilities: Target, truths: Bools) -> float | None:
    """The chance that a row of the class has a higher probability than another row (ROC AUC)."""
    if truths.all() or not truths.any():
        return None
    ranks = probabilities.with_scores(percentiles(probabilities))
    return 0.5 + (ranks.mean(truths) or 0) - (ranks.mean(~truths) or 0)
