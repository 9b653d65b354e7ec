"""A plain sample shows what the question needs of it: whole units, a rare class, or a part."""

from dataclasses import replace

import numpy as np
import pandas as pd
from msgspec.structs import replace as changed

from hassescope.base.progress import Progress, silent
from hassescope.model.conditions import Condition
from hassescope.model.sampling import Sampling
from hassescope.model.settings import Settings, asking_parts
from hassescope.model.table import Table
from hassescope.model.target import RARE, choose_target, labelled_rows
from hassescope.questions import Question, ask
from hassescope.questions.change.periods import read_period, rows_of_both_periods
from hassescope.questions.rate import Rate
from hassescope.questions.resampling import Asked
from hassescope.questions.scope import read_scope, settled
from hassescope.questions.units.unit import codes_of, is_named_like_a_unit, joint_codes
from hassescope.reading import RawTable, load_table, read_alike
from hassescope.reading.engines.lots import drawn
from hassescope.reading.engines.places import Place
from hassescope.reading.engines.relation import ROWS, Relation, opened
from hassescope.sharing.in_engine import EngineRules, bit

_FEWEST_UNITS = 500
"""Fewer whole units would tell less than some rows of each."""
_RARE_ROWS = 0.9 * RARE
"""The share of the sample that a rare class is brought up to. To the search it is still rare."""
_MOST_OF_A_CLASS = 0.8
"""The others are held out."""
_WORTHWHILE = 1.5
_MOST_CLASSES = 1_000


def ask_of_sample(
    table: Table, place: Place | None, settings: Settings, progress: Progress = silent
) -> Asked:
    """Without a place, as in a saved analysis, no other rows can be drawn."""
    plain = table.sampling
    assert plain
    if place is None:
        asked = ask(table, settings, progress)
        if _suits(plain, asked[1]):
            return asked
        return ask(_plain_part(table, settings), settings, progress)
    if settings.target:
        table.column(settings.target)
    if settings.period:  # Another sample must not settle on other periods.
        settings = rows_of_both_periods(table, settings)[1]
    with opened(place, settings, progress) as relation:
        ordered, scope = settled(table, settings)
        sql = EngineRules(relation, ordered, settings, table.cells)
        plan, within, rare = _plan(relation, sql, ordered, scope)

        def asked_of(plan: Sampling) -> Asked:
            if plan == plain:
                return ask(table, settings, progress)
            raw = drawn(relation, plan, settings.sample_seed, within, rare)
            return ask(load_table(raw, settings, progress), settings, progress)

        named = [name for name in table.columns if is_named_like_a_unit(name)]
        likely = named if settings.unit is None else settings.unit
        own = (settings.target, *asking_parts(settings).values())
        plan = changed(plan, unit=_whole(table, [(name,) for name in likely if name not in own]))
        asked = asked_of(plan)
        found = [each.columns for each in asked[1].units if not (each.days or each.are_copies)]
        unit = _whole(table, found) or plan.unit
        return asked if unit == plan.unit else asked_of(changed(plan, unit=unit))


def _whole(table: Table, units: list[tuple[str, ...]]) -> tuple[str, ...]:
    """The first of these that repeats, and of which a sample would hold enough."""
    plain = table.sampling
    assert plain
    for names in units:
        if any(table.column(name).kind == "date" for name in names):
            continue
        known = table.frame[[*names]].notna().any(axis="columns").to_numpy()
        sizes = np.bincount(joint_codes([codes_of(table, name) for name in names])[known])
        # Two rows of a plain sample are of one unit as often as two of the whole table are.
        pairs, rows = float(sizes @ (sizes - 1)), float(known.sum())
        if pairs and plain.share * rows**2 / pairs >= min(_FEWEST_UNITS, len(table) / 100):
            return names
    return ()


