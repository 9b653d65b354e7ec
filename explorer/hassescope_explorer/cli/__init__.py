"""The command line. The heavy modules are imported by the commands, so that `--help` is instant."""

from pathlib import Path

import click

from hassescope.settings import Settings
from hassescope_explorer.cli.options import EVERYTHING, FILE, settings_options


@click.group(invoke_without_command=True)
@click.pass_context
def main(context: click.Context) -> None:
    """Find the groups of rows in a table that are unusual, and see whether to trust them."""
    if context.invoked_subcommand is None:
        explore.main([])


@main.command()
@click.argument("file", type=FILE, required=False)
@click.option("--port", type=click.IntRange(0, 65535), metavar="N", help="The port to listen on.")
@click.option("--no-browser", is_flag=True, help="Do not open the browser.")
@settings_options(*EVERYTHING)
def explore(file: Path | None, settings: Settings, port: int | None, no_browser: bool) -> None:
    """Open the explorer in the browser."""
    from hassescope_explorer.launch import launch

    launch(file, settings, port, open_browser=not no_browser)
