"""Which units a table has: those that the user names, or else those that its rows show."""

import re
from collections.abc import Iterator, Mapping

import numpy as np

from hassescope.base.bits import Floats, Ints
from hassescope.base.errors import InputError, option
from hassescope.model.parts import kind_of_parts
from hassescope.model.settings import Settings, asking_parts
from hassescope.model.table import Table
from hassescope.model.target import Target
from hassescope.questions.units.calendar import calendars
from hassescope.questions.units.keys import (
    FEWEST,
    MANY,
    NEARLY_CONSTANT,
    VERY_MANY,
    Sample,
    find_few,
    find_keys,
    find_runs,
    has_copies,
)
from hassescope.questions.units.likeness import (
    CLEAR_Z,
    SURE_Z,
    is_smooth,
    jumps,
    likeness,
    standardised,
)
from hassescope.questions.units.spells import units_in_time
from hassescope.questions.units.unit import (
    Unit,
    effective_units,
    is_named_like_a_unit,
    joint_codes,
    says_id,
)

NAMES_UNITS = "its values name the units that the rows repeat for"

_A_TIME = re.compile("year|quarter|month|week|day|date|hour|minute|time|period|wave|^age$", re.I)
_STRATUM, _CLUSTER = re.compile("strat(um|a)|stra?t?$", re.I), re.compile("psu$|^cluster$", re.I)
_FEWEST_ROWS = 30
_FEWEST_UNITS = 5
_MOST_LISTED = 30
"""Of more units than this, a rule may name one but no set. Of IDs, fewer are enough."""
_MOST_WAYS = 3
_LIKELY_Z = 1.0
"""Enough for a column whose name says that it is a unit. A needless one costs little."""


def find_units(
    table: Table, outcomes: Mapping[str, Target], settings: Settings
) -> tuple[Table, tuple[Unit, ...]]:
    """The first is the one by which rows are dealt out. An ID is left out of ordinary rules."""
    if settings.unit == () or (settings.unit is None and len(table) < _FEWEST_ROWS):
        return table, ()
    values = standardised(outcomes.values())
    if settings.unit:
        units, keys = _named(table, settings, values), list[Unit]()
    else:
        has_counts = any(each.counts is not None for each in outcomes.values())
        units, keys = _found(table, settings, values, has_counts)
    ids = [
        name
        for name, *others in (unit.columns for unit in units if not (unit.days or unit in keys))
        if not others
        and name in table.features(settings.target)
        and (
            table.columns[name].is_quantity
            or table.frame[name].nunique() > (MANY if says_id(name) else _MOST_LISTED)
        )
    ]
    return table.leaving_out(ids, NAMES_UNITS), tuple(sorted(units, key=lambda each: each.is_trend))


def _named(table: Table, settings: Settings, outcomes: list[Floats]) -> list[Unit]:
    """A column of too few values divides the first, as a survey's clusters do its strata."""
    names = [table.column(name).name for name in dict.fromkeys(settings.unit or ())]
    if settings.target in names:
        raise InputError(f"The target {settings.target!r} cannot be the {option('unit')} too.")
    dated = [(name,) for name in names if table.columns[name].kind == "date"]
    dates = dict.fromkeys([*dated, *calendars(table, names)])
    others = [name for name in names if not any(name in each for each in dates)]
    parts = [name for name in others if table.frame[name].nunique() < _FEWEST_UNITS]
    units = [Unit((name,)) for name in others if name not in parts]
    if parts:
        units[:1] = [Unit((*(units[0].columns if units else ()), *parts))]
    for each in dates:
        spells, days = units_in_time(table, each, outcomes), Unit(each, 1.0)
        units += spells + [days] * (days not in spells)
    return units


def _found(
    table: Table, settings: Settings, outcomes: list[Floats], has_counts: bool
) -> tuple[list[Unit], list[Unit]]:
    """All of them, and those whose columns are no IDs."""
    taken = {settings.target, settings.count, settings.weight, *asking_parts(settings).values()}
    names = [name for name in table.columns if name not in taken]
    sample = Sample(table, table.features(settings.target))
    times = calendars(table, [*names, *filter(None, [settings.slope_on])])
    candidates = [*_clusters(table, names, outcomes)]
    candidates += _columns(table, [n for n in names if (n,) not in times], sample, outcomes)
    spells = next(filter(None, (units_in_time(table, each, outcomes) for each in times)), [])
    unnamed: list[Unit] = []
    if sample.names and not has_counts:
        copies = Unit((*sample.names, str(settings.target)), are_copies=True)
        keys = [(copies, True)] if has_copies(sample, outcomes) else [*find_keys(sample, outcomes)]
        unnamed = find_few(sample, outcomes) + [unit for unit, is_sure in keys if is_sure]
        if not (candidates or unnamed or spells):
            unnamed = [unit for unit, _ in keys[:1]] or find_runs(sample, outcomes)
        candidates += [(each, each.numbers(table)) for each in unnamed]
    kept = [(each, each.numbers(table)) for each in (*(Unit(time, 1.0) for time in times), *spells)]
    dated = len(kept)
    for unit, numbers in candidates:
        if not any(_is_covered(unit, numbers, known) for _, known in kept):
            kept.append((unit, numbers))
    kept = sorted(kept[dated:], key=lambda each: _dealing_order(each[1]))
    return [*(unit for unit, _ in kept[:_MOST_WAYS]), *spells], unnamed


