"""The CHAID tree.

G. V. Kass, "An exploratory technique for investigating large quantities of categorical data"
(1980). A node merges each column's levels that the classes do not tell apart, and splits on the
column whose merged levels are the most significant.
"""

from math import comb
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc, stirling2

from hassescope.base.bits import Bools, Floats, Ints
from hassescope.base.progress import Progress

ALPHA = 0.05


class Predictor(NamedTuple):
    """A column as levels from 0, in the known rows and the new ones."""

    known: Ints
    new: Ints
    is_ordered: bool
    """Then only neighbours merge, but level 0 stands for "missing" and may join any other."""


class _Split(NamedTuple):
    rank: tuple[float, float]
    """The adjusted p-value; then −χ², for p-values that round to 0."""
    predictor: Predictor
    branch_of: Ints
    """For each level its branch, or −1 if none of the node's rows has it."""


def classify(
    predictors: list[Predictor],
    labels: Ints,
    least: int,
    progress: Progress,
    weights: Floats | None = None,
) -> Ints:
    """Each new row's class: the majority, by weight, of the last node that admits it.

    A leaf has at least `least` known rows. Only the branches that new rows take are grown.
    """
    answers = np.zeros(len(predictors[0].new), np.int64)
    nodes = [(np.arange(len(labels)), np.arange(len(answers)))]
    while nodes:
        progress("Growing a CHAID tree", None)
        known, new = nodes.pop()
        classes, own = np.unique(labels[known], return_inverse=True)
        answers[new] = classes[
            np.bincount(own, None if weights is None else weights[known]).argmax()
        ]
        if len(classes) < 2 or len(known) < 2 * least or not len(new):
            continue
        splits = (_split(predictor, known, own, least) for predictor in predictors)
        best = min(filter(None, splits), key=lambda split: split.rank, default=None)
        if best and best.rank[0] <= ALPHA:
            of_known = best.branch_of[best.predictor.known[known]]
            of_new = best.branch_of[best.predictor.new[new]]
            nodes += [(known[of_known == at], new[of_new == at]) for at in np.unique(of_known)]
    return answers


def _split(predictor: Predictor, rows: Ints, labels: Ints, least: int) -> _Split | None:
    counts = np.zeros((max(predictor.known.max(), predictor.new.max()) + 1, labels.max() + 1))
    np.add.at(counts, (predictor.known[rows], labels), 1)
    levels = np.flatnonzero(counts.any(axis=1))
    floats = predictor.is_ordered and levels[0] == 0
    branches, merged = _merged(counts[levels], predictor.is_ordered, floats, least)
    if len(merged) < 2:
        return None
    branch_of = np.full(len(counts), -1)
    branch_of[levels] = branches
    chi_squared, p_value = _test(merged)
    ways = _ways(len(levels), len(merged), predictor.is_ordered, floats)
    return _Split((float(p_value) * ways, -float(chi_squared)), predictor, branch_of)


def _merged(counts: Floats, is_ordered: bool, floats: bool, least: int) -> tuple[Ints, Floats]:
    """Each level's group, and the groups' counts, once all groups differ and fill a leaf."""
    group_of = np.arange(len(counts))
    while len(counts) > 1:
        first, second = np.nonzero(_may_merge(len(counts), is_ordered, floats))
        _, p_values = _test(np.stack([counts[first], counts[second]], axis=1))
        if p_values.max() <= ALPHA:
            sizes = counts.sum(axis=1)
            if sizes.min() >= least:
                break
            p_values[(first != sizes.argmin()) & (second != sizes.argmin())] = -1
        gone, kept = first[p_values.argmax()], second[p_values.argmax()]
        counts[kept] += counts[gone]
        counts = np.delete(counts, gone, axis=0)
        group_of[group_of == gone] = kept
        group_of -= group_of > gone
        floats &= gone != 0
    return group_of, counts


def _may_merge(count: int, is_ordered: bool, floats: bool) -> Bools:
    lower, upper = np.ogrid[:count, :count]
    is_free = (not is_ordered) | (floats & (lower == 0))
    return np.asarray((lower < upper) & (is_free | (upper == lower + 1)))


def _test(tables: Floats) -> tuple[Floats, Floats]:
    """Pearson's χ² and its p-value, of each table of groups × classes."""
    groups, classes = tables.sum(axis=-1, keepdims=True), tables.sum(axis=-2, keepdims=True)
    expected = groups * classes / groups.sum(axis=-2, keepdims=True)
    chi_squared = ((tables - expected) ** 2 / np.where(expected, expected, 1)).sum(axis=(-2, -1))
    freedom = (tables.shape[-2] - 1) * (np.count_nonzero(classes, axis=(-2, -1)) - 1)
    return chi_squared, chdtrc(np.maximum(freedom, 1), chi_squared)


def _ways(levels: int, groups: int, is_ordered: bool, floats: bool) -> int:
    """Bonferroni's multiplier: in how many ways the levels could have formed that many groups."""
    if not is_ordered:
        return int(stirling2(levels, groups, exact=True))
    if floats:
        return comb(levels - 2, groups - 2) + groups * comb(levels - 2, groups - 1)
    return comb(levels - 1, groups - 1)
