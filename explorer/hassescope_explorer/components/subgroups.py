"""The best subgroups in a table beside their diagram. Each selects in the other."""

import streamlit as st

from hassescope.discovery.inspection import rule_of
from hassescope.discovery.result import Discovery
from hassescope.model.conditions import describe
from hassescope_explorer.components.concept import show_concept
from hassescope_explorer.components.diagram import HEIGHT
from hassescope_explorer.components.ranking import show_ranking
from hassescope_explorer.components.views import KEY, views_of
from hassescope_explorer.session import state
from hassescope_explorer.session.text import literal


def show_best_subgroups(discovery: Discovery, *, with_views: bool = False) -> None:
    """The table, the diagram, and the panel of the selected concept below them."""
    selection = state.current().selection
    views = views_of(discovery.problem.context, discovery.problem, discovery)
    table, diagram = st.columns([360, 640], gap="xsmall")
    with table:
        with st.container(height=38, border=False, vertical_alignment="center"):
            st.markdown(f"**Best subgroups for {literal(discovery.problem.target)}**", wrap=False)
        if discovery.subgroups:
            show_ranking(discovery, selection, views.select, HEIGHT)
        else:
            st.caption("No group of rows stands out under these settings.")
    with diagram:
        views.show(with_views)
    rule = describe(rule_of(discovery, selection[0])) if selection else None
    show_concept(views.context, selection, KEY, views.select, rule, discovery.problem.table)
