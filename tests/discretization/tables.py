"""Typed tables made without the reader, so that no column is left out or retyped."""

import numpy as np
import pandas as pd

from hassescope.model.table import Column, Table

MODES = ["global", "local", "linear-local"]


def table_of(**cells):
    frame, columns = pd.DataFrame(cells), {}
    for name, dtype in frame.dtypes.items():
        kind = {"i": "number", "f": "number", "M": "date"}.get(dtype.kind, "category")
        columns[name] = Column(name, kind)
        if kind == "category":
            frame[name] = frame[name].astype("category")
    return Table(frame, columns)


def random_table(seed, gaps=False):
    """A small table with many ties, whose class `y` depends loosely on the columns."""
    random = np.random.default_rng(seed)
    n_rows, n_columns, n_classes = random.integers([12, 1, 2], [60, 4, 5])
    values = random.integers(0, random.integers(2, 25, n_columns), (n_rows, n_columns)) / 4
    labels = (values.sum(axis=1) + random.normal(0, 0.4, n_rows)).astype(int) % n_classes
    labels[:2] = 0, 1
    if gaps:
        values[random.random(values.shape) < 0.15] = np.nan
    columns = {f"x{number}": column for number, column in enumerate(values.T)}
    return table_of(**columns, y=labels.astype(str))
