"""What the steps of a search cost, in units of about a nanosecond.

A search counts its work and never reads the clock, so that its result is the same everywhere.
"""

from hassescope.base.compiling import inlined

SLICE = 15_000_000
"""The work between two chances to stop."""

QUEUEING = 150
"""To push or pop an entry."""
STARTING_A_COUNT = 150
BOUNDING = 6
"""To bound what one attribute can reach."""
COMPARING = 100
"""To test one set of rows against another, given their moments."""
READING_A_ROW = 2
READING_A_UNIT = 5
FINDING_A_RULE = 5_000
FINDING_A_RULE_PER_WORD = 50

WORDS_ACROSS = 12
"""The words that one unit counts when it goes across the attributes."""
CACHED_WORDS = 1 << 20
UNCACHED_SLOWDOWN = 3
"""A context of more words is read from main memory, and so many times slower."""


@inlined
def pass_over(words: int) -> int:
    """The work of one pass over a set of rows."""
    return 4 + words // 8


def of_a_count(attributes: int, mirrors: int, words: int) -> int:
    """The work of counting all attributes against one extent. Mirrors need no pass."""
    slowdown = UNCACHED_SLOWDOWN if attributes * words > CACHED_WORDS else 1
    return attributes * BOUNDING + (attributes - mirrors) * (words // 8) * slowdown
