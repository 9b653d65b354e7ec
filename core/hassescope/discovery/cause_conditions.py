"""The conditions from which the causes of a change are made."""

from collections.abc import Sequence

import numpy as np

from hassescope.discretization import Cuts, subgroup_cuts
from hassescope.model.conditions import Attribute, Condition
from hassescope.model.context import Context
from hassescope.model.scaling import cut_attributes, extended
from hassescope.model.settings import Settings
from hassescope.model.table import Table
from hassescope.questions.change.comparisons import Comparison

_MOST_CODES = 30


def for_causes(
    context: Context, table: Table, cuts: Cuts, compared: Sequence[Comparison], settings: Settings
) -> Context:
    """With cuts for each comparison, and without sets of categories unless they are asked for:
    each category has a part of its own. In a table of sums, a few numbers are codes."""
    codes = {}
    if not any(each.is_sample for each in compared):
        for name in table.features(settings.target, "number"):
            values = np.unique(table.numbers(name))
            if len(values) <= _MOST_CODES and name not in settings.own_cuts:
                codes[name] = values[np.isfinite(values)]
    more = [Attribute.of(Condition(name, "=", value)) for name in codes for value in codes[name]]
    rest = table.leaving_out(codes, "its numbers are codes")
    for each in compared if rest.features(settings.target, "number", "date") else ():
        own = subgroup_cuts(rest.take(each.rows), each.targets[0], settings, first=cuts)
        more += cut_attributes(table, own, settings)
    context = extended(context, table, dict.fromkeys(more))

    def is_wanted(condition: Condition) -> bool:
        if condition.column in codes:
            return condition.op in ("=", "missing")
        is_set = condition.op in ("in", "not in") or (
            condition.op == "!=" and not settings.negations
        )
        return bool(settings.group_categories) or not is_set

    wanted = [is_wanted(each.conditions[0]) for each in context.attributes]
    return context.select(attributes=np.array(wanted, np.bool_))
