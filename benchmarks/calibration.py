"""Is the test against chance honest, and how long does it take?

Of seeded tables in which the target is a coin flip, about 5% or fewer may have a subgroup at
p ≤ 0.05. With a planted subgroup, most should.
"""

import numpy as np
import pandas as pd
from harness import best_time, data_folder, duration, print_table

import hassescope as hs

NOISE_TABLES, PLANTED_TABLES = 200, 20
MODES = ("global", "local", "linear-local", "quantile")
METHODS = ("permutation", "holdout")


def table(seed: int, rate_inside: float) -> pd.DataFrame:
    """200 rows, four numeric and two categorical columns. The target's rate is 0.3 elsewhere."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(200, 4)).round(2)).add_prefix("x")
    frame["colour"] = random.choice(["red", "blue"], 200)
    frame["shape"] = random.choice(["round", "square", "flat"], 200)
    inside = (frame["x0"] > 0) & (frame["colour"] == "red")
    return frame.assign(y=random.random(200) < np.where(inside, rate_inside, 0.3))


def confirmed(mode: str, tables: int, rate_inside: float) -> list[str]:
    counts = dict.fromkeys(METHODS, 0)
    for seed in range(tables):
        found = hs.discover(table(seed, rate_inside), target="y", mode=mode)
        for method in METHODS:
            tested = hs.validate(found, method, seed=seed)
            counts[method] += any(each.p_value <= 0.05 for each in tested.subgroups)
    return [f"{count} of {tables} ({count / tables:.1%})" for count in counts.values()]


def main() -> None:
    credit = data_folder(__doc__) / "tables" / "credit-g.csv"
    rows = []
    for textbook in (False, True):
        found = hs.discover(credit, target="class", textbook=textbook)
        seconds, tested = best_time(lambda found=found: hs.validate(found), repeats=2)
        rows.append((textbook, len(tested.validation.null), duration(seconds)))
    print_table(["German credit, paper's steps", "Shuffles", "Time"], rows)
    print_table(
        ["Mode", *(f"{kind}, {method}" for kind in ("Noise", "Planted") for method in METHODS)],
        (
            [mode, *confirmed(mode, NOISE_TABLES, 0.3), *confirmed(mode, PLANTED_TABLES, 0.85)]
            for mode in MODES
        ),
    )


if __name__ == "__main__":
    main()
