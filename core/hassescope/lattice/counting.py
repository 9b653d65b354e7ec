"""The extents of many sets of attributes, counted at once."""

from collections.abc import Iterator

import numpy as np

from hassescope.base.bits import Bits, Ints, lowest_bit, popcount
from hassescope.base.compiling import kernel
from hassescope.base.progress import Progress
from hassescope.base.sets import ONE
from hassescope.model.context import Context

_WORDS_AT_ONCE = 100_000_000
_CELLS_AT_ONCE = 1_000_000


def supports_of(context: Context, sets: Bits, doing: str, progress: Progress) -> Ints:
    """For each set of attributes, how many objects have it."""
    blocks = _counted(context, sets, context.columns[:0], doing, progress)
    return np.concatenate([sizes for sizes, _ in blocks])


def shared_counts(
    context: Context, sets: Bits, doing: str, progress: Progress
) -> Iterator[tuple[Ints, Ints]]:
    """Block by block: the sizes of the sets' extents, and how many in each have each attribute."""
    return _counted(context, sets, context.columns, doing, progress)


def _counted(
    context: Context, sets: Bits, others: Bits, doing: str, progress: Progress
) -> Iterator[tuple[Ints, Ints]]:
    height = len(context.everything)
    words, places = np.empty(height, np.uint64), np.empty(height, np.int64)
    step = 1 + min(
        _WORDS_AT_ONCE // (others.size + 8 * height), _CELLS_AT_ONCE // (len(others) + 1)
    )
    for start in range(0, max(1, len(sets)), step):
        progress(doing, start / max(1, len(sets)))
        block = np.ascontiguousarray(sets[start : start + step])
        sizes = np.empty(len(block), np.int64)
        counts = np.empty((len(block), len(others)), np.int64)
        _count(context.columns, context.everything, block, others, words, places, sizes, counts)
        yield sizes, counts


@kernel
def _count(
    columns: Bits,
    everything: Bits,
    sets: Bits,
    others: Bits,
    words: Bits,
    places: Ints,
    sizes: Ints,
    counts: Ints,
) -> None:
    for row in range(len(sets)):
        for place in range(len(words)):
            words[place] = everything[place]
        for part in range(sets.shape[1]):
            left = sets[row, part]
            while left:
                attribute = 64 * part + lowest_bit(left)
                left &= left - ONE
                for place in range(len(words)):
                    words[place] &= columns[attribute, place]
        kept = size = 0
        for place in range(len(words)):
            word = words[place]
            words[kept], places[kept] = word, place
            kept += word != 0
            size += popcount(word)
        sizes[row] = size
        for other in range(len(others)):
            count = 0
            for number in range(kept):
                count += popcount(words[number] & others[other, places[number]])
            counts[row, other] = count
