"""The main job, from a table to its best subgroups."""

from dataclasses import dataclass
from typing import Any

import msgspec
import pandas as pd

from hassescope.base.display import Displayed
from hassescope.base.progress import Progress, silent
from hassescope.discovery.evidence import Validation
from hassescope.discovery.leaks import find_leaks, leak_notices
from hassescope.discovery.problem import Problem, prepare
from hassescope.model.scaling import scaling_notices
from hassescope.model.settings import Quality, Settings, merge_settings
from hassescope.reading import Source, load_table
from hassescope.search import Findings, Subgroup, Watch, least_rows, measure_for, search

_FEW_VALUES = 10


@dataclass(frozen=True, eq=False, repr=False)
class Discovery(Displayed):
    """What a search found, with everything that produced it."""

    settings: Settings
    problem: Problem
    findings: Findings
    notices: tuple[str, ...]
    validation: Validation | None = None

    @property
    def theta(self) -> int:
        return self.findings.theta

    @property
    def subgroups(self) -> list[Subgroup]:
        """Best first."""
        return list(self.findings.subgroups)

    @property
    def front(self) -> list[Subgroup]:
        """For every d ≥ θ the best subgroup with Δ ≥ d, by rising Δ."""
        return list(self.findings.front)

    @property
    def measure(self) -> Quality:
        return measure_for(self.settings, self.problem.target.is_numeric)

    @property
    def verdict(self) -> str:
        """One sentence on what is proven, and on what a larger L could add."""
        subgroups, front, theta = self.subgroups, self.front, self.theta
        if self.findings.stopped:
            return "The search was stopped, so these are the best seen so far and none is proven."
        if theta == 1:
            if not subgroups:
                return f"The search was complete (θ = 1), and no {self._sought()} scores above 0."
            return (
                f"The search was complete (θ = 1): no {self._sought()} beats quality "
                f"{subgroups[0].quality:.3g}, and a larger L cannot find a better one."
            )
        stable = f"With stability Δ ≥ {theta:,}"
        proven = f"{stable}, no {self._sought()} scores above 0"
        if front:
            proven = f"{stable}, the best {self._sought()} has quality {front[0].quality:.3g}"
        if subgroups and not subgroups[0].certified:
            seen = f"a less stable one of {subgroups[0].quality:.3g} was seen"
            return f"{proven}; {seen}, and a larger L could prove it best or find a better one."
        return f"{proven}, and a larger L could find a better one among the less stable."

    def _sought(self) -> str:
        least, most = (
            least_rows(self.settings, len(self.problem.table)),
            self.settings.max_conditions,
        )
        limits = [f"at least {least:,} rows"] * (least > 1)
        limits += [f"at most {most} condition{'s' * (most != 1)}"] * (most is not None)
        return f"subgroup of {' and '.join(limits)}" if limits else "subgroup"

    def to_frame(self) -> pd.DataFrame:
        """The subgroups, one a row, indexed by rank."""
        outcome = "mean" if self.problem.target.is_numeric else "positives"
        fields = ["rule", "size", outcome, "quality", "delta", "certified"]
        fields += ["p_value"] * (self.validation is not None)
        rows = [[getattr(each, field) for field in fields] for each in self.subgroups]
        return pd.DataFrame(rows, pd.RangeIndex(1, len(rows) + 1, name="rank"), fields)

    def to_json(self) -> dict[str, Any]:
        """The result as plain values."""
        problem = self.problem
        return {
            "rows": problem.context.n_objects,
            "attributes": problem.context.n_attributes,
            "target": problem.target.column,
            "positive": problem.target.positive,
            "measure": self.measure,
            "theta": self.theta,
            "verdict": self.verdict,
            "notices": list(self.notices),
            "cuts": problem.cuts.to_json()["cuts"],
            "subgroups": [self._plain(each) for each in self.subgroups],
            "front": [self._plain(each) for each in self.front],
            "validation": msgspec.to_builtins(self.validation) if self.validation else "not tested",
        }

    def _plain(self, subgroup: Subgroup) -> dict[str, Any]:
        fields = msgspec.to_builtins(subgroup)
        fields["conditions"] = list(fields["conditions"])
        fields["intent"] = self.problem.context.names(subgroup.intent)
        del fields["generator"]
        return {name: value for name, value in fields.items() if value is not None}

    def __repr__(self) -> str:
        table = self.to_frame().to_string() if self.subgroups else "No subgroups."
        return f"{self.problem.target}\n{table}\n{self.verdict}"


def discover(
    source: Source,
    settings: Settings | None = None,
    *,
    progress: Progress = silent,
    watch: Watch | None = None,
    **options: Any,
) -> Discovery:
    """The groups of rows in which the target is most unusual.

    `source` is a DataFrame or a file's path, and `options` are fields of `Settings`.
    """
    settings = merge_settings(settings, options)
    table = load_table(source, settings, progress)
    return solve(prepare(table, settings, progress), settings, progress, watch)


def solve(
    problem: Problem, settings: Settings, progress: Progress = silent, watch: Watch | None = None
) -> Discovery:
    findings = search(problem.context, problem.target.values, settings, progress, watch)
    return Discovery(settings, problem, findings, tuple(_notices(problem, settings)))


def _notices(problem: Problem, settings: Settings) -> list[str]:
    table, target = problem.table, problem.target
    notices = [*table.notices, *problem.cuts.notices, *scaling_notices(table, target.column)]
    if settings.positive is None and not target.is_numeric:
        notices.append(f"The class that is sought, by default, is {target}.")
    if target.is_numeric and len(pd.unique(target.values)) <= _FEW_VALUES:
        notices.append(
            f"{target.column!r} is judged by its mean. If its numbers stand for classes, "
            "choose the class to look for."
        )
    if settings.quality == "lift" and settings.min_size is None:
        least = least_rows(settings, len(table))
        notices.append(f"Tiny groups would win under lift, so the minimum size is {least:,} rows.")
    if not problem.context.n_attributes:
        notices.append("No column is left from which to make a rule.")
    return notices + leak_notices(find_leaks(problem))
