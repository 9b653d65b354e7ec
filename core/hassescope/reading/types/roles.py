"""What a column is for, by its name and values: a measure, a code, an ID, or nothing."""

import re
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from hassescope.base.bits import Floats
from hassescope.model.parts import FREE_TEXT, kind_of_parts
from hassescope.reading.types.cells import Texts, are_among, as_bools, matches

IGNORED = "you chose so"
DECLARED = "the file says so"
WEIGHTS = "the numbers are the weights of the rows"
EMPTY = "there are no values"
CONSTANT = "all rows have the same value"
IDENTIFIER = "the numbers look like IDs"
UNIQUE = "most rows have a value of their own, as with IDs and names"

_ID = re.compile(r"(^id|(^| )(id|key|uuid|index|idx|row|nr|no|unnamed 0))$|^id |^#$")
_NUMBERED = re.compile(
    r"\w (number|num)$|phone|(cust|customer|user|order|patient|employee|emp|subj)id$"
    r"|^(pid|ptid|pnr|patno|patnr|seqn|rownames|patient|subject|participant|respondent)$"
)
_COUNTED = ("record", "case", "subject", "respondent", "participant", "serial")
_CLASS = re.compile(r"(^| )(class|label|type|category|cluster|species|target)$")
_CODE = re.compile(r"(^| )(id|code|zip|zipcode|postcode|plz)$")
_VERSION = re.compile(r"(^| )(version|ver|release|firmware|build|section|chapter)$")
_DATE = re.compile(
    r"(^| )(date|datum|fecha)( |$)|ed on$"
    r"|^(day|arrival|departure|check ?(in|out)|deadline|expiry|dob|birthday)$"
)
_MOMENT = re.compile(r"(^| )(timestamp|datetime|created|updated)( |$)|ed (at|on)$")
_BIRTH = re.compile(r"birth|\b(dob|d o b|bday|born)\b|geb(urt|oren)|naissance|nac?imiento|nasci")
_MEASURE = re.compile(
    r"(^| )(year|month|week|day|hour|minute|time|age|step|rank|score|dose"
    r"|level|size|count|depth|height|length|distance|speed|weight|temp|temperature|pressure"
    r"|voltage|angle|force|altitude|concentration|amount|price)s?( |$)"
)
_MOST_CLASSES = 30


def why_left_out(name: str, values: Any, leads: bool) -> str | None:
    """Why no subgroup should be described by this typed column, if there is a reason.

    A column `leads` if it is the first of several that could describe one.
    """
    missing = pd.isna(values)
    if missing.all():
        return EMPTY
    if isinstance(values, pd.Categorical):
        if is_text(values):
            return FREE_TEXT if len(values) >= 100 and kind_of_parts(values.categories) else UNIQUE
        values = values.codes
    elif values.dtype.kind != "M":
        present = values[~missing] if missing.any() else values
        if _are_identifiers(name, present) or (leads and _counts_rows(name, present)):
            return IDENTIFIER
    return CONSTANT if (values == values[0]).all() else None


def told(why: str) -> str:
    """What being left out for this reason means."""
    if why == FREE_TEXT:
        return "Free text, of which rules name only the words or tags that many rows have"
    return f"Left out of rules, since {why}"


def is_text(values: pd.Categorical) -> bool:
    present, distinct = np.count_nonzero(values.codes >= 0), len(values.categories)
    too_many = distinct == present >= 6 or (distinct > 20 and 2 * distinct > present)
    return bool(too_many and not values.ordered)


def are_whole(numbers: Floats) -> bool:
    if numbers.dtype.kind == "i":
        return True
    return not _has_fractions(numbers) and bool((np.abs(numbers) < 2**63).all())


def is_flag(numbers: Floats) -> bool:
    """Whether they code yes and no: as 0 and 1, 1 and 2, -1 and 1, or as one number and blanks."""
    low, high = np.fmin.reduce(numbers), np.fmax.reduce(numbers)
    if low == high:
        return bool(np.isnan(numbers).any())
    are_ends = len(numbers) > 2 and (low, high) in ((0, 1), (1, 2), (-1, 1))
    return are_ends and not ((low < numbers) & (numbers < high)).any()


