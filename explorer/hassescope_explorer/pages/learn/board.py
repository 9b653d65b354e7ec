"""What all lessons put on the board: the table, the diagram, and lines of working."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

import jinja2
import streamlit as st

from hassescope.drawing.parts import including
from hassescope.lattice import Intent, Lattice
from hassescope.lessons.narration import title
from hassescope.lessons.sheet import drawable
from hassescope.lessons.workings import Line, figure
from hassescope.model.context import Context
from hassescope_explorer.components.cross_table import Marking, show_cross_table
from hassescope_explorer.components.diagram import show_lattice
from hassescope_explorer.pages.learn.lesson import Lesson
from hassescope_explorer.session import state


def show_table(lesson: Lesson, intent: Intent | None, height: int = 360, **marks: Any) -> None:
    """The cross table, with a concept as a rectangle."""
    marking = Marking(picked=lesson.picked, **marks)
    if intent is not None:
        marking.intent = intent
        marking.extent = lesson.sheet.context.mask(intent).nonzero()[0].tolist()
    show_cross_table(lesson.sheet, marking, lesson.edit, lesson.pick, height)


def lattice_with(context: Context, intents: Sequence[Intent]) -> Lattice:
    """What is drawn of the context's lattice. It holds the concepts of these intents."""
    workspace = state.current()
    lattice = workspace.stage("learn-lattice", (context,), lambda _: drawable(context))
    return workspace.cached("learn-part", (lattice, intents), partial(including, lattice, intents))


def show_diagram(
    lesson: Lesson, lattice: Lattice, words: Mapping[Intent, str] | None = None, **options: Any
) -> None:
    """The diagram, with short words in the discs of some concepts."""
    usual: dict[str, Any] = {
        "marks": {lattice.find(intent): word for intent, word in (words or {}).items()},
        "selection": lesson.selection,
        "on_select": lesson.select,
        "caption": "" if lattice.complete else "the most stable",
        "width": 540,
        "height": 580,
    }
    show_lattice(lattice, "learn-diagram", **usual | options)


def show_lines(lines: Iterable[Line]) -> None:
    show_part("working", lines)


def show_part(macro: str, *values: object) -> None:
    """One macro of board.html.jinja, which escapes the users' text."""
    st.html(getattr(_template().module, macro)(*values))


@cache
def _template() -> jinja2.Template:
    text = Path(__file__).with_name("board.html.jinja").read_text(encoding="utf-8")
    return jinja2.Environment(autoescape=True).from_string(text, {"figure": figure, "title": title})


def show_class(lesson: Lesson, **options: Any) -> bool:
    """The choice of the class. Return whether there is one."""
    sheet = lesson.sheet
    alone = len(sheet.columns) < 2
    st.selectbox(
        "Class to look for",
        sheet.columns,
        index=None,
        placeholder="Choose a column",
        help="Add a second column first."
        if alone
        else "This column then stops being an attribute.",
        disabled=alone,
        **state.controlled(
            "learn-class", sheet.class_name, lambda name: lesson.open(sheet.with_class(name))
        ),
        **options,
    )
    return sheet.has_class
