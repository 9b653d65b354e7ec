"""The rules of a discovery, tried on another table."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from os import PathLike

import msgspec
import numpy as np

from hassescope.base.bits import Bools
from hassescope.base.errors import InputError
from hassescope.base.progress import Progress, silent
from hassescope.discovery.evidence import Check, Trial
from hassescope.discovery.result import Discovery
from hassescope.model.questions import Question
from hassescope.model.table import Table
from hassescope.model.target import labelled_rows, read_target
from hassescope.reading import RawTable, Source, Upload, read_alike
from hassescope.validation.checking import check_rules, count_rules, numbered_rules
from hassescope.validation.renamed import renamed, renamed_in_rule
from hassescope.validation.repeated_rows import repeated_rows

_ALL_SEARCHED = "All of these rows are among those that were searched, so they show nothing new."


def apply_rules(
    discovery: Discovery, source: Source, progress: Progress = silent, *, sheet: str | None = None
) -> Trial:
    """The listed rules, and the edited one, on another table.

    If it cannot answer the question, as when it lacks the target, only their rows are counted.
    """
    first, asked = discovery.problem.table, [discovery.problem.target.column]
    names = [each.column for _, rule in numbered_rules(discovery) for each in rule]
    table = read_alike(
        source, first, discovery.settings, [*names, *asked], sheet=sheet, progress=progress
    )
    if absent := [name for name in names if name not in table.frame]:
        raise InputError(f"The rules need the column {absent[0]!r}, which {table.name} lacks.")
    file = table.name if isinstance(source, str | PathLike | Upload) else None
    try:
        trial = _trial(discovery, table, asked)
    except InputError as error:
        checks = count_rules(discovery, table, lambda mask: int(np.count_nonzero(mask)))
        trial = Trial(rows=len(table), checks=checks, obstacle=str(error), notices=table.notices)
    return msgspec.structs.replace(trial, file=file, sheet=sheet)


def _trial(discovery: Discovery, whole: Table, asked: Sequence[str]) -> Trial:
    if absent := [name for name in asked if name not in whole.frame]:
        raise InputError(f"There is no column {absent[0]!r} here.")
    table, question = _ask_again(discovery, whole)
    repeated = _repeated(discovery, table)
    count = question.target.size(repeated)
    if repeated.any() and not repeated.all():
        table, question = table.take(~repeated), question.take(~repeated)
    checks = check_rules(
        discovery, table, question, partial(renamed_in_rule, discovery.problem.table, table)
    )
    return Trial(
        rows=question.target.size(),
        checks=tuple(map(_untested, checks)) if repeated.all() else checks,
        repeated=count,
        obstacle=_ALL_SEARCHED if repeated.all() else None,
        notices=table.notices,
    )


def _ask_again(discovery: Discovery, table: Table) -> tuple[Table, Question]:
    first, target = discovery.problem.table, discovery.problem.target
    table = labelled_rows(table, target.column)
    has_categories = first.columns[target.column].kind not in ("number", "date")
    if has_categories and (cause := renamed(first, table, target.column, [str(target.positive)])):
        raise InputError(cause)
    target = read_target(table, target.column, target.positive)
    return table, replace(discovery.problem.question, target=target)


def _repeated(discovery: Discovery, table: Table) -> Bools:
    """By all the columns that both tables have, since an ID tells most."""
    first = discovery.problem.table
    columns = dict.fromkeys(table.columns, table)
    if others := [name for name in first.columns if name not in columns]:
        with suppress(InputError):  # A column that no rule needs may hold anything.
            rest = read_alike(RawTable(table.cells), first, discovery.settings, others)
            columns |= dict.fromkeys(rest.columns, rest.take(table.places))
    return repeated_rows(first, columns)


def _untested(check: Check) -> Check:
    return msgspec.structs.replace(check, p_value=None)
