"""An interval that allows for the search: the rule that is listed had luck on its side."""

from hassescope.base.bits import Bools
from hassescope.discovery.problem import Problem
from hassescope.model.questions import Reach
from hassescope.search import Subgroup


def reach_after_search(problem: Problem, subgroup: Subgroup, mask: Bools) -> Reach:
    return Reach()
