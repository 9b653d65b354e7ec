"""What narrows the question, each with the way back. It is not shown until there is something."""

from functools import partial

import streamlit as st

from hassescope.base.formatting import clipped, with_commas
from hassescope_explorer.components.browser import component
from hassescope_explorer.session import jobs, next_runs
from hassescope_explorer.session.text import literal
from hassescope_explorer.session.workspace import Workspace

_WIDEST = 60


def show_trail(workspace: Workspace) -> None:
    job, settings = next_runs.awaited(workspace), workspace.settings
    if job and job.wait(jobs.PATIENCE):
        next_runs.take_answer(workspace, job)
        st.rerun()
    if job:
        jobs.show_progress(job, "stop-next", job.stop)
    if settings.within or settings.given or settings.only:
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="trail"):
            _show_steps(workspace)
            _show_allowances(workspace)
    if turn := workspace.page_state(next_runs.Asking).turn:  # It is asked far down the page.
        component("top", isolated=False)(key="to-top", data={"turn": turn})


def _show_steps(workspace: Workspace) -> None:
    settings = workspace.settings
    if not settings.within:
        return
    *earlier, here = ("All rows", *settings.within)
    for depth, words in enumerate(earlier):
        back = partial(next_runs.ask, workspace, settings.replace(within=settings.within[:depth]))
        label = f":primary[{literal(clipped(words, _WIDEST))}]"
        st.button(label, f"trail-{depth}", "Go back here. This run is kept.", back, type="tertiary")
        st.markdown(":gray[:material/chevron_right:]", width="content")
    st.markdown(f"**{literal(here)}**", width="content")


def _show_allowances(workspace: Workspace) -> None:
    settings = workspace.settings
    without = {
        f"Given {known}": settings.replace(given=[each for each in settings.given if each != known])
        for known in settings.given
    }
    if settings.only:
        without[f"Only {with_commas(settings.only, 3)}"] = settings.replace(only=())
    for number, (words, wider) in enumerate(without.items()):
        st.button(
            literal(clipped(words, _WIDEST)),
            f"trail-drop-{number}",
            f"{literal(words)}. Click to ask without it; this run is kept.",
            partial(next_runs.ask, workspace, wider),
            icon=":material/close:",
            icon_position="right",
        )
