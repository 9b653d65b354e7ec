"""Compiles the kernels, or loads them from numba's cache, while the first page is being read."""

import threading
from importlib import import_module

import streamlit as st

import hassescope as hs
from hassescope.progress import Progress
from hassescope_explorer import compiling
from hassescope_explorer.jobs import Job

_job: Job[None] | None = None
_search_is_ready = threading.Event()


def begin() -> None:
    global _job
    _job = _job or Job(_call_kernels)


def wait_for_search(progress: Progress) -> None:
    """Wait for the search's kernels, so that compiling does not count as its time."""
    while _job and _job.running and not _search_is_ready.wait(0.05):
        progress("Starting", None)


def show_status() -> None:
    if _job and _job.running:
        _show_until_done(_job)


@st.fragment(run_every=0.5)
def _show_until_done(job: Job[None]) -> None:
    if not job.running:
        st.rerun()
    if compiling.has_compiled():
        st.caption(f":material/hourglass_top: {compiling.EXPLANATION}. It takes under a minute.")


def _call_kernels(progress: Progress) -> None:
    """In the order in which the first clicks need them."""
    from hassescope.drawing import draw
    from hassescope.lattice import around, build_lattice, stable_concepts

    context = hs.read_context(hs.sample_path("living-beings"))
    for textbook in (True, False):
        hs.sd_sofia(context, context.mask([1]), textbook=textbook)
    _search_is_ready.set()
    draw(around(context, [[1, 2]]))
    draw(build_lattice(context))
    stable_concepts(context, limit=5)
    import_module("hassescope_explorer.components.subgroups")
    for mode in ("local", "linear-local", "global"):
        hs.discover(hs.sample_path("penguins"), target="species", mode=mode, progress=progress)
