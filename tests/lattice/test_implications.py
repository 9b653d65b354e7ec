import pytest
from hypothesis import given

from hassescope import LimitError
from hassescope.lattice import canonical_basis
from lattice.twins import context_from, contexts, not_equal, quickly, rows_of, subsets


def slow_basis(context):
    """A pseudo-intent is not closed, and holds the closure of each pseudo-intent within it."""
    rows, everything = rows_of(context), set(range(context.n_attributes))
    basis = []
    for premise in subsets(sorted(everything)):
        having = [row for row in rows if row >= set(premise)]
        follows = everything.intersection(*having) - set(premise)
        if follows and all(set(c) <= set(premise) for p, c, _ in basis if set(p) < set(premise)):
            basis.append((premise, tuple(sorted(follows)), len(having)))
    return basis


@quickly
@given(contexts(most_attributes=9))
def test_the_premises_are_the_pseudo_intents(context):
    basis = canonical_basis(context)
    assert sorted(basis) == sorted(slow_basis(context))
    supports = [implication.support for implication in basis]
    assert supports == sorted(supports, reverse=True)


def test_a_full_column_follows_from_nothing_and_an_empty_one_implies_everything():
    basis = canonical_basis(context_from([[1, 0, 1], [1, 0, 0]]))
    assert basis == [((), (0,), 2), ((0, 1), (2,), 0)]


def test_a_boolean_lattice_has_no_implications():
    assert canonical_basis(not_equal(5)) == []


def test_a_huge_lattice_is_refused_before_the_work_starts():
    with pytest.raises(LimitError, match="implications"):
        canonical_basis(not_equal(30))
