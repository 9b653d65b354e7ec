"""From any table to the formal context whose lattice is shown."""

from dataclasses import replace
from typing import Any

from hassescope.context import Context
from hassescope.discretization import discretize
from hassescope.progress import Progress, silent
from hassescope.reading import Source, as_context, load_table
from hassescope.scaling import scale
from hassescope.settings import Settings, settled
from hassescope.target import labelled_rows


def context_of(
    source: Source, settings: Settings | None = None, *, progress: Progress = silent, **options: Any
) -> Context:
    """A cross table as it is. Any other table is cut, and scaled in bins unless told otherwise.

    Without a target the cuts are quantiles. A target is never an attribute.
    """
    settings = settled(settings, options)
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
