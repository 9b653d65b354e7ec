"""A closer look at one subgroup, and at how the subgroups of a list relate."""

from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np
import pandas as pd

from hassescope.base.bits import Bools, Floats, Ints, pack, sizes
from hassescope.discovery.evidence import chance
from hassescope.discovery.figures import Figures, measure, round_numbers, sentence
from hassescope.discovery.problem import Problem
from hassescope.discovery.result import Discovery
from hassescope.model.conditions import Condition, describe, format_value, select
from hassescope.model.context import Context
from hassescope.model.table import Table
from hassescope.model.target import Target
from hassescope.search import Subgroup, quality, shortest_rule

_MOST_BARS = 24


class Reading(NamedTuple):
    """Any rule, found or made by hand, on the rows of a discovery."""

    conditions: tuple[Condition, ...]
    mask: Bools
    figures: Figures
    quality: float
    sentence: str


class Contribution(NamedTuple):
    """What one condition does among the rows that pass the other conditions of its rule."""

    condition: Condition
    removed: int
    """The rows that fail it."""
    level_removed: float | None
    """The question's figure in those."""
    size_without: int
    level_without: float | None
    """The rule's rows and figure if the condition were dropped."""


class Distribution(NamedTuple):
    """A column's values as bars, in a set of rows and in the rest."""

    labels: list[str]
    inside: Ints
    outside: Ints


def read_rule(discovery: Discovery, conditions: Sequence[Condition]) -> Reading:
    question = discovery.problem.question
    mask = select(discovery.problem.table, conditions)
    figures = measure(question, mask)
    score = quality(discovery.settings, question.scored, mask)
    words = sentence(describe(conditions), question, figures)
    return Reading(tuple(conditions), mask, figures, score, words)


def rule_of(discovery: Discovery, intent: tuple[int, ...]) -> tuple[Condition, ...]:
    """A concept's rule: the listed one, if the search found that concept."""
    for each in (*discovery.subgroups, *discovery.front):
        if each.intent == intent:
            return each.conditions
    context = discovery.problem.context
    return context.conditions(shortest_rule(context, intent))


def listed(discovery: Discovery, conditions: Sequence[Condition]) -> Subgroup | None:
    """The subgroup of the list or the front that has this rule."""
    found = (*discovery.subgroups, *discovery.front)
    return next((each for each in found if set(each.conditions) == set(conditions)), None)


def summary_frame(discovery: Discovery, untested: str = "not tested") -> pd.DataFrame:
    """The list with what an analyst asks of each subgroup."""
    problem = discovery.problem
    level = problem.question.figure_name
    names = ["rule", "size", "coverage", level, "rest", "lift", "low", "high"]
    names += ["quality", "delta", "certified", "p_value", "chance"]
    rows = []
    for each in discovery.subgroups:
        figures = measure(problem.question, problem.context.mask(each.generator))
        levels = (figures.level, figures.rest, figures.lift, *(figures.interval or (None, None)))
        trust = (each.certified, each.p_value, chance(each.p_value, discovery.validation, untested))
        rows.append(
            (each.rule, each.size, figures.coverage, *levels, each.quality, each.delta, *trust)
        )
    optional = dict.fromkeys(["rest", "lift", "low", "high", "p_value"], float)
    return pd.DataFrame(rows, columns=names).astype(optional)


def contributions(problem: Problem, conditions: Sequence[Condition]) -> list[Contribution]:
    """One for each condition, in the rule's order."""
    question, masks = problem.question, [each.mask(problem.table) for each in conditions]
    found = []
    for number, condition in enumerate(conditions):
        others = [*masks[:number], *masks[number + 1 :]]
        without = reduce(np.logical_and, others, np.ones(len(problem.table), np.bool_))
        removed = without & ~masks[number]
        found.append(
            Contribution(
                condition,
                *(question.target.size(removed), question.estimate(removed)),
                *(question.target.size(without), question.estimate(without)),
            )
        )
    return found


def without_each(discovery: Discovery, conditions: Sequence[Condition]) -> pd.DataFrame:
    """What the rule selects, and what it would if one of its conditions were dropped."""
    rows = []
    for dropped in (None, *conditions):
        rest = read_rule(discovery, [each for each in conditions if each != dropped])
        rows.append(
            (str(dropped or "(nothing)"), rest.figures.size, rest.figures.level, rest.quality)
        )
    return pd.DataFrame(rows, columns=["without", "size", "level", "quality"])


