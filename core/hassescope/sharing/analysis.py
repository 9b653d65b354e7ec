"""The saved analysis: a zip archive of one JSON manifest and two Parquet tables.

Every release must open every earlier version whole. So a change to `_Manifest`, or to a value
that it holds, needs a new `VERSION` and a step in `_read_manifest` that converts the old one.
"""

import io
import zipfile
from dataclasses import replace
from importlib.metadata import version
from os import PathLike
from pathlib import Path
from typing import Any, Literal, NamedTuple

import msgspec

from hassescope.base import limits
from hassescope.base.bits import pack
from hassescope.base.errors import InputError
from hassescope.discovery.evidence import Shuffles, Trial, Validation
from hassescope.discovery.problem import Problem
from hassescope.discovery.result import Discovery, Provenance, Split
from hassescope.discretization import Cuts
from hassescope.model.conditions import Attribute, Condition, select
from hassescope.model.questions import kind_of
from hassescope.model.scaling import context_from
from hassescope.model.settings import Settings
from hassescope.model.table import Table
from hassescope.model.target import read_target
from hassescope.reading import RawTable, Upload
from hassescope.reading.files import blocks, open_file, reading_as
from hassescope.reading.formats import read_parquet
from hassescope.search import Findings
from hassescope.sharing.stored_table import StoredColumn, restore, store

SUFFIX = ".hassescope"
VERSION = 1

_MANIFEST, _CELLS, _VALUES = "analysis.json", "cells.parquet", "values.parquet"

Positions = dict[str, list[tuple[float, float]]]
"""For each diagram, by its fingerprint, where the user has put its nodes."""


class Analysis(NamedTuple):
    discovery: Discovery
    source: RawTable
    """The user's own cells, to search again with other settings."""
    positions: Positions


class _Head(msgspec.Struct, kw_only=True):
    """What every version begins with."""

    format: Literal["hassescope-analysis"]
    version: int
    written_by: str


class _Manifest(_Head, kw_only=True):
    name: str
    columns: list[StoredColumn]
    table_notices: tuple[str, ...]
    settings: dict[str, Any]
    """All of them, since a later release may have other defaults."""
    positive: str | None
    cuts: Cuts
    attributes: list[tuple[Condition, ...]]
    findings: Findings
    notices: tuple[str, ...]
    validation: Validation | None
    positions: Positions


def save_analysis(discovery: Discovery, path: str | PathLike[str]) -> None:
    """Write the data, its types, the cuts, the settings and the results as one file."""
    Path(path).write_bytes(pack_analysis(discovery))


def pack_analysis(discovery: Discovery, positions: Positions | None = None) -> bytes:
    problem = discovery.problem
    columns, cells, values = store(problem.table)
    manifest = _Manifest(
        format="hassescope-analysis",
        version=VERSION,
        written_by=version("hassescope"),
        name=problem.table.name,
        columns=columns,
        table_notices=problem.table.notices,
        settings=msgspec.structs.asdict(discovery.settings),
        positive=problem.target.positive,
        cuts=problem.cuts,
        attributes=[attribute.conditions for attribute in problem.context.attributes],
        findings=discovery.findings,
        notices=discovery.notices,
        validation=discovery.validation,
        positions=positions or {},
    )
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(_MANIFEST, msgspec.json.encode(manifest), zipfile.ZIP_DEFLATED)
        archive.writestr(_CELLS, cells.to_parquet(index=False, compression="zstd"))
        archive.writestr(_VALUES, values.to_parquet(index=False, compression="zstd"))
    return file.getvalue()


def open_analysis(source: str | PathLike[str] | Upload) -> Analysis:
    """A saved analysis, without cutting or searching again."""
    file = open_file(source)
    with reading_as(file, "a saved analysis"), zipfile.ZipFile(io.BytesIO(file.data)) as archive:
        manifest = _read_manifest(_member(archive, _MANIFEST, limits.MANIFEST_BYTES), file.name)
        cells, values = (
            read_parquet(Upload(file.name, _member(archive, name, limits.FILE_BYTES)))
            for name in (_CELLS, _VALUES)
        )
        table = restore(manifest.columns, cells, values)
        table = replace(table, name=manifest.name, notices=manifest.table_notices)
        discovery = _discovery(manifest, table)
    headers = {
        name: column.header for name, column in table.columns.items() if column.header is not None
    }
    return Analysis(
        discovery, RawTable(table.cells, table.name, headers=headers), manifest.positions
    )


def _member(archive: zipfile.ZipFile, name: str, most: int) -> bytes:
    """A member never gives more than it declares. Only these methods unpack bit by bit."""
    member = archive.getinfo(name)
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError(f"{name} is packed by an unknown method")
    limits.check(member.file_size, most, f"unpacked bytes in {name}")
    return b"".join(blocks(archive.open(member)))


def _read_manifest(text: bytes, filename: str) -> _Manifest:
    head = msgspec.json.decode(text, type=_Head)
    if head.version > VERSION:
        raise InputError(
            f"{filename} was saved by a newer Hassescope ({head.written_by[:20]}, format "
            f"{head.version}), and this one reads formats up to {VERSION}. Upgrade to open it."
        )
    return msgspec.json.decode(text, type=_Manifest)


def _discovery(manifest: _Manifest, table: Table) -> Discovery:
    settings = Settings().replace(**manifest.settings)
    target = read_target(table, str(settings.target), manifest.positive)
    context = context_from(table, [Attribute.of(*each) for each in manifest.attributes])
    problem = Problem(
        table,
        kind_of(settings, target.is_numeric)(target, settings.direction),
        manifest.cuts,
        context,
    )
    _check(problem, manifest.findings)
    test = manifest.validation
    split = Split(test.seed or 0, settings.min_size) if isinstance(test, Trial) else None
    return Discovery(
        settings=settings,
        problem=problem,
        findings=manifest.findings,
        notices=manifest.notices,
        provenance=Provenance(file=table.name, split=split),
        shuffles=test if isinstance(test, Shuffles) else None,
        held_out=test if isinstance(test, Trial) else None,
    )


def _check(problem: Problem, findings: Findings) -> None:
    """Nothing is shown as a result that the file's own rows do not bear out."""
    table, target, context = problem.table, problem.target, problem.context
    if table.frame[target.column].hasnans or (target.values == target.values[0]).all():
        raise ValueError("its target is not usable")
    if not set(problem.cuts) <= set(table.features(target.column, "number", "date")):
        raise ValueError("its cuts do not fit its columns")
    for each in (*findings.subgroups, *findings.front):
        mask = select(table, each.conditions)
        positives = None if target.is_numeric else target.values[mask].sum()
        counted = (mask.sum(), positives) == (each.size, each.positives) and each.size > 0
        closed = context.intent(pack(mask)) == each.intent
        if not (counted and closed and (context.mask(each.generator) == mask).all()):
            raise ValueError("its subgroups do not fit its rows")
