"""Work in the background, with progress and Stop."""

import logging
import threading
from collections.abc import Callable
from typing import Generic, TypeVar, cast

import streamlit as st

from hassescope.base.errors import InputError
from hassescope.base.progress import Progress, StoppedError
from hassescope_explorer.session.runtime import session_id
from hassescope_explorer.session.text import literal, show_error

T = TypeVar("T")

PATIENCE = 0.25
"""The seconds for which a page waits for a job before it shows progress instead."""


class Job(Generic[T]):
    """Runs `work(progress)` in a thread, which must not call Streamlit.

    Pages get theirs from `Workspace.start`, so that it ends when its tab is abandoned.
    """

    def __init__(self, work: Callable[[Progress], T]) -> None:
        self.doing = "Working"
        self.share: float | None = None
        self.value: T | None = None
        """What the work returned, once it has."""
        self.error: InputError | None = None
        self.stopped = False
        """Whether it was asked to stop while it ran."""
        self._thread = threading.Thread(target=self._run, args=[work], daemon=True)
        self._thread.start()

    @property
    def running(self) -> bool:
        return self._thread.is_alive()

    def wait(self, seconds: float | None = None) -> bool:
        """Whether it has ended, after waiting at most so long."""
        self._thread.join(seconds)
        return not self.running

    def stop(self) -> None:
        self.stopped |= self.running

    def _report(self, doing: str, share: float | None) -> None:
        if self.stopped:
            raise StoppedError
        self.doing, self.share = doing, share

    def _run(self, work: Callable[[Progress], T]) -> None:
        try:
            self.value = work(self._report)
        except StoppedError:
            self.stopped = True
        except InputError as error:
            self.error = error
        except Exception as error:
            logging.getLogger(__name__).exception("A job failed")
            self.error = InputError(f"Hassescope failed at '{self.doing}': {error!r}")


def show_job(job: Job[T], key: str) -> T | None:
    """Show a job's progress with a Stop button, or why it gave nothing. Return its value, if any.

    The page is drawn again when the job ends.
    """
    if job.running:
        show_progress(job, f"stop-{key}", job.stop)
        return None
    if job.error:
        show_error(job.error)
    elif job.stopped and job.value is None:
        st.caption("Stopped.")
    return job.value


def awaited(job: Job[T]) -> T:
    """The job's value or error. If that takes long, the page ends here on a progress bar."""
    on_page = session_id() is not None
    if not job.wait(PATIENCE if on_page else None):
        show_progress(job)
        st.stop()
    if on_page:
        # Streamlit ends a drawing here if a click has overtaken it, and with it its settings.
        st.session_state.get("screen")
    if job.error:
        raise job.error
    return cast(T, job.value)


@st.fragment(run_every=0.25)
def show_progress(job: Job[T], key: str = "", stop: Callable[[], None] | None = None) -> None:
    """A bar that follows the job, and draws the page again when it ends."""
    if not job.running:
        st.rerun()
    doing = "Stopping" if job.stopped else literal(job.doing)
    with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
        st.progress(min(job.share or 0.0, 1.0), f":shimmer[{doing}…]")
        if stop:
            st.button("Stop", key, "End this work now.", stop, icon=":material/stop:")
