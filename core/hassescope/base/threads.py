"""The same work on each of a table's columns, on several cores if the columns are long."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

THREADS = min(os.cpu_count() or 1, 8)
_FEWEST_ROWS = 30_000
"""On fewer, threads mostly wait for each other, since only the loops of numpy release the GIL."""

Result = TypeVar("Result")


def map_columns(job: Callable[..., Result], *items: Iterable[Any], rows: int) -> list[Result]:
    """As `map`. If a job raises, as at a Stop, those that have not begun are dropped."""
    if rows < _FEWEST_ROWS:
        return list(map(job, *items))
    with ThreadPoolExecutor(THREADS) as threads:
        return list(threads.map(job, *items))
