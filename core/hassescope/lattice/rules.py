"""Implications and association rules, one at a time and as lists backed by arrays."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from typing import Any, ClassVar, Literal, NamedTuple, Self, TypeVar, get_args, overload

import numpy as np
import pandas as pd

from hassescope.base.bits import Bits, Bools, Floats, Ints
from hassescope.base.errors import InputError
from hassescope.lattice.concepts import equal_sets, pack_intent, unpack_intents
from hassescope.lattice.enumeration import least_size
from hassescope.model.context import AttributesLike, Context, NamedIntent, Names, as_list

Measure = Literal["support", "confidence", "lift"]

_MOST_PRINTED = 20
_AT_ONCE = 1_000


class Implication(NamedTuple):
    """Every object that has the premise has the conclusion too."""

    premise: NamedIntent
    conclusion: NamedIntent
    """What follows, without the premise."""
    support: int
    """The number of objects that have the premise. With none, everything follows."""

    def __str__(self) -> str:
        return arrow(self.premise.names, self.conclusion.names)


ImplicationLike = Implication | tuple[AttributesLike, AttributesLike]
"""An implication, or just its premise and its conclusion."""


def sides_of(implication: ImplicationLike) -> tuple[Names, Names]:
    """An `Implication` goes by its names, since its numbers may differ in another context."""
    if isinstance(implication, Implication):
        return implication.premise.names, implication.conclusion.names
    return Names(as_list(implication[0])), Names(as_list(implication[1]))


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


def arrow(premise: Iterable[str], conclusion: Iterable[str]) -> str:
    return f"{', '.join(premise) or '∅'} → {', '.join(conclusion) or '∅'}"


Item = TypeVar("Item", Implication, Rule)


@dataclass(frozen=True, eq=False, repr=False)
class _Packed(Sequence[Item]):
    """After the context come the arrays: one for each field of an item, with a row an item."""

    _item: ClassVar[Any]

    context: Context
    premises: Bits
    conclusions: Bits
    supports: Ints

    def __repr__(self) -> str:
        lines: list[str] = [f"{type(self).__name__}({len(self):,})"]
        lines += map(str, self[:_MOST_PRINTED])
        return "\n  ".join([*lines, *"…" * (len(self) > _MOST_PRINTED)])

    def __len__(self) -> int:
        return len(self.supports)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)

    @overload
    def __getitem__(self, index: int) -> Item: ...
    @overload
    def __getitem__(self, index: slice | Bools | Ints) -> Self: ...
    def __getitem__(self, index: int | slice | Bools | Ints) -> Item | Self:
        if isinstance(index, int | np.integer):
            return next(iter(self[np.array([index])]))
        return type(self)(self.context, *(array[index] for array in self._arrays()))

    def __iter__(self) -> Iterator[Item]:
        for start in range(0, len(self), _AT_ONCE):
            premises, conclusions, *figures = self[start : start + _AT_ONCE]._arrays()
            sides = (unpack_intents(self.context, sets) for sets in (premises, conclusions))
            yield from map(self._item, *sides, *(array.tolist() for array in figures))

    def filter(
        self,
        min_support: float = 0,
        *,
        premise: AttributesLike = (),
        conclusion: AttributesLike = (),
    ) -> Self:
        """Those that have this support, and all these attributes on each side."""
        kept = self.supports >= least_size(self.context, min_support)
        for sets, wanted in ((self.premises, premise), (self.conclusions, conclusion)):
            kept &= ~(pack_intent(self.context, wanted) & ~sets).any(axis=1)
        return self[kept]

    def to_frame(self) -> pd.DataFrame:
        """A row an item, with each side as one text."""
        premises, conclusions, *figures = self._arrays()
        columns = self._spelled(premises), self._spelled(conclusions), *figures
        return pd.DataFrame(dict(zip(self._item._fields, columns, strict=True)))

    def _arrays(self) -> list[Any]:
        return [getattr(self, each.name) for each in fields(self)[1:]]

    def _spelled(self, sets: Bits) -> Any:
        groups = equal_sets(sets)
        texts = [
            ", ".join(each.names) for each in unpack_intents(self.context, sets[groups.firsts])
        ]
        return pd.array(texts, "str").take(groups.of_each)


@dataclass(frozen=True, eq=False, repr=False)
class Implications(_Packed[Implication]):
    _item = Implication


@dataclass(frozen=True, eq=False, repr=False)
class Rules(_Packed[Rule]):
    """Association rules, which can be filtered and sorted."""

    _item = Rule

    confidences: Floats
    lifts: Floats

    def filter(
        self,
        min_support: float = 0,
        min_confidence: float = 0,
        min_lift: float = 0,
        *,
        premise: AttributesLike = (),
        conclusion: AttributesLike = (),
    ) -> Self:
        check_confidence(min_confidence)
        kept = super().filter(min_support, premise=premise, conclusion=conclusion)
        return kept[(kept.confidences >= min_confidence) & (kept.lifts >= min_lift)]

    def sort_by(self, measure: Measure) -> "Rules":
        """The highest first. Rules that tie keep their order."""
        figures = {"support": self.supports, "confidence": self.confidences, "lift": self.lifts}
        if measure not in figures:
            raise InputError(f"Sort by one of {', '.join(get_args(Measure))}, not {measure!r}.")
        return self[np.argsort(-figures[measure], kind="stable")]


def check_confidence(min_confidence: float) -> None:
    if not 0 <= min_confidence <= 1:
        raise InputError(f"The minimum confidence must be from 0 to 1, not {min_confidence}.")
