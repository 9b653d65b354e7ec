"""What the rows repeat for, and the control that overrules it."""

from contextlib import suppress

import streamlit as st

from hassescope.base.errors import InputError
from hassescope.model.table import Table
from hassescope.questions import Question
from hassescope.questions.units.unit import columns_of, sentence
from hassescope_explorer.session import stages
from hassescope_explorer.session.state import controlled
from hassescope_explorer.session.text import literal
from hassescope_explorer.session.workspace import Workspace

_FOUND, _NONE, _CHOSEN = "Find out", "Nothing: each row is its own case", "These columns"
_MOST_OFFERED = 1000


def show_units(workspace: Workspace, table: Table) -> None:
    """To be called last, since asking the question may take a while."""
    question, chosen = _question(workspace, table), workspace.settings.unit
    found = columns_of(question.units) if question else ()
    if question is None:
        words = "Whether rows repeat for something is found out once a question is asked."
    else:
        words = sentence(question.units, question.target) or "Each row counts as a case of its own."
    st.caption(f":material/groups: {literal(words)}")
    with st.popover("Unit", help="Say what the rows repeat for, such as a customer or a date."):
        names = [name for name in table.columns if name != workspace.settings.target]
        units = {_FOUND: None, _NONE: (), _CHOSEN: chosen or found or tuple(names[:1])}
        st.radio(
            "What do the rows repeat for?",
            units,
            help="Ten orders of one customer are less evidence than ten customers.",
            **controlled(
                "unit-way",
                _FOUND if chosen is None else _CHOSEN if chosen else _NONE,
                lambda way: workspace.change(unit=units[way]),
            ),
        )
        if chosen:
            st.multiselect(
                "Columns",
                dict.fromkeys([*names[:_MOST_OFFERED], *chosen]),
                help="A customer's ID, a shop, or a date. Evidence is counted in each of them.",
                **controlled("unit", list(chosen), lambda new: workspace.change(unit=tuple(new))),
            )


def _question(workspace: Workspace, table: Table) -> Question | None:
    """The stage that a search starts from. Why there is none is for the Search page to say."""
    asking = workspace.settings.up_to("target")
    if (asking.target or asking.period) and not workspace.unchosen:
        with suppress(InputError):
            return stages.question(workspace, workspace.work, table)[1]
    return None
