"""Could it be chance? Cuts and search both use the target, so a test must repeat or avoid both."""

from typing import Literal

from hassescope.base.errors import InputError
from hassescope.base.progress import Progress, silent
from hassescope.discovery.result import Discovery
from hassescope.validation.holdout import hold_out, search_half
from hassescope.validation.permutation import REPEATS, shuffle
from hassescope.validation.second_file import apply_rules

__all__ = ["REPEATS", "Method", "apply_rules", "hold_out", "shuffle", "validate"]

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
    A sample of a large table has had that test already, on the rows outside it.
    """
    if seed < 0:
        raise InputError(f"The seed must be at least 0, not {seed}.")
    if method == "permutation":
        return discovery.with_test(shuffle(discovery, progress, repeats=repeats, seed=seed))
    if method == "holdout" and discovery.held_out and discovery.held_out.is_outside:
        return discovery
    if method == "holdout":
        return search_half(discovery, progress, seed=seed)
    raise InputError(f"There is no test {method!r}. There are: 'permutation', 'holdout'.")
