"""Which rows had the event, and how long each was followed. Unclear words are asked about."""

import re

import numpy as np

from hassescope.base.bits import Bools
from hassescope.base.errors import InputError, option
from hassescope.base.formatting import listed
from hassescope.model.conditions import format_value
from hassescope.model.settings import Settings
from hassescope.model.table import Table
from hassescope.model.target import Target, class_labels, find_class, labelled_rows, numbers_of
from hassescope.questions.gaps import stated_rows, with_uneven_gaps_noted
from hassescope.questions.meanings import Meanings
from hassescope.questions.offer import MOST_VALUES, Choice, columns_that, few_values, has_few_values

_EVENTS = Meanings(
    r"event|dead|died|death|deceased|fail\w*|relaps\w*|recur\w*|progress\w*|churn\w*|cancel\w*"
    r"|left|observed|uncensored|default\w*",
    r"censor\w*|cnsr|alive|living|surviv\w*|active|ongoing|running|stayed|retained|suspen\w*|\w*free",
)
_UNCLEAR_NAME = re.compile("cens|censor|censoring|survival", re.IGNORECASE)
"""Under these names, some tables give 1 to the event and others to the censored."""
_NEARLY_ALL = 0.9


def followed_rows(table: Table, settings: Settings) -> tuple[Table, Settings]:
    """Those with a time and an outcome, and the settings with the event's value named."""
    time, column = table.column(str(settings.target)).name, str(settings.event)
    table = stated_rows(table, column)
    labels = class_labels(table, column)
    event = _event_value(column, labels.categories.tolist(), settings.positive, -1 in labels.codes)
    events, lacking = np.asarray(labels == event), table.frame[time].isna().to_numpy()
    for rows, which, bias in ((~events, "without", "short"), (events, "with", "long")):
        if rows.any() and lacking[rows].mean() >= _NEARLY_ALL > lacking.mean():
            raise InputError(
                f"Of the {rows.sum():,} rows {which} {column} = {event}, {lacking[rows].sum():,} "
                f"have no {time!r}. Leaving them out would make every time too {bias}. "
                "Fill in how long each row was followed."
            )
    table = with_uneven_gaps_noted(table, time, events, f"{column} = {event}")
    return labelled_rows(table, time), settings.replace(positive=event)


def read_times(table: Table, settings: Settings) -> Target:
    column = str(settings.target)
    times = numbers_of(table, column, "time")
    if (least := float(times.min())) < 0:
        raise InputError(f"The time {column!r} holds a negative value, {format_value(least)}.")
    return Target(column, None, times)


def read_events(table: Table, times: Target, settings: Settings) -> tuple[Bools, str]:
    """And a remark on how they were read."""
    labels = class_labels(table, str(settings.event))
    events = np.asarray(labels == settings.positive)
    others = "The blank ones" if labels.isna().any() else "Any others"
    return events, (
        f"The event is {settings.event} = {settings.positive}, which {times.size(events):,} of "
        f"{times.size():,} rows had. {others} are censored: they lasted at least their time."
    )


def _event_value(column: str, values: list[str], named: str | None, has_blanks: bool) -> str:
    if named is not None:
        return find_class(named, column, values)
    if (event := _default_event(column, values)) is not None:
        return event
    if has_blanks:
        raise InputError(
            f"{column!r} is {values[0]!r} or blank. If that marks the event, give it as "
            f"{option('positive')}. If the blank rows had the event, give them a value."
        )
    if len(values) == 1:
        raise InputError(
            f"The event {column!r} is {values[0]!r} in every row, so no row had the event."
        )
    raise InputError(
        f"Which value of {column!r} is the event: {listed(values, MOST_VALUES, 'or')}? "
        f"Give it as {option('positive')}. Any other counts as censored."
    )


def _default_event(column: str, values: list[str]) -> str | None:
    if _UNCLEAR_NAME.fullmatch(column):
        column = "censored event"
    if values == ["1", "2"]:
        # So R codes a status. But under a name such as "died", a survey's 1 says yes and its 2 no.
        is_question = _EVENTS.is_named_in(column) or _EVENTS.marked_value(column, ["1"]) is None
        return None if is_question else "2"
    return _EVENTS.marked_value(column, values)


def _events_to_offer(table: Table, settings: Settings) -> list[str | None]:
    values = few_values(table, settings.event)
    return [_default_event(str(settings.event), values), *values] if values else []


EVENT = Choice(
    "event",
    "Event",
    "The column that says whether the time ended with the event. "
    f"Those with up to {MOST_VALUES} values are listed.",
    columns_that(has_few_values, "target", "treatment"),
)
HAPPENED = Choice(
    "positive",
    "It happened",
    "The value that marks the event. Any other counts as censored.",
    _events_to_offer,
)
