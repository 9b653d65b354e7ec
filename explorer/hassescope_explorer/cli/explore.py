"""The command that opens the explorer."""

from pathlib import Path

import click

from hassescope.model.settings import Settings
from hassescope_explorer.cli import options, terminal
from hassescope_explorer.cli.options import SOURCE, settings_options


@click.command()
@click.argument("file", type=SOURCE, required=False)
@click.option("--port", type=click.IntRange(0, 65535), metavar="N", help="The port to listen on.")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@settings_options(*options.EVERYTHING)
def explore(
    file: Path | str | None, settings: Settings, port: int | None, no_browser: bool
) -> None:
    """Open the explorer: on a table, a database, a saved analysis or a sample."""
    from hassescope_explorer.server import launch

    port = launch.free_port(port)
    with terminal.progress_bar() as progress:
        progress("Reading", None)
        workspace = launch.first_workspace(file, settings)
    launch.serve(workspace, port, open_browser=not no_browser)
