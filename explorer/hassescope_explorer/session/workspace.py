"""Everything that one browser tab works on. It outlives reruns, page changes and reloads."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from functools import partial
from pathlib import Path
from typing import Any

import hassescope as hs
from hassescope.base.errors import InputError
from hassescope.discovery.choosing import question_of, unchosen_columns, with_offer
from hassescope.discovery.problem import Problem, cut_and_scale
from hassescope.discovery.result import Discovery
from hassescope.model.column_settings import fit_to_columns, retyped_columns, without_cuts
from hassescope.model.settings import Settings
from hassescope.model.table import Table
from hassescope.questions import ask, offer_of
from hassescope.questions.offer import PLAIN, Offer
from hassescope.reading import RawTable, Upload, read_raw, type_table
from hassescope.reading.samples import Sample
from hassescope_explorer.session.jobs import Job
from hassescope_explorer.session.run import Run
from hassescope_explorer.session.store import Kept, Store
from hassescope_explorer.session.tables import Pending, Selection, Source, TableWork, add_table


class Workspace(Store):
    def __init__(self, source: Source, settings: Settings) -> None:
        super().__init__()
        self.work = TableWork(source, settings)
        """The work on the table that is open."""
        self.tables: list[TableWork] = []
        """The tables that have been read, the newest first."""
        self.pending: Pending | None = None
        """The last file that was refused, for the Data page to try other options on."""
        self.awaited_files: dict[str, Settings] = {}
        """By file name, the settings that uploads had before the server was restarted."""
        self.complaint: str | None = None
        """Why the last change was refused. The app shows it above the page."""
        self.notice: str | None = None
        """What has changed without the user's asking. The app shows it above the page."""
        self.search_is_due = False
        self.positions: dict[str, list[tuple[float, float]]] = {}
        """The nodes of each diagram that has been dragged, by its fingerprint."""
        self._last_read: TableWork | None = None

    @property
    def source(self) -> Source:
        return self.work.source

    @property
    def settings(self) -> Settings:
        return self.work.settings

    @property
    def sample(self) -> Sample | None:
        """The sample that is loaded, unless the data are the user's."""
        return self.work.sample

    @property
    def selection(self) -> Selection:
        """The intents of up to two selected concepts of the problem; the first is inspected."""
        return self.work.selection

    @selection.setter
    def selection(self, intents: Selection) -> None:
        self.work.select(intents)

    @property
    def offer(self) -> Offer:
        """The kind of question that is asked, or that is being filled in."""
        asked = offer_of(self.settings)
        return self.work.chosen_offer if asked is PLAIN else asked

    @property
    def unchosen(self) -> list[str]:
        """The labels of the columns that the question still needs."""
        return unchosen_columns(self.settings, self.offer)

    # Changes

    def load(self, source: Source, settings: Settings | None = None) -> None:
        """Turn to other data or settings. If they give no table, the present ones come back.

        Data that were open before come back with their result, and by default their settings.
        """
        if source is not self.source:
            known = (each for each in self.tables if each.source == source)
            self._turn_to(next(known, None) or TableWork(source, Settings()))
        settings = settings or self.settings
        if settings != self.settings and (
            self.work.discovery or settings.up_to("context") != self.settings.up_to("context")
        ):  # A result has a context of its own, with the sets of its later rules.
            self.selection = ()
        self.work.settings, self.work.chosen_offer = settings, offer_of(settings)
        self.dismiss()

    def open(self, file: Path | Upload, settings: Settings | None = None) -> None:
        """Turn to a user's file: a table, or a saved analysis, which is not computed again."""
        if not file.name.lower().endswith(".hassescope"):
            self.load(file, settings or self.awaited_files.pop(file.name, None))
            return
        found, raw, positions = hs.open_analysis(file)
        self.load(raw, found.settings)
        self.positions |= positions
        self.work.discovery = found
        table, question = found.problem.table, found.problem.question
        # Another question may need the other rows, or the columns that this one takes for itself.
        if len(table) == len(raw.frame) and len(question.columns) == 1:
            self.start("table", (raw, found.settings.up_to("table")), lambda _: table)
        if not found.is_half:
            asked = table, question
            self.start("question", (raw, found.settings.up_to("target")), lambda _: asked)
            self.start("problem", (raw, found.settings.up_to("context")), lambda _: found.problem)

    def retry(self, **changes: Any) -> None:
        """Try the pending file again, with other settings."""
        if self.pending:
            with self.complaining():
                self.load(self.pending.source, self.pending.settings.replace(**changes))

    def remove(self, other: TableWork) -> None:
        """Take a table that is not open off the list, with all the work on it."""
        if other in self.tables and other not in (self.work, self._last_read):
            self.tables.remove(other)

    def change(self, **changes: Any) -> None:
        """Change some settings, or complain. One that makes the table unreadable is undone."""
        with self.complaining():
            offer, before, after = self.offer, self.settings, self.settings.replace(**changes)
            self.load(self.source, without_cuts(after, retyped_columns(before, after)))
            self.work.chosen_offer = offer
            if after.target != before.target:
                self._take_back_leaks()

    def ask(self, offer: Offer, table: Table) -> None:
        """Turn to another kind of question, as it was left if it was asked before."""
        questions = self.work.questions
        questions[self.offer.name] = question_of(self.settings)
        self.change(**questions.get(offer.name) or with_offer(table, self.settings, offer))
        self.work.chosen_offer = offer

    def dismiss(self) -> None:
        self.complaint = self.notice = self.pending = None

    @contextmanager
    def complaining(self) -> Iterator[None]:
        """For callbacks, which cannot show a message: bad input becomes the complaint."""
        try:
            yield
        except InputError as error:
            self.complaint = str(error)

    def _turn_to(self, work: TableWork) -> None:
        if self.work.is_searched:
            self.work.kept = {name: kept for name, kept in self._kept.items() if kept.inputs}
        self.work = work
        self._put_back(work.kept)

    def _take_back_leaks(self) -> None:
        leaks, self.work.leaks = self.work.leaks, ()
        if back := [name for name in self.settings.ignore if name in leaks]:
            self.change(ignore=[name for name in self.settings.ignore if name not in back])
            self.notice = f"Back in use, now that the target is another: {', '.join(back)}."

    # The stages. A slow one ends the page on a progress bar, and draws it again when it is done.

    def raw(self) -> RawTable:
        source, settings = self.source, self.settings.up_to("file")
        return self.stage("raw", (source, settings), lambda on: read_raw(source, settings, on))

    def table(self) -> Table:
        work = self.work
        try:
            raw = self.raw()
            if work.readable and work.readable.up_to("file") != work.settings.up_to("file"):
                settings, aside = fit_to_columns(work.settings, work.set_aside, raw.frame.columns)
            else:
                settings, aside = work.settings, work.set_aside
            typing = settings.up_to("table")
            table = self.stage("table", (raw, typing), lambda on: type_table(raw, typing, on))
        except InputError as error:
            if not self._go_back(str(error)):
                raise
            return self.table()
        work.settings, work.readable, work.set_aside = settings, settings, aside
        work.kept = {name: self._kept[name] for name in ("raw", "table")}
        if work is not self._last_read:
            self._note_as_read()
        return table

    def problem(self) -> Problem:
        """The question, the cuts and the context. Without a usable question, an `InputError`."""
        table, raw, settings = self.table(), self.raw(), self.settings.up_to("context")
        if self.unchosen:
            raise InputError(f"Choose “{self.unchosen[0]}” in the sidebar.")
        asking = settings.up_to("target")  # Its models are not fitted again for other cuts.
        asked = self.stage("question", (raw, asking), lambda on: ask(table, asking, on))
        return self.stage("problem", (raw, settings), partial(cut_and_scale, *asked, settings))

    def _go_back(self, reason: str) -> bool:
        """Return to the last data and settings that gave a table, if there are any."""
        failed, last = self.work, self._last_read
        if (
            last is None
            or last.readable is None
            or (failed, failed.settings) == (last, last.readable)
        ):
            return False
        if failed is not last:
            self.pending = Pending(failed.source, failed.settings, reason)
        self.work, last.settings, self.complaint = last, last.readable, reason
        self._put_back(last.kept)
        return True

    def _note_as_read(self) -> None:
        left, self._last_read = self._last_read, self.work
        if left:
            left.stop()
            if not left.is_searched:
                left.kept = {}  # Reading it again costs less than holding it.
        if self.work not in self.tables:
            add_table(self.tables, self.work)

    # The search

    @property
    def run(self) -> Run | None:
        return self.work.run

    @property
    def previous_run(self) -> Run | None:
        return self.work.previous_run

    def search(self, problem: Problem, *, paused: bool = False) -> None:
        work = self.work
        work.stop()
        work.previous_run, work.run = work.run, Run(problem, self.settings, paused=paused)
        work.discovery, self.selection, self.search_is_due = None, (), False
        self.dismiss()

    def search_with(self, **changes: Any) -> None:
        """Change some settings, and search as soon as the Search page has the new problem."""
        self.change(**changes)
        self.search_is_due = not self.complaint

    def try_sample(self, sample: Sample) -> None:
        self.load(sample.path, sample.settings)
        self.search_is_due = True

    def leave_out_and_search(self, columns: Iterable[str]) -> None:
        """Leave out columns that give the target away, for as long as it is the target."""
        leaks = tuple(columns)
        self.work.leaks += leaks
        self.search_with(ignore=self.settings.ignore + leaks)

    @property
    def result(self) -> Discovery | None:
        """The finished search, if the present data and settings are those that gave it."""
        found = self.work.discovery
        return found if found and found.settings == self.settings and not self.unchosen else None

    @result.setter
    def result(self, discovery: Discovery) -> None:
        """Put the same result with a test or an edited rule in its place."""
        self.work.discovery = discovery

    # The tab

    def stop_all(self) -> None:
        for job in self.jobs:
            job.stop()
        for work in (self.work, *self.tables):
            work.stop()

    def duplicate(self) -> "Workspace":
        """The same tables, settings and results for another tab, with nothing mutable in common."""
        twin = Workspace(self.source, self.settings)
        copies = {work: work.duplicate() for work in (self.work, *self.tables)}
        twin.work, twin.tables = copies[self.work], [copies[work] for work in self.tables]
        twin._last_read = self._last_read and copies[self._last_read]
        twin.positions = deepcopy(self.positions)
        for name, kept in list(self._kept.items()):
            if isinstance(kept.value, Job):
                if kept.value.value is not None:
                    twin._kept[name] = kept
            elif not kept.inputs:  # A page's state that is about no table, such as a lesson.
                twin._kept[name] = Kept((), deepcopy(kept.value))
        return twin
