"""Run a search, and watch it work."""

import streamlit as st

from hassescope_explorer import state


def show() -> None:
    workspace = state.current()
    st.button("Run", on_click=workspace.search, args=[workspace.problem()])
    if result := workspace.result:
        with st.container(key="verdict"):
            st.text(result.verdict)
    elif workspace.run and workspace.run.job.wait():
        st.rerun()
