"""Tables with a known answer: pure noise, and noise with planted rules."""

import numpy as np
import pandas as pd

CATEGORIES = np.array(list("abcdefgh"))


def noise_columns(random, rows, numbers=12, categories=6):
    """Normal, skewed and whole numbers in turn, and categories of three to eight values."""
    kinds = (
        lambda: random.normal(50, 10, rows).round(2),
        lambda: random.lognormal(3, 1, rows).round(2),
        lambda: random.integers(18, 80, rows),
    )
    columns = {f"x{n}": kinds[n % 3]() for n in range(numbers)}
    columns |= {f"c{n}": random.choice(CATEGORIES[: 3 + n % 6], rows) for n in range(categories)}
    return pd.DataFrame(columns)


def planted_rule(random, frame, columns, share):
    """A function that selects about this share of the rows, by one condition on each column."""
    sets, left = {}, share
    for name in (name for name in columns if name.startswith("c")):
        values = np.unique(frame[name])
        size = max(round(len(values) * share ** (1 / len(columns))), 1)
        sets[name], left = random.choice(values, size, replace=False), left * len(values) / size
    numeric = [name for name in columns if name not in sets]
    signs = {name: random.choice([-1, 1]) for name in numeric}
    cuts = {
        name: np.quantile(signs[name] * frame[name], left ** (1 / len(numeric))) for name in numeric
    }

    def select(rows):
        tests = [rows[name].isin(values) for name, values in sets.items()]
        return np.all(tests + [signs[name] * rows[name] <= cuts[name] for name in numeric], axis=0)

    return select


def with_planted_rules(seed, rows, rules, share=0.14, base=0.15, rise=0.35):
    """The table with its target `y`, and a function that gives any rows' true rates."""
    random = np.random.default_rng(seed)
    frame = noise_columns(random, rows)
    planted = [planted_rule(random, frame, columns, share) for columns in rules]

    def rates(some):
        return base + rise * np.any([select(some) for select in planted], axis=0)

    return frame.assign(y=random.random(rows) < rates(frame)), rates


THREE_RULES = (("x0", "c3"), ("x1", "x2", "c5"), ("x3", "x4"))


def noise_table(seed, rows=1000, target="class", numbers=12, categories=6, many=0):
    random = np.random.default_rng(seed)
    frame = noise_columns(random, rows, numbers, categories)
    if many:
        frame["place"] = np.char.add("p", random.integers(many, size=rows).astype(str))
    targets = {
        "class": lambda: random.random(rows) < 0.3,
        "rare": lambda: random.permutation(rows) < 0.02 * rows,
        "normal": lambda: random.normal(size=rows),
        "zeros": lambda: (random.permutation(rows) < 0.03 * rows) * random.lognormal(5, 1, rows),
        "lognormal": lambda: random.lognormal(0, 2, rows),
        "cauchy": lambda: random.standard_cauchy(rows),
        "ties": lambda: random.poisson(0.7, rows),
    }
    return frame.assign(y=targets[target]())
