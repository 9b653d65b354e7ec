"""A rule read back from its text: the inverse of `describe`.

Names and categories may hold any sign, and the word "and". So the table decides what a text means.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import product
from typing import cast

import numpy as np

from hassescope.base.errors import InputError, suggestion
from hassescope.model import cycles
from hassescope.model.conditions import Condition, Op, format_value
from hassescope.model.parts import Part, index_of
from hassescope.model.table import Table
from hassescope.model.target import find_class

Rule = tuple[Condition, ...]

_AND = re.compile(r"\s+and\s+", re.I)
_SIGNS = {
    **{"==": "=", "=": "=", "!=": "!=", "≠": "!=", "<>": "!=", "is not ": "!=", "is ": "="},
    **{"<=": "<=", "≤": "<=", "up to ": "<=", ">=": ">=", "≥": ">=", "<": "<", ">": ">"},
    "above ": ">",
}
"""The longer ones before those that they begin with."""
_LOWER_END = re.compile(r"(.+?) *(<=|≤|<) *")
_SET = re.compile(r"(in|not in) *\{(.*)\}", re.S)
_PART = re.compile(r'(contains|lacks) (?:the word "?(.+?)"?|(.+))', re.S)
_EXAMPLE = "Write a rule as it is printed, such as 'age > 30 and sex = female'."


def parse_rule(table: Table, text: str) -> Rule:
    """Of several readings, the one with the fewest phrases."""
    starts = [0, *(each.end() for each in _AND.finditer(text))]
    ends = [*(each.start() for each in _AND.finditer(text)), len(text)]
    readings: dict[int, list[Rule]] = {0: []}
    """By the number of pieces that they have used up."""
    faults: dict[int, InputError] = {}
    for first, start in enumerate(starts):
        for last in range(first, len(ends)) if first in readings else ():
            try:
                longer = [*readings[first], _phrase(table, text[start : ends[last]])]
            except InputError as error:
                faults.setdefault(first, error)
            else:
                readings[last + 1] = min(readings.get(last + 1, longer), longer, key=len)
    if len(ends) not in readings:
        raise faults[max(readings)]
    return tuple(each.worded_for(table) for phrase in readings[len(ends)] for each in phrase)


def _phrase(table: Table, text: str) -> Rule:
    """One condition, or the two ends of a range."""
    faults = []
    for form in dict.fromkeys([text, text.strip().removesuffix(" (not missing)")]):
        for name in sorted((name for name in table.columns if name in form), key=len, reverse=True):
            for found in re.finditer(f"(?={re.escape(name)})", form):
                before, after = form[: found.start()], form[found.start() + len(name) :]
                try:
                    if not before and (rule := _after_column(table, name, after.lstrip())):
                        return rule
                    lower = _LOWER_END.fullmatch(before)
                    if lower and (rule := _after_column(table, name, after.lstrip())):
                        sign = ">" if lower[2] == "<" else ">="
                        return _compared(table, name, sign, lower[1]), *rule
                except InputError as error:
                    faults.append(error)
    if faults:
        raise faults[-1]
    name = re.split(r"[<>=!≤≥≠]| (?:is|in|not|contains|lacks) ", text)[0].strip()
    hint = "" if name in table.columns else f"{suggestion(name, table.columns)} "
    raise InputError(f"{text!r} is no condition on a column of the table. {hint}{_EXAMPLE}")


def _after_column(table: Table, name: str, text: str) -> Rule:
    """Nothing if the text is no test."""
    if text == "is missing":
        return (Condition(name, "missing"),)
    if text in ("", "= True") and "true" in _categories(table, name):
        return (Condition(name, "=", "true"),)
    if found := _SET.fullmatch(text):
        return (Condition(name, cast(Op, found[1]), _members(table, name, found[2])),)
    if found := _PART.fullmatch(text):
        return (_having(table, name, found[1] == "contains", found[2], found[3]),)
    for cycle, names in cycles.STEPS.items():
        for ends in product([each for each in names if each in text], repeat=2):
            if cycles.phrase(cycle, ends) == text:
                return (Condition(name, cast(Op, cycle), ends),)
    for written, sign in _SIGNS.items():
        if text.startswith(written):
            return (_compared(table, name, sign, text.removeprefix(written).removeprefix(" ")),)
    return ()


def _having(table: Table, name: str, has: bool, word: str | None, tag: str | None) -> Condition:
    part = "word" if word else "tag"
    having = Condition(name, cast(Op, f"has {part}"), word or tag)
    cells = table.frame[name]
    if not _categories(table, name):
        raise InputError(f"'{having}' needs a column of text.")
    if not index_of(cells.cat.categories, cast(Part, part)).having(str(having.value)).any():
        raise InputError(f"No cell of {name!r} has the {part} {having.value!r}.")
    return having if has else Condition(name, cast(Op, f"lacks {part}"), having.value)


def _compared(table: Table, name: str, sign: str, text: str) -> Condition:
    """There is no ≥ and no <, so these become a cut at the next lower value."""
    value = _value(table, name, text)
    if sign not in (">=", "<"):
        return Condition(name, cast(Op, sign), value)
    if table.columns[name].is_quantity:
        numbers, cut = table.numbers(name), table.to_number(name, value)
        lower = numbers[np.isfinite(numbers) & (numbers < cut)]
        value = table.to_value(name, lower.max() if len(lower) else cut - 1)
    elif table.columns[name].kind == "ordered" and (
        place := _categories(table, name).index(str(value))
    ):
        value = _categories(table, name)[place - 1]
    else:
        raise InputError(f"Compare {name!r} with ≤, > or =, not with {sign}.")
    return Condition(name, ">" if sign == ">=" else "<=", value)


def _value(table: Table, name: str, text: str) -> float | str:
    bare = re.sub(r"""(?s)\A(["'])(.*)\1\Z""", r"\2", text.strip())
    if table.columns[name].is_quantity:
        number = table.to_number(name, bare)
        return number if table.columns[name].kind == "number" else bare
    categories = _categories(table, name)
    return text if text in categories else find_class(bare, name, categories)


def _members(table: Table, name: str, text: str) -> tuple[str, ...]:
    """Those of a set. One that holds a comma is printed in quotes."""

    def readings(pieces: list[str]) -> Iterator[tuple[str, ...]]:
        if not pieces:
            yield ()
        for count in range(1, len(pieces) + 1):
            with suppress(InputError):
                first = _value(table, name, ",".join(pieces[:count]).removeprefix(" "))
                yield from ((format_value(first), *rest) for rest in readings(pieces[count:]))

    pieces = text.split(",")
    return next(readings(pieces), None) or tuple(str(_value(table, name, each)) for each in pieces)


def _categories(table: Table, name: str) -> list[str]:
    return [] if table.columns[name].is_quantity else table.frame[name].cat.categories.tolist()
