"""What a search found, with everything that produced it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, Self

import msgspec
import numpy as np
import pandas as pd

from hassescope.base.bits import Bools
from hassescope.base.display import Displayed
from hassescope.base.formatting import format_number
from hassescope.base.progress import Progress, silent
from hassescope.discovery import claims
from hassescope.discovery.contributions import contributions
from hassescope.discovery.evidence import Shuffles, Trial, Validation
from hassescope.discovery.figures import measure
from hassescope.discovery.leaks import leak_notices
from hassescope.discovery.problem import Problem, prepare, start_search
from hassescope.discovery.selection import reach_after_search
from hassescope.model.conditions import Condition, describe, select
from hassescope.model.questions.offer import PLAIN
from hassescope.model.scaling import scaling_notices
from hassescope.model.settings import Quality, Settings, merge_settings
from hassescope.model.table import Table
from hassescope.reading import Source, Upload, load_table
from hassescope.search import Findings, Subgroup, Watch, least_rows, measure_for
from hassescope.search.residuals import Regression


class Split(msgspec.Struct, frozen=True):
    """How the searched half of the rows was drawn."""

    seed: int
    min_size: float | None
    """As it was set for all rows; a count is halved with them."""


class Provenance(msgspec.Struct, frozen=True, kw_only=True):
    """Which rows were searched. How they were read is in the settings and in the table."""

    file: str | None = None
    """The name of the file that has them; None for a DataFrame, even if it came from a file."""
    split: Split | None = None
    """Present if only half of them were searched, and the others held out."""
    is_outdated: bool = False
    """Whether an earlier release, which searched otherwise, made the result."""


@dataclass(frozen=True, eq=False, repr=False)
class Discovery(Displayed):
    settings: Settings
    problem: Problem
    findings: Findings
    notices: tuple[str, ...]
    provenance: Provenance
    shuffles: Shuffles | None = None
    held_out: Trial | None = None
    """The rules found in half of the rows, on the other half. They are this list if `is_half`."""
    second_file: Trial | None = None
    edited: tuple[Condition, ...] | None = None
    """A rule that the user made."""

    @property
    def is_half(self) -> bool:
        return self.provenance.split is not None

    @property
    def validation(self) -> Validation | None:
        """The test whose p-values the subgroups carry."""
        return self.shuffles or (self.held_out if self.is_half else None)

    def with_test(self, test: Validation) -> Self:
        """With this test beside the others, in place of an earlier one of its kind."""
        if isinstance(test, Shuffles):
            return replace(self, shuffles=test)._marked(lambda each: test.p_value(each.quality))
        if not test.is_held_out:
            return replace(self, second_file=test).with_edited(self.edited)
        tested, p_values = replace(self, held_out=test), {c.rule: c.p_value for c in test.checks}
        if tested.validation is not test:
            return tested
        return tested._marked(lambda each: p_values.get(each.rule))

    def with_edited(self, conditions: Sequence[Condition] | None) -> Self:
        """With this as the user's rule, or none. Another one's check on the second file goes."""
        edited, trial = tuple(conditions or ()) or None, self.second_file
        select(self.problem.table, edited or ())  # Refuses a rule that does not fit the table.
        if trial:
            checks = (each for each in trial.checks if each.number or each.conditions == edited)
            trial = msgspec.structs.replace(trial, checks=tuple(checks))
        return replace(self, edited=edited, second_file=trial)

    def as_stopped(self) -> Self:
        """What `on_rule` was given, if the search got no further."""
        listed = tuple(msgspec.structs.replace(each, certified=False) for each in self.subgroups)
        findings = msgspec.structs.replace(
            self.findings,
            subgroups=listed,
            front=(),
            stopped=True,
            ending="stopped",
            is_exhaustive=False,
        )
        return replace(self, findings=findings)

    def rests_on_own_cut(self, conditions: Sequence[Condition]) -> bool:
        """A cut set by hand may have been chosen with the target in view. No test repeats that."""
        table = self.problem.table
        return any(
            table.to_number(each.column, each.value) == table.to_number(each.column, cut)
            for each in conditions
            if isinstance(each.value, float | str)
            and table.columns[each.column].kind in ("number", "date")
            for cut in self.settings.own_cuts.get(each.column, ())
        )

    def _marked(self, p_value: Callable[[Subgroup], float | None]) -> Self:
        def marked(subgroups: Sequence[Subgroup]) -> tuple[Subgroup, ...]:
            return tuple(
                msgspec.structs.replace(
                    each, p_value=None if self.rests_on_own_cut(each.conditions) else p_value(each)
                )
                for each in subgroups
            )

        subgroups, front = marked(self.subgroups), marked(self.front)
        findings = msgspec.structs.replace(self.findings, subgroups=subgroups, front=front)
        return replace(self, findings=findings)

    @property
    def theta(self) -> int:
        return self.findings.theta

    @property
    def subgroups(self) -> list[Subgroup]:
        """The best first, and then each time the one that adds most."""
        return list(self.findings.subgroups)

    @property
    def front(self) -> list[Subgroup]:
        """For every d ≥ θ the best subgroup with Δ ≥ d, by rising Δ."""
        return list(self.findings.front)

    @property
    def measure(self) -> Quality:
        return measure_for(self.settings, self.problem.question.scored)

    @cached_property
    def explained(self) -> float:
        """The share of the scores' variance that the listed rules account for (R²)."""
        scored = self.problem.question.scored
        regression = Regression(scored.deviations[0], scored.masses)
        for each in self.subgroups:
            if each.earned is not False:
                regression.add(self.problem.context.mask(each.generator))
        return regression.explained

    @property
    def answer(self) -> str:
        """How many findings there are and what they account for, or that nothing stands out."""
        return claims.answer(self.findings, self.problem.question, self.explained)

    @property
    def ending(self) -> str:
        """A sentence on why the list is no longer, or nothing."""
        return claims.ending(self.findings, self.settings)

    @property
    def verdict(self) -> str:
        """What is proven of these rows, and what a larger L could add."""
        return claims.verdict(self.findings, self.settings, self.problem.target.size())

    @property
    def deeper_limit(self) -> int | None:
        """A larger memory limit to try, if that could change the list."""
        return claims.deeper_limit(self.findings, self.settings)

    def to_frame(self) -> pd.DataFrame:
        """The subgroups, one a row, indexed by rank."""
        fields = ["rule", "size"]
        if self.problem.question.offer is PLAIN:
            fields.append("mean" if self.problem.target.is_numeric else "positives")
        fields += ["estimate", "interval", "rest", "earned", "added"]
        fields += ["quality", "delta", "certified", *["p_value"] * (self.validation is not None)]
        rows = [[getattr(each, field) for field in fields] for each in self.subgroups]
        frame = pd.DataFrame(rows, pd.RangeIndex(1, len(rows) + 1, name="rank"), fields)
        if self.is_half and self.held_out:
            levels = np.array([each.level for each in self.held_out.checks], np.float64)
            frame.insert(1, "held_out", levels)
        return frame

    def to_json(self) -> dict[str, Any]:
        """The result as plain values."""
        problem = self.problem
        return {
            "rows": problem.target.size(),
            "attributes": problem.context.n_attributes,
            "target": problem.target.column,
            "positive": problem.target.positive,
            "kind": problem.question.offer.name,
            "question": problem.question.title,
            "figure": problem.question.figure_name,
            "overall": problem.question.overall,
            "measure": self.measure,
            "evidence": self.settings.evidence_level,
            "answer": self.answer,
            "explained": self.explained,
            "ending": self.findings.ending,
            "theta": self.theta,
            "verdict": self.verdict,
            "notices": list(self.notices),
            "cuts": problem.cuts.to_json()["cuts"],
            "subgroups": [
                self._plain(each) | self._particulars(each.conditions) for each in self.subgroups
            ],
            "front": [self._plain(each) for each in self.front],
            "validation": _as_json(self.validation) if self.validation else "not tested",
            **({"held_out": self.held_out.to_json()} if self.held_out else {}),
            **({"applied": self.second_file.to_json()} if self.second_file else {}),
            **({"edited": self._plain_rule(self.edited)} if self.edited else {}),
        }

    def _plain_rule(self, conditions: Sequence[Condition]) -> dict[str, Any]:
        figures = measure(self.problem.question, select(self.problem.table, conditions))
        fields = {"rule": describe(conditions), "conditions": conditions, "size": figures.size}
        levels = {"estimate": figures.level, "interval": figures.interval, "rest": figures.rest}
        return {**_as_json(fields | levels), **self._particulars(conditions)}

    def _particulars(self, conditions: Sequence[Condition]) -> dict[str, Any]:
        problem = self.problem
        details = problem.question.details(select(problem.table, conditions))
        return {
            "details": _as_json([each._asdict() for each in details]),
            "contributions": _as_json([c._asdict() for c in contributions(problem, conditions)]),
        }

    def _plain(self, subgroup: Subgroup) -> dict[str, Any]:
        fields = _as_json(subgroup)
        fields["intent"] = self.problem.context.names(subgroup.intent)
        del fields["generator"]
        optional = ("positives", "mean", "p_value", "added", "covered")
        return {
            name: value
            for name, value in fields.items()
            if value is not None or name not in optional
        }

    def __repr__(self) -> str:
        frame = self.to_frame().drop(columns="interval")
        table = frame.to_string(float_format=format_number) if self.subgroups else ""
        tests = (each.summary for each in (self.shuffles, self.held_out, self.second_file) if each)
        lines = (self.answer, self.problem.question.title, table, self.ending, self.verdict, *tests)
        return "\n".join(filter(None, lines))


