"""Comparing two sets by reading their rows one by one, for what bit counts cannot tell.

That is weights, units, and scores other than those by which the rows were arranged.
"""

import math
from typing import NamedTuple

import numpy as np

from hassescope.base.bits import Bits, Floats, Ints, lowest_bit, popcount
from hassescope.base.clustering import MASS, SUM, Side, errors_of_gap
from hassescope.base.compiling import subkernel
from hassescope.base.references import by_reference
from hassescope.base.sets import ONE
from hassescope.model.target import Scores
from hassescope.search.kernels import work
from hassescope.search.kernels.comparing import Moments, surprise, surprise_of_z

KEPT, REMOVED = 0, 1

by_reference(Scores)


@by_reference
class Rows(NamedTuple):
    copies: Floats
    """For each word, how many rows each of its bits stands for."""
    units: Ints
    """For each way in which rows repeat, each bit's unit."""
    unit_counts: Ints
    cells: Floats
    """Room for `errors_of_gap`."""
    work: Ints


@subkernel
def stands_above(
    rows: Rows, scores: Scores, whole: Bits, kept: Bits, needed: float, ways: int
) -> bool:
    """Whether the kept rows have the needed evidence, also among the units of the first ways."""
    for way in range(max(ways, 1)):
        cells = rows.cells[: rows.unit_counts[way] if ways else 0]
        inner = read_moments(rows, scores, whole, kept, KEPT, way, cells)
        rest = read_moments(rows, scores, whole, kept, REMOVED, way, cells)
        if surprise(_joined(inner, rest), inner, scores.is_class) < needed:
            return False
        if ways:
            inside, outside = _side(inner), _side(rest)
            error, _, freedom = errors_of_gap(cells, inside, outside)
            # Wallace's z for Student's t, which holds far into the tail.
            squared_t = (inside.mean - outside.mean) ** 2 / max(error, 1e-300)
            z = math.sqrt(freedom * math.log(1 + squared_t / freedom))
            if surprise_of_z(z * (1 - 2 / (8 * freedom + 3))) < needed:
                return False
    return True


@subkernel
def read_moments(
    rows: Rows, scores: Scores, whole: Bits, kept: Bits, side: int, way: int, cells: Floats
) -> Moments:
    """Of one side of these rows. Its sums by the units of this way go into any `cells`."""
    rows.work[0] += work.READING_A_UNIT * len(cells)
    for unit in range(len(cells)):
        cells[unit, side, MASS] = cells[unit, side, SUM] = 0.0
    mass = squared_mass = first = second = third = 0.0
    for word in range(len(whole)):
        left = whole[word] & ~kept[word] if side == REMOVED else kept[word]
        rows.work[0] += work.READING_A_ROW * popcount(left)
        while left:
            bit = np.uint64(
                64 * word + lowest_bit(left)
            )  # Unsigned, it needs no check of its sign.
            value, weight = scores.values[bit], scores.weights[bit] * rows.copies[word]
            mass += weight
            squared_mass += weight * scores.lumps[bit]
            first += weight * value
            second += weight * value * value
            third += weight * value * value * value
            if len(cells):
                own = np.uint64(rows.units[way, bit])
                cells[own, side, MASS] += weight
                cells[own, side, SUM] += weight * value
            left &= left - ONE
    if scores.is_class:  # A value is then the share of a row's mass that is of the class.
        second = third = first
    return Moments(mass, squared_mass, first, second, third)


@subkernel
def _joined(one: Moments, other: Moments) -> Moments:
    return Moments(
        one.mass + other.mass,
        one.squared_mass + other.squared_mass,
        one.first + other.first,
        one.second + other.second,
        one.third + other.third,
    )


@subkernel
def _side(moments: Moments) -> Side:
    mass = moments.mass
    mean = moments.first / mass
    return Side(mass, mean, max(moments.second / mass - mean**2, 0.0), moments.squared_mass / mass)
