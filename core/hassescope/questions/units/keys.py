"""Units that no column names, and that show only in the columns that stay fixed within them."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from hassescope.base.bits import Bools, Floats, Ints
from hassescope.model.table import Table
from hassescope.questions.units.likeness import (
    CLEAR_Z,
    SURE_Z,
    is_smooth,
    jumps,
    likeness,
    within,
    without_band,
)
from hassescope.questions.units.unit import Unit, codes_of, effective_units, joint_codes

MANY = 15
"""A column of fewer effective values describes kinds of rows, and not units."""
VERY_MANY = 50
FEWEST = 3.5
"""Of fewer, not even a name makes units."""

_MOST_ROWS = 20_000
"""So a code fits into 16 bits."""
_MOST_COLUMNS, _MOST_CELLS = 200, 1_200_000
_MOST_PAIRS = 4_000
_MOST_SEEDS = 6
_SEVERAL, _MANY_TRAITS = 7, 4
_MOST_ALONE = 0.1
_LIKELY_Z = 1.5
_STEADY = 0.4
_FEW_TWINS = 0.02
NEARLY_CONSTANT = 0.7
_FIXED, _SURELY_FIXED = 0.8, 0.97
_FEWEST_TWINS, _MOST_TWINS = 0.5, 6
"""Of the average row. Fewer add too little false evidence to matter, as does one large heap."""


class Sample:
    """Some rows in random order, with their cells as codes that rise with the values."""

    def __init__(self, table: Table, names: list[str]) -> None:
        self.rows = np.random.default_rng(0).choice(len(table), min(len(table), _MOST_ROWS), False)
        self.table, self.names = table, names[: min(_MOST_COLUMNS, _MOST_CELLS // len(self.rows))]
        self._codes: dict[str, Ints] = {}
        self.codes = np.array([self.codes_of(name) for name in self.names], np.int64)
        self._by_row = np.ascontiguousarray(self.codes.T, np.int16)  # Far quicker to gather.
        self.chance = np.array([1 / effective_units(each) for each in self.codes])
        """For each column, how often two rows agree in it."""

    def codes_of(self, name: str) -> Ints:
        """From 1, and 0 for a blank cell."""
        if name not in self._codes:
            cells: Any = self.table.frame[name].values[self.rows]
            self._codes[name] = np.asarray(pd.factorize(cells, sort=True)[0] + 1, np.int64)
        return self._codes[name]

    def crossing(self, groups: Ints) -> str | None:
        """A column of which no group has a value twice, as no firm of a panel has a year."""
        sizes = np.bincount(groups)
        pairs = sizes @ (sizes - 1) / 2
        chances = self.chance - 1 / len(groups)  # A row is not paired with itself.
        for column in np.argsort(-chances):
            codes, by_chance = self.codes[column], pairs * chances[column]
            if by_chance >= MANY and codes.max() >= sizes.max() - 1:
                twice = np.count_nonzero(np.diff(np.sort(groups * (codes.max() + 1) + codes)) == 0)
                if twice < 0.05 * min(by_chance, len(groups)):
                    return self.names[int(column)]
        return None

    def beyond_growth(self, groups: Ints, outcomes: list[Floats]) -> list[Floats]:
        """The outcomes less the mean of their year, if all rows' groups make a panel.

        Growth over the years would hide how much its firms differ.
        """
        along = self.crossing(groups[self.rows])
        return within(codes_of(self.table, along), outcomes) if along else []

    def fixed_within(self, groups: Ints) -> Floats:
        """For each column, how far its cells agree within the groups: 0 by chance, 1 always."""
        order = _order(groups)
        together = groups[order[1:]] == groups[order[:-1]]
        if not together.any():
            return np.zeros(len(self.names))
        agreement = self._agreement(order[1:][together], order[:-1][together])
        return np.asarray((agreement - self.chance) / np.maximum(1 - self.chance, 1e-9))

    def describing(self, groups: Ints) -> Bools:
        """For each column, whether it is nearly fixed within the groups, and no name of them."""
        if not self.names:
            return np.zeros(0, bool)
        is_coarser = self.chance > 1.5 / effective_units(groups)
        is_measured = [self.table.columns[name].is_quantity for name in self.names]
        is_another = [not np.array_equal(each, groups) for each in self.codes]
        is_fixed = self.fixed_within(groups) > _FIXED
        return np.asarray(is_fixed & (is_coarser | is_measured) & is_another)

    def derived(self, codes: Ints) -> Bools:
        """For each column, whether it may be a band or another spelling of these values."""
        order = _order(codes)
        steps = np.diff(self._by_row[order[codes[order] > 0]].T)
        runs = np.count_nonzero(steps, axis=1)
        is_banded = (runs <= self.codes.max(axis=1)) & (runs < codes.max() / 2)
        return np.asarray((steps >= 0).all(axis=1) | (steps <= 0).all(axis=1) | is_banded)

    def has_twins(self) -> bool:
        """Whether more rows than a few agree in all columns, beyond chance."""
        twins = pd.DataFrame(self._by_row).duplicated().mean()
        return bool(twins > _FEW_TWINS + len(self.rows) * self.chance.prod())

    def _agreement(self, first: Ints, second: Ints) -> Floats:
        step = math.ceil(len(first) / _MOST_PAIRS)
        one, other = (self._by_row.take(each[::step], axis=0) for each in (first, second))
        return np.asarray((one == other).mean(axis=0))

    def partners(self, seed: int) -> tuple[list[int], int]:
        """The columns that agree when this one is equal, but not when it is merely close; and how
        many of them leave no doubt.

        Close values of a measurement make alike rows too. Those of a customer's income do not.
        """
        order = _order(self.codes[seed])
        order = order[self.codes[seed, order] > 0]
        same, close = _neighbours(self.codes[seed, order])
        if min(len(same[0]), len(close[0])) < MANY:
            return [], 0
        equal, near = (
            self._agreement(order[first], order[second]) for first, second in (same, close)
        )
        pairs = [min(len(each[0]), _MOST_PAIRS) for each in (same, close)]
        errors = np.sqrt(0.25 / pairs[0] + near * (1 - near) / pairs[1])
        gains = (equal - near) / np.maximum(1 - self.chance, 1e-9)
        gains[(equal - near < SURE_Z * errors) | (np.arange(len(gains)) == seed)] = 0
        if gains.any():
            gains[self.derived(self.codes[seed])] = 0
        found = np.flatnonzero(gains > max(gains.max() / 2, 0.05))
        # Either the seed all but fixes them, or it is as if all had been drawn by lot.
        is_even = self.chance[seed] * self.codes[seed].max() < 1.5
        by_lot = is_even & (near - self.chance < (equal - near) / 3)
        is_sure = ((equal > _SURELY_FIXED) | by_lot) & (self.chance < NEARLY_CONSTANT)
        # One that changes now and then, as a job does, would split the units.
        slips = (1 - equal[found]) / np.maximum(1 - near[found], 1e-9)
        steady = found[slips <= 1.5 * np.sort(slips)[:2].max(initial=0) + 0.02]
        return list(steady.tolist()), int(is_sure[found].sum())


def find_keys(sample: Sample, outcomes: list[Floats]) -> Iterator[tuple[Unit, bool]]:
    """Columns that together tell a customer whose ID is not in the table, and whether they are
    enough to leave no doubt.

    One number is enough if the outcomes jump from each of its values to the next.
    """
    table, names = sample.table, sample.names
    share, values = len(sample.rows) / len(table), [each[sample.rows] for each in outcomes]
    repeats = np.array([1 - np.sum(np.bincount(each) == 1) / len(each) for each in sample.codes])
    seeds = [
        column
        for column in np.lexsort((sample.chance, -repeats.round(2) * (sample.chance < 0.02)))
        if table.columns[names[column]].kind == "number"
        and sample.chance[column] < 1 / _SEVERAL
        and repeats[column] > share * (1 - _MOST_ALONE)
    ]
    for seed in sorted(seeds[:_MOST_SEEDS], key=lambda each: sample.chance[each]):
        (partners, sure), codes = sample.partners(seed), sample.codes[seed]
        if sure < 3 and effective_units(codes) < MANY:
            continue
        if sure < 2 and not _jumps_about(codes, values, is_alone=not sure):
            continue
        if not sure and (partners or sample.has_twins()):
            continue  # It is those that make its rows alike.
        unit = Unit(tuple(names[column] for column in sorted({seed, *partners})))
        groups = unit.numbers(table)
        if np.mean(np.bincount(groups)[groups] == 1) <= _MOST_ALONE:
            # In this order, the next unit is the nearest in the seed of those like it otherwise.
            keys = [table.numbers(names[seed]), *(codes_of(table, names[n]) for n in partners)]
            ordered = groups[np.lexsort(keys)]
            places = np.argsort(pd.unique(ordered))
            if jumps(places[groups], outcomes + sample.beyond_growth(groups, outcomes)) > _LIKELY_Z:
                yield unit, sure > 1


def _jumps_about(codes: Ints, outcomes: list[Floats], is_alone: bool) -> bool:
    """As customers do, and the values of a measurement do not.

    With no column beside it, a number must show no trend at all, and no mere band. If it has no
    heaps either, as a measurement would, less of a jump is enough.
    """
    count = effective_units(codes)
    if is_alone:
        return (
            likeness(codes, outcomes) > CLEAR_Z + 1
            and likeness(codes, (without_band(codes, each) for each in outcomes)) > CLEAR_Z
            and jumps(codes, outcomes) > (CLEAR_Z - 1 if 1.5 * count > codes.max() else SURE_Z)
            and not is_smooth(codes, outcomes, most=2.5 / math.sqrt(count))
        )
    is_even = count >= max(VERY_MANY, codes.max() / 2)
    return is_even and jumps(codes, outcomes) > SURE_Z and not is_smooth(codes, outcomes)


def find_few(sample: Sample, outcomes: list[Floats]) -> list[Unit]:
    """A handful of things such as shops, known by amounts of their own.

    A kind of thing has other names too, and a tariff has amounts that rise together. A shop has its
    own floor area and its own staff; among several shops, one amount and more traits are enough.
    """
    table, names, counts = sample.table, sample.names, sample.codes.max(axis=1)
    amounts = [
        column
        for column in np.argsort(-counts, kind="stable")
        if 1 / MANY <= sample.chance[column] < 1 / FEWEST
        and counts[column] < 2 * MANY
        and _is_an_amount(table, names[column])
    ]
    for seed in amounts[:_MOST_SEEDS]:
        codes = sample.codes[seed]
        fixed = np.flatnonzero(sample.fixed_within(codes) > _FIXED)
        own = [each for each in fixed if each in amounts and counts[each] >= 0.75 * counts[seed]]
        is_several = sample.chance[seed] <= 1 / _SEVERAL and len(fixed) >= _MANY_TRAITS
        if is_several or (own[1:] and not sample.derived(codes)[own].all()):
            labels = [n for n in fixed if counts[n] >= counts[seed] and n not in amounts]
            unit = Unit(tuple(names[column] for column in labels[:1] or fixed))
            if likeness(unit.numbers(table), outcomes) > _LIKELY_Z:
                return [unit]
    return []


def _is_an_amount(table: Table, name: str) -> bool:
    """And no number that counts things off."""
    if table.columns[name].kind != "number":
        return False
    values = table.frame[name].dropna().unique()
    return bool((values % 1).any() or np.ptp(values) > 2 * len(values))


def find_runs(sample: Sample, outcomes: list[Floats]) -> list[Unit]:
    """Rows that follow one another, and agree in columns too coarse to tell a customer.

    Several columns change at once, or the runs are of one length, as in a panel. Their rows must be
    more alike than others with the same cells, which those of a merely sorted table are not.
    """
    table = sample.table
    changes = np.count_nonzero(np.diff(sample.codes[:, np.argsort(sample.rows)]), axis=1)
    rates = changes / (len(sample.rows) * np.maximum(1 - sample.chance, 1e-9))
    rates[changes < MANY] = 1
    if not len(lowest := np.sort(rates[rates <= _STEADY])[:2]):
        return []
    steady = np.flatnonzero(rates <= 1.2 * lowest[-1])
    unit = Unit(tuple(sample.names[column] for column in steady), in_runs=True)
    runs, kinds = unit.numbers(table), Unit(unit.columns).numbers(table)
    if runs.max() < 2 * kinds.max() or effective_units(runs) < MANY:
        return []
    lengths = np.bincount(runs)
    usual = 3 + np.bincount(lengths, minlength=4)[3:].argmax()  # Like neighbours make one run.
    if len(steady) < 3 and np.mean(lengths[runs] % usual == 0) < 0.5:
        return []
    order = kinds[np.flatnonzero(np.diff(runs, prepend=-1))]
    if joint_codes([order[1:], order[:-1]]).max() < 1.5 * kinds.max() and kinds.max() > 1:
        return []  # Each kind has its one successor, as in a grid of all combinations.
    left = within(kinds, outcomes)
    return [unit] if likeness(runs, left) > SURE_Z and not is_smooth(runs + 1, left) else []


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


def _order(codes: Ints) -> Ints:
    """Of the sample's codes, which are short enough for numpy's radix sort."""
    return np.argsort(codes.astype(np.int16), kind="stable")


def _neighbours(groups: Ints) -> tuple[tuple[Ints, Ints], tuple[Ints, Ints]]:
    """For rows sorted by group: pairs of one group, and pairs of groups that lie close."""
    starts = np.flatnonzero(np.append(True, groups[1:] != groups[:-1]))
    sizes, places = np.diff(starts, append=len(groups)), np.arange(len(groups))
    own = np.repeat(np.arange(len(starts)), sizes)
    same = places[1:][own[1:] == own[:-1]]
    first = places[own < len(starts) - 1]
    following = own[first] + 1
    return (same - 1, same), (first, starts[following] + first % sizes[following])
