"""All concepts of a context, their number, and the most stable ones.

θ-Σοφια: Buzmakov, Kuznetsov and Napoli, "Fast generation of best interval patterns for
nonmonotonic constraints" (2015); Algorithm 1 of the SD-SOFIA paper.
"""

import math
from collections.abc import Callable, Sequence

import numpy as np

from hassescope.base import limits
from hassescope.base.bits import Bools, Ints, pack, sizes
from hassescope.base.errors import InputError, LimitError
from hassescope.base.progress import Progress, silent
from hassescope.lattice.concepts import Concepts
from hassescope.lattice.walk import Batch, Walk
from hassescope.model.context import Context

_BATCH = 16_384
_WIDE = 256


def all_concepts(
    context: Context, limit: int = limits.CONCEPTS, progress: Progress = silent
) -> Concepts:
    """Every concept, top and bottom included. More than `limit` raise a `LimitError`."""
    limit = min(limit, most_concepts(context))
    batches: list[Batch] = []
    if _visit_all(context, 0, limit, batches.append, progress) is None:
        raise LimitError(
            f"The lattice has more than {limit:,} concepts, which is the limit. "
            "Ask for its most stable concepts instead."
        )
    return Concepts(context, *_by_falling_size(_joined(batches)), complete=True)


def count_concepts(
    context: Context,
    limit: int = limits.CONCEPTS,
    progress: Progress = silent,
    min_support: float = 0,
) -> int | None:
    """The number of concepts, or None as soon as it is known to be more than `limit`."""
    if not min_support and context.n_attributes > max(_WIDE, 8 * context.n_objects):
        # The dual context has as many concepts, and the walk's cost grows with the attributes.
        context = context.transposed()
    return _visit_all(context, least_size(context, min_support), limit, lambda _: None, progress)


def frequent_concepts(
    context: Context, min_support: float, progress: Progress = silent
) -> Concepts:
    """The concepts with at least so many objects, or such a share of them."""
    min_size, limit = least_size(context, min_support), most_concepts(context)
    batches: list[Batch] = []
    if _visit_all(context, min_size, limit, batches.append, progress) is None:
        raise LimitError(
            f"More than {limit:,} concepts, which is the limit, have that support. "
            "Raise the minimum support."
        )
    complete = min_size <= _bottom_size(context)
    return Concepts(context, *_by_falling_size(_joined(batches)), complete=complete)


def least_size(context: Context, min_support: float) -> int:
    """A minimum support as a number of objects. Below 1 it is a share."""
    if not 0 <= min_support < math.inf:
        raise InputError(
            f"The minimum support must be a share or a number of objects, not {min_support}."
        )
    # Rounded first, since 0.07 × 100 is a little more than 7.
    return math.ceil(round(min_support * context.n_objects, 9) if min_support < 1 else min_support)


def stable_concepts(
    context: Context,
    limit: int | None = None,
    theta: int = 1,
    progress: Progress = silent,
) -> Concepts:
    """The concepts with Δ ≥ θ, for the least θ from `theta` up that leaves at most `limit`.

    Concepts of equal Δ stay or go together, so a tiny limit may leave none.
    """
    for what, value in (("The number of stable concepts", limit), ("The threshold θ", theta)):
        if value is not None and value < 1:
            raise InputError(f"{what} must be at least 1, not {value}.")
    capacity = most_concepts(context)
    walk = Walk(context)
    # From a low θ, a walk would meet many concepts only to drop them. So θ is halved until a walk
    # finds too many; as that walk goes on, θ rises to its exact value.
    trial = theta if limit is None else max(theta, context.n_objects // 2)
    while True:
        batch, reached = _sofia(walk, trial, min(limit or capacity, capacity), progress)
        if reached > trial or trial == theta:
            break
        trial = max(theta, trial // 2)
    if reached > theta and (limit is None or limit > capacity):
        raise LimitError(
            f"More than {capacity:,} concepts, which is the limit, have Δ ≥ {reached - 1:,}. "
            "Ask for fewer."
        )
    complete = reached == 1 and _bottom_size(context) > 0
    return Concepts(context, *_by_falling_size(batch), reached, complete)


def _sofia(walk: Walk, theta: int, limit: int, progress: Progress) -> tuple[Batch, int]:
    """One walk, in which θ rises whenever more than `limit` concepts have reached it."""
    top = walk.start()
    batches = [_take(top, top.deltas >= theta)]
    count = len(batches[0].sizes)
    while not walk.finished:
        progress(f"Finding stable concepts: {count:,} with Δ ≥ {theta:,}", None)
        batches.append(walk.advance(theta, min(_BATCH, 16 + limit // 8)))
        count += len(batches[-1].sizes)
        if count > limit:
            found = _joined(batches)
            theta = int(np.sort(found.deltas)[-limit - 1]) + 1
            batches = [_take(found, found.deltas >= theta)]
            count = len(batches[0].sizes)
    return _joined(batches), theta


def _visit_all(
    context: Context, min_size: int, limit: int, visit: Callable[[Batch], None], progress: Progress
) -> int | None:
    """Visit the concepts of `min_size` or more. Return their number, or None once past `limit`."""
    if context.n_attributes > _WIDE:
        # Some of the attributes make no more concepts than all, and overflow much sooner.
        part = Context(context.columns[::4], context.objects, context.attributes[::4])
        if count_concepts(part, limit, progress, min_size) is None:
            return None
    walk = Walk(context, min(min_size, context.n_objects + 1))
    top = walk.start()
    visit(_take(top, top.sizes >= min_size))
    count = int(context.n_objects >= min_size)
    if context.n_objects and min_size == _bottom_size(context) == 0:
        intent = pack(np.ones((1, context.n_attributes), np.bool_))
        visit(Batch(intent, np.zeros(1, np.int64), np.zeros(1, np.int64)))
        count += 1
    while count <= limit and not walk.finished:
        progress(f"Finding concepts: {count:,} so far", None)
        batch = walk.advance(1, min(_BATCH, limit))
        visit(batch)
        count += len(batch.sizes)
    return count if count <= limit else None


def most_concepts(context: Context) -> int:
    return min(limits.CONCEPTS, limits.INTENT_CELLS // max(1, context.n_attributes))


def _bottom_size(context: Context) -> int:
    return int(sizes(np.bitwise_and.reduce(context.columns) & context.everything))


def _joined(batches: Sequence[Batch]) -> Batch:
    return Batch(*map(np.concatenate, zip(*batches, strict=True)))


def _take(batch: Batch, chosen: Bools | Ints) -> Batch:
    return Batch(batch.intents[chosen], batch.sizes[chosen], batch.deltas[chosen])


def _by_falling_size(batch: Batch) -> Batch:
    largest = batch.sizes.max(initial=0)
    # numpy sorts narrow integers by radix, many times faster.
    shortfalls = (largest - batch.sizes).astype(np.min_scalar_type(largest))
    return _take(batch, np.argsort(shortfalls, kind="stable"))
