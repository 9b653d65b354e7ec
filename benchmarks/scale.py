"""Time and peak memory from a CSV file to the default list, on generated tables.

Each size runs in a process of its own, after a small run that loads the compiled kernels.
"""

import resource
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
from harness import best_time, duration, print_table
from tables import THREE_RULES, noise_table, with_planted_rules

import hassescope as hs

WIDE_RULE = ("x0", "x1")


def long_table(rows):
    return with_planted_rules(1, rows, THREE_RULES)[0]


def wide_table(columns, rows=2_000):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(rows, columns - 1)).round(3)).add_prefix("x")
    planted = (frame[list(WIDE_RULE)] > 0).all(axis=1)
    return frame.assign(y=random.random(rows) < 0.2 + 0.4 * planted)


def write(path, make, size):
    options = pyarrow.csv.WriteOptions(quoting_style="none")
    pyarrow.csv.write_csv(pa.Table.from_pandas(make(size), preserve_index=False), path, options)


def measure(path, planted):
    hs.discover(hs.sample_path("german-credit"), target="class")
    seconds, found = best_time(lambda: hs.discover(path, target="y"), repeats=0)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    if seconds < 10:
        seconds = best_time(lambda: len(hs.discover(path, target="y").subgroups), repeats=2)[0]
    earned = [{each.column for each in rule.conditions} for rule in found.subgroups if rule.earned]
    proven = found.subgroups[0].certified if earned else found.findings.is_exhaustive
    pandas = best_time(lambda: len(pd.read_csv(path)), repeats=2)[0]
    return (
        duration(seconds),
        f"{seconds / pandas:.1f}×",
        f"{peak * (1 if sys.platform == 'darwin' else 1024) / 1e6:,.0f} MB",
        f"{sum({*rule} in earned for rule in planted)} of {len(planted)}",
        len(earned),
        "yes" if proven else "no",
    )


def in_new_process(function, *arguments):
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def row(name, make, size, planted):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        in_new_process(write, path, make, size)
        return name, f"{path.stat().st_size / 1e6:,.1f} MB", *in_new_process(measure, path, planted)


JOBS = [
    ("1,000 rows of noise", noise_table, 1, []),
    *((f"{rows:,} rows", long_table, rows, THREE_RULES) for rows in (10**5, 10**6, 10**7)),
    *((f"2,000 × {n:,} columns", wide_table, n, [WIDE_RULE]) for n in (1_000, 10_000)),
]

if __name__ == "__main__":
    header = ["Table", "File", "Time", "Against `read_csv`", "Peak", "Planted rules found", "Rules"]
    print_table([*header, "First proven"], (row(*job) for job in JOBS))
