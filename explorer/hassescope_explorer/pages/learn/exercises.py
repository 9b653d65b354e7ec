"""Exercises on the table at hand, checked with a reason."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import streamlit as st

from hassescope.lessons.exercises import Exercise, Kind, Verdict, make_exercise, unasked_seed
from hassescope.lessons.sheet import Sheet
from hassescope.model.context import Context
from hassescope_explorer.components.controls import show_switch
from hassescope_explorer.components.cross_table import show_cross_table
from hassescope_explorer.pages.learn.board import (
    choose_names,
    halves,
    lattice_with,
    rectangle,
    show_diagram,
)
from hassescope_explorer.pages.learn.lesson import Lesson
from hassescope_explorer.session import state
from hassescope_explorer.session.text import literal

_KINDS: dict[Kind, str] = {
    "extent": "Extent",
    "concept": "Concept?",
    "meet": "Meet",
    "implication": "Implication?",
}


@dataclass
class _Course:
    kind: Kind = "extent"
    right: int = 0
    answered: int = 0


@dataclass
class _Attempt:
    seed: int = 0
    asked: frozenset[str] = frozenset()
    """The questions before it."""
    names: list[str] = field(default_factory=list)
    verdict: Verdict | None = None


def show_exercises(lesson: Lesson) -> None:
    workspace, context = state.current(), lesson.sheet.context
    course = workspace.page_state(_Course)
    attempts: dict[Kind, _Attempt] = workspace.cached("learn-attempts", (context,), dict)
    kind, attempt = course.kind, attempts.setdefault(course.kind, _Attempt())
    exercise = make_exercise(context, kind, attempt.seed)

    def go_on() -> None:
        attempts[kind] = _following(context, kind, attempt, exercise)

    left, right = halves()
    with left:
        binding = state.bound_to(course, "kind", "learn-kind")
        show_switch("Kind of exercise", _KINDS, "They are made from the table.", **binding)
        with st.container(border=True, key="learn-exercise"):
            st.markdown(f"**{literal(exercise.question)}**")
            _show_answer(exercise, attempt, course, go_on)
        if attempt.seed and not attempt.asked:
            st.caption("You have seen all of this kind, so they begin again. Try another table.")
        if name := lesson.sheet.class_name:
            st.caption(f"{literal(name)} is the table's class, and no attribute. It is left out.")
        if course.answered:
            st.caption(f"{course.right} of {course.answered} right so far.")
    solved = exercise.intent if attempt.verdict else None
    with right:
        if exercise.given:
            lattice = lattice_with(context, (*exercise.given, exercise.intent))
            selection = lesson.selection[:1] if solved is None else (solved,)
            show_diagram(
                lesson, lattice, dict(zip(exercise.given, "ab", strict=True)), selection=selection
            )
        else:
            marking = rectangle(context, solved, implied=exercise.implied)
            show_cross_table(Sheet(context), marking, 590)


def _following(context: Context, kind: Kind, attempt: _Attempt, exercise: Exercise) -> _Attempt:
    asked = attempt.asked | {exercise.question}
    if seed := unasked_seed(context, kind, attempt.seed, asked):
        return _Attempt(seed, asked)
    return _Attempt(unasked_seed(context, kind, attempt.seed, [exercise.question]) or 1)


def _show_answer(
    exercise: Exercise, attempt: _Attempt, course: _Course, go_on: Callable[[], None]
) -> None:
    def check(answer: bool | None) -> None:
        if attempt.verdict is None:
            attempt.verdict = exercise.check(attempt.names if answer is None else answer)
            course.answered += 1
            course.right += attempt.verdict.correct

    if exercise.options:
        change, purpose = partial(setattr, attempt, "names"), "Choose all that belong, or none."
        choose_names(
            "Your answer", exercise.options, attempt.names, change, "learn-answer", purpose
        )
    if verdict := attempt.verdict:
        show, word = (st.success, "Right.") if verdict.correct else (st.warning, "Not quite.")
        show(f"**{word}** {literal(verdict.reason)}")
    answers = {"Check": None} if exercise.options else {"Yes": True, "No": False}
    with st.container(horizontal=True, gap="xsmall"):
        for label, answer in () if verdict else answers.items():
            st.button(
                label, f"learn-{label}", "Answer, and see the reason.", partial(check, answer)
            )
        st.button("Another", "learn-another", "Draw another exercise of this kind.", go_on)
