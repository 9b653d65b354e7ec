"""How much evidence a rule needs, from how many were tried.

`Settings.evidence` is the share of noise tables that may get an earned rule. Half of it goes to
single conditions and half to pairs. It is divided evenly among the columns, and within a column
among the tests that its conditions amount to. The *price* of an attribute is −log of its part.
"""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from statistics import NormalDist

import numpy as np

from hassescope.base.bits import Floats
from hassescope.model.conditions import Attribute

_FOR_OTHERS = 4.0
"""A condition of k was also tried beside many choices of the others: k to this power."""
_TYPICAL_Z_SQUARED = 14.0
_NORMAL = NormalDist()


def needed_evidence(
    attributes: Sequence[Attribute],
    shares: Floats,
    tried: Mapping[str, float],
    level: float,
    longest: int,
) -> tuple[Floats, float]:
    """The first two fields of `Demands`.

    `shares` are the attributes' shares of the rows. `tried` has, for a column whose conditions
    were chosen with the target in view, the number of tests from which they were chosen.
    """
    if level == 1:
        return np.zeros((longest, len(attributes))), 0.0
    by_column = defaultdict(list)
    for number, attribute in enumerate(attributes):
        by_column[attribute.conditions[0].topic].append(number)
    part = level / 2 / max(len(by_column.keys() | tried.keys()), 1)
    prices = np.empty(len(attributes))
    for name, numbers in by_column.items():
        own = [attributes[number] for number in numbers]
        prices[numbers] = _prices(own, shares[numbers], tried.get(name, 0.0), part)
    for_others = _FOR_OTHERS * np.log(np.arange(longest) + 1)
    return prices - math.log(part) + for_others[:, None], math.log(4 / level)


def independent_cuts(shares: Floats) -> float:
    """How many independent tests these cuts amount to, given the share of rows below each.

    Neighbouring cuts part nearly the same rows. Each adds the chance that its z crosses the bar
    where its neighbour's did not (after Siegmund's correction for a maximum over a grid).
    """
    inner = np.sort(shares[(shares > 0) & (shares < 1)])
    steps = _TYPICAL_Z_SQUARED * np.diff(np.log(inner / (1 - inner)))
    return float(min(len(inner), 1) + (steps / (steps + 2.4)).sum())


def _prices(
    attributes: Sequence[Attribute], shares: Floats, tried: float, level: float
) -> list[float]:
    """Within one column. Sets of categories get half of its part."""
    ops = [each.conditions[0].op if len(each.conditions) == 1 else "bin" for each in attributes]
    categories, cuts = ops.count("="), independent_cuts(shares[np.equal(ops, "<=")])
    tests = 2 * cuts + categories * (1 + ("!=" in ops)) + ops.count("missing") + ops.count("bin")
    plain = math.log(max(tests, tried, 1) * (1 + ("in" in ops or "not in" in ops)))
    return [
        math.log(2) + _price_of_set(size, categories, level)
        if (size := _size_of_set(each))
        else plain
        for each in attributes
    ]


def _size_of_set(attribute: Attribute) -> int:
    first = attribute.conditions[0]
    return (
        len(first.value) if first.op in ("in", "not in") and isinstance(first.value, tuple) else 0
    )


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
    for each in (attributes[number] for number in rule):
        if size := _size_of_set(each):
            column, firsts = each.conditions[0].column, (a.conditions[0] for a in attributes)
            categories = sum(other.column == column and other.op == "=" for other in firsts)
            price += _price_of_set(size, max(categories, size), level)
    return _z_of(max(math.log(max(len(attributes), 1)), price) - math.log(level))


def _z_of(surprise: float) -> float:
    return -_NORMAL.inv_cdf(math.exp(-min(surprise, 400.0)))
