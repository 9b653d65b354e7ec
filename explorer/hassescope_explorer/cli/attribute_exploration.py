"""Attribute exploration as a dialogue. It goes to standard error, and the result to the output."""

import csv
import sys
from pathlib import Path

import click

import hassescope as hs
from hassescope.base.errors import InputError
from hassescope.base.formatting import counted
from hassescope_explorer.cli import contexts, options, terminal
from hassescope_explorer.cli.options import FILE, OUTPUT


@click.command("explore-attributes")
@click.argument("file", type=FILE, required=False)
@click.option("--attributes", metavar="A,B,C", help="Start from these names instead of a file.")
@click.option(
    "--background", multiple=True, metavar='"A,B -> C"', help="An implication not to ask about."
)
@click.option("--save", type=OUTPUT, help="Keep every answer in this new .json file.")
@click.option("--resume", type=FILE, help="Go on with a saved exploration, and keep saving it.")
@click.option("--output", type=OUTPUT, help="Write the table of examples: .cxt or .csv.")
@options.as_json
def explore_attributes(
    file: Path | None,
    attributes: str | None,
    background: tuple[str, ...],
    save: Path | None,
    resume: Path | None,
    output: Path | None,
    as_json: bool,
) -> None:
    """Find a subject's implications by answering questions on it."""
    from hassescope_explorer.cli import lattice_listings as listings

    if output:
        terminal.check_output(output, contexts.CONTEXT_SUFFIXES)
    if save and save.exists():
        raise InputError(f"{save} exists already. To go on with it, use --resume.")
    state = _start(file, attributes, background, resume)
    if kept := save or resume:
        hs.save_exploration(state, kept)
    state = _dialogue(state, kept)
    document = None
    if as_json:
        found = listings.implications_json(state.implications)
        document = {"finished": state.finished, "implications": found}
        document |= listings.context_json(state.context)
    outcome = "Finished" if state.finished else "Not finished"
    lines = [
        *listings.crosses(state.context, state.unknown),
        *listings.implications(state.implications),
        f"{outcome}, with {counted(len(state.implications), 'implication')}.",
    ]
    content = contexts.context_file(state.context, output.suffix) if output else b""
    contexts.deliver(output, content, document, (), lines)


def _start(
    file: Path | None, attributes: str | None, background: tuple[str, ...], resume: Path | None
) -> "hs.Exploration":
    if sum(each is not None for each in (file, attributes, resume)) != 1:
        raise InputError("Start from one of a cross table, --attributes and --resume.")
    if resume and background:
        raise InputError("A saved exploration has its background already.")
    if resume:
        return hs.open_exploration(resume)
    known = [*map(_implication, background)]
    if not file:
        return hs.Exploration.start(_names(attributes or ""), known)
    context = hs.read_context(file)
    terminal.print_notices(context.notices)
    return hs.Exploration.start(contexts.with_shown_names(context), known)


def _names(text: str) -> list[str]:
    """A name with a comma goes in double quotes."""
    rows = csv.reader(text.splitlines(), skipinitialspace=True)
    return [name.strip() for row in rows for name in row if name.strip()]


def _implication(text: str) -> tuple[list[str], list[str]]:
    premise, arrow, conclusion = text.replace("→", "->").partition("->")
    if not arrow:
        raise InputError(f"Write an implication as 'A, B -> C', not {text!r}.")
    return _names(premise), _names(conclusion)


def _dialogue(state: "hs.Exploration", kept: Path | None) -> "hs.Exploration":
    while question := state.question:
        premise, conclusion = (" and ".join(side.names) for side in question[:2])
        asked = f"everything that has {premise} also" if premise else "everything"
        try:
            match _choice(f"Does {asked} have {conclusion}?", "yes", "no", "undo", "quit"):
                case "yes":
                    state = state.accept()
                case "no":
                    state = _refuted(state, question.premise.names)
                case "undo":
                    state = state.undo()
                case "quit":
                    break
            if kept:
                hs.save_exploration(state, kept)
        except InputError as error:
            click.echo(terminal.printable(str(error)), err=True)
        except (EOFError, KeyboardInterrupt):
            click.echo(err=True)
            break
    return state


def _refuted(state: "hs.Exploration", premise: list[str]) -> "hs.Exploration":
    name = _line("  What is your counterexample called?")
    cells: dict[str, list[str]] = {"yes": list(premise), "no": [], "?": []}
    for attribute in state.origin.attribute_names:
        if attribute not in premise:
            cells[_choice(f"  Does {name} have {attribute}?", *cells)].append(attribute)
    return state.refute(name, cells["yes"], cells["?"])


def _choice(question: str, *choices: str) -> str:
    """The first letter is enough."""
    while True:
        typed = _line(f"{question} [{'/'.join(choices)}]").lower()
        for choice in choices:
            if typed in (choice, choice[0]):
                return choice


def _line(question: str) -> str:
    click.echo(f"{terminal.printable(question)} ", nl=False, err=True)
    if not (line := sys.stdin.readline()):
        raise EOFError
    return line.strip()
