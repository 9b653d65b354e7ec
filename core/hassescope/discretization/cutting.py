"""From a table and the settings to cuts: the user's own, then χ² cuts, then quantiles."""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from hassescope.base.bits import Floats, Ints
from hassescope.base.progress import Progress, silent
from hassescope.base.threads import map_columns
from hassescope.discretization.axis import Axis
from hassescope.discretization.classes import target_classes
from hassescope.discretization.cuts import Cut, Cuts, Origin, Step
from hassescope.discretization.grid import Grid, Work, line_up, propose_stretch
from hassescope.discretization.kernels import ROW_MASK, ROW_SHIFT
from hassescope.discretization.modes import GRIDS
from hassescope.discretization.profile import Profile
from hassescope.model.settings import Settings
from hassescope.model.table import Table
from hassescope.model.target import RARE, Target

SUBGROUP_CAP = 3
"""The χ² cuts a column gets for a search, unless `max_cuts` is set. Every cut lowers Δ."""
LATER_CAP = 5
"""The further ones for the later rounds, in which Δ plays no part."""
_STRICTER = 5
"""On many rows, a tested search needs α to this power. Noise passes α, lowers Δ and costs time."""
QUANTILES = 5
FINE_QUANTILES = 20
MOST_ROWS_CUT_FINELY = 10_000
QUANTILE_COLUMNS = 32
"""The most columns that get quantile cuts beside their χ² cuts; twice as many under a test."""
SAMPLE_VALUES = 3_000_000
"""Cuts for a search are chosen on a sample of rows if the columns hold more values than this."""
_LATER_VALUES = 400_000
"""The same for the further cuts, unless a class is rare. The first have fixed what is sharp."""


def class_cuts(
    table: Table, labels: Ints | None, settings: Settings, progress: Progress = silent
) -> Cuts:
    """The cuts that tell these classes, numbered from 0, apart."""
    cutter = _Cutter(table, settings, progress)
    if labels is None or settings.mode == "quantile":
        cutter.add_quantiles(cutter.free)
    elif cutter.free:
        cutter.add_chi_squared(cutter.line_up(labels, len(table)))
    return cutter.cuts()


def subgroup_cuts(
    table: Table, target: Target, settings: Settings, progress: Progress = silent
) -> Cuts:
    """The cuts for a search's first round: a few a column by the mode.

    Ties go by the columns' names, so that moving a column changes no cut.
    """
    rows = _rows_to_cut(table, target, settings)
    cutter = _Cutter(table, settings, progress, rows, by_name=True)
    return _for_search(cutter, target, SUBGROUP_CAP, bool(settings.add_quantiles))


def later_cuts(table: Table, target: Target, settings: Settings, first: Cuts) -> Cuts:
    """The first cuts, more by the mode, and quantiles."""
    is_rare = not target.is_numeric and not RARE < target.values.mean() < 1 - RARE
    rows = _rows_to_cut(table, target, settings, SAMPLE_VALUES if is_rare else _LATER_VALUES)
    cutter = _Cutter(table, settings, silent, rows, first, by_name=True)
    return _for_search(cutter, target, LATER_CAP, settings.add_quantiles is not False)


def _for_search(cutter: "_Cutter", target: Target, cap: int, adds_quantiles: bool) -> Cuts:
    settings, favoured = cutter.settings, cutter.free
    is_large = target.size() > MOST_ROWS_CUT_FINELY
    if is_large and settings.tests_evidence:
        cutter.alpha **= _STRICTER
    if cutter.free and settings.mode != "quantile":
        sample = target if isinstance(cutter.rows, slice) else target.take(cutter.rows)
        work = cutter.line_up(target_classes(sample).labels, target.size())
        favoured = cutter.most_telling(work) if adds_quantiles else []
        if settings.tests_evidence and settings.add_quantiles is not False:
            cutter.draw_profiles(work, sample)
        cutter.add_chi_squared(work, cap)
        cutter.add_alone()
    # A cut that must be earned can afford to be fine. On many rows the χ² cuts are exact.
    is_fine = settings.tests_evidence and adds_quantiles and not is_large
    cutter.add_quantiles(favoured, FINE_QUANTILES if is_fine else QUANTILES)
    return cutter.cuts()


