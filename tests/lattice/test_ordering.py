import random

import networkx as nx
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from hassescope.lattice import (
    around,
    build_lattice,
    join,
    lower_neighbours,
    meet,
    order,
    poset,
    stable_concepts,
    upper_neighbours,
)
from lattice.twins import (
    any_contexts,
    context_from,
    edges_of,
    not_equal,
    quickly,
    random_context,
    slow_covers,
    slow_lattice,
)


@quickly
@given(any_contexts)
def test_edges_are_the_covers(context):
    lattice = build_lattice(context)
    assert edges_of(lattice) == slow_covers(slow_lattice(context))
    assert len(edges_of(lattice)) == len(lattice.edges)
    assert lattice.complete
    assert not lattice.skips.any()


@quickly
@given(any_contexts, st.integers(0, 99))
def test_any_set_gets_its_own_covers_and_knows_which_skip_concepts(context, seed):
    every = sorted(slow_lattice(context))
    rng = random.Random(seed)
    some = rng.sample(every, rng.randint(0, len(every)))
    part = poset(context, some)
    assert edges_of(part) == slow_covers(some)
    skipping = {(part[upper].intent, part[lower].intent) for upper, lower in part.edges[part.skips]}
    assert skipping == slow_covers(some) - slow_covers(every)
    assert part.complete == (len(some) == len(every))


def test_covers_hold_across_many_words_of_concepts():
    stable = order(stable_concepts(random_context(2, 200, 12, 0.6), limit=400))
    assert len(stable) > 200
    assert edges_of(stable) == slow_covers([concept.intent for concept in stable])


def test_covers_hold_across_slices():
    lattice = build_lattice(not_equal(15))
    uppers, lowers = lattice.edges.T
    assert len(np.unique(lattice.edges, axis=0)) == len(lattice.edges) == 15 * 2**14
    assert (np.bitwise_count(lattice.intents[uppers] ^ lattice.intents[lowers]) == 1).all()


def test_a_long_chain_fits_the_stacks():
    lattice = build_lattice(context_from(np.tri(300, k=-1)))
    assert lattice.edges.tolist() == [[number, number + 1] for number in range(300)]


@quickly
@given(any_contexts)
def test_neighbours_on_demand_are_those_of_the_whole_lattice(context):
    intents = slow_lattice(context)
    covers = slow_covers(intents)
    for intent in list(intents)[:8]:
        above = {(each.intent, intent) for each in upper_neighbours(context, intent)}
        below = {(intent, each.intent) for each in lower_neighbours(context, intent)}
        assert above | below == {pair for pair in covers if intent in pair}


@quickly
@given(any_contexts, st.integers(0, 99))
def test_meets_share_objects_and_joins_share_attributes(context, seed):
    extents = slow_lattice(context)
    first, second = random.Random(seed).choices(sorted(extents), k=2)
    assert extents[meet(context, first, second).intent] == extents[first] & extents[second]
    assert set(join(context, first, second).intent) == set(first) & set(second)


def test_around_holds_the_top_the_rules_their_conditions_and_their_joins():
    part = around(not_equal(8), [(0, 1, 2), (1, 2, 3)])
    expected = {(), (0,), (1,), (2,), (3,), (1, 2), (0, 1, 2), (1, 2, 3)}
    assert {concept.intent for concept in part} == expected


def test_around_gives_up_landmarks_but_never_a_rule():
    rules = [(0, 1), (2, 3), (4, 5)]
    assert {each.intent for each in around(not_equal(8), rules, 2)} == {(), *rules}
    assert {each.intent for each in around(not_equal(8), rules, 6)} == {(), (0,), (1,), *rules}


def test_the_graph_of_a_boolean_lattice_is_a_cube_with_edges_pointing_down():
    graph = build_lattice(not_equal(3)).to_networkx()
    assert nx.is_isomorphic(graph.to_undirected(), nx.hypercube_graph(3))
    assert len(nx.descendants(graph, 0)) == 7
    assert graph.nodes[7] == {"intent": ["0", "1", "2"], "size": 0, "delta": 0}
