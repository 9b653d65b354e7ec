"""Are the tests against chance honest, and how long does one take?

Of seeded tables whose target is noise, about 5% or fewer may have a rule that holds up. With a
planted subgroup, most should. The test of evidence is off, so that every table has a list of
rules and the shuffles and the held-out rows alone must reject them.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd
from harness import best_time, data_folder, duration, print_table

import hassescope as hs

ROWS, NOISE_TABLES, PLANTED_TABLES = 600, 200, 20
METHODS = ("permutation", "holdout")

Columns = Callable[[np.random.Generator, np.ndarray], dict[str, np.ndarray]]
"""A question's columns, given which rows are planted. The target is `y`."""


def lifetimes(random: np.random.Generator, inside: np.ndarray) -> dict[str, np.ndarray]:
    life, follow_up = random.exponential(1 + 3 * inside), random.exponential(3, ROWS)
    return {"y": np.minimum(life, follow_up), "event": life <= follow_up}


def pair(random: np.random.Generator, gain: np.ndarray, other: np.ndarray) -> dict[str, np.ndarray]:
    return {"y": random.standard_t(4, ROWS) + gain * other, "other": other}


def rate(random: np.random.Generator, inside: np.ndarray, low: float, high: float) -> np.ndarray:
    return random.random(ROWS) < np.where(inside, high, low)


KINDS: dict[str, tuple[Columns, dict[str, str]]] = {
    "A class of 30%": (lambda r, inside: {"y": rate(r, inside, 0.3, 0.7)}, {}),
    "A class of 2%": (lambda r, inside: {"y": rate(r, inside, 0.02, 0.25)}, {}),
    "Three values": (lambda r, inside: {"y": r.binomial(2, 0.3 + 0.3 * inside)}, {}),
    "97% zeros": (lambda r, inside: {"y": rate(r, inside, 0.03, 0.4) * r.gamma(2, 50, ROWS)}, {}),
    "Heavy tails": (lambda r, inside: {"y": r.lognormal(2.5 * inside, 2)}, {}),
    "Weights": (
        lambda r, inside: {"y": rate(r, inside, 0.3, 0.8), "w": r.lognormal(0, 0.7, ROWS)},
        {"weight": "w"},
    ),
    "Survival": (lifetimes, {"event": "event"}),
    "Effect": (lambda r, inside: pair(r, 3 * inside, r.random(ROWS) < 0.3), {"treatment": "other"}),
    "Slope": (lambda r, inside: pair(r, 1.5 * inside, r.normal(size=ROWS)), {"slope_on": "other"}),
}


def table(columns: Columns, seed: int, is_planted: bool) -> pd.DataFrame:
    """Four numeric and two categorical columns describe the rows."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(ROWS, 4)).round(2)).add_prefix("x")
    frame["colour"] = random.choice(["red", "blue"], ROWS)
    frame["shape"] = random.choice(["round", "square", "flat"], ROWS)
    inside = (frame["x0"] > 0) & (frame["colour"] == "red") & is_planted
    return frame.assign(**columns(random, inside.to_numpy()))


def confirmed(kind: str, method: str, tables: int, is_planted: bool) -> str:
    (columns, options), count = KINDS[kind], 0
    for seed in range(tables):
        frame = table(columns, seed, is_planted)
        found = hs.discover(frame, target="y", evidence=1, max_conditions=2, top=3, **options)
        tested = hs.validate(found, method, seed=seed)
        count += any(s.p_value is not None and s.p_value <= 0.05 for s in tested.subgroups)
    return f"{count} of {tables}"


def main() -> None:
    credit = data_folder(__doc__) / "tables" / "credit-g.csv"
    rows = []
    for textbook in (False, True):
        found = hs.discover(credit, target="class", textbook=textbook)
        seconds, tested = best_time(lambda found=found: hs.validate(found), repeats=2)
        rows.append((textbook, len(tested.shuffles.null), duration(seconds)))
    print_table(["German credit, paper's steps", "Shuffles", "Time"], rows)
    runs = {"Noise": (NOISE_TABLES, False), "Planted": (PLANTED_TABLES, True)}
    print_table(
        ["Target", *(f"{name}, {method}" for name in runs for method in METHODS)],
        (
            [kind, *(confirmed(kind, method, *run) for run in runs.values() for method in METHODS)]
            for kind in KINDS
        ),
    )


if __name__ == "__main__":
    main()
