"""Association rules as a list that can be filtered and sorted."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, get_args, overload

import numpy as np
import pandas as pd

from hassescope.base.bits import Bits, Bools, Floats, Ints
from hassescope.base.errors import InputError
from hassescope.lattice.concepts import pack_intent, unpack_intents
from hassescope.lattice.enumeration import least_size
from hassescope.lattice.implications import arrow, spelled
from hassescope.model.context import AttributesLike, Context, NamedIntent

Measure = Literal["support", "confidence", "lift"]

_MOST_PRINTED = 10
_AT_ONCE = 10_000


class Rule(NamedTuple):
    """Of the objects that have the premise, a share has the conclusion too."""

    premise: NamedIntent
    conclusion: NamedIntent
    support: int
    """The number of objects that have both."""
    confidence: float
    """That share."""
    lift: float
    """The confidence over the conclusion's share of all objects."""

    def __str__(self) -> str:
        figures = (
            f"support {self.support:,}, confidence {self.confidence:.1%}, lift {self.lift:.2f}"
        )
        return f"{arrow(self.premise.names, self.conclusion.names)} ({figures})"


@dataclass(frozen=True, eq=False, repr=False)
class Rules(Sequence[Rule]):
    """Rules of one context, backed by arrays with a row a rule."""

    context: Context
    premises: Bits
    conclusions: Bits
    supports: Ints
    confidences: Floats
    lifts: Floats

    def __repr__(self) -> str:
        lines = [f"Rules({len(self):,} rule{'s' * (len(self) != 1)})", *self[:_MOST_PRINTED]]
        return "\n  ".join(map(str, [*lines, *"…" * (len(self) > _MOST_PRINTED)]))

    def __len__(self) -> int:
        return len(self.supports)

    @overload
    def __getitem__(self, index: int) -> Rule: ...
    @overload
    def __getitem__(self, index: slice | Bools | Ints) -> "Rules": ...
    def __getitem__(self, index: int | slice | Bools | Ints) -> "Rule | Rules":
        if isinstance(index, int | np.integer):
            return next(iter(self[np.array([index])]))
        figures = self.supports[index], self.confidences[index], self.lifts[index]
        return Rules(self.context, self.premises[index], self.conclusions[index], *figures)

    def __iter__(self) -> Iterator[Rule]:
        for start in range(0, len(self), _AT_ONCE):
            part = self[start : start + _AT_ONCE]
            yield from map(
                Rule,
                unpack_intents(self.context, part.premises),
                unpack_intents(self.context, part.conclusions),
                part.supports.tolist(),
                part.confidences.tolist(),
                part.lifts.tolist(),
            )

    def filter(
        self,
        min_support: float = 0,
        min_confidence: float = 0,
        min_lift: float = 0,
        premise: AttributesLike = (),
        conclusion: AttributesLike = (),
    ) -> "Rules":
        """The rules that reach these figures, and have all these attributes on each side."""
        check_confidence(min_confidence)
        kept = self.supports >= least_size(self.context, min_support)
        kept &= (self.confidences >= min_confidence) & (self.lifts >= min_lift)
        for sets, wanted in ((self.premises, premise), (self.conclusions, conclusion)):
            kept &= ~(pack_intent(self.context, wanted) & ~sets).any(axis=1)
        return self[kept]

    def sort_by(self, measure: Measure, descending: bool = True) -> "Rules":
        """Rules that tie keep their order."""
        figures = {"support": self.supports, "confidence": self.confidences, "lift": self.lifts}
        if measure not in figures:
            raise InputError(f"Sort by one of {', '.join(get_args(Measure))}, not {measure!r}.")
        return self[np.argsort(figures[measure] * (-1 if descending else 1), kind="stable")]

    def to_frame(self) -> pd.DataFrame:
        rows = [(spelled(each.premise), spelled(each.conclusion), *each[2:]) for each in self]
        return pd.DataFrame(rows, columns=Rule._fields)


def check_confidence(min_confidence: float) -> None:
    if not 0 <= min_confidence <= 1:
        raise InputError(f"The minimum confidence must be from 0 to 1, not {min_confidence}.")
