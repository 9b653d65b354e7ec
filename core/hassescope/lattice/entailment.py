"""Does an implication follow? The answer comes with its derivation, or with a counterexample."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hassescope.base.errors import LimitError
from hassescope.base.formatting import with_commas
from hassescope.base.progress import Progress, silent
from hassescope.lattice.implications import canonical_basis
from hassescope.lattice.rules import Implication, ImplicationLike, Implications, arrow, sides_of
from hassescope.model.context import AttributesLike, Context, Names, as_list

_MOST_PRINTED = 5


class Step(NamedTuple):
    """One implication, applied to all that is known so far."""

    premise: Names
    conclusion: Names
    gained: Names
    """The part of its conclusion that is new, and that the derivation needs."""


@dataclass(frozen=True, repr=False)
class Entailment:
    """Whether an implication follows, and why. It is true if it does."""

    steps: tuple[Step, ...]
    """The derivation, if it follows."""
    reached: Names
    """All that the premise gives. An object with just these attributes breaks no implication."""
    missing: Names
    """The part of the conclusion that the premise does not give."""
    counterexamples: Names
    """The context's objects that have the premise but not the conclusion."""

    @property
    def holds(self) -> bool:
        return not self.missing

    def __bool__(self) -> bool:
        return self.holds

    def __repr__(self) -> str:
        return "\n".join(self.lines())

    def lines(self) -> list[str]:
        """The answer and its reason, in words."""
        if self.holds:
            return ["It follows." if self.steps else "It follows: the premise says it."] + [
                f"{number}. {arrow(step.premise, step.gained)}"
                for number, step in enumerate(self.steps, 1)
            ]
        lines = [f"It does not follow: the premise does not give {', '.join(self.missing)}."]
        if not self.counterexamples:
            reached = ", ".join(self.reached) or "no attribute"
            return [*lines, f"A counterexample would be an object with just this: {reached}."]
        return [*lines, f"Counterexamples: {with_commas(self.counterexamples, _MOST_PRINTED)}."]


def follows(
    source: Context | Iterable[ImplicationLike],
    premise: AttributesLike,
    conclusion: AttributesLike,
    progress: Progress = silent,
) -> Entailment:
    """Whether premise → conclusion holds in a context, or follows from some implications.

    In a context, the derivation is from its canonical basis, or in one step if that is too large.
    """
    if isinstance(source, Context):
        return _in_context(source, source.names(premise), source.names(conclusion), progress)
    implications = list(source)
    contexts = (each.premise.context for each in implications if isinstance(each, Implication))
    context = source.context if isinstance(source, Implications) else next(contexts, None)
    names = context.names if context else as_list
    given, wanted = names(premise), names(conclusion)
    reached, steps = _closure([*map(sides_of, implications)], given)
    if missing := Names(name for name in wanted if name not in reached):
        breaking = _counterexamples(context, given, wanted) if context else Names()
        return Entailment((), reached, missing, breaking)
    return Entailment(_needed(steps, wanted), reached, Names(), Names())


def _in_context(
    context: Context, given: list[str], wanted: list[str], progress: Progress
) -> Entailment:
    extent = context.mask(given)
    reached = context.attributes_of(extent)
    if missing := Names(name for name in wanted if name not in reached):
        return Entailment((), reached, missing, _counterexamples(context, given, wanted))
    try:
        # Only the implications within the premise's closure can apply.
        within = context.select(attributes=np.array(context.intent(extent), np.int64))
        return follows(canonical_basis(within, progress), given, wanted)
    except LimitError:
        gained = Names(name for name in wanted if name not in given)
        return Entailment((Step(Names(given), gained, gained),), reached, Names(), Names())


def _counterexamples(context: Context, premise: list[str], conclusion: list[str]) -> Names:
    return Names(context.objects[context.mask(premise) & ~context.mask(conclusion)].tolist())


def _closure(sides: Sequence[tuple[Names, Names]], given: list[str]) -> tuple[Names, list[Step]]:
    """Apply the implications in rounds, so that each attribute is reached by a short chain."""
    reached, steps = dict.fromkeys(given), []
    while True:
        known = set(reached)
        for premise, conclusion in sides:
            if known.issuperset(premise) and (
                gained := Names(name for name in conclusion if name not in reached)
            ):
                steps.append(Step(premise, conclusion, gained))
                reached.update(dict.fromkeys(gained))
        if len(reached) == len(known):
            return Names(reached), steps


def _needed(steps: list[Step], wanted: list[str]) -> tuple[Step, ...]:
    needed, kept = set(wanted), []
    for step in reversed(steps):
        if gained := Names(name for name in step.gained if name in needed):
            kept.append(step._replace(gained=gained))
            needed.update(step.premise)
    return tuple(reversed(kept))
