"""Weka's ARFF, and KEEL's variant of it: a header declares each column's type."""

import re
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from hassescope.base import limits
from hassescope.base.formatting import clipped
from hassescope.model.table import Column
from hassescope.reading.formats.files import Upload, check_shape, count_lines, reading_as
from hassescope.reading.raw import RawTable, declaring
from hassescope.reading.types import roles

_QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
_BETWEEN_SPACES = re.compile(rf"{_QUOTED}|[^,\s]+")
_BETWEEN_COMMAS = re.compile(rf"{_QUOTED}|[^,\s](?:[^,]*[^,\s])?")
_SPARSE = re.compile(rf"(\d+)\s+({_QUOTED}|[^,\s}}]+)")
_ATTRIBUTE = re.compile(rf"(?i)@attribute\s+({_QUOTED}|[^\s{{]+)\s*(\{{|[a-z]+)(.*)")
_COMMENT = re.compile(rf"({_QUOTED})|%.*")
_SPACED_COMMENT = re.compile(rf"({_QUOTED})|(?:^|\s)%.*")
_DECLARES_PERCENT = re.compile(rb"(?im)^\s*@attribute\s+([^\s'\"]+%|[^%\n]*\{[^}\n]*\S%)")
"""Some files have an unquoted % in a name or a value. In them only a space starts a comment."""
_WEIGHT = re.compile(r"(.*?)[,\s]*\{\s*([^\s{}]+)\s*\}")
_ZONE = r" ?(?:Z|(?:GMT|UTC)?[-+]\d\d(?::?\d\d)?|UTC|[A-Z]{2,3}T)$"
_MISSING = ("?", "", "<null>")
_JAVA_DATES = {
    **{"yyyy": "%Y", "yy": "%y", "y": "%Y", "MMMM": "%B", "MMM": "%b", "MM": "%m", "M": "%m"},
    **{"dd": "%d", "d": "%d", "HH": "%H", "H": "%H", "hh": "%I", "h": "%I", "mm": "%M", "m": "%M"},
    **{"ss": "%S", "s": "%S", "SSS": "%f", "a": "%p", "EEE": "%a", "EEEE": "%A", "DDD": "%j"},
    **{"YYYY": "%Y", "ww": "%V", "w": "%V", "D": "%j", "E": "%a", "u": "%u", "S": "%f", "SS": "%f"},
}


class _Attribute(NamedTuple):
    name: str
    type: str
    """nominal, numeric, string or date."""
    details: list[str]
    """A nominal attribute's values, or a date's format, as they are written."""


def is_arff(file: Upload) -> bool:
    return file.suffix == ".arff" or bool(re.match(rb"(?i)(\s*+%.*+)*+\s*@relation\s", file.data))


def read_arff(file: Upload) -> RawTable:
    rows_start = match.end() if (match := re.search(rb"(?im)^\s*@data", file.data)) else 0
    limits.check(count_lines(file.data[rows_start:]) - 1, limits.ROWS, "rows")
    comment = _SPACED_COMMENT if _DECLARES_PERCENT.search(file.data, 0, rows_start) else _COMMENT
    lines = [
        (number, line)
        for number, raw in enumerate(file.data.splitlines(), 1)
        if (line := (comment.sub(r"\1", raw.decode()) if b"%" in raw else raw.decode()).strip())
    ]
    with reading_as(file, "ARFF"):
        start = next((at for at, (_, line) in enumerate(lines) if line.lower() == "@data"), None)
        if start is None:
            raise ValueError("it has no line @data")
        header, body = lines[:start], lines[start + 1 :]
        attributes = [_attribute(*each) for each in header if each[1].lower().startswith("@attr")]
        check_shape(len(body), len(attributes))
        limits.check(len(body) * len(attributes), limits.SHEET_CELLS, "cells in an ARFF file")
        zeros = [_zero(each) for each in attributes]
        rows = np.array([_row(*each, zeros) for each in body], object).reshape(-1, len(zeros) + 1)
        weighted = (rows[:, -1] != "1").any()
        attributes += [_Attribute("weight", "numeric", [])] if weighted else []
        numbers = [number for number, _ in body]
        values = [_column(each, rows[:, at], numbers) for at, each in enumerate(attributes)]
    inputs, outputs = (_named_in(header, keyword) for keyword in ("@input", "@output"))
    columns = [
        Column(
            name,
            "number" if kind == "numeric" else "date" if kind == "date" else "category",
            roles.DECLARED if inputs and outputs and name not in inputs + outputs else None,
        )
        for name, kind, _ in attributes
    ]
    if weighted:
        columns[-1] = Column("weight", "number", roles.WEIGHTS)
    return declaring(pd.DataFrame(dict(enumerate(values))), file.name, columns, outputs)


