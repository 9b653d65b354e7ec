"""The rules of a discovery, tried on another table."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

import msgspec
import numpy as np

from hassescope.base.bits import Bools
from hassescope.base.errors import InputError
from hassescope.base.formatting import listed
from hassescope.base.progress import Progress, silent
from hassescope.discovery.members import read_for_rules
from hassescope.discovery.result import Discovery
from hassescope.discovery.solving import file_name
from hassescope.discovery.trials import RuleCheck, Trial
from hassescope.model.table import Table
from hassescope.questions import ask_again
from hassescope.reading import RawTable, Source, read_alike
from hassescope.validation.checking import check_rules, count_rules, numbered_rules
from hassescope.validation.renamed import new_categories, renamed, renamed_in_rule
from hassescope.validation.repeated_rows import repeated_rows
from hassescope.validation.shared_units import SharedUnits

_ALL_SEARCHED = "All of these rows are among those that were searched, so they show nothing new."


def apply_rules(
    discovery: Discovery, source: Source, progress: Progress = silent, *, sheet: str | None = None
) -> Trial:
    """The listed rules, and the edited one, on another table.

    If it cannot answer the question, as when it lacks the target, only their rows are counted.
    """
    first, question = discovery.problem.table, discovery.problem.question
    rules = [rule for _, rule in numbered_rules(discovery)]
    asked = [*question.needs, *question.adjusts_for(first)]
    table = read_for_rules(
        source, first, discovery.settings, rules, asked, sheet=sheet, progress=progress
    )
    try:
        trial = _trial(discovery, table, progress)
    except InputError as error:
        size = partial(_size, discovery, table)
        rows, checks = size(np.ones(len(table), np.bool_)), count_rules(discovery, table, size)
        trial = Trial(rows=rows, checks=checks, obstacle=str(error), notices=table.notices)
    return msgspec.structs.replace(trial, file=file_name(source), sheet=sheet)


def _trial(discovery: Discovery, whole: Table, progress: Progress) -> Trial:
    asked = discovery.problem.question
    needed = [name for name in asked.needs if name != asked.settings.count]
    if absent := [name for name in needed if name not in whole.frame]:
        raise InputError(f"The question needs the column {absent[0]!r}, which is not here.")
    table, question = ask_again(asked, _with_classes_checked(discovery, whole), progress)
    repeated = _repeated(discovery, table)
    shared = SharedUnits(discovery.problem.table, asked, table)
    repeated = repeated | shared.dropped
    count = question.target.size(repeated)
    if repeated.any() and not repeated.all():
        table, question = ask_again(asked, table.take(~repeated), progress)
    if not question.scored.varies:
        raise InputError(f"The {question.figure_name} of {question.subject} is the same in all.")
    first = discovery.problem.table
    checks = check_rules(
        discovery,
        table,
        question,
        lambda rule: (
            renamed_in_rule(first, table, rule) or shared.obstacle(discovery.problem.own(rule))
        ),
    )
    return Trial(
        rows=question.target.size(),
        checks=tuple(map(_untested, checks)) if repeated.all() else checks,
        repeated=count,
        obstacle=_ALL_SEARCHED if repeated.all() else None,
        notices=table.notices,
    )


def _with_classes_checked(discovery: Discovery, table: Table) -> Table:
    """Refuses a table that calls the sought class otherwise, and notes any other new class."""
    first, target = discovery.problem.table, discovery.problem.target
    if first.columns[target.column].is_quantity or target.is_numeric:
        return table
    if cause := renamed(first, table, target.column, [str(target.positive)]):
        raise InputError(cause)
    if not (new := new_categories(first, table, target.column)):
        return table
    notice = (
        f"{target.column!r} has {listed(new)}, which the searched table lacks. "
        f"Such rows do not count as {target}."
    )
    return replace(table, notices=(*table.notices, notice))


def _size(discovery: Discovery, table: Table, mask: Bools) -> int:
    """The rows as they would be written out."""
    if (count := discovery.problem.question.settings.count) and count in table.frame:
        return int(np.nansum(table.frame[count].to_numpy(np.float64)[mask]))
    return int(np.count_nonzero(mask))


def _repeated(discovery: Discovery, table: Table) -> Bools:
    """By all the columns that both tables have, since an ID tells most."""
    first = discovery.problem.table
    columns = dict.fromkeys(table.columns, table)
    # An empty one may have been dropped from a saved analysis.
    filled = (name for name, cells in first.frame.items() if cells.notna().any())
    if others := [str(name) for name in filled if name not in columns]:
        with suppress(InputError):  # A column that no rule needs may hold anything.
            rest = read_alike(RawTable(table.cells), first, discovery.settings, others)
            columns |= dict.fromkeys(rest.columns, rest.take(table.places))
    return repeated_rows(first, columns)


def _untested(check: RuleCheck) -> RuleCheck:
    return msgspec.structs.replace(check, p_value=None)
