"""A closer look at one subgroup, and at how the subgroups of a list relate."""

from collections.abc import Sequence
from typing import NamedTuple

import msgspec
import numpy as np
import pandas as pd

from hassescope.base.bits import Bits, Bools, Floats, Ints, pack, sizes, unpack
from hassescope.base.formatting import continuing, round_numbers
from hassescope.discovery.figures import Figures, measure, sentence
from hassescope.discovery.problem import Problem
from hassescope.discovery.result import Discovery
from hassescope.model.conditions import PARTS, Condition, describe, format_value, select
from hassescope.model.context import Context
from hassescope.model.cycles import STEPS, steps_of
from hassescope.model.table import Table
from hassescope.search import Subgroup, quality, shortest_rule

_MOST_BARS = 24


class Reading(NamedTuple):
    """Any rule, found or made by hand, on the rows of a discovery."""

    conditions: tuple[Condition, ...]
    mask: Bools
    figures: Figures
    quality: float
    sentence: str
    found: Subgroup | None
    """The subgroup of the list or the front that has this rule, and lends it its interval."""


class Distribution(NamedTuple):
    """A column's values as bars, in a set of rows and in the rest."""

    labels: list[str]
    inside: Floats
    outside: Floats
    is_axis: bool
    """Whether the bars are steps along a scale, so that some labels can be left out."""


def read_rule(discovery: Discovery, conditions: Sequence[Condition]) -> Reading:
    problem, found = discovery.problem, found_with_rule(discovery, conditions)
    question = problem.question
    mask = problem.context.mask(found.generator) if found else select(problem.table, conditions)
    figures = measure(question, mask)
    if found:
        figures = msgspec.structs.replace(figures, interval=found.interval)
    score = found.quality if found else quality(discovery.settings, question.scored, mask)
    is_counted = problem.census and found in discovery.subgroups
    if found and (is_counted or found.change):  # A change's rule counts only its new rows.
        overall = problem.overall if question.has_lift else None
        figures = Figures(
            size=found.size,
            coverage=found.size / problem.rows,
            level=found.estimate,
            rest=found.rest,
            lift=found.estimate and found.estimate / overall if overall else None,
            interval=found.interval,
        )
    words = sentence(describe(conditions), question, figures)
    if problem.table.sampling and not is_counted:
        words = f"In the sample, {continuing(words)}"
    return Reading(tuple(conditions), mask, figures, score, words, found)


def rule_of(discovery: Discovery, intent: tuple[int, ...]) -> tuple[Condition, ...]:
    """A concept's rule: the listed one, if the search found that concept."""
    for each in discovery.all_found:
        if each.intent == intent:
            return each.conditions
    context = discovery.problem.context
    return context.conditions(shortest_rule(context, intent))


def found_with_rule(discovery: Discovery, conditions: Sequence[Condition]) -> Subgroup | None:
    """The subgroup of the list or the front that has this rule."""
    return next((each for each in discovery.all_found if {*each.conditions} == {*conditions}), None)


def contrasts(problem: Problem, reading: Reading, most: int = 8) -> pd.DataFrame:
    """The other columns in which the rows differ most from the rest, each by one attribute."""
    context, masses = problem.context, problem.masses
    frame = pd.DataFrame(
        {
            "column": [attribute.conditions[0].column for attribute in context.attributes],
            "attribute": context.attribute_names,
            "inside": _shares(context, reading.mask, masses),
            "outside": _shares(context, ~reading.mask, masses),
        }
    )
    gaps = (frame["inside"] - frame["outside"]).sort_values(ascending=False, kind="stable")
    ranked = frame.loc[gaps.index[gaps > 0]].drop_duplicates("column")
    used = [condition.column for condition in reading.conditions]
    return ranked[~ranked["column"].isin(used)].head(most).reset_index(drop=True)


def distribution(
    table: Table,
    name: str,
    mask: Bools,
    amounts: Floats | Ints | None = None,
    cuts: Sequence[float] = (),
) -> Distribution:
    """The bars of a column, to which each row adds its amount. None straddles one of the `cuts`."""
    if is_axis := table.columns[name].is_quantity:
        labels, bars = _number_bars(table, name, cuts)
    else:
        labels, bars = _category_bars(table.frame[name], mask)
    return _counted(labels, bars, table.frame[name].isna().to_numpy(), mask, amounts, is_axis)


def _counted(
    labels: list[str],
    bars: Ints,
    missing: Bools,
    mask: Bools,
    amounts: Floats | Ints | None,
    is_axis: bool,
) -> Distribution:
    if missing.any():
        labels, bars = [*labels, "(missing)"], np.where(missing, len(labels), bars)
    both = np.bincount(2 * bars + mask, amounts, 2 * len(labels)).astype(np.float64)
    return Distribution(labels, both[1::2], both[::2], is_axis)


def condition_distributions(problem: Problem, reading: Reading) -> dict[str, Distribution]:
    """For each column of the rule, by its phrase: the rows that pass that part, and the others."""
    table, counts, found = problem.table, problem.target.counts, {}
    for topic in dict.fromkeys(each.topic for each in reading.conditions):
        own = [each for each in reading.conditions if each.topic == topic]
        name, op, passing = own[0].column, own[0].op, select(table, own)
        if op in STEPS:
            labels, bars = [*STEPS[op]], steps_of(table, name, op)
            found[describe(own)] = _counted(labels, bars, bars < 0, passing, counts, op == "hour")
        elif op in PARTS:  # Its cells would be people's texts.
            missing = table.frame[name].isna().to_numpy()
            found[describe(own)] = _counted(
                ["no", "yes"], passing * 1, missing, passing, counts, False
            )
        else:
            values = (c.value for c in own if table.columns[name].is_quantity)
            cuts = [table.to_number(name, each) for each in values if isinstance(each, float | str)]
            found[describe(own)] = distribution(table, name, passing, counts, cuts)
    return found


def overlaps(problem: Problem, subgroups: Sequence[Subgroup]) -> Floats:
    """For each pair, the rows in both over the rows in either (Jaccard)."""
    extents = np.array([problem.context.extent(each.generator) for each in subgroups])
    both = np.array([_sums(extents & extent, problem.target.counts) for extent in extents])
    own = both.diagonal()
    return np.asarray(both / (own[:, None] + own - both))


def roc_points(problem: Problem, subgroups: Sequence[Subgroup]) -> Floats | None:
    """For each subgroup, the share that it holds of the other rows and of the positives.

    None if the question has no positives.
    """
    scored = problem.question.scored
    if scored.is_numeric:
        return None
    extents = np.array([problem.context.extent(each.generator) for each in subgroups])
    positives = scored.values != (problem.question.direction == "low")
    sides = [pack(rows) for rows in (~positives, positives)]
    masses = scored.masses
    return np.transpose([_sums(extents & s, masses) / _sums(s[None], masses) for s in sides])


def _shares(context: Context, mask: Bools, masses: Floats | None) -> Floats:
    """For each attribute, the share of these rows that have it."""
    rows = pack(mask)
    return _sums(context.columns & rows, masses) / (_sums(rows[None], masses)[0] or 1)


def _sums(row_sets: Bits, amounts: Floats | Ints | None) -> Floats:
    if amounts is None:
        return sizes(row_sets).astype(np.float64)
    return np.array([amounts @ unpack(each, len(amounts)) for each in row_sets], np.float64)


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
