"""How the navigation classifier reaches its answer for one row, as a part of the lattice."""

from dataclasses import replace
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from hassescope.base.bits import Bools, Floats
from hassescope.base.errors import InputError
from hassescope.classification.navigation import Navigator, Path, check_classes, shares_of
from hassescope.discretization import Study
from hassescope.discretization.classes import ClassedRows
from hassescope.lattice import Lattice, concept_of, poset
from hassescope.model.table import Table


class Explanation(NamedTuple):
    paths: list[Path]
    lattice: Lattice
    """The concepts on those paths."""
    nodes: list[list[int]]
    """For each path, its concepts from the top down."""
    masses: Floats
    """Concepts × classes: the rows, or their weights."""
    row: Table
    truth: int | None
    """The row's own class, if it has one."""

    @property
    def shares(self) -> Floats:
        """Each class's share of the vote."""
        return shares_of(np.array([path.votes for path in self.paths]))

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
    check_classes(study.settings)
    whole, own = study.whole, study.source.take(np.array([row]))
    is_own = whole.table.places == row
    truth = int(whole.labels[is_own][0]) if is_own.any() else None
    own = own if truth is None else whole.table.take(is_own)
    known = _others(whole, is_own)
    navigator = Navigator(
        known.table, known.labels, study.cuts, study.settings.target, known.weights
    )
    context, walked = navigator.context, navigator.paths(own, paths)
    intents = [
        [concept_of(context, path.attributes[:n]).intent for n in range(len(path.attributes) + 1)]
        for path in walked
    ]
    lattice = poset(context, {intent for way in intents for intent in way})
    node_of = {concept.intent: node for node, concept in enumerate(lattice)}
    weights = np.ones(len(known)) if known.weights is None else known.weights
    masses = [
        np.bincount(known.labels, weights * context.mask(each), navigator.n_classes)
        for each in node_of
    ]
    nodes = [[node_of[intent] for intent in way] for way in intents]
    return Explanation(walked, lattice, nodes, np.array(masses), own, truth)


def _others(rows: ClassedRows, is_own: Bools) -> ClassedRows:
    """Without the row's whole unit; or else without the row, or one of those that it stands for."""
    counts = np.ones(len(is_own), np.int64) if rows.counts is None else rows.counts
    if rows.units is None:
        counts = counts - is_own
    else:
        counts = counts * ~np.isin(rows.units, rows.units[is_own])
    if not counts.any():
        raise InputError("All rows are of one unit, so there are no others to learn from.")
    return replace(rows, counts=counts).written_out()
