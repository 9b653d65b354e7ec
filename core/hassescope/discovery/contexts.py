"""The contexts of one search: a small one for the first round, and finer ones for the later."""

from functools import cached_property

import numpy as np

from hassescope.base.bits import Floats
from hassescope.discovery.picking import pickers
from hassescope.discovery.picking.parts import Parts
from hassescope.discretization import Cuts
from hassescope.discretization.cutting import later_cuts, sampled_rows
from hassescope.model.category_sets import CategorySets
from hassescope.model.conditions import Attribute, worded
from hassescope.model.context import Context
from hassescope.model.parts import FREE_TEXT
from hassescope.model.scaling import cut_attributes, extended, scale
from hassescope.model.settings import Settings
from hassescope.model.table import Table
from hassescope.questions import Question
from hassescope.search import ContextHistory
from hassescope.search.goal import deviations_towards
from hassescope.search.kernels.earning import RISE
from hassescope.search.prices import independent_cuts

_ROWS_TO_JUDGE_CUTS = 20_000
_FEWEST_CUT_OFF = 4
"""A condition that keeps or removes fewer rows can never be earned."""


class Contexts:
    def __init__(self, table: Table, question: Question, cuts: Cuts, settings: Settings) -> None:
        self._table, self._question, self._cuts, self._settings = table, question, cuts, settings
        scored, direction = question.scored, settings.direction
        self._pickers = [*pickers(table, scored)] if settings.groups_categories else []
        in_parts = (
            each.name for each in self._pickers if isinstance(each, Parts) and each.is_only_parts
        )
        plain = scale(table.leaving_out(in_parts, FREE_TEXT), cuts, settings, "ranges")
        context = self._with_picks(plain, deviations_towards(scored, direction), is_first=True)
        self._sets = None
        if settings.groups_categories:
            self._sets = CategorySets(table, plain, scored, direction)
            context = self._sets.for_target(context)
        self._whole = context
        self.first = self._without_trifles(context) if settings.tests_evidence else context
        """The fewer its attributes, the more its Δ says."""

    def history(self) -> ContextHistory:
        trend = next((each.columns for each in self._question.units if each.is_trend), ())
        tried = self._tried if self._settings.tests_evidence else {}
        return ContextHistory(tried, self.for_residuals, trend)

    def for_residuals(self, residuals: Floats) -> Context:
        context = self._with_picks(self._finer, residuals, is_first=False)
        return self._sets.for_residuals(context, residuals) if self._sets else context

    def _with_picks(self, context: Context, deviations: Floats, is_first: bool) -> Context:
        picks = (each for picker in self._pickers for each in picker.pick(deviations, is_first))
        return extended(context, self._table, map(Attribute.of, worded(self._table, picks)))

    @cached_property
    def _finer(self) -> Context:
        table, settings = self._table, self._settings
        cuts = later_cuts(table, self._question.scored, settings, self._cuts)
        return extended(self._whole, table, cut_attributes(table, cuts, settings))

    def _without_trifles(self, context: Context) -> Context:
        """A condition that removes fewer rows than it must add quality would only lower Δ."""
        target = self._question.target
        removed = context.n_objects - context.supports
        if target.counts is not None:
            removed = np.array([target.size(~context.mask([n])) for n in range(len(removed))])
        is_kept = removed >= max(_FEWEST_CUT_OFF, (RISE - 1) * target.size())
        return context.select(attributes=is_kept) if is_kept.any() else context

    @cached_property
    def _tried(self) -> dict[str, float]:
        """A χ² cut is the best of all the gaps between a column's values, as the user's may be."""
        table, settings = self._table, self._settings
        tried = dict.fromkeys(self._cuts, 0.0) | {each.topic: each.tried for each in self._pickers}
        rows = np.arange(len(table))[sampled_rows(table, settings, self._question.target.counts)]
        rows = rows[:: len(rows) // _ROWS_TO_JUDGE_CUTS + 1]
        for name in self._cuts:
            is_free = settings.mode != "quantile" and name not in settings.locked
            if is_free or settings.own_cuts.get(name):
                below = np.unique(table.numbers(name)[rows], return_counts=True)[1].cumsum()
                inner = below[(below >= _FEWEST_CUT_OFF) & (below <= len(rows) - _FEWEST_CUT_OFF)]
                tried[name] = 2 * independent_cuts(inner / len(rows))
        # A shift that may be a mere spell is worth no cut, however clear it is row by row.
        passing = (name for each in self._question.units if each.may_pass for name in each.columns)
        return tried | dict.fromkeys(passing, np.inf)
