"""One cause of a change: the group that departs most clearly in one comparison, and one way.

The search gives the sharpest rule. That may be only the worst part of a cause, so it is widened by
dropping conditions. Or it may lack a condition that was too weak for a search of all rules, so it
is narrowed by adding one.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from hassescope.base.bits import Bools, Floats, unpack
from hassescope.model.context import Context
from hassescope.model.target import Target
from hassescope.questions.change.comparisons import Comparison

Rule = tuple[int, ...]

CLEAR_Z = 2.5
_RISE = 1.005
"""What each further condition must add to a rule's fit."""
_FLAT, _FLAT_IN_SUMS = 0.4, 0.1
"""Of a group's departure, what other rows may have and still be unmoved. The noise of sums is
only bounded from above, so there it says less that a move is not clear."""
_MANY = 0.2


@dataclass(frozen=True)
class Seeker:
    context: Context
    """Of the comparison's rows."""
    comparison: Comparison
    sign: int
    sharpest: Callable[[Context, Target], Rule]
    prices: Floats
    discount: float
    """The evidence that each condition needs alone, and what a second one is let off."""
    longest: int
    is_large_enough: Callable[[Rule], bool]

    def best(self) -> Rule:
        """The best-fitting earned part of the sharpest rules; empty if there is none."""
        sharpest = [self.sharpest(self.context, each) for each in self.comparison.targets[:2]]
        parts = {
            part
            for rule in sharpest
            for length in range(1, len(rule) + 1)
            for part in combinations(sorted(rule), length)
        }
        for rule in sorted(parts, key=lambda part: (-self._fit(part), part)):
            if self._is_earned(rule) and not any(self._is_too_wide(rule, s) for s in sharpest):
                return self.narrowed(rule)
        return ()

    def z(self, rule: Rule) -> float:
        mask = self.context.mask(rule)
        return self.comparison.z(mask, ~mask, self.sign)

    def narrowed(self, rule: Rule) -> Rule:
        """With any further conditions that plainly remove rows which did not move."""
        if len(rule) >= self.longest:
            return rule
        context, inside = self.context, self.context.mask(rule)
        places = np.flatnonzero(inside)
        rows = (places[unpack(each, len(inside))[places]] for each in context.columns)
        sums = map(self.comparison.sums, rows)
        sharpness = [self.sign * excess / (share or 1) ** 0.5 for excess, share in sums]
        longer = (*rule, int(np.argmax(sharpness)))
        kept = context.mask(longer)
        if (
            self.is_large_enough(longer)
            and (self._fit(longer) > self._fit(rule) or self._stayed(inside & ~kept, kept, inside))
            and self._z_of_condition(longer, longer[-1]) >= _z_for(self.prices[longer[-1]])
        ):
            needed = tuple(e for e in longer if self._z_of_condition(longer, e) >= CLEAR_Z)
            return self.narrowed(needed) if needed == longer else needed
        return rule

    def _fit(self, rule: Rule) -> float:
        return float(self.comparison.fit(self.context.mask(rule), self.sign) / _RISE ** len(rule))

    def _z_of_condition(self, rule: Rule, own: int) -> float:
        kept, others = self.context.mask(rule), self.context.mask({*rule} - {own})
        return self.comparison.z_of_condition(kept, others & ~kept, self.sign)

    def _is_earned(self, rule: Rule) -> bool:
        """Each condition makes a difference, and the whole or a part of it stands out."""
        prices = self.prices[[*rule]]
        if not self.is_large_enough(rule) or (z := self.z(rule)) < _z_for(prices.max()):
            return False
        if rule[1:] and any(self._z_of_condition(rule, each) < CLEAR_Z for each in rule):
            return False
        shorter = filter(None, combinations(rule, len(rule) - 1))
        alone = _z_for(prices.sum() - self.discount * (len(rule) - 1))
        return z >= alone or any(map(self._is_earned, shorter))

    def _is_too_wide(self, rule: Rule, sharpest: Rule) -> bool:
        """Whether many of its rows did not move, outside the sharpest rule and any second one."""
        if not {*rule} < {*sharpest} or not self._is_earned(sharpest):
            return False
        context, comparison = self.context, self.comparison
        inside, first = context.mask(rule), context.mask(sharpest)
        others = np.flatnonzero(~first)
        second = self.sharpest(context.select(others), comparison.targets[0].take(others))
        left = inside & ~first & ~(context.mask(second) & bool(second))
        return self._stayed(left, first, inside)

    def _stayed(self, rows: Bools, moved: Bools, group: Bools) -> bool:
        """Whether these are many of the group's rows, and went with those outside it."""
        comparison = self.comparison
        usual, own, peak = (self._level(each) for each in (~group, rows, moved))
        return (
            own - usual < (_FLAT if comparison.is_sample else _FLAT_IN_SUMS) * (peak - usual)
            and comparison.sums(rows)[1] > _MANY * comparison.sums(group)[1]
            and comparison.z_of_condition(rows, ~group, self.sign) < CLEAR_Z
        )

    def _level(self, rows: Bools) -> float:
        excess, share = self.comparison.sums(rows)
        return self.sign * excess / share if share else 0.0


def _z_for(evidence: float) -> float:
    from scipy.special import ndtri_exp

    return -float(ndtri_exp(-evidence))
