"""The lessons that set the table beside its whole lattice."""

from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from hassescope.drawing import Shading
from hassescope.drawing.labels import counted
from hassescope.lattice import Implication, Intent, canonical_basis, stable_concepts
from hassescope.lessons import workings
from hassescope.model.settings import Settings
from hassescope.search import Scorer
from hassescope_explorer.pages.learn.board import (
    lattice_with,
    show_class,
    show_diagram,
    show_lines,
    show_table,
)
from hassescope_explorer.pages.learn.lesson import Lesson
from hassescope_explorer.session import state
from hassescope_explorer.session.text import input_errors_shown, literal

_MOST_LISTED = 200
_MOST_NUMBERED = 70
"""In a larger diagram, the discs have no room for their Δ."""


def show_concepts(lesson: Lesson) -> None:
    context, selection = lesson.sheet.context, lesson.selection
    left, right = _halves()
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
    with right:
        show_diagram(lesson, lattice_with(context, selection))


def show_implications(lesson: Lesson) -> None:
    context = lesson.sheet.context
    left, right = _halves()
    chosen = None
    with left:
        show_table(lesson, _first(lesson))
        with input_errors_shown():
            basis = state.current().stage(
                "learn-basis", (context,), partial(canonical_basis, context)
            )
            chosen = _choose_implication(lesson, basis)
    words = workings.implication_marks(context, chosen) if chosen else {}
    with right:
        show_diagram(lesson, lattice_with(context, (*lesson.selection, *words)), words)


def _choose_implication(lesson: Lesson, basis: list[Implication]) -> Implication | None:
    """An implication is chosen by picking its premise, or by selecting the concept it ends in."""
    context, intent = lesson.sheet.context, _first(lesson)
    if not basis:
        st.markdown("This table has **no implications**: every set of attributes is an intent.")
        return None
    picked = tuple(sorted(lesson.picked.get("attributes", ())))
    ending = [each for each in basis if tuple(sorted(each.premise + each.conclusion)) == intent]
    chosen = next((each for each in ending if not picked or each.premise == picked), None)
    listed = basis[:_MOST_LISTED] + [each for each in basis[_MOST_LISTED:] if each is chosen]

    def label(number: int) -> str:
        text = literal(workings.implication_text(context, listed[number]))
        return f"{text} :gray[· {counted(listed[number].support, 'object')}]"

    def choose(number: int) -> None:
        premise = listed[number].premise
        if premise:
            lesson.pick({"attributes": premise})
        else:
            lesson.select([()])

    st.markdown(
        f"**The canonical basis:** {counted(len(basis), 'implication')}, from which all follow."
        + f" The {_MOST_LISTED} of most support are listed." * (len(basis) > _MOST_LISTED),
        help="The Duquenne–Guigues basis. A → B says that every object with A has B too.",
    )
    with st.container(height=162 if len(listed) > 5 else "content", border=False):
        st.radio(
            "Implication",
            range(len(listed)),
            index=None,
            format_func=label,
            label_visibility="collapsed",
            help="Choose one to see it in the table and in the diagram.",
            **state.controlled("learn-implication", chosen and listed.index(chosen), choose),
        )
    if chosen:
        show_lines(workings.implication_reading(context, chosen))
    else:
        st.caption("Choose one to see it in the table and in the diagram.")
    return chosen


def show_stability(lesson: Lesson) -> None:
    context, intent = lesson.sheet.context, _first(lesson)
    lattice = lattice_with(context, lesson.selection)
    left, right = _halves()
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
        deltas = {concept.intent: str(concept.delta) for concept in numbered}
        show_diagram(lesson, lattice, deltas, shadings=[shading])


def _choose_threshold(lesson: Lesson, drawn: int) -> int:
    most = max(drawn, 2)
    limit = min(lesson.kept or most, most)
    stable = stable_concepts(lesson.sheet.context, limit)
    st.slider(
        f"Keep at most L concepts. Then the threshold is **θ = {stable.theta}**, which leaves "
        f"**{len(stable)}**.",
        1,
        most,
        help="θ is the least Δ that leaves at most L concepts. Those of equal Δ go together.",
        **state.controlled("learn-kept", limit, partial(setattr, lesson, "kept")),
    )
    return stable.theta


def show_quality(lesson: Lesson) -> None:
    sheet, intent = lesson.sheet, _first(lesson)
    lattice, shadings = lattice_with(sheet.context, lesson.selection), []
    left, right = _halves()
    with left, input_errors_shown():
        show_table(lesson, intent)
        if show_class(lesson):
            scorer = Scorer(sheet.context, sheet.labels, Settings())
            qualities = [scorer.quality(sheet.context.extent(each.intent)) for each in lattice]
            shadings = [Shading("Quality", qualities, form="{:.3f}")]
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


def _halves() -> list[DeltaGenerator]:
    return [column.container(gap="xsmall") for column in st.columns([9, 11])]


def _first(lesson: Lesson) -> Intent | None:
    return next(iter(lesson.selection), None)
