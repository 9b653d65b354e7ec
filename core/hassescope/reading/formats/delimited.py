"""CSV and its relatives become a grid of text cells, one row a record of the file."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, pairwise, takewhile
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from hassescope.base import limits
from hassescope.base.errors import InputError
from hassescope.base.progress import Progress
from hassescope.model.settings import Settings
from hassescope.reading.formats.files import Upload, check_shape, count_lines, reading_as
from hassescope.reading.formats.lists import advice
from hassescope.reading.formats.mending import (
    quotation_mark,
    unboxed,
    with_standard_quotes,
    without_padding,
)
from hassescope.reading.layout.footers import TOTAL
from hassescope.reading.layout.headers import TITLE_ROWS
from hassescope.reading.types.categories import CROSSES, is_cross_or_blank

NAMES_TAKEN = "The rows have one more cell than the header. The first was taken as the row's name."
_HEAD_ROWS = 200
_BLOCK_BYTES = 1 << 21
_BYTES_PER_COLUMN = 5_000
"""Each block gives each column a chunk of its own, which costs time."""
_WORD = re.compile(r"\W?[^\W\d_]+(['’-][^\W\d_]+)*\W{0,2}")


@dataclass(frozen=True)
class Delimited:
    file: Upload
    """In UTF-8, and without the spaces that pad its cells."""
    separator: str
    quote: str

    @classmethod
    def of(cls, file: Upload, settings: Settings) -> Self:
        csv.field_size_limit(max(csv.field_size_limit(), _BLOCK_BYTES))
        file = unboxed(file)
        separator = _checked(settings.separator or _separator(file))
        quote = quotation_mark(file.data, separator)
        data = without_padding(with_standard_quotes(file.data, separator, quote), separator, quote)
        text = cls(Upload(file.name, data), separator, quote)
        limits.check(text.lines - 1, limits.ROWS, "rows")
        if data.startswith(b'"') and text._has_quoted_rows():
            lines = "\n".join("".join(record) for record in text.records())
            text = cls(Upload(file.name, lines.encode()), separator, quote)
        if not (settings.read_as or settings.separator) and text._is_prose():
            raise InputError(
                f"{file.name} holds running text, and not a table. If it is one, set the separator."
            )
        return text

    @cached_property
    def lines(self) -> int:
        return count_lines(self.file.data)

    def records(self) -> Iterator[list[str]]:
        with reading_as(self.file, "CSV"):
            yield from self._split(_lines(self.file.data))

    def grid(
        self, header_row: int | None, progress: Progress
    ) -> tuple[pd.DataFrame, dict[int, int], list[str]]:
        """The cells, the lengths of the uneven rows, and notices. Rows count from 0."""
        above = max((header_row or 0) - 1, 0)
        head = self._head(above)
        has_no_corner = header_row in (None, 1) and self._lacks_corner(head)
        start, width = (0, len(head[0]) + 1) if has_no_corner else _first_full(head, above)
        check_shape(self.lines - 1, width)
        with reading_as(self.file, "CSV"):
            grid, uneven = self._parse(width, progress)
            mended = {row: self._record(text, row, start, width) for row, text in uneven.items()}
        notices = []
        if has_no_corner:
            mended[0] = ["", *head[0]]
            notices.append(NAMES_TAKEN)
        if mended:
            filled = [[*record, *[""] * width][:width] for record in mended.values()]
            grid = pd.concat([pd.DataFrame(filled, list(mended), grid.columns, "str"), grid])
            grid = grid.sort_index()
        lengths = {row: len(record) for row, record in mended.items() if len(record) != width}
        return grid, lengths, notices + (self._check_quotes(grid) if self.lines > len(grid) else [])

    def check_lengths(
        self, body: pd.DataFrame, header: int | None, lengths: dict[int, int]
    ) -> list[str]:
        """A row may have fewer cells than the header, with a notice, but never more."""
        width = body.shape[1] if header is None else lengths.get(header, body.shape[1])
        extra = body.iloc[:, width:].apply(lambda cells: cells.str.strip() != "")
        long = [*body.index[extra.any(axis="columns")][:1]] if extra.size else []
        first, last = -1 if header is None else header, body.index[-1] if len(body) else np.inf
        long += [row for row, n in lengths.items() if n > body.shape[1] and first < row <= last]
        if long := sorted(long):
            raise self._too_long(long[0], lengths.get(long[0], body.shape[1]), width)
        short = [row + 1 for row, cells in lengths.items() if cells < width and row in body.index]
        more = f" and {len(short) - 1:,} more" if short[1:] else ""
        notice = "Row {:,}{} had too few cells; the rest count as missing."
        return [notice.format(short[0], more)] if short else []

    def _split(self, lines: Iterable[str]) -> Iterator[list[str]]:
        return csv.reader(lines, delimiter=self.separator, quotechar=self.quote)

    def _head(self, above: int = 0) -> list[list[str]]:
        comments = takewhile(lambda record: "".join(record[:1]).startswith("#"), self.records())
        above = max(above, len(list(islice(comments, 10 * _HEAD_ROWS))))
        records = self.records()
        head = list(islice(records, above + TITLE_ROWS))
        is_wide = max(map(len, head), default=0) > _HEAD_ROWS
        return head if is_wide else [*head, *islice(records, _HEAD_ROWS - TITLE_ROWS)]

    def _has_quoted_rows(self) -> bool:
        """A spreadsheet that took each row for one cell saves it within quotation marks."""
        head = [record for record in self._head() if record]
        inner = self._split(record[0] for record in head)
        if self.separator == " " or any(record[1:] for record in head):
            return False
        with reading_as(self.file, "CSV"):
            return len(lengths := set(map(len, inner))) == 1 and lengths != {1}

    def _is_prose(self) -> bool:
        """Sentences, in lines that are not split evenly, and only where a space follows."""
        sample = _sample(self.file)
        words = sample.split()
        plain = [word for word in words if _WORD.fullmatch(word)]
        is_wordy = len(words) >= 5 * len(sample.splitlines()) and len(plain) >= 0.7 * len(words)
        if not (is_wordy and any(word[-1] in ".!?" for word in plain)):
            return False
        records = [record for record in self._head() if record]
        split = [record for record in records if record[1:]]
        tight = [record for record in split if not any(cell[:1] == " " for cell in record[1:])]
        even = max(Counter(map(len, split)).values(), default=0)
        return self.separator == " " or (len(tight) < 3 and even < 0.8 * len(records))

    def _lacks_corner(self, records: list[list[str]]) -> bool:
        """Whether the header lacks the cell above the rows' names, as R and cross tables have it.

        R quotes the names, or uses tabs or spaces. Other extra cells are slips, as half of 1,5 is.
        """
        header, rows = next(iter(records), []), [*filter(None, records[1:])]
        width, names = len(header) + 1, {row[0] for row in rows}
        if not header or max(map(len, rows), default=0) != width or len(names) < len(rows):
            return False
        lasts = [row[-1].strip() for row in rows if len(row) == width]
        is_like_r = self.separator in "\t " or self.file.data.startswith(self.quote.encode())
        if is_like_r and width > 2 and len(lasts) == len(rows) and any(lasts):
            return True
        marks = {cell.strip() for row in rows for cell in row[1:]}
        are_crosses = CROSSES & marks or (len(lasts) == len(rows) and all(lasts))
        return all(header) and bool(are_crosses) and all(map(is_cross_or_blank, marks))

    def _parse(self, width: int, progress: Progress) -> tuple[pd.DataFrame, dict[int, str]]:
        """The records of this width as a grid, and the text of the others by their place."""
        data, names = self.file.data, [str(number) for number in range(width)]
        data = data if b"\n" in data or b"\r" in data else data + b"\n"
        uneven: dict[int, str] = {}
        # Blocks are split sooner if no line break can lie in a cell. A quoted header has none.
        has_quotes = data.find(self.quote.encode(), max(data.find(b"\n"), 0)) >= 0
        block_bytes = max(_BLOCK_BYTES, width * _BYTES_PER_COLUMN)

        def set_aside(row: pyarrow.csv.InvalidRow) -> str:
            uneven[row.number - 1] = row.text
            return "skip"

        def arguments(on_uneven: Any) -> tuple[Any, ...]:
            return (
                pa.BufferReader(data),
                pyarrow.csv.ReadOptions(
                    column_names=names, use_threads=not on_uneven, block_size=block_bytes
                ),
                pyarrow.csv.ParseOptions(
                    delimiter=self.separator,
                    quote_char=self.quote,
                    newlines_in_values=has_quotes,
                    ignore_empty_lines=False,
                    invalid_row_handler=on_uneven,
                ),
                pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
            )

        # All cores can share a file of even rows. Only a single one knows the numbers of the rows.
        with suppress(pa.ArrowInvalid):
            return pyarrow.csv.read_csv(*arguments(None)).to_pandas(), {}
        reader, batches = pyarrow.csv.open_csv(*arguments(set_aside)), []
        for batch in reader:
            batches.append(batch)
            progress("Reading the file", min(1, len(batches) * block_bytes / len(data)))
        grid: pd.DataFrame = pa.Table.from_batches(batches, reader.schema).to_pandas()
        grid.index = pd.Index(np.delete(np.arange(len(grid) + len(uneven)), list(uneven)))
        return grid, uneven

    def _record(self, text: str, row: int, start: int, width: int) -> list[str]:
        """A row with too many cells is a title if it stands above the table's start."""
        record = next(self._split([text]), [])
        if not any(cell.strip() for cell in record[width:]):
            return record[:width]
        if row < start:
            return [text]
        if TOTAL.fullmatch(record[-1]) and TOTAL.fullmatch(record[0] or record[-1]):
            return [record[-1], *record[1:width]]  # Its label has a cell of its own.
        return record

    def _too_long(self, row: int, cells: int, width: int) -> InputError:
        return InputError(
            f"Row {row + 1:,} has {cells:,} cells, but the table has {width:,} columns. "
            f"Put quotation marks around a cell that holds {self.separator!r}. "
            f"If each row is a list of items, {advice('baskets')}."
        )

    def _check_quotes(self, grid: pd.DataFrame) -> list[str]:
        """A stray quotation mark makes one cell of all the rows up to the next."""
        a_row = rf"\n(?:[^\n]*?{re.escape(self.separator)}){{{min(grid.shape[1] - 1, 20)}}}"
        swallowing = np.any([cells.str.contains(a_row) for _, cells in grid.items()], axis=0)
        if not swallowing.any():
            return []
        row = grid.index[swallowing][0] + 1
        if self.file.data.count(self.quote.encode()) % 2:
            raise InputError(f"A quotation mark in row {row:,} is never closed.")
        return [
            f"A cell in row {row:,} holds what looks like more rows. Check its quotation marks."
        ]


