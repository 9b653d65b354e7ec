"""Where does a model fail?"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from hassescope.base import limits
from hassescope.base.bits import Bools, Floats
from hassescope.base.errors import InputError
from hassescope.base.formatting import counted, format_number
from hassescope.model.settings import Settings
from hassescope.model.table import Table
from hassescope.model.target import (
    Target,
    choose_target,
    class_labels,
    classes_to_seek,
    default_class,
)
from hassescope.questions.intervals import Interval, Margins, student_interval, wilson_interval
from hassescope.questions.lines import fit_line
from hassescope.questions.offer import CLASS, RANGE, TARGET, Choice, Offer, columns_that
from hassescope.questions.pictures import Cloud, Confusion, Scatter, rows_to_plot
from hassescope.questions.predictions import (
    ERRORS,
    OF_CLASSES,
    Form,
    area_under_curve,
    class_of_probabilities,
    form_of,
    likely_class,
    read_predictions,
)
from hassescope.questions.question import Detail, Question, Scale, against_rest
from hassescope.questions.units.errors import widened_for_units

_NAMES = {
    "wrong-class": "error rate",
    "false-positive": "false positive rate",
    "false-negative": "false negative rate",
    "log-loss": "log loss",
    "absolute": "mean absolute error",
    "squared": "mean squared error",
    "signed": "mean signed error",
}
_LEAST_PROBABILITY = 1e-15


def _form(table: Table, settings: Settings) -> Form | None:
    if settings.prediction not in table.columns or settings.target not in table.columns:
        return None
    is_numeric = not settings.positive and classes_to_seek(table, settings.target)[:1] == [""]
    return form_of(table, settings, is_numeric and settings.error not in OF_CLASSES)


def _errors_to_offer(table: Table, settings: Settings) -> list[str | None]:
    form = _form(table, settings.replace(error=None))
    return [ERRORS[form][0], *ERRORS[form]] if form else []


def _owners_to_offer(table: Table, settings: Settings) -> list[str | None]:
    if _form(table, settings) != "probabilities":
        return []
    return [likely_class(table, settings), *classes_to_seek(table, settings.target)[1:]]


def _classes_to_offer(table: Table, settings: Settings) -> list[str | None]:
    """Beside probabilities, the class in question is theirs unless another is chosen."""
    classes = classes_to_seek(table, settings.target)
    if owners := _owners_to_offer(table, settings.replace(positive=None)):
        classes[0] = settings.probability_of or owners[0]
    return classes


@dataclass(frozen=True, eq=False)
class ModelErrors(Question):
    offer = Offer(
        "errors",
        "Where does a model fail?",
        "Finds groups in which a column of predictions is unusually wrong.",
        "wine-model",
        (
            TARGET._replace(label="Truth", help="The column that the model tried to predict."),
            CLASS._replace(
                help="The class that counts as positive.",
                options=_classes_to_offer,
                names={"": "Its value"},
            ),
            Choice(
                "prediction",
                "Prediction",
                "A column of predicted classes, probabilities or numbers.",
                columns_that(lambda table, name: table.columns[name].kind != "date", "target"),
            ),
            Choice(
                "probability_of",
                "Probability of",
                "The class whose probability the prediction is.",
                _owners_to_offer,
            ),
            Choice(
                "error",
                "Error",
                "What counts as failing.",
                _errors_to_offer,
                {error: name.capitalize() for error, name in _NAMES.items()},
            ),
            RANGE,
        ),
        ("Highest error", "Lowest error"),
    )

    form: Form
    truths: Floats
    predicted: Floats
    classes: tuple[str, ...]
    """These four are as in `Predictions`."""

    @classmethod
    def answering_rows(cls, table: Table, settings: Settings) -> tuple[Table, Settings]:
        table, _ = super().answering_rows(table, settings)
        if _form(table, settings) == "probabilities":
            return table, settings.replace(probability_of=class_of_probabilities(table, settings))
        if settings.probability_of is not None:
            raise InputError(f"The prediction {settings.prediction!r} holds no probabilities.")
        return table, settings

    @classmethod
    def choose_target(cls, table: Table, settings: Settings) -> Target:
        positive = settings.positive or settings.probability_of
        target = choose_target(table, settings.replace(positive=positive))
        if target.is_numeric and settings.error in OF_CLASSES:
            positive = default_class(class_labels(table, target.column))
            return choose_target(table, settings.replace(positive=positive))
        return target

    @classmethod
    def read(cls, table: Table, target: Target, settings: Settings) -> Self:
        column, form = str(settings.prediction), form_of(table, settings, target.is_numeric)
        predictions = read_predictions(table, target, column, form)
        if settings.probability_of not in (None, target.positive):
            predictions = predictions._replace(predicted=1 - predictions.predicted)
        limits.check(len(predictions.classes), limits.CLASSES, "classes")
        error = settings.error or ERRORS[form][0]
        if error not in ERRORS[form]:
            raise InputError(
                f"The prediction {column!r} holds {form}, which have no error {error!r}. "
                f"Choose from {', '.join(ERRORS[form])}."
            )
        return cls(target, settings.direction, *predictions, settings=settings.replace(error=error))

    @cached_property
    def _guesses(self) -> Floats:
        """The predicted class: from a probability of 0.5 on, the one that the column is of."""
        is_turned = self.settings.probability_of not in (None, self.target.positive)
        return np.ceil(self.predicted - 0.5) if is_turned else np.floor(self.predicted + 0.5)

    @cached_property
    def _says_positive(self) -> Bools:
        places = [place for place, name in enumerate(self.classes) if name == self.target.positive]
        return np.isin(self._guesses, places)

    @cached_property
    def _losses(self) -> Target:
        losses: Bools | Floats
        misses = self.predicted - self.truths
        match self.settings.error:
            case "wrong-class":
                losses = self._guesses != self.truths
            case "false-positive" | "false-negative":
                losses = self._says_positive != self.target.values
            case "log-loss":
                losses = -np.log((1 - np.abs(misses)).clip(_LEAST_PROBABILITY))
            case error:
                losses = (
                    misses if error == "signed" else np.abs(misses) ** (1 + (error == "squared"))
                )
        return self.target.with_scores(losses)

    @cached_property
    def _exposed(self) -> Bools:
        """The rows in which the error can happen. Only a negative can be a false positive."""
        if self.settings.error in ("false-positive", "false-negative"):
            return np.asarray(self.target.values == (self.settings.error == "false-negative"))
        return self.target.all_rows

    @cached_property
    def scored(self) -> Target:
        """A row in which the error cannot happen is neutral, or the class's rate would count."""
        if self._exposed.all():
            return self._losses
        scores = np.where(self._exposed, self._losses.values, self.overall or 0.0)
        return self.target.with_scores(scores)

    @cached_property
    def exposure(self) -> Floats:
        return self._exposed.astype(np.float64)

    @property
    def scale(self) -> Scale:
        return "difference" if self._losses.is_numeric else "odds"

    @property
    def outcomes(self) -> dict[str, Target]:
        return {"the error": self._losses}

    def estimate(self, mask: Bools) -> float | None:
        return self._losses.mean(mask & self._exposed)

    def _interval(self, mask: Bools, margins: Margins) -> Interval | None:
        interval = student_interval if self._losses.is_numeric else wilson_interval
        return interval(self._losses, mask & self._exposed, margins)

    def details(self, mask: Bools) -> tuple[Detail, ...]:
        if self.form == "classes":
            return self._commonest_mistake(mask)
        misses = self.target.with_scores(self.predicted - self.truths)
        bias, margins = misses.mean(mask), widened_for_units(Margins(), misses, mask)
        interval = student_interval(misses, mask, margins)
        lean = "neither too high nor too low, as far as can be told"
        if bias and interval and interval[0] * interval[1] > 0:
            amount = format_number(abs(bias), percent=self.form == "probabilities")
            amount = amount.replace("%", " points")
            lean = f"too {'high' if bias > 0 else 'low'} by {amount} on average"
        leaning = Detail("predictions", bias, interval, lean)
        if self.form == "numbers":
            return (leaning,)
        return leaning, against_rest("AUC", self._area_under_curve, mask)

    def _area_under_curve(self, mask: Bools) -> float | None:
        probabilities = self.target.with_scores(self.predicted).take(mask)
        return area_under_curve(probabilities, self.truths[mask] > 0)

    def _commonest_mistake(self, mask: Bools) -> tuple[Detail, ...]:
        wrong = mask & (self._guesses != self.truths)
        if not wrong.any():
            return ()
        cell = np.unravel_index(self._confusion(wrong).argmax(), (len(self.classes),) * 2)
        rows = self.target.size(mask & (self.truths == cell[0]) & (self._guesses == cell[1]))
        truth, guess = (self.classes[each] for each in cell)
        text = f"{truth} is taken for {guess}, in {counted(rows, 'row')}"
        return (Detail("commonest mistake", rows, None, text),)

    def picture(self, mask: Bools) -> Confusion | Scatter:
        if self.form != "numbers":
            return Confusion(
                self.classes, self._confusion(mask), self._confusion(~mask), self.weighting
            )
        column = str(self.settings.prediction)
        return Scatter(column, f"{column} − {self.target}", self._cloud(mask), self._cloud(~mask))

    def _confusion(self, mask: Bools) -> Floats:
        size = len(self.classes)
        cells = (self.truths * size + self._guesses)[mask].astype(np.int64)
        sums = np.bincount(cells, self.target.masses_of(mask), size * size)
        return sums.astype(float).reshape(size, size)

    def _cloud(self, mask: Bools) -> Cloud:
        x, y, rows = self.predicted, self.predicted - self.truths, rows_to_plot(self.target, mask)
        line = fit_line(x, y, self.target, mask)
        return Cloud(x[rows], y[rows], line.ends(x[rows]) if line else None)

    @property
    def figure_name(self) -> str:
        return _NAMES[str(self.settings.error)]

    @property
    def subject(self) -> str:
        return str(self.settings.prediction)

    @property
    def scores_name(self) -> str:
        return "the errors"

    @property
    def positives_name(self) -> str:
        sought = "the errors" if self.direction == "high" else "the right predictions"
        return sought + self.weighting

    @property
    def notices(self) -> tuple[str, ...]:
        error, notices = self.settings.error, []
        if self.form == "probabilities":
            threshold = " From 0.5 on, it predicts that class." * (error in OF_CLASSES)
            owner = f"{self.target.column} = {self.settings.probability_of or self.target.positive}"
            notices.append(f"{self.subject!r} is read as the probability of {owner}.{threshold}")
            if owner != str(self.target):
                notices.append(f"The class in question is the other one, {self.target}.")
        if error in ("false-positive", "false-negative"):
            among = "with" if error == "false-negative" else "without"
            notices.append(f"The {self.figure_name} is a share of the rows {among} {self.target}.")
        if error == "signed":
            notices.append("The error is the prediction less the truth: above 0 is too high.")
        return tuple(notices)

    def format(self, figure: float | None, *beside: float | None) -> str:
        return format_number(figure, *beside, percent=not self._losses.is_numeric)
