"""Sets of rows as arrays of 64-bit words."""

from collections.abc import Callable
from typing import Any, cast

import numba
import numpy as np
from numba.extending import intrinsic
from numpy.typing import NDArray

Bits = NDArray[np.uint64]
Bools = NDArray[np.bool_]
Floats = NDArray[np.float64]
Ints = NDArray[np.int64]


def _bit_count(operation: Callable[[Any, Any], Any]) -> Callable[[Any], int]:
    def typed(_typing_context: Any, _word: Any) -> Any:
        def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
            return operation(builder, arguments[0])

        return numba.int64(numba.uint64), generate

    return cast(Callable[[Any], int], intrinsic(typed))


popcount = _bit_count(lambda builder, word: builder.ctpop(word))
"""In a kernel: the number of set bits of a word. Loops over it vectorise."""

lowest_bit = _bit_count(
    lambda builder, word: builder.cttz(word, numba.core.cgutils.false_bit),
)
"""In a kernel: the position of a word's lowest set bit."""


def words_for(count: int) -> int:
    return max(1, (count + 63) // 64)


def pack(mask: Bools) -> Bits:
    """Booleans along the last axis as words. Item i is bit i % 64 of word i // 64."""
    packed = np.zeros((*mask.shape[:-1], 8 * words_for(mask.shape[-1])), np.uint8)
    packed[..., : (mask.shape[-1] + 7) // 8] = np.packbits(mask, axis=-1, bitorder="little")
    return packed.view(np.uint64)


def unpack(bits: Bits, count: int) -> Bools:
    """The inverse of `pack`."""
    octets = np.ascontiguousarray(bits).view(np.uint8)
    return np.unpackbits(octets, axis=-1, count=count, bitorder="little").view(np.bool_)


def sizes(bits: Bits) -> Ints:
    """The number of members of each set along the last axis."""
    return cast(Ints, np.bitwise_count(bits).sum(axis=-1, dtype=np.int64))
