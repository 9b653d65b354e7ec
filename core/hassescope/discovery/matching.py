"""Which findings two results on the same table share."""

from typing import NamedTuple

import numpy as np

from hassescope.base.bits import Bools, Floats, Ints
from hassescope.discovery.result import Discovery
from hassescope.search import Subgroup

NEARLY = 0.8
"""Two rules are the same finding if this share of the rows in either is in both."""


class Match(NamedTuple):
    """A finding of one result, of the other or of both, by its place in each list from 1."""

    one: int | None
    other: int | None
    overlap: float = 0.0
    """The rows in both rules over the rows in either."""


def matches(one: Discovery, other: Discovery) -> list[Match]:
    """Each finding once: those of `one` in their order, and then those that only `other` has."""
    overlaps = _overlaps(one, other)
    found = [Match(place, None) for place in range(1, len(overlaps) + 1)]
    unmatched = list(range(overlaps.shape[1]))
    while overlaps.max(initial=0) >= NEARLY:
        left, right = divmod(int(overlaps.argmax()), overlaps.shape[1])
        found[left] = Match(left + 1, right + 1, float(overlaps[left, right]))
        unmatched.remove(right)
        overlaps[left] = overlaps[:, right] = 0
    return [*found, *(Match(None, right + 1) for right in unmatched)]


def findings_of(result: Discovery) -> list[Subgroup]:
    """The list without the best of noise, which it shows if nothing stands out."""
    return [each for each in result.subgroups if each.is_finding]


def _overlaps(one: Discovery, other: Discovery) -> Floats:
    """Among the rows that both have searched: some may lack the target of one."""
    overlaps = np.zeros((len(findings_of(one)), len(findings_of(other))))
    if not overlaps.size or one.settings.up_to("file") != other.settings.up_to("file"):
        return overlaps
    _, own_rows, other_rows = np.intersect1d(
        one.problem.table.places, other.problem.table.places, True, return_indices=True
    )
    counts = one.problem.target.row_counts[own_rows]
    others = _masks(other, other_rows)
    for number, mask in enumerate(_masks(one, own_rows)):
        overlaps[number] = [
            counts[mask & each].sum() / (counts[mask | each].sum() or 1) for each in others
        ]
    return overlaps


def _masks(result: Discovery, rows: Ints) -> list[Bools]:
    return [result.problem.context.mask(each.generator)[rows] for each in findings_of(result)]
