"""The two arms that an effect compares. Where their names do not tell which is which, it asks."""

from dataclasses import replace

import numpy as np

from hassescope.base.errors import InputError, option
from hassescope.base.formatting import listed
from hassescope.model.settings import Settings
from hassescope.model.table import Table
from hassescope.model.target import class_labels, find_class, loosely
from hassescope.questions.change.periods import are_periods
from hassescope.questions.gaps import stated_rows, with_uneven_gaps_noted
from hassescope.questions.meanings import Meanings
from hassescope.questions.offer import MOST_VALUES, Choice, columns_that, few_values, has_few_values

ALL_OTHERS = ""
"""As the control: every row that is not treated."""

_ARMS = Meanings(
    r"treat\w*|trt|test|active|drug|exposed|intervention|experiment\w*|variant|new|on|b",
    r"control\w*|ctrl|ctl|placebo|sham|untreated|unexposed|holdout|baseline|standard|usual"
    "|obs|observation|comparison|old|off",
)


def rows_of_both_arms(table: Table, settings: Settings) -> tuple[Table, Settings]:
    """And the settings with both arms named."""
    column = str(settings.treatment)
    table = stated_rows(table, column)
    labels = class_labels(table, column)
    names, advice = labels.categories.tolist(), []
    if table.columns[column].kind == "date" or are_periods(column, names):
        advice.append(
            f"{column!r} looks like periods of time. As a treatment it is adjusted for the other "
            "columns, which hides a change in their mix. To ask why something changed, give it as "
            f"{option('period')} instead."
        )
    try:
        treated, control = _settled(column, names, settings, -1 in labels.codes)
    except InputError as error:
        raise InputError(" ".join([*advice, str(error)])) from None
    table = replace(table, notices=(*table.notices, *advice))
    if control != ALL_OTHERS and not (kept := np.asarray(labels.isin([treated, control]))).all():
        notice = f"Rows of the other arms of {column!r} are left out: {(~kept).sum():,}."
        table = replace(table.take(kept), notices=(*table.notices, notice))
    arms = np.asarray(class_labels(table, column) == treated)
    table = with_uneven_gaps_noted(table, str(settings.target), arms, f"{column} = {treated}")
    return table, settings.replace(treated=treated, control=control)


def _settled(
    column: str, names: list[str], settings: Settings, has_blanks: bool
) -> tuple[str, str]:
    if len(names) == 1 and not has_blanks:
        raise InputError(
            f"The treatment {column!r} has one arm only, {names[0]!r}. "
            "An effect needs treated and untreated rows."
        )
    treated, control = (
        each and find_class(each, column, names) for each in (settings.treated, settings.control)
    )
    treated = treated or _treated(column, names, control)
    if not treated and len(names) > MOST_VALUES:
        raise InputError(
            f"The treatment {column!r} has {len(names):,} values, which are too many to be arms. "
            f"Name two as {option('treated')} and {option('control')}, or ask for the slope on it."
        )
    if not treated and has_blanks:
        raise InputError(
            f"{column!r} is {names[0]!r} or blank. If that marks the treated, give it as "
            f"{option('treated')}. If the blank rows are the treated, give them a value."
        )
    if not treated:
        raise InputError(
            f"Which value of {column!r} marks the treated: {listed(names, MOST_VALUES, 'or')}? "
            f"Give it as {option('treated')}."
        )
    if (control := _control(column, names, treated) if control is None else control) is None:
        others = listed([each for each in names if each != treated], MOST_VALUES, "or")
        raise InputError(
            f"With which arm of {column!r} is {treated!r} to be compared: {others}? "
            f"Give it as {option('control')}, or '' for all of them together."
        )
    if control == treated:
        raise InputError(f"The arm {treated!r} cannot be both the treated and the control.")
    return treated, control


def _treated(column: str, names: list[str], control: str | None) -> str | None:
    others = [each for each in names if each != control]
    if control:
        return others[0] if len(others) == 1 else None
    return _ARMS.marked_value(column, names)


def _control(column: str, names: list[str], treated: str) -> str | None:
    others = [each for each in names if each != treated]
    if len(others) < 2:
        return others[0] if others else ALL_OTHERS
    sides = _ARMS.of_values(column, names)
    untreated = [each for each in others if sides[each] < 0 or loosely(each) == "a"]
    return untreated[0] if len(untreated) == 1 else None


def _treated_to_offer(table: Table, settings: Settings) -> list[str | None]:
    names = few_values(table, settings.treatment)
    return [_treated(str(settings.treatment), names, settings.control), *names] if names else []


def _controls_to_offer(table: Table, settings: Settings) -> list[str | None]:
    """Of two arms there is none to choose."""
    column, names = str(settings.treatment), few_values(table, settings.treatment)
    if len(names) < 3 and not (names and settings.control):
        return []
    treated = settings.treated or _treated(column, names, settings.control)
    default = _control(column, names, treated) if treated else None
    return [default, *(each for each in names if each != treated), ALL_OTHERS]


CHOICES = (
    Choice(
        "treatment",
        "Treatment",
        f"The column that says who got what. Those with up to {MOST_VALUES} values are listed.",
        columns_that(has_few_values, "target"),
    ),
    Choice("treated", "Treated", "The value that marks the treated.", _treated_to_offer),
    Choice(
        "control",
        "Compared with",
        "The arm to compare the treated with. The rows of any other arm are left out.",
        _controls_to_offer,
        {ALL_OTHERS: "All the others"},
    ),
)