def contrasts(problem: Problem, reading: Reading, most: int = 8) -> pd.DataFrame:
    """The other columns in which the rows differ most from the rest, each by one attribute."""
    context, size = problem.context, reading.figures.size
    inside = sizes(context.columns & pack(reading.mask))
    frame = pd.DataFrame(
        {
            "column": [attribute.conditions[0].column for attribute in context.attributes],
            "attribute": context.names(range(context.n_attributes)),
            "inside": inside / max(size, 1),
            "outside": (sizes(context.columns) - inside) / max(context.n_objects - size, 1),
        }
    )
    gaps = (frame["inside"] - frame["outside"]).sort_values(ascending=False, kind="stable")
    ranked = frame.loc[gaps.index[gaps > 0]].drop_duplicates("column")
    used = [condition.column for condition in reading.conditions]
    return ranked[~ranked["column"].isin(used)].head(most).reset_index(drop=True)


def distribution(table: Table, name: str, mask: Bools, cuts: Sequence[float] = ()) -> Distribution:
    """The bars of a column. None of them straddles one of the `cuts`."""
    if table.columns[name].kind in ("number", "date"):
        labels, bars = _number_bars(table, name, cuts)
    else:
        labels, bars = _category_bars(table.frame[name], mask)
    if (missing := table.frame[name].isna().to_numpy()).any():
        labels, bars = [*labels, "(missing)"], np.where(missing, len(labels), bars)
    inside, outside = (np.bincount(bars[rows], minlength=len(labels)) for rows in (mask, ~mask))
    return Distribution(labels, inside, outside)


def condition_distributions(table: Table, reading: Reading) -> dict[str, Distribution]:
    """For each column of the rule, by its phrase: the rows that pass that part, and the others."""
    found = {}
    for name in dict.fromkeys(each.column for each in reading.conditions):
        own = [each for each in reading.conditions if each.column == name]
        on_axis = table.columns[name].kind in ("number", "date")
        cuts = [
            table.to_number(name, c.value)
            for c in own
            if on_axis and isinstance(c.value, float | str)
        ]
        found[describe(own)] = distribution(table, name, select(table, own), cuts)
    return found


def overlaps(context: Context, subgroups: Sequence[Subgroup]) -> Floats:
    """For each pair, the rows in both over the rows in either (Jaccard)."""
    extents = np.array([context.extent(each.generator) for each in subgroups])
    both = np.array([sizes(extents & extent) for extent in extents])
    own = both.diagonal()
    return np.asarray(both / (own[:, None] + own - both))


def roc_points(target: Target, subgroups: Sequence[Subgroup]) -> Floats:
    """For each subgroup, the share that it holds of the other rows and of the chosen class."""
    positives = int(target.values.sum())
    counts = [(each.size - (each.positives or 0), each.positives or 0) for each in subgroups]
    return np.asarray(np.reshape(counts, (-1, 2)) / (len(target.values) - positives, positives))


def _number_bars(table: Table, name: str, cuts: Sequence[float]) -> tuple[list[str], Ints]:
    """A bar for each value if there are few, else for ranges of one round width."""
    numbers = table.numbers(name)
    finite = numbers[np.isfinite(numbers)]
    values = np.sort(pd.unique(finite))

    def shown(number: float) -> str:
        return format_value(table.to_value(name, number))

    if 0 < len(values) <= _MOST_BARS and not np.isinf(numbers).any():
        return [shown(value) for value in values], np.searchsorted(values, numbers)
    low, high = np.quantile(finite, [0.01, 0.99]) if len(finite) else (0.0, 0.0)
    edges = np.union1d(round_numbers(low, high, _MOST_BARS) or [low], cuts)
    labels = [f"≤ {shown(edge)}" for edge in edges] + [f"> {shown(edges[-1])}"]
    return labels, np.searchsorted(edges, numbers)


def _category_bars(cells: "pd.Series[str]", mask: Bools) -> tuple[list[str], Ints]:
    """A bar for each category; of too many, for those commonest in the rows and then overall."""
    codes = cells.cat.codes.to_numpy(np.int64) + 1
    overall = np.bincount(codes)[1:]
    inside = np.bincount(codes[mask], minlength=len(overall) + 1)[1:]
    used = int(np.count_nonzero(overall))
    kept = np.sort(np.lexsort((-overall, -inside))[: min(used, _MOST_BARS)])
    bars = np.full(len(overall) + 1, len(kept))
    bars[kept + 1] = np.arange(len(kept))
    return cells.cat.categories[kept].tolist() + ["(others)"] * (used > len(kept)), bars[codes]
