"""The rows outside the sample played no part in the search, so they are its held-out test."""

import math
from collections.abc import Sequence
from statistics import NormalDist

import pandas as pd
from msgspec.structs import replace as changed

from hassescope.base.bits import Bools
from hassescope.discovery.result import Discovery
from hassescope.discovery.trials import RuleCheck, Trial
from hassescope.large.sums import level_and_error, sums_of_sample, usual_level
from hassescope.model.conditions import select
from hassescope.questions import Margins, Question
from hassescope.questions.intervals import Z_95, Interval, around_rate
from hassescope.questions.rate import Rate, ends_without_surplus, without_surplus
from hassescope.questions.units.errors import p_among_units, widened_for_units
from hassescope.reading.engines.lots import rows_below
from hassescope.reading.engines.relation import Relation
from hassescope.validation import apply_rules
from hassescope.validation.p_values import holm

_SHARED_UNITS = (
    "The rows outside the sample are of the same units as those in it. So a rule holds up only if "
    "it also stands out among the units, and that is no new evidence."
)


def has_own_units(found: Discovery) -> bool:
    """Whether the rows outside the sample share no unit with it."""
    sampling = found.problem.table.sampling
    assert sampling
    return all(
        {*sampling.unit} <= {*each.columns} and sampling.unit
        for each in found.problem.question.units
    )


def interval_of(question: Question, sums: "pd.Series[float]", mask: Bools) -> Interval | None:
    """The sample's rows in `mask` show how much wider the units make it."""
    if not (found := level_and_error(sums, usual_level(question))):
        return None
    (level, error), z = found, widened_for_units(Margins(), question.scored, mask).above
    if not isinstance(question, Rate):
        return level - z * error, level + z * error
    return around_rate(level, float(sums["size"] ** 2 / sums["xx"]), Margins(z, z))


def tried_by_sums(
    found: Discovery, whole: "pd.Series[float]", by_rule: Sequence["pd.Series[float]"]
) -> Trial | None:
    """What the sample has of each sum is taken from that of all rows."""
    table, question = found.problem.table, found.problem.question
    terms = sums_of_sample(table, question)
    if (rows := round((outside := whole - terms.sum())["count"])) <= 0:
        return None
    checks = []
    for number, (each, sums) in enumerate(zip(found.subgroups, by_rule, strict=True), 1):
        mask = select(table, each.conditions)
        inside = sums - terms[mask].sum()
        check = RuleCheck(
            number=number,
            rule=each.rule,
            conditions=each.conditions,
            size=max(round(inside["count"]), 0),
            searched_level=question.estimate(mask),
        )
        checks.append(_checked(check, found, mask, inside, outside - inside))
    corrected = holm([each.p_value or 0.0 for each in checks])
    return Trial(
        rows=rows,
        checks=tuple(changed(c, p_value=p) for c, p in zip(checks, corrected, strict=True)),
        seed=found.settings.sample_seed,
        notices=() if has_own_units(found) else (_SHARED_UNITS,),
        is_outside=True,
    )


def _checked(
    check: RuleCheck,
    found: Discovery,
    mask: Bools,
    inside: "pd.Series[float]",
    rest: "pd.Series[float]",
) -> RuleCheck:
    question = found.problem.question
    usual, scored = usual_level(question), question.scored
    own, others, both = (level_and_error(each, usual) for each in (inside, rest, inside + rest))
    if not (own and others and both):
        return changed(
            check, p_value=1.0, obstacle=f"{'Every' if own else 'No'} row here passes it."
        )
    # A small group's own spread can be too small, and the common one too small for a wild group.
    common = both[1] * math.sqrt(
        sum((inside + rest)["size"] / each["size"] for each in (inside, rest))
    )
    widening = widened_for_units(Margins(), scored, mask).above / Z_95
    error = max(math.hypot(own[1], others[1]), common) * widening
    gap = (own[0] - others[0]) * (1 if question.direction == "high" else -1)
    if isinstance(question, Rate):  # Yates's half a row, for a class of which few are left.
        gap -= sum(float(each["xx"] / each["size"] ** 2) for each in (inside, rest)) / 2
    p_value = NormalDist().cdf(-gap / error) if error else 1.0
    interval = interval_of(question, inside, mask)
    if not has_own_units(found):
        p_value, interval = max(p_value, p_among_units(scored, mask, question.direction)), None
    left = _surplus_left(found)
    return changed(
        check,
        level=without_surplus(own[0], left),
        rest=without_surplus(others[0], left),
        interval=ends_without_surplus(interval, left),
        p_value=p_value,
    )


def _surplus_left(found: Discovery) -> float:
    """What the sample has too much of, the other rows have too little of."""
    sampling = found.problem.table.sampling
    assert sampling
    if not sampling.rare:
        return 1.0
    left = (1 - sampling.rare_share) / (1 - sampling.searched_share)
    return 1 / left if sampling.is_rest_rare else left


def tried_by_second_sample(found: Discovery, relation: Relation, within: str) -> Trial | None:
    """For a question whose test needs the rows themselves: those with the next lots."""
    sampling = found.problem.table.sampling
    assert sampling
    share, seed = sampling.searched_share, found.settings.sample_seed
    if share >= 1:
        return None
    cells, lots = rows_below(relation, sampling, seed, {within: min(2 * share, 1)}, 0)
    if not (lots >= share).any():
        return None
    raw = relation.raw(cells[lots >= share])
    trial = apply_rules(found, raw, relation.connection.progress)
    return changed(trial, seed=seed, is_outside=True, notices=())
