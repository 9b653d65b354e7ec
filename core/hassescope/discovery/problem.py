"""From a table to what a search needs: the question, the cuts and the context."""

from dataclasses import dataclass
from functools import cached_property

from hassescope.base.progress import Progress, silent
from hassescope.discovery.contexts import Contexts
from hassescope.discovery.leaks import Leak, find_leaks
from hassescope.discretization import Cuts, subgroup_cuts
from hassescope.model.context import Context
from hassescope.model.settings import Settings
from hassescope.model.table import Table
from hassescope.model.target import Target
from hassescope.questions import Question, ask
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
    contexts = Contexts(table, question, cuts, settings)
    return Problem(table, question, cuts, contexts.first, contexts)


def start_search(
    problem: Problem, settings: Settings, progress: Progress = silent, watch: Watch | None = None
) -> Search:
    """A search that knows which part the target had in making the context."""
    # The context of a finished search also has the conditions of its later rules.
    contexts = problem.contexts or Contexts(problem.table, problem.question, problem.cuts, settings)
    history = contexts.history()
    return Search(contexts.first, problem.question.scored, settings, progress, watch, history)
