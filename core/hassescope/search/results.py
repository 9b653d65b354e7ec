"""What a search shows while it runs, and what it leaves."""

from collections.abc import Callable, Sequence
from typing import Literal, Self

import msgspec

from hassescope.model.change import GroupChange
from hassescope.model.conditions import Condition


class Moment(msgspec.Struct, frozen=True):
    """The state of a search after some steps. A step expands one entry of the queue."""

    step: int
    theta: int
    queue: int
    best: float
    """The best quality seen, at any Δ."""
    front: tuple[tuple[int, float], ...]
    """(Δ, quality) by rising Δ, with the points below θ."""


Pace = Literal["run", "step", "stop"]

Watch = Callable[[Sequence[Moment], int], Pace]
"""Called before each slice of a search with the first round's trace so far, whose last moment
is the present, and the number of the round, from 1. It answers whether to run a slice, make one
step or stop. To pause, it takes its time."""


Ending = Literal["evidence", "top", "stopped"]
"""Why a list ends: no further rule qualifies, it is as long as was asked, or it was stopped."""


class Alternative(msgspec.Struct, frozen=True):
    rule: str
    conditions: tuple[Condition, ...]
    size: int
    overlap: float
    """The rows in both rules over the rows in either."""


class Subgroup(msgspec.Struct, frozen=True, kw_only=True):
    rule: str
    conditions: tuple[Condition, ...]
    size: int
    positives: int | None = None
    mean: float | None = None
    quality: float
    delta: int
    certified: bool
    """Whether its Δ reaches the θ of its round, so that no rule with such a Δ is better."""
    earned: bool | None = None
    """Whether it passed the test of evidence; None if there was no test."""
    estimate: float | None = None
    interval: tuple[float, float] | None = None
    rest: float | None = None
    """The question's figure in its rows, a 95% interval that allows for the search, and outside."""
    added: int | None = None
    """Its rows that no earlier rule of the list has."""
    covered: float | None = None
    """The share of the positives that it and the earlier rules hold."""
    p_value: float | None = None
    alternatives: tuple[Alternative, ...] = ()
    """Other short rules that take nearly the same rows."""
    change: GroupChange | None = None
    """If the question is why something changed."""
    generator: tuple[int, ...]
    """The rule, as attributes of the context."""
    intent: tuple[int, ...]

    @property
    def is_finding(self) -> bool:
        """Whether it passed the test of evidence, or there was none."""
        return self.earned is not False


class Findings(msgspec.Struct, frozen=True, kw_only=True):
    """The outcome of a search. θ, the front and the trace are those of its first round."""

    theta: int
    subgroups: tuple[Subgroup, ...]
    """The best first, then each the one that adds most."""
    front: tuple[Subgroup, ...]
    """By rising Δ, from θ up."""
    trace: tuple[Moment, ...]
    peak_queue: int
    seconds: float
    stopped: bool
    """A stopped search certifies nothing."""
    ending: Ending | None = None
    """None while more rules are being sought."""
    is_proven_apart: bool = False
    """Whether a round of its own proved the first rule, or that there is none, despite θ > 1."""
    is_exhaustive: bool = False
    """Whether each rule is proven best, and so is the list's end: no L could change it."""
    opposite: Subgroup | None = None
    """A small group that stands out the other way, and more so than any that was sought."""
    is_first_finer: bool = False
    """Whether the first round gave no rule, and a round on finer cuts did."""

    @property
    def proves_first(self) -> bool:
        """Whether no rule at all beats the first, whatever its Δ."""
        return not self.stopped and (self.theta == 1 or self.is_proven_apart)

    def as_stopped(self) -> Self:
        """With the rules so far, and no proof."""
        listed = tuple(msgspec.structs.replace(each, certified=False) for each in self.subgroups)
        return msgspec.structs.replace(
            self, subgroups=listed, front=(), stopped=True, ending="stopped", is_exhaustive=False
        )