def _as_json(value: object) -> Any:
    """With lists for tuples, and None for a number that is not finite."""
    return msgspec.json.decode(msgspec.json.encode(value))


def discover(
    source: Source,
    settings: Settings | None = None,
    *,
    progress: Progress = silent,
    watch: Watch | None = None,
    on_rule: Callable[[Discovery], object] | None = None,
    **options: Any,
) -> Discovery:
    """The groups of rows in which the target is most unusual.

    `source` is a DataFrame or a file's path, and `options` are fields of `Settings`.
    """
    settings = merge_settings(settings, options)
    table = load_table(source, settings, progress)
    provenance = Provenance(file=file_name(source))
    return solve(prepare(table, settings, progress), settings, progress, watch, on_rule, provenance)


def file_name(source: Source) -> str | None:
    """None if the source is no file."""
    if isinstance(source, Upload):
        return source.name
    return Path(source).name if isinstance(source, str | PathLike) else None


def solve(
    problem: Problem,
    settings: Settings,
    progress: Progress = silent,
    watch: Watch | None = None,
    on_rule: Callable[[Discovery], object] | None = None,
    provenance: Provenance | None = None,
) -> Discovery:
    """`on_rule` gets what is known each time that a rule is found and more are being sought.

    Without a `provenance`, a table that has a name is taken to be all of that file.
    """
    name = problem.table.name
    provenance = provenance or Provenance(file=None if name == Table.name else name)
    search = start_search(problem, settings, progress, watch)
    notices = tuple(_notices(problem, settings))

    def discovery() -> Discovery:
        grown = replace(problem, context=search.context)
        findings = with_figures(grown, search.findings())
        return Discovery(settings, grown, findings, notices, provenance)

    for _ in search.rounds():
        if on_rule:
            on_rule(discovery())
    return discovery()


