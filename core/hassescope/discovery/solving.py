"""From a problem and the settings to a `Discovery`."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from os import PathLike
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from hassescope.base.bits import Bools
from hassescope.base.progress import Progress, silent
from hassescope.discovery.alternatives import Rephraser
from hassescope.discovery.few_units import too_few_units
from hassescope.discovery.leaks import leak_notices
from hassescope.discovery.problem import Problem, start_search
from hassescope.discovery.result import Discovery, Provenance
from hassescope.discovery.selection import margins_after_search
from hassescope.model.conditions import describe
from hassescope.model.context import Context
from hassescope.model.settings import Settings
from hassescope.model.table import Table
from hassescope.questions.change.question import Change
from hassescope.reading import Source, Upload
from hassescope.reading.formats.files import readable
from hassescope.search import Findings, Subgroup, Watch, least_rows

OnRule = Callable[[Callable[[], Discovery]], object]
"""Told of each rule while more are being sought. It gets a function that gives the list so far,
since working out the figures of every such list would take as long as the search."""


def file_name(source: Source) -> str | None:
    """None if the source is no file."""
    if isinstance(source, Upload):
        return source.name
    return readable(Path(source).name) if isinstance(source, str | PathLike) else None


def solve(
    problem: Problem,
    settings: Settings,
    progress: Progress = silent,
    watch: Watch | None = None,
    on_rule: OnRule | None = None,
    provenance: Provenance | None = None,
) -> Discovery:
    """Without a `provenance`, a table that has a name is taken to be all of that file."""
    name = problem.table.name
    provenance = provenance or Provenance(file=None if name == Table.name else name)
    search = start_search(problem, settings, progress, watch)
    notices = tuple(_notices(problem, settings))

    def discovery(context: Context, findings: Findings) -> Discovery:
        grown = replace(problem, context=context, census=None)
        masks = [grown.context.mask(s.generator) for s in findings.subgroups if s.is_finding]
        if not provenance.split:  # Both halves are read at the same time.
            grown = replace(grown, question=problem.question.with_figures_for(masks))
        unproven = (
            too_few_units(grown, masks)
            if findings.ending == "evidence" and settings.tests_evidence and not settings.period
            else ()
        )
        return Discovery(
            settings, grown, with_figures(grown, findings), (*notices, *unproven), provenance
        )

    for _ in search.rounds():
        if on_rule:
            on_rule(cache(partial(discovery, search.context, search.findings())))
    found = discovery(search.context, search.findings())
    return replace(found, findings=with_alternatives(found.problem, found.findings))


def with_alternatives(problem: Problem, findings: Findings) -> Findings:
    other_ways = Rephraser(problem).alternatives
    listed = (
        each
        if not each.is_finding
        else msgspec.structs.replace(each, alternatives=other_ways(each.conditions))
        for each in findings.subgroups
    )
    return msgspec.structs.replace(findings, subgroups=tuple(listed))


def with_figures(problem: Problem, findings: Findings) -> Findings:
    """Each subgroup with its whole rule and the question's figure, and if listed, what it adds."""
    question, target = problem.question, problem.target

    def described(
        subgroup: Subgroup, mask: Bools, own: Bools | None = None, **more: Any
    ) -> Subgroup:
        """In the parts of a change, a row counts for the first rule that takes it."""
        rows = mask
        if isinstance(question, Change) and own is not None:
            rows, more["change"] = own, question.change_in(own)
        interval = subgroup.interval or question.interval(
            rows, margins_after_search(question, problem.context, subgroup.generator, rows)
        )
        conditions = problem.whole(subgroup.conditions)
        return msgspec.structs.replace(
            subgroup,
            rule=describe(conditions),
            conditions=conditions,
            positives=target.positives(mask),
            mean=target.mean(mask) if target.is_numeric else None,
            estimate=question.estimate(rows),
            interval=interval,
            rest=question.estimate(~rows),
            **more,
        )

    listed, taken = [], np.zeros(len(problem.table), np.bool_)
    for each in findings.subgroups:
        mask = problem.context.mask(each.generator)
        own, taken = mask & ~taken, taken | mask
        listed.append(
            described(each, mask, own, added=target.size(own), covered=question.covered(taken))
        )
    front = [described(each, problem.context.mask(each.generator)) for each in findings.front]
    small = findings.opposite
    opposite = small and described(small, problem.context.mask(small.generator))
    return msgspec.structs.replace(
        findings, subgroups=tuple(listed), front=tuple(front), opposite=opposite
    )


def _notices(problem: Problem, settings: Settings) -> list[str]:
    table, target = problem.table, problem.target
    notices = [*table.notices, *problem.cuts.notices]
    if settings.quality == "lift" and settings.min_size is None:
        least = least_rows(settings, target.size())
        notices.append(f"Tiny groups would win under lift, so the minimum size is {least:,} rows.")
    return [*notices, *problem.question.notices, *leak_notices(problem.leaks)]
