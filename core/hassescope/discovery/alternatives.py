"""Other ways to say a rule: short rules that take nearly the same rows, and what its rows share.

An alternative is a condition on another column, alone or in place of one of the rule's columns. Its
cut is the best of all, since the search may never have made it. Or it is a pair from the intent.
"""

from collections.abc import Iterator, Sequence
from functools import cache, reduce

import numpy as np

from hassescope.base.bits import Bools, Floats, Ints, pack, sizes
from hassescope.base.formatting import percent
from hassescope.discovery.problem import Problem
from hassescope.discretization.axis import Axis
from hassescope.model.category_sets import MOST_NAMED
from hassescope.model.conditions import Condition, describe, phrases, select, worded
from hassescope.model.rule_text import Rule
from hassescope.model.table import Table
from hassescope.questions.scope import tightest
from hassescope.search.results import Alternative

LEAST_OVERLAP = 0.85
_MOST = 3
_MOST_WRONG = 0.25
"""Of the fewer of the rows that the replaced conditions keep and remove. Or else, beside a rule
that takes nearly all rows, any other such rule would do."""
_MOST_TRIED = 3
_SAMPLES = (300, 1500)
"""The rows inside and outside a rule by which the columns are screened."""
_FEWEST_QUOTED = 10
"""The rows that a category needs in order to be named. A rarer one may be a person's."""
_MOST_SHARED = 4
_USUAL = 0.9
"""What so many of the other rows have too is not worth saying."""


