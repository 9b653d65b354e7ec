"""The runs of one table, each with its result and all that the user has done with it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import product
from typing import Literal, NamedTuple

import msgspec

from hassescope.base.errors import InputError
from hassescope.discovery.editing import concept_around
from hassescope.discovery.result import Discovery
from hassescope.model.conditions import Condition
from hassescope.model.rule_text import Rule
from hassescope.model.settings import Settings
from hassescope_explorer.session.run import Run
from hassescope_explorer.session.store import Kept, Store

Selection = tuple[tuple[int, ...], ...]
Stages = dict[str, Kept]
Repeatable = Literal["hold-out", "shuffles"]
"""The tests that need nothing but the run."""


class RunNote(msgspec.Struct):
    """What the user put into a run. Its figures follow from that, as no search reads the clock."""

    settings: Settings
    number: int = 0
    """0 for a draft: settings that were never run, and were left for an earlier run."""
    edited_rules: tuple[Rule, ...] = ()
    tests: tuple[Repeatable, ...] = ()


class Editing(NamedTuple):
    rule: Rule
    others: tuple[Rule, ...]
    """The user's other rules, which no change to this one touches."""
    began_with: Selection


class KeptRun(Store):
    """As a store it holds its tests, and what the pages remember of it."""

    def __init__(self, number: int, result: Discovery, stages: Stages) -> None:
        super().__init__()
        self.number = number
        self.result = result
        self.stages = stages
        """The table and the problem that it was run on, so that coming back takes no time."""
        self.search: Run | None = None
        self.selection: Selection = ()
        self.editing: Editing | None = None
        self.due_tests: list[Repeatable] = []
        """Those that it had before a restart, and that have not been started again."""

    @property
    def settings(self) -> Settings:
        return self.result.settings

    def select(self, intents: Selection) -> None:
        self.selection, self.editing = intents, None

    def open_rule(self, rule: Rule) -> None:
        """Show one of the user's rules, or with no conditions begin another."""
        others = tuple(each for each in self.result.edited_rules if each != rule)
        self._show(rule, others)

    def edit_rule(self, conditions: Sequence[Condition]) -> None:
        """Change the rule that is shown. One that was found, or has been tested, stays as well."""
        rules, trial = self.result.edited_rules, self.result.second_file
        tried = [each.conditions for each in trial.checks] if trial else []
        others = self.editing.others if self.editing and self.editing.rule not in tried else rules
        self.result = self.result.with_edited(*others, conditions)
        self._show(tuple(conditions), others)

    def discard_rule(self) -> None:
        if self.editing:
            self.result = self.result.with_edited(*self.editing.others)
            self.select(self.editing.began_with)

    def _show(self, rule: Rule, others: tuple[Rule, ...]) -> None:
        began_with = self.editing.began_with if self.editing else self.selection
        self.editing = Editing(rule, others, began_with)
        self.selection = (concept_around(self.result.problem, rule),)

    def note(self) -> RunNote:
        tests = (*self._done_tests(), *self.due_tests)
        return RunNote(self.settings, self.number, self.result.edited_rules, tests)

    def recall(self, note: RunNote) -> None:
        self.number = note.number or self.number
        self.due_tests = [name for name in note.tests if name not in self._done_tests()]
        for rule in note.edited_rules:
            with suppress(InputError):  # The file may have lost a column since.
                self.result = self.result.with_edited(*self.result.edited_rules, rule)

    def _done_tests(self) -> list[Repeatable]:
        found = self.result
        tests: dict[Repeatable, object] = {"hold-out": found.held_out, "shuffles": found.shuffles}
        return [name for name, test in tests.items() if test]

    def duplicate(self) -> "KeptRun":
        twin = KeptRun(self.number, self.result, self.stages)
        twin.selection, twin.editing = self.selection, self.editing
        return twin


class Runs:
    """A run is known by its settings: whoever comes back to them has it back."""

    def __init__(self) -> None:
        self.latest: Run | None = None
        """The search that was started last."""
        self.noted: list[RunNote] = []
        """The drafts, and the runs from before a restart, which are repeated when looked at."""
        self._kept: list[KeptRun] = []
        """Of several with equal settings, the last is shown."""
        self._awaited: dict[Run, Stages] = {}
        self._count = 0

    @property
    def all(self) -> list[KeptRun]:
        self._collect()
        return sorted(self._kept, key=lambda run: run.number)

    def with_settings(self, settings: Settings) -> KeptRun | None:
        self._collect()
        return next((run for run in reversed(self._kept) if run.settings == settings), None)

    def noted_with(self, settings: Settings) -> RunNote | None:
        self._collect()
        return next((note for note in self.noted if note.settings == settings), None)

    def recall(self, notes: list[RunNote]) -> None:
        self.noted = list(notes)
        self._count = max([self._count, *(note.number for note in notes)])
        self._hand_out_notes()

    def start(self, search: Run, stages: Stages) -> None:
        self.stop_search()
        self.latest = search
        self._awaited[search] = stages

    def add(self, result: Discovery, stages: Stages) -> KeptRun:
        """A search that has only found the same again is the same run, and has its tests."""
        self._drop_draft(result.settings)
        run = next((each for each in self._kept if _is_repeat(result, each.result)), None)
        if run:
            timed = msgspec.structs.replace(run.result.findings, seconds=result.findings.seconds)
            run.result = replace(run.result, findings=timed)
            run.select(())
            self._prefer(run)
        else:
            self._count += all(note.settings != result.settings for note in self.noted)
            self._kept.append(run := KeptRun(self._count, result, stages))
            self._hand_out_notes()
        return run

    def turn(self, present: Settings, wanted: KeptRun | Settings) -> Settings:
        """The wanted settings. The present ones become a draft, unless they have been run."""
        if not (self.with_settings(present) or self.noted_with(present)):
            self.noted.append(RunNote(present))
        if isinstance(wanted, KeptRun):
            self._prefer(wanted)
            wanted = wanted.settings
        self._drop_draft(wanted)
        return wanted

    def remove(self, run: KeptRun) -> None:
        for job in run.jobs:
            job.stop()
        self._kept = [each for each in self._kept if each is not run]
        if run.search is self.latest:
            self.latest = None

    def stop_search(self) -> None:
        if self.latest:
            self.latest.stop()

    def duplicate(self) -> "Runs":
        self._collect()
        twin = Runs()
        twin._kept = [run.duplicate() for run in self._kept]
        twin.noted, twin._count = list(self.noted), self._count
        return twin

    def _drop_draft(self, settings: Settings) -> None:
        self.noted = [note for note in self.noted if note != RunNote(settings)]

    def _hand_out_notes(self) -> None:
        for run, note in product(self._kept, self.noted):
            if note.settings == run.settings and note in self.noted:
                self.noted.remove(note)
                run.recall(note)

    def _prefer(self, run: KeptRun) -> None:
        self._kept = sorted(self._kept, key=lambda each: each is run)

    def _collect(self) -> None:
        for search in [each for each in list(self._awaited) if not each.job.running]:
            # The server's own thread asks too, when it tends closed tabs. Only one gets the stages.
            if (stages := self._awaited.pop(search, None)) is not None and search.job.value:
                self.add(search.job.value, stages).search = search


def _is_repeat(new: Discovery, old: Discovery) -> bool:
    def essence(result: Discovery) -> tuple[object, ...]:
        rules = [each.conditions for each in result.subgroups]
        search = result.findings.stopped, result.theta, rules
        return result.settings, result.provenance, search, result.problem.census

    return essence(new) == essence(old)
