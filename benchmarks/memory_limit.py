"""What L buys: the paper's two experiments on chess, and the look-ahead against its steps."""

import resource
import subprocess
import sys
from functools import partial

import numpy as np
from harness import best_time, data_folder, duration, print_table

import hassescope as hs
from search import TABLES, booleans

ROWS = (200, 400, 800, 1_600, 3_196)
LIMITS = (100, 1_000, 10_000, 100_000, 1_000_000)


def timed(frame, labels, **options):
    job = partial(hs.sd_sofia, hs.Context.from_frame(frame), labels, **options)
    return best_time(job, repeats=2, budget=2)


def slope(sizes, seconds):
    return f"{np.polyfit(np.log(sizes), np.log(seconds), 1)[0]:.2f}"


def against_rows(frame, labels, memory_limit, textbook):
    order = np.random.default_rng(0).permutation(len(frame))
    options = {"memory_limit": memory_limit, "textbook": textbook}
    seconds = [timed(frame.iloc[order[:n]], labels[order[:n]], **options)[0] for n in ROWS]
    steps = "paper's" if textbook else "fast"
    return f"{steps}, L = {memory_limit:,}", *map(duration, seconds), slope(ROWS, seconds)


def against_limit(frame, labels, textbook):
    runs = [timed(frame, labels, memory_limit=limit, textbook=textbook) for limit in LIMITS]
    cells = [f"{duration(seconds)}, θ = {found.theta}" for seconds, found in runs]
    return "paper's" if textbook else "fast", *cells, slope(LIMITS, [each for each, _ in runs])


def certified(frame, labels, memory_limit):
    runs = [
        hs.sd_sofia(hs.Context.from_frame(frame), labels, memory_limit=memory_limit, textbook=each)
        for each in (False, True)
    ]
    return " / ".join(f"{found.front[0].quality:.3f}" if found.front else "none" for found in runs)


def print_added_megabytes(textbook):
    """Run in a process of its own, since the peak only ever rises."""
    frame = hs.load_sample("chess")
    options = {"target": "class", "positive": "won", "textbook": textbook}
    hs.discover(frame, memory_limit=1, top=1, **options)
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    hs.discover(frame, memory_limit=LIMITS[-1], top=1, **options)
    print(f"{(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) / 1024:.1f} MB")


def added_memory(textbook):
    code = f"import memory_limit; memory_limit.print_added_megabytes({textbook})"
    return subprocess.check_output([sys.executable, "-c", code], cwd=sys.path[0], text=True).strip()


if __name__ == "__main__":
    data = data_folder(__doc__)
    print_table(
        ["Chess, L = 1,000,000", "fast", "paper's"],
        [("Memory added", added_memory(False), added_memory(True))],
    )
    tables = {name: booleans(data / file, *target) for name, (file, *target) in TABLES.items()}
    chess = tables["chess"]
    print_table(
        ["Steps", *(f"{rows:,} rows" for rows in ROWS), "Slope"],
        [
            *(against_rows(*chess, limit, True) for limit in LIMITS[:4]),
            against_rows(*chess, 10_000, False),
        ],
    )
    print_table(
        ["Steps", *(f"L = {limit:,}" for limit in LIMITS), "Slope"],
        (against_limit(*chess, textbook) for textbook in (True, False)),
    )
    print_table(
        ["Certified WRAcc: fast / paper's", *(f"L = {limit:,}" for limit in (10, *LIMITS[:3]))],
        (
            (name, *(certified(*table, limit) for limit in (10, *LIMITS[:3])))
            for name, table in tables.items()
        ),
    )
