"""What a column is for, by its name and values: a measure, a code, an ID, or nothing."""

import re
from typing import Any

import numpy as np
import pandas as pd

from hassescope.bits import Floats

IGNORED = "you chose so"
EMPTY = "there are no values"
CONSTANT = "all rows have the same value"
IDENTIFIER = "the numbers look like IDs"
UNIQUE = "most rows have a value of their own, as with IDs, names and free text"

_ID = re.compile(r"(^id|(^| )(id|key|uuid|index|idx|row|nr|no|unnamed 0))$|^id |^#$")
_CODE = re.compile(r"(^| )(id|code|zip|zipcode|postcode|plz)$")
_DATE = re.compile(r"(^| )(date|datum)( |$)|^day$")
_MEASURE = re.compile(r"^.\d*$|year|month|week|day|hour|time|age|step|rank|size|value|score|dose")


def why_left_out(name: str, values: Any) -> str | None:
    """Why no subgroup should be described by this typed column, if there is a reason."""
    missing = pd.isna(values)
    if missing.all():
        return EMPTY
    if isinstance(values, pd.Categorical):
        if is_text(values):
            return UNIQUE
        values = values.codes
    elif values.dtype.kind != "M" and _are_identifiers(name, values[~missing]):
        return IDENTIFIER
    return CONSTANT if (values == values[0]).all() else None


def is_text(values: pd.Categorical) -> bool:
    present, distinct = np.count_nonzero(values.codes >= 0), len(values.categories)
    too_many = distinct == present >= 6 or (distinct > 20 and 2 * distinct > present)
    return bool(too_many and not values.ordered)


def are_whole(numbers: Floats) -> bool:
    return bool((numbers == np.round(numbers)).all() and (np.abs(numbers) < 2**63).all())


def is_binary(numbers: Floats) -> bool:
    """Whether there are exactly two values."""
    low, high = numbers.min(initial=np.inf), numbers.max(initial=-np.inf)
    return bool(len(numbers) > 2 and low < high and ((numbers == low) | (numbers == high)).all())


def are_labels(name: str, numbers: Floats) -> bool:
    """Whole numbers that name things, as a postcode or a shop's ID does."""
    named = _CODE.search(_words(name)) and len(numbers) > 0 and are_whole(numbers)
    return bool(named and not _are_identifiers(name, numbers))


def are_dates(name: str, numbers: Floats) -> bool:
    """Under a name that says so: a spreadsheet's days from 1954 to 2064, or such as 20240131."""
    if not (_DATE.search(_words(name)) and len(numbers)):
        return False
    low, high = numbers.min(), numbers.max()
    return bool(20_000 <= low <= high <= 60_000 or 19_000_101 <= low <= high <= 21_001_231)


def missing_code(numbers: Floats) -> int | None:
    """A value like -99 or 9999 that lies far from all others, as codes for "no value" do."""
    for end in (numbers.min(initial=0), numbers.max(initial=0)):
        if re.fullmatch(r"-99+\.0|999+\.0", str(end)):
            others = numbers[numbers != end] * np.sign(end)
            if others.max(initial=0) < abs(end) / 5:
                return int(end)
    return None


def _are_identifiers(name: str, numbers: Floats) -> bool:
    words = _words(name)
    if len(numbers) >= 20 and numbers[-1] - numbers[0] == len(numbers) - 1:
        counts_rows = are_whole(numbers) and (np.diff(numbers) == 1).all()
        if counts_rows and not _MEASURE.search(words):
            return True
    named = _ID.search(words) or (name == "column_1" and (numbers >= 10_000).all())
    if not (named and len(numbers) >= 4 and are_whole(numbers)):
        return False
    return len(pd.unique(numbers)) >= 0.9 * len(numbers)


def _words(name: str) -> str:
    """PassengerId and passenger_id are both "passenger id"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return " ".join(re.findall(r"[^\W_]+", spaced)).lower() or name
