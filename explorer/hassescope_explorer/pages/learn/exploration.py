"""Attribute exploration as a dialogue, with the table and the lattice growing beside it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import streamlit as st

from hassescope.base import limits
from hassescope.base.errors import InputError
from hassescope.base.formatting import counted
from hassescope.lattice import Exploration, Implication, arrow, open_exploration, save_exploration
from hassescope.lessons.implications import implication_marks, question_text
from hassescope.lessons.sheet import Sheet, projected
from hassescope.model.context import Context
from hassescope_explorer.components.cross_table import Marking, show_cross_table
from hassescope_explorer.components.diagram import Selection
from hassescope_explorer.components.uploader import uploader
from hassescope_explorer.pages.learn.board import (
    choose_names,
    halves,
    lattice_with,
    rectangle,
    show_diagram,
)
from hassescope_explorer.pages.learn.lesson import Lesson
from hassescope_explorer.pages.learn.listing import Sides, choose_sides
from hassescope_explorer.pages.learn.tables import show_outcome
from hassescope_explorer.session import state
from hassescope_explorer.session.text import literal, show_error


@dataclass
class _Start:
    names: list[str] | None = None
    """None stands for the table's attributes."""
    with_objects: bool = False
    background: list[tuple[list[str], list[str]]] = field(default_factory=list)
    draft: Sides = field(default_factory=Sides)


@dataclass
class _Reply:
    """The answer to one question, while it is being written."""

    is_no: bool = False
    name: str = ""
    has: list[str] | None = None
    unknown: list[str] = field(default_factory=list)
    refusal: str = ""
    selection: Selection = ()


def show_exploration(lesson: Lesson) -> None:
    left, right = halves()
    if not (exploration := lesson.exploration):
        with left:
            _show_start(lesson)
        with right:
            _show_introduction(lesson)
        return
    workspace, context = state.current(), exploration.context
    question = workspace.stage("learn-question", (exploration,), lambda _: exploration.question)
    reply = workspace.page_state(_Reply, exploration)
    with left:
        _show_tools(lesson, exploration)
        with st.container(border=True, gap="xsmall", key="learn-dialogue"):
            if question:
                _show_question(lesson, exploration, question, reply)
            else:
                _show_end(lesson, exploration)
        marking = Marking()
        if reply.selection:
            marking = rectangle(context, reply.selection[0])
        elif question:
            marking = rectangle(context, question.premise, implied=list(question.conclusion))
        marking.signs = np.where(exploration.unknown, "?", "").tolist()
        if (sheet := Sheet(context)).is_small:  # A saved exploration may begin with any table.
            show_cross_table(sheet, marking, 250 if reply.is_no else 440)
    words = implication_marks(context, *question[:2]) if question else {}
    with right:
        show_diagram(
            lesson,
            lattice_with(context, (*reply.selection, *words)),
            words,
            selection=reply.selection,
            on_select=partial(setattr, reply, "selection"),
        )


def _show_introduction(lesson: Lesson) -> None:
    st.markdown(
        "**Attribute exploration** finds all that holds between some attributes, with as few "
        "questions as it can. It asks whether an implication holds. You agree, or you name a "
        "counterexample, which joins the table.\n\nAt the end, your agreements are a basis of all "
        "true implications, and your examples refute all false ones."
    )
    uploader(
        "learn-resume",
        "Or go on with a saved exploration",
        "A file that Save wrote here, or `save_exploration` in Python.",
        lambda file: lesson.resume(open_exploration(file.data)),
    )


def _show_start(lesson: Lesson) -> None:
    workspace, sheet = state.current(), lesson.sheet
    start = workspace.page_state(_Start)
    usual = sheet.attributes[: limits.LESSON_ATTRIBUTES]
    names = usual if start.names is None else start.names

    def are_in_table(names: list[str]) -> bool:
        return sheet.is_small and set(names) <= set(sheet.attributes)

    def begin() -> None:
        chosen = usual if start.names is None else start.names
        with workspace.complaining():
            limits.check(len(chosen), limits.LESSON_ATTRIBUTES, "attributes")
            source: Context | list[str] = chosen
            if start.with_objects and are_in_table(chosen):
                source = projected(sheet.context, sheet.context.numbers(chosen))
            known = [each for each in start.background if {*each[0], *each[1]} <= {*chosen}]
            lesson.explorations.change(Exploration.start(source, known))

    has_objects = are_in_table(names)
    st.multiselect(
        "Attributes to explore",
        names,  # Enter would take any further option that resembles what is typed.
        accept_new_options=True,
        placeholder="Type a name, then Enter",
        help="At first those of the table. Take some away, or type any others.",
        **state.controlled("learn-explored", names, partial(setattr, start, "names")),
    )
    if names != usual:
        purpose, reset = "In place of these.", partial(setattr, start, "names", None)
        st.button("Take the table's attributes", "learn-usual", purpose, reset, type="tertiary")
    st.checkbox(
        "Begin with the table's objects",
        help="They are examples from the start, which saves questions."
        if has_objects
        else "That needs a small table with all these attributes.",
        disabled=not has_objects,
        **state.bound_to(start, "with_objects", "learn-with-objects"),
    )
    with st.expander("Background implications, which are taken without asking"):
        _show_background(start, names)
    purpose = "Ask the first question." if names else "Give an attribute first."
    st.button("Start", "learn-start", purpose, begin, type="primary", disabled=not names)


