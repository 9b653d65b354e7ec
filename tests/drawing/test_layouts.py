import numpy as np
import pytest

import hassescope as hs
from drawing.geometry import crossings, overlaps, points_down
from hassescope.drawing import layout
from hassescope.drawing.annealing import Annealer
from hassescope.drawing.flaws import Penalties, Scene
from hassescope.drawing.layers import layered
from hassescope.lattice import build_lattice, order, poset, stable_concepts
from lattice.twins import context_from, not_equal, random_context


def directions(points, edges):
    return {round(angle, 6) for angle in np.arctan2(*np.diff(points[edges], axis=1)[:, 0].T)}


@pytest.mark.parametrize("dimension", [3, 4])
def test_a_boolean_lattice_is_a_cube(dimension):
    lattice = build_lattice(not_equal(dimension))
    points = layout(lattice)
    assert len(directions(points, lattice.edges)) == dimension
    assert overlaps(points, lattice.edges) == 0


def test_living_beings_has_few_crossings_and_is_the_same_every_time():
    lattice = build_lattice(hs.read_context(hs.sample_path("living-beings")))
    points = layout(lattice)
    assert crossings(points, lattice.edges) <= 5
    assert overlaps(points, lattice.edges) == 0
    assert np.array_equal(points, layout(lattice))


def test_a_planar_lattice_has_no_crossing():
    lattice = build_lattice(hs.read_context(hs.sample_path("planets")))
    assert crossings(layout(lattice), lattice.edges) == 0


@pytest.mark.parametrize("seed", range(4))
def test_no_node_lies_on_a_foreign_edge_of_a_tangled_lattice(seed):
    lattice = build_lattice(random_context(seed, 12, 10))
    points = layout(lattice)
    assert 30 < len(lattice) < 75
    assert points_down(points, lattice.edges)
    assert overlaps(points, lattice.edges) == 0


@pytest.mark.parametrize("limit", [2, 5, 25, 300])
def test_a_poset_points_down_inside_its_frame(limit):
    lattice = order(stable_concepts(random_context(0, 3000, 14), limit))
    points = layout(lattice, (500, 400))
    assert points_down(points, lattice.edges)
    assert ((points >= 0) & (points <= (500, 400))).all()
    assert len(np.unique(points, axis=0)) == len(lattice)


@pytest.mark.parametrize("cells", [[[1]], [[0]], [[1, 0], [1, 1]], np.tri(6), np.eye(12)])
def test_chains_and_antichains_have_distinct_places(cells):
    lattice = build_lattice(context_from(cells))
    points = layout(lattice)
    assert points_down(points, lattice.edges)
    assert len(np.unique(points[np.isfinite(points).all(axis=1)], axis=0)) == len(lattice)


@pytest.mark.parametrize("values", [2, 12, 68])
def test_the_values_of_one_column_stand_in_one_row(values):
    lattice = build_lattice(context_from(np.eye(values)))
    points = layout(lattice)
    assert len(set(points[:, 1])) == 3
    assert crossings(points, lattice.edges) == overlaps(points, lattice.edges) == 0


def test_a_shallow_and_wide_lattice_has_no_node_on_a_foreign_edge():
    first, second = np.random.default_rng(0).integers(0, 7, (2, 80))
    lattice = build_lattice(context_from(np.c_[np.eye(7)[first], np.eye(7)[second]]))
    assert 50 < len(lattice) < 70
    assert overlaps(layout(lattice), lattice.edges) == 0


def test_concepts_without_any_edge_stand_apart():
    points = layout(poset(not_equal(4), [[0], [1], [2]]))
    assert len(np.unique(points, axis=0)) == 3


def test_added_concepts_leave_the_others_in_place():
    context = not_equal(5)
    before = poset(context, [[], [0, 1, 2], [3]])
    after = poset(context, [[], [0, 1, 2], [3], [0], [0, 1], [0, 1, 2, 3], [0, 1, 2, 3, 4]])
    kept = {
        after.find(each.intent): point for each, point in zip(before, layout(before), strict=True)
    }
    points = layout(after, kept=kept)
    assert np.allclose(points[list(kept)], list(kept.values()))
    assert points_down(points, after.edges)


@pytest.mark.parametrize("seed", range(10))
def test_the_kernel_counts_crossings_as_the_slow_twin_does(seed):
    lattice = build_lattice(random_context(seed, 7, 7))
    points = layered(len(lattice), lattice.edges)
    points[:, 0] = np.random.default_rng(seed).random(len(lattice))
    scene = Scene.of(lattice.edges, np.ones((len(lattice), 3)), np.array([900, 600]), stretch=True)
    everyone = np.ones((1, len(lattice)), bool)
    cost, _ = Annealer(scene).run(points, everyone, np.ones((1, 2)), Penalties(crossing=1), heat=1)
    assert round(cost**2) == crossings(points, lattice.edges)
