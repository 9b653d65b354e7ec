"""What the commands of formal concept analysis share: a context comes in, and a file goes out."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from hassescope.base.errors import InputError
from hassescope.base.progress import Progress
from hassescope.base.writing import write_file
from hassescope.model.settings import Settings
from hassescope_explorer.cli import terminal

if TYPE_CHECKING:
    from hassescope.discretization.scales import ScaleLike
    from hassescope.model.context import Context

ColumnScales = Sequence[tuple[str, str]]

conceptual_scales = click.option(
    "--conceptual-scale",
    "column_scales",
    type=(str, str),
    multiple=True,
    metavar="COLUMN SCALE",
    help="nominal, ordinal, interordinal, biordinal, dichotomic, or a file with your own scale.",
)


class Work(NamedTuple):
    context: "Context"
    progress: Progress


@contextmanager
def working_on(file: Path, settings: Settings, column_scales: ColumnScales) -> Iterator[Work]:
    """The file's context under a progress bar. Its notices follow once the bar is gone."""
    from hassescope.discretization.conceptual import scaled_context

    scales = {column: _scale(text) for column, text in column_scales}
    with terminal.progress_bar() as progress:
        context = scaled_context(file, scales, settings, progress=progress)
        yield Work(context, progress)
    terminal.print_notices(context.notices)


def _scale(text: str) -> "ScaleLike":
    from hassescope.discretization.conceptual import read_scale
    from hassescope.discretization.scales import SCALES

    for name in SCALES:
        if text.lower() == name:
            return name
    if not Path(text).is_file():
        raise InputError(f"{text!r} is neither a file nor one of the scales {', '.join(SCALES)}.")
    return read_scale(Path(text))


def with_shown_names(context: "Context") -> "Context":
    """The objects as a diagram names them: the rows of a table count from 1."""
    from hassescope.drawing.labels import object_names

    return replace(context, objects=object_names(context).astype("str"))


CONTEXT_SUFFIXES = (".cxt", ".csv")


def context_file(context: "Context", suffix: str) -> bytes:
    from hassescope.reading.formats.context_text import cross_csv_bytes, write_cxt

    return write_cxt(context).encode() if suffix.lower() == ".cxt" else cross_csv_bytes(context)


def deliver(
    output: Path | None,
    content: bytes,
    document: dict[str, Any] | None,
    listing: Iterable[str],
    closing: Iterable[str],
) -> None:
    """Write the file, if one was asked for. Then print the JSON document, or else the lines.

    The file takes the place of the listing, unless it cannot be written.
    """
    try:
        if output:
            write_file(output, content)
            listing = ()
    finally:
        if document is None:
            terminal.print_lines([*listing, *closing])
        else:
            terminal.print_json(document, compact=True)
