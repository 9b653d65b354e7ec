"""Attribute exploration: an expert's answers become a basis of implications, and its examples.

Ganter, "Attribute exploration with background knowledge" (1999). Unknown cells are treated as by
Baader, Ganter, Sattler and Sertkaya (2007): an object refutes only what it refutes for certain.
"""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, compress, count
from typing import Any, NamedTuple, Self

import numpy as np

from hassescope.base import limits
from hassescope.base.bits import Bools
from hassescope.base.errors import InputError, LimitError
from hassescope.base.progress import Progress, silent
from hassescope.lattice.concepts import Intent, pack_intents
from hassescope.lattice.enumeration import count_concepts
from hassescope.lattice.implications import implication_in
from hassescope.lattice.rules import Implication, ImplicationLike, Implications, sides_of
from hassescope.lattice.theory import Theory
from hassescope.model.context import AttributesLike, Context, Names, as_list

Expert = Callable[[Names, Names], tuple[Any, ...] | None]
"""Given a premise and a conclusion: None to accept, or the arguments of `Exploration.refute`."""


class Answer(NamedTuple):
    question: Implication
    counterexample: str | None
    """The name of the object that refuted it, or None if it was accepted."""


class RefusedError(InputError):
    """An answer that cannot be right. `exploration` is the state before it, to go on from."""

    def __init__(
        self, message: str, exploration: "Exploration", implication: Implication | None = None
    ) -> None:
        super().__init__(message)
        self.exploration = exploration
        self.implication = implication
        """The implication that the answer breaks, if that is the reason."""


class Examples(NamedTuple):
    """Objects, with the crosses that they have for certain and those that they may have."""

    names: tuple[Any, ...]
    certain: Bools
    possible: Bools

    def has_unknown(self) -> Bools:
        return np.asarray((self.certain != self.possible).any(axis=1))


