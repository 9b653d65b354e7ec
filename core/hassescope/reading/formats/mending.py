"""Text that is nearly CSV, rewritten so that a strict parser reads it."""

import csv
import io
import re
from collections import Counter
from functools import partial
from typing import Any

import numpy as np

from hassescope.reading.formats.files import Upload

_HEAD_BYTES = 1 << 20


def unboxed(file: Upload) -> Upload:
    """Consoles draw a box around a table. Its bars are those of any other ruled list."""
    if not file.data.startswith(tuple(corner.encode() for corner in "┌╭┏╔")):
        return file
    return Upload(file.name, re.sub("[│┃║┆]", "|", file.data.decode()).encode())


def quotation_mark(data: bytes, separator: str) -> str:
    """' or ~ if it closes each cell that it opens, and " opens none. '90s and ~5 are not quoted."""
    head = data[: data.rfind(b"\n", 0, _HEAD_BYTES) + 1 or None]
    start, end = (
        each.format(re.escape(separator)) for each in ("(?:^|{}) *", r"(?= *(?:{}|\r|$))")
    )
    for q in (each for each in "'~" if each.encode() in head and each != separator):
        cell = rf"(?m){start}{q}(?:{q}{q}|\\.|[^{q}]|\b{q}\b)*+{q}{end}"
        rest, count = re.subn(cell, "", head.decode())
        if count and not re.search(f'(?m){start}["{q}]', rest):
            return q
    return '"'


def with_standard_quotes(data: bytes, separator: str, quote: str) -> bytes:
    """MySQL writes \\" for a quotation mark, and some exports ="a, b" for a cell.

    A path may end in a backslash too, so the text is changed only if its rows then split evenly.
    """

    def misfits(text: bytes) -> float:
        lines = io.StringIO(text.decode(errors="replace"), newline="")
        try:
            lengths = Counter(
                map(len, csv.reader(lines, delimiter=separator, quotechar=quote, strict=True))
            )
        except csv.Error:
            return np.inf
        return lengths.total() - max(lengths.values())

    cell_start = rb"(?<![^%s\r\n])" % re.escape(separator.encode())
    own = quote.encode()
    rewritings: dict[bytes, Any] = {
        b"\\" + own: partial(re.sub, rb"\\([%s\\])" % own, lambda it: it[1].replace(own, 2 * own)),
        b'="': partial(re.sub, cell_start + b'="', b'"'),
    }
    if quote == "'":  # As in 'O'Brien'.
        rewritings[own] = partial(re.sub, rb"\b'\b", b"''")
    for sign, standard in rewritings.items():
        if sign[:1] in data and (first := data.find(sign)) >= 0:
            start, end = (
                data.rfind(b"\n", 0, max(first - 20_000, 0)),
                data.find(b"\n", first + 20_000),
            )
            part = data[start + 1 : end if end > 0 else None]
            data = standard(data) if misfits(standard(part)) < misfits(part) else data
    return data


def without_padding(data: bytes, separator: str, quote: str) -> bytes:
    """Spaces that align columns, or hide an opening quote from the parser. Quoted ones stay."""
    mark = re.escape(separator)
    if separator == " ":
        padding = r"^ +| +(?= |\r|$)"
    elif data.find(f"{separator} {quote}".encode(), 0, _HEAD_BYTES) >= 0:
        padding = f"(?<={mark}) +(?={quote})"
    else:
        return data
    quoted = rf"(?<![^{mark} \r\n]){quote}(?:[^{quote}]|{quote * 2})*+{quote}"
    return re.sub(f"(?m)({quoted})|{padding}".encode(), rb"\1", data)
