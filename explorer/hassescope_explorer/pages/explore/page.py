"""Read the best subgroups beside their Hasse diagram, or look into the lattice by itself."""

from functools import partial

import streamlit as st

from hassescope.discovery.problem import Problem
from hassescope.discretization.conceptual import context_of
from hassescope.questions.offer import PLAIN
from hassescope.questions.weights import weight_notices
from hassescope_explorer.components import subgroups
from hassescope_explorer.components.change import show_waterfall
from hassescope_explorer.components.concept import show_concept
from hassescope_explorer.components.views import KEY, views_of
from hassescope_explorer.pages import page
from hassescope_explorer.pages.explore.advice import show_caveats, show_leaks, show_own_notices
from hassescope_explorer.pages.explore.classes import offer_classes, show_classes
from hassescope_explorer.pages.explore.findings import show_findings
from hassescope_explorer.pages.runs.choice import show_runs
from hassescope_explorer.session import state
from hassescope_explorer.session.kept_runs import KeptRun
from hassescope_explorer.session.next_runs import every_class
from hassescope_explorer.session.text import literal, show_error, show_notices
from hassescope_explorer.session.workspace import Workspace


def show() -> None:
    workspace = state.current()
    if run := workspace.shown:
        results = every_class(workspace, run)
        if results and offer_classes(workspace, results, run.settings.positive):
            show_classes(workspace, results)
        else:
            _show_result(workspace, run)
    else:
        show_runs(workspace)
        _show_lattice_alone(workspace)


def _show_result(workspace: Workspace, run: KeptRun) -> None:
    discovery = run.result
    with st.container():
        with st.container(gap="xxsmall"):
            st.subheader(literal(discovery.problem.question.title), anchor=False)
            subgroups.show_answer(discovery)
        show_caveats(discovery.problem)
        question = discovery.problem.question
        show_notices(weight_notices(question.target, question.settings.weight))
        show_leaks()
        show_own_notices(discovery)
        show_runs(workspace)
    with st.container():
        show_waterfall(discovery)
    subgroups.show_best_subgroups(discovery, with_views=True)
    show_findings(run)
    subgroups.show_selected_concept(discovery)


def _show_lattice_alone(workspace: Workspace) -> None:
    if workspace.unchosen:
        table, settings = workspace.table(), workspace.settings.up_to("context")
        context = workspace.stage(
            "context", (table, settings), lambda on: context_of(table, settings, progress=on)
        )
        if workspace.offer is not PLAIN:
            st.caption(f"To search, choose “{workspace.unchosen[0]}” in the sidebar.")
        views = views_of(context, None, None)
    else:
        problem = workspace.problem()
        if workspace.search_if_due(problem):
            st.rerun()  # The sidebar shows its progress.
        _offer_search(workspace, problem)
        views = views_of(problem.context, problem, None)
    views.show()
    rows = views.problem.table if views.problem else None
    show_concept(views.context, workspace.selection, KEY, views.select, table=rows)


def _offer_search(workspace: Workspace, problem: Problem) -> None:
    run = workspace.run if workspace.run and workspace.run.settings == workspace.settings else None
    if run and run.job.running:
        words = "is paused. Resume it to see" if run.paused else "is running. Watch it, or wait for"
        st.page_link(page("search"), label=f"The search {words} the best subgroups here.")
        return
    if run and run.job.error:
        show_error(run.job.error)
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        purpose = "Search with these settings, and show the best subgroups here."
        start = partial(workspace.search, problem)
        st.button("Run", "run", purpose, start, type="primary", icon=":material/play_arrow:")
        st.markdown(f"**{literal(problem.question.title)}**")
