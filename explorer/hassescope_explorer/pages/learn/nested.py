"""The lesson that draws one lattice inside each node of another."""

from dataclasses import dataclass

import streamlit as st

from hassescope.base.formatting import counted
from hassescope.drawing import draw_nested
from hassescope.drawing.nested import columns_of
from hassescope_explorer.components.diagram import Selection, frame_of, show_drawn
from hassescope_explorer.pages.learn.board import choose_names
from hassescope_explorer.pages.learn.lesson import Lesson
from hassescope_explorer.session import state

_HEIGHT = 640
_AT_FIRST = 3
"""The attributes of each group until the user chooses. One column may bring more."""


@dataclass
class _Groups:
    outer: list[str] | None = None
    inner: list[str] | None = None
    selection: Selection = ()


def show_nested(lesson: Lesson) -> None:
    workspace, context = state.current(), lesson.sheet.context
    columns = list(columns_of(context))
    groups = workspace.page_state(_Groups, columns)
    count = _AT_FIRST if len(columns) == context.n_attributes else 1
    split = min(count, len(columns) // 2)
    outer = columns[:split] if groups.outer is None else groups.outer
    inner = columns[split : split + count] if groups.inner is None else groups.inner

    def choose_outer(names: list[str]) -> None:
        groups.outer, groups.inner = names, [name for name in inner if name not in names]
        groups.selection = ()

    def choose_inner(names: list[str]) -> None:
        groups.outer, groups.inner = [name for name in outer if name not in names], names
        groups.selection = ()

    left, right = st.columns([27, 73])
    with left:
        st.markdown(
            "A **nested diagram** parts the attributes in two. The ovals are the concepts of one "
            "group, and each holds the lattice of the other. A line between ovals stands for the "
            "lines between all their like discs."
        )
        choose_names("Outer", columns, outer, choose_outer, "learn-outer", "These make the ovals.")
        choose_names(
            "Inner", columns, inner, choose_inner, "learn-inner", "These are in each oval."
        )
        st.caption("A faint disc is no concept: it shows an implication between the groups.")
        toolbar = st.container()
    with right:
        frame = frame_of(640, _HEIGHT - 30)
        diagram = workspace.stage(
            "learn-nested",
            (context, outer, inner),
            lambda _: draw_nested(context, outer, inner, frame),
        )
        places = len(diagram.nodes) - len(diagram.ovals)
        caption = f"{counted(len(diagram.lattice), 'concept')} in {counted(places, 'place')}"

        def select(selection: Selection) -> None:
            groups.selection = selection

        show_drawn(diagram, "learn-nested", groups.selection, select, caption, _HEIGHT, toolbar)
