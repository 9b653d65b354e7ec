"""A sheet of an Excel or OpenDocument workbook becomes a grid of cells."""

import io
import posixpath
import re
import zipfile
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pandas as pd
from python_calamine import CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from hassescope.base import limits
from hassescope.base.errors import InputError, suggestion
from hassescope.base.formatting import counted, listed
from hassescope.reading.formats.files import Upload, blocks, check_shape, parse_xml, reading_as

_EXCEL_ROW = re.compile(rb'row r="(\d+)"[^>/]*>(?:<c [^>]*/>)*<c [^>/]*>')
_EXCEL_FAR_COLUMN = re.compile(rb'c r="([A-Z]{2,3})\d+"[^>/]*>')
_OPEN_DOCUMENT_TAG = re.compile(rb"<table:table(|-row|-cell)( [^>]*)?>")


class Sheet(NamedTuple):
    grid: pd.DataFrame
    name: str
    all_names: tuple[str, ...]
    notices: list[str]


def read_sheet(file: Upload, sheet: str | None) -> Sheet:
    """Without a choice it is the first with more than one row and column; a visible one if any."""
    with reading_as(file, "a workbook"):
        if file.data.startswith(b"PK"):
            _check_archive(file)
        book = CalamineWorkbook.from_filelike(io.BytesIO(file.data))
        names = book.sheet_names
        if sheet is not None and sheet not in names:
            raise InputError(f"There is no sheet {sheet!r}. {suggestion(sheet, names)}")
        hidden = [s.name for s in book.sheets_metadata if s.visible != SheetVisibleEnum.Visible]
        candidates = [sheet] if sheet else sorted(names, key=hidden.__contains__)
        with_merges = file.suffix not in (".ods", ".xlsb")
        for name in [*candidates, candidates[0]]:
            chosen = book.get_sheet_by_name(name, load_merged_cells=with_merges)
            if min(chosen.height, chosen.width) > 1:
                break
        notices = []
        if sheet is None and len(names) > 1:
            why = " It is hidden, but no visible sheet holds a table." * (name in hidden)
            notices.append(f"Of the sheets {listed(names)}, {name!r} was read.{why}")
        with suppress(zipfile.BadZipFile, KeyError):  # Only the XML formats tell.
            notices += _on_hidden_cells(file, names.index(name), chosen.total_height + 1)
        return Sheet(_grid(chosen, with_merges), name, tuple(names), notices)


def with_types(frame: pd.DataFrame) -> pd.DataFrame:
    """Columns of one type get it. Durations stay cells, to be read in hours as times are."""
    frame = frame.where(frame != "", np.nan)
    typed = frame.infer_objects()
    for at, dtype in enumerate(typed.dtypes):
        if dtype.kind == "m":
            typed.isetitem(at, frame.iloc[:, at])  # type: ignore[arg-type]
    return typed


def _grid(sheet: CalamineSheet, with_merges: bool) -> pd.DataFrame:
    check_shape(sheet.height, sheet.width)
    cells = np.array(sheet.to_python(skip_empty_area=False), object, ndmin=2)
    # A cell that is merged downwards holds for each of its rows.
    for (first, column), (last, _) in (with_merges and sheet.merged_cell_ranges) or ():
        merged = cells[first : last + 1, column : column + 1]
        merged[:] = merged[:1]
    return pd.DataFrame(cells, dtype=object)


def _on_hidden_cells(file: Upload, sheet: int, height: int) -> list[str]:
    """The reader does not tell what is hidden, so the sheet's XML is searched for it."""
    with zipfile.ZipFile(io.BytesIO(file.data)) as archive:
        if "content.xml" in archive.namelist():
            xml = archive.read("content.xml").split(b"<table:table ")[sheet + 1]
            tags = re.findall(rb'<table:table-(row|col)[^>]*visibility="(?:collapse|filter)', xml)
        else:
            xml = archive.read(_sheet_path(archive, sheet))
            found = re.findall(rb'<(row|col) (?:r="(\d+)")?[^>]*hidden="(?:1|true)', xml)
            tags = [tag for tag, number in found if int(number or 0) <= height]
    rows = tags.count(b"row")
    hidden = [counted(rows, "hidden row")] if rows else []
    hidden += ["hidden columns"] if b"col" in tags else []
    notice = "The sheet has {}. Hidden cells count like the others; delete them to leave them out."
    return [notice.format(" and ".join(hidden))] if hidden else []


def _sheet_path(archive: zipfile.ZipFile, sheet: int) -> str:
    entry = parse_xml(archive.read("xl/workbook.xml")).findall(".//{*}sheet")[sheet]
    link = next(value for key, value in entry.items() if key.endswith("}id"))
    links = parse_xml(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(each.get("Target") for each in links if each.get("Id") == link)
    return str(posixpath.normpath(posixpath.join("/xl", target))).lstrip("/")


def _check_archive(file: Upload) -> None:
    """Refuse a workbook that unpacks to too much, or that spans too many cells.

    The reader allocates the whole rectangle around a sheet's cells, however few they are.
    """
    with zipfile.ZipFile(io.BytesIO(file.data)) as archive:
        size = sum(member.file_size for member in archive.infolist())
        limits.check(size, limits.UNPACKED_BYTES, "unpacked bytes")
        for member in archive.infolist():
            span = _open_document_span if member.filename == "content.xml" else _excel_span
            cells = span(blocks(archive.open(member)))
            advice = "Delete stray cells far from the table, or save it as CSV."
            limits.check(cells, limits.SHEET_CELLS, "cells in a sheet", advice)


def _excel_span(xml: Iterable[bytes]) -> int:
    rows, columns = 0, 26
    for block in xml:
        rows = max([rows, *map(int, _EXCEL_ROW.findall(block))])
        for letters in set(_EXCEL_FAR_COLUMN.findall(block)):
            number = sum((letter - 64) * 26**place for place, letter in enumerate(letters[::-1]))
            columns = max(columns, number)
    return rows * columns


def _open_document_span(xml: Iterable[bytes]) -> int:
    """Here a cell's place follows from the rows and cells before it, which may be repeated."""
    row = column = rows = columns = 0
    for block in xml:
        for tag, attributes in _OPEN_DOCUMENT_TAG.findall(block):
            repeated = re.search(rb'repeated="(\d+)"', attributes)
            times = int(repeated[1]) if repeated else 1
            if tag != b"-cell":
                row, column = row + times if tag else 0, 0
                continue
            column += times
            if b"value" in attributes:
                rows, columns = max(rows, row), max(columns, column)
    return rows * columns
