"""Tests against chance: the one that follows every search by itself, and those on request."""

import time
from functools import partial

import streamlit as st

from hassescope.base.progress import Progress
from hassescope.discovery.evidence import SIGNIFICANCE, Shuffles, Trial, chance, format_p
from hassescope.discovery.result import Discovery
from hassescope.reading import Upload
from hassescope.search import Subgroup
from hassescope.sharing import export
from hassescope.validation import apply_rules, validate
from hassescope_explorer.components.chart import show_chart
from hassescope_explorer.pages.explore import charts
from hassescope_explorer.pages.explore.tables import show_table
from hassescope_explorer.session import state
from hassescope_explorer.session.jobs import show_job, show_progress
from hassescope_explorer.session.text import literal, show_notices
from hassescope_explorer.session.workspace import Inputs, Workspace

_RIGHT_OF_WAY = 0.3
"""The seconds after a click for which the test rests: it would take turns with the page."""


class Courtesy:
    """Lets background work give way to the drawing of a page."""

    until = 0.0

    def claim(self) -> None:
        self.until = time.monotonic() + _RIGHT_OF_WAY

    def extended(self, progress: Progress) -> Progress:
        def report(doing: str, share: float | None) -> None:
            if (rest := self.until - time.monotonic()) > 0:
                time.sleep(rest)
            progress(doing, share)

        return report


_courtesy = Courtesy()


def keep_testing(workspace: Workspace) -> None:
    """Start the permutation test of a new result, show its progress, and take its outcome."""
    _courtesy.claim()
    job, found = workspace.job("shuffles", _inputs(workspace)), workspace.result
    if found is None or found.validation:
        return
    if job is None and found.subgroups and not found.findings.stopped:
        _start_shuffles(workspace, found)
        job = workspace.job("shuffles", _inputs(workspace))
    if job and job.value:
        workspace.result = job.value
    elif job and not (job.error or job.stopped):
        show_progress(job, "stop-testing", job.stop)


def show_trust(discovery: Discovery, subgroup: Subgroup | None) -> None:
    """Whether the rule on screen could be chance."""
    p_value = subgroup.p_value if subgroup else None
    words = chance(p_value, discovery.validation, "not yet tested").capitalize()
    colour = "gray"
    if subgroup is None:
        words, aside = "Cannot be tested", "It was chosen by hand, with these rows in view."
    elif p_value is not None:
        colour = "blue" if p_value <= SIGNIFICANCE else "orange"
        aside = f"p = {format_p(p_value)}, corrected for the whole search."
    elif discovery.validation:
        aside = "One of its cuts was set by hand, with these rows in view."
    else:
        aside = "Any search finds something, even in noise."
    st.markdown(f":{colour}-badge[{words}] :small[{aside}]", width="content")


def show(discovery: Discovery) -> None:
    if not discovery.subgroups:
        st.caption("The search found no subgroup to test.")
        return
    workspace = state.current()
    names = ["Shuffled target", "Held-out rows", "A second file"]
    shuffled, held_out, second = st.tabs(names, key="tests")
    with shuffled:
        _show_shuffles(workspace, discovery)
    with held_out:
        _show_holdout(workspace, discovery)
    with second:
        _show_second_file(workspace, discovery)


def _show_shuffles(workspace: Workspace, discovery: Discovery) -> None:
    if isinstance(shuffles := discovery.validation, Shuffles):
        st.markdown(shuffles.summary)
        figure = charts.null(shuffles, discovery.subgroups)
        show_chart(figure, "null", height=260, alt="Found qualities against those of noise")
        st.caption(
            "A subgroup well to the right of the grey bars is better than what the search finds "
            "in noise. That vouches for the rule as a whole, not for each of its conditions."
        )
        return
    job = workspace.job("shuffles", _inputs(workspace))
    if job:
        show_job(job, "shuffles")
    if not (job and job.running):
        line = "Repeat cuts and search on shuffled targets, to see what noise would give."
        st.button(
            "Shuffle and test", help=line, on_click=_start_shuffles, args=[workspace, discovery]
        )


def _show_holdout(workspace: Workspace, discovery: Discovery) -> None:
    job = workspace.job("holdout", _inputs(workspace))
    half = show_job(job, "holdout") if job else None
    if half and isinstance(half.validation, Trial):
        st.markdown(f"The search was repeated on half of the rows. {half.validation.summary}")
        show_table(half.validation.to_frame(), discovery.problem.question)
        report, line = partial(export, half, ".html"), "These rules and their test, as one page."
        st.download_button("Report", report, "holdout.html", help=line, on_click="ignore")
    elif not (job and job.running):
        st.caption("Cut and search in one half of the rows, and try those rules on the other.")
        st.button(
            "Hold out and test",
            help="The rules found in half of the rows may differ from those listed above.",
            on_click=_start_holdout,
            args=[workspace, discovery],
        )


def _show_second_file(workspace: Workspace, discovery: Discovery) -> None:
    line = "New rows with the same columns. Without the target, the rules' rows are only counted."
    file = st.file_uploader("Apply the rules to", key="second-file", help=line)
    if file is None:
        return
    inputs = (*_inputs(workspace), file.file_id)
    job = workspace.job("second file", inputs) or workspace.start(
        "second file", inputs, partial(apply_rules, discovery, Upload(file.name, file.getvalue()))
    )
    if trial := show_job(job, "second-file"):
        st.markdown(literal(trial.summary))
        show_table(trial.to_frame(), discovery.problem.question)
        show_notices(trial.notices)


def _inputs(workspace: Workspace) -> Inputs:
    """The same before and after the p-values arrive."""
    found = workspace.result
    return (found and found.problem, workspace.settings, workspace.run)


def _start_shuffles(workspace: Workspace, discovery: Discovery) -> None:
    def work(progress: Progress) -> Discovery:
        return validate(discovery, progress=_courtesy.extended(progress))

    workspace.start("shuffles", _inputs(workspace), work)


def _start_holdout(workspace: Workspace, discovery: Discovery) -> None:
    workspace.start(
        "holdout", _inputs(workspace), lambda on: validate(discovery, "holdout", progress=on)
    )
