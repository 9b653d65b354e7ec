"""The Data page's controls: how the file is read, and how one column is."""

from functools import partial
from typing import Any, get_args

import streamlit as st

from hassescope.model.settings import Kind, Settings
from hassescope.model.table import Column, Table
from hassescope_explorer.session.state import controlled
from hassescope_explorer.session.text import show_notices
from hassescope_explorer.session.wording import HELP
from hassescope_explorer.session.workspace import Workspace

_MOST_ORDERED = 50
_SEPARATORS = {",": "Comma", ";": "Semicolon", "tab": "Tab", "|": "Bar", " ": "Space"}
_ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp932": "Japanese",
    "gb18030": "Chinese",
    "cp949": "Korean",
}
_FILE_OPTIONS: dict[str, tuple[str, dict[Any, str]]] = {
    "separator": ("Separator", _SEPARATORS),
    "encoding": ("Encoding", _ENCODINGS),
    "decimal": ("Decimal mark", {".": "Point: 1,234.5", ",": "Comma: 1.234,5"}),
    "day_first": ("Order in dates", {True: "Day first: 31/01", False: "Month first: 01/31"}),
}
_OVERRIDES = ("kinds", "missing", "orders")
_NAMING_COLUMNS = (*_OVERRIDES, "ignore", "target", "positive", "own_cuts", "locked", "scales")


def show_file_options(workspace: Workspace) -> None:
    def change(setting: str, value: object) -> None:
        """Where the columns may get other names, the choices that name them go."""
        dropped = () if setting in ("decimal", "day_first") else _NAMING_COLUMNS
        defaults = {field: getattr(Settings(), field) for field in dropped}
        workspace.change(**defaults, **{setting: value})

    def keywords(setting: str) -> dict[str, Any]:
        value = getattr(workspace.settings, setting)
        state = controlled(setting, value, partial(change, setting), in_popover=True)
        return {"placeholder": "Automatic", "help": HELP[setting], **state}

    st.number_input("Header row", 0, value=None, **keywords("header_row"))
    for setting, (label, names) in _FILE_OPTIONS.items():
        own = getattr(workspace.settings, setting)
        choices = names if own is None else {own: str(own)} | names
        st.selectbox(label, choices, None, choices.__getitem__, **keywords(setting))


def show_column_choices(workspace: Workspace, table: Table, column: Column) -> None:
    name, settings = column.name, workspace.settings
    is_target = name == settings.target
    st.toggle(
        "Use in rules",
        disabled=is_target,
        help="The target is in no rule." if is_target else "Whether rules may name this column.",
        **controlled("use", not (column.left_out or is_target), partial(_use, workspace, column)),
    )
    show_notices([f"Left out, since {column.left_out}."] if column.left_out else [])
    st.selectbox(
        "Type",
        get_args(Kind),
        format_func=str.capitalize,
        help="Numbers, dates and ordered categories are cut into ranges. Text keeps each spelling.",
        **controlled("kind", column.kind, partial(_override, workspace, name, "kinds")),
    )
    if column.kind == "ordered":
        _show_order(workspace, name, table.frame[name].cat.categories[: _MOST_ORDERED + 1].tolist())
    marks = list(settings.missing.get(name, column.missing_marks))
    st.multiselect(
        "Missing marks",
        dict.fromkeys([*marks, "?", "NA", "-99"]),
        accept_new_options=True,
        placeholder="Type one, such as -99",
        help="The cells that mean 'no value'. Empty ones always do.",
        **controlled("marks", marks, partial(_override, workspace, name, "missing")),
    )
    show_notices(column.changes)
    if any(name in getattr(settings, field) for field in _OVERRIDES):
        st.button(
            "Undo my changes",
            icon=":material/undo:",
            help="Read this column as at first.",
            on_click=lambda: workspace.change(**_without(settings, name, *_OVERRIDES)),
        )


def _show_order(workspace: Workspace, name: str, order: list[str]) -> None:
    def make_highest(label: str) -> None:
        _override(workspace, name, "orders", sorted(order, key=label.__eq__))

    many = len(order) > _MOST_ORDERED
    st.selectbox(
        "Order",
        order,
        index=None,
        placeholder="Pick from low to high",
        disabled=many,
        help="There are too many to order here." if many else "Each pick becomes the highest.",
        **controlled("highest", None, make_highest),
    )


def _use(workspace: Workspace, column: Column, wanted: bool) -> None:
    others = [name for name in workspace.settings.ignore if name != column.name]
    if not wanted:
        workspace.change(ignore=[*others, column.name])
    elif column.name in workspace.settings.ignore:
        workspace.change(ignore=others)
    else:
        _override(workspace, column.name, "kinds", column.kind)


def _override(workspace: Workspace, name: str, field: str, value: object) -> None:
    settings = workspace.settings
    stale = _without(settings, name, "own_cuts", "orders") if field == "kinds" else {}
    workspace.change(**stale, **{field: getattr(settings, field) | {name: value}})


def _without(settings: Settings, name: str, *fields: str) -> dict[str, Any]:
    """These per-column settings, without their entries for one column."""
    return {
        field: {other: value for other, value in getattr(settings, field).items() if other != name}
        for field in fields
    }
