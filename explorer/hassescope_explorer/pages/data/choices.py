"""The Data page's controls for how one column is read."""

from functools import partial
from typing import Any, get_args

import streamlit as st

from hassescope.base.formatting import clipped
from hassescope.model.parts import FREE_TEXT
from hassescope.model.settings import Kind, Settings
from hassescope.model.table import Column, Table
from hassescope.reading.types.categories import natural_order
from hassescope.reading.types.roles import told
from hassescope_explorer.session.state import controlled
from hassescope_explorer.session.text import literal, show_notices
from hassescope_explorer.session.workspace import Workspace

_MOST_ORDERED = 50
_OVERRIDES = ("kinds", "missing", "orders")


def offered_order(table: Table, column: Column) -> tuple[str, ...] | None:
    if column.kind != "category" or column.left_out:
        return None
    return natural_order(table.frame[column.name].cat.categories)


def show_column_choices(workspace: Workspace, table: Table, column: Column) -> None:
    name, settings = column.name, workspace.settings
    is_target = name == settings.target
    st.toggle(
        "Use in rules",
        disabled=is_target,
        help="The target is in no rule." if is_target else "Whether rules may name this column.",
        **controlled(
            "use",
            column.left_out in (None, FREE_TEXT) and not is_target,
            partial(_use, workspace, column),
        ),
    )
    show_notices([f"{told(column.left_out)}."] if column.left_out else [])
    st.selectbox(
        "Type",
        get_args(Kind),
        format_func=str.capitalize,
        help="Numbers, dates and ordered categories are cut into ranges. Text keeps each spelling.",
        **controlled("kind", column.kind, partial(_override, workspace, name, "kinds")),
    )
    if not is_target and (order := offered_order(table, column)):
        st.button(
            "Put in order",
            "order",
            "Rules can then name a range of these categories.",
            lambda: workspace.change(
                **_without(settings, name, "kinds"), orders=settings.orders | {name: order}
            ),
            icon=":material/sort:",
        )
        st.caption(literal(clipped(" < ".join(order), 80)))
    if column.kind == "ordered":
        _show_order(workspace, name, table.frame[name].cat.categories[: _MOST_ORDERED + 1].tolist())
    marks = list(settings.missing.get(name, column.missing_marks))
    st.multiselect(
        "Missing marks",
        marks,  # Enter would take any other option that resembles what is typed.
        accept_new_options=True,
        placeholder="Type one, such as -99",
        help="The cells that mean 'no value'. Empty ones always do.",
        **controlled("marks", marks, partial(_mark, workspace, name, marks)),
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


def _mark(workspace: Workspace, name: str, before: list[str], marks: list[str]) -> None:
    """What is missing no longer needs a place in the column's order, and gets the highest."""
    settings = workspace.settings
    orders = dict(settings.orders)
    if name in orders:
        freed = (each for each in before if each not in marks)
        orders[name] = tuple(dict.fromkeys([*orders[name], *freed]))
    workspace.change(missing=settings.missing | {name: marks}, orders=orders)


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
    stale = _without(settings, name, "orders") if field == "kinds" else {}
    workspace.change(**stale, **{field: getattr(settings, field) | {name: value}})


def _without(settings: Settings, name: str, *fields: str) -> dict[str, Any]:
    """These per-column settings, without their entries for one column."""
    return {
        field: {other: value for other, value in getattr(settings, field).items() if other != name}
        for field in fields
    }
