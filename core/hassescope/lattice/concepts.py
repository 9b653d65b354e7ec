"""Formal concepts, one at a time and in bulk."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, overload

import numpy as np
import pandas as pd

from hassescope.base.bits import Bits, Ints, pack, sizes, unpack, words_for
from hassescope.model.context import Context

Intent = tuple[int, ...]


class Concept(NamedTuple):
    intent: Intent
    size: int
    """The number of objects in the extent, which is `context.extent(intent)`."""
    delta: int


def concept_of(context: Context, attributes: Iterable[int]) -> Concept:
    """(B↓, B↓↑): the most general concept that has these attributes."""
    extent = context.extent(attributes)
    return Concept(context.intent(extent), int(sizes(extent)), context.delta(extent))


@dataclass(frozen=True, eq=False, repr=False)
class Concepts(Sequence[Concept]):
    """Concepts of one context by falling size, so each comes after all that are above it."""

    context: Context
    intents: Bits
    """For each concept, its attributes as a bitset."""
    sizes: Ints
    deltas: Ints
    theta: int = 1
    """The stability threshold by which they were chosen."""
    complete: bool = False
    """Whether these are all the concepts of the context."""

    @staticmethod
    def of(context: Context, concepts: Iterable[Concept]) -> "Concepts":
        """These concepts, each once."""
        listed = sorted(set(concepts), key=lambda concept: (-concept.size, concept.intent))
        intents = np.empty((len(listed), words_for(context.n_attributes)), np.uint64)
        for row, concept in zip(intents, listed, strict=True):
            row[:] = pack_intent(context, concept.intent)
        return Concepts(
            context,
            intents,
            np.array([concept.size for concept in listed], np.int64),
            np.array([concept.delta for concept in listed], np.int64),
        )

    def __repr__(self) -> str:
        stable = f" with Δ ≥ {self.theta:,}" if self.theta > 1 else ""
        return f"{type(self).__name__}({len(self):,} concept{'s' * (len(self) != 1)}{stable})"

    def __len__(self) -> int:
        return len(self.sizes)

    @overload
    def __getitem__(self, index: int) -> Concept: ...
    @overload
    def __getitem__(self, index: slice) -> list[Concept]: ...
    def __getitem__(self, index: int | slice) -> Concept | list[Concept]:
        if isinstance(index, slice):
            return [self[number] for number in range(len(self))[index]]
        intent = unpack(self.intents[index], self.context.n_attributes).nonzero()[0]
        return Concept(tuple(intent.tolist()), int(self.sizes[index]), int(self.deltas[index]))

    def find(self, intent: Iterable[int]) -> int | None:
        """The position of the concept with exactly this intent, if it is one of these."""
        found = np.flatnonzero((self.intents == pack_intent(self.context, intent)).all(axis=1))
        return int(found[0]) if len(found) else None

    def to_frame(self) -> pd.DataFrame:
        intents = [self.context.names(concept.intent) for concept in self]
        return pd.DataFrame({"intent": intents, "size": self.sizes, "delta": self.deltas})


def pack_intent(context: Context, intent: Iterable[int]) -> Bits:
    chosen = np.zeros(context.n_attributes, np.bool_)
    chosen[list(intent)] = True
    return pack(chosen)
