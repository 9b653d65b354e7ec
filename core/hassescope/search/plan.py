"""What one round of a search is to do."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from hassescope.base.bits import Floats
from hassescope.model.conditions import Attribute
from hassescope.model.context import Context
from hassescope.model.settings import Settings
from hassescope.model.target import Target
from hassescope.search.goal import Objective


class ContextHistory(NamedTuple):
    """What a search must know of how its context was made from a table."""

    tried: Mapping[str, float] = {}
    """As `needed_evidence` takes it."""
    refine: Callable[[Floats], Context] | None = None
    """Gives the context with more conditions, for what the earlier rules leave."""
    trend: tuple[str, ...] = ()
    """The date whose long spells are the target's last units. They do not judge the date itself."""


@dataclass(frozen=True)
class Plan:
    context: Context
    objective: Objective
    target: Target
    settings: Settings
    effort: float = math.inf
    keep: int = 1
    best_only: bool = False
    """Whether only the best concepts are sought, and not the front."""
    history: ContextHistory = field(default_factory=ContextHistory)
    residuals: Floats | None = None
    """What the earlier rules leave, in a later round."""
    earlier: Sequence[Sequence[Attribute]] = ()
    minds_opposite: bool = True
    """Whether a rule must say more than that it avoids a small low group. Only if that is told."""

    @property
    def is_tested(self) -> bool:
        """Even without a test of evidence, a later rule's conditions must each add something."""
        return self.settings.tests_evidence or self.residuals is not None
