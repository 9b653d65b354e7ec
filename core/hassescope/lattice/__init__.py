"""Concepts and their order: all of them, the stable ones, or those near a given one."""

from hassescope.lattice.concepts import Concept, Concepts, Intent, concept_of
from hassescope.lattice.enumeration import all_concepts, count_concepts, stable_concepts
from hassescope.lattice.implications import Implication, canonical_basis
from hassescope.lattice.neighbours import join, lower_neighbours, meet, upper_neighbours
from hassescope.lattice.ordering import Lattice, around, build_lattice, order, poset
from hassescope.lattice.stability import exact_stability, stability_bounds

__all__ = [
    "Concept",
    "Concepts",
    "Implication",
    "Intent",
    "Lattice",
    "all_concepts",
    "around",
    "build_lattice",
    "canonical_basis",
    "concept_of",
    "count_concepts",
    "exact_stability",
    "join",
    "lower_neighbours",
    "meet",
    "order",
    "poset",
    "stability_bounds",
    "stable_concepts",
    "upper_neighbours",
]
