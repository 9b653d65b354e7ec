"""The test of evidence: whether a rule is *earned*.

1. Among the rows that pass the other conditions, those that each condition keeps are higher than
   those that it removes, and the rule as a whole is higher than the rest.
2. Each condition raises the quality.
3. The rule stands out even among all rules of its length; or it is still earned without its
   weakest condition, the one that sets the target apart least on its own.

So only the shortest rules must all be tried, and a table of noise is soon done with. A rule of k
conditions has 2^k sub-rules, numbered by the bits of the conditions that they keep.
"""

import math
from typing import NamedTuple

from hassescope.base.bits import Bits, Bools, Floats, Ints, lowest_bit, popcount
from hassescope.base.compiling import subkernel, summing
from hassescope.base.sets import ONE, copy, intersect
from hassescope.search.kernels import work
from hassescope.search.kernels.comparing import Moments, surprise
from hassescope.search.kernels.measures import Goal, score_of_sum
from hassescope.search.kernels.space import Space

_PART_OF_THE_WAY = 1 / 3


class Test(NamedTuple):
    """Evidence is counted in `surprise`, so the prices of several choices add up."""

    needed: Floats
    """For each number of other conditions and each attribute, the evidence that earns it."""
    prices: Floats
    """For each attribute, what choosing it adds to the evidence that a rule needs on its own."""
    base_prices: Floats
    """What that starts from, for each length at which all rules are tried."""
    least_rise: float
    """The factor by which each condition must raise the quality."""
    ranks: Ints
    """Each attribute's place when they are ordered from the strongest down."""
    powers: Floats
    """For each word, its copies times its level to the powers 0 to 3."""
    rule: Ints
    """The attributes of the rule under test."""
    extents: Bits
    moments: Floats
    """These two are of its sub-rules."""


class Checks(NamedTuple):
    """What a rule must meet besides to be listed, though not to grow."""

    scores: Floats
    """Others on which the first demand must hold too: each bit's exact value."""
    weights: Floats
    is_class: Bools
    arm: Bits
    """The treated rows, if there is a treatment."""
    fewest_in_an_arm: int
    smaller_sets: Ints
    """For a set of categories, the attribute that lacks only its weakest one; else −1."""


@subkernel
def is_earned(space: Space, goal: Goal, test: Test, length: int, spent: Ints) -> bool:
    """Judge the first `length` attributes of `test.rule`, on the scores that are searched."""
    whole = (1 << length) - 1
    copy(test.extents[0], space.everything)
    for part in range(whole + 1):
        if part:
            copy(test.extents[part], test.extents[part & (part - 1)])
            intersect(test.extents[part], space.columns[test.rule[lowest_bit(part)]])
        _sum_powers(test.powers, test.extents[part], test.moments[part])
    spent[0] += (6 * work.pass_over(len(space.everything)) + work.COMPARING) << length
    part = whole
    while part:
        lacking = _lacking(goal, test, part)
        if lacking <= 0 or math.isnan(lacking):
            return lacking <= 0
        weakest = lowest_bit(part)
        for place in range(length):
            if part >> place & 1 and test.ranks[test.rule[place]] > test.ranks[test.rule[weakest]]:
                weakest = place
        part ^= 1 << weakest
    return False


@subkernel
def moments_of(test: Test, part: int) -> Moments:
    mass, first, second, third = test.moments[part]
    return Moments(mass, mass, first, second, third)


