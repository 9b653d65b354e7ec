import io
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pytest
from PIL import Image

import hassescope as hs
from drawing.geometry import lattice_of
from hassescope.drawing import draw, export, to_graphml, to_pdf, to_png, to_svg, to_tikz, viewer
from hassescope.lattice import build_lattice, poset
from lattice.twins import not_equal

AWKWARD = "a_1 < 5% & <b>"


def elements(svg, tag):
    return list(ElementTree.fromstring(svg).iter(f"{{http://www.w3.org/2000/svg}}{tag}"))


def named(attribute):
    return draw(lattice_of(one=[attribute], other=["b"]))


def test_markup_in_a_name_stays_text():
    diagram = named(AWKWARD)
    assert AWKWARD in [text.text for text in elements(to_svg(diagram), "text")]
    assert r"a\_1 \textless{} 5\% \& \textless{}b\textgreater{}" in to_tikz(diagram)
    assert AWKWARD in dict(nx.parse_graphml(to_graphml(diagram)).nodes("intent")).values()


def test_control_characters_do_not_break_the_xml():
    diagram = named("a\x00\x0bb")
    assert "a  b" in [text.text for text in elements(to_svg(diagram), "text")]
    assert len(nx.parse_graphml(to_graphml(diagram))) == 4


def test_symbols_and_accents_are_drawn_with_glyphs_of_their_own():
    marks = "θΔ≤≠éßЖ\U0010fffd"  # No font has the last.
    assert len({to_png(named(mark)) for mark in marks}) == len(marks)


def test_png_has_the_shape_of_the_svg_and_pdf_embeds_the_font():
    diagram = named("θ ≤ é")
    svg, image = ElementTree.fromstring(to_svg(diagram)), Image.open(io.BytesIO(to_png(diagram)))
    assert image.size == pytest.approx(
        [2.5 * float(svg.get(side)) for side in ("width", "height")], abs=2
    )
    assert np.asarray(image.convert("L")).min() < 50
    assert b"SourceSansPro" in to_pdf(diagram)


def test_a_pdf_sets_other_scripts_as_sharp_pictures_and_the_typeface_as_text():
    assert b"/Subtype /Image" not in to_pdf(named("Tiếng Việt, Ελληνικά, Русский"))
    assert b"/Subtype /Image" in to_pdf(named("العربية"))


def test_graphml_holds_the_order_and_the_positions():
    diagram = draw(poset(not_equal(3), [[], [0], [1, 2]]), [(5, 0), (0, 10), (90, 20)])
    graph = nx.parse_graphml(to_graphml(diagram), node_type=int)
    assert list(graph.edges(data="skips")) == [(0, 1, False), (0, 2, True)]
    assert [graph.nodes[2][field] for field in ("x", "y", "size")] == [90, 20, 1]


def test_an_export_lights_the_filter_and_ideal_of_the_selection():
    lattice = build_lattice(not_equal(3))
    svg = to_svg(draw(lattice).selecting([lattice.find([0])]))
    lit = [int(g.get("data-node")) for g in elements(svg, "g") if g.get("class") == "node lit"]
    assert {lattice[node].intent for node in lit} == {(), (0,), (0, 1), (0, 2), (0, 1, 2)}


def test_an_export_spreads_the_nodes_until_every_label_has_room():
    diagram = draw(build_lattice(hs.read_context(hs.sample_path("living-beings"))), labels="full")
    labels = [label for node in diagram.nodes for label in node.labels]
    assert max(label.zoom for label in labels) > 1
    assert to_svg(diagram).count('class="label') == len(labels)


def test_an_unknown_suffix_names_the_known_ones():
    assert export(named("a"), ".SVG").startswith(b"<svg")
    with pytest.raises(hs.InputError, match=r"'\.bmp'.*'\.svg'"):
        export(named("a"), ".bmp")


def test_two_selected_concepts_light_only_the_lines_that_each_lights_alone():
    lattice = build_lattice(not_equal(3))
    atom, coatom = lattice.find([0]), lattice.find([1, 2])
    diagram = draw(lattice).selecting([atom, coatom])
    lit = [line for line in elements(to_svg(diagram), "line") if "lit" in line.get("class")]
    assert len(lit) == to_tikz(diagram).count(r"\draw[chosen") == 10  # Of the cube's 12.


def test_the_viewer_of_a_large_diagram_is_told_the_lights_of_the_selection_alone(monkeypatch):
    monkeypatch.setattr(viewer, "_MOST_LIT_AHEAD", 7)
    diagram = draw(build_lattice(not_equal(3))).selecting([1])
    assert viewer.selecting(viewer.picture(diagram), diagram)["lights"] == {"1": diagram.lit}
