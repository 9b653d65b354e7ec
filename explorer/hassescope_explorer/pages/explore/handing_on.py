"""The panel of downloads, expressions and code."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from hassescope.base.errors import InputError
from hassescope.base.progress import Progress
from hassescope.discovery.inspection import Reading
from hassescope.discovery.result import Discovery
from hassescope.reading import Upload
from hassescope.reading.formats.files import readable
from hassescope.reading.sources import place_of
from hassescope.sharing import code, downloads, export
from hassescope.sharing.dialects import DIALECTS
from hassescope.sharing.in_pandas import pandas_expression
from hassescope.sharing.in_sql import sql_where
from hassescope.sharing.left_out import droppable, what_is_saved, without_left_out
from hassescope.sharing.marking import marked, write_marked
from hassescope_explorer.components.controls import download
from hassescope_explorer.components.uploader import uploader
from hassescope_explorer.session import state
from hassescope_explorer.session.jobs import show_job
from hassescope_explorer.session.text import input_errors_shown, literal, show_notices

_PANDAS, _SQL, _CODE = "The rule in pandas", "The rule in SQL", "The analysis as code"


@dataclass
class Choices:
    tab: str = _PANDAS
    dialect: str = "standard"
    drops_left_out: bool = False


@dataclass
class NewRows:
    file: Upload | None = None


def show(discovery: Discovery, reading: Reading) -> None:
    with st.container(gap="xsmall"):
        _show_downloads(discovery, reading)
    _show_code(discovery, reading)


def _show_downloads(discovery: Discovery, reading: Reading) -> None:
    workspace, table = state.current(), discovery.problem.table
    stem, marks = Path(table.name).stem, len(discovery.subgroups) + len(discovery.edited_rules)
    is_overlong = workspace.stage(
        "overlong", (table,), lambda _: downloads.has_overlong_text(table.cells)
    )

    def whole(label: str, filename: str, line: str) -> None:
        make = partial(export, discovery, Path(filename).suffix, workspace.positions)
        download(label, filename, make, line)

    def rows(ending: str, frame: Callable[[], pd.DataFrame], size: int, line: str) -> None:
        shape = size, len(table.columns) + marks
        _offer_rows(f"{stem}-{ending}", frame, shape, is_overlong, line, discovery)

    with _line("Everything"):
        whole("Report", f"{stem}-report.html", "One page with findings, tests and the diagram.")
        _offer_analysis(discovery, f"{stem}.hassescope")
    is_dropped = workspace.page_state(Choices).drops_left_out and droppable(discovery)
    without = "A saved analysis holds your table, without the left-out columns."
    st.caption(without if is_dropped else literal(what_is_saved(discovery)))
    with _line("The list"):
        for label in ("CSV", "xlsx", "JSON"):
            whole(label, f"{stem}-subgroups.{label.lower()}", "The subgroups and their figures.")
    with _line("Its sampled rows" if table.sampling else "This rule's rows"):
        own = partial(downloads.own_rows, table, reading.mask)
        rows("rows", own, int(reading.mask.sum()), "The rows that pass, as your file has them.")
    with _line("The sample" if table.sampling else "The whole table"):
        whole_table = partial(downloads.with_membership, discovery)
        rows("membership", whole_table, len(table.cells), "With a column of 0 and 1 for each rule.")
    if table.sampling and place_of(workspace.source):
        _offer_to_mark_all(discovery, stem)
    _offer_to_mark(discovery)


def _offer_to_mark_all(discovery: Discovery, stem: str) -> None:
    """They are too many for a browser, so the engine writes them to a file."""
    source, run = state.current().source, state.current().shown
    assert run
    typed = run.held("marked-path", "")

    def write(progress: Progress) -> Path:
        if (path := Path(typed.value.strip()).expanduser().absolute()).exists():
            raise InputError(f"{path} exists already. Name a new file.")
        write_marked(discovery, source, path, progress=progress)
        return path

    def begin() -> None:
        run.start("marking", (), write)

    with _line("All rows"):
        purpose = "They get a column of 0 and 1 for each rule."
        st.text_input(
            "The file to write",
            placeholder=f"A new file, such as {stem}-marked.parquet",
            label_visibility="collapsed",
            help="On this computer: CSV or Parquet.",
            width=340,
            **state.holding(typed),
        )
        st.button("Write", "write-marked", purpose, begin)
    if (job := run.job("marking", ())) and (path := show_job(job, "marking")):
        st.caption(literal(f"All rows are written to {path}."))


def _offer_to_mark(discovery: Discovery) -> None:
    """The file stays with the run, and is marked by the rules as they are now."""
    run = state.current().shown
    assert run
    new = run.page_state(NewRows)
    with _line("New rows"):
        purpose = "It needs only the columns of the rules, and gets a column of 0 and 1 for each."
        with st.popover(literal(new.file.name) if new.file else "Choose a file", help=purpose):
            uploader("to-mark", "The rows to mark", purpose, partial(setattr, new, "file"))
        if not (file := new.file):
            return
        with input_errors_shown():
            about = (file, discovery.edited_rules)
            frame, notices = run.stage(
                "marked", about, lambda on: marked(discovery, file, progress=on)
            )
            is_overlong = run.stage("overlong", about, lambda _: downloads.has_overlong_text(frame))
            line = f"Its {len(frame):,} rows, with their marks."
            stem = f"{Path(file.name).stem}-marked"
            _offer_rows(stem, lambda: frame, frame.shape, is_overlong, line)
            show_notices(notices)


def _offer_rows(
    stem: str,
    frame: Callable[[], pd.DataFrame],
    shape: tuple[int, int],
    is_overlong: bool,
    line: str,
    discovery: Discovery | None = None,
) -> None:
    """As CSV, and as a workbook if they fit one."""
    download("CSV", f"{stem}.csv", lambda: downloads.csv_bytes(frame()), line)
    off = "A cell is too long for a workbook: take the CSV." * is_overlong
    if not downloads.fits_sheet(*shape):
        off = "Too large for a workbook: take the CSV."
    download(
        "xlsx",
        f"{stem}.xlsx",
        lambda: downloads.xlsx_bytes(frame(), discovery),
        off or line,
        bool(off),
    )


def _offer_analysis(discovery: Discovery, filename: str) -> None:
    positions, choices = state.current().positions, state.current().page_state(Choices)

    def make() -> bytes:
        saved = (
            without_left_out(discovery)
            if choices.drops_left_out and droppable(discovery)
            else discovery
        )
        return export(saved, ".hassescope", positions)

    download("Analysis", filename, make, "The table and this run. Upload it to go on.")
    if droppable(discovery):
        st.checkbox(
            "Drop the left-out columns",
            help="Their names stay in the analysis, and their cells do not.",
            **state.bound_to(choices, "drops_left_out", "drop-left-out"),
        )


def _line(title: str) -> DeltaGenerator:
    line = st.container(horizontal=True, vertical_alignment="center", gap="xsmall")
    line.markdown(title, width=115)
    return line


def _show_code(discovery: Discovery, reading: Reading) -> None:
    choices, rule = state.current().page_state(Choices), reading.conditions
    in_pandas, in_sql, as_code = st.tabs(
        [_PANDAS, _SQL, _CODE], **state.bound_to(choices, "tab", "code")
    )
    if choices.tab == _PANDAS:
        with in_pandas:
            _show_expression("python", pandas_expression, discovery, rule)
    elif choices.tab == _SQL:
        with in_sql:
            st.selectbox(
                "Database",
                DIALECTS,
                format_func=lambda name: DIALECTS[name].title,
                help="Databases differ in how they quote names and compare text.",
                width=240,
                **state.bound_to(choices, "dialect", "dialect"),
            )
            _show_expression("sql", sql_where, discovery, rule, choices.dialect)
    else:
        with as_code:
            _show_analysis_as_code(discovery)


def _show_expression(language: str, write: Callable[..., str], *arguments: object) -> None:
    with input_errors_shown():
        text = state.current().stage(language, arguments, lambda _: write(*arguments))
        st.code(text, language, wrap_lines=True)
        is_sample = state.current().table().sampling
        st.caption(
            "It selects exactly the counted rows of the sample, whose cells it was tried on."
            if is_sample
            else "It selects exactly the counted rows of your own file."
        )


def _show_analysis_as_code(discovery: Discovery) -> None:
    source = state.current().source
    path = readable(str(source)) if isinstance(source, Path) else getattr(source, "shown", None)
    show_notices(filter(None, [code.caveat(discovery)]))
    if command := code.command_line(discovery, path):
        st.code(command, "bash", wrap_lines=True)
        if settings := code.settings_file(discovery):
            name = code.SETTINGS_FILE
            download(name, name, settings.encode, "The file that the command names.")
    st.code(code.python_code(discovery, path), "python", wrap_lines=True)
