"""Run a search, watch it work, and read what it proves."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from hassescope.base import limits
from hassescope.discovery.leaks import leak_notices
from hassescope.discovery.problem import Problem
from hassescope.discovery.result import Discovery
from hassescope.model.table import Table
from hassescope_explorer.pages import page
from hassescope_explorer.pages.explore.leaks import show_leaks
from hassescope_explorer.pages.search.live import show_live
from hassescope_explorer.pages.search.sweep import show_sweep
from hassescope_explorer.pages.sidebar import LIMITS
from hassescope_explorer.session import state
from hassescope_explorer.session.text import literal, show_error, show_notices
from hassescope_explorer.session.workspace import Workspace

_SHORT_RULE = 3
_MOST_OFFERED = 24
"""Of more columns, the first and last are offered: that is where targets usually stand."""


def show() -> None:
    workspace = state.current()
    if workspace.settings.target is None:
        _ask_for_target(workspace, workspace.table())
        return
    problem = workspace.problem()
    if workspace.search_is_due:
        workspace.search(problem)
    run = workspace.run
    if run:
        run.tick()
    watching = run is not None and run.active
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        _show_question(workspace, problem)
        _show_controls(workspace, problem, watching)
    show_live(workspace, watching)
    if not watching and (result := workspace.result):
        _show_outcome(workspace, problem, result)
    elif run and run.job.error and run.settings == workspace.settings:
        show_error(run.job.error)
    else:
        _show_introduction(workspace, problem)
    if not watching:
        show_sweep(workspace, problem)


def _ask_for_target(workspace: Workspace, table: Table) -> None:
    st.subheader("What do you want to explain?", anchor=False)
    st.markdown(
        f"The table has {len(table):,} rows and {len(table.columns):,} columns. Choose one as the "
        "**target**, and the search finds the groups of rows in which it is unusual."
    )
    names = table.features(None)
    st.pills(
        "Target",
        names if len(names) <= _MOST_OFFERED else [*names[:4], *names[4 - _MOST_OFFERED :]],
        format_func=literal,
        label_visibility="collapsed",
        help="The sidebar lists every column.",
        **state.controlled("first-target", None, lambda name: workspace.change(target=name)),
    )
    st.page_link(page("data"), label="See how the columns were read")
    st.page_link(page("explore"), label="See the concept lattice, which needs no target")
    show_notices(table.notices)


def _show_question(workspace: Workspace, problem: Problem) -> None:
    question = problem.question
    target = problem.target
    level = question.format(float(target.values.mean()))
    overall = f"Its mean is {level} over" if target.is_numeric else f"It holds in {level} of"
    most = workspace.settings.max_conditions
    some = f"up to {most} of" if most else "any of"
    with st.container(gap=None):
        st.subheader(literal(question.title), anchor=False)
        st.caption(
            f"{overall} all {len(problem.table):,} rows. "
            f"A rule combines {some} {problem.context.n_attributes:,} conditions."
        )


def _show_controls(workspace: Workspace, problem: Problem, watching: bool) -> None:
    run = workspace.run if watching else None
    start = partial(workspace.search, problem)
    if run is None:
        _control("Run", "play_arrow", "Search with these settings.", start, type="primary")
    elif run.paused:
        _control("Resume", "resume", "Go on from here.", run.resume)
    else:
        _control("Pause", "pause", "Hold it here.", run.pause)
    step = run.step if run else partial(start, paused=True)
    _control("Step", "step", "Move on by one step, and pause.", step)
    _control("Skip", "skip_next", "Leave out the playback.", run.skip if run else None)
    _control("Stop", "stop", "End it, and keep what it has found.", run.stop if run else None)


def _control(
    label: str, icon: str, purpose: str, act: Callable[[], None] | None, **style: Any
) -> None:
    """All are as wide as the widest, so that none moves when Run becomes Pause or Resume."""
    st.button(
        label,
        label.lower(),
        purpose if act else "No search is running.",
        act,
        icon=f":material/{icon}:",
        disabled=act is None,
        width=98,
        **style,
    )


def _show_introduction(workspace: Workspace, problem: Problem) -> None:
    sample = workspace.sample
    if sample and sample.settings.up_to("target") == workspace.settings.up_to("target"):
        st.markdown(f"**{literal(sample.title)}.** {literal(sample.description)}")
    st.markdown(
        "The search combines conditions into rules, and keeps the promising ones in a queue. "
        "When the queue outgrows the memory limit L, the stability threshold θ rises, and fragile "
        "groups are dropped: those that one more condition would shrink by fewer than θ rows. "
        "Of all the others, the best is found for certain.",
        width=720,
    )
    show_notices(problem.table.notices)


def _show_outcome(workspace: Workspace, problem: Problem, result: Discovery) -> None:
    from hassescope_explorer.components.subgroups import show_best_subgroups  # Slow to import.

    findings = result.findings
    verdict = literal(result.verdict)
    if findings.theta == 1 and not findings.stopped:
        verdict += f"  \nθ never had to rise: the queue held {findings.peak_queue:,} at most."
    with st.container(
        key="verdict", horizontal=True, vertical_alignment="center", wrap=False, gap="xsmall"
    ):
        st.markdown(verdict, width="stretch")
        if not findings.stopped:
            _offer_smaller_limit(result)
            _offer_larger_limit(result)
        _offer_shorter_rules(result)
        if st.button(
            "Explore",
            "explore",
            "Inspect, test and hand on these subgroups.",
            icon=":material/arrow_forward:",
            icon_position="right",
        ):
            st.switch_page(page("explore"))
    show_leaks()
    shown_already = leak_notices(problem.leaks)
    show_best_subgroups(result)
    show_notices(notice for notice in result.notices if notice not in shown_already)


def _offer_shorter_rules(result: Discovery) -> None:
    if any(len(each.generator) > 2 * _SHORT_RULE for each in result.subgroups):
        how = f"at most {_SHORT_RULE} conditions, which are easier to defend"
        _offer("Shorter rules", "shorter", "short_text", how, max_conditions=_SHORT_RULE)


def _offer_larger_limit(result: Discovery) -> None:
    limit = min(10 * result.settings.memory_limit, limits.MEMORY_LIMIT)
    is_proven = result.theta == 1 and all(each.certified for each in result.subgroups)
    if not is_proven and limit > result.settings.memory_limit:
        how = f"ten times the memory: L = {limit:,}"
        _offer("Search deeper", "deeper", "keyboard_double_arrow_down", how, memory_limit=limit)


def _offer_smaller_limit(result: Discovery) -> None:
    """With the paper's steps, since the fast search has other ways to keep its queue short."""
    peak = result.findings.peak_queue
    limit = max(each for each in LIMITS if each <= min(max(peak / 3, LIMITS[0]), 1_000))
    if result.theta == 1 and (peak > limit or not result.settings.textbook):
        label, how = f"Try L = {limit:,}", "less memory and the paper's steps, to see θ rise"
        _offer(label, "smaller", "trending_up", how, memory_limit=limit, textbook=True)


def _offer(label: str, key: str, icon: str, how: str, **changes: Any) -> None:
    """A button that searches again with these settings changed."""
    again = partial(state.current().search_with, **changes)
    st.button(label, key, f"Search again with {how}.", again, icon=f":material/{icon}:")
