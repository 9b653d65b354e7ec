"""What is written at each concept.

With reduced labels, a concept shows only the attributes that its parents lack, and only the
objects that its children lack.
"""

from collections.abc import Iterable, Sequence
from typing import Literal

import numpy as np

from hassescope.bits import Bits, Bools, sizes, unpack
from hassescope.context import Context
from hassescope.drawing.text import lines_of, paragraph, printable
from hassescope.lattice import Concept, Lattice

Labelling = Literal["reduced", "full", "counts"]

_MOST_NAMES: dict[Labelling, int] = {"reduced": 6, "full": 20, "counts": 6}
"""In one label. Further attributes are counted, and objects are counted instead of listed."""
_MOST_IN_TOOLTIP = 24


def attribute_labels(lattice: Lattice, labelling: Labelling) -> list[list[str]]:
    """The lines above each concept."""
    context, most = lattice.context, _MOST_NAMES[labelling]
    if labelling == "full":
        intents = (tightest(context, concept.intent) for concept in lattice)
        return [paragraph(_abridged(context.names(intent), most)) for intent in intents]
    labels: list[list[str]] = [[] for _ in range(len(lattice))]
    own = own_attributes(lattice)
    for node in np.flatnonzero(own.any(axis=1)).tolist():
        added = tightest(context, unpack(own[node], context.n_attributes).nonzero()[0].tolist())
        if lattice.complete:
            names = _abridged(context.names(added), most)
        else:
            names = _telling(context, lattice[node], added)
        labels[node] = [line for name in names for line in lines_of(name)]
    return labels


def object_labels(lattice: Lattice, labelling: Labelling) -> list[list[str]]:
    """The lines below each concept. Only in a whole lattice has each object one lowest concept."""
    context = lattice.context
    if labelling == "counts":
        return [[f"{size:,}"] for size in lattice.sizes.tolist()]
    if labelling == "full":
        shown: Iterable[Bits] = (context.extent(concept.intent) for concept in lattice)
    elif lattice.complete:
        shown = (own_objects(lattice, node) for node in range(len(lattice)))
    else:
        return [[] for _ in range(len(lattice))]
    return [paragraph(_objects(context, each, _MOST_NAMES[labelling])) for each in shown]


def tooltip(context: Context, concept: Concept) -> str:
    """A concept in full: its objects, Δ and its attributes."""
    objects = counted(concept.size, noun(context))
    if 0 < concept.size <= _MOST_IN_TOOLTIP and noun(context) == "object":
        names = _objects(context, context.extent(concept.intent), _MOST_IN_TOOLTIP)
        objects += f": {', '.join(names)}"
    attributes = _abridged(context.names(tightest(context, concept.intent)), _MOST_IN_TOOLTIP)
    lines = [", ".join(attributes) or "no attribute", objects, f"Δ {concept.delta:,}"]
    return "\n".join(map(printable, lines))


def own_attributes(lattice: Lattice) -> Bits:
    """For each concept, the attributes that none of its parents has."""
    inherited = np.zeros_like(lattice.intents)
    np.bitwise_or.at(inherited, lattice.edges[:, 1], lattice.intents[lattice.edges[:, 0]])
    return lattice.intents & ~inherited


def own_objects(lattice: Lattice, node: int) -> Bits:
    """The objects that have the concept's attributes and no other."""
    context = lattice.context
    intent: Bools = unpack(lattice.intents[node], context.n_attributes)
    extent = context.extent(intent.nonzero()[0])
    return np.asarray(extent & ~np.bitwise_or.reduce(context.columns[~intent]))


def tightest(context: Context, attributes: Iterable[int]) -> list[int]:
    """The attributes without `x ≤ 5` where there is `x ≤ 3`. Cuts rise in a context."""
    kept: dict[object, int] = {}
    for attribute in sorted(attributes):
        first, *others = context.attributes[attribute].conditions
        if others or first.op not in ("<=", ">"):
            kept[attribute] = attribute
        elif first.op == ">" or (first.column, first.op) not in kept:
            kept[first.column, first.op] = attribute
    return sorted(kept.values())


def noun(context: Context) -> str:
    """What users call the objects: those of a table are numbered rows."""
    return "row" if context.objects.dtype.kind in "iu" else "object"


def counted(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'' if count == 1 else 's'}"


def _telling(context: Context, concept: Concept, added: Sequence[int]) -> list[str]:
    """Of many added attributes, a few that lead from the parents to the concept.

    A closed description of real rows is long, and most of it follows from the rest.
    """
    if len(added) <= 2 and noun(context) == "object":
        return context.names(added)
    columns = context.columns[list(added)]
    inherited = set(tightest(context, concept.intent)).difference(added)
    extent, needed = context.extent(inherited), []
    while sizes(extent) > concept.size:
        best = int(sizes(columns & extent).argmin())
        needed.append(added[best])
        extent &= columns[best]
    return _abridged(context.names(needed), 4)


def _objects(context: Context, objects: Bits, most: int) -> list[str]:
    count = int(sizes(objects))
    if count > most or (count and noun(context) == "row"):
        return [counted(count, noun(context))]
    return (
        [str(name) for name in context.objects[unpack(objects, context.n_objects)]] if count else []
    )


def _abridged(names: Sequence[str], most: int) -> list[str]:
    return (
        list(names)
        if len(names) <= most
        else [*names[: most - 1], f"+{len(names) - most + 1} more"]
    )
