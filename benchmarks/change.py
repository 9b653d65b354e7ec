"""Why did it change? Real outages, planted causes and false alarms, with wise-pizza beside us.

A rule is right if it takes exactly a cause's rows. DATA/incidents has the outages of a video
service, with the causes that the authors of RobustSpot published.
"""

import argparse
import json
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from changing_tables import METRICS, changing, rows_of
from harness import best_time, duration, print_table, run_peer

import hassescope as hs

OUTAGE = {"target": "stalled", "per": "viewers", "period": "period"}
OUTAGE |= {"before": "before", "after": "after"}
PLANTED = [(metric, 0) for metric in METRICS] + [("rate", 10_000), ("total", 10_000)]
UNCHANGED = [(metric, 0) for metric in METRICS] + [(metric, 600) for metric in [*METRICS][:4]]


def hits(found, causes):
    """For each list of rows that was found, whether it is a cause's."""
    return [any((rows == each).all() for each in causes) for rows in found]


def f1(all_hits, all_causes):
    return 2 * sum(map(sum, all_hits)) / (sum(map(len, all_hits)) + sum(map(len, all_causes)))


def ours(frames, options):
    """For each table the rows of each rule, and the seconds for all."""
    runs = [best_time(lambda frame=each: hs.discover(frame, **options), 1) for each in frames]
    rows = [found.members(f).to_numpy().T for (_, found), f in zip(runs, frames, strict=True)]
    return rows, sum(seconds for seconds, _ in runs)


def wise_pizza(frames, options, depth):
    asked = {"depth": depth} | {name: options.get(name) for name in ("target", "per", "before")}
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, f"{number}.parquet") for number in range(len(frames))]
        for frame, file in zip(frames, files, strict=True):
            frame.to_parquet(file)
        runs = run_peer("run_wise_pizza.py", 3600, files=files, options=asked)
    texts = (each.astype(str).fillna("") for each in frames)
    rows = [[rows_of(t, rule) for rule in run["rules"]] for t, run in zip(texts, runs, strict=True)]
    return rows, sum(run["seconds"] for run in runs)


def side_by_side(frames, options):
    yield "Hassescope", *ours(frames, options)
    for depth in (2, 3):
        name = f"wise-pizza, up to {depth} conditions{' (its default)' * (depth == 2)}"
        yield name, *wise_pizza(frames, options, depth)


def outages(folder):
    table = pd.read_csv(folder / "incidents" / "incidents.csv.gz")
    named = json.loads((folder / "incidents" / "causes.json").read_text("utf-8"))
    whole = [table[table["incident"] == int(each)].drop(columns="incident") for each in named]
    frames = [each.drop(columns="minute").reset_index(drop=True) for each in whole]
    later = [(each["period"] == "after").to_numpy() for each in frames]
    causes = [
        [rows_of(frame.astype(str), rule)[rows] for rule in rules]
        for frame, rules, rows in zip(frames, named.values(), later, strict=True)
    ]
    runs = [*side_by_side(frames, OUTAGE)]
    runs.insert(1, ("Hassescope, with the column `minute`", *ours(whole, OUTAGE)))
    for name, found, seconds in runs:
        right = [
            hits([each[rows] for each in rules], own)
            for rules, rows, own in zip(found, later, causes, strict=True)
        ]
        firsts = [sum(each[:1]) for each in right]
        halves = f"{sum(firsts[::2])} and {sum(firsts[1::2])}"
        yield name, sum(firsts), halves, f"{f1(right, causes):.2f}", duration(seconds)


def with_causes(metric, seed, customers=0):
    kinds = ["mix"] if metric == "rows" else ["rate"] if "total of" in metric else ["mix", "rate"]
    drawn = np.random.default_rng([seed, 1]).choice(kinds, 1 + seed % 3)
    return changing(metric, seed, tuple(drawn), customers=customers, rows=50_000)


def planted(tables):
    for metric, customers in PLANTED:
        all_hits, all_causes, told = [], [], []
        for seed in range(100, 100 + tables):
            frame, options, causes = with_causes(metric, seed, customers)
            found, true = hs.discover(frame, **options), [rows_of(frame, r) for r, _ in causes]
            members = found.members(frame).to_numpy().T
            all_hits.append(hits(members, true))
            all_causes.append(causes)
            told += [
                (abs(each.change.mix) > abs(each.change.rate)) == (kind == "mix")
                for each, rows in zip(found.subgroups, members, strict=True)
                for own, (_, kind) in zip(true, causes, strict=True)
                if (rows == own).all()
            ]
        figures = f"{f1(all_hits, all_causes):.3f}", f"{sum(told)} of {len(told)}"
        yield metric, f"{customers:,}" if customers else "", tables, *figures


def false_alarms(tables):
    for metric, customers in UNCHANGED:
        # For a total, only a common growth is even.
        evens = ["", "factor", *["step"] * ("total" not in metric and metric != "rows")]
        alarms = 0
        for seed in range(100, 100 + tables):
            frame, options, _ = changing(
                metric, seed, (), evens[seed % len(evens)], customers, 5000
            )
            alarms += bool(hs.discover(frame, **options).subgroups)
        yield metric, f"{customers:,}" if customers else "", f"{alarms} of {tables}"


def planted_beside_the_peer(tables):
    made = [with_causes("rate", seed) for seed in range(100, 100 + tables)]
    frames = [each.frame.drop(columns="age") for each in made]  # The peer takes no numbers.
    causes = [[rows_of(each.frame, rule) for rule, _ in each.causes] for each in made]
    for name, found, seconds in side_by_side(frames, made[0].options):
        right = [*map(hits, found, causes)]
        yield name, f"{f1(right, causes):.2f}", duration(seconds / tables)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with incidents/")
    parser.add_argument("--tables", type=int, default=30, help="planted ones of each kind")
    parser.add_argument("--only", choices=["outages", "planted", "alarms", "peer"])
    asked = parser.parse_args()
    parts = {
        "outages": (
            ["68 outages", "First rule right", "In each half", "F1", "Time"],
            outages(asked.data),
        ),
        "planted": (
            ["Planted causes", "Customers", "Tables", "F1", "Mix or rate told right"],
            planted(asked.tables),
        ),
        "alarms": (
            ["Unchanged or even", "Customers", "With a finding"],
            false_alarms(4 * asked.tables),
        ),
        "peer": (
            ["Planted rates", "F1", "Time a table"],
            planted_beside_the_peer(asked.tables // 3),
        ),
    }
    for name, (header, rows) in parts.items():
        if asked.only in (None, name):
            print_table(header, rows)


if __name__ == "__main__":
    main()
