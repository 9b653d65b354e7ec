"""The saved analysis: a zip archive of one JSON manifest (`schema/`) and two Parquet tables."""

import io
import math
import zipfile
from contextlib import suppress
from dataclasses import replace
from importlib.metadata import version
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np
import pandas as pd

from hassescope.base import limits
from hassescope.base.bits import pack
from hassescope.base.errors import InputError
from hassescope.base.writing import write_file
from hassescope.discovery.census import Census
from hassescope.discovery.problem import Problem
from hassescope.discovery.result import Discovery, Provenance
from hassescope.discovery.solving import with_figures
from hassescope.discovery.trials import Shuffles, Trial
from hassescope.discretization import Cuts
from hassescope.model.conditions import Attribute, describe, select, worded
from hassescope.model.rule_text import Rule
from hassescope.model.scaling import context_from
from hassescope.model.settings import Settings
from hassescope.model.table import Table
from hassescope.questions import Question, SavedQuestion, reopen, saved_question
from hassescope.reading import RawTable, Upload
from hassescope.reading.formats.declared import read_parquet
from hassescope.reading.formats.files import blocks, open_file, reading_as
from hassescope.search import Findings
from hassescope.sharing import schema
from hassescope.sharing.left_out import without_left_out
from hassescope.sharing.stored_table import restore, store
from hassescope.sharing.upgrading import from_version_1, from_version_2, with_notations

SUFFIX = ".hassescope"

_MANIFEST, _CELLS, _VALUES = "analysis.json", "cells.parquet", "values.parquet"
_COUNT, _WEIGHT, _FIT = "count", "weight", "fit:"

Positions = dict[str, list[tuple[float, float]]]
"""For each diagram, by its fingerprint, where the user has put its nodes."""


class Analysis(NamedTuple):
    discovery: Discovery
    source: RawTable
    """The user's own cells, to search again with other settings."""
    positions: Positions


def save_analysis(
    discovery: Discovery, path: str | PathLike[str], *, drop_left_out: bool = False
) -> None:
    """Write the whole table, the cuts, the settings, the results and all tests as one file.

    `drop_left_out` leaves the cells of the left-out columns behind.
    """
    if _holds_something_else(Path(path)):
        raise InputError(
            f"{path} is no saved analysis, and may be your data, so it will not be overwritten. "
            f"Choose a name that ends in {SUFFIX}."
        )
    write_file(path, pack_analysis(without_left_out(discovery) if drop_left_out else discovery))


def _holds_something_else(path: Path) -> bool:
    """No table is ever read from a file with the suffix of an analysis."""
    if not path.is_file() or not path.stat().st_size or path.resolve().suffix.lower() == SUFFIX:
        return False
    with suppress(zipfile.BadZipFile, OSError), zipfile.ZipFile(path) as archive:
        return _MANIFEST not in archive.namelist()
    return True


def pack_analysis(discovery: Discovery, positions: Positions | None = None) -> bytes:
    problem, question = discovery.problem, discovery.problem.question
    table, cells, values = store(problem.table)
    values = values.assign(**{_FIT + name: fit for name, fit in question.fits.items()})
    # Those of a searched half cannot be told from its columns.
    amounts = {_COUNT: problem.target.counts, _WEIGHT: problem.target.weights}
    values = values.assign(**{name: each for name, each in amounts.items() if each is not None})
    fields = {
        "format": schema.FORMAT,
        "version": schema.VERSION,
        "written_by": version("hassescope"),
        "table": table,
        "settings": msgspec.structs.asdict(discovery.settings),
        "question": saved_question(question),
        "cuts": problem.cuts,
        "attributes": [attribute.conditions for attribute in problem.context.attributes],
        "findings": discovery.findings,
        "notices": discovery.notices,
        "provenance": discovery.provenance,
        "shuffles": discovery.shuffles,
        "held_out": discovery.held_out,
        "second_file": discovery.discretion.trial(discovery.second_file),
        "edited": discovery.edited,
        "earlier_edited": discovery.edited_rules[:-1],
        "positions": positions or {},
        "census": problem.census,
    }
    manifest = _spelled_out(msgspec.to_builtins(_as(schema.Manifest, fields)))
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(_MANIFEST, msgspec.json.encode(manifest), zipfile.ZIP_DEFLATED)
        archive.writestr(_CELLS, cells.to_parquet(index=False, compression="zstd"))
        archive.writestr(_VALUES, values.to_parquet(index=False, compression="zstd"))
    return file.getvalue()


def open_analysis(source: str | PathLike[str] | Upload) -> Analysis:
    """A saved analysis, without fitting, cutting or searching again."""
    file = open_file(source)
    with reading_as(file, "a saved analysis"), zipfile.ZipFile(io.BytesIO(file.data)) as archive:
        text = _member(archive, _MANIFEST, limits.MANIFEST_BYTES)
        head = msgspec.json.decode(text, type=schema.Head)
        manifest = _read_manifest(text, head, file.name)
        cells, values = (
            read_parquet(Upload(file.name, _member(archive, name, limits.FILE_BYTES)))
            for name in (_CELLS, _VALUES)
        )
        table = restore(manifest.table, cells, values)
        settings = Settings().replace(**msgspec.structs.asdict(manifest.settings))
        if head.version <= 2:
            table, settings = with_notations(table, settings)
        found = _discovery(manifest, table, settings, values)
        if head.version == 1:
            found = _completed(found)
    # Only a file's own rows keep its name, or the code of a new search would read that file.
    raw = replace(RawTable.of(found.problem.table), name=found.provenance.file or Table.name)
    return Analysis(found, raw, manifest.positions)


