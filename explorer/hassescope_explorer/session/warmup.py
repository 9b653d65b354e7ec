"""Gets the kernels ready while the first page is being read."""

import atexit
import subprocess
import sys
import threading
from collections.abc import Callable

import streamlit as st

from hassescope.base.progress import Progress
from hassescope_explorer.session import compiling
from hassescope_explorer.session.jobs import Job

page_is_drawn = threading.Event()
"""Until then the warm-up holds back, for a while, as it would slow the first page."""

_search: Job[None] | None = None
_rest: Job[None] | None = None


def begin(load_pages: Callable[[], None]) -> None:
    global _search, _rest
    search = _search = Job(_prepare_search)
    _rest = Job(lambda _progress: _prepare_rest(search, load_pages))


def holds_up_search() -> bool:
    return _search is not None and _search.running


def wait_for_search(progress: Progress) -> None:
    """Wait for the search's kernels, so that compiling does not count as its time."""
    while _search and not _search.wait(0.05):
        progress("Starting", None)


def show_status() -> None:
    if _rest and _rest.running:
        _show_until_done(_rest)


def _prepare_search(_progress: Progress) -> None:
    """The first search needs both methods, and a process compiles one kernel at a time."""
    page_is_drawn.wait(5)
    compiling.call_small_kernel()
    fast = Job(lambda _progress: _call_with_help(compiling.call_fast_search))
    _call_with_help(compiling.call_papers_search)
    fast.wait()


def _prepare_rest(search: Job[None], load_pages: Callable[[], None]) -> None:
    search.wait()
    load_pages()
    _call_with_help(compiling.call_other_kernels)


def _call_with_help(function: Callable[[], None]) -> None:
    """If the cache is empty, a second process fills it first, and this one stays responsive."""
    if compiling.begun.is_set():
        command = [sys.executable, "-P", "-m", compiling.__name__, function.__name__]
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as second:
            atexit.register(second.terminate)
    function()


@st.fragment(run_every=0.5)
def _show_until_done(job: Job[None]) -> None:
    if not job.running:
        st.rerun()
    if compiling.begun.is_set():
        st.caption(f":material/hourglass_top: {compiling.EXPLANATION}. It takes under a minute.")
