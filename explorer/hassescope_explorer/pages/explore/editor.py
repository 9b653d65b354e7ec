"""The panel in which a rule is edited, or built by hand."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import partial
from typing import Any

import streamlit as st

from hassescope.base.errors import InputError
from hassescope.discovery.editing import comparisons, concept_around, typical_condition, with_op
from hassescope.discovery.inspection import Reading
from hassescope.discovery.result import Discovery
from hassescope.drawing import Shading
from hassescope.drawing.subgroups import ranks, target_shadings
from hassescope.lattice import Lattice, around
from hassescope.model.conditions import Condition, Op, format_value
from hassescope.model.table import Table
from hassescope.search import shortest_rule
from hassescope_explorer.components.diagram import show_lattice
from hassescope_explorer.pages.explore.subgroup import show_figures
from hassescope_explorer.session import state
from hassescope_explorer.session.text import literal

_WORDS: dict[Op, str] = {
    "=": "is",
    "!=": "is not",
    "<=": "is at most",
    ">": "is above",
    "missing": "is missing",
}
_MOST_OPTIONS = 2_000
_MOST_CONCEPTS = 8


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


def show(discovery: Discovery, reading: Reading, intent: tuple[int, ...]) -> None:
    show_figures(discovery, reading)
    left, right = st.columns(2, gap="medium")
    with left:
        _show_conditions(discovery, reading.conditions)
    with right:
        _show_place(discovery, intent)


def _show_conditions(discovery: Discovery, conditions: Sequence[Condition]) -> None:
    table, keep = discovery.problem.table, partial(_keep, discovery)

    def put(number: int, *new: Condition) -> None:
        keep([*conditions[:number], *new, *conditions[number + 1 :]])

    def add(name: str) -> None:
        put(len(conditions), typical_condition(table, name))

    with st.container(horizontal=True, wrap=False, gap="xsmall"):
        st.selectbox(
            "Add a condition",
            table.features(discovery.settings.target),
            placeholder="Add a condition on a column",
            label_visibility="collapsed",
            **state.controlled("new-condition", None, add),
        )
        st.button("Start afresh", help="Remove every condition.", on_click=keep, args=[()])
    for number, condition in enumerate(conditions):
        _show_condition(table, condition, f"condition-editor-{number}", partial(put, number))


def _show_place(discovery: Discovery, intent: tuple[int, ...]) -> None:
    """The large diagram selects the same concept, but may have scrolled out of sight."""
    workspace, problem = state.current(), discovery.problem

    def drawn() -> tuple[Lattice, list[Shading]]:
        lattice = around(problem.context, [shortest_rule(problem.context, intent)], _MOST_CONCEPTS)
        return lattice, target_shadings(lattice, problem, discovery.settings)

    lattice, shadings = workspace.cached("place", (problem, discovery.settings, intent), drawn)
    show_lattice(
        lattice,
        "place",
        selection=(intent,),
        on_select=partial(setattr, workspace, "selection"),
        marks=ranks(lattice, discovery.subgroups),
        shadings=shadings,
        width=460,
        height=300,
    )
    st.caption("Selected is the smallest concept that holds all of the rule's rows.")


def _show_condition(table: Table, condition: Condition, key: str, put: Callable[..., None]) -> None:
    def change_value(value: Any) -> None:
        if value is not None:  # Stepping by 0.1 leaves rounding noise.
            value = float(f"{value:.12g}") if isinstance(value, float) else value
            put(Condition(condition.column, condition.op, value))

    name, kind = condition.column, table.columns[condition.column].kind
    hidden: dict[str, Any] = {"label_visibility": "collapsed", "width": 150}
    with st.container(horizontal=True, vertical_alignment="center", wrap=False, gap="xsmall"):
        st.text(name, width="stretch")
        st.selectbox(
            "Comparison",
            comparisons(table, name),
            format_func=_WORDS.__getitem__,
            label_visibility="collapsed",
            width=125,
            **state.controlled(
                f"{key}-op", condition.op, lambda op: put(with_op(table, condition, op))
            ),
        )
        control = state.controlled(f"{key}-{kind}", condition.value, change_value)
        if condition.value is None:
            st.space(150)
        elif kind == "number":
            step = 10.0 ** min(int(Decimal(format_value(condition.value)).as_tuple().exponent), 0)
            st.number_input("Value", step=step, format="%.12g", **hidden, **control)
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
