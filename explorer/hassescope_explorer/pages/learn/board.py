"""What all lessons put on the board: the table, the diagram, and lines of working."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar

import jinja2
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from hassescope.base.progress import Progress
from hassescope.drawing.parts import including
from hassescope.lattice import Intent, Lattice
from hassescope.lessons.implications import excerpt
from hassescope.lessons.narration import title
from hassescope.lessons.sheet import Sheet, drawable
from hassescope.lessons.workings import Line, figure
from hassescope.model.context import Context
from hassescope_explorer.components.cross_table import Marking, show_cross_table
from hassescope_explorer.components.diagram import show_lattice
from hassescope_explorer.pages.learn.lesson import Lesson
from hassescope_explorer.session import jobs, state
from hassescope_explorer.session.text import literal

T = TypeVar("T")

WIDTH, HEIGHT = 520, 590
"""Of the diagram in the right half of a small window."""
_MOST_LETTERS = 150
"""Of names that are offered as buttons, with five more for the rim of each."""


def halves() -> list[DeltaGenerator]:
    return [column.container(gap="xsmall") for column in st.columns([9, 11])]


def rectangle(context: Context, intent: Sequence[int] | None, **marks: Any) -> Marking:
    """The marking of some attributes, if any, and of the objects that have them."""
    if intent is None:
        return Marking(**marks)
    return Marking(context.mask(intent).nonzero()[0].tolist(), list(intent), **marks)


def show_table(
    lesson: Lesson,
    intent: Sequence[int] | None,
    height: int = 390,
    *,
    can_pick: bool = True,
    **marks: Any,
) -> None:
    """The cross table, with a concept as a rectangle."""
    sheet = lesson.sheet
    if sheet.is_small:
        marking = rectangle(
            sheet.context, intent, picked=lesson.picked if can_pick else {}, **marks
        )
        show_cross_table(sheet, marking, height, lesson.edit, lesson.pick if can_pick else None)
    else:
        size = f"{sheet.whole.n_objects:,} objects × {sheet.whole.n_attributes:,} attributes"
        st.caption(f"The table has {size}, too many to show.")


def show_implication(
    lesson: Lesson, premise: Sequence[int], conclusion: Sequence[int], height: int = 390
) -> None:
    """The table with an implication or a rule, if any. Of a large table, a few telling rows."""
    if lesson.sheet.is_small or not conclusion:
        intent = premise if premise or conclusion else None
        show_table(lesson, intent, height, can_pick=False, implied=list(conclusion))
    else:
        st.caption("A few objects that bear it out and, if there are any, a few that do not.")
        part = excerpt(lesson.sheet.context, premise, conclusion)
        implied = list(range(len(premise), part.n_attributes))
        show_cross_table(Sheet(part), rectangle(part, range(len(premise)), implied=implied), height)


def lattice_with(context: Context, intents: Sequence[Intent]) -> Lattice:
    """What is drawn of the context's lattice. It holds the concepts of these intents."""
    workspace = state.current()
    lattice = workspace.stage("learn-lattice", (context,), partial(drawable, context))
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
        "width": WIDTH,
        "height": HEIGHT,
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


def choose_names(
    label: str,
    names: Sequence[str],
    chosen: Sequence[str],
    on_change: Callable[[list[str]], object],
    key: str,
    purpose: str,
) -> None:
    """Any number of names: few are buttons, and many a list to search."""
    binding = state.controlled(key, [name for name in chosen if name in names], on_change)
    if sum(len(name) + 5 for name in names) <= _MOST_LETTERS:
        st.pills(
            label,
            names,
            selection_mode="multi",
            format_func=literal,
            help=purpose,
            wrap=True,
            **binding,
        )
    else:
        st.multiselect(label, names, help=purpose, wrap=True, **binding)


def stoppable(name: str, inputs: tuple[object, ...], work: Callable[[Progress], T]) -> T | None:
    """The value of some work or, until there is one, its progress with Stop."""
    workspace = state.current()
    job = workspace.job(name, inputs) or workspace.start(name, inputs, work)
    job.wait(jobs.PATIENCE)
    value: T | None = jobs.show_job(job, name)
    if job.stopped and not job.running and value is None:

        def again() -> None:
            workspace.start(name, inputs, work)

        st.button("Start again", f"{name}-again", "Do this work from its beginning.", again)
    return value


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
