"""A context clarified and reduced step by step, with a lattice that keeps its shape."""

from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np

from hassescope.base.bits import Bools, Ints, pack, unpack
from hassescope.base.formatting import with_commas
from hassescope.drawing.labels import object_names
from hassescope.lattice import Lattice, concept_of, irreducible_concepts, irreducibles
from hassescope.lattice.concepts import equal_sets
from hassescope.lessons.workings import Line
from hassescope.model.context import Context

Stage = Literal["whole", "clarified", "reduced"]

_MOST_REASONS = 3


class Kept(NamedTuple):
    """The positions of the rows and the columns that a stage has."""

    objects: Ints
    attributes: Ints


def stages(context: Context) -> dict[Stage, Kept]:
    sides = (pack(context.cells), context.columns)
    return {
        "whole": Kept(np.arange(context.n_objects), np.arange(context.n_attributes)),
        "clarified": Kept(*(equal_sets(side).firsts for side in sides)),
        "reduced": Kept(*map(np.flatnonzero, irreducibles(context))),
    }


def relabelled(lattice: Lattice, kept: Kept) -> Lattice:
    """The same concepts in the same order, as the smaller context has them."""
    smaller = lattice.context.select(*kept)
    flags = unpack(lattice.intents, lattice.context.n_attributes)[:, kept.attributes]
    concepts = [concept_of(smaller, np.flatnonzero(row).tolist()) for row in flags]
    return replace(
        lattice,
        context=smaller,
        intents=pack(flags),
        sizes=np.array([concept.size for concept in concepts]),
        deltas=np.array([concept.delta for concept in concepts]),
    )


def irreducible_marks(lattice: Lattice) -> dict[int, str]:
    """`j` for a node with one lower neighbour, and `m` for one with one upper neighbour."""
    found = irreducible_concepts(lattice)
    marks = (
        "j" * join + "m" * meet
        for join, meet in zip(found.join.tolist(), found.meet.tolist(), strict=True)
    )
    return {node: mark for node, mark in enumerate(marks) if mark}


def reasons(context: Context, stage: Stage) -> list[Line]:
    """What the next step removes from a context that is at this stage, and why."""
    if stage == "reduced":
        return [Line("Reduced", "Without any further row or column, the lattice would shrink.")]
    objects = [str(name) for name in object_names(context)]
    attributes = context.attribute_names
    sides = (("Rows", context.cells, objects), ("Columns", context.cells.T, attributes))
    explain = _repeats if stage == "whole" else _intersections
    return [Line(side, _abridged(explain(rows, names))) for side, rows, names in sides]


def _repeats(rows: Bools, names: list[str]) -> list[str]:
    firsts, of_each = equal_sets(pack(rows))
    groups = (np.flatnonzero(of_each == group) for group in range(len(firsts)))
    return [
        f"‘{names[first]}’ stands for {with_commas(names[each] for each in others)} too."
        for first, *others in groups
        if others
    ]


def _intersections(rows: Bools, names: list[str]) -> list[str]:
    """For each row that is the intersection of others, the fewest-crossed of those that suffice."""
    sentences = []
    for number, row in enumerate(rows):
        larger = np.flatnonzero((rows >= row).all(axis=1) & (rows != row).any(axis=1))
        shared, needed = np.ones_like(row), []
        for other in larger[np.argsort(rows[larger].sum(axis=1), kind="stable")]:
            if (shared & ~rows[other]).any():
                shared &= rows[other]
                needed.append(f"‘{names[other]}’")
        if (shared == row).all():
            what = (
                f"just the crosses that {' and '.join(needed)} share" if needed else "every cross"
            )
            sentences.append(f"‘{names[number]}’ has {what}.")
    return sentences


def _abridged(sentences: list[str]) -> str:
    more = len(sentences) - _MOST_REASONS
    return " ".join(sentences[:_MOST_REASONS]) + f" And {more} more." * (more > 0) or "None goes."
