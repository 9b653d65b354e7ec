"""A discovery as lines of plain text."""

import textwrap
from collections.abc import Iterator, Sequence

from hassescope.base.formatting import counted, format_number, percent
from hassescope.discovery.each_class import Discoveries
from hassescope.discovery.result import Discovery
from hassescope.discovery.trials import RuleCheck, Trial
from hassescope.model.conditions import Condition, phrases
from hassescope.questions import Question
from hassescope.sharing.entries import UNEARNED, Entry, entries, overview, with_p

_WIDTH = 100
_INDENT = " " * 4


def listing(found: Discovery) -> Iterator[str]:
    question, own_trial = found.problem.question, found.own_trial
    yield from _paragraph(found.answer, own_trial.summary if own_trial else "")
    yield ""
    yield from _paragraph(question.title, overview(found))
    for entry in entries(found):
        yield ""
        yield from _entry(entry, question)
    yield ""
    yield from _paragraph(found.ending, found.verdict)
    if found.shuffles:
        yield from _paragraph(found.shuffles.summary)
    elif found.subgroups and not (found.settings.tests_evidence or own_trial or found.second_file):
        yield "To see whether they could be chance, add --validate permutation."
    if found.held_out and not own_trial:
        yield from _trial(found.held_out, question)
    if found.second_file:
        yield from _trial(found.second_file, question)


def class_listing(results: Discoveries) -> Iterator[str]:
    yield from _paragraph(results.answer)
    for name, each in results.items():
        yield from ("", f"== {each.problem.target.column} = {name} ==", "")
        yield from listing(each)


def _entry(entry: Entry, question: Question) -> Iterator[str]:
    each = entry.subgroup
    yield from _rule(entry.number, each.conditions)
    if not each.is_finding:
        yield from _line([UNEARNED])
    if entry.held_out:
        yield from _check(entry.held_out, question, "held out: ")
    figure = _figure(question, each.estimate, each.interval, each.rest, each.size)
    yield from _line([f"{'searched: ' if entry.held_out else ''}{figure}"])
    yield from _line(entry.details)
    yield from _line(entry.without)
    for way in entry.other_ways:
        yield from _line([way])
    quality = f"quality {format_number(each.quality)}, Δ = {each.delta:,}"
    yield from _line(
        [
            *[f"adds {counted(each.added or 0, 'row')}"] * (entry.number > 1 and not each.change),
            *[f"{percent(each.covered)} covered so far"] * (each.covered is not None),
            f"{quality}, {entry.proof}" if entry.proof else quality,
        ]
    )
    yield from _line([f"outside the sample: {entry.outside}"] if entry.outside else [])
    yield from _line([f"against shuffles: {entry.shuffled}"] if entry.shuffled else [])


def _trial(trial: Trial, question: Question) -> Iterator[str]:
    yield ""
    yield from _paragraph(trial.summary)
    for check in trial.checks:
        yield ""
        yield from _rule(check.number, check.conditions)
        yield from _check(check, question)


def _check(check: RuleCheck, question: Question, label: str = "") -> Iterator[str]:
    figure = _figure(question, check.level, check.interval, check.rest, check.size)
    outcome = [] if check.p_value is None else [with_p(check.outcome, check.p_value)]
    yield from _line([f"{label}{figure}", *outcome])
    yield from _paragraph(check.fall or "", check.obstacle or "", indent=_INDENT)


def _figure(
    question: Question,
    level: float | None,
    interval: tuple[float, float] | None,
    rest: float | None,
    size: int,
) -> str:
    if not size or (level is None and rest is None):
        return counted(size, "row")
    within = f" ({question.format_interval(interval)})" if interval else ""
    return (
        f"{question.figure_label} {question.format(level, rest)}{within} "
        f"in {counted(size, 'row')}, {question.format(rest, level)} in the rest"
    )


def _rule(number: int | None, conditions: Sequence[Condition]) -> Iterator[str]:
    first, *others = phrases(conditions)
    start = f"{number:>2}. " if number else "Edited: "
    return _filled([first, *(f"and {each}" for each in others)], start, "")


def _line(parts: Sequence[str]) -> Iterator[str]:
    return _filled([each[0].upper() + each[1:] for each in parts[:1]] + [*parts[1:]], _INDENT, ";")


def _filled(parts: Sequence[str], start: str, mark: str) -> Iterator[str]:
    """Lines that break between the parts, and within one only if it is too long by itself."""
    lines = [*parts[:1]]
    for part in parts[1:]:
        if len(start + lines[-1] + part) + 3 <= _WIDTH:
            lines[-1] += f"{mark} {part}"
        else:
            lines[-1:] = [lines[-1] + mark, part]
    for number, line in enumerate(lines):
        yield from _paragraph(line, indent=_INDENT, start=None if number else start)


def _paragraph(*sentences: str, indent: str = "", start: str | None = None) -> list[str]:
    return textwrap.wrap(
        " ".join(filter(None, sentences)),
        _WIDTH,
        initial_indent=start or indent,
        subsequent_indent=indent,
        expand_tabs=False,
        replace_whitespace=False,
        break_long_words=False,
        break_on_hyphens=False,
    )
