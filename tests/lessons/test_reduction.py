import pytest

from hassescope.lattice import build_lattice, clarify
from hassescope.lessons.reduction import irreducible_marks, reasons, relabelled, stages
from hassescope.lessons.sheet import Sheet
from lattice.twins import random_context


@pytest.mark.parametrize("seed", range(10))
def test_each_stage_has_its_own_concepts_in_the_places_of_the_whole(seed):
    whole = build_lattice(random_context(seed, 9, 5))
    for kept in stages(whole.context).values():
        lattice = relabelled(whole, kept)
        assert sorted(lattice) == sorted(build_lattice(lattice.context))
        for upper, lower in lattice.edges:
            assert set(lattice[upper].intent) < set(lattice[lower].intent)
        assert irreducible_marks(lattice) == irreducible_marks(whole)


def test_the_reasons_name_equal_rows_and_intersections():
    context = Sheet.of([*"wxyz"], [*"abc"], [[1, 1, 0], [1, 1, 0], [1, 0, 1], [1, 0, 0]]).context
    assert [line.working for line in reasons(context, "whole")] == [
        "‘w’ stands for x too.",
        "None goes.",
    ]
    assert [line.working for line in reasons(clarify(context), "clarified")] == [
        "‘z’ has just the crosses that ‘w’ and ‘y’ share.",
        "‘a’ has every cross.",
    ]
