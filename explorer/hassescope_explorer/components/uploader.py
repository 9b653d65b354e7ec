"""A compact place to drop a file."""

from collections.abc import Callable

import streamlit as st

from hassescope.reading import Upload
from hassescope_explorer.session import state


def uploader(key: str, label: str, help_text: str, take: Callable[[Upload], None]) -> None:
    """Hands the file to `take`, and is then empty again: the workspace says what is loaded."""
    with st.container(key=key):
        st.file_uploader(label, help=help_text, **state.handed_to(take, key))
