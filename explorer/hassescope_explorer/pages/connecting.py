"""The dialog that connects to a database or a folder, and shows a table before it is opened."""

from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

import pandas as pd
import streamlit as st

from hassescope.base.errors import InputError
from hassescope.base.progress import Progress
from hassescope.model.settings import Settings
from hassescope.reading.engines.places import Place
from hassescope.reading.engines.relation import opened
from hassescope.reading.sources import place_of, read_or_sample
from hassescope.reading.types.cells import as_text
from hassescope_explorer.components.controls import show_switch
from hassescope_explorer.session import jobs, state
from hassescope_explorer.session.jobs import Job, show_job
from hassescope_explorer.session.store import Kept
from hassescope_explorer.session.text import show_error
from hassescope_explorer.session.workspace import Workspace

T = TypeVar("T")

_FIRST_ROWS = 20
_TABLE, _QUERY = "A table", "A query"


@dataclass(repr=False)
class Connecting:
    """It stays in the server's memory, and is no part of a tab's backup."""

    is_open: bool = False
    address: str = ""
    password: str = ""
    place: Place | None = None
    error: str = ""
    way: str = _TABLE
    table: str | None = None
    query: str = ""

    def connect(self, workspace: Workspace) -> None:
        self.place, self.error, typed = None, "", self.address.strip().strip('"')
        try:
            self.place = Place.of(typed, self.password) or place_of(typed) if typed else None
        except InputError as error:
            self.error = str(error)
            return
        if not self.place:
            self.error = "That is no URL, folder, database file, or file of CSV or Parquet."
            return
        if at := self.place.address:  # A password leaves the field that shows it.
            self.address, self.password = repr(at), at.password
        workspace.start("tables", (self.place,), self.place.tables)
        workspace.drop("first rows")
        workspace.drop("opening")


def offer(workspace: Workspace) -> None:
    own = workspace.page_state(Connecting)
    st.button(
        "Database",
        "connect-to",
        "Connect to a database, to Spark, to a folder, or to a file too large to upload.",
        partial(setattr, own, "is_open", True),
    )


def show(workspace: Workspace) -> None:
    own = workspace.page_state(Connecting)
    if own.is_open:
        close = partial(setattr, own, "is_open", False)
        st.dialog("Connect to a table", width="large", on_dismiss=close)(_show)(workspace, own)


def _show(workspace: Workspace, own: Connecting) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
        st.text_input(
            "Address",
            placeholder="postgresql://ann@localhost/shop, or a path",
            help="A URL (`postgresql://`, `mysql://`, `sc://`), or the path of a folder, a "
            "pattern such as `sales/*.csv`, or a file of SQLite or DuckDB. It is only read.",
            **state.bound_to(own, "address", "address"),
        )
        st.text_input(
            "Password",
            type="password",
            autocomplete="off",
            help="If the server wants one. It is never saved or shown.",
            width=180,
            **state.bound_to(own, "password", "password"),
        )
        st.button("Connect", "connect", "List its tables.", own.connect, [workspace])
    if own.error:
        show_error(own.error)
    if not (place := own.place):
        return
    tables = _value(workspace.job("tables", (place,)), "tables")
    if tables is not None and (settings := _choose(own, place, tables)):
        _show_table(workspace, own, replace(place, part=settings.table or settings.query), settings)


def _choose(own: Connecting, place: Place, tables: list[str]) -> Settings | None:
    if place.files:
        return Settings()
    if own.table not in tables:
        own.table = tables[0] if len(tables) == 1 else None
    with st.container(horizontal=True, vertical_alignment="top", wrap=False):
        ways, purpose = (
            {_TABLE: _TABLE, _QUERY: _QUERY},
            "A table or view, or the rows of a SELECT.",
        )
        show_switch("Read", ways, purpose, labelled=True, **state.bound_to(own, "way", "way"))
        if own.way == _QUERY:
            purpose = "One SELECT, in the database's own SQL."
            st.text_area("Query", help=purpose, **state.bound_to(own, "query", "query"))
            return Settings(query=own.query) if own.query.strip() else None
        st.selectbox(
            "Table",
            tables,
            index=None,
            placeholder="Choose one" if tables else "There is none",
            help="Its tables and views.",
            **state.bound_to(own, "table", "table"),
        )
        return Settings(table=own.table) if own.table else None


def _show_table(workspace: Workspace, own: Connecting, place: Place, settings: Settings) -> None:
    def first_rows(progress: Progress) -> pd.DataFrame:
        with opened(place, settings, progress) as relation:
            return relation.raw(relation.first_rows(_FIRST_ROWS)).frame

    def begin() -> None:
        workspace.start("opening", inputs, partial(read_or_sample, place, settings))

    inputs = (place, settings)
    job = workspace.job("first rows", inputs) or workspace.start("first rows", inputs, first_rows)
    if (rows := _value(job, "first-rows")) is None:
        return
    text = rows.astype(object).map(as_text, na_action="ignore").fillna("")
    st.dataframe(text, height=215, hide_index=True)
    opening = workspace.job("opening", inputs)
    if _value(opening, "opening") is not None:
        workspace.drop("opening")
        is_known = any(each.source == place for each in workspace.tables)
        workspace.load(place, None if is_known else settings)
        workspace.put_back({"raw": Kept(inputs, opening)})
        own.is_open = False
        st.rerun()
    if not (opening and opening.running):
        st.button(
            "Open this table",
            "open-table",
            "One that is too large to load is searched by a sample, and counted where it lies.",
            begin,
            type="primary",
        )


def _value(job: Job[T] | None, key: str) -> T | None:
    if job is None:
        return None
    job.wait(jobs.PATIENCE)
    return show_job(job, key)
