"""Where the lessons' table comes from, and where it goes: classics, the loaded data and files."""

from dataclasses import dataclass
from functools import partial

import streamlit as st

from hassescope.discretization.conceptual import context_of, with_row_names
from hassescope.lessons.sheet import Sheet
from hassescope.model.context import Context
from hassescope.model.table import Table
from hassescope.reading import as_context, write_cross_csv, write_cxt, write_latex
from hassescope.reading.formats.context_text import cross_csv_bytes
from hassescope_explorer.components.controls import Download, show_downloads
from hassescope_explorer.components.uploader import uploader
from hassescope_explorer.pages.learn.lesson import CLASSICS, Lesson
from hassescope_explorer.session import state
from hassescope_explorer.session.text import input_errors_shown, literal

LOADED = "The loaded data"


@dataclass
class _Loaded:
    """What Learn has done about the data of the other pages."""

    is_seen: bool = False
    is_wanted: bool = False


def follow_loaded_data(lesson: Lesson) -> None:
    """Turn to any data on request, and to a newly loaded cross table unless that hides an edit."""
    workspace = state.current()
    loaded = workspace.page_state(_Loaded, workspace.source)
    if not loaded.is_seen and lesson.title is not None:
        if workspace.sample and workspace.sample.title in CLASSICS:
            lesson.open_classic(workspace.sample.title)
        elif as_context(table := workspace.table()):
            lesson.open(Sheet.read(table), table.name)
    loaded.is_seen = True
    if loaded.is_wanted:
        with workspace.complaining():
            table = workspace.table()
            lesson.open(Sheet(_scaled(table)), table.name)
        loaded.is_wanted = False


def _scaled(table: Table) -> Context:
    """The target is a column like any other here, so that rules can conclude it."""
    settings = state.current().settings.replace(target=None, positive=None)
    context = state.current().stage(
        "learn-loaded", (table, settings), lambda on: context_of(table, settings, progress=on)
    )
    return with_row_names(context, table)


def show_menu(lesson: Lesson) -> None:
    workspace = state.current()
    chosen = st.menu_button(
        literal(lesson.title or "Your own table"),
        [*CLASSICS, LOADED],
        key="learn-title",
        help="Start from a classic, a blank table or the data of the other pages.",
        icon=":material/grid_on:",
    )
    if chosen == LOADED:
        workspace.page_state(_Loaded, workspace.source).is_wanted = True
    elif chosen:
        lesson.open_classic(chosen)
    if chosen:
        workspace.dismiss()
        st.rerun()


def show_files(lesson: Lesson) -> None:
    def take(sheet: Sheet) -> None:
        lesson.open(sheet)
        state.current().dismiss()
        state.current().notice = " ".join(sheet.whole.notices) or None

    sheet = lesson.sheet
    with st.popover("File", icon=":material/folder_open:", help="Open, type or save a table."):
        uploader(
            "learn-upload",
            "Open a cross table",
            "Burmeister .cxt, ConExp .cex, FIMI .dat, or a CSV or workbook of X or of 0 and 1.",
            lambda file: take(Sheet.read(file)),
        )
        with st.form("learn-typed", border=False), input_errors_shown():
            text = st.text_area(
                "Or type or paste one",
                write_cross_csv(sheet.to_save()) if sheet.is_small else "",
                height=170,
                help="A line of attributes, as in `sweet,yellow`. Then a line for each object, "
                "as in `apple,x,`. Spreadsheet cells work too.",
            )
            if st.form_submit_button("Use this text", "Replace the table.", key="learn-use"):
                take(Sheet.typed(text))
                st.rerun()
        st.caption("Save this table")
        _show_downloads(sheet.to_save(), "learn-save")


def show_outcome(lesson: Lesson, context: Context, key: str) -> None:
    """The offer to save a table that a lesson has made, or to go on with it."""
    if not (context.n_objects and context.n_attributes):
        st.caption("The table is empty, so there is nothing to save.")
        return
    _show_downloads(context, key)
    purpose = "Study it in the other lessons. Undo there brings the present table back."
    study = partial(lesson.study, Sheet(context))
    st.button("Use as the lessons' table", "learn-take", purpose, study)


def _show_downloads(context: Context, key: str) -> None:
    as_csv = partial(cross_csv_bytes, context)
    files = {
        ".cxt": Download("context.cxt", partial(write_cxt, context), "For other FCA tools."),
        "CSV of X": Download("context.csv", as_csv, "For spreadsheets."),
        "CSV of 0 and 1": Download("context.csv", partial(as_csv, "1", "0"), "For programs."),
        "LaTeX": Download("context.tex", partial(write_latex, context), "It needs no package."),
    }
    with st.container(horizontal=True, gap="xsmall"):
        show_downloads(files, key, icon=":material/download:")
