"""The default list on fresh rows, beside CART and SubDisc; on planted rules; and on noise."""

import tempfile
from pathlib import Path

import fresh_rows
import numpy as np
from harness import data_folder, print_table, run_peer
from tables import noise_table, with_planted_rules

import hassescope as hs
from hassescope.model.conditions import select

SPLITS = 30
SUBDISC_SPLITS = 2
FIGURES = ["Rules", "Conditions a rule", "That hold", "Rules that add", "First rule", "Explained"]
PLANTED = [("x0", "x1"), ("x2", "c3"), ("x0", "x1", "x2"), ("x3", "c2", "x4"), ("c5", "c3", "x5")]
NOISE = {
    "A 30% class": {},
    "A 2% class": {"target": "rare"},
    "A normal number": {"target": "normal"},
    "An amount that is 97% zero": {"target": "zeros"},
    "Log-normal, σ = 2": {"target": "lognormal"},
    "Cauchy": {"target": "cauchy"},
    "Small counts": {"target": "ties"},
    "60 rows": {"rows": 60},
    "500 columns": {"rows": 300, "numbers": 400, "categories": 100},
    "200 categories": {"many": 200, "numbers": 2, "categories": 1},
}
NOISE_TABLES = 200


def subdisc(searched):
    """It takes no gaps, so numbers get their median, and categories the value "?"."""
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, f"{number}.csv") for number in range(len(searched))]
        for frame, file in zip(searched, files, strict=True):
            filled = frame.fillna(frame.median(numeric_only=True))
            for name in frame.select_dtypes("category"):
                filled[name] = "_" + frame[name].astype("str").fillna("?")
            filled.to_csv(file, index=False)
        return run_peer("run_subdisc.py", timeout=3600, files=files)


def figs(searched):
    features = [*map(fresh_rows.as_numbers, searched)]
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, f"{number}.npz") for number in range(len(searched))]
        for frame, own, file in zip(searched, features, files, strict=True):
            np.savez(file, features=np.column_stack([*own.values()]) * 1.0, y=frame["y"] * 1.0)
        lists = run_peer("run_figs.py", timeout=3600, files=files)
    return [
        [[fresh_rows.as_condition(own, *split) for split in rule] for rule in rules]
        for own, rules in zip(features, lists, strict=True)
    ]


def judged(finder, splits):
    """For each table and split, the figures of the rules that `finder` gives for all the halves."""
    rules = iter(finder([searched for table in splits for searched, _ in table]))
    return [[fresh_rows.judge(next(rules), *halves) for halves in table] for table in splits]


def on_fresh_rows(frames):
    splits = [[fresh_rows.halves(each, seed) for seed in range(SPLITS)] for each in frames.values()]
    ours = judged(lambda halves: map(fresh_rows.hassescope, halves), splits)
    untested = {"evidence": 1, "group_categories": False, "memory_limit": 1_000}
    fewer = [table[:SUBDISC_SPLITS] for table in splits]
    others = {
        "Hassescope": lambda: ours,
        "Without test or sets": lambda: judged(
            lambda halves: (fresh_rows.hassescope(each, **untested) for each in halves), fewer
        ),
        "CART": lambda: judged(lambda halves: map(fresh_rows.cart, halves), splits),
        "SubDisc": lambda: judged(subdisc, fewer),
    }
    print_table(
        ["", *FIGURES], ((name, *fresh_rows.summary(run())) for name, run in others.items())
    )
    print_table(
        ["Table", *FIGURES],
        ((name, *fresh_rows.summary([own])) for name, own in zip(frames, ours, strict=True)),
    )


def planted(label, tables=200, **options):
    recovered, others, covered = 0, 0, []
    for seed in range(tables):
        columns = PLANTED[seed % len(PLANTED)]
        frame, rates = with_planted_rules(seed, rules=[columns], **options)
        found = hs.discover(frame, target="y")
        earned = [each for each in found.subgroups if each.earned]
        is_found = any({c.column for c in each.conditions} == {*columns} for each in earned)
        recovered, others = recovered + is_found, others + len(earned) - is_found
        for each in earned:
            truth = rates(frame)[select(found.problem.table, each.conditions)].mean()
            covered.append(each.interval[0] <= truth <= each.interval[1])
    return label, f"{recovered / tables:.1%}", f"{others / tables:.2f}", f"{np.mean(covered):.1%}"


def false_alarms(label):
    results = (
        hs.discover(noise_table(seed, **NOISE[label]), target="y") for seed in range(NOISE_TABLES)
    )
    alarms = sum(any(each.earned for each in found.subgroups) for found in results)
    return label, f"{alarms / NOISE_TABLES:.1%}"


if __name__ == "__main__":
    data = data_folder(__doc__)
    print_table(["Noise", "Tables with an earned rule"], map(false_alarms, NOISE))
    print_table(
        ["Planted", "Recovered", "Other rules a table", "Intervals that cover"],
        [
            planted("4,000 rows, 15% raised by 35 points", rows=4_000),
            planted("1,000 rows, the same", rows=1_000),
            planted("4,000 rows, raised by 12 points", rows=4_000, rise=0.12),
        ],
    )
    ten = {name: fresh_rows.load(data, name, y) for name, y in fresh_rows.TABLES.items()}
    on_fresh_rows(ten)
    deltas = [hs.discover(each, target="y").subgroups[0].delta for each in ten.values()]
    print_table([*ten, "Median Δ of the first rule"], [(*deltas, np.median(deltas))])
    untuned = fresh_rows.UNTUNED.items()
    on_fresh_rows({key[1]: fresh_rows.load_untuned(*key, y) for key, y in untuned})
