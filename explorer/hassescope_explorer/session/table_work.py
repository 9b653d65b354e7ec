"""The work on one table: its settings, the choices that wait to come back, and its runs."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from hassescope.discovery.choosing import Changes, unchosen_columns, with_search_option
from hassescope.model.column_settings import retyped_columns, without_cuts
from hassescope.model.settings import Kind, Settings
from hassescope.questions import offer_of
from hassescope.questions.offer import PLAIN, Offer
from hassescope.reading import RawTable, Upload
from hassescope.reading.engines.places import Place
from hassescope.reading.samples import SAMPLES, Sample
from hassescope_explorer.session.kept_runs import KeptRun, RunNote, Runs, Selection, Stages

Source = Path | Upload | RawTable | Place


class OwnCuts(NamedTuple):
    values: tuple[float | str, ...] = ()
    is_locked: bool = False


class TableNote(msgspec.Struct):
    """No rows and no path: a restarted server reads only files that it is given afresh."""

    name: str
    is_sample: bool
    settings: Settings
    runs: list[RunNote]


def name_of(source: Source, settings: Settings) -> str:
    return f"{settings.table} in {source.name}" if settings.table else source.name


@dataclass(eq=False)
class TableWork:
    source: Source
    settings: Settings
    title: str = ""
    """Its name in the list, which it joins once it has been read."""
    readable: Settings | None = None
    """The last settings that gave a table, to go back to."""
    kinds: dict[str, Kind] = field(default_factory=dict)
    """The types that they gave its columns."""
    set_aside: Settings = field(default_factory=Settings)
    """Choices for columns that another sheet or encoding has, and this one lacks."""
    cuts_by_kind: dict[tuple[str, Kind | None], OwnCuts] = field(default_factory=dict)
    """The cuts that a column had under an earlier type. None is the type that was found."""
    leaks: tuple[str, ...] = ()
    """The columns that are left out because they give the present target away."""
    own_levels: dict[float | None, float] = field(default_factory=dict)
    """By the stricter level of evidence at which every class was searched, the user's own."""
    chosen_offer: Offer = PLAIN
    """The kind of question that was chosen, which the settings ask once it has its columns."""
    questions: dict[str, Changes] = field(default_factory=dict)
    """By its name, each kind of question as it was left."""
    runs: Runs = field(default_factory=Runs)
    kept: Stages = field(default_factory=dict)
    """The stages and the pages' values to come back to."""
    _selection: Selection = ()
    """While there is no result. A result has a context of its own, and so its own selection."""

    @property
    def sample(self) -> Sample | None:
        path = self.source if isinstance(self.source, Path) else None
        return next((sample for sample in SAMPLES.values() if sample.path == path), None)

    @property
    def offer(self) -> Offer:
        return offer_of(self.settings, self.chosen_offer)

    @property
    def unchosen(self) -> list[str]:
        return unchosen_columns(self.settings, self.offer)

    @property
    def shown(self) -> KeptRun | None:
        """The run that the present settings gave."""
        return None if self.unchosen else self.runs.with_settings(self.settings)

    @property
    def selection(self) -> Selection:
        return run.selection if (run := self.shown) else self._selection

    def select(self, intents: Selection) -> None:
        if run := self.shown:
            run.select(intents)
        else:
            self._selection = intents

    @property
    def is_searched(self) -> bool:
        return bool(self.runs.latest or self.runs.all or self.runs.noted)

    @property
    def is_untouched(self) -> bool:
        return not (self.is_searched or self.settings.changed() or self.set_aside.changed())

    def take(self, settings: Settings) -> None:
        if settings.up_to("context") != self.settings.up_to("context"):
            self._selection = ()
        self.settings, self.chosen_offer = settings, offer_of(settings)

    def change(self, **changes: Any) -> str | None:
        """Change some settings. Return what else has changed, if the user should be told."""
        offer, before = self.offer, self.settings
        after, about_cuts = self._with_cuts_of_its_types(before.replace(**changes))
        after, about_leaks = self._with_leaks_back(after)
        if after.evidence == before.evidence and after.replace(positive=before.positive) != before:
            after = self.with_own_level(after)
        self.take(after)
        self.chosen_offer = offer
        return about_leaks or about_cuts

    def with_own_level(self, settings: Settings) -> Settings:
        """One class's share of the level of evidence is for the search of every class alone."""
        level = self.own_levels.get(settings.evidence, settings.evidence)
        if level == settings.evidence:
            return settings
        return settings.replace(**with_search_option(settings, evidence=level))

    def _with_cuts_of_its_types(self, after: Settings) -> tuple[Settings, str | None]:
        """Cuts mean nothing under another type, and come back with their own."""
        before, waiting = self.settings, []
        for name in retyped_columns(before, after):
            had = OwnCuts(before.own_cuts.get(name, ()), name in before.locked)
            for kind in (before.kinds.get(name), self.kinds.get(name)):
                self.cuts_by_kind[name, kind] = had
            back = self.cuts_by_kind.get((name, after.kinds.get(name)), OwnCuts())
            after = without_cuts(after, [name])
            after = after.replace(
                own_cuts=after.own_cuts | ({name: back.values} if back.values else {}),
                locked=sorted([*after.locked, name]) if back.is_locked else after.locked,
            )
            if had.values and had != back:
                waiting.append(name)
        notice = f"Your cuts of {', '.join(waiting)} are set aside until the old type is back."
        return after, notice if waiting else None

    def _with_leaks_back(self, after: Settings) -> tuple[Settings, str | None]:
        if after.target == self.settings.target:
            return after, None
        leaks, self.leaks = self.leaks, ()
        back = [name for name in after.ignore if name in leaks]
        notice = f"Back in use, now that the target is another: {', '.join(back)}."
        ignored = [name for name in after.ignore if name not in back]
        return after.replace(ignore=ignored), notice if back else None

    def note(self) -> TableNote:
        name = self.sample.name if self.sample else name_of(self.source, self.settings)
        runs = [*(run.note() for run in self.runs.all), *self.runs.noted]
        return TableNote(name, self.sample is not None, self.settings, runs)

    def duplicate(self) -> "TableWork":
        return replace(
            self,
            runs=self.runs.duplicate(),
            kept={},
            own_levels=dict(self.own_levels),
            questions=dict(self.questions),
            cuts_by_kind=dict(self.cuts_by_kind),
        )
