"""The choices that stay beside every page."""

import streamlit as st

from hassescope.samples import SAMPLES
from hassescope_explorer.state import bound, controlled
from hassescope_explorer.workspace import Workspace


def show(workspace: Workspace) -> None:
    table = workspace.table()
    with st.sidebar:
        name = next((name for name, each in SAMPLES.items() if each.path == workspace.source), None)
        st.selectbox(
            "Data",
            list(SAMPLES),
            **controlled(
                "sample", name, lambda new: workspace.load(SAMPLES[new].path, SAMPLES[new].settings)
            ),
        )
        st.selectbox("Target", list(table.columns), **bound("target"))
