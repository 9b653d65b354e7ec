"""What is written at each concept.

With reduced labels, a concept shows only the attributes that its parents lack, and only the
objects that its children lack.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Literal

import numpy as np
import pandas as pd

from hassescope.base.bits import Bits, Ints, sizes, unpack
from hassescope.base.formatting import counted
from hassescope.drawing.text import lines_of, paragraph, printable
from hassescope.lattice import Concept, Intent, Lattice
from hassescope.model.conditions import Condition
from hassescope.model.context import Context

Labelling = Literal["reduced", "full", "counts"]
Names = Mapping[int, Sequence[str]]
"""For some nodes, the names to write beside them."""
Figures = Sequence[str]
"""For each node, a line to write below it, in place of its objects."""

_MOST_NAMES: dict[Labelling, int] = {"reduced": 6, "full": 20, "counts": 6}
"""In one label. Further attributes are counted, and objects are counted instead of listed."""
_MOST_IN_TOOLTIP = 24


def attribute_labels(
    lattice: Lattice, labelling: Labelling, names: Names | None = None
) -> list[list[str]]:
    """The lines that describe each concept. `names` take the place of reduced labels."""
    context = lattice.context
    if labelling == "full":
        intents = (context.names(tightest(context, concept.intent)) for concept in lattice)
        return [paragraph(abridged(intent, _MOST_NAMES["full"])) for intent in intents]
    names = names or reduced_names(lattice)
    return [
        [line for name in names.get(node, ()) for line in lines_of(name)]
        for node in range(len(lattice))
    ]


def attribute_sides(lattice: Lattice, figures: Figures = ()) -> Ints:
    """−1 where those lines stand above a concept, and 1 where they hang below a loose end."""
    is_leaf = np.bincount(lattice.edges[:, 0], minlength=len(lattice)) == 0
    return np.where(is_leaf & (not (lattice.complete or figures)), 1, -1)


def object_labels(
    lattice: Lattice, labelling: Labelling, counts: Ints | None = None
) -> list[list[str]]:
    """The lines below each concept. Only in a whole lattice has each object one lowest concept."""
    context = lattice.context
    if labelling == "counts":
        return [[f"{size:,}"] for size in counted_sizes(lattice, counts).tolist()]
    if labelling == "full":
        shown: Iterable[Bits] = (context.extent(concept.intent) for concept in lattice)
    elif lattice.complete:
        shown = (own_objects(context, concept.intent) for concept in lattice)
    else:
        return [[] for _ in range(len(lattice))]
    return [paragraph(_objects(context, each, _MOST_NAMES[labelling], counts)) for each in shown]


def tooltip(
    context: Context,
    concept: Concept,
    size: int | None = None,
    allows: Callable[[Condition], bool] | None = None,
) -> str:
    """A concept in full: its objects, Δ and its attributes. `size` is that of `size_of`.

    With `allows`, it names only the conditions that pass, and no objects.
    """
    objects = counted(concept.size if size is None else size, noun(context))
    intent = [*concept.intent]
    if allows:
        intent = [each for each in intent if all(map(allows, context.attributes[each].conditions))]
    elif 0 < concept.size <= _MOST_IN_TOOLTIP and noun(context) == "object":
        names = _objects(context, context.extent(concept.intent), _MOST_IN_TOOLTIP)
        objects += f": {', '.join(names)}"
    attributes = abridged(context.names(tightest(context, intent)), _MOST_IN_TOOLTIP)
    lines = [", ".join(attributes) or "no attribute", objects, f"Δ {concept.delta:,}"]
    return "\n".join(map(printable, lines))


def size_of(objects: Bits, counts: Ints | None) -> int:
    """How many these objects are. In a table of counts, each stands for so many rows."""
    return int(sizes(objects) if counts is None else counts[unpack(objects, len(counts))].sum())


def counted_sizes(lattice: Lattice, counts: Ints | None) -> Ints:
    if counts is None:
        return lattice.sizes
    return np.array([size_of(lattice.context.extent(each.intent), counts) for each in lattice])


def own_attributes(lattice: Lattice) -> Bits:
    """For each concept, the attributes that none of its parents has."""
    inherited = np.zeros_like(lattice.intents)
    np.bitwise_or.at(inherited, lattice.edges[:, 1], lattice.intents[lattice.edges[:, 0]])
    return lattice.intents & ~inherited


def own_objects(context: Context, intent: Intent) -> Bits:
    """The objects that have these attributes and no other."""
    others = np.delete(context.columns, list(intent), axis=0)
    return np.asarray(context.extent(intent) & ~np.bitwise_or.reduce(others))


def tightest(context: Context, attributes: Iterable[int]) -> list[int]:
    """The attributes without `x ≤ 5` where there is `x ≤ 3`, which has fewer objects."""
    kept: dict[object, int] = {}
    supports = context.supports
    for attribute in sorted(attributes):
        first, *others = context.attributes[attribute].conditions
        is_bound = not others and first.op in ("<=", ">")
        side = (first.column, first.op) if is_bound else attribute
        rival = kept.setdefault(side, attribute)
        # Of bounds with the same objects, the later one is taken to be the higher.
        if supports[attribute] < supports[rival] + (first.op == ">"):
            kept[side] = attribute
    return sorted(kept.values())


def object_names(context: Context) -> "pd.Index[Any]":
    """People count rows from 1."""
    names: pd.Index[Any] = context.objects
    return names + 1 if noun(context) == "row" else names


def noun(context: Context) -> str:
    """What users call the objects: those of a table are numbered rows."""
    return "row" if context.objects.dtype.kind in "iu" else "object"


def telling(context: Context, given: Iterable[int], added: Sequence[int], size: int) -> list[str]:
    """Of the added attributes, a few that narrow the given ones down to `size` objects.

    A closed description of real rows is long, and most of it follows from the rest.
    """
    extent, columns = context.extent(given), context.columns[list(added)]
    needed: list[int] = []
    while sizes(extent) > size and len(needed) < len(added):
        best = int(sizes(columns & extent).argmin())
        needed.append(added[best])
        extent &= columns[best]
    return context.names(needed)


def reduced_names(lattice: Lattice) -> Names:
    """What each concept adds to its parents; nothing, if it only has the rows that they share."""
    context, own, names = lattice.context, own_attributes(lattice), {}
    for node in np.flatnonzero(own.any(axis=1)).tolist():
        concept = lattice[node]
        added = unpack(own[node], context.n_attributes).nonzero()[0].tolist()
        inherited, added = set(concept.intent).difference(added), tightest(context, added)
        if lattice.complete or (len(added) <= 3 and noun(context) == "object"):
            names[node] = abridged(context.names(added), _MOST_NAMES["reduced"])
        else:
            names[node] = abridged(telling(context, inherited, added, concept.size), 4)
    if not lattice.complete and lattice.sizes[0] == context.n_objects and not names.get(0):
        names[0] = [f"all {noun(context)}s"]
    return names


def _objects(context: Context, objects: Bits, most: int, counts: Ints | None = None) -> list[str]:
    count = size_of(objects, counts)
    if count > most or (count and noun(context) == "row"):
        return [counted(count, noun(context))]
    return (
        [str(name) for name in context.objects[unpack(objects, context.n_objects)]] if count else []
    )


def abridged(names: Sequence[str], most: int) -> list[str]:
    return (
        list(names)
        if len(names) <= most
        else [*names[: most - 1], f"+{len(names) - most + 1} more"]
    )
