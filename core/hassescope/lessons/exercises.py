"""Exercises made from any cross table, and checked with a reason."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from random import Random
from typing import Literal, NamedTuple

import numpy as np

from hassescope.base.errors import InputError, suggestion
from hassescope.base.formatting import with_commas
from hassescope.drawing.labels import object_names
from hassescope.lattice import Intent, concept_of
from hassescope.model.context import Context

Kind = Literal["extent", "concept", "meet", "implication"]

_TRIES = 40
"""Of the tasks that are drawn at random, the first that is worth asking is taken."""


class Verdict(NamedTuple):
    correct: bool
    reason: str


@dataclass(frozen=True, repr=False)
class Exercise:
    question: str
    options: tuple[str, ...]
    """The names from which the answer is chosen. Without any, the answer is True or False."""
    solution: frozenset[str] | bool
    explanation: str
    intent: Intent
    """The attributes whose rectangle shows the solution, …"""
    implied: Intent = ()
    """… and those that an implication claims for its rows."""
    given: tuple[Intent, ...] = ()
    """The concepts that the question calls a and b."""

    def __repr__(self) -> str:
        return self.question

    def check(self, answer: bool | Iterable[str]) -> Verdict:
        if isinstance(self.solution, bool) != isinstance(answer, bool):
            wanted = "a list of names" if self.options else "True or False"
            raise InputError(f"Answer this exercise with {wanted}.")
        if isinstance(self.solution, bool) or isinstance(answer, bool):
            return Verdict(answer == self.solution, self.explanation)
        chosen = {answer} if isinstance(answer, str) else set(map(str, answer))
        for name in chosen.difference(self.options):
            raise InputError(f"{name!r} is no choice here. {suggestion(name, self.options)}")
        faults = {"Missing": self.solution - chosen, "Too many": chosen - self.solution}
        sentences = [
            f"{fault}: {with_commas(sorted(names))}." for fault, names in faults.items() if names
        ]
        return Verdict(not sentences, " ".join([*sentences, self.explanation]))


def make_exercise(context: Context, kind: Kind, seed: int = 0) -> Exercise:
    """The same seed always gives the same exercise."""
    if kind not in _MAKERS:
        raise InputError(f"There is no exercise {kind!r}. {suggestion(kind, _MAKERS)}")
    if context.n_attributes < 2 or not context.n_objects:
        raise InputError("An exercise needs a table with an object and two attributes.")
    random = Random(seed)
    yes = random.random() < 0.5  # Otherwise one answer would be right far more often.
    for _ in range(_TRIES):
        exercise, is_telling = _MAKERS[kind](context, random)
        if is_telling and (exercise.options or exercise.solution == yes):
            break
    return exercise


def unasked_seed(context: Context, kind: Kind, after: int, asked: Collection[str]) -> int | None:
    """The next seed whose question is none of these; None if the table seems to have no more."""
    seeds = range(after + 1, after + 1 + 2 * _TRIES)
    return next((s for s in seeds if make_exercise(context, kind, s).question not in asked), None)


def _extent(context: Context, random: Random) -> tuple[Exercise, bool]:
    attributes = _some_attributes(context, random, 2)
    names, extent = with_commas(context.names(attributes)), _objects(context, attributes)
    exercise = Exercise(
        f"Find the extent: which objects have {_set(context.names(attributes))}?",
        tuple(dict.fromkeys(_objects(context, ()))),
        frozenset(extent),
        f"The rows with a cross under all of {names} are: {with_commas(extent) or 'none'}.",
        attributes,
    )
    return exercise, 0 < len(extent) < context.n_objects


def _concept(context: Context, random: Random) -> tuple[Exercise, bool]:
    intent = concept_of(context, _some_attributes(context, random, random.randint(1, 2))).intent
    objects, attributes = _objects(context, intent), context.names(intent)
    reason = "These objects share just these attributes, and no other object has them all."
    flaw = random.choice(["none", "object", "attribute", "blank"])
    outside = np.flatnonzero(~context.mask(intent)).tolist()
    if flaw == "object" and len(objects) > 1:
        name = objects.pop(random.randrange(len(objects)))
        reason = f"{name} has all these attributes too, so the rectangle can grow by its row."
    elif flaw == "attribute" and len(attributes) > 1:
        name = attributes.pop(random.randrange(len(attributes)))
        reason = f"All these objects have {name} too, so the rectangle can grow by its column."
    elif flaw == "blank" and outside:
        row = random.choice(outside)
        name, rows = str(object_names(context)[row]), context.mask(intent).copy()
        rows[row] = True
        objects = [str(each) for each in object_names(context)[rows]]
        lacking = next(each for each in intent if not context.mask([each])[row])
        reason = f"{name} lacks {context.attributes[lacking].name}, so the rectangle has a blank."
    else:
        flaw = "none"
    question = f"Is this a concept? The objects {_set(objects)} with {_set(attributes)}."
    return Exercise(question, (), flaw == "none", reason, intent), 0 < len(objects) <= 8


def _meet(context: Context, random: Random) -> tuple[Exercise, bool]:
    first, second = (
        concept_of(context, [each]).intent for each in _some_attributes(context, random, 2)
    )
    meet = concept_of(context, first + second).intent
    shared = _objects(context, meet)
    reason = (
        f"The meet has the objects that are in both: {with_commas(shared)}. "
        f"All that they share is: {with_commas(context.names(meet)) or 'nothing'}."
        if shared
        else "No object is in both, so the meet is the bottom, which has every attribute."
    )
    exercise = Exercise(
        f"Give the meet: concept a has the intent {_set(context.names(first))}, and b has "
        f"{_set(context.names(second))}. What is the intent of their meet?",
        tuple(context.attribute_names),
        frozenset(context.names(meet)),
        reason,
        meet,
        given=(first, second),
    )
    # The union of both intents would be right too often, if a meet that has more were not favoured.
    is_telling = len(meet) > len({*first, *second}) or random.random() < 0.3
    return exercise, is_telling and meet not in (first, second) and bool(shared)


def _implication(context: Context, random: Random) -> tuple[Exercise, bool]:
    drawn = random.sample(
        range(context.n_attributes), min(context.n_attributes, random.randint(2, 3))
    )
    premise, implied = tuple(sorted(drawn[1:])), drawn[0]
    having, name = _objects(context, premise), context.attributes[implied].name
    breaking = object_names(context)[context.mask(premise) & ~context.mask([implied])]
    if len(breaking):
        reason = f"These have the premise but lack {name}: {with_commas(map(str, breaking))}."
    elif having:
        reason = f"All with the premise have {name}: {with_commas(having)}."
    else:
        reason = "No object has the premise, so none speaks against it."
    question = f"Does this implication hold? {with_commas(context.names(premise))} → {name}"
    return Exercise(question, (), not len(breaking), reason, premise, (implied,)), bool(having)


_MAKERS: dict[str, Callable[[Context, Random], tuple[Exercise, bool]]] = {
    "extent": _extent,
    "concept": _concept,
    "meet": _meet,
    "implication": _implication,
}
"""Each draws a task, and says whether it is worth asking."""


def _some_attributes(context: Context, random: Random, count: int) -> Intent:
    return tuple(sorted(random.sample(range(context.n_attributes), count)))


def _objects(context: Context, attributes: Iterable[int]) -> list[str]:
    return [str(name) for name in object_names(context)[context.mask(attributes)]]


def _set(names: Iterable[str]) -> str:
    return f"{{{', '.join(names)}}}"
