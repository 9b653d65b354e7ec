"""Cuts beside the rows and classes that they were made on, and what can be shown of them."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from hassescope.base.bits import Bools, Floats, Ints
from hassescope.base.errors import InputError
from hassescope.base.progress import Progress, silent
from hassescope.discretization.axis import Axis
from hassescope.discretization.classes import (
    ClassedRows,
    Classes,
    all_classes,
    classed_rows,
    target_classes,
)
from hassescope.discretization.cuts import Cuts
from hassescope.discretization.cutting import class_cuts, sampled_rows
from hassescope.discretization.grid import line_up, propose_stretch
from hassescope.model.conditions import Condition, select
from hassescope.model.settings import Settings, merge_settings
from hassescope.model.table import Table
from hassescope.model.target import labelled_rows
from hassescope.questions import Question
from hassescope.reading import RawTable, Source, load_table

BARS = 48
CURVE_POINTS = 500


class Histogram(NamedTuple):
    edges: Floats
    counts: Ints
    """Classes × bars."""
    is_whole: bool
    """Whether all values are whole numbers."""


class Curve(NamedTuple):
    """The gain of a cut from each value up to the next."""

    values: Floats
    gains: Floats
    critical: float
    """The least gain that passes."""


class Judged(NamedTuple):
    """The cell (in global mode, the interval) that proposed a cut."""

    conditions: list[Condition]
    rows: Bools
    curve: Curve


@dataclass(frozen=True, eq=False)
class Study:
    classes: ClassedRows
    """The rows on which the cuts were chosen: with counts written out, and perhaps a sample."""
    whole: ClassedRows
    cuts: Cuts
    settings: Settings

    @classmethod
    def of_search(cls, table: Table, question: Question, cuts: Cuts, settings: Settings) -> Self:
        """The cuts that `subgroup_cuts` made."""
        scored = question.scored
        rows = np.arange(len(table))[sampled_rows(table, settings, scored.counts)]
        classes = target_classes(scored, rows)
        if scored is not question.target:
            classes = _as_scores(classes)
        whole = ClassedRows.of(table, classes, scored)
        return cls(whole.take(rows), whole, cuts, settings)

    @classmethod
    def of_classes(cls, table: Table, settings: Settings, progress: Progress = silent) -> Self:
        """The paper's cuts, which tell all classes apart."""
        if settings.target is None and settings.mode != "quantile":
            raise InputError(
                f"The {settings.mode} mode cuts by the classes of a target. "
                "Choose a target column, or the quantile mode."
            )
        whole = classed_rows(table, settings, progress)
        rows = whole.written_out()
        cuts = class_cuts(rows.table, rows.labels, settings, progress)
        notices = list(cuts.notices)
        if len(rows) < len(whole):
            notices.append(f"The cuts were chosen on a sample of {len(rows):,} rows.")
        if whole.weights is not None:
            notices.append("Weights add no evidence, so the cuts are chosen without them.")
        return cls(rows, whole, replace(cuts, notices=tuple(notices)), settings)

    @property
    def table(self) -> Table:
        return self.classes.table

    @cached_property
    def source(self) -> Table:
        """Every row of the source, those without a target too."""
        return with_all_rows(self.whole.table, self.settings)

    def histogram(self, column: str) -> Histogram:
        """Bars of equal width; whole numbers are never split, nor spread unevenly over them."""
        if column not in self._histograms:
            self._histograms[column] = _histogram(self.table.numbers(column), self.classes)
        return self._histograms[column]

    def cut_in_bar(self, column: str, bar: int) -> float:
        """The roundest cut within a bar of the histogram."""
        ends = self.histogram(column).edges[bar : bar + 2]
        return Axis.of_rising(ends, self.table.columns[column].kind == "date").cut_between(0, 1)

    def drawn_at(self, column: str, cuts: Sequence[float]) -> Floats:
        """Among whole numbers, a cut at 2 is drawn between 2 and 3, not through the 2s."""
        return np.floor(cuts) + 0.5 if self.histogram(column).is_whole else np.array(cuts)

    def some_rows(self, most: int, favoured: Bools | None = None) -> Ints:
        """At most so many rows, evenly spread, and up to half as many of the favoured ones."""
        rows = _spread(len(self.table), most)
        if favoured is None:
            return rows
        return np.union1d(rows, np.flatnonzero(favoured)[_spread(favoured.sum(), most // 2)])

    def before(self, step: int) -> dict[str, list[float]]:
        """The grid when a step, counted from 0, was chosen."""
        grid = {
            name: [cut.number for cut in cuts if cut.origin == "own"]
            for name, cuts in self.cuts.by_column.items()
        }
        for earlier in self.cuts.steps[:step]:
            grid[earlier.column].append(earlier.cut)
        return {name: sorted(cuts) for name, cuts in grid.items()}

    def judged(self, step: int) -> Judged:
        made = self.cuts.steps[step]
        member = self.table.take(np.array([made.member]))
        conditions = [
            condition
            for name, cuts in self.before(step).items()
            if cuts and (self.cuts.mode != "global" or name == made.column)
            for condition in _interval(member, name, cuts)
        ]
        rows = select(self.table, conditions)
        numbers, labels = self.table.numbers(made.column)[rows], self.classes.labels[rows]
        return Judged(conditions, rows, gain_curve(numbers, labels, self.settings.alpha))

    @cached_property
    def _histograms(self) -> dict[str, Histogram]:
        return {}


def discretize(
    source: Source,
    settings: Settings | None = None,
    *,
    progress: Progress = silent,
    **options: Any,
) -> Cuts:
    """The paper's cuts, which tell all classes apart. Quantile mode needs no target."""
    settings = merge_settings(settings, options)
    settings = settings.replace(unit=settings.unit or ())  # Cuts are the same without a unit.
    study = Study.of_classes(load_table(source, settings, progress), settings, progress)
    return replace(study.cuts, notices=study.table.notices + study.cuts.notices)


def cuts_of_objects(table: Table, settings: Settings, progress: Progress = silent) -> Cuts:
    """The paper's cuts for a context, in which a row is one object and a count just a column."""
    if settings.target is None or settings.mode == "quantile":
        return class_cuts(table, None, settings.replace(mode="quantile"), progress)
    table = labelled_rows(table, settings.target)
    return class_cuts(table, all_classes(table, settings.target).labels, settings, progress)


def with_all_rows(table: Table, settings: Settings) -> Table:
    """The table that these rows were taken from, given the settings that it was read with."""
    return table if table.taken is None else load_table(RawTable.of(table), settings)


def gain_curve(numbers: Floats, labels: Ints, alpha: float) -> Curve:
    """The χ² of every cut of these values. A long curve is thinned, and keeps its peak."""
    work, [axis] = line_up(lambda _: (numbers, False), 1, labels, alpha)
    propose_stretch(work, 0, 0, len(labels))
    gaps = axis.gaps
    gains = work.room.gains[: len(gaps)]
    peak = np.minimum(gains.argmax() + np.arange(2), len(gaps) - 1)
    kept = np.union1d(_spread(len(gaps), CURVE_POINTS), peak)
    critical = work.critical[len(np.unique(labels[~np.isnan(numbers)]))]
    return Curve(axis.values[[*gaps[kept], -1]], gains[[*kept, -1]], float(critical))


def _as_scores(classes: Classes) -> Classes:
    """A question's scores are not in the target's units, so their classes go by their order."""
    middle = {1: [], 2: [], 3: ["middle"], 4: ["lower", "higher"]}[len(classes.names)]
    return classes._replace(names=[f"{each} scores" for each in ("lowest", *middle, "highest")])


def _spread(count: int, most: int) -> Ints:
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.int64)


def _interval(member: Table, name: str, cuts: list[float]) -> list[Condition]:
    """The ends of the interval in which a row lies."""
    number = member.numbers(name)[0]
    if np.isnan(number):
        return [Condition(name, "missing")]
    place = bisect_left(cuts, number)
    lower = [Condition(name, ">", member.to_value(name, cut)) for cut in cuts[:place][-1:]]
    return lower + [Condition(name, "<=", member.to_value(name, cut)) for cut in cuts[place:][:1]]


def _histogram(numbers: Floats, classes: ClassedRows) -> Histogram:
    shown = np.isfinite(numbers)
    values = numbers[shown]
    low, high = (values.min(), values.max()) if len(values) else (0.0, 0.0)
    width, bars = high / BARS - low / BARS, BARS
    is_whole = bool((values == np.round(values)).all())
    if is_whole or low == high:
        width = max(1.0, np.ceil(width))
        low, bars = low - 0.5, int((high - low) // width) + 1
    places = ((values - low) // width).clip(0, bars - 1).astype(np.int64)
    counts = np.bincount(classes.labels[shown] * bars + places, None, len(classes.names) * bars)
    return Histogram(low + width * np.arange(bars + 1), counts.reshape(-1, bars), is_whole)
