"""DuckDB, on a database file of its own or on a folder of CSV or Parquet files."""

import codecs
import glob
import os
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
import pyarrow as pa

from hassescope.base.errors import InputError, option
from hassescope.model.settings import Settings
from hassescope.reading.engines.engine import BATCH_ROWS, Batch, Engine, Field, type_in_arrow
from hassescope.reading.engines.folders import NO_PARTITION, ROW_LABELS, Folder
from hassescope.reading.engines.large_csv import LargeCsv

_FINITE = "CASE WHEN ISFINITE({0}) THEN CAST({0} AS TIMESTAMP) END"
_DOUBLE = "NULLIF(CAST({} AS DOUBLE), 'NaN')"
_ENCODINGS = {"utf-8": "utf-8", "utf-8-sig": "utf-8", "cp1252": "latin-1", "iso8859-1": "latin-1"}
"""DuckDB's names. It refuses the few characters in which cp1252 differs from Latin-1."""
_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}


class DuckDB(Engine):
    dialect = "duckdb"
    casts = {
        "integer": "{}",
        "float": _DOUBLE,
        "single": _DOUBLE,
        "decimal": "CAST({} AS DOUBLE)",
        "boolean": "CAST({} AS TINYINT)",
        "date": _FINITE,
        "moment": _FINITE,
        "zoned": "CASE WHEN ISFINITE({0}) THEN MAKE_TIMESTAMP(EPOCH_US({0})) END",
        "duration": "EPOCH({})",
        "text": 'CAST({} AS VARCHAR) COLLATE "binary"',
        "list": "CASE WHEN LEN({0}) = 0 THEN '[]' ELSE ARRAY_TO_STRING({0}, '|') END",
    }
    number_in_text = "NULLIF(TRY_CAST({} AS DOUBLE), 'NaN')"
    digest = "CAST('0x' || SUBSTR(MD5({}), 1, 8) AS BIGINT)"
    keeps_types = True
    patience = 60.0

    def __init__(self, file: Path | None) -> None:
        self._file = file

    def connect(self) -> None:
        import duckdb

        self._spill = TemporaryDirectory(prefix="hassescope-", ignore_cleanup_errors=True)
        config: dict[str, Any] = {
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "memory_limit": f"{max(1000, 200 * (os.cpu_count() or 1))}MB",
            "temp_directory": self._spill.name,
        }
        # A database that is opened by its name is shared with the process's other connections.
        self._connection = duckdb.connect(config=config)
        self._connection.execute("SET TimeZone = 'UTC'; SET enable_progress_bar = false")
        if self._file:
            self._connection.execute(f"ATTACH {_text(str(self._file))} AS source (READ_ONLY)")
            # So a query, which may come from a settings file, reads this database alone.
            self._connection.execute("USE source; SET enable_external_access = false")

    def tables(self) -> dict[str, str]:
        listing = (
            "SELECT table_schema, table_name, table_schema = 'main' FROM information_schema.tables "
            "WHERE table_catalog = 'source' ORDER BY ALL"
        )
        return self.in_schemas(self._connection.execute(listing).fetchall())

    def fields(self, select: str) -> list[Field]:
        empty = self._connection.sql(f"SELECT * FROM ({select}) LIMIT 0").to_arrow_table()
        return [Field(each.name, type_in_arrow(each.type)) for each in empty.schema]

    def batches(self, select: str) -> Iterator[Batch]:
        for batch in self._connection.sql(select).to_arrow_reader(BATCH_ROWS):
            yield pa.Table.from_batches([batch])

    def cancel(self) -> None:
        self._connection.interrupt()

    def close(self) -> None:
        self._connection.close()
        self._spill.cleanup()


