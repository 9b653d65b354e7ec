"""Does each question find what was planted and nothing else, and how does it fare beside peers?

A first rule has the right columns if it is earned and has just the planted ones. It also has the
right rows if, of those that are in it or in the planted rule, at least 80% are in both.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import question_tables as makers
from harness import best_time, duration, print_table, run_peer
from question_tables import MAKERS, PLANTED_COLUMNS, question_table

import hassescope as hs
from hassescope.discovery.problem import cut_and_scale
from hassescope.discovery.solving import solve
from hassescope.model.conditions import select
from hassescope.questions import ask, halves
from hassescope.reading import load_table
from hassescope.reading.samples import SAMPLES

SPLITS = 5


def judge_first_rule(maker, seed):
    frame, options, inside = question_table(maker, seed, is_planted=True)
    found = hs.discover(frame, top=1, **options)
    first = found.subgroups[0]
    rows = select(found.problem.table, first.conditions)
    columns = {each.column for each in first.conditions}
    overlap = (rows & inside).sum() / (rows | inside).sum()
    has_columns = bool(first.earned and columns == set(PLANTED_COLUMNS))
    return has_columns, has_columns and overlap >= 0.8


def raises_alarm(maker, seed):
    frame, options, _ = question_table(maker, seed, is_planted=False)
    return any(each.earned for each in hs.discover(frame, top=1, **options).subgroups)


def planted(tables):
    def row(maker):
        right = np.sum([judge_first_rule(maker, seed) for seed in range(tables // 4)], axis=0)
        alarms = sum(raises_alarm(maker, seed) for seed in range(1000, 1000 + tables))
        return maker.__name__, *(f"{n} of {tables // 4}" for n in right), f"{alarms} of {tables}"

    print_table(["Question", "Right columns", "Right rows too", "False alarms"], map(row, MAKERS))


def strength(question, rows):
    """The share of the rows times how far their mean score lies out, in standard deviations."""
    scores = question.scored.values * (1.0 if question.direction == "high" else -1.0)
    return float(np.mean(rows * (scores - scores.mean())) / scores.std())


def beside_a_tree(frame, settings, folder):
    """The first rule's strength on fresh rows, and that of the tree's best node."""
    table, question = ask(load_table(frame, settings), settings)
    features = pd.get_dummies(table.frame[table.features(settings.target)]).astype(float)
    own = {"effect": "arms", "survival": "events"}.get(question.offer.name)
    ours, splits, fresh_questions = [], [], []
    for seed in range(SPLITS):
        (rows, searched), (fresh_rows, fresh) = halves(table, question, np.random.default_rng(seed))
        first = solve(cut_and_scale(rows, searched, settings), settings).subgroups[0]
        ours.append(strength(fresh, select(fresh_rows, first.conditions)))
        splits.append(folder / f"{seed}.npz")
        np.savez(
            splits[-1],
            searched=features.loc[rows.frame.index],
            fresh=features.loc[fresh_rows.frame.index],
            target=searched.target.values if own else searched.scored.values,
            marks=getattr(searched, own) if own else [],
        )
        fresh_questions.append((searched, fresh))
    trees = run_peer("run_trees.py", kind=question.offer.name, files=splits)
    theirs = []
    for (searched, fresh), (nodes, fresh_nodes) in zip(fresh_questions, trees, strict=True):
        best = np.argmax([strength(searched, np.array(node)) for node in nodes])
        theirs.append(strength(fresh, np.array(fresh_nodes[best])))
    return f"{np.mean(ours):.3f}", f"{np.mean(theirs):.3f}"


def trees(_tables):
    cases = {}
    for maker in (makers.experiment, makers.observed, makers.survival, makers.wrong_classes):
        frame, options, _ = question_table(maker, 0, is_planted=True)
        cases[f"Planted: {maker.__name__}"] = frame, hs.Settings(**options)
    for name in ("pensions", "smokers", "wine-model", "wages"):
        cases[SAMPLES[name].title] = SAMPLES[name].path, SAMPLES[name].settings
    with tempfile.TemporaryDirectory() as folder:
        print_table(
            ["First rule on fresh rows", "Hassescope", "Best node of a tree"],
            (
                [name, *beside_a_tree(frame, settings.replace(top=1), Path(folder))]
                for name, (frame, settings) in cases.items()
            ),
        )


def times(_tables):
    """The numeric target has the same rule planted, and as much noise."""

    def seconds(frame, options):
        settings = hs.Settings(**options)
        table = load_table(frame, settings)
        asking, asked = best_time(lambda: ask(table, settings), repeats=2)
        searching, _ = best_time(lambda: solve(cut_and_scale(*asked, settings), settings))
        return (asking, searching) if asked[1].fits else (0.0, asking + searching)

    def row(maker):
        frame, options, inside = question_table(maker, 0, is_planted=True)
        fitting, rest = seconds(frame, options)
        numbers = 0.5 * inside + np.random.default_rng(0).normal(size=len(frame))
        _, plain = seconds(frame.loc[:, :"c5"].assign(y=numbers), {"target": "y"})
        return (
            maker.__name__,
            duration(fitting) if fitting else "",
            duration(rest),
            f"{rest / plain:.1f}×",
        )

    print_table(["Question", "Fitting", "The rest", "Against a numeric target"], map(row, MAKERS))


def model_searches(_tables):
    """Whole runs from a DataFrame, with the fitting. The peers seek shorter rules than ours."""

    def row(title, script, frame, options, folder):
        frame.to_csv(file := Path(folder) / "table.csv", index=False)
        ours, _ = best_time(lambda: hs.discover(frame, **options))
        peer = run_peer(script, file=file)
        if peer is None:
            return title, duration(ours), "over 10 min", ""
        return title, duration(ours), duration(peer["seconds"]), f"{peer['seconds'] / ours:.0f}×"

    classes, options, _ = question_table(makers.wrong_classes, 0, is_planted=True)
    classes["guess"] = 0.5 * classes["guess"] + np.random.default_rng(0).uniform(
        0, 0.5, len(classes)
    )
    slopes = question_table(makers.slope, 0, is_planted=True)[:2]
    with tempfile.TemporaryDirectory() as folder:
        cases = (
            ("A model's errors; pysubgroup's ROC AUC", "run_pysubgroup_auc.py", classes, options),
            ("A slope; pysubdisc's double regression", "run_pysubdisc_slope.py", *slopes),
        )
        print_table(
            ["Search", "Hassescope", "Peer", "Ratio"], (row(*each, folder) for each in cases)
        )


def main() -> None:
    parts = {each.__name__: each for each in (planted, trees, times, model_searches)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts)
    parser.add_argument("--tables", type=int, default=200, help="noise tables for each question")
    arguments = parser.parse_args()
    for name in [arguments.only] if arguments.only else parts:
        parts[name](arguments.tables)


if __name__ == "__main__":
    main()
