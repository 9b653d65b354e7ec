"""All concepts, their edges and the most stable ones, against pyfim and caspailleur.

Our times start from a Boolean frame. The peers get their own input format for free.
"""

import tracemalloc

import pandas as pd
from harness import best_time, data_folder, duration, print_table, run_peer

import hassescope as hs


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


if __name__ == "__main__":
    header = ["Job", "Found", "Time", "Memory", "Peer", "Found", "Time", "Ratio"]
    print_table(header, rows(data_folder(__doc__) / "tables"))
