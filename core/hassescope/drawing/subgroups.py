"""The diagram of a discovery: its best subgroups, numbered, below more general concepts."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from hassescope.base.bits import unpack
from hassescope.discovery.problem import Problem
from hassescope.discovery.result import Discovery
from hassescope.drawing.diagram import Diagram, Shading, draw, fingerprint
from hassescope.drawing.layouts import Point
from hassescope.lattice import Intent, Lattice, around, concept_of, poset
from hassescope.model.settings import Settings
from hassescope.search import Scorer, Subgroup

_MOST_SUBGROUPS = 10
_MOST_CONCEPTS = 24


def draw_subgroups(
    discovery: Discovery, positions: Mapping[str, Sequence[Point]] | None = None
) -> Diagram:
    """`positions` holds the nodes of diagrams that have been dragged, by their fingerprints."""
    lattice = subgroup_lattice(discovery)
    return draw(
        lattice,
        (positions or {}).get(fingerprint(lattice)),
        shading=target_shadings(lattice, discovery.problem, discovery.settings)[0],
        marks=ranks(lattice, discovery.subgroups),
        counts=discovery.problem.target.counts,
    )


def subgroup_lattice(discovery: Discovery, added: Iterable[Intent] = ()) -> Lattice:
    """The first subgroups with some of their conditions and joins, and the added concepts."""
    context = discovery.problem.context
    generators = [each.generator for each in discovery.subgroups[:_MOST_SUBGROUPS]]
    used = set().union(*generators)
    # Two thresholds on a column meet in looser ones that no rule names. Such joins say nothing.
    named = (
        each.intent
        for each in around(context, generators, _MOST_CONCEPTS)
        if concept_of(context, used.intersection(each.intent)).size == each.size
    )
    return poset(context, [*named, *added])


def ranks(lattice: Lattice, subgroups: Sequence[Subgroup]) -> dict[int, str]:
    """The nodes that are subgroups, with their numbers in the list."""
    nodes = (lattice.find(each.intent) for each in subgroups)
    return {node: str(rank) for rank, node in enumerate(nodes, 1) if node is not None}


def target_shadings(lattice: Lattice, problem: Problem, settings: Settings) -> list[Shading]:
    """Colours by the question's figure against that of all rows, and by quality."""
    context, question = problem.context, problem.question
    scorer = Scorer(context, question.scored, settings)
    qualities, levels = np.full((2, len(lattice)), np.nan)
    for node in np.flatnonzero(lattice.sizes).tolist():
        extent = context.extent(lattice[node].intent)
        qualities[node] = scorer.quality(extent)
        levels[node] = question.estimate(unpack(extent, context.n_objects))
    title = question.figure_name[:1].upper() + question.figure_name[1:]
    return [
        Shading(title, levels, question.overall or 0.0, question.format),
        Shading("Quality", qualities),
    ]
