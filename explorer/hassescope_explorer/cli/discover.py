"""The command that lists subgroups."""

from pathlib import Path
from typing import Literal

import click

import hassescope as hs
from hassescope.base.errors import InputError
from hassescope.model.settings import Settings
from hassescope_explorer.cli import options, terminal
from hassescope_explorer.cli.options import FILE, OUTPUT, given, require_target, settings_options


@click.command()
@options.file
@settings_options(*options.EVERYTHING)
@click.option(
    "--validate",
    "method",
    type=click.Choice(["permutation", "holdout"]),
    help="Test whether the subgroups could be chance.",
)
@click.option("--repeats", type=int, metavar="N", help="The shuffles of a permutation test.")
@options.seed
@click.option("--apply", "second", type=FILE, help="Try the rules on the rows of a second file.")
@click.option(
    "--output",
    type=OUTPUT,
    help="Write the list (.csv, .xlsx, .json), the report (.html) or the analysis (.hassescope).",
)
@options.as_json
def discover(
    file: Path,
    settings: Settings,
    method: Literal["permutation", "holdout"] | None,
    second: Path | None,
    output: Path | None,
    as_json: bool,
    **test: int | None,
) -> None:
    """List the subgroups in which the target is most unusual."""
    require_target(settings)
    if given(test) and not method:
        raise InputError("--repeats and --seed need --validate.")
    with terminal.progress_bar() as progress:
        if output:
            from hassescope import sharing

            terminal.check_output(output, sharing.SUFFIXES)
        found = hs.discover(file, settings, progress=progress)
        if method:
            found = hs.validate(found, method, progress=progress, **given(test))
        trial = hs.apply_rules(found, second, progress) if second else None
        if output:
            output.write_bytes(sharing.export(found, output.suffix.lower()))
    terminal.print_notices(found.notices)
    if trial:
        terminal.print_notices([f"Second file: {notice}" for notice in trial.notices])
    if as_json:
        terminal.print_json(found.to_json() | ({"applied": trial.to_json()} if trial else {}))
    else:
        from hassescope_explorer.cli import listings

        terminal.print_lines(listings.discovery(found, trial))
