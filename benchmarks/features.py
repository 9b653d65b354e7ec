"""Every question and every command, in Python, on the command line and in the explorer.

Each goes from a CSV file of generated orders to its result. The explorer runs in Streamlit's test
harness, so its times lack the browser's drawing.
"""

import argparse
import logging
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from harness import best_time, duration, print_table
from scipy.special import expit

import hassescope as hs
from hassescope.reading import Upload

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from driving import Explorer

FEATURES = ["age", "income", "basket", "plan", "channel", "region", "device"]
QUESTIONS = {
    "A rate": ([], {"target": "returned"}),
    "A mean": ([], {"target": "spend"}),
    "A median": ([], {"target": "spend", "quality": "median-shift"}),
    "A ratio": ([], {"target": "clicks", "per": "visits"}),
    "An effect": ([], {"target": "spend", "treatment": "treated"}),
    "A model's errors": ([], {"target": "spend", "prediction": "forecast"}),
    "Survival": ([], {"target": "months", "event": "event"}),
    "A slope": ([], {"target": "spend", "slope_on": "discount"}),
    "A change": ([], {"target": "returned", "period": "year", "before": "2023", "after": "2024"}),
    "Customers who repeat": (["customer_id"], {"target": "returned"}),
    "Dates and words": (["ordered", "note"], {"target": "returned"}),
    "Within a rule": ([], {"target": "returned", "within": "channel = app"}),
    "Given a column": ([], {"target": "returned", "given": "age"}),
}


def orders(rows):
    random = np.random.default_rng(7)
    who, count = random.integers(rows // 8, size=rows), rows // 8
    frame = pd.DataFrame(
        {
            "customer_id": who,
            "age": random.integers(18, 80, rows),
            "income": random.lognormal(10, 0.5, rows).round(),
            "basket": random.poisson(3, rows),
            "plan": random.choice(["basic", "plus", "pro"], rows),
            "channel": random.choice(["app", "web", "phone"], rows),
            "region": random.choice([f"{a}{b}land" for a in "BDGK" for b in "aeiou"], rows),
            "device": random.choice(["phone", "tablet", "laptop"], rows),
            "ordered": pd.Timestamp("2023")
            + pd.to_timedelta(random.integers(17_544, size=rows), "h"),
            "note": [
                " ".join(each)
                for each in np.char.add("w", (random.zipf(1.3, (rows, 6)) % 900).astype(str))
            ],
            "treated": random.integers(2, size=rows),
            "discount": random.uniform(0, 30, rows).round(1),
            "visits": 1 + random.poisson(4, rows),
        }
    )
    group = ((frame["age"] > 45) & (frame["plan"] == "pro")).to_numpy()
    frame["year"] = frame["ordered"].dt.year
    odds = random.normal(-1.5, 0.7, count)[who] + group * (1 + (frame["year"] == 2024))
    frame["forecast"] = (40 + 3 * frame["basket"]).round(1)
    extra = group * (10 + 10 * frame["treated"] + frame["discount"] / 2)
    lasts, until = random.exponential(np.where(group, 40, 15)), random.uniform(1, 60, rows)
    return frame.assign(
        returned=random.random(rows) < expit(odds),
        spend=(frame["forecast"] + extra + random.normal(0, 15, rows)).round(2),
        clicks=random.poisson(frame["visits"] * (1 + group / 2)),
        months=np.minimum(lasts, until).round(1),
        event=(lasts < until) * 1,
    )


def seconds(job):
    return duration(best_time(job, repeats=1, budget=3)[0])


def command(name, file, *words):
    line = [sys.executable, "-m", "hassescope_explorer", name, str(file), *words]
    subprocess.run(line, check=True, capture_output=True)


def explorer(page, file, searches, **options):
    app = Explorer.open(page, Upload(file.name, file.read_bytes()), **options)
    (app.search() if searches else app.settle()).workspace.stop_all()


def questions(frame, file):
    for name, (more, options) in QUESTIONS.items():
        own = [each for each in options.values() if each in frame and each not in FEATURES]
        frame[[*FEATURES, *more, *own]].to_csv(file, index=False)
        words = [f"--{key.replace('_', '-')}={value}" for key, value in options.items()]
        yield (
            name,
            seconds(partial(hs.discover, file, **options)),
            seconds(partial(command, "discover", file, *words)),
            seconds(partial(explorer, "explore", file, True, **options)),
        )


def commands(frame, file):
    def context():
        return hs.context_of(hs.read_table(file))

    plan = {"target": "plan"}
    jobs = {
        "Every class": (
            lambda: hs.discover_each(file, **plan),
            "discover --each-class --target=plan",
            None,
        ),
        "Cuts": (lambda: hs.discretize(file, **plan), "discretize --target=plan", "cuts"),
        "The 200 most stable concepts": (
            lambda: hs.stable_concepts(context(), 200),
            "lattice --stable=200",
            None,
        ),
        "The canonical basis": (lambda: hs.canonical_basis(context()), "implications", None),
        "Reducing": (lambda: hs.reduce(context()), "reduce", None),
    }
    frame[["age", "basket", "plan", "channel", "device"]].to_csv(file, index=False)
    for name, (job, line, page) in jobs.items():
        first, *words = line.split()
        shown = seconds(partial(explorer, page, file, False, **plan)) if page else ""
        yield name, seconds(job), seconds(partial(command, first, file, *words)), shown


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", type=int, nargs="*", default=[2_000, 200_000])
    logging.disable(logging.WARNING)
    with tempfile.TemporaryDirectory() as folder:
        for rows in parser.parse_args().rows:
            table = orders(rows), Path(folder, "orders.csv")
            header = [f"{rows:,} rows", "Python", "Command line", "Explorer"]
            print_table(header, (row for part in (questions, commands) for row in part(*table)))
