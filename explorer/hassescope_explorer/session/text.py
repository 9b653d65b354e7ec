"""Users' text, kept as text.

Streamlit reads Markdown in messages, captions, labels, help and the options of radios and pills,
where a cell such as `![](url)` would make the browser fetch it. `st.text`, `st.code`,
`st.dataframe` and the options of select boxes need nothing from here.
"""

import html
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager

import streamlit as st

from hassescope.base.errors import InputError, with_option_names
from hassescope.base.formatting import clipped, format_number
from hassescope_explorer.session.wording import LABELS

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


def name_controls(labels: Mapping[str, str]) -> None:
    """What the controls of these settings are called under the question that is open."""
    st.session_state["controls"] = labels


def message_text(message: object) -> str:
    """Markdown for an error or a notice, which calls each setting by its control's label."""
    labels = LABELS | st.session_state.get("controls", {})
    names = {field: f"“{label}”" for field, label in labels.items()}
    return literal(with_option_names(str(message), names))


def show_error(message: object) -> None:
    st.error(message_text(message), icon=":material/error:")


def show_notices(notices: Iterable[str]) -> None:
    if lines := [f":material/info: {message_text(notice)}" for notice in notices]:
        st.caption("  \n".join(lines))


@contextmanager
def input_errors_shown() -> Iterator[None]:
    """Show bad input as one message, and go on after the block. Every page runs inside one."""
    try:
        yield
    except InputError as error:
        show_error(error)
