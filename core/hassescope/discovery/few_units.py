"""A group that is striking row by row, but rests on too few units to be a finding."""

from collections.abc import Sequence

import numpy as np

from hassescope.base.bits import Bools
from hassescope.base.formatting import listed
from hassescope.discovery.problem import Problem
from hassescope.model.conditions import Condition
from hassescope.model.cycles import STEPS
from hassescope.questions.units.unit import effective_units
from hassescope.search.goal import deviations_towards
from hassescope.search.residuals import Regression

_STRIKING_Z = 5.0
_FEW = 12


def too_few_units(problem: Problem, found: Sequence[Bools]) -> tuple[str, ...]:
    """A notice on the single condition that stands out most, also beyond the listed rules."""
    question, context = problem.question, problem.context
    scored = question.scored
    if scored.units is None or not context.n_attributes:
        return ()
    deviations = deviations_towards(scored, question.direction)
    regression = Regression(deviations, scored.masses)
    for each in found:
        regression.add(each)
    both, masses = np.array([deviations, regression.residuals]), scored.row_masses
    weighted = both * masses / np.sqrt(np.average(both**2, 1, masses) + 1e-300)[:, None]

    def z(attribute: int) -> float:
        rows = context.mask([attribute])
        mass = masses @ rows
        return float((weighted @ rows).min() / np.sqrt(mass * (1 - mass / masses.sum()) + 1e-300))

    best = max(range(context.n_attributes), key=z)
    mask = context.mask([best])
    if z(best) < _STRIKING_Z:
        return ()
    for place, unit in enumerate(question.units):
        numbers = scored.units[:, place]
        side, whose = min(
            (mask, "its"), (~mask, "the other"), key=lambda each: effective_units(numbers[each[0]])
        )
        if effective_units(numbers[side]) < min(_FEW, 0.8 * effective_units(numbers)):
            inside, rest = question.estimate(mask), question.estimate(~mask)
            where = " and ".join(_quoted(each) for each in context.conditions([best]))
            return (
                f"The group {where} is striking ({question.figure_name} "
                f"{question.format(inside, rest)} against {question.format(rest, inside)}), but "
                f"{whose} rows are of only {unit.counted(len(np.unique(numbers[side])))}. "
                "So few may differ that much by chance, and it is not listed as a finding.",
            )
    return ()


def _quoted(condition: Condition) -> str:
    """A cell must stand in quotes, so that it can be withheld from a report."""
    cells = condition.value if isinstance(condition.value, tuple) else (condition.value,)
    named = [each for each in cells if isinstance(each, str) and condition.op not in STEPS]
    return f"{condition.column} {condition.op} {listed(named)}" if named else str(condition)
