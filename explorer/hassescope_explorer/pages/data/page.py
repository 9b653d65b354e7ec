"""The Data page: what was understood of each column, and the means to overrule it."""

from typing import Any

import pandas as pd
import streamlit as st

from hassescope.base.formatting import clipped
from hassescope.model.parts import FREE_TEXT
from hassescope.model.table import Column, Table
from hassescope.reading.overview import Glance, glance
from hassescope.reading.types.cells import as_text
from hassescope_explorer.components.theme import BLUE
from hassescope_explorer.pages.data.choices import offered_order, show_column_choices
from hassescope_explorer.pages.data.file_options import show_file_options, show_pending
from hassescope_explorer.pages.data.units import show_units
from hassescope_explorer.session.state import controlled, current
from hassescope_explorer.session.store import Held
from hassescope_explorer.session.text import literal, show_notices
from hassescope_explorer.session.workspace import Workspace

_PREVIEW_ROWS = 200
_PREVIEW_COLUMNS = 100
_HEIGHT = 463
_ROWS_IN_VIEW = 13
_TABS = ("Columns", "Rows as read", "Rows in the file", "Notices")


def show() -> None:
    workspace = current()
    table = workspace.table()
    if workspace.pending:
        show_pending(workspace, workspace.pending)
        return
    glances = workspace.stage(
        "glances", (table,), lambda _: {name: glance(table, name) for name in table.columns}
    )
    _show_heading(workspace, table)
    units = st.container(horizontal=True, vertical_alignment="center", wrap=False)
    columns, typed, own, notices = st.tabs(_TABS, key="data-tab", on_change="rerun")
    if columns.open:
        target = workspace.settings.target
        overview = workspace.cached(
            "overview", (table, target), lambda: _overview(table, glances, target)
        )
        left, right = columns.columns([2, 1])
        with left:
            name = _choose_column(workspace.held("overview", "", workspace.raw()), overview)
        with right.container(border=True, height=_HEIGHT):
            st.markdown(f"**{literal(name)}**")
            st.caption(literal(glances[name].values))
            show_column_choices(workspace, table, table.columns[name])
    for tab, frame in ((typed, table.frame), (own, table.cells)):
        if tab.open:
            with tab:
                _show_rows(frame)
    if notices.open:
        with notices:
            show_notices(table.notices or ["Every cell was read as it stands."])
    with units:
        show_units(workspace, table)


def _show_heading(workspace: Workspace, table: Table) -> None:
    sample = workspace.sample
    used = len(table.features(workspace.settings.target))
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader(literal(sample.title if sample else table.name), anchor=False, width="content")
        rows = f"{len(table):,} rows"
        if table.sampling:
            rows = f"A sample of {len(table):,} of {table.sampling.rows:,} rows"
        st.caption(f"{rows} · {len(table.columns):,} columns · {used:,} used in rules")
        with st.popover("File options", icon=":material/settings:", help="How the file is read."):
            show_file_options(workspace.settings, workspace.change)
    if sample:
        st.caption(f"{literal(sample.description)} Source: {literal(sample.credit)}.")
    show_notices(workspace.raw().notices)


def _overview(table: Table, glances: dict[str, Glance], target: str | None) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Column": column.name,
            "Type": column.kind.capitalize(),
            "Note": _note(table, column, target),
            "Missing": f"{missing:,}" if missing else "",
            "Spread": bars,
            "Values": clipped(values, 32),
        }
        for column, (missing, values, bars) in zip(
            table.columns.values(), glances.values(), strict=True
        )
    )


def _note(table: Table, column: Column, target: str | None) -> str:
    if column.left_out or column.changes:
        return {None: "Notice", FREE_TEXT: "By its words"}.get(column.left_out, "Left out")
    return "Order?" if column.name != target and offered_order(table, column) else ""


def _choose_column(clicked: Held[str], overview: pd.DataFrame) -> str:
    """The column that was clicked last. At first it is one with a note, if there is any."""

    def choose(state: Any) -> None:
        for row, _ in state["selection"]["cells"]:
            clicked.value = overview["Column"].iloc[row]

    names = overview["Column"].tolist()
    if clicked.value not in names:
        clicked.value = names[int((overview["Note"] != "").to_numpy().argmax())]
    cells = [(names.index(clicked.value), "Column")]
    chosen = {"selection": {"rows": [], "columns": [], "cells": cells}}
    widget = controlled("overview", chosen, choose)
    text, bars = st.column_config.TextColumn, st.column_config.BarChartColumn
    st.dataframe(
        overview,
        height=_HEIGHT if len(overview) > _ROWS_IN_VIEW else "content",
        hide_index=True,
        column_config={
            "Column": text(width=145, help="Click a column to see or change how it is read."),
            "Type": text(width=75),
            "Note": text(width=65, help="Click it to read it."),
            "Missing": text(width=65, alignment="right", help="Rows without a value."),
            "Spread": bars(width=97, y_min=0, color=BLUE, help="Rows per interval or category."),
            "Values": text(width=220, help="The range, or the commonest categories."),
        },
        key=widget["key"],
        on_select=widget["on_change"],
        selection_mode="single-cell",
    )
    return clicked.value


def _show_rows(frame: pd.DataFrame) -> None:
    head = frame.iloc[:_PREVIEW_ROWS, :_PREVIEW_COLUMNS]
    # As plain text: a categorical would ship all its categories, and mixed cells cannot be sent.
    text = head.astype(object).map(as_text, na_action="ignore").fillna("")
    st.dataframe(text, height=_HEIGHT - 35, hide_index=isinstance(frame.index, pd.RangeIndex))
    if head.shape != frame.shape:
        st.caption(f"The first {len(head):,} rows, in {head.shape[1]:,} columns.")
