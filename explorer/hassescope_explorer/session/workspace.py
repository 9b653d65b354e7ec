"""Everything that one browser tab works on. It outlives reruns, page changes and reloads."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, TypeVar, cast

import hassescope as hs
from hassescope.base.errors import InputError
from hassescope.base.progress import Progress
from hassescope.discovery.evidence import Trial
from hassescope.discovery.problem import Problem, prepare
from hassescope.discovery.result import Discovery
from hassescope.model.settings import Settings
from hassescope.model.table import Table
from hassescope.reading import RawTable, Upload, read_raw, type_table
from hassescope.reading.samples import SAMPLES, Sample
from hassescope_explorer.session.jobs import Job, awaited
from hassescope_explorer.session.run import Run

T = TypeVar("T")
Source = Path | Upload | RawTable
Inputs = tuple[object, ...]
"""What a kept value depends on. Tables, problems and contexts compare by identity, at no cost."""


class Kept(NamedTuple):
    inputs: Inputs
    value: Any


class Readable(NamedTuple):
    """The last data and settings that gave a table, to go back to."""

    source: Source
    settings: Settings
    stages: dict[str, Kept]


@dataclass(eq=False)
class Workspace:
    source: Source
    settings: Settings
    complaint: str | None = None
    """Why the last change was refused. The app shows it above the page."""
    run: Run | None = None
    previous_run: Run | None = None
    search_is_due: bool = False
    selection: tuple[tuple[int, ...], ...] = ()
    """The intents of up to two selected concepts of the problem; the first is inspected."""
    positions: dict[str, list[tuple[float, float]]] = field(default_factory=dict)
    """The nodes of each diagram that has been dragged, by its fingerprint."""

    _discovery: Discovery | None = None
    _collected: Run | None = None
    _readable: Readable | None = None
    _kept: dict[str, Kept] = field(default_factory=dict)

    @property
    def sample(self) -> Sample | None:
        """The sample that is loaded, unless the data are the user's."""
        path = self.source if isinstance(self.source, Path) else None
        return next((sample for sample in SAMPLES.values() if sample.path == path), None)

    # Changes

    def load(self, source: Source, settings: Settings) -> None:
        """Turn to other data. If they cannot be read, the present ones come back."""
        if source is not self.source or settings.up_to("context") != self.settings.up_to("context"):
            self.selection = ()
        self.source, self.settings, self.complaint = source, settings, None

    def open(self, file: Path | Upload, settings: Settings | None = None) -> None:
        """Turn to a user's file: a table, or a saved analysis, which is not computed again."""
        if not file.name.lower().endswith(".hassescope"):
            self.load(file, settings or Settings())
            return
        found, raw, self.positions = hs.open_analysis(file)
        self._forget_search()
        self.load(raw, found.settings)
        self._readable, self._discovery = Readable(raw, found.settings, {}), found
        table = found.problem.table
        if len(table) == len(raw.frame):  # Another target may have values in the other rows.
            self.start("table", (raw, found.settings.up_to("table")), lambda _: table)
        if not isinstance(found.validation, Trial):  # That one's problem is half of the rows.
            self.start("problem", (raw, found.settings.up_to("context")), lambda _: found.problem)

    def change(self, **changes: Any) -> None:
        """Change some settings, or complain. One that makes the table unreadable is undone."""
        with self.complaining():
            self.load(self.source, self.settings.replace(**changes))

    def dismiss(self) -> None:
        self.complaint = None

    @contextmanager
    def complaining(self) -> Iterator[None]:
        """For callbacks, which cannot show a message: bad input becomes the complaint."""
        try:
            yield
        except InputError as error:
            self.complaint = str(error)

    # The stages. A slow one ends the page on a progress bar, and draws it again when it is done.

    def raw(self) -> RawTable:
        source, settings = self.source, self.settings.up_to("file")
        return self.stage("raw", (source, settings), lambda on: read_raw(source, settings, on))

    def table(self) -> Table:
        try:
            raw, settings = self.raw(), self.settings.up_to("table")
            table = self.stage("table", (raw, settings), lambda on: type_table(raw, settings, on))
        except InputError as error:
            if self._readable is None:
                raise
            (self.source, self.settings, stages), self._readable = self._readable, None
            self._kept |= stages
            self.complaint = str(error)
            return self.table()
        if self._readable and self._readable.source is not self.source:
            self._forget_search()
        stages = {name: self._kept[name] for name in ("raw", "table")}
        self._readable = Readable(self.source, self.settings, stages)
        return table

    def problem(self) -> Problem:
        """The target, the cuts and the context. Without a usable target, an `InputError`."""
        table, settings = self.table(), self.settings.up_to("context")
        return self.stage(
            "problem", (self.raw(), settings), lambda on: prepare(table, settings, on)
        )

    # The search

    def search(self, problem: Problem, *, paused: bool = False) -> None:
        if self.run:
            self.run.stop()
        self.previous_run, self.run = self.run, Run(problem, self.settings, paused=paused)
        self._discovery, self.selection, self.search_is_due = None, (), False
        self.dismiss()

    def search_with(self, **changes: Any) -> None:
        """Change some settings, and search as soon as the Search page has the new problem."""
        self.change(**changes)
        self.search_is_due = not self.complaint

    def leave_out_and_search(self, columns: Iterable[str]) -> None:
        self.search_with(ignore=[*self.settings.ignore, *columns])

    @property
    def result(self) -> Discovery | None:
        """The finished search, if the present data and settings are those that gave it."""
        run = self.run
        if run and run is not self._collected and run.job.value:
            self._collected, self._discovery = run, run.job.value
        found = self._discovery
        return found if found and found.settings == self.settings else None

    @result.setter
    def result(self, discovery: Discovery) -> None:
        """Put a validated result in place of the plain one."""
        self._collected, self._discovery = self.run, discovery

    def _forget_search(self) -> None:
        if self.run:
            self.run.stop()
        self.run = self.previous_run = self._collected = self._discovery = None

    # Values and jobs of the pages: one under each name, kept for as long as its inputs are equal.

    def cached(self, name: str, inputs: Inputs, make: Callable[[], T]) -> T:
        """A quick value, or a page's own mutable state, which new inputs reset."""
        kept = self._kept.get(name)
        if kept is None or kept.inputs != inputs:
            self._forget(name)
            kept = self._kept[name] = Kept(inputs, make())
        return cast(T, kept.value)

    def stage(self, name: str, inputs: Inputs, work: Callable[[Progress], T]) -> T:
        """A value that may be slow, and that the rest of the page cannot do without."""
        job = self.job(name, inputs)
        if job is None or job.stopped:
            job = self.start(name, inputs, work)
        return cast(T, awaited(job))

    def start(self, name: str, inputs: Inputs, work: Callable[[Progress], T]) -> Job[T]:
        """Begin a job, in place of any other of that name. `jobs.show_job` shows it."""
        self._forget(name)
        return self.cached(name, inputs, lambda: Job(work))

    def job(self, name: str, inputs: Inputs) -> Job[Any] | None:
        """The job that was started with these inputs. One with other inputs is ended."""
        if name in self._kept and self._kept[name].inputs == inputs:
            return cast(Job[Any], self._kept[name].value)
        self._forget(name)
        return None

    @property
    def jobs(self) -> list[Job[Any]]:
        return [kept.value for kept in list(self._kept.values()) if isinstance(kept.value, Job)]

    def stop_all(self) -> None:
        for job in self.jobs:
            job.stop()
        if self.run:
            self.run.stop()

    def duplicate(self) -> "Workspace":
        """The same data, settings and result for another tab, with nothing mutable in common."""
        twin = Workspace(self.source, self.settings, _discovery=self.result)
        twin._readable = self._readable
        twin.selection, twin.positions = self.selection, deepcopy(self.positions)
        twin._kept = {
            name: kept
            for name, kept in list(self._kept.items())
            if isinstance(kept.value, Job) and kept.value.value is not None
        }
        return twin

    def _forget(self, name: str) -> None:
        kept = self._kept.pop(name, None)
        if kept and isinstance(kept.value, Job):
            kept.value.stop()
