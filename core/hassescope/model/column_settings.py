"""The settings that name columns, as columns come and go."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from itertools import chain, product
from typing import Any

from hassescope.base.errors import InputError
from hassescope.model.settings import PARTS, Settings, asking_parts, unasked, unset
from hassescope.model.table import Table

_BY_COLUMN = ("kinds", "missing", "orders", "own_cuts", "scales")
_LISTS = ("ignore", "locked", *(field for field in PARTS if PARTS[field].names == "columns"))
_RULES = tuple(field for field in PARTS if PARTS[field].names == "rules")
_SINGLE = tuple(field for field in PARTS if PARTS[field].names == "column")


def named_columns(settings: Settings) -> list[str]:
    names = [name for field in _BY_COLUMN + _LISTS for name in getattr(settings, field) or ()]
    return [*filter(None, (getattr(settings, field) for field in _SINGLE)), *names]


def with_names(settings: Settings, new_names: Mapping[str, str]) -> Settings:
    """The same choices for columns that go by other names."""
    new = {name: new_names.get(name, name) for name in named_columns(settings)}
    fields: dict[str, Any] = {
        field: new[name] for field in _SINGLE if (name := getattr(settings, field))
    }
    for field in _BY_COLUMN:
        fields[field] = {new[name]: value for name, value in getattr(settings, field).items()}
    for field in _LISTS:
        if names := getattr(settings, field):
            fields[field] = [new[name] for name in names]
    for field in _RULES:
        fields[field] = [new_names.get(text, text) for text in getattr(settings, field)]
    return settings.replace(**fields)


def fit_to_columns(
    settings: Settings, set_aside: Settings, columns: Collection[str]
) -> tuple[Settings, Settings]:
    """The choices that apply to these columns, and the others, which are set aside.

    What was set aside before comes back with its column.
    """
    if asking_parts(settings):  # It outranks an earlier question.
        set_aside = set_aside.replace(**unasked())

    def part(wanted: Callable[[str], bool]) -> dict[str, Any]:
        fields: dict[str, Any] = unset(*_SINGLE, *_LISTS)
        for field in _BY_COLUMN:
            entries = getattr(set_aside, field) | getattr(settings, field)
            fields[field] = {name: value for name, value in entries.items() if wanted(name)}
        for field in _LISTS:
            lists = (getattr(each, field) or () for each in (set_aside, settings))
            if names := [*filter(wanted, dict.fromkeys(chain(*lists)))]:
                fields[field] = names
        for field in _RULES:
            texts = dict.fromkeys(getattr(set_aside, field) + getattr(settings, field))
            fields[field] = [text for text in texts if wanted(_column_in(text, columns))]
        for each, field in product((set_aside, settings), _SINGLE):
            if (name := getattr(each, field)) and wanted(name):
                fields |= {own: getattr(each, own) for own in unset(field)}
        return fields

    # To say that there is no such column holds for any table.
    nones = {
        field: own
        for field in PARTS
        if (own := getattr(settings, field)) in ("", ())
        and not (PARTS[field].goes_with or own == getattr(Settings(), field))
    }
    fitted = settings.replace(**part(lambda name: name in columns) | nones)
    if fitted.target != settings.target:
        fitted = fitted.replace(quality=None)
    return fitted, Settings().replace(**part(lambda name: name not in columns))


def _column_in(rule: str, columns: Collection[str]) -> str:
    """One of these that the rule's text begins with, after any lower end; or else the text."""
    starts = (f"{rule} ", f"{rule.partition(' < ')[2]} ")
    return next((name for name in columns for each in starts if each.startswith(f"{name} ")), rule)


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
