"""Every class of a target at once: a search for each, and one level of false alarms for all."""

from collections.abc import Callable
from dataclasses import replace
from decimal import ROUND_DOWN, Context
from typing import Any

import pandas as pd
from msgspec.structs import replace as changed

from hassescope.base.display import Displayed
from hassescope.base.errors import InputError, option
from hassescope.base.formatting import counted, listed, percent
from hassescope.base.progress import Progress, silent
from hassescope.discovery.choosing import with_search_option
from hassescope.discovery.matching import findings_of
from hassescope.discovery.result import Discovery
from hassescope.discretization.classes import MOST_CODES
from hassescope.model.conditions import select
from hassescope.model.settings import Settings
from hassescope.model.table import Table
from hassescope.model.target import class_labels
from hassescope.questions import answering_rows, offer_of
from hassescope.questions.scope import read_scope, settled
from hassescope.reading import Source


class Discoveries(Displayed, dict[str, Discovery]):
    """A result for each class, by its name."""

    @property
    def first(self) -> Discovery:
        """All have the same rows, and the same settings but for the class."""
        return next(iter(self.values()))

    @property
    def title(self) -> str:
        return f"What sets each value of {self.first.problem.target.column} apart?"

    @property
    def answer(self) -> str:
        settings, classes = self.first.settings, f"{len(self)} classes"
        counts = {name: len(findings_of(each)) for name, each in self.items()}
        total, lacking = sum(counts.values()), [name for name in self if not counts[name]]
        if not settings.tests_evidence:
            found = f"{counted(total, 'subgroup')} for {classes}"
            return f"{found}, without the test of evidence: any may be chance."
        if not total:
            return f"Nothing stands out from chance for any of the {classes}."
        but = f", but none for {listed(lacking, last='or')}" if lacking else ""
        return (
            f"{counted(total, 'finding')} for {classes} stand{'s' * (total == 1)} out from chance"
            f"{but}. "
            f"Each class was tested at {percent(settings.evidence_level)}, so that noise would "
            f"give a finding for any of them in at most "
            f"{percent(min(len(self) * settings.evidence_level, 1))} of tables."
        )

    @property
    def notices(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(notice for each in self.values() for notice in each.notices))

    def members(self, source: Source, *, sheet: str | None = None) -> pd.DataFrame:
        """Which rows of any table pass each listed rule. Its columns go by class, then by rule."""
        members = {name: each.members(source, sheet=sheet) for name, each in self.items()}
        return pd.concat(members, axis="columns")

    def to_frame(self) -> pd.DataFrame:
        """The subgroups, one a row, indexed by class and rank."""
        return pd.concat({name: each.to_frame() for name, each in self.items()}, names=["class"])

    def to_json(self) -> dict[str, Any]:
        return {
            "target": self.first.problem.target.column,
            "answer": self.answer,
            "classes": {name: each.to_json() for name, each in self.items()},
        }

    def __repr__(self) -> str:
        return "\n\n".join([self.answer, *map(repr, self.values())])


def search_each(
    table: Table,
    settings: Settings,
    search: Callable[[Settings, Progress], Discovery],
    progress: Progress = silent,
) -> Discoveries:
    if settings.positive is not None:
        raise InputError(f"Every class is searched, so {option('positive')} cannot name one.")
    classes, found = classes_of(table, settings), Discoveries()
    if settings.tests_evidence:
        level = share_of(settings.evidence_level, len(classes))
        settings = settings.replace(**with_search_option(settings, evidence=level))
    for number, name in enumerate(classes):

        def report(_doing: str, _share: float | None, number: int = number) -> None:
            progress(f"Searching class {number + 1} of {len(classes)}", number / len(classes))

        found[name] = _one_of(len(classes), search(settings.replace(positive=name), report))
    return found


def _one_of(classes: int, found: Discovery) -> Discovery:
    """Its tests will allow for the other classes. A large table has had one already."""
    found = replace(found, provenance=changed(found.provenance, classes=classes))
    if not (trial := found.held_out):
        return found
    checks = (changed(c, p_value=c.p_value and min(classes * c.p_value, 1.0)) for c in trial.checks)
    return found.with_test(changed(trial, checks=tuple(checks)))


def share_of(level: float, classes: int) -> float:
    """Bonferroni's, cut to two digits so that it can be shown and typed."""
    return float(Context(2, ROUND_DOWN).create_decimal(f"{level / classes:.12g}"))


def classes_of(table: Table, settings: Settings) -> list[str]:
    """Those that the searched rows have. An `InputError` says why there are none to search."""
    offer = offer_of(settings)
    if all(each.field != "positive" for each in offer.choices):
        raise InputError(f"The question “{offer.wording}” has no classes.")
    table, settings = answering_rows(*settled(table, settings))
    table = table.take(select(table, read_scope(table, settings)[0]))
    target = str(settings.target)
    if not 2 <= (count := table.frame[target].nunique()) <= MOST_CODES:
        raise InputError(
            f"The target {target!r} has {counted(count, 'value')} in these rows. "
            f"To search each class, it needs 2 to {MOST_CODES}."
        )
    return list(class_labels(table, target).categories)
