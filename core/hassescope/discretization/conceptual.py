"""From any table to the formal context whose lattice is shown."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from hassescope.base.errors import InputError
from hassescope.base.progress import Progress, silent
from hassescope.discretization import Cuts
from hassescope.discretization.scales import ScaleLike, scale_column, side_by_side
from hassescope.discretization.study import cuts_of_objects
from hassescope.model.context import Context
from hassescope.model.parts import FREE_TEXT
from hassescope.model.scaling import scale
from hassescope.model.settings import Settings, merge_settings
from hassescope.model.table import Table
from hassescope.model.target import labelled_rows
from hassescope.reading import Source, as_context, load_table, read_context
from hassescope.reading.cross_tables import with_notices
from hassescope.reading.types import roles

FEW_VALUES = 12
"""A scale takes so many numbers as they are. More are cut, and their bins are the values."""


def context_of(
    source: Source, settings: Settings | None = None, *, progress: Progress = silent, **options: Any
) -> Context:
    """A cross table as it is. Any other table is cut, and scaled in bins unless told otherwise.

    Without a target the cuts are quantiles. A target is never an attribute.
    """
    table, settings = _prepared(source, merge_settings(settings, options), progress)
    if (context := _as_cross_table(table, settings)) is not None:
        return with_notices(context, table)
    cuts = cuts_of_objects(table, settings, progress)
    progress("Building the context", None)
    return with_notices(scale(table, cuts, settings, "bins"), table)


def scaled_context(
    source: Source,
    scales: Mapping[str, ScaleLike],
    settings: Settings | None = None,
    *,
    progress: Progress = silent,
    **options: Any,
) -> Context:
    """The same with a conceptual scale for some columns. A first column of names names the rows."""
    table, settings = _prepared(source, merge_settings(settings, options), progress)
    if not scales and (context := _as_cross_table(table, settings)) is not None:
        return with_notices(context, table)
    cuts = cuts_of_objects(table, settings, progress)
    progress("Building the context", None)
    parts = [scale(table.leaving_out(scales, roles.IGNORED), cuts, settings, "bins")] + [
        scale_column(table, name, chosen, _cuts_for_scale(table, name, cuts, settings)).context
        for name, chosen in scales.items()
    ]
    context = with_row_names(side_by_side(parts), table)
    places = {name: place for place, name in enumerate(table.columns)}
    columns = [places[attribute.conditions[0].column] for attribute in context.attributes]
    return with_notices(context.select(attributes=np.argsort(columns, kind="stable")), table)


def scale_of(
    source: Source, column: str, chosen: ScaleLike, settings: Settings | None = None, **options: Any
) -> Context:
    """The scale that `scaled_context` gives a column: its values, and the attributes of each."""
    table, settings = _prepared(source, merge_settings(settings, options), silent)
    cuts = _cuts_for_scale(table, column, cuts_of_objects(table, settings), settings)
    return scale_column(table, column, chosen, cuts).scale


def read_scale(source: Source) -> Context:
    """A cross table whose first column holds a column's values, even if they are numbers."""
    first = next(iter(load_table(source).columns))
    return read_context(source, kinds={first: "category"})


def with_row_names(context: Context, table: Table) -> Context:
    """The context of a table's rows, under the names in its first column if that has such."""
    first = next(iter(table.columns.values()))
    cells = table.frame[first.name]
    are_names = first.left_out in (roles.UNIQUE, roles.IDENTIFIER, FREE_TEXT) or (
        not (first.left_out or first.is_quantity) and cells.is_unique
    )
    if are_names and not cells.hasnans and context.objects.equals(table.frame.index):
        return replace(context, objects=pd.Index(cells.astype("str").array))
    return context


def _prepared(source: Source, settings: Settings, progress: Progress) -> tuple[Table, Settings]:
    table = load_table(source, settings, progress)
    if settings.target is None:
        return table, settings
    return labelled_rows(table, settings.target), settings


def _as_cross_table(table: Table, settings: Settings) -> Context | None:
    described = {name: column for name, column in table.columns.items() if name != settings.target}
    return as_context(replace(table, columns=described))


def _cuts_for_scale(
    table: Table, name: str, cuts: Cuts, settings: Settings
) -> Sequence[float] | None:
    table.column(name)  # Refuses a name that is none.
    if name == settings.target:
        raise InputError(f"{name!r} is the target, which is never an attribute.")
    if name in settings.own_cuts:
        return [table.to_number(name, cut) for cut in settings.own_cuts[name]]
    return cuts.get(name) if table.frame[name].nunique() > FEW_VALUES else None
