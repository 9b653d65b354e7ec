"""Compiles the kernels, or loads them from numba's cache, while the first page is being read."""

from functools import cache

import hassescope as hs
from hassescope.progress import Progress
from hassescope_explorer.jobs import Job


@cache
def compilation() -> Job[None]:
    """The one job of this process that calls every kernel, begun on the first request."""
    return Job(_call_kernels)


def _call_kernels(progress: Progress) -> None:
    progress("Compiling the search", 0.0)
    hs.discover(hs.load_sample("penguins"), target="species", top=2)
