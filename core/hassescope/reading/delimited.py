"""CSV and its relatives become a grid of text cells, one row a record of the file."""

import csv
import io
import re
from collections import Counter
from itertools import islice, pairwise

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from hassescope.base.errors import InputError
from hassescope.base.progress import Progress
from hassescope.model.settings import Settings
from hassescope.reading.files import Upload, check_shape, reading_as

_SAMPLE_BYTES = 1 << 20
_SAMPLE_ROWS = 200
_BLOCK_BYTES = 1 << 21


def read_grid(
    file: Upload, settings: Settings, progress: Progress
) -> tuple[pd.DataFrame, list[str]]:
    """The cells of a UTF-8 file, and notices. The index counts the records from 0."""
    if re.match(rb'\s*(<[?!]?(xml|doctype|html|table)|\[?\s*\{\s*")', file.data[:100], re.I):
        raise InputError(f"{file.name} holds HTML, XML or JSON. Save the table as CSV or xlsx.")
    separator = _checked(settings.separator or _separator(file))
    csv.field_size_limit(max(csv.field_size_limit(), _BLOCK_BYTES))
    data = _without_padding(file.data, separator)
    lines = max(data.count(b"\n"), data.count(b"\r"))
    with reading_as(file, "CSV"):
        records = list(islice(csv.reader(_lines(data), delimiter=separator), _SAMPLE_ROWS))
        start, width = _first_full(records, max((settings.header_row or 0) - 1, 0))
        check_shape(lines - 1, width)
        grid, uneven = _parse(data, separator, width, progress)
        mended = {row: _record(text, row, start, separator, width) for row, text in uneven.items()}
    notices = _on_short_rows(mended, start, grid)
    if _has_row_names(records, width):
        mended[0] = ["", *records[0]]
    if mended:
        filled = [record + [""] * (width - len(record)) for record in mended.values()]
        grid = pd.concat([pd.DataFrame(filled, list(mended), grid.columns, "str"), grid])
        grid = grid.sort_index()
    return grid, notices + (_check_quotes(grid, data, separator) if lines > len(grid) else [])


def _lines(data: bytes) -> io.StringIO:
    return io.StringIO(data[:_SAMPLE_BYTES].decode(errors="ignore"), newline=None)


def _checked(separator: str) -> str:
    separator = "\t" if separator in ("tab", r"\t") else separator
    if len(separator.encode()) != 1 or separator in '"\r\n':
        raise InputError(f"The separator must be one plain character, not {separator!r}.")
    return separator


def _separator(file: Upload) -> str:
    lines = (line.rstrip("\n")[:500] for line in _lines(file.data) if line.strip()[:1] not in "#")
    sample = "\n".join(islice(lines, 20)).replace("\0", "")
    if declared := re.match(r'"?sep=(.)', sample):
        return declared[1]
    possible = ",;\t|" if file.suffix in (".csv", ".tsv") else ",;\t| "
    present = [mark for mark in possible if mark in sample] or [","]
    if len(present) == 1:
        return present[0]
    import clevercsv  # It takes longer to import than a small file takes to read.

    with reading_as(file, "CSV"):
        dialect = clevercsv.Sniffer().sniff(sample, delimiters=present)
    return str(dialect.delimiter if dialect and dialect.delimiter else present[0])


def _without_padding(data: bytes, separator: str) -> bytes:
    """Spaces that align columns, or that hide an opening quote from the parser."""
    if separator == " ":
        return re.sub(rb"(?m)^ +| +(?= |\r|$)", b"", data)
    mark = separator.encode()
    if mark + b' "' in data[:_SAMPLE_BYTES]:
        return re.sub(re.escape(mark) + rb' +(?="(?!"\w))', lambda _: mark, data)
    return data


def _first_full(records: list[list[str]], skipped: int) -> tuple[int, int]:
    """The place and length of the first record that is as long as most, and is not a title."""
    lengths = Counter(len(record) for record in records[skipped:] if len(record) > 1)
    usual = max(lengths, key=lambda length: (lengths[length], length), default=1)
    for at, (record, following) in enumerate(pairwise([*records[skipped:], [""]]), skipped):
        if len(record) == usual or (len(record) > usual and following and record[0][:1] != "#"):
            return at, len(record)
    return skipped, 1


def _has_row_names(records: list[list[str]], width: int) -> bool:
    """R writes a header that lacks the cell above the rows' names."""
    rows = [record for record in records[1:] if record]
    return (
        len(records[0]) == width - 1 > 1
        and all(len(row) == width for row in rows)
        and len({row[0] for row in rows}) == len(rows)
        and any(row[-1].strip() for row in rows)
    )


def _parse(
    data: bytes, separator: str, width: int, progress: Progress
) -> tuple[pd.DataFrame, dict[int, str]]:
    """The records of this width as a grid, and the text of the others by their place."""
    uneven: dict[int, str] = {}

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        uneven[row.number - 1] = row.text
        return "skip"

    names = [str(number) for number in range(width)]
    stream = pa.BufferReader(data if b"\n" in data or b"\r" in data else data + b"\n")
    reader = pyarrow.csv.open_csv(
        stream,
        pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=_BLOCK_BYTES),
        pyarrow.csv.ParseOptions(
            delimiter=separator,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
    )
    batches = []
    for batch in reader:
        batches.append(batch)
        progress("Reading the file", min(1, len(batches) * _BLOCK_BYTES / len(data)))
    grid: pd.DataFrame = pa.Table.from_batches(batches, reader.schema).to_pandas()
    if uneven:
        grid.index = pd.Index(np.delete(np.arange(len(grid) + len(uneven)), list(uneven)))
    return grid, uneven


def _record(text: str, row: int, start: int, separator: str, width: int) -> list[str]:
    """At most `width` cells. A longer row is a title if it stands above the table's start."""
    record = next(csv.reader([text], delimiter=separator), [])
    if any(cell.strip() for cell in record[width:]):
        if row < start:
            return [text]
        raise InputError(
            f"Row {row + 1:,} has {len(record):,} cells, but the table has {width:,} columns. "
            f"Put quotation marks around a cell that holds {separator!r}."
        )
    return record[:width]


def _on_short_rows(records: dict[int, list[str]], start: int, full: pd.DataFrame) -> list[str]:
    """Single cells below the last full row are footnotes, and not short rows."""
    end = full.index.max()
    short = [
        row + 1
        for row, cells in records.items()
        if row > start and len(cells) < full.shape[1] and "".join(cells).strip()
        if row < end or len(cells) > 1
    ]
    more = f" and {len(short) - 1:,} more" if short[1:] else ""
    return [f"Row {row:,}{more} had too few cells; the rest count as missing." for row in short[:1]]


def _check_quotes(grid: pd.DataFrame, data: bytes, separator: str) -> list[str]:
    """A stray quotation mark makes one cell of all the rows up to the next."""
    a_row = rf"\n(?:[^\n]*?{re.escape(separator)}){{{min(grid.shape[1] - 1, 20)}}}"
    swallowing = np.any([cells.str.contains(a_row) for _, cells in grid.items()], axis=0)
    if not swallowing.any():
        return []
    row = grid.index[swallowing][0] + 1
    if data.count(b'"') % 2:
        raise InputError(f"A quotation mark in row {row:,} is never closed.")
    return [f"A cell in row {row:,} holds what looks like more rows. Check its quotation marks."]
