"""Could it be chance? Cuts and search both use the labels, so a test must repeat or avoid both."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Literal

import msgspec

from hassescope.base.errors import InputError
from hassescope.base.progress import Progress, silent
from hassescope.discovery.evidence import Validation
from hassescope.discovery.result import Discovery
from hassescope.search import Subgroup
from hassescope.validation.holdout import apply_rules, hold_out, rests_on_own_cut
from hassescope.validation.permutation import REPEATS, shuffle

__all__ = ["REPEATS", "Method", "apply_rules", "validate"]

Method = Literal["permutation", "holdout"]


def validate(
    discovery: Discovery,
    method: Method = "permutation",
    *,
    repeats: int = REPEATS,
    seed: int = 0,
    progress: Progress = silent,
) -> Discovery:
    """The discovery with a p-value on each subgroup.

    A hold-out test searches again, in half of the rows, and returns what it finds there.
    """
    if seed < 0:
        raise InputError(f"The seed must be at least 0, not {seed}.")
    if method == "permutation":
        shuffles = shuffle(discovery, repeats, seed, progress)
        return _tested(discovery, shuffles, lambda each: shuffles.p_value(each.quality))
    if method == "holdout":
        half, trial = hold_out(discovery, seed, progress)
        p_values = {check.rule: check.p_value for check in trial.checks}
        return _tested(half, trial, lambda each: p_values[each.rule])
    raise InputError(f"There is no test {method!r}. There are: 'permutation', 'holdout'.")


def _tested(
    discovery: Discovery, validation: Validation, p_value: Callable[[Subgroup], float | None]
) -> Discovery:
    def marked(subgroups: Sequence[Subgroup]) -> tuple[Subgroup, ...]:
        return tuple(
            msgspec.structs.replace(
                each, p_value=None if rests_on_own_cut(discovery, each) else p_value(each)
            )
            for each in subgroups
        )

    findings = msgspec.structs.replace(
        discovery.findings, subgroups=marked(discovery.subgroups), front=marked(discovery.front)
    )
    return replace(discovery, findings=findings, validation=validation)
