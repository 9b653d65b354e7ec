"""The listed rules, counted on all rows."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from msgspec.structs import replace as changed

from hassescope.base.bits import Bools
from hassescope.base.errors import InputError
from hassescope.base.progress import Progress, StoppedError, silent
from hassescope.discovery.census import Census, Tally
from hassescope.discovery.result import Discovery
from hassescope.large import outside
from hassescope.large.focusing import in_scope
from hassescope.large.sums import SUMS, Groups, Summing, has_levels
from hassescope.model.conditions import Condition, select
from hassescope.model.rule_text import Rule
from hassescope.questions import Question
from hassescope.questions.change.question import Change
from hassescope.questions.intervals import Interval
from hassescope.reading.engines.places import Place
from hassescope.reading.engines.relation import Relation, opened
from hassescope.search import Subgroup
from hassescope.sharing.in_engine import EngineRules

_MOST_CONDITIONS = 16
"""Of one scan, since each may double the groups. A longer rule has a scan of its own."""


def with_census(found: Discovery, place: Place, progress: Progress = silent) -> Discovery:
    """If the engine fails, or is stopped, what the sample gave is kept, and says so."""
    try:
        with opened(place, found.settings, progress) as relation:
            return _counted(found, relation)
    except (InputError, StoppedError) as error:
        cause = str(error) or "That was stopped."
        return replace(found, notices=(*found.notices, f"All rows were not counted. {cause}"))


def _counted(found: Discovery, relation: Relation) -> Discovery:
    problem, question = found.problem, found.problem.question
    rules = [problem.own(each.conditions) for each in found.subgroups]
    sql = EngineRules(relation, problem.table, found.settings, problem.table.cells)
    asked = (Condition(name, "missing") for name in question.columns)
    sql.prepare([*asked, *question.within, *(each for rule in rules for each in rule)])
    scope = in_scope(sql, problem.table, question.settings)
    summing = Summing(relation, sql, question, scope)
    scans = [summing.by(conditions, rules) for conditions in _in_scans(rules)]
    if not len(scans[0].sums):
        raise InputError(f"{relation.name} no longer has the rows that were searched.")
    counts = [
        _Count(found, next(each for each in scans if {*rule} <= each.passing.keys()), rule)
        for rule in rules
    ]
    whole = _Count(found, scans[0], ())
    if not has_levels(question) or isinstance(question, Change):
        trial = outside.tried_by_second_sample(found, relation, scope) if rules else None
    else:
        trial = outside.tried_by_sums(found, whole.sums, [each.sums for each in counts])
    census = Census(
        rows=whole.tally(()).size,
        overall=whole.tally(()).level,
        has_levels=has_levels(question),
        tallies=tuple(tally for each in counts for tally in each.tallies()),
        removed=tuple(tuple(each.removed()) for each in counts),
        periods=whole.summed.whole if isinstance(whole.summed, Change) else None,
    )
    listed = (
        each.described(one, at)
        for at, (each, one) in enumerate(zip(counts, found.subgroups, strict=True))
    )
    found = replace(
        found,
        problem=replace(problem, census=census),
        findings=changed(found.findings, subgroups=tuple(listed)),
    )
    if not (trial and rules):
        return found
    found = replace(found, notices=(*found.notices, *trial.notices))
    return found.with_test(changed(trial, notices=()))


def _in_scans(rules: Sequence[Rule]) -> list[list[Condition]]:
    scans: list[list[Condition]] = [[]]
    for rule in rules:
        joined = list(dict.fromkeys([*scans[-1], *rule]))
        if len(joined) > _MOST_CONDITIONS and scans[-1]:
            scans.append([*rule])
        else:
            scans[-1] = joined
    return scans


class _Count:
    """One rule, in a scan that has its conditions."""

    def __init__(self, found: Discovery, groups: Groups, rule: Rule) -> None:
        self._found, self._groups, self._rule = found, groups, rule
        self._question, self._mask = found.problem.question, groups.mask(rule)
        self.summed: Question | None = (
            groups.asked(self._question) if has_levels(self._question) else None
        )
        self.sums = groups.sums.loc[self._mask, [*SUMS]].sum()

    def tally(self, conditions: Rule, failing: Condition | None = None) -> Tally:
        table, mask = self._found.problem.table, self._groups.mask(conditions)
        mask = mask & ~self._groups.passing[failing] if failing else mask
        if self.summed:
            level = self.summed.estimate(mask)
        else:
            rows = select(table, conditions)
            level = self._question.estimate(rows & ~failing.mask(table) if failing else rows)
        return Tally((failing,) if failing else conditions, self._groups.size(mask), level)

    def tallies(self) -> Iterator[Tally]:
        details = self.summed.details(self._mask) if self.summed else ()
        yield changed(self.tally(self._rule), details=details)
        yield from (self.tally(self._without(each)) for each in self._rule)

    def removed(self) -> Iterator[Tally]:
        return (self.tally(self._without(each), each) for each in self._rule)

    def _without(self, condition: Condition) -> Rule:
        return tuple(each for each in self._rule if each != condition)

    def described(self, subgroup: Subgroup, place: int) -> Subgroup:
        groups, mask, summed = self._groups, self._mask, self.summed
        first = groups.sums["first"].to_numpy()
        exact: dict[str, Any] = {"size": groups.size(mask), "added": groups.size(first == place)}
        if summed is None:
            return changed(subgroup, **exact, positives=None)
        own = first == place if isinstance(summed, Change) else mask
        target, level = summed.target, summed.estimate(own)
        return changed(
            subgroup,
            **exact,
            positives=target.positives(mask),
            mean=target.mean(mask) if target.is_numeric else None,
            estimate=level,
            interval=None if level is None else self._interval(subgroup, level),
            rest=summed.estimate(~own),
            covered=summed.covered(np.asarray(first <= place)),
            change=summed.change_in(own) if isinstance(summed, Change) else None,
        )

    def _interval(self, subgroup: Subgroup, level: float) -> Interval | None:
        """More rows of the same units tell little more, so then it is as wide as in the sample."""
        question, table = self._question, self._found.problem.table
        mask: Bools = select(table, subgroup.conditions)
        are_new = outside.has_own_units(self._found)
        if are_new and not isinstance(question, Change):
            return outside.interval_of(question, self.sums, mask)
        if not (ends := subgroup.interval) or (own := subgroup.estimate) is None:
            return None
        assert table.sampling
        scale = math.sqrt(table.sampling.searched_share) if are_new else 1.0
        low, high = (level + (end - own) * scale for end in ends)
        is_share = not (question.scored.is_numeric or isinstance(question, Change))
        return (max(low, 0.0), min(high, 1.0)) if is_share else (low, high)
