"""CSV and its relatives become a grid of text cells, one row a record of the file."""

import csv
import io
import re
from collections import Counter
from itertools import islice

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from hassescope.errors import InputError
from hassescope.progress import Progress
from hassescope.reading.files import Upload, check_shape, reading_as

_SAMPLE_BYTES = 1 << 20
_SAMPLE_ROWS = 200
_BLOCK_BYTES = 1 << 23


def read_grid(
    file: Upload, separator: str | None, progress: Progress
) -> tuple[pd.DataFrame, list[str]]:
    """The cells of a UTF-8 file, and notices. The index counts the records from 0."""
    if re.match(rb'\s*(<[?!]?(xml|doctype|html|table)|\[?\s*\{\s*")', file.data[:100], re.I):
        raise InputError(f"{file.name} holds HTML, XML or JSON. Save the table as CSV or xlsx.")
    separator = {"tab": "\t", r"\t": "\t"}.get(separator or "", separator) or _separator(file)
    if len(separator.encode()) != 1 or separator in '"\r\n':
        raise InputError(f"The separator must be one plain character, not {separator!r}.")
    data = _without_padding(file.data, separator)
    with reading_as(file, "CSV"):
        records = list(islice(csv.reader(_lines(data), delimiter=separator), _SAMPLE_ROWS))
        width = _width(records)
        check_shape(1, width)
        grid, short = _parse(data, separator, width, progress)
    if _has_row_names(records, width):
        grid.iloc[0] = ["", *records[0]]
    # Titles are short too, but they stand above the first full row.
    first_full = next((number for number, row in enumerate(records) if len(row) >= width), 0)
    if short := [number for number in short if number > first_full]:
        return grid, [
            f"Rows with fewer cells than the header were filled with missing values: "
            f"{len(short):,}, from row {short[0] + 1:,}."
        ]
    return grid, []


def _lines(data: bytes) -> io.StringIO:
    return io.StringIO(data[:_SAMPLE_BYTES].decode(errors="ignore"), newline=None)


def _separator(file: Upload) -> str:
    sample = "".join(islice((line for line in _lines(file.data) if line.strip()), 40))
    if declared := re.match(r'"?sep=(.)', sample):
        return declared[1]
    possible = ",;\t|" if file.suffix in (".csv", ".tsv") else ",;\t| "
    present = [mark for mark in possible if mark in sample] or [","]
    if len(present) == 1:
        return present[0]
    import clevercsv  # It takes longer to import than a small file takes to read.

    dialect = clevercsv.Sniffer().sniff(sample[:20_000], delimiters=present)
    return str(dialect and dialect.delimiter or present[0])


def _without_padding(data: bytes, separator: str) -> bytes:
    """Spaces that align columns, or that hide an opening quote from the parser."""
    if separator == " ":
        return re.sub(rb"(?m)^ +| +(?= |\r|$)", b"", data)
    mark = separator.encode()
    if mark + b' "' in data[:_SAMPLE_BYTES]:
        return re.sub(re.escape(mark) + rb' +(?="(?!"\w))', lambda _: mark, data)
    return data


def _width(records: list[list[str]]) -> int:
    """The length of the header: of the first record that is as long as most."""
    lengths = [len(record) for record in records if len(record) > 1] or [1]
    usual = max(Counter(lengths).items(), key=lambda item: item[::-1])[0]
    return next(length for length in lengths if length >= usual)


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
) -> tuple[pd.DataFrame, list[int]]:
    """The grid, and the numbers of its rows that had to be filled up."""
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
    batches, rows = [], 0
    for batch in reader:
        batches.append(batch)
        rows += len(batch)
        check_shape(rows + len(uneven), width)
        progress("Reading the file", min(1, len(batches) * _BLOCK_BYTES / len(data)))
    grid: pd.DataFrame = pa.Table.from_batches(batches, reader.schema).to_pandas()
    if not uneven:
        return grid, []
    records = {number: _record(text, number, separator, width) for number, text in uneven.items()}
    filled = [record + [""] * (width - len(record)) for record in records.values()]
    grid.index = pd.Index(np.delete(np.arange(rows + len(records)), list(records)))
    grid = pd.concat([pd.DataFrame(filled, list(records), names, "str"), grid]).sort_index()
    return grid, [number for number, record in records.items() if 1 < len(record) < width]


def _record(text: str, number: int, separator: str, width: int) -> list[str]:
    record = next(csv.reader([text], delimiter=separator), [])
    if len(record) < width and text.count('"') % 2 and "\n" in text.rstrip():
        raise InputError(f"A quotation mark in row {number + 1:,} is never closed.")
    if any(cell.strip() for cell in record[width:]) and not text.startswith("#"):
        raise InputError(
            f"Row {number + 1:,} has {len(record):,} cells, but the table has {width:,} columns. "
            f"Put quotation marks around a cell that holds {separator!r}."
        )
    return record[:width]
