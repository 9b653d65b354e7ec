"""The panel in which a rule is edited, or built by hand."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import msgspec
import streamlit as st

from hassescope.conditions import Condition, Op
from hassescope.discovery import Discovery
from hassescope.editing import comparisons, concept_around, typical_condition, with_op
from hassescope.errors import InputError
from hassescope.inspection import Reading
from hassescope.table import Table
from hassescope_explorer import state
from hassescope_explorer.panels.subgroup import show_figures
from hassescope_explorer.text import literal

_WORDS: dict[Op, str] = {
    "=": "is",
    "!=": "is not",
    "<=": "is at most",
    ">": "is above",
    "missing": "is missing",
}
_MOST_OPTIONS = 2_000


@dataclass
class Draft:
    """A hand-made rule. It lasts for as long as the concept around it stays selected."""

    conditions: tuple[Condition, ...] = ()
    intent: tuple[int, ...] | None = None


def draft_for(discovery: Discovery, intent: tuple[int, ...]) -> tuple[Condition, ...] | None:
    draft = _draft(discovery)
    if draft.intent != intent:
        draft.intent = None
    return None if draft.intent is None else draft.conditions


def show(discovery: Discovery, reading: Reading) -> None:
    table, conditions = discovery.problem.table, reading.conditions
    keep = partial(_keep, discovery)

    def put(number: int, *new: Condition) -> None:
        keep([*conditions[:number], *new, *conditions[number + 1 :]])

    show_figures(discovery, reading)
    for number, condition in enumerate(conditions):
        _show_condition(table, condition, f"condition-editor-{number}", partial(put, number))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.selectbox(
            "Add a condition",
            table.features(discovery.settings.target),
            placeholder="Choose a column",
            help="Narrow the rule by a condition on this column.",
            width=300,
            **state.controlled(
                "new-condition",
                None,
                lambda name: keep([*conditions, typical_condition(table, name)]),
            ),
        )
        st.button("Start afresh", help="Remove every condition.", on_click=keep, args=[()])
    st.caption("The diagram selects the smallest concept that holds all of these rows.")


def _show_condition(table: Table, condition: Condition, key: str, put: Callable[..., None]) -> None:
    def change_value(value: Any) -> None:
        if value is not None:
            put(msgspec.structs.replace(condition, value=value))

    name, kind = condition.column, table.columns[condition.column].kind
    hidden: dict[str, Any] = {"label_visibility": "collapsed", "width": 240}
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.text(name, width=200)
        st.selectbox(
            "Comparison",
            comparisons(table, name),
            format_func=_WORDS.__getitem__,
            label_visibility="collapsed",
            width=140,
            **state.controlled(
                f"{key}-op", condition.op, lambda op: put(with_op(table, condition, op))
            ),
        )
        control = state.controlled(f"{key}-{kind}", condition.value, change_value)
        if condition.value is None:
            st.space(240)
        elif kind == "number":
            st.number_input("Value", value=None, step=1.0, format="%.12g", **hidden, **control)
        elif kind == "date":
            st.text_input("Value", **hidden, **control)
        else:
            offered = table.frame[name].cat.categories[:_MOST_OPTIONS]
            st.selectbox("Value", dict.fromkeys([*offered, condition.value]), **hidden, **control)
        st.button(":material/close:", f"{key}-drop", "Drop this condition.", put, type="tertiary")


def _draft(discovery: Discovery) -> Draft:
    return state.current().cached("draft", (discovery.problem,), Draft)


def _keep(discovery: Discovery, conditions: Sequence[Condition]) -> None:
    workspace, draft = state.current(), _draft(discovery)
    try:
        draft.intent = concept_around(discovery.problem, conditions)
    except InputError as error:
        st.toast(literal(error), icon=":material/error:")
    else:
        draft.conditions, workspace.selection = tuple(conditions), (draft.intent,)
