"""The frame of the explorer: the navigation, the sidebar, and the page that is open."""

from pathlib import Path

import streamlit as st

from hassescope_explorer import sidebar, state
from hassescope_explorer.pages import PAGES, page
from hassescope_explorer.text import input_errors_shown, show_error

_HERE = Path(__file__).parent


def main() -> None:
    st.set_page_config("Hassescope", str(_HERE / "icon.svg"), layout="wide")
    st.html(_HERE / "app.css")
    open_page = st.navigation([page(name) for name in PAGES], position="top")
    workspace = state.attach()
    with input_errors_shown():
        sidebar.show(workspace)
        with st.container(key="complaint"):
            if workspace.complaint:
                show_error(workspace.complaint)
        open_page.run()
