"""A saved analysis holds the table. The columns that play no part in it can stay behind."""

from dataclasses import replace

import numpy as np
import pandas as pd

from hassescope.base.formatting import counted, listed
from hassescope.discovery.result import Discovery
from hassescope.model.table import Column
from hassescope.questions.scope import columns_in

_EMPTIED = "Its cells were not saved."
_NUMBERED = "Its cells were saved as numbers, which only tell the units apart."


def droppable(discovery: Discovery) -> list[str]:
    """The left-out columns that neither the question nor a rule needs."""
    question = discovery.problem.question
    rules = [each.conditions for each in discovery.problem.context.attributes]
    needed = {c.column for rule in (*rules, *discovery.edited_rules) for c in rule}
    needed |= {*question.columns, *columns_in([question.within, *question.given])}
    needed |= {name for unit in question.units if unit.days for name in unit.columns}
    return [
        name
        for name, column in discovery.problem.table.columns.items()
        if column.left_out and name not in needed and not {_EMPTIED, _NUMBERED} & {*column.changes}
    ]


def what_is_saved(discovery: Discovery) -> str:
    rows = counted(len(discovery.problem.table.cells), "row")
    also = f", with the left-out {listed(names)}" if (names := droppable(discovery)) else ""
    if discovery.problem.table.sampling:
        return f"A saved analysis holds the sample: {rows}{also}."
    return f"A saved analysis holds your table: all {rows}{also}."


def without_left_out(discovery: Discovery) -> Discovery:
    """With those columns emptied, and the rows' names gone.

    The columns keep their names, so the settings and the code still fit the user's file.
    """
    problem, table = discovery.problem, discovery.problem.table
    of_units = {name for unit in problem.question.units for name in unit.columns}
    cells, skipped = table.cells.reset_index(drop=True), table.skipped.copy()
    frame, columns = table.frame.set_axis(table.places), dict(table.columns)
    for name in droppable(discovery):
        own = np.full(len(cells), "", object)
        if name in of_units:
            numbers = pd.factorize(frame[name])[0] + 1
            own[table.places] = np.where(numbers > 0, numbers.astype(str), "")
        cells[name] = pd.array(own, "str")
        frame[name] = cells[name].replace("", None).astype("category").iloc[table.places]
        if name in skipped:
            skipped[name] = ""
        change, old = _NUMBERED if name in of_units else _EMPTIED, columns[name]
        columns[name] = Column(name, "category", old.left_out, (change,), header=old.header)
    notices = discovery.discretion.sentences(table.notices)
    table = replace(
        table, frame=frame, cells=cells, skipped=skipped, columns=columns, notices=notices
    )
    return replace(discovery.without_cells(), problem=replace(problem, table=table))
