"""Do tests and intervals keep their level? Each line is sharp enough to tell 5% from 10%.

A line fails if its count would happen less than once in 200 times at a true rate of 5%. With the
default of 500 tables, a true rate of 10% then fails 24 times in 25. The exit status says whether
any line failed.
"""

import argparse
import sys
from functools import partial

import numpy as np
import pandas as pd
from harness import print_table
from scipy.special import expit
from scipy.stats import binom

import hassescope as hs
from hassescope.questions import ask
from hassescope.questions.units.errors import p_among_units
from hassescope.reading import load_table

MODES = ("global", "local", "linear-local", "quantile")
UNITS, ROWS_A_UNIT = 120, 8
SHAPES = {
    "line": lambda age: (age - 42) / 10,
    "wave and step": lambda age: np.sin(age / 6) + 2 * (age > 52.3),
}


def asked(frame, **options):
    settings = hs.Settings().replace(target="y", **options)
    return ask(load_table(frame, settings), settings)[1]


def misses(interval, truth):
    return interval is not None and not interval[0] <= truth <= interval[1]


def confirms_noise(method, random):
    frame = pd.DataFrame(random.random((60, 3)).round(2)).add_prefix("x")
    frame["y"] = random.permutation(np.arange(60) % 2 == 0)
    options = {"mode": random.choice(MODES), "top": 2, "evidence": 1, "memory_limit": 25}
    tested = hs.validate(hs.discover(frame, target="y", **options), method, repeats=19)
    return any(each.p_value and each.p_value <= 0.05 for each in tested.subgroups)


def finds_a_rule_in_weights(random):
    stratum, size = random.choice(list("abc"), 1500), random.normal(size=1500)
    weights = np.exp(size + 0.3 * random.normal(size=1500)) * np.where(stratum == "a", 8, 1)
    frame = pd.DataFrame({"stratum": stratum, "size": size, "w": weights})
    found = hs.discover(frame.assign(y=random.random(1500) < 0.3), target="y", weight="w", top=1)
    return any(each.earned for each in found.subgroups)


def log_rank(rows, life, spread, direction, random):
    """A tenth of the rows, which are followed for a shorter time, against the rest."""
    group = np.arange(rows) % 10 == 0
    lasts, until = random.exponential(life, rows), random.exponential(np.where(group, 5, 20))
    frame = pd.DataFrame(
        {"y": np.ceil(np.minimum(lasts, until)), "e": np.ceil(lasts) <= np.ceil(until)}
    )
    frame["w"] = random.lognormal(0, spread, rows)
    question = asked(frame, event="e", direction=direction, weight="w" if spread else "", unit="")
    return question.p_value(group) <= 0.05


def clinics(field, random):
    """600 clinics drive both the dose and the outcome. The true effect is 0."""
    clinic, (x, noise, more) = random.integers(600, size=3000), random.normal(size=(3, 3000))
    level = random.normal(size=600)[clinic]
    dose = level + 0.7 * x + more if field == "slope_on" else random.random(3000) < expit(level + x)
    frame = pd.DataFrame({"clinic": [f"c{each}" for each in clinic], "x": x, "t": dose})
    question = asked(frame.assign(y=level + x + noise), **{field: "t"})
    return misses(question.interval(question.target.all_rows), 0)


