"""The two claims that can be made of one rule: against chance, and against the other rules."""

from typing import NamedTuple

from hassescope.discovery.evidence import SIGNIFICANCE, chance, p_phrase
from hassescope.discovery.result import Discovery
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
    if found.earned is False:
        return Standing("Could be chance", "It did not pass the test of evidence.", False)
    if found.p_value is not None:
        words = chance(found.p_value, discovery.validation).capitalize()
        how = "Against shuffles of the target" if discovery.shuffles else "On held-out rows"
        reason = f"{how}, {p_phrase(found.p_value)}."
        return Standing(words, reason, found.p_value <= SIGNIFICANCE)
    if discovery.rests_on_own_cut(found.conditions):
        reason = "One of its cuts was set by hand, with these rows in view."
        return Standing("Cannot be tested", reason, None)
    if found.earned:
        reason = "Each of its conditions passed the test of evidence."
        return Standing("Stands out from chance", reason, True)
    return Standing("Not yet tested", "Any search finds something, even in noise.", None)


def proof(discovery: Discovery, found: Subgroup | None) -> str:
    """What the search has proven of this rule, in agreement with the verdict; or nothing."""
    if found is None or found.earned is False or discovery.findings.stopped:
        return ""
    place = discovery.subgroups.index(found) if found in discovery.subgroups else None
    rivals = "earned rule" if found.earned else "subgroup"
    if place is None:
        claim = f"no {rivals} with stability Δ ≥ {found.delta:,} scores higher"
    elif place and not discovery.settings.diverse:
        return ""
    elif place and discovery.findings.is_exhaustive:
        claim = f"no {rivals} adds more to the earlier ones"
    elif not place and found.certified and not 1 < discovery.theta <= found.delta:
        claim = f"no {rivals} scores higher"
    elif not place and found.certified:
        claim = f"no {rivals} with stability Δ ≥ {discovery.theta:,} scores higher"
    else:
        return "It is the best that the search saw, but not proven best."
    return f"Proven best: on these rows, {claim}. That says nothing about chance."
