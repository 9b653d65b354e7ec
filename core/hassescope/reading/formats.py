"""Workbooks, Parquet and ARFF: formats whose cells come with types."""

import io
import re
import zipfile

import pandas as pd
import pyarrow as pa

from hassescope import limits
from hassescope.errors import InputError, suggestion
from hassescope.reading.files import Upload, blocks, check_shape, reading_as


def read_sheet(file: Upload, sheet: str | None) -> tuple[pd.DataFrame, str, list[str]]:
    """A sheet's grid of cells, its name, and the names of all sheets.

    Without a choice it is the first visible sheet with more than one row and column.
    """
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    with reading_as(file, "a workbook"):
        if file.data.startswith(b"PK"):
            _check_archive(file)
        book = CalamineWorkbook.from_filelike(io.BytesIO(file.data))
        names = book.sheet_names
        if sheet is None:
            shown = (
                book.get_sheet_by_name(each.name)
                for each in book.sheets_metadata
                if each.visible == SheetVisibleEnum.Visible
            )
            chosen = next((each for each in shown if min(each.height, each.width) > 1), None)
        elif sheet in names:
            chosen = book.get_sheet_by_name(sheet)
        else:
            raise InputError(f"There is no sheet {sheet!r}. {suggestion(sheet, names)}")
        chosen = chosen or book.get_sheet_by_index(0)
        check_shape(chosen.height, chosen.width)
        grid = pd.DataFrame(chosen.to_python(), dtype=object)
    grid.index += chosen.start[0] if chosen.start else 0
    return grid, chosen.name, names


def _check_archive(file: Upload) -> None:
    """Refuse a workbook that unpacks to too much, or that spans too many cells.

    The reader allocates the whole rectangle around a sheet's cells, however few they are.
    """
    size = 0
    with zipfile.ZipFile(io.BytesIO(file.data)) as archive:
        declared = sum(member.file_size for member in archive.infolist())
        limits.check(declared, limits.UNPACKED_BYTES, "unpacked bytes")
        for member in archive.infolist():
            rows, columns = 0, 26
            for block in blocks(archive.open(member), size):
                size += len(block)
                rows = max([rows, *map(int, re.findall(rb'row r="(\d+)"', block))])
                letters = set(re.findall(rb'c r="([A-Z]{2,3})\d+"[^>/]*>', block))
                columns = max([columns, *map(_column_number, letters)])
            advice = "Delete stray cells far from the table, or save it as CSV."
            limits.check(rows * columns, limits.SHEET_CELLS, "cells in a sheet", advice)


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))


def read_parquet(file: Upload) -> pd.DataFrame:
    import pyarrow.parquet

    with reading_as(file, "Parquet"):
        parquet = pyarrow.parquet.ParquetFile(pa.BufferReader(file.data))
        check_shape(parquet.metadata.num_rows, parquet.metadata.num_columns)
        batches, size = [], 0
        for batch in parquet.iter_batches(batch_size=8192):
            batches.append(batch)
            size += batch.nbytes
            limits.check(size, limits.UNPACKED_BYTES, "unpacked bytes")
        frame: pd.DataFrame = pa.Table.from_batches(batches, parquet.schema_arrow).to_pandas()
    return frame.reset_index(drop=not any(frame.index.names), allow_duplicates=True)


def read_arff(file: Upload) -> pd.DataFrame:
    """Nominal attributes become categoricals, so that numeric codes stay categories."""
    import arff

    # The library lacks date attributes; as strings they are typed like any other dates.
    text = "\n".join(line.decode() for line in file.data.splitlines())
    text = re.sub(r"""(?im)^(@attribute\s+('.*?'|".*?"|\S+)\s+)date\b.*""", r"\1string", text)
    with reading_as(file, "ARFF"):
        content = arff.loads(text, return_type=arff.DENSE_GEN)
        attributes = content["attributes"]
        check_shape(text.count("\n") - len(attributes), len(attributes))
        frame = pd.DataFrame(content["data"], columns=[name for name, _ in attributes])
    return frame.astype({name: "category" for name, kind in attributes if isinstance(kind, list)})
