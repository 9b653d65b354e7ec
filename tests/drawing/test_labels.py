import numpy as np
import pandas as pd
import pytest

import hassescope as hs
from drawing.geometry import collisions, lattice_of
from hassescope.discretization.conceptual import context_of
from hassescope.drawing import Shading, draw, layout
from hassescope.drawing.labels import tightest
from hassescope.lattice import build_lattice, order, poset, stable_concepts
from lattice.twins import context_from, not_equal, random_context


def texts(diagram):
    return [[line for label in node.labels for line in label.lines] for node in diagram.nodes]


def test_an_object_and_an_attribute_share_their_node():
    diagram = draw(lattice_of(o0=["a0"], o1=["a1", "a2"], o2=["a2"]))
    assert sorted(texts(diagram)) == [[], [], ["a0", "o0"], ["a1", "o1"], ["a2", "o2"]]
    assert sum(node.disc.upper and node.disc.lower for node in diagram.nodes) == 3


def test_unlabelled_nodes_are_explained_by_legend_hover_and_full_labels():
    lattice = lattice_of(**{f"o{i}": [f"a{j}" for j in range(4) if j != i] for i in range(4)})
    diagram, middle = draw(lattice), lattice.find([0, 1])
    assert [texts(diagram)[node] for node in np.flatnonzero(lattice.sizes == 2)] == [[]] * 6
    assert any("nothing of its own" in key.text for key in diagram.legend)
    assert diagram.nodes[middle].tooltip == "a0, a1\n2 objects: o2, o3\nΔ 1"
    assert texts(draw(lattice, labels="full"))[middle] == ["a0, a1", "o2, o3"]


def test_many_rows_are_counted_and_not_listed():
    lattice = build_lattice(context_from([[0, 0], [0, 1], [1, 0], [1, 1]] * 50))
    assert [lines[-1] for lines in texts(draw(lattice))] == ["50 rows"] * 4
    assert [lines[-1] for lines in texts(draw(lattice, labels="counts"))] == [
        "200",
        "100",
        "100",
        "50",
    ]


def test_a_partial_diagram_leaves_out_conditions_that_follow_from_the_others():
    context = context_of(pd.DataFrame({"x": range(100), "y": range(100)}), scale="ranges")
    lattice = poset(context, [[], [0]])
    assert len(lattice[1].intent) == 8
    assert len(tightest(context, lattice[1].intent)) == 2
    assert texts(draw(lattice)) == [["all rows"], context.names([0])]


def test_the_tightest_bound_is_found_wherever_it_stands():
    """A search adds the finer cuts of its later rules at the end."""
    context = context_of(pd.DataFrame({"x": range(100)}), scale="ranges")
    backwards = context.select(attributes=np.arange(context.n_attributes)[::-1])
    for name in context.attribute_names:
        intent = backwards.numbers(backwards.intent(backwards.extent([name])))
        assert backwards.names(tightest(backwards, intent)) == [name]


@pytest.mark.parametrize("labels", ["reduced", "full", "counts"])
@pytest.mark.parametrize("limit", [20, 120])
def test_no_label_covers_another_or_a_disc_at_any_zoom(labels, limit):
    frame = random_context(1, 500, 12).to_frame().add_prefix("a rather long column name, ")
    diagram = draw(order(stable_concepts(hs.Context.from_frame(frame), limit)), labels=labels)
    for zoom in (0.5, 0.8, 1, 1.3, 2, 5):
        assert collisions(diagram, zoom) == []


@pytest.mark.parametrize("sample", ["living-beings", "planets", "numbers"])
def test_a_teaching_lattice_has_room_for_all_labels(sample):
    diagram = draw(build_lattice(hs.read_context(hs.sample_path(sample))))
    assert max(label.zoom for node in diagram.nodes for label in node.labels) <= 1
    assert collisions(diagram, 1) == []


def test_colours_part_at_the_centre_and_discs_grow_with_the_extent():
    lattice = build_lattice(not_equal(2))
    shading = Shading("Rate", [0.5, 0.9, 0.3, np.nan], centre=0.5, form="{:.0%}".format)
    diagram = draw(lattice, layout(lattice), shading=shading)
    assert [node.disc.tint for node in diagram.nodes] == pytest.approx([0, 1, -0.5, 0])
    assert [key.text for key in diagram.legend[:4]] == ["Rate:", "30%", "50%", "90%"]
    radii = [node.disc.radius for node in diagram.nodes]
    assert radii[0] > radii[1] == radii[2] > radii[3]


def test_positions_of_another_diagram_get_a_message():
    with pytest.raises(hs.InputError, match="for each of 4 concepts"):
        draw(build_lattice(not_equal(2)), [(0, 0), (1, 1)])


def test_too_many_concepts_or_none_get_a_message():
    with pytest.raises(hs.LimitError, match="16,384 concepts in one diagram"):
        draw(build_lattice(not_equal(14)))
    with pytest.raises(hs.InputError, match="no concept to draw"):
        draw(order(stable_concepts(not_equal(4), 1)))
