from itertools import permutations
from typing import get_args

import pandas as pd
import pytest

import hassescope as hs
from hassescope import Condition
from hassescope.model.conditions import Op, describe, select
from hassescope.model.rule_text import parse_rule
from hassescope.reading import load_table

AWKWARD = ["black and white", "a, b", "<=20", "x = y", "{z}", 'say "hi"', "is missing", "2 < 3"]
FRAME = pd.DataFrame(
    {
        "age": [1.5, -2, 30, 1e-7, 41, None, 29, 8],
        "age and rank": range(8),
        "a < b": AWKWARD,
        "kind": [*"aabbcc", "d", None],
        "band": pd.Categorical(["<10", "10-19", ">19", "<10"] * 2, ["<10", "10-19", ">19"], True),
        "day": pd.date_range("2024-01-01", periods=8, freq="31h"),
        "tags": ["Rock and Roll|Pop", "Pop"] * 4,
        "flag": [True, False] * 4,
    }
)
TABLE = load_table(FRAME)
CONDITIONS = [
    *(Condition("age", op, value) for op in ("<=", ">", "=", "!=") for value in (-2, 1e-7)),
    Condition("age", "missing"),
    Condition("age and rank", ">", 3),
    *(Condition("a < b", op, value) for op in ("=", "!=") for value in AWKWARD),
    *(
        Condition("a < b", op, values)
        for op in ("in", "not in")
        for values in (AWKWARD[:3], AWKWARD[3:])
    ),
    Condition("kind", "not in", ["a", "d"]),
    *(Condition("band", op, value) for op in ("<=", ">") for value in ("<10", "10-19")),
    Condition("day", ">", "2024-01-03"),
    Condition("day", "<=", "2024-01-08 12:30:00"),
    *(
        Condition("day", "weekday", ("Saturday", last))
        for last in ("Saturday", "Sunday", "Tuesday")
    ),
    Condition("day", "month", ("November", "February")),
    Condition("day", "hour", ("22:00", "03:00")),
    *(Condition("tags", op, "Rock and Roll") for op in ("has tag", "lacks tag")),
    *(Condition("tags", op, "and") for op in ("has word", "lacks word")),
    Condition("flag", "=", "true"),
]


def test_every_condition_and_pair_is_read_back_from_its_text():
    assert {each.op for each in CONDITIONS} == {*get_args(Op)}
    worded = [each.worded_for(TABLE) for each in CONDITIONS]
    for rule in [*zip(worded), *[*permutations(worded, 2)][::7]]:
        assert {*parse_rule(TABLE, describe(rule))} == {*rule}, describe(rule)


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("age>=30", [2, 4]),
        ("age < 8 AND kind==a", [0, 1]),
        ("8 <= age <= 30", [2, 6, 7]),
        ("kind != 'A'", [2, 3, 4, 5, 6]),
        ("kind in {a,d}", [0, 1, 6]),
        ("band >= 10-19 and flag", [2, 6]),
    ],
)
def test_a_rule_may_be_typed_on_a_keyboard(text, rows):
    assert select(TABLE, parse_rule(TABLE, text)).nonzero()[0].tolist() == rows


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("aeg > 3", "Did you mean 'age'"),
        ("age > 3 and kind = e", "'kind' has no value 'e'"),
        ("age > old", "'old' is not a number"),
        ("age", "is no condition"),
        ("kind in {a, q}", "no value 'q'"),
    ],
)
def test_a_faulty_rule_names_its_fault(text, message):
    with pytest.raises(hs.InputError, match=message):
        parse_rule(TABLE, text)
