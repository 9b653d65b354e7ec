import numpy as np
import pytest

from hassescope import InputError
from hassescope.drawing.parts import including
from hassescope.lessons.sheet import Sheet, drawable
from hassescope.reading import Upload, write_cross_csv, write_cxt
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


@pytest.mark.parametrize("rows, is_small", [(500, True), (501, False)])
def test_a_table_of_over_500_objects_is_not_for_editing(rows, is_small):
    assert Sheet.of([*map(str, range(rows))], ["a"], np.zeros(rows)).is_small == is_small


def test_a_huge_lattice_with_no_stable_part_still_shows_its_top_and_the_selection():
    part = drawable(not_equal(25))
    assert [each.intent for each in including(part, [(3, 4)])] == [(), (3, 4)]
    assert including(part, [()]) is part


@pytest.mark.parametrize("suffix, write", [(".cxt", write_cxt), (".csv", write_cross_csv)])
@pytest.mark.parametrize("has_class", [True, False])
@pytest.mark.parametrize("last", ["flies", "x (class)", "x (attribute)"])
def test_a_saved_sheet_comes_back_with_its_class_and_its_names(suffix, write, has_class, last):
    objects, columns = ["a", "A", "Total", "10%"], ["+voice", "10%", last]
    sheet = Sheet.of(objects, columns, [[1, 0, 1], [0, 1, 0], [1, 1, 1], [0, 0, 1]], has_class)
    again = Sheet.read(Upload(f"table{suffix}", write(sheet.to_save()).encode()))
    assert (again.objects, again.columns, again.has_class) == (objects, columns, has_class)
    assert (again.whole.cells == sheet.whole.cells).all()
