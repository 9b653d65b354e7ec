import pandas as pd
import pytest

import hassescope as hs
from hassescope.model.target import choose_target
from hassescope.reading import load_table

DAYS = pd.date_range("2024-01-01", periods=3)


def target_of(cells, name="y", **options):
    settings = hs.Settings(target=name).replace(**options)
    return choose_target(load_table(pd.DataFrame({name: cells})), settings)


@pytest.mark.parametrize(
    ("cells", "sought"),
    [
        ([1, 1, 0], "1"),
        (["ja", "ja", "nein"], "ja"),
        (["good", "good", "bad"], "bad"),
        (["no", "no", "yes", "unsure"], "yes"),
        (["b", "b", "1", "t"], "b"),
        ([2, 2, 4], "4"),
        ([1, 2, 3, 3], None),
    ],
)
def test_the_default_class(cells, sought):
    assert target_of(cells).positive == sought


def test_numbers_under_the_name_of_a_class_have_no_mean():
    assert target_of([1, 2, 3, 3, 3, 1], "class").values.tolist() == [0, 0, 1, 1, 1, 0]


@pytest.mark.parametrize(
    ("cells", "positive"),
    [
        ([0, 1, 0], True),
        ([False, True, False], 1),
        (["No", "Yes", "No"], "y"),
        ([1, 2, 3], 2.0),
        (["<=50K.", ">50K.", "<=50K."], ">50k"),
        (DAYS, "2024-01-02"),
    ],
)
def test_a_class_is_found_in_another_spelling(cells, positive):
    assert target_of(cells, positive=positive).values.tolist() == [False, True, False]


@pytest.mark.parametrize(("cells", "cause"), [(DAYS, "dates"), (list("abcdef"), "every row")])
def test_dates_and_names_have_no_default_class(cells, cause):
    with pytest.raises(hs.InputError, match=cause):
        target_of(cells)