def _lines(data: bytes) -> io.TextIOWrapper:
    return io.TextIOWrapper(io.BytesIO(data), "utf-8")


def _sample(file: Upload) -> str:
    """The first lines that are no comments."""
    lines = (line for line in _lines(file.data) if line.strip()[:1] not in "#")
    return "".join(islice(lines, 30))[:20_000].replace("\0", "")


def _separator(file: Upload) -> str:
    """Excel's first line sep=; declares it, and so does the empty corner of a cross table."""
    sample = _sample(file)
    if declared := re.match(r'"?sep=(.)|([,;])', sample):
        return declared[1] or declared[2]
    possible = ",;\t|" if file.suffix in (".csv", ".tsv") else ",;\t| "
    present = [mark for mark in possible if mark in sample]
    present += [mark for mark in "^~\x01\x1f" if _splits_most_lines(mark, sample.splitlines())]
    if len(present) < 2:
        return "".join(present) or ","
    import clevercsv  # It takes longer to import than a small file takes to read.

    with reading_as(file, "CSV"):
        dialect = clevercsv.Sniffer().sniff(sample, delimiters=present)
    return str((dialect and dialect.delimiter) or ",")


def _splits_most_lines(mark: str, lines: list[str]) -> bool:
    """Unlike the ~ of 5~10 or ~5 in a column, which its header lacks."""
    split = [line for line in lines if mark in line.strip(mark)]
    if len(split) <= 0.7 * len(lines):
        return False
    return split[0] == lines[0] or (len(set(split)) > 1 and not re.search(r"\d", split[0]))


def _checked(separator: str) -> str:
    separator = "\t" if separator in ("tab", r"\t") else separator
    if len(separator.encode()) != 1 or separator in '"\r\n':
        raise InputError(f"The separator must be one plain character, not {separator!r}.")
    return separator


def _first_full(records: list[list[str]], skipped: int) -> tuple[int, int]:
    """The place and length of the first record that is as long as most, and is not a title."""
    lengths = Counter(len(record) for record in records[skipped:] if len(record) > 1)
    usual = max(lengths, key=lambda length: (lengths[length], length), default=1)
    for at, (record, following) in enumerate(pairwise([*records[skipped:], [""]]), skipped):
        if len(record) == usual or (len(record) > usual and following and record[0][:1] != "#"):
            return at, len(record)
    return skipped, 1
