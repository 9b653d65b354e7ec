"""The contexts of one search: a small one for the first round, and finer ones for the later."""

from functools import cached_property
from itertools import chain

import numpy as np

from hassescope.base.bits import Floats, sizes
from hassescope.discovery.outstanding import outstanding_values
from hassescope.discretization import Cuts
from hassescope.discretization.cutting import sampled_rows, subgroup_cuts
from hassescope.model.category_sets import CategorySets
from hassescope.model.conditions import Attribute
from hassescope.model.context import Context
from hassescope.model.scaling import MOST_CATEGORIES, cut_attributes, extended, scale
from hassescope.model.settings import Settings
from hassescope.model.table import Table
from hassescope.questions import Question
from hassescope.questions.units.finding import NAMES_UNITS
from hassescope.search import ContextHistory
from hassescope.search.kernels.earning import RISE
from hassescope.search.prices import independent_cuts

_ROWS_TO_JUDGE_CUTS = 20_000
_FEWEST_CUT_OFF = 4
"""A condition that keeps or removes fewer rows can never be earned."""


class Contexts:
    def __init__(self, table: Table, question: Question, cuts: Cuts, settings: Settings) -> None:
        self._table, self._question, self._cuts, self._settings = table, question, cuts, settings
        scored, direction = question.scored, settings.direction
        plain = scale(table, cuts, settings, "ranges")
        rare = (outstanding_values(table, name, scored, direction) for name in self._many_valued)
        context = extended(plain, table, map(Attribute.of, chain.from_iterable(rare)))
        self._sets = None
        if settings.groups_categories:
            self._sets = CategorySets(table, plain, scored, direction)
            context = self._sets.for_target(context)
        self._whole = context
        self.first = self._without_trifles(context) if settings.tests_evidence else context
        """The fewer its attributes, the more its Δ says."""

    def history(self) -> ContextHistory:
        trend = next((each.columns[0] for each in self._question.units if each.is_trend), None)
        tried = self._tried if self._settings.tests_evidence else {}
        return ContextHistory(tried, self.for_residuals, trend)

    def for_residuals(self, residuals: Floats) -> Context:
        return self._sets.for_residuals(self._finer, residuals) if self._sets else self._finer

    @cached_property
    def _finer(self) -> Context:
        table, settings = self._table, self._settings
        cuts = subgroup_cuts(table, self._question.scored, settings, is_later=True)
        return extended(self._whole, table, cut_attributes(table, cuts, settings))

    def _without_trifles(self, context: Context) -> Context:
        """A condition that removes fewer rows than it must add quality would only lower Δ."""
        target = self._question.target
        removed = context.n_objects - sizes(context.columns)
        if target.counts is not None:
            removed = np.array([target.size(~context.mask([n])) for n in range(len(removed))])
        is_kept = removed >= max(_FEWEST_CUT_OFF, (RISE - 1) * target.size())
        return context.select(attributes=is_kept) if is_kept.any() else context

    @cached_property
    def _many_valued(self) -> dict[str, int]:
        """The columns of which not every value is an attribute, with their numbers of values."""
        table, target = self._table, self._question.target.column
        units = [name for name, each in table.columns.items() if each.left_out == NAMES_UNITS]
        counts = {
            name: table.frame[name].nunique()
            for name in (*table.features(target, "category"), *units)
        }
        return {name: n for name, n in counts.items() if n > MOST_CATEGORIES or name in units}

    @cached_property
    def _tried(self) -> dict[str, float]:
        """A χ² cut is the best of all the gaps between a column's values, as the user's may be."""
        table, settings = self._table, self._settings
        tried: dict[str, float] = {**dict.fromkeys(self._cuts, 0.0), **self._many_valued}
        rows = np.arange(len(table))[sampled_rows(table, settings, self._question.target.counts)]
        rows = rows[:: len(rows) // _ROWS_TO_JUDGE_CUTS + 1]
        for name in self._cuts:
            is_free = settings.mode != "quantile" and name not in settings.locked
            if is_free or settings.own_cuts.get(name):
                below = np.unique(table.numbers(name)[rows], return_counts=True)[1].cumsum()
                inner = below[(below >= _FEWEST_CUT_OFF) & (below <= len(rows) - _FEWEST_CUT_OFF)]
                tried[name] = 2 * independent_cuts(inner / len(rows))
        return tried
