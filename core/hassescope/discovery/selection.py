"""An interval that allows for the search: the rule that is listed had luck on its side.

A rule that barely stands out was picked from many like it, so on the side of the other rows its
interval reaches as far as one that holds for all conditions at once (Bonferroni's). A rule far
beyond doubt would have been picked anyway, and its interval is the usual one. In between, the extra
reach falls with the cube of the weakest condition's z, which keeps the coverage near 95% on
planted tables (benchmarks/findings.py).
"""

from collections.abc import Sequence

from hassescope.base.bits import Bools
from hassescope.model.context import Context
from hassescope.questions import Margins, Question
from hassescope.questions.units.errors import z_of_gap
from hassescope.search.prices import widest_z


def margins_after_search(
    question: Question, context: Context, rule: Sequence[int], mask: Bools
) -> Margins:
    """For a rule that was picked for the question's scores."""
    without = (context.mask(set(rule) - {each}) & ~mask for each in rule)
    gaps = (z_of_gap(question.scored, question.direction, mask, each) for each in without)
    is_high = question.direction == "high"
    if question.settings.period:  # Its scores go the way of the change.
        is_high = (question.overall or 0.0) >= 0
    return margins_for(context, rule, min(gaps, default=0.0), is_high)


def margins_for(context: Context, rule: Sequence[int], z: float, is_high: bool) -> Margins:
    """For a rule that was picked with this z, for a figure above the others' or below."""
    usual, widest = Margins().below, widest_z(context.attributes, rule, 0.025)
    reach = usual + (widest - usual) * (widest / max(z, widest)) ** 3
    return Margins(below=reach) if is_high else Margins(above=reach)
