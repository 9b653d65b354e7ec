"""What all questions have in common."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from hassescope.base.bits import Bools, Ints
from hassescope.base.formatting import format_number
from hassescope.base.progress import Progress
from hassescope.model.settings import Direction, Settings
from hassescope.model.table import Table
from hassescope.model.target import Target

Z_95 = 1.959963984540054

Interval = tuple[float, float]


class Reach(NamedTuple):
    """How far an interval reaches below and above its estimate, in standard errors."""

    below: float = Z_95
    above: float = Z_95


@dataclass(frozen=True, eq=False)
class Question(ABC):
    """What is asked of the rows: a score for each, and the figure that its mean stands for.

    A subclass may add fields. Those that are arrays have one item a row.
    """

    target: Target
    direction: Direction

    @classmethod
    @abstractmethod
    def is_asked(cls, settings: Settings, is_numeric: bool) -> bool: ...

    @classmethod
    def columns(cls, settings: Settings) -> tuple[str, ...]:
        """Those that the settings name for it beside the target. A row needs a value in each."""
        return ()

    @classmethod
    def read(cls, table: Table, target: Target, settings: Settings, progress: Progress) -> Self:
        """The question about these rows, with any model that it needs fitted to them."""
        return cls(target, settings.direction)

    # What is searched

    @cached_property
    def scored(self) -> Target:
        """The score of each row: high where the figure is high."""
        return self.target

    def take(self, rows: Bools | Ints) -> Self:
        """The same question about some of the rows."""
        arrays: dict[str, Any] = {
            each.name: value[rows]
            for each in fields(self)
            if isinstance(value := getattr(self, each.name), np.ndarray)
        }
        return replace(self, target=self.target.take(rows), **arrays)

    # What is shown

    @abstractmethod
    def estimate(self, mask: Bools) -> float | None:
        """The figure in these rows; None if they are too few to have one."""

    @abstractmethod
    def interval(self, mask: Bools, reach: Reach = Reach()) -> Interval | None: ...  # noqa: B008

    @cached_property
    def overall(self) -> float | None:
        return self.estimate(np.ones(len(self.target.values), np.bool_))

    @cached_property
    def has_lift(self) -> bool:
        """Whether it means something to divide one figure by another."""
        return bool(self.scored.values.min() >= 0)

    def covered(self, mask: Bools) -> float | None:
        """The share of the positives in these rows, if the question has such."""
        scored = self.scored
        if scored.is_numeric:
            return None
        positives = scored.values != (self.direction == "low")
        return scored.with_scores(mask).mean(positives)

    # Its wording

    @property
    @abstractmethod
    def figure_name(self) -> str:
        """A word or two for the head of a column, such as "rate"."""

    @property
    def subject(self) -> str:
        """What the figure is of, such as "class = bad"."""
        return str(self.target)

    @property
    def scores_name(self) -> str:
        return self.subject

    @property
    def positives_name(self) -> str:
        return f"the rows {'with' if self.direction == 'high' else 'without'} {self.subject}"

    @property
    def title(self) -> str:
        return f"Where is the {self.figure_name} of {self.subject} unusually {self.direction}?"

    @property
    def notices(self) -> tuple[str, ...]:
        """What a reader of any answer should know."""
        return ()

    def format(self, figure: float | None, *beside: float | None) -> str:
        return format_number(figure, *beside)

    def format_interval(self, interval: Interval | None) -> str:
        return " to ".join(self.format(end, *interval) for end in interval) if interval else "–"

    def statement(self, figure: str) -> str:
        """That some rows have this figure, as a clause."""
        return f"the {self.figure_name} of {self.subject} is {figure}"
