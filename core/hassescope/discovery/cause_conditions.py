"""The conditions from which the causes of a change are made."""

from collections.abc import Sequence

import numpy as np

from hassescope.discretization import Cuts
from hassescope.discretization.cutting import FINE_QUANTILES, later_cuts
from hassescope.model.conditions import Attribute, Condition
from hassescope.model.context import Context
from hassescope.model.scaling import cut_attributes, extended
from hassescope.model.settings import Settings
from hassescope.model.table import Table
from hassescope.questions.change.comparisons import Comparison

_MOST_CODES = 30
_FEW_NUMBERS = 10
"""So many columns can afford fine cuts on any number of rows."""


def for_causes(
    context: Context, table: Table, cuts: Cuts, compared: Sequence[Comparison], settings: Settings
) -> Context:
    """With cuts for each comparison, and without sets of categories: each has a part of its own.

    In a table of sums, a few numbers are codes.
    """
    codes = {}
    if compared and not compared[0].is_sample:
        for name in table.features(settings.target, "number"):
            values = np.unique(table.numbers(name))
            if len(values) <= _MOST_CODES and name not in settings.own_cuts:
                codes[name] = values[np.isfinite(values)]
    more = [Attribute.of(Condition(name, "=", value)) for name in codes for value in codes[name]]
    rest = table.leaving_out(codes, "its numbers are codes")
    numbers = rest.features(settings.target, "number", "date")
    fine = settings.replace(quantiles=settings.quantiles or FINE_QUANTILES)
    for each in compared if numbers else ():
        asked = fine if len(numbers) <= _FEW_NUMBERS else settings
        own = later_cuts(rest.take(each.rows), each.targets[0], asked, cuts)
        more += cut_attributes(table, own, settings)
    context = extended(context, table, dict.fromkeys(more))

    def is_wanted(condition: Condition) -> bool:
        if condition.column in codes:
            return condition.op in ("=", "missing")
        return condition.op not in ("in", "not in") and (condition.op != "!=" or settings.negations)

    wanted = [is_wanted(each.conditions[0]) for each in context.attributes]
    return context.select(attributes=np.array(wanted, np.bool_))
