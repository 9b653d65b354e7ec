"""Everything that one browser tab works on. It outlives reruns, page changes and reloads.

The pages speak to it alone. It passes their calls on to the list of tables, the work on the open
one, its stages and its runs, and holds the messages that come of them.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from pathlib import Path
from typing import Any

import hassescope as hs
from hassescope.base.errors import InputError
from hassescope.discovery.choosing import question_of, with_offer
from hassescope.discovery.problem import Problem
from hassescope.discovery.result import Discovery
from hassescope.model.settings import Settings
from hassescope.model.table import Table
from hassescope.questions.offer import Offer
from hassescope.reading import RawTable, Upload
from hassescope.reading.engines.places import Place
from hassescope.reading.samples import Sample
from hassescope_explorer.session import stages
from hassescope_explorer.session.jobs import Job
from hassescope_explorer.session.kept_runs import KeptRun, Selection, Stages
from hassescope_explorer.session.run import Run
from hassescope_explorer.session.store import Kept, Store
from hassescope_explorer.session.table_work import Source, TableNote, TableWork, name_of
from hassescope_explorer.session.tables import Pending, TableList


class Workspace(Store):
    def __init__(self, source: Source, settings: Settings) -> None:
        super().__init__()
        self._tables = TableList(TableWork(source, settings))
        self.pending: Pending | None = None
        """The last file that was refused, for the Data page to try other options on."""
        self.awaited_files: dict[str, TableNote] = {}
        """By their names, the user's tables from before a restart that are not open again yet."""
        self.complaint: str | None = None
        """Why the last change was refused. The app shows it above the page."""
        self.notice: str | None = None
        """What has changed without the user's asking. The app shows it above the page."""
        self.search_is_due = False
        self.positions: dict[str, list[tuple[float, float]]] = {}
        """The nodes of each diagram that has been dragged, by its fingerprint."""

    # The tables

    @property
    def work(self) -> TableWork:
        """The work on the table that is open."""
        return self._tables.open

    @property
    def tables(self) -> list[TableWork]:
        return self._tables.listed

    @property
    def source(self) -> Source:
        return self.work.source

    @property
    def sample(self) -> Sample | None:
        """The sample that is loaded, unless the data are the user's."""
        return self.work.sample

    def load(self, source: Source, settings: Settings | None = None) -> None:
        """Turn to other data or settings. If they give no table, the present ones come back.

        Data that were open before come back with their runs, and by default their settings.
        """
        if source is not self.source:
            if self.work.is_searched:
                self.work.kept = {name: kept for name, kept in self._kept.items() if kept.inputs}
            self._tables.turn_to(source)
            self.put_back(self.work.kept)
        settings = settings or self.settings
        is_new = self.work not in self.tables and not self.sample
        if is_new and (note := self.awaited_files.get(name_of(source, settings))):
            self.work.runs.recall(note.runs)
            if settings in (Settings(), note.settings.up_to("file")):  # It asks nothing itself.
                settings = note.settings
        self.work.take(settings)
        self._follow_settings()

    def open(self, file: Path | Upload | Place, settings: Settings | None = None) -> None:
        """Turn to a user's file: a table, or a saved analysis, which is not computed again."""
        if isinstance(file, Place) or not file.name.lower().endswith(".hassescope"):
            self.load(file, settings)
            return
        found, raw, positions = hs.open_analysis(file)
        self.load(raw, found.settings)
        self.positions |= positions
        stages.take_from(self, raw, found)
        own = {name: kept for name, kept in self._stages().items() if kept.inputs[0] is raw}
        self.work.runs.add(found, own)

    def retry(self, **changes: Any) -> None:
        """Try the pending file again, with other settings."""
        if self.pending:
            with self.complaining():
                self.load(self.pending.source, self.pending.settings.replace(**changes))

    def remove(self, other: TableWork) -> None:
        self._tables.remove(other)

    # The settings

    @property
    def settings(self) -> Settings:
        return self.work.settings

    @property
    def offer(self) -> Offer:
        """The kind of question that is asked, or that is being filled in."""
        return self.work.offer

    @property
    def unchosen(self) -> list[str]:
        """The labels of the columns that the question still needs."""
        return self.work.unchosen

    def change(self, **changes: Any) -> None:
        """Change some settings, or complain. One that makes the table unreadable is undone."""
        with self.complaining():
            notice = self.work.change(**changes)
            self._follow_settings()
            self.notice = notice

    def ask(self, offer: Offer, table: Table) -> None:
        """Turn to another kind of question, as it was left if it was asked before."""
        questions = self.work.questions
        questions[self.offer.name] = question_of(self.settings)
        self.change(**questions.get(offer.name) or with_offer(table, self.settings, offer))
        self.work.chosen_offer = offer

    def _follow_settings(self) -> None:
        self.dismiss()
        if run := self.work.shown:
            self.put_back(run.stages)

    # The messages

    def dismiss(self) -> None:
        self.complaint = self.notice = self.pending = None

    @contextmanager
    def complaining(self) -> Iterator[None]:
        """For callbacks, which cannot show a message: bad input replaces the last complaint."""
        self.complaint = None
        try:
            yield
        except InputError as error:
            self.complaint = str(error)

    # The stages

    def raw(self) -> RawTable:
        return stages.raw(self, self.work)

    def table(self) -> Table:
        work, settings = self.work, self.settings
        try:
            table = stages.table(self, work)
        except InputError as error:
            if not self._tables.go_back():
                raise
            self.complaint = str(error)
            if work is not self.work:
                self.pending = Pending(work.source, settings, self.complaint)
            self.put_back(self.work.kept)
            return self.table()
        work.kept = self._stages(stages.OF_A_TABLE)
        if work not in self.tables:
            self.awaited_files.pop(name_of(work.source, settings), None)
        self._tables.note_as_read()
        return table

    def problem(self) -> Problem:
        """The question, the cuts and the context. Without a usable question, an `InputError`."""
        table = self.table()
        if self.unchosen:
            raise InputError(f"Choose “{self.unchosen[0]}” in the sidebar.")
        return stages.problem(self, self.work, table)

    def _stages(self, names: Iterable[str] = stages.OF_A_PROBLEM) -> Stages:
        return {name: self._kept[name] for name in names if name in self._kept}

    # The runs

    @property
    def run(self) -> Run | None:
        """The search that was started last on this table."""
        return self.work.runs.latest

    @property
    def shown(self) -> KeptRun | None:
        """The finished run, if the present data and settings gave one."""
        return self.work.shown

    @property
    def result(self) -> Discovery | None:
        return run.result if (run := self.shown) else None

    @property
    def selection(self) -> Selection:
        """The intents of up to two selected concepts of the problem; the first is inspected."""
        return self.work.selection

    @selection.setter
    def selection(self, intents: Selection) -> None:
        self.work.select(intents)

    def search(self, problem: Problem, *, paused: bool = False) -> None:
        self.work.runs.start(
            Run(problem, self.settings, self.source, paused=paused), self._stages()
        )
        self.search_is_due = False
        self.dismiss()

    def search_if_due(self, problem: Problem) -> bool:
        """Start the search that a click has asked for, or that of a run from before a restart."""
        was_tried = self.run and self.run.settings == self.settings
        note = self.work.runs.noted_with(self.settings)
        is_due = self.search_is_due or bool(note and note.number and not was_tried)
        if is_due:
            notice = None if self.search_is_due else self.notice
            self.search(problem)
            self.notice = notice
        return is_due

    def search_with(self, **changes: Any) -> None:
        """Change some settings, and search as soon as the Search page has the new problem."""
        self.change(**changes)
        self.search_is_due = not self.complaint

    def try_sample(self, sample: Sample) -> None:
        if any(work.sample is sample for work in self.tables):
            self.load(sample.path)
            self.return_to(sample.settings)
        else:
            self.load(sample.path, sample.settings)
        self.search_is_due = True

    def leave_out_and_search(self, columns: Iterable[str]) -> None:
        """Leave out columns that give the target away, for as long as it is the target."""
        leaks = tuple(columns)
        self.work.leaks += leaks
        self.search_with(ignore=self.settings.ignore + leaks)

    def return_to(self, earlier: KeptRun | Settings) -> None:
        """Turn to a run, or to a draft. The settings that this replaces are not lost."""
        self.load(self.source, self.work.runs.turn(self.settings, earlier))

    def remove_run(self, run: KeptRun) -> None:
        """If it was shown, the newest of the others takes its place."""
        runs, was_shown = self.work.runs, run is self.shown
        runs.remove(run)
        if was_shown and runs.all and not self.shown:
            self.load(self.source, runs.all[-1].settings)

    # The tab

    @property
    def jobs(self) -> list[Job[Any]]:
        runs = (run for work in self._tables.all for run in work.runs.all)
        return [*super().jobs, *(job for run in runs for job in run.jobs)]

    def stop_all(self) -> None:
        for job in self.jobs:
            job.stop()
        for work in self._tables.all:
            work.runs.stop_search()

    def duplicate(self) -> "Workspace":
        """The same tables, settings and runs for another tab, with nothing mutable in common."""
        twin = Workspace(self.source, self.settings)
        twin._tables = self._tables.duplicate()
        twin.positions = deepcopy(self.positions)
        for name, kept in list(self._kept.items()):
            if isinstance(kept.value, Job):
                if kept.value.value is not None:
                    twin._kept[name] = kept
            elif not kept.inputs:  # A page's state that is about no table, such as a lesson.
                twin._kept[name] = Kept((), deepcopy(kept.value))
        return twin
