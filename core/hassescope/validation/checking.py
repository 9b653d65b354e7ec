"""A discovery's rules on other rows: their figures there, and whether they hold up."""

from collections.abc import Callable, Sequence

import msgspec

from hassescope.base.bits import Bools
from hassescope.discovery.evidence import Check
from hassescope.discovery.figures import measure
from hassescope.discovery.result import Discovery
from hassescope.model.conditions import Condition, describe, select
from hassescope.model.questions import Question
from hassescope.model.table import Table
from hassescope.search import quality
from hassescope.validation.p_values import holm, p_value

Obstacle = Callable[[Sequence[Condition]], str | None]
"""Says why a rule cannot be tested, if it cannot."""


def count_rules(
    discovery: Discovery, table: Table, size: Callable[[Bools], int]
) -> tuple[Check, ...]:
    """The listed rules and the edited one, with only the `size` of their rows."""
    problem = discovery.problem
    return tuple(
        Check(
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
) -> tuple[Check, ...]:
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
    check: Check, discovery: Discovery, mask: Bools, question: Question, obstacle: Obstacle
) -> Check:
    figures = measure(question, mask)
    why_not = obstacle(check.conditions)
    if not why_not and figures.coverage in (0, 1):
        why_not = f"{'Every' if figures.size else 'No'} row here passes it."
    return msgspec.structs.replace(
        check,
        level=figures.level,
        interval=figures.interval,
        rest=figures.rest,
        quality=quality(discovery.settings, question.scored, mask),
        p_value=None if why_not else _p_value(question, mask, figures.level, figures.rest),
        obstacle=why_not,
    )


def _p_value(question: Question, mask: Bools, level: float | None, rest: float | None) -> float:
    """A score only stands for the figure, so the figure itself must have gone the right way too."""
    sign = 1 if question.direction == "high" else -1
    if level is not None and rest is not None and not sign * level > sign * rest:
        return 1.0
    return p_value(question.scored, mask, question.direction)
