"""Apache Spark, from a DataFrame or a Spark Connect address. The session's settings stay."""

import secrets
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from hassescope.reading.engines.addresses import Address
from hassescope.reading.engines.engine import Batch, Engine, Field, Type, driver

_DOUBLE = "NANVL(CAST({} AS DOUBLE), NULL)"
_TYPES: dict[str, Type] = {
    **dict.fromkeys(("byte", "short", "integer", "long"), "integer"),
    **{"double": "float", "float": "single", "decimal": "decimal", "boolean": "boolean"},
    **{"date": "date", "timestamp_ntz": "moment", "timestamp": "zoned"},
    **{"daytimeinterval": "duration", "array": "list"},
}


def is_spark_frame(source: object) -> bool:
    return type(source).__module__.startswith("pyspark.sql") and hasattr(source, "sparkSession")


class Spark(Engine):
    dialect = "spark"
    casts = {
        "integer": "{}",
        "float": _DOUBLE,
        "single": _DOUBLE,
        "decimal": Engine.double,
        "boolean": "CAST({} AS INT)",
        "date": "CAST({} AS TIMESTAMP_NTZ)",
        "moment": "{}",
        "zoned": "TIMESTAMPADD(MICROSECOND, UNIX_MICROS({}), TIMESTAMP_NTZ '1970-01-01')",
        "duration": "CAST(CAST(CAST({} AS INTERVAL SECOND) AS DECIMAL(24, 6)) AS DOUBLE)",
        "text": "COLLATE(CAST({} AS STRING), 'UTF8_BINARY')",
        "list": "IF(SIZE({0}) = 0, '[]', ARRAY_JOIN(CAST({0} AS ARRAY<STRING>), '|'))",
    }
    # Its FLOOR is slow, and a cast cuts the fraction off.
    whole = "CAST({} AS BIGINT)"
    number_in_text = "NANVL(TRY_CAST({} AS DOUBLE), NULL)"
    digest = "CAST(CONV(SUBSTR(MD5({}), 1, 8), 16, 10) AS BIGINT)"
    seconds = "TIMESTAMPDIFF(SECOND, TIMESTAMP_NTZ '1970-01-01', {})"
    moment = "TIMESTAMP_NTZ '{}'"
    steps = Engine.steps | {"weekday": "WEEKDAY({}) + 1"}
    keeps_types = True
    patience = 15.0

    def __init__(self, source: Any) -> None:
        self._source, self._name = source, f"hassescope_{secrets.token_hex(8)}"
        self._is_remote = isinstance(source, Address)

    def connect(self) -> None:
        if not self._is_remote:
            self._session = self._source.sparkSession
            # By their places, since Spark takes names that differ in case for the same.
            places = (f"c{place}" for place in range(len(self._source.columns)))
            self._source.toDF(*places).createTempView(self._name)
            return
        builder = driver("pyspark.sql.connect.session", "spark").SparkSession.builder
        self._session = builder.remote(self._source.written(self._source.options)).create()
        # It would go on trying a server that is gone for ten minutes.
        retries = driver("pyspark.sql.connect.client.retries", "spark")
        self._session.client.set_retry_policies([retries.DefaultPolicy(max_retries=3)])
        _ = self._session.version  # The first request, which a busy cluster answers too.

    def tables(self) -> dict[str, str]:
        if not self._is_remote:
            return {"table": self._name}
        names = (row.tableName for row in self._session.sql("SHOW TABLES").collect())
        return {name: self.quoted(name) for name in names}

    def unlisted(self, table: str) -> str | None:
        return self.quoted(*table.split(".")) if "." in table and "${" not in table else None

    def fields(self, select: str) -> list[Field]:
        schema = (self._session.sql(select) if self._is_remote else self._source).schema
        return [Field(each.name, _TYPES.get(each.dataType.typeName(), "text")) for each in schema]

    def frame(self, select: str) -> Any:
        """What is done with it in this thread can be cancelled."""
        self._session.addTag(self._name)
        return self._session.sql(select)

    def batches(self, select: str) -> Iterator[Batch]:
        yield self.frame(select).toArrow()

    def write(self, select: str, names: list[str], path: Path) -> None:
        """Its executors write a folder, which must not exist yet."""
        writer = self.frame(select).toDF(*names).write.options(header=True, escape='"')
        writer = writer.options(ignoreLeadingWhiteSpace=False, ignoreTrailingWhiteSpace=False)
        writer.format(path.suffix.lower()[1:]).save(str(path))

    def cancel(self) -> None:
        self._session.interruptTag(self._name)

    def close(self) -> None:
        if self._is_remote:
            self._session.stop()
        else:  # To drop it through the catalog would also drop the user's cache of the frame.
            self._source.sparkSession.range(0).createOrReplaceTempView(self._name)
            self._session.catalog.dropTempView(self._name)
