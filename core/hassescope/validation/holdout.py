"""Rules tried on rows that had no part in finding them: held-out ones, or another table's."""

import math
from collections.abc import Sequence
from dataclasses import replace

import msgspec
import numpy as np

from hassescope.base.bits import Bools
from hassescope.base.errors import InputError
from hassescope.base.progress import Progress, silent
from hassescope.discovery.evidence import Check, Trial
from hassescope.discovery.figures import measure
from hassescope.discovery.problem import cut_and_scale
from hassescope.discovery.result import Discovery, solve
from hassescope.model.conditions import select
from hassescope.model.questions import Question
from hassescope.model.settings import Kind, Settings
from hassescope.model.table import Table
from hassescope.model.target import Target, labelled_rows, read_target
from hassescope.reading import Source, read_raw, type_table
from hassescope.reading.categories import respelled
from hassescope.search import Subgroup, quality


def hold_out(discovery: Discovery, seed: int, progress: Progress) -> tuple[Discovery, Trial]:
    """Cuts and search on one half of the rows, and the trial of their rules on the other."""
    table, target, settings = discovery.problem.table, discovery.problem.target, discovery.settings
    held = _half(target, seed)
    if any(np.ptp(target.values[rows].astype(float)) == 0 for rows in (held, ~held)):
        raise InputError(f"Too few rows differ in {target.column!r} to hold out half of them.")
    notice = (
        f"Hold-out test: sizes and qualities are those of the {(~held).sum():,} rows that were "
        f"searched; the rules of list and front are tested on the other {held.sum():,}."
    )
    searched = replace(table.take(~held), notices=(*table.notices, notice))
    problem = cut_and_scale(searched, discovery.problem.question.take(~held), settings, progress)
    half = replace(solve(problem, _halved(settings), progress), settings=settings)
    rules = list({each.rule: each for each in (*half.subgroups, *half.front)}.values())
    testable = [not rests_on_own_cut(half, each) for each in rules]
    trial = _trial(
        rules, testable, table.take(held), discovery.problem.question.take(held), settings
    )
    return half, msgspec.structs.replace(trial, seed=seed)


def apply_rules(discovery: Discovery, source: Source, progress: Progress = silent) -> Trial:
    """The listed rules on another table. If it lacks the target, only their rows are counted."""
    target, rules = discovery.problem.target, discovery.subgroups
    table = _read_alike(discovery, source, progress)
    if target.column not in table.frame or table.frame[target.column].isna().all():
        sizes = [int(select(table, each.conditions).sum()) for each in rules]
        checks = [Check(rule=each.rule, size=size) for each, size in zip(rules, sizes, strict=True)]
        return Trial(rows=len(table), checks=tuple(checks), notices=table.notices)
    table = labelled_rows(table, target.column)
    target = read_target(table, target.column, target.positive)
    trial = _trial(
        rules,
        [True] * len(rules),
        table,
        replace(discovery.problem.question, target=target),
        discovery.settings,
    )
    return msgspec.structs.replace(trial, notices=table.notices)


def rests_on_own_cut(discovery: Discovery, subgroup: Subgroup) -> bool:
    """A cut set by hand may have been chosen with the labels in view. No test can repeat that."""
    table = discovery.problem.table
    return any(
        table.to_number(each.column, each.value) == table.to_number(each.column, cut)
        for each in subgroup.conditions
        if isinstance(each.value, float | str)
        and table.columns[each.column].kind in ("number", "date")
        for cut in discovery.settings.own_cuts.get(each.column, ())
    )


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's step-down correction, which holds however the tests depend on one another."""
    order = np.argsort(p_values, kind="stable")
    scaled = np.asarray(p_values)[order] * np.arange(len(order), 0, -1)
    corrected = np.empty(len(order))
    corrected[order] = np.maximum.accumulate(scaled).clip(max=1)
    return list(corrected.tolist())


