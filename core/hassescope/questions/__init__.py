"""What can be asked of the rows. A new kind of question is a new file, entered in `KINDS`."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import msgspec
import numpy as np

from hassescope.base.bits import Floats
from hassescope.base.errors import InputError, option
from hassescope.base.progress import Progress, silent
from hassescope.model.conditions import describe, select
from hassescope.model.settings import PARTS, Settings, asking_parts
from hassescope.model.table import Table
from hassescope.model.target import labelled_rows
from hassescope.questions.allowing import Allowing
from hassescope.questions.change.question import Change
from hassescope.questions.effect import Effect
from hassescope.questions.intervals import Margins
from hassescope.questions.mean import Mean
from hassescope.questions.median import Median
from hassescope.questions.model_errors import ModelErrors
from hassescope.questions.offer import PLAIN, RANGE, Offer
from hassescope.questions.orders import with_plain_orders
from hassescope.questions.question import Question
from hassescope.questions.rate import Rate
from hassescope.questions.ratio import Ratio
from hassescope.questions.resampling import Asked, halves, shuffled
from hassescope.questions.scope import Given, check_scope, read_scope, settled
from hassescope.questions.slips import rows_in_range
from hassescope.questions.slope import Slope
from hassescope.questions.survival import Survival
from hassescope.questions.survival_effect import SurvivalEffect
from hassescope.questions.units.unit import Unit
from hassescope.questions.weights import (
    count_column,
    weighed_rows,
    weight_column,
    weight_notices,
    with_weights,
)

__all__ = [
    "KINDS",
    "OFFERS",
    "Margins",
    "Question",
    "SavedQuestion",
    "answering_rows",
    "ask",
    "ask_again",
    "halves",
    "kind_of",
    "offer_of",
    "reopen",
    "saved_question",
    "shuffled",
]

KINDS: tuple[type[Question], ...] = (
    Change,
    Median,
    SurvivalEffect,
    Effect,
    ModelErrors,
    Survival,
    Slope,
    Ratio,
    Mean,
    Rate,
)
"""The first that fits the settings is the one asked."""
OFFERS = (
    PLAIN,
    *{kind.offer.name: kind.offer for kind in KINDS if kind.offer is not PLAIN}.values(),
)

_DEFINES = "it defines the question"
_ROUNDING = 1e-9


class SavedQuestion(msgspec.Struct, frozen=True):
    """What to save of a question, beside its table, the settings and its `fits`."""

    positive: str | None
    """The target's class."""
    choices: dict[str, Any] = {}
    """The settings that may have been left to a default."""
    remarks: tuple[str, ...] = ()
    horizon: float | None = None
    units: tuple[Unit, ...] = ()


def ask(table: Table, settings: Settings, progress: Progress = silent) -> Asked:
    """The question, and the rows that can answer it. Its own columns are left out of rules."""
    _check_one_question(settings)
    count, notices = count_column(
        labelled_rows(table, settings.target or settings.period), settings
    )
    weight, declared = weight_column(table, settings)
    settings = settings.up_to("target").replace(count=count or "", weight=weight or "")
    table.check_read(
        filter(None, (settings.target, *asking_parts(settings).values(), count, weight))
    )
    table, settings = answering_rows(*settled(table, settings))
    kind = kind_of(settings, is_numeric=True)
    target = with_weights(kind.choose_target(table, settings), table, count, settings.weight)
    question = kind_of(settings, target.is_numeric).read(table, target, settings)
    stand_ins = question.stand_ins(table)
    notices = [
        *table.notices,
        *notices,
        *declared,
        *weight_notices(target, settings.weight),
        *stand_ins.values(),
    ]
    table = replace(table.leaving_out(stand_ins, _DEFINES), notices=tuple(notices))
    check_scope(table, settings, question.columns)
    table, question = _in_scope(table, question)
    question = question.fitted(table, progress)
    _check_scores(question)
    return with_plain_orders(table, question.scored, settings), question


def _in_scope(table: Table, question: Question) -> Asked:
    """Defaults and units are those of all rows, so that looking inside changes no class."""
    settings, (within, given) = question.settings, read_scope(table, question.settings)
    marked, units = question.find_units(table, settings)
    if within:
        table, question = _inside(table, replace(question, within=within))
        kept = tuple(each for each in units if np.ptp(each.numbers(table)))
        if kept and kept == units:
            marked = replace(table, columns=marked.columns)
        else:
            named = [name for name in settings.unit or () if table.frame[name].nunique() > 1]
            looked_for = settings.replace(unit=settings.unit and named)
            marked, units = question.find_units(table, looked_for)
    return marked, _allowing(question.with_units(marked, units), given)


def _inside(table: Table, question: Question) -> Asked:
    """The rows of the question's `within`, and the same question of those."""
    rule, settings = describe(question.within), question.settings
    if not (rows := select(table, question.within)).any():
        raise InputError(f"No row has {rule}, so there is nothing to search within.")
    table = table.take(rows)
    target = with_weights(question.target.take(rows), table, settings.count, settings.weight)
    if settings.target and not target.varies:
        raise InputError(
            f"The rows where {rule} do not differ in {target}, so none of them can stand out."
        )
    return table, replace(question.read(table, target, settings), within=question.within)


