"""What narrows a question: the rows to search within, what is given, and the columns of rules."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from hassescope.base.errors import InputError, option
from hassescope.model.conditions import Condition, describe, select
from hassescope.model.parts import FREE_TEXT
from hassescope.model.rule_text import Rule, parse_rule
from hassescope.model.settings import Settings
from hassescope.model.table import Table
from hassescope.questions.units.finding import NAMES_UNITS
from hassescope.reading.types.categories import natural_order

Given = str | Rule
"""A column, or a rule."""

_STILL_NAMED = (None, NAMES_UNITS, FREE_TEXT)


def read_scope(table: Table, settings: Settings) -> tuple[Rule, tuple[Given, ...]]:
    """The conditions to search within, and what is given."""
    within = (each for text in settings.within for each in parse_rule(table, text))
    columns = {name.casefold(): name for name in table.columns} | {n: n for n in table.columns}
    given = (
        columns.get(text) or columns.get(text.casefold()) or parse_rule(table, text)
        for text in settings.given
    )
    return tightest(table, [*within]), tuple(dict.fromkeys(given))


def settled(table: Table, settings: Settings) -> tuple[Table, Settings]:
    """With the rules as they are printed, and in order any codes, such as grades, that they cut."""
    within, given = read_scope(table, settings)
    rules = [within, *(each for each in given if not isinstance(each, str))]
    for each in (each for rule in rules for each in rule if each.op in ("<=", ">")):
        if table.columns[each.column].kind == "category" and (
            order := natural_order(table.frame[each.column].cat.categories)
        ):
            table = with_order(table, each.column, order)
    texts = [each if isinstance(each, str) else describe(each) for each in given]
    return table, settings.replace(within=within, given=texts)


def with_order(table: Table, name: str, order: Sequence[str]) -> Table:
    frame = table.frame.copy(deep=False)
    frame[name] = frame[name].cat.set_categories(pd.Index([*order], dtype="str"), ordered=True)
    ordered = replace(table.columns[name], kind="ordered")
    return replace(table, frame=frame, columns={**table.columns, name: ordered})


def columns_in(given: Sequence[Given]) -> list[str]:
    names = ([each] if isinstance(each, str) else [c.column for c in each] for each in given)
    return list(dict.fromkeys(name for some in names for name in some))


def tightest(table: Table, conditions: Sequence[Condition]) -> Rule:
    """Without any that another of them implies, as age > 50 does age > 30."""
    kept = list(dict.fromkeys(conditions))
    for loose in kept.copy():
        if any(each is not loose and implies(table, each, loose) for each in kept):
            kept.remove(loose)
    return tuple(kept)


def implies(table: Table, tight: Condition, loose: Condition) -> bool:
    name = tight.column
    if name != loose.column or tight.topic != name or loose.topic != name:
        return False
    if table.columns[name].is_quantity:
        if tight.op != loose.op or tight.op not in ("<=", ">"):
            return False
        ours, theirs = (table.to_number(name, str(each.value)) for each in (tight, loose))
        return ours >= theirs if tight.op == ">" else ours <= theirs
    kind = table.frame[name].cat.categories
    cells = pd.Categorical.from_codes([-1, *range(len(kind))], kind)
    values = replace(table, frame=pd.DataFrame({name: cells}))
    # A negation also takes the categories that only other tables have.
    is_open = tight.op in ("!=", "not in") and loose.op in ("=", "in")
    return not is_open and not (tight.mask(values) & ~loose.mask(values)).any()


def for_rules(table: Table, settings: Settings) -> Table:
    """The table as cuts and rules see it. Models and units still read the other columns."""
    others = [name for name in table.columns if settings.only and name not in settings.only]
    given = [name for name in settings.given if name in table.columns]
    return table.leaving_out(others, "others were chosen").leaving_out(given, "it is given")


def check_scope(table: Table, settings: Settings, own: Sequence[str]) -> None:
    """`own` are the question's columns."""
    within, given = read_scope(table, settings)
    named = {"within": columns_in([within]), "given": columns_in(given), "only": settings.only}
    for field, names in named.items():
        for name in names:
            if name in own and (field != "within" or name == settings.target):
                raise InputError(
                    f"{name!r} defines the question, so {option(field)} cannot use it."
                )
    for rule in (each for each in given if not isinstance(each, str)):
        if not select(table, rule).any():
            raise InputError(f"No row has {describe(rule)}, so it cannot be given.")
    for name in settings.only:
        why = "it is given" if name in given else table.column(name).left_out
        if why not in _STILL_NAMED:
            raise InputError(f"{option('only')} names {name!r}, which makes no rules: {why}.")
