import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hassescope import Context, InputError, LimitError
from hassescope.base import limits
from hassescope.base.progress import StoppedError
from hassescope.lattice import all_concepts, build_lattice, count_concepts, stable_concepts
from lattice.twins import (
    any_contexts,
    context_from,
    not_equal,
    quickly,
    random_context,
    slow_concepts,
)


@quickly
@given(any_contexts)
def test_all_concepts_are_the_intersections_of_rows(context):
    concepts = all_concepts(context)
    assert sorted(concepts) == slow_concepts(context)
    assert concepts.sizes.tolist() == sorted(concepts.sizes, reverse=True)


@quickly
@given(any_contexts)
def test_count_gives_up_exactly_past_its_limit(context):
    count = len(slow_concepts(context))
    assert count_concepts(context, count) == count
    assert count_concepts(context, count - 1) is None


@quickly
@given(any_contexts, st.integers(1, 30))
def test_a_threshold_keeps_exactly_the_concepts_that_reach_it(context, theta):
    expected = [concept for concept in slow_concepts(context) if concept[2] >= theta]
    assert sorted(stable_concepts(context, theta=theta)) == expected


@quickly
@given(any_contexts, st.integers(1, 20))
def test_a_limit_gives_the_least_threshold_that_meets_it(context, limit):
    every = slow_concepts(context)
    theta = 1
    while len(expected := [concept for concept in every if concept[2] >= theta]) > limit:
        theta += 1
    stable = stable_concepts(context, limit)
    assert (stable.theta, sorted(stable), stable.complete) == (theta, expected, expected == every)


@pytest.mark.parametrize("limit", [1, 7, 100, 2_000])
def test_stable_concepts_do_not_depend_on_the_order_of_rows_or_columns(limit):
    context = random_context(1, 500, 14, np.linspace(0.2, 0.95, 14))
    shuffled = Context.from_frame(
        context.to_frame().sample(frac=1, random_state=0).sample(frac=1, axis=1, random_state=0)
    )
    every = all_concepts(context)
    theta = np.sort(every.deltas)[-limit - 1] + 1
    expected = {frozenset(context.names(each.intent)) for each in every if each.delta >= theta}
    for either in (context, shuffled):
        stable = stable_concepts(either, limit)
        assert stable.theta == theta
        assert {frozenset(either.names(each.intent)) for each in stable} == expected


@pytest.mark.parametrize("theta", [1, 20, 300])
def test_extents_that_fill_many_words_are_counted_right(theta):
    context = random_context(0, 4_000, 7, np.linspace(0.3, 0.9, 7))
    expected = [concept for concept in slow_concepts(context) if concept[2] >= theta]
    assert sorted(stable_concepts(context, theta=theta)) == expected


def test_a_wide_context_is_counted_by_its_objects():
    context = random_context(0, 7, 300, 0.3)
    assert count_concepts(context) == len(slow_concepts(context))


def test_the_top_may_have_attributes():
    assert list(all_concepts(context_from([[1, 1], [0, 1]]))) == [((1,), 2, 1), ((0, 1), 1, 1)]


@pytest.mark.parametrize(
    ("shape", "only"), [((0, 0), ((), 0, 0)), ((0, 2), ((0, 1), 0, 0)), ((3, 0), ((), 3, 3))]
)
def test_a_context_without_objects_or_attributes_has_one_concept(shape, only):
    lattice = build_lattice(context_from(np.zeros(shape)))
    assert (list(lattice), lattice.edges.shape) == ([only], (0, 2))


def test_a_tie_in_delta_may_leave_nothing_under_a_tiny_limit():
    stable = stable_concepts(not_equal(3), limit=2)
    assert (len(stable), stable.theta) == (0, 2)


def test_a_lattice_past_the_limit_is_refused_with_the_offer_of_its_stable_part():
    with pytest.raises(LimitError, match=r"more than 2,000,000 concepts.*most stable"):
        build_lattice(not_equal(25))


def test_a_wide_context_meets_the_limit_sooner(monkeypatch):
    monkeypatch.setattr(limits, "INTENT_CELLS", 1_000)
    with pytest.raises(LimitError, match="more than 100 concepts"):
        all_concepts(not_equal(10))


@pytest.mark.parametrize("limit", [None, 500])
def test_too_many_stable_concepts_are_refused_rather_than_cut_short(monkeypatch, limit):
    monkeypatch.setattr(limits, "CONCEPTS", 100)
    with pytest.raises(LimitError, match="100 concepts"):
        stable_concepts(not_equal(10), limit)


@pytest.mark.parametrize("options", [{"limit": 0}, {"theta": 0}])
def test_a_limit_or_threshold_below_one_is_named(options):
    with pytest.raises(InputError, match="at least 1, not 0"):
        stable_concepts(not_equal(3), **options)


@pytest.mark.parametrize("work", [all_concepts, count_concepts, stable_concepts])
def test_long_work_is_stopped_by_its_progress_callback(work):
    reports = []

    def stop_at_third(doing, _share):
        reports.append(doing)
        if len(reports) == 3:
            raise StoppedError

    with pytest.raises(StoppedError):
        work(not_equal(40), progress=stop_at_third)
    assert len(set(reports)) == 3


def test_concepts_are_a_sequence():
    concepts = all_concepts(not_equal(2))
    assert concepts[-1] == concepts[3:][0] == ((0, 1), 0, 0)
    assert (concepts.find([1, 0]), concepts.index(concepts[2])) == (3, 2)
    assert stable_concepts(not_equal(2)).find([0, 1]) is None
    assert concepts.to_frame().iloc[-1].tolist() == [["0", "1"], 0, 0]


def test_a_wide_context_is_counted_exactly_though_a_part_of_it_is_tried_first():
    context = random_context(3, 7, 600, 0.3)
    expected = slow_concepts(context)
    assert sorted(all_concepts(context, len(expected))) == expected
    assert count_concepts(context, len(expected) - 1) is count_concepts(context, 5) is None
