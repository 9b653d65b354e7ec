"""The findings of all classes in one diagram."""

from collections import Counter
from math import ceil
from typing import NamedTuple

import numpy as np

from hassescope.base.formatting import clipped
from hassescope.discovery.each_class import Discoveries
from hassescope.discovery.matching import findings_of
from hassescope.drawing.diagram import Diagram, Key, Shading, draw
from hassescope.drawing.labels import Figures, Names, counted_sizes
from hassescope.drawing.layouts import layout
from hassescope.drawing.subgroups import FRAME, MOST_LINES, SLACK, fitted, has_room, top_names
from hassescope.lattice import Intent, Lattice, concept_of, poset
from hassescope.model.context import Context
from hassescope.model.scaling import with_attributes_of

_MOST_FINDINGS = 8
"""With more classes than this, each still has its first."""
_MOST_SHARED = 2


class Finding(NamedTuple):
    name: str
    """That of its class."""
    rank: int
    rule: tuple[int, ...]


class ClassLattice(NamedTuple):
    lattice: Lattice
    findings: dict[int, Finding]
    """By node. Of several with the same rows, the one of the best rank."""
    names: Names
    figures: Figures
    shading: Shading
    keys: list[Key]

    @property
    def marks(self) -> dict[int, str]:
        return {node: str(each.rank) for node, each in self.findings.items()}


def draw_classes(results: Discoveries) -> Diagram:
    drawn = class_lattice(results)
    return draw(
        drawn.lattice,
        layout(drawn.lattice, FRAME, names=drawn.names, figures=drawn.figures),
        names=drawn.names,
        figures=drawn.figures,
        keys=drawn.keys,
        shading=drawn.shading,
        marks=drawn.marks,
        counts=results.first.problem.target.counts,
        allows=lambda condition: any(one.discretion.allows(condition) for one in results.values()),
    )


def class_lattice(results: Discoveries) -> ClassLattice:
    """The first findings of each class, below the conditions that several of them share."""
    problem = results.first.problem
    context, found = problem.context.select(attributes=np.arange(0)), []
    for name, result in results.items():
        for rank, each in enumerate(findings_of(result)[: ceil(_MOST_FINDINGS / len(results))], 1):
            context, rule = with_attributes_of(context, result.problem.context, each.generator)
            found.append(Finding(name, rank, rule))
    found.sort(key=lambda each: each.rank)
    rules = _with_shared(context, found)
    while (
        found and found[-1].rank > 1 and not has_room(context, rules, rules, MOST_LINES + SLACK - 1)
    ):
        found.pop()
        rules = _with_shared(context, found)
    lattice = poset(context, rules)
    nodes = {each.intent: node for node, each in enumerate(lattice)}
    findings = {nodes[concept_of(context, each.rule).intent]: each for each in reversed(found)}
    figures = [f"{size:,}" for size in counted_sizes(lattice, problem.target.counts).tolist()]
    figures[0] += " rows"
    gaps = np.zeros(len(lattice))
    for node, (name, rank, _) in findings.items():
        question, level = results[name].problem.question, results[name].subgroups[rank - 1].estimate
        figures[node] = f"{clipped(name, 18)} {question.format(level)} · {figures[node]}"
        gaps[node] = (level or 0.0) - (question.overall or 0.0)
    figure = problem.question.figure_name
    return ClassLattice(
        lattice,
        findings,
        fitted(lattice, rules, {0: top_names(problem)}),
        figures,
        Shading("Gap to all rows", gaps, 0.0, problem.question.format),
        [Key("Conditions add up downwards"), Key(f"Below a disc: class, its {figure} · rows")],
    )


def _with_shared(context: Context, found: list[Finding]) -> dict[Intent, tuple[int, ...]]:
    """The rules of the top, the findings, and the conditions that most of them share."""
    uses = Counter(attribute for each in found for attribute in each.rule)
    shared = [(attribute,) for attribute, count in uses.most_common(_MOST_SHARED) if count > 1]
    rules: dict[Intent, tuple[int, ...]] = {}
    for rule in ((), *(each.rule for each in found), *shared):
        rules.setdefault(concept_of(context, rule).intent, rule)
    return rules
