import re

import numpy as np
import pandas as pd
import pytest

import hassescope as hs
from hassescope.drawing import draw, draw_subgroups, fingerprint, parts
from hassescope.drawing.concept_summary import meet_and_join, summarize_concept
from hassescope.drawing.subgroups import subgroup_lattice, target_shadings
from hassescope.lattice import build_lattice, concept_of, poset, stable_concepts
from lattice.twins import context_from, not_equal, random_context


@pytest.fixture(scope="module")
def beings():
    return hs.read_context(hs.sample_path("living-beings"))


def test_coverage_says_how_much_is_shown():
    assert parts.coverage(build_lattice(not_equal(3))) == "All 8 concepts"
    assert parts.coverage(poset(not_equal(3), [[], [0]])) == "2 of 8 concepts"
    assert parts.coverage(poset(not_equal(25), [[], [0]])) == "2 of more than 100,000 concepts"


def test_each_threshold_leaves_the_concepts_that_a_search_for_it_finds():
    context = random_context(0, 300, 8)
    concepts = stable_concepts(context, 100)
    for theta, count in parts.thresholds(concepts.deltas).items():
        part = parts.stable_part(concepts, theta)
        assert len(part) == count
        assert set(part) == set(stable_concepts(context, theta=theta))


def test_a_neighbourhood_names_its_steps_and_admits_what_it_leaves_out():
    near = parts.neighbourhood(not_equal(25), (3,))
    assert near.caption == "one, with 1 above and 9 of 24 below"
    assert [near.names[node] for node in range(3)] == [["without 3"], ["3"], ["with 0"]]


@pytest.mark.parametrize("seed", range(5))
def test_every_concept_has_a_portrait_whose_links_are_its_edges(seed):
    lattice = build_lattice(random_context(seed, 6, 6))
    for node, concept in enumerate(lattice):
        seen = summarize_concept(lattice.context, concept.intent)
        for side, links in enumerate([seen.below, seen.above]):
            ends = lattice.edges[lattice.edges[:, side] == node, 1 - side]
            assert {concept_of(lattice.context, link.attributes).intent for link in links} == {
                lattice[end].intent for end in ends
            }


def test_a_step_that_only_loosens_a_cut_says_so():
    frame = pd.DataFrame({"age": range(40)})
    context = hs.context_of(frame, own_cuts={"age": [10, 20, 30]}, locked=["age"], scale="ranges")
    (above,) = summarize_concept(context, parts.find_concept(context, "age > 30")).above
    assert (above.words, above.size) == ("age > 20 instead of age > 30", 19)


@pytest.mark.parametrize("seed", range(8))
def test_the_words_of_a_step_up_select_as_many_objects_as_it_says(seed):
    context = random_context(seed, 12, 7)
    for concept in build_lattice(context):
        seen = summarize_concept(context, concept.intent)
        for link in seen.above:
            added, dropped = re.fullmatch(
                "(.*?)(?:(?:without|instead of)(.*))?", link.words
            ).groups("")
            rule, added, dropped = (
                set(re.findall(r"\d", each)) for each in (seen.rule, added, dropped)
            )
            assert context.mask(map(int, rule - dropped | added)).sum() == link.size


def test_the_centre_of_a_walk_says_what_changed():
    for came_from, words in [((3,), "now with 4"), ((3, 4, 5), "now without 5")]:
        near = parts.neighbourhood(not_equal(8), (3, 4), came_from)
        assert near.names[near.lattice.find((3, 4))] == [words]


def test_in_a_table_of_counts_every_size_is_counted_rows():
    context, counts = context_from([[1, 0], [1, 1], [0, 0]]), np.array([5, 20, 100])
    seen = summarize_concept(context, (0,), counts)
    assert seen.figures.startswith("25 rows")
    assert [link.size for link in seen.above + seen.below] == [125, 20]
    assert [link.size for link in meet_and_join(context, (), (0,), counts)] == [25, 125]
    nodes = draw(build_lattice(context), counts=counts).nodes
    assert [node.tooltip.splitlines()[1] for node in nodes] == ["125 rows", "25 rows", "20 rows"]
    assert [node.labels[-1].lines for node in nodes] == [["100 rows"], ["5 rows"], ["20 rows"]]


def test_a_count_opens_into_the_list_of_its_rows():
    seen = summarize_concept(context_from([[1, 0], [1, 1], [1, 0], [0, 0]]), (0,))
    assert seen.extent == "Its own: 1, 3\nFrom below: 2"
    assert seen.figures == "3 rows · Δ 2 · stability 0.75"


def test_concepts_are_found_by_attribute_and_by_object(beings):
    dog, moving = (parts.find_concept(beings, name) for name in ("object dog", "can move"))
    assert beings.objects[beings.mask(dog)].tolist() == ["dog"]
    assert beings.names(moving) == ["needs water", "can move"]
    assert parts.find_concept(beings, "MOVE") == moving
    assert parts.find_concept(beings, "unicorn") is None
    assert None not in [parts.find_concept(beings, name) for name in parts.findable(beings)]


def test_meet_and_join_are_named_by_their_rules(beings):
    pair = (parts.find_concept(beings, name) for name in ("leech", "dog"))
    assert [(link.words, link.size) for link in meet_and_join(beings, *pair)] == [
        ("no object", 0),
        ("can move", 4),
    ]


@pytest.mark.parametrize("target", ["species", "body_mass_g"])
def test_subgroups_are_numbered_and_coloured_by_their_own_figures(target):
    found = hs.discover(hs.load_sample("penguins"), target=target, memory_limit=200)
    diagram = draw_subgroups(found)
    level, quality = target_shadings(diagram.lattice, found.problem, found.settings)
    assert found.subgroups
    for rank, each in enumerate(found.subgroups, 1):
        node = diagram.lattice.find(each.intent)
        assert diagram.nodes[node].disc.mark == str(rank)
        assert quality.values[node] == pytest.approx(each.quality)
        assert level.values[node] == pytest.approx(each.mean or each.positives / each.size)


def test_a_discovery_is_drawn_as_it_was_dragged_and_with_added_concepts():
    found = hs.discover(hs.load_sample("zoo"), target="milk", top=2)
    lattice = subgroup_lattice(found)
    places = [(7.0, 50.0 * node) for node in range(len(lattice))]
    assert [
        node[:2] for node in draw_subgroups(found, {fingerprint(lattice): places}).nodes
    ] == places
    added = concept_of(lattice.context, [0, 2, 4])
    assert set(subgroup_lattice(found, [added.intent])) == {*lattice, added}


@pytest.mark.parametrize("most", [1, 10, 60, 10_000])
def test_the_iceberg_goes_as_deep_as_so_many_concepts_allow(most):
    context = random_context(0, 70, 8)
    sizes = build_lattice(context).sizes
    least = sizes[most] + 1 if most < len(sizes) else 1
    assert parts.largest_sizes(context, most).tolist() == sizes[sizes >= least].tolist()
