"""From a source to a problem. Each stage is kept until a setting that it reads changes.

A slow one ends the page on a progress bar, and draws it again when it is done.
"""

from functools import partial

from hassescope.discovery.problem import Problem, cut_and_scale
from hassescope.discovery.result import Discovery
from hassescope.large.discovering import ask_table
from hassescope.model.column_settings import fit_to_columns
from hassescope.model.table import Table
from hassescope.questions.resampling import Asked
from hassescope.reading import RawTable, type_table
from hassescope.reading.sources import read_or_sample
from hassescope_explorer.session.jobs import Job
from hassescope_explorer.session.kept_runs import Stages
from hassescope_explorer.session.store import Kept, Store
from hassescope_explorer.session.table_work import TableWork

OF_A_TABLE = ("raw", "table")
OF_A_PROBLEM = (*OF_A_TABLE, "question", "problem")


def raw(store: Store, work: TableWork) -> RawTable:
    source, settings = work.source, work.settings.up_to("file")
    return store.stage("raw", (source, settings), lambda on: read_or_sample(source, settings, on))


def table(store: Store, work: TableWork) -> Table:
    """Another sheet or encoding may have other columns, to which the settings are then fitted."""
    cells, settings, aside = raw(store, work), work.settings, work.set_aside
    is_other_file = work.readable and work.readable.up_to("file") != settings.up_to("file")
    if is_other_file and not work.shown:  # Those of a run are known to fit.
        settings, aside = fit_to_columns(settings, aside, cells.frame.columns)
    typing = settings.up_to("table")
    typed = store.stage("table", (cells, typing), lambda on: type_table(cells, typing, on))
    work.settings, work.readable, work.set_aside = settings, settings, aside
    work.kinds = {name: column.kind for name, column in typed.columns.items()}
    return typed


def question(store: Store, work: TableWork, typed: Table) -> Asked:
    asking = work.settings.up_to("target")
    inputs = (raw(store, work), asking)
    return store.stage("question", inputs, partial(ask_table, typed, work.source, asking))


def problem(store: Store, work: TableWork, typed: Table) -> Problem:
    # A question's models are not fitted again for other cuts.
    cells, scaling = raw(store, work), work.settings.up_to("context")
    asked = question(store, work, typed)
    return store.stage("problem", (cells, scaling), partial(cut_and_scale, *asked, scaling))


def take_from(store: Store, cells: RawTable, saved: Discovery) -> None:
    """Those of a saved analysis, which are not computed again."""
    typed, question, settings = saved.problem.table, saved.problem.question, saved.settings
    # Another question may need the other rows, or the columns that this one takes for itself.
    if len(typed) == len(cells.frame) and len(question.columns) == 1:
        store.start("table", (cells, settings.up_to("table")), lambda _: typed)
    if not saved.is_half:
        store.put_back(of_result(cells, saved))


def of_result(cells: RawTable, found: Discovery) -> Stages:
    """The question and the problem that a result brings with it."""
    problem, settings = found.problem, found.settings
    asked = Job(lambda _: (problem.table, problem.question))
    return {
        "question": Kept((cells, settings.up_to("target")), asked),
        "problem": Kept((cells, settings.up_to("context")), Job(lambda _: problem)),
    }
