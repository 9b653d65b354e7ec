"""All concepts, their edges and the most stable ones, against pyfim and caspailleur.

Our times start from a Boolean frame. The peers get their own input format for free.
"""

import tracemalloc

import numpy as np
import pandas as pd
from harness import best_time, data_folder, duration, print_table, run_peer

import hassescope as hs
from hassescope.lattice import order


def compare(job, count, peer, file, **arguments):
    table = pd.read_csv(file, dtype=str, keep_default_na=False)
    frame = pd.get_dummies(table.drop(columns=arguments.get("without", [])))

    def ours():
        return count(hs.Context.from_frame(frame))

    seconds, found = best_time(ours, repeats=20)
    theirs = run_peer(f"run_{peer}.py", file=file, **arguments)
    row = [job, f"{found:,}", duration(seconds), f"{peak_megabytes(ours):.0f} MB", peer]
    if theirs is None:
        return [*row, "", "did not finish", ""]
    ratio = theirs["seconds"] / seconds
    return [*row, f"{theirs['count']:,}", duration(theirs["seconds"]), f"{ratio:.1f}×"]


def peak_megabytes(job):
    """The kernels allocate nothing, so tracemalloc sees all that a job adds."""
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def rows(tables):
    for name in ("mushroom", "tic-tac-toe"):
        yield compare(
            f"All concepts of {name}",
            lambda context: len(hs.all_concepts(context)),
            "pyfim",
            tables / f"{name}.csv",
        )
    yield compare(
        "Concepts and edges of tic-tac-toe",
        lambda context: len(hs.build_lattice(context).edges),
        "caspailleur",
        tables / "tic-tac-toe.csv",
    )
    for limit in (1_000, 10_000):
        yield compare(
            f"Stable concepts of chess, L = {limit:,}",
            lambda context, limit=limit: len(hs.stable_concepts(context, limit)),
            "caspailleur",
            tables / "kr-vs-kp.csv",
            without=["class"],
            limit=limit,
        )


def noise(rows, times):
    """12 numbers and 6 categories, so many times over."""
    random = np.random.default_rng(0)
    numbers = {f"x{each}": random.normal(size=rows).round(3) for each in range(12 * times)}
    categories = {
        f"c{each}": random.choice(list("abcdefghijkl"[:values]), rows)
        for each, values in enumerate((2, 3, 4, 5, 8, 12) * times)
    }
    return pd.DataFrame(numbers | categories)


def widening(rows):
    """From a frame to its 200 most stable concepts in their order."""
    narrow, wide = (
        best_time(lambda frame=frame: order(hs.stable_concepts(hs.context_of(frame), 200)))[0]
        for frame in (noise(rows, 1), noise(rows, 10))
    )
    return [f"{rows:,}", duration(narrow), duration(wide), f"{wide / narrow:.1f}×"]


if __name__ == "__main__":
    header = ["Job", "Found", "Time", "Memory", "Peer", "Found", "Time", "Ratio"]
    print_table(header, rows(data_folder(__doc__) / "tables"))
    header = ["Rows", "Stable concepts of 18 columns", "Of 180 columns", "Ratio"]
    print_table(header, map(widening, (1_000, 10_000, 100_000)))