def with_units(figure, random):
    """Each unit has a level of its own. The group is a third of the units, and like the rest."""
    unit = np.repeat(np.arange(UNITS), ROWS_A_UNIT)
    level, (dose, noise), group = (
        random.normal(size=UNITS)[unit],
        random.normal(size=(2, len(unit))),
        unit % 3 == 0,
    )
    of_units = random.random(UNITS)[unit] < 0.5
    lasts, until = np.exp((level + noise) / 2), random.exponential(4, len(unit))
    times = {"y": np.minimum(lasts, until), "e": lasts < until}
    columns, options, truth = {
        "rate": ({"y": level + noise > 0}, {}, 0.5),
        "mean": ({"y": level + noise}, {}, 0),
        "median": ({"y": level + noise}, {"quality": "median-shift"}, 0),
        "effect, by row": ({"y": level * (dose > 0) + noise, "t": dose > 0}, {"treatment": "t"}, 0),
        "effect, by unit": ({"y": level + noise, "t": of_units}, {"treatment": "t"}, 0),
        "effect on survival": (times | {"t": of_units}, {"treatment": "t", "event": "e"}, 0),
        "slope": ({"y": level * (1 + dose) + noise, "d": dose}, {"slope_on": "d"}, 0),
        "bias": ({"y": dose, "p": dose + level + noise}, {"prediction": "p"}, 0),
    }.get(figure, (times, {"event": "e", "direction": "low"}, 1))
    question = asked(
        pd.DataFrame({"unit": unit, "group": group, **columns}), unit="unit", **options
    )
    if figure == "log-rank test":
        return max(question.p_value(group), p_among_units(question.scored, group, "low")) <= 0.05
    if figure == "survival curve":
        curve = question.picture(group).inside
        step = curve.times.searchsorted(1, "right") - 1
        return misses((curve.low[step], curve.high[step]), 0.5)
    is_detail = figure in ("bias", "hazard ratio")
    return misses(
        question.details(group)[0].interval if is_detail else question.interval(group), truth
    )


def finds_a_stand_in(kind, rows, shape, random):
    """The target follows age alone. Three other columns follow age too."""
    age = random.uniform(20, 65, rows).round(1)
    service = (age - 20 + random.normal(0, 2, rows)).round()
    frame = pd.DataFrame({"age": age, "service": service, "born": 2025 - age})
    frame["rank"] = np.array([*"pqrst"])[(service / 10).clip(0, 4).astype(int)]
    level = SHAPES[shape](age)
    frame["y"] = {
        "rate": random.random(rows) < expit(level - 1),
        "mean": level + random.normal(size=rows),
        "skewed mean": np.exp(level / 2 + 0.7 * random.normal(size=rows)),
    }[kind]
    return any(each.earned for each in hs.discover(frame, target="y", given="age", top=1).subgroups)


def finds_a_class_in_noise(classes, random):
    frame = pd.DataFrame(random.normal(size=(1000, 6)).round(2)).add_prefix("x")
    frame["kind"], frame["y"] = random.choice([*"pqrst"], 1000), random.integers(classes, size=1000)
    found = hs.discover_each(frame, target="y", top=1)
    return any(each.earned for result in found.values() for each in result.subgroups)


CASES = {
    **{
        f"Given age: {kind}, {shape}, {rows:,} rows": partial(finds_a_stand_in, kind, rows, shape)
        for kind in ("rate", "mean", "skewed mean")
        for shape in SHAPES
        for rows in (500, 5000)
    },
    **{f"Each of {n} classes in noise": partial(finds_a_class_in_noise, n) for n in (3, 10)},
    "Shuffles confirm noise": partial(confirms_noise, "permutation"),
    "Held-out rows confirm noise": partial(confirms_noise, "holdout"),
    "A column that only predicts the weight earns a rule": finds_a_rule_in_weights,
    **{
        f"Log-rank test, {name}, {direction}": partial(log_rank, *case, direction)
        for name, case in {
            "ties": (500, 10, 0),
            "rare events": (500, 500, 0),
            "weights": (1000, 10, 0.8),
        }.items()
        for direction in ("low", "high")
    },
    "600 clinics: the effect's interval misses": partial(clinics, "treatment"),
    "600 clinics: the slope's interval misses": partial(clinics, "slope_on"),
    **{
        f"Units: {figure}": partial(with_units, figure)
        for figure in (
            *("rate", "mean", "median", "effect, by row", "effect, by unit", "slope", "bias"),
            *("median time", "survival curve", "hazard ratio", "log-rank test"),
            "effect on survival",
        )
    },
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=500)
    parser.add_argument("--only", default="", help="the lines whose name holds this")
    arguments, failed = parser.parse_args(), []

    def line(name):
        count = sum(CASES[name](np.random.default_rng(seed)) for seed in range(arguments.tables))
        failed.append(binom.sf(count - 1, arguments.tables, 0.05) < 0.005)
        return name, f"{count} of {arguments.tables}", "too many" if failed[-1] else "ok"

    print_table(["Case", "Count", ""], (line(name) for name in CASES if arguments.only in name))
    sys.exit(any(failed))


if __name__ == "__main__":
    main()
