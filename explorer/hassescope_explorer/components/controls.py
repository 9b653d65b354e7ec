"""Controls that several pages have in the same form."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import streamlit as st


class Download(NamedTuple):
    filename: str
    make: Callable[[], str | bytes]
    """Called on the click."""
    purpose: str


def download(
    label: str,
    filename: str,
    make: Callable[[], str | bytes],
    purpose: str,
    disabled: bool = False,
    **look: Any,
) -> None:
    """The file is made only when the button is clicked."""
    look = {"key": filename, "icon": ":material/download:"} | look
    st.download_button(
        label, make, filename, help=purpose, on_click="ignore", disabled=disabled, **look
    )


def show_downloads(files: Mapping[str, Download], key: str, **look: Any) -> None:
    """A button for each file, by its label."""
    for label, file in files.items():
        download(label, *file, key=f"{key}-{label}", **look)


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
