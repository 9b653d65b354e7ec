"""A seeded sample that is the same from every engine, in whatever order it holds the rows.

No engine's own random numbers or hashes are those of another. So a row's lot is worked out from
its cells, in arithmetic on which all agree. Rows with one lot are drawn together, which must not
happen to many. So the lot takes in as much of a row as it needs to tell the rows apart:

    depth 0: a few of its numbers, which is quick
    depth 1: all its numbers
    depth 2: all its cells
    depth 3: all its cells, and the engine counts its copies
"""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import replace

import msgspec
import numpy as np
import pandas as pd

from hassescope.base import limits
from hassescope.base.bits import Floats
from hassescope.base.errors import InputError, option
from hassescope.model.sampling import Sampling
from hassescope.model.settings import Settings
from hassescope.reading.engines.relation import ROWS, Relation
from hassescope.reading.raw import RawTable

LOTS = 2**31 - 1
"""A prime whose square fits 64 bits."""

_NUMBERS = {"float": 0, "decimal": 0, "integer": 1, "single": 2}
"""In which order they are taken. Fractions have more values, but some engines lack singles."""
_FEW_COLUMNS = 3
_MOST_COLUMNS = 50
"""So many terms below 1e10, each times less than 2²⁴, fit 64 bits too."""
_BUCKETS = 4096
_OF_THE_SAMPLE = "Notes on rows and cells are of the sample."


def sampled(relation: Relation, settings: Settings) -> RawTable:
    """All rows of a table that is small enough, and else a plain sample."""
    whole, size = limits.loaded_rows(len(relation.fields), settings.sample_rows)
    if (rows := relation.count()) <= whole:
        return relation.raw(relation.first_rows(whole))
    depths = (0, 1, 2) if _numbers(relation) else (2,)
    depth = next((each for each in depths if _is_even(relation, each, settings.sample_seed)), 3)
    plan = Sampling(rows=rows, share=size / rows, plain=0, depth=depth)
    return drawn(relation, plan, settings.sample_seed)


def drawn(
    relation: Relation, plan: Sampling, seed: int, within: str = "", rare: str = ""
) -> RawTable:
    """In the order of their lots. `within` and `rare` are the tests for those parts of the plan."""
    shares = {f"{rare} AND {within or '1 = 1'}": plan.rare_share} if plan.rare else {}
    shares |= {within: plan.within_share} if plan.within else {}
    cells, lots = rows_below(relation, plan, seed, shares, plan.share)
    raw, plain = relation.raw(cells), int(np.searchsorted(lots, plan.share))
    plan = msgspec.structs.replace(plan, plain=plain)
    return replace(raw, notices=(*raw.notices, _OF_THE_SAMPLE), sampling=plan)


def rows_below(
    relation: Relation, plan: Sampling, seed: int, shares: Mapping[str, float], otherwise: float
) -> tuple[pd.DataFrame, Floats]:
    """The rows whose lots lie below the share of the first test that they pass, and those lots.

    The n copies of a row with the lot u have the lots u/n, (u + 1)/n, and so on.
    """
    columns, is_grouped = ", ".join(relation.columns), plan.depth == 3 and not plan.unit
    groups = f"(SELECT {columns}, COUNT(*) AS n FROM {ROWS} GROUP BY {columns}) copies"
    rows, copies = (groups, "n") if is_grouped else (ROWS, "1")
    lots = _with_lots(
        relation, plan.depth, seed, plan.unit, f"{columns}, " + "n, " * is_grouped, rows
    )
    cases = " ".join(f"WHEN {test} THEN {round(share * LOTS)}" for test, share in shares.items())
    bound = f"CASE {cases} ELSE {round(otherwise * LOTS)} END" if cases else round(otherwise * LOTS)
    select = f"SELECT {columns}, lot, {copies} AS n, {bound} AS bound FROM {lots}"
    found = relation.fetch("Drawing a sample", f"{select} WHERE lot < {copies} * {bound}")
    if found is None:
        raise InputError(f"The sample has no row. Raise {option('sample_rows')}.")
    lot, n, bounds = (each.to_numpy().astype(np.int64) for each in found.columns[-3:])
    counts = (bounds * n - lot + LOTS - 1) // LOTS
    places = np.repeat(np.arange(len(lot)), counts)
    numbers = np.arange(len(places)) - (counts.cumsum() - counts)[places]
    own, cells = (lot[places] / LOTS + numbers) / n[places], relation.cells(found).iloc[places]
    are_tied, ties = pd.Series(own).duplicated(keep=False).to_numpy(), np.zeros(len(own), np.uint64)
    tied = cells[are_tied].iloc[:, np.argsort(cells.columns, kind="stable")]
    ties[are_tied] = pd.util.hash_pandas_object(tied, index=False)
    order = np.lexsort((ties, own))
    return cells.iloc[order].reset_index(drop=True), own[order]


