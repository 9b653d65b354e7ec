from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hassescope as hs
from hassescope.lattice import irreducible_concepts
from lattice.twins import (
    any_contexts,
    context_from,
    edges_of,
    quickly,
    rows_of,
    slow_concepts,
    slow_covers,
)


def slow_down_arrows(context):
    rows, everything = rows_of(context), frozenset(range(context.n_attributes))
    return [
        everything.intersection(*(other for other in rows if other > row)) - row for row in rows
    ]


@quickly
@given(any_contexts)
def test_the_arrows_are_as_defined(context):
    arrows = hs.arrows(context)
    assert rows_of(context_from(arrows.down)) == slow_down_arrows(context)
    assert rows_of(context_from(arrows.up.T)) == slow_down_arrows(context.transposed())


@quickly
@given(any_contexts)
def test_reducing_leaves_one_object_or_attribute_for_each_irreducible_concept(context):
    lattice, reduced = hs.build_lattice(context), hs.reduce(context)
    below, above = (Counter(ends.tolist()) for ends in lattice.edges.T)
    marks = irreducible_concepts(lattice)
    assert marks.join.tolist() == [below[node] == 1 for node in range(len(lattice))]
    assert marks.meet.tolist() == [above[node] == 1 for node in range(len(lattice))]
    assert reduced.cells.shape == (marks.join.sum(), marks.meet.sum())
    for smaller in (reduced, hs.clarify(context)):
        same = hs.build_lattice(smaller)
        assert (len(same), len(same.edges)) == (len(lattice), len(lattice.edges))


def test_of_equal_rows_and_columns_the_first_stays():
    context = context_from([[1, 0, 1], [0, 1, 0], [1, 0, 1], [0, 0, 0]])
    assert hs.clarify(context).to_frame().equals(context.to_frame().iloc[[0, 1, 3], :2])
    assert hs.reduce(context).to_frame().equals(context.to_frame().iloc[:2, :2])
    assert hs.arrows(context).to_frame().iloc[0].tolist() == ["×", "↕", "×"]


@quickly
@given(any_contexts)
def test_the_aoc_poset_has_the_concepts_of_the_objects_and_of_the_attributes(context):
    rows, everything = rows_of(context), frozenset(range(context.n_attributes))
    closures = {everything.intersection(*(r for r in rows if each in r)) for each in everything}
    every = slow_concepts(context)
    expected = [each for each in every if frozenset(each[0]) in closures.union(rows)]
    poset = hs.aoc_poset(context)
    assert (sorted(poset), poset.complete) == (expected, expected == every)
    assert edges_of(poset) == slow_covers([each[0] for each in expected])


@quickly
@given(any_contexts, st.integers(0, 8))
def test_the_iceberg_has_the_concepts_with_enough_objects(context, least):
    every = slow_concepts(context)
    expected = [each for each in every if each[1] >= least]
    iceberg = hs.iceberg_lattice(context, least)
    assert (sorted(iceberg), iceberg.complete) == (expected, expected == every)


def test_a_support_below_one_is_a_share():
    context = context_from(np.arange(100)[:, None] < [6, 7, 8])
    assert hs.iceberg_lattice(context, 0.07).sizes.tolist() == [100, 8, 7]
    for wrong in (-1, np.nan, np.inf):
        with pytest.raises(hs.InputError, match="minimum support"):
            hs.iceberg_lattice(context, wrong)
