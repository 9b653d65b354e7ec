"""Categories that a second table seems to call by other names."""

from collections.abc import Sequence

from hassescope.base.formatting import listed
from hassescope.model.conditions import PARTS, Condition, format_value
from hassescope.model.table import Table
from hassescope.reading.types.cells import as_text

_FEWEST_EXPECTED = 5
"""A category that should have fewer rows than this may be absent by chance."""


def renamed_in_rule(first: Table, second: Table, conditions: Sequence[Condition]) -> str | None:
    """A sentence on the first of the rule's categories that seems renamed, if any does."""
    for each in conditions:
        if first.columns[each.column].is_quantity or each.value is None or each.op in PARTS:
            continue
        named = each.value if isinstance(each.value, tuple) else [format_value(each.value)]
        if each.op in ("<=", ">"):
            named = first.frame[each.column].cat.categories.tolist()
        if words := renamed(first, second, each.column, named):
            return words
    return None


def renamed(first: Table, second: Table, column: str, named: Sequence[str]) -> str | None:
    """Some of the `named` categories are gone from the column, and others have come."""
    shares, counts = first.frame[column].value_counts(True), second.frame[column].value_counts()
    gone = [name for name in named if name in shares and not counts.get(name, 0)]
    if len(gone) < len(named):
        gone = [name for name in gone if shares[name] * len(second) >= _FEWEST_EXPECTED]
    if not gone or not (new := new_categories(first, second, column)):
        return None
    return (
        f"No row here has {listed(gone)} in {column!r}, but some have {listed(new)}, which the "
        "searched table lacks. If that is another name for it, use the same name in both."
    )


def new_categories(first: Table, second: Table, column: str) -> list[str]:
    """The commonest first. In an ordered column they were read as missing, having no place."""
    cells, described = second.frame[column], first.columns[column]
    known = {*first.frame[column].cat.categories, *described.missing_marks, ""}
    if described.kind == "ordered":
        cells = second.cells[column].iloc[second.places][cells.isna().to_numpy()].dropna()
    counts = cells.value_counts()
    return [name for name in map(as_text, counts.index[counts > 0]) if name not in known]
