"""What else must change when someone changes one setting of a form."""

from typing import Any, get_args

from hassescope.model.settings import PARTS, Quality, Settings, unset
from hassescope.model.table import Table
from hassescope.model.target import classes_to_seek
from hassescope.questions.offer import PLAIN, Offer
from hassescope.questions.weights import weight_column

Changes = dict[str, Any]

_OF_NUMBERS = ("mean-shift", "median-shift")


def question_of(settings: Settings) -> Changes:
    """What brings this question back after another one."""
    return {field: getattr(settings, field) for field in ("target", *PLAIN.changes)}


def unchosen_columns(settings: Settings, offer: Offer) -> list[str]:
    """The labels of those that this kind of question still needs."""
    return [each.label for each in offer.needs if getattr(settings, each.field) is None]


def with_offer(table: Table, settings: Settings, offer: Offer) -> Changes:
    """Another kind of question. The target stays if it can serve. An only date is the period."""
    can_serve = settings.target in offer.choices[0].options(table, settings)
    changes = offer.changes | {"target": settings.target if can_serve else None}
    dates = table.features(settings.target, "date")
    if len(dates) == 1 and any(each.field == "period" for each in offer.needs):
        changes["period"] = dates[0]
    return changes


def with_choice(
    table: Table, settings: Settings, offer: Offer, field: str, value: str | bool | None
) -> Changes:
    """A new column forgets which of its values was chosen. Later choices stay if they still can."""
    # "" is the column as a number, or no column; only a value of a further column can be it.
    is_set = value or (value == "" and PARTS[field].goes_with not in (None, "target"))
    # A switch names no value of the column, and so stays as it is.
    forgotten = {k: v for k, v in unset(field).items() if k == field or not isinstance(v, bool)}
    changes = forgotten | ({field: value} if is_set else {})
    fields = [each.field for each in offer.choices]
    for distance, later in enumerate(fields[fields.index(field) + 1 :]):
        asked, own = settings.replace(**changes), getattr(settings, later)
        options = [
            option
            for each in offer.choices
            if each.field == later
            for option in each.options(table, asked)
        ]
        is_its_value = not distance and (PARTS[field].names, PARTS[later].names) == (
            "column",
            "value",
        )
        if later != field and (is_its_value or not (options if own is True else own in options)):
            changes |= unset(later)
    if offer is PLAIN and settings.quality not in measures(table, settings.replace(**changes)):
        changes["quality"] = None
    return changes


def measures(table: Table, settings: Settings) -> list[Quality]:
    """Those that the plain question can take, the default first."""
    if settings.positive is None and classes_to_seek(table, settings.target)[:1] == [""]:
        return ["mean-shift"]
    of_classes: list[Quality] = [each for each in get_args(Quality) if each not in _OF_NUMBERS]
    return of_classes[:1] if weight_column(table, settings)[0] else of_classes


def with_search_option(settings: Settings, **changes: Any) -> Changes:
    """The test of evidence and the sets of categories stay as they are, unless they are changed.

    Their defaults depend on each other and on the algorithm.
    """

    def meant(each: Settings) -> Changes:
        return {"evidence": each.evidence_level, "group_categories": each.groups_categories}

    changes = meant(settings) | changes
    wanted = meant(settings.replace(**changes))
    for field in wanted:
        if meant(settings.replace(**changes | {field: None})) == wanted:
            changes[field] = None
    return changes