def _allowing(question: Question, given: tuple[Given, ...]) -> Question:
    return Allowing.of(question, given) if given else question


def ask_again(question: Question, table: Table, progress: Progress = silent) -> Asked:
    """The same question of another table, with models of its own. It need not have the counts."""
    settings, first = question.settings, question.target
    if settings.count not in table.columns:
        settings = settings.replace(count="")
    table.check_read(name for name in question.columns if name in table.columns)
    table, settings = answering_rows(table, settings)
    if question.within and not len(table := table.take(select(table, question.within))):
        raise InputError(f"No row here has {describe(question.within)}.")
    target = question.plain.read_target(table, settings, first.positive)
    target = with_weights(target, table, settings.count, settings.weight)
    again = question.plain.read(table, target, settings).with_units(table, question.units)
    again = replace(again, horizon=question.horizon, within=question.within)
    return table, _allowing(again, question.given).fitted(table, progress)


def saved_question(question: Question) -> SavedQuestion:
    followers = (field for field in PARTS if PARTS[field].goes_with)
    fields = ("count", "weight", "within", "given", *followers)
    choices = {field: getattr(question.settings, field) for field in fields}
    return SavedQuestion(
        question.target.positive, choices, question.remarks, question.horizon, question.units
    )


def reopen(
    table: Table, settings: Settings, saved: SavedQuestion, fits: Mapping[str, Floats]
) -> Question:
    """The question that `ask` gave with this table, without fitting anything."""
    settings = settings.up_to("target").replace(**saved.choices)
    target = kind_of(settings, is_numeric=True).read_target(table, settings, saved.positive)
    target = with_weights(target, table, settings.count, settings.weight)
    question = kind_of(settings, target.is_numeric).read(table, target, settings)
    within, given = read_scope(table, settings)
    question = replace(question.with_units(table, saved.units), within=within, fits=dict(fits))
    return _allowing(replace(question, remarks=saved.remarks, horizon=saved.horizon), given)


def kind_of(settings: Settings, is_numeric: bool) -> type[Question]:
    return next(kind for kind in KINDS if kind.is_asked(settings, is_numeric))


def offer_of(settings: Settings, chosen: Offer = PLAIN) -> Offer:
    """The kind that the settings ask; or `chosen`, while its columns are being filled in."""
    if chosen is not PLAIN and not chosen.is_asked(settings) and chosen.can_become(settings):
        return chosen
    return next((kind.offer for kind in KINDS if kind.offer.is_asked(settings)), PLAIN)


def _check_one_question(settings: Settings) -> None:
    asked = [*map(option, asking_parts(settings))]
    asked += [f"the {each.name}" for each in OFFERS if each.is_preset(settings)]
    offer = offer_of(settings)
    if len(asked) > len(offer.columns(settings)) + offer.is_preset(settings):
        raise InputError(f"Ask one question at a time, not {' with '.join(asked)}.")
    for field, part in PARTS.items():
        is_set = getattr(settings, field) != getattr(Settings(), field)
        if is_set and part.goes_with not in (None, "target", *asking_parts(settings)):
            raise InputError(f"{option(field)} needs a {part.goes_with} column too.")
    if settings.target_range and RANGE not in offer.choices:
        raise InputError(f"{option('target_range')} does not go with the {offer.name} question.")
    if settings.given and settings.quality not in (None, "mean-shift", "median-shift"):
        raise InputError(
            f"The quality {settings.quality!r} counts a class, and {option('given')} leaves "
            f"numbers. Leave {option('quality')} at its default."
        )
    own = offer_of(settings).columns(settings)
    named = [*filter(None, (settings.target, *own, settings.count, settings.weight))]
    if twice := [name for name in named if named.count(name) > 1]:
        raise InputError(f"The column {twice[0]!r} cannot play two parts in one question.")


def _check_scores(question: Question) -> None:
    """Of the questions that work theirs out from a second column."""
    if not question.offer.columns(question.settings):
        return
    quality, scores = question.settings.quality, question.scored.values.astype(float)
    if not np.ptp(scores) > _ROUNDING * np.abs(scores).max():
        raise InputError(
            f"The {question.figure_name} of {question.subject} is the same in every row, "
            "so no group of rows can differ from the rest."
        )
    if question.scored.is_numeric and quality not in (None, "mean-shift"):
        raise InputError(f"The quality {quality!r} does not apply to the {question.figure_name}.")


def answering_rows(table: Table, settings: Settings) -> tuple[Table, Settings]:
    """The rows that can answer the question, inside and outside of any `within`."""
    table = weighed_rows(table, settings.count, settings.weight)
    table, settings = kind_of(settings, is_numeric=True).answering_rows(table, settings)
    if RANGE in offer_of(settings).choices:
        table, settings = rows_in_range(table, settings)
    own = (*asking_parts(settings).values(), settings.count, settings.weight)
    return table.leaving_out(filter(None, own), _DEFINES), settings
