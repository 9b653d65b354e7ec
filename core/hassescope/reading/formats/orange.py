"""Orange's headers: a row of types and a row of flags below the names, or prefixes such as cD#."""

import re
from typing import Any

import pandas as pd

from hassescope.model.settings import Kind
from hassescope.model.table import Column
from hassescope.reading.raw import RawTable, declaring
from hassescope.reading.types import roles
from hassescope.reading.types.cells import as_text
from hassescope.reading.types.moments import CLOCK

_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("c", "continuous", "n", "numeric"), "number"),
    **dict.fromkeys(("d", "discrete", "categorical"), "category"),
    **dict.fromkeys(("s", "string", "text"), "text"),
    **dict.fromkeys(("t", "time"), "date"),
}
_FLAGS = re.compile(r"(\s*(c|class|m|meta|i|ignore|w|weight|\S+=\S*)\b)*\s*")
_PREFIXED = re.compile(r"(?:(?=[cmiwCDST])([cmiw]?)([CDST]?)#(?=\S))?(.*)", re.DOTALL)
_TELLING = 200
"""So many columns show whether a wide table has such a header."""
_MISSING = ("?", "~", ".", "NA", "nan")
_LEFT_OUT = {"m": roles.DECLARED, "i": roles.DECLARED, "w": roles.WEIGHTS}


def read_orange(grid: pd.DataFrame, name: str) -> RawTable | None:
    """The table in this grid, or None if it has no such header."""
    if grid.shape[1] > _TELLING and not read_orange(grid.iloc[:, :_TELLING].head(3), name):
        return None
    head = [[as_text(cell).strip() for cell in row] for row in grid.head(3).to_numpy(object)]
    is_named = name.lower().endswith(".tab")
    if len(head) == 3 and _are_types(head[1], is_named) and all(map(_FLAGS.fullmatch, head[2])):
        start, (names, types, flags) = 3, head
    else:
        parts = [match.groups("") for cell in head[0] if (match := _PREFIXED.fullmatch(cell))]
        start, (flags, types, names) = 1, map(list, zip(*parts, strict=True))
        if not all(names) or sum(map(bool, types)) < 2 - is_named:  # One may be about C#.
            return None
    body = grid.iloc[start:]
    body = body[(body != "").any(axis="columns")].reset_index(drop=True)
    roles_of = [{word[0] for word in flag.split() if "=" not in word} for flag in flags]
    columns: list[Column | str] = []
    for at, (label, declared, role) in enumerate(zip(names, types, roles_of, strict=True)):
        left_out = next((why for letter, why in _LEFT_OUT.items() if letter in role), None)
        # In place of a type there may be the list of the values.
        kind = _KINDS.get(declared.lower(), "category" if declared else None)
        if kind == "date":
            kind, cells = _moments(body.iloc[:, at])
            body.isetitem(at, cells.array)
        if kind == "category":
            body.isetitem(at, body.iloc[:, at].astype("category").array)
        if kind or left_out:
            kind = kind or ("number" if "w" in role else "text")
            columns.append(Column(label, kind, left_out, missing_marks=_MISSING))
        else:
            columns.append(label)
    classes = [label for label, role in zip(names, roles_of, strict=True) if "c" in role]
    return declaring(body, name, columns, classes, skipped=grid.iloc[1:start])


def _moments(cells: "pd.Series[str]") -> tuple[Kind, "pd.Series[Any]"]:
    """Orange's time is a date, a time of day, or Unix's seconds."""
    filled = cells[~cells.str.strip().isin(["", *_MISSING])]
    if filled.str.fullmatch(r"-?\d{5,}(\.\d*)?").any() and filled.str.fullmatch(r"-?[\d.]+").all():
        seconds = pd.to_numeric(cells, errors="coerce")
        return "date", pd.to_datetime(seconds, unit="s", errors="coerce")
    return "number" if len(filled) and filled.str.fullmatch(CLOCK).all() else "date", cells


def _are_types(cells: list[str], is_named: bool) -> bool:
    """Single letters could be data, so they count only in a file that is named as Orange's."""
    fit = all(cell in _KINDS or not cell or " " in cell for cell in cells)
    return fit and (any(cells) if is_named else bool({"continuous", "discrete"} & {*cells}))
