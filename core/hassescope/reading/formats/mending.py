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


def with_standard_quotes(data: bytes, separator: str) -> bytes:
    """MySQL writes \\" for a quotation mark, and some exports ="a, b" for a cell.

    A path may end in a backslash too, so the text is changed only if its rows then split evenly.
    """

    def misfits(text: bytes) -> float:
        lines = io.StringIO(text.decode(errors="replace"), newline="")
        try:
            lengths = Counter(map(len, csv.reader(lines, delimiter=separator, strict=True)))
        except csv.Error:
            return np.inf
        return lengths.total() - max(lengths.values())

    cell_start = rb"(?<![^%s\r\n])" % re.escape(separator.encode())
    rewritings: dict[bytes, Any] = {
        b'\\"': partial(re.sub, rb'\\(["\\])', lambda found: found[1].replace(b'"', b'""')),
        b'="': partial(re.sub, cell_start + b'="', b'"'),
    }
    for sign, standard in rewritings.items():
        if sign[:1] in data and (first := data.find(sign)) >= 0:
            start, end = (
                data.rfind(b"\n", 0, max(first - 20_000, 0)),
                data.find(b"\n", first + 20_000),
            )
            part = data[start + 1 : end if end > 0 else None]
            data = standard(data) if misfits(standard(part)) < misfits(part) else data
    return data


def without_padding(data: bytes, separator: str) -> bytes:
    """Spaces that align columns, or hide an opening quote from the parser. Quoted ones stay."""
    mark = re.escape(separator.encode())
    if separator == " ":
        padding = rb"^ +| +(?= |\r|$)"
    elif separator.encode() + b' "' in data[:_HEAD_BYTES]:
        padding = rb'(?<=%s) +(?=")' % mark
    else:
        return data
    return re.sub(rb'(?m)((?<![^%s \r\n])"(?:[^"]|"")*+")|%s' % (mark, padding), rb"\1", data)
