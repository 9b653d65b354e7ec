"""The work on one table, which waits in the list of tables while another one is open."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from hassescope.discovery.choosing import Changes
from hassescope.discovery.editing import concept_around
from hassescope.discovery.result import Discovery
from hassescope.model.conditions import Condition
from hassescope.model.settings import Settings
from hassescope.questions.offer import PLAIN, Offer
from hassescope.reading import RawTable, Upload
from hassescope.reading.samples import SAMPLES, Sample
from hassescope_explorer.session.run import Run
from hassescope_explorer.session.store import Kept

Source = Path | Upload | RawTable
Selection = tuple[tuple[int, ...], ...]

MOST_UNTOUCHED = 5
"""How many of the user's tables stay in the list although nothing was done with them."""


class Pending(NamedTuple):
    """A file that could not be read with these settings."""

    source: Source
    settings: Settings
    error: str


@dataclass(eq=False)
class TableWork:
    source: Source
    settings: Settings
    title: str = ""
    """Its name in the list, which it joins once it has been read."""
    readable: Settings | None = None
    """The last settings that gave a table, to go back to."""
    set_aside: Settings = field(default_factory=Settings)
    """Choices for columns that another sheet or encoding has, and this one lacks."""
    leaks: tuple[str, ...] = ()
    """The columns that are left out because they give the present target away."""
    chosen_offer: Offer = PLAIN
    """The kind of question that was chosen, which the settings ask once it has its columns."""
    questions: dict[str, Changes] = field(default_factory=dict)
    """By its name, each kind of question as it was left."""
    selection: Selection = ()
    edited_from: Selection | None = None
    """While the user's own rule is shown, what was selected before."""
    run: Run | None = None
    previous_run: Run | None = None
    kept: dict[str, Kept] = field(default_factory=dict)
    """The stages and the pages' values to come back to."""
    _discovery: Discovery | None = None
    _collected: Run | None = None

    @property
    def sample(self) -> Sample | None:
        path = self.source if isinstance(self.source, Path) else None
        return next((sample for sample in SAMPLES.values() if sample.path == path), None)

    @property
    def discovery(self) -> Discovery | None:
        """What the last search found, whatever the settings are now."""
        run = self.run
        if run and run is not self._collected and run.job.value:
            self._collected, self._discovery = run, run.job.value
            self.select(())
        return self._discovery

    @discovery.setter
    def discovery(self, found: Discovery | None) -> None:
        self._collected, self._discovery = self.run if found else None, found

    @property
    def is_searched(self) -> bool:
        return bool(self.run or self.discovery)

    @property
    def is_untouched(self) -> bool:
        return not (self.is_searched or self.settings.changed() or self.set_aside.changed())

    def select(self, intents: Selection) -> None:
        self.selection, self.edited_from = intents, None

    @property
    def is_editing(self) -> bool:
        """Whether the result's edited rule is shown. Selecting anything ends that."""
        return self.edited_from is not None

    def edit_rule(self, conditions: Sequence[Condition]) -> None:
        if found := self.discovery:
            self.discovery = found.with_edited(conditions)
            self.edited_from = self.edited_from if self.is_editing else self.selection
            self.selection = (concept_around(found.problem, conditions),)

    def reset_rule(self) -> None:
        if found := self.discovery:
            self.discovery = found.with_edited(None)
            self.select(self.edited_from or ())

    def stop(self) -> None:
        if self.run:
            self.run.stop()

    def duplicate(self) -> "TableWork":
        found = self.discovery
        twin = replace(self, run=None, previous_run=None, kept={}, questions=dict(self.questions))
        twin.discovery = found
        return twin


def add_table(tables: list[TableWork], new: TableWork) -> None:
    """Put it first, under a title of its own, and drop the oldest of those that hold no work."""
    if new.sample:
        new.title = new.sample.title
    else:
        taken = {each.title for each in tables} | {each.title for each in SAMPLES.values()}
        name = getattr(new.source, "name", "Your table")
        titles = [name, *(f"{name} ({number})" for number in range(2, len(taken) + 2))]
        new.title = next(title for title in titles if title not in taken)
    tables.insert(0, new)
    uploads = [each for each in tables if isinstance(each.source, Upload) and each.is_untouched]
    for old in uploads[MOST_UNTOUCHED:]:
        tables.remove(old)
