"""Comparing two sets by reading their rows one by one, for what bit counts cannot tell.

That is weights, units, and scores other than those by which the rows were arranged.
"""

import math
from typing import NamedTuple

from hassescope.base.bits import Bits, Floats, Ints, lowest_bit, popcount
from hassescope.base.clustering import MASS, SUM, Side, error_among_units
from hassescope.base.compiling import subkernel
from hassescope.base.sets import ONE
from hassescope.model.target import Scores
from hassescope.search.kernels import work
from hassescope.search.kernels.comparing import Moments, surprise, surprise_of_z


class Rows(NamedTuple):
    copies: Floats
    """For each word, how many rows each of its bits stands for."""
    units: Ints
    """For each way in which rows repeat, each bit's unit."""
    unit_counts: Ints
    cells: Floats
    """Room for `error_among_units`."""
    work: Ints


@subkernel
def stands_above(
    rows: Rows, scores: Scores, whole: Bits, kept: Bits, needed: float, ways: int
) -> bool:
    """Whether the kept rows have the needed evidence, also among the units of the first ways."""
    outer, inner = read_moments(rows, scores, whole), read_moments(rows, scores, kept)
    if surprise(outer, inner, scores.is_class) < needed:
        return False
    inside, outside = _side(inner), _side(without(outer, inner))
    for way in range(ways):
        cells = rows.cells[: rows.unit_counts[way]]
        _sum_by_unit(rows, scores, rows.units[way], whole, kept, cells)
        error, _, freedom = error_among_units(cells, inside, outside)
        # Wallace's z for Student's t, which holds far into the tail.
        squared_t = (inside.mean - outside.mean) ** 2 / max(error, 1e-300)
        z = math.sqrt(freedom * math.log(1 + squared_t / freedom)) * (1 - 2 / (8 * freedom + 3))
        if surprise_of_z(z) < needed:
            return False
    return True


@subkernel
def read_moments(rows: Rows, scores: Scores, extent: Bits) -> Moments:
    mass = squared_mass = first = second = third = 0.0
    for word in range(len(extent)):
        left = extent[word]
        rows.work[0] += work.READING_A_ROW * popcount(left)
        while left:
            bit = 64 * word + lowest_bit(left)
            value, weight = scores.values[bit], scores.weights[bit] * rows.copies[word]
            mass += weight
            squared_mass += weight * scores.lumps[bit]
            first += weight * value
            second += weight * value * value
            third += weight * value * value * value
            left &= left - ONE
    if scores.is_class:  # A value is then the share of a row's mass that is of the class.
        second = third = first
    return Moments(mass, squared_mass, first, second, third)


@subkernel
def without(whole: Moments, part: Moments) -> Moments:
    return Moments(
        whole.mass - part.mass,
        whole.squared_mass - part.squared_mass,
        whole.first - part.first,
        whole.second - part.second,
        whole.third - part.third,
    )


@subkernel
def _side(moments: Moments) -> Side:
    mass = moments.mass
    mean = moments.first / mass
    return Side(mass, mean, max(moments.second / mass - mean**2, 0.0), moments.squared_mass / mass)


@subkernel
def _sum_by_unit(
    rows: Rows, scores: Scores, units: Ints, whole: Bits, kept: Bits, cells: Floats
) -> None:
    rows.work[0] += work.READING_A_UNIT * len(cells)
    for unit in range(len(cells)):
        for side in range(2):
            cells[unit, side, MASS] = cells[unit, side, SUM] = 0.0
    for word in range(len(whole)):
        rows.work[0] += work.READING_A_ROW * popcount(whole[word])
        for side in range(2):
            left = whole[word] & ~kept[word] if side else kept[word]
            while left:
                bit = 64 * word + lowest_bit(left)
                weight = scores.weights[bit] * rows.copies[word]
                cells[units[bit], side, MASS] += weight
                cells[units[bit], side, SUM] += weight * scores.values[bit]
                left &= left - ONE
