"""The two claims that can be made of one rule: against chance, and against the other rules."""

from collections.abc import Sequence
from typing import NamedTuple

from hassescope.discovery import claims
from hassescope.discovery.result import Discovery
from hassescope.discovery.trials import SIGNIFICANCE, chance, p_phrase
from hassescope.model.conditions import Condition
from hassescope.search import Subgroup


class Standing(NamedTuple):
    words: str
    reason: str
    holds: bool | None
    """None if it has not been tested."""


def against_chance(discovery: Discovery, found: Subgroup | None) -> Standing:
    """`found` is None for a rule that the search did not give."""
    if found is None:
        return Standing("Not tested", "It was chosen by hand, with these rows in view.", None)
    if not found.is_finding:
        return Standing("Could be chance", "It did not pass the test of evidence.", False)
    if found.p_value is not None:
        words = chance(found.p_value, discovery.validation).capitalize()
        how = "Against shuffles of the target" if discovery.shuffles else "On held-out rows"
        reason = f"{how}, {p_phrase(found.p_value)}."
        return Standing(words, reason, found.p_value <= SIGNIFICANCE)
    if found.earned:
        reason = "Each of its conditions passed the test of evidence."
        return Standing("Stands out from chance", reason, True)
    if discovery.rests_on_own_cut(found.conditions):
        reason = "One of its cuts was set by hand, with these rows in view."
        return Standing("Cannot be tested", reason, None)
    return Standing("Not yet tested", "Any search finds something, even in noise.", None)


def edited_against_chance(discovery: Discovery, conditions: Sequence[Condition]) -> Standing:
    """Only other rows can test a rule that was made by hand."""
    checks = discovery.second_file.checks if discovery.second_file else ()
    check = next((each for each in checks if set(each.conditions) == set(conditions)), None)
    if check is None or check.p_value is None:
        return against_chance(discovery, None)
    reason = f"On the second file, {p_phrase(check.p_value)}."
    return Standing(check.outcome.capitalize(), reason, check.p_value <= SIGNIFICANCE)


def proof(discovery: Discovery, found: Subgroup | None) -> str:
    """What the search has proven of this rule, in agreement with the verdict; or nothing."""
    if found is None or not found.is_finding or discovery.findings.stopped:
        return ""
    if found == discovery.findings.opposite or (discovery.change and found.earned):
        return ""
    findings, settings = discovery.findings, discovery.settings
    place = discovery.subgroups.index(found) if found in discovery.subgroups else None
    rivals = claims.rivals(settings, discovery.problem.target.size())
    if place is None:
        claim = f"no {rivals} with stability Δ ≥ {found.delta:,} scores higher"
    elif place and not settings.diverse:
        return ""
    elif not claims.proof_label(findings, place):
        return "It is the best that the search saw, but not proven best."
    elif place:
        claim = "no short rule of another kind than the earlier ones adds more to them"
    else:
        stable = (
            ""
            if findings.proves_first or findings.is_first_finer
            else f" with stability Δ ≥ {findings.theta:,}"
        )
        claim = f"no {rivals}{stable} scores higher"
    return f"Proven best: with these rows and cuts, {claim}. That says nothing about chance."
