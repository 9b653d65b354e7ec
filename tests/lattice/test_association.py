import pytest
from hypothesis import given
from hypothesis import strategies as st

import hassescope as hs
from hassescope.lattice import association
from lattice.twins import (
    briefly,
    contexts,
    quickly,
    rows_of,
    slow_covers,
    slow_lattice,
    wide_contexts,
)

PLANETS = hs.read_context(hs.sample_path("planets"))
CONFIDENCES = st.sampled_from([0, 0.5, 2 / 3, 1])


def measured(rows, premise, conclusion):
    given, both, alone = (
        sum(row.issuperset(each) for row in rows)
        for each in (premise, premise + conclusion, conclusion)
    )
    return premise, conclusion, both, both / given, both * len(rows) / (given * alone)


def check_all_rules(context, least, confidence):
    rows, frequent = rows_of(context), [()]
    for attribute in range(context.n_attributes):
        larger = [(*each, attribute) for each in frequent]
        frequent += [each for each in larger if sum(r.issuperset(each) for r in rows) >= least]
    every = [
        measured(rows, tuple(other for other in each if other != last), (last,))
        for each in frequent
        for last in each
    ]
    rules = hs.association_rules(context, least, confidence, all_rules=True)
    assert sorted(rules) == sorted(each for each in every if each[3] >= confidence)
    figures = [(each.confidence, each.support) for each in rules]
    assert figures == sorted(figures, reverse=True)


@quickly
@given(contexts(most_attributes=8), st.integers(1, 4), CONFIDENCES)
def test_all_rules_are_those_of_the_frequent_sets(context, least, confidence):
    check_all_rules(context, least, confidence)


@briefly
@given(wide_contexts(), CONFIDENCES)
def test_all_rules_are_right_beyond_one_word(context, confidence):
    check_all_rules(context, 2, confidence)


@quickly
@given(contexts() | wide_contexts(), st.integers(1, 4), CONFIDENCES)
def test_the_basis_is_the_exact_rules_and_the_covers_of_the_iceberg(context, least, confidence):
    frequent = [intent for intent, extent in slow_lattice(context).items() if len(extent) >= least]
    pairs = [each[:2] for each in hs.canonical_basis(context, min_support=least)] + [
        (upper, tuple(each for each in lower if each not in upper))
        for upper, lower in slow_covers(frequent)
    ]
    rows = rows_of(context)
    every = [measured(rows, *pair) for pair in pairs]
    rules = hs.association_rules(context, least, confidence)
    assert sorted(rules) == sorted(each for each in every if each[3] >= confidence)


def test_rules_are_filtered_sorted_and_printed_by_name():
    rules = hs.association_rules(PLANETS, min_confidence=0.7)
    (only,) = rules.filter(premise="moon", conclusion=["far"], min_lift=1.1, min_support=0.5)
    assert str(only) == "moon → far (support 5, confidence 71.4%, lift 1.29)"
    assert rules.sort_by("lift").lifts.tolist() == sorted(rules.lifts, reverse=True)
    assert rules[:2].to_frame().iloc[0].tolist() == ["far", "moon", 5, 1, 9 / 7]
    assert rules[-1] == list(rules)[-1]


def test_a_confidence_in_percent_is_refused():
    with pytest.raises(hs.InputError, match="from 0 to 1, not 90"):
        hs.association_rules(PLANETS, min_confidence=90)


@pytest.mark.parametrize(("most", "what"), [(5, "premises"), (30, "rules")])
def test_too_many_rules_are_refused(monkeypatch, most, what):
    monkeypatch.setattr(association, "MOST_RULES", most)
    with pytest.raises(hs.LimitError, match=f"than {most} {what}"):
        hs.association_rules(PLANETS, min_confidence=0, all_rules=True)
