"""Parquet, SPSS and Stata: binary formats whose columns come with names and types."""

import codecs
import io
import re
import struct
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from hassescope.base import limits
from hassescope.base.bits import Floats
from hassescope.base.formatting import listed
from hassescope.model.table import Column
from hassescope.reading.formats.files import Upload, check_shape, reading_as
from hassescope.reading.raw import RawTable
from hassescope.reading.types import roles
from hassescope.reading.types.cells import as_text, widened

LABELLED = {".sav": "SPSS", ".zsav": "SPSS", ".dta": "Stata"}
_SPSS_DATE = re.compile(r"[AEJS]?DATE|QYR|MOYR|WKYR|YMDHMS")
_STATA_DATE = re.compile(r"%-?(?:t([cCdwmqhy])|d)")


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


def read_labelled(file: Upload, encoding: str | None) -> RawTable:
    """Codes that have value labels become categories, and declared missing values are missing."""
    import pyreadstat

    read: Any = pyreadstat.read_dta if file.suffix == ".dta" else pyreadstat.read_sav
    with reading_as(file, f"a file from {LABELLED[file.suffix]}"):
        # Old files of Stata do not tell their encoding. iconv has other names than Python.
        known = encoding and codecs.lookup(encoding).name.replace("iso8859", "iso-8859").replace(
            "_", "-"
        )
        read = partial(read, encoding=known, disable_datetime_conversion=True)
        _, about = read(io.BytesIO(file.data), metadataonly=True)
        check_shape(about.number_rows or 0, about.number_columns)
        frame, about = read(io.BytesIO(file.data))
    declared, partly, notices = {}, [], []
    for name, form in about.original_variable_types.items():
        if about.readstat_variable_types[name] == "float":
            frame[name] = widened(frame[name].astype("float32"))
        if frame[name].dtype.kind != "f" and frame[name].dtype.kind != "i":
            continue
        counts = frame[name].to_numpy(np.float64)
        if (hours := _hours(counts, form or "")) is not None:
            frame[name], declared[name] = hours, Column(name, "number")
            notices.append(f"In {name!r}: Times were read as hours.")
        elif (dates := _dates(counts, form or "")) is not None:
            frame[name] = dates
    if file.suffix != ".dta" and (weight := _spss_weight(file.data, about.column_names)):
        declared[weight] = Column(weight, "number", roles.WEIGHTS)
    for name, labels in about.variable_value_labels.items():
        codes, measure = sorted(frame[name].dropna().unique()), about.variable_measure[name]
        if name in declared or frame[name].dtype.kind == "M":
            continue
        if measure in ("nominal", "ordinal") or all(code in labels for code in codes):
            names = {code: labels.get(code) or as_text(code) for code in codes}
            kind = pd.CategoricalDtype([*dict.fromkeys(names.values())], measure == "ordinal")
            frame[name] = frame[name].map(names).astype(kind)
            declared[name] = Column(name, "ordered" if kind.ordered else "category")
        elif any(code in labels for code in codes):
            partly.append(name)
    if partly:
        notices.append(
            f"Only some values have labels in {listed(partly)}, so the numbers were kept."
        )
    return RawTable(frame, file.name, tuple(notices), declared=declared)


def _hours(counts: Floats, form: str) -> Floats | None:
    """SPSS counts a duration in seconds, and Stata a time without a date in milliseconds."""
    if re.match(r"[DM]?TIME", form):
        return counts / 3600
    is_clock = re.match(r"%-?t[cC].*(HH|Hh|hH|hh)", form) and not re.search("[DYy]|dd", form)
    return counts / 3.6e6 if is_clock and not (np.abs(counts) >= 8.64e7).any() else None


def _dates(counts: Floats, form: str) -> NDArray[np.datetime64] | None:
    """Each format says from when, and in what, its numbers count."""
    counts = np.where(np.abs(counts) < 1e15, counts, np.nan)
    if _SPSS_DATE.match(form):
        return np.asarray(np.datetime64("1582-10-14", "us") + _span(counts * 1000, "ms"))
    if not (found := _STATA_DATE.match(form)):
        return None
    unit, start = found[1] or "d", np.datetime64("1960-01-01", "us")
    if unit in "cCd":
        return np.asarray(start + _span(counts * (8.64e7 if unit == "d" else 1), "ms"))
    # Stata's year has 52 weeks, of which the first starts on 1 January.
    months = {"w": counts // 52 * 12, "m": counts, "q": counts * 3, "h": counts * 6}
    first = np.datetime64("1960-01") + _span(months.get(unit, (counts - 1960) * 12), "M")
    return np.asarray(first.astype(start.dtype) + _span(counts % 52 * 7 * (unit == "w"), "D"))


def _span(counts: Floats, unit: str) -> NDArray[np.timedelta64]:
    return counts.round().astype(f"timedelta64[{unit}]")


def _spss_weight(data: bytes, names: list[str]) -> str | None:
    """The variable of WEIGHT BY, which pyreadstat does not tell.

    The header gives its place among the records of variables. A long string takes several, and
    one of over 255 bytes counts as several variables.
    """
    order = "<" if data[64] in (2, 3) else ">"
    (place,) = struct.unpack_from(f"{order}i", data, 76)
    at, short_names = 176, []
    for _ in range(place):
        record, width, has_label, missing = struct.unpack_from(f"{order}4i", data, at)
        if record != 2:
            return None
        short_names += [data[at + 24 : at + 32].rstrip()] if width >= 0 else []
        label = (
            4 + -(-struct.unpack_from(f"{order}i", data, at + 32)[0] // 4) * 4 if has_label else 0
        )
        at += 32 + label + 8 * abs(missing)
    if not short_names:
        return None
    long_strings = re.findall(rb"([^\0\t=]{1,8})=(\d{3,5})\0", data[at : at + (1 << 22)])
    extra = sum((int(width) - 1) // 252 for name, width in long_strings if name in short_names)
    return next(iter(names[len(short_names) - 1 - extra :]), None)
