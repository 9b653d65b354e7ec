"""The formal context (G, M, I), and its two derivation operators."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from hassescope.base import limits
from hassescope.base.bits import Bits, Bools, Ints, pack, sizes, unpack
from hassescope.base.errors import InputError
from hassescope.model.conditions import Attribute, Condition


@dataclass(frozen=True, eq=False, repr=False)
class Context:
    """Which objects have which attributes. An intent is a sequence of attribute numbers."""

    columns: Bits
    """For each attribute, the objects that have it."""
    objects: "pd.Index[str]"
    """The objects' labels; they need not be unique, or text."""
    attributes: Sequence[Attribute]

    @classmethod
    def from_frame(cls, frame: pd.DataFrame) -> Self:
        """A context from a table of Booleans (or of 0 and 1), one row an object."""
        check_size(*frame.shape)
        cells = frame.to_numpy()
        if cells.dtype != np.bool_:
            stray = ~frame.isin([0, 1]).all().to_numpy()
            if stray.any():
                name = frame.columns[int(stray.argmax())]
                raise InputError(f"Column {name!r} holds values other than true and false.")
            cells = cells.astype(np.bool_)
        names = [Attribute.named(str(name)) for name in frame.columns.tolist()]
        return cls(pack(cells.T), frame.index, names)

    def __repr__(self) -> str:
        return f"Context({self.n_objects:,} objects, {self.n_attributes:,} attributes)"

    @property
    def n_objects(self) -> int:
        return len(self.objects)

    @property
    def n_attributes(self) -> int:
        return len(self.attributes)

    @cached_property
    def everything(self) -> Bits:
        return pack(np.ones(self.n_objects, np.bool_))

    def to_frame(self) -> pd.DataFrame:
        names = self.names(range(self.n_attributes))
        return pd.DataFrame(unpack(self.columns, self.n_objects).T, self.objects, names)

    def names(self, intent: Iterable[int]) -> list[str]:
        return [self.attributes[attribute].name for attribute in intent]

    def conditions(self, intent: Iterable[int]) -> tuple[Condition, ...]:
        return tuple(each for number in intent for each in self.attributes[number].conditions)

    def extent(self, intent: Iterable[int]) -> Bits:
        """B↓: the objects that have all these attributes."""
        extent = self.everything.copy()
        for attribute in intent:
            extent &= self.columns[attribute]
        return extent

    def mask(self, intent: Iterable[int]) -> Bools:
        """B↓, as one Boolean an object."""
        return unpack(self.extent(intent), self.n_objects)

    def losses(self, extent: Bits) -> Ints:
        """For each attribute, how many of these objects lack it."""
        return sizes(extent & ~self.columns)

    def intent(self, extent: Bits) -> tuple[int, ...]:
        """A↑: the attributes that all these objects have."""
        return tuple(np.flatnonzero(self.losses(extent) == 0).tolist())

    def delta(self, extent: Bits) -> int:
        """Δ: the fewest objects lost by adding one attribute, or all if none can be added."""
        losses = self.losses(extent)
        return int(losses[losses > 0].min(initial=int(sizes(extent))))


def check_size(n_objects: int, n_attributes: int) -> None:
    advice = "Leave out some columns, or allow fewer cuts."
    limits.check(n_objects, limits.ROWS, "rows")
    limits.check(n_attributes, limits.ATTRIBUTES, "attributes", advice)
    limits.check(n_objects * n_attributes, limits.CONTEXT_CELLS, "rows × attributes", advice)
