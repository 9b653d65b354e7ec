"""The questions that can be asked from a rule."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from hassescope.discovery import following_up
from hassescope.model.conditions import Condition, describe
from hassescope_explorer.session import next_runs, state
from hassescope_explorer.session.kept_runs import KeptRun
from hassescope_explorer.session.text import literal


def show_actions(run: KeptRun, rule: Sequence[Condition], *, with_classes: bool = False) -> None:
    workspace, found = state.current(), run.result
    own = found.problem.own(rule)
    with st.container(horizontal=True, gap="xsmall", key="actions"):
        st.button(
            "Look inside",
            "look-inside",
            "Search only these rows, against each other." if own else "Select some of the rows.",
            lambda: next_runs.ask(workspace, following_up.inside(found, own)),
            icon=":material/zoom_in:",
            disabled=not own,
        )
        if not run.settings.period:  # To allow for a column would remove the cause of a change.
            _offer_given(run, own)
        _offer_only(run)
        if with_classes and len(next_runs.classes(workspace, run)) > 2:
            st.button(
                "Every class",
                "every-class",
                "Search for each class of the target, and see them in one diagram.",
                partial(next_runs.ask_every_class, workspace, run),
            )


def _offer_given(run: KeptRun, rule: Sequence[Condition]) -> None:
    def know(known: str | Sequence[Condition]) -> None:
        next_runs.ask(state.current(), following_up.knowing(run.result, known))

    columns = following_up.free_columns(run.result)
    used = [name for name in dict.fromkeys(each.column for each in rule) if name in columns]
    purpose = "Allow for a rule or a column, so that neither it nor its stand-ins fill the list."
    with st.popover("I know that already", help=purpose, key=f"given-{run.number}"):
        st.caption("Find what is unusual beyond…")
        if rule:
            st.button(f"The rule {literal(describe(rule))}", "given-rule", None, know, [rule])
        for number, name in enumerate(used):
            st.button(f"The column {literal(name)}", f"given-column-{number}", None, know, [name])
        st.selectbox(
            "Another column",
            [name for name in columns if name not in used],
            index=None,
            placeholder="Another column" if used else "A column",
            label_visibility="collapsed",
            **state.controlled("given-other", None, know),
        )


def _offer_only(run: KeptRun) -> None:
    workspace = state.current()
    chosen = run.held("only-columns", [*run.settings.only])
    purpose = "Make rules only of the columns that you can act on."
    with st.popover("Only some columns", help=purpose, key=f"only-{run.number}"):
        st.multiselect(
            "Make rules of",
            following_up.free_columns(run.result),
            placeholder="Choose columns",
            select_all=False,
            **state.holding(chosen),
        )
        st.button(
            "Search these columns",
            "only-search",
            None if chosen.value else "Choose a column first.",
            lambda: next_runs.ask(workspace, run.settings.replace(only=chosen.value)),
            disabled=not chosen.value,
        )
