"""What the memory limit L has cost a search, in words."""

from collections.abc import Iterable

from hassescope.base.formatting import counted
from hassescope.discovery.matching import findings_of
from hassescope.discovery.result import Discovery


def cost_of_limit(result: Discovery, others: Iterable[Discovery] = ()) -> str:
    """Nothing, unless a loss is known. Those `others` that only had a larger L show more of it."""
    findings, limit = result.findings, result.settings.memory_limit
    if result.theta == 1 or findings.stopped:
        return ""
    losses, first = [], next(iter(findings_of(result)), None)
    if first and first.delta < result.theta and not findings.is_first_finer:
        losses.append(f"The first rule, with Δ = {first.delta:,}, is too fragile for the front.")
    roomier = [
        each
        for each in others
        if each.settings.memory_limit > limit
        and each.settings.replace(memory_limit=limit) == result.settings
        and len(each.front) > len(result.front)
    ]
    if best := max(roomier, key=lambda each: len(each.front), default=None):
        losses.append(
            f"With L = {best.settings.memory_limit:,} the front had "
            f"{counted(len(best.front), 'group')}, and now it has {len(result.front) or 'none'}."
        )
    dropped = f"To stay within L = {limit:,}, the search dropped groups with Δ < {result.theta:,}."
    return " ".join([dropped, *losses]) if losses else ""
