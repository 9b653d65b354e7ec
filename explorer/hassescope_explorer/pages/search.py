"""Run a search, watch it work, and read what it proves."""

import streamlit as st

from hassescope.discovery import Discovery
from hassescope.figures import format_level
from hassescope.problem import Problem
from hassescope_explorer import state
from hassescope_explorer.components.subgroups import show_best_subgroups
from hassescope_explorer.pages import page
from hassescope_explorer.pages.search_live import show_live
from hassescope_explorer.pages.search_sweep import show_sweep
from hassescope_explorer.panels.leaks import show_leaks
from hassescope_explorer.sidebar import LIMITS
from hassescope_explorer.text import literal, show_error, show_notices
from hassescope_explorer.workspace import Workspace


def show() -> None:
    workspace = state.current()
    if workspace.settings.target is None:
        _ask_for_target()
        return
    problem = workspace.problem()
    if workspace.search_is_due:
        workspace.search(problem)
    run = workspace.run
    if run:
        run.tick()
    watching = run is not None and run.active
    with st.container(horizontal=True, vertical_alignment="center", key="heading"):
        _show_question(workspace, problem)
        _show_controls(workspace, problem, watching)
    show_live(workspace, watching)
    if watching:
        return
    if run and run.job.error and run.settings == workspace.settings:
        show_error(run.job.error)
    elif result := workspace.result:
        _show_outcome(workspace, result)
    else:
        _show_introduction(problem)
    show_sweep(workspace, problem)


def _ask_for_target() -> None:
    st.subheader("What do you want to explain?", anchor=False)
    st.markdown(
        "Choose a **target** column in the sidebar. The search then finds the groups of rows in "
        "which it is unusual."
    )
    st.page_link(page("data"), label="See how the columns were read")
    st.page_link(page("explore"), label="See the concept lattice, which needs no target")


def _show_question(workspace: Workspace, problem: Problem) -> None:
    target, direction = problem.target, workspace.settings.direction
    unusual = direction if target.is_numeric else {"high": "common", "low": "rare"}[direction]
    overall = format_level(target, float(target.values.mean()))
    with st.container(gap=None):
        st.subheader(f"Where is {literal(target)} unusually {unusual}?", anchor=False)
        st.caption(
            f"{'Its mean is' if target.is_numeric else 'It holds in'} {overall} "
            f"{'over' if target.is_numeric else 'of'} all {len(problem.table):,} rows. "
            f"Rules can combine {problem.context.n_attributes:,} conditions."
        )


def _show_controls(workspace: Workspace, problem: Problem, watching: bool) -> None:
    run = workspace.run if watching else None
    idle = "No search is running."
    if run is None:
        st.button(
            "Run",
            "run",
            "Search with the settings in the sidebar.",
            lambda: workspace.search(problem),
            type="primary",
            icon=":material/play_arrow:",
            width=104,
        )
    elif run.paused:
        st.button("Resume", "resume", "Go on.", run.resume, icon=":material/resume:", width=104)
    else:
        st.button("Pause", "pause", "Hold it here.", run.pause, icon=":material/pause:", width=104)
    st.button(
        "Step",
        "step",
        "Move on by one step, and pause.",
        run.step if run else lambda: workspace.search(problem, paused=True),
        icon=":material/step:",
    )
    st.button(
        "Skip",
        "skip",
        "Leave out the playback." if run else idle,
        run.skip if run else None,
        icon=":material/skip_next:",
        disabled=run is None,
    )
    st.button(
        "Stop",
        "stop",
        "End the search, and keep what it has found." if run else idle,
        run.stop if run else None,
        icon=":material/stop:",
        disabled=run is None,
    )


def _show_introduction(problem: Problem) -> None:
    st.markdown(
        "**Run** tries combinations of conditions and keeps the promising ones in a queue. "
        "Whenever the queue outgrows the memory limit L, the stability threshold θ rises, and "
        "fragile groups are dropped: those that lose fewer than θ rows to some further condition. "
        "Among all the others, the best is found for certain.",
        width=720,
    )
    show_notices(problem.table.notices)


def _show_outcome(workspace: Workspace, result: Discovery) -> None:
    findings = result.findings
    with st.container(key="verdict", horizontal=True, vertical_alignment="center", wrap=False):
        sentences = [literal(result.verdict)]
        if findings.theta == 1 and not findings.stopped:
            sentences.append(
                f"θ stayed at 1 because the queue, at most {findings.peak_queue:,} long, "
                "never outgrew L."
            )
        st.markdown(" ".join(sentences), width="stretch")
        if not findings.stopped:
            _offer_other_limit(workspace, result)
    show_leaks()
    show_best_subgroups(result)
    show_notices(result.notices)


def _offer_other_limit(workspace: Workspace, result: Discovery) -> None:
    """A larger L if that could find more, or else one small enough to make θ rise."""
    if result.theta > 1:
        limit = 10 * result.settings.memory_limit
        label, icon = "Search deeper", ":material/keyboard_double_arrow_down:"
        purpose = f"Search again with ten times the memory: L = {limit:,}."
    elif LIMITS[0] < result.findings.peak_queue:
        limit = max(
            each for each in LIMITS if each <= max(result.findings.peak_queue / 3, LIMITS[0])
        )
        label, icon = f"Try L = {limit:,}", ":material/trending_up:"
        purpose = "Search again with less memory, and watch θ rise."
    else:
        return
    st.button(
        label, "other-limit", purpose, lambda: workspace.search_with(memory_limit=limit), icon=icon
    )
