"""Conditions on sets of categories, such as `region in {north, east}`.

A column's categories are ordered by their mean score. Each start of that order is one attribute,
so the sets nest like the ranges of a numeric column.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from hassescope.base.bits import Floats, Ints, sizes
from hassescope.model.conditions import Attribute, Condition
from hassescope.model.context import Context, check_size
from hassescope.model.settings import Settings
from hassescope.model.table import Table
from hassescope.model.target import Target

_PRIOR_ROWS = 10
"""A category's mean is shrunk towards the overall mean, as if it had so many average rows more."""
_CLEAR_Z = 2.0


class _Column(NamedTuple):
    name: str
    values: tuple[str, ...]
    """The categories that are attributes of their own."""
    places: Ints
    """The numbers of those attributes."""
    codes: Ints
    masses: Any

    def condition(self, chosen: list[int]) -> Condition:
        """The shorter way to say it; but `not in` would take in any rarer categories too."""
        if 2 * len(chosen) <= len(self.values) or self.masses[len(self.values)]:
            return Condition(self.name, "in", tuple(self.values[each] for each in sorted(chosen)))
        rest = tuple(self.values[each] for each in sorted({*range(len(self.values))} - {*chosen}))
        return (
            Condition(self.name, "not in", rest)
            if rest[1:]
            else Condition(self.name, "!=", rest[0])
        )


class CategorySets:
    """Gives a context its sets, in place of any that it has."""

    def __init__(self, table: Table, context: Context, target: Target, settings: Settings) -> None:
        made_here = ("in", "not in") if settings.negations else ("in", "not in", "!=")
        firsts = [attribute.conditions[0] for attribute in context.attributes]
        kept = [number for number, each in enumerate(firsts) if each.op not in made_here]
        plain = Context(
            context.columns[kept], context.objects, [context.attributes[n] for n in kept]
        )
        by_column: dict[str, dict[str, int]] = defaultdict(dict)
        for place, each in enumerate(firsts[number] for number in kept):
            if each.op == "=" and table.columns[each.column].kind != "ordered":
                by_column[each.column][str(each.value)] = place
        self._table, self._masses, self._columns = table, target.masses, []
        for name, places in by_column.items():
            if len(places) > 2:
                codes, numbers = _codes(table, name, list(places)), np.array([*places.values()])
                masses = np.bincount(codes, self._masses, len(places) + 2)
                self._columns.append(_Column(name, tuple(places), numbers, codes, masses))
        deviations = target.deviations[0] * (1 if settings.direction == "high" else -1)
        ranked = list(self._ranked(deviations))
        self._is_low = [z < -_CLEAR_Z for _, z in ranked]
        self.context = self._with_sets(plain, [order for order, _ in ranked])
        """With the sets in the order of the target."""

    def for_residuals(self, residuals: Floats) -> Context:
        """`context`, and sets of the categories that are each clearly high in what is left.

        The others' order is mere chance, and would make sets that no one could explain. So would
        adding categories that are low in the target to one that is not.
        """
        orders = []
        for (order, z), is_low in zip(self._ranked(residuals), self._is_low, strict=True):
            is_taken = (z > _CLEAR_Z) & (is_low[order[0]] | ~is_low)
            orders.append(order[is_taken[order]][: len(order) // 2])
        return self._with_sets(self.context, orders)

    def _ranked(self, deviations: Floats) -> Iterator[tuple[Ints, Floats]]:
        """For each column its categories from the highest down, and the z of each category."""
        weighted = deviations if self._masses is None else deviations * self._masses
        spread = np.sqrt(np.average(deviations**2, weights=self._masses))
        for column in self._columns:
            count = len(column.values)
            sums, masses = np.bincount(column.codes, weighted, count)[:count], column.masses[:count]
            order = np.argsort(-(sums / (masses + _PRIOR_ROWS)).round(12), kind="stable")
            yield order, sums / np.maximum(spread * np.sqrt(masses), np.finfo(float).tiny)

    def _with_sets(self, context: Context, orders: list[Ints]) -> Context:
        columns, attributes = [context.columns], []
        known_sizes = sizes(context.columns) if self._columns else None
        for column, order in zip(self._columns, orders, strict=True):
            unions = np.bitwise_or.accumulate(context.columns[column.places[order]])
            for size in range(2, min(len(order), len(column.values) - 1) + 1):
                # Another column may say the same more briefly, as a number of years does.
                alike = context.columns[known_sizes == sizes(unions[size - 1])]
                if not len(alike) or not (alike == unions[size - 1]).all(axis=1).any():
                    columns.append(unions[size - 1 : size])
                    attributes.append(
                        Attribute.of(
                            column.condition(order[:size].tolist()).worded_for(self._table)
                        )
                    )
        if not attributes:
            return context
        check_size(context.n_objects, context.n_attributes + len(attributes))
        return Context(np.concatenate(columns), context.objects, [*context.attributes, *attributes])


def smaller_sets(context: Context, ranks: Ints) -> Ints:
    """For each set of categories the attribute that lacks only its weakest category; else −1."""
    smaller, values = np.full(context.n_attributes, -1), defaultdict(list)
    columns, last_set = context.columns, None
    for number, attribute in enumerate(context.attributes):
        first = attribute.conditions[0]
        if first.op == "=":
            values[first.column].append(number)
        elif first.op in ("in", "not in", "!="):
            if last_set == first.column and not (columns[number - 1] & ~columns[number]).any():
                smaller[number] = number - 1
            else:
                inside = [n for n in values[first.column] if (columns[n] & columns[number]).any()]
                smaller[number] = min(inside, key=ranks.__getitem__) if len(inside) == 2 else -1
        last_set = first.column if first.op in ("in", "not in", "!=") else None
    return smaller


def _codes(table: Table, name: str, values: list[str]) -> Ints:
    """Each row's place among the values; one more for a rarer category, two if it is missing."""
    cells = pd.Categorical(table.frame[name].array)
    places = {value: place for place, value in enumerate(values)}
    of_category = [places.get(each, len(values)) for each in cells.categories.tolist()]
    return np.asarray(np.array([*of_category, len(values) + 1], np.uint8)[cells.codes])
