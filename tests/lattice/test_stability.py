import numpy as np
import pytest
from hypothesis import given

from hassescope import LimitError
from hassescope.base import limits
from hassescope.lattice import exact_stability, stability_bounds
from lattice.twins import (
    any_contexts,
    context_from,
    contexts,
    not_equal,
    quickly,
    rows_of,
    slow_covers,
    slow_lattice,
    subsets,
)


@quickly
@given(contexts(most_objects=9))
def test_stability_is_the_share_of_subsets_that_keep_the_intent(context):
    rows, everything = rows_of(context), set(range(context.n_attributes))
    for intent, extent in slow_lattice(context).items():
        shared = [everything.intersection(*(rows[g] for g in some)) for some in subsets(extent)]
        assert exact_stability(context, intent) == shared.count(set(intent)) / len(shared)


@quickly
@given(any_contexts)
def test_the_bounds_are_equation_3_and_hold(context):
    extents = slow_lattice(context)
    covers = slow_covers(extents)
    for intent, extent in extents.items():
        misses = [2 ** -len(extent - extents[lower]) for upper, lower in covers if upper == intent]
        low, high = stability_bounds(context, intent)
        assert (low, high) == pytest.approx((max(0, 1 - sum(misses)), 1 - max(misses, default=0)))
        assert low <= exact_stability(context, intent) <= high


def test_a_gap_of_thousands_of_objects_does_not_overflow():
    context = context_from(np.repeat([[0], [1]], 5_000, axis=0))
    assert (*stability_bounds(context, ()), exact_stability(context, ())) == (1, 1, 1)


def test_exact_stability_is_refused_above_a_huge_lattice(monkeypatch):
    monkeypatch.setattr(limits, "STABILITY_TERMS", 1_000)
    with pytest.raises(LimitError, match="exact stability"):
        exact_stability(not_equal(40), ())
