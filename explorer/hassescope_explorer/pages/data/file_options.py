"""The Data page's controls for how a file is read, also one that has been refused."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from hassescope.model.settings import Settings
from hassescope.reading import RawTable
from hassescope.reading.engines.places import Place
from hassescope.reading.formats.files import CODE_PAGES, encodings
from hassescope.reading.overview import first_lines
from hassescope_explorer.session.state import controlled
from hassescope_explorer.session.tables import Pending
from hassescope_explorer.session.text import literal, show_error
from hassescope_explorer.session.wording import HELP
from hassescope_explorer.session.workspace import Workspace

_FORMS = {"table": "Table", "crosses": "Crosses", "pairs": "Pairs", "baskets": "Baskets"}
_SEPARATORS = {",": "Comma", ";": "Semicolon", "tab": "Tab", "|": "Bar", " ": "Space", ":": "Colon"}
_NAMED_ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    **CODE_PAGES,
    "cp1257": "Baltic",
    "cp1258": "Vietnamese",
    "mac-roman": "Western, Mac",
    "cp850": "Western, DOS",
}
_ENCODINGS = {
    name: title if name.startswith("utf") else f"{title} ({name})"
    for name, title in _NAMED_ENCODINGS.items()
} | {name: name for name in encodings() if name not in _NAMED_ENCODINGS}
_CHOICES: dict[str, tuple[str, dict[Any, str]]] = {
    "read_as": ("Read as", _FORMS),
    "separator": ("Separator", _SEPARATORS),
    "encoding": ("Encoding", _ENCODINGS),
    "decimal": ("Decimal mark", {".": "Point: 1,234.5", ",": "Comma: 1.234,5"}),
    "day_first": ("Order in dates", {True: "Day first: 31/01", False: "Month first: 01/31"}),
}
_OF_THE_FILE = ("read_as", "separator", "encoding", "header_row")


def show_file_options(settings: Settings, change: Callable[..., None]) -> None:
    with st.container(width=420):
        options = (*_OF_THE_FILE, "decimal", "day_first")
        for pair in zip(options[::2], options[1::2], strict=True):
            _show_row(pair, settings, change)


def show_pending(workspace: Workspace, pending: Pending) -> None:
    file, settings = pending.source, pending.settings
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader(f"{literal(file.name)} could not be read", anchor=False)
        st.button("Cancel", "give-up", "Go back to the table that was open.", workspace.dismiss)
    show_error(pending.error)
    if isinstance(file, RawTable | Place):
        return
    st.caption("Say how the file is written, and it is read again.")
    _show_row(_OF_THE_FILE, settings, workspace.retry)
    if lines := workspace.cached("lines", (pending,), lambda: first_lines(file, settings.encoding)):
        st.code(lines, language=None, line_numbers=True)


def _show_row(options: tuple[str, ...], settings: Settings, change: Callable[..., None]) -> None:
    for column, option in zip(st.columns(len(options)), options, strict=True):
        with column:
            _show_option(option, getattr(settings, option), change)


def _show_option(option: str, value: object, change: Callable[..., None]) -> None:
    state = controlled(option, value, lambda new: change(**{option: new}))
    keywords = {"placeholder": "Automatic", "help": HELP[option], **state}
    if option == "header_row":
        st.number_input("Header row", 0, value=None, **keywords)
    else:
        label, names = _CHOICES[option]
        choices = names if value is None else {value: str(value)} | names
        st.selectbox(label, choices, None, choices.__getitem__, **keywords)
