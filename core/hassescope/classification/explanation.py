"""How the navigation classifier reaches its answer for one row, as a part of the lattice."""

from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from hassescope.base.bits import Floats, Ints
from hassescope.classification.navigation import Navigator, Path, vote
from hassescope.discretization import Study
from hassescope.lattice import Lattice, concept_of, poset


class Explanation(NamedTuple):
    paths: list[Path]
    lattice: Lattice
    """The concepts on those paths."""
    nodes: list[list[int]]
    """For each path, its concepts from the top down."""
    counts: Ints
    """Concepts × classes."""
    truth: int | None
    """The row's own class, if it has one."""

    @property
    def shares(self) -> Floats:
        """Each class's share of the vote."""
        return vote(np.array([path.counts for path in self.paths]))

    def trail(self, path: int) -> list[int]:
        """A path along the diagram's edges: a step may pass concepts of other paths."""
        import networkx as nx

        graph, nodes = self.lattice.to_networkx(), self.nodes[path]
        legs = [nx.shortest_path(graph, upper, lower)[1:] for upper, lower in pairwise(nodes)]
        return [nodes[0], *chain.from_iterable(legs)]

    def step_names(self) -> dict[int, list[str]]:
        """For each concept, the steps that lead into it."""
        names: dict[int, list[str]] = {node: [] for node in range(len(self.lattice))}
        for path, nodes in zip(self.paths, self.nodes, strict=True):
            steps = self.lattice.context.names(path.attributes)
            for node, name in zip(nodes[1:], steps, strict=True):
                names[node] += [] if name in names[node] else [name]
        return names


def explain_row(study: Study, row: int, paths: int) -> Explanation:
    """The paths of the row at this position in the source, through the lattice of the others."""
    others = study.table.places != row
    labels = study.classes.labels[others]
    navigator = Navigator(study.table.take(others), labels, study.cuts, study.settings.target)
    is_own = study.whole.places == row
    truth = int(study.whole_labels[is_own][0]) if is_own.any() else None
    own = study.source.take(np.array([row])) if truth is None else study.whole.take(is_own)
    context, walked = navigator.context, navigator.paths(own, paths)
    intents = [
        [concept_of(context, path.attributes[:n]).intent for n in range(len(path.attributes) + 1)]
        for path in walked
    ]
    lattice = poset(context, {intent for way in intents for intent in way})
    node_of = {concept.intent: node for node, concept in enumerate(lattice)}
    counts = [
        np.bincount(labels[context.mask(each)], None, navigator.n_classes) for each in node_of
    ]
    nodes = [[node_of[intent] for intent in way] for way in intents]
    return Explanation(walked, lattice, nodes, np.array(counts), truth)
