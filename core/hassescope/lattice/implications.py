"""The canonical basis of a context's implications (Guigues and Duquenne 1986)."""

import numpy as np

from hassescope.base import limits
from hassescope.base.bits import Bits, pack, sizes, unpack
from hassescope.base.errors import LimitError
from hassescope.base.progress import Progress, silent
from hassescope.lattice.enumeration import count_concepts, least_size, most_concepts
from hassescope.lattice.pseudo_intents import PremiseWalk
from hassescope.lattice.rules import Implication, Implications
from hassescope.model.context import AttributesLike, Context, NamedIntent

_UNCOUNTED_WORK = 100_000_000
"""A longer walk has its concepts counted, to report its share or to be refused early."""
_ADVICE = "Ask for the implications with a minimum support, or raise it."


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
    min_size = min(least_size(context, min_support), context.n_objects + 1)
    most = min(limits.IMPLICATIONS, limits.IMPLICATION_CELLS // max(1, context.n_attributes))
    walk, total = PremiseWalk(context, min_size), None
    while not walk.finished:
        if total is None and walk.work > _UNCOUNTED_WORK:
            total = _number_of_intents(context, min_size, progress)
        share = walk.n_intents / total if total else None
        progress(f"Finding implications: {walk.n_implications:,} so far", share)
        walk.advance()
        if walk.n_implications > most:
            raise LimitError(
                f"The basis has more than {most:,} implications, which is the limit. {_ADVICE}"
            )
    found = walk.found()
    keys = *_alphabetical_keys(found.premises), sizes(found.premises), -found.supports
    listed = np.lexsort(keys)
    conclusions = found.closures & ~found.premises
    return Implications(context, found.premises, conclusions, found.supports)[listed]


def _alphabetical_keys(sets: Bits) -> Bits:
    """Keys for `np.lexsort` that order sets of one size as the tuples of their numbers."""
    return ~pack(unpack(sets, 64 * sets.shape[1])[:, ::-1]).T


def _number_of_intents(context: Context, min_size: int, progress: Progress) -> int:
    limit = most_concepts(context)
    total = count_concepts(context, limit, progress, min_size)
    if total is None:
        raise LimitError(
            f"The lattice has more than {limit:,} concepts, "
            f"which is the limit for listing its implications. {_ADVICE}"
        )
    return total
