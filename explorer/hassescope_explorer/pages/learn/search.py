"""The lesson that follows textbook SD-SOFIA, forwards and backwards."""

from dataclasses import dataclass
from functools import partial

import streamlit as st

from hassescope.lattice import Intent, concept_of
from hassescope.lessons.narration import ALGORITHM, Scene, narrate
from hassescope.lessons.sheet import projected
from hassescope_explorer.pages.learn.board import (
    lattice_with,
    show_class,
    show_diagram,
    show_lines,
    show_part,
    show_table,
)
from hassescope_explorer.pages.learn.lesson import Lesson
from hassescope_explorer.session import state
from hassescope_explorer.session.text import input_errors_shown


@dataclass
class _Limit:
    entries: int = 4


@dataclass
class _Place:
    scene: int = 0


def show_search(lesson: Lesson) -> None:
    workspace, sheet, scenes = state.current(), lesson.sheet, []
    limit = workspace.page_state(_Limit)
    place = workspace.page_state(_Place, sheet, limit.entries)
    controls = st.container(horizontal=True, vertical_alignment="bottom")
    with controls:
        show_class(lesson, width=150)
        st.number_input(
            "Memory limit L",
            1,
            1_000,
            help="The most entries that the queue may hold. A smaller L forces a higher θ.",
            width=140,
            **state.bound_to(limit, "entries", "learn-limit"),
        )
    with st.container(key="learn-story"), input_errors_shown():
        if sheet.has_class:
            inputs = (sheet, limit.entries)
            scenes = workspace.stage("learn-scenes", inputs, lambda _: narrate(*inputs))
            show_lines(scenes[place.scene].story)
        else:
            st.markdown("SD-SOFIA looks for the concepts in which a class is common. Choose one.")
    if not scenes:
        with st.container(width=440):
            show_table(lesson, None)
        return
    with controls:
        _show_steering(lesson, place, len(scenes) - 1)
    _show_scene(lesson, scenes[place.scene], limit.entries)


def _show_steering(lesson: Lesson, place: _Place, last: int) -> None:
    def go(scene: int) -> None:
        place.scene = min(max(scene, 0), last)
        lesson.select(())

    for label, step, key, end in (("Back", -1, "Page Up", 0), ("Next", 1, "Page Down", last)):
        stuck = place.scene == end
        st.button(
            label,
            f"learn-{label}",
            "There is no step to take." if stuck else f"One step. {key}, or a clicker, works too.",
            partial(lambda step: go(place.scene + step), step),
            type="primary" if step > 0 else "secondary",
            disabled=stuck,
        )
    if last:
        st.slider(
            f"Step, of {last}",
            0,
            last,
            help="Drag to any point of the search.",
            **state.controlled("learn-scene", place.scene, go),
        )


def _show_scene(lesson: Lesson, scene: Scene, memory_limit: int) -> None:
    """The diagram is that of the projection, whose attributes have numbers of their own."""
    context, shown = lesson.sheet.context, sorted(scene.attributes)
    projection = state.current().cached(
        "learn-projection", (context, shown), partial(projected, context, shown)
    )

    def narrowed(intent: Intent) -> Intent:
        return concept_of(projection, [shown.index(m) for m in intent if m in shown]).intent

    def widened(intent: Intent) -> Intent:
        return tuple(shown[number] for number in intent)

    subjects = [*map(narrowed, scene.subjects)]
    focus = [*map(narrowed, lesson.selection)] or subjects[-1:]
    is_narrow = context.n_attributes <= 6
    table, middle, diagram = st.columns([28, 33, 39] if is_narrow else [33, 32, 35])
    with table:
        hidden = [m for m in range(context.n_attributes) if m not in shown]
        show_table(
            lesson, widened(focus[0]) if focus else None, faded={"attributes": hidden}, height=470
        )
    with middle:
        show_part("algorithm", ALGORITHM, scene, context, memory_limit)
    with diagram:
        show_diagram(
            lesson,
            lattice_with(projection, (*subjects, *focus)),
            dict(zip(subjects, "ab", strict=False)) if "split" in scene.moves else None,
            selection=tuple(focus),
            on_select=lambda intents: lesson.select([*map(widened, intents)]),
            caption=f"projection {len(shown)}",
            width=370 if is_narrow else 330,
            height=425,
        )