def are_codes(name: str, texts: Texts, numbers: Floats) -> bool:
    """Whether numbers would lose what tells the cells apart, as with 007 and version 1.10."""
    if _has_fractions(numbers):
        return _are_versions(name, texts)
    padded = as_bools(pc.starts_with(texts, "0"))
    if padded.any():
        padded = padded & (np.asarray(pc.binary_length(texts)) > 1)
    if not (unusual := padded | (np.abs(numbers) >= 1e16)).any():
        return False
    suspects = texts.filter(unusual)
    codes = r"\d{17,}" if _is_measure(name) else r"0\d+|\d{17,}"  # Zeros may pad an hour.
    return bool(matches(suspects.unique(), codes).any())


def are_labels(name: str, numbers: Floats) -> bool:
    """Whole numbers that name things, as a postcode, a shop's ID or the number of a class does."""
    words = words_of(name)
    if not ((_CODE.search(words) or _CLASS.search(words)) and len(numbers) and are_whole(numbers)):
        return False
    if _CODE.search(words):
        return not _are_identifiers(name, numbers)
    distinct, low, high = len(pd.unique(numbers)), numbers.min(), numbers.max()
    return bool(
        -1 <= low < high <= min(2 * distinct, _MOST_CLASSES) and 2 * distinct <= len(numbers)
    )


def are_dates(name: str, numbers: Floats) -> bool:
    """Under a name that says so: a spreadsheet's days from 1954 to 2064, such as 20240131, or
    Unix's seconds or milliseconds from 2001 to 2039."""
    words = words_of(name)
    spans = [(20_000, 60_000), (19_000_101, 21_001_231)] if _DATE.search(words) else []
    spans += [(10**9, 22 * 10**8), (10**12, 22 * 10**11)] if spans or _MOMENT.search(words) else []
    return len(numbers) > 0 and any(a <= numbers.min() and numbers.max() <= b for a, b in spans)


def is_birthday(name: str) -> bool:
    return bool(_BIRTH.search(words_of(name)))


def _counts_rows(name: str, numbers: Floats) -> bool:
    """A count starts at 0, 1 or such as 1001. Numbers that rise from elsewhere are sorted."""
    if len(numbers) < 20 or _is_measure(name) or re.fullmatch(r"[xt]\d*", words_of(name)):
        return False
    starts = words_of(name) in _COUNTED or re.fullmatch(r"0|1|10+1|10{3,}", f"{numbers[0]:.0f}")
    return bool(starts and (np.diff(numbers) == 1).all() and are_whole(numbers))


def _are_identifiers(name: str, numbers: Floats) -> bool:
    words = words_of(name)
    is_named = (
        _ID.search(words)
        or (_NUMBERED.search(words) and len(numbers) >= 20)
        or (name == "column_1" and (numbers >= 10_000).all())
    )
    if not (is_named and len(numbers) >= 4 and are_whole(numbers)):
        return False
    return len(pd.unique(numbers)) >= 0.9 * len(numbers)


def _are_versions(name: str, texts: Texts) -> bool:
    """1.10 beside 1.9, under a name that says so or beside 1.1. Prices would reach 1.50 or 1.05."""
    is_named = _VERSION.search(words_of(name))
    version = r"\d+(\.(0|[1-9]\d*))?" if is_named else r"\d+(\.[1-3]?\d)?"
    if not all(re.fullmatch(version, texts[at].as_py()) for at in range(min(len(texts), 20))):
        return False
    if not matches(texts := texts.unique(), version).all():
        return False
    tens = texts.filter(matches(texts, r".*\.\d+0"))
    return bool(
        len(tens) and (is_named or are_among(texts, pc.utf8_rtrim(tens, "0").to_pylist()).any())
    )


def _is_measure(name: str) -> bool:
    return bool(_MEASURE.search(words_of(name)))


def _has_fractions(numbers: Floats) -> bool:
    """They mostly show at once."""
    first = any(each % 1 > 0 for each in numbers[:3].tolist())
    return first or bool((numbers > np.floor(numbers)).any())


@lru_cache(maxsize=64)
def words_of(name: str) -> str:
    """PassengerId and passenger_id are both "passenger id"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return " ".join(re.findall(r"[^\W_]+", spaced)).lower() or name
