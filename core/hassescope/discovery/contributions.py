"""What each condition of a rule contributes."""

from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from hassescope.discovery.problem import Problem
from hassescope.model.conditions import Condition


class Contribution(NamedTuple):
    """What one condition does among the rows that pass the other conditions of its rule."""

    condition: Condition
    removed: int
    """The rows that fail it."""
    level_removed: float | None
    """The question's figure in those."""
    size_without: int
    level_without: float | None
    """The rule's rows and figure if the condition were dropped."""


def contributions(problem: Problem, conditions: Sequence[Condition]) -> list[Contribution]:
    """One for each condition, in the rule's order, but for those of `within`."""
    conditions = problem.own(conditions)
    if (census := problem.census) and (tallies := census.removed_from(conditions)):
        rests = (census.tally([c for c in conditions if c != each]) for each in conditions)
        return [
            Contribution(each, tallies[each].size, tallies[each].level, rest.size, rest.level)
            for each, rest in zip(conditions, filter(None, rests), strict=True)
        ]
    question, masks = problem.question, [each.mask(problem.table) for each in conditions]
    found = []
    for number, condition in enumerate(conditions):
        others = [*masks[:number], *masks[number + 1 :]]
        without = reduce(np.logical_and, others, question.target.all_rows)
        removed = without & ~masks[number]
        found.append(
            Contribution(
                condition,
                *(question.target.size(removed), question.estimate(removed)),
                *(question.target.size(without), question.estimate(without)),
            )
        )
    return found
