"""The canonical basis against odis, and all association rules against pyfim.

Both sides start from their own form of the context, and neither is timed on reading it.
"""

import tempfile
from pathlib import Path

import pandas as pd
from harness import best_time, data_folder, duration, print_table, run_peer

import hassescope as hs

NOMINAL_TABLES = ("tic-tac-toe", "vote", "breast-w", "nursery", "mushroom")
ODIS_SECONDS = 30


def nominal_context(file):
    return hs.Context.from_frame(
        pd.get_dummies(pd.read_csv(file, dtype=str, keep_default_na=False))
    )


def row(job, ours, peer, theirs):
    seconds, found = best_time(ours)
    cells = [job, f"{len(found):,}", duration(seconds), peer]
    if theirs is None:
        return [*cells, "", "did not finish", ""]
    ratio = theirs["seconds"] / seconds
    return [*cells, f"{theirs['count']:,}", duration(theirs["seconds"]), f"{ratio:.1f}×"]


def basis_row(name, context):
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "context.cxt")
        file.write_text(hs.write_cxt(context), "utf-8")
        theirs = run_peer("run_odis_basis.py", ODIS_SECONDS, file=file)
    return row(f"Canonical basis of {name}", lambda: hs.canonical_basis(context), "odis", theirs)


def rows(data):
    yield basis_row("bob-ross", hs.read_context(data / "contexts" / "bob-ross.cxt"))
    for name in NOMINAL_TABLES:
        yield basis_row(name, nominal_context(data / "tables" / f"{name}.csv"))
    file = data / "tables" / "mushroom.csv"
    mushroom = nominal_context(file)
    theirs = run_peer("run_pyfim.py", file=file, rules={"supp": 20, "conf": 90})
    yield row(
        "All rules of mushroom, support 20%, confidence 90%",
        lambda: hs.association_rules(mushroom, 0.2, 0.9, all_rules=True),
        "pyfim",
        theirs,
    )


if __name__ == "__main__":
    header = ["Job", "Found", "Time", "Peer", "Found", "Time", "Ratio"]
    print_table(header, rows(data_folder(__doc__)))
