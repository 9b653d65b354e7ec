"""From a CSV file to a typed table, beside `pandas.read_csv`: python benchmarks/reading.py"""

import tempfile
import timeit
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from hassescope.reading import load_table

SHAPES = [(100_000, 18), (1_000_000, 18), (200, 10_000)]


def write_table(path: Path, rows: int, columns: int) -> None:
    """Two numbers to each category."""
    random = np.random.default_rng(0)
    makers = [
        lambda: random.normal(50, 10, rows).round(3),
        lambda: random.integers(100_000, size=rows),
        lambda: random.choice(["north", "south", "east", "west"], rows),
    ]
    frame = pd.DataFrame({f"c{at}": makers[at % 3]() for at in range(columns)})
    frame.to_csv(path, index=False)


def main() -> None:
    print("| Rows | Columns | pandas | Hassescope | Ratio |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"
        for rows, columns in SHAPES:
            write_table(path, rows, columns)
            theirs, ours = (
                min(timeit.repeat(partial(read, path), number=1, repeat=3))
                for read in (pd.read_csv, load_table)
            )
            times = f"{theirs:.2f} s | {ours:.2f} s | {ours / theirs:.1f}×"
            print(f"| {rows:,} | {columns:,} | {times} |")


if __name__ == "__main__":
    main()
