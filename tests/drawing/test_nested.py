from itertools import combinations

import numpy as np
import pytest

import hassescope as hs
from drawing.geometry import collisions
from hassescope.drawing import FORMATS, draw_nested, export, to_svg
from hassescope.lattice import build_lattice
from lattice.twins import not_equal, random_context


def oval_of(diagram, node):
    (oval,) = (
        number
        for number, (x, y, across, down) in enumerate(diagram.ovals)
        if np.hypot((node.x - x) / across, (node.y - y) / down) < 0.99
    )
    return oval


@pytest.mark.parametrize("seed", range(6))
def test_each_concept_has_the_oval_and_the_inner_place_of_its_two_parts(seed):
    context = random_context(seed, 10, 6)
    diagram = draw_nested(context, ["0", "1", "2"])
    assert sorted(diagram.lattice) == sorted(build_lattice(context))
    places = []
    for concept, node in zip(diagram.lattice, diagram.nodes, strict=False):
        oval = oval_of(diagram, node)
        offset = np.subtract(node[:2], diagram.ovals[oval][:2]).round(3).tolist()
        parts = [[each for each in concept.intent if (each < 3) == side] for side in (True, False)]
        places.append((parts, [oval, offset]))
    for (parts, place), (other_parts, other_place) in combinations(places, 2):
        for side in (0, 1):
            assert (parts[side] == other_parts[side]) == (place[side] == other_place[side])
    assert collisions(diagram, 1) == []


def test_just_the_places_that_an_implication_rules_out_are_faint():
    planets = hs.read_context(hs.sample_path("planets"))
    diagram = draw_nested(planets, ["near", "far"], ["moon", "no moon"])
    assert (len(diagram.lattice), len(diagram.ovals)) == (7, 4)
    assert to_svg(diagram).count('class="rim faint"') == 16 - 7 + 1  # One is in the legend.
    assert not any(node.disc.faint for node in draw_nested(not_equal(4), ["0", "1"]).nodes)


def test_columns_stand_for_their_attributes_and_every_format_is_written():
    diagram = draw_nested(hs.context_of(hs.sample_path("penguins")), "island", "species")
    assert len(diagram.ovals) == 5
    assert "island = Dream" in to_svg(diagram)
    assert all(len(export(diagram, suffix)) > 1000 for suffix in FORMATS)


@pytest.mark.parametrize(
    "outer, inner, message",
    [(["0"], ["0"], "two groups"), (["x"], None, "no attribute or column"), (["0"], None, "inner")],
)
def test_unusable_groups_are_refused(outer, inner, message):
    with pytest.raises(hs.InputError, match=message):
        draw_nested(not_equal(25), outer, inner)
