"""Units that no column names: rows that agree in several columns far beyond chance."""

import math

import numpy as np
import pandas as pd

from hassescope.base.bits import Floats, Ints
from hassescope.model.table import Table
from hassescope.questions.units.unit import Unit, codes_of, effective_units, joint_codes

MANY = 15
"""A column of fewer effective values describes kinds of rows, and not units."""

_MOST_ROWS = 20_000
_MOST_COLUMNS = 60
_MOST_SEEDS = 4
_MOST_ALONE = 0.1
_SURE_Z = 5.0
_NEARLY_CONSTANT = 0.7
_FIXED, _SURELY_FIXED = 0.8, 0.97
_FEWEST_TWINS, _MOST_TWINS = 0.5, 6
"""Of the average row. Fewer add too little false evidence to matter, as does one large heap."""


class Sample:
    """Some rows in random order, with their cells as codes that rise with the values."""

    def __init__(self, table: Table, names: list[str]) -> None:
        self.rows = np.random.default_rng(0).choice(len(table), min(len(table), _MOST_ROWS), False)
        self.table, self.names = table, names[:_MOST_COLUMNS]
        self._codes: dict[str, Ints] = {}
        self.codes = np.array([self.codes_of(name) for name in self.names], np.int64)
        self.chance = np.array([1 / effective_units(each) for each in self.codes])
        """For each column, how often two rows agree in it."""

    def codes_of(self, name: str) -> Ints:
        """From 1, and 0 for a blank cell."""
        if name not in self._codes:
            cells = self.table.frame[name].take(self.rows)
            self._codes[name] = np.asarray(pd.factorize(cells, sort=True)[0] + 1, np.int64)
        return self._codes[name]

    def is_crossed(self, groups: Ints) -> bool:
        """Whether no group has a value of some column twice, as in a panel of firms and years."""
        sizes = np.bincount(groups)
        pairs = sizes @ (sizes - 1) / 2
        chances = self.chance - 1 / len(groups)  # A row is not paired with itself.
        return any(
            len(groups) - joint_codes([groups, codes]).max() - 1
            < 0.05 * min(pairs * chance, len(groups))
            for codes, chance in zip(self.codes, chances, strict=True)
            if pairs * chance >= MANY and codes.max() >= sizes.max() - 1
        )

    def fixed_within(self, groups: Ints) -> Floats:
        """For each column, how far its cells agree within the groups: 0 by chance, 1 always."""
        order = np.argsort(groups, kind="stable")
        together = groups[order[1:]] == groups[order[:-1]]
        if not together.any():
            return np.zeros(len(self.names))
        agreement = self._agreement(order[1:][together], order[:-1][together])
        return np.asarray((agreement - self.chance) / np.maximum(1 - self.chance, 1e-9))

    def describes(self, groups: Ints) -> bool:
        """Whether some column is nearly fixed within the groups, without just renaming them."""
        if not self.names:
            return False
        is_coarser = self.chance > 1.5 / effective_units(groups)
        is_measured = [self.table.columns[name].is_quantity for name in self.names]
        is_another = [not np.array_equal(each, groups) for each in self.codes]
        return bool(
            ((self.fixed_within(groups) > _FIXED) & (is_coarser | is_measured) & is_another).any()
        )

    def _agreement(self, first: Ints, second: Ints) -> Floats:
        return np.asarray((self.codes[:, first] == self.codes[:, second]).mean(axis=1))

    def partners(self, seed: int) -> list[int]:
        """The columns that agree when this one is equal, but not when it is merely close.

        Close values of a measurement make alike rows too. Those of a customer's income do not.
        """
        order = np.argsort(self.codes[seed], kind="stable")
        order = order[self.codes[seed, order] > 0]
        same, close = _neighbours(self.codes[seed, order])
        if min(len(same[0]), len(close[0])) < MANY:
            return []
        equal, near = (
            self._agreement(order[first], order[second]) for first, second in (same, close)
        )
        errors = np.sqrt(near * (1 - near) / len(close[0]) + 0.25 / len(same[0]))
        gains = (equal - near) / np.maximum(1 - self.chance, 1e-9)
        # A band or another spelling of the seed comes in one run for each of its values.
        runs = (np.diff(self.codes[:, order]) != 0).sum(axis=1)
        steps = np.diff(self.codes[:, order])
        is_derived = (
            (steps >= 0).all(axis=1)
            | (steps <= 0).all(axis=1)
            | ((runs <= self.codes.max(axis=1)) & (runs < self.codes[seed].max() / 2))
        )
        gains[is_derived | (equal - near < _SURE_Z * errors)] = 0
        found = np.flatnonzero(gains > max(gains.max() / 2, 0.05))
        # Either the seed all but fixes them, or it is as if all had been drawn by lot.
        is_even = self.chance[seed] * self.codes[seed].max() < 1.5
        by_lot = is_even & (near - self.chance < (equal - near) / 3)
        is_sure = ((equal > _SURELY_FIXED) | by_lot) & (self.chance < _NEARLY_CONSTANT)
        return list(found.tolist()) if is_sure[found].sum() > 1 else []


