"""The figures of any group of rows, outside a search."""

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from hassescope.base.bits import Bits, Bools, Floats, pack, sizes, unpack
from hassescope.model.conditions import describe
from hassescope.model.context import Context
from hassescope.model.settings import Settings
from hassescope.search.goal import MEAN_SHIFT, Goal, aim, as_labels, mean_shift, score
from hassescope.search.results import Subgroup


def quality(settings: Settings, labels: Bools | Floats, mask: Bools) -> float:
    """The quality of these rows, by the settings' measure and direction; 0 if no labels differ."""
    if len(labels) == 0 or labels.min() == labels.max():
        return 0.0
    return _quality(*aim(labels, settings.replace(min_size=1)), mask)


def _quality(goal: Goal, turned: Bools | Floats, mask: Bools) -> float:
    inside = turned[mask]
    if goal.measure == MEAN_SHIFT:
        return mean_shift(goal, float(inside.sum()), float(np.abs(inside).sum()))
    gain = int(np.count_nonzero(inside))
    return score(goal, gain, len(inside) - gain)


class Scorer:
    """Scores extents of one context against one target."""

    def __init__(self, context: Context, labels: ArrayLike, settings: Settings) -> None:
        self.context = context
        self.labels = as_labels(labels, context.n_objects)
        self.goal, self.turned = aim(self.labels, settings)
        self._is_low = settings.direction == "low"

    @cached_property
    def _sought(self) -> Bits:
        return pack(self.turned > 0)

    def quality(self, extent: Bits) -> float:
        if self.goal.measure == MEAN_SHIFT:
            return _quality(self.goal, self.turned, unpack(extent, self.goal.rows))
        gain = int(sizes(extent & self._sought))
        return score(self.goal, gain, int(sizes(extent)) - gain)

    def subgroup(self, attributes: Iterable[int]) -> Subgroup:
        """The subgroup with exactly this rule."""
        rule = tuple(attributes)
        extent = self.context.extent(rule)
        size, gain = int(sizes(extent)), int(sizes(extent & self._sought))
        intent, delta = self.context.intent(extent), self.context.delta(extent)
        return self.describe(rule, intent, self.quality(extent), delta, size, gain, certified=False)

    def describe(
        self,
        rule: tuple[int, ...],
        intent: tuple[int, ...],
        quality: float,
        delta: int,
        size: int,
        gain: int,
        *,
        certified: bool,
    ) -> Subgroup:
        positives = mean = None
        if self.goal.measure != MEAN_SHIFT:
            positives = size - gain if self._is_low else gain
        elif size:
            mean = float(self.labels[self.context.mask(rule)].mean())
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
            generator=rule,
            intent=intent,
        )

    def adds_to(self, extent: Bits, picks: Sequence[Bits]) -> bool:
        """Whether a concept that is unlike each pick has quality on the rows that none covers."""
        uncovered = extent.copy()
        for pick in picks:
            uncovered &= ~pick
        return self.quality(uncovered) > 0
