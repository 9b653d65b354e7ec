"""The commands. Each imports what it needs when it runs, so that `--help` is instant."""

from pathlib import Path
from typing import Any, Literal

import click

import hassescope as hs
from hassescope.errors import InputError
from hassescope.settings import Settings
from hassescope_explorer.cli import options, terminal
from hassescope_explorer.cli.options import FILE, settings_options

_file = click.argument("file", type=FILE)
_json = click.option("--json", "as_json", is_flag=True, help="Print JSON instead of text.")
_seed = click.option("--seed", type=int, metavar="N", help="The seed of all random choices.")
_OUTPUT = click.Path(dir_okay=False, path_type=Path)


class _Commands(click.Group):
    """Ends on one message, not a traceback, whatever the user can mend."""

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except click.BadParameter as error:  # Without the lines on usage.
            raise click.UsageError(error.format_message()) from None
        except BrokenPipeError:
            raise  # click ends quietly on this.
        except OSError as error:
            cause = f"{error.filename}: {error.strerror}." if error.filename else str(error)
        except MemoryError:
            cause = "There is not enough memory for this."
        except InputError as error:
            cause = str(error)
        raise click.ClickException(terminal.printable(cause))


@click.group(
    cls=_Commands,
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
        explore.invoke(explore.make_context("explore", [], context))


@main.command()
@click.argument("file", type=FILE, required=False)
@click.option("--port", type=click.IntRange(0, 65535), metavar="N", help="The port to listen on.")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@settings_options(*options.EVERYTHING)
def explore(file: Path | None, settings: Settings, port: int | None, no_browser: bool) -> None:
    """Open the explorer: on a table, a saved analysis or a sample."""
    from hassescope_explorer import launch

    port = launch.free_port(port)
    with terminal.progress_bar() as progress:
        progress("Reading", None)
        workspace = launch.first_workspace(file, settings)
    launch.serve(workspace, port, open_browser=not no_browser)


@main.command()
@_file
@settings_options(*options.EVERYTHING)
@click.option(
    "--validate",
    "method",
    type=click.Choice(["permutation", "holdout"]),
    help="Test whether the subgroups could be chance.",
)
@click.option("--repeats", type=int, metavar="N", help="The shuffles of a permutation test.")
@_seed
@click.option("--apply", "second", type=FILE, help="Try the rules on the rows of a second file.")
@click.option(
    "--output",
    type=_OUTPUT,
    help="Write the list (.csv, .xlsx, .json), the report (.html) or the analysis (.hassescope).",
)
@_json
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
    _require_target(settings)
    if _given(test) and not method:
        raise InputError("--repeats and --seed need --validate.")
    with terminal.progress_bar() as progress:
        if output:
            from hassescope import sharing

            terminal.check_output(output, sharing.SUFFIXES)
        found = hs.discover(file, settings, progress=progress)
        if method:
            found = hs.validate(found, method, progress=progress, **_given(test))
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


@main.command()
@_file
@settings_options("mode", *options.CUTTING)
@_json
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


@main.command()
@_file
@settings_options(*options.CUTTING)
@click.option("--folds", type=int, metavar="N", help="The folds of the cross-validation.")
@_seed
@_json
def compare(file: Path, settings: Settings, as_json: bool, **split: int | None) -> None:
    """Compare the modes of cutting, and two decision trees."""
    from hassescope_explorer.cli import listings

    _require_target(settings)
    with terminal.progress_bar() as progress:
        comparison = hs.compare(file, settings, progress=progress, **_given(split))
    terminal.print_notices(comparison.notices)
    if as_json:
        terminal.print_json(comparison.to_json())
    else:
        terminal.print_lines(listings.comparison(comparison))


@main.command()
@_file
@settings_options(*options.SCALING)
@click.option("--stable", type=int, metavar="L", help="Only the most stable concepts, at most L.")
@click.option("--layout", is_flag=True, help="Give each concept its place in the diagram.")
@click.option("--output", type=_OUTPUT, help="Draw it: .svg, .png, .pdf, .tex (TikZ) or .graphml.")
@_json
def lattice(
    file: Path,
    settings: Settings,
    stable: int | None,
    layout: bool,
    output: Path | None,
    as_json: bool,
) -> None:
    """List the concepts and their order, or draw them."""
    from hassescope import drawing
    from hassescope.conceptual import context_of
    from hassescope.lattice import build_lattice, order, stable_concepts
    from hassescope.reading import context_notices, load_table
    from hassescope_explorer.cli import listings

    if output:
        terminal.check_output(output, drawing.FORMATS)
    with terminal.progress_bar() as progress:
        table = load_table(file, settings, progress)
        context = context_of(table, settings, progress=progress)
        if stable is None:
            try:
                concepts = build_lattice(context, progress=progress)
            except hs.LimitError as error:
                raise InputError(f"{error} For example: --stable 1000") from None
        else:
            concepts = order(stable_concepts(context, limit=stable, progress=progress), progress)
        progress("Drawing", None)
        places = drawing.layout(concepts) if layout or output else None
        if output:
            output.write_bytes(drawing.export(drawing.draw(concepts, places), output.suffix))
    terminal.print_notices(context_notices(table, context))
    places = places if layout else None
    if as_json:
        terminal.print_json(listings.lattice_json(concepts, places), compact=True)
    else:
        terminal.print_lines(listings.lattice(concepts, places, summary_only=bool(output)))


def _given(arguments: dict[str, int | None]) -> dict[str, Any]:
    """The others keep the library's defaults."""
    return {name: value for name, value in arguments.items() if value is not None}


def _require_target(settings: Settings) -> None:
    if settings.target is None:
        raise InputError("Name the column to explain with --target.")
