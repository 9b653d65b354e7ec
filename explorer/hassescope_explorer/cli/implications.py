"""The command that lists implications and association rules, and tests one."""

from pathlib import Path
from typing import TYPE_CHECKING

import click
import msgspec

import hassescope as hs
from hassescope.base.errors import InputError
from hassescope.base.formatting import counted
from hassescope.model.settings import Settings
from hassescope_explorer.cli import contexts, options, terminal
from hassescope_explorer.cli.options import OUTPUT, settings_options

if TYPE_CHECKING:
    from hassescope.lattice.rules import Measure


@click.command()
@options.file
@click.option(
    "--min-support",
    type=options.support,
    default="0",
    metavar="S",
    help="Only what so many objects bear out, or such a share of them (0.2 or 20%).",
)
@click.option(
    "--min-confidence",
    type=options.share,
    metavar="C",
    help="List association rules that hold in this share of cases (0.9 or 90%).",
)
@click.option("--all-rules", is_flag=True, help="Every association rule, not only a basis.")
@click.option(
    "--sort",
    type=click.Choice(["confidence", "support", "lift"]),
    help="The order of association rules.  [default: confidence]",
)
@click.option("--if", "premise", multiple=True, metavar="ATTRIBUTE", help="A premise to test.")
@click.option("--then", "conclusion", multiple=True, metavar="ATTRIBUTE", help="Does this follow?")
@click.option("--output", type=OUTPUT, help="Write the list: .csv, .xlsx or .json.")
@options.as_json
@contexts.conceptual_scales
@settings_options(*options.SCALING)
def implications(
    file: Path,
    settings: Settings,
    column_scales: contexts.ColumnScales,
    min_support: float,
    min_confidence: float | None,
    all_rules: bool,
    sort: "Measure | None",
    premise: tuple[str, ...],
    conclusion: tuple[str, ...],
    output: Path | None,
    as_json: bool,
) -> None:
    """List implications or association rules, or ask whether one follows."""
    from hassescope.lattice.association import MIN_CONFIDENCE
    from hassescope_explorer.cli import lattice_listings as listings

    wants_rules = min_confidence is not None or all_rules
    if premise or conclusion:
        if not conclusion or wants_rules or min_support or sort or output:
            raise InputError(
                "To test an implication, give --if and --then, and no options of a list."
            )
        with contexts.working_on(file, settings, column_scales) as (context, progress):
            answer = hs.follows(contexts.with_shown_names(context), premise, conclusion, progress)
        if as_json:
            return terminal.print_json(listings.entailment_json(answer))
        return terminal.print_lines(answer.lines())
    if sort and not wants_rules:
        raise InputError("--sort orders association rules. Ask for them with --min-confidence.")
    if output:
        terminal.check_output(output, (".csv", ".xlsx", ".json"))

    listed: hs.Implications | hs.Rules
    with contexts.working_on(file, settings, column_scales) as (context, progress):
        if wants_rules:
            confidence = MIN_CONFIDENCE if min_confidence is None else min_confidence
            rules = hs.association_rules(context, min_support, confidence, all_rules, progress)
            listed, noun = rules.sort_by(sort) if sort else rules, "rule"
        else:
            listed, noun = hs.canonical_basis(context, progress, min_support), "implication"
        progress("Writing the list", None)
        suffix = output.suffix.lower() if output else ""
        is_needed = as_json or suffix == ".json"
        document = {f"{noun}s": listings.implications_json(listed)} if is_needed else None
        content = _file(listed, document, suffix) if output else b""
    rows, count = listings.implications(listed), f"{counted(len(listed), noun)}."
    return contexts.deliver(output, content, document if as_json else None, rows, [count])


def _file(listed: "hs.Implications | hs.Rules", document: object, suffix: str) -> bytes:
    from hassescope.sharing.downloads import csv_bytes, xlsx_bytes

    if suffix == ".json":
        return msgspec.json.encode(document)
    return csv_bytes(listed.to_frame()) if suffix == ".csv" else xlsx_bytes(listed.to_frame())
