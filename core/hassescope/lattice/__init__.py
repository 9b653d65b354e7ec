"""Formal concept analysis: concepts and their order, implications, rules and exploration."""

from hassescope.lattice.association import association_rules
from hassescope.lattice.concepts import Concept, Concepts, Intent, concept_of
from hassescope.lattice.entailment import Entailment, Step, follows
from hassescope.lattice.enumeration import (
    all_concepts,
    count_concepts,
    frequent_concepts,
    stable_concepts,
)
from hassescope.lattice.exploration import Answer, Exploration, RefusedError, explore_attributes
from hassescope.lattice.implications import canonical_basis, implication_in
from hassescope.lattice.neighbours import join, lower_neighbours, meet, upper_neighbours
from hassescope.lattice.ordering import (
    Lattice,
    around,
    build_lattice,
    iceberg_lattice,
    order,
    poset,
)
from hassescope.lattice.reduction import (
    Arrows,
    aoc_poset,
    arrows,
    clarify,
    irreducible_concepts,
    irreducibles,
    reduce,
)
from hassescope.lattice.rules import Implication, Implications, Rule, Rules, arrow
from hassescope.lattice.saved_exploration import open_exploration, save_exploration
from hassescope.lattice.stability import exact_stability, stability_bounds

__all__ = [
    "Answer",
    "Arrows",
    "Concept",
    "Concepts",
    "Entailment",
    "Exploration",
    "Implication",
    "Implications",
    "Intent",
    "Lattice",
    "RefusedError",
    "Rule",
    "Rules",
    "Step",
    "all_concepts",
    "aoc_poset",
    "around",
    "arrow",
    "arrows",
    "association_rules",
    "build_lattice",
    "canonical_basis",
    "clarify",
    "concept_of",
    "count_concepts",
    "exact_stability",
    "explore_attributes",
    "follows",
    "frequent_concepts",
    "iceberg_lattice",
    "implication_in",
    "irreducible_concepts",
    "irreducibles",
    "join",
    "lower_neighbours",
    "meet",
    "open_exploration",
    "order",
    "poset",
    "reduce",
    "save_exploration",
    "stability_bounds",
    "stable_concepts",
    "upper_neighbours",
]
