"""Users' text, kept as text.

Streamlit reads Markdown in messages, captions, labels, help and the options of radios and pills,
where a cell such as `![](url)` would make the browser fetch it. `st.text`, `st.code`,
`st.dataframe` and the options of select boxes need nothing from here.
"""

import html
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import streamlit as st

from hassescope.base.errors import InputError
from hassescope.base.formatting import clipped, format_number

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Links, icons and arrows are recognised after backslashes are gone. An invisible joiner at these
# places breaks them up.
_JOINTS = re.compile(r"(?<=[:@])(?=\S)|(?<=www)(?=\.)|(?<=[-<>~])(?=[-=>])", re.IGNORECASE)


def literal(text: object) -> str:
    """Markdown that shows exactly this text, on one line."""
    line = re.sub(r"[\r\n]+", " ", str(text)).strip()
    return _PUNCTUATION.sub(r"\\\g<0>", _JOINTS.sub("\N{WORD JOINER}", line))


def chart_text(text: object) -> str:
    """Plotly's markup for exactly this text, in a title, a tick, a legend or a hover label."""
    return html.escape(str(text), quote=False).replace("%", "&#37;")


def clipped_chart_text(text: str, width: int) -> str:
    return chart_text(clipped(text, width))


def capitalized(words: str) -> str:
    """Unlike `str.capitalize`, it leaves the other letters as they are."""
    return words[:1].upper() + words[1:]


def duration(seconds: float) -> str:
    return f"{format_number(seconds * 1000)} ms" if seconds < 1 else f"{format_number(seconds)} s"


def show_error(message: object) -> None:
    st.error(literal(message), icon=":material/error:")


def show_notices(notices: Iterable[str]) -> None:
    if lines := [f":material/info: {literal(notice)}" for notice in notices]:
        st.caption("  \n".join(lines))


@contextmanager
def input_errors_shown() -> Iterator[None]:
    """Show bad input as one message, and go on after the block. Every page runs inside one."""
    try:
        yield
    except InputError as error:
        show_error(error)
