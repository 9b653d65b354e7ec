"""Implications between attributes, and their canonical basis (Guigues and Duquenne 1986)."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from hassescope.base import limits
from hassescope.base.bits import Bits, pack, sizes, unpack
from hassescope.base.errors import LimitError
from hassescope.base.progress import Progress, silent
from hassescope.lattice.concepts import unpack_intents
from hassescope.lattice.enumeration import count_concepts, least_size
from hassescope.lattice.pseudo_intents import Found, PremiseWalk
from hassescope.model.context import AttributesLike, Context, NamedIntent

MOST_IMPLICATIONS = 1_000_000
_MOST_CELLS = 200_000_000
"""Of implications × attributes."""
_UNCOUNTED_WORK = 4_000_000
"""Up to so many intents × attributes, the walk is over before counting the concepts would pay."""
_ADVICE = "Ask for the implications with a minimum support, or raise it."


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


class Implications(list[Implication]):
    def to_frame(self) -> pd.DataFrame:
        rows = [(spelled(each.premise), spelled(each.conclusion), each.support) for each in self]
        return pd.DataFrame(rows, columns=Implication._fields)


def spelled(intent: NamedIntent) -> str:
    return ", ".join(intent.names)


def arrow(premise: Iterable[str], conclusion: Iterable[str]) -> str:
    return f"{', '.join(premise) or '∅'} → {', '.join(conclusion) or '∅'}"


def implication_in(
    context: Context, premise: AttributesLike, conclusion: AttributesLike
) -> Implication:
    """An implication between the context's attributes, whether or not it holds there."""
    given = sorted(set(context.numbers(premise)))
    gained = sorted(set(context.numbers(conclusion)).difference(given))
    support = int(sizes(context.extent(given)))
    return Implication(NamedIntent(given, context), NamedIntent(gained, context), support)


def canonical_basis(
    context: Context, progress: Progress = silent, min_support: float = 0
) -> Implications:
    """The fewest implications from which all others follow, by falling support.

    With `min_support`, those of them whose premise so many objects have, or such a share.
    """
    premises, closures, supports = packed_basis(context, min_support, progress)
    sides = unpack_intents(context, premises), unpack_intents(context, closures & ~premises)
    return Implications(map(Implication._make, zip(*sides, supports.tolist(), strict=True)))


def packed_basis(context: Context, min_support: float, progress: Progress) -> Found:
    """The same as arrays."""
    min_size = min(least_size(context, min_support), context.n_objects + 1)
    most = min(MOST_IMPLICATIONS, _MOST_CELLS // max(1, context.n_attributes))
    walk, total = PremiseWalk(context, min_size), None
    while not walk.finished:
        if total is None and walk.n_intents * context.n_attributes > _UNCOUNTED_WORK:
            total = _number_of_intents(context, min_size, progress)
        share = walk.n_intents / total if total else None
        progress(f"Finding implications: {walk.n_implications:,} so far", share)
        walk.advance()
        if walk.n_implications > most:
            raise LimitError(
                f"The basis has more than {most:,} implications, which is the limit. {_ADVICE}"
            )
    found = walk.found()
    keys = *alphabetical_keys(found.premises), sizes(found.premises), -found.supports
    listed = np.lexsort(keys)
    return Found(found.premises[listed], found.closures[listed], found.supports[listed])


def alphabetical_keys(sets: Bits) -> Bits:
    """Keys for `np.lexsort` that order sets of one size as the tuples of their numbers."""
    return ~pack(unpack(sets, 64 * sets.shape[1])[:, ::-1]).T


def _number_of_intents(context: Context, min_size: int, progress: Progress) -> int:
    total = count_concepts(context, limits.CONCEPTS, progress, min_size)
    if total is None:
        raise LimitError(
            f"The lattice has more than {limits.CONCEPTS:,} concepts, "
            f"which is the limit for listing its implications. {_ADVICE}"
        )
    return total
