"""Read the best subgroups beside their Hasse diagram, or look into the lattice by itself."""

import streamlit as st

from hassescope.discretization.conceptual import context_of
from hassescope_explorer.components.concept import show_concept
from hassescope_explorer.components.subgroups import show_best_subgroups
from hassescope_explorer.components.views import KEY, views_of
from hassescope_explorer.pages import page
from hassescope_explorer.pages.explore.findings import show_findings
from hassescope_explorer.pages.explore.leaks import show_leaks
from hassescope_explorer.session import state
from hassescope_explorer.session.workspace import Workspace


def show() -> None:
    workspace = state.current()
    if discovery := workspace.result:
        show_leaks()
        show_best_subgroups(discovery, with_views=True)
        show_findings()
    else:
        _show_lattice_alone(workspace)


def _show_lattice_alone(workspace: Workspace) -> None:
    if workspace.settings.target is None:
        table, settings = workspace.table(), workspace.settings.up_to("context")
        context = workspace.stage(
            "context", (table, settings), lambda on: context_of(table, settings, progress=on)
        )
        views = views_of(context, None, None)
    else:
        problem = workspace.problem()
        views = views_of(problem.context, problem, None)
        st.page_link(
            page("search"),
            label="Run a search with these settings to see the best subgroups here.",
        )
    views.show()
    rows = views.problem.table if views.problem else None
    show_concept(views.context, workspace.selection, KEY, views.select, table=rows)
