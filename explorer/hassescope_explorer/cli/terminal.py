"""Results go to standard output or a file; progress, notices and errors to standard error."""

import codecs
import io
import os
import re
import sys
import threading
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NoReturn

import click
import msgspec

from hassescope.base.errors import InputError, with_option_names
from hassescope.base.progress import Progress
from hassescope.base.writing import check_writable
from hassescope_explorer.cli.options import NAMES

INTERRUPTED = 130
"""The status that shells give a command ended by Ctrl-C."""
QUIET_SECONDS = 1.5
"""Work that ends sooner shows no progress."""

# A cell could otherwise hold the codes that move a terminal's cursor, or change its title.
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_IN_ASCII = str.maketrans(
    {"≤": "<=", "≥": ">=", "≠": "!=", "−": "-", "×": "x", "…": "...", "²": "2"}
    | {"α": "alpha", "θ": "theta", "χ": "chi", "Δ": "Delta"}
)


def prepare_streams() -> None:
    """Nothing fails for a stream that is closed, or whose code page lacks a character like θ."""
    codecs.register_error("spell_out", _spell_out)
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:
            setattr(sys, name, Path(os.devnull).open("w"))  # noqa: SIM115
        if isinstance(stream := getattr(sys, name), io.TextIOWrapper):
            stream.reconfigure(errors="spell_out")


def _spell_out(error: Any) -> tuple[bytes, int]:
    text = error.object[error.start : error.end].translate(_IN_ASCII)
    return text.encode("ascii", "backslashreplace"), error.end


def printable(text: str) -> str:
    return _CONTROL.sub(lambda found: repr(found[0])[1:-1], text)


def print_lines(lines: Iterable[str]) -> None:
    click.echo("\n".join(printable(line.rstrip()) for line in lines))


def print_json(value: object, *, compact: bool = False) -> None:
    """Strict JSON in UTF-8: what is not a finite number becomes null."""
    encoded = msgspec.json.encode(value)
    click.echo(encoded if compact else msgspec.json.format(encoded))


def print_notices(notices: Iterable[str]) -> None:
    for notice in notices:
        click.echo(f"Note: {printable(with_option_names(notice, NAMES))}", err=True)


def fail(cause: str) -> NoReturn:
    click.echo(f"Error: {printable(with_option_names(cause, NAMES))}", err=True)
    try:
        sys.stdout.flush()
    except OSError:  # Python would try again as it exits, and print that error too.
        sys.stdout = io.StringIO()
    sys.exit(1)


def check_output(output: Path, suffixes: Collection[str]) -> None:
    """Refuse an output file before the work is done, not after."""
    if output.suffix.lower() not in suffixes:
        raise InputError(f"The output file must end in one of {', '.join(suffixes)}: {output}")
    if not output.parent.is_dir():
        raise InputError(f"There is no folder {str(output.parent)!r} to write to.")
    arguments = click.get_current_context().params
    paths = {name: path for name, path in arguments.items() if isinstance(path, Path)}
    inputs = [path for name, path in paths.items() if not name.endswith("output")]
    inputs += [
        file for name in ("file", "second", "mark") for file in _files_in(arguments.get(name))
    ]
    if output.exists() and any(map(output.samefile, inputs)):
        raise InputError(f"{output} is an input of this command, and will not be overwritten.")
    check_writable(output)


def _files_in(source: object) -> tuple[Path, ...]:
    """Those of a folder or a pattern."""
    from hassescope.reading.engines.folders import Folder
    from hassescope.reading.engines.places import Place

    place = Place.of(source)
    return Folder.of(place.files).files if place and place.files else ()


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar that appears once the work has proved long, and leaves no trace."""
    from hassescope_explorer.session import compiling

    latest: tuple[str, float | None] = ("Starting", None)
    ended = threading.Event()

    def report(doing: str, share: float | None) -> None:
        nonlocal latest
        latest = (doing, share)

    def draw() -> None:
        if ended.wait(QUIET_SECONDS):
            return
        from tqdm import tqdm

        with tqdm(total=1, leave=False, delay=0.01, miniters=-1) as bar:
            while not ended.wait(0.2 if sys.stderr.isatty() else 1):
                doing, share = (compiling.EXPLANATION, None) if compiling.is_compiling() else latest
                bar.bar_format = (
                    "{desc}…" if share is None else "{desc} {percentage:3.0f}% {bar:24}"
                )
                bar.bar_format += " {elapsed}"
                bar.set_description_str(printable(doing), refresh=False)
                bar.update(min(share or 0, 1) - bar.n)

    drawing = threading.Thread(target=draw, daemon=True)
    drawing.start()
    try:
        yield report
    finally:
        ended.set()
        drawing.join()
