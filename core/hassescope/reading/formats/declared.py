"""Parquet, SPSS and Stata: binary formats whose columns come with names and types."""

import io
from typing import Any

import pandas as pd
import pyarrow as pa

from hassescope.base import limits
from hassescope.base.formatting import listed
from hassescope.model.table import Column
from hassescope.reading.formats.files import Upload, check_shape, reading_as
from hassescope.reading.raw import RawTable
from hassescope.reading.types.cells import as_text

LABELLED = {".sav": "SPSS", ".zsav": "SPSS", ".dta": "Stata"}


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


def read_labelled(file: Upload) -> RawTable:
    """Codes that have value labels become categories, and declared missing values are missing."""
    import pyreadstat

    read: Any = pyreadstat.read_dta if file.suffix == ".dta" else pyreadstat.read_sav
    with reading_as(file, f"a file from {LABELLED[file.suffix]}"):
        _, about = read(io.BytesIO(file.data), metadataonly=True)
        check_shape(about.number_rows or 0, about.number_columns)
        frame, about = read(io.BytesIO(file.data))
    declared, partly = {}, []
    for name, labels in about.variable_value_labels.items():
        codes, measure = sorted(frame[name].dropna().unique()), about.variable_measure[name]
        if measure in ("nominal", "ordinal") or all(code in labels for code in codes):
            names = {code: labels.get(code) or as_text(code) for code in codes}
            kind = pd.CategoricalDtype([*dict.fromkeys(names.values())], measure == "ordinal")
            frame[name] = frame[name].map(names).astype(kind)
            declared[name] = Column(name, "ordered" if kind.ordered else "category")
        elif any(code in labels for code in codes):
            partly.append(name)
    notice = "Only some values have labels in {}, so the numbers were kept."
    notices = (notice.format(listed(partly)),) if partly else ()
    return RawTable(frame, file.name, notices, declared=declared)
