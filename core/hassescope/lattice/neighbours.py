"""One concept's place in a lattice that is never built: its neighbours, meets and joins."""

from collections.abc import Iterable, Iterator

import numpy as np

from hassescope.bits import Bits, pack, sizes, unpack
from hassescope.context import Context
from hassescope.lattice.concepts import Concept, Concepts, concept_of


def meet(context: Context, first: Iterable[int], second: Iterable[int]) -> Concept:
    """The greatest concept below both: the objects that they share."""
    return concept_of(context, [*first, *second])


def join(context: Context, first: Iterable[int], second: Iterable[int]) -> Concept:
    """The least concept above both: the attributes that they share."""
    return concept_of(context, context.intent(context.extent(first) | context.extent(second)))


def lower_neighbours(context: Context, intent: Iterable[int]) -> Concepts:
    """The concepts directly below: the largest extents that one more attribute leaves."""
    intent = tuple(intent)
    steps = lower_steps(context, context.extent(intent))
    return Concepts.of(context, (concept_of(context, (*intent, step)) for step in steps))


def lower_steps(context: Context, extent: Bits) -> list[int]:
    """For each lower neighbour of an extent, the largest first, an attribute that leads to it."""
    outside = np.flatnonzero(context.losses(extent))
    return [int(outside[row]) for row in _maximal(context.columns[outside] & extent)]


def upper_neighbours(context: Context, intent: Iterable[int]) -> Concepts:
    """The concepts directly above: the largest intents that one more object leaves."""
    extent = context.extent(intent)
    closed = np.array(context.intent(extent), np.int64)
    outside = ~unpack(extent, context.n_objects)
    shared = pack(unpack(context.columns[closed], context.n_objects).T)[outside]
    intents = (closed[unpack(shared[row], len(closed))] for row in _maximal(shared))
    return Concepts.of(context, (concept_of(context, each) for each in intents))


def _maximal(sets: Bits) -> Iterator[int]:
    """The rows that are in no larger one, the largest first; of equal rows, the first."""
    rows = np.argsort(-sizes(sets), kind="stable")
    while len(rows):
        yield int(rows[0])
        rows = rows[(sets[rows] & ~sets[rows[0]]).any(axis=1)]
