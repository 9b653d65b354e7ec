"""What all questions have in common."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar, Literal, NamedTuple, Self

import numpy as np

from hassescope.base.bits import Bools, Floats, Ints
from hassescope.base.formatting import format_number
from hassescope.base.progress import Progress
from hassescope.model.conditions import Condition
from hassescope.model.settings import Direction, Settings
from hassescope.model.table import Table
from hassescope.model.target import Target, choose_target, labelled_rows, read_target, row_arrays
from hassescope.questions.intervals import Interval, Margins
from hassescope.questions.offer import PLAIN, Offer
from hassescope.questions.pictures import Picture
from hassescope.questions.scope import Given, columns_in
from hassescope.questions.slips import ends_of_range
from hassescope.questions.units.errors import widened_for_units
from hassescope.questions.units.finding import find_units
from hassescope.questions.units.unit import Unit, columns_of

Scale = Literal["difference", "odds", "factor"]


class Detail(NamedTuple):
    """A further figure of some rows, such as a hazard ratio."""

    name: str
    value: float | None
    interval: Interval | None
    text: str
    """The value as it is shown, with its interval or the figure of the rest."""


def against_rest(
    name: str,
    figure_of: Callable[[Bools], float | None],
    mask: Bools,
    form: Callable[[float | None, float | None], str] = format_number,
) -> Detail:
    inside, rest = figure_of(mask), figure_of(~mask)
    return Detail(name, inside, None, f"{form(inside, rest)} (the rest: {form(rest, inside)})")


@dataclass(frozen=True, eq=False)
class Question(ABC):
    """What is asked of the rows: a score for each, and the figure that its mean stands for.

    A subclass may add fields. Those that are arrays have one item a row.
    """

    offer: ClassVar[Offer] = PLAIN

    target: Target
    direction: Direction
    settings: Settings = field(default_factory=Settings, kw_only=True)
    """Those that ask it, with each default as it was settled for these rows."""
    remarks: tuple[str, ...] = field(default=(), kw_only=True)
    """What reading the rows, or fitting models to them, has brought to light."""
    fits: dict[str, Floats] = field(default_factory=dict, kw_only=True)
    """What its models say of each row."""
    horizon: float | None = field(default=None, kw_only=True)
    """The time at which the figure is read, if it has one. Other rows are read at the same."""
    units: tuple[Unit, ...] = field(default=(), kw_only=True)
    """What the rows repeat for. The target has each row's numbers."""
    within: tuple[Condition, ...] = field(default=(), kw_only=True)
    """What all its rows pass, if it is asked of only some."""
    given: tuple[Given, ...] = field(default=(), kw_only=True)
    """What it allows for."""

    # How it is asked

    @classmethod
    def is_asked(cls, settings: Settings, is_numeric: bool) -> bool:
        return cls.offer.is_asked(settings)

    @classmethod
    def answering_rows(cls, table: Table, settings: Settings) -> tuple[Table, Settings]:
        """Those that can answer it, and the settings with any default that picks them."""
        for name in (settings.target, *cls.offer.columns(settings)):
            table = labelled_rows(table, name)
        return table, settings

    @classmethod
    def choose_target(cls, table: Table, settings: Settings) -> Target:
        return choose_target(table, settings)

    @classmethod
    def read_target(cls, table: Table, settings: Settings, positive: str | None) -> Target:
        """The one that was chosen in another table."""
        return read_target(table, str(settings.target), positive)

    @classmethod
    def read(cls, table: Table, target: Target, settings: Settings) -> Self:
        """The question about these rows, before any model is fitted."""
        return cls(target, settings.direction, settings=settings)

    def stand_ins(self, table: Table) -> dict[str, str]:
        """Columns that only restate one of its own, each with a notice. They are left out."""
        return {}

    def find_units(self, table: Table, settings: Settings) -> tuple[Table, tuple[Unit, ...]]:
        return find_units(table, self.unit_outcomes, settings)

    def with_units(self, table: Table, units: tuple[Unit, ...]) -> Self:
        units = tuple(each for each in units if {*each.columns} <= {*table.columns})
        numbers = np.column_stack([unit.numbers(table) for unit in units]) if units else None
        return replace(self, target=replace(self.target, units=numbers), units=units)

    def fitted(self, table: Table, progress: Progress) -> Self:
        """With any models that it needs, fitted to these rows alone."""
        return self

    @property
    def columns(self) -> tuple[str, ...]:
        """The target, the question's own, and those that weigh the rows."""
        weighing = filter(None, (self.settings.count, self.settings.weight))
        return (self.target.column, *self.offer.columns(self.settings), *weighing)

    @property
    def row_conditions(self) -> tuple[Condition, ...]:
        """What a row must pass to answer it, beside having values in those columns."""
        weighing = filter(None, (self.settings.count, self.settings.weight))
        return *(Condition(name, "!=", 0.0) for name in weighing), *ends_of_range(self.settings)

    def adjusts_for(self, table: Table) -> list[str]:
        """The columns that its models read."""
        return []

    @property
    def needs(self) -> list[str]:
        """The columns without which it cannot be asked of another table."""
        return [*self.columns, *columns_of(self.units), *columns_in([self.within, *self.given])]

    # What is searched

    @cached_property
    def scored(self) -> Target:
        """The score of each row: high where the figure is high."""
        return self.target

    @property
    def outcomes(self) -> dict[str, Target]:
        """What no column should give away, by what a notice calls it."""
        return {"the target": self.target}

    @property
    def unit_outcomes(self) -> dict[str, Target]:
        """What the rows of one unit would be alike in."""
        return self.outcomes

    def take(self, rows: Bools | Ints) -> Self:
        """The same question about some of the rows, with the models as they are."""
        arrays: dict[str, Any] = {name: each[rows] for name, each in row_arrays(self).items()}
        fits = {name: each[rows] for name, each in self.fits.items()}
        return replace(self, target=self.target.take(rows), fits=fits, **arrays)

    def p_value(self, mask: Bools) -> float | None:
        """One-sided, by the test that its field expects; None to test the scores' mean."""
        return None

    # How something is allowed for

    @property
    def plain(self) -> "Question":
        """With nothing given."""
        return self

    @cached_property
    def exposure(self) -> Floats:
        """How much of a difference in the figure shows in each row's score."""
        return np.ones(len(self.target.values))

    @property
    def scale(self) -> Scale | None:
        """How two figures are compared; None if the figure is no mean of the scores."""
        return "difference" if self.scored.is_numeric else "odds"

    def against_expected(self, name: str, mask: Bools, shift: float) -> Detail:
        """For a question without a scale. The rows' scores were expected to lie `shift` higher."""
        raise NotImplementedError

    # What is shown

    def with_figures_for(self, masks: Sequence[Bools]) -> Self:
        """With its figure chosen so that all these groups have one, if it has a choice."""
        return self

    @abstractmethod
    def estimate(self, mask: Bools) -> float | None:
        """The figure in these rows; None if they are too few to have one."""

    def interval(self, mask: Bools, margins: Margins = Margins()) -> Interval | None:  # noqa: B008
        return self._interval(mask, widened_for_units(margins, self.scored, mask))

    @abstractmethod
    def _interval(self, mask: Bools, margins: Margins) -> Interval | None:
        """As if each row were a unit of its own."""

    @cached_property
    def overall(self) -> float | None:
        return self.estimate(self.target.all_rows)

    def is_beyond_rest(self, mask: Bools) -> bool | None:
        """False if the figure lies on the wrong side of the rest's; None if either is unknown."""
        return self._is_beyond(self.estimate(mask), self.estimate(~mask))

    def _is_beyond(self, inside: float | None, rest: float | None) -> bool | None:
        if inside is None or rest is None:
            return None
        return inside >= rest if self.direction == "high" else inside <= rest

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

    def details(self, mask: Bools) -> tuple[Detail, ...]:
        """What the field expects beside the figure, of these rows against the rest."""
        return ()

    def picture(self, mask: Bools) -> Picture | None:
        """Of these rows against the rest; None if the target's distribution says it all."""
        return None

    # Its wording

    @property
    @abstractmethod
    def figure_name(self) -> str:
        """A word or two for the head of a column, such as "rate"."""

    @property
    def figure_label(self) -> str:
        """The same, and whether it is weighted."""
        return "weighted " * bool(self.settings.weight) + self.figure_name

    @property
    def weighting(self) -> str:
        """What must follow a share or a mean that is not one of the rows as they stand."""
        return f" (weighted by {self.settings.weight})" if self.settings.weight else ""

    @property
    def subject(self) -> str:
        """What the figure is of, such as "class = bad"."""
        return str(self.target)

    @property
    def scores_name(self) -> str:
        return self.subject

    @property
    def positives_name(self) -> str:
        having = "with" if self.direction == "high" else "without"
        return f"the rows {having} {self.subject}{self.weighting}"

    @property
    def title(self) -> str:
        return f"Where is the {self.figure_name} of {self.subject} unusually {self.direction}?"

    @property
    def notices(self) -> tuple[str, ...]:
        """What a reader of any answer should know."""
        if self.settings.positive is None and not self.target.is_numeric:
            return (f"The class that is sought, by default, is {self.target}.", *self.remarks)
        return self.remarks

    @property
    def lacking(self) -> str:
        """Why some rows have no figure, as a clause."""
        return f"there are too few to tell the {self.figure_name}"

    def format(self, figure: float | None, *beside: float | None) -> str:
        return format_number(figure, *beside)

    def format_interval(self, interval: Interval | None) -> str:
        return " to ".join(self.format(end, *interval) for end in interval) if interval else "–"

    def statement(self, figure: str) -> str:
        """That some rows have this figure, as a clause."""
        return f"{self._statement(figure)}{self.weighting}"

    def _statement(self, figure: str) -> str:
        return f"the {self.figure_name} of {self.subject} is {figure}"
