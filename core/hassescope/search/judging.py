"""What the test of evidence needs in one round, laid out like the round's rows."""

import numpy as np

from hassescope.base.bits import Bools, Floats, Ints
from hassescope.model.target import FEWEST_IN_AN_ARM, Scores, Target
from hassescope.search.kernels.earning import Demands, Judge
from hassescope.search.kernels.rows import Rows
from hassescope.search.kernels.space import Arrangement
from hassescope.search.plan import Plan
from hassescope.search.prices import needed_evidence

LARGEST = 0.75
"""The greatest share of the rows in a finding. Beyond it, the story is that of the others."""
_LATER_AMONG_UNITS = 2
"""Few units give little power. After a finding the table is no noise, and the level may double."""
_MOST_CELLS = 1_000
"""In a table of so few rows, a ratio's evidence comes from its events alone."""
_NO_SCORES = Scores(np.empty(0), np.empty(0), np.empty(0), False)


def new_judge(
    plan: Plan, arranged: Arrangement, sizes: Floats, ranks: Ints, alone: Bools, spent: Ints
) -> Judge:
    """`sizes`, `ranks` and `alone` are those of the attributes."""
    target, settings, goal = plan.target, plan.settings, plan.objective.goal
    bits, copies, levels, _ = arranged
    longest, attributes = goal.max_conditions if plan.is_tested else 0, plan.context.attributes
    is_later = plan.residuals is not None
    units = target.units if settings.tests_evidence else None
    level = settings.evidence_level
    if is_later and units is not None:
        level = min(_LATER_AMONG_UNITS * level, (1 + level) / 2)
    needed, discount = (
        needed_evidence(attributes, sizes / goal.rows, plan.history.tried, level, longest)
        if longest
        else (np.empty((0, 0)), 0.0)
    )
    by_bit = np.empty((0, 0), np.int64) if units is None else np.ascontiguousarray(units[bits].T)
    counts = by_bit.max(axis=1, initial=-1) + 1
    # The fewest units refuse most rules, and so are tried first. Those of a trend stay last.
    order = np.arange(len(counts))
    steady = order[: len(order) - bool(plan.history.trend)]
    steady[:] = np.argsort(counts[steady], kind="stable")
    by_bit, counts = by_bit[order], counts[order]
    ways = np.full(len(attributes), len(by_bit))
    if plan.history.trend:
        ways -= [each.conditions[0].column in plan.history.trend for each in attributes]

    ones = np.ones(len(bits) * bool(longest))

    def laid_out(scores: Scores) -> Scores:
        weights = ones if target.weights is None else scores.weights[bits]
        lumps = weights if scores.lumps is scores.weights else scores.lumps[bits]
        return Scores(scores.values[bits], weights, lumps, scores.is_class)

    must_read = longest and (units is not None or target.weights is not None)
    dose, least_dose_squares = _dose(target) if longest else (None, 0.0)
    return Judge(
        Demands(needed, discount, ways, ranks, alone),
        Rows(copies.astype(float), by_bit, counts, np.empty((counts.max(initial=0), 2, 2)), spent),
        powers=copies * levels ** np.arange(4)[:, None],
        counts_decide=target.noise is None or goal.rows > _MOST_CELLS,
        searched=laid_out(target.scores(settings.direction, plan.residuals))
        if must_read
        else _NO_SCORES,
        target=laid_out(target.scores(settings.direction)) if is_later else _NO_SCORES,
        dose=_NO_SCORES if dose is None else Scores(dose[bits], ones, ones, False),
        least_dose_squares=least_dose_squares,
        most_rows=goal.rows * (LARGEST if settings.tests_evidence else 1.0),
        singles=np.zeros(len(attributes), np.int64),
        rule=np.empty(longest, np.int64),
        extents=np.empty((longest + 2, len(levels)), np.uint64),
        moments=np.empty((longest + 2, 4)),
    )


def _dose(target: Target) -> tuple[Floats | None, float]:
    """Scaled to a variance of 1, and the sum of squares that the fewest rows of an arm make."""
    if target.dose is None:
        return None, 0.0
    dose = target.with_scores(target.dose.astype(float))
    spread = dose.standard_deviation(dose.all_rows)
    scaled = (dose.values - (dose.mean(dose.all_rows) or 0.0)) / spread
    return scaled.astype(float), (target.dose.dtype == np.bool_) * FEWEST_IN_AN_ARM / spread**2
