"""One column scaled as a student chooses: where it is cut, and by which scale."""

import re
from dataclasses import dataclass, field, replace
from typing import Literal, Self

import numpy as np

from hassescope.base.progress import Progress, silent
from hassescope.discretization.scales import ColumnScale, ScaleName, scale_column
from hassescope.discretization.study import cuts_of_objects
from hassescope.model.context import Context
from hassescope.model.settings import Mode, Settings
from hassescope.model.table import Table

MEANINGS: dict[ScaleName | Literal["own"], str] = {
    "nominal": "Values exclude each other, as colours do. Each is an attribute of its own.",
    "ordinal": "Values are ranked, and each implies the next: ‘at most’. The lattice is a chain.",
    "interordinal": "‘At most’ and ‘at least’ together. Every range of values is a concept.",
    "biordinal": "Two opposite poles, as in very low, low, high, very high. Each side is a chain.",
    "dichotomic": "Two values that exclude each other, as yes and no, or the sides of one cut.",
    "own": "Click cells to say which values have which attributes. Edit renames and adds those.",
}


@dataclass(frozen=True)
class OwnScale:
    attributes: list[str]
    crosses: dict[str, list[bool]]
    """By the value that they are for, so that the values may change their order."""


@dataclass(frozen=True)
class Scaling:
    scale: ScaleName | Literal["own"] = "nominal"
    mode: Mode | None = "quantile"
    """How a number or date column is cut into bins. With None, each value stands for itself."""
    bins: int = 4
    """At most."""
    own: tuple[OwnScale, ...] = ()
    """The newest first. The others are for other values, such as those of other bins."""

    def with_own(self, new: OwnScale) -> Self:
        others = (each for each in self.own if each.crosses.keys() != new.crosses.keys())
        return replace(self, own=(new, *others))


@dataclass(frozen=True)
class Scales:
    """A student's choices, by the names of the columns."""

    column: str | None = None
    of_columns: dict[str, Scaling] = field(default_factory=dict)
    """Each column that has been looked at, with its scale."""
    left_out: frozenset[str] = frozenset()
    """Those of them that are not in the scaled context."""


def own_scale(scaling: Scaling, nominal: Context) -> Context:
    """The student's own scale if it is for these values, or else one to start from."""
    values = nominal.objects.tolist()
    for own in scaling.own:
        if own.crosses.keys() >= set(values):
            cells = np.array([own.crosses[value] for value in values], np.bool_)
            return Context.from_cells(cells, nominal.objects, own.attributes)
    names = [f"kind {number + 1}" for number in range(nominal.n_attributes)]
    return Context.from_cells(nominal.cells, nominal.objects, names)


def abbreviated(scale: Context, column: str) -> Context:
    """The scale with `x` for the column's name, so that its values have room."""
    pattern = re.compile(rf"(^|(?<=< )){re.escape(column)}(?= [=≤≥>])")
    objects, attributes = scale.objects, scale.attribute_names
    short = [[pattern.sub("x", name) for name in names] for names in (objects, attributes)]
    return Context.from_cells(scale.cells, *short)


def scaled(
    table: Table, settings: Settings, column: str, scaling: Scaling, progress: Progress = silent
) -> ColumnScale:
    """The χ² modes cut by the target of `settings`, and all keep its `own_cuts`."""
    cuts = None
    if scaling.mode and table.column(column).is_quantity:
        bins = 2 if scaling.scale == "dichotomic" else scaling.bins
        settings = settings.replace(mode=scaling.mode, quantiles=bins, max_cuts=bins - 1)
        if scaling.mode == "quantile":
            settings = settings.replace(target=None, positive=None)
        cuts = cuts_of_objects(table, settings, progress).get(column, ())
    if scaling.scale != "own":
        return scale_column(table, column, scaling.scale, cuts)
    own = own_scale(scaling, scale_column(table, column, "nominal", cuts).scale)
    return scale_column(table, column, own, cuts)._replace(scale=own)
