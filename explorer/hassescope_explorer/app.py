"""The frame of the explorer: the navigation, the sidebar, and the page that is open."""

from pathlib import Path

import streamlit as st

from hassescope_explorer.components.browser import component
from hassescope_explorer.pages import PAGES, page, sidebar
from hassescope_explorer.pages.runs.trail import show_trail
from hassescope_explorer.session import recovery, state
from hassescope_explorer.session.text import input_errors_shown, literal, show_error
from hassescope_explorer.session.workspace import Workspace

_HERE = Path(__file__).parent


def main(first: Workspace) -> None:
    st.set_page_config("Hassescope", str(_HERE / "icon.svg"), layout="wide")
    st.logo(str(_HERE / "icon.svg"), size="medium")
    st.html(_HERE / "app.css")
    open_page = st.navigation([page(name) for name in PAGES], position="top")
    name = open_page.title.lower()
    workspace = state.attach(first)
    component("aim", isolated=False)(key="aim")
    with input_errors_shown():
        if name != "learn":
            sidebar.show(workspace, name)
        with st.container(key="complaint"):
            _show_messages(workspace, name)
        if name != "learn":
            show_trail(workspace)
            with st.sidebar:
                _test_result(workspace)
        data = {"backup": recovery.backup(workspace)}  # With the tests that have just ended.
        component("restart", isolated=False)(key="restart", data=data)
        open_page.run()


def _show_messages(workspace: Workspace, page_name: str) -> None:
    state.drawing(page_name)
    shown_by_page = workspace.pending is not None and page_name == "data"
    if shown_by_page or not (workspace.complaint or workspace.notice):
        return
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        if workspace.complaint:
            show_error(workspace.complaint)
        else:
            st.info(literal(workspace.notice), icon=":material/info:")
        if workspace.pending:
            st.page_link(
                page("data"),
                label="Read it another way",
                help="Give the file's encoding, separator or header row.",
                query_params=st.query_params.to_dict(),
            )
        st.button("Close", "close", "Hide this message.", workspace.dismiss)


def _test_result(workspace: Workspace) -> None:
    if workspace.run or workspace.result:
        from hassescope_explorer.pages.explore.trials import keep_testing  # Slow to import.

        keep_testing(workspace)
