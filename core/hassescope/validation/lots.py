"""Rows drawn by lot. A table of counts is drawn from as if it were written out."""

from typing import NamedTuple

import numpy as np

from hassescope.base import limits
from hassescope.base.bits import Ints
from hassescope.model.target import Target

_MOST_WRITTEN_OUT = 200_000


def halves(target: Target, seed: int) -> tuple[Ints, Ints]:
    """How many times each row stands in the searched half, and in the held-out one.

    Of each two rows that are neighbours in the target, one is held out, so both halves are alike.
    Large counts come out alike by themselves, so there each counted row tosses its own coin.
    """
    random, rows = np.random.default_rng(seed), len(target.values)
    counts = np.ones(rows, np.int64) if target.counts is None else target.counts
    if target.size() > max(rows, _MOST_WRITTEN_OUT):
        held = random.binomial(counts, 0.5)
    else:
        written = np.repeat(np.arange(rows), counts)
        order = written[np.lexsort((random.random(len(written)), target.values[written]))]
        pairs = np.arange(len(order) // 2)
        held = np.bincount(order[2 * pairs + random.integers(2, size=len(pairs))], minlength=rows)
    return counts - held, held


class Pairing(NamedTuple):
    """Which row's columns meet which row's outcome, and how many times."""

    columns: Ints
    outcomes: Ints
    counts: Ints


def shuffled_counts(counts: Ints, kinds: Ints, random: np.random.Generator) -> Pairing:
    """The outcomes dealt out anew. Rows with the same number in `kinds` have the same outcome."""
    from scipy.stats import random_table

    _, examples, kinds = np.unique(kinds, return_index=True, return_inverse=True)
    total, cells = int(counts.sum()), len(counts) * len(examples)
    limits.check(min(total, cells), limits.ROWS, "counted rows to shuffle", "Hold out instead.")
    if total <= max(cells, _MOST_WRITTEN_OUT):
        written = np.repeat(np.arange(len(counts)), counts)
        dealt = kinds[written[random.permutation(total)]]
        pairs, times = np.unique(written * len(examples) + dealt, return_counts=True)
    else:
        of_kind = np.bincount(kinds, counts).astype(np.int64)
        crossed = random_table.rvs(counts, of_kind, method="patefield", random_state=random).ravel()
        pairs = np.flatnonzero(crossed)
        times = crossed[pairs]
    return Pairing(pairs // len(examples), examples[pairs % len(examples)], times.astype(np.int64))
