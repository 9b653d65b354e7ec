"""The Data page: what was understood of each column, and the means to overrule it."""

import pandas as pd
import streamlit as st

from hassescope.model.table import Table
from hassescope.reading.cells import as_text, clipped
from hassescope.reading.overview import Glance, glance
from hassescope.reading.samples import SAMPLES
from hassescope_explorer.components.theme import BLUE
from hassescope_explorer.pages.data.choices import show_column_choices, show_file_options
from hassescope_explorer.session.state import current
from hassescope_explorer.session.text import literal, show_notices
from hassescope_explorer.session.workspace import Workspace

_PREVIEW_ROWS = 200
_PREVIEW_COLUMNS = 100
_HEIGHT = 498
_ROWS_IN_VIEW = 14


def show() -> None:
    workspace = current()
    table = workspace.table()
    glances = workspace.stage(
        "glances", (table,), lambda _: {name: glance(table, name) for name in table.columns}
    )
    _show_heading(workspace, table)
    labels = ["Columns", "Rows as read", "Rows in the file", "Notices"]
    columns, typed, own, notices = st.tabs(labels, key="data-tab", on_change="rerun")
    if columns.open:
        left, right = columns.columns([5, 2])
        with left:
            name = _choose_column(workspace, _overview(table, glances))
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


def _show_heading(workspace: Workspace, table: Table) -> None:
    sample = next((each for each in SAMPLES.values() if each.path is workspace.source), None)
    used = len(table.features(workspace.settings.target))
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader(literal(sample.title if sample else table.name), anchor=False, width="content")
        st.caption(f"{len(table):,} rows · {len(table.columns):,} columns · {used:,} used in rules")
        with st.popover("File options", icon=":material/settings:", help="How the file is read."):
            show_file_options(workspace)
    if sample:
        st.caption(f"{literal(sample.description)} Source: {literal(sample.credit)}.")
    show_notices(workspace.raw().notices)


def _overview(table: Table, glances: dict[str, Glance]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Column": column.name,
            "Type": column.kind.capitalize(),
            "Missing": f"{missing:,}" if missing else "",
            "Spread": bars,
            "Values": clipped(values, 32),
            "Note": "Left out" if column.left_out else "Notice" if column.changes else "",
        }
        for column, (missing, values, bars) in zip(
            table.columns.values(), glances.values(), strict=True
        )
    )


def _choose_column(workspace: Workspace, overview: pd.DataFrame) -> str:
    """The column that was clicked last. At first it is one with a note, if there is any."""

    def choose() -> None:
        chosen[:] = st.session_state["overview"]["selection"]["cells"] or chosen

    first = int((overview["Note"] != "").to_numpy().argmax())
    chosen = workspace.cached("data-column", (workspace.raw(),), lambda: [(first, "Column")])
    st.session_state["overview"] = {"selection": {"rows": [], "columns": [], "cells": [*chosen]}}
    text, bars = st.column_config.TextColumn, st.column_config.BarChartColumn
    st.dataframe(
        overview,
        height=_HEIGHT if len(overview) > _ROWS_IN_VIEW else "content",
        hide_index=True,
        column_config={
            "Column": text(width=160, help="Click a column to see or change how it is read."),
            "Type": text(width=75),
            "Missing": text(width=65, alignment="right", help="Rows without a value."),
            "Spread": bars(width=110, y_min=0, color=BLUE, help="Rows per interval or category."),
            "Values": text(width=220, help="The range, or the commonest categories."),
            "Note": text(width=65, help="Click it to read it."),
        },
        key="overview",
        on_select=choose,
        selection_mode="single-cell",
    )
    return str(overview["Column"].iloc[chosen[0][0]])


def _show_rows(frame: pd.DataFrame) -> None:
    head = frame.iloc[:_PREVIEW_ROWS, :_PREVIEW_COLUMNS]
    # As plain text: a categorical would ship all its categories, and mixed cells cannot be sent.
    text = head.astype(object).map(as_text, na_action="ignore").fillna("")
    st.dataframe(text, height=_HEIGHT - 35, hide_index=isinstance(frame.index, pd.RangeIndex))
    if head.shape != frame.shape:
        st.caption(f"The first {len(head):,} rows, in {head.shape[1]:,} columns.")
