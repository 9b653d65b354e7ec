"""The list of a change: each rule is sought among the rows that the earlier ones leave.

A group can depart from an even change in its size or in its level, and either way. For each of
those a round of the search finds the sharpest rule. That is widened to the cause of which it may be
only the worst part, and the clearest of these causes is listed. Then its rows are set aside, and
what counts as an even change is read anew from the others.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import combinations
from math import inf
from typing import NamedTuple

import msgspec
import numpy as np

from hassescope.base.bits import Bools, Floats, pack, sizes
from hassescope.base.progress import Progress
from hassescope.discovery.contexts import Contexts
from hassescope.discretization import Cuts, subgroup_cuts
from hassescope.model.conditions import Attribute, Condition
from hassescope.model.context import Context
from hassescope.model.scaling import cut_attributes, extended
from hassescope.model.settings import Settings
from hassescope.model.table import Table
from hassescope.model.target import Target
from hassescope.questions.change.comparisons import Comparison
from hassescope.questions.change.question import Change
from hassescope.questions.units.errors import z_of_gap
from hassescope.search import Search, Subgroup, Watch
from hassescope.search.effort import efforts
from hassescope.search.goal import deviations_towards, later_objective, least_rows, most_conditions
from hassescope.search.kernels.front import pareto_places
from hassescope.search.plan import Plan
from hassescope.search.prices import needed_evidence
from hassescope.search.rules import members

_WAYS = 4
"""Size or level, up or down. They share the level of evidence."""
_RISE = 1.03
"""What each further condition must add to a rule's fit."""
_LEAST_PART = 0.05
"""Of the change, or of the largest part so far. On many rows even a trifle is clear."""
_RIVAL = 1 / 3
"""A clearer group goes first if it accounts for this much of what the largest does."""
_CLEAR_Z = 2.5
_FOR_GROWTH = 1.25
"""Where one half grew as the other shrank, it is more natural to name the one that grew."""
_FLAT, _MANY = 0.1, 0.2
_MOSTLY = 0.7
_MOST_CODES = 30
_MOST_IDLE = 3
"""The shifts of mix that may be passed over because they move nothing."""


class Cause(NamedTuple):
    rule: tuple[int, ...]
    z: float
    is_of_size: bool
    departure: float
    """Its part in the change, beyond its share of an even one."""


