"""The formal context (G, M, I), and its two derivation operators."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, Self, overload

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from hassescope.base import limits
from hassescope.base.bits import Bits, Bools, Ints, pack, sizes, unpack, words_for
from hassescope.base.display import Displayed
from hassescope.base.errors import InputError, suggestion
from hassescope.model.conditions import Attribute, Condition

_CELLS_AT_ONCE = 1_000_000
_MOST_SUGGESTED = 10_000

AttributesLike = Iterable[str] | Iterable[int]
"""Attributes by name or by number. A single name may stand alone."""


class Names(list[Any]):
    """Names of objects or attributes. Its type tells them from numbers even if there are none."""


@dataclass(frozen=True, eq=False, repr=False)
class Context(Displayed):
    """Which objects have which attributes.

    People give names and get names. The algorithms give attribute numbers, and objects as bits.
    """

    columns: Bits
    """For each attribute, the objects that have it."""
    objects: "pd.Index[str]"
    """The objects' labels; they need not be unique, or text."""
    attributes: Sequence[Attribute]
    notices: tuple[str, ...] = ()
    """On how its source was read, such as the guess that a file's rows are baskets."""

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
        return cls.from_cells(cells, frame.index, map(str, frame.columns.tolist()))

    @classmethod
    def from_cells(cls, cells: Bools, objects: Any, attributes: Iterable[str]) -> Self:
        """A context from Booleans, one row an object, and the names of its rows and columns."""
        return cls(pack(cells.T), pd.Index(objects), list(map(Attribute.named, attributes)))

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

    @cached_property
    def supports(self) -> Ints:
        """For each attribute, how many objects have it."""
        return sizes(self.columns)

    @cached_property
    def mirrors(self) -> Bools:
        """Whether each attribute is the opposite of the one before it, as x > 3 is of x ≤ 3."""
        opposed = (np.array_equal(a ^ b, self.everything) for a, b in pairwise(self.columns))
        return np.array([False, *opposed])[: self.n_attributes]

    @property
    def cells(self) -> Bools:
        """The crosses, one row an object."""
        return unpack(self.columns, self.n_objects).T

    @property
    def attribute_names(self) -> list[str]:
        return [attribute.name for attribute in self.attributes]

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame(self.cells, self.objects, self.attribute_names)

    def select(
        self, objects: Bools | Ints | None = None, attributes: Bools | Ints | None = None
    ) -> "Context":
        """The subcontext of some objects and attributes, each given as positions or as a mask."""
        kept = np.arange(self.n_attributes)[slice(None) if attributes is None else attributes]
        columns, labels = self.columns[kept], self.objects
        if objects is not None:
            rows = np.arange(self.n_objects)[objects]
            whole, labels = columns, labels[rows]
            columns = np.empty((len(kept), words_for(len(rows))), np.uint64)
            step = 1 + _CELLS_AT_ONCE // (self.n_objects + 1)
            for start in range(0, len(kept), step):
                block = unpack(whole[start : start + step], self.n_objects)
                columns[start : start + step] = pack(block.take(rows, axis=1))
        return Context(columns, labels, [self.attributes[number] for number in kept.tolist()])

    def transposed(self) -> "Context":
        """The dual context, in which objects and attributes have changed places."""
        return Context.from_cells(
            self.cells.T, self.attribute_names, map(str, self.objects.tolist())
        )

    def names(self, intent: AttributesLike) -> list[str]:
        return [self.attributes[attribute].name for attribute in self.numbers(intent)]

    def numbers(self, attributes: AttributesLike) -> list[int]:
        return [
            self._number(each) if isinstance(each, str) else each for each in as_list(attributes)
        ]

    def _number(self, name: str) -> int:
        numbers = self._numbers_by_name.get(name)
        if numbers is None:
            hint = suggestion(name, self._numbers_by_name)
            raise InputError(f"There is no attribute {name!r}. {hint}")
        if len(numbers) > 1:
            raise InputError(f"{len(numbers)} attributes are named {name!r}.")
        return numbers[0]

    @cached_property
    def _numbers_by_name(self) -> dict[str, list[int]]:
        numbers: dict[str, list[int]] = {}
        for number, attribute in enumerate(self.attributes):
            numbers.setdefault(attribute.name, []).append(number)
        return numbers

    def conditions(self, intent: Iterable[int]) -> tuple[Condition, ...]:
        return tuple(each for number in intent for each in self.attributes[number].conditions)

    @overload
    def extent(self, intent: Iterable[int]) -> Bits: ...
    @overload
    def extent(self, intent: Iterable[str]) -> Names: ...
    def extent(self, intent: AttributesLike) -> Bits | Names:
        """B↓: the objects that have all these attributes, as names for names, bits for numbers."""
        attributes: Any = intent if isinstance(intent, tuple) else as_list(intent)
        if isinstance(attributes[0], str) if attributes else isinstance(intent, Names):
            return self.objects_with(attributes)
        return self._extent(attributes)

    def mask(self, intent: AttributesLike) -> Bools:
        """B↓, as one Boolean an object."""
        return unpack(self._extent([intent] if isinstance(intent, str) else intent), self.n_objects)

    def _extent(self, intent: Iterable[str | int]) -> Bits:
        extent, columns = self.everything.copy(), self.columns
        for each in intent:
            extent &= columns[self._number(each) if isinstance(each, str) else each]
        return extent

    def objects_with(self, attributes: AttributesLike) -> Names:
        """B↓, as names."""
        return Names(self.objects[self.mask(attributes)].tolist())

    def losses(self, extent: Bits) -> Ints:
        """For each attribute, how many of these objects lack it."""
        return sizes(extent) - sizes(extent & self.columns)

    @overload
    def intent(self, extent: Bits | Bools) -> tuple[int, ...]: ...  # type: ignore[overload-overlap]
    @overload
    def intent(self, extent: Iterable[Any]) -> Names: ...
    def intent(self, extent: Iterable[Any]) -> tuple[int, ...] | Names:
        """A↑: the attributes that all these objects have: names for names, numbers for a mask."""
        if isinstance(extent, np.ndarray) and extent.dtype == np.uint64:
            return tuple(np.flatnonzero(self.losses(extent) == 0).tolist())
        given = extent if isinstance(extent, (np.ndarray, pd.Series)) else as_list(extent)
        is_mask = infer_dtype(given) == "boolean"
        mask = self._aligned(given) if is_mask else self._labelled(list(given))
        shared = self.intent(pack(mask))
        return NamedIntent(shared, self) if is_mask else Names(self.names(shared))

    def attributes_of(self, objects: Iterable[Any]) -> Names:
        """A↑, as names, for objects given by name or as a mask."""
        return Names(self.names(self.intent(objects)))

    def _aligned(self, mask: Any) -> Bools:
        if len(mask) != self.n_objects:
            raise InputError(f"The mask has {len(mask):,} values for {self.n_objects:,} objects.")
        if isinstance(mask, pd.Series):
            if self.objects.is_unique and self.objects.isin(mask.index).all():
                mask = mask.reindex(self.objects)
            mask = mask.fillna(False)
        return np.asarray(mask, np.bool_)

    def _labelled(self, labels: list[Any]) -> Bools:
        for label in labels:
            if label not in self.objects:
                hint = suggestion(str(label), map(str, self.objects[:_MOST_SUGGESTED]))
                raise InputError(f"There is no object {label!r}. {hint}")
        return np.asarray(self.objects.isin(labels))

    def delta(self, extent: Bits) -> int:
        """Δ: the fewest objects lost by adding one attribute, or all if none can be added."""
        losses = self.losses(extent)
        return int(losses[losses > 0].min(initial=int(sizes(extent))))


class NamedIntent(tuple[int, ...]):
    """Attribute numbers that know their context, and so print as names."""

    context: Context

    def __new__(cls, numbers: Iterable[int], context: Context) -> Self:
        intent = tuple.__new__(cls, numbers)
        intent.context = context
        return intent

    def __getnewargs__(self) -> tuple[Any, ...]:
        return tuple(self), self.context

    def __repr__(self) -> str:
        return f"{{{', '.join(self.names)}}}"

    def __contains__(self, attribute: object) -> bool:
        return attribute in (self.names if isinstance(attribute, str) else tuple(self))

    @property
    def names(self) -> Names:
        return Names(self.context.attributes[number].name for number in self)


def as_list(items: Iterable[Any]) -> list[Any]:
    """A name that stands alone is one item, not its letters."""
    return [items] if isinstance(items, str) else list(items)


def check_size(n_objects: int, n_attributes: int) -> None:
    advice = "Leave out some columns, or allow fewer cuts."
    limits.check(n_objects, limits.ROWS, "rows")
    limits.check(n_attributes, limits.ATTRIBUTES, "attributes", advice)
    limits.check(n_objects * n_attributes, limits.CONTEXT_CELLS, "rows × attributes", advice)
