"""The search against brute force: every concept of a small random context, scored by the book."""

import itertools

import numpy as np
import pandas as pd
import pytest

import hassescope as hs
from hassescope.search import Search, search
from search.brute_force import assert_true_to_its_rows, best, every_concept, random_case


@pytest.fixture(params=[False, True], ids=["fast", "textbook"])
def textbook(request):
    return request.param


def assert_guarantee(found, cells, labels, concepts):
    for delta in {found.theta, *(each.delta for each in concepts if each.delta >= found.theta)}:
        assert best(found.front, delta) == pytest.approx(best(concepts, delta))
    for subgroup in (*found.front, *found.subgroups):
        assert_true_to_its_rows(subgroup, cells, labels, concepts)


@pytest.mark.parametrize("seed", range(100))
def test_front_holds_the_best_quality_at_every_delta_from_theta_up(seed, textbook):
    context, cells, labels, settings = random_case(seed, textbook=textbook, top=1)
    concepts = every_concept(cells, labels, settings)
    found = search(context, labels, settings)

    assert found.peak_queue <= settings.memory_limit
    assert found.theta == 1 or settings.memory_limit < 1000
    for delta in {found.theta, *(each.delta for each in concepts if each.delta >= found.theta)}:
        assert best(found.front, delta) == pytest.approx(best(concepts, delta))
    for lower, higher in itertools.pairwise(found.front):
        assert found.theta <= lower.delta < higher.delta
        assert lower.quality > higher.quality
    for subgroup in (*found.front, *found.subgroups):
        assert_true_to_its_rows(subgroup, cells, labels, concepts)
        assert subgroup.certified == (subgroup.delta >= found.theta)


@pytest.mark.parametrize("seed", range(200, 230))
def test_plain_list_is_the_exact_top_k_of_the_stable_concepts(seed, textbook):
    top = (2, 5, 20)[seed % 3]
    context, cells, labels, settings = random_case(seed, textbook=textbook, diverse=False, top=top)
    concepts = every_concept(cells, labels, settings)
    found = search(context, labels, settings)

    stable = sorted((each.quality for each in concepts if each.delta >= found.theta), reverse=True)
    certified = [each.quality for each in found.subgroups if each.certified]
    assert certified == pytest.approx(stable[: len(certified)])
    assert len(found.subgroups) >= min(top, len(stable))
    assert len({each.intent for each in found.subgroups}) == len(found.subgroups) <= top
    for subgroup in found.subgroups:
        assert_true_to_its_rows(subgroup, cells, labels, concepts)


@pytest.mark.parametrize("seed", range(300, 312))
def test_guarantee_holds_where_the_words_of_attributes_roll_over(seed, textbook):
    limits = {"max_conditions": (None, 2, 5)[seed % 3], "memory_limit": (30, 1000)[seed % 2]}
    _, narrow, labels, settings = random_case(seed, textbook=textbook, top=1, **limits)
    # Copies make no new concept, so brute force on the first few columns knows them all.
    cells = narrow[:, np.sort(np.resize(np.arange(narrow.shape[1]), 140))]
    concepts = every_concept(narrow, labels, settings)
    found = search(hs.Context.from_frame(pd.DataFrame(cells)), labels, settings)
    assert_guarantee(found, cells, labels, concepts)


@pytest.mark.parametrize("seed", range(320, 344))
def test_guarantee_holds_on_long_columns_that_mirror_each_other(seed, textbook, monkeypatch):
    monkeypatch.setattr("hassescope.search.kernels.space._FEW_WORDS", 0)
    _, given, labels, settings = random_case(seed, textbook=textbook, top=1)
    cells = given[:, :4].repeat(2, axis=1)
    cells[:, 1:6:2] ^= True
    concepts = every_concept(cells, labels, settings)
    found = search(hs.Context.from_frame(pd.DataFrame(cells)), labels, settings)
    assert_guarantee(found, cells, labels, concepts)


@pytest.mark.parametrize("seed", range(400, 430))
def test_best_quality_alone_is_the_optimum(seed):
    context, cells, labels, settings = random_case(seed, memory_limit=1000)
    expected = best(every_concept(cells, labels, settings), 1)
    assert Search(context, labels, settings).best_quality() == pytest.approx(expected)


def test_guarantee_holds_when_time_and_not_room_raises_theta(monkeypatch):
    monkeypatch.setattr("hassescope.search.effort._FOR_CONCEPTS", 0)
    thetas = []
    for seed in range(500, 545):
        monkeypatch.setattr(
            "hassescope.search.effort._LEAST_FOR_CONCEPTS", (2_000, 8_000, 30_000)[seed % 3]
        )
        context, cells, labels, settings = random_case(seed, memory_limit=1000, top=1)
        concepts = every_concept(cells, labels, settings)
        found = search(context, labels, settings)

        assert found.peak_queue < 1000
        assert best(found.front, found.theta) == pytest.approx(best(concepts, found.theta))
        for subgroup in (*found.front, *found.subgroups):
            assert_true_to_its_rows(subgroup, cells, labels, concepts)
        thetas.append(found.theta)
    assert sum(theta > 1 for theta in thetas) >= 10
