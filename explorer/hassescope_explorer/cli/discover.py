"""The command that lists subgroups."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

import hassescope as hs
from hassescope.base.errors import InputError
from hassescope.base.progress import Progress
from hassescope.base.writing import write_file
from hassescope.model.settings import Settings
from hassescope_explorer.cli import options, terminal
from hassescope_explorer.cli.options import OUTPUT, SOURCE, given, require_target, settings_options


@click.command()
@options.file
@settings_options(*options.EVERYTHING)
@click.option(
    "--each-class", is_flag=True, help="Search for every class of the target, one after another."
)
@click.option(
    "--validate",
    "methods",
    type=click.Choice(["permutation", "holdout"]),
    multiple=True,
    help="Test whether the rules hold up: against shuffles, on held-out rows, or both.",
)
@click.option("--repeats", type=int, metavar="N", help="The shuffles of a permutation test.")
@options.seed
@click.option("--apply", "second", type=SOURCE, help="Try the rules on the rows of a second file.")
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
@click.option(
    "--mark-output",
    type=OUTPUT,
    help="Write the rows with a column of 0 and 1 for each rule (.csv, .xlsx, .parquet).",
)
@click.option("--mark", type=SOURCE, help="The file whose rows to mark, if not the searched one.")
@click.option("--mark-sheet", metavar="NAME", help="The sheet of that file, if it is a workbook.")
@click.option("--later", type=SOURCE, help="A second file, as the later period of a change.")
@options.as_json
def discover(
    file: Path | str,
    settings: Settings,
    each_class: bool,
    methods: tuple[str, ...],
    second: Path | str | None,
    apply_sheet: str | None,
    output: Path | None,
    drop_left_out: bool,
    mark_output: Path | None,
    mark: Path | str | None,
    mark_sheet: str | None,
    later: Path | str | None,
    as_json: bool,
    **test: int | None,
) -> None:
    """List the subgroups in which the target is most unusual.

    FILE may also be a folder or a pattern of CSV or Parquet files, a file of SQLite or DuckDB, or
    the URL of PostgreSQL, MySQL or Spark Connect.
    """
    if later and (settings.period or settings.before or settings.after):
        raise InputError("With --later the two files are the periods, so leave out --period.")
    settings = settings.replace(period="period") if later else settings
    require_target(settings)
    if given(test) and not methods:
        raise InputError("--repeats and --seed need --validate.")
    if apply_sheet and not second:
        raise InputError("--apply-sheet needs --apply.")
    if (mark and not mark_output) or (mark_sheet and not mark):
        raise InputError("--mark needs --mark-output, and --mark-sheet needs --mark.")
    is_analysis = output is not None and output.suffix.lower() == ".hassescope"
    if drop_left_out and not is_analysis:
        raise InputError("--drop-left-out needs --output with a name that ends in .hassescope.")
    found: hs.Discovery | hs.Discoveries | None = None
    so_far: list[Callable[[], hs.Discovery]] = []

    def tested(result: "hs.Discovery", progress: Progress) -> "hs.Discovery":
        result = _tested(result, set(methods), progress, given(test))
        if not second:
            return result
        return result.with_test(hs.apply_rules(result, second, progress, sheet=apply_sheet))

    try:
        with terminal.progress_bar() as progress:
            _check_outputs(output, mark_output, each_class)
            source = hs.two_periods(file, later, settings) if later else file
            if each_class:
                found = hs.discover_each(source, settings, progress=progress)
                found.update((name, tested(each, progress)) for name, each in [*found.items()])
            else:
                found = hs.discover(source, settings, progress=progress, on_rule=so_far.append)
                found = tested(found, progress)
    except KeyboardInterrupt:
        if found is None and not so_far:
            raise
        _print(found or so_far[-1]().as_stopped(), as_json)
        unwritten = output or mark_output
        terminal.print_notices(
            [f"Interrupted{f', so {unwritten} is not written' if unwritten else ''}."]
        )
        raise click.exceptions.Exit(terminal.INTERRUPTED) from None
    # The file comes first, since a reader such as `head` may close the pipe.
    try:
        if output and is_analysis and not isinstance(found, dict):
            _save(found, output, drop_left_out)
        elif output:
            write_file(output, hs.export(found, output.suffix))
        if mark_output:
            sheet = mark_sheet if mark else settings.sheet
            with terminal.progress_bar() as progress:
                read = hs.write_marked(
                    found, mark or source, mark_output, sheet=sheet, progress=progress
                )
            terminal.print_notices(f"Marked file: {notice}" for notice in read if mark)
    finally:
        _print(found, as_json)


def _check_outputs(output: Path | None, mark_output: Path | None, each_class: bool) -> None:
    if output:
        from hassescope.sharing import exports

        terminal.check_output(output, exports.SUFFIXES)
        if each_class and output.suffix.lower() == ".hassescope":
            raise InputError(exports.ONE_CLASS)
    if mark_output:
        from hassescope.sharing import marking

        terminal.check_output(mark_output, marking.SUFFIXES)
        if output and output.resolve() == mark_output.resolve():
            raise InputError("--output and --mark-output name the same file.")


def _save(found: "hs.Discovery", output: Path, drop_left_out: bool) -> None:
    from hassescope.sharing.left_out import droppable, what_is_saved, without_left_out

    found = without_left_out(found) if drop_left_out else found
    hs.save_analysis(found, output)
    advice = " To save it without those columns, add --drop-left-out." * bool(droppable(found))
    terminal.print_notices([what_is_saved(found) + advice])


def _tested(
    found: "hs.Discovery", methods: set[str], progress: Progress, test: dict[str, Any]
) -> "hs.Discovery":
    """A hold-out alone lists the searched half. Beside shuffles, it follows the whole list."""
    if "permutation" in methods:
        found = hs.validate(found, "permutation", progress=progress, **test)
    if "holdout" in methods:
        half = hs.validate(found, "holdout", progress=progress, **test)
        return found.with_test(half.held_out) if found.shuffles and half.held_out else half
    return found


def _print(found: "hs.Discovery | hs.Discoveries", as_json: bool) -> None:
    results = [*found.values()] if isinstance(found, dict) else [found]
    trials = filter(None, (each.second_file for each in results))
    of_second = (f"Second file: {notice}" for trial in trials for notice in trial.notices)
    terminal.print_notices([*found.notices, *dict.fromkeys(of_second)])
    if as_json:
        terminal.print_json(found.to_json())
    else:
        from hassescope_explorer.cli.subgroup_listing import class_listing, listing

        terminal.print_lines(class_listing(found) if isinstance(found, dict) else listing(found))
