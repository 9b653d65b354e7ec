"""From any table to the formal context whose lattice is shown."""

from dataclasses import replace
from typing import Any

from hassescope.base.progress import Progress, silent
from hassescope.discretization import discretize
from hassescope.model.context import Context
from hassescope.model.scaling import scale
from hassescope.model.settings import Settings, merge_settings
from hassescope.model.target import labelled_rows
from hassescope.reading import Source, as_context, load_table


def context_of(
    source: Source, settings: Settings | None = None, *, progress: Progress = silent, **options: Any
) -> Context:
    """A cross table as it is. Any other table is cut, and scaled in bins unless told otherwise.

    Without a target the cuts are quantiles. A target is never an attribute.
    """
    settings = merge_settings(settings, options)
    table = load_table(source, settings, progress)
    if settings.target is None:
        settings = settings.replace(mode="quantile")
    else:
        table = labelled_rows(table, settings.target)
    described = {name: column for name, column in table.columns.items() if name != settings.target}
    if (context := as_context(replace(table, columns=described))) is not None:
        return context
    cuts = discretize(table, settings, progress=progress)
    progress("Building the context", None)
    return scale(table, cuts, settings, "bins")
