import pytest

import hassescope as hs

TITANIC = hs.load_sample("titanic")


def test_a_given_column_may_be_named_in_any_letter_case():
    found = hs.discover(TITANIC, target="survived", given="SEX", top=1)
    assert found.to_json()["given"] == ["sex"]


def test_a_given_rule_that_no_row_passes_is_refused():
    with pytest.raises(hs.InputError, match="No row has age > 99"):
        hs.discover(TITANIC, target="survived", given="age > 99")
