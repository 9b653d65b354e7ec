"""The rules at work: any table, with a column of 0 and 1 for each."""

from os import PathLike
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from hassescope.base.bits import Bools
from hassescope.base.errors import InputError
from hassescope.base.progress import Progress, silent
from hassescope.base.writing import write_file
from hassescope.discovery.each_class import Discoveries
from hassescope.discovery.members import read_for_rules
from hassescope.discovery.result import Discovery
from hassescope.model.conditions import select
from hassescope.reading import Source
from hassescope.sharing.downloads import csv_bytes, named_rules, with_marks, xlsx_bytes

SUFFIXES = (".csv", ".xlsx")


class Marked(NamedTuple):
    frame: pd.DataFrame
    """The source's own cells, and then the marks."""
    notices: tuple[str, ...]
    """On how the source was read."""


def write_marked(
    found: Discovery | Discoveries,
    source: Source,
    path: str | PathLike[str],
    *,
    sheet: str | None = None,
    progress: Progress = silent,
) -> tuple[str, ...]:
    """Write the source's rows with their marks. Return the notices on how it was read."""
    suffix = Path(path).suffix.lower()
    if suffix not in SUFFIXES:
        raise InputError(f"Marked rows cannot be written as {suffix!r}, only as .csv or .xlsx.")
    frame, notices = marked(found, source, sheet=sheet, progress=progress)
    write_file(path, csv_bytes(frame) if suffix == ".csv" else xlsx_bytes(frame))
    return notices


def marked(
    found: Discovery | Discoveries,
    source: Source,
    *,
    sheet: str | None = None,
    progress: Progress = silent,
) -> Marked:
    """The source needs only the columns of the rules."""
    results = {"": found} if isinstance(found, Discovery) else {f"{n}_": found[n] for n in found}
    masks: dict[str, Bools] = {}
    notices: list[str] = []
    for prefix, each in results.items():
        rules, first = named_rules(each, prefix), each.problem.table
        table = read_for_rules(
            source, first, each.settings, [*rules.values()], sheet=sheet, progress=progress
        )
        masks |= {name: select(table, rule) for name, rule in rules.items()}
        notices += table.notices
    return Marked(with_marks(table, masks), tuple(dict.fromkeys(notices)))