def _plan(
    relation: Relation, sql: EngineRules, table: Table, settings: Settings
) -> tuple[Sampling, str, str]:
    """With the tests for the rows of `within`, and for those of a rare class."""
    plan = table.sampling
    assert plan
    size, rows, within = plan.share * plan.rows, plan.rows, ""
    if narrowing := _narrowing(settings):
        within = in_scope(sql, table, settings)
        rows = relation.count(within)
        if rows * _WORTHWHILE < plan.rows:
            plan = changed(plan, within=narrowing, within_share=min(size / max(rows, 1), 1.0))
    if not (rare := _rare_class(relation, table, settings, bool(within))):
        return plan, within, ""
    target, positive = rare
    is_sought = sql.test(Condition(target, "=", positive))
    is_rest = f"{sql.is_present(target)} AND {bit(is_sought)} = 0"
    select = (
        f"SELECT SUM({bit(is_sought)}), SUM({bit(is_rest)}) FROM {ROWS} WHERE {within or '1 = 1'}"
    )
    sought, rest = (int(each or 0) for each in relation.figures("Counting the classes", select)[0])
    few, many = sorted((sought, rest))
    share = min(_RARE_ROWS * plan.searched_share * many / max(few, 1), _MOST_OF_A_CLASS)
    if share < _WORTHWHILE * plan.searched_share:
        return plan, within, ""
    plan = changed(plan, rare=rare, rare_share=share, is_rest_rare=rest < sought)
    return plan, within, is_rest if rest < sought else is_sought


def _narrowing(settings: Settings) -> tuple[str, ...]:
    periods = (settings.period, settings.before, settings.after) if settings.period else ()
    return (*settings.within, *map(str, periods))


def in_scope(sql: EngineRules, table: Table, settings: Settings) -> str:
    """The test for the rows of `within`, and of both periods if there are any."""
    test = sql.rule(read_scope(table, settings)[0])
    if not settings.period:
        return test
    both = (read_period(table, settings.period, str(e)) for e in (settings.before, settings.after))
    return f"{test} AND ({' OR '.join(sql.rule(each.conditions) for each in both)})"


def _rare_class(
    relation: Relation, table: Table, settings: Settings, is_narrowed: bool
) -> tuple[str, str] | None:
    """The target and its class, if that may be rare, and the question can allow for more of it."""
    name, is_weighted = settings.target, settings.weight or settings.count
    if not name or asking_parts(settings) or settings.given or is_weighted or settings.quality:
        return None
    is_numeric = table.columns[name].is_quantity and table.frame[name].nunique() > 2
    if is_numeric and settings.positive is None:
        return None
    shares = table.frame[name].value_counts(normalize=True)
    if not is_narrowed and len(shares) > 1 and shares.min() > RARE and settings.positive is None:
        return None
    # The sample may lack the class altogether.
    place = relation.place_of(name)
    select = f"SELECT DISTINCT c{place} FROM {ROWS} LIMIT {_MOST_CLASSES}"
    distinct = relation.cells(relation.fetch("Looking up the classes", select), [place]).iloc[:, 0]
    cells = pd.concat([table.cells[name], distinct], ignore_index=True).to_frame(name)
    classes = labelled_rows(read_alike(RawTable(cells), table, settings, [name]), name)
    positive = choose_target(classes, settings).positive
    return None if positive is None else (name, positive)


def _suits(sampling: Sampling, question: Question) -> bool:
    """Whether the rows that were added to the plain sample leave this question unbiased."""
    target = question.target
    is_for_class = type(question) is Rate and sampling.rare == (target.column, target.positive)
    is_for_part = sampling.within in ((), _narrowing(question.settings))
    return is_for_part and (is_for_class or not sampling.rare)


def _plain_part(table: Table, settings: Settings) -> Table:
    old = table.sampling
    assert old
    plain = changed(old, within=(), within_share=0.0, rare=None, rare_share=0.0)
    raw = replace(RawTable.of(table), frame=table.cells[: old.plain], sampling=plain)
    return load_table(raw, settings)
