import pytest

from hassescope.reading.types.categories import natural_order


@pytest.mark.parametrize(
    "order",
    [
        ("A1", "A2", "B1", "B5", "C3"),
        ("A", "B", "C", "D"),
        ("Low", "medium", "HIGH", "very_high"),
        ("S", "M", "L", "XL"),
        ("Strongly disagree", "Disagree", "Neutral", "Agree"),
        ("0-10", "11-20", "21-100", "101+"),
        ("under 18", "18 to 64", "65 and over"),
        ("< 1 year", "1 year", "2 years", "10+ years"),
        ("<$9,000", "$9,000 - $25k", "$25k+"),
        ("(-10, -5]", "(-5, 0]", "(0, 5]"),
        ("<0", "0<=X<200", ">=200"),
        ("Stage 1", "Stage 2", "Stage 10"),
        ("1st", "2nd", "3rd"),
        ("Mon", "Tue", "Fri"),
    ],
)
def test_codes_that_sort_naturally(order):
    assert natural_order(sorted(order)) == natural_order(order[::-1]) == order


@pytest.mark.parametrize(
    "labels",
    [
        ["low", "high"],
        ["red", "green", "blue"],
        ["low", "medium", "unknown"],
        ["C", "Q", "S"],
        ["0-10", "5-20", "30-40"],
        ["1-2 days", "3-4 weeks", "5-6 years"],
        ["01234", "10115", "80331"],
        ["mid", "medium", "high"],
    ],
)
def test_other_categories_have_no_order(labels):
    assert natural_order(labels) is None
