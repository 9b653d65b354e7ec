"""The file that a suffix stands for."""

from collections.abc import Callable, Sequence
from typing import Any

import msgspec
import pandas as pd

from hassescope.base.errors import InputError
from hassescope.discovery.each_class import Discoveries
from hassescope.discovery.inspection import Reading, read_rule
from hassescope.discovery.result import Discovery
from hassescope.discovery.trials import Trial, chance
from hassescope.model.change import GroupChange
from hassescope.model.conditions import describe
from hassescope.model.rule_text import Rule
from hassescope.questions.change.question import Change
from hassescope.sharing import analysis
from hassescope.sharing.downloads import csv_bytes, xlsx_bytes
from hassescope.sharing.entries import details, without_each
from hassescope.sharing.report import report

SUFFIXES = (".csv", ".xlsx", ".json", ".html", analysis.SUFFIX)
ONE_CLASS = "A saved analysis holds the search for one class. Save each class by itself."

Columns = dict[str, list[Any]]


def export(
    discovery: Discovery | Discoveries, suffix: str, positions: analysis.Positions | None = None
) -> bytes:
    """The list (.csv, .xlsx, .json), the report (.html) or the whole analysis (.hassescope)."""
    match suffix.lower():
        case ".csv":
            return csv_bytes(list_frame(discovery))
        case ".xlsx":
            return xlsx_bytes(list_frame(discovery))
        case ".json":
            return msgspec.json.format(msgspec.json.encode(discovery.to_json()))
        case ".html":
            return report(discovery, positions).encode()
        case analysis.SUFFIX:
            if isinstance(discovery, Discoveries):
                raise InputError(ONE_CLASS)
            return analysis.pack_analysis(discovery, positions)
    raise InputError(f"A result cannot be written as {suffix!r}, only as {', '.join(SUFFIXES)}.")


def list_frame(discovery: Discovery | Discoveries) -> pd.DataFrame:
    """The list for a spreadsheet, with each rule's figures on other rows if it was tried there.

    The user's own rules follow it, and then those that only the hold-out's half gave.
    """
    if isinstance(discovery, Discoveries):
        lists = {name: list_frame(each) for name, each in discovery.items()}
        return pd.concat(lists, names=["class"]).reset_index("class").reset_index(drop=True)
    origins = {frozenset(each.conditions): "listed" for each in discovery.subgroups}
    rules = [each.conditions for each in discovery.subgroups]
    of_half = [each.conditions for each in discovery.held_out.checks] if discovery.held_out else []
    for origin, others in (("edited", discovery.edited_rules), ("found in half", of_half)):
        for rule in others:
            if frozenset(rule) not in origins:
                origins[frozenset(rule)] = origin
                rules.append(rule)
    figure = discovery.problem.question.figure_label
    own = _in_searched_rows(discovery, rules, figure)
    held_out = _checked("held_out", discovery.held_out, rules, figure)
    columns = {"rule": [*map(describe, rules)]}
    columns |= held_out | own if discovery.is_half else own | held_out
    columns |= _checked("second_file", discovery.second_file, rules, figure)
    if len(rules) > len(discovery.subgroups):
        columns["origin"] = [origins[frozenset(rule)] for rule in rules]
    frame = pd.DataFrame(columns)
    if whole := discovery.change:  # So that the parts add up in the sheet.
        levels = {"before": whole.before, "after": whole.after}
        below = [
            {"rule": "(the remainder)", "part": whole.remainder},
            {"rule": "(the whole change)", "part": whole.after - whole.before, **levels},
        ]
        frame = pd.concat([frame.astype(object), pd.DataFrame(below)], ignore_index=True)
    return frame


def _in_searched_rows(discovery: Discovery, rules: Sequence[Rule], figure: str) -> Columns:
    problem, question = discovery.problem, discovery.problem.question
    unlisted = [read_rule(discovery, rule) for rule in rules[len(discovery.subgroups) :]]

    def column(field: str, of_unlisted: Callable[[Reading], Any] = lambda _: None) -> list[Any]:
        return [
            *(getattr(each, field) for each in discovery.subgroups),
            *map(of_unlisted, unlisted),
        ]

    sizes = column("size", lambda each: each.figures.size)
    levels = column("estimate", lambda each: each.figures.level)
    overall = problem.overall if question.has_lift else None
    validation = discovery.validation
    columns = {
        "size": sizes,
        "coverage": [
            *(each.size / problem.rows for each in discovery.subgroups),
            *(each.figures.coverage for each in unlisted),
        ],
        **_of_change(column("change", lambda each: _change(discovery, each)), discovery),
        figure: levels,
        "rest": column("rest", lambda each: each.figures.rest),
        "lift": [level and level / overall if overall else None for level in levels],
        **_ends("", column("interval", lambda each: each.figures.interval)),
        "quality": column("quality", lambda each: each.quality),
        **{name: column(name) for name in ("delta", "certified", "p_value")},
        "chance": [chance(p_value, validation) for p_value in column("p_value")],
        **{name: column(name) for name in ("earned", "added", "covered")},
        "contributions": ["; ".join(without_each(problem, rule)) for rule in rules],
    }
    others = (each or () for each in column("alternatives"))
    said = {
        "details": ["; ".join(details(problem, rule)) for rule in rules],
        "alternatives": ["; ".join(each.rule for each in some) for some in others],
    }
    return columns | {name: texts for name, texts in said.items() if any(texts)}


def _change(discovery: Discovery, reading: Reading) -> GroupChange | None:
    question = discovery.problem.question
    return question.change_in(reading.mask) if isinstance(question, Change) else None


def _of_change(changes: Sequence[GroupChange | None], discovery: Discovery) -> Columns:
    fields = GroupChange.__struct_fields__ if discovery.change else ()
    return {name: [getattr(each, name) for each in changes] for name in fields}


def _checked(where: str, trial: Trial | None, rules: Sequence[Rule], figure: str) -> Columns:
    """Empty for a rule that was not tried there."""
    if trial is None:
        return {}
    checks = {frozenset(each.conditions): each for each in reversed(trial.checks)}

    def column(field: str) -> list[Any]:
        return [getattr(checks.get(frozenset(rule)), field, None) for rule in rules]

    return {
        f"{where}_size": column("size"),
        f"{where}_{figure}": column("level"),
        **_ends(f"{where}_", column("interval")),
        **{f"{where}_{name}": column(name) for name in ("rest", "p_value", "outcome")},
    }


def _ends(prefix: str, intervals: Sequence[tuple[float, float] | None]) -> Columns:
    return {
        f"{prefix}{name}": [each and each[end] for each in intervals]
        for end, name in enumerate(("low", "high"))
    }
