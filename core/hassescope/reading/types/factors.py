"""Marks that change a number's sign or size: 863.28 Cr, 12.4K."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hassescope.base.bits import Floats
from hassescope.base.formatting import listed
from hassescope.reading.types.cells import Texts, are_among, groups, matches
from hassescope.reading.types.numbers import CURRENCY

_SIZES = {
    mark: 10.0**power
    for power, marks in {
        3: "K k thousand Tsd Tsd.",
        4: "万",
        5: "lakh Lakh Lac",
        6: "M MM mn Mn mln million Million Mio Mio.",
        7: "crore Crore",
        8: "亿 億",
        9: "B bn Bn billion Billion Mrd Mrd.",
        12: "T tn trillion Trillion",
    }.items()
    for mark in marks.split()
}
_BESIDE_SIZES = {"m": 1e6, "b": 1e9}
"""Alone, they are metres or a flag."""
_SIDES = ((("cr", "credit"), ("dr", "db", "debit")), (("C",), ("D",)), (("H",), ("S",)))
"""Marks of credit and of debit. Single letters count only if both occur."""
_MARKED = (
    r"^(?P<before>(?:(?i:cr|dr)\.? ?)?)(?P<number>\(?\D{0,5}\d(?:[\d.,' ]*\d)?)"
    r"(?P<space> ?)(?P<after>\((?i:cr|dr)\)|(?:\pL+\.?)?)(?P<rest>\)?(?: ?\PL*| \pL+))$"
)
_FEW_VALUES = 20


class Factored(NamedTuple):
    texts: Texts
    """Without the marks."""
    each: Floats
    """What each cell's number is to be multiplied by."""
    factors: dict[str, float]
    notice: str


def without_factors(texts: Texts, are_numbers: bool) -> Factored | None:
    """None if no cell has such a mark. A few like 3M are labels, unless they `are_numbers`."""
    if not matches(texts, r".*\pL.*").any():
        return None
    before, number, space, after, rest = groups(pc.utf8_normalize(texts, "NFKC"), _MARKED)
    marks = pc.if_else(matches(before, ""), after, pc.utf8_trim_whitespace(before))
    found = set(marks.unique().to_pylist()) - {""}
    has_bare = bool((matches(marks, f"|{CURRENCY}") & matches(number, r".*[1-9].*")).any())
    are_money = matches(texts, r".*\p{Sc}.*").any()
    is_measured = has_bare or len(texts) > _FEW_VALUES or matches(number, r".*\D.*").any()
    if factors := _signs(found, has_bare):
        notice = f"Amounts marked {listed(sorted(m for m in factors if factors[m] < 0))} were "
        notice += "read as negative."
    elif are_numbers or is_measured or len(found) > 1:
        is_unit = not (has_bare or are_money or matches(space, "").all())
        has_fractions = matches(number, r".*[.,]\d+").any()
        factors = _sizes(found, is_unit, bool(are_money), bool(has_fractions))
        notice = f"Numbers marked {listed(sorted(factors) or [''])} were multiplied out."
    if not factors:
        return None
    each = np.ones(len(texts))
    for mark, factor in factors.items():
        each[are_among(marks, [mark])] = factor
    plain = pc.binary_join_element_wise(number, rest, pa.scalar("", number.type))
    return Factored(pc.if_else(are_among(marks, factors), plain, texts), each, factors, notice)


def _signs(found: set[str], has_bare: bool) -> dict[str, float]:
    """Credit is positive beside debit. Among plain amounts, either one marks the other side."""
    for sides in _SIDES:
        is_word = len(sides[0][0]) > 1
        credits, debits = (
            {mark for mark in found if (mark.lower().strip("(.)") if is_word else mark) in side}
            for side in sides
        )
        if credits and debits and (is_word or found == credits | debits):
            return dict.fromkeys(credits, 1.0) | dict.fromkeys(debits, -1.0)
        if is_word and has_bare and (credits or debits) and not found & _SIZES.keys():
            return dict.fromkeys(credits | debits, -1.0)
    return {}


def _sizes(
    found: set[str], is_unit: bool, are_money: bool, has_fractions: bool
) -> dict[str, float]:
    """Letters among others name things, as 2A and 2B do. One that all cells have may be a unit."""
    known = _SIZES | _BESIDE_SIZES if are_money or found & {"k", "K", "bn"} else _SIZES
    letters = {mark for mark in found if len(mark) == 1 and mark.isascii()}
    may_be_labels = not (found - {"B", "T"} or are_money or has_fractions)
    is_vague = may_be_labels or (is_unit and found == letters and len(found) == 1)
    if is_vague or letters - known.keys():
        return {}
    return {mark: known[mark] for mark in found if mark in known}
