import io

import pandas as pd
import pytest

import hassescope as hs
from hassescope.reading import Upload, as_context

BASKETS = [list(items) for items in ("abcd", "ba", "c", "dca", "eb", "ad", "ceb", "e", "bd")]
PAIRS = [(f"o{number}", item) for number, basket in enumerate(BASKETS, 1) for item in basket]


def text(rows):
    return "".join(",".join(row) + "\n" for row in rows)


def intents(context):
    return [sorted(row.index[row]) for _, row in context.to_frame().iterrows()]


def as_workbook(rows):
    padded = [[*row, "", "", ""][:4] for row in rows]
    pd.DataFrame(padded).to_excel(data := io.BytesIO(), header=False, index=False)
    return data.getvalue()


FILES = {
    "baskets.csv": text(BASKETS),
    "padded.csv": text([*basket, "", "", ""][:4] for basket in BASKETS),
    "named.csv": text([f"o{number}", *basket] for number, basket in enumerate(BASKETS)),
    "baskets.xlsx": as_workbook(BASKETS),
    "pairs.csv": text(PAIRS),
    "pairs.xlsx": as_workbook(PAIRS),
}


@pytest.mark.parametrize("name", FILES)
def test_lists_without_a_header_are_recognised_with_a_notice(load, name):
    table = load(FILES[name], name)
    assert intents(as_context(table)) == [*map(sorted, BASKETS)]
    assert "If that is wrong, set 'read as' to table" in table.notices[0]


@pytest.mark.parametrize(
    ("form", "rows"),
    [("pairs", [("who", "what"), *PAIRS]), ("baskets", [["1st", "2nd", "3rd", "4th"], *BASKETS])],
)
def test_under_a_header_they_stay_a_table_until_the_user_chooses(load, form, rows):
    table = load(text(rows))
    assert list(table.columns) == list(rows[0])
    assert f"If they are, set 'read as' to {form}" in table.notices[0]
    context = hs.read_context(Upload("a.csv", text(rows).encode()), read_as=form)
    assert intents(context) == [*map(sorted, BASKETS)]


def test_the_user_can_have_a_table_after_all(load):
    assert load(text(PAIRS), read_as="table", header_row=0).frame.shape == (len(PAIRS), 2)


def test_a_frame_of_pairs():
    context = hs.read_context(pd.DataFrame(PAIRS), read_as="pairs")
    assert (intents(context), context.objects[0]) == ([*map(sorted, BASKETS)], "o1")


def test_rows_that_repeat_are_no_pairs(load):
    assert as_context(load(text(PAIRS * 2))) is None


def test_a_longer_row_is_no_pair(load):
    with pytest.raises(hs.InputError, match="Row 2 has 3 cells, but a pair has 2"):
        load("a,b\nc,d,e\n", read_as="pairs")
