"""Independent jobs (permutations, folds, the points of a sweep) on all cores or on a cluster."""

import os
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TypeVar

from joblib import Parallel, delayed, parallel_config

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

    def report(_doing: str, _share: float | None) -> None:
        if closed:
            raise StoppedError
        progress(doing, done / len(items))

    address = os.environ.get(SCHEDULER)
    with _cluster(address) if address else _threads() as parallel:
        results = parallel(delayed(job)(item, silent if address else report) for item in items)
        try:
            for result in results:
                done += 1
                report(doing, None)
                yield result
        finally:
            closed = True
            with suppress(StoppedError):  # Merely closing would make joblib warn.
                results.throw(StoppedError)


@contextmanager
def _threads() -> Iterator[Parallel]:
    """The kernels release the GIL, and threads need no start-up and no copy of the table."""
    yield Parallel(n_jobs=-1, backend="threading", return_as="generator")


@contextmanager
def _cluster(address: str) -> Iterator[Parallel]:
    try:
        from distributed import Client

        client = Client(address, timeout=10, set_as_default=False)
    except ImportError:
        raise InputError(f"{SCHEDULER} needs Dask: pip install 'hassescope[dask]'.") from None
    except (OSError, ValueError):
        raise InputError(f"No Dask scheduler answers at {address} ({SCHEDULER}).") from None
    with client:
        with parallel_config(backend="dask", client=client):
            parallel = Parallel(n_jobs=-1, return_as="generator")
        yield parallel
