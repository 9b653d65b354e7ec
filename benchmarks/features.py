"""Every question and every feature, in Python, on the command line and in the explorer.

Each goes from a file of generated orders to its result. The explorer runs in Streamlit's test
harness, so its times have the clicks on the way, but lack the browser's drawing. A cell is empty
where an interface does not offer the feature, or not for so many rows.
"""

import argparse
import logging
import re
import sqlite3
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from contextlib import chdir, closing
from functools import partial
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
import pandas as pd
import streamlit as st
from harness import best_time, duration, print_table
from scipy.special import expit

import hassescope as hs
from hassescope import drawing, lattice
from hassescope.base.limits import LESSON_OBJECTS
from hassescope.drawing.parts import neighbourhood
from hassescope.reading import Upload
from hassescope.reading.sources import place_of

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from driving import Explorer

CSV, SAVED = "orders.csv", "orders.hassescope"
CLICKED = ("button", "menu_button")
FEW = ["age", "basket", "plan", "channel", "device"]
"""Their lattice has at most 2,305 concepts."""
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


class Feature(NamedTuple):
    name: str
    columns: Sequence[str]
    python: Callable[[], object] | None
    command: Sequence[str] | None
    explorer: Callable[[], Explorer] | None


def opened(page, source=CSV, **settings):
    if isinstance(source, str):
        source = Upload(source, Path(source).read_bytes())
    return Explorer.open(page, source, **settings)


def searched(source=CSV, **settings):
    return opened("search", source, **settings).search()


def explored(**settings):
    return opened("data", **settings).search().go_to("explore")


def after(start, *moves):
    """Each move is a widget's key, with its new value unless it is a button."""

    def walk():
        app = start()
        for key, *value in moves:
            [widget] = (each for each in app._tree if getattr(each, "key", None) == key)
            (widget.click if widget.type in CLICKED else widget.set_value)(*value).run()
            if any(job.running for job in app.workspace.jobs):
                app.settle()
        return app

    return walk


def downloading(filename, walk):
    def download():
        with patch("streamlit.download_button", wraps=st.download_button) as button:
            app = walk()
        makers = {call.args[2]: call.args[1] for call in button.call_args_list}
        makers[filename]()
        return app

    return download


def as_options(settings):
    return [f"--{key.replace('_', '-')}={value}" for key, value in settings.items()]


def questions(frame):
    for name, (more, asked) in QUESTIONS.items():
        own = [each for each in asked.values() if each in frame and each not in FEATURES]
        yield Feature(
            name,
            [*FEATURES, *more, *own],
            partial(hs.discover, CSV, **asked),
            ["discover", CSV, *as_options(asked)],
            partial(searched, **asked),
        )


