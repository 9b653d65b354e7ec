"""From a table to what a search needs: the target, the cuts and the context."""

from dataclasses import dataclass

from hassescope.base.progress import Progress, silent
from hassescope.discretization import Cuts, subgroup_cuts
from hassescope.model.context import Context
from hassescope.model.scaling import scale
from hassescope.model.settings import Settings
from hassescope.model.table import Table
from hassescope.model.target import Target, choose_target, labelled_rows


@dataclass(frozen=True, eq=False)
class Problem:
    """Row i of the table is item i of the target and object i of the context."""

    table: Table
    target: Target
    cuts: Cuts
    context: Context


def prepare(table: Table, settings: Settings, progress: Progress = silent) -> Problem:
    table = labelled_rows(table, settings.target)
    return cut_and_scale(table, choose_target(table, settings), settings, progress)


def cut_and_scale(
    table: Table, target: Target, settings: Settings, progress: Progress = silent
) -> Problem:
    """Cut and scale for a given target, which may be a shuffled one."""
    cuts = subgroup_cuts(table, target, settings, progress)
    progress("Building the context", None)
    return Problem(table, target, cuts, scale(table, cuts, settings, "ranges"))
