"""The metric in every period of a table, from which the two to compare are chosen."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from hassescope.base.bits import Bools, Floats
from hassescope.model.conditions import select
from hassescope.model.table import Table
from hassescope.model.target import class_labels, labelled_rows, numbers_of
from hassescope.questions.change.periods import THROUGH, periods_to_offer
from hassescope.questions.change.question import Change
from hassescope.questions.weights import weighed_rows

STEPS = {"Day": "D", "Week": "W", "Month": "M", "Quarter": "Q", "Year": "Y"}
_MOST_STEPS = 400


class History(NamedTuple):
    names: list[str]
    """As `before` and `after` take them."""
    levels: Floats
    in_before: Bools
    in_after: Bools
    """Whether the step has rows of the question's periods."""


def usual_step(question: Change) -> str | None:
    """The nearest to the later period in length; None unless that is of dates."""
    if (days := question.periods[1].days) is None:
        return None
    lengths = dict(zip(STEPS, (1, 7, 30, 91, 365), strict=True))
    return min(lengths, key=lambda name: abs(np.log(lengths[name] / days)))


def history(table: Table, question: Change, step: str | None) -> History:
    """`table` has all rows. Of very many steps, it gives the latest."""
    settings, column = question.settings, str(question.settings.period)
    share = table.sampling.share if table.sampling else 1.0
    if table.sampling:  # The rows that were added are of the two periods alone.
        table = table.take(table.places < table.sampling.plain)
    table = weighed_rows(table, settings.count, settings.weight)
    for name in filter(None, (column, settings.target, settings.per)):
        table = labelled_rows(table, name)
    table = table.take(select(table, question.within))
    if step:
        codes, spans = pd.factorize(table.frame[column].dt.to_period(STEPS[step]), sort=True)
        names = [str(each).replace("/", THROUGH) for each in spans]
    else:
        names = periods_to_offer(table, column)
        codes = pd.Categorical(class_labels(table, column)).set_categories(pd.Index(names)).codes
        table, codes = table.take(codes >= 0), codes[codes >= 0]

    def numbers(name: str | None) -> Floats:
        return numbers_of(table, name, "column") if name else np.ones(len(table))

    masses = numbers(settings.count) * numbers(settings.weight) / share
    amounts = question.read_target(table, settings, question.target.positive).values
    sums, sizes, before, after = (
        np.bincount(codes, masses * each, len(names))[-_MOST_STEPS:]
        for each in (
            amounts,
            numbers(settings.per),
            *(select(table, period.conditions) for period in question.periods),
        )
    )
    levels = sums if question.is_total else sums / np.where(sizes > 0, sizes, np.nan)
    return History(names[-_MOST_STEPS:], np.asarray(levels, np.float64), before > 0, after > 0)
