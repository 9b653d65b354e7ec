"""An interval that allows for the search: the rule that is listed had luck on its side.

A rule that barely stands out was picked from many like it, so on the side of the other rows its
interval reaches as far as one that holds for all conditions at once (Bonferroni's). A rule far
beyond doubt would have been picked anyway, and its interval is the usual one. In between, the extra
reach falls with the cube of the weakest condition's z, which keeps the coverage near 95% on
planted tables (benchmarks/findings.py).
"""

from hassescope.base.bits import Bools
from hassescope.discovery.problem import Problem
from hassescope.questions import Margins
from hassescope.questions.change.question import Change
from hassescope.questions.units.errors import z_of_gap
from hassescope.search import Subgroup
from hassescope.search.prices import widest_z


def margins_after_search(problem: Problem, subgroup: Subgroup, mask: Bools) -> Margins:
    context, rule, usual = problem.context, subgroup.generator, Margins().below
    without = (context.mask(set(rule) - {each}) & ~mask for each in rule)
    question, direction = problem.question, problem.question.direction
    if isinstance(question, Change):  # A part may be listed for its rise or for its fall.
        low, high = question.interval(mask) or (0.0, 0.0)
        weakest = usual * abs(low + high) / (high - low or 1.0)
        direction = "high" if low + high > 0 else "low"
    else:
        gaps = (z_of_gap(question.scored, direction, mask, each) for each in without)
        weakest = min(gaps, default=0.0)
    widest = widest_z(context.attributes, rule, 0.025)
    reach = usual + (widest - usual) * (widest / max(weakest, widest)) ** 3
    return Margins(below=reach) if direction == "high" else Margins(above=reach)
