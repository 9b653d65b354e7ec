"""What is said of a change: the answer, each group's story, and the steps of the waterfall."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from hassescope.base.formatting import counted, percent
from hassescope.model.change import GroupChange, Role, WholeChange, roles
from hassescope.model.conditions import describe
from hassescope.model.context import Context
from hassescope.questions.change.question import Change
from hassescope.questions.intervals import Interval
from hassescope.questions.units.unit import sentence
from hassescope.search import Findings, Subgroup

_A_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_SLIGHT = 0.1
"""Of a part, what is not worth calling a rise or a fall."""
_MAY_BE_ZERO = "their part could be zero: they are listed for changing otherwise than the rest"


class Step(NamedTuple):
    """One bar of a waterfall. A period's level has no start."""

    label: str
    kind: Literal["level", "part", "remainder"]
    start: float | None
    end: float
    text: str
    mix: float = 0.0
    """How much of a part, from its start, is mix."""


def parts(subgroups: Sequence[Subgroup]) -> list[GroupChange]:
    return [each.change for each in subgroups if each.change and each.is_finding]


def answer(question: Change, whole: WholeChange, findings: Findings, context: Context) -> str:
    """First the change and whether it is more than chance, and then who accounts for it."""
    groups = [context.mask(each.generator) for each in findings.subgroups if each.earned]
    is_clear = question.is_more_than_chance(groups)
    opening = _opening(question, whole, is_clear)
    account = _account(question, whole, findings, is_clear)
    units = "" if question.has_cells else sentence(question.units, question.target)
    return " ".join([opening, *question.remarks * is_clear, account, units]).strip()


def verdict(findings: Findings) -> str:
    if not parts(findings.subgroups):
        return "No rule passed the test of evidence. That does not prove that there is none."
    return (
        "Each rule was sought among the rows that the earlier ones leave, and passed the test of "
        "evidence, but is not proven best."
    )


def _opening(question: Change, whole: WholeChange, is_clear: bool) -> str:
    before, after, wording = whole.before, whole.after, question.wording
    metric = wording.metric + question.weighting
    metric = metric[0].upper() + metric[1:] if metric.startswith("the ") else metric
    was, now = wording.format_level(before, after), wording.format_level(after, before)
    if was == now:
        return f"{metric} stayed at {was} {wording.span}."
    first, second = map(_when, wording.period_names)
    size = question.format(after - before)
    if not wording.is_share and before * after > 0:
        size += f" ({'+' if after / before > 1 else '−'}{percent(abs(after / before - 1))})"
    chance = "is more than chance" if is_clear else "could be chance"
    return (
        f"{metric} {'rose' if after > before else 'fell'} from {was} {first} to {now} {second}. "
        f"That change of {size} {chance}."
    )


def _when(period: str) -> str:
    if period in ("before", "after"):
        return period
    return f"{'on' if _A_DAY.fullmatch(period) else 'in'} {period}"


def _account(question: Change, whole: WholeChange, findings: Findings, is_clear: bool) -> str:
    change, listed = whole.after - whole.before, parts(findings.subgroups)
    if not listed:
        if findings.stopped:
            return "The search was stopped before it found anything."
        if is_clear:
            return "It looks spread evenly: no group clearly changed otherwise than the rest."
        return "No group stands out from chance either."
    cast = [*zip(listed, roles(listed, whole, question.is_total), strict=True)]
    along, lagging, against = ([e.part for e, own in cast if own == role] for role in Role)
    untested = "" if findings.subgroups[0].earned else " There was no test: any may be chance."
    if not is_clear:
        sides = (along + lagging, against)
        sums = " and ".join(question.format(sum(each)) for each in sides if each)
        groups = counted(len(listed), "group")
        return f"Yet {groups} changed otherwise than the rest, by {sums}.{untested}"
    said = ["It is spread widely."] * (not along)
    if along:
        share = sum(along) / change
        amount = (
            f"{percent(share)} of it" if share <= 1 else "more than " * (share > 1.1) + "all of it"
        )
        said += [
            f"{counted(len(along), 'group')} account{'s' * (len(along) == 1)} for {amount} "
            f"({question.format(sum(along))})."
        ]
    if lagging:
        way, groups = "rose" if change > 0 else "fell", counted(len(lagging), "group")
        said += [f"{groups} {way} less than the rest ({question.format(sum(lagging))})."]
    if against:
        said += [
            f"{counted(len(against), 'group')} moved against it, and hid part of it "
            f"({question.format(sum(against))})."
        ]
    return f"{' '.join(said)} The other rows make {question.format(whole.remainder)}.{untested}"


