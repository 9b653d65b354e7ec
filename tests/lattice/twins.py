"""Small contexts, and the definitions of FCA applied to them by brute force."""

from itertools import chain, combinations

import numpy as np
import pandas as pd
from hypothesis import settings
from hypothesis import strategies as st

from hassescope import Context

quickly = settings(max_examples=60, deadline=None, derandomize=True)


def context_from(cells):
    return Context.from_frame(pd.DataFrame(np.array(cells, bool)))


def not_equal(size):
    """The context whose lattice is Boolean, with 2^size concepts."""
    return context_from(~np.eye(size, dtype=bool))


def random_context(seed, n_objects, n_attributes, density=0.5):
    return context_from(np.random.default_rng(seed).random((n_objects, n_attributes)) < density)


@st.composite
def contexts(draw, most_objects=150, most_attributes=80):
    """A small core with rows and columns repeated, some of them past a word's 64 bits."""
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    core = rng.random((8, 8)) < rng.choice([0.3, 0.5, 0.7, 0.85])
    core = np.column_stack([core, np.ones(8, bool), np.zeros(8, bool)])
    rows = rng.integers(8, size=rng.choice([0, 1, 3, 6, 10, 10, most_objects, most_objects]))
    columns = rng.integers(10, size=rng.choice([0, 1, 3, 6, 7, 7, most_attributes]))
    return context_from(core[np.ix_(rows, columns)])


@st.composite
def wide_contexts(draw):
    """Sparse, with distinct rows and columns in several words, and a few hundred concepts."""
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    shape = rng.choice([65, 70, 130]), rng.choice([65, 70, 130])
    densities = rng.choice([0.015, 0.03, 0.25], shape[1], p=[0.5, 0.46, 0.04])
    return context_from(rng.random(shape) < densities)


any_contexts = contexts() | wide_contexts()
briefly = settings(quickly, max_examples=12)


def subsets(items):
    items = list(items)
    return chain.from_iterable(combinations(items, size) for size in range(len(items) + 1))


def rows_of(context):
    return [frozenset(np.flatnonzero(row).tolist()) for row in context.to_frame().to_numpy()]


def slow_lattice(context):
    """Each intent with its extent. The intents are the intersections of rows."""
    rows = rows_of(context)
    intents = {frozenset(range(context.n_attributes))}
    for row in rows:
        intents |= {intent & row for intent in intents}
    return {
        tuple(sorted(intent)): {number for number, row in enumerate(rows) if intent <= row}
        for intent in intents
    }


def slow_covers(intents):
    below = {upper: {lower for lower in intents if set(upper) < set(lower)} for upper in intents}
    return {
        (upper, lower)
        for upper in intents
        for lower in below[upper].difference(*(below[between] for between in below[upper]))
    }


def slow_concepts(context):
    """(intent, size, Δ), with the paper's Δ: the least loss to a lower neighbour."""
    extents = slow_lattice(context)
    deltas = {intent: len(extent) for intent, extent in extents.items()}
    for upper, lower in slow_covers(extents):
        deltas[upper] = min(deltas[upper], len(extents[upper] - extents[lower]))
    return sorted((intent, len(extents[intent]), deltas[intent]) for intent in extents)


def edges_of(lattice):
    return {(lattice[upper].intent, lattice[lower].intent) for upper, lower in lattice.edges}
