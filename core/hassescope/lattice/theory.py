"""A set of implications without a context, and the sets of attributes that respect it."""

from collections.abc import Iterable
from functools import reduce
from operator import or_
from typing import NamedTuple

from hassescope.lattice.concepts import Intent


class Theory(NamedTuple):
    """Implications as bits, indexed by attribute, so that one step of a closure tries them all."""

    size: int
    needing: tuple[int, ...]
    """For each attribute, the implications that have it in their premise."""
    giving: tuple[int, ...]
    """For each attribute, the implications that have it in their conclusion."""

    @classmethod
    def empty(cls, n_attributes: int) -> "Theory":
        return cls(0, (0,) * n_attributes, (0,) * n_attributes)

    def plus(self, premise: Intent, conclusion: Intent) -> "Theory":
        needing, giving = list(self.needing), list(self.giving)
        for index, attributes in ((needing, premise), (giving, conclusion)):
            for attribute in attributes:
                index[attribute] |= 1 << self.size
        return Theory(self.size + 1, tuple(needing), tuple(giving))

    def without_last(self) -> "Theory":
        others = (1 << self.size - 1) - 1
        needing = tuple(each & others for each in self.needing)
        return Theory(self.size - 1, needing, tuple(each & others for each in self.giving))

    def closure(self, attributes: Iterable[int]) -> Intent:
        """These attributes and all that follows from them."""
        lacking, _ = self._narrowed(self._others(attributes), ())
        return self._others(lacking)

    def broken(self, having: Iterable[int], lacking: Intent) -> int | None:
        """The position of an implication that leads from `having` to one of `lacking`, if any."""
        _, breaking = self._narrowed(self._others([*having, *lacking]), lacking)
        return (breaking & -breaking).bit_length() - 1 if breaking else None

    def next_closed(self, attributes: Intent) -> Intent | None:
        """Ganter's NextClosure: the lectically next set that respects the implications.

        Add the first attribute that implies no later one, and drop all before it.
        """
        lacking = self._others(attributes)
        for position, added in enumerate(lacking):
            later = lacking[position + 1 :]
            earlier, breaking = self._narrowed(tuple(range(added)), later)
            if not breaking:
                return self._others(earlier + later)
        return None

    def _narrowed(self, lacking: Intent, barred: Intent) -> tuple[Intent, int]:
        """Close the set of all other attributes.

        Return what it still lacks, and the implications that stopped it by giving a barred one.
        """
        possible, forbidden = ~_union(self.needing, barred), _union(self.giving, barred)
        while not (firing := possible & ~_union(self.needing, lacking)) & forbidden:
            left = tuple(each for each in lacking if not self.giving[each] & firing)
            if left == lacking:
                break
            lacking = left
        return lacking, firing & forbidden

    def _others(self, attributes: Iterable[int]) -> Intent:
        return tuple(sorted(set(range(len(self.needing))).difference(attributes)))


def _union(index: tuple[int, ...], attributes: Iterable[int]) -> int:
    return reduce(or_, map(index.__getitem__, attributes), 0)
