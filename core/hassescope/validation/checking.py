"""A discovery's rules on other rows: their figures there, and whether they hold up."""

from collections.abc import Callable, Sequence

import msgspec

from hassescope.base.bits import Bools
from hassescope.discovery.figures import measure
from hassescope.discovery.result import Discovery
from hassescope.discovery.trials import RuleCheck
from hassescope.model.conditions import Condition, describe, select
from hassescope.model.table import Table
from hassescope.questions import Question
from hassescope.questions.units.errors import p_among_units
from hassescope.search import quality
from hassescope.validation.p_values import holm, p_value

Obstacle = Callable[[Sequence[Condition]], str | None]
"""Says why a rule cannot be tested, if it cannot."""


def count_rules(
    discovery: Discovery, table: Table, size: Callable[[Bools], int]
) -> tuple[RuleCheck, ...]:
    """The listed rules and the edited one, with only the `size` of their rows."""
    problem = discovery.problem
    return tuple(
        RuleCheck(
            number=number,
            rule=describe(rule),
            conditions=rule,
            size=size(select(table, rule)),
            searched_level=problem.question.estimate(select(problem.table, rule)),
        )
        for number, rule in numbered_rules(discovery)
    )


def check_rules(
    discovery: Discovery, table: Table, question: Question, obstacle: Obstacle
) -> tuple[RuleCheck, ...]:
    """The edited rule is one test on its own, so that it changes no outcome of the list."""
    checks = [
        _checked(each, discovery, select(table, each.conditions), question, obstacle)
        for each in count_rules(discovery, table, question.target.size)
    ]
    raw = {each.number: each.p_value for each in checks if each.number and each.p_value is not None}
    corrected: dict[int | None, float] = dict(zip(raw, holm([*raw.values()]), strict=True))
    return tuple(
        msgspec.structs.replace(each, p_value=corrected.get(each.number, each.p_value))
        for each in checks
    )


def numbered_rules(discovery: Discovery) -> list[tuple[int | None, tuple[Condition, ...]]]:
    listed = enumerate((each.conditions for each in discovery.subgroups), 1)
    return [*listed, *([(None, discovery.edited)] if discovery.edited else [])]


def _checked(
    check: RuleCheck, discovery: Discovery, mask: Bools, question: Question, obstacle: Obstacle
) -> RuleCheck:
    figures, p = measure(question, mask), None
    if not (why := obstacle(check.conditions)):
        p, why = _p_value(question, mask)
    return msgspec.structs.replace(
        check,
        level=figures.level,
        interval=figures.interval,
        rest=figures.rest,
        quality=quality(discovery.settings, question.scored, mask),
        p_value=p,
        obstacle=why,
    )


def _p_value(question: Question, mask: Bools) -> tuple[float | None, str | None]:
    """And a sentence, if there was nothing to compare."""
    if mask.all() or not mask.any():
        return 1.0, f"{'Every' if mask.any() else 'No'} row here passes it."
    if (is_beyond := question.is_beyond_rest(mask)) is None:
        return None, f"Its rows here, or the rest, are too few to tell the {question.figure_name}."
    # A score only stands for the figure, so the figure itself must have gone the right way too.
    tests = (p_value, p_among_units) if is_beyond else ()
    return max(
        (test(question.scored, mask, question.direction) for test in tests), default=1.0
    ), None
