"""The diagram of a discovery: its findings, their overlaps and the front, with their figures."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import chain, combinations, zip_longest
from math import ceil
from typing import NamedTuple

import numpy as np

from hassescope.base.bits import unpack
from hassescope.base.formatting import counted
from hassescope.discovery.problem import Problem
from hassescope.discovery.result import Discovery
from hassescope.drawing.diagram import Diagram, Key, Shading, draw, fingerprint
from hassescope.drawing.labels import Figures, Names, abridged, counted_sizes, reduced_names
from hassescope.drawing.layouts import Point, layout
from hassescope.drawing.text import lines_of
from hassescope.lattice import Intent, Lattice, concept_of, meet, poset
from hassescope.model.conditions import phrases
from hassescope.model.context import Context
from hassescope.model.settings import Settings
from hassescope.search import Scorer, Subgroup

MOST_LINES = 25
"""So many lines of text can be read in the half of a projector's picture beside the list."""

SLACK = 5
"""The findings' own conditions may take so many more."""
FRAME = (680.0, 460.0)
_FEWEST_SUBGROUPS, _MOST_SUBGROUPS = 3, 10
_MOST_CONCEPTS = 11
"""With more, the lines between them tangle. The findings alone may be more."""
_MOST_OVERLAPS = 3
_MOST_OF_FRONT = 2
_MOST_CONDITIONS = 4
"""At one concept."""
_OVERLAPPING = (0.1, 0.9)
"""Of the smaller of two findings, the share that both must have for it to be worth a disc."""

Rules = Mapping[Intent, tuple[int, ...]]


class Lettering(NamedTuple):
    """What is written on the diagram of a discovery, as `draw` takes it."""

    names: Names
    figures: Figures
    keys: Sequence[Key]


def draw_subgroups(
    discovery: Discovery, positions: Mapping[str, Sequence[Point]] | None = None
) -> Diagram:
    """`positions` holds the nodes of diagrams that have been dragged, by their fingerprints."""
    lattice = subgroup_lattice(discovery)
    if fingerprint(lattice) not in (positions or {}):  # A page has more room than a screen.
        lattice = subgroup_lattice(discovery, most_lines=2 * MOST_LINES)
    levels = target_shadings(lattice, discovery.problem, discovery.settings)[0]
    names, figures, keys = lettering(discovery, lattice, levels, 2 * MOST_LINES)
    dragged = (positions or {}).get(fingerprint(lattice))
    return draw(
        lattice,
        layout(lattice, FRAME, names=names, figures=figures) if dragged is None else dragged,
        names=names,
        figures=figures,
        keys=keys,
        shading=levels,
        marks=ranks(lattice, discovery.subgroups),
        counts=discovery.problem.target.counts,
        allows=discovery.discretion.allows,
    )


def subgroup_lattice(
    discovery: Discovery, added: Iterable[Intent] = (), most_lines: int = MOST_LINES
) -> Lattice:
    """The first findings whose words have room, an overlap, the end of the front, the added ones.

    A small group that stands out the other way is there too. As room allows, there are more
    overlaps, more of the front, and the findings' conditions.
    """
    context, found = discovery.problem.context, discovery.subgroups[:_MOST_SUBGROUPS]
    rules, listed = _rules(discovery), [each.intent for each in found]
    front = [each.intent for each in reversed(discovery.front) if each.intent not in listed]
    front = front[:: ceil(len(front) / _MOST_OF_FRONT) or 1]
    pairs, always = _overlaps(context, found), {concept_of(context, ()).intent, *front[:1]}
    always |= {small.intent} if (small := discovery.findings.opposite) else set()
    while True:
        overlaps = [each for each in pairs if max(pairs[each]) <= len(found)][:_MOST_OVERLAPS]
        shown = {*always, *listed[: len(found)], *overlaps[:1]}
        if len(found) <= _FEWEST_SUBGROUPS or has_room(context, rules, shown, most_lines + SLACK):
            break
        found.pop()
    uses = Counter(concept_of(context, [one]).intent for each in found for one in each.generator)
    conditions = dict(uses.most_common())
    shared = [intent for intent, count in conditions.items() if count > 1 and intent not in listed]
    for intent in filter(None, chain(shared[:1], *zip_longest(overlaps, front), conditions)):
        wider = shown | {intent}
        if len(wider) <= _MOST_CONCEPTS and has_room(context, rules, wider, MOST_LINES):
            shown = wider
    return poset(context, [*shown, *added])


def has_room(context: Context, rules: Rules, shown: Collection[Intent], most_lines: int) -> bool:
    """For a figure at each concept, and for its own conditions or else a line of other words."""
    labels = (_own(context, rules[each], each, shown) for each in shown if each in rules)
    return 2 * len(shown) - len(rules.keys() & shown) + sum(map(_height, labels)) <= most_lines


