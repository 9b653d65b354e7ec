"""The rules at work: any table, with a column of 0 and 1 for each."""

from os import PathLike
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from hassescope.base.bits import Bools
from hassescope.base.errors import InputError, LimitError
from hassescope.base.formatting import listed
from hassescope.base.progress import Progress, silent
from hassescope.base.writing import write_file
from hassescope.discovery.each_class import Discoveries
from hassescope.discovery.members import read_for_rules
from hassescope.discovery.result import Discovery
from hassescope.model.conditions import select
from hassescope.reading import Source
from hassescope.reading.alike import settings_for
from hassescope.reading.engines.relation import opened
from hassescope.reading.sources import is_large, place_of
from hassescope.reading.types.cells import as_text
from hassescope.sharing.downloads import csv_bytes, named_rules, with_marks, xlsx_bytes
from hassescope.sharing.marked_by_engine import write_by_engine

SUFFIXES = (".csv", ".xlsx", ".parquet")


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
    """Write the source's rows with their marks. Return the notices on how it was read.

    A table too large to load is marked by its engine. A database's `sheet` is its table.
    """
    suffix = Path(path).suffix.lower()
    if suffix not in SUFFIXES:
        raise InputError(
            f"Marked rows cannot be written as {suffix!r}, only as {listed(SUFFIXES, last='or')}."
        )
    results = [(each, named_rules(each, prefix)) for prefix, each in _by_prefix(found).items()]
    first = results[0][0].settings
    own = settings_for(source, first, sheet).replace(sample_rows=first.sample_rows)
    place = None if suffix == ".xlsx" else place_of(source)
    if not (place and is_large(source, own, progress)):
        try:
            frame, notices = marked(found, source, sheet=sheet, progress=progress)
        except LimitError:
            if not place:
                raise
        else:
            writers = {".csv": csv_bytes, ".xlsx": xlsx_bytes, ".parquet": _parquet_bytes}
            write_file(path, writers[suffix](frame))
            return notices
    layout = {name: getattr(first, name) for name in ("encoding", "separator", "header_row")}
    with opened(place, own.replace(**layout), progress) as relation:
        write_by_engine(relation, results, Path(path))
    return ()


def _parquet_bytes(frame: pd.DataFrame) -> bytes:
    """A column of Parquet has one type, which one of a workbook may not."""
    mixed = [name for name in frame if pd.api.types.infer_dtype(frame[name]).startswith("mixed")]
    texts = {str(name): frame[name].map(as_text, na_action="ignore") for name in mixed}
    return frame.assign(**texts).to_parquet(index=False)


def _by_prefix(found: Discovery | Discoveries) -> dict[str, Discovery]:
    return {"": found} if isinstance(found, Discovery) else {f"{n}_": found[n] for n in found}


def marked(
    found: Discovery | Discoveries,
    source: Source,
    *,
    sheet: str | None = None,
    progress: Progress = silent,
) -> Marked:
    """The source needs only the columns of the rules."""
    masks: dict[str, Bools] = {}
    notices: list[str] = []
    for prefix, each in _by_prefix(found).items():
        rules, first = named_rules(each, prefix), each.problem.table
        table = read_for_rules(
            source, first, each.settings, [*rules.values()], sheet=sheet, progress=progress
        )
        masks |= {name: select(table, rule) for name, rule in rules.items()}
        notices += table.notices
    return Marked(with_marks(table, masks), tuple(dict.fromkeys(notices)))