def with_figures(problem: Problem, findings: Findings) -> Findings:
    """Each subgroup with the question's own figure, and in the list with what it adds."""
    question, target = problem.question, problem.target

    def described(subgroup: Subgroup, mask: Bools, **more: Any) -> Subgroup:
        figures = measure(question, mask, reach_after_search(problem, subgroup, mask))
        return msgspec.structs.replace(
            subgroup,
            positives=None if target.is_numeric else target.size(mask & (target.values > 0)),
            mean=target.mean(mask) if target.is_numeric else None,
            estimate=figures.level,
            interval=figures.interval,
            rest=figures.rest,
            **more,
        )

    listed, taken = [], np.zeros(len(problem.table), np.bool_)
    for each in findings.subgroups:
        mask = problem.context.mask(each.generator)
        added, taken = target.size(mask & ~taken), taken | mask
        listed.append(described(each, mask, added=added, covered=question.covered(taken)))
    front = [described(each, problem.context.mask(each.generator)) for each in findings.front]
    return msgspec.structs.replace(findings, subgroups=tuple(listed), front=tuple(front))


def _notices(problem: Problem, settings: Settings) -> list[str]:
    table, target = problem.table, problem.target
    notices = [*table.notices, *problem.cuts.notices, *scaling_notices(table, target.column)]
    if settings.quality == "lift" and settings.min_size is None:
        least = least_rows(settings, target.size())
        notices.append(f"Tiny groups would win under lift, so the minimum size is {least:,} rows.")
    if not problem.context.n_attributes:
        notices.append("No column is left from which to make a rule.")
    return [*notices, *problem.question.notices, *leak_notices(problem.leaks)]
