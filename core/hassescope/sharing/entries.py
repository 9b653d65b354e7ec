"""What is said of each rule, alike in the terminal, the report and a notebook."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from hassescope.base.formatting import counted
from hassescope.discovery.accounts import story
from hassescope.discovery.alternatives import other_ways
from hassescope.discovery.claims import proof_label
from hassescope.discovery.contributions import contributions
from hassescope.discovery.problem import Problem
from hassescope.discovery.result import Discovery
from hassescope.discovery.trials import RuleCheck, chance, p_phrase
from hassescope.model.conditions import Condition, describe
from hassescope.questions.change.question import Change
from hassescope.search import Subgroup

UNEARNED = "not a finding"


class Entry(NamedTuple):
    number: int
    subgroup: Subgroup
    held_out: RuleCheck | None
    """If only half of the rows were searched, the rule on the others: the figure to show first."""
    without: list[str]
    details: list[str]
    other_ways: list[str]
    proof: str
    """What the search has proven of it, in a few words; or nothing."""
    shuffled: str | None
    """How it fared against the shuffles, if there were any."""
    outside: str | None
    """How it fared on the rows outside the sample, if only a sample was searched."""


def entries(discovery: Discovery) -> list[Entry]:
    trial = discovery.held_out if discovery.is_half else None
    question = discovery.problem.question
    checks = {check.number: check for check in trial.checks} if trial else {}
    tried = discovery.own_trial.checks if discovery.own_trial and not trial else ()
    outside = {check.number: with_p(check.outcome, check.p_value) for check in tried}
    return [
        Entry(
            number,
            each,
            checks.get(number),
            without_each(discovery.problem, each.conditions),
            [*story(question, each.change, each.interval), *_taken_earlier(each)]
            if isinstance(question, Change) and each.change
            else details(discovery.problem, each.conditions),
            other_ways(each.alternatives, discovery.also_shared(each)),
            proof_label(discovery.findings, number - 1),
            with_p(chance(each.p_value, discovery.shuffles), each.p_value)
            if discovery.shuffles
            else None,
            outside.get(number),
        )
        for number, each in enumerate(discovery.subgroups, 1)
    ]


def _taken_earlier(subgroup: Subgroup) -> list[str]:
    if subgroup.added in (None, subgroup.size):
        return []
    return [f"that is of the {counted(subgroup.added or 0, 'row')} that no earlier rule takes"]


def without_each(problem: Problem, conditions: Sequence[Condition]) -> list[str]:
    """What each of several conditions contributes, as "without age: 31.0% in 620 rows"."""
    if len(conditions := problem.own(conditions)) < 2:
        return []
    uses = Counter(each.column for each in conditions)
    return [
        f"without {each.condition if uses[each.condition.column] > 1 else each.condition.column}: "
        f"{problem.question.format(each.level_without)} in {counted(each.size_without, 'row')}"
        for each in contributions(problem, conditions)
    ]


def details(problem: Problem, conditions: Sequence[Condition]) -> list[str]:
    """What the question's field expects beside the figure, such as a hazard ratio."""
    return [f"{each.name}: {each.text}" for each in problem.details(conditions)]


def with_p(outcome: str, p_value: float | None) -> str:
    return outcome if p_value is None else f"{outcome} ({p_phrase(p_value)})"


def overview(discovery: Discovery) -> str:
    """The figure of all rows, against which the rules stand out."""
    problem, question = discovery.problem, discovery.problem.question
    is_exact = not problem.table.sampling or (problem.census and problem.census.has_levels)
    size = problem.rows if is_exact else question.target.size()
    rows = counted(size, "row" if is_exact and not discovery.is_half else "searched row")
    rows += f" where {describe(question.within)}" * bool(question.within)
    if isinstance(question, Change):
        return f"In all {rows}, the change is {question.format(problem.overall)}."
    return f"In all {rows}, {question.statement(question.format(problem.overall))}."