def find_key(sample: Sample, outcomes: list[Floats]) -> Unit | None:
    """Columns that together tell a customer whose ID is not in the table."""
    table, names = sample.table, sample.names
    share = len(sample.rows) / len(table)
    repeats = [np.mean(np.bincount(each)[each] > 1) for each in sample.codes]
    seeds = [
        column
        for column in np.argsort(sample.chance, kind="stable")
        if table.columns[names[column]].kind == "number"
        and sample.chance[column] < 1 / MANY
        and repeats[column] > share * (1 - _MOST_ALONE)
    ]
    for seed in seeds[:_MOST_SEEDS]:
        if partners := sample.partners(seed):
            unit = Unit(tuple(names[column] for column in sorted([seed, *partners])))
            groups = unit.numbers(table)
            is_alone = np.bincount(groups)[groups] == 1
            others = joint_codes([codes_of(table, names[column]) for column in partners])
            order = np.lexsort((groups, table.numbers(names[seed]), others))
            if is_alone.mean() <= _MOST_ALONE and _beats_neighbours(
                groups[order], [each[order] for each in outcomes]
            ):
                return unit
    return None


def has_copies(sample: Sample, outcomes: list[Floats]) -> bool:
    """Whether many rows are whole copies, as a join makes them.

    By chance, rows that differ in one cell would be far commoner than equal ones.
    """
    columns = [*sample.codes, *(pd.factorize(each[sample.rows])[0] for each in outcomes)]
    salts = np.random.default_rng(0).integers(1 << 62, size=(len(columns), 1))
    terms = pd.util.hash_array((np.array(columns) + salts).ravel()).reshape(len(columns), -1)
    whole = terms.sum(axis=0)
    sizes = np.bincount(pd.factorize(whole)[0])
    twins = np.average(sizes.clip(max=_MOST_TWINS) - 1, weights=sizes)
    if twins < _FEWEST_TWINS * len(whole) / len(sample.table) or len(sizes) < 2 * MANY:
        return False
    merged = max(len(sizes) - len(pd.unique(whole - each)) for each in terms)
    return bool(10 * merged < min(len(whole) - len(sizes), len(sizes)))


def _neighbours(groups: Ints) -> tuple[tuple[Ints, Ints], tuple[Ints, Ints]]:
    """For rows sorted by group: pairs of one group, and pairs of groups that lie close."""
    starts = np.flatnonzero(np.append(True, groups[1:] != groups[:-1]))
    sizes, places = np.diff(starts, append=len(groups)), np.arange(len(groups))
    own = np.repeat(np.arange(len(starts)), sizes)
    same = places[1:][own[1:] == own[:-1]]
    first = places[own < len(starts) - 1]
    following = own[first] + 1
    return (same - 1, same), (first, starts[following] + first % sizes[following])


def _beats_neighbours(groups: Ints, outcomes: list[Floats]) -> bool:
    same, close = _neighbours(groups)
    for values in outcomes:
        within, between = ((values[first] - values[second]) ** 2 for first, second in (same, close))
        error = math.sqrt(within.var() / len(within) + between.var() / len(between))
        if between.mean() - within.mean() > 2 * error:
            return True
    return False