class Rephraser:
    def __init__(self, problem: Problem) -> None:
        self._problem, self._table = problem, problem.for_rules
        table, target = self._table, problem.target
        self._counts = target.row_counts * 1.0
        self._quantities = table.features(target.column, "number", "date")
        self._categories = table.features(target.column, "category", "ordered")
        self._numbers = cache(table.numbers)
        self._codes = cache(lambda name: table.frame[name].cat.codes.to_numpy())

    def alternatives(self, conditions: Sequence[Condition]) -> tuple[Alternative, ...]:
        """The closest first."""
        problem, rule = self._problem, self._problem.own(conditions)
        masks = {each: each.mask(self._table) for each in rule}
        mask = reduce(np.logical_and, masks.values(), problem.target.all_rows)
        if mask.all() or not mask.any():
            return ()
        found: list[Alternative] = []
        size = problem.target.size
        for kept, new in self._candidates(masks, mask):
            base = reduce(np.logical_and, (masks[each] for each in kept), problem.target.all_rows)
            rows = base & select(self._table, new)
            wrong, both = size(rows ^ mask), size(rows & mask)
            is_close = wrong <= self._allowed(size(mask), size(base))
            if is_close and both >= LEAST_OVERLAP * (both + wrong):
                whole = problem.whole(worded(self._table, (*kept, *new)))
                overlap = both / (both + wrong)
                found.append(Alternative(describe(whole), whole, size(rows), overlap))
        found.sort(key=lambda each: (-each.overlap, len(each.conditions)))
        by_new_columns: dict[frozenset[str], Alternative] = {}
        for each in found:
            names = {c.column for c in each.conditions} - {c.column for c in conditions}
            by_new_columns.setdefault(frozenset(names), each)
        return tuple(by_new_columns.values())[:_MOST]

    @staticmethod
    def _allowed(inside: float, base: float) -> float:
        return min(_MOST_WRONG * min(inside, base - inside), (1 / LEAST_OVERLAP - 1) * inside)

    def _candidates(
        self, masks: dict[Condition, Bools], mask: Bools
    ) -> Iterator[tuple[Rule, Rule]]:
        """Each as the rule's conditions that stay, and those that join them."""
        used = dict.fromkeys(each.column for each in masks)
        rows, weights = self._sample(mask)
        names, overlaps = [*self._quantities, *self._categories], self._screen(rows, mask[rows])
        for kept in dict.fromkeys([(), *(tuple(c for c in masks if c.column != n) for n in used)]):
            base = reduce(np.logical_and, (masks[each] for each in kept), np.ones_like(mask))
            masses = weights * base[rows]
            allowed = self._allowed(float(weights @ mask[rows]), masses.sum())
            wrong = overlaps(masses)
            hopeful = (names[n] for n in np.argsort(wrong, kind="stable") if wrong[n] <= allowed)
            for name in [each for each in hopeful if each not in used][
                : _MOST_TRIED * (allowed > 0)
            ]:
                if new := self._best_on(name, mask, base):
                    yield kept, new
        if pair := self._pair_in_intent(mask, [*used]):
            yield (), pair

    def _sample(self, mask: Bools) -> tuple[Ints, Floats]:
        """Some rows of each side, and how many each stands for."""
        random, rows, weights = np.random.default_rng(0), [], []
        for side, most in zip((mask, ~mask), _SAMPLES, strict=True):
            places = np.flatnonzero(side)
            rows.append(random.choice(places, min(most, len(places)), replace=False))
            counts = self._counts[rows[-1]]
            weights.append(counts * (self._counts @ side) / counts.sum())
        return np.concatenate(rows), np.concatenate(weights)

    def _screen(self, rows: Ints, is_inside: Bools) -> "_Screen":
        numbers = np.array([self._numbers(name)[rows] for name in self._quantities])
        codes = np.array([self._codes(name)[rows] for name in self._categories], np.int64)
        return _Screen(numbers.reshape(-1, len(rows)), codes.reshape(-1, len(rows)), is_inside)

    def _best_on(self, name: str, mask: Bools, base: Bools) -> Rule:
        """The conditions on this column that differ from the rule in the fewest rows of `base`."""
        table, gains = self._table, np.where(mask, self._counts, -self._counts)[base]
        if table.columns[name].is_quantity:
            return _best_range(table, name, self._numbers(name)[base], gains)
        codes, labels = self._codes(name).astype(np.int64) + 1, table.frame[name].cat.categories
        sums = np.bincount(codes[base], gains, len(labels) + 1).astype(np.float64)
        rows = np.bincount(codes, self._counts, len(labels) + 1)[1:]
        if sums[0] > sums[1:].clip(0).sum():
            return (Condition(name, "missing"),)
        inside, outside = sums[1:] > 0, (sums[1:] <= 0) & (rows > 0)
        if table.columns[name].kind == "ordered" and inside.sum() > 1:
            steps = np.flatnonzero(rows)
            start, end = _best_run(sums[1:][steps])
            ends = [Condition(name, ">", labels[steps[start - 1]])] if start else []
            ends += [Condition(name, "<=", labels[steps[end - 1]])] * (end < len(steps))
            is_common = (rows[labels.get_loc(each.value)] >= _FEWEST_QUOTED for each in ends)
            return tuple(ends) if all(is_common) else ()
        is_negated = outside.sum() < inside.sum() and sums[0] <= 0
        is_named = (outside if is_negated else inside) & (rows >= _FEWEST_QUOTED)
        if not 0 < len(named := labels[is_named].tolist()) <= MOST_NAMED:
            return ()
        if named[1:]:
            return (Condition(name, "not in" if is_negated else "in", tuple(named)),)
        return (Condition(name, "!=" if is_negated else "=", named[0]),)

    def _pair_in_intent(self, mask: Bools, used: Sequence[str]) -> Rule:
        """The two attributes of other columns that, taken greedily, leave the fewest other rows."""
        context, pair = self._problem.context, []
        others = [
            each
            for each in context.intent(pack(mask))
            if context.attributes[each].conditions[0].column not in used
        ]
        if len(others) < 2 or self._counts @ mask < _FEWEST_QUOTED:
            return ()
        extents = context.columns[others]
        for _ in range(2):
            pair.append(int(sizes(extents).argmin()))
            extents = extents & extents[pair[-1]]
        is_needed = sizes(extents).min() < sizes(context.columns[others]).min() * LEAST_OVERLAP
        return context.conditions([others[each] for each in pair]) if is_needed else ()


