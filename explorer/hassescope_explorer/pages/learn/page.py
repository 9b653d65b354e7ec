"""Lessons on a small cross table: concepts, implications, stability, quality and SD-SOFIA."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

import streamlit as st

from hassescope.base import limits
from hassescope.base.errors import InputError
from hassescope.lessons.sheet import Sheet
from hassescope.model.context import Context
from hassescope.reading import Upload, read_context, write_cross_csv, write_cxt, write_latex
from hassescope.reading.samples import SAMPLES
from hassescope_explorer.components.uploader import uploader
from hassescope_explorer.pages.learn import topics as learn_topics
from hassescope_explorer.pages.learn.lesson import Lesson
from hassescope_explorer.pages.learn.search import show_search
from hassescope_explorer.session import state
from hassescope_explorer.session.text import input_errors_shown
from hassescope_explorer.session.workspace import Workspace

TOPICS: dict[str, Callable[[Lesson], None]] = {
    "Concepts": learn_topics.show_concepts,
    "Implications": learn_topics.show_implications,
    "Stability": learn_topics.show_stability,
    "Quality": learn_topics.show_quality,
    "SD-SOFIA": show_search,
}
CLASSICS: dict[str, Callable[[], Sheet]] = {
    **{
        sample.title: partial(Sheet.of_sample, name)
        for name, sample in SAMPLES.items()
        if sample.is_context or name == "fliers"
    },
    "“Not equal”, 4 × 4": Sheet.not_equal,
    "A blank table": Sheet.blank,
}
_FORMATS: dict[str, tuple[str, Callable[[Context], str], str]] = {
    ".cxt": ("context.cxt", write_cxt, "Burmeister's format, for other FCA tools."),
    "CSV of X": ("context.csv", write_cross_csv, "For spreadsheets."),
    "CSV of 0 and 1": (
        "context.csv",
        partial(write_cross_csv, cross="1", blank="0"),
        "For programs.",
    ),
    "LaTeX": ("context.tex", write_latex, "A tabular that needs no package."),
}


def show() -> None:
    workspace = state.current()
    first = SAMPLES["fliers"].title
    lesson = workspace.cached("learn", (), lambda: Lesson(CLASSICS[first](), first))
    workspace.cached("learn-source", (workspace.source,), partial(_follow, workspace, lesson))
    st.html(Path(__file__).with_suffix(".css"))
    st.sidebar.caption("Learn has a small table, a class and an L of its own.")
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.segmented_control(
            "Lesson",
            list(TOPICS),
            required=True,
            label_visibility="collapsed",
            help="Five short lessons on the same table, best taken in this order.",
            **lesson.bound("topic"),
        )
        st.space("stretch")
        _show_tools(lesson)
    TOPICS[lesson.topic](lesson)


def _follow(workspace: Workspace, lesson: Lesson) -> None:
    """Turn to the sidebar's data, if they are a classic or a small cross table."""
    title = next((each.title for each in SAMPLES.values() if each.path == workspace.source), None)
    if title in CLASSICS:
        _open_classic(lesson, title)
    elif len(table := workspace.table()) <= limits.LESSON_OBJECTS:
        with suppress(InputError):
            lesson.open(Sheet(read_context(table)))


def _open_classic(lesson: Lesson, title: str) -> None:
    lesson.open(CLASSICS[title](), title)


def _show_tools(lesson: Lesson) -> None:
    st.menu_button(
        lesson.title or "Your own table",
        list(CLASSICS),
        key="learn-title",
        help="Start from a classic or from a blank table. Any of them can be edited.",
        on_click=lambda: _open_classic(lesson, st.session_state["learn-title"]),
        icon=":material/grid_on:",
    )
    st.button(
        "Undo",
        "learn-undo",
        "Take back the table's last change." if lesson.earlier else "Nothing has been changed.",
        lesson.undo,
        icon=":material/undo:",
        disabled=not lesson.earlier,
    )
    with st.popover("File", icon=":material/folder_open:", help="Open, type or save a table."):
        _show_files(lesson)


def _show_files(lesson: Lesson) -> None:
    def take(file: Upload) -> None:
        sheet, name = Sheet(read_context(file)), lesson.sheet.class_name
        lesson.open(sheet.with_class(name) if name in sheet.columns[1:] else sheet)

    whole = lesson.sheet.whole
    uploader(
        "learn-upload",
        "Open a cross table",
        "Burmeister .cxt, ConExp .cex, FIMI .dat, or a CSV or workbook of X or of 0 and 1.",
        take,
    )
    with st.form("learn-typed", border=False), input_errors_shown():
        text = st.text_area(
            "Or type or paste one",
            write_cross_csv(whole),
            height=170,
            help="A line of attributes, then a line an object. Cells from a spreadsheet work too.",
        )
        if st.form_submit_button("Use this text", "Replace the table.", key="learn-use"):
            take(Upload("The typed text", text.encode()))
            st.rerun()
    st.caption("Save this table")
    with st.container(horizontal=True, gap="xsmall"):
        for label, (name, write, purpose) in _FORMATS.items():
            st.download_button(
                label,
                partial(write, whole),
                name,
                help=purpose,
                on_click="ignore",
                icon=":material/download:",
            )