class DuckDBOnFiles(DuckDB):
    """Its one table is all the files. Those of CSV come as text, to be typed like any other."""

    def __init__(self, folder: Folder, settings: Settings) -> None:
        super().__init__(None)
        self._folder, self._settings = folder, settings
        self.is_all_text = not folder.is_parquet

    def tables(self) -> dict[str, str]:
        folder = self._folder
        hive = f"hive_partitioning = {bool(folder.partitions)}, hive_types_autocast = false"
        if folder.is_parquet:
            self._declared = [*folder.schema]
            names = [each.name for each in self._declared]
            mixed = any(each != folder.schemas[0] for each in folder.schemas)
            files = f"read_parquet({_paths(folder.files)}, {hive}, union_by_name = {mixed})"
        else:
            self._declared, each_file = [], folder.csv_files(self._settings)
            names = each_file[0].names
            files = f"{self._read_csv(each_file, hive)} {self._without_totals(each_file)}"
        # By their places, since DuckDB takes names that differ in case for the same.
        own = {name: f"#{place}" for place, name in enumerate(names, 1) if name != ROW_LABELS}
        for name, values in folder.partitions.items():
            if name not in names:
                cast = "BIGINT" if values.dtype.kind == "i" else "VARCHAR"
                own[name] = f"CAST(NULLIF({self.quoted(name)}, '{NO_PARTITION}') AS {cast})"
        self._names = list(own)
        columns = ", ".join(f"{each} AS c{place}" for place, each in enumerate(own.values()))
        return {folder.name: f"(SELECT {columns} FROM {files})"}

    def _read_csv(self, files: Sequence[LargeCsv], hive: str = "hive_partitioning = false") -> str:
        # Text in ASCII tells nothing of the other files' encoding, nor text without quotes.
        own = next((each.encoding for each in files if each.encoding != "utf-8"), "utf-8")
        quote = _text(next((each.quote for each in files if each.quote != '"'), '"'))
        if not (encoding := _ENCODINGS.get(codecs.lookup(own).name)):
            raise InputError(
                f"{self._folder.name} seems to be written in {own}, and CSV this large "
                f"must be in UTF-8 or Latin-1. Convert it, or set {option('encoding')}."
            )
        first, pads = files[0], any(each.has_short_rows for each in files)
        columns = ", ".join(f"' {place}': 'VARCHAR'" for place in range(len(first.names)))
        # On several cores it cannot pad rows if any cell holds a line break.
        return (
            f"read_csv({_paths([each.path for each in files])}, {hive}, auto_detect = false, "
            f"header = false, skip = {first.lines}, columns = {{{columns}}}, "
            f"delim = {_text(first.separator)}, quote = {quote}, escape = {quote}, "
            f"encoding = {_text(encoding)}, null_padding = {pads}, parallel = {not pads})"
        )

    def _without_totals(self, files: Sequence[LargeCsv]) -> str:
        """The clauses against the rows that are no data, and against a repeated header."""
        for each in files:
            each.go_through(partial(self._parts, each))
        names, skipped = files[0].names, pd.concat([each.skipped for each in files])
        cells = [f"""COALESCE(" {place}", '')""" for place in range(len(names))]
        is_header = (f"{a} = {_text(b)}" for a, b in zip(cells[:3], names, strict=False))
        clauses = f"WHERE NOT ({' AND '.join(is_header)})"
        if len(skipped):
            self.skipped = skipped.set_axis(names, axis="columns")
            self._connection.register("skipped", pa.table(skipped.add_prefix("s")))
            is_same = " AND ".join(f"{cell} = s{place}" for place, cell in enumerate(cells))
            clauses = f"ANTI JOIN skipped ON {is_same} {clauses}"
        return clauses

    def _parts(self, file: LargeCsv) -> Iterator[pd.DataFrame]:
        start = 0
        for batch in self.batches(f"SELECT * FROM {self._read_csv([file])}"):
            rows = batch.to_pandas().fillna("").set_axis(range(batch.num_columns), axis="columns")
            yield rows.set_axis(range(start, start := start + len(rows)))

    def fields(self, select: str) -> list[Field]:
        """Parquet files from Arrow tell time zones and durations, which DuckDB does not read."""
        declared = {each.name: each.type for each in self._declared}
        fields = []
        for name, field in zip(self._names, super().fields(select), strict=True):
            kind = declared.get(name, pa.null())
            if field.type == "zoned" and getattr(kind, "tz", None) not in (None, "UTC"):
                field = Field(name, "moment", _on_the_clock_of(kind.tz))
            elif field.type == "integer" and pa.types.is_duration(kind):
                field = Field(name, "duration", f"{{}} / {_PER_SECOND[kind.unit]}")
            fields.append(field._replace(name=name))
        return fields

    def restored(self, rows: Batch) -> Batch:
        for each in self._declared:
            if pa.types.is_dictionary(each.type) and each.name in rows.column_names:
                cells = rows[each.name].to_pandas().astype("category")
                if each.type.ordered:
                    order = [*self._folder.order_of(each.name), *cells.cat.categories]
                    cells = cells.cat.set_categories([*dict.fromkeys(order)], ordered=True)
                place = rows.column_names.index(each.name)
                rows = rows.set_column(place, each.name, pa.array(cells))
        return rows


def _on_the_clock_of(zone: str) -> str:
    if zone[0] in "+-":
        return f"MAKE_TIMESTAMP(EPOCH_US({{}})) + CAST({_text(zone.lstrip('+'))} AS INTERVAL)"
    return f"TIMEZONE({_text(zone)}, {{}})"


def _paths(files: Sequence[Path]) -> str:
    return f"[{', '.join(_text(glob.escape(str(each))) for each in files)}]"


def _text(text: str) -> str:
    """Loading sqlglot for this would add a tenth of a second."""
    return "'" + text.replace("'", "''") + "'"
