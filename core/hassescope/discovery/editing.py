"""Rules made by hand: what a column allows, and where such a rule lies among the concepts."""

from collections.abc import Sequence

import numpy as np

from hassescope.base.bits import pack
from hassescope.discovery.picking.parts import OPS
from hassescope.discovery.picking.runs import runs_of
from hassescope.discovery.problem import Problem
from hassescope.model.conditions import PARTS, Condition, Op, select
from hassescope.model.cycles import STEPS, ends_of
from hassescope.model.parts import FREE_TEXT, Part, index_of, kind_of_parts
from hassescope.model.table import Table
from hassescope.questions.units.finding import NAMES_UNITS

_OF_SETS: tuple[Op, ...] = ("in", "not in")


def rule_columns(table: Table, target: str | None) -> list[str]:
    """Those that a rule may name, be it only by a word or by one unit."""
    usable = (None, FREE_TEXT, NAMES_UNITS)
    return [
        name for name, each in table.columns.items() if each.left_out in usable and name != target
    ]


def comparisons(table: Table, name: str) -> list[Op]:
    column = table.columns[name]
    if column.is_quantity:
        runs = [each.cycle for each in runs_of(table, name, np.ones(len(table)))]
        return ["<=", ">", "=", "!=", *runs, "missing"]
    part = kind_of_parts(table.frame[name].cat.categories)
    parts = OPS[part] if part else ()
    if column.left_out == FREE_TEXT:
        return [*parts, "missing"]
    ranges: list[Op] = ["<=", ">"] if column.kind == "ordered" else []
    return [*ranges, "=", "!=", *_OF_SETS, *parts, "missing"]


def common_parts(table: Table, name: str, part: Part) -> list[str]:
    """The tags or words of a column, from the one that most cells have."""
    index = index_of(table.frame[name].cat.categories, part)
    return [index.names[each] for each in np.argsort(-np.bincount(index.parts), kind="stable")]


def typical_condition(table: Table, name: str) -> Condition:
    """One to start from: of the commonest tag, word or category, or up to the median."""
    part = next((op for op in comparisons(table, name) if op in PARTS), None)
    if part and (PARTS[part] == "tag" or table.columns[name].left_out == FREE_TEXT):
        return with_op(table, Condition(name, "missing"), part)
    return _typical_value(table, name)


def _typical_value(table: Table, name: str) -> Condition:
    cells = table.frame[name]
    if not table.columns[name].is_quantity:
        commonest = cells.mode().tolist()
        return Condition(name, "=", commonest[0]) if commonest else Condition(name, "missing")
    numbers = table.numbers(name)
    if not (finite := np.isfinite(numbers)).any():
        return Condition(name, "missing")
    median = np.quantile(numbers[finite], 0.5, method="lower")
    return Condition(name, "<=", table.to_value(name, median))


def with_op(table: Table, condition: Condition, op: Op) -> Condition:
    """The condition with another comparison, and a value if that needs one."""
    if op == "missing":
        return Condition(condition.column, op)
    name, was = condition.column, condition.op
    if op in STEPS:
        return Condition(name, op, ends_of(op, len(STEPS[op]) - 2, 2))
    if op in PARTS:
        is_kept = PARTS.get(was) == PARTS[op]
        return Condition(
            name, op, condition.value if is_kept else common_parts(table, name, PARTS[op])[0]
        )
    valued = _typical_value(table, name) if was in ("missing", *STEPS, *PARTS) else condition
    if (value := valued.value) is None:
        return valued
    values = value if isinstance(value, tuple) else (value,)
    return Condition(condition.column, op, tuple(map(str, values)) if op in _OF_SETS else values[0])


def concept_around(problem: Problem, conditions: Sequence[Condition]) -> tuple[int, ...]:
    """The intent of the smallest concept that holds the rule's rows."""
    return problem.context.intent(pack(select(problem.table, conditions)))
