"""Which units a table has: those that the user names, or else those that its rows show."""

from collections.abc import Iterator, Mapping

from hassescope.base.bits import Floats, Ints
from hassescope.base.errors import InputError, option
from hassescope.model.settings import Settings, asking_parts
from hassescope.model.table import Table
from hassescope.model.target import Target
from hassescope.questions.units.keys import MANY, Sample, find_key, has_copies
from hassescope.questions.units.likeness import CLEAR_Z, likeness, standardised
from hassescope.questions.units.spells import is_time, units_in_time
from hassescope.questions.units.unit import (
    Unit,
    codes_of,
    effective_units,
    is_named_like_a_unit,
    joint_codes,
)

NAMES_UNITS = "its values name the units that the rows repeat for"

_FEWEST_ROWS = 30
_FEWEST_UNITS = 5
_MOST_LISTED = 30
"""Of more units than this, a rule may name one but no set."""
_MOST_WAYS = 3
_VERY_MANY = 50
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
        units = _named(table, settings, values)
    else:
        has_counts = any(each.counts is not None for each in outcomes.values())
        units = _found(table, settings, values, has_counts)
    ids = [
        name
        for name in (unit.columns[0] for unit in units if not (unit.days or unit.columns[1:]))
        if name in table.features(settings.target)
        and (table.columns[name].is_quantity or table.frame[name].nunique() > _MOST_LISTED)
    ]
    return table.leaving_out(ids, NAMES_UNITS), tuple(sorted(units, key=lambda each: each.is_trend))


def _named(table: Table, settings: Settings, outcomes: list[Floats]) -> list[Unit]:
    """A column of too few values divides the first, as a survey's clusters do its strata."""
    names = [table.column(name).name for name in dict.fromkeys(settings.unit or ())]
    if settings.target in names:
        raise InputError(f"The target {settings.target!r} cannot be the {option('unit')} too.")
    dates = [name for name in names if table.columns[name].kind == "date" or is_time(table, name)]
    others = [name for name in names if name not in dates]
    parts = [name for name in others if table.frame[name].nunique() < _FEWEST_UNITS]
    units = [Unit((name,)) for name in others if name not in parts]
    if parts:
        units[:1] = [Unit((*(units[0].columns if units else ()), *parts))]
    for name in dates:
        spells, days = units_in_time(table, name, outcomes), Unit((name,), 1.0)
        units += spells + [days] * (days not in spells)
    return units


def _found(
    table: Table, settings: Settings, outcomes: list[Floats], has_counts: bool
) -> list[Unit]:
    taken = {settings.target, settings.count, settings.weight, *asking_parts(settings).values()}
    names = [name for name in table.columns if name not in taken]
    sample = Sample(table, table.features(settings.target))
    times = [name for name in (*names, *filter(None, [settings.slope_on])) if is_time(table, name)]
    candidates = [*_columns(table, [n for n in names if n not in times], sample, outcomes)]
    spells = next(filter(None, (units_in_time(table, name, outcomes) for name in times)), [])
    if sample.names and not has_counts:
        copies = Unit((*sample.names, str(settings.target)), are_copies=True)
        if unnamed := copies if has_copies(sample, outcomes) else find_key(sample, outcomes):
            candidates.append((unnamed, unnamed.numbers(table)))
    kept = [(each, each.numbers(table)) for each in (Unit((name,), 1.0) for name in times)]
    for unit, numbers in candidates:
        if not any(_is_covered(unit, numbers, known) for _, known in kept):
            kept.append((unit, numbers))
    kept = sorted(kept[len(times) :], key=lambda each: _dealing_order(each[1]))
    return [*(unit for unit, _ in kept[:_MOST_WAYS]), *spells]


def _columns(
    table: Table, names: list[str], sample: Sample, outcomes: list[Floats]
) -> Iterator[tuple[Unit, Ints]]:
    """Those that are units by themselves, the ones with a telling name first."""
    for name in sorted(names, key=lambda each: not is_named_like_a_unit(each)):
        is_named, cells = is_named_like_a_unit(name), table.frame[name]
        if table.columns[name].is_quantity:
            if not is_named or table.columns[name].kind == "date" or (cells.dropna() % 1).any():
                continue
        elif len(cells.cat.categories) < (_FEWEST_UNITS if is_named else MANY):
            continue
        unit = Unit((name,))
        numbers = unit.numbers(table)
        count = effective_units(numbers)
        if count < (_FEWEST_UNITS - 1 if is_named else MANY) or count > 0.95 * len(table):
            continue
        is_described = bool(sample.names) and sample.describes(codes_of(table, name)[sample.rows])
        if is_named:
            is_likely = is_described or count >= MANY
        else:
            are_codes = count >= _VERY_MANY and cells.cat.categories[:100].str.contains(r"\d").all()
            is_likely = table.columns[name].kind != "ordered" and (is_described or bool(are_codes))
        if is_likely and likeness(numbers, outcomes) > (_LIKELY_Z if is_named else CLEAR_Z):
            yield unit, numbers


def _is_covered(unit: Unit, numbers: Ints, known: Ints) -> bool:
    """Much the same as known units; or a mere guess at parts of them, if they are many."""
    pairs = joint_codes([numbers, known]).max()
    is_part = pairs < 1.2 * numbers.max() and effective_units(known) >= MANY
    return bool(pairs < 1.5 * min(numbers.max(), known.max()) or (unit.columns[1:] and is_part))


def _dealing_order(numbers: Ints) -> tuple[bool, float]:
    """The coarsest first, if it has enough units to be halved."""
    count = effective_units(numbers)
    return count < MANY, count
