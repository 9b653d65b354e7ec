"""Time and peak memory from a CSV file to a default result, on generated tables.

Each size runs in a process of its own, after a small run that loads the compiled kernels.
"""

import argparse
import resource
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv
from harness import duration, print_table

import hassescope as hs
from hassescope.reading import load_table


def write_mixed(path: Path, rows: int) -> None:
    """30 columns: an ID, a date, 10 measures, 5 counts, 11 categories, a flag and the target."""
    random = np.random.default_rng(0)
    columns: dict[str, Any] = {
        "id": np.arange(rows),
        "day": np.datetime64("2020-01-01") + random.integers(1500, size=rows),
        "flag": random.random(rows) < 0.3,
    }
    for number in range(10):
        columns[f"measure_{number}"] = random.normal(100, 30, rows).round(2 + number % 3)
    for number in range(5):
        columns[f"count_{number}"] = random.poisson(3 ** (number + 1), rows)
    for number, values in enumerate((2, 2, 3, 3, 4, 5, 8, 12, 20, 50, 3000)):
        names = np.array([f"kind {value}" for value in range(values)])
        columns[f"category_{number}"] = random.choice(names, rows)
    planted = (columns["measure_0"] > 110) & (columns["category_2"] == "kind 1")
    columns["target"] = np.where(random.random(rows) < 0.2 + 0.4 * planted, "yes", "no")
    for name in ("measure_1", "category_4"):
        columns[name] = pa.array(columns[name], mask=random.random(rows) < 0.05)
    pyarrow.csv.write_csv(pa.table(columns), path)


def write_wide(path: Path, rows: int) -> None:
    """1,000 numeric columns, and a target that depends on two of them."""
    random = np.random.default_rng(0)
    numbers = random.normal(size=(1000, rows)).round(4)
    planted = (numbers[0] > 0) & (numbers[1] > 0)
    columns = {f"x{number}": values for number, values in enumerate(numbers)}
    columns["target"] = np.where(random.random(rows) < 0.2 + 0.4 * planted, "yes", "no")
    pyarrow.csv.write_csv(pa.table(columns), path)


def peak_memory() -> str:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return f"{peak * (1 if sys.platform == 'darwin' else 1024) / 1e6:,.0f} MB"


def measure(path: Path) -> list[str]:
    hs.discover(hs.sample_path("german-credit"), target="class")
    start = time.perf_counter()
    table = load_table(path)
    reading = [duration(time.perf_counter() - start), peak_memory()]
    hs.discover(table, target="target")
    return [*reading, duration(time.perf_counter() - start), peak_memory()]


def in_new_process(function: Callable[..., Any], *arguments: Any) -> Any:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def row(name: str, write: Callable[[Path, int], None], rows: int) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        in_new_process(write, path, rows)
        size = f"{path.stat().st_size / 1e6:,.0f} MB"
        return [f"{rows:,} × {name}", size, *in_new_process(measure, path)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", help="not used: the tables are generated")
    parser.add_argument("--rows", type=int, default=1_000_000, help="of the largest table")
    rows = parser.parse_args().rows
    jobs = [
        ("30 mixed", write_mixed, rows // 10),
        ("30 mixed", write_mixed, rows),
        ("1,000 numeric", write_wide, rows // 500),
    ]
    header = ["Table", "File", "Reading", "Peak", "CSV to result", "Peak"]
    print_table(header, (row(*job) for job in jobs))


if __name__ == "__main__":
    main()
