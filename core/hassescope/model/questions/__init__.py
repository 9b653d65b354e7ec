"""What can be asked of the rows. A new kind of question is a new file, entered in `KINDS`."""

from dataclasses import replace

from hassescope.base.progress import Progress, silent
from hassescope.model.questions.mean import Mean
from hassescope.model.questions.question import Question, Reach
from hassescope.model.questions.rate import Rate
from hassescope.model.settings import Settings
from hassescope.model.table import Table
from hassescope.model.target import choose_target, labelled_rows
from hassescope.model.weights import count_column, weighed_rows, with_weights

__all__ = ["KINDS", "Question", "Reach", "ask", "kind_of"]

KINDS: tuple[type[Question], ...] = (Mean, Rate)
"""The first that fits the settings is the one asked."""

_DEFINES = "it defines the question"


def ask(table: Table, settings: Settings, progress: Progress = silent) -> tuple[Table, Question]:
    """The question, and the rows that can answer it. Its own columns are left out of rules."""
    table = labelled_rows(table, settings.target)
    count, notices = count_column(table, settings)
    table = weighed_rows(replace(table, notices=(*table.notices, *notices)), count, settings.weight)
    own = [name for kind in KINDS for name in kind.columns(settings)]
    for name in own:
        table = labelled_rows(table, name)
    left_out = {
        name: replace(table.columns[name], left_out=_DEFINES)
        for name in (*own, count, settings.weight)
        if name
    }
    table = replace(table, columns={**table.columns, **left_out})
    target = with_weights(choose_target(table, settings), table, count, settings.weight)
    return table, kind_of(settings, target.is_numeric).read(table, target, settings, progress)


def kind_of(settings: Settings, is_numeric: bool) -> type[Question]:
    return next(kind for kind in KINDS if kind.is_asked(settings, is_numeric))
