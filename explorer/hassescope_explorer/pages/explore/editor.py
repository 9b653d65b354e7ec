"""The panel in which a rule is edited, or built by hand."""

from collections.abc import Callable, Sequence
from decimal import Decimal
from functools import partial
from typing import Any

import streamlit as st

from hassescope.base.errors import InputError
from hassescope.discovery.editing import (
    common_parts,
    comparisons,
    rule_columns,
    typical_condition,
    with_op,
)
from hassescope.discovery.inspection import Reading
from hassescope.discovery.result import Discovery
from hassescope.drawing import Shading
from hassescope.drawing.subgroups import ranks, target_shadings
from hassescope.lattice import Lattice, around
from hassescope.model.conditions import PARTS, Condition, Op, format_value
from hassescope.model.cycles import STEPS
from hassescope.model.table import Table
from hassescope.search import shortest_rule
from hassescope_explorer.components.diagram import show_lattice
from hassescope_explorer.pages.explore.subgroup import show_figures
from hassescope_explorer.session import state
from hassescope_explorer.session.kept_runs import KeptRun
from hassescope_explorer.session.text import message_text

_WORDS: dict[Op, str] = {
    "=": "is",
    "!=": "is not",
    "<=": "is at most",
    ">": "is above",
    "in": "is one of",
    "not in": "is none of",
    "missing": "is missing",
    "weekday": "on weekdays",
    "month": "in months",
    "hour": "at hours",
    "has tag": "has the tag",
    "lacks tag": "lacks the tag",
    "has word": "has the word",
    "lacks word": "lacks the word",
}
_MOST_OPTIONS = 2_000
_MOST_CONCEPTS = 8


def show(run: KeptRun, reading: Reading, intent: tuple[int, ...]) -> None:
    discovery, problem = run.result, run.result.problem
    table, conditions = problem.table, problem.own(reading.conditions)

    def keep(conditions: Sequence[Condition]) -> None:
        try:
            run.edit_rule(problem.whole(conditions))
        except InputError as error:
            st.toast(message_text(error), icon=":material/error:")

    def put(number: int, *new: Condition) -> None:
        keep([*conditions[:number], *new, *conditions[number + 1 :]])

    def add(name: str) -> None:
        put(len(conditions), typical_condition(table, name))

    show_figures(discovery, reading)
    for number, condition in enumerate(conditions):
        _show_condition(table, condition, f"condition-editor-{number}", partial(put, number))
    with st.container(horizontal=True, wrap=False, gap="xsmall"):
        st.selectbox(
            "Add a condition",
            rule_columns(table, discovery.settings.target),
            placeholder="Add a condition on a column",
            label_visibility="collapsed",
            **state.controlled("new-condition", None, add),
        )
        purpose = "Begin another rule, with no condition. Those that you have made stay."
        st.button("Start afresh", "afresh", purpose, run.open_rule, [()])
    place = st.expander("Its place in the lattice", key="show-place", on_change="rerun")
    if place.open:
        with place:
            _show_place(discovery, intent)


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
        counts=problem.target.counts,
        height=320,
    )
    st.caption("Selected is the smallest concept that holds all of the rule's rows.")


def _show_condition(table: Table, condition: Condition, key: str, put: Callable[..., None]) -> None:
    with st.container(horizontal=True, vertical_alignment="center", wrap=False, gap="xsmall"):
        st.text(condition.column, width=180)
        st.selectbox(
            "Comparison",
            comparisons(table, condition.column),
            format_func=_WORDS.__getitem__,
            label_visibility="collapsed",
            width=130,
            **state.controlled(
                f"{key}-op", condition.op, lambda op: put(with_op(table, condition, op))
            ),
        )
        with st.container():
            _show_value(table, condition, key, put)
        st.button(":material/close:", f"{key}-drop", "Drop this condition.", put, width=40)


def _show_run(
    condition: Condition, ends: tuple[str, ...], key: str, put: Callable[..., None]
) -> None:
    def change(place: int, end: str) -> None:
        put(Condition(condition.column, condition.op, (*ends[:place], end, *ends[place + 1 :])))

    with st.container(horizontal=True, wrap=False, gap="xsmall"):
        for place, label in enumerate(("From", "To")):
            st.selectbox(
                label,
                STEPS[condition.op],
                format_func=f"{label.lower()} {{}}".format,
                label_visibility="collapsed",
                **state.controlled(
                    f"{key}-{condition.op}-{place}", ends[place], partial(change, place)
                ),
            )


def _show_value(table: Table, condition: Condition, key: str, put: Callable[..., None]) -> None:
    def change(new: Any) -> None:
        if new == []:
            st.toast("A set needs a category. Add another one first, or drop the condition.")
        elif new is not None:  # Stepping by 0.1 leaves rounding noise.
            put(Condition(name, condition.op, float(f"{new:.12g}") if kind == "number" else new))

    def control(shape: str, shown: object) -> dict[str, Any]:
        return {
            "label_visibility": "collapsed",
            **state.controlled(f"{key}-{shape}", shown, change),
        }

    name, value, kind = condition.column, condition.value, table.columns[condition.column].kind
    if value is None:
        st.space("xxsmall")
    elif condition.op in STEPS and isinstance(value, tuple):
        _show_run(condition, value, key, put)
    elif condition.op in PARTS:
        offered = common_parts(table, name, PARTS[condition.op])[:_MOST_OPTIONS]
        st.selectbox("Value", dict.fromkeys([*offered, value]), **control("part", value))
    elif kind == "number":
        step = 10.0 ** min(int(Decimal(format_value(value)).as_tuple().exponent), 0)
        st.number_input("Value", step=step, format="%.12g", **control(kind, value))
    elif kind == "date":
        st.text_input("Value", **control(kind, value))
    else:
        offered = table.frame[name].cat.categories[:_MOST_OPTIONS].tolist()
        if isinstance(value, tuple):
            st.multiselect("Values", dict.fromkeys([*offered, *value]), **control("set", [*value]))
        else:
            st.selectbox("Value", dict.fromkeys([*offered, value]), **control(kind, value))