def _attribute(number: int, line: str) -> _Attribute:
    if parts := _ATTRIBUTE.fullmatch(line):
        name, kind = _unquoted(parts[1]), parts[2].lower()
        if kind == "{":
            values = parts[3].rpartition("}")[0]
            between = _BETWEEN_COMMAS if "," in values else _BETWEEN_SPACES
            return _Attribute(name, "nominal", between.findall(values))
        if kind in ("numeric", "real", "integer"):
            return _Attribute(name, "numeric", [])
        if kind in ("string", "date"):
            return _Attribute(name, kind, _BETWEEN_COMMAS.findall(parts[3]))
    raise ValueError(f"line {number:,} declares no number, date, string or list of values")


def _named_in(header: list[tuple[int, str]], keyword: str) -> list[str]:
    lists = (line for _, line in header if line.lower().startswith(keyword))
    return [_unquoted(name) for line in lists for name in _BETWEEN_SPACES.findall(line)[1:]]


def _zero(attribute: _Attribute) -> str:
    """What a sparse row means where it says nothing."""
    if attribute.type == "nominal" and attribute.details:
        return attribute.details[0]
    return "0" if attribute.type == "numeric" else "?"


def _row(number: int, line: str, zeros: list[str]) -> list[str]:
    """The values as they are written, and last the row's weight."""
    weighted = _WEIGHT.fullmatch(line) if line.endswith("}") else None
    line, weight = weighted.groups() if weighted else (line, "1")
    if line.startswith("{") and line.endswith("}"):
        given = [(int(place), value) for place, value in _SPARSE.findall(line)]
        if all(place < len(zeros) for place, _ in given):
            row = [*zeros, weight]
            for place, value in given:
                row[place] = value
            return row
    elif "'" not in line and '"' not in line and line.count(",") == len(zeros) - 1:
        return [*line.split(","), weight]
    else:
        for between in (_BETWEEN_SPACES, _BETWEEN_COMMAS):
            if len(row := between.findall(line)) == len(zeros):
                return [*row, weight]
    raise ValueError(f"line {number:,} does not hold {len(zeros):,} values")


def _column(attribute: _Attribute, cells: Any, numbers: list[int]) -> Any:
    codes, written = pd.factorize(cells)
    texts = [None if (text := each.strip()) in _MISSING else _unquoted(text) for each in written]
    values: Any = pd.Series(texts, dtype="str")
    if attribute.type == "numeric":
        values = pd.to_numeric(values, errors="coerce").astype(np.float64)
    elif attribute.type == "nominal":
        values = values.where(values.isin([*map(_unquoted, attribute.details)]))
    elif attribute.type == "date":
        return _dates(values, attribute.details).array[codes]
    for at in np.flatnonzero(values.isna()):
        if (text := texts[at]) is not None and text.lower() != "nan":
            raise ValueError(
                f"line {numbers[(codes == at).argmax()]:,} has {clipped(text)!r}, "
                f"which {attribute.name!r} does not allow"
            )
    return (values if attribute.type == "numeric" else values.astype("category")).array[codes]


def _dates(texts: "pd.Series[str]", declared: list[str]) -> "pd.Series[Any]":
    """In the declared format. Dates that keep to none stay text, and are read like any others."""
    java = _unquoted(declared[0]) if declared else ""
    clock = java.rstrip("zZX ")  # As everywhere, a time zone is dropped.
    form = re.sub(
        r"'(.*?)'|([A-Za-z])\2*", lambda part: part[1] or _JAVA_DATES.get(part[0], "?"), clock
    )
    local = texts if clock == java else texts.str.replace(_ZONE, "", regex=True)
    if "%V" in form:  # A week starts on its Monday.
        form = form.replace("%Y", "%G")
        form, local = (form, local) if re.search("%[aAu]", form) else (f"{form} %u", local + " 1")
    dates = pd.to_datetime(local, format=form or "?", errors="coerce")
    if "%y" in form:  # To Java they lie up to 80 years back, and up to 20 ahead.
        ahead, century = pd.Timestamp.now() + pd.DateOffset(years=20), pd.DateOffset(years=100)
        dates = dates.where(dates < ahead, dates - century)
    return dates if dates.count() == texts.count() else texts


def _unquoted(text: str) -> str:
    if len(text) < 2 or text[0] not in "'\"" or text[0] != text[-1]:
        return text
    escapes = {"n": "\n", "r": "\r", "t": "\t"}
    return re.sub(r"\\(.)", lambda escape: escapes.get(escape[1], escape[1]), text[1:-1])
