"""Files that together are one table: a folder, with any partitions, or those of a pattern."""

import glob
import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from operator import attrgetter
from pathlib import Path
from typing import Any, Self
from urllib.parse import unquote

import numpy as np
import pandas as pd
import pyarrow as pa

from hassescope.base.errors import InputError
from hassescope.base.formatting import listed
from hassescope.model.settings import Settings
from hassescope.reading.engines.large_csv import LargeCsv, large_csv
from hassescope.reading.formats.files import Upload, readable, reading_as
from hassescope.reading.raw import RawTable

NO_PARTITION = "__HIVE_DEFAULT_PARTITION__"

ROW_LABELS = "__index_level_0__"
"""What pandas calls an index without a name."""

_PARQUET = (".parquet", ".pq")
_CSV = (".csv", ".tsv", ".csv.gz", ".tsv.gz")
_PACKING = 5
"""About how many times larger a packed CSV file becomes."""


def is_scannable(file: Path) -> bool:
    return file.name.lower().endswith(_PARQUET + _CSV) and file.is_file()


@dataclass(frozen=True, eq=False)
class Folder:
    name: str
    root: Path
    files: tuple[Path, ...]

    @classmethod
    def of(cls, path: Path) -> Self:
        """Spark and others leave files that begin with _ or a dot beside the data."""
        name, path = readable(path.name or path.resolve().name), path.absolute()
        root, pattern = (path, "**/*") if path.is_dir() else (path.parent, glob.escape(path.name))
        if not path.exists():
            root = next(each for each in path.parents if each.is_dir())
            pattern = str(path.relative_to(root))
        found = sorted(map(Path, glob.glob(pattern, root_dir=root, recursive=True)))  # noqa: PTH207
        files = tuple(
            root / each
            for each in found
            if is_scannable(root / each)
            and (root / each).stat().st_size
            and (root / each == path or not any(_is_aside(part) for part in each.parts))
        )
        if not files:
            raise InputError(f"There is no CSV or Parquet file in {readable(str(path))}.")
        kinds = {each.name.lower().endswith(_PARQUET) for each in files}
        if len(kinds) > 1:
            raise InputError(
                f"{name} has both CSV and Parquet files. Choose one kind with a pattern, such as "
                f"{readable(str(root / '**' / '*.parquet'))!r}."
            )
        return cls(name, root, files)

    @property
    def is_parquet(self) -> bool:
        return self.files[0].name.lower().endswith(_PARQUET)

    def fits(self, most_rows: Callable[[int], int], most_bytes: int) -> bool:
        """Whether it may be loaded whole. `most_rows` is for a number of columns."""
        if self.is_parquet:
            return self.rows <= most_rows(len(self.schema))
        sizes = (
            each.stat().st_size * (_PACKING if each.suffix == ".gz" else 1) for each in self.files
        )
        return sum(sizes) <= most_bytes

    def joined(self, parts: Sequence[RawTable]) -> RawTable:
        """The table of which each file gave a part."""
        self.check_alike([each.frame.columns for each in parts])
        frame = pd.concat([each.frame for each in parts], ignore_index=True)
        files = np.repeat(np.arange(len(parts)), [len(each.frame) for each in parts])
        for name, cells in self.partitions.items():
            if name not in frame:
                frame[name] = pa.array(cells.iloc[files]).to_pandas()
        skipped = [each.skipped for each in parts if len(each.skipped)]
        notices = defaultdict(list)
        for file, part in zip(self.files, parts, strict=True):
            for notice in part.notices:
                notices[notice].append(self.label(file))
        return replace(
            parts[0],
            frame=frame,
            name=self.name,
            notices=tuple(f"In {listed(files)}: {notice}" for notice, files in notices.items()),
            skipped=pd.concat(skipped).reindex(columns=frame.columns)
            if skipped
            else pd.DataFrame(),
            is_typed=self.is_parquet,
        )

    def label(self, file: Path) -> str:
        return readable(os.path.relpath(file, self.root))

    @cached_property
    def partitions(self) -> "dict[str, pd.Series[Any]]":
        """The columns that folders such as year=2024 stand for, with a cell for each file."""
        pairs = [
            {
                unquote(name): None if value == NO_PARTITION else unquote(value)
                for name, is_pair, value in (each.partition("=") for each in parts)
                if is_pair
            }
            for parts in (file.relative_to(self.root).parent.parts for file in self.files)
        ]
        self.check_alike(pairs)
        columns = {
            name: pd.Series([each[name] for each in pairs], dtype="str") for name in pairs[0]
        }
        return {
            name: cells.astype("Int64") if self.is_parquet and _are_whole(cells) else cells
            for name, cells in columns.items()
        }

    def check_alike(self, columns: Sequence[Iterable[str]]) -> None:
        """That each file has the columns of the first."""
        first = list(columns[0])
        for file, own in zip(self.files, map(list, columns), strict=True):
            lacking = [name for name in first if name not in own]
            extra = [name for name in own if name not in first]
            if lacking or extra:
                how = [f"lacks {listed(lacking)}"] * bool(lacking)
                how += [f"also has {listed(extra)}"] * bool(extra)
                raise InputError(
                    f"The files have differing columns: beside {self.label(self.files[0])}, "
                    f"{self.label(file)} {' and '.join(how)}."
                )

    # Parquet

    def _parquet(self, file: Path) -> Any:
        import pyarrow.parquet

        with reading_as(Upload(self.label(file), b""), "Parquet"):
            return pyarrow.parquet.ParquetFile(file)

    @cached_property
    def _footers(self) -> list[tuple[Any, int]]:
        files = map(self._parquet, self.files)
        return [(each.schema_arrow, each.metadata.num_rows) for each in files]

    @property
    def rows(self) -> int:
        return sum(rows for _, rows in self._footers)

    @cached_property
    def schemas(self) -> list[Any]:
        schemas = [schema for schema, _ in self._footers]
        self.check_alike([{*each.names} - {ROW_LABELS} for each in schemas])
        return schemas

    @property
    def schema(self) -> Any:
        return self.schemas[0]

    def order_of(self, name: str) -> list[str]:
        first = next(self._parquet(self.files[0]).iter_batches(1 << 16, columns=[name]), None)
        return list(first[0].dictionary.cast(pa.string()).to_pylist()) if first else []

    # CSV

    def csv_files(self, settings: Settings) -> list[LargeCsv]:
        files = [large_csv(file, self.label(file), settings) for file in self.files]
        self.check_alike([each.names for each in files])
        layout = attrgetter("names", "lines", "separator")
        for own in files:
            if layout(own) != layout(files[0]):
                raise InputError(
                    f"{self.label(own.path)} has another order of columns, separator or header row "
                    f"than {self.label(self.files[0])}. Files this large must be written alike."
                )
        return files


def _is_aside(part: str) -> bool:
    return part.startswith("_") and "=" not in part


def _are_whole(cells: "pd.Series[str]") -> bool:
    return all(re.fullmatch(r"0|-?[1-9]\d{0,17}", each) for each in cells.dropna())
