import numpy as np
import pytest

from hassescope import InputError, LimitError
from hassescope.lessons.sheet import Sheet, drawable, including
from lattice.twins import not_equal
from lessons.animals import ANIMALS, COLUMNS


def test_the_class_is_no_attribute_and_moves_to_the_end_with_its_crosses():
    swimmers = ANIMALS.with_class("swims")
    assert swimmers.context.names(range(3)) == ["feathers", "perches", "flies"]
    assert swimmers.labels.nonzero()[0].tolist() == [2, 3, 5]
    assert ANIMALS.with_class(None).context.names(range(4)) == COLUMNS


@pytest.mark.parametrize(("cell", "word"), [(0, "No"), (1, "Every")])
def test_a_class_of_all_or_none_says_what_to_change(cell, word):
    sheet = Sheet.of(["1", "2"], ["a", "y"], [[1, cell], [0, cell]], has_class=True)
    with pytest.raises(InputError, match=f"{word} object has a cross under 'y'"):
        _ = sheet.labels


@pytest.mark.parametrize(("columns", "cause"), [(["a", "a"], "already"), (["a", " "], "a name")])
def test_attributes_need_names_of_their_own(columns, cause):
    with pytest.raises(InputError, match=cause):
        Sheet.of(["1"], columns, [[0, 1]])


def test_a_table_too_large_to_edit_is_sent_to_explore():
    with pytest.raises(LimitError, match="Explore"):
        Sheet.of([str(number) for number in range(501)], ["a"], np.zeros(501))


def test_a_huge_lattice_with_no_stable_part_still_shows_its_top_and_the_selection():
    part = drawable(not_equal(25))
    assert [each.intent for each in including(part, [(3, 4)])] == [(), (3, 4)]
    assert including(part, [()]) is part
