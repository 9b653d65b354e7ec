"""Numbers such as -99 and 9999, which surveys and instruments write where they have no value."""

import re
from collections.abc import Iterable

import numpy as np

from hassescope.base.bits import Floats
from hassescope.model.conditions import format_value
from hassescope.reading.types.roles import words_of

_CODE = re.compile(
    r"-[789]|-?(9+[6-9]|77+|88+|666+)(\.99?)?"
    r"|-?(3276[78]|65535|214748364[78]|4294967295|(3\.4028\d*|9\.969\d*|1)e\+(20|3\d))"
)
"""The second line has the ends of a machine's numbers, which instruments and databases write."""
_PRICE = re.compile(
    r"\b(price|cost|amount|fee|charge|fare|rent|paid|payment|spen[dt]|sale|revenue|total|mrr"
    r"|usd|eur|gbp|preis|betrag|prix|precio|prezzo)s?\b"
)
_FAR, _VERY_FAR = 3, 20
"""The gap between a code and the other values, in multiples of their range."""


def codes_among(marks: Iterable[str]) -> tuple[str, ...]:
    return tuple(filter(_CODE.fullmatch, marks))


def missing_codes(name: str, numbers: Floats, is_money: bool) -> tuple[list[float], list[float]]:
    """Those that plainly are codes, and those that may be."""
    plain: list[float] = []
    doubtful: list[float] = []
    for sign, end in (
        (1, np.fmax.reduce(numbers, initial=0)),
        (-1, np.fmin.reduce(numbers, initial=0)),
    ):
        if not _looks_like_a_code(end):
            continue
        is_price = is_money or bool(_PRICE.search(words_of(name)))
        values, counts = np.unique(numbers[np.isfinite(numbers)] * sign, return_counts=True)
        # Several may stand together, as 997, 998 and 999 do. The other end may have its own.
        first, last = 0, len(values)
        while last - first > 3 and values[first] < -50 and _looks_like_a_code(values[first] * sign):
            first += 1
        while last - first > 2 and _looks_like_a_code(values[last - 1] * sign):
            last -= 1
        for at in range(last, len(values)):
            is_repeated = counts[at:].max() > 1 and counts[:at].sum() >= 4
            if is_repeated and _is_plain(values[at] * sign, values[first:at] * sign, is_price):
                plain += (values[at:] * sign).tolist()
                break
        else:
            if abs(end) >= 99 and not is_price and (values[:-1] < abs(end) / 5).all():
                doubtful.append(float(end))
    return plain, doubtful


def _looks_like_a_code(number: float) -> bool:
    return bool(_CODE.fullmatch(format_value(float(number))))


def _is_plain(code: float, others: Floats, is_price: bool) -> bool:
    """By the other distinct values. A few with wide steps, such as 9, 29 and 49, are set prices."""
    low, high = others.min(), others.max()
    distance = max(code - high, low - code) / (high - low)
    if code <= -99 and low >= 0 and not is_price:  # Nothing else is negative.
        return True
    if is_price:
        is_no_refund = code <= -999 and low >= 0 and -code not in others
        return bool(is_no_refund or (distance > _VERY_FAR and not -999 < code < 99_999))
    is_scale = 2 * len(others) > high - low
    if abs(code) < 100:
        return bool(is_scale and distance > (1 if code < 0 <= low else _FAR))
    return bool(distance > (_FAR if is_scale or len(others) >= 10 else 5 * _VERY_FAR))
