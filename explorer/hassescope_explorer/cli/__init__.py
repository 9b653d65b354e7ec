"""The commands. Each imports what it needs when it runs, so that `--help` is instant."""

import gc
from typing import Any

import click

from hassescope.base.errors import InputError
from hassescope.base.passwords import without_passwords
from hassescope_explorer.cli import cuts, discover, explore, lattice, terminal


class _Commands(click.Group):
    """Ends on one message, not a traceback, whatever the user can mend."""

    def main(self, *arguments: Any, **options: Any) -> Any:
        gc.set_threshold(100_000)  # Importing and compiling make millions of objects that stay.
        terminal.prepare_streams()
        try:
            return super().main(*arguments, **options)
        except InputError as error:
            cause = str(error)
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            cause = f"{place}{error.strerror or error}."
        except MemoryError:
            cause = "There is not enough memory for this."
        return terminal.fail(cause)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except click.BadParameter as error:  # Without the lines on usage.
            raise click.UsageError(without_passwords(error.format_message())) from None
        except click.UsageError as error:
            raise click.UsageError(without_passwords(error.format_message()), error.ctx) from None
        except KeyboardInterrupt:
            terminal.print_notices(["Interrupted."])
            raise click.exceptions.Exit(terminal.INTERRUPTED) from None


@click.group(
    cls=_Commands,
    commands=[explore.explore, discover.discover, cuts.discretize, cuts.compare, *lattice.COMMANDS],
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="hassescope", prog_name="hassescope")
def main() -> None:
    """Find the unusual groups of rows in a table, and see whether they can be trusted.

    Without a command, the explorer opens in the browser.
    """
    context = click.get_current_context()
    if context.invoked_subcommand is None:
        explore.explore.invoke(explore.explore.make_context("explore", [], context))