def _clusters(
    table: Table, names: list[str], outcomes: list[Floats]
) -> Iterator[tuple[Unit, Ints]]:
    """A survey numbers its clusters afresh in each stratum."""
    strata, clusters = ([*filter(each.search, names)] for each in (_STRATUM, _CLUSTER))
    if strata and clusters:
        unit = Unit((strata[0], clusters[0]))
        numbers = unit.numbers(table)
        is_afresh = numbers.max() > 2 * table.frame[clusters[0]].nunique()
        if is_afresh and likeness(numbers, outcomes) > _LIKELY_Z:
            yield unit, numbers


def _columns(
    table: Table, names: list[str], sample: Sample, outcomes: list[Floats]
) -> Iterator[tuple[Unit, Ints]]:
    """Those that are units by themselves, the ones with a telling name first."""
    for name in sorted(names, key=lambda each: not is_named_like_a_unit(each)):
        if _may_be_a_unit(table, name, sample, outcomes):
            unit = Unit((name,))
            numbers, least = (
                unit.numbers(table),
                _LIKELY_Z if is_named_like_a_unit(name) else CLEAR_Z,
            )
            if (
                likeness(numbers, outcomes) > least
                or likeness(numbers, sample.beyond_growth(numbers, outcomes)) > CLEAR_Z
            ):
                yield unit, numbers


def _may_be_a_unit(table: Table, name: str, sample: Sample, outcomes: list[Floats]) -> bool:
    """By its name and by the other columns. Only the sample is read."""
    column, cells, is_named = table.columns[name], table.frame[name], is_named_like_a_unit(name)
    if column.kind == "date" or (column.is_quantity and (cells.iloc[:100].dropna() % 1).any()):
        return False
    if not is_named and (column.kind == "ordered" or _A_TIME.search(name)):
        return False
    codes, values = sample.codes_of(name), [each[sample.rows] for each in outcomes]
    count = effective_units(codes)
    if count < (FEWEST if is_named else MANY) or codes.max() > 0.99 * len(codes):
        return False
    if not column.is_quantity and kind_of_parts(cells.cat.categories) == "tag":
        return False
    if not says_id(name) and is_smooth(codes, values):
        # The firms of a panel may be numbered by their size or their kind.
        return (is_named or _comes_in_one_run(codes, sample)) and bool(sample.crossing(codes))
    if is_named:
        return bool(count >= MANY or sample.describing(codes).any() or sample.crossing(codes))
    if sample.crossing(codes):
        return True
    if column.is_quantity:
        # Numbers that were counted off, and that do not merely come with a customer as an age does.
        if not (
            jumps(codes, values) > SURE_Z and np.ptp(cells.dropna()) < 2 * codes.max() < 4 * count
        ):
            return False
        traits = sample.describing(codes) & ~sample.derived(codes)
        is_even = count >= max(2 * VERY_MANY, 0.8 * codes.max())
        is_plain = is_even or _comes_in_one_run(codes, sample)
        return is_plain or bool((traits & (sample.chance < NEARLY_CONSTANT)).any())
    some = cells.cat.categories[:100].str
    are_codes = count >= VERY_MANY and some.contains(r"\d").all()
    are_names = count >= 2 * VERY_MANY and not some.contains(" ").any()
    return bool(are_codes or are_names or sample.describing(codes).any())


def _comes_in_one_run(codes: Ints, sample: Sample) -> bool:
    return bool(np.count_nonzero(np.diff(codes[np.argsort(sample.rows)])) < codes.max())


def _is_covered(unit: Unit, numbers: Ints, known: Ints) -> bool:
    """Much the same as known units; or a mere guess at parts of them, if they are many."""
    pairs = joint_codes([numbers, known]).max()
    is_part = pairs < 1.2 * numbers.max() and effective_units(known) >= MANY
    return bool(pairs < 1.5 * min(numbers.max(), known.max()) or (unit.columns[1:] and is_part))


def _dealing_order(numbers: Ints) -> tuple[bool, float]:
    """The coarsest first, if it has enough units to be halved."""
    count = effective_units(numbers)
    return count < MANY, count
