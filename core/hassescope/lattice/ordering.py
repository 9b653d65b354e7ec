"""Concepts with their order: a whole lattice, or the part of one that is worth drawing."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from hassescope.base import limits
from hassescope.base.bits import Bools, Ints, sizes, unpack
from hassescope.base.display import Displayed
from hassescope.base.progress import Progress, silent
from hassescope.lattice.concepts import Concept, Concepts, concept_of
from hassescope.lattice.covers import covers
from hassescope.lattice.enumeration import all_concepts, count_concepts, frequent_concepts
from hassescope.lattice.neighbours import join
from hassescope.model.context import AttributesLike, Context

if TYPE_CHECKING:
    import networkx as nx


@dataclass(frozen=True, eq=False, repr=False)
class Lattice(Concepts, Displayed):
    """Concepts and their Hasse diagram. Unless it is `complete`, it may be only a poset."""

    edges: Ints = field(kw_only=True)
    """The pairs (upper, lower) of positions with none of these concepts between them."""

    @cached_property
    def skips(self) -> Bools:
        """For each edge, whether the whole lattice has concepts between its ends."""
        skips = np.zeros(len(self.edges), np.bool_)
        if self.complete:
            return skips
        context, (uppers, lowers) = self.context, self.edges.T
        # No concept lies nearer below another than its Δ.
        for edge in np.flatnonzero(self.sizes[uppers] - self.sizes[lowers] > self.deltas[uppers]):
            upper, lower = self.edges[edge]
            added = unpack(self.intents[lower] & ~self.intents[upper], context.n_attributes)
            steps = context.extent(self[upper].intent) & context.columns[added]
            skips[edge] = sizes(steps).max() > self.sizes[lower]
        return skips

    def to_networkx(self) -> "nx.DiGraph":
        """Nodes are positions, with `intent` (names), `size` and `delta`. Edges point down."""
        import networkx as nx

        graph = nx.DiGraph()
        graph.add_nodes_from(enumerate(self.to_frame().to_dict("records")))
        graph.add_edges_from(self.edges.tolist())
        return graph


def order(concepts: Concepts, progress: Progress = silent) -> Lattice:
    """Any set of concepts, with the covers within it."""
    return Lattice(
        concepts.context,
        concepts.intents,
        concepts.sizes,
        concepts.deltas,
        concepts.theta,
        concepts.complete,
        edges=covers(concepts.intents, concepts.context.n_attributes, progress),
    )


def build_lattice(
    context: Context, limit: int = limits.CONCEPTS, progress: Progress = silent
) -> Lattice:
    """The whole concept lattice. More than `limit` concepts raise a `LimitError`."""
    return order(all_concepts(context, limit, progress), progress)


def iceberg_lattice(context: Context, min_support: float, progress: Progress = silent) -> Lattice:
    """The top of the lattice: the concepts with at least so many objects, or such a share."""
    return order(frequent_concepts(context, min_support, progress), progress)


def poset(context: Context, intents: Iterable[AttributesLike]) -> Lattice:
    """The concepts that these sets of attributes generate, each once, in their order."""
    return order_part(Concepts.of(context, (concept_of(context, each) for each in intents)))


def around(context: Context, generators: Iterable[AttributesLike], most: int = 60) -> Lattice:
    """The top, the concepts of some rules, and their landmarks until there are `most` in all.

    Landmarks are the concepts of a rule's single attributes, and the joins of two rules. Those
    of earlier rules go first.
    """
    rules = [context.numbers(generator) for generator in generators]
    chosen = [concept_of(context, rule) for rule in rules]
    shown = {concept_of(context, ()), *chosen}
    for landmark in _landmarks(context, rules, chosen):
        if len(shown) >= most:
            break
        shown.add(landmark)
    return order_part(Concepts.of(context, shown))


def _landmarks(
    context: Context, rules: Sequence[Sequence[int]], chosen: Sequence[Concept]
) -> Iterator[Concept]:
    for rank, rule in enumerate(rules):
        yield from (concept_of(context, [attribute]) for attribute in rule)
        yield from (join(context, chosen[rank].intent, other.intent) for other in chosen[:rank])


def order_part(concepts: Concepts, progress: Progress = silent) -> Lattice:
    """The same as `order`, for concepts that may or may not be all."""
    context = concepts.context
    has_bottom = bool((sizes(concepts.intents[-1:]) == context.n_attributes).any())
    complete = has_bottom and count_concepts(context, len(concepts)) is not None
    return order(replace(concepts, complete=complete), progress)
