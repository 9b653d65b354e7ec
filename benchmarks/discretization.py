"""The speed of the χ² modes: against optbinning on adult, and as tables grow."""

from functools import partial

import numpy as np
import pandas as pd
from harness import best_time, data_folder, duration, print_table, run_peer

import hassescope as hs
from hassescope.discretization import subgroup_cuts
from hassescope.model.target import choose_target
from hassescope.reading import load_table

MODES = ("global", "local", "linear-local")


def cut(table, target, mode):
    return best_time(partial(hs.discretize, table, target=target, mode=mode))


def against_optbinning(file, target):
    table = load_table(file)
    columns = table.features(target, "number")
    peer = run_peer("run_optbinning.py", file=file, target=target, columns=columns)
    for mode in MODES:
        seconds, cuts = cut(table, target, mode)
        yield mode, cuts.count(), duration(seconds), duration(peer), f"{peer / seconds:.1f}×"


def random_table(n_rows, n_columns):
    """Uniform columns, of which two move the chance of the class."""
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.random((n_rows, n_columns))).add_prefix("x")
    chance = np.where((frame["x0"] > 0.7) & (frame["x1"] < 0.4), 0.8, 0.2)
    return load_table(frame.assign(y=np.where(random.random(n_rows) < chance, "yes", "no")))


def growth(file, target):
    adult = load_table(file)
    rows = np.arange(len(adult))
    noise = random_table(50_000, 12), random_table(500_000, 12)
    pairs = {
        "A tenth of adult, and all of it": (adult.take(rows[::10]), adult, target),
        "Adult, and each row ten times": (adult, adult.take(rows.repeat(10)), target),
        "50,000 and 500,000 random rows": (*noise, "y"),
    }
    for title, (small, large, column) in pairs.items():
        for mode in MODES:
            (short, few), (long, many) = cut(small, column, mode), cut(large, column, mode)
            counts, times = f"{few.count():,} → {many.count():,}", map(duration, (short, long))
            yield title, mode, counts, " → ".join(times), f"{long / short:.1f}×"


def for_a_search():
    for shape in ((1_000_000, 30), (2_000, 1_000)):
        table = random_table(*shape)
        target = choose_target(table, hs.Settings(target="y"))
        jobs = [
            partial(subgroup_cuts, table, target, hs.Settings(target="y", mode=m)) for m in MODES
        ]
        yield "{:,} × {:,}".format(*shape), *(duration(best_time(job, 1)[0]) for job in jobs)


if __name__ == "__main__":
    adult = data_folder(__doc__) / "tables" / "adult.csv"
    header = ["Mode", "Cuts", "Hassescope", "optbinning", "Ratio"]
    print_table(header, against_optbinning(adult, "income"))
    print_table(["Ten times the rows", "Mode", "Cuts", "Time", "Ratio"], growth(adult, "income"))
    print_table(["Cuts for a search", *MODES], for_a_search())
