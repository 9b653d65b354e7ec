import numpy as np
import pandas as pd
import pytest

import hassescope as hs
from hassescope.reading import load_table


@pytest.mark.parametrize(
    ("op", "value", "message"),
    [
        ("<", 3, "no operator '<'"),
        ("<=", None, "needs one number"),
        ("<=", True, "needs one number"),
        (">", float("nan"), "needs one number"),
        ("=", ["a"], "needs one number"),
        ("in", "abc", "needs a list"),
        ("not in", [], "needs a list"),
        ("missing", 1, "takes no value"),
    ],
)
def test_a_malformed_condition_is_refused_when_it_is_made(op, value, message):
    with pytest.raises(hs.InputError, match=message):
        hs.Condition("x", op, value)


def test_values_are_taken_as_users_write_them():
    assert hs.Condition("x", "<=", np.int64(3)) == hs.Condition("x", "<=", 3.0)
    assert str(hs.Condition("x", "in", ["a", "b, c"])) == 'x in {a, "b, c"}'


@pytest.mark.parametrize("cells", [[True, False, False], ["TRUE", "FALSE", "FALSE"]])
def test_true_and_false_name_the_cells_of_a_boolean_column(cells):
    table = load_table(pd.DataFrame({"flag": cells * 2}))
    made = [hs.Condition("flag", op, value) for op in ("=", "!=") for value in (True, False)]
    assert [each.mask(table).sum() for each in made] == [2, 4, 4, 2]
    assert str(made[0]) != str(made[2])
