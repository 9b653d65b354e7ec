"""The tags or words of a column that a rule may name."""

import re

import numpy as np

from hassescope.base.bits import Bools, Floats, Ints
from hassescope.model.conditions import Condition, Op
from hassescope.model.parts import Part, index_of
from hassescope.model.table import Table
from hassescope.model.target import Target

FEWEST_ROWS, FEWEST_TEXTS = 20, 10
"""A rarer word could quote one person."""
_FEWEST_NAMES = 3
"""Of a column of categories, such as job titles, a word must join this many."""
_FIRST, _LATER = 15, 40
_TELLING_Z = 2.0
_WORTH_LACKING = 0.1
"""That a row lacks a rarer part says next to nothing about it."""
OPS: dict[Part, tuple[Op, Op]] = {
    "word": ("has word", "lacks word"),
    "tag": ("has tag", "lacks tag"),
}


class Parts:
    def __init__(self, table: Table, name: str, part: Part, scored: Target) -> None:
        cells = table.frame[name]
        self.name, self.part, self._index = name, part, index_of(cells.cat.categories, part)
        self._codes, self._count = cells.cat.codes.to_numpy(np.int64) + 1, len(cells.cat.categories)
        self._masses = scored.row_masses
        self._sizes = self._sums(self._by_cell(self._masses))
        rows = self._by_cell(scored.counts)
        self._is_common = self._sums(rows) >= (FEWEST_ROWS if part == "word" else FEWEST_TEXTS / 2)
        is_text = table.columns[name].kind == "text"
        self.is_only_parts = is_text or part == "tag"
        """Whether its whole cells make no conditions."""
        if part == "word":
            self._is_common &= self._sums(rows > 0) >= (FEWEST_TEXTS if is_text else _FEWEST_NAMES)
            # A single letter is mostly what an apostrophe has left.
            self._is_common &= [not re.fullmatch("[a-z]", each) for each in self._index.names]
        self.topic, self.tried = f"{name} ({part})", 2.0 * self._is_common.sum()

    def pick(self, deviations: Floats, is_first: bool) -> list[Condition]:
        is_filled = self._codes > 0
        masses = self._masses * is_filled
        deviations = deviations - np.average(deviations, weights=masses)
        excess = self._sums(self._by_cell(masses * deviations)) * self._is_common
        excess[(excess < 0) & (self._sizes < _WORTH_LACKING * masses.sum())] = 0
        spread = np.average(deviations**2, weights=masses) * self._sizes
        z = excess / np.sqrt(np.maximum(spread * (1 - self._sizes / masses.sum()), 1e-300))
        most = _FIRST if is_first else _LATER
        orders = (np.argsort(-np.abs(each).round(9), kind="stable")[:most] for each in (z, excess))
        having, lacking = OPS[self.part]
        # A tag may matter only beside another column, and there are few.
        return [
            Condition(self.name, having if z[n] > 0 else lacking, self._index.names[n])
            for n in sorted(np.union1d(*orders), key=lambda n: -z[n])
            if abs(z[n]) > _TELLING_Z * (self.part == "word")
        ]

    def _by_cell(self, amounts: Floats | Ints | None) -> Floats:
        return np.bincount(self._codes, amounts, self._count + 1)[1:].astype(float)

    def _sums(self, by_cell: Floats | Bools) -> Floats:
        index = self._index
        return np.bincount(index.parts, by_cell[index.owners], len(index.names)).astype(float)
