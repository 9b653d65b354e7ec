import pandas as pd
import pytest

import hassescope as hs
from hassescope.model.settings import READ_BY

UNNAMED = pd.DataFrame([[1, 7, 0], [2, 9, 0], [3, 8, 1], [4, 6, 1], [-99, 5, 1]])


def test_columns_and_marks_may_be_given_as_the_numbers_that_they_are():
    found = hs.discover(
        UNNAMED, target=2, ignore=1, missing={0: -99}, own_cuts={0: 2.5}, evidence=1, top=1
    )
    assert [each.rule for each in found.subgroups] == ["0 > 2.5"]
    assert "0 is missing" in found.problem.context.names(range(found.problem.context.n_attributes))


def test_settings_made_by_hand_are_taken_as_keywords_are():
    found = hs.discover(UNNAMED, hs.Settings(target="2", positive=0, ignore="1"))
    assert (found.settings.positive, found.settings.ignore) == ("0", ("1",))
    with pytest.raises(hs.InputError, match=r"'best'.*mode"):
        hs.discover(UNNAMED, hs.Settings(target="2", mode="best"))


def test_a_target_in_the_place_of_the_settings_is_refused():
    with pytest.raises(hs.InputError, match="by name"):
        hs.discover(UNNAMED, "2")


def test_every_setting_is_read_by_one_stage():
    declared = [field for fields in READ_BY.values() for field in fields]
    assert sorted(declared) == sorted(hs.Settings.__struct_fields__)


def test_a_misspelt_setting_gets_the_nearest_name():
    with pytest.raises(hs.InputError, match=r"no setting 'ignor'. Did you mean 'ignore'"):
        hs.discover(UNNAMED, target=2, ignor=1)


def test_settings_print_only_what_was_chosen():
    assert repr(hs.Settings(target="y", top=3)) == "Settings(target='y', top=3)"
