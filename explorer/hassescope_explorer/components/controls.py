"""Controls that several pages have in the same form."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import streamlit as st


class Download(NamedTuple):
    filename: str
    make: Callable[[], str | bytes]
    """Called on the click."""
    purpose: str


def show_downloads(files: Mapping[str, Download], key: str, **look: Any) -> None:
    """A button for each file, by its label."""
    for label, (filename, make, purpose) in files.items():
        st.download_button(
            label, make, filename, key=f"{key}-{label}", help=purpose, on_click="ignore", **look
        )


def show_switch(
    label: str, titles: Mapping[Any, str], purpose: str, *, labelled: bool = False, **binding: Any
) -> None:
    """One of a few values, side by side under their titles."""
    st.segmented_control(
        label,
        list(titles),
        format_func=titles.__getitem__,
        required=True,
        label_visibility="visible" if labelled else "collapsed",
        help=purpose,
        **binding,
    )
