"""How much work each round may do before θ rises by itself: L bounds time as well as memory."""

from typing import NamedTuple

from hassescope.model.context import Context
from hassescope.model.settings import Settings
from hassescope.model.target import Target
from hassescope.search.kernels import work
from hassescope.search.kernels.space import find_mirrors

_FOR_CONCEPTS = 200_000
"""The work for each entry that may be queued, in the search without a test."""
_LEAST_FOR_CONCEPTS = 300_000_000
_COUNTS = 0.5
"""Earned rules get so many counts of all attributes for each entry, to follow the table's size."""
_LEAST_COUNT = 40_000
_LEAST_ENTRIES = 5_000
_READINGS = 60
"""Checking a later rule reads the rows one by one, which in a narrow table outweighs all counts."""
_READINGS_FOR_UNITS = 1_000
"""With units, many rules pass on their rows and must then be read."""


class Efforts(NamedTuple):
    front: float
    first: float
    """To prove the first rule alone, if the front took too long."""
    proof: float
    """For a later rule, as long as the whole list can still be proven."""
    find: float
    """For a later rule otherwise. The best one is found early; it is the proof that takes long."""
    shuffle: float


def efforts(context: Context, target: Target, settings: Settings) -> Efforts:
    entries = max(settings.memory_limit, _LEAST_ENTRIES)
    attributes, words = context.columns.shape
    count = work.of_a_count(attributes, int(find_mirrors(context).sum()), words)
    first = entries * _COUNTS * max(count, _LEAST_COUNT)
    on_a_small_table = entries * _COUNTS * _LEAST_COUNT
    all_pairs = count * attributes / 2
    readings = _READINGS if target.units is None else _READINGS_FOR_UNITS
    checks = readings * work.READING_A_ROW * context.n_objects
    first = max(first, 4 * checks)
    find = max(first / 25, min(all_pairs, first), checks)
    proof = max(on_a_small_table / 5, find)
    if settings.tests_evidence:
        # A front takes thousands of counts. Where those cost too much, it gets only a start.
        front = on_a_small_table / (2 if count <= _LEAST_COUNT / 2 else 16)
        return Efforts(front, first, proof, find, find)
    concepts = float(settings.memory_limit * _FOR_CONCEPTS)
    return Efforts(max(concepts, _LEAST_FOR_CONCEPTS), first, proof, find, concepts)
