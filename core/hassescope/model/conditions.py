"""Conditions on one column, the attributes made of them, and their wording."""

import math
import re
from collections.abc import Iterable, Sequence
from numbers import Real
from typing import Literal, NamedTuple, cast, get_args

import msgspec
import numpy as np
import pandas as pd
from msgspec.structs import astuple

from hassescope.base.bits import Bools
from hassescope.base.errors import InputError
from hassescope.model import cycles
from hassescope.model.parts import Part, index_of, is_one
from hassescope.model.table import Table

Op = Literal[
    "=", "!=", "<=", ">", "in", "not in", "missing",
    "weekday", "month", "hour",
    "has tag", "lacks tag", "has word", "lacks word",
]  # fmt: skip
Value = bool | float | str | tuple[str, ...] | None

_OPS = get_args(Op)
_SYMBOLS = {"=": "=", "!=": "≠", "<=": "≤", ">": ">", "in": "in", "not in": "not in"}
PARTS: dict[str, Part] = {
    "has tag": "tag",
    "lacks tag": "tag",
    "has word": "word",
    "lacks word": "word",
}
_NEGATIVE = ("!=", "not in", "lacks tag", "lacks word")
_SIGNS = tuple("<>=≤≥≠")
_BAND = re.compile(r"[\d.,]+ ?(to|-|–) ?\d[^-]*")
_IN_WORDS = {"=": "is", "!=": "is not", "<=": "up to", ">": "above"}
_COMPARISONS = {"=": np.equal, "!=": np.not_equal, "<=": np.less_equal, ">": np.greater}


class Condition(msgspec.Struct, frozen=True):
    """A test of one cell. A missing cell passes `missing` and no other.

    The value is a number, a category, an ISO date, or True for a cross in a cross table. For
    `in` and `not in` it is a tuple of categories. For `weekday`, `month` and `hour` it is the two
    ends of a run, such as ("November", "February") or ("22:00", "03:00").
    """

    column: str
    op: Op
    value: Value = None

    def __post_init__(self) -> None:
        if self.op not in _OPS:
            known = ", ".join(map(repr, _OPS))
            raise InputError(f"There is no operator {self.op!r}. There are: {known}.")
        if not isinstance(self.column, str):
            raise InputError(f"A condition's column must be given as text, not {self.column!r}.")
        if self.op != "=" or not isinstance(self.value, (str, bool)):  # Those come by the thousand.
            msgspec.structs.force_setattr(self, "value", _checked(self.op, self.value))

    def __str__(self) -> str:
        if self.op == "missing":
            return f"{self.column} is missing"
        column, op, value = self.column, self.op, self.value
        if value is True and op == "=":
            return column
        if op in cycles.STEPS and isinstance(value, tuple):
            return f"{column} {cycles.phrase(op, value)}"
        if op in PARTS:
            part = f'the word "{value}"' if PARTS[op] == "word" else value
            return f"{column} {'lacks' if op in _NEGATIVE else 'contains'} {part}"
        if _is_a_range(op, value):
            return f'{column} {_IN_WORDS[op]} "{value}"'
        return f"{column} {_SYMBOLS[op]} {format_value(value)}"

    @property
    def topic(self) -> str:
        """Its column, and which side of it: a date's hour is as good as another column."""
        side = PARTS.get(self.op) or (self.op if self.op in cycles.STEPS else None)
        return f"{self.column} ({side})" if side else self.column

    def mask(self, table: Table) -> Bools:
        """Which rows pass."""
        return Tester(table, self.column).passing(self)

    def worded_for(self, table: Table) -> "Condition":
        """An equal condition, which says so if it leaves out blanks that a reader would expect."""
        is_misleading = self.op in _NEGATIVE and table.frame[self.column].hasnans
        return (_NotMissing if is_misleading else Condition)(self.column, self.op, self.value)


