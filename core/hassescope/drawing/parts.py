"""The parts of a large lattice that are worth drawing, and how concepts are found in it."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hassescope.base import limits
from hassescope.base.bits import Ints, pack
from hassescope.base.progress import Progress, silent
from hassescope.drawing.concept_summary import neighbours, rule_phrases, step_phrases
from hassescope.drawing.labels import Names, abridged, noun, object_names
from hassescope.lattice import (
    Concepts,
    Intent,
    Lattice,
    aoc_poset,
    concept_of,
    count_concepts,
    iceberg_lattice,
    order,
    poset,
)
from hassescope.lattice.concepts import pack_intent
from hassescope.model.context import Context

READABLE = 28
"""About as many concepts with long labels as can be read at a glance."""
MOST_OFFERED = 5_000
"""The attributes, and the objects, that `findable` lists."""

_MOST_ABOVE, _MOST_BELOW = 7, 9
_COUNTING_WORK = 200_000_000
"""The words that may be read in order to count a lattice for a caption."""


class Neighbourhood(NamedTuple):
    lattice: Lattice
    names: Names
    caption: str


def coverage(lattice: Lattice) -> str:
    """How much of the whole lattice this is."""
    if lattice.complete:
        return f"All {len(lattice):,} concepts" if len(lattice) > 1 else "The only concept"
    total = size_in_words(lattice.context, len(lattice))
    return f"{len(lattice):,} of {total} concept{'s' * (total != '1')}"


def size_in_words(context: Context, known: int = 0) -> str:
    """The number of concepts, as far as they can be counted in a moment, and at least `known`."""
    affordable = _COUNTING_WORK / max(1, context.columns.size)
    limit = max(10 ** int(np.clip(np.log10(affordable), 2, 5)), known)
    total = count_concepts(context, limit)
    return f"more than {limit:,}" if total is None else f"{total:,}"


def neighbourhood(
    context: Context, intent: Intent, came_from: Intent | None = None
) -> Neighbourhood:
    """A concept between its largest upper and lower neighbours, each named by the step to it."""
    above, below = neighbours(context, intent)
    shown = [*above[:_MOST_ABOVE], *below[:_MOST_BELOW]]
    words: dict[Intent, list[str]] = {
        concept_of(context, link.attributes).intent: abridged(link.phrases, 3) for link in shown
    }
    if came_from is None:
        words[intent] = abridged(rule_phrases(context, intent), 4)
    else:
        first, *others = step_phrases(context, came_from, intent)
        words[intent] = abridged([f"now {first}", *others], 4)
    lattice = poset(context, words)
    names = {node: words[concept.intent] for node, concept in enumerate(lattice)}
    shares = (
        f"{most} of {len(links)}" if len(links) > most else str(len(links))
        for links, most in ((above, _MOST_ABOVE), (below, _MOST_BELOW))
    )
    return Neighbourhood(lattice, names, "one, with {} above and {} below".format(*shares))


def nearest(context: Context, intent: Intent, count: int = 2) -> list[tuple[int, ...]]:
    """Generators of the largest few neighbours on either side: what expanding a concept adds."""
    return [link.attributes for links in neighbours(context, intent) for link in links[:count]]


def thresholds(figures: Ints) -> dict[int, int]:
    """For each of the concepts' figures, such as their Δ, rising, how many reach it."""
    values, counts = np.unique(figures, return_counts=True)
    return dict(zip(values.tolist(), counts[::-1].cumsum()[::-1].tolist(), strict=True))


def largest_sizes(context: Context, most: int, progress: Progress = silent) -> Ints:
    """The sizes of the concepts in the deepest iceberg lattice that has at most so many."""

    def fits(support: int) -> bool:
        return count_concepts(context, most, progress, support) is not None

    support = bisect_left(range(context.n_objects), True, lo=1, key=fits)
    return iceberg_lattice(context, support, progress).sizes


def named_part(context: Context, most: int, progress: Progress = silent) -> Lattice:
    """The AOC poset, unless it has more than `most` concepts."""
    advice = "The AOC poset has a concept for each, which is too many to draw."
    limits.check(len(np.unique(pack(context.cells), axis=0)), most, "different rows", advice)
    limits.check(context.n_attributes, most, "attributes", advice)
    return aoc_poset(context, progress)


def stable_part(concepts: Concepts, theta: int) -> Lattice:
    """Those of the concepts with Δ ≥ θ, in their order."""
    kept = concepts.deltas >= theta
    arrays = {name: getattr(concepts, name)[kept] for name in ("intents", "sizes", "deltas")}
    return order(
        replace(concepts, **arrays, theta=theta, complete=concepts.complete and bool(kept.all()))
    )


def including(lattice: Lattice, intents: Sequence[Intent]) -> Lattice:
    """The lattice itself if it has these concepts, or else it with them."""
    if all(lattice.find(intent) is not None for intent in intents):
        return lattice
    return poset(lattice.context, [*intents, *(concept.intent for concept in lattice)])


def nodes_below(lattice: Lattice, intent: Intent) -> list[int]:
    """The nodes that have all these attributes."""
    wanted = pack_intent(lattice.context, intent)
    return np.flatnonzero((lattice.intents & wanted == wanted).all(axis=1)).tolist()


def findable(context: Context) -> list[str]:
    """The names to offer to `find_concept`: of very many attributes the first, and of very many
    objects none, since a long list slows every click."""
    attributes = context.names(range(min(context.n_attributes, MOST_OFFERED)))
    names = object_names(context) if context.n_objects <= MOST_OFFERED else ()
    objects = [f"{noun(context)} {name}" for name in names]
    return list(dict.fromkeys(attributes + objects))


def find_concept(context: Context, name: str) -> Intent | None:
    """The highest concept with the attribute of this name, or else the lowest with the object.

    Part of a name stands for the first that holds it.
    """
    attributes = context.attribute_names
    if name in attributes:
        return concept_of(context, [attributes.index(name)]).intent
    wanted = name.removeprefix(f"{noun(context)} ")
    named = np.asarray(object_names(context).astype(str) == wanted)
    if named.any():
        return context.intent(pack(named))
    holding = (each for each in findable(context) if name.casefold() in each.casefold())
    return next((find_concept(context, each) for each in holding), None)