def _is_even(relation: Relation, depth: int, seed: int) -> bool:
    """Whether the lots are spread as if each row had drawn its own."""
    lots = _with_lots(relation, depth, seed)
    select = f"SELECT COUNT(*) FROM {lots} GROUP BY lot % {_BUCKETS}"
    counts = np.zeros(_BUCKETS)
    found = relation.figures("Looking the table over", select)
    counts[: len(found)] = [count for (count,) in found]
    mean = counts.mean()
    return bool(counts.var() < 1.25 * mean and counts.max() < mean + 6 * np.sqrt(mean) + 6)


def _with_lots(
    relation: Relation,
    depth: int,
    seed: int,
    unit: Sequence[str] = (),
    columns: str = "",
    rows: str = ROWS,
) -> str:
    """A subquery of `columns` and the `lot`. A row without its unit has a lot of its own."""
    places = [_numbers(relation)[:_FEW_COLUMNS], _numbers(relation), range(len(relation.fields))]
    key = _key(relation, places[min(depth, 2)], seed, is_quick=not depth)
    if of_unit := [*map(relation.place_of, unit)]:
        is_blank = " AND ".join(f"c{place} IS NULL" for place in of_unit)
        key = f"CASE WHEN {is_blank} THEN {key} ELSE {_key(relation, of_unit, seed)} END"
    # The square scatters keys that lie in even steps.
    lot = f"(k + {_factor(seed, 'first') * 29}) * (k + {_factor(seed, 'second') * 31}) % {LOTS}"
    keys = f"SELECT {columns}({key}) % {LOTS} AS k FROM {rows}"
    return f"(SELECT {columns}{lot} AS lot FROM ({keys}) with_keys) with_lots"


def _numbers(relation: Relation) -> list[int]:
    named = zip(relation.meant_types, (each.name for each in relation.fields), strict=True)
    ranked = (
        (_NUMBERS[kind], name, at) for at, (kind, name) in enumerate(named) if kind in _NUMBERS
    )
    return [place for *_, place in sorted(ranked)]


def _key(relation: Relation, places: Sequence[int], seed: int, is_quick: bool = False) -> str:
    """A whole number, from a sum of the cells in the order of their names."""
    named = sorted((relation.fields[place].name, place) for place in places)
    terms = [f"{_factor(seed, name)} * {_term(relation, place, is_quick)}" for name, place in named]
    sums = (terms[at : at + _MOST_COLUMNS] for at in range(0, len(terms) or 1, _MOST_COLUMNS))
    # The fraction keeps a sum of decimals from lying just where rounding could tip it.
    sizes = [f"ABS({' + '.join([*each, '0.3183e0'])})" for each in sums]
    keys = [
        relation.engine.whole.format(relation.engine.least.format(each, "9e18")) for each in sizes
    ]
    return " + ".join(f"{each} % {LOTS}" for each in keys) if keys[1:] else keys[0]


def _term(relation: Relation, place: int, is_quick: bool) -> str:
    """A double. Unless `is_quick` it is below 1e10, so that one large cell drowns no other."""
    engine, kind, cell = relation.engine, relation.meant_types[place], f"c{place}"
    if kind in ("text", "list"):
        cell = engine.digest.format(cell)
    elif kind in ("date", "moment", "zoned"):
        cell = engine.whole.format(f"ABS({engine.double.format(engine.seconds.format(cell))})")
    elif engine.is_all_text:
        cell = f"TRY_CAST({cell} AS {'BIGINT' if kind == 'integer' else 'DOUBLE'})"
    number = engine.double.format(
        f"{cell} % 9999999967" if kind == "integer" and not is_quick else cell
    )
    if kind in ("float", "single", "decimal") and not is_quick:
        return f"CASE WHEN ABS({number}) < 1e10 THEN {number} ELSE -1 END"
    return f"COALESCE({number}, -1)"


def _factor(seed: int, name: str) -> int:
    digest = hashlib.sha256(f"{seed} {name}".encode(errors="replace")).digest()
    return 2**23 + int.from_bytes(digest[:4]) % 2**23