def sources(frame):
    """A sample is asked for, as a table is large by itself only past a million rows."""
    rows = frame[[*FEATURES, "returned"]]
    rows.to_parquet("orders.parquet")
    with closing(sqlite3.connect("orders.sqlite")) as database:
        rows.to_sql("orders", database, index=False)
    sample = {"sample_rows": len(frame) // 2}
    for name, file, more in [
        ("Parquet, by a sample", "orders.parquet", sample),
        ("SQLite, whole", "orders.sqlite", {"table": "orders"}),
        ("SQLite, by a sample", "orders.sqlite", {"table": "orders", **sample}),
    ]:
        asked = {"target": "returned", **more}
        yield Feature(
            name,
            [],
            partial(hs.discover, file, **asked),
            ["discover", file, *as_options(asked)],
            partial(searched, place_of(file), **asked),
        )


def results(frame):
    """Each includes the search, but for opening."""
    columns, line = [*FEATURES, "returned"], ["discover", CSV, "--target=returned"]
    found = partial(hs.discover, CSV, target="returned")
    shown = partial(explored, target="returned")
    handing_on = after(shown, ("panel", "Hand on"))
    yield Feature(
        "A held-out test",
        columns,
        lambda: hs.validate(found(), "holdout"),
        [*line, "--validate=holdout"],
        after(shown, ("panel", "Test"), ("hold-out",)),
    )
    yield Feature(
        "The report",
        columns,
        lambda: hs.export(found(), ".html"),
        [*line, "--output=report.html"],
        downloading("orders-report.html", handing_on),
    )
    yield Feature(
        "Saving",
        columns,
        lambda: hs.save_analysis(found(), SAVED),
        [*line, f"--output={SAVED}"],
        downloading(SAVED, handing_on),
    )

    def reopened():
        app = Explorer.open("data", "planets")
        app.workspace.open(Upload(SAVED, Path(SAVED).read_bytes()))
        return app.go_to("explore")

    if not Path(SAVED).exists():
        hs.save_analysis(hs.discover(frame[columns], target="returned"), SAVED)
    yield Feature("Opening", [], partial(hs.open_analysis, SAVED), None, reopened)
    yield Feature(
        "Every class",
        FEW,
        partial(hs.discover_each, CSV, target="plan"),
        ["discover", CSV, "--each-class", "--target=plan"],
        after(partial(explored, target="plan"), ("every-class",)),
    )


def cuts(_frame):
    columns, page = [*FEW, "returned"], partial(opened, "cuts", target="returned")

    def classify():
        rows = hs.read_table(CSV)
        return hs.NavigationClassifier().fit(rows[FEW], rows["returned"]).predict(rows[FEW][:1])

    yield Feature(
        "Cuts",
        columns,
        partial(hs.discretize, CSV, target="returned"),
        ["discretize", CSV, "--target=returned"],
        after(page, ("cuts-for_search", False)),
    )
    yield Feature(
        "Classifying a row", columns, classify, None, after(page, ("cuts-view", "Classify"))
    )

    def compared():
        app = after(page, ("cuts-view", "Compare"))()
        [button] = (each for each in app.button if each.label == "Compare the modes")
        return button.click().run().settle()

    yield Feature(
        "Comparing the modes",
        columns,
        partial(hs.compare, CSV, target="returned"),
        ["compare", CSV, "--target=returned"],
        compared,
    )


def views(_frame):
    """Each is drawn. The explorer's sliders start at about as many concepts as the others draw."""
    three = ["age", "plan", "channel"]
    for name, columns, view, options, part in [
        ("Stable concepts", FEW, "Stable", ["--stable=28"], _stable),
        ("An iceberg", FEW, "Iceberg", ["--min-support=0.15"], partial(_iceberg, 0.15)),
        ("The AOC poset", three, "AOC poset", ["--aoc"], hs.aoc_poset),
        ("A whole lattice, of three columns", three, "Whole", [], hs.build_lattice),
        ("A whole lattice, of five", FEW, "Whole", [], hs.build_lattice),
        ("A concept's neighbours", FEW, "Walk", None, _neighbours),
    ]:
        yield Feature(
            name,
            columns,
            lambda part=part: drawing.to_svg(drawing.draw(part(hs.context_of(CSV)))),
            None if options is None else ["lattice", CSV, *options, "--output=lattice.svg"],
            after(partial(opened, "explore"), ("view", view)),
        )


def _stable(context):
    return lattice.order(hs.stable_concepts(context, 28))


def _iceberg(support, context):
    return hs.iceberg_lattice(context, support)


def _neighbours(context):
    return neighbourhood(context, ()).lattice


def lessons(frame):
    def lesson(topic, *moves):
        loaded = ("learn-title", "The loaded data")
        return after(partial(opened, "learn"), ("learn-topic", topic), loaded, *moves)

    def small(topic, *moves):
        return lesson(topic, *moves) if len(frame) <= LESSON_OBJECTS else None

    def feature(name, work, command, walk):
        line = command and [command[0], CSV, *command[1:]]
        return Feature(name, FEW, work and (lambda: work(hs.context_of(CSV))), line, walk)

    def sofia(context):
        return hs.sd_sofia(context, frame["returned"], textbook=True)

    premise, conclusion, sought = "plan = pro", "channel = app", ("learn-class", "plan = pro")
    yield feature(
        "The canonical basis", hs.canonical_basis, ["implications"], lesson("Implications")
    )
    yield feature(
        "Whether it follows",
        lambda context: hs.follows(context, [premise], [conclusion]),
        ["implications", f"--if={premise}", f"--then={conclusion}"],
        lesson(
            "Does it follow?",
            ("learn-follows-premise", [premise]),
            ("learn-follows-conclusion", [conclusion]),
        ),
    )
    yield feature(
        "Association rules",
        lambda context: hs.association_rules(context, 0.01, 0.3),
        ["implications", "--min-support=0.01", "--min-confidence=0.3"],
        lesson("Association rules", ("learn-support", 1), ("learn-confidence", 30)),
    )
    yield feature(
        "A nested diagram",
        lambda context: drawing.to_svg(drawing.draw_nested(context, ["age"], ["basket"])),
        ["lattice", "--outer=age", "--inner=basket", "--output=nested.svg"],
        lesson("Nested diagrams"),
    )
    yield feature("Reducing", hs.reduce, ["reduce"], small("Reducing", ("learn-stage", "reduced")))
    if walk := small("Exploration", ("learn-with-objects", True), ("learn-start",)):
        Path("orders.cxt").write_text(hs.write_cxt(hs.context_of(frame[FEW])), encoding="utf-8")
        yield Feature(
            "Exploration, to its first question",
            FEW,
            lambda: hs.Exploration.start(hs.read_context("orders.cxt")).question,
            ["explore-attributes", "orders.cxt"],
            walk,
        )
    yield feature("SD-SOFIA on a context", sofia, None, small("SD-SOFIA", sought))
    yield Feature(
        "A conceptual scale",
        FEW,
        lambda: hs.scaled_context(CSV, {"basket": "interordinal"}),
        None,
        after(partial(opened, "learn"), ("learn-topic", "Scaling"), ("learn-column", "basket")),
    )
    for topic, *moves in [("Concepts",), ("Stability",), ("Quality", sought), ("Exercises",)]:
        if walk := small(topic, *moves):
            yield feature(f"The lesson {topic}", None, None, walk)


def run_command(words):
    line = [sys.executable, "-m", "hassescope_explorer", *words]
    subprocess.run(line, input=b"q\n", check=True, capture_output=True)


def run_explorer(walk):
    app = walk()
    app.workspace.stop_all()
    assert not app.errors, app.errors


def timed(frame, feature):
    """On a small table, the first call in this process may be mostly imports, and is repeated."""

    def seconds(job, repeats):
        return duration(best_time(job, repeats)[0])

    name, columns, python, command, walk = feature
    if columns:
        frame[columns].to_csv(CSV, index=False)
    repeats = int(len(frame) <= LESSON_OBJECTS)
    return (
        name,
        seconds(python, repeats) if python else "",
        seconds(partial(run_command, command), 0) if command else "",
        seconds(partial(run_explorer, walk), repeats) if walk else "",
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", type=int, nargs="*", default=[LESSON_OBJECTS, 200_000])
    parser.add_argument("--only", default="", help="a pattern for the names of the features")
    arguments = parser.parse_args()
    logging.disable(logging.WARNING)
    for rows in arguments.rows:
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            table, parts = orders(rows), (questions, sources, results, cuts, views, lessons)
            features = (each for part in parts for each in part(table))
            chosen = (each for each in features if re.search(arguments.only, each.name))
            header = [f"{rows:,} rows", "Python", "Command line", "Explorer"]
            print_table(header, (timed(table, each) for each in chosen))