class Accounting(Search):
    def __init__(
        self,
        table: Table,
        question: Change,
        cuts: Cuts,
        contexts: Contexts,
        settings: Settings,
        progress: Progress,
        watch: Watch | None,
    ) -> None:
        super().__init__(
            contexts.first, question.scored, settings, progress, watch, contexts.history()
        )
        self._table, self._question, self._cuts, self._contexts = table, question, cuts, contexts
        self._longest = most_conditions(settings, is_first=False) or 1
        self._least = least_rows(settings, question.target.size())
        self._level = settings.evidence_level / _WAYS

    def rounds(self) -> Iterator[None]:
        """The first round only draws the front of the scores."""
        run = self._run(replace(self._plan, effort=self._efforts.shuffle))
        self._theta, self._peak_queue, self._is_exhaustive = run.theta, run.peak_queue, False
        points = run.points(run.front)
        front = (points[place] for place in pareto_places(run.front))
        self._front = self._describe(run.theta, [p for p in front if p.delta >= run.theta])
        for cause in self._causes():
            self._add(self._conditions, cause.rule, certified=False, earned=True)
            self._subgroups[-1] = msgspec.structs.replace(
                self._subgroups[-1], quality=abs(cause.departure)
            )
            if len(self._subgroups) == self._settings.top:
                self._ending = "top"
                break
            yield
        self._ending = self._ending or "evidence"
        self._subgroups = self._in_order(self._subgroups)

    def _in_order(self, found: list[Subgroup]) -> list[Subgroup]:
        """The way of the change first, and large parts before small. But no rule may take many of
        the rows of one that was found before it, which is the exception to it."""
        question, masks = self._question, [self.context.mask(each.generator) for each in found]
        taken, own = ~question.target.all_rows, []
        for mask in masks:
            own.append(question.change_in(mask & ~taken))
            taken |= mask
        ranks = [(question.role(each, own), -abs(each.part)) for each in own]
        waiting = sorted(range(len(found)), key=ranks.__getitem__)
        listed = []
        while waiting:
            listed.append(
                next(
                    n
                    for n in waiting
                    if not any(masks[n][masks[m]].mean() > _MOSTLY for m in waiting if m < n)
                )
            )
            waiting.remove(listed[-1])
        return [found[n] for n in listed]

    def best_quality(self) -> float:
        return next((abs(each.departure) for each in self._causes()), 0.0)

    def _causes(self) -> Iterator[Cause]:
        question = self._question
        rest, scale = question.target.all_rows, 0.0 if question.is_total else question.overall or 0
        while not self._ending:
            comparisons = self._first if rest.all() else question.comparisons(rest)
            found = [each for one in comparisons for each in self._found(one, rest)]
            found = [self._side_that_moved(each, rest) for each in found]
            found = [each for each in found if self._size(each, rest) > _LEAST_PART * abs(scale)]
            if self._ending or not found:
                return
            largest = max(abs(each.departure) for each in found)
            scale = max(abs(scale), largest)
            rivals = (each for each in found if abs(each.departure) >= _RIVAL * largest)
            cause = max(rivals, key=lambda each: each.z)
            yield cause
            rest = rest & ~self._conditions.mask(cause.rule)

    def _size(self, cause: Cause, rest: Bools) -> float:
        """Beside a known cause, it is no news that some other group stayed as it was."""
        part = self._question.estimate(self._conditions.mask(cause.rule) & rest) or 0.0
        return abs(cause.departure) if rest.all() else min(abs(cause.departure), abs(part))

    def _found(self, comparison: Comparison, rest: Bools) -> Iterator[Cause]:
        question = self._question
        for sign in (1, -1):
            own, left = comparison, rest
            for _ in range(_MOST_IDLE):
                if not (cause := self._best(own, sign)):
                    break
                mask = self._conditions.mask(cause[0]) & rest
                if self._matters(comparison, mask, rest):
                    departure = question.departure(mask, rest, comparison.is_of_size)
                    yield Cause(*cause, comparison.is_of_size, departure)
                    break
                left = left & ~mask
                again = (each for each in question.comparisons(left) if each.is_of_size)
                if not (comparison.is_of_size and (fresh := next(again, None))):
                    break
                own = fresh

    def _best(self, comparison: Comparison, sign: int) -> tuple[tuple[int, ...], float] | None:
        """The best-fitting rule among the earned parts of the sharpest ones, and its z."""
        context = self._conditions.select(comparison.rows)
        sharpest = [
            self._sharpest(context, comparison, each, sign) for each in comparison.targets[:2]
        ]
        parts = {
            part
            for rule in sharpest
            for length in range(1, len(rule) + 1)
            for part in combinations(sorted(rule), length)
        }
        masks = {part: context.mask(part) for part in parts}
        for rule in sorted(
            parts, key=lambda part: (-comparison.fit(masks[part], sign) / _RISE ** len(part), part)
        ):
            is_large = self._question.target.size(self._conditions.mask(rule)) >= self._least
            if (
                is_large
                and self._is_earned(context, comparison, rule, sign)
                and not any(self._is_too_wide(context, comparison, rule, s, sign) for s in sharpest)
            ):
                return rule, comparison.z(masks[rule], ~masks[rule], sign)
        return None

    def _is_too_wide(
        self,
        context: Context,
        comparison: Comparison,
        rule: tuple[int, ...],
        sharpest: tuple[int, ...],
        sign: int,
    ) -> bool:
        """Whether two causes happen to share it: without them, many of its rows did not move."""
        if not {*rule} < {*sharpest} or not self._is_earned(context, comparison, sharpest, sign):
            return False
        inside, first = context.mask(rule), context.mask(sharpest)
        others, target = np.flatnonzero(~first), comparison.targets[0]
        second = self._sharpest(context.select(others), comparison, target.take(others), sign)
        left = inside & ~first & ~(context.mask(second) & bool(second))
        usual, (peak, _) = comparison.intensity(~inside)[0], comparison.intensity(first)
        level, share = comparison.intensity(left)
        is_flat = sign * (level - usual) < _FLAT * sign * (peak - usual)
        is_flat = is_flat and comparison.z_of_condition(left, ~inside, sign) < _CLEAR_Z
        return is_flat and share > _MANY * comparison.intensity(inside)[1]

    def _sharpest(
        self, context: Context, comparison: Comparison, target: Target, sign: int
    ) -> tuple[int, ...]:
        if not target.varies or self._ending:
            return ()
        settings = self._roomy.replace(
            direction="high" if sign > 0 else "low",
            evidence=self._level if comparison.is_sample else 1.0,
            textbook=False,
        )
        left = deviations_towards(target, settings.direction)
        goal = self._plan.objective.goal._replace(rows=target.size(), min_size=1)
        objective, allowed = (
            later_objective(goal, left, target, settings),
            efforts(context, target, settings),
        )
        history = self._plan.history
        run = self._run(
            Plan(context, objective, target, settings, allowed.proof, 1, True, history, left)
        )
        found = run.points(run.seen)
        return tuple(members(found[0].rule[None], context.n_attributes)[0]) if found else ()

    def _is_earned(
        self, context: Context, comparison: Comparison, rule: tuple[int, ...], sign: int
    ) -> bool:
        """As in the search: each condition makes a difference, and the whole stands out."""
        from scipy.special import ndtri_exp

        (needed, discount), mask = self._prices, context.mask(rule)
        shorter = [tuple(each for each in rule if each != left_out) for left_out in rule]
        for others, own in zip(shorter, rule, strict=True):
            least = -ndtri_exp(-needed[len(others), own]) if comparison.is_sample else _CLEAR_Z
            if (
                others
                and comparison.z_of_condition(mask, context.mask(others) & ~mask, sign) < least
            ):
                return False
        alone = needed[0, [*rule]].sum() - discount * (len(rule) - 1)
        z = comparison.z(mask, ~mask, sign)
        return z >= -ndtri_exp(-alone) or (
            z >= -ndtri_exp(-needed[0, [*rule]].max())
            and any(self._is_earned(context, comparison, each, sign) for each in shorter if each)
        )

    def _matters(self, comparison: Comparison, mask: Bools, rest: Bools) -> bool:
        """More rows change a mean only if their level differs, and a total unless they shrank."""
        question = self._question
        if question.has_cells or not (question.is_total or comparison.is_of_size):
            return True
        rest = rest & (question.sizes > 0)
        rows, inside = question.rows.take(rest), mask[rest]
        scores = rows.weighed(
            rows.pooled(rows.growths()) if question.is_total else rows.amounts / rows.sizes
        )
        return max(z_of_gap(scores, way, inside, ~inside) for way in ("high", "low")) >= _CLEAR_Z

    def _side_that_moved(self, cause: Cause, rest: Bools) -> Cause:
        """If one condition takes just the other rows, it is as unusual. One side moved more."""
        context, mask = self._conditions, self._conditions.mask(cause.rule)
        others = rest & ~mask
        alike = np.flatnonzero(((context.columns & pack(rest)) == pack(others)).all(axis=1))

        def movement(rows: Bools) -> float:
            before, after = self._question.sums(rows)
            if cause.is_of_size:
                was, now = (
                    e.amount if self._question.is_total else e.size for e in (before, after)
                )
                return abs(now - was) * (_FOR_GROWTH if now > was else 1) / abs(was) if was else inf
            return abs((after.level or 0.0) - (before.level or 0.0))

        if len(alike) and movement(others) > movement(mask & rest):
            return cause._replace(rule=(int(alike[0]),), departure=-cause.departure)
        return cause

    @cached_property
    def _first(self) -> list[Comparison]:
        return self._question.comparisons(self._question.target.all_rows)

    @cached_property
    def _prices(self) -> tuple[Floats, float]:
        context = self._conditions
        shares = sizes(context.columns) / context.n_objects
        tried = self._plan.history.tried
        return needed_evidence(context.attributes, shares, tried, self._level, self._longest)

    @cached_property
    def _conditions(self) -> Context:
        """With cuts for each comparison. Each category has a part of its own, so there are no sets
        of them unless those are asked for."""
        table, settings, question = self._table, self._settings, self._question
        context = self._contexts.for_residuals(question.scored.deviations[0])
        codes = {}
        for name in table.features(question.target.column, "number"):
            values = np.unique(table.numbers(name))
            if question.has_cells and len(values) <= _MOST_CODES and name not in settings.own_cuts:
                codes[name] = values[np.isfinite(values)]
        cut = table.leaving_out(codes, "its numbers are codes")
        more = [Attribute.of(Condition(name, "=", v)) for name in codes for v in codes[name]]
        if cut.features(question.target.column, "number", "date"):
            for each in self._first:
                cuts = subgroup_cuts(
                    cut.take(each.rows), each.targets[0], settings, first=self._cuts
                )
                more += cut_attributes(table, cuts, settings)
        context = extended(context, table, dict.fromkeys(more))
        sets = (
            ()
            if settings.group_categories
            else ("in", "not in", *["!="] * (not settings.negations))
        )
        firsts = [each.conditions[0] for each in context.attributes]
        return context.select(
            attributes=np.array(
                [
                    c.op not in sets and not (c.column in codes and c.op in ("<=", ">"))
                    for c in firsts
                ],
                np.bool_,
            )
        )
