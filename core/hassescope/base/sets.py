"""Operations on bitsets in place, for kernels."""

import numpy as np

from hassescope.base.bits import Bits, popcount
from hassescope.base.compiling import subkernel

ONE = np.uint64(1)


@subkernel
def has(bits: Bits, item: int) -> bool:
    return bool(bits[item >> 6] >> np.uint64(item & 63) & ONE)


@subkernel
def flip(bits: Bits, item: int) -> None:
    bits[item >> 6] ^= ONE << np.uint64(item & 63)


@subkernel
def copy(target: Bits, source: Bits) -> None:
    for word in range(len(source)):
        target[word] = source[word]


@subkernel
def intersect(target: Bits, other: Bits) -> None:
    for word in range(len(target)):
        target[word] &= other[word]


@subkernel
def shared(first: Bits, second: Bits) -> int:
    total = 0
    for word in range(len(first)):
        total += popcount(first[word] & second[word])
    return total
