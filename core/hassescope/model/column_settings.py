"""The settings that name columns, as columns come and go."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from itertools import product
from typing import Any

from hassescope.base.errors import InputError
from hassescope.model.settings import OTHER_QUESTIONS, Settings
from hassescope.model.table import Table

_BY_COLUMN = ("kinds", "missing", "orders", "own_cuts", "scales")
_LISTS = ("ignore", "locked")
_PARTS = ("target", *OTHER_QUESTIONS, "count", "weight")
"""Each names one column, for its part in the question."""
_GOES_WITH = {"target": "positive", "treatment": "treated", "prediction": "error"}


def named_columns(settings: Settings) -> list[str]:
    names = [name for field in _BY_COLUMN + _LISTS for name in getattr(settings, field)]
    return [*filter(None, (getattr(settings, field) for field in _PARTS)), *names]


def with_names(settings: Settings, new_names: Mapping[str, str]) -> Settings:
    """The same choices for columns that go by other names."""
    new = {name: new_names.get(name, name) for name in named_columns(settings)}
    fields: dict[str, Any] = {
        field: new[name] for field in _PARTS if (name := getattr(settings, field))
    }
    for field in _BY_COLUMN:
        fields[field] = {new[name]: value for name, value in getattr(settings, field).items()}
    for field in _LISTS:
        fields[field] = [new[name] for name in getattr(settings, field)]
    return settings.replace(**fields)


def fit_to_columns(
    settings: Settings, set_aside: Settings, columns: Collection[str]
) -> tuple[Settings, Settings]:
    """The choices that apply to these columns, and the others, which are set aside.

    What was set aside before comes back with its column.
    """

    if any(getattr(settings, field) for field in OTHER_QUESTIONS):  # It outranks an earlier one.
        set_aside = set_aside.replace(**dict.fromkeys([*OTHER_QUESTIONS, "treated", "error"]))

    def part(wanted: Callable[[str], bool]) -> dict[str, Any]:
        fields: dict[str, Any] = dict.fromkeys([*_PARTS, *_GOES_WITH.values()])
        for field in _BY_COLUMN:
            entries = getattr(set_aside, field) | getattr(settings, field)
            fields[field] = {name: value for name, value in entries.items() if wanted(name)}
        for field in _LISTS:
            names = dict.fromkeys(getattr(set_aside, field) + getattr(settings, field))
            fields[field] = [*filter(wanted, names)]
        for each, field in product((set_aside, settings), _PARTS):
            if (name := getattr(each, field)) is not None and wanted(name):
                fields |= {own: getattr(each, own) for own in (field, _GOES_WITH.get(field, field))}
        return fields

    fitted = settings.replace(**part(lambda name: name in columns))
    if fitted.target != settings.target:
        fitted = fitted.replace(quality=None)
    return fitted, Settings().replace(**part(lambda name: name not in columns))


def typed_cuts(text: str) -> list[str]:
    """The values in a list such as "1, 2.5; 4". A comma between digits could mean three things."""
    values = [value for value in map(str.strip, re.split(r"[;\n]|,(?!\d)|(?<!\d),", text)) if value]
    if unclear := next((value for value in values if "," in value), None):
        raise InputError(
            f"{unclear!r} could be one cut or several. Write a number as 2.5 or 2500, "
            "and put a space after the comma between two cuts."
        )
    return values


def with_cuts(
    settings: Settings, table: Table, column: str, values: Iterable[float | str]
) -> Settings:
    """Make these the column's cuts, and lock it: else a removed cut would come back."""
    numbers = sorted({table.to_number(column, value) for value in values})
    return settings.replace(
        own_cuts=settings.own_cuts | {column: [table.to_value(column, cut) for cut in numbers]},
        locked=sorted({*settings.locked, column}),
    )


def without_cuts(settings: Settings, columns: Collection[str]) -> Settings:
    """Let the mode cut these columns afresh."""
    return settings.replace(
        own_cuts={name: cuts for name, cuts in settings.own_cuts.items() if name not in columns},
        locked=[name for name in settings.locked if name not in columns],
    )


def retyped_columns(before: Settings, after: Settings) -> list[str]:
    """The columns that are given another type, for which cuts of the old one mean nothing."""
    names = before.kinds | after.kinds
    return [name for name in names if before.kinds.get(name) != after.kinds.get(name)]
