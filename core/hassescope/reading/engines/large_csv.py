"""How a CSV file too large to load is written, and which of its rows are no data.

The ordinary reader is shown the file's ends. If they hint at totals, it is also shown the rest,
condensed. So the same rows count, whichever way a file is read.
"""

import gzip
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import takewhile
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pandas as pd

from hassescope.base.errors import InputError
from hassescope.base.progress import silent
from hassescope.model.settings import Settings
from hassescope.reading.formats.delimited import Delimited
from hassescope.reading.formats.files import Upload, as_utf8, reading_as
from hassescope.reading.layout.body import find_table, without_extra_rows
from hassescope.reading.layout.footers import amounts
from hassescope.reading.layout.groups import EDGE_ROWS, RARE, hints_at_groups, signs_of_totals

_HEAD_LINES, _LINE_BYTES = 2_100, 1 << 20
_TAIL_BYTES = 1 << 16


@dataclass
class LargeCsv:
    path: Path
    names: list[str]
    lines: int
    """Those above its first row of data."""
    separator: str
    quote: str
    encoding: str
    has_short_rows: bool
    skipped: pd.DataFrame
    """The rows that are no data, as far as they are known. Its columns go by their places."""
    usual: pd.DataFrame | None
    """The rows of data at its ends, while the rest is still to be gone through."""

    def go_through(self, parts: Callable[[], Iterable[pd.DataFrame]]) -> None:
        """`parts` gives its rows in their order, numbered on from one part to the next."""
        if self.usual is not None:
            short, written = _condensed(parts(), self.usual)
            found = written.drop(index=without_extra_rows(short, self.names)[0].index)
            self.skipped, self.usual = pd.concat([self.skipped, found]).drop_duplicates(), None


def large_csv(path: Path, label: str, settings: Settings) -> LargeCsv:
    """A search connects several times, so what was learnt is kept until the file changes."""
    own = settings.encoding, settings.separator, settings.header_row
    return _of_ends(path, label, (path.stat().st_mtime_ns, path.stat().st_size), *own)


@lru_cache(maxsize=1024)
def _of_ends(
    path: Path,
    label: str,
    _stamp: object,
    encoding: str | None,
    separator: str | None,
    header_row: int | None,
) -> LargeCsv:
    file, encoding, _ = as_utf8(Upload(label.removesuffix(".gz"), _ends(path, label)), encoding)
    text = Delimited.of(file, Settings(separator=separator))
    grid, lengths, _ = text.grid(header_row, silent)
    layout = find_table(grid, header_row)
    names = [name or f"column_{n}" for n, name in enumerate(layout.body.columns, 1)]
    if len(set(names)) < len(names):
        raise InputError(f"{file.name} has two columns of one name. Rename one of them.")
    lines = 0 if layout.header is None else layout.header + 1
    body, skipped = (
        each.set_axis(range(len(names)), axis="columns")
        for each in (layout.body, layout.skipped if len(layout.skipped) else layout.body[:0])
    )
    return LargeCsv(
        path,
        names,
        lines,
        text.separator,
        text.quote,
        encoding,
        has_short_rows=any(row >= lines and cells for row, cells in lengths.items()),
        skipped=skipped,
        usual=body if len(body) and (len(skipped) or hints_at_groups(body)) else None,
    )


def _condensed(
    parts: Iterable[pd.DataFrame], usual: pd.DataFrame
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A table too long to load, as a short one with the same totals and the same rows around them.

    Rows with a gap or a label that is rare among the `usual` ones stay. Of the rows between them
    the first few stay, and the last of those takes on the amounts of the rest. The second frame has
    the rows that stay as they are written.
    """
    rare = signs_of_totals(usual).mean(axis=0) < RARE
    summed = [at for at, cells in usual.items() if np.isfinite(amounts(cells)).mean() > 0.5]
    short, written = [], []
    for part in parts:
        is_odd = signs_of_totals(part)[:, rare].any(axis=1)
        stays = np.convolve(is_odd, np.ones(4))[: len(part)] > 0
        stays[:EDGE_ROWS] = stays[-EDGE_ROWS:] = True
        places = np.flatnonzero(stays)
        written.append(rows := part.iloc[places])
        short.append(rows := rows.copy())
        for at in summed:
            numbers = amounts(part[at])
            sums = np.add.reduceat(np.nan_to_num(numbers, posinf=0, neginf=0), places)
            is_amount = np.isfinite(numbers[places]) | (sums != 0)
            rows.loc[is_amount, at] = [f"{each:.6f}" for each in sums[is_amount].tolist()]
    return pd.concat(short), pd.concat(written)


def _ends(path: Path, label: str) -> bytes:
    is_packed = path.suffix.lower() == ".gz"
    opener: Any = gzip.open if is_packed else open
    with reading_as(Upload(label, b""), "CSV"), opener(path, "rb") as stream:
        head = b"".join(stream.readline(_LINE_BYTES) for _ in range(_HEAD_LINES))
        # A cell in quotes may go on in the next line.
        for _ in range(100):
            head += stream.readline(_LINE_BYTES) if head.count(b'"') % 2 else b""
        if not is_packed:
            stream.seek(max(stream.tell(), path.stat().st_size - 2 * _TAIL_BYTES))
        return head + _tail(stream)


def _tail(stream: BinaryIO) -> bytes:
    """The last whole lines, after any that may be part of a cell in quotes."""
    last, is_cut = b"", False
    while block := stream.read(16 * _TAIL_BYTES):
        last += block
        last, is_cut = last[-_TAIL_BYTES:], is_cut or len(last) > _TAIL_BYTES
    lines = last.splitlines(keepends=True)[is_cut:]
    whole = takewhile(lambda line: not line.count(b'"') % 2, reversed(lines))
    return b"".join(reversed([*whole]))
