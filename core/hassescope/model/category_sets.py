"""Conditions on sets of categories, such as `region in {north, east}`.

A column's categories are ordered by their mean score. Each start of that order is one attribute,
so the sets nest like the ranges of a numeric column.
"""

from collections import defaultdict

import numpy as np

from hassescope.base.bits import Bools, Floats, Ints
from hassescope.model.conditions import Attribute, Condition
from hassescope.model.context import Context, check_size
from hassescope.model.settings import Settings
from hassescope.model.table import Table

_PRIOR_ROWS = 10
"""A category's mean is shrunk towards the overall mean, as if it had so many average rows more."""


class CategorySets:
    """Gives a context its sets, in place of any that it has."""

    def __init__(
        self, table: Table, context: Context, masses: Floats | None, settings: Settings
    ) -> None:
        made_here = ("in", "not in") if settings.negations else ("in", "not in", "!=")
        firsts = [attribute.conditions[0] for attribute in context.attributes]
        kept = [number for number, each in enumerate(firsts) if each.op not in made_here]
        self._plain = Context(
            context.columns[kept], context.objects, [context.attributes[n] for n in kept]
        )
        self._masses, self._has_negations = masses, settings.negations
        self._values: dict[str, dict[str, int]] = defaultdict(dict)
        for place, number in enumerate(kept):
            each = firsts[number]
            if each.op == "=" and table.columns[each.column].kind != "ordered":
                self._values[each.column][str(each.value)] = place
        self._codes = {
            name: _codes(table, name, list(values))
            for name, values in self._values.items()
            if len(values) > 2
        }
        self._sizes = {name: self._sums(name, masses) for name in self._codes}

    def ordered_by(self, scores: Bools | Floats) -> Context:
        """The context with the sets of the categories that score highest."""
        if not self._codes:
            return self._plain
        deviations = scores - np.average(scores, weights=self._masses)
        weighted = deviations if self._masses is None else deviations * self._masses
        columns, attributes = [self._plain.columns], list(self._plain.attributes)
        for name, sizes in self._sizes.items():
            values, places = zip(*self._values[name].items(), strict=True)
            means = self._sums(name, weighted)[: len(values)] / (sizes[: len(values)] + _PRIOR_ROWS)
            order = np.argsort(-means.round(12), kind="stable")
            unions = np.bitwise_or.accumulate(self._plain.columns[np.take(places, order)])
            has_others = bool(sizes[len(values)])
            stop = len(values) - (self._has_negations and not has_others)
            columns.append(unions[1 : stop - 1])
            attributes += [
                Attribute.of(_condition(name, values, order, size, has_others))
                for size in range(2, stop)
            ]
        check_size(self._plain.n_objects, len(attributes))
        return Context(np.concatenate(columns), self._plain.objects, attributes)

    def _sums(self, name: str, values: Floats | None) -> Floats:
        return np.bincount(self._codes[name], values, len(self._values[name]) + 2).astype(float)


def _codes(table: Table, name: str, values: list[str]) -> Ints:
    """Each row's place among the values; one more for a rarer category, two if it is missing."""
    cells = table.frame[name].cat
    places = {value: place for place, value in enumerate(values)}
    of_category = [places.get(each, len(values)) for each in cells.categories.tolist()]
    return np.asarray(np.array([*of_category, len(values) + 1], np.uint8)[cells.codes.to_numpy()])


def _condition(
    name: str, values: tuple[str, ...], order: Ints, size: int, has_others: bool
) -> Condition:
    """The shorter of the two ways to say it. `not in` would take in the rarer categories too."""
    if 2 * size <= len(values) or has_others:
        return Condition(name, "in", tuple(values[place] for place in sorted(order[:size])))
    rest = tuple(values[place] for place in sorted(order[size:]))
    return Condition(name, "not in", rest) if len(rest) > 1 else Condition(name, "!=", rest[0])
