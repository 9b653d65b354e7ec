"""Jobs on a Dask cluster, which can be stopped and do not wait for a scheduler that is gone."""

import logging
import pickle
import time
import warnings
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from typing import Any

import cloudpickle
from distributed import Client, KilledWorker, get_worker

from hassescope.base.errors import InputError
from hassescope.base.progress import Progress, StoppedError

PATIENCE = 5.0
"""The seconds after which a silent scheduler counts as gone."""
_GLANCE = 0.05

# The table goes through the scheduler on purpose: then it outlives any worker.
warnings.filterwarnings("ignore", "Sending large graph")
# The client would print a traceback for each failure that is reported here.
logging.getLogger("distributed.client").setLevel(logging.CRITICAL)


def run_on_cluster(
    address: str,
    job: Callable[[Any, Progress], Any],
    items: Sequence[Any],
    report: Callable[[str], None],
) -> Generator[Any, None, None]:
    """Yield the results in order. However this ends, the scheduler drops the rest of the work.

    `report` is called while waiting, with the reason if there is an unusual one. It may raise.
    """
    try:
        client = Client(address, timeout=PATIENCE, set_as_default=False)
    except (OSError, ValueError):
        raise InputError(f"No Dask scheduler answers at {address}.") from None
    try:
        shared = client.submit(pickle.loads, cloudpickle.dumps(job), pure=False)
        futures = [
            client.submit(_run, shared, item, pure=False, priority=-number)
            for number, item in enumerate(items)
        ]
        for future in futures:
            yield _result(client, future, report, address)
    finally:
        with suppress(OSError):
            client.close(timeout=1)


def _result(client: Any, future: Any, report: Callable[[str], None], address: str) -> Any:
    try:
        while not future.done():
            has_workers = client.sync(client.nthreads, callback_timeout=PATIENCE)
            report("" if has_workers else "Waiting for a worker to join the cluster")
            time.sleep(_GLANCE)
        if future.status != "error":
            return client.sync(client.gather, future, callback_timeout=PATIENCE)
    except (OSError, CancelledError):
        raise InputError(f"The connection to the Dask scheduler at {address} was lost.") from None
    if isinstance(error := future.exception(), KilledWorker):
        raise InputError("The cluster's workers died on this work. They may lack memory.")
    raise error


def _run(job: Callable[[Any, Progress], Any], item: Any) -> Any:
    """Dask cannot interrupt a running task, so the task looks whether it is still wanted."""
    worker = get_worker()
    task = worker.state.tasks[worker.get_current_task()]

    def stop_if_cancelled(_doing: str, _share: float | None) -> None:
        if task.state == "cancelled":
            raise StoppedError

    return job(item, stop_if_cancelled)
