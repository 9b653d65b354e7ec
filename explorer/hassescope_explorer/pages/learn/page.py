"""A course in formal concept analysis: short lessons on one cross table."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import streamlit as st

from hassescope.base import limits
from hassescope_explorer.components.undo import show_undo
from hassescope_explorer.pages.learn import tables, topics
from hassescope_explorer.pages.learn.exercises import show_exercises
from hassescope_explorer.pages.learn.exploration import show_exploration
from hassescope_explorer.pages.learn.implications import show_basis, show_entailment
from hassescope_explorer.pages.learn.lesson import Lesson, current_lesson
from hassescope_explorer.pages.learn.nested import show_nested
from hassescope_explorer.pages.learn.reduction import show_reduction
from hassescope_explorer.pages.learn.rules import show_rules
from hassescope_explorer.pages.learn.scaling import show_scaling
from hassescope_explorer.pages.learn.search import show_search
from hassescope_explorer.session import state


class Topic(NamedTuple):
    show: Callable[[Lesson], None]
    takes_large: bool = False
    """Whether it works on a table that is too large to show."""


TOPICS = {
    "Concepts": Topic(topics.show_concepts),
    "Reducing": Topic(show_reduction),
    "Scaling": Topic(show_scaling, takes_large=True),
    "Nested diagrams": Topic(show_nested, takes_large=True),
    "Implications": Topic(show_basis, takes_large=True),
    "Does it follow?": Topic(show_entailment, takes_large=True),
    "Exploration": Topic(show_exploration, takes_large=True),
    "Association rules": Topic(show_rules, takes_large=True),
    "Stability": Topic(topics.show_stability),
    "Quality": Topic(topics.show_quality),
    "SD-SOFIA": Topic(show_search),
    "Exercises": Topic(show_exercises),
}


def show() -> None:
    lesson = current_lesson()
    tables.follow_loaded_data(lesson)
    st.html(Path(__file__).with_suffix(".css"))
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        _show_course(lesson)
        st.space("stretch")
        tables.show_menu(lesson)
        show_undo(*lesson.history, "learn", lesson.step)
        tables.show_files(lesson)
    topic = TOPICS[lesson.topic]
    if topic.takes_large or lesson.sheet.is_small:
        topic.show(lesson)
    else:
        _offer_other_topics(lesson)


def _show_course(lesson: Lesson) -> None:
    names = list(TOPICS)
    st.selectbox(
        "Lesson",
        names,
        format_func=lambda name: f"{names.index(name) + 1}. {name}",
        label_visibility="collapsed",
        help="Short lessons on the same table, in the order of a course.",
        width=210,
        **state.bound_to(lesson, "topic", "learn-topic"),
    )
    for following in names[names.index(lesson.topic) + 1 :][:1]:
        turn = partial(lesson.turn_to, following)
        purpose = "Go on to the next lesson."
        st.button(f"Next: {following}", "learn-following", purpose, turn, type="tertiary")


def _offer_other_topics(lesson: Lesson) -> None:
    st.info(
        f"This lesson shows the whole table, so it takes at most {limits.LESSON_OBJECTS} objects "
        f"and {limits.LESSON_ATTRIBUTES} attributes. Choose a smaller table above, or one of these:"
    )
    with st.container(horizontal=True):
        for name in (name for name, topic in TOPICS.items() if topic.takes_large):
            turn = partial(lesson.turn_to, name)
            st.button(name, f"learn-{name}", "This lesson takes a table of any size.", turn)
