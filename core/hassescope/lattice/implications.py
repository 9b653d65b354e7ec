"""The canonical basis of a context's implications (Guigues and Duquenne 1986).

Ganter's NextClosure visits, in lectic order, the sets of attributes that respect the implications
found so far. Each is an intent, or else the premise of the next implication. Sets are Python
integers here, with attribute m as bit m.
"""

from collections.abc import Iterator
from typing import NamedTuple

from hassescope import limits
from hassescope.bits import sizes
from hassescope.context import Context
from hassescope.errors import LimitError
from hassescope.lattice.concepts import Intent
from hassescope.lattice.enumeration import count_concepts
from hassescope.progress import Progress, silent


class Implication(NamedTuple):
    """Every object that has the premise has the conclusion too."""

    premise: Intent
    conclusion: Intent
    """What follows, without the premise. Together they are an intent."""
    support: int
    """The number of objects that have the premise. With none, everything follows."""


def canonical_basis(context: Context, progress: Progress = silent) -> list[Implication]:
    """The fewest implications from which all others follow, by falling support."""
    total = count_concepts(context, limits.BASIS_CONCEPTS, progress)
    if total is None:
        raise LimitError(
            f"The lattice has more than {limits.BASIS_CONCEPTS:,} concepts, "
            "which is the limit for listing its implications."
        )
    basis: list[Implication] = []
    theory, intents = _Theory(context.n_attributes), 0
    for visited, closed in enumerate(theory.closed_sets()):
        if visited % 64 == 0:
            progress(f"Finding implications: {len(basis):,} so far", intents / total)
        premise = tuple(_members(closed))
        extent = context.extent(premise)
        if conclusion := tuple(m for m in context.intent(extent) if not closed >> m & 1):
            theory.add(premise, conclusion)
            basis.append(Implication(premise, conclusion, int(sizes(extent))))
        else:
            intents += 1
    return sorted(basis, key=lambda each: (-each.support, len(each.premise), each.premise))


class _Theory:
    """Implications, indexed by attribute so that one step of a closure tries them all."""

    def __init__(self, n_attributes: int) -> None:
        self.everything = (1 << n_attributes) - 1
        self.count = 0
        self.needing = [0] * n_attributes
        """For each attribute, the implications that have it in their premise."""
        self.giving = [0] * n_attributes
        """For each attribute, the implications that have it in their conclusion."""

    def add(self, premise: Intent, conclusion: Intent) -> None:
        for index, attributes in ((self.needing, premise), (self.giving, conclusion)):
            for attribute in attributes:
                index[attribute] |= 1 << self.count
        self.count += 1

    def closed_sets(self) -> Iterator[int]:
        """The sets that respect the implications, including those added on the way."""
        closed = 0
        yield closed
        while closed != self.everything:
            for attribute in _members(self.everything & ~closed):
                prefix = (closed >> attribute | 1) << attribute
                if (following := self._close(prefix, attribute)) is not None:
                    closed = following
                    yield closed
                    break

    def _close(self, attributes: int, added: int) -> int | None:
        """All that follows from these attributes, or None if any of it is beyond `added`."""
        while True:
            lacking = list(_members(self.everything & ~attributes))
            firing = (1 << self.count) - 1
            for attribute in lacking:
                firing &= ~self.needing[attribute]
            implied = sum(1 << each for each in lacking if self.giving[each] & firing)
            if implied >> added:
                return None
            if not implied:
                return attributes
            attributes |= implied


def _members(attributes: int) -> Iterator[int]:
    return (number for number, bit in enumerate(reversed(f"{attributes:b}")) if bit == "1")
