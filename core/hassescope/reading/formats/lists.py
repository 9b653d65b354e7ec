"""Lists of what each object has: baskets of items, and pairs of an object and an attribute."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice

import numpy as np
import pandas as pd

from hassescope.base.errors import InputError
from hassescope.model.settings import Form
from hassescope.reading.formats.files import check_shape
from hassescope.reading.layout.profile import FIGURE
from hassescope.reading.types.categories import as_name

LISTS: Mapping[Form | None, str] = {
    "baskets": "baskets, one a row",
    "pairs": "pairs of an object and an attribute",
}
_HEAD_ROWS = 1000
_HEAD_CELLS = 3000
_FEWEST_ROWS = 8
"""Fewer rows than these look like anything."""


def advice(form: Form) -> str:
    """How to overrule a guess, in words that fit all three interfaces."""
    return f"set 'read as' to {form}"


def guess_list(records: Iterable[Sequence[str]]) -> tuple[Form | None, str]:
    """The form to read these rows in, and a notice if they could be something else.

    Rows under a header stay a table: a ranking of three choices looks just like baskets.
    """
    first, cells = [], 0
    for record in islice(records, _HEAD_ROWS):
        first.append(record)
        if (cells := cells + sum(map(bool, record))) > _HEAD_CELLS:
            break
    if len({*map(len, first)}) == 1 and all(row[2:] and row[-1].strip() for row in first):
        return None, ""  # Most tables are told at once: pairs are shorter, and baskets uneven.
    head = [*filter(None, map(_trimmed, first))]
    has_header = _has_header(head)
    rows = head[has_header:]
    if len(rows) < _FEWEST_ROWS or not all(map(all, rows)):
        return None, ""
    form: Form
    if _are_pairs(rows):
        form = "pairs"
    elif _are_baskets([row[1:] for row in rows] if _name_objects(rows) else rows):
        form = "baskets"
    else:
        return None, ""
    if has_header:
        return None, f"The rows could be {LISTS[form]}. If they are, {advice(form)}."
    return form, f"The rows were read as {LISTS[form]}. If that is wrong, {advice('table')}."


def read_list(
    records: Iterable[Sequence[str]], form: Form, header_row: int | None, name: str
) -> tuple[pd.DataFrame, list[str]]:
    """A frame of Booleans, one row an object, and notices."""
    numbered = enumerate(map(_trimmed, records), 1)
    rows: dict[int, list[str]] = {}
    items: set[str] = set()
    for number, row in islice(numbered, header_row, None):
        if row:
            items.update(row[1:] if rows else ())  # Without what may be a header, or a name.
            rows[number] = row
        if number % _HEAD_ROWS == 0:
            check_shape(len(rows) - 1 if form == "baskets" else 1, len(items))
    notices = []
    if header_row is None and _has_header(list(islice(rows.values(), _HEAD_ROWS))):
        del rows[min(rows)]
        notices.append(
            "The first row was taken as a header. If it is none, set the header row to 0."
        )
    if form == "pairs":
        intents: dict[str, list[str]] = {}
        for number, (owner, *owned) in rows.items():
            if owned[1:]:
                raise InputError(f"Row {number:,} has {len(owned) + 1:,} cells, but a pair has 2.")
            intents.setdefault(owner, []).extend(owned)
        return cross_frame(name, list(intents.values()), list(intents)), notices
    baskets = list(rows.values())
    if _name_objects(baskets):
        notices.append("The first cell of each row was taken as its name.")
        return cross_frame(name, [row[1:] for row in baskets], [row[0] for row in baskets]), notices
    return cross_frame(name, baskets), notices


def cross_frame(
    name: str,
    intents: Sequence[Sequence[str]],
    objects: Sequence[str] | None = None,
    attributes: Sequence[str] | None = None,
) -> pd.DataFrame:
    """Objects without names are numbered, and attributes stand in the order that they occur in."""
    if attributes is None:
        attributes = [*dict.fromkeys(item for intent in intents for item in intent if item)]
    check_context(name, len(intents), len(attributes))
    place = {item: at for at, item in enumerate(attributes)}
    crosses = np.zeros((len(intents), len(attributes)), np.bool_)
    for row, intent in zip(crosses, intents, strict=True):
        row[[place[item] for item in intent if item]] = True
    return pd.DataFrame(crosses, named(objects or [""] * len(intents)), list(attributes))


def named(names: Iterable[str]) -> list[str]:
    """A number stands in for an empty name."""
    return [name or str(number) for number, name in enumerate(names, 1)]


def check_context(name: str, objects: int, attributes: int) -> None:
    if not objects or not attributes:
        raise InputError(f"{name} has no {'attributes' if objects else 'objects'}.")
    check_shape(objects, attributes)


def _trimmed(record: Sequence[str]) -> list[str]:
    """Without the blanks that a spreadsheet pads short rows with."""
    row = [as_name(cell) for cell in record]
    while row and not row[-1]:
        row.pop()
    return row


def _has_header(rows: list[list[str]]) -> bool:
    """Whether the first row is as long as any, and alone in sharing no cell with another."""
    if len(rows) < 3 or len(rows[0]) < max(map(len, rows)):
        return False
    counts = Counter(cell for row in rows for cell in set(row))
    alone = [all(counts[cell] == 1 for cell in row if cell) for row in rows]
    return alone[0] and 5 * sum(alone[1:]) <= len(rows)


def _are_pairs(rows: list[list[str]]) -> bool:
    """Objects and attributes both recur, but no pair does, as it would in a table."""
    if any(len(row) != 2 or FIGURE.fullmatch(row[1]) for row in rows):
        return False
    objects, attributes = (len(set(column)) for column in zip(*rows, strict=True))
    is_distinct = len({*map(tuple, rows)}) == len(rows)
    return (
        is_distinct
        and min(objects, attributes) > 2
        and 4 * max(objects, attributes) <= 3 * len(rows)
    )


def _are_baskets(rows: list[list[str]]) -> bool:
    """Rows of many lengths, whose items have no place of their own and stand once in a row."""
    lengths = Counter(map(len, rows))
    if len(lengths) < 3 or max(lengths.values()) > 0.8 * len(rows):
        return False
    places = Counter(item for _, item in {each for row in rows for each in enumerate(row)})
    items = [item for row in rows for item in row]
    return (
        sum(len(set(row)) for row in rows) >= 0.97 * len(items)
        and 2 * sum(places[item] > 1 for item in items) > len(items)
        and not any(re.fullmatch(r"-?\d+[.,]\d+", item) for item in places)
    )


def _name_objects(rows: list[list[str]]) -> bool:
    """Whether each row starts with a cell that occurs nowhere else, unlike most of the others."""
    counts = Counter(cell for row in rows for cell in row)
    items = [cell for row in rows for cell in row[1:]]
    recur = 2 * sum(counts[item] > 1 for item in items) > len(items)
    return len(rows) >= _FEWEST_ROWS and recur and all(counts[row[0]] == 1 for row in rows)
