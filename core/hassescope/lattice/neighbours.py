"""One concept's place in a lattice that is never built: its neighbours, meets and joins."""

from collections.abc import Iterator

import numpy as np

from hassescope.base.bits import Bits, Ints, pack, popcount, sizes, unpack
from hassescope.base.compiling import kernel
from hassescope.lattice.concepts import Concept, Concepts, concept_of
from hassescope.model.context import AttributesLike, Context, NamedIntent


def meet(context: Context, first: AttributesLike, second: AttributesLike) -> Concept:
    """The greatest concept below both: the objects that they share."""
    return concept_of(context, context.numbers(first) + context.numbers(second))


def join(context: Context, first: AttributesLike, second: AttributesLike) -> Concept:
    """The least concept above both: the attributes that they share."""
    return concept_of(context, context.intent(context.mask(first) | context.mask(second)))


def lower_neighbours(context: Context, intent: AttributesLike) -> Concepts:
    """The concepts directly below: the largest extents that one more attribute leaves."""
    below = []
    for step, supports in _steps_down(context, context.extent(context.numbers(intent))):
        size = int(supports[step])
        delta = size - int(supports[supports < size].max(initial=0))
        closed = NamedIntent(np.flatnonzero(supports == size).tolist(), context)
        below.append(Concept(closed, size, delta))
    return Concepts.of(context, below)


def lower_steps(context: Context, extent: Bits) -> list[int]:
    """For each lower neighbour of an extent, the largest first, an attribute that leads to it."""
    return [step for step, _ in _steps_down(context, extent)]


def _steps_down(context: Context, extent: Bits) -> Iterator[tuple[int, Ints]]:
    """The same steps, each with how many of that neighbour's objects have each attribute."""
    filled = np.flatnonzero(extent)
    parts = context.columns.take(filled, axis=1) & extent[filled]
    supports = sizes(parts)
    waiting = supports < sizes(extent)
    for step in np.argsort(-supports, kind="stable").tolist():
        if waiting[step]:
            shared = np.empty_like(supports)
            _count_shared(parts, step, shared)
            waiting &= shared < supports
            yield step, shared


@kernel
def _count_shared(sets: Bits, chosen: int, shared: Ints) -> None:
    for row in range(len(sets)):
        count = 0
        for word in range(sets.shape[1]):
            count += popcount(sets[row, word] & sets[chosen, word])
        shared[row] = count


def upper_neighbours(context: Context, intent: AttributesLike) -> Concepts:
    """The concepts directly above: the largest intents that one more object leaves."""
    extent = context.extent(context.numbers(intent))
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
