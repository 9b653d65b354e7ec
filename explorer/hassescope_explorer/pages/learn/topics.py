"""The lessons that set the table beside its whole lattice."""

from dataclasses import dataclass
from functools import partial

import streamlit as st

from hassescope.drawing import Shading
from hassescope.lattice import Intent, stable_concepts
from hassescope.lessons import workings
from hassescope.model.settings import Settings
from hassescope.search import Scorer
from hassescope_explorer.pages.learn.board import (
    halves,
    lattice_with,
    show_class,
    show_diagram,
    show_lines,
    show_table,
)
from hassescope_explorer.pages.learn.lesson import Lesson
from hassescope_explorer.session import state
from hassescope_explorer.session.text import input_errors_shown, literal

_MOST_NUMBERED = 70
"""In a larger diagram, the discs have no room for their Δ."""


@dataclass
class _Threshold:
    kept: int | None = None
    """How many of the most stable concepts stand out."""


def show_concepts(lesson: Lesson) -> None:
    context, selection = lesson.sheet.context, lesson.selection
    left, right = halves()
    with left:
        show_table(lesson, _first(lesson))
        if objects := lesson.picked.get("objects"):
            show_lines(workings.from_objects(context, objects))
        elif attributes := lesson.picked.get("attributes"):
            show_lines(workings.from_attributes(context, attributes))
        elif len(selection) == 2:
            show_lines(workings.pair(context, *selection))
        elif selection:
            show_lines(workings.reading(context, *selection))
        else:
            st.markdown(
                "A **concept** is a set of objects, its *extent*, with all the attributes that "
                "they share, its *intent*. In the table it is a largest rectangle of crosses. In "
                "the diagram it is a disc, and lines lead down to narrower concepts."
            )
        st.caption(
            "Click a disc to see its rectangle, and shift-click a second for their meet and join. "
            "Click names in the table to derive from them. Click a cell to change it."
        )
        if not selection and (name := lesson.sheet.class_name):
            st.caption(
                f"{literal(name)} is no attribute, but the class that lessons 10 and 11 seek."
            )
    with right:
        show_diagram(lesson, lattice_with(context, selection))


def show_stability(lesson: Lesson) -> None:
    context, intent = lesson.sheet.context, _first(lesson)
    lattice = lattice_with(context, lesson.selection)
    left, right = halves()
    with left:
        extent = workings.extent_of(context, ()) if intent is None else context.extent(intent)
        show_table(lesson, intent, losses=context.losses(extent).tolist())
        theta = _choose_threshold(lesson, len(lattice))
        if intent is None:
            st.markdown(
                "A concept is **stable** if it survives the loss of a few objects. Its **Δ** is "
                "the fewest objects that one more attribute takes away. "
                "Click a disc to work it out."
            )
        else:
            show_lines(workings.stability(context, intent))
    numbered = lattice if len(lattice) <= _MOST_NUMBERED else ()
    shading = Shading("Δ, where it reaches θ", lattice.deltas * (lattice.deltas >= theta))
    with right:
        deltas: dict[Intent, str] = {concept.intent: str(concept.delta) for concept in numbered}
        show_diagram(lesson, lattice, deltas, shadings=[shading])


def _choose_threshold(lesson: Lesson, drawn: int) -> int:
    most, choice = max(drawn, 2), state.current().page_state(_Threshold)
    limit = min(choice.kept or most, most)
    stable = stable_concepts(lesson.sheet.context, limit)
    st.slider(
        f"Keep at most L concepts. Then the threshold is **θ = {stable.theta}**, which leaves "
        f"**{len(stable)}**.",
        1,
        most,
        help="θ is the least Δ that leaves at most L concepts. Those of equal Δ go together.",
        **state.controlled("learn-kept", limit, partial(setattr, choice, "kept")),
    )
    return stable.theta


def show_quality(lesson: Lesson) -> None:
    sheet, intent = lesson.sheet, _first(lesson)
    lattice, shadings = lattice_with(sheet.context, lesson.selection), []
    left, right = halves()
    with left, input_errors_shown():
        show_table(lesson, intent)
        if show_class(lesson):
            scorer = Scorer(sheet.context, sheet.labels, Settings())
            qualities = [scorer.quality(sheet.context.extent(each.intent)) for each in lattice]
            shadings = [Shading("Quality", qualities, form=workings.figure)]
        if shadings and intent is not None:
            show_lines(workings.subgroup_quality(sheet, intent))
        else:
            st.markdown(
                "A **subgroup** is a concept in which a class is unusually common. Its "
                "**quality**, WRAcc, weighs how unusual it is by how large it is. "
                "Click a disc to work it out."
            )
    with right:
        show_diagram(lesson, lattice, shadings=shadings)


def _first(lesson: Lesson) -> Intent | None:
    return next(iter(lesson.selection), None)
