"""From a table to what a search needs: the target, the cuts and the context."""

from dataclasses import dataclass

from hassescope.context import Context
from hassescope.discretization import Cuts, subgroup_cuts
from hassescope.progress import Progress, silent
from hassescope.scaling import scale
from hassescope.settings import Settings
from hassescope.table import Table
from hassescope.target import Target, choose_target, labelled_rows


@dataclass(frozen=True, eq=False)
class Problem:
    """Row i of the table is item i of the target and object i of the context."""

    table: Table
    target: Target
    cuts: Cuts
    context: Context


def prepare(table: Table, settings: Settings, progress: Progress = silent) -> Problem:
    table = labelled_rows(table, settings.target)
    return pose(table, choose_target(table, settings), settings, progress)


def pose(table: Table, target: Target, settings: Settings, progress: Progress = silent) -> Problem:
    """Cut and scale for a given target, which may be a shuffled one."""
    cuts = subgroup_cuts(table, target, settings, progress)
    progress("Building the context", None)
    return Problem(table, target, cuts, scale(table, cuts, settings, "ranges"))
