"""Rules at work: which rows of any table pass them."""

from collections.abc import Sequence

import pandas as pd

from hassescope.base.errors import InputError
from hassescope.base.progress import Progress, silent
from hassescope.model.conditions import Condition, describe, select
from hassescope.model.settings import Settings
from hassescope.model.table import Table
from hassescope.reading import Source, read_alike

Rules = Sequence[Sequence[Condition]]


def read_for_rules(
    source: Source,
    first: Table,
    settings: Settings,
    rules: Rules,
    more: Sequence[str] = (),
    *,
    sheet: str | None = None,
    progress: Progress = silent,
) -> Table:
    """The source, read like `first`: the columns of the rules, and those of `more` that it has."""
    names = [each.column for rule in rules for each in rule]
    table = read_alike(source, first, settings, [*names, *more], sheet=sheet, progress=progress)
    if absent := [name for name in names if name not in table.frame]:
        raise InputError(f"The rules need the column {absent[0]!r}, which {table.name} lacks.")
    return table


def marks(table: Table, rules: Rules) -> pd.DataFrame:
    """A Boolean column for each rule, under its text."""
    masks = {describe(rule): select(table, rule) for rule in rules}
    return pd.DataFrame(masks, table.frame.index, dtype=bool)
