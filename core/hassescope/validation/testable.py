"""Which rules can be tested on the rows of their own table."""

from hassescope.discovery import Discovery
from hassescope.search import Subgroup


def rests_on_own_cut(discovery: Discovery, subgroup: Subgroup) -> bool:
    """A cut set by hand may have been chosen with the labels in view. No test can repeat that."""
    table = discovery.problem.table
    return any(
        table.to_number(each.column, each.value) == table.to_number(each.column, cut)
        for each in subgroup.conditions
        if each.value is not None and table.columns[each.column].kind in ("number", "date")
        for cut in discovery.settings.own_cuts.get(each.column, ())
    )
