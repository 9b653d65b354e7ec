import numpy as np
import pytest

import hassescope as hs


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
