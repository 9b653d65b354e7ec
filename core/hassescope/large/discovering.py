"""From any source to its findings. Only a table too large to load takes the longer way."""

from functools import partial
from typing import Any

from hassescope.base.progress import Progress, silent
from hassescope.discovery.each_class import Discoveries, search_each
from hassescope.discovery.problem import cut_and_scale
from hassescope.discovery.result import Discovery, Provenance
from hassescope.discovery.solving import OnRule, file_name, solve
from hassescope.model.settings import Settings, merge_settings
from hassescope.model.table import Table
from hassescope.questions import ask
from hassescope.questions.resampling import Asked
from hassescope.reading import Source, load_table
from hassescope.reading.engines.places import Place
from hassescope.reading.sources import place_of, read_or_sample
from hassescope.search import Watch


def discover(
    source: Source,
    settings: Settings | None = None,
    *,
    progress: Progress = silent,
    watch: Watch | None = None,
    on_rule: OnRule | None = None,
    **options: Any,
) -> Discovery:
    """The groups of rows in which the target is most unusual.

    `source` is a DataFrame of pandas or Spark, the path of a file, a folder or a database, or the
    URL of a server. `options` are fields of `Settings`. The usual ones are `target`, the column to
    explain; `positive`, its class; `direction="low"`; `ignore`, columns to leave out; `period`, to
    ask why it changed; and `top`.
    """
    settings = merge_settings(settings, options)
    table, provenance = _loaded(source, settings, progress)
    return search_table(table, source, settings, progress, watch, on_rule, provenance)


def discover_each(
    source: Source,
    settings: Settings | None = None,
    *,
    progress: Progress = silent,
    **options: Any,
) -> Discoveries:
    """What `discover` finds for each class of the target, against all the others.

    The level of `evidence` holds for all classes together, so each is tested at a share of it.
    """
    settings = merge_settings(settings, options)
    table, provenance = _loaded(source, settings, progress)
    search = partial(search_table, table, source, provenance=provenance)
    return search_each(table, settings, search, progress)


def search_table(
    table: Table,
    source: Source,
    settings: Settings,
    progress: Progress = silent,
    watch: Watch | None = None,
    on_rule: OnRule | None = None,
    provenance: Provenance | None = None,
) -> Discovery:
    """`table` is what was read of `source`: all of it, or a plain sample."""
    problem = cut_and_scale(*ask_table(table, source, settings, progress), settings, progress)
    provenance = provenance or provenance_of_place(source)
    found = solve(problem, settings, progress, watch, on_rule, provenance)
    if on_rule and table.sampling:  # Counting may yet be interrupted.
        on_rule(lambda: found)
    return on_all_rows(found, source, progress)


def ask_table(table: Table, source: Source, settings: Settings, progress: Progress) -> Asked:
    """The question, of a sample that suits it if the table is only a sample."""
    if not table.sampling:
        return ask(table, settings, progress)
    from hassescope.large.focusing import ask_of_sample  # Slow to import.

    return ask_of_sample(table, place_of(source), settings, progress)


def on_all_rows(found: Discovery, source: Source, progress: Progress) -> Discovery:
    """With exact figures, if only a sample was searched and the whole table is at hand."""
    if not (found.problem.table.sampling and (place := place_of(source))):
        return found
    from hassescope.large.counting import with_census

    return with_census(found, place, progress)


def provenance_of_place(source: Source) -> Provenance | None:
    """The name of a database's table does not lead back to it, as that of a file does."""
    if not (place := Place.of(source)):
        return None
    return Provenance(file=place.shown if place.address or not place.shown else place.name)


def _loaded(source: Source, settings: Settings, progress: Progress) -> tuple[Table, Provenance]:
    read = source if isinstance(source, Table) else read_or_sample(source, settings, progress)
    provenance = provenance_of_place(source) or Provenance(file=file_name(source))
    return load_table(read, settings, progress), provenance
