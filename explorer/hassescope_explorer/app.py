"""The frame of the explorer: the navigation, the sidebar, and the page that is open."""

from pathlib import Path

import streamlit as st

from hassescope_explorer.pages import PAGES, page, sidebar
from hassescope_explorer.session import state
from hassescope_explorer.session.text import input_errors_shown, show_error
from hassescope_explorer.session.workspace import Workspace

_HERE = Path(__file__).parent


def main(first: Workspace) -> None:
    st.set_page_config("Hassescope", str(_HERE / "icon.svg"), layout="wide")
    st.logo(str(_HERE / "icon.svg"), size="medium")
    st.html(_HERE / "app.css")
    open_page = st.navigation([page(name) for name in PAGES], position="top")
    workspace = state.attach(first)
    with input_errors_shown():
        sidebar.show(workspace, with_run=open_page.title != "Search")
        with st.container(key="complaint"):
            _show_complaint(workspace)
        with st.sidebar:
            _test_result(workspace)
        open_page.run()


def _show_complaint(workspace: Workspace) -> None:
    if workspace.complaint:
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            show_error(workspace.complaint)
            st.button("Close", "close", "Nothing was changed.", workspace.dismiss)


def _test_result(workspace: Workspace) -> None:
    if workspace.run or workspace.result:
        from hassescope_explorer.pages.explore.chance import (
            keep_testing,  # The first page is quicker so.
        )

        keep_testing(workspace)
