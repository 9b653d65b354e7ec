import numpy as np
import pandas as pd
import pytest

import hassescope as hs
from hassescope.discretization.scales import SCALES, scale_column
from hassescope.model.conditions import select
from hassescope.reading import load_table

FRAME = pd.DataFrame(
    {
        "name": list("abcdefg"),
        "rooms": [1, 2, 3, 4, 2, np.nan, 3],
        "colour": ["red", "blue", "green", "red", "red", "blue", "green"],
    }
)
WARM = pd.DataFrame({"warm": [1, 0, 0, 1]}, ["red", "green", "blue", "pink"])


def crosses(context):
    return {name: "".join(".x"[c] for c in cells) for name, cells in context.to_frame().items()}


@pytest.mark.parametrize(
    ("scale", "expected"),
    [
        ("nominal", {"= 1": "x...", "= 2": ".x..", "= 3": "..x.", "= 4": "...x"}),
        ("ordinal", {"≤ 1": "x...", "≤ 2": "xx..", "≤ 3": "xxx."}),
        ("biordinal", {"≤ 1": "x...", "≤ 2": "xx..", "≥ 3": "..xx", "≥ 4": "...x"}),
    ],
)
def test_the_standard_scales_are_the_textbook_s(scale, expected):
    found = hs.scale_of(FRAME, "rooms", scale)
    assert crosses(found) == {f"rooms {name}": cells for name, cells in expected.items()}
    assert found.objects.tolist() == ["1", "2", "3", "4"]


def test_the_extents_of_an_interordinal_scale_are_the_intervals():
    lattice = hs.build_lattice(hs.scale_of(FRAME, "rooms", "interordinal"))
    intervals = {"1234"[low:high] for low in range(4) for high in range(5)}
    assert {"".join(each.objects) for each in lattice} == intervals


@pytest.mark.parametrize("scale", SCALES)
@pytest.mark.parametrize("cuts", [None, [2.0, 5.5]])
def test_each_row_has_the_attributes_whose_conditions_it_passes(scale, cuts):
    values = np.random.default_rng(0).choice([*range(9), np.nan], 130)
    table = load_table(pd.DataFrame({"x": values}))
    context = scale_column(table, "x", scale, [3.0] if scale == "dichotomic" else cuts).context
    expected = [select(table, each.conditions).tolist() for each in context.attributes]
    assert context.cells.T.tolist() == expected != []


def test_scaled_columns_keep_their_order_and_rows_get_their_names():
    context = hs.scaled_context(
        FRAME, {"colour": WARM, "rooms": "dichotomic"}, own_cuts={"rooms": (2,)}
    )
    assert list(crosses(context).items()) == [
        ("rooms ≤ 2", "xx..x.."),
        ("rooms > 2", "..xx..x"),
        ("colour: warm", "x..xx.."),
    ]
    assert context.extent("colour: warm") == ["a", "d", "e"]


def test_many_numbers_are_cut_by_the_chosen_mode():
    frame = pd.DataFrame({"x": np.arange(40) + 0.5, "y": ["low"] * 10 + ["high"] * 30})
    assert hs.scale_of(frame, "x", "ordinal", target="y").objects.tolist() == ["x ≤ 10", "x > 10"]
    assert hs.scale_of(frame, "x", "ordinal", quantiles=4).n_objects == 4


def test_categories_are_scaled_in_the_order_given():
    scale = hs.scale_of(FRAME, "colour", "ordinal", orders={"colour": ("red", "green", "blue")})
    assert crosses(scale) == {"colour ≤ red": "x..", "colour ≤ green": "xx."}


@pytest.mark.parametrize(
    ("scales", "reason"),
    [
        ({"colour": "ordinal"}, "needs an order"),
        ({"colour": "dichotomic"}, "has 3 values"),
        ({"colour": WARM[1:]}, "no row for the value 'red'"),
        ({"rooms": "ordnal"}, "Did you mean 'ordinal'"),
        ({"color": "nominal"}, "Did you mean 'colour'"),
    ],
)
def test_a_scale_that_does_not_fit_is_refused(scales, reason):
    with pytest.raises(hs.InputError, match=reason):
        hs.scaled_context(FRAME, scales)
