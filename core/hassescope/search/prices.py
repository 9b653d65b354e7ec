"""How much evidence a rule needs, from how many were tried.

`Settings.evidence` is the share of noise tables that may get an earned rule. It is divided evenly
among the columns, and within a column among the tests that its conditions amount to. The *price*
of an attribute is −log of its part.
"""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from hassescope.base.bits import Floats
from hassescope.model.conditions import Attribute

_PARTS_BY_LENGTH = (0.75, 0.2, 0.04, 0.01)
"""How the level is divided among the lengths at which all rules are tried."""
_FOR_EACH_OTHER = 4.0
"""A condition was also tried beside several choices of each other one: e to this power."""
_MOST_RULES_TRIED = 250_000
_MOST_PAIRED = 10_000
_TYPICAL_Z_SQUARED = 14.0
_NORMAL = NormalDist()


class Demands(NamedTuple):
    """The first three fields are those of the kernels' `Test`."""

    needed: Floats
    prices: Floats
    base_prices: Floats
    least_z_squared: Floats


NO_DEMANDS = Demands(np.empty((0, 0)), np.empty(0), np.empty(0), np.empty((0, 0)))


def demands(
    attributes: Sequence[Attribute],
    shares: Floats,
    tried_cuts: Mapping[str, float],
    level: float,
    longest: int,
) -> Demands:
    """`shares` are the attributes' shares of the rows. `tried_cuts` has the `independent_cuts`
    from which a column's own were chosen, if that was done with the target in view; it also names
    the columns that were tried and got no cut."""
    lengths = range(1, exhaustive_length(len(attributes), longest) + 1)
    if level == 1:
        nothing = np.zeros((longest, len(attributes)))
        return Demands(nothing, nothing[0], np.zeros(len(lengths) + 1), nothing)
    by_column = defaultdict(list)
    for number, attribute in enumerate(attributes):
        by_column[attribute.conditions[0].column].append(number)
    level_of_column = level / max(len(by_column.keys() | tried_cuts.keys()), 1)
    needed, prices = np.empty((2, len(attributes)))
    for name, numbers in by_column.items():
        own = [attributes[number] for number in numbers]
        is_cut = [len(each.conditions) == 1 and each.conditions[0].op == "<=" for each in own]
        cuts = independent_cuts(shares[numbers][is_cut])
        needed[numbers] = _prices(own, cuts, level_of_column)
        prices[numbers] = _prices(own, max(cuts, tried_cuts.get(name, 0.0)), level_of_column)
    needed = (
        needed
        - math.log(level_of_column)
        + _FOR_EACH_OTHER * np.log2(np.arange(longest) + 1)[:, None]
    )
    prices -= math.log(level_of_column / level)
    whole = sum(_PARTS_BY_LENGTH[: len(lengths)])
    parts = [level * _PARTS_BY_LENGTH[k - 1] / whole * math.factorial(k) for k in lengths]
    distinct, places = np.unique(needed, return_inverse=True)
    least_z = np.array([max(_z_of(each), 0.0) for each in distinct])[places]
    return Demands(needed, prices, -np.log([1.0, *parts]), least_z**2)


def exhaustive_length(n_attributes: int, longest: int) -> int:
    """Up to this many conditions every rule is tried, so that none needs a part that stands out."""
    affordable = [k for k in (3, 4) if math.comb(n_attributes, k) <= _MOST_RULES_TRIED]
    return min(max(affordable, default=1 + (n_attributes <= _MOST_PAIRED)), longest)


def independent_cuts(shares: Floats) -> float:
    """How many independent tests these cuts amount to, given the share of rows below each.

    Neighbouring cuts part nearly the same rows. Each adds the chance that its z crosses the bar
    where its neighbour's did not (after Siegmund's correction for a maximum over a grid).
    """
    inner = np.sort(shares[(shares > 0) & (shares < 1)])
    steps = _TYPICAL_Z_SQUARED * np.diff(np.log(inner / (1 - inner)))
    return float(min(len(inner), 1) + (steps / (steps + 2.4)).sum())


def _prices(attributes: Sequence[Attribute], cuts: float, level: float) -> list[float]:
    """Within one column. Sets of categories get half of its part."""
    ops = [each.conditions[0].op if len(each.conditions) == 1 else "bin" for each in attributes]
    categories = ops.count("=")
    tests = 2 * cuts + categories * (1 + ("!=" in ops)) + ops.count("missing") + ops.count("bin")
    plain = math.log(max(tests, 1) * (1 + ("in" in ops or "not in" in ops)))
    return [
        math.log(2) + _price_of_set(len(value), categories, level)
        if isinstance(value := each.conditions[0].value, tuple)
        else plain
        for each in attributes
    ]


@cache
def _price_of_set(size: int, categories: int, level: float) -> float:
    """The set was chosen from all of its size; or, if that is cheaper, as by Scheffé's χ²."""
    by_size = math.log(size * (size - 1) * math.comb(categories, size) * 2)
    freedom = 2 / (9 * max(categories - 1, 1))  # Wilson and Hilferty's quantile of χ².
    chi2 = (categories - 1) * (1 - freedom - _NORMAL.inv_cdf(level / 2) * math.sqrt(freedom)) ** 3
    return min(by_size, max(chi2 / 2 + math.log(2 * math.pi * chi2) / 2 + math.log(level / 2), 0))


def widest_z(attributes: Sequence[Attribute], rule: Sequence[int], level: float) -> float:
    """The z that holds at this level for all conditions at once, and all sets like the rule's."""
    price = 0.0
    for each in (attributes[number].conditions[0] for number in rule):
        if isinstance(each.value, tuple):
            firsts = (attribute.conditions[0] for attribute in attributes)
            categories = sum(other.column == each.column and other.op == "=" for other in firsts)
            price += _price_of_set(len(each.value), categories, level)
    return _z_of(max(math.log(max(len(attributes), 1)), price) - math.log(level))


def _z_of(surprise: float) -> float:
    return -_NORMAL.inv_cdf(math.exp(-min(surprise, 400.0)))
