"""Implications and association rules, worked out with a table's own names and numbers."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hassescope.base.bits import sizes
from hassescope.base.formatting import counted, with_commas
from hassescope.drawing.labels import noun, object_names
from hassescope.lattice import Entailment, Implication, Intent, Rule, concept_of
from hassescope.lessons.workings import Line, named_objects
from hassescope.model.context import Context

_MOST_MARKED = 12
_MOST_ROWS = 4


def implication_text(implication: Implication | Rule) -> str:
    premise = ", ".join(implication.premise.names) or "any object"
    conclusion = with_commas(implication.conclusion.names) if implication.support else "everything"
    return f"{premise} → {conclusion}"


def question_text(question: Implication) -> str:
    """An implication as attribute exploration asks it."""
    who = "everything"
    if question.premise:
        who += f" with {_in_a_sentence(question.premise.names)} also"
    return f"Does {who} have {_in_a_sentence(question.conclusion.names)}?"


def implication_marks(
    context: Context, premise: Sequence[int], conclusion: Sequence[int]
) -> dict[Intent, str]:
    """A word for the concept of each of its attributes."""
    sides = {"so": conclusion[:_MOST_MARKED] if context.mask(premise).any() else (), "if": premise}
    return {concept_of(context, [each]).intent: word for word in sides for each in sides[word]}


def excerpt(context: Context, premise: Sequence[int], conclusion: Sequence[int]) -> Context:
    """The columns of a rule, with a few objects that bear it out and a few that break it."""
    given, having = context.mask(premise), context.mask(conclusion)
    rows = np.concatenate([np.flatnonzero(given & side)[:_MOST_ROWS] for side in (having, ~having)])
    part = context.select(rows, np.array([*premise, *conclusion[:_MOST_MARKED]]))
    return replace(part, objects=object_names(context)[rows].astype(str))


def implication_reading(context: Context, implication: Implication) -> list[Line]:
    if not implication.support:
        return [Line("Why", "No object has the whole premise: its concepts meet at the bottom.")]
    where = "The concepts marked ‘if’ meet below those marked ‘so’."
    return [
        Line(
            "Support",
            f"It holds for {counted(implication.support, noun(context))}:",
            named_objects(context, context.extent(implication.premise)),
        ),
        Line("Diagram", where if implication.premise else "What all objects have is at the top."),
    ]


def derivation(context: Context, premise: Sequence[int], entailment: Entailment) -> list[Line]:
    """The way from premise to conclusion by the basis, or the objects that speak against it."""
    if not entailment.holds:
        breaking = context.extent(premise) & ~context.extent(context.numbers(entailment.missing))
        return [
            Line("No", "The premise does not give", with_commas(entailment.missing)),
            Line("Because of", "", named_objects(context, breaking)),
        ]
    if not entailment.steps:
        return [Line("Yes", "The premise says it already.")]
    lines = [Line("Yes", "Start with", with_commas(context.names(premise)) or "nothing")]
    for number, step in enumerate(entailment.steps, 1):
        used = f"{with_commas(step.premise) or 'any object'} → {with_commas(step.conclusion)}"
        lines.append(
            Line(f"Step {number}", f"The basis has ‘{used}’. That adds", with_commas(step.gained))
        )
    if not context.mask(premise).any():
        lines.append(Line("Note", "No object has the whole premise, so none can speak against it."))
    return lines


def rule_reading(context: Context, rule: Rule) -> list[Line]:
    """Support, confidence and lift."""
    given, total = context.extent(rule.premise), context.n_objects
    having = context.extent(rule.conclusion)
    base, usual = int(sizes(given)), int(sizes(having))
    return [
        Line("Support", "Both sides hold for", counted(rule.support, noun(context))),
        Line(
            "Confidence",
            f"{base:,} have the premise: {rule.support:,}/{base:,} =",
            f"{rule.confidence:.1%}",
        ),
        Line(
            "Lift",
            f"{usual:,} of all {total:,} have the conclusion: "
            f"{rule.confidence:.1%} / {usual / total:.1%} =",
            f"{rule.lift:.2f}",
        ),
        Line("Exceptions", "", named_objects(context, given & ~having)),
    ]


def _in_a_sentence(names: Sequence[str]) -> str:
    *others, last = (f"‘{name}’" for name in names)
    return f"{', '.join(others)} and {last}" if others else last