@dataclass(frozen=True, eq=False, repr=False)
class Exploration:
    """One moment of an exploration. An answer gives the next, and leaves this one as it is."""

    origin: Context
    """The attributes, and the objects known at the start."""
    background: tuple[Implication, ...]
    answers: tuple[Answer, ...]
    given: Examples
    """The objects as the expert described them. One with unknown cells may be described again."""
    theory: Theory
    """The background, and then the accepted implications."""

    @classmethod
    def start(
        cls, source: Context | Iterable[str], background: Iterable[ImplicationLike] = ()
    ) -> Self:
        """From attributes' names or from a context. The background is taken without asking."""
        origin = source if isinstance(source, Context) else _without_objects(as_list(source))
        _check_origin(origin)
        known = tuple(implication_in(origin, *sides_of(each)) for each in background)
        theory = Theory.empty(origin.n_attributes)
        for implication in known:
            theory = theory.plus(implication.premise, implication.conclusion)
        given = Examples(tuple(origin.objects.tolist()), origin.cells, origin.cells)
        started = cls(origin, known, (), given, theory)
        for implication in known:
            breaking = origin.mask(implication.premise) & ~origin.mask(implication.conclusion)
            if breaking.any():
                name = given.names[breaking.argmax()]
                message = f"{name!r} breaks the background implication {implication}."
                raise RefusedError(message, started, implication)
        return started

    def __repr__(self) -> str:
        state = "finished" if self.finished else f"asking {self.question}"
        accepted, objects = self.theory.size - len(self.background), self.context.n_objects
        return f"Exploration({accepted:,} implications, {objects:,} objects, {state})"

    @property
    def finished(self) -> bool:
        return self.question is None

    @cached_property
    def question(self) -> Implication | None:
        """The next implication that neither follows from the answers nor is refuted by them."""
        certain = self.context
        possible = self._as_context(self._completed.possible) if self.unknown.any() else certain
        # All sets before the last question's premise are settled, and no answer unsettles one.
        last = self.answers[-1].question.premise if self.answers else self.theory.closure(())
        premise = last if self.theory.closure(last) == last else self.theory.next_closed(last)
        while premise is not None:
            unrefuted = possible.intent(certain.extent(premise))
            if len(unrefuted) > len(premise):
                return implication_in(self.origin, premise, unrefuted)._replace(
                    support=int(certain.mask(premise).sum())
                )
            premise = self.theory.next_closed(premise)
        return None

    @cached_property
    def implications(self) -> Implications:
        """The accepted implications in the order of asking, with their support in `context`."""
        context = self.context
        accepted = [question for question, counterexample in self.answers if counterexample is None]
        premises = pack_intents(context, [each.premise for each in accepted])
        conclusions = pack_intents(context, [each.conclusion for each in accepted])
        supports = np.array([context.mask(each.premise).sum() for each in accepted], np.int64)
        return Implications(context, premises, conclusions, supports)

    @cached_property
    def context(self) -> Context:
        """The objects, with the crosses that were given or that follow from those."""
        return self._as_context(self._completed.certain)

    @property
    def unknown(self) -> Bools:
        """The cells of `context` that are still open, one row an object."""
        return self._completed.possible & ~self._completed.certain

    def accept(self) -> Self:
        """The state after agreeing to the question."""
        question = self._open_question()
        accepted = replace(
            self,
            answers=(*self.answers, Answer(question, None)),
            theory=self.theory.plus(question.premise, question.conclusion),
        )
        names, certain, possible = self.given
        for row in self._open_rows():
            if broken := accepted._broken(certain[row], possible[row]):
                message = f"If that were so, {names[row]!r} would break the implication {broken}."
                raise RefusedError(message, self, broken)
        return accepted

    def refute(self, name: str, attributes: AttributesLike, unknown: AttributesLike = ()) -> Self:
        """The state after a counterexample. It lacks what is in neither list.

        Under the name of an object with unknown cells, it fills in some of those.
        """
        question, name = self._open_question(), str(name).strip()
        if not name:
            raise RefusedError("The counterexample needs a name.", self)
        certain, possible = self._described(name, attributes, unknown)
        if broken := self._broken(certain, possible):
            raise RefusedError(f"{name!r} breaks the implication {broken}.", self, broken)
        has, may_have = self._completed_row(certain, possible)
        if lacking := [each for each in question.premise if not has[each]]:
            needed = ", ".join(self.origin.names(lacking))
            raise RefusedError(f"{name!r} is no counterexample: it must have {needed}.", self)
        if may_have[list(question.conclusion)].all():
            one_of = "one of " * (len(question.conclusion) > 1)
            needed = one_of + ", ".join(question.conclusion.names)
            raise RefusedError(f"{name!r} is no counterexample: it must lack {needed}.", self)
        given = Examples(
            (*self.given.names, name),
            np.vstack([self.given.certain, certain]),
            np.vstack([self.given.possible, possible]),
        )
        return replace(self, answers=(*self.answers, Answer(question, name)), given=given)

    def undo(self) -> Self:
        """The state before the last answer."""
        if not self.answers:
            raise InputError("There is no answer to undo.")
        if self.answers[-1].counterexample is None:
            return replace(self, answers=self.answers[:-1], theory=self.theory.without_last())
        names, certain, possible = self.given
        given = Examples(names[:-1], certain[:-1], possible[:-1])
        return replace(self, answers=self.answers[:-1], given=given)

    def free_name(self, name: object) -> str:
        """The name, with a number if it is taken: a real table may have two objects of one name."""
        taken, plain = self._settled_names(), str(name).strip()
        numbered = (f"{plain} ({number})" for number in count(2))
        return next(each for each in chain([plain], numbered) if each not in taken)

    def _open_question(self) -> Implication:
        if self.question is None:
            raise InputError("The exploration is finished: there is no question to answer.")
        return self.question

    def _described(
        self, name: str, attributes: AttributesLike, unknown: AttributesLike
    ) -> tuple[Bools, Bools]:
        """What an object has for certain and may have, with all that was said of it before."""
        certain = self._row(attributes)
        possible = certain | self._row(unknown)
        if name in self._settled_names():
            raise RefusedError(f"There is an object {name!r} already.", self)
        for row in self._open_rows():
            if self.given.names[row] == name:
                certain |= self.given.certain[row]
                possible &= self.given.possible[row]
        if disputed := ", ".join(self.origin.names(_numbers(certain & ~possible))):
            raise RefusedError(f"You said the opposite of {name!r} before, for {disputed}.", self)
        return certain, possible

    def _settled_names(self) -> set[str]:
        return set(map(str, compress(self.given.names, ~self.given.has_unknown())))

    def _row(self, attributes: AttributesLike) -> Bools:
        row = np.zeros(self.origin.n_attributes, np.bool_)
        try:
            row[self.origin.numbers(attributes)] = True
        except InputError as error:
            raise RefusedError(str(error), self) from None
        return row

    def _broken(self, certain: Bools, possible: Bools) -> Implication | None:
        position = self.theory.broken(_numbers(certain), _numbers(~possible))
        if position is None:
            return None
        return (*self.background, *self.implications)[position]

    def _open_rows(self) -> Intent:
        return _numbers(self.given.has_unknown())

    @cached_property
    def _completed(self) -> Examples:
        """The latest description of each object, with the cells that follow filled in."""
        names, certain, possible = self.given
        certain, possible = certain.copy(), possible.copy()
        is_latest = np.ones(len(names), np.bool_)
        for row in self._open_rows():
            certain[row], possible[row] = self._completed_row(certain[row], possible[row])
            is_latest[row] = names[row] not in names[row + 1 :]
        return Examples(tuple(compress(names, is_latest)), certain[is_latest], possible[is_latest])

    def _completed_row(self, certain: Bools, possible: Bools) -> tuple[Bools, Bools]:
        """An object has what follows from its crosses, and lacks what would contradict it."""
        having, lacking = self.theory.closure(_numbers(certain)), _numbers(~possible)
        allowed = [
            each
            for each in _numbers(possible)
            if each in having or self.theory.broken((*having, each), lacking) is None
        ]
        return self._row(having), self._row(allowed)

    def _as_context(self, cells: Bools) -> Context:
        context = Context.from_cells(cells, list(self._completed.names), ())
        return replace(context, attributes=self.origin.attributes)


