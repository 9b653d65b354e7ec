"""Rows that repeat: the default list on fresh units beside its peers, on noise, and on ratios."""

from functools import partial

import fresh_rows
import numpy as np
import pandas as pd
import repeating_tables as made
from findings import FIGURES, figs, subdisc
from harness import data_folder, print_table

import hassescope as hs
from hassescope.model.conditions import select

SPLITS, PEER_SPLITS, TABLES = 20, 2, 200
DECOYS = {"lot_a", "lot_b", "lot_c", "lot_d"}
SHOPS = partial(made.customers, count=12, each=200, name="shop", spread=0.5)
THREE_WEEKS = partial(made.spells, days=21, each=150, memory=0.5)
NOISE = {
    "3 rows a customer": partial(made.customers, count=1_000, each=3),
    "10 rows": made.customers,
    "100 rows": partial(made.customers, count=100, each=100),
    "Very unequal customers": partial(made.customers, each=made.unequal),
    "No ID": partial(made.customers, name=None),
    "No ID, very unequal": partial(made.customers, name=None, each=made.unequal),
    "No ID, only an income is fixed": made.one_trait,
    "No ID, only an age": partial(made.one_trait, kept="age"),
    "No ID, only a plan, in sorted rows": partial(made.one_trait, kept="plan"),
    "A rare class": partial(made.customers, kind="rare"),
    "Heavy tails": partial(made.customers, kind="heavy"),
    "12 shops": SHOPS,
    "5 shops without a name": partial(SHOPS, count=5, each=400, name=None),
    "Pupils in schools": made.nested,
    "Copied rows": made.copied,
    "A fifth of the rows copied": partial(made.copied, share=0.2),
    "Spells of days": made.spells,
    "The same, one row a day": partial(made.spells, each=1, spread=1.5),
    "Three weeks of days": THREE_WEEKS,
    "Two months of days": partial(made.spells, days=60),
    "Four months of days": partial(made.spells, days=120),
    "A trend, which only the date may tell": partial(made.spells, trend=2, spread=0.3),
}
PLANTED = {
    "A customer's and a visit's column": (partial(made.customers, rise=1.2), {"plan", "channel"}),
    "The same without an ID": (partial(made.customers, rise=1.2, name=None), {"plan", "channel"}),
    "Weekends, among spells": (partial(made.spells, weekend=0.6), {"weekend"}),
    "A lasting shift, among spells": (partial(made.spells, shift=1.5), {"date"}),
    "A lasting shift, in two months": (
        partial(made.spells, days=60, spread=0, shift=1.5),
        {"date"},
    ),
    "A channel, in three weeks": (partial(THREE_WEEKS, app=0.6), {"channel"}),
}
RATIOS = {
    f"{rows}, {kind}": partial(table, **options)
    for rows, table in {"64 cells": made.insurance_cells, "5,000 policies": made.policies}.items()
    for kind, options in {
        "Poisson": {},
        "rates that vary by 22%": {"dispersion": 0.05},
        "rates that vary by 71%": {"dispersion": 0.5},
        "costs": {"scale": 100},
    }.items()
}


def halves_by_unit(file, seed):
    """With four columns that are drawn by lot for each unit."""
    frame, random = pd.read_csv(file), np.random.default_rng(seed)
    units, names = pd.factorize(frame.iloc[:, 0])
    for name in frame.select_dtypes("str"):
        frame[name] = frame[name].astype("category")
    frame = frame.assign(
        lot_a=random.normal(size=len(names)).round(3)[units],
        lot_b=random.integers(18, 80, len(names))[units],
        lot_c=pd.Categorical(random.choice([*"pqr"], len(names))[units]),
        lot_d=pd.Categorical(random.choice([*"stuvwx"], len(names))[units]),
    )
    is_searched = random.permutation(len(names))[units] % 2 == 0
    return frame[is_searched], frame[~is_searched]


def on_fresh_units(files):
    def row(name, finder, count):
        splits = [[halves_by_unit(file, seed) for seed in range(count)] for file in files]
        lists = iter(finder([searched for table in splits for searched, _ in table]))
        figures, decoyed = [[] for _ in files], []
        for own, table in zip(figures, splits, strict=True):
            for searched, fresh in table:
                rules, unit = next(lists), fresh.columns[0]
                own.append(fresh_rows.judge(rules, searched, fresh, fresh[unit]))
                decoyed.append(any(c[0] in {*DECOYS, unit} for rule in rules for c in rule))
        return name, *fresh_rows.summary(figures), f"{np.mean(decoyed):.1%}"

    finders = {
        "Hassescope": (partial(map, fresh_rows.hassescope), SPLITS),
        "With `unit=''`": (partial(map, partial(fresh_rows.hassescope, unit="")), PEER_SPLITS),
        "CART": (partial(map, fresh_rows.cart), SPLITS),
        "FIGS": (figs, PEER_SPLITS),
        "SubDisc": (subdisc, PEER_SPLITS),
    }
    print_table(["", *FIGURES, "Lists with a decoy"], (row(n, *f) for n, f in finders.items()))


def columns(found):
    return [{c.column for c in each.conditions} for each in found.subgroups if each.earned]


def on_noise(label):
    true = [{"date"}] * ("trend" in label)
    results = (hs.discover(NOISE[label](seed), target="y", top=3) for seed in range(TABLES))
    alarms = [any(each not in true for each in columns(found)) for found in results]
    return label, f"{np.mean(alarms):.1%}"


def on_planted(label):
    table, wanted = PLANTED[label]
    results = (hs.discover(table(seed), target="y", top=3) for seed in range(TABLES // 2))
    return label, f"{np.mean([wanted in columns(found) for found in results]):.0%}"


def coverage(label, options):
    """Of the listed rules' intervals. The truth is the rule's rate among 100,000 new customers."""
    others = hs.discover(made.customers(TABLES, 100_000, 2, rise=1.2), target="y", top=1).problem
    covered = []
    for seed in range(TABLES):
        found = hs.discover(made.customers(seed, rise=1.2, **options), target="y", top=3)
        for each in filter(lambda each: each.earned, found.subgroups):
            truth = others.question.estimate(select(others.table, each.conditions))
            covered.append(each.interval[0] <= truth <= each.interval[1])
    return label, f"{np.mean(covered):.1%}"


def on_ratios(label):
    """The interval is that of a group which is chosen beforehand."""
    alarms, covered = [], []
    for seed in range(TABLES):
        frame = RATIOS[label](seed)
        found = hs.discover(frame, target="y", per="years", top=1)
        group = frame["car" if "car" in frame else "c1"] == "a"
        low, high = found.problem.question.interval(group.to_numpy())
        alarms.append(found.subgroups[0].earned)
        covered.append(low <= 0.14 * (100 * np.exp(0.5) if "costs" in label else 1) <= high)
    return label, f"{np.mean(alarms):.1%}", f"{np.mean(covered):.1%}"


if __name__ == "__main__":
    on_fresh_units(sorted((data_folder(__doc__) / "units").glob("*.csv.gz")))
    print_table(["Noise", "Tables with a false finding"], map(on_noise, NOISE))
    print_table(["Planted", "Found"], map(on_planted, PLANTED))
    sizes = {
        "400 customers, 10 rows each": {},
        "Very unequal": {"each": made.unequal},
        "100 customers, 100 rows each": {"count": 100, "each": 100},
    }
    print_table(["", "Intervals that cover"], (coverage(*each) for each in sizes.items()))
    print_table(["Ratio", "Tables with a finding", "Intervals that cover"], map(on_ratios, RATIOS))
