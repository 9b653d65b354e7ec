import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hassescope as hs
from hassescope.base import limits
from hassescope.base.progress import StoppedError
from hassescope.lattice import canonical_basis, follows, implications
from lattice.twins import (
    briefly,
    context_from,
    contexts,
    not_equal,
    quickly,
    random_context,
    rows_of,
    subsets,
    wide_contexts,
)

PLANETS = hs.read_context(hs.sample_path("planets"))


def slow_basis(context):
    """A pseudo-intent is not closed, and holds the closure of each pseudo-intent within it."""
    rows, everything = rows_of(context), set(range(context.n_attributes))
    basis = []
    for premise in subsets(sorted(everything)):
        having = [row for row in rows if row >= set(premise)]
        gained = everything.intersection(*having) - set(premise)
        if gained and all(set(c) <= set(premise) for p, c, _ in basis if set(p) < set(premise)):
            basis.append((premise, tuple(sorted(gained)), len(having)))
    return basis


def basis_by_size(context):
    """The same definition, tried only on the sets that one more attribute reaches."""
    width = context.n_attributes
    rows = [sum(1 << each for each in row) for row in rows_of(context)]
    waiting, basis = [{0}] + [set() for _ in range(width)], []
    for candidates in waiting:
        for chosen in candidates:
            grown = chosen
            for premise, closure, _ in basis:
                if premise & chosen == premise:
                    grown |= closure
            larger = {grown}
            if grown == chosen:
                having, closure = [row for row in rows if row & chosen == chosen], 2**width - 1
                for row in having:
                    closure &= row
                if closure != chosen:
                    basis.append((chosen, closure, len(having)))
                    larger = {closure}
                else:
                    larger = {chosen | 1 << each for each in range(width)} - {chosen}
            for each in larger:
                waiting[each.bit_count()].add(each)

    def numbers(bits):
        return tuple(each for each in range(width) if bits >> each & 1)

    return [(numbers(p), numbers(c & ~p), support) for p, c, support in basis]


@quickly
@given(contexts(most_attributes=9))
def test_the_premises_are_the_pseudo_intents(context):
    expected = sorted(slow_basis(context), key=lambda each: (-each[2], len(each[0]), each[0]))
    assert canonical_basis(context) == expected


@pytest.mark.parametrize(("n_objects", "n_attributes"), [(70, 66), (6, 135), (140, 12)])
def test_the_basis_is_right_beyond_one_word(n_objects, n_attributes):
    density = {66: np.resize([0.3, *[0.012] * 7], 66), 135: 0.4, 12: 0.4}[n_attributes]
    context = random_context(0, n_objects, n_attributes, density)
    assert sorted(canonical_basis(context)) == sorted(basis_by_size(context))


@briefly
@given(contexts() | wide_contexts(), st.integers(1, 5))
def test_a_minimum_support_keeps_the_frequent_part_of_the_basis(context, least):
    frequent = [each for each in canonical_basis(context) if each.support >= least]
    assert canonical_basis(context, min_support=least) == frequent


def test_a_full_column_follows_from_nothing_and_an_empty_one_implies_everything():
    basis = canonical_basis(context_from([[1, 0, 1], [1, 0, 0]]))
    assert basis == [((), (0,), 2), ((0, 1), (2,), 0)]


def test_a_boolean_lattice_has_no_implications():
    assert canonical_basis(not_equal(5)) == []


def test_a_huge_lattice_is_refused_but_its_frequent_part_is_not():
    with pytest.raises(hs.LimitError, match="minimum support"):
        canonical_basis(not_equal(30))
    assert canonical_basis(not_equal(30), min_support=28) == []


def test_a_huge_basis_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "IMPLICATIONS", 9)
    with pytest.raises(hs.LimitError, match="more than 9 implications"):
        canonical_basis(PLANETS)


def test_the_basis_reports_its_share_and_can_be_stopped(monkeypatch):
    monkeypatch.setattr(implications, "_UNCOUNTED_WORK", 0)

    def stop_midway(_doing, share):
        if share:
            assert share < 1
            raise StoppedError

    with pytest.raises(StoppedError):
        canonical_basis(not_equal(20), stop_midway)


def test_implications_print_names():
    basis = canonical_basis(PLANETS)
    assert str(basis[0]) == "far → moon"
    assert repr(basis[0]) == "Implication(premise={far}, conclusion={moon}, support=5)"
    assert basis.filter(2, conclusion="far") == basis[2:4]
    assert basis.to_frame().iloc[0].tolist() == ["far", "moon", 5]


@quickly
@given(contexts(most_attributes=9), st.randoms(use_true_random=False))
def test_what_follows_is_derived_and_the_rest_is_refuted(context, random):
    names = context.names(range(context.n_attributes))
    premise, conclusion = (random.sample(names, min(2, len(names))) for _ in range(2))
    frame = context.to_frame()
    breaking = frame.index[frame[premise].all(axis=1) & ~frame[conclusion].all(axis=1)].tolist()
    assert follows(context, premise, conclusion).counterexamples == breaking
    for source in (context, canonical_basis(context)):
        answer, known = follows(source, premise, conclusion), set(premise)
        for step in answer.steps:
            assert known >= set(step.premise)
            assert set(step.gained) <= set(context.attributes_of(context.mask(step.premise)))
            known |= set(step.gained)
        assert answer.holds == (known >= set(conclusion)) == (not breaking)


def test_a_derivation_has_only_the_steps_that_it_needs():
    rules = [("square", ["even sides", "box"]), ("square", "flat"), (["box"], ["corners"])]
    assert follows(rules, "square", "corners").lines() == [
        "It follows.",
        "1. square → box",
        "2. box → corners",
    ]
    refuted = follows(rules, "box", "square")
    assert (bool(refuted), refuted.reached) == (False, ["box", "corners"])
