"""What a lattice does not need of its context: clarifying, reducing, and the arrow relations.

Ganter and Wille, "Formal Concept Analysis" (1999), section 1.2. The AOC poset is the part of the
lattice that the objects and the attributes themselves generate.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from hassescope.base import limits
from hassescope.base.bits import Bits, Bools, Ints, pack
from hassescope.base.progress import Progress, silent
from hassescope.lattice.concepts import Concepts, EqualSets, equal_sets, pack_intents, set_keys
from hassescope.lattice.counting import shared_counts
from hassescope.lattice.ordering import Lattice, order_part
from hassescope.model.context import Context


class Arrows(NamedTuple):
    """The arrow relations, one row an object. They stand only in cells without a cross."""

    context: Context
    down: Bools
    """g ↙ m: every object that has strictly more attributes than g has m."""
    up: Bools
    """g ↗ m: g has every attribute that strictly more objects have than m."""

    def __repr__(self) -> str:
        return repr(self.to_frame())

    def to_frame(self) -> pd.DataFrame:
        """The cross table, with ↕ where both arrows stand."""
        crosses = self.context.to_frame()
        signs = np.array(["", "↙", "↗", "↕", "×"], object)
        cells = signs[self.down + 2 * self.up + 4 * self.context.cells]
        return pd.DataFrame(cells, crosses.index, crosses.columns)


class Irreducibles(NamedTuple):
    """The objects and attributes that the lattice needs. Of equal ones, the first."""

    objects: Bools
    attributes: Bools


class IrreducibleConcepts(NamedTuple):
    join: Bools
    """The concepts with exactly one lower neighbour: those of the irreducible objects."""
    meet: Bools
    """The concepts with exactly one upper neighbour: those of the irreducible attributes."""


def clarify(context: Context) -> Context:
    """The context with only the first of equal rows, and of equal columns."""
    return context.select(
        equal_sets(pack(context.cells)).firsts, equal_sets(context.columns).firsts
    )


def reduce(context: Context, progress: Progress = silent) -> Context:
    """The smallest part of the context that has the same lattice."""
    return context.select(*irreducibles(context, progress))


def arrows(context: Context, progress: Progress = silent) -> Arrows:
    rows, columns, down, up = _clarified_arrows(context, progress)
    cells = np.ix_(rows.of_each, columns.of_each)
    return Arrows(context, down[cells], up[cells])


def irreducibles(context: Context, progress: Progress = silent) -> Irreducibles:
    """An object is irreducible if its row has a ↙, and an attribute if its column has a ↗."""
    rows, columns, down, up = _clarified_arrows(context, progress)
    objects = np.zeros(context.n_objects, np.bool_)
    attributes = np.zeros(context.n_attributes, np.bool_)
    objects[rows.firsts], attributes[columns.firsts] = down.any(axis=1), up.any(axis=0)
    return Irreducibles(objects, attributes)


def irreducible_concepts(concepts: Concepts, progress: Progress = silent) -> IrreducibleConcepts:
    """Which of these concepts are irreducible in the whole lattice."""
    context = concepts.context
    objects, attributes = irreducibles(context, progress)
    of_objects = pack(context.cells[objects])
    of_attributes = _attribute_concepts(context, np.flatnonzero(attributes), progress).intents
    keys = set_keys(concepts.intents)
    return IrreducibleConcepts(
        np.isin(keys, set_keys(of_objects)), np.isin(keys, set_keys(of_attributes))
    )


def aoc_poset(context: Context, progress: Progress = silent) -> Lattice:
    """The concepts that introduce an object or an attribute, in their order."""
    rows = pack(context.cells)
    rows = rows[_distinct_rows(rows).firsts]
    of_attributes = _attribute_concepts(context, np.arange(context.n_attributes), progress)
    intents = np.concatenate([of_attributes.intents, rows])
    return order_part(_generated(context, intents[equal_sets(intents).firsts], progress), progress)


def _attribute_concepts(context: Context, attributes: Ints, progress: Progress) -> Concepts:
    singles = pack_intents(context, attributes[:, None].tolist())
    return _generated(context, singles, progress)


def _generated(context: Context, sets: Bits, progress: Progress) -> Concepts:
    """The concept of each set of attributes."""
    blocks = []
    for sizes, counts in shared_counts(context, sets, "Finding concepts", progress):
        shared = counts == sizes[:, None]
        blocks.append((pack(shared), sizes, sizes - counts.max(axis=1, where=~shared, initial=0)))
    intents, sizes, deltas = map(np.concatenate, zip(*blocks, strict=True))
    falling = np.argsort(-sizes, kind="stable")
    return Concepts(context, intents[falling], sizes[falling], deltas[falling])


def _clarified_arrows(
    context: Context, progress: Progress
) -> tuple[EqualSets, EqualSets, Bools, Bools]:
    rows, columns = _distinct_rows(pack(context.cells)), equal_sets(context.columns)
    clarified = context.select(rows.firsts, columns.firsts)
    down, up = _down_arrows(clarified, progress), _down_arrows(clarified.transposed(), progress).T
    return rows, columns, down, up


def _down_arrows(clarified: Context, progress: Progress) -> Bools:
    """Without equal rows, g ↙ m says that g alone lacks m among the objects with g's attributes."""
    blocks = shared_counts(clarified, pack(clarified.cells), "Finding the arrows", progress)
    return np.concatenate([counts == sizes[:, None] - 1 for sizes, counts in blocks])


def _distinct_rows(rows: Bits) -> EqualSets:
    groups = equal_sets(rows)
    limits.check(
        len(groups.firsts), limits.DISTINCT_ROWS, "distinct rows", "Leave out some columns."
    )
    return groups