def lettering(
    discovery: Discovery, lattice: Lattice, levels: Shading, most_lines: int = MOST_LINES
) -> Lettering:
    """Above a concept, the conditions that it adds. Below it, its figure and its rows."""
    question = discovery.problem.question
    sizes = counted_sizes(lattice, question.target.counts).tolist()
    rows = [counted(sizes[0], "row"), *(f"{size:,}" for size in sizes[1:])]
    said = (question.format(None if np.isnan(level) else level) for level in levels.values)
    figures = [*map("{} · {}".format, said, rows)]
    keys = [Key("Conditions add up downwards"), Key(f"Below a disc: {question.figure_name} · rows")]
    if any(each.change and each.added != each.size for each in discovery.subgroups):
        keys.append(Key("Unlike the list, a disc counts rows of earlier rules too"))
    on_front = {lattice.find(each.intent): each.delta for each in discovery.front}
    for node, delta in on_front.items():
        if node is not None:
            figures[node] += f" · Δ {delta:,}"
    if on_front.keys() - {None}:
        keys.append(Key("Δ: on the front, with this stability"))
    return Lettering(_names(discovery, lattice, most_lines), figures, keys)


def _names(discovery: Discovery, lattice: Lattice, most_lines: int) -> Names:
    context, names, rules = lattice.context, dict(reduced_names(lattice)), _rules(discovery)
    nodes = {each.intent: node for node, each in enumerate(lattice) if node}
    for intent, pair in _overlaps(context, discovery.subgroups[:_MOST_SUBGROUPS]).items():
        if intent in nodes:
            names[nodes[intent]] = ["{} and {}".format(*pair)]
    return fitted(lattice, rules, names | {0: top_names(discovery.problem)}, most_lines)


def fitted(lattice: Lattice, rules: Rules, others: Names, most_lines: int = MOST_LINES) -> Names:
    """If they take too many lines, the conditions of the last rules are only counted."""
    nodes = {each.intent: node for node, each in enumerate(lattice) if node}
    own = {
        nodes[each]: _own(lattice.context, rules[each], each, nodes)
        for each in rules
        if each in nodes
    }
    names = {**others, **{node: abridged(words, _MOST_CONDITIONS) for node, words in own.items()}}
    for node in reversed(own):
        lines = len(lattice) + sum(map(_height, names.values()))
        if len(own[node]) > 1 and lines > most_lines + SLACK:
            names[node] = [f"{len(own[node])} conditions"]
    return names


def top_names(problem: Problem) -> list[str]:
    """The findings of a search within a rule hang below that rule."""
    return abridged(phrases(problem.question.within), _MOST_CONDITIONS) or ["all rows"]


def _rules(discovery: Discovery) -> dict[Intent, tuple[int, ...]]:
    """Those of the list, the front and their conditions: other words may select the same rows."""
    listed = discovery.subgroups
    rules: dict[Intent, tuple[int, ...]] = {}
    for each in filter(None, (*listed, discovery.findings.opposite, *discovery.front)):
        rules.setdefault(each.intent, each.generator)
    for attribute in dict.fromkeys(chain(*(each.generator for each in listed[:_MOST_SUBGROUPS]))):
        rules.setdefault(concept_of(discovery.problem.context, [attribute]).intent, (attribute,))
    return rules


def _overlaps(context: Context, found: Sequence[Subgroup]) -> dict[Intent, tuple[int, int]]:
    """The meets that are no finding themselves, with their two ranks. The best come first.

    Each finding is paired with one earlier finding at most, as a ring of overlaps would tangle.
    """
    sizes = [concept_of(context, each.intent).size for each in found]
    overlaps: dict[Intent, tuple[int, int]] = {}
    for one, other in sorted(combinations(range(len(found)), 2), key=sum):
        both = meet(context, found[one].intent, found[other].intent)
        share = both.size / min(sizes[one], sizes[other])
        is_listed = any(each.intent == both.intent for each in found)
        is_paired = any(later == other + 1 for _, later in overlaps.values())
        if _OVERLAPPING[0] <= share <= _OVERLAPPING[1] and not (is_listed or is_paired):
            overlaps.setdefault(both.intent, (one + 1, other + 1))
    return overlaps


def _own(
    context: Context, rule: Sequence[int], intent: Intent, shown: Collection[Intent]
) -> list[str]:
    """The conditions of a concept's rule that no concept above it has."""
    inherited = set().union(*(each for each in shown if set(each) < set(intent)))
    return phrases(context.conditions([each for each in rule if each not in inherited]))


def _height(names: Sequence[str]) -> int:
    return sum(len(lines_of(name)) for name in names[:_MOST_CONDITIONS])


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
    title = question.figure_label[:1].upper() + question.figure_label[1:]
    usual = 0.0 if settings.period else question.overall or 0.0  # A small part is no news.
    return [
        Shading(title, levels, usual, question.format),
        Shading("Quality", qualities),
    ]
