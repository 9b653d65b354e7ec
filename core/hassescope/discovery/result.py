"""What a search found, with everything that produced it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import msgspec
import pandas as pd

from hassescope.base.display import Displayed
from hassescope.base.errors import InputError
from hassescope.base.formatting import continuing, format_number
from hassescope.discovery import accounts, claims
from hassescope.discovery.alternatives import also_shared
from hassescope.discovery.census import about_the_sample
from hassescope.discovery.discretion import Discretion
from hassescope.discovery.members import marks, read_for_rules
from hassescope.discovery.plain_values import (
    as_frame,
    as_json,
    of_problem,
    of_rule,
    of_subgroup,
    particulars,
)
from hassescope.discovery.problem import Problem
from hassescope.discovery.trials import Shuffles, Trial, Validation
from hassescope.model.change import WholeChange, whole_change
from hassescope.model.conditions import Condition, select, worded
from hassescope.model.settings import Quality, Settings
from hassescope.questions.change.question import Change
from hassescope.questions.units.unit import columns_of
from hassescope.reading import Source
from hassescope.search import Findings, Subgroup, measure_for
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
    classes: int = 1
    """How many were searched side by side. Each p-value allows for them (Bonferroni)."""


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
    edited_rules: tuple[tuple[Condition, ...], ...] = ()
    """The rules that the user made, the oldest first."""

    @property
    def edited(self) -> tuple[Condition, ...] | None:
        """The newest of the rules that the user made."""
        return self.edited_rules[-1] if self.edited_rules else None

    @property
    def is_half(self) -> bool:
        return self.provenance.split is not None

    @property
    def validation(self) -> Validation | None:
        """The test whose p-values the subgroups carry."""
        return self.shuffles or self.own_trial

    @property
    def own_trial(self) -> Trial | None:
        """This very list on held-out rows: the other half, or those outside the sample."""
        trial = self.held_out
        return trial if trial and (self.is_half or trial.is_outside) else None

    @property
    def about_the_sample(self) -> str:
        return about_the_sample(self.problem.table, self.problem.question, self.problem.census)

    def with_test(self, test: Validation) -> Self:
        """With this test beside the others, in place of an earlier one of its kind."""
        if isinstance(test, Shuffles):
            tested, classes = replace(self, shuffles=test), self.provenance.classes
            return tested._marked(lambda each: min(classes * test.p_value(each.quality), 1.0))
        if test.is_held_out and not (self.is_half or test.is_outside):
            return replace(self, held_out=test)
        if not self.is_list_of(test):
            raise InputError("This test is of another result's rules.")
        if not test.is_held_out:
            return replace(self, second_file=test).with_edited(*self.edited_rules)
        tested, p_values = replace(self, held_out=test), {c.rule: c.p_value for c in test.checks}
        return tested if self.shuffles else tested._marked(lambda each: p_values.get(each.rule))

    def is_list_of(self, trial: Trial) -> bool:
        """Whether the trial's numbered rules are the listed ones."""
        tried = [(each.number, each.conditions) for each in trial.checks if each.number]
        return tried == list(enumerate((each.conditions for each in self.subgroups), 1))

    def with_edited(self, *rules: Sequence[Condition] | None) -> Self:
        """With these as the user's rules. The checks of other ones on the second file go."""
        table, trial = self.problem.table, self.second_file
        for rule in filter(None, rules):
            select(table, rule)  # Refuses a rule that does not fit the table.
        whole = (self.problem.whole(rule) for rule in rules if rule and self.problem.own(rule))
        edited = tuple(dict.fromkeys(worded(table, rule) for rule in whole))
        if trial:
            checks = (each for each in trial.checks if each.number or each.conditions in edited)
            trial = msgspec.structs.replace(trial, checks=tuple(checks))
        return replace(self, edited_rules=edited, second_file=trial)

    @cached_property
    def discretion(self) -> Discretion:
        trials = filter(None, (self.held_out, self.second_file))
        tried = (each.conditions for trial in trials for each in trial.checks)
        rules = [each.conditions for each in self.all_found]
        rules += [each.conditions for one in self.subgroups for each in one.alternatives]
        within = self.problem.question.within
        return Discretion(self.problem, [*rules, *tried, *self.edited_rules, within])

    def also_shared(self, subgroup: Subgroup) -> tuple[Condition, ...]:
        """What else all its rows have, but for categories that no rule names."""
        if not subgroup.is_finding or self.problem.table.sampling:
            return ()
        shared = also_shared(self.problem, subgroup.conditions, subgroup.alternatives)
        return tuple(filter(self.discretion.allows, shared))

    def members(self, source: Source, *, sheet: str | None = None) -> pd.DataFrame:
        """Which rows of any table pass each listed rule. The table needs only their columns."""
        rules = [each.conditions for each in self.subgroups]
        first = self.problem.table
        return marks(read_for_rules(source, first, self.settings, rules, sheet=sheet), rules)

    def without_cells(self) -> Self:
        """To be handed on without the rows: it quotes no cell that no rule names."""
        hide = self.discretion
        return replace(
            self,
            settings=hide.settings(self.settings),
            notices=hide.sentences(self.notices),
            held_out=hide.trial(self.held_out),
            second_file=hide.trial(self.second_file),
        )

    def as_stopped(self) -> Self:
        """What `on_rule` was given, if the search got no further."""
        return replace(self, findings=self.findings.as_stopped())

    def rests_on_own_cut(self, conditions: Sequence[Condition]) -> bool:
        """A cut set by hand may have been chosen with the target in view. No test repeats that."""
        table = self.problem.table
        return any(
            table.to_number(each.column, each.value) == table.to_number(each.column, cut)
            for each in self.problem.own(conditions)
            if isinstance(each.value, float | str) and table.columns[each.column].is_quantity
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
    def all_found(self) -> list[Subgroup]:
        """The list, the front, and any small group that stands out the other way."""
        return [*filter(None, (*self.subgroups, *self.front, self.findings.opposite))]

    @property
    def units(self) -> list[str]:
        """The columns by which evidence was counted."""
        return list(columns_of(self.problem.question.units))

    @property
    def change(self) -> WholeChange | None:
        """Both periods' levels, and what the subgroups' parts leave of their difference."""
        if not isinstance(question := self.problem.question, Change):
            return None
        parts = [each.part for each in accounts.parts(self.subgroups)]
        census = self.problem.census
        return whole_change((census and census.periods) or question.whole, parts, question.is_total)

    @property
    def waterfall(self) -> list[accounts.Step]:
        """Of a change; or else nothing."""
        question, whole = self.problem.question, self.change
        if not (isinstance(question, Change) and whole):
            return []
        return accounts.waterfall(question, whole, self.subgroups)

    @property
    def measure(self) -> Quality:
        return measure_for(self.settings, self.problem.question.scored)

    @cached_property
    def explained(self) -> float:
        """The share of the scores' variance that the listed rules account for (R²)."""
        scored = self.problem.question.scored
        regression = Regression(scored.deviations[0], scored.masses)
        for each in self.subgroups:
            if each.is_finding:
                regression.add(self.problem.context.mask(each.generator))
        return regression.explained

    @property
    def answer(self) -> str:
        """How many findings there are and what they account for, or that nothing stands out."""
        question, whole = self.problem.question, self.change
        if isinstance(question, Change) and whole:
            said = accounts.answer(question, whole, self.findings, self.problem.context)
            said = f"In the searched half, {continuing(said)}" if self.is_half else said
        else:
            said = claims.answer(self.findings, self.problem, self.explained)
        return claims.with_scope(said, self.problem, self.settings)

    @property
    def ending(self) -> str:
        """A sentence on why the list is no longer, or nothing."""
        return claims.ending(self.findings, self.settings)

    @property
    def verdict(self) -> str:
        """What is proven of these rows, and what a larger L could add."""
        if self.change and self.settings.tests_evidence and not self.findings.stopped:
            return accounts.verdict(self.findings)
        return claims.verdict(self.findings, self.settings, self.problem.target.size())

    @property
    def deeper_limit(self) -> int | None:
        """A larger memory limit to try, if that could change the list."""
        return None if self.change else claims.deeper_limit(self.findings, self.settings)

    def to_frame(self) -> pd.DataFrame:
        """The subgroups, one a row, indexed by rank."""
        held_out = self.held_out if self.is_half else None
        return as_frame(self.problem, self.subgroups, self.validation is not None, held_out)

    def to_json(self) -> dict[str, Any]:
        """The result as plain values."""
        problem, shown, small = self.problem, self.without_cells(), self.findings.opposite
        edited = [of_rule(problem, each) for each in self.edited_rules]
        return {
            **of_problem(problem, self.settings),
            **({"change": as_json(self.change)} if self.change else {}),
            "measure": self.measure,
            "evidence": self.settings.evidence_level,
            "units": self.units,
            "within": as_json(problem.question.within),
            "given": list(problem.question.settings.given),
            "only": list(self.settings.only),
            "answer": self.answer,
            "explained": self.explained,
            "ending": self.findings.ending,
            "theta": self.theta,
            "verdict": self.verdict,
            "notices": list(shown.notices),
            "cuts": problem.cuts.to_json()["cuts"],
            "subgroups": [
                of_subgroup(each, self.discretion)
                | particulars(problem, each.conditions)
                | {"also_shared": [*map(str, self.also_shared(each))]}
                for each in self.subgroups
            ],
            "front": [of_subgroup(each, self.discretion) for each in self.front],
            **({"opposite": of_subgroup(small, self.discretion)} if small else {}),
            "validation": as_json(shown.validation) if shown.validation else "not tested",
            **({"held_out": shown.held_out.to_json()} if shown.held_out else {}),
            **({"applied": shown.second_file.to_json()} if shown.second_file else {}),
            **({"edited": edited[-1], "edited_rules": edited} if edited else {}),
        }

    def __repr__(self) -> str:
        frame = self.to_frame().drop(columns="interval")
        table = frame.to_string(float_format=format_number) if self.subgroups else ""
        shown = self.without_cells()
        tests = (
            each.summary for each in (self.shuffles, shown.held_out, shown.second_file) if each
        )
        lines = (self.answer, self.problem.question.title, table, self.ending, self.verdict, *tests)
        return "\n".join(filter(None, lines))
