"""The figures of any group of rows, outside a search."""

import math
from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from hassescope.base.bits import Bits, Bools, unpack
from hassescope.model.conditions import describe
from hassescope.model.context import Context
from hassescope.model.settings import Settings
from hassescope.model.target import Target
from hassescope.search.goal import Objective, as_target, first_objective
from hassescope.search.kernels.measures import score_of_sum
from hassescope.search.kernels.space import ROUNDING
from hassescope.search.results import Subgroup


def quality(settings: Settings, labels: ArrayLike | Target, mask: Bools) -> float:
    """The quality of these rows, by the settings' measure and direction; 0 if no labels differ."""
    target = as_target(labels, len(mask))
    if not target.varies:
        return 0.0
    return _quality(first_objective(target, settings.replace(min_size=1)), target, mask)


def _quality(objective: Objective, target: Target, mask: Bools) -> float:
    goal, scores, exponent = objective
    if not goal.unit:
        return score_of_sum(goal, target.size(mask), float(target.size(mask & (scores > 0))))
    inside = scores[mask] if target.counts is None else scores[mask] * target.counts[mask]
    total = float(inside.sum())
    total = total if abs(total) > ROUNDING * np.abs(inside).sum() else 0.0
    return math.ldexp(score_of_sum(goal, target.size(mask), total), exponent)


class Scorer:
    """Scores extents of one context against one target."""

    def __init__(
        self,
        context: Context,
        labels: ArrayLike | Target,
        settings: Settings,
        objective: Objective | None = None,
    ) -> None:
        self.context = context
        self._target = as_target(labels, context.n_objects)
        self._objective = objective or first_objective(self._target, settings)
        self._is_low = settings.direction == "low"

    def quality(self, extent: Bits) -> float:
        return _quality(self._objective, self._target, unpack(extent, self.context.n_objects))

    def subgroup(
        self, attributes: Iterable[int], *, certified: bool = False, earned: bool | None = None
    ) -> Subgroup:
        """The subgroup with exactly this rule."""
        rule, target = tuple(attributes), self._target
        extent, mask = self.context.extent(rule), self.context.mask(rule)
        size, gain = target.size(mask), target.size(mask & (self._objective.scores > 0))
        if target.counts is None:
            losses = self.context.losses(extent)
        else:
            losses = ~unpack(self.context.columns, len(mask))[:, mask] @ target.counts[mask]
        intent = tuple(np.flatnonzero(losses == 0).tolist())
        delta = int(losses[losses > 0].min(initial=size))
        return self.describe(
            rule, intent, self.quality(extent), delta, size, gain, certified, earned
        )

    def describe(
        self,
        rule: tuple[int, ...],
        intent: tuple[int, ...],
        quality: float,
        delta: int,
        size: int,
        gain: int,
        certified: bool,
        earned: bool | None,
    ) -> Subgroup:
        target, positives, mean = self._target, None, None
        if not self._objective.goal.unit:
            positives = size - gain if self._is_low else gain
        elif target.is_numeric:
            mean = target.mean(self.context.mask(rule))
        else:
            positives = target.positives(self.context.mask(rule))
        conditions = self.context.conditions(rule)
        return Subgroup(
            rule=describe(conditions),
            conditions=conditions,
            size=size,
            positives=positives,
            mean=mean,
            quality=quality,
            delta=delta,
            certified=certified,
            earned=earned,
            generator=rule,
            intent=intent,
        )
