"""Tables of two periods, with planted causes of a change or with none."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

SHARES = {
    "channel": {"search": 0.35, "social": 0.25, "direct": 0.25, "email": 0.15},
    "device": {"mobile": 0.5, "desktop": 0.35, "tablet": 0.15},
    "country": {"US": 0.3, "UK": 0.2, "DE": 0.2, "FR": 0.15, "BR": 0.15},
    "plan": {"free": 0.6, "paid": 0.4},
    "browser": {"chrome": 0.5, "safari": 0.3, "firefox": 0.2},
}
PERIODS = {"period": "period", "before": "May", "after": "June"}
METRICS: dict[str, dict[str, Any]] = {
    "rate": {"target": "y"},
    "mean": {"target": "y"},
    "total": {"target": "y", "total": True},
    "rows": {},
    "ratio of sums": {"target": "y", "per": "visits"},
    "total of sums": {"target": "y", "total": True},
    "total of orders by cell": {"target": "y", "total": True},
}

Rule = dict[str, str]


class Planted(NamedTuple):
    frame: pd.DataFrame
    options: dict[str, Any]
    causes: list[tuple[Rule, str]]
    """Each with "mix" or "rate"."""


def rows_of(frame: pd.DataFrame, rule: Rule) -> np.ndarray:
    return np.all([frame[name] == value for name, value in rule.items()], axis=0)


def random_rules(random: np.random.Generator, count: int) -> list[Rule]:
    """Of one to three conditions, with 3% to 35% of the rows. None is most of another, and
    no two differ in one condition alone: those could as well be told as one with an exception."""
    rules: list[Rule] = []
    while len(rules) < count:
        length = random.integers(1, 4)
        while True:
            names = random.choice(list(SHARES), length, replace=False)
            rule = {str(name): str(random.choice(list(SHARES[name]))) for name in names}
            if 0.03 <= _share(rule) <= 0.35:
                break
        if all(_shared(rule, other) < 0.4 and not _are_twins(rule, other) for other in rules):
            rules.append(rule)
    return rules


def _are_twins(one: Rule, other: Rule) -> bool:
    return len(one) > 1 and one.keys() == other.keys() and len(one.items() - other.items()) == 1


def _share(rule: Rule) -> float:
    return float(np.prod([SHARES[name][value] for name, value in rule.items()]))


def _shared(one: Rule, other: Rule) -> float:
    if any(other.get(name, value) != value for name, value in one.items()):
        return 0.0
    return _share(one | other) / min(_share(one), _share(other))


def changing(
    metric: str,
    seed: int,
    kinds: tuple[str, ...] = (),
    even: str = "",
    customers: int = 0,
    rows: int = 20_000,
) -> Planted:
    """About `rows` in each period. `kinds` has "mix" or "rate" for each cause, which doubles its
    rows or their level, or cuts them to 40%. An `even` change is by a "factor" or by a "step"."""
    random = np.random.default_rng(seed)
    causes = list(zip(random_rules(random, len(kinds)), kinds, strict=True))
    ups = random.random(len(causes)) < 0.5
    ups[1:] = np.where(random.random(len(ups[1:])) < 0.75, ups[:1], ~ups[:1])
    people, sizes, levels = _population(random, metric, customers, rows)
    if not METRICS[metric].get("total", metric == "rows"):
        for rule, kind in causes:  # More of a group changes a mean only if its own differs.
            levels = levels * np.where(rows_of(people, rule) & (kind == "mix"), 0.3, 1)
    draw = partial(_sums, days=1 + 6 * (seed % 2)) if metric.endswith("sums") else _rows
    may = draw(random, metric, people, sizes, levels)
    sizes = sizes * (1.15 if even else 1)
    levels = {"factor": 0.75 * levels, "step": levels + 0.05, "": levels}[even]
    for (rule, kind), up in zip(causes, ups, strict=True):
        factors = np.where(rows_of(people, rule), 2.0 if up else 0.4, 1)
        sizes, levels = (sizes * factors, levels) if kind == "mix" else (sizes, levels * factors)
    june = draw(random, metric, people, sizes, levels)
    frame = pd.concat([may.assign(period="May"), june.assign(period="June")], ignore_index=True)
    return Planted(frame, METRICS[metric] | PERIODS, causes)


def _population(random, metric, customers, rows):
    """Cells, customers or passers-by, each with the rows and the level to expect."""
    if metric.endswith("sums"):
        people = pd.MultiIndex.from_product(SHARES.values(), names=SHARES).to_frame(index=False)
        sizes = np.prod([people[name].map(SHARES[name]) for name in SHARES], axis=0)
    else:
        count = customers or 4 * rows
        columns = {n: random.choice([*v], count, p=[*v.values()]) for n, v in SHARES.items()}
        people = pd.DataFrame(columns).assign(age=random.integers(18, 80, count))
        sizes = random.lognormal(0, 0.7 if customers else 0, count)
    levels = np.full(len(people), 0.2)
    for name, values in SHARES.items():
        factors = dict(zip(values, random.lognormal(0, 0.2, len(values)), strict=True))
        levels *= people[name].map(factors).to_numpy()
    if customers:
        people["customer"] = [f"C{each:05}" for each in range(customers)]
        levels *= random.lognormal(-0.1, 0.45, customers)
    return people, sizes * rows / sizes.sum(), levels


def _rows(random, metric, people, sizes, levels):
    drawn = np.repeat(np.arange(len(people)), random.poisson(sizes))
    frame, levels = people.iloc[drawn], levels[drawn]
    if metric == "rate":
        return frame.assign(y=random.random(len(frame)) < levels)
    amounts = (200 * levels * random.lognormal(0, 0.8, len(frame))).round(2)
    if metric.endswith("by cell"):  # A single order can make a small cell's sum.
        amounts = (amounts * random.lognormal(0, 1, len(frame))).round(2)
        return frame.assign(y=amounts).groupby([*SHARES])["y"].sum().reset_index()
    return frame if metric == "rows" else frame.assign(y=amounts)


def _sums(random, metric, people, sizes, levels, days):
    """Ten times as many visits, summed by cell and day. Both vary by 5% more than counts do."""
    frame = people.loc[people.index.repeat(days)]
    wobbles = random.lognormal(0, 0.05, (2, len(frame)))
    visits = random.poisson(np.repeat(sizes, days) * 10 / days * wobbles[0])
    frame = frame.assign(
        y=random.binomial(visits, (np.repeat(levels, days) * wobbles[1]).clip(0, 1))
    )
    return frame.assign(visits=visits) if "per" in METRICS[metric] else frame
