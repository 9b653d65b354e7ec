"""A Parquet table too large to load: from the command to the list, against one scan by DuckDB.

    python benchmarks/large_tables.py [ROWS] [--times 10] [--spark]

The table has three planted rules for `y`, and for the rare class `fraud` a group of 0.05% of the
rows. It is written to a temporary folder, and takes 25 bytes a row.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import duckdb
from harness import best_time, duration, print_table

PLANTED = {
    "y": ["x0 > 60 AND c3 = 'a'", "x2 <= 30 AND c5 IN ('a', 'b')", "x3 > 60 AND x5 > 60"],
    "fraud": ["country = 'ch' AND c4 = 'b' AND c0 = 'c'"],
}
PART_ROWS = 10_000_000


def write_table(folder, rows):
    def lot(salt):
        return f"(hash(100 * i + {salt}) % 1000003 + 0.5) / 1000003"

    def normal(salt):
        return f"(({lot(salt)}) + ({lot(salt + 45)}) + ({lot(salt + 60)}) - 1.5) * 2"

    kinds = (
        lambda n: f"round(50 + 10 * {normal(n)}, 2)",
        lambda n: f"round(exp(3 + {normal(n)}), 2)",
        lambda n: f"(18 + hash(100 * i + {n}) % 62)::BIGINT",
    )
    columns = [f"{kinds[n % 3](n)} AS x{n}" for n in range(12)]
    columns += [f"chr((97 + hash(100 * i + {20 + n}) % {3 + n})::INT) AS c{n}" for n in range(6)]
    letters = (f"chr((97 + hash(100 * i + {n}) % {most})::INT)" for n, most in ((30, 5), (31, 19)))
    columns += [f"{' || '.join(letters)} AS country"]
    rates = {
        "y": f"CASE WHEN {' OR '.join(PLANTED['y'])} THEN 0.5 ELSE 0.15 END",
        "fraud": f"CASE WHEN {PLANTED['fraud'][0]} THEN 0.03 ELSE 0.001 END",
    }
    targets = [f"{lot(35 + n)} < {rate} AS {name}" for n, (name, rate) in enumerate(rates.items())]
    for start in range(0, rows, PART_ROWS):
        end = min(start + PART_ROWS, rows)
        cells = f"SELECT i, {', '.join(columns)} FROM range({start}, {end}) t(i)"
        select = f"SELECT * EXCLUDE i, {', '.join(targets)} FROM ({cells})"
        duckdb.execute(f"COPY ({select}) TO '{folder}/{start:012}.parquet'")


def command(folder, target):
    """Its seconds, seconds of CPU, peak memory and result."""
    other = next(name for name in PLANTED if name != target)
    words = ["discover", str(folder), "--target", target, "--ignore", other, "--json"]
    start = time.perf_counter()
    with subprocess.Popen(
        [sys.executable, "-m", "hassescope_explorer", *words],
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    ) as process:
        found = json.load(process.stdout)
        usage = os.wait4(process.pid, 0)[2]
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, peak, found


def scan(folder):
    """Every cell is read, which minima from the files' footers would spare."""
    return duckdb.execute(f"SELECT sum(hash(COLUMNS(*))) FROM '{folder}/*.parquet'").fetchall()


def where(conditions):
    def text(value):
        return f"({', '.join(map(repr, value))})" if isinstance(value, list) else repr(value)

    return " AND ".join(f"{c['column']} {c['op']} {text(c['value'])}" for c in conditions)


def judged(folder, target, found):
    """The planted rules that a listed one overlaps by 80%, and the listed sizes that are exact."""
    rules = [where(each["conditions"]) for each in found["subgroups"] if each["earned"]]
    sums = [f"count_if({rule})" for rule in rules]
    for planted in PLANTED[target]:
        overlaps = (f"count_if({r} AND {planted}) / count_if(({r}) OR ({planted}))" for r in rules)
        sums.append(f"greatest(0, {', '.join(overlaps)})")
    counted = duckdb.execute(f"SELECT {', '.join(sums)} FROM '{folder}/*.parquet'").fetchone()
    exact = sum(
        each["size"] == size
        for each, size in zip(found["subgroups"], counted[: len(rules)], strict=False)
    )
    hits = sum(overlap > 0.8 for overlap in counted[len(rules) :])
    return f"{hits} of {len(PLANTED[target])}", f"{exact} of {len(rules)}"


def rows_of(folder, rows, results):
    cpu = time.process_time()
    scan(folder)
    cpu, once = time.process_time() - cpu, best_time(lambda: scan(folder), repeats=2)[0]
    for target in PLANTED:
        runs = [command(folder, target) for _ in range(2 if once < 5 else 1)]
        seconds, own_cpu, peak, results[target] = min(runs, key=lambda run: run[0])
        yield (
            f"{rows:,}",
            target,
            duration(once),
            duration(seconds),
            f"{seconds / once:.1f}×",
            f"{own_cpu / cpu:.1f}×",
            f"{peak / 1e6:,.0f} MB",
            *judged(folder, target, results[target]),
        )


def on_spark(folder, results):
    """Two executors, each a process of its own."""
    import pyspark
    from pyspark.sql import SparkSession

    import hassescope as hs

    os.environ.setdefault("SPARK_HOME", str(Path(pyspark.__file__).parent))
    os.environ.setdefault("SPARK_SCALA_VERSION", "2.13")
    os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
    builder = SparkSession.builder.master("local-cluster[2, 1, 1536]")
    with builder.config("spark.ui.enabled", False).getOrCreate() as spark:
        spark.sparkContext.setLogLevel("ERROR")
        frame = spark.read.parquet(str(folder))
        for target, by_duckdb in results.items():
            other = next(name for name in PLANTED if name != target)
            seconds, found = best_time(
                lambda t=target, o=other: hs.discover(frame, target=t, ignore=o), 0
            )
            figures = [(each.rule, each.size, each.positives) for each in found.subgroups]
            same = figures == [
                (e["rule"], e["size"], e["positives"]) for e in by_duckdb["subgroups"]
            ]
            executors = len(spark.sparkContext._jsc.sc().statusTracker().getExecutorInfos()) - 1
            yield target, executors, duration(seconds), "yes" if same else "no"


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("rows", type=int, nargs="?", default=30_000_000)
    parser.add_argument("--times", type=int, default=1, help="also a table so many times as large")
    parser.add_argument("--spark", action="store_true", help="also on Spark, with two executors")
    given = parser.parse_args()
    duckdb.execute("SET enable_progress_bar = false")
    header = ["Rows", "Target", "One scan", "The command", "Ratio", "Ratio of CPU", "Peak"]
    for rows in dict.fromkeys([given.rows, given.rows * given.times]):
        with tempfile.TemporaryDirectory() as folder:
            write_table(folder, rows)
            results = {}
            print_table([*header, "Planted rules", "Exact sizes"], rows_of(folder, rows, results))
            if given.spark and rows == given.rows:
                print_table(
                    ["Target", "Executors", "Time", "As from DuckDB"], on_spark(folder, results)
                )


if __name__ == "__main__":
    main()
