"""Run a search, watch it work, and read what it proves."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from hassescope.base.formatting import counted
from hassescope.discovery.choosing import with_search_option
from hassescope.discovery.inspection import rule_of
from hassescope.discovery.limit_cost import cost_of_limit
from hassescope.discovery.problem import Problem
from hassescope.discovery.result import Discovery
from hassescope.questions.change.question import Change
from hassescope_explorer.components.chart import load_charts
from hassescope_explorer.pages import page
from hassescope_explorer.pages.explore.advice import (
    show_caveats,
    show_leaks,
    show_own_notices,
)
from hassescope_explorer.pages.runs.choice import show_runs
from hassescope_explorer.pages.search import opening
from hassescope_explorer.pages.search.live import show_live
from hassescope_explorer.pages.search.sweep import show_sweep
from hassescope_explorer.pages.sidebar import LIMITS
from hassescope_explorer.session import state
from hassescope_explorer.session.text import literal, show_error, show_notices
from hassescope_explorer.session.workspace import Workspace

_SHORT_RULE = 3
_PROOF = (
    "A proof compares rules on these very rows, and noise has a best rule too. "
    "Whether a rule stands out from chance is said at the top."
)


def show() -> None:
    workspace = state.current()
    if workspace.unchosen:
        show_runs(workspace)
        opening.finish_question(workspace, workspace.table())
        return
    problem = workspace.problem()
    workspace.search_if_due(problem)
    run = workspace.run
    if run:
        run.tick()
    watching = run is not None and run.active
    result = None if watching else workspace.result
    with st.container():
        with st.container(gap="xxsmall"):
            st.subheader(literal(problem.question.title), anchor=False)
            _show_summary(workspace, problem, result)
        show_caveats(problem)
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            _show_controls(workspace, problem, watching)
            if result:
                _offer_to_explore()
        if result:
            show_leaks()
        show_runs(workspace)
    with st.container():
        if isinstance(problem.question, Change) and not watching:
            from hassescope_explorer.components.change import show_periods, show_waterfall

            show_periods(workspace, problem.question)
            if result:
                show_waterfall(result)
        elif run or result:
            show_live(workspace, watching)
        else:
            load_charts()
    if watching:
        return
    if result:
        _show_outcome(result)
    else:
        if run and run.job.error and run.settings == workspace.settings:
            show_error(run.job.error)
        show_notices(problem.table.notices)
    if (run or result) and not isinstance(problem.question, Change):
        show_sweep(workspace, problem)
    if workspace.sample:
        opening.offer_samples(workspace)


def _show_summary(workspace: Workspace, problem: Problem, result: Discovery | None) -> None:
    """The answer, or until there is one, what is asked about."""
    if result:
        from hassescope_explorer.components.subgroups import show_answer  # Slow to import.

        show_answer(result)
        return
    sample = workspace.sample
    if sample and sample.settings.up_to("target") == workspace.settings.up_to("target"):
        st.markdown(literal(sample.description))
    if problem.question.settings.period:
        return
    noun = "sampled row" if problem.table.sampling else "row"
    question, rows = problem.question, counted(problem.target.size(), noun)
    overall = workspace.stage("overall", (question,), lambda _: question.overall)
    said = question.lacking if overall is None else question.statement(question.format(overall))
    st.caption(literal(f"In all {rows}, {said}."))


def _show_controls(workspace: Workspace, problem: Problem, watching: bool) -> None:
    run = workspace.run if watching else None
    if run is None:
        start = partial(workspace.search, problem)
        style = "secondary" if workspace.result else "primary"
        _control("Run", "play_arrow", "Search with these settings.", start, type=style)
        _control("Step", "step", "Make the first step, and pause.", partial(start, paused=True))
        return
    if run.paused:
        _control("Resume", "resume", "Go on from here.", run.resume)
    else:
        _control("Pause", "pause", "Hold it here.", run.pause)
    _control("Step", "step", "Move on by one step, and pause.", run.step)
    _control("Skip", "skip_next", "Leave out the playback.", run.skip)
    _control("Stop", "stop", "End it, and keep what it has found.", run.stop)


def _control(label: str, icon: str, purpose: str, act: Callable[[], None], **style: Any) -> None:
    """All are as wide as the widest, so that none moves when Run becomes Pause or Resume."""
    st.button(label, label.lower(), purpose, act, icon=f":material/{icon}:", width=98, **style)


def _offer_to_explore() -> None:
    st.space("stretch")
    if st.button(
        "Explore the result",
        "explore",
        "Inspect, test and hand on these subgroups.",
        type="primary",
        icon=":material/arrow_forward:",
        icon_position="right",
    ):
        st.switch_page(page("explore"), query_params=st.query_params.to_dict())


def _show_outcome(result: Discovery) -> None:
    from hassescope_explorer.components import subgroups  # Slow to import.
    from hassescope_explorer.pages.explore.asking_next import show_actions

    findings = result.findings
    verdict = literal(result.verdict)
    if findings.theta == 1 and not findings.stopped and not result.change:
        verdict += f" θ never had to rise: the queue held {findings.peak_queue:,} at most."
    others = (run.result for run in state.current().work.runs.all)
    if not result.change and (cost := cost_of_limit(result, others)):
        st.markdown(f"**What L has cost.** {literal(cost)}")
    with st.container(
        key="verdict", horizontal=True, vertical_alignment="center", wrap=False, gap="xsmall"
    ):
        st.caption(f"**What is proven.** {verdict}", help=_PROOF, width="stretch")
        if limit := result.deeper_limit:
            how = f"more memory: L = {limit:,}"
            _offer("Search deeper", "deeper", "keyboard_double_arrow_down", how, memory_limit=limit)
        if not findings.stopped and not result.change:
            _offer_smaller_limit(result)
        _offer_shorter_rules(result)
    show_own_notices(result)
    subgroups.show_best_subgroups(result)
    if (run := state.current().shown) and run.selection:
        show_actions(run, rule_of(result, run.selection[0]))
    subgroups.show_selected_concept(result)
    show_notices([*result.problem.table.notices, *result.problem.cuts.notices])


def _offer_shorter_rules(result: Discovery) -> None:
    if any(len(each.generator) > 2 * _SHORT_RULE for each in result.subgroups):
        how = f"at most {_SHORT_RULE} conditions, which are easier to defend"
        _offer("Shorter rules", "shorter", "short_text", how, max_conditions=_SHORT_RULE)


def _offer_smaller_limit(result: Discovery) -> None:
    """To see θ rise, and then to see the first rule fall below it."""
    peak, settings = result.findings.peak_queue, result.settings
    if result.theta == 1:
        limit = max(each for each in LIMITS if each <= min(max(peak / 3, LIMITS[0]), 1_000))
        if peak > limit or not settings.textbook:
            # The fast search has other ways to keep its queue short.
            label, how = f"Try L = {limit:,}", "less memory and the paper's steps, to see θ rise"
            changes = with_search_option(settings, textbook=True)
            _offer(label, "smaller", "trending_up", how, memory_limit=limit, **changes)
        return
    smaller = [each for each in LIMITS if each < settings.memory_limit]
    if smaller and result.subgroups and result.subgroups[0].delta >= result.theta:
        label, how = f"Try L = {smaller[-1]:,}", "less memory, to see what that costs"
        _offer(label, "smaller", "trending_up", how, memory_limit=smaller[-1])


def _offer(label: str, key: str, icon: str, how: str, **changes: Any) -> None:
    """A button that searches again with these settings changed."""
    again = partial(state.current().search_with, **changes)
    st.button(label, key, f"Search again with {how}.", again, icon=f":material/{icon}:")
