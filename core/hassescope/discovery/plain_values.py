"""The parts of a result as its JSON and its DataFrame have them."""

from collections.abc import Sequence
from typing import Any

import msgspec
import numpy as np
import pandas as pd

from hassescope.discovery.census import about_the_sample
from hassescope.discovery.contributions import contributions
from hassescope.discovery.discretion import Discretion
from hassescope.discovery.figures import measure
from hassescope.discovery.problem import Problem
from hassescope.discovery.trials import Trial
from hassescope.model.conditions import Condition, describe, select
from hassescope.model.settings import Settings
from hassescope.questions.offer import PLAIN
from hassescope.search import Subgroup


def as_frame(
    problem: Problem, subgroups: Sequence[Subgroup], is_tested: bool, held_out: Trial | None
) -> pd.DataFrame:
    fields = ["rule", "size"]
    if problem.question.offer is PLAIN:
        fields.append("mean" if problem.target.is_numeric else "positives")
    fields += ["estimate", "interval", "rest", "earned", "added"]
    fields += ["quality", "delta", "certified", *["p_value"] * is_tested]
    rows = [[getattr(each, field) for field in fields] for each in subgroups]
    frame = pd.DataFrame(rows, pd.RangeIndex(1, len(rows) + 1, name="rank"), fields)
    if problem.question.settings.period:
        for place, name in enumerate(("before", "after", "part", "mix", "rate"), 2):
            frame.insert(place, name, [getattr(each.change, name) for each in subgroups])
    if held_out:
        frame.insert(1, "held_out", np.array([each.level for each in held_out.checks], np.float64))
    return frame


def of_problem(problem: Problem, settings: Settings) -> dict[str, Any]:
    sample = _of_sample(problem, settings.sample_seed) if problem.table.sampling else None
    return {
        "rows": problem.rows,
        **({"sample": sample} if sample else {}),
        "attributes": problem.context.n_attributes,
        "target": settings.target and problem.target.column,
        "positive": problem.target.positive,
        "kind": problem.question.offer.name,
        "question": problem.question.title,
        "figure": problem.question.figure_name,
        "overall": problem.overall,
    }


def _of_sample(problem: Problem, seed: int) -> dict[str, Any]:
    table, census = problem.table, problem.census
    assert table.sampling
    return {
        "rows": len(table),
        "table_rows": table.sampling.rows,
        "seed": seed,
        "whole_units": list(table.sampling.unit),
        "has_more_of_rare_class": bool(table.sampling.rare),
        "exact_sizes": census is not None,
        "exact_figures": bool(census and census.has_levels),
        "about": about_the_sample(table, problem.question, census),
    }


def of_rule(problem: Problem, conditions: Sequence[Condition]) -> dict[str, Any]:
    figures = measure(problem.question, select(problem.table, conditions))
    fields = {"rule": describe(conditions), "conditions": conditions, "size": figures.size}
    levels = {"estimate": figures.level, "interval": figures.interval, "rest": figures.rest}
    return {**as_json(fields | levels), **particulars(problem, conditions)}


def particulars(problem: Problem, conditions: Sequence[Condition]) -> dict[str, Any]:
    details = problem.details(conditions)
    return {
        "details": as_json([each._asdict() for each in details]),
        "contributions": as_json([c._asdict() for c in contributions(problem, conditions)]),
    }


def of_subgroup(subgroup: Subgroup, discretion: Discretion) -> dict[str, Any]:
    fields = as_json(subgroup)
    fields["intent"] = discretion.intent(subgroup.intent)
    del fields["generator"]
    optional = ("positives", "mean", "p_value", "added", "covered", "change")
    return {
        name: value for name, value in fields.items() if value is not None or name not in optional
    }


def as_json(value: object) -> Any:
    """With lists for tuples, and None for a number that is not finite."""
    return msgspec.json.decode(msgspec.json.encode(value))
