"""The list of a change: each rule is sought among the rows that the earlier ones leave.

A group can depart from an even change in its size or in its level, and either way. A round of the
search runs for each of those four, and the clearest cause is listed. Then its rows are set aside,
and what counts as an even change is read anew from the others.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace as changed

from hassescope.base.bits import Bools, Floats, pack
from hassescope.base.progress import Progress
from hassescope.discovery.cause import CLEAR_Z, Rule, Seeker
from hassescope.discovery.cause_conditions import for_causes
from hassescope.discovery.contexts import Contexts
from hassescope.discovery.selection import margins_for
from hassescope.discretization import Cuts
from hassescope.model.change import roles, whole_change
from hassescope.model.context import Context
from hassescope.model.scaling import context_from
from hassescope.model.settings import Settings
from hassescope.model.table import Table
from hassescope.model.target import Target
from hassescope.questions.change.comparisons import Comparison
from hassescope.questions.change.condensing import condensed
from hassescope.questions.change.departures import comparisons, departure
from hassescope.questions.change.question import Change
from hassescope.questions.units.errors import z_of_gap
from hassescope.search import Findings, Search, Watch
from hassescope.search.effort import efforts
from hassescope.search.goal import deviations_towards, later_objective, least_rows, most_conditions
from hassescope.search.kernels.front import pareto_places
from hassescope.search.plan import Plan
from hassescope.search.prices import needed_evidence
from hassescope.search.rules import members

_WAYS = 4
"""They share the level of evidence."""
_LEAST_PART = 0.04
"""Of the change, or of the largest departure so far. On many rows even a trifle is clear."""
_RIVAL = 1 / 3
"""A clearer cause goes first if it accounts for this much of what the largest does."""
_FOR_GROWTH = 1.25
"""Where one half grew as the other shrank, it is more natural to name the one that grew."""
_MOSTLY = 0.7
_MOST_IDLE = 3
"""The shifts of mix that may be passed over because they move nothing."""


class Cause(NamedTuple):
    rule: Rule
    is_of_size: bool
    sign: int
    z: float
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
        self._table, self._cuts, self._contexts = table, cuts, contexts
        self._rows, self._question = condensed(table, question)
        self._least = 0.0 if question.is_total else _LEAST_PART * abs(question.overall or 0.0)
        self._level = settings.evidence_level / _WAYS
        self._listed: list[Cause] = []

    def rounds(self) -> Iterator[None]:
        """The first round only draws the front of the scores."""
        run = self._run(replace(self._plan, effort=self._efforts.shuffle))
        self._theta, self._peak_queue, self._is_exhaustive = run.theta, run.peak_queue, False
        points = run.points(run.front)
        front = (points[place] for place in pareto_places(run.front))
        self._front = self._describe(run.theta, [p for p in front if p.delta >= run.theta])
        causes: list[Cause] = []
        while cause := self._next(causes):
            causes = [*(self._beside(each, [*causes, cause]) for each in causes), cause]
            self._list(causes)
            if len(causes) == self._settings.top:
                self._ending = self._ending or "top"
                return
            yield
        self._ending = self._ending or "evidence"

    def best_quality(self) -> float:
        return abs(cause.departure) if (cause := self._next([])) else 0.0

    # Finding the causes

    def _next(self, known: Sequence[Cause]) -> Cause | None:
        question, rest = self._question, self._left_by(known)
        least = max([self._least, *(_LEAST_PART * abs(each.departure) for each in known)])
        found = [
            self._side_that_moved(cause, rest)
            for comparison in (comparisons(question, rest, least) if known else self._first)
            for sign in (1, -1)
            if (cause := self._cause(comparison, sign, rest, least))
        ]
        if known:  # Beside a known cause, it is no news that some other group stayed as it was.
            found = [each for each in found if self._own_move(each, rest) > least]
        if self._ending or not found:
            return None
        largest = max(abs(each.departure) for each in found)
        rivals = (each for each in found if abs(each.departure) >= _RIVAL * largest)
        return max(rivals, key=lambda each: each.z)

    def _cause(self, comparison: Comparison, sign: int, rest: Bools, least: float) -> Cause | None:
        question, is_of_size, left = self._question, comparison.is_of_size, rest
        for _ in range(_MOST_IDLE):
            seeker = self._seeker(comparison, sign, rest, least)
            if not (rule := seeker.best()):
                break
            mask = self._conditions.mask(rule) & rest
            if self._matters(mask, rest, is_of_size):
                beyond = departure(question, mask, rest, is_of_size)
                return Cause(rule, is_of_size, sign, seeker.z(rule), beyond)
            left = left & ~mask
            if not (is_of_size and (again := self._comparison(left, is_of_size))):
                break
            comparison = again
        return None

    def _beside(self, cause: Cause, causes: Sequence[Cause]) -> Cause:
        """Narrowed, if it took in rows that only moved for another cause."""
        rest = self._left_by([each for each in causes if each is not cause])
        comparison = self._comparison(rest, cause.is_of_size)
        if not (comparison and self._conditions.mask(cause.rule)[comparison.rows].any()):
            return cause
        return cause._replace(
            rule=self._seeker(comparison, cause.sign, rest, 0).narrowed(cause.rule)
        )

    def _matters(self, mask: Bools, rest: Bools, is_of_size: bool) -> bool:
        """More rows change a mean only if their level differs, and a total unless they shrank."""
        question = self._question
        if question.has_cells or not (question.is_total or is_of_size):
            return True
        rest = rest & (question.sizes > 0)
        rows, inside = question.rows.take(rest), mask[rest]
        scores = rows.weighed(
            rows.pooled(rows.growths()) if question.is_total else rows.amounts / rows.sizes
        )
        return max(z_of_gap(scores, way, inside, ~inside) for way in ("high", "low")) >= CLEAR_Z

    def _own_move(self, cause: Cause, rest: Bools) -> float:
        own = self._question.change_in(self._conditions.mask(cause.rule) & rest)
        if self._question.is_total:
            return abs(own.part)
        return math.inf if cause.is_of_size else abs(own.rate)

    def _side_that_moved(self, cause: Cause, rest: Bools) -> Cause:
        """If one condition takes just the other rows, it is as unusual. One side moved more."""
        question, mask = self._question, self._conditions.mask(cause.rule)
        others = rest & ~mask
        alike = np.flatnonzero(
            ((self._conditions.columns & pack(rest)) == pack(others)).all(axis=1)
        )

        def movement(rows: Bools) -> float:
            before, after = question.rows.sums(rows)
            if not cause.is_of_size:
                return abs((after.level or 0.0) - (before.level or 0.0))
            was, now = (each.amount if question.is_total else each.size for each in (before, after))
            return abs(now / was - 1) * (_FOR_GROWTH if now > was else 1) if was else math.inf

        if not len(alike) or movement(others) <= movement(mask & rest):
            return cause
        return cause._replace(rule=(int(alike[0]),), sign=-cause.sign, departure=-cause.departure)

    def _left_by(self, causes: Sequence[Cause]) -> Bools:
        rest = self._question.target.all_rows
        for each in causes:
            rest = rest & ~self._conditions.mask(each.rule)
        return rest

    def _comparison(self, rest: Bools, is_of_size: bool) -> Comparison | None:
        found = comparisons(self._question, rest)
        return next((each for each in found if each.is_of_size == is_of_size), None)

    # The search for one

    def _seeker(self, comparison: Comparison, sign: int, rest: Bools, least: float) -> Seeker:
        question, context = self._question, self._conditions
        fewest = least_rows(self._settings, question.target.size())

        def is_large_enough(rule: Rule) -> bool:
            mask = context.mask(rule)
            beyond = departure(question, mask & rest, rest, comparison.is_of_size)
            return question.target.size(mask) >= fewest and abs(beyond) > least

        return Seeker(
            context.select(comparison.rows),
            comparison,
            sign,
            partial(self._sharpest, sign, comparison.is_sample),
            *self._prices,
            most_conditions(self._settings, is_first=False) or 1,
            is_large_enough,
        )

    def _sharpest(self, sign: int, is_tested: bool, context: Context, target: Target) -> Rule:
        if self._ending or not (target.varies and context.n_attributes):
            return ()
        settings = self._roomy.replace(
            direction="high" if sign > 0 else "low",
            evidence=self._level if is_tested else 1.0,
            textbook=False,
        )
        left = deviations_towards(target, settings.direction)
        goal = self._plan.objective.goal._replace(rows=target.size(), min_size=1)
        objective = later_objective(goal, left, target, settings)
        effort = efforts(context, target, settings).proof
        history = self._plan.history._replace(trend=())
        run = self._run(Plan(context, objective, target, settings, effort, 1, True, history, left))
        found = run.points(run.seen)
        return members(found[0].rule[None], context.n_attributes)[0] if found else ()

    @cached_property
    def _first(self) -> list[Comparison]:
        return comparisons(self._question, self._question.target.all_rows, self._least)

    @cached_property
    def _conditions(self) -> Context:
        finer, table = self._contexts.first, self._table
        if not self._question.has_cells:  # The scores of single rows say little of cells.
            finer = self._contexts.for_residuals(self._target.deviations[0])
        if self._rows is not None:
            finer, table = finer.select(self._rows), table.take(self._rows)
        return for_causes(finer, table, self._cuts, self._first, self._settings)

    @cached_property
    def _prices(self) -> tuple[Floats, float]:
        context, tried = self._conditions, self._plan.history.tried
        shares = context.supports / context.n_objects
        needed, discount = needed_evidence(context.attributes, shares, tried, self._level, 1)
        return needed[0], discount

    # The list

    def _list(self, causes: Sequence[Cause]) -> None:
        """The way of the change first, and large parts before small. But no rule may take most of
        the rows of one that was found before it, which is the exception to it."""
        question, masks = self._question, [self._conditions.mask(each.rule) for each in causes]
        own = [question.change_in(m & self._left_by(causes[:n])) for n, m in enumerate(masks)]
        whole = whole_change(question.whole, [each.part for each in own], question.is_total)
        own_roles = roles(own, whole, question.is_total)
        ranks = [(role, -abs(each.part)) for role, each in zip(own_roles, own, strict=True)]
        waiting, self._subgroups = sorted(range(len(causes)), key=ranks.__getitem__), []
        size, self._listed = question.target.size, []
        while waiting:
            place = next(
                n
                for n in waiting
                if not any(
                    size(masks[n] & masks[m]) > _MOSTLY * size(masks[m]) for m in waiting if m < n
                )
            )
            waiting.remove(place)
            rule = [self._conditions.attributes[each] for each in causes[place].rule]
            source = context_from(self._table, rule)
            self._add(source, range(len(rule)), certified=False, earned=True)
            self._listed.append(causes[place])

    def findings(self) -> Findings:
        """A cause was picked for its departure, so that is the way in which luck moved its part."""
        found, subgroups = super().findings(), []
        for place, (each, cause) in enumerate(zip(found.subgroups, self._listed, strict=True)):
            own = self._conditions.mask(cause.rule) & self._left_by(self._listed[:place])
            margins = margins_for(self._conditions, cause.rule, cause.z, cause.departure > 0)
            interval = self._question.interval(own, margins)
            subgroups.append(changed(each, quality=abs(cause.departure), interval=interval))
        return changed(found, subgroups=tuple(subgroups))
