import pytest

from hassescope.base.formatting import format_number, percent, round_numbers


@pytest.mark.parametrize(
    ("value", "beside", "text"),
    [
        (4421.0, (), "4,421"),
        (1552.4, (), "1,552"),
        (35418.2, (), "35,418"),
        (0.059, (), "0.0590"),
        (-0.08123, (), "−0.0812"),
        (5.6361, (5.6389,), "5.636"),
        (0.3, (0.1 + 0.2,), "0.300"),
        (1e308, (), "1e+308"),
        (None, (), "–"),
    ],
)
def test_a_number_has_the_digits_that_tell_it_from_its_neighbours(value, beside, text):
    assert format_number(value, *beside) == text


def test_a_share_never_reads_as_none_or_all_when_it_is_neither():
    shares = [0, 0.00004, 0.4432, 0.99999, 1]
    assert [format_number(each, percent=True) for each in shares] == [
        *("0%", "0.004%", "44.3%", "99.999%", "100%")
    ]


def test_a_rare_share_never_reads_as_none_or_all():
    shares = [0, 0.00004, 0.123, 0.99996, 1]
    assert [percent(share) for share in shares] == ["0%", "0.004%", "12.3%", "99.996%", "100%"]


def test_round_numbers():
    assert round_numbers(0.03, 0.37, 4) == [0.1, 0.2, 0.3]
    assert round_numbers(-120, 1000, 3) == [0, 500, 1000]