def story(question: Change, change: GroupChange, interval: Interval | None = None) -> list[str]:
    """With a found group's `interval`, it also says why that may include zero."""
    may_be_zero = bool(interval and interval[0] <= 0 <= interval[1])
    return _reasons(question, change) + [_MAY_BE_ZERO] * may_be_zero


def _reasons(question: Change, change: GroupChange) -> list[str]:
    """Why some rows have their part, as one or two clauses. The larger comes first."""
    wording = question.wording
    was = wording.format_level(change.before, change.after)
    now = wording.format_level(change.after, change.before)
    before, after = percent(change.share_before), percent(change.share_after)
    name, size = wording.level_name, wording.size_name
    went = f"stayed at {was}" if was == now else f"went from {was} to {now}"
    if not change.share_before or not change.share_after:
        if not (change.share_before or change.share_after):
            return []
        how, share, level = (
            ("are new", after, now) if change.share_after else ("are gone", before, was)
        )
        had = "have" if change.share_after else "had"
        return [f"they {how}: they {had} {share} of {size}, and a {name} of {level}"]
    if question.settings.target is None:
        return [f"their number {went} ({before} to {after} of all)"]
    if question.is_total and question.has_cells:  # Its rows are steps of time, and no more.
        return [f"their {name} {went}"]
    grew = change.share_after > change.share_before
    if question.is_total:
        grew = change.mix * ((change.before or 0.0) + (change.after or 0.0)) > 0
    more = f"there were {'more' if grew else 'fewer'} of them"
    moved = "rose" if change.rate > 0 else "fell"
    if question.is_total:
        each = "their mean" if question.target.is_numeric else "their rate"
        reasons = {"mix": (change.mix, more), "rate": (change.rate, f"{each} {moved}")}
    else:
        side = "above" if (change.mix > 0) == grew else "below"
        more += f", {after} of {size} against {before}, and their {name} is {side} average"
        reasons = {
            "mix": (change.mix, more),
            "rate": (change.rate, f"their {name} {moved} from {was} to {now}"),
        }
    largest = max(abs(change.mix), abs(change.rate))
    lines = [f"their {name} {went}"] * question.is_total
    for kind, (amount, reason) in sorted(reasons.items(), key=lambda each: -abs(each[1][0])):
        if abs(amount) > _SLIGHT * largest:
            lines.append(f"{reason} ({kind} effect {question.format(amount)})")
        elif kind == "rate" and not question.is_total:
            lines.append(f"their {name} {went}")
    return lines


def waterfall(question: Change, whole: WholeChange, subgroups: Sequence[Subgroup]) -> list[Step]:
    """From the earlier level to the later, by each rule's part and the remainder."""
    (first, second), level = question.wording.period_names, whole.before
    shown = question.wording.format_level
    steps = [Step(first, "level", None, level, shown(level, whole.after))]
    for number, each in enumerate(subgroups, 1):
        if (own := each.change) and each.is_finding:
            rule = describe([c for c in each.conditions if c not in question.within])
            label, text = f"{number}. {rule}", question.format(own.part)
            steps.append(Step(label, "part", level, level + own.part, text, own.mix))
            level += own.part
    others = "The other rows" if steps[1:] else "All rows"
    return [
        *steps,
        Step(others, "remainder", level, whole.after, question.format(whole.remainder)),
        Step(second, "level", None, whole.after, shown(whole.after, whole.before)),
    ]
