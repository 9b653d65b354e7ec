"""Independent jobs (permutations, folds, the points of a sweep) on all cores or on a cluster."""

import os
from collections.abc import Callable, Generator, Sequence
from contextlib import closing, suppress
from functools import partial
from typing import Any, TypeVar

from joblib import Parallel, delayed

from hassescope.base.errors import InputError
from hassescope.base.progress import Progress, StoppedError, silent

SCHEDULER = "HASSESCOPE_SCHEDULER"
"""The environment variable with the address of a Dask scheduler.

It decides where data is sent, so it is no field of `Settings`: those come in files from others.
"""

Item = TypeVar("Item")
Result = TypeVar("Result")


def run_all(
    job: Callable[[Item, Progress], Result],
    items: Sequence[Item],
    progress: Progress = silent,
    doing: str = "Working",
) -> Generator[Result, None, None]:
    """Yield `job(item, progress)` for each item, in order. Closing the generator ends the work.

    A job that calls its `progress` now and then can be stopped midway. The caller's `progress`
    hears of the share of items done, and is called from several threads.
    """
    done, closed = 0, False

    def report(instead: str = "") -> None:
        if closed:
            raise StoppedError
        progress(instead or doing, done / len(items))

    address = os.environ.get(SCHEDULER)
    run = partial(_cluster_runner(), address) if address else _run_on_threads
    with closing(run(job, items, report)) as results:
        try:
            for result in results:
                done += 1
                report()
                yield result
        finally:
            closed = True


def _run_on_threads(
    job: Callable[[Item, Progress], Result], items: Sequence[Item], report: Callable[[], None]
) -> Generator[Result, None, None]:
    """The kernels release the GIL, and threads need no start-up and no copy of the table."""
    parallel = Parallel(n_jobs=-1, backend="threading", return_as="generator")
    results = parallel(delayed(job)(item, lambda _doing, _share: report()) for item in items)
    try:
        for result in results:  # noqa: UP028 (`yield from` would close it, and joblib would warn)
            yield result
    finally:
        with suppress(StoppedError):
            results.throw(StoppedError)


def _cluster_runner() -> Callable[..., Generator[Any, None, None]]:
    try:
        from hassescope.base.cluster import run_on_cluster
    except ImportError:
        raise InputError(f"{SCHEDULER} needs Dask: pip install 'hassescope[dask]'.") from None
    return run_on_cluster
