"""Marked rows of a table of any size. The engine marks them, and they pass through in batches."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow.csv import CSVWriter
from pyarrow.parquet import ParquetWriter

from hassescope.base.errors import InputError
from hassescope.base.escaping import BEFORE_FORMULA_IN_JAVA
from hassescope.base.writing import replacing
from hassescope.discovery.result import Discovery
from hassescope.model.conditions import Condition
from hassescope.reading.engines.engine import BATCH_ROWS, Batch, Field
from hassescope.reading.engines.relation import ROWS, Relation, as_declared
from hassescope.reading.engines.spark import Spark
from hassescope.sharing.dialects import DIALECTS
from hassescope.sharing.downloads import csv_cell, free_names
from hassescope.sharing.in_engine import EngineRules, bit

Rules = Mapping[str, Sequence[Condition]]


def write_by_engine(
    relation: Relation, results: Sequence[tuple[Discovery, Rules]], path: Path
) -> None:
    """As CSV or Parquet. Spark writes a folder of that name, where its cluster sees the path."""
    engine, is_csv = relation.engine, path.suffix.lower() == ".csv"
    marks = _marks(relation, results)
    of_marks = free_names(marks, (each.name for each in relation.fields))
    fields = [*relation.fields, *(Field(name, "integer") for name in of_marks)]
    cells = [
        f"c{place}"
        if (is_csv and field.type in ("text", "list", "duration")) or not engine.keeps_types
        else f"o{place}"
        for place, field in enumerate(relation.fields)
    ]
    for place, field in enumerate(relation.fields):
        if field.type == "decimal" and not engine.keeps_types:  # As text it keeps its digits.
            cells[place] = engine.casts["text"].format(f"o{place}")
            fields[place] = Field(field.name, "text")
        elif field.type in ("text", "list") and is_csv and isinstance(engine, Spark):
            pattern, mark = map(DIALECTS["spark"].text, (BEFORE_FORMULA_IN_JAVA, "'"))
            cells[place] = f"REGEXP_REPLACE(c{place}, {pattern}, {mark})"
    named = (f"{each} AS w{place}" for place, each in enumerate([*cells, *marks.values()]))
    select = relation.sql(f"SELECT {', '.join(named)} FROM {ROWS}", own=True)
    names = [csv_cell(each.name) if is_csv else each.name for each in fields]
    if isinstance(engine, Spark):
        relation.connection.run("Marking the rows", lambda: engine.write(select, names, path))
        return

    def typed(rows: Batch) -> Batch:
        if engine.keeps_types:
            return rows.rename_columns(names)
        kinds = ("float" if is_csv and each.type == "duration" else each.type for each in fields)
        return pa.table([*map(as_declared, rows.columns, kinds)], names)

    with replacing(path) as file:
        batches = map(typed, engine.batches(select))
        relation.connection.run("Marking the rows", lambda: _write(batches, file, is_csv))


def _marks(relation: Relation, results: Sequence[tuple[Discovery, Rules]]) -> dict[str, str]:
    names = [each.column for _, rules in results for rule in rules.values() for each in rule]
    seen = relation.raw(relation.first_rows(BATCH_ROWS)).spelled_as(names).frame
    marks: dict[str, str] = {}
    if absent := [name for name in names if name not in seen]:
        raise InputError(f"The rules need the column {absent[0]!r}, which {relation.name} lacks.")
    for found, rules in results:
        sql = EngineRules(relation, found.problem.table, found.settings, seen)
        sql.prepare(each for rule in rules.values() for each in rule)
        marks |= {name: bit(sql.rule(rule)) for name, rule in rules.items()}
    return marks


def _write(batches: Iterable[Batch], file: BinaryIO, is_csv: bool) -> None:
    writer = schema = None
    file.write("\ufeff".encode() * is_csv)  # Without it, Excel would garble the text.
    for rows in map(_for_spreadsheets, batches) if is_csv else batches:
        schema = schema or rows.schema
        writer = writer or (CSVWriter if is_csv else ParquetWriter)(file, schema)
        writer.write_table(rows.cast(schema))
    if writer:
        writer.close()


def _for_spreadsheets(rows: Batch) -> Batch:
    """No text becomes a formula."""

    def column(cells: Any) -> Any:
        if not (pa.types.is_string(cells.type) or pa.types.is_large_string(cells.type)):
            return cells
        cells = cells.combine_chunks()
        odd = pc.fill_null(pc.match_substring_regex(cells, r"^[\s'=@+-]|^\p{Z}"), False)
        safe = pa.array([*map(csv_cell, cells.filter(odd).to_pylist())], cells.type)
        return pc.replace_with_mask(cells, odd, safe)

    return pa.table([*map(column, rows.columns)], rows.column_names)
