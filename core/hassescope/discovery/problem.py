"""From a table to what a search needs: the question, the cuts and the context."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hassescope.base.progress import Progress, silent
from hassescope.discovery.leaks import Leak, find_leaks
from hassescope.discretization import Cuts, subgroup_cuts
from hassescope.discretization.cutting import sampled_rows
from hassescope.model.category_sets import CategorySets
from hassescope.model.context import Context
from hassescope.model.scaling import scale
from hassescope.model.settings import Settings
from hassescope.model.table import Table
from hassescope.model.target import Target
from hassescope.questions import Question, ask
from hassescope.search import Origin, Search, Watch
from hassescope.search.prices import independent_cuts

_ROWS_TO_JUDGE_CUTS = 20_000
_FEWEST_CUT_OFF = 4
"""A cut with fewer rows on one side can never be earned, so it does not count as tried."""


@dataclass(frozen=True, eq=False)
class Problem:
    """Row i of the table is item i of the question and object i of the context."""

    table: Table
    question: Question
    cuts: Cuts
    context: Context
    sets: CategorySets | None = None
    """What made the context's sets of categories, if that is still at hand."""

    @property
    def target(self) -> Target:
        return self.question.target

    @cached_property
    def leaks(self) -> list[Leak]:
        return find_leaks(self.table, self.question, self.cuts)


def prepare(table: Table, settings: Settings, progress: Progress = silent) -> Problem:
    return cut_and_scale(*ask(table, settings, progress), settings, progress)


def cut_and_scale(
    table: Table, question: Question, settings: Settings, progress: Progress = silent
) -> Problem:
    """For a given question, which may be a shuffled one."""
    cuts = subgroup_cuts(table, question.scored, settings, progress)
    progress("Building the context", None)
    context = scale(table, cuts, settings, "ranges")
    if not settings.groups_categories:
        return Problem(table, question, cuts, context)
    sets = CategorySets(table, context, question.scored, settings)
    return Problem(table, question, cuts, sets.context, sets)


def start_search(
    problem: Problem, settings: Settings, progress: Progress = silent, watch: Watch | None = None
) -> Search:
    """A search that knows which part the target had in making the context."""
    context, scored, regroup = problem.context, problem.question.scored, None
    if settings.groups_categories:
        sets = problem.sets or CategorySets(problem.table, context, scored, settings)
        # The context of a finished search also has the sets of its later rules.
        context, regroup = sets.context, sets.for_residuals
    origin = Origin(_tried_cuts(problem, settings) if settings.tests_evidence else {}, regroup)
    return Search(context, scored, settings, progress, watch, origin)


def _tried_cuts(problem: Problem, settings: Settings) -> dict[str, float]:
    """A χ² cut is the best of all the gaps between a column's values, and the user's own may be."""
    table, tried = problem.table, dict.fromkeys(problem.cuts, 0.0)
    rows = np.arange(len(table))[sampled_rows(table, settings, problem.target.counts)]
    rows = rows[:: len(rows) // _ROWS_TO_JUDGE_CUTS + 1]
    for name, cuts in problem.cuts.by_column.items():
        if any(cut.origin != "quantile" for cut in cuts):
            below = np.unique(table.numbers(name)[rows], return_counts=True)[1].cumsum()
            inner = below[(below >= _FEWEST_CUT_OFF) & (below <= len(rows) - _FEWEST_CUT_OFF)]
            tried[name] = independent_cuts(inner / len(rows))
    return tried