class _Screen:
    """For all columns at once, about the fewest rows in which a condition could differ."""

    def __init__(self, numbers: Floats, codes: Ints, is_inside: Bools) -> None:
        # Any range that is close enough holds the middle of the rule's rows. A blank sorts last.
        inside = np.sort(numbers[:, is_inside], axis=1)
        margin = int((1 - LEAST_OVERLAP) * inside.shape[1])
        low, high = inside[:, margin, None], inside[:, -1 - margin, None]
        is_central = ((numbers >= low) & (numbers <= high)) | (np.isnan(high) & np.isnan(numbers))
        is_mixed = np.isnan(high) & ~np.isnan(low)
        self._intruders = ((is_central | is_mixed) & ~is_inside).astype(np.float32)
        levels = codes.max(axis=1, initial=0) + 2
        self._starts, self._total = levels.cumsum() - levels, int(levels.sum())
        self._cells = 2 * (codes + 1 + self._starts[:, None]) + is_inside

    def __call__(self, masses: Floats) -> Floats:
        repeated = np.tile(masses, len(self._cells))
        sides = np.bincount(self._cells.ravel(), repeated, 2 * self._total).reshape(-1, 2)
        mixed = np.add.reduceat(sides.min(axis=1), self._starts)
        return np.concatenate([self._intruders @ masses.astype(np.float32), mixed / 1.5])


def _best_range(table: Table, name: str, numbers: Floats, gains: Floats) -> Rule:
    is_known = ~np.isnan(numbers)
    if gains[~is_known].sum() > gains[is_known].clip(0).sum():
        return (Condition(name, "missing"),)
    order = np.argsort(numbers[is_known])
    axis = Axis.of_rising(numbers[is_known][order], table.columns[name].kind == "date")
    if not len(gaps := axis.gaps):
        return ()
    start, end = _best_run(np.add.reduceat(gains[is_known][order], np.append(0, gaps + 1)))

    def cut(step: int) -> float | str:
        return table.to_value(name, axis.cut_between(gaps[step - 1], gaps[step - 1] + 1))

    ends = [Condition(name, ">", cut(start))] if start else []
    return (*ends, Condition(name, "<=", cut(end))) if end <= len(gaps) else tuple(ends)


def _best_run(gains: Floats) -> tuple[int, int]:
    """The slice with the largest sum. A second end must add 2%."""
    sums = np.append(0, gains.cumsum())
    end = int((sums - np.minimum.accumulate(sums))[1:].argmax()) + 1
    both = int(sums[:end].argmin()), end
    runs = [(0, int(sums[1:].argmax()) + 1), (int(sums[:-1].argmin()), len(gains)), both]
    return max(runs, key=lambda run: (sums[run[1]] - sums[run[0]]) / (1 + 0.02 * (run is both)))


def also_shared(
    problem: Problem, conditions: Sequence[Condition], said: Sequence[Alternative] = ()
) -> Rule:
    """What else all the rule's rows have: its concept's intent. The rarest elsewhere is first."""
    context, mask = problem.context, select(problem.table, conditions)
    if not mask.any():
        return ()
    inside, used = problem.target.size(mask), {each.topic for each in conditions}
    used |= {each.topic for other in said for each in other.conditions}
    rest = problem.target.size() - inside
    elsewhere = {
        each: problem.target.size(context.mask([each])) - inside
        for each in context.intent(pack(mask))
        if context.attributes[each].conditions[0].topic not in used
    }
    telling = [each for each in elsewhere if elsewhere[each] < _USUAL * rest]
    ranked = (context.attributes[each] for each in sorted(telling, key=elsewhere.__getitem__))
    return tightest(problem.table, [c for each in ranked for c in each.conditions])


def other_ways(alternatives: Sequence[Alternative], shared: Sequence[Condition]) -> list[str]:
    """A rule's alternatives, and what else its rows all share, as clauses."""
    lines = [f"{closeness(each)}: {each.rule}" for each in alternatives]
    words = " and ".join(phrases(shared)[:_MOST_SHARED])
    return lines + [f"all its rows also have {words}"] * bool(shared)


def closeness(other: Alternative) -> str:
    if other.overlap == 1:
        return "the same rows"
    return f"nearly the same rows ({percent(other.overlap)} overlap)"
