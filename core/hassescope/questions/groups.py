"""Comparing each row with the others of its clinic, shop or customer.

Trees cannot learn a level for each of hundreds of groups, and a level that is shrunk towards the
mean leaves part of the confounding in. So these are fixed effects, with the row itself left out.
"""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from hassescope.base.bits import Bools, Floats, Ints
from hassescope.model.target import Target

_SWEEPS = 20


class Grouping:
    """One way to group the rows."""

    def __init__(self, codes: Ints, weighing: Target) -> None:
        self.codes: Ints = np.unique(codes, return_inverse=True)[1]
        self.is_alone: Bools = np.bincount(self.codes, weighing.counts)[self.codes] == 1
        self._weighing = weighing
        self._masses = weighing.row_masses
        self._weights = weighing.weights_of(weighing.all_rows)
        self._totals = np.bincount(self.codes, self._masses)[self.codes]

    def pooled(self) -> "Grouping":
        """With the rows that are alone in their group in one together."""
        return Grouping(np.where(self.is_alone, -1, self.codes), self._weighing)

    @cached_property
    def own_shares(self) -> Floats:
        """Each row's part in its group's mean, if it has others."""
        return np.where(self.is_alone, 0.0, self._weights / self._totals)

    def means(self, values: Bools | Floats) -> Floats:
        return np.asarray(np.bincount(self.codes, self._masses * values)[self.codes] / self._totals)

    def lean_of_others(self, values: Bools | Floats, doubt: float = 0.0) -> Floats:
        """How far the rest of each row's group lies from the mean; `doubt` adds rows at it."""
        centred = self._centred(values)
        sums = self.means(centred) * self._totals - self._weights * centred
        others = np.where(self.is_alone, np.inf, self._totals - self._weights + doubt)
        return np.asarray(sums / others)

    def share_within(self, values: Bools | Floats) -> float:
        """The part of their variation that lies within the groups."""
        return self._share_left(values, self.means(self._centred(values)))

    def share_unforeseen(self, values: Bools | Floats) -> float:
        """The part that the rest of a row's group does not predict. It can exceed 1."""
        return self._share_left(values, self.lean_of_others(values))

    def likeness(self, values: Bools | Floats) -> float:
        """How alike the rows of a group are, as a z score."""
        terms = self._weights * self._centred(values)
        sums, squares, fourths = (
            np.bincount(self.codes, self._masses / self._weights * terms**power)
            for power in (1, 2, 4)
        )
        error = math.sqrt(max(2 * (squares**2 - fourths).sum(), 0.0))
        return float((sums**2 - squares).sum() / error) if error else 0.0

    def _share_left(self, values: Bools | Floats, fitted: Floats) -> float:
        centred = self._centred(values)
        whole = self._masses @ centred**2
        return float(self._masses @ (centred - fitted) ** 2 / whole) if whole else 1.0

    def _centred(self, values: Bools | Floats) -> Floats:
        return np.asarray(values - np.average(values, weights=self._masses))


def within(groupings: Sequence[Grouping], values: Bools | Floats) -> Floats:
    """What is left of each value beside the other rows of its groups: nothing, if it has none."""
    left = values.astype(float)
    for _ in range(_SWEEPS if groupings[1:] else 1):
        for each in groupings:
            left -= each.means(left)
    return left * inflation(groupings) if groupings else left


def inflation(groupings: Sequence[Grouping]) -> Floats:
    """For each row, n ÷ (n − 1) of its smallest group."""
    own = np.max([each.own_shares for each in groupings], axis=0)
    return np.asarray(1 / (1 - own).clip(1e-9))
