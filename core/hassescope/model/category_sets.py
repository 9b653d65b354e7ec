"""Conditions on sets of categories, such as `region in {north, east}`.

A column's categories are ordered by their mean score. Each start of that order is one attribute,
so the sets nest like the ranges of a numeric column.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from hassescope.base.bits import Bits, Floats, Ints, pack, sizes
from hassescope.base.threads import map_columns
from hassescope.model.conditions import Attribute, Condition
from hassescope.model.context import Context, check_size
from hassescope.model.settings import Direction
from hassescope.model.table import Table
from hassescope.model.target import Target

MOST_NAMED = 8
"""A longer list of categories cannot be said aloud."""

_PRIOR_ROWS = 10
"""A category's mean is shrunk towards the overall mean, as if it had so many average rows more."""
_CLEAR_Z, _SURE_Z = 2.0, 3.5

_PART_OF_THE_WAY = 1 / 3


class _Column(NamedTuple):
    name: str
    values: tuple[str, ...]
    """The categories that are attributes of their own."""
    rows: Bits
    """Those of each such category."""
    codes: Ints
    masses: Any

    def sets(self, order: Ints, sums: Floats, z: Floats) -> Iterator[tuple[Condition, Bits]]:
        """The starts of the order, each said the shorter way."""
        count, highest = len(self.values), np.bitwise_or.accumulate(self.rows[order])
        is_padded = False
        for size in range(2, min(len(order), count - 1) + 1):
            chosen, is_short = order[:size], size <= min(count / 2, MOST_NAMED)
            if not (is_short or count - size <= MOST_NAMED):
                continue
            is_needed = self._needs_last(chosen, sums)
            # After one that chance put there, the bar would sink for those that follow.
            is_padded |= not is_needed and z[chosen[-1]] < _SURE_Z
            if not is_needed or (is_short and is_padded):
                continue
            named = np.sort(chosen) if is_short else np.setdiff1d(range(count), chosen)
            values = tuple(self.values[each] for each in named)
            if is_short:
                yield Condition(self.name, "in", values), highest[size - 1]
            else:  # It also takes the categories that are too rare to be attributes.
                op, value = ("not in", values) if values[1:] else ("!=", values[0])
                rows = highest[size - 1] | pack(self.codes == count)
                yield Condition(self.name, op, value), rows  # type: ignore[arg-type]

    def _needs_last(self, chosen: Ints, sums: Floats) -> bool:
        """A measure takes in any category that reaches the overall mean, as one often does by
        chance. So it must lie a good part of the way from the removed rows to the other ones."""
        masses, others = self.masses, chosen[:-1]
        low = (sums.sum() - sums[chosen].sum()) / (masses.sum() - masses[chosen].sum())
        high = sums[others].sum() / masses[others].sum()
        last = sums[chosen[-1]] / masses[chosen[-1]]
        return bool(last >= low + _PART_OF_THE_WAY * (high - low))


class CategorySets:
    """Makes sets of the categories that are attributes of a context."""

    def __init__(
        self, table: Table, context: Context, target: Target, direction: Direction
    ) -> None:
        by_column: dict[str, dict[str, int]] = defaultdict(dict)
        for place, (first, *_) in enumerate(each.conditions for each in context.attributes):
            if first.op == "=" and table.columns[first.column].kind in ("category", "text"):
                by_column[first.column][str(first.value)] = place
        self._table, self._masses = table, target.masses

        def column(name: str) -> _Column:
            places = by_column[name]
            codes, rows = _codes(table, name, list(places)), context.columns[[*places.values()]]
            masses = np.bincount(codes, self._masses, len(places) + 2)
            return _Column(name, tuple(places), rows, codes, masses)

        names = [name for name, places in by_column.items() if len(places) > 2]
        self._columns = map_columns(column, names, rows=len(table))
        self._by_target = self._ranked(target.deviations[0] * (1 if direction == "high" else -1))

    def for_target(self, context: Context) -> Context:
        return self._with_sets(context, self._by_target)

    def for_residuals(self, context: Context, residuals: Floats) -> Context:
        """With sets of the categories that are each clearly high in what is left.

        The others' order is mere chance, and would make sets that no one could explain. So would
        adding categories that are low in the target to one that is not.
        """
        orders = []
        for (order, sums, z), by_target in zip(
            self._ranked(residuals), self._by_target, strict=True
        ):
            is_low = by_target[2] < -_CLEAR_Z
            is_taken = (z > _CLEAR_Z) & (is_low[order[0]] | ~is_low)
            orders.append((order[is_taken[order]][: len(order) // 2], sums, z))
        return self._with_sets(context, orders)

    def _ranked(self, deviations: Floats) -> list[tuple[Ints, Floats, Floats]]:
        """For each column its categories from the highest down, their sums, and their z."""
        if not self._columns:
            return []
        weighted = deviations if self._masses is None else deviations * self._masses
        spread = np.sqrt(np.average(deviations**2, weights=self._masses))

        def rank(column: _Column) -> tuple[Ints, Floats, Floats]:
            count = len(column.values)
            sums, masses = np.bincount(column.codes, weighted, count + 2), column.masses[:count]
            order = np.argsort(-(sums[:count] / (masses + _PRIOR_ROWS)).round(12), kind="stable")
            errors = np.maximum(spread * np.sqrt(masses), np.finfo(float).tiny)
            return order, sums.astype(float), sums[:count] / errors

        return map_columns(rank, self._columns, rows=len(deviations))

    def _with_sets(self, context: Context, orders: list[tuple[Ints, Floats, Floats]]) -> Context:
        columns, attributes = [context.columns], []
        for column, ranked in zip(self._columns, orders, strict=True):
            for condition, rows in column.sets(*ranked):
                # Another column may say the same more briefly, as a number of years does.
                if not (context.columns[context.supports == sizes(rows)] == rows).all(axis=1).any():
                    columns.append(rows[None])
                    attributes.append(Attribute.of(condition.worded_for(self._table)))
        if not attributes:
            return context
        check_size(context.n_objects, context.n_attributes + len(attributes))
        return Context(np.concatenate(columns), context.objects, [*context.attributes, *attributes])


def _codes(table: Table, name: str, values: list[str]) -> Ints:
    """Each row's place among the values; one more for a rarer category, two if it is missing."""
    cells = pd.Categorical(table.frame[name].array)
    places = {value: place for place, value in enumerate(values)}
    of_category = [places.get(each, len(values)) for each in cells.categories.tolist()]
    return np.asarray(np.array([*of_category, len(values) + 1], np.uint8).take(cells.codes))
