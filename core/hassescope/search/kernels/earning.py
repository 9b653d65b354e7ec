"""The test of evidence: whether a rule is *earned*.

Each condition must make a difference. Among the rows that pass the other conditions, those that
it keeps are clearly higher than those that it removes, and it raises the quality by 2%.

A rule must also be earned without its weakest condition, or be a pair that stands out among all
pairs. So only single conditions and pairs must all be tried, and noise is soon done with.
"""

import math
from typing import NamedTuple

from hassescope.base.bits import Bits, Bools, Floats, Ints, popcount
from hassescope.base.compiling import subkernel, summing
from hassescope.base.references import by_reference
from hassescope.base.sets import copy, intersect
from hassescope.model.target import Scores
from hassescope.search.kernels import work
from hassescope.search.kernels.comparing import Moments, surprise
from hassescope.search.kernels.measures import Goal, score_of_sum
from hassescope.search.kernels.rows import KEPT, REMOVED, Rows, read_moments, stands_above
from hassescope.search.kernels.space import Space

RISE = 1.02
"""On many rows even a trifle is clear, and not worth a longer rule."""
_LEAST_SPREAD = 0.1
"""Of the dose's variance in all rows, which is scaled to 1."""
_UNKNOWN, _EARNED, _UNEARNED = 0, 1, -1


@by_reference
class Demands(NamedTuple):
    """Evidence is counted in `surprise`, so the prices of several choices add up."""

    needed: Floats
    """For each number of other conditions and each attribute, the evidence that it must show."""
    pair_discount: float
    """A pair stands out if it shows what both its conditions need alone, less this."""
    ways: Ints
    """For each attribute, by how many of the ways in which rows repeat it is judged."""
    ranks: Ints
    """Each attribute's place when they are ordered from the strongest down."""
    alone: Bools
    """Whether each attribute may be listed as a rule by itself."""


@by_reference
class Judge(NamedTuple):
    """All that the test reads, and its room to work in. Scores that are not needed are empty."""

    demands: Demands
    rows: Rows
    powers: Floats
    """For each word, its copies times its level to the powers 0 to 3."""
    counts_decide: bool
    """Whether the bit counts must show the evidence too. That is quick, and settles most rules."""
    searched: Scores
    """What the bit counts stand for, if the rows must be read."""
    target: Scores
    """In a later round: the target itself, on which a listed rule's conditions must hold too."""
    dose: Scores
    least_dose_squares: float
    most_rows: float
    singles: Ints
    """For each attribute, whether it is earned alone, once that is known."""
    rule: Ints
    """The attributes under test, from the strongest down."""
    extents: Bits
    moments: Floats
    """Both are of the rule without each condition in turn; the last two of it, and of all rows."""


@subkernel
def take_up(space: Space, judge: Judge, length: int) -> None:
    """Count the rule of the first `length` attributes, for the functions below."""
    for part in range(-2, length):
        copy(judge.extents[part], space.everything)
        for place in range(length if part != -1 else 0):
            if place != part:
                intersect(judge.extents[part], space.columns[judge.rule[place]])
        _sum_powers(judge.powers, judge.extents[part], judge.moments[part])
    passes = (length + 2) * (length + 4)
    judge.rows.work[0] += passes * work.pass_over(len(space.everything)) + length * work.COMPARING


@subkernel
def moments_of(judge: Judge, part: int) -> Moments:
    mass, first, second, third = judge.moments[part]
    return Moments(mass, mass, first, second, third)


