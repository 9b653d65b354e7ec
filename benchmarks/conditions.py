"""Conditions on dates, tags, words and rare categories: planted, on noise, and on real messages."""

import json
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from harness import best_time, data_folder, duration, print_table, run_peer
from tables import noise_columns

import hassescope as hs
from hassescope.model.conditions import select
from hassescope.reading import load_table

ROWS, PLANTED_TABLES, NOISE_ROWS, NOISE_TABLES, SPLITS = 30_000, 30, 3_000, 200, 10
TAGS = np.array([f"tag{letter}" for letter in "abcdefghijklmnop"])
WORDS = np.array([f"w{number}" for number in range(5_000)])


def moments(random, rows):
    return pd.Timestamp("2022-01-01") + pd.to_timedelta(
        random.integers(3 * 365 * 1440, size=rows), "min"
    )


def tags(random, rows):
    return ["|".join(TAGS[each]) or "none" for each in random.random((rows, len(TAGS))) < 0.15]


def texts(random, rows):
    """Twelve words each, as frequent as Zipf's law has them."""
    shares = 1 / np.arange(1, len(WORDS) + 1)
    return [" ".join(each) for each in random.choice(WORDS, (rows, 12), p=shares / shares.sum())]


def shops(random, rows):
    return np.char.add("shop ", random.integers(800, size=rows).astype(str))


COLUMNS = {"time": moments, "tags": tags, "note": texts, "shop": shops}
PLANTED = {
    "Weekend nights": ("time", lambda f: (f["time"].dt.day_of_week >= 5) & (f["time"].dt.hour < 5)),
    "Summers": ("time", lambda f: f["time"].dt.month.isin([6, 7, 8])),
    "Hours across midnight": ("time", lambda f: f["time"].dt.hour.isin([22, 23, 0, 1, 2])),
    "One shop of 800": ("shop", lambda f: f["shop"] == "shop 417"),
    "A tag with a number": ("tags", lambda f: f["tags"].str.contains("tagc") & (f["x0"] > 50)),
    "A word": ("note", lambda f: f["note"].str.contains(r"\bw40\b")),
}


def table(seed, rows, column):
    random = np.random.default_rng(seed)
    frame = noise_columns(random, rows, 3, 2).assign(**{column: COLUMNS[column](random, rows)})
    return frame, random


def recovered(label):
    """A rate of 5% is raised to 30%, or 60% in the one shop. A rule must share 90% of the rows."""
    (column, rows_of), hits = PLANTED[label], 0
    for seed in range(PLANTED_TABLES):
        frame, random = table(seed, ROWS, column)
        inside = rows_of(frame).to_numpy()
        y = random.random(ROWS) < np.where(inside, 0.6 if column == "shop" else 0.3, 0.05)
        found = hs.discover(frame.assign(y=y), target="y")
        masks = (select(found.problem.table, s.conditions) for s in found.subgroups if s.earned)
        hits += any((each & inside).sum() >= 0.9 * (each | inside).sum() for each in masks)
    return label, f"{hits} of {PLANTED_TABLES}"


def false_alarms(column):
    alarms = 0
    for seed in range(NOISE_TABLES):
        frame, random = table(seed, NOISE_ROWS, column)
        frame = frame[["x0", column]].assign(y=random.random(NOISE_ROWS) < 0.2)
        alarms += hs.discover(frame, target="y", top=1).subgroups[0].earned
    return column, f"{alarms / NOISE_TABLES:.1%}"


def explained(messages, seed):
    order = np.random.default_rng(seed).permutation(len(messages))
    halves = [messages.iloc[order[start::2]] for start in (0, 1)]
    found = hs.discover(halves[0], target="class", positive="spam")
    searched, fresh = (
        np.column_stack(
            [np.ones(len(rows)), *(select(rows, s.conditions) for s in found.subgroups)]
        )
        for rows in map(load_table, halves)
    )
    known, new = ((each["class"] == "spam").to_numpy(float) for each in halves)
    return 1 - ((new - fresh @ np.linalg.lstsq(searched, known)[0]) ** 2).mean() / new.var()


def on_messages(messages):
    ours, _ = best_time(lambda: hs.discover(messages, target="class", positive="spam"))
    with tempfile.TemporaryDirectory() as folder:
        by_class = [each.tolist() for _, each in messages.groupby("class")["text"]]
        Path(folder, "texts.json").write_text(json.dumps(by_class))
        theirs = run_peer("run_pypremise.py", file=Path(folder, "texts.json"))["seconds"]
    share = np.mean([explained(messages, seed) for seed in range(SPLITS)])
    frame, random = table(0, 100_000, "note")
    frame["y"] = random.random(len(frame)) < 0.05 + 0.3 * frame["note"].str.contains(r"\bw40\b")
    many, _ = best_time(lambda: hs.discover(frame, target="y"))
    print_table(
        ["Explained", "Hassescope", "pypremise", "Ratio", "100,000 texts"],
        [
            (
                f"{share:.3f}",
                duration(ours),
                duration(theirs),
                f"{theirs / ours:.1f}×",
                duration(many),
            )
        ],
    )


if __name__ == "__main__":
    on_messages(pd.read_csv(data_folder(__doc__) / "text" / "sms.csv.gz"))
    print_table(["Planted", "Recovered"], map(recovered, PLANTED))
    print_table(["Noise with this column", "Tables with a finding"], map(false_alarms, COLUMNS))
