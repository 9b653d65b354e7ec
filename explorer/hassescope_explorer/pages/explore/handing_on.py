"""The panel of downloads, expressions and code."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from hassescope.discovery.inspection import Reading
from hassescope.discovery.result import Discovery
from hassescope.model.conditions import Condition
from hassescope.sharing import code, downloads, export
from hassescope.sharing.in_pandas import pandas_expression
from hassescope.sharing.in_sql import sql_where
from hassescope_explorer.session import state
from hassescope_explorer.session.text import input_errors_shown


def show(discovery: Discovery, reading: Reading) -> None:
    left, right = st.columns([4, 5], gap="medium")
    with left:
        _show_downloads(discovery, reading)
    with right:
        _show_code(discovery, reading)


def _show_downloads(discovery: Discovery, reading: Reading) -> None:
    table, positions = discovery.problem.table, state.current().positions
    stem = Path(table.name).stem

    def whole(label: str, filename: str, line: str) -> None:
        make = partial(export, discovery, Path(filename).suffix, positions)
        _download(label, filename, make, line)

    def rows(ending: str, frame: Callable[[], pd.DataFrame], size: int, line: str) -> None:
        _download("CSV", f"{stem}-{ending}.csv", lambda: downloads.csv_bytes(frame()), line)
        too_many = not downloads.fits_sheet(size, len(table.columns) + len(discovery.subgroups))
        line = "Too large for a workbook: take the CSV." if too_many else line
        _download(
            "xlsx", f"{stem}-{ending}.xlsx", lambda: downloads.xlsx_bytes(frame()), line, too_many
        )

    with _line("Everything"):
        whole("Report", f"{stem}-report.html", "One page with findings, charts and the diagram.")
        whole("Analysis", f"{stem}.hassescope", "Data, settings and results. Upload it to go on.")
    with _line("The list"):
        for label in ("CSV", "xlsx", "JSON"):
            whole(label, f"{stem}-subgroups.{label.lower()}", "The subgroups and their figures.")
    with _line("This rule's rows"):
        own = partial(downloads.own_rows, table, reading.mask)
        rows("rows", own, reading.figures.size, "The rows that pass, as your file has them.")
    with _line("The whole table"):
        marked = partial(downloads.with_membership, discovery)
        rows("membership", marked, len(table.cells), "With a column of 0 and 1 for each subgroup.")


def _line(title: str) -> DeltaGenerator:
    line = st.container(horizontal=True, vertical_alignment="center", gap="xsmall")
    line.markdown(title, width=115)
    return line


def _download(
    label: str, filename: str, make: Callable[[], bytes], line: str, disabled: bool = False
) -> None:
    """The file is made only when the button is clicked."""
    st.download_button(
        label,
        make,
        filename,
        key=filename,
        help=line,
        on_click="ignore",
        disabled=disabled,
        icon=":material/download:",
    )


def _show_code(discovery: Discovery, reading: Reading) -> None:
    names = ["Rule in pandas", "Rule in SQL", "Show as code"]
    in_pandas, in_sql, as_code = st.tabs(names, key="code", on_change="rerun")
    if in_sql.open:
        with in_sql:
            _show_expression(discovery, reading, sql_where, "sql")
    elif not as_code.open:
        with in_pandas:
            _show_expression(discovery, reading, pandas_expression, "python")
    source = state.current().source
    file = str(source) if isinstance(source, Path) else discovery.problem.table.name
    with as_code:
        st.code(code.command_line(discovery, file), "bash", wrap_lines=True)
        if code.needs_settings_file(discovery.settings):
            make = discovery.settings.to_json().encode
            _download(code.SETTINGS_FILE, code.SETTINGS_FILE, make, "The file that it names.")
        st.code(code.python_code(discovery, file), "python", wrap_lines=True)


def _show_expression(
    discovery: Discovery,
    reading: Reading,
    write: Callable[[Discovery, Sequence[Condition]], str],
    language: str,
) -> None:
    with input_errors_shown():
        inputs = (discovery.problem, reading.conditions)
        text = state.current().stage(
            language, inputs, lambda _: write(discovery, reading.conditions)
        )
        st.code(text, language, wrap_lines=True)
        st.caption("It selects exactly the counted rows of your own file.")
