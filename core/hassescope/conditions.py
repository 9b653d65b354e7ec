"""Conditions on one column, the attributes made of them, and their wording."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

import msgspec
import numpy as np
import pandas as pd

from hassescope.bits import Bools
from hassescope.errors import InputError
from hassescope.table import Table

Op = Literal["=", "!=", "<=", ">", "missing"]
Value = bool | float | str | None

_SYMBOLS = {"=": "=", "!=": "≠", "<=": "≤", ">": ">"}


class Condition(msgspec.Struct, frozen=True):
    """A test of one cell. A missing cell passes `missing` and no other.

    The value is a number, a category, an ISO date, or True for a cross in a cross table.
    """

    column: str
    op: Op
    value: Value = None

    def __str__(self) -> str:
        if self.op == "missing":
            return f"{self.column} is missing"
        if self.value is True:
            return self.column
        return f"{self.column} {_SYMBOLS[self.op]} {format_value(self.value)}"

    def mask(self, table: Table) -> Bools:
        """Which rows pass."""
        kind = table.column(self.column).kind
        cells = table.frame[self.column]
        if self.value is None:
            return cells.isna().to_numpy()
        if kind in ("number", "date"):
            places = table.numbers(self.column)
            present = ~np.isnan(places)
            place = table.to_number(self.column, self.value)
        else:
            places = np.asarray(cells.cat.codes)
            present = places >= 0
            place = cells.cat.categories.get_indexer(pd.Index([format_value(self.value)]))[0]
            if self.op in ("<=", ">") and (kind != "ordered" or place < 0):
                raise InputError(f"'{self}' needs an order on {self.column!r} with that value.")
        compare = {"=": np.equal, "!=": np.not_equal, "<=": np.less_equal, ">": np.greater}
        return np.asarray(present & compare[self.op](places, place))


class Attribute(NamedTuple):
    """A column of a formal context: one condition, or the two ends of a bin."""

    name: str
    conditions: tuple[Condition, ...]

    @classmethod
    def of(cls, *conditions: Condition) -> "Attribute":
        return cls(describe(conditions), conditions)

    @classmethod
    def named(cls, name: str) -> "Attribute":
        """An attribute of a cross table."""
        return cls(name, (Condition(name, "=", True),))


def select(table: Table, conditions: Iterable[Condition]) -> Bools:
    """Which rows pass all the conditions."""
    passing = np.ones(len(table), np.bool_)
    for condition in conditions:
        passing &= condition.mask(table)
    return passing


def format_value(value: Value) -> str:
    """A number as the shortest text that reads back as exactly that number."""
    return repr(float(value)).removesuffix(".0") if isinstance(value, float) else str(value)


def describe(conditions: Sequence[Condition]) -> str:
    """Conditions as a rule, with both ends of a range in one phrase."""
    return " and ".join(phrases(conditions)) or "all rows"


def phrases(conditions: Sequence[Condition]) -> list[str]:
    lower = {each.column: each for each in conditions if each.op == ">"}
    upper = {each.column: each for each in conditions if each.op == "<="}
    return [
        f"{format_value(lower[each.column].value)} < {each}"
        if each is upper.get(each.column) and each.column in lower
        else str(each)
        for each in conditions
        if not (each is lower.get(each.column) and each.column in upper)
    ]
