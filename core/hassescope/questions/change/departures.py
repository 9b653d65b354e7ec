"""How a group changed otherwise than the rest: in which ways it can, by how much, how clearly."""

from statistics import NormalDist

import numpy as np

from hassescope.base.bits import Bools, Floats
from hassescope.model.change import group_change
from hassescope.questions.change.cells import Cells
from hassescope.questions.change.comparisons import Comparison, OfCells, OfRows
from hassescope.questions.change.question import Change


def departure(question: Change, group: Bools, rest: Bools, is_of_size: bool) -> float:
    """How much of the change is due to the group's size, or to its level, having changed
    otherwise than that of all `rest` did."""
    if question.is_total:
        rows = question.rows.take(rest)
        return float((rows.masses * rows.growths()) @ group[rest])
    own, both = question.rows.sums(group), question.rows.sums(rest)
    change, usual = (group_change(each, both, is_total=False) for each in (own, both))
    share = (change.share_before + change.share_after) / 2
    beyond = change.mix if is_of_size else change.rate - usual.rate * share
    return beyond * both.after.size / question.whole.after.size


def comparisons(question: Change, rest: Bools, least: float = 0.0) -> list[Comparison]:
    """How these rows can differ in their change, if they still have both periods.

    A way in which they cannot make more than `least` of it may be left out.
    """
    places, rows = np.flatnonzero(rest), question.rows.take(rest)
    if not (len(places) and all(each.size for each in rows.sums())):
        return []

    def cells(amounts: Floats, sizes: Floats | None = None) -> Cells:
        return Cells(question.cell_numbers[rest], rows.is_later, amounts, sizes)

    found: list[Comparison] = []
    if not question.has_cells:
        found.append(OfRows(places, rows, is_of_size=True))
        if question.settings.target:
            found.append(OfRows(places, rows, is_of_size=False))
    elif question.is_total:
        found.append(OfCells(places, cells(rows.amounts), is_of_size=True))
    else:
        levels = question.all_cells if rest.all() else cells(rows.amounts, rows.sizes)
        share = rows.sums().after.size / question.whole.after.size
        mix, rate = np.multiply(levels.reaches(), share)
        if mix > least:
            found.append(OfCells(places, cells(rows.sizes), is_of_size=True))
        if rate > least:
            found.append(OfCells(places, levels, is_of_size=False))
    return [each for each in found if each.targets and each.targets[0].varies]


def p_elsewhere(
    first: Change, rows: tuple[Bools, Bools], other: Change, again: tuple[Bools, Bools]
) -> float:
    """That a group departs in the other question's rows in the way in which it does in the first.

    Each pair is the group's rows, and those of all that no earlier rule has taken.
    """

    def gaps(question: Change, group: Bools, rest: Bools) -> dict[tuple[bool, int], float]:
        return {
            (each.is_of_size, sign): each.z(group[each.rows], ~group[each.rows], sign)
            for each in comparisons(question, rest)
            for sign in (1, -1)
        }

    here = gaps(first, *rows)
    claim = max(here, key=here.__getitem__, default=(False, 1))
    return NormalDist().cdf(-gaps(other, *again).get(claim, 0.0))
