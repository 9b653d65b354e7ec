"""A discovery's rules on other rows: their figures there, and whether they hold up."""

import math
from collections.abc import Callable, Sequence

import msgspec
import numpy as np

from hassescope.base.bits import Bools
from hassescope.discovery.figures import measure
from hassescope.discovery.result import Discovery
from hassescope.discovery.trials import RuleCheck
from hassescope.model.conditions import Condition, describe, select
from hassescope.model.table import Table
from hassescope.questions import Question
from hassescope.questions.change.departures import p_elsewhere
from hassescope.questions.change.question import Change
from hassescope.questions.units.errors import p_among_units
from hassescope.search import quality
from hassescope.validation.p_values import holm, p_value

_CLEAR_FALL = 0.2
"""The part of its lead over the rest that a rule must have lost, for a fall to be worth a word."""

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
    """The edited rules are a family of their own, so that they change no outcome of the list."""
    checks = [
        _checked(each, discovery, table, question, obstacle)
        for each in count_rules(discovery, table, question.target.size)
    ]
    for is_edited in (False, True):
        raw = {
            place: each.p_value
            for place, each in enumerate(checks)
            if (each.number is None) == is_edited and each.p_value is not None
        }
        for place, corrected in zip(raw, holm([*raw.values()]), strict=True):
            classes = 1 if is_edited else discovery.provenance.classes
            checks[place] = msgspec.structs.replace(
                checks[place], p_value=min(classes * corrected, 1.0)
            )
    return tuple(msgspec.structs.replace(each, fall=_fall(each, discovery)) for each in checks)


def numbered_rules(discovery: Discovery) -> list[tuple[int | None, tuple[Condition, ...]]]:
    listed = enumerate((each.conditions for each in discovery.subgroups), 1)
    return [*listed, *((None, rule) for rule in discovery.edited_rules)]


def _checked(
    check: RuleCheck, discovery: Discovery, table: Table, question: Question, obstacle: Obstacle
) -> RuleCheck:
    mask, first = select(table, check.conditions), discovery.problem
    figures, p, why = measure(question, mask), None, obstacle(check.conditions)
    if not why and (mask.all() or not mask.any()):
        p, why = 1.0, f"{'Every' if mask.any() else 'No'} row here passes it."
    elif not why and isinstance(question, Change) and isinstance(first.question, Change):
        here, there = (_beside_earlier(check, discovery, each) for each in (first.table, table))
        p = p_elsewhere(first.question, here, question, there)
    elif not why:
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


def _beside_earlier(check: RuleCheck, discovery: Discovery, table: Table) -> tuple[Bools, Bools]:
    """A rule's rows, and all those that the earlier rules leave."""
    rest = np.ones(len(table), np.bool_)
    for each in discovery.subgroups[: (check.number or 1) - 1]:
        rest &= ~select(table, each.conditions)
    return select(table, check.conditions), rest


def _p_value(question: Question, mask: Bools) -> tuple[float | None, str | None]:
    """And a sentence, if there was nothing to compare."""
    if (is_beyond := question.is_beyond_rest(mask)) is None:
        return None, f"Its rows here, or the rest, are too few to tell the {question.figure_name}."
    # A score only stands for the figure, so the figure itself must have gone the right way too.
    if not is_beyond:
        return 1.0, None
    scored, direction, own = question.scored, question.direction, question.p_value(mask)
    among_rows = p_value(scored, mask, direction) if own is None else own
    return max(among_rows, p_among_units(scored, mask, direction)), None


def _fall(check: RuleCheck, discovery: Discovery) -> str | None:
    """Beyond the sampling error of both figures, whose intervals' reaches add in squares.

    That of a listed rule allows for the luck that it had in the search.
    """
    question, was, now = discovery.problem.question, check.searched_level, check.level
    if not check.holds or was is None or now is None or discovery.change:
        return None
    mask = select(discovery.problem.table, check.conditions)
    before = discovery.subgroups[check.number - 1].interval if check.number else None
    before, rest = before or question.interval(mask), question.estimate(~mask)
    if before is None or check.interval is None:
        return None
    is_high = question.direction == "high"
    error = math.hypot(was - before[not is_high], now - check.interval[is_high])
    least = 0.0 if rest is None else _CLEAR_FALL * abs(was - rest)
    if not (was - now if is_high else now - was) > max(error, least):
        return None
    return (
        f"Its {question.figure_label} has {'fallen' if is_high else 'risen'} from "
        f"{question.format(was, now)} to {question.format(now, was)}, by more than chance."
    )
