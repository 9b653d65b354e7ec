"""Tables of two periods, with planted causes of a change or with none."""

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
    """Of one to three conditions, with 3% to 35% of the rows. None is most of another."""
    rules: list[Rule] = []
    while len(rules) < count:
        length = random.integers(1, 4)
        while True:
            names = random.choice(list(SHARES), length, replace=False)
            rule = {str(name): str(random.choice(list(SHARES[name]))) for name in names}
            if 0.03 <= _share(rule) <= 0.35:
                break
        if all(_shared(rule, other) < 0.4 for other in rules):
            rules.append(rule)
    return rules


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
    """`kinds` has "mix" or "rate" for each cause. An `even` change is by a "factor" or a "step"."""
    random = np.random.default_rng(seed)
    causes = list(zip(random_rules(random, len(kinds)), kinds, strict=True))
    ups = random.random(len(causes)) < 0.5
    ups[1:] = np.where(random.random(len(ups[1:])) < 0.75, ups[:1], ~ups[:1])
    effects = {
        name: dict(zip(v, random.normal(0, 0.2, len(v)), strict=True)) for name, v in SHARES.items()
    }
    is_summed = metric.endswith("sums")
    if is_summed:
        people = pd.MultiIndex.from_product(SHARES.values(), names=SHARES).to_frame(index=False)
        usual = np.prod([people[name].map(SHARES[name]) for name in SHARES], axis=0)
    else:
        count = customers or 4 * rows
        people = pd.DataFrame(
            {n: random.choice(list(v), count, p=list(v.values())) for n, v in SHARES.items()}
        )
        people["age"] = random.integers(18, 80, count)
        usual = random.lognormal(0, 0.7 if customers else 0, count)
    level = 0.2 * np.exp(sum(people[name].map(effects[name]) for name in SHARES).to_numpy())
    if customers:
        people["customer"] = [f"C{each:05}" for each in range(customers)]
        level = level * random.lognormal(-0.1, 0.45, customers)
    for rule, kind in causes:  # More of a group changes a rate only if its own differs.
        level = (
            np.where(rows_of(people, rule) & (kind == "mix"), level * 0.3, level)
            if not METRICS[metric].get("total", metric == "rows")
            else level
        )

    def period(name: str) -> pd.DataFrame:
        sizes, levels = usual / usual.sum(), level
        if name == "June":
            sizes = sizes * (1.15 if even else 1)
            levels = {"factor": 0.75 * levels, "step": levels + 0.05, "": levels}[even]
            for (rule, kind), up in zip(causes, ups, strict=True):
                factor = np.where(rows_of(people, rule), 2.0 if up else 0.4, 1)
                sizes, levels = (
                    (sizes * factor, levels) if kind == "mix" else (sizes, levels * factor)
                )
        if is_summed:
            days = 7 if seed % 2 else 1
            frame = people.loc[people.index.repeat(days)]
            wobbles = random.lognormal(0, 0.05, (2, len(frame)))
            visits = random.poisson(np.repeat(sizes, days) * 10 * rows / days * wobbles[0])
            y = random.binomial(visits, (np.repeat(levels, days) * wobbles[1]).clip(0, 1))
            more = {"visits": visits} if "per" in METRICS[metric] else {}
            return frame.assign(period=name, y=y, **more)
        drawn = np.repeat(np.arange(len(people)), random.poisson(sizes * rows))
        frame, levels = people.iloc[drawn].assign(period=name), levels[drawn]
        if metric == "rate":
            return frame.assign(y=random.random(len(frame)) < levels)
        amounts = (200 * levels * random.lognormal(0, 0.8, len(frame))).round(2)
        return frame if metric == "rows" else frame.assign(y=amounts)

    frame = pd.concat([period("May"), period("June")], ignore_index=True)
    return Planted(frame, METRICS[metric] | PERIODS, causes)