def _show_background(start: _Start, names: list[str]) -> None:
    def add() -> None:
        start.background.append((start.draft.premise, start.draft.conclusion))
        start.draft = Sides()

    choose_sides(start.draft, names, ("Everything with", "also has"), "learn-background")
    ready = bool(start.draft.conclusion)
    purpose = "Take this implication as known." if ready else "Choose a conclusion first."
    st.button("Add", "learn-add", purpose, add, disabled=not ready)
    for number, sides in enumerate(start.background):
        remove = partial(start.background.remove, sides)
        is_used = {*sides[0], *sides[1]} <= {*names}
        st.button(
            literal(arrow(*sides)) + ("" if is_used else " :gray[(not used: other attributes)]"),
            help="Remove it.",
            type="tertiary",
            icon=":material/close:",
            **state.once(f"learn-known-{number}", remove),
        )


def _show_tools(lesson: Lesson, exploration: Exploration) -> None:
    with st.container(horizontal=True, gap="xsmall"):
        accepted = exploration.implications
        with st.popover(f"{len(accepted):,} accepted", help="The implications that are known."):
            known = [f"{each} (background)" for each in exploration.background]
            st.text("\n".join([*known, *map(str, accepted)]) or "None yet.")
        st.space("stretch")
        st.download_button(
            "Save",
            partial(save_exploration, exploration),
            "exploration.json",
            help="Save all answers, to go on later.",
            on_click="ignore",
            icon=":material/download:",
        )
        purpose = "Start another exploration, or resume one. Undo brings this one back."
        st.button("New", "learn-new", purpose, partial(lesson.explorations.change, None))


def _show_question(
    lesson: Lesson, exploration: Exploration, question: Implication, reply: _Reply
) -> None:
    def answer(give: Callable[[], Exploration]) -> None:
        try:
            lesson.explorations.change(give())
        except InputError as refusal:
            reply.refusal = str(refusal)

    turn = len(exploration.answers) + 1
    st.markdown(f":gray[{turn}.] **{literal(question_text(question))}**")
    if question.premise and not question.support and not reply.is_no:
        st.caption("No example has the premise yet. If nothing at all has it, the answer is Yes.")
    if reply.is_no:
        _show_counterexample(exploration, question, reply)
    if reply.refusal:
        show_error(reply.refusal)
    with st.container(horizontal=True, gap="xsmall"):
        if reply.is_no:

            def refute() -> Exploration:
                has = question.premise.names if reply.has is None else reply.has
                return exploration.refute(reply.name, has, reply.unknown)

            purpose = "It joins the table, unless it contradicts an earlier answer."
            add = state.once("learn-refute", partial(answer, refute))
            st.button("Add it", help=purpose, type="primary", **add)
            st.button(
                "Cancel", "learn-cancel", "Back to the question.", partial(_deny, reply, False)
            )
        else:
            agree = state.once("learn-yes", partial(answer, exploration.accept))
            st.button("Yes", help="It holds without exception.", type="primary", **agree)
            st.button("No", "learn-no", "Give a counterexample.", partial(_deny, reply, True))


def _deny(reply: _Reply, is_no: bool) -> None:
    reply.is_no, reply.refusal = is_no, ""


def _show_counterexample(exploration: Exploration, question: Implication, reply: _Reply) -> None:
    names = exploration.context.attribute_names
    has = list(question.premise.names) if reply.has is None else reply.has
    st.text_input(
        "A counterexample",
        placeholder="Its name",
        help="Something that has the premise, and lacks a part of the conclusion.",
        **state.bound_to(reply, "name", "learn-example"),
    )
    purpose = "It lacks the attributes that are chosen in neither list."
    choose_names("It has", names, has, partial(setattr, reply, "has"), "learn-has", purpose)
    others, change = [name for name in names if name not in has], partial(setattr, reply, "unknown")
    purpose = "These cells stay open, and refute nothing."
    choose_names("I do not know about", others, reply.unknown, change, "learn-unknown", purpose)


def _show_end(lesson: Lesson, exploration: Exploration) -> None:
    context = exploration.context
    st.markdown(
        f"**The exploration is complete.** All that holds follows from the "
        f"{counted(len(exploration.implications), 'accepted implication')}"
        f"{' and the background' * bool(exploration.background)}. "
        f"All else is refuted by the table's {counted(context.n_objects, 'object')}."
    )
    if exploration.unknown.any():
        st.caption("In the table that you save or use, each ? is a blank. No implication changes.")
    show_outcome(lesson, context, "learn-explored")
