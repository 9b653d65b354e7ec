"""The lesson in which the table shrinks and the lattice stays."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import streamlit as st

from hassescope.drawing import Key
from hassescope.lattice import Intent, arrows
from hassescope.lessons.reduction import Stage, irreducible_marks, reasons, relabelled, stages
from hassescope.lessons.sheet import Sheet
from hassescope_explorer.components.controls import show_switch
from hassescope_explorer.components.cross_table import show_cross_table
from hassescope_explorer.pages.learn.board import (
    halves,
    lattice_with,
    rectangle,
    show_diagram,
    show_lines,
)
from hassescope_explorer.pages.learn.lesson import Lesson
from hassescope_explorer.pages.learn.tables import show_outcome
from hassescope_explorer.session import state

_TITLES: dict[Stage, str] = {"whole": "As it is", "clarified": "Clarified", "reduced": "Reduced"}
_IDEAS: dict[Stage, str] = {
    "whole": "**Clarifying** keeps one of equal rows, and one of equal columns. The faint ones go.",
    "clarified": "**Reducing** drops each row or column that is the intersection of others.",
    "reduced": "What is left stands at the **irreducible** concepts. The lattice is the same.",
}
_ARROWS = (
    "↙ Every row with this row's crosses and more has a cross here. ↗ The same is true of the "
    "columns. ↕ Both. A row without ↙ or ↕ is reducible, and so is "
    "a column without ↗ or ↕."
)
_KEYS = (Key("j: one line down, join-irreducible."), Key("m: one line up, meet-irreducible."))


@dataclass
class _Reducing:
    stage: Stage = "whole"
    with_arrows: bool = False


def show_reduction(lesson: Lesson) -> None:
    workspace, context = state.current(), lesson.sheet.context
    choice = workspace.page_state(_Reducing)
    each = workspace.cached("learn-stages", (context,), partial(stages, context))
    kept, following = (
        each[choice.stage],
        each["clarified" if choice.stage == "whole" else "reduced"],
    )
    whole = lattice_with(context, lesson.selection)
    lattice = workspace.cached(
        "learn-relabelled", (whole, choice.stage), partial(relabelled, whole, kept)
    )
    smaller, columns = lattice.context, kept.attributes.tolist()

    def narrowed(intent: Intent) -> Intent:
        return tuple(number for number, column in enumerate(columns) if column in intent)

    selection = tuple(map(narrowed, lesson.selection))
    left, right = halves()
    with left:
        _show_choices(choice)
        marking = rectangle(smaller, next(iter(selection), None))
        marking.faded = {
            "objects": np.flatnonzero(~np.isin(kept.objects, following.objects)).tolist(),
            "attributes": np.flatnonzero(~np.isin(kept.attributes, following.attributes)).tolist(),
        }
        if choice.with_arrows:
            marking.signs = arrows(smaller).to_frame().to_numpy().tolist()
        show_cross_table(Sheet(smaller), marking, 360)
        st.markdown(_IDEAS[choice.stage])
        if choice.with_arrows:
            st.caption(_ARROWS)
        else:
            show_lines(reasons(smaller, choice.stage))
        if choice.stage != "whole":
            with st.popover(f"The {choice.stage} table", help="Save it, or go on with it."):
                show_outcome(lesson, smaller, "learn-reduced")
    with right:
        show_diagram(
            lesson,
            lattice,
            marks=irreducible_marks(lattice),
            keys=_KEYS,
            placed_as=whole,
            selection=selection,
            on_select=lambda intents: lesson.select(
                [tuple(columns[number] for number in intent) for intent in intents]
            ),
        )


def _show_choices(choice: _Reducing) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        purpose = "The table after each step. Your own table is not changed."
        show_switch("Stage", _TITLES, purpose, **state.bound_to(choice, "stage", "learn-stage"))
        st.toggle(
            "Arrows",
            help="Show the arrow relations, which tell what is reducible.",
            **state.bound_to(choice, "with_arrows", "learn-arrows"),
        )
