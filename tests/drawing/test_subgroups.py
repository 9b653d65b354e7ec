"""The diagram of a result."""

from functools import cache

import numpy as np
import pandas as pd
import pytest

import hassescope as hs
from hassescope.drawing import draw_subgroups, export
from hassescope.drawing.page import for_print
from hassescope.drawing.subgroups import (
    MOST_LINES,
    lettering,
    ranks,
    subgroup_lattice,
    target_shadings,
)
from hassescope.reading.samples import SAMPLES

NAMES = ["titanic-counts", "german-credit", "wine", "smokers", "crashes"]


@cache
def drawn(name):
    found = hs.discover(SAMPLES[name].path, SAMPLES[name].settings)
    return found, draw_subgroups(found)


def texts(node, kind):
    return [line for label in node.labels if label.kind == kind for line in label.lines]


@pytest.mark.parametrize("name", NAMES)
def test_each_disc_has_its_figure_and_its_rows_right_below_it(name):
    found, diagram = drawn(name)
    question = found.problem.question
    for concept, node in zip(diagram.lattice, diagram.nodes, strict=True):
        rows = found.problem.context.mask(concept.intent)
        [label] = (each for each in node.labels if each.kind == "objects")
        figure, size, *_ = label.lines[0].removesuffix(" rows").split(" · ")
        assert figure == question.format(question.estimate(rows))
        assert size.removesuffix(" rows") == f"{question.target.size(rows):,}"
        assert label.dx == 0 < label.dy


@pytest.mark.parametrize("name", NAMES)
def test_it_fits_a_projector_with_all_its_labels(name):
    _, diagram = drawn(name)
    page = for_print(diagram)
    assert page.box.width <= 1024 and page.box.height <= 768
    assert [node.labels for node in page.nodes] == [node.labels for node in diagram.nodes]


def test_an_overlap_has_the_rows_of_both_findings_and_the_front_its_stability():
    found, diagram = drawn("german-credit")
    context, lattice = found.problem.context, diagram.lattice
    [node] = (n for n, each in enumerate(diagram.nodes) if texts(each, "attributes") == ["1 and 2"])
    first, second = (context.mask(each.generator) for each in found.subgroups[:2])
    assert np.array_equal(context.mask(lattice[node].intent), first & second)
    stablest = found.front[-1]
    [figures] = texts(diagram.nodes[lattice.find(stablest.intent)], "objects")
    assert figures.endswith(f" · {stablest.size} · Δ {stablest.delta}")
    assert figures.encode() in export(diagram, ".svg")


def test_the_conditions_on_the_way_down_to_a_finding_make_up_its_rule():
    found, diagram = drawn("titanic-counts")
    concepts = list(zip(diagram.lattice, diagram.nodes, strict=True))
    for each in found.subgroups:
        above = (node for concept, node in concepts if set(concept.intent) <= set(each.intent))
        written = {line for node in above for line in texts(node, "attributes")}
        assert set(map(str, each.conditions)) <= written


def test_of_long_rules_the_screen_has_the_first_in_words_and_a_page_has_more():
    found = hs.discover(SAMPLES["segment"].path, SAMPLES["segment"].settings)
    page = draw_subgroups(found)
    lattice = subgroup_lattice(found)
    levels = target_shadings(lattice, found.problem, found.settings)[0]
    names = [name for each in lettering(found, lattice, levels).names.values() for name in each]
    numbers = sorted(map(int, ranks(lattice, found.subgroups).values()))
    assert numbers == list(range(1, len(numbers) + 1))
    assert 3 <= len(numbers) < len(ranks(page.lattice, found.subgroups))
    assert len(names) <= MOST_LINES and not any(name.endswith(" conditions") for name in names)


def test_a_small_group_that_stands_out_the_other_way_has_a_disc_and_is_handed_on():
    random = np.random.default_rng(0)
    town = random.choice([*"abcdefgh"], 2000)
    frame = pd.DataFrame({"town": town, "y": random.random(2000) < np.where(town == "c", 0.1, 0.8)})
    found = hs.discover(frame, target="y", unit=())
    diagram = draw_subgroups(found)
    [disc] = (each.disc for each in diagram.nodes if texts(each, "attributes") == ["town = c"])
    assert disc.tint == -1
    assert found.to_json()["opposite"]["rule"] == "town = c"
    assert b"where town = c" in hs.export(found, ".html")
    assert found.discretion.sentence("It is 'c'.") == "It is 'c'."
