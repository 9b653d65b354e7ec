"""An interval that allows for the search: the rule that is listed had luck on its side.

A rule that barely stands out was picked from many like it, so on the side of the other rows its
interval reaches as far as one that holds for all conditions at once (Bonferroni's). A rule far
beyond doubt would have been picked anyway, and its interval is the usual one. In between, the extra
reach falls with the cube of the weakest condition's z, which keeps the coverage near 95% on
planted tables (benchmarks/findings.py).
"""

import math
from statistics import NormalDist

from hassescope.base.bits import Bools
from hassescope.discovery.problem import Problem
from hassescope.model.target import Target
from hassescope.questions import Margins
from hassescope.questions.units.errors import p_among_units
from hassescope.search import Subgroup
from hassescope.search.prices import widest_z


def margins_after_search(problem: Problem, subgroup: Subgroup, mask: Bools) -> Margins:
    context, rule, usual = problem.context, subgroup.generator, Margins().below
    without = (context.mask(set(rule) - {each}) & ~mask for each in rule)
    weakest = min((_z(problem.question.scored, mask, removed) for removed in without), default=0.0)
    widest = widest_z(context.attributes, rule, 0.025)
    reach = usual + (widest - usual) * (widest / max(weakest, widest)) ** 3
    return Margins(below=reach) if problem.question.direction == "high" else Margins(above=reach)


def _z(scored: Target, kept: Bools, removed: Bools) -> float:
    if not removed.any():
        return 0.0
    deviations, masses = scored.deviations[0], scored.masses
    weighted = deviations if masses is None else deviations * masses
    variance = weighted @ deviations / scored.size()
    inside, outside = (
        weighted @ rows / (rows.sum() if masses is None else masses @ rows)
        for rows in (kept, removed)
    )
    shares = 1 / scored.effective_size(kept) + 1 / scored.effective_size(removed)
    of_rows = float(abs(inside - outside)) / math.sqrt(variance * shares)
    p_value = p_among_units(scored, kept, "high" if inside > outside else "low", removed)
    return min(of_rows, -NormalDist().inv_cdf(p_value)) if 0 < p_value < 1 else of_rows
