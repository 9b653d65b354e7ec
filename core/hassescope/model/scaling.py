"""Conceptual scaling: a table and its cuts become a formal context."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, partial, reduce
from itertools import chain, pairwise

import numpy as np
import pandas as pd

from hassescope.base.bits import pack, words_for
from hassescope.base.threads import map_columns
from hassescope.model.conditions import Attribute, Condition, Tester
from hassescope.model.context import Context, check_size
from hassescope.model.settings import Scale, Settings
from hassescope.model.table import Table

MOST_CATEGORIES = 100
"""Of a column with more values, this many, the commonest, become attributes.

A search adds any rarer ones that stand out."""


def scale(
    table: Table, cuts: Mapping[str, Sequence[float]], settings: Settings, default: Scale
) -> Context:
    """The context of the table's features. Cuts are on the axis of `Table.numbers`."""
    for name in settings.scales:
        table.column(name)  # Refuses a name that is none.
    by_column = map_columns(
        lambda name: [*_attributes(table, name, cuts.get(name, ()), settings, default)],
        table.features(settings.target),
        rows=len(table),
    )
    return context_from(table, [*chain.from_iterable(by_column)])


def context_from(table: Table, attributes: Sequence[Attribute]) -> Context:
    check_size(len(table), len(attributes))
    columns = np.empty((len(attributes), words_for(len(table))), np.uint64)

    def fill(numbered: list[tuple[int, Attribute]]) -> None:
        tester = cache(partial(Tester, table))
        for number, attribute in numbered:
            passing = (tester(each.column).passing(each) for each in attribute.conditions)
            columns[number] = pack(reduce(np.logical_and, passing))

    by_column = defaultdict(list)
    for number, attribute in enumerate(attributes):
        by_column[attribute.conditions[0].column].append((number, attribute))
    map_columns(fill, by_column.values(), rows=len(table))
    return Context(columns, table.frame.index, attributes)


def extended(context: Context, table: Table, attributes: Iterable[Attribute]) -> Context:
    """The table's context with those of these attributes that it lacks."""
    known = set(context.attributes)
    if not (new := [each for each in attributes if each not in known]):
        return context
    check_size(len(table), context.n_attributes + len(new))
    columns = np.concatenate([context.columns, context_from(table, new).columns])
    return Context(columns, context.objects, [*context.attributes, *new])


def cut_attributes(
    table: Table, cuts: Mapping[str, Sequence[float]], settings: Settings
) -> Iterator[Attribute]:
    """Those of the cut columns alone, for subgroups."""
    for name in cuts:
        yield from _attributes(table, name, cuts[name], settings, "ranges")


def with_attributes_of(
    context: Context, other: Context, numbers: Sequence[int]
) -> tuple[Context, tuple[int, ...]]:
    """The context with these attributes of another on the same rows, and their numbers in it."""
    known = {attribute: number for number, attribute in enumerate(context.attributes)}
    if new := [number for number in numbers if other.attributes[number] not in known]:
        added = [other.attributes[number] for number in new]
        known |= {attribute: number for number, attribute in enumerate(added, context.n_attributes)}
        columns = np.concatenate([context.columns, other.columns[new]])
        context = Context(columns, context.objects, [*context.attributes, *added])
    return context, tuple(known[other.attributes[number]] for number in numbers)


def _attributes(
    table: Table, name: str, cuts: Sequence[float], settings: Settings, default: Scale
) -> Iterator[Attribute]:
    column, cells = table.columns[name], table.frame[name].array
    if column.is_quantity:
        values = [table.to_value(name, cut) for cut in cuts]
        as_bins = settings.scales.get(name, settings.scale or default) == "bins"
        yield from (bins if as_bins else _ranges)(name, values)
    else:
        categorical = pd.Categorical(cells)
        values = categorical.categories.tolist()
        counts = np.bincount(categorical.codes.astype(np.int64) + 1)[1:]
        codes = np.flatnonzero(counts)
        if column.kind == "ordered" and settings.scales.get(name) != "bins":
            steps = [values[code] for code in codes]
            ranges = [*_ranges(name, steps[:-1])]
            if ranges and default == "ranges":  # In a rule, "= low" reads better than "≤ low".
                ranges[0], ranges[-1] = (
                    Attribute.of(Condition(name, "=", steps[n])) for n in (0, -1)
                )
            yield from ranges
        else:
            commonest = codes[np.argsort(-counts[codes], kind="stable")[:MOST_CATEGORIES]]
            categories = [values[code] for code in np.sort(commonest)]
            yield from (Attribute.of(Condition(name, "=", value)) for value in categories)
            if settings.negations and len(codes) > 2:  # Of two values, each negates the other.
                yield from (
                    Attribute.of(Condition(name, "!=", value).worded_for(table))
                    for value in categories
                )
    if cells.isna().any():
        yield Attribute.of(Condition(name, "missing"))


def _ranges(name: str, cuts: Sequence[float | str]) -> Iterator[Attribute]:
    for cut in cuts:
        yield Attribute.of(Condition(name, "<=", cut))
        yield Attribute.of(Condition(name, ">", cut))


def bins(name: str, cuts: Sequence[float | str]) -> Iterator[Attribute]:
    if cuts:
        yield Attribute.of(Condition(name, "<=", cuts[0]))
        for low, high in pairwise(cuts):
            yield Attribute.of(Condition(name, ">", low), Condition(name, "<=", high))
        yield Attribute.of(Condition(name, ">", cuts[-1]))