@subkernel
def passes_checks(space: Space, test: Test, checks: Checks, length: int, spent: Ints) -> bool:
    """For the rule that `is_earned` has just judged."""
    whole = (1 << length) - 1
    for place in range(length):
        smaller = checks.smaller_sets[test.rule[place]]
        if smaller >= 0 and not _last_category_belongs(test, space.columns[smaller], whole, place):
            return False
    for place in range(length + 1 if len(checks.arm) else 0):
        parent = whole ^ 1 << place if place < length else whole
        treated, rows = _treated(test, checks, parent), test.moments[parent, 0]
        if place < length:  # The rows that this condition removes.
            treated, rows = treated - _treated(test, checks, whole), rows - test.moments[whole, 0]
        if min(treated, rows - treated) < checks.fewest_in_an_arm:
            return False
    for check in range(len(checks.scores)):
        kept = _exact_moments(test, checks, check, whole, spent)
        needed = 0.0
        for place in range(length + 1):
            parent = 0
            if place < length:
                parent, needed = whole ^ 1 << place, test.needed[length - 1, test.rule[place]]
            others = _exact_moments(test, checks, check, parent, spent)
            if surprise(others, kept, checks.is_class[check]) < needed:
                return False
    return True


@subkernel
def _lacking(goal: Goal, test: Test, part: int) -> float:
    """The evidence that a sub-rule lacks to stand out alone; NaN if it fails the other demands."""
    kept, is_class = moments_of(test, part), not goal.unit
    quality = score_of_sum(goal, int(kept.mass), kept.first)
    alone = surprise(moments_of(test, 0), kept, is_class)
    length, price, left = popcount(part), 0.0, part
    while left:
        attribute, others = test.rule[lowest_bit(left)], moments_of(test, part ^ (left & -left))
        without = score_of_sum(goal, int(others.mass), others.first)
        if (
            quality <= test.least_rise * without
            or min(alone, surprise(others, kept, is_class)) < test.needed[length - 1, attribute]
        ):
            return math.nan
        price, left = price + test.prices[attribute], left & (left - 1)
    return test.base_prices[length] + price - alone if length < len(test.base_prices) else math.inf


@subkernel
def _last_category_belongs(test: Test, smaller: Bits, whole: int, place: int) -> bool:
    """A measure takes in any category that reaches the overall mean, as one often does by chance.
    So it must also lie a good part of the way from the removed rows to the other kept ones."""
    rows = total = 0.0
    for word in range(len(smaller)):
        last = popcount(test.extents[whole, word] & ~smaller[word])
        rows, total = rows + last * test.powers[0, word], total + last * test.powers[1, word]
    kept, parent = moments_of(test, whole), moments_of(test, whole ^ 1 << place)
    if rows == 0 or rows == kept.mass:
        return True
    low = (parent.first - kept.first) / (parent.mass - kept.mass)
    high = (kept.first - total) / (kept.mass - rows)
    return total / rows >= low + _PART_OF_THE_WAY * (high - low)


@subkernel
def _treated(test: Test, checks: Checks, part: int) -> float:
    rows = 0.0
    for word in range(len(checks.arm)):
        rows += test.powers[0, word] * popcount(test.extents[part, word] & checks.arm[word])
    return rows


@summing
def _sum_powers(powers: Floats, extent: Bits, sums: Floats) -> None:
    mass = first = second = third = 0.0
    for word in range(len(extent)):
        rows = float(popcount(extent[word]))
        mass += rows * powers[0, word]
        first += rows * powers[1, word]
        second += rows * powers[2, word]
        third += rows * powers[3, word]
    sums[0], sums[1], sums[2], sums[3] = mass, first, second, third


@subkernel
def _exact_moments(test: Test, checks: Checks, check: int, part: int, spent: Ints) -> Moments:
    mass = squared_mass = first = second = third = 0.0
    for word in range(test.extents.shape[1]):
        left, copies = test.extents[part, word], test.powers[0, word]
        spent[0] += work.READING_A_ROW * popcount(left)
        while left:
            bit = 64 * word + lowest_bit(left)
            value, weight = checks.scores[check, bit], checks.weights[bit] * copies
            mass += weight
            squared_mass += weight * checks.weights[bit]
            first += weight * value
            second += weight * value * value
            third += weight * value * value * value
            left &= left - ONE
    return Moments(mass, squared_mass, first, second, third)
