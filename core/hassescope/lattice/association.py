"""Association rules, read off the iceberg lattice.

Stumme, Taouil, Bastide, Pasquier and Lakhal, "Intelligent structuring and reducing of association
rules with formal concept analysis" (2001), after Luxenburger (1991).
"""

from typing import NamedTuple

import numpy as np

from hassescope.base import limits
from hassescope.base.bits import Bits, Ints, pack, unpack
from hassescope.base.compiling import kernel
from hassescope.base.errors import LimitError
from hassescope.base.progress import Progress, silent
from hassescope.lattice.counting import supports_of
from hassescope.lattice.enumeration import least_size
from hassescope.lattice.implications import canonical_basis
from hassescope.lattice.ordering import Lattice, iceberg_lattice
from hassescope.lattice.rules import Rules, check_confidence
from hassescope.model.context import Context

MIN_CONFIDENCE = 0.8
MOST_RULES = 10_000_000
"""Also the most premises that are tried. With over 128 attributes, it is lower in proportion."""
_MOST_STEPS = 100_000_000
_ADVICE = "Raise the minimum support, or ask for the basis instead of all rules."


def association_rules(
    context: Context,
    min_support: float = 0,
    min_confidence: float = MIN_CONFIDENCE,
    all_rules: bool = False,
    progress: Progress = silent,
) -> Rules:
    """The rules that enough objects bear out, by falling confidence and then support.

    By default a basis, from which all others and their figures follow: the canonical basis for
    the exact rules, and Luxenburger's for the rest. With `all_rules`, every rule from any
    attributes, or none, to one other. A minimum support below 1 is a share of the objects.
    """
    check_confidence(min_confidence)
    min_size = max(1, least_size(context, min_support))
    iceberg = iceberg_lattice(context, min_size, progress)
    if all_rules:
        return _all_rules(iceberg, min_confidence, progress)
    exact = canonical_basis(context, progress, min_size)
    uppers, lowers = iceberg.edges.T
    confident = iceberg.sizes[lowers] / iceberg.sizes[uppers] >= min_confidence
    uppers, lowers = uppers[confident], lowers[confident]
    premises = np.concatenate([exact.premises, iceberg.intents[uppers]])
    conclusions = np.concatenate([exact.conclusions, iceberg.intents[lowers]]) & ~premises
    supports = np.concatenate([exact.supports, iceberg.sizes[lowers]])
    bases = np.concatenate([exact.supports, iceberg.sizes[uppers]])
    expected = supports_of(context, conclusions, "Finding each rule's lift", progress)
    lifts = supports * context.n_objects / (bases * expected)
    rules = Rules(context, premises, conclusions, supports, supports / bases, lifts)
    return rules.sort_by("support").sort_by("confidence")


class _Premises(NamedTuple):
    """Frequent sets of attributes."""

    sets: Bits
    concepts: Ints
    """The concept that each generates."""


def _all_rules(iceberg: Lattice, min_confidence: float, progress: Progress) -> Rules:
    """A rule's figures depend only on its premise's concept and its conclusion.

    So they are found and sorted once for each such pair, and no premise is counted in the data.
    """
    context = iceberg.context
    most = MOST_RULES * 2 // max(2, iceberg.intents.shape[1])
    frequent = np.flatnonzero(unpack(np.bitwise_or.reduce(iceberg.intents), context.n_attributes))
    limits.check(len(iceberg) * len(frequent), _MOST_STEPS, "concepts × attributes", _ADVICE)
    singles = pack(frequent[:, None] == np.arange(context.n_attributes))
    steps = _steps(iceberg, frequent)
    premises = _frequent_sets(steps, singles, most, progress)

    concepts, columns = np.nonzero(steps < len(iceberg))
    supports, bases = iceberg.sizes[steps[concepts, columns]], iceberg.sizes[concepts]
    confidences = supports / bases
    lifts = supports * context.n_objects / (bases * context.supports[frequent[columns]])
    pairs = np.flatnonzero(confidences >= min_confidence)
    pairs = pairs[np.lexsort((-supports[pairs], -confidences[pairs]))]

    progress("Listing the rules", None)
    by_concept = np.argsort(premises.concepts, kind="stable")
    sets = premises.sets[by_concept]
    starts = np.searchsorted(premises.concepts[by_concept], np.arange(len(iceberg) + 1))
    room = min(most + 1, int(np.diff(starts)[concepts[pairs]].sum()))
    rows, counts = np.empty(room, np.int64), np.zeros(len(pairs), np.int64)
    count = _list_premises(sets, starts, concepts[pairs], frequent[columns[pairs]], rows, counts)
    if count > most:
        raise LimitError(f"There are more than {most:,} rules, which is the limit. {_ADVICE}")
    return Rules(
        context,
        sets.take(rows[:count], axis=0),
        singles[columns[pairs]].repeat(counts, axis=0),
        supports[pairs].repeat(counts),
        confidences[pairs].repeat(counts),
        lifts[pairs].repeat(counts),
    )


def _steps(iceberg: Lattice, attributes: Ints) -> Ints:
    """Where adding each attribute leads from each concept: to `len(iceberg)` if out of it."""
    count = len(iceberg)
    steps = np.empty((count, len(attributes)), np.int64)
    for column, attribute in enumerate(attributes.tolist()):
        having = iceberg.intents[:, attribute >> 6] >> (attribute & 63) & 1
        steps[:, column] = np.where(having, np.arange(count), count)
    _pass_up(steps, *map(np.ascontiguousarray, iceberg.edges.T))
    return steps


@kernel
def _pass_up(steps: Ints, uppers: Ints, lowers: Ints) -> None:
    """An attribute leads to the largest concept below that has it, which is the first."""
    for edge in range(len(uppers) - 1, -1, -1):
        upper, lower = uppers[edge], lowers[edge]
        for column in range(steps.shape[1]):
            steps[upper, column] = min(steps[upper, column], steps[lower, column])


def _frequent_sets(steps: Ints, singles: Bits, most: int, progress: Progress) -> _Premises:
    """From the empty set on, each attribute is added to all sets that stay frequent with it."""
    top = np.arange(len(steps))[:1]
    sets, concepts = np.zeros((len(top), singles.shape[1]), np.uint64), top
    # Rare attributes go first, while the sets to try are still few.
    for column in np.argsort(-steps[:1].ravel(), kind="stable"):
        progress(f"Finding premises: {len(sets):,} so far", None)
        reached = steps[:, column][concepts]
        kept = np.flatnonzero(reached < len(steps))
        if len(sets) + len(kept) > most:
            raise LimitError(
                f"More than {most:,} premises, which is the limit, have that support. {_ADVICE}"
            )
        sets = np.concatenate([sets, sets.take(kept, axis=0) | singles[column]])
        concepts = np.concatenate([concepts, reached[kept]])
    return _Premises(sets, concepts)


@kernel
def _list_premises(
    sets: Bits, starts: Ints, concepts: Ints, attributes: Ints, rows: Ints, counts: Ints
) -> int:
    """For each pair, list and count its concept's sets that lack its attribute, while they fit."""
    found = 0
    for pair in range(len(concepts)):
        place, shift = attributes[pair] >> 6, np.uint64(attributes[pair] & 63)
        before = found
        for row in range(starts[concepts[pair]], starts[concepts[pair] + 1]):
            if found == len(rows):
                break
            rows[found] = row
            found += not sets[row, place] >> shift & np.uint64(1)
        counts[pair] = found - before
    return found