@subkernel
def is_earned(goal: Goal, judge: Judge, length: int) -> bool:
    """For a rule that is a pair at most, or is earned without its last condition."""
    demands, rule, own = judge.demands, judge.rule, moments_of(judge, -2)
    quality = score_of_sum(goal, int(own.mass), own.first)
    narrows = length == 2 and own.mass <= judge.most_rows and needs_narrowing(goal, judge, 1)
    tested = length - (narrows and len(judge.target.values) > 0)
    for place in range(tested):
        others = moments_of(judge, place)
        if place < length - narrows and quality <= RISE * score_of_sum(
            goal, int(others.mass), others.first
        ):
            return False
        needed = demands.needed[length - 1, rule[place]]
        if judge.counts_decide and surprise(others, own, not goal.unit) < needed:
            return False
    if length == 1:
        return is_earned_alone(goal, judge, -2)
    if length == 2 and (narrows or not is_earned_alone(goal, judge, 1)):
        needed = demands.needed[0, rule[0]]
        needed += 0.0 if narrows else demands.needed[0, rule[1]] - demands.pair_discount
        ways = min(demands.ways[rule[0]], demands.ways[rule[1]])
        if not _stands_out(goal, judge, -2, needed, ways):
            return False
    return length > 0 and _each_condition_holds(judge, judge.searched, length, tested)


@subkernel
def needs_narrowing(goal: Goal, judge: Judge, part: int) -> bool:
    """Whether the rule's first condition is earned, but too large to be listed.

    A second one then need not raise the quality, and has to hold only on the target itself.
    The two together must stand out as the first does.
    """
    return bool(judge.moments[part, 0] > judge.most_rows and is_earned_alone(goal, judge, part))


@subkernel
def is_earned_alone(goal: Goal, judge: Judge, part: int) -> bool:
    """The rule's first condition, whose rows are those of this part."""
    attribute, demands = judge.rule[0], judge.demands
    if judge.singles[attribute] == _UNKNOWN:
        passes = _stands_out(
            goal, judge, part, demands.needed[0, attribute], demands.ways[attribute]
        )
        judge.singles[attribute] = _EARNED if passes else _UNEARNED
    return bool(judge.singles[attribute] == _EARNED)


@subkernel
def may_be_listed(judge: Judge, length: int) -> bool:
    """What an earned rule must meet besides. It may grow without."""
    if judge.moments[-2, 0] > judge.most_rows or not (
        length > 1 or judge.demands.alone[judge.rule[0]]
    ):
        return False
    if len(judge.dose.values):
        kept, no_cells = judge.extents[-2], judge.rows.cells[:0]
        for place in range(-1, length):
            side = KEPT if place < 0 else REMOVED
            rows = read_moments(
                judge.rows, judge.dose, judge.extents[place], kept, side, 0, no_cells
            )
            squares = rows.second - rows.first * rows.first / rows.mass
            if not squares >= max(_LEAST_SPREAD * rows.mass, judge.least_dose_squares):
                return False
    return _each_condition_holds(judge, judge.target, length, length)


@subkernel
def _stands_out(goal: Goal, judge: Judge, part: int, needed: float, ways: int) -> bool:
    whole, own, extents = moments_of(judge, -1), moments_of(judge, part), judge.extents
    if judge.counts_decide and surprise(whole, own, not goal.unit) < needed:
        return False
    return not len(judge.searched.values) or stands_above(
        judge.rows, judge.searched, extents[-1], extents[part], needed, ways
    )


@subkernel
def _each_condition_holds(judge: Judge, scores: Scores, length: int, count: int) -> bool:
    for place in range(count - 1 if len(scores.values) else -1, -1, -1):
        attribute = judge.rule[place]
        needed, ways = judge.demands.needed[length - 1, attribute], judge.demands.ways[attribute]
        whole, kept = judge.extents[place], judge.extents[-2]
        if not stands_above(judge.rows, scores, whole, kept, needed, ways):
            return False
    return True


@subkernel
def may_reach(squared_z: float, needed: float) -> bool:
    """False only if a plain z this large cannot have the needed evidence."""
    return squared_z >= 2 * needed - 16 and (
        needed < 1 or squared_z >= 2 * (needed - math.log(2.51 * (math.sqrt(2 * needed) + 1)))
    )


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
