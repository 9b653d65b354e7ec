"""The shortest rule that selects a concept's rows: a minimum generator of its intent.

Each row outside the extent must fail one condition, so this is a minimum set cover. A greedy
cover comes first, and a branch-and-bound search shortens it for as long as that is cheap.
"""

import numpy as np

from hassescope.base.bits import Bits, Ints, lowest_bit
from hassescope.base.compiling import kernel, subkernel
from hassescope.base.sets import copy, flip, has, intersect, shared

_BRANCHES = 2_000
_WORD_READS = 20_000_000
"""The search for a shorter rule ends after this many branches or words read."""


@kernel
def find_rule(columns: Bits, everything: Bits, intent: Bits, at_most: int, rule: Bits) -> bool:
    """Write a short rule into `rule`, if given room, and say exactly whether any is this short."""
    numbers = np.empty((4, len(columns) + 1), np.int64)
    attributes, best, path, witnesses = numbers[0], numbers[1], numbers[2], numbers[3]
    attributes = attributes[: _strongest(columns, intent, attributes)]
    left = np.empty((len(attributes) + 2, len(everything)), np.uint64)
    copy(left[1], everything)
    for attribute in attributes:
        intersect(left[1], columns[attribute])
    for word in range(len(everything)):
        left[0, word] = everything[word] & ~left[1, word]

    length = _greedy_cover(columns, attributes, left[0], left[1], best)
    length = _shorten(columns, attributes, left, path, witnesses, best, length, at_most)
    length = _drop_redundant(columns, left[0], left[1], best, length)
    for attribute in best[: length if len(rule) else 0]:
        flip(rule, attribute)
    return length <= at_most


@subkernel
def _implies(first: Bits, second: Bits) -> bool:
    word = 0
    while word < len(first) and not first[word] & ~second[word]:
        word += 1
    return word == len(first)


@subkernel
def _strongest(columns: Bits, intent: Bits, found: Ints) -> int:
    """List the attributes that no other one implies; of equal ones, the first."""
    count = 0
    for attribute in range(len(columns)):
        if has(intent, attribute):
            kept, is_implied = 0, False
            for other in found[:count]:
                is_implied = is_implied or _implies(columns[other], columns[attribute])
                if is_implied or not _implies(columns[attribute], columns[other]):
                    found[kept] = other
                    kept += 1
            found[kept] = attribute
            count = kept + (not is_implied)
    return count


@subkernel
def _greedy_cover(columns: Bits, attributes: Ints, outside: Bits, left: Bits, rule: Ints) -> int:
    copy(left, outside)
    length, fewest = 0, shared(left, left)
    while fewest:
        for attribute in attributes:
            passing = shared(left, columns[attribute])
            if passing < fewest:
                fewest, rule[length] = passing, attribute
        intersect(left, columns[rule[length]])
        length += 1
    return length


@subkernel
def _drop_redundant(columns: Bits, outside: Bits, left: Bits, rule: Ints, length: int) -> int:
    for place in range(length - 1, -1, -1):
        copy(left, outside)
        for other in range(length):
            if other != place:
                intersect(left, columns[rule[other]])
        if not shared(left, left):
            length -= 1
            rule[place] = rule[length]
    return length


@subkernel
def _hardest_row(columns: Bits, attributes: Ints, left: Bits) -> int:
    """A row that fails few attributes, to branch on; -1 if no row is left."""
    hardest, fewest = -1, 4
    for word in range(len(left)):
        once = left[word]
        if once:
            seen = twice = thrice = np.uint64(0)
            for attribute in attributes:
                fails = once & ~columns[attribute, word]
                thrice |= twice & fails
                twice |= seen & fails
                seen |= fails
            if once & ~twice:
                return 64 * word + lowest_bit(once & ~twice)
            rows, failures = (once & ~thrice, 2) if once & ~thrice else (once, 3)
            if failures < fewest:
                hardest, fewest = 64 * word + lowest_bit(rows), failures
    return hardest


@subkernel
def _shorten(
    columns: Bits,
    attributes: Ints,
    left: Bits,
    path: Ints,
    witnesses: Ints,
    best: Ints,
    length: int,
    at_most: int,
) -> int:
    """Depth first: some attribute that the witness row fails must be in the rule."""
    branches = min(_BRANCHES, _WORD_READS // (len(attributes) * left.shape[1] + 1))
    depth, path[0], witnesses[0] = 0, -1, _hardest_row(columns, attributes, left[0])
    while depth >= 0 and (branches > 0 or length > at_most):
        path[depth] += 1
        if path[depth] >= len(attributes) or depth >= min(length - 1, at_most):
            depth -= 1
        elif not has(columns[attributes[path[depth]]], witnesses[depth]):
            branches -= 1
            copy(left[depth + 1], left[depth])
            intersect(left[depth + 1], columns[attributes[path[depth]]])
            depth += 1
            path[depth], witnesses[depth] = -1, _hardest_row(columns, attributes, left[depth])
            if witnesses[depth] < 0:
                length = depth
                for place in range(length):
                    best[place] = attributes[path[place]]
    return length
