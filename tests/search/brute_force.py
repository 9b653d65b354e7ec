"""Every concept of a small random context, scored by the book."""

import itertools
import math
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest

import hassescope as hs

CLASS_MEASURES = ["wracc", "binomial", "lift", "chi2", "information-gain"]


class Known(NamedTuple):
    rows: np.ndarray
    delta: int
    quality: float
    shortest: int


def slow_quality(labels, rows, settings):
    size, total = rows.sum(), len(rows)
    if size in (0, total):
        return 0.0
    shift = (labels[rows].mean() - labels.mean()) * (-1 if settings.direction == "low" else 1)
    if shift < 1e-12:
        return 0.0
    if settings.quality in ("wracc", "mean-shift"):
        return size / total * shift
    if settings.quality == "binomial":
        return math.sqrt(size / total) * shift
    if settings.quality == "lift":
        return shift / (labels != (settings.direction == "low")).mean()
    table = np.array([np.bincount(labels[part], minlength=2) for part in (rows, ~rows)])
    if settings.quality == "chi2":
        expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / total
        return ((table - expected) ** 2 / expected).sum()
    return entropy(table.sum(axis=0)) - sum(part.sum() / total * entropy(part) for part in table)


def entropy(counts):
    return -sum(share * math.log2(share) for share in counts / counts.sum() if share)


def every_concept(cells, labels, settings):
    """Those that the settings allow and whose quality is above zero."""
    shortest = {}
    for length in range(min(settings.max_conditions or 99, cells.shape[1]) + 1):
        for rule in itertools.combinations(range(cells.shape[1]), length):
            shortest.setdefault(cells[:, rule].all(axis=1).tobytes(), length)
    concepts = []
    for packed, length in shortest.items():
        rows = np.frombuffer(packed, bool)
        if rows.sum() >= settings.min_size:
            losses = (~cells[rows]).sum(axis=0)
            delta = min([rows.sum(), *losses[losses > 0]])
            concepts.append(Known(rows, delta, slow_quality(labels, rows, settings), length))
    return [each for each in concepts if each.quality > 0]


def random_case(seed, rows=(8, 30, 150, 7000), width=(1, 11), **fixed):
    rng = np.random.default_rng(seed)
    # The largest size is counted along the attributes, the others across them.
    rows, width = rng.choice(rows, p=[0.2, 0.4, 0.3, 0.1]), rng.integers(*width)
    hidden = rng.random((rows, 3))
    cells = np.column_stack(
        [
            rng.random(rows) < rng.uniform(0.3, 1.05)
            if rng.random() < 0.6
            else hidden[:, rng.integers(3)] * rng.choice([-1, 1]) % 1 < rng.uniform(0.3, 1)
            for _ in range(width)
        ]
    )
    signal = cells @ rng.normal(size=width) + rng.normal(size=rows)
    measure = str(rng.choice([*CLASS_MEASURES, "wracc", "wracc", "mean-shift", "mean-shift"]))
    if measure == "mean-shift":
        labels = np.exp(signal) if rng.random() < 0.5 else signal.round() + np.arange(rows) % 3
    else:
        labels = signal > np.quantile(signal, rng.uniform(0.2, 0.8))
    options = {
        "evidence": 1,
        "quality": measure,
        "direction": str(rng.choice(["high", "low"])),
        "memory_limit": rng.choice([1, 2, 4, 10, 30, 1000]),
        "min_size": rng.choice([1, 1, 3, rows // 4]),
        "max_conditions": rng.choice([None, None, None, 1, 2, 3, 4, 5]),
        "order": str(rng.choice(["estimate", "deepest", "shallowest", "extent"])),
    }
    settings = hs.Settings().replace(**options | fixed)
    return hs.Context.from_frame(pd.DataFrame(cells)), cells, labels, settings


def best(concepts, theta):
    return max((each.quality for each in concepts if each.delta >= theta), default=0.0)


def assert_true_to_its_rows(subgroup, cells, labels, concepts):
    rows = cells[:, subgroup.generator].all(axis=1)
    [known] = [each for each in concepts if (each.rows == rows).all()]
    assert (subgroup.size, subgroup.delta) == (rows.sum(), known.delta)
    assert subgroup.quality == pytest.approx(known.quality)
    assert subgroup.intent == tuple(np.flatnonzero(cells[rows].all(axis=0)))
    assert len(subgroup.generator) == known.shortest
    if labels.dtype == bool:
        assert subgroup.positives == labels[rows].sum()
    else:
        assert subgroup.mean == pytest.approx(labels[rows].mean())
    return rows
