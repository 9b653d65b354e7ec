"""Formal concepts, one at a time and in bulk."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, overload

import numpy as np
import pandas as pd

from hassescope.base import limits
from hassescope.base.bits import Bits, Ints, pack, sizes, unpack, words_for
from hassescope.base.formatting import counted
from hassescope.model.context import AttributesLike, Context, NamedIntent, Names

Intent = tuple[int, ...]

_MOST_PRINTED = 12
_CELLS_AT_ONCE = 4_000_000


class Concept(NamedTuple):
    intent: NamedIntent
    size: int
    """The number of objects in the extent."""
    delta: int

    @property
    def attributes(self) -> Names:
        return self.intent.names

    @property
    def objects(self) -> Names:
        return self.intent.context.objects_with(self.intent)

    @property
    def extent(self) -> Names:
        return self.objects

    def __repr__(self) -> str:
        context = self.intent.context
        first = context.objects[np.flatnonzero(context.mask(self.intent))[:_MOST_PRINTED]]
        shown = ", ".join([*map(str, first), *"…" * (self.size > _MOST_PRINTED)])
        return (
            f"Concept(extent={{{shown}}}, intent={self.intent}, "
            f"size={self.size}, delta={self.delta})"
        )


def concept_of(context: Context, attributes: AttributesLike) -> Concept:
    """(B↓, B↓↑): the most general concept that has these attributes."""
    extent = context.extent(context.numbers(attributes))
    intent = NamedIntent(context.intent(extent), context)
    return Concept(intent, int(sizes(extent)), context.delta(extent))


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
        return Concepts(
            context,
            pack_intents(context, [concept.intent for concept in listed]),
            np.array([concept.size for concept in listed], np.int64),
            np.array([concept.delta for concept in listed], np.int64),
        )

    def __repr__(self) -> str:
        stable = f" with Δ ≥ {self.theta:,}" if self.theta > 1 else ""
        return f"{type(self).__name__}({counted(len(self), 'concept')}{stable})"

    def __len__(self) -> int:
        return len(self.sizes)

    @overload
    def __getitem__(self, index: int) -> Concept: ...
    @overload
    def __getitem__(self, index: slice) -> list[Concept]: ...
    def __getitem__(self, index: int | slice) -> Concept | list[Concept]:
        if isinstance(index, slice):
            return [self[number] for number in range(len(self))[index]]
        intent = unpack_intent(self.context, self.intents[index])
        return Concept(intent, int(self.sizes[index]), int(self.deltas[index]))

    def find(self, intent: AttributesLike) -> int | None:
        """The position of the concept with exactly this intent, if it is one of these."""
        found = np.flatnonzero((self.intents == pack_intent(self.context, intent)).all(axis=1))
        return int(found[0]) if len(found) else None

    def to_frame(self, objects: bool = False) -> pd.DataFrame:
        """A row for each concept. With `objects`, the column `extent` names them."""
        intents = unpack_intents(self.context, self.intents)
        names = [list(intent.names) for intent in intents]
        frame = pd.DataFrame({"intent": names, "size": self.sizes, "delta": self.deltas})
        if objects:
            limits.check(
                int(self.sizes.sum()), limits.NAMED_OBJECTS, "names of objects", "List fewer."
            )
            frame["extent"] = [list(self.context.objects_with(intent)) for intent in intents]
        return frame


def pack_intent(context: Context, intent: AttributesLike) -> Bits:
    chosen = np.zeros(context.n_attributes, np.bool_)
    chosen[context.numbers(intent)] = True
    return pack(chosen)


def pack_intents(context: Context, intents: Sequence[AttributesLike]) -> Bits:
    sets = np.empty((len(intents), words_for(context.n_attributes)), np.uint64)
    for row, intent in zip(sets, intents, strict=True):
        row[:] = pack_intent(context, intent)
    return sets


def unpack_intent(context: Context, bits: Bits) -> NamedIntent:
    return NamedIntent(unpack(bits, context.n_attributes).nonzero()[0].tolist(), context)


def unpack_intents(context: Context, sets: Bits) -> list[NamedIntent]:
    """The same for each row, many times faster than one by one."""
    intents: list[NamedIntent] = []
    width = max(1, context.n_attributes)
    step = 1 + _CELLS_AT_ONCE // width
    for start in range(0, len(sets), step):
        block = sets[start : start + step]
        numbers = (np.flatnonzero(unpack(block, width)) % width).tolist()
        ends = [0, *sizes(block).cumsum().tolist()]
        intents += [NamedIntent(numbers[low:high], context) for low, high in pairwise(ends)]
    return intents


class EqualSets(NamedTuple):
    firsts: Ints
    """The position of the first set of each group, rising."""
    of_each: Ints
    """The group of each set."""


def equal_sets(sets: Bits) -> EqualSets:
    _, firsts, of_each = np.unique(set_keys(sets), return_index=True, return_inverse=True)
    rising = np.sort(firsts)
    return EqualSets(rising, np.searchsorted(rising, firsts)[of_each])


def set_keys(sets: Bits) -> np.ndarray:
    """Each set as one value that can be sorted and compared."""
    return np.ascontiguousarray(sets).view(f"V{8 * sets.shape[1]}").ravel()
