from itertools import pairwise

import numpy as np
import pytest

from discretization.tables import random_table, table_of
from hassescope import InputError, Settings, discretize, sample_path
from hassescope.classification.explanation import explain_row
from hassescope.classification.navigation import Navigator
from hassescope.discretization import Study
from hassescope.model.conditions import select
from hassescope.reading import load_table


def navigator_of(table, **options):
    labels = table.frame["y"].cat.codes.to_numpy(np.int64)
    return Navigator(table, labels, discretize(table, target="y", **options), "y"), labels


def chi_squared(labels, side):
    observed = np.array([[sum(labels[half] == c) for c in set(labels)] for half in (side, ~side)])
    expected = np.outer(observed.sum(axis=1), observed.sum(axis=0)) / len(labels)
    return ((observed - expected) ** 2 / expected).sum()


@pytest.mark.parametrize("seed", range(12))
def test_each_step_is_the_most_discriminating_one_until_the_concept_is_pure(seed):
    table = random_table(seed, gaps=seed % 2)
    table = table.take(np.arange(3 * len(table)) % len(table))  # More than a word of rows.
    navigator, labels = navigator_of(table)
    crosses = navigator.context.to_frame().to_numpy()
    for row in range(5):
        appeal = crosses[row].astype(float)
        for path in navigator.paths(table.take(np.array([row])), 3):
            extent = np.arange(len(table))
            for step in (*path.attributes, None):
                scores = {
                    attribute: appeal[attribute] * chi_squared(labels[extent], side)
                    for attribute, side in enumerate(crosses[extent].T)
                    if appeal[attribute] and not side.all() and len(set(labels[extent])) > 1
                }
                if step is None:
                    assert scores == {}
                    break
                assert scores[step] == pytest.approx(max(scores.values()))
                extent = extent[crosses[extent, step]]
                appeal[step] /= 2
            assert (
                path.counts.tolist() == np.bincount(labels[extent], None, len(path.counts)).tolist()
            )


def test_missing_unseen_and_far_values_get_an_answer_from_the_other_columns():
    table = table_of(
        x=[1.0] * 8 + [9.0] * 6, colour=["red"] * 8 + ["blue"] * 6, y=list("a" * 8 + "b" * 6)
    )
    new = table_of(x=[np.nan, 9, 1e9, np.nan], colour=["blue", "green", None, "green"])
    assert navigator_of(table)[0].predict(new).tolist() == [1, 1, 1, 0]


def test_a_gap_is_a_step_if_training_rows_have_it():
    table = table_of(x=[1.0, 2.0] * 5 + [np.nan] * 4, y=list("a" * 10 + "b" * 4))
    assert navigator_of(table)[0].predict(table_of(x=[np.nan, 1.5])).tolist() == [1, 0]


def test_a_journey_runs_along_the_diagrams_edges_and_leaves_its_own_row_out():
    study = Study.of_classes(load_table(sample_path("glass")), Settings(target="Type"))
    found = explain_row(study, row=70, paths=9)
    edges = set(map(tuple, found.lattice.edges.tolist()))
    assert found.lattice.sizes[0] == len(study.table) - 1
    for number, path in enumerate(found.paths):
        trail = found.trail(number)
        assert set(pairwise(trail)) <= edges
        assert found.masses[trail[-1]].tolist() == path.counts.tolist()


def test_rows_are_counted_as_in_the_source_and_may_lack_a_target():
    penguins = load_table(sample_path("penguins"))
    study = Study.of_classes(penguins, Settings(target="sex"))
    for row in (3, 9, 13, 343):
        found, sex = explain_row(study, row, paths=1), penguins.frame["sex"].iloc[row]
        steps = [found.lattice.context.attributes[at] for at in found.paths[0].attributes]
        assert steps and all(select(penguins, step.conditions)[row] for step in steps)
        assert (found.truth is None) if row < 10 else study.classes.names[found.truth] == sex


def test_no_path_is_refused():
    table = random_table(0)
    with pytest.raises(InputError, match="at least 1"):
        navigator_of(table)[0].predict(table, paths=0)
