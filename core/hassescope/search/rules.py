"""The shortest rule that selects a concept's rows."""

from collections.abc import Iterable

import numpy as np

from hassescope.base.bits import Bits, pack, unpack
from hassescope.model.context import Context
from hassescope.search.kernels.measures import ANY_LENGTH
from hassescope.search.kernels.shortest import find_rule


def shortest_rule(context: Context, intent: Iterable[int]) -> tuple[int, ...]:
    """Few attributes, none of them redundant, that select the same rows as `intent`."""
    closed = context.losses(context.extent(intent)) == 0
    return shortest_rules(context, pack(closed[None]), ANY_LENGTH)[0]


def shortest_rules(context: Context, intents: Bits, at_most: int) -> list[tuple[int, ...]]:
    rules = np.zeros_like(intents)
    columns = np.require(context.columns, requirements=["C", "W"])
    for intent, rule in zip(intents, rules, strict=True):
        find_rule(columns, context.everything, intent, at_most, rule)
    return members(rules, context.n_attributes)


def members(sets: Bits, count: int) -> list[tuple[int, ...]]:
    return [tuple(flags.nonzero()[0].tolist()) for flags in unpack(sets, count)]
