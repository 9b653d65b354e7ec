"""The canonical basis of a context's implications (Guigues and Duquenne 1986).

Ganter's NextClosure visits, in lectic order, the sets of attributes that respect the implications
found so far. Each is an intent, or else the premise of the next implication.
"""

from collections.abc import Iterable, Iterator
from functools import reduce
from operator import or_
from typing import NamedTuple

from hassescope.base import limits
from hassescope.base.bits import sizes
from hassescope.base.errors import LimitError
from hassescope.base.progress import Progress, silent
from hassescope.lattice.concepts import Intent
from hassescope.lattice.enumeration import count_concepts
from hassescope.model.context import Context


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
    for visited, premise in enumerate(theory.closed_sets()):
        if visited % 64 == 0:
            progress(f"Finding implications: {len(basis):,} so far", intents / total)
        extent = context.extent(premise)
        if conclusion := tuple(sorted(set(context.intent(extent)).difference(premise))):
            theory.add(premise, conclusion)
            basis.append(Implication(premise, conclusion, int(sizes(extent))))
        else:
            intents += 1
    return sorted(basis, key=lambda each: (-each.support, len(each.premise), each.premise))


class _Theory:
    """Implications as bits, indexed by attribute, so that one step of a closure tries them all."""

    def __init__(self, n_attributes: int) -> None:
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

    def closed_sets(self) -> Iterator[Intent]:
        """The sets that respect the implications, including those added on the way."""
        everything = range(len(self.needing))
        lacking: list[int] | None = list(everything)
        while lacking is not None:
            yield tuple(sorted(set(everything).difference(lacking)))
            lacking = self._next_closure(lacking)

    def _next_closure(self, lacking: list[int]) -> list[int] | None:
        """Add the first attribute that implies no later one, and drop all before it.

        A set is given by the attributes that it lacks.
        """
        for position, added in enumerate(lacking):
            earlier, later = list(range(added)), lacking[position + 1 :]
            possible, forbidden = ~_union(self.needing, later), _union(self.giving, later)
            while not (firing := possible & ~_union(self.needing, earlier)) & forbidden:
                left = [attribute for attribute in earlier if not self.giving[attribute] & firing]
                if left == earlier:
                    return earlier + later
                earlier = left
        return None


def _union(index: list[int], attributes: Iterable[int]) -> int:
    return reduce(or_, map(index.__getitem__, attributes), 0)
