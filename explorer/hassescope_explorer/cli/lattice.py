"""The commands of formal concept analysis."""

from pathlib import Path

import click

import hassescope as hs
from hassescope.base.errors import InputError
from hassescope.model.settings import Settings
from hassescope_explorer.cli import options, terminal
from hassescope_explorer.cli.options import OUTPUT, settings_options


@click.command()
@options.file
@settings_options(*options.SCALING)
@click.option("--stable", type=int, metavar="L", help="Only the most stable concepts, at most L.")
@click.option("--layout", is_flag=True, help="Give each concept its place in the diagram.")
@click.option("--output", type=OUTPUT, help="Draw it: .svg, .png, .pdf, .tex (TikZ) or .graphml.")
@options.as_json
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
    from hassescope.discretization.conceptual import context_of
    from hassescope.lattice import build_lattice, order, stable_concepts
    from hassescope.reading import context_notices, load_table
    from hassescope_explorer.cli import lattice_listings as listings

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


COMMANDS = [lattice]