def _half(target: Target, seed: int) -> Bools:
    """One row, by lot, of each two that are neighbours in the target, so both halves are alike."""
    random = np.random.default_rng(seed)
    order = np.lexsort((random.random(len(target.values)), target.values))
    pairs = np.arange(len(order) // 2)
    held = np.zeros(len(order), np.bool_)
    held[order[2 * pairs + random.integers(2, size=len(pairs))]] = True
    return held


def _halved(settings: Settings) -> Settings:
    """A minimum size that is a count is meant for the whole table."""
    count = settings.min_size or 0
    return settings.replace(min_size=math.ceil(count / 2)) if count >= 1 else settings


def _trial(
    rules: Sequence[Subgroup],
    testable: Sequence[bool],
    table: Table,
    question: Question,
    settings: Settings,
) -> Trial:
    target = question.target
    masks = [select(table, each.conditions) for each in rules]
    p_values = holm([_p_value(target, mask, settings) for mask in masks])
    checks = []
    for each, mask, p_value, counts in zip(rules, masks, p_values, testable, strict=True):
        figures = measure(question, mask)
        check = Check(
            rule=each.rule,
            size=figures.size,
            level=figures.level,
            rest=figures.rest,
            quality=quality(settings, target.values, mask),
            p_value=p_value if counts else None,
        )
        checks.append(check)
    return Trial(rows=len(table), checks=tuple(checks))


def _p_value(target: Target, mask: Bools, settings: Settings) -> float:
    """Fisher's exact test; for a number Mann and Whitney's, which a long tail cannot mislead."""
    from scipy.stats import hypergeom, mannwhitneyu

    if mask.all() or not mask.any() or (target.values == target.values[0]).all():
        return 1.0
    high = settings.direction == "high"
    if target.is_numeric:
        inside, outside = target.values[mask], target.values[~mask]
        return float(mannwhitneyu(inside, outside, alternative="greater" if high else "less")[1])
    sought = target.values == high
    return float(hypergeom.sf(sought[mask].sum() - 1, len(mask), sought.sum(), mask.sum()))


def _read_alike(discovery: Discovery, source: Source, progress: Progress) -> Table:
    """The columns that the rules need, typed and spelled as they were in the searched table."""
    known, settings = discovery.problem.table, discovery.settings
    names = dict.fromkeys(each.column for rule in discovery.subgroups for each in rule.conditions)
    wanted = [*names, discovery.problem.target.column]
    raw = read_raw(source, Settings(), progress).spelled_as(wanted)
    if absent := [name for name in names if name not in raw.frame]:
        raise InputError(f"The rules need the column {absent[0]!r}, which {raw.name} lacks.")
    needed = [name for name in wanted if name in raw.frame]
    alike = Settings(
        decimal=settings.decimal,
        day_first=settings.day_first,
        kinds={name: kind for name in needed if (kind := _kind_to_read(known, name))},
        missing={name: marks for name, marks in settings.missing.items() if name in needed},
    )
    table = type_table(raw, alike, progress)
    frame = table.frame[needed]
    for name in needed:
        if (kind := known.columns[name].kind) not in ("number", "date"):
            labels = known.frame[name].cat.categories.tolist()
            cells = respelled(frame[name], labels).astype("category")
            # A new category stays as it is, unless it has no place in an order.
            frame[name] = cells.cat.set_categories(labels) if kind == "ordered" else cells
    changes = (f"In {name!r}: {each}" for name in needed for each in table.columns[name].changes)
    columns = {name: known.columns[name] for name in needed}
    return replace(table, frame=frame, columns=columns, notices=(*raw.notices, *changes))


def _kind_to_read(known: Table, name: str) -> Kind | None:
    """True and false are left to be found, since they may be written as crosses and blanks."""
    kind = known.columns[name].kind
    if kind == "category" and set(known.frame[name].cat.categories) <= {"true", "false"}:
        return None
    return "category" if kind == "ordered" else kind