def explore_attributes(
    source: Exploration | Context | Iterable[str],
    expert: Expert,
    background: Iterable[ImplicationLike] = (),
    progress: Progress = silent,
) -> Exploration:
    """Put every question to the expert. `source` may be an exploration to go on with."""
    if not isinstance(source, Exploration):
        source = Exploration.start(source, background)
    elif list(background):
        raise InputError("The background cannot change once an exploration has begun.")
    for number in count(len(source.answers) + 1):
        if source.question is None:
            break
        progress(f"Exploring: question {number:,}", None)
        answer = expert(source.question.premise.names, source.question.conclusion.names)
        if answer is None:
            source = source.accept()
        elif isinstance(answer, tuple | list) and len(answer) in (2, 3):
            source = source.refute(source.free_name(answer[0]), *answer[1:])
        else:
            message = f"The expert must answer None or (name, attributes), not {answer!r}."
            raise RefusedError(message, source)
    return source


def _without_objects(attributes: list[Any]) -> Context:
    return Context.from_cells(np.zeros((0, len(attributes)), np.bool_), [], map(str, attributes))


def _check_origin(origin: Context) -> None:
    limits.check(origin.n_attributes, limits.EXPLORED_ATTRIBUTES, "attributes to explore")
    for name, times in Counter(origin.attribute_names).items():
        if times > 1:
            raise InputError(f"{times} attributes are named {name!r}.")
    if origin.n_objects and count_concepts(origin, limits.EXPLORED_CONCEPTS) is None:
        raise LimitError(
            f"The lattice has more than {limits.EXPLORED_CONCEPTS:,} concepts, which is the "
            "limit for an exploration to start from. Leave out some attributes."
        )


def _numbers(mask: Bools) -> Intent:
    return tuple(np.flatnonzero(mask).tolist())