def _rows_to_cut(
    table: Table, target: Target, settings: Settings, values: float = np.inf
) -> Ints | slice:
    if settings.mode == "quantile" and target.counts is None:
        return slice(None)
    return sampled_rows(table, settings, target.counts, values)


def sampled_rows(
    table: Table, settings: Settings, counts: Ints | None = None, values: float = np.inf
) -> Ints | slice:
    """The rows on which the cuts for a search are chosen: all, unless the table is very large.

    With counts they are those of the table written out, so a row may come many times.
    """
    n_columns = len(table.features(settings.target, "number", "date"))
    size = max(int(min(values, SAMPLE_VALUES)) // max(n_columns, 1), 10_000)
    total = len(table) if counts is None else int(counts.sum())
    if not n_columns or (total <= size and counts is None):
        return slice(None)
    rows = np.arange(total) if total <= size else _drawn(total, size)
    return rows if counts is None else counts.cumsum().searchsorted(rows, "right")


@lru_cache(maxsize=2)
def _drawn(total: int, size: int) -> Ints:
    return np.sort(np.random.default_rng(0).choice(total, size, replace=False))


class _Cutter:
    """The cuts of one table while they are being made. Columns go by their numbers."""

    def __init__(
        self,
        table: Table,
        settings: Settings,
        progress: Progress,
        rows: Ints | slice = slice(None),
        first: Cuts | None = None,
        *,
        by_name: bool = False,
    ) -> None:
        """A tie goes to the earlier column: in the table, or in the order of the names."""
        self.table, self.settings, self.progress, self.rows = table, settings, progress, rows
        self.alpha = settings.alpha
        self.in_order = table.features(settings.target, "number", "date")
        self.names = sorted(self.in_order, key=str.casefold) if by_name else self.in_order
        self.made: list[dict[float, Origin]] = [
            dict.fromkeys(first[name], "own")
            if first
            else {table.to_number(name, cut): "own" for cut in settings.own_cuts.get(name, ())}
            for name in self.names
        ]
        self.free = [
            column
            for column, name in enumerate(self.names)
            if name not in settings.locked and self._room(column) > 0
        ]
        self.axes: list[Axis] = []
        self.profiles: dict[int, Profile] = {}
        self.steps: list[Step] = []
        self.reason = "No column is open to cuts."
        self.notices = [
            f"The own cuts of {name!r} are not used: it is not among the columns that are cut."
            for name in {**settings.own_cuts, **dict.fromkeys(settings.locked)}
            if table.column(name).name not in self.names
        ]

    def cuts(self) -> Cuts:
        made = dict(zip(self.names, self.made, strict=True))
        by_column = {
            name: tuple(
                Cut(cut, self.table.to_value(name, cut), origin)
                for cut, origin in sorted(made[name].items())
            )
            for name in self.in_order
        }
        mode = self.settings.mode
        return Cuts(by_column, mode, tuple(self.steps), self.reason, tuple(self.notices))

    def line_up(self, labels: Ints, rows: int) -> Work:
        if len(labels) < rows:
            self.notices.append(f"The cuts were chosen on a sample of {len(labels):,} rows.")
        work, self.axes = line_up(self._read, len(self.names), labels, self.alpha)
        return work

    def add_chi_squared(self, work: Work, default_cap: float = np.inf) -> None:
        """The paper's loop: make the best proposal's cut, until there is no proposal."""
        room = {column: self._room(column, default_cap) for column in self.free}
        columns = [column for column, made in enumerate(self.made) if made or column in room]
        grid = GRIDS[self.settings.mode](work, np.array(columns), self._report)
        for column in columns:
            for cut in sorted(self.made[column]):
                grid.cut(column, self.axes[column].rank(cut))
            if column not in room:
                grid.close(column)
        while best := grid.best():
            axis = self.axes[best.column]
            cut = axis.cut_between(best.lower, best.upper)
            if self.profiles:
                rounded = self.profiles[best.column].rounded(cut)
                if self._has(best.column, axis, rounded):  # That one is as good.
                    grid.cut(best.column, axis.rank(cut))
                    continue
                cut = rounded
            self.made[best.column][cut] = "chi2"
            self.steps.append(Step(self.names[best.column], cut, best.gain, best.size, best.member))
            grid.cut(best.column, axis.rank(cut))
            room[best.column] -= 1
            if not room[best.column]:
                grid.close(best.column)
        self.reason = _reason(grid, len(self.free), self.alpha)

    def add_quantiles(self, columns: Iterable[int], in_ranges: int = QUANTILES) -> None:
        """`in_ranges` is the default number of bins in the columns that are scaled in ranges."""
        for column in columns:
            in_bins = self.settings.scales.get(self.names[column], self.settings.scale) == "bins"
            bins = self.settings.quantiles or (QUANTILES if in_bins else in_ranges)
            axis = self.axes[column] if self.axes else Axis.of(*self._read(column))
            room = int(min(self._room(column), len(axis.values)))
            for rank in axis.quantile_gaps(min(bins, room + 1)):
                self._add(column, axis, rank, "quantile")
            if self.settings.mode == "quantile":
                self.reason = "Each column is cut into bins of equal size, as far as ties allow."

    def most_telling(self, work: Work) -> list[int]:
        """The columns whose best cut of all rows has the highest gain."""
        if len(self.free) <= (most := QUANTILE_COLUMNS * (1 + self.settings.tests_evidence)):
            return self.free
        self.notices.append(
            f"Of {len(self.free):,} numeric columns, only the {most} most related to "
            "the target get quantile cuts beside the χ² cuts."
        )
        lenient = work._replace(critical=np.zeros_like(work.critical))
        found = (propose_stretch(lenient, column, 0, work.lines.shape[1]) for column in self.free)
        return [best.column for best in sorted(filter(None, found))[-most:]]

    def draw_profiles(self, work: Work, target: Target) -> None:
        """From then on, each cut is as round as the evidence allows."""
        deviations = target.deviations[0] * target.weights_of(target.all_rows)

        def draw(column: int) -> tuple[int, Profile]:
            rows = work.lines[column, : len(self.axes[column].values)] >> ROW_SHIFT & ROW_MASK
            return column, Profile(self.axes[column], deviations[rows])

        self.profiles = dict(map_columns(draw, self.free, rows=len(deviations)))

    def add_alone(self) -> None:
        """In a wide table, the local modes' cells are soon too small to show a telling column."""
        for column, profile in self.profiles.items():
            if self._room(column) > 0 and (rank := profile.best_rank()) is not None:
                self._add(column, self.axes[column], rank, "alone")

    def _add(self, column: int, axis: Axis, rank: int, origin: Origin) -> None:
        cut = axis.cut_between(rank, rank + 1)
        cut = self.profiles[column].rounded(cut) if self.profiles else cut
        if not self._has(column, axis, cut):
            self.made[column][cut] = origin

    def _has(self, column: int, axis: Axis, cut: float) -> bool:
        return axis.rank(cut) in map(axis.rank, self.made[column])

    def _room(self, column: int, default: float = np.inf) -> float:
        cap = self.settings.max_cuts
        return default if cap is None else cap - len(self.made[column])

    def _read(self, column: int) -> tuple[Floats, bool]:
        self.progress("Sorting the columns", column / len(self.names))
        name = self.names[column]
        return self.table.numbers(name)[self.rows], self.table.columns[name].kind == "date"

    def _report(self) -> None:
        self.progress(f"Cutting the columns: {len(self.steps):,} cuts", None)


def _reason(grid: Grid, n_free: int, alpha: float) -> str:
    capped = n_free - len(grid.columns)
    if capped == n_free:
        return "Every column has as many χ² cuts as it may have."
    if grid.is_unfinished():
        reason = f"No interval has a cut left whose χ² passes the stopping level α = {alpha:g}."
    elif alpha == 1:
        reason = "Every cell is pure, or no cut can part its rows."
    else:
        reason = f"Every cell is pure, or has no cut whose χ² passes the level α = {alpha:g}."
    return reason + (f" Columns that reached their most cuts: {capped:,}." if capped else "")
