"""The command that lists subgroups."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import hassescope as hs
from hassescope.base.errors import InputError
from hassescope.base.progress import Progress
from hassescope.base.writing import write_file
from hassescope.model.settings import Settings
from hassescope_explorer.cli import options, terminal
from hassescope_explorer.cli.options import FILE, OUTPUT, given, require_target, settings_options

if TYPE_CHECKING:
    from hassescope.discovery.result import Discovery


@click.command()
@options.file
@settings_options(*options.EVERYTHING)
@click.option(
    "--validate",
    "methods",
    type=click.Choice(["permutation", "holdout"]),
    multiple=True,
    help="Test whether the rules hold up: against shuffles, on held-out rows, or both.",
)
@click.option("--repeats", type=int, metavar="N", help="The shuffles of a permutation test.")
@options.seed
@click.option("--apply", "second", type=FILE, help="Try the rules on the rows of a second file.")
@click.option("--apply-sheet", metavar="NAME", help="The sheet of that file, if it is a workbook.")
@click.option(
    "--output",
    type=OUTPUT,
    help="Write the list (.csv, .xlsx, .json), the report (.html) or the analysis (.hassescope).",
)
@click.option(
    "--drop-left-out",
    is_flag=True,
    help="An analysis holds the whole table. Save it without the cells of left-out columns.",
)
@options.as_json
def discover(
    file: Path,
    settings: Settings,
    methods: tuple[str, ...],
    second: Path | None,
    apply_sheet: str | None,
    output: Path | None,
    drop_left_out: bool,
    as_json: bool,
    **test: int | None,
) -> None:
    """List the subgroups in which the target is most unusual."""
    require_target(settings)
    if given(test) and not methods:
        raise InputError("--repeats and --seed need --validate.")
    if apply_sheet and not second:
        raise InputError("--apply-sheet needs --apply.")
    is_analysis = output is not None and output.suffix.lower() == ".hassescope"
    if drop_left_out and not is_analysis:
        raise InputError("--drop-left-out needs --output with a name that ends in .hassescope.")
    found: Discovery | None = None

    def keep(so_far: "Discovery") -> None:
        nonlocal found
        found = so_far.as_stopped()

    try:
        with terminal.progress_bar() as progress:
            if output:
                from hassescope.sharing import SUFFIXES

                terminal.check_output(output, SUFFIXES)
            found = hs.discover(file, settings, progress=progress, on_rule=keep)
            found = _tested(found, set(methods), progress, given(test))
            if second:
                found = found.with_test(hs.apply_rules(found, second, progress, sheet=apply_sheet))
    except KeyboardInterrupt:
        if found is None:
            raise
        _print(found, as_json)
        terminal.print_notices([f"Interrupted{f', so {output} is not written' if output else ''}."])
        raise click.exceptions.Exit(terminal.INTERRUPTED) from None
    # The file comes first, since a reader such as `head` may close the pipe.
    try:
        if output and is_analysis:
            _save(found, output, drop_left_out)
        elif output:
            write_file(output, hs.export(found, output.suffix))
    finally:
        _print(found, as_json)


def _save(found: "Discovery", output: Path, drop_left_out: bool) -> None:
    from hassescope.sharing.left_out import droppable, what_is_saved, without_left_out

    found = without_left_out(found) if drop_left_out else found
    hs.save_analysis(found, output)
    advice = " To save it without those columns, add --drop-left-out." * bool(droppable(found))
    terminal.print_notices([what_is_saved(found) + advice])


def _tested(
    found: "Discovery", methods: set[str], progress: Progress, test: dict[str, Any]
) -> "Discovery":
    """A hold-out alone lists the searched half. Beside shuffles, it follows the whole list."""
    if "permutation" in methods:
        found = hs.validate(found, "permutation", progress=progress, **test)
    if "holdout" in methods:
        half = hs.validate(found, "holdout", progress=progress, **test)
        return found.with_test(half.held_out) if found.shuffles and half.held_out else half
    return found


def _print(found: "Discovery", as_json: bool) -> None:
    terminal.print_notices(found.notices)
    if found.second_file:
        terminal.print_notices(f"Second file: {notice}" for notice in found.second_file.notices)
    if as_json:
        terminal.print_json(found.to_json())
    else:
        from hassescope_explorer.cli.subgroup_listing import listing

        terminal.print_lines(listing(found))
