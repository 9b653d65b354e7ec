"""A compact place to drop a file."""

from collections.abc import Callable

import streamlit as st

from hassescope.reading import Upload
from hassescope_explorer.session import state


def uploader(key: str, label: str, help_text: str, take: Callable[[Upload], None]) -> None:
    """Hands the file to `take`, and is then empty again: the workspace says what is loaded."""
    workspace = state.current()
    taken = st.session_state.setdefault("uploads", 0)

    def hand_on() -> None:
        if file := st.session_state[f"{key}-{taken}"]:
            st.session_state["uploads"] += 1
            with workspace.complaining():
                take(Upload(file.name, file.getvalue()))

    with st.container(key=key):
        st.file_uploader(label, key=f"{key}-{taken}", help=help_text, on_change=hand_on)
