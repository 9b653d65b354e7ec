"""Columns that go with the arms, and may have been measured after the treatment.

To adjust for such a column hides the effect, and not to adjust for an earlier one makes one up.
One sign tells them apart. If a column decided who is treated, whatever goes with it would go with
the arms too. If it follows from a treatment by lot, those columns are balanced, and seem to go with
the arms only once it is held fixed (it is a *collider*).
"""

import math
import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from hassescope.base.bits import Bools, Floats
from hassescope.model.table import Table
from hassescope.model.target import Target
from hassescope.questions.median import percentiles
from hassescope.questions.question import Question
from hassescope.reading.types.roles import words_of

_MOST_SUSPECTS = 3
"""If more columns go with the arms, the table is no experiment."""
_MOST_LEVELS, _MOST_TERMS, _ROWS_A_TERM = 8, 200, 10
_CLEAR_Z, _BALANCED_Z = 4.0, 2.5
_BY_LOT = re.compile(r"\b(placebo|sham|variant|holdout|random\w*|experiment\w*|a ?b)\b")
_AFTERWARDS = re.compile(r"\b(post|after\w*|follow ?up|later|subsequent)\b")


class Suspects(NamedTuple):
    """The few columns that go with the arms, while all others are balanced."""

    names: list[str]
    are_colliders: bool
    turn_the_answer: bool
    """Whether to adjust for them halves a clear effect, or doubles it, or changes its sign."""


def suspects(table: Table, names: list[str], target: Target, arms: Bools) -> Suspects | None:
    """By least squares, which is enough to see that much."""
    terms = [(name, each) for name in names for each in _terms(table, name, target)]
    rows = target.effective_size(target.all_rows)
    if not 0 < len(terms) <= min(_MOST_TERMS, rows / _ROWS_A_TERM) or arms.all() or not arms.any():
        return None
    owners = np.array([name for name, _ in terms], object)
    outcome = target.deviations[0]
    columns = np.column_stack([*(each for _, each in terms), arms, outcome]).astype(float)
    covariances = np.cov(columns.T, aweights=target.masses, bias=True)
    # From here on, a variable is its factors on those columns.
    *each_term, arm, outcome = np.eye(len(covariances))
    basis = np.array(each_term)

    def fit(variable: Floats, on: Floats) -> Floats:
        factors = np.linalg.lstsq(on @ covariances @ on.T, on @ covariances @ variable)[0]
        return np.asarray(factors @ on)

    def slope(variable: Floats, on: Floats) -> tuple[float, float]:
        """And its z."""
        both, own = float(variable @ covariances @ on), float(on @ covariances @ on)
        other = float(variable @ covariances @ variable)
        return both / max(own, 1e-12), both * math.sqrt(rows / max(own * other, 1e-24))

    found = [*dict.fromkeys(owners[[abs(slope(each, arm)[1]) > _CLEAR_Z for each in basis]])]
    if not 0 < len(found) <= _MOST_SUSPECTS:
        return None
    is_own = np.isin(owners, found)
    leaning = fit(arm, basis[is_own])
    # What the balanced columns tell of the suspects.
    told = fit(leaning, basis[~is_own])
    alone, held = slope(told, arm)[1], slope(told - fit(told, basis[is_own]), arm - leaning)[1]
    without, adjusted = (
        slope(outcome - fit(outcome, on), arm - fit(arm, on)) for on in (basis[~is_own], basis)
    )
    is_clear = max(abs(without[1]), abs(adjusted[1])) > _CLEAR_Z
    is_alike = 0.5 < adjusted[0] / (without[0] or 1e-300) < 2
    return Suspects(found, held < -_CLEAR_Z and abs(alone) < _BALANCED_Z, is_clear and not is_alike)


def sounds_like_an_experiment(question: Question, arms: Bools, names: list[str]) -> bool:
    """By the words for the arms, or for these columns.

    Studies without a lot have controls too, but seldom as many as treated rows.
    """
    settings, target = question.settings, question.target
    words = words_of(f"{settings.treatment} {settings.control} {settings.treated}")
    surplus = (target.size(arms) - target.size(~arms)) / math.sqrt(target.size())
    is_even = "control" in words and abs(surplus) < _BALANCED_Z
    is_later = any(_AFTERWARDS.search(words_of(name)) for name in names)
    return is_even or is_later or bool(_BY_LOT.search(words))


def _terms(table: Table, name: str, weighing: Target) -> list[Floats | Bools]:
    """A number's ranks; or whether a row has each of the commonest categories."""
    if table.columns[name].is_quantity:
        return [percentiles(weighing.with_scores(table.numbers(name)))]
    codes = pd.factorize(table.frame[name], sort=True, use_na_sentinel=False)[0]
    commonest = np.argsort(-np.bincount(codes, weighing.counts), kind="stable")
    return [codes == each for each in commonest[:_MOST_LEVELS]]
