"""The commands of formal concept analysis. Those on concepts and on the context itself are here."""

from itertools import chain
from pathlib import Path

import click

import hassescope as hs
from hassescope.base.errors import InputError
from hassescope.base.formatting import counted
from hassescope.model.settings import Settings
from hassescope_explorer.cli import contexts, options, terminal
from hassescope_explorer.cli.attribute_exploration import explore_attributes
from hassescope_explorer.cli.implications import implications
from hassescope_explorer.cli.options import OUTPUT, settings_options


@click.command()
@options.file
@click.option("--stable", type=int, metavar="L", help="Only the most stable concepts, at most L.")
@click.option(
    "--min-support",
    type=options.support,
    metavar="S",
    help="The iceberg: only concepts with so many objects, or such a share (0.2 or 20%).",
)
@click.option("--aoc", is_flag=True, help="The AOC poset: only objects' and attributes' concepts.")
@click.option("--objects", is_flag=True, help="List each concept's objects by name.")
@click.option("--layout", is_flag=True, help="Give each concept its place in the diagram.")
@click.option(
    "--output",
    type=OUTPUT,
    help="Draw it: .svg, .png, .pdf, .tex (TikZ) or .graphml. Or write its context: .cxt or .csv.",
)
@click.option(
    "--outer",
    multiple=True,
    metavar="NAME",
    help="Draw it nested, with this attribute or column outside.",
)
@click.option(
    "--inner", multiple=True, metavar="NAME", help="One for the inside.  [default: all others]"
)
@options.as_json
@contexts.conceptual_scales
@settings_options(*options.SCALING)
def lattice(
    file: Path,
    settings: Settings,
    column_scales: contexts.ColumnScales,
    stable: int | None,
    min_support: float | None,
    aoc: bool,
    objects: bool,
    layout: bool,
    output: Path | None,
    outer: tuple[str, ...],
    inner: tuple[str, ...],
    as_json: bool,
) -> None:
    """List the concepts and their order, or draw them."""
    from hassescope import drawing
    from hassescope_explorer.cli import lattice_listings as listings

    if (stable is not None) + (min_support is not None) + aoc + bool(outer) > 1:
        raise InputError("Choose one of --stable, --min-support, --aoc and --outer.")
    if output:
        terminal.check_output(output, [*drawing.FORMATS, *contexts.CONTEXT_SUFFIXES])
    suffix = output.suffix.lower() if output else ""
    if (outer or inner) and not (outer and suffix in drawing.FORMATS):
        raise InputError("A nested diagram needs --outer, and a diagram as --output.")
    if suffix in contexts.CONTEXT_SUFFIXES and not as_json:  # Its lattice may be too large to find.
        with contexts.working_on(file, settings, column_scales) as work:
            context = contexts.with_shown_names(work.context)
            content = contexts.context_file(context, suffix)
        rows = listings.crosses(context)
        return contexts.deliver(output, content, None, rows, [f"{_size(context)}."])
    with contexts.working_on(file, settings, column_scales) as work:
        nested = drawing.draw_nested(work.context, outer, inner or None) if outer else None
        concepts = nested.lattice if nested else _chosen(work, stable, min_support, aoc)
        work.progress("Drawing", None)
        is_drawn = suffix in drawing.FORMATS
        places = drawing.layout(concepts) if layout or (is_drawn and not nested) else None
        content = b""
        if is_drawn:
            content = drawing.export(nested or drawing.draw(concepts, places), suffix)
        elif output:
            content = contexts.context_file(contexts.with_shown_names(work.context), suffix)
    places = places if layout else None
    document = listings.lattice_json(concepts, places, objects) if as_json else None
    rows = listings.lattice(concepts, places, objects)
    summary = listings.summary(concepts, stable, min_support, aoc)
    return contexts.deliver(output, content, document, rows, [summary])


def _chosen(
    work: contexts.Work, stable: int | None, min_support: float | None, aoc: bool
) -> "hs.Lattice":
    from hassescope.lattice import order

    context, progress = work
    if stable is not None:
        return order(hs.stable_concepts(context, limit=stable, progress=progress), progress)
    if min_support is not None:
        return hs.iceberg_lattice(context, min_support, progress)
    if aoc:
        return hs.aoc_poset(context, progress)
    try:
        return hs.build_lattice(context, progress=progress)
    except hs.LimitError as error:
        raise InputError(f"{error} For example: --stable 1000") from None


@click.command()
@options.file
@click.option("--clarify", is_flag=True, help="Only drop repeated rows and columns.")
@click.option("--arrows", is_flag=True, help="Print the whole table with its arrow relations.")
@click.option("--output", type=OUTPUT, help="Write the smaller context: .cxt or .csv.")
@options.as_json
@contexts.conceptual_scales
@settings_options(*options.SCALING)
def reduce(
    file: Path,
    settings: Settings,
    column_scales: contexts.ColumnScales,
    clarify: bool,
    arrows: bool,
    output: Path | None,
    as_json: bool,
) -> None:
    """Drop the objects and attributes that the lattice does not need."""
    from hassescope_explorer.cli import lattice_listings as listings

    if output:
        terminal.check_output(output, contexts.CONTEXT_SUFFIXES)
    with contexts.working_on(file, settings, column_scales) as work:
        whole = contexts.with_shown_names(work.context)
        smaller = hs.clarify(whole) if clarify else hs.reduce(whole, work.progress)
        found = hs.arrows(whole, work.progress) if arrows else None
        content = contexts.context_file(smaller, output.suffix) if output else b""
    document = listings.reduction_json(smaller, found) if as_json else None
    summary = [f"{_size(smaller)} are left of {_size(whole)}."]
    if found:  # The file has no arrows.
        lines = chain(listings.cross_table(found.to_frame()), summary)
        contexts.deliver(output, content, document, (), lines)
    else:
        contexts.deliver(output, content, document, listings.crosses(smaller), summary)


def _size(context: "hs.Context") -> str:
    return (
        f"{counted(context.n_objects, 'object')} and {counted(context.n_attributes, 'attribute')}"
    )


COMMANDS = [lattice, implications, reduce, explore_attributes]
