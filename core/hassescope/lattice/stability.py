"""Stability: the share of an extent's subsets that have exactly the concept's intent.

Kuznetsov, "On stability of a formal concept" (2007). The bounds are equation 3 of the SD-SOFIA
paper. A subset keeps the intent if it meets every *gap*: the objects that the extent loses on
the step to one lower neighbour.
"""

import math
from collections import Counter

from hassescope.base import limits
from hassescope.base.bits import Bits, pack, sizes, unpack
from hassescope.base.errors import LimitError
from hassescope.lattice.neighbours import lower_steps
from hassescope.model.context import AttributesLike, Context


def stability_bounds(context: Context, intent: AttributesLike) -> tuple[float, float]:
    """1 − Σ 2^−Δ(c, d) over the lower neighbours d, but at least 0; and 1 − 2^−Δ.

    The bottom has no lower neighbour, and both are its stability: 1.
    """
    misses = [2.0**-lost for lost in sizes(_gaps(context, intent)).tolist()]
    return max(0.0, 1 - math.fsum(misses)), 1 - max(misses, default=0.0)


def exact_stability(context: Context, intent: AttributesLike) -> float:
    """By inclusion and exclusion over the gaps, at most one term for each concept below.

    The problem is #P-complete, so a concept with very many below it raises a `LimitError`.
    """
    gaps = _gaps(context, intent)
    terms = Counter({0: 1})
    for gap in (int.from_bytes(words.tobytes(), "little") for words in gaps):
        for union, sign in list(terms.items()):
            terms[union | gap] -= sign
        if len(terms) * gaps.shape[1] > limits.STABILITY_TERMS:
            raise LimitError("Too many concepts lie below this one to count its exact stability.")
    return math.fsum(sign * 2.0 ** -union.bit_count() for union, sign in terms.items())


def _gaps(context: Context, intent: AttributesLike) -> Bits:
    """A row for each lower neighbour, a bit for each object of the extent."""
    extent = context.extent(context.numbers(intent))
    kept = unpack(context.columns[lower_steps(context, extent)], context.n_objects)
    return pack(~kept.compress(unpack(extent, context.n_objects), axis=1))
