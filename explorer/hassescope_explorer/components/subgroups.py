"""The answer of a search, and its subgroups in a list beside their diagram."""

import streamlit as st

from hassescope.discovery.inspection import rule_of
from hassescope.discovery.result import Discovery
from hassescope.model.conditions import describe
from hassescope_explorer.components.concept import show_concept
from hassescope_explorer.components.ranking import show_ranking
from hassescope_explorer.components.views import KEY, Views, views_of
from hassescope_explorer.session import state
from hassescope_explorer.session.text import literal

COLUMNS = (385, 615)
"""The widths of the list and the diagram."""
HEIGHT = 440
TOOL_ROW = 53
_MANY_ROWS = 200_000
"""With more, a concept's neighbours would slow every click, and so are found on request."""


def show_answer(discovery: Discovery) -> None:
    about = (discovery.problem, discovery.findings)
    show_lead(state.current().stage("answer", about, lambda _: discovery.answer))


def show_lead(answer: str) -> None:
    opening, stop, rest = answer.partition(". ")
    with st.container(key="answer"):
        st.markdown(f"**{literal(opening + stop)}** {literal(rest)}")


def show_best_subgroups(discovery: Discovery, *, with_views: bool = False) -> None:
    """The list and the diagram. Each selects in the other."""
    views = _views(discovery)
    if not discovery.subgroups:
        views.show(with_views, HEIGHT)
        return
    listing, diagram = st.columns(COLUMNS, gap="xsmall")
    with listing:
        show_ranking(discovery, state.current().selection, views.select, HEIGHT + TOOL_ROW)
    with diagram:
        views.show(with_views, HEIGHT)


def show_selected_concept(discovery: Discovery) -> None:
    views, selection = _views(discovery), state.current().selection
    problem = discovery.problem
    if selection and len(problem.table) > _MANY_ROWS:
        is_wanted = st.toggle(
            "Show the selected concept and its neighbours",
            help="On a table this large, finding them takes a moment at each click.",
            **state.holding(state.current().held("show-concept", False)),
        )
        if not is_wanted:
            return
    rule = describe(rule_of(discovery, selection[0])) if selection else None
    show_concept(
        views.context,
        selection,
        KEY,
        views.select,
        rule,
        problem.table,
        counts=problem.target.counts,
    )


def _views(discovery: Discovery) -> Views:
    return views_of(discovery.problem.context, discovery.problem, discovery)
