"""One concept in words, for reading beside a diagram."""

import math
from typing import NamedTuple

from hassescope.base.bits import Bits, Ints, sizes, unpack
from hassescope.base.formatting import counted, with_commas
from hassescope.drawing.labels import noun, object_names, own_objects, size_of, telling, tightest
from hassescope.lattice import (
    Concept,
    Intent,
    concept_of,
    join,
    meet,
    stability_bounds,
    upper_neighbours,
)
from hassescope.lattice.neighbours import lower_steps
from hassescope.model.conditions import phrases
from hassescope.model.context import Context
from hassescope.search import shortest_rule

_MOST_OBJECTS = 500


class Link(NamedTuple):
    """Another concept, with the words that lead to it."""

    phrases: list[str]
    size: int
    attributes: tuple[int, ...]
    """They generate it. Closing them is left until it is wanted, as there may be thousands."""

    @property
    def words(self) -> str:
        return " ".join(self.phrases)


class ConceptSummary(NamedTuple):
    rule: str
    figures: str
    intent: str
    extent: str
    above: list[Link]
    below: list[Link]


def summarize_concept(
    context: Context, intent: Intent, counts: Ints | None = None
) -> ConceptSummary:
    """`counts` says how many rows each object stands for."""
    concept = concept_of(context, intent)
    above, below = (_counted(context, links, counts) for links in neighbours(context, intent))
    size = counted(size_of(context.extent(intent), counts), noun(context))
    stability = _between(*stability_bounds(context, intent)) if below else "1"
    return ConceptSummary(
        headline(context, intent),
        f"{size} · Δ {concept.delta:,} · stability {stability}",
        "\n".join(context.names(tightest(context, intent))) or "nothing",
        _extent(context, intent),
        above,
        below,
    )


def headline(context: Context, intent: Intent) -> str:
    return " and ".join(rule_phrases(context, intent))


def rule_phrases(context: Context, intent: Intent) -> list[str]:
    """The parts of a shortest rule for the concept."""
    if not context.extent(intent).any():
        return [f"no {noun(context)}"]
    return phrases(context.conditions(shortest_rule(context, intent))) or [f"all {noun(context)}s"]


def neighbours(context: Context, intent: Intent) -> tuple[list[Link], list[Link]]:
    """The concepts directly above, by what they drop, and those below, by what they add."""
    extent, rule = context.extent(intent), _rule(context, intent)

    def down_by(step: int) -> Link:
        size = int(sizes(extent & context.columns[step]))
        return Link([f"with {context.attributes[step].name}"], size, (*intent, step))

    above = [
        Link(_difference(context, rule, upper), upper.size, upper.intent)
        for upper in upper_neighbours(context, intent)
    ]
    return above, [down_by(step) for step in lower_steps(context, extent)]


def step_phrases(context: Context, start: Intent, end: Intent) -> list[str]:
    """What changes on the way from one concept to another."""
    return _difference(context, _rule(context, start), concept_of(context, end))


def _rule(context: Context, intent: Intent) -> Intent:
    """The attributes of the concept's headline. That of the empty concept names none."""
    return shortest_rule(context, intent) if context.extent(intent).any() else ()


def _difference(context: Context, rule: Intent, other: Concept) -> list[str]:
    """The change that makes the rule select exactly the other concept's objects."""
    if not other.size:
        return [f"no {noun(context)}"]
    kept = set(rule).intersection(other.intent)
    new = telling(context, kept, tightest(context, set(other.intent) - kept), other.size)
    added = [f"and {name}" if number else name for number, name in enumerate(new)]
    dropped = " and ".join(context.names(each for each in rule if each not in kept))
    if dropped:
        return [*added, f"instead of {dropped}"] if added else [f"without {dropped}"]
    return [f"with {added[0]}", *added[1:]] if added else [f"all {noun(context)}s"]


def meet_and_join(
    context: Context, first: Intent, second: Intent, counts: Ints | None = None
) -> list[Link]:
    both = (meet(context, first, second), join(context, first, second))
    links = [Link([headline(context, each.intent)], each.size, each.intent) for each in both]
    return _counted(context, links, counts)


def _counted(context: Context, links: list[Link], counts: Ints | None) -> list[Link]:
    if counts is None:
        return links
    return [each._replace(size=size_of(context.extent(each.attributes), counts)) for each in links]


def _extent(context: Context, intent: Intent) -> str:
    """The objects; those that have no further attribute, and so label the concept, apart."""
    own = own_objects(context, intent)
    others = context.extent(intent) & ~own
    if own.any() and others.any():
        return f"Its own: {_object_list(context, own)}\nFrom below: {_object_list(context, others)}"
    return _object_list(context, own | others) or "none"


def _object_list(context: Context, objects: Bits) -> str:
    first = unpack(objects, context.n_objects).nonzero()[0][:_MOST_OBJECTS]
    return with_commas(object_names(context)[first], _MOST_OBJECTS, int(sizes(objects)))


def _between(low: float, high: float) -> str:
    """Stability's bounds, rounded outwards."""
    if low == high and low < 0.999:
        return f"{low:.3g}"
    if low >= 0.999:
        return "at least 0.999"
    return f"from {math.floor(1000 * low) / 1000:g} to {math.ceil(1000 * high) / 1000:g}"
