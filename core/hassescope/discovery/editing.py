"""Rules made by hand: what a column allows, and where such a rule lies among the concepts."""

from collections.abc import Sequence

import numpy as np

from hassescope.base.bits import pack
from hassescope.discovery.problem import Problem
from hassescope.model.conditions import Condition, Op, select
from hassescope.model.table import Table

_OF_SETS: tuple[Op, ...] = ("in", "not in")


def comparisons(table: Table, name: str) -> list[Op]:
    kind = table.columns[name].kind
    ranges: list[Op] = ["<=", ">"] if kind in ("number", "date", "ordered") else []
    return [*ranges, "=", "!=", *(() if kind in ("number", "date") else _OF_SETS), "missing"]


def typical_condition(table: Table, name: str) -> Condition:
    """One to start from: up to the median, or of the commonest category."""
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
    valued = typical_condition(table, condition.column) if condition.value is None else condition
    if (value := valued.value) is None:
        return valued
    values = value if isinstance(value, tuple) else (value,)
    return Condition(condition.column, op, tuple(map(str, values)) if op in _OF_SETS else values[0])


def concept_around(problem: Problem, conditions: Sequence[Condition]) -> tuple[int, ...]:
    """The intent of the smallest concept that holds the rule's rows."""
    return problem.context.intent(pack(select(problem.table, conditions)))