class _NotMissing(Condition, frozen=True):
    def __str__(self) -> str:
        return f"{Condition.__str__(self)} (not missing)"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Condition) and astuple(self) == astuple(other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(Condition(*astuple(self)))

    def __repr__(self) -> str:
        return repr(Condition(*astuple(self)))


def _is_a_range(op: Op, value: Value) -> bool:
    """A category such as <=20, beside which a sign would be hard to read; or 30-35 as a bound."""
    return isinstance(value, str) and (
        value.startswith(_SIGNS) or (op in ("<=", ">") and bool(_BAND.fullmatch(value)))
    )


def _checked(op: Op, value: object) -> Value:
    if op == "missing":
        if value is None:
            return None
        raise InputError(f"'missing' takes no value, but was given {value!r}.")
    if op in cycles.STEPS:
        names = cycles.STEPS[op]
        if isinstance(value, tuple | list) and len(value) == 2 and all(v in names for v in value):
            return tuple(value)
        raise InputError(f"{op!r} needs two ends such as {(names[-1], names[1])}, not {value!r}.")
    if op in PARTS:
        if isinstance(value, str) and is_one(value, PARTS[op]):
            return value
        raise InputError(f"{op!r} needs one {PARTS[op]}, not {value!r}.")
    if op in ("in", "not in"):
        if isinstance(value, tuple | list) and value and all(isinstance(v, str) for v in value):
            return tuple(value)
        raise InputError(f"{op!r} needs a list of categories, each as text, not {value!r}.")
    if isinstance(value, bool | np.bool_):
        if op in ("=", "!="):
            return bool(value)
    elif isinstance(value, str):
        return value
    elif isinstance(value, Real) and math.isfinite(value):
        return float(value)
    raise InputError(f"{op!r} needs one number, category or ISO date, not {value!r}.")


class Tester:
    """Tests any number of conditions on one column, whose cells it fetches once."""

    def __init__(self, table: Table, name: str) -> None:
        self._table = table
        self._is_quantity = table.column(name).is_quantity
        if self._is_quantity:
            self._places = table.numbers(name)
            self._present = ~np.isnan(self._places)
        else:
            cells = pd.Categorical(table.frame[name].array)
            self._places = np.asarray(cells.codes)
            self._present = self._places >= 0
            self._categories = cells.categories

    def passing(self, condition: Condition) -> Bools:
        if condition.value is None:
            return ~self._present
        if condition.op in PARTS:
            return self._having(condition)
        if condition.op in cycles.STEPS and isinstance(condition.value, tuple):
            steps = cycles.steps_of(self._table, condition.column, condition.op)
            return np.isin(steps, cycles.run_between(condition.op, condition.value))
        if isinstance(condition.value, tuple):
            return self._among(condition, condition.value)
        place = self._place(condition, condition.value)
        return np.asarray(self._present & _COMPARISONS[condition.op](self._places, place))

    def _among(self, condition: Condition, categories: tuple[str, ...]) -> Bools:
        if self._is_quantity:  # Such as the arms 0, 1 and 2 of a trial.
            numbers = [self._table.to_number(condition.column, each) for each in categories]
            return self._present & np.isin(self._places, numbers, invert=condition.op != "in")
        return self._in_rows(self._categories.isin(categories) == (condition.op == "in"))

    def _having(self, condition: Condition) -> Bools:
        if self._is_quantity:
            raise InputError(f"'{condition}' needs a column of text.")
        having = index_of(self._categories, PARTS[condition.op]).having(str(condition.value))
        return self._in_rows(having != (condition.op in _NEGATIVE))

    def _in_rows(self, by_category: Bools) -> Bools:
        """A missing cell's code is −1."""
        return np.asarray(np.append(by_category, False)[self._places.astype(np.intp)])

    def _place(self, condition: Condition, value: float | str) -> float:
        if self._is_quantity:
            return self._table.to_number(condition.column, value)
        category = format_value(value)
        if isinstance(value, bool):  # Files have true, True and TRUE.
            category = next((c for c in self._categories if c.title() == category), category)
        place = self._categories.get_loc(category) if category in self._categories else -1
        is_ordered = self._table.columns[condition.column].kind == "ordered"
        if condition.op in ("<=", ">") and (not is_ordered or place == -1):
            raise InputError(f"'{condition}' needs an order on the column, with that value in it.")
        return cast(int, place)


class Attribute(NamedTuple):
    """A column of a formal context: one condition, or the two ends of a bin."""

    name: str
    conditions: tuple[Condition, ...]

    @classmethod
    def of(cls, *conditions: Condition) -> "Attribute":
        return cls(describe(conditions) if conditions[1:] else str(conditions[0]), conditions)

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


def worded(table: Table, conditions: Iterable[Condition]) -> tuple[Condition, ...]:
    return tuple(each.worded_for(table) for each in conditions)


def format_value(value: Value) -> str:
    """A number as the shortest text that reads back as exactly that number."""
    if isinstance(value, tuple):
        quoted = (f'"{each}"' if "," in each else each for each in value)
        return f"{{{', '.join(quoted)}}}"
    return repr(float(value)).removesuffix(".0") if isinstance(value, float) else str(value)


def describe(conditions: Sequence[Condition]) -> str:
    """Conditions as a rule, with both ends of a range in one phrase."""
    return " and ".join(phrases(conditions)) or "all rows"


def phrases(conditions: Sequence[Condition]) -> list[str]:
    ends = [each for each in conditions if not _is_a_range(each.op, each.value)]
    lower = {each.column: each for each in ends if each.op == ">"}
    upper = {each.column: each for each in ends if each.op == "<="}
    return [
        f"{format_value(lower[each.column].value)} < {each}"
        if each is upper.get(each.column) and each.column in lower
        else str(each)
        for each in conditions
        if not (each is lower.get(each.column) and each.column in upper)
    ]