def _completed(found: Discovery) -> Discovery:
    """With what version 1 did not record, and only its rows can tell."""
    labels, provenance = found.problem.table.cells.index, found.provenance
    if labels.dtype.kind != "i" or (np.diff(labels) != 1).any():  # A DataFrame, perhaps filtered.
        provenance = msgspec.structs.replace(provenance, file=None)
    return replace(
        found, findings=with_figures(found.problem, found.findings), provenance=provenance
    )


def _as(kind: Any, value: object) -> Any:
    """From the program's classes to the schema's, or back, field by field."""
    return msgspec.convert(msgspec.to_builtins(value), kind)


def _spelled_out(value: Any) -> Any:
    """JSON has no number for infinity, so it is written as "inf"."""
    if isinstance(value, dict):
        return {name: _spelled_out(each) for name, each in value.items()}
    if isinstance(value, list | tuple):
        return [*map(_spelled_out, value)]
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


def _member(archive: zipfile.ZipFile, name: str, most: int) -> bytes:
    """A member never gives more than it declares. Only these methods unpack bit by bit."""
    member = archive.getinfo(name)
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError(f"{name} is packed by an unknown method")
    limits.check(member.file_size, most, f"unpacked bytes in {name}")
    return b"".join(blocks(archive.open(member)))


def _read_manifest(text: bytes, head: schema.Head, filename: str) -> schema.Manifest:
    if head.version > schema.VERSION:
        raise InputError(
            f"{filename} was saved by a newer Hassescope ({head.written_by[:20]}, format "
            f"{head.version}), and this one reads formats up to {schema.VERSION}. "
            "Upgrade to open it."
        )
    fields = msgspec.json.decode(text)
    if head.version == 1:
        fields = from_version_1(fields)
    if head.version == 2:
        fields = from_version_2(fields)
    return msgspec.convert(fields, schema.Manifest, strict=False)


def _discovery(
    manifest: schema.Manifest, table: Table, settings: Settings, values: pd.DataFrame
) -> Discovery:
    rules = [worded(table, rule) for rule in _as(list[Rule], manifest.attributes)]
    findings = _as(Findings, manifest.findings)
    subgroups, front = (_worded(table, each) for each in (findings.subgroups, findings.front))
    subgroups = tuple(
        msgspec.structs.replace(each, alternatives=_worded(table, each.alternatives))
        for each in subgroups
    )
    problem = Problem(
        table,
        _question(table, settings, _as(SavedQuestion, manifest.question), values),
        _as(Cuts, manifest.cuts),
        context_from(table, [Attribute.of(*each) for each in rules]),
        census=_as(Census | None, manifest.census),
    )
    found = Discovery(
        settings=settings,
        problem=problem,
        findings=msgspec.structs.replace(findings, subgroups=subgroups, front=front),
        notices=manifest.notices,
        provenance=_as(Provenance, manifest.provenance),
        shuffles=_as(Shuffles | None, manifest.shuffles),
        held_out=_trial(table, manifest.held_out),
        second_file=_trial(table, manifest.second_file),
    ).with_edited(*_as(list[Rule | None], [*manifest.earlier_edited, manifest.edited]))
    _check(found)
    return found


def _trial(table: Table, saved: object) -> Trial | None:
    trial: Trial | None = _as(Trial | None, saved)
    return trial and msgspec.structs.replace(trial, checks=_worded(table, trial.checks))


def _worded(table: Table, rules: tuple[Any, ...]) -> tuple[Any, ...]:
    """Subgroups or their checks, with the wording that the table's blanks call for."""
    conditions = (worded(table, each.conditions) for each in rules)
    return tuple(
        msgspec.structs.replace(each, conditions=own, rule=describe(own))
        for each, own in zip(rules, conditions, strict=True)
    )


def _question(
    table: Table, settings: Settings, saved: SavedQuestion, values: pd.DataFrame
) -> Question:
    fits = {
        name.removeprefix(_FIT): values[name].to_numpy(np.float64)
        for name in values.columns
        if name.startswith(_FIT)
    }
    question = reopen(table, settings, saved, fits)
    counts = values[_COUNT].to_numpy(np.int64) if _COUNT in values else None
    weights = values[_WEIGHT].to_numpy(np.float64) if _WEIGHT in values else None
    return replace(question, target=replace(question.target, counts=counts, weights=weights))


def _check(found: Discovery) -> None:
    """Nothing is shown as a result that the file's own rows do not bear out."""
    problem = found.problem
    table, target, context = problem.table, problem.target, problem.context
    if table.frame[target.column].hasnans or not problem.question.scored.varies:
        raise ValueError("its target is not usable")
    if not set(problem.cuts) <= set(table.features(target.column, "number", "date")):
        raise ValueError("its cuts do not fit its columns")
    for place, each in enumerate((*found.subgroups, *found.front)):
        mask = select(table, each.conditions)
        counted = target.size(mask) == each.size > 0 and (
            target.is_numeric or target.positives(mask) == each.positives
        )
        if problem.census and place < len(found.subgroups):  # Its size is that in all rows.
            counted = bool(mask.any()) and each.size <= problem.census.rows
        closed = context.intent(pack(mask)) == each.intent
        if not (counted and closed and (context.mask(each.generator) == mask).all()):
            raise ValueError("its subgroups do not fit its rows")
    trials = filter(None, (found.second_file, found.own_trial))
    if not all(map(found.is_list_of, trials)):
        raise ValueError("its tests do not fit its subgroups")
