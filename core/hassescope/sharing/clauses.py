"""All that an expression must say: the rule, and which rows of the file were not counted."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np

from hassescope.base.bits import Bools
from hassescope.base.errors import InputError
from hassescope.discovery.result import Discovery
from hassescope.discretization.study import with_all_rows
from hassescope.model.conditions import Condition, select
from hassescope.model.table import Table
from hassescope.questions import answering_rows
from hassescope.questions.change.question import Change
from hassescope.questions.scope import with_order
from hassescope.search import Subgroup
from hassescope.sharing.file_column import FileColumn

Column = TypeVar("Column", bound=FileColumn)


def clauses_of(
    discovery: Discovery,
    conditions: Subgroup | Sequence[Condition],
    kind: Callable[[Table, str], Column],
) -> tuple[list[str], list[Column]]:
    """What a counted row must pass, and the columns that this takes."""
    if discovery.is_half:
        raise InputError("A hold-out test counts a random half, which no expression selects.")
    table, question = _rows_around(discovery), discovery.problem.question
    own = conditions.conditions if isinstance(conditions, Subgroup) else conditions
    conditions = discovery.problem.whole(own)
    columns: dict[str, Column] = {}

    def column(name: str) -> Column:
        if name not in columns:
            columns[name] = kind(table, table.column(name).name)
        return columns[name]

    clauses = [each for c in conditions for each in column(c.column).passing(c)]
    used = {c.column for c in conditions}
    strangers = np.ones(len(table.cells) + len(table.skipped), np.bool_)
    strangers[table.places] = False

    def leave_out(name: str, cells: Bools, clause: str) -> None:
        strangers[cells[column(name).codes]] = False
        clauses.append(clause)
        used.add(name)

    span = [each for each in question.row_conditions if each.op in (">", "<=", "month")]
    for name in question.columns if len(table) < len(table.cells) else ():
        own = [each for each in question.row_conditions if each.column == name]
        if own != span or not span:
            if unfit := column(name).unfit(own, discovery.settings):
                leave_out(name, *unfit)
            continue
        # A range is said by its ends. Only what lies between two periods must be listed.
        whole = with_all_rows(table, discovery.settings)
        every = kind(whole, name)
        clauses += [each for end in span for each in every.passing(end)]
        strangers[whole.places[~select(whole, span)]] = False
        used.add(column(name).name)
        if not isinstance(question, Change):
            continue
        periods = (each.conditions for each in question.periods)
        between = np.zeros_like(strangers)
        between[whole.places] = ~np.any([select(whole, each) for each in periods], axis=0)
        if found := column(name).telling(strangers & between, lists=True):
            leave_out(name, *found)
    if strangers[: len(table.cells)].any():
        raise InputError("No expression can tell the counted rows from those left out.")
    # A file's empty lines are not among its cells, but would pass "is missing".
    if all(c.op == "missing" for c in conditions) and question.columns[0] not in used:
        leave_out(question.columns[0], *column(question.columns[0]).without(None))
    for name, lists in _telling_skipped_rows(table):
        if strangers.any() and (found := column(name).telling(strangers, lists)):
            leave_out(name, *found)
    if strangers.any():
        raise InputError("No expression can tell the table's rows from those that were skipped.")
    return list(dict.fromkeys(clauses)), [each for each in columns.values() if each.name in used]


def _rows_around(discovery: Discovery) -> Table:
    """Those that can answer the question. A clause must also be right outside of `within`."""
    table, question = discovery.problem.table, discovery.problem.question
    if not question.within:
        return table
    whole = with_all_rows(table, discovery.settings)
    for name in table.columns:
        if table.columns[name].kind == "ordered" != whole.columns[name].kind:
            whole = with_order(whole, name, table.frame[name].cat.categories.tolist())
    return answering_rows(whole, question.settings)[0]


def _telling_skipped_rows(table: Table) -> list[tuple[str, bool]]:
    """The columns to try, each with whether its cells may be listed.

    A blank gives nothing away, and a label such as Total less than a figure or a left-out cell.
    """
    if not len(table.skipped):
        return []
    blanks = (table.skipped.isna() | (table.skipped == "")).sum()
    with_blanks = blanks[blanks > 0].sort_values(ascending=False, kind="stable").index
    columns = sorted(table.columns.values(), key=lambda c: (bool(c.left_out), c.is_quantity))
    return [*((name, False) for name in with_blanks), *((each.name, True) for each in columns)]
