"""The commands that list cuts, and compare the modes of cutting."""

from pathlib import Path

import click

import hassescope as hs
from hassescope.model.settings import Settings
from hassescope_explorer.cli import options, terminal
from hassescope_explorer.cli.options import given, require_target, settings_options


@click.command()
@options.file
@settings_options("mode", "count", "weight", *options.CUTTING)
@options.as_json
def discretize(file: Path, settings: Settings, as_json: bool) -> None:
    """List the cuts of the numeric columns."""
    from hassescope.reading import load_table
    from hassescope_explorer.cli import listings

    with terminal.progress_bar() as progress:
        table = load_table(file, settings, progress)
        cuts = hs.discretize(table, settings, progress=progress)
    notices = list(dict.fromkeys([*table.notices, *cuts.notices]))
    terminal.print_notices(notices)
    if as_json:
        terminal.print_json(cuts.to_json() | {"notices": notices})
    else:
        terminal.print_lines(listings.cuts(cuts))


@click.command()
@options.file
@settings_options("count", "weight", "unit", *options.CUTTING)
@click.option("--folds", type=int, metavar="N", help="The folds of the cross-validation.")
@options.seed
@options.as_json
def compare(file: Path, settings: Settings, as_json: bool, **split: int | None) -> None:
    """Compare the modes of cutting, and two decision trees."""
    from hassescope_explorer.cli import listings

    require_target(settings)
    with terminal.progress_bar() as progress:
        comparison = hs.compare(file, settings, progress=progress, **given(split))
    terminal.print_notices(comparison.notices)
    if as_json:
        terminal.print_json(comparison.to_json())
    else:
        terminal.print_lines([*listings.comparison(comparison), comparison.task])
