"""A file's bytes: fetched, unpacked within bounds, and decoded."""

import bz2
import codecs
import encodings as python_encodings
import gzip
import io
import lzma
import os
import pkgutil
import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache
from os import PathLike
from pathlib import Path
from typing import IO, Any

import chardet
import numpy as np

from hassescope.base import limits
from hassescope.base.errors import InputError, LimitError, suggestion
from hassescope.base.formatting import listed
from hassescope.base.passwords import without_passwords
from hassescope.base.progress import StoppedError

_UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
CODE_PAGES = {
    "cp1252": "Western",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp932": "Japanese",
    "cp949": "Korean",
    "gb18030": "Simplified Chinese",
    "big5hkscs": "Traditional Chinese",
    "cp874": "Thai",
}
"""What spreadsheets write besides Unicode. Each rarer one would be taken for these now and then."""
_NOT_FOR_FILES = {"charmap", "idna", "punycode", "raw-unicode-escape", "unicode-escape"}
_ABOUT_A_TABLE = re.compile(
    r"(?i)(^|/)(\.|__MACOSX)|(^|[\W_])(meta_?data|read_?me|licen[cs]e|codebook|(data_?)?dictionary)"
    r"|\.(pdf|docx?|md|names|png|jpg)$"
)
_BLOCK = 1 << 24


@dataclass(frozen=True)
class Upload:
    """A file in memory. Its name tells its format."""

    name: str
    data: bytes = field(repr=False)

    @property
    def suffix(self) -> str:
        return Path(self.name).suffix.lower()


def open_file(source: str | PathLike[str] | Upload) -> Upload:
    """The file, unpacked if it is compressed."""
    file = source if isinstance(source, Upload) else _fetch(Path(source))
    limits.check(len(file.data), limits.FILE_BYTES, "bytes in a file")
    if file.suffix in _UNPACKERS:
        with reading_as(file, f"a {file.suffix} archive"):
            file = _unpack(file)
    if not file.data or file.data.isspace():
        raise InputError(f"{file.name} is empty.")
    return file


def as_utf8(file: Upload, encoding: str | None) -> tuple[Upload, str, list[str]]:
    """The file in UTF-8, its own encoding, and a notice if its encoding could only be guessed."""
    if not encoding and file.data.isascii() and b"\0" not in file.data:
        return file, "utf-8", []  # Nothing to decode, which spares a large file two passes.
    found = (
        encoding
        or chardet.detect(
            file.data,
            max_bytes=len(file.data),
            include_encodings=[*_UNICODE, *CODE_PAGES],
            compat_names=False,
        )["encoding"]
    )
    if found is None:
        raise InputError(f"{file.name} is not text, a workbook, or a Parquet, SPSS or Stata file.")
    try:
        file = Upload(file.name, file.data.decode(found).removeprefix("\ufeff").encode())
    except LookupError:
        raise InputError(
            f"There is no encoding {found!r}. {suggestion(found, encodings())}"
        ) from None
    except UnicodeError as error:
        line = file.data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError(
            f"{file.name} is not written in {found}: line {line:,} holds a character that this "
            "encoding lacks. Choose another encoding, or leave it to be found."
        ) from None
    if encoding or found not in CODE_PAGES or file.data.isascii():
        return file, found, []
    notice = (
        f"The text was read as {CODE_PAGES[found]} ({found}). If that is wrong, set the encoding."
    )
    return file, found, [notice]


@cache
def encodings() -> list[str]:
    """Python's names of all those that text files are written in."""
    names = set()
    for module in pkgutil.iter_modules(python_encodings.__path__):
        with suppress(LookupError, UnicodeError):
            "a".encode(module.name)
            names.add(codecs.lookup(module.name).name)
    return sorted(names - _NOT_FOR_FILES)


def readable(name: str) -> str:
    """A file's name that can be written down, even if its bytes are not UTF-8."""
    return os.fsencode(name).decode(errors="replace")


def is_code_page(encoding: str | None) -> bool:
    """Whether a file cannot prove to be in this encoding, as it can with those of Unicode."""
    return encoding is not None and not codecs.lookup(encoding).name.startswith("utf")


def check_shape(rows: int, columns: int) -> None:
    limits.check(rows, limits.ROWS, "rows")
    limits.check(columns, limits.COLUMNS, "columns")
    limits.check(rows * columns, limits.CELLS, "cells")


def count_lines(data: bytes) -> int:
    """Block by block, numpy counts five times as fast as `bytes.count`."""
    codes, step = np.frombuffer(data, np.uint8), 1 << 18
    feeds = sum(np.count_nonzero(codes[at : at + step] == 10) for at in range(0, len(data), step))
    return int(feeds) or data.count(b"\r")


def blocks(stream: IO[bytes]) -> Iterator[bytes]:
    """What a stream unpacks to, up to the limit. The sizes that archives declare can be wrong."""
    size = 0
    while block := stream.read(_BLOCK):
        size += len(block)
        limits.check(size, limits.UNPACKED_BYTES, "unpacked bytes")
        yield block


@contextmanager
def reading_as(file: Upload, form: str) -> Iterator[None]:
    """Turn a library's failure on a damaged file, of whatever class, into one message."""
    try:
        yield
    except (InputError, StoppedError):
        raise
    except Exception as error:
        cause = str(error).strip().partition("\n")[0][:200].rstrip(".") or type(error).__name__
        raise InputError(f"{file.name} cannot be read as {form}: {cause}.") from None


def parse_xml(data: bytes, encoding: str | None = None) -> Any:
    """The root element. `encoding` overrules the one that the text declares."""
    from lxml import etree

    parser = etree.XMLParser(
        encoding=encoding, resolve_entities=False, remove_comments=True, remove_pis=True
    )
    root = etree.fromstring(data.lstrip(), parser)
    if (declared := root.getroottree().docinfo.internalDTD) is not None and declared.entities():
        raise ValueError("Entities of its own are not allowed")
    return root


def _fetch(path: Path) -> Upload:
    try:
        path = path.expanduser()
        limits.check(path.stat().st_size, limits.FILE_BYTES, "bytes in a file")
        with path.open("rb") as stream:  # A pipe has no size, and may have no end.
            data = stream.read() if path.is_file() else b"".join(blocks(stream))
        return Upload(readable(path.name), data)
    except OSError as error:
        raise InputError(f"Cannot open {without_passwords(str(path))}: {error.strerror}.") from None


def _unpack(file: Upload) -> Upload:
    with _UNPACKERS[file.suffix](io.BytesIO(file.data)) as stream:
        # A first pass keeps nothing, so that refusing an oversized file takes no memory.
        size = lines = 0
        for block in blocks(stream):
            size, lines = size + len(block), lines + count_lines(block)
            if lines > limits.ROWS + 1:
                raise LimitError(f"{file.name} has more rows than the limit of {limits.ROWS:,}.")
        stream.seek(0)
        name = Path(stream.name).name if file.suffix == ".zip" else Path(file.name).stem
        return Upload(name, stream.read(size))


def _only_member(packed: io.BytesIO) -> Any:
    archive = zipfile.ZipFile(packed)
    names = [name for name in archive.namelist() if not name.endswith("/")]
    names = [name for name in names if not _ABOUT_A_TABLE.search(name)] or names
    if len(names) != 1:
        held = f"{len(names):,} files: {listed(names, 8)}" if names else "no file"
        raise InputError(f"The archive holds {held}. Unpack it, and open one.")
    return archive.open(names[0])


_UNPACKERS: dict[str, Callable[[io.BytesIO], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zip": _only_member,
}
