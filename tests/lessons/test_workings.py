from hassescope.lattice import canonical_basis
from hassescope.lessons import workings
from hassescope.lessons.implications import implication_marks, implication_text
from lessons.animals import ANIMALS

CONTEXT = ANIMALS.context
FEATHERS, PERCHES, SWIMS = range(3)


def said(lines):
    return {term: " ".join(f"{working} {result}".split()) for term, working, result in lines}


def test_objects_that_are_not_closed_gain_others():
    lines = said(workings.from_objects(CONTEXT, [0, 2]))
    assert lines["Derived A↑"].endswith(": feathers")
    assert lines["So"] == "Closing adds dove, penguin, hen, so A alone is no extent."
    assert "is closed" in said(workings.from_objects(CONTEXT, [0, 1]))["So"]


def test_attributes_are_closed_or_imply_others_or_have_no_object():
    picks = [[SWIMS], [PERCHES], [PERCHES, SWIMS]]
    closed, implying, empty = (
        said(workings.from_attributes(CONTEXT, each))["So"] for each in picks
    )
    assert "is closed" in closed
    assert implying.startswith("B implies feathers,")
    assert empty.startswith("No object")


def test_two_concepts_meet_and_join():
    lines = workings.pair(CONTEXT, (FEATHERS,), (SWIMS,))
    assert [line.result for line in lines] == ["duck, penguin", "no attribute"]


def test_stability_is_worked_out_in_the_concepts_own_numbers():
    # Of 32 subsets, the four within each of the two lower neighbours fail; both hold the empty one.
    lines = said(workings.stability(CONTEXT, (FEATHERS,)))
    assert lines["Δ"] == "Of its 5 objects, the 2 steps down lose 3, 3; the least is 3"
    assert lines["Stability"].endswith("25 / 32 = 0.7812")
    assert lines["At most"].endswith("1 − 2⁻³ = 0.875")
    assert lines["At least"].endswith("1 − (2·2⁻³) = 0.75")


def test_the_bounds_are_not_applied_to_the_bottom():
    lines = workings.stability(CONTEXT, (0, 1, 2))
    assert [(line.term, line.result) for line in lines] == [("Δ", "0"), ("Stability", "1")]


def test_quality_and_its_estimate_are_worked_out():
    lines = said(workings.subgroup_quality(ANIMALS, (FEATHERS,)))
    assert lines["Quality"].endswith("5/7 × (3/5 − 3/7) = 0.122")
    assert lines["Estimate"].endswith("3/7 × (1 − 3/7) = 0.245")
    assert said(workings.subgroup_quality(ANIMALS, (SWIMS,)))["Quality"].endswith("= −0.041")


def test_implications_read_as_rules():
    (only,) = canonical_basis(CONTEXT)
    assert implication_text(only) == "perches → feathers"
    assert implication_marks(CONTEXT, *only[:2]) == {(0,): "so", (0, 1): "if"}
