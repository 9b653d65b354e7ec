"""What an engine has counted on all rows of a table, of which only a sample was searched."""

from collections.abc import Sequence

import msgspec

from hassescope.base.formatting import counted, listed
from hassescope.model.change import Periods
from hassescope.model.conditions import Condition
from hassescope.model.table import Table
from hassescope.questions import Question
from hassescope.questions.question import Detail


class Tally(msgspec.Struct, frozen=True):
    """Of the rows that pass some conditions."""

    conditions: tuple[Condition, ...]
    size: int
    level: float | None
    details: tuple[Detail, ...] = ()


class Census(msgspec.Struct, frozen=True, kw_only=True):
    rows: int
    """Those that answer the question."""
    overall: float | None
    has_levels: bool
    """Whether the question's figure follows from sums. If not, every level is the sample's."""
    tallies: tuple[Tally, ...]
    """Of each listed rule, and of what is left of it without any one condition."""
    removed: tuple[tuple[Tally, ...], ...]
    """For each listed rule, the rows that each of its conditions alone removes."""
    periods: Periods | None = None
    """Of a change, all rows' amount and size before and after."""

    def tally(self, conditions: Sequence[Condition]) -> Tally | None:
        """The conditions are without those of `within`."""
        return next((each for each in self.tallies if {*each.conditions} == {*conditions}), None)

    def removed_from(self, conditions: Sequence[Condition]) -> dict[Condition, Tally]:
        by_rule = ({each.conditions[0]: each for each in some} for some in self.removed)
        return next((each for each in by_rule if each.keys() == {*conditions}), {})


def about_the_sample(table: Table, question: Question, census: Census | None) -> str:
    """What is of the sample, and what of all rows. Empty if all rows were searched."""
    if not (sampling := table.sampling):
        return ""
    drawn = f"The search ran on a sample of {len(table):,} of the {counted(sampling.rows, 'row')}"
    ways = [f"all rows of each drawn {listed(sampling.unit)}"] if sampling.unit else []
    ways += ["more of the rare class"] * bool(sampling.rare)
    drawn += f", with {' and '.join(ways)}." if ways else "."
    if census is None:
        return f"{drawn} Sizes and figures are of the sample alone: all rows were not counted."
    of_search = "the proof, θ, quality and diagrams"
    figures = f"{question.figure_name}s"
    if census.has_levels:
        return f"{drawn} Listed sizes and {figures} are of all rows; {of_search} of the sample."
    return (
        f"{drawn} Listed sizes are of all rows; the {question.figure_name}, any fitted model, "
        f"{of_search} of the sample."
    )
