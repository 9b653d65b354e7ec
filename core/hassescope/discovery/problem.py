"""From a table to what a search needs: the question, the cuts and the context."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hassescope.base.bits import Floats
from hassescope.base.progress import Progress, silent
from hassescope.discovery.accounting import Accounting
from hassescope.discovery.census import Census
from hassescope.discovery.contexts import Contexts
from hassescope.discovery.leaks import Leak, find_leaks
from hassescope.discretization import Cuts, subgroup_cuts
from hassescope.model.conditions import Condition, select
from hassescope.model.context import Context
from hassescope.model.rule_text import Rule
from hassescope.model.settings import Settings
from hassescope.model.table import Table
from hassescope.model.target import Target
from hassescope.questions import Question, ask
from hassescope.questions.change.question import Change
from hassescope.questions.question import Detail
from hassescope.questions.scope import for_rules, implies
from hassescope.search import Search, Watch


@dataclass(frozen=True, eq=False)
class Problem:
    """Row i of the table is item i of the question and object i of the context."""

    table: Table
    question: Question
    cuts: Cuts
    context: Context
    contexts: Contexts | None = None
    """What made the context, if that is still at hand."""
    census: Census | None = None
    """The listed rules on all rows, if the table is only a sample of them."""

    @property
    def rows(self) -> int:
        """All that answer the question, in the sample or not."""
        return self.census.rows if self.census else self.target.size()

    @property
    def overall(self) -> float | None:
        return self.census.overall if self.census else self.question.overall

    @cached_property
    def masses(self) -> Floats | None:
        """What each row stands for in a picture. A sample may have too many of a rare class."""
        target, sampling = self.target, self.table.sampling
        if not (sampling and sampling.rare):
            return target.masses
        return np.where(target.values, 1 / sampling.surplus(target.column, target.positive), 1.0)

    def details(self, conditions: Sequence[Condition]) -> tuple[Detail, ...]:
        """Those of all rows, if they were counted."""
        tally = self.census and self.census.tally(self.own(conditions))
        if tally and tally.details:
            return tally.details
        return self.question.details(select(self.table, conditions))

    @property
    def target(self) -> Target:
        return self.question.target

    @cached_property
    def for_rules(self) -> Table:
        return for_rules(self.table, self.question.settings)

    @cached_property
    def leaks(self) -> list[Leak]:
        """A column that makes no rules can do harm only in a model."""
        table = self.table if self.question.adjusts_for(self.table) else self.for_rules
        return find_leaks(table, self.question, self.cuts)

    def whole(self, conditions: Sequence[Condition]) -> Rule:
        """With those of `within` that they need, to select the same rows of the whole table."""
        own = self.own(conditions)
        needed = (
            each
            for each in self.question.within
            if not any(implies(self.table, tighter, each) for tighter in own)
        )
        return *needed, *own

    def own(self, conditions: Sequence[Condition]) -> Rule:
        """Without those of `within`."""
        return tuple(each for each in conditions if each not in self.question.within)


def prepare(table: Table, settings: Settings, progress: Progress = silent) -> Problem:
    return cut_and_scale(*ask(table, settings, progress), settings, progress)


def cut_and_scale(
    table: Table, question: Question, settings: Settings, progress: Progress = silent
) -> Problem:
    """For a given question, which may be a shuffled one."""
    searched = for_rules(table, question.settings)
    cuts = subgroup_cuts(searched, question.scored, settings, progress)
    progress("Building the context", None)
    contexts = Contexts(searched, question, cuts, settings)
    return Problem(table, question, cuts, contexts.first, contexts)


def start_search(
    problem: Problem, settings: Settings, progress: Progress = silent, watch: Watch | None = None
) -> Search:
    """A search that knows which part the target had in making the context."""
    if (sampling := problem.table.sampling) and (least := settings.min_size or 0) >= 1:
        settings = settings.replace(min_size=math.ceil(least * sampling.searched_share))
    # The context of a finished search also has the conditions of its later rules.
    contexts = problem.contexts or Contexts(
        problem.for_rules, problem.question, problem.cuts, settings
    )
    question, history = problem.question, contexts.history()
    if isinstance(question, Change) and settings.tests_evidence:
        table, cuts = problem.for_rules, problem.cuts
        return Accounting(table, question, cuts, contexts, settings, progress, watch)
    return Search(contexts.first, problem.question.scored, settings, progress, watch, history)
