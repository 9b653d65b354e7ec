"""Parquet and ARFF: formats whose columns come with names and types."""

import re

import pandas as pd
import pyarrow as pa

from hassescope.base import limits
from hassescope.reading.files import Upload, check_shape, reading_as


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


def read_arff(file: Upload) -> pd.DataFrame:
    """Nominal attributes become categoricals, so that numeric codes stay categories."""
    import arff

    # The library knows no date attributes, and would cut the fraction off an "integer".
    text = b"\n".join(file.data.splitlines()).decode()
    attribute = r"""(?im)^( *@attribute\s+('.*?'|".*?"|[^\s'"]+)\s+)"""
    text = re.sub(rf"{attribute}date\b.*", r"\1string", text)
    text = re.sub(rf"{attribute}integer\b.*", r"\1numeric", text)
    with reading_as(file, "ARFF"):
        content = arff.loads(text, return_type=arff.DENSE_GEN)
        attributes = content["attributes"]
        lines = text.count("\n") - len(attributes)
        limits.check(lines * len(attributes), limits.SHEET_CELLS, "cells in an ARFF file")
        frame = pd.DataFrame(content["data"], columns=[name for name, _ in attributes])
    return frame.astype({name: "category" for name, kind in attributes if isinstance(kind, list)})
