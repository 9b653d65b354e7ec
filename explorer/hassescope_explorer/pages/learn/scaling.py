"""Conceptual scaling: each column of an ordinary table becomes attributes, by a scale."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, get_args

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from hassescope.base.errors import InputError
from hassescope.base.progress import Progress
from hassescope.discretization.conceptual import with_row_names
from hassescope.discretization.scales import side_by_side
from hassescope.lessons.scaling import MEANINGS, OwnScale, Scaling, abbreviated, scaled
from hassescope.lessons.sheet import Sheet
from hassescope.model.context import Context
from hassescope.model.settings import Mode, Settings
from hassescope.model.table import Table
from hassescope.reading import as_context, load_table
from hassescope.reading.samples import SAMPLES
from hassescope_explorer.components.cross_table import show_cross_table
from hassescope_explorer.components.diagram import Selection
from hassescope_explorer.pages.learn.board import halves, lattice_with, rectangle, show_diagram
from hassescope_explorer.pages.learn.lesson import Lesson
from hassescope_explorer.pages.learn.tables import show_outcome
from hassescope_explorer.session import state
from hassescope_explorer.session.text import input_errors_shown, literal
from hassescope_explorer.session.wording import VALUES

_EVERY_VALUE = "none"
_CUTS = VALUES | {_EVERY_VALUE: "None: each value"}


@dataclass
class _Selected:
    intents: Selection = ()


def show_scaling(lesson: Lesson) -> None:
    table, settings = _many_valued()
    scales, columns = lesson.scales.now, table.features(None)
    if not columns:
        raise InputError("The loaded data have no column to scale.")
    usual = next((each for each in columns if table.column(each).is_quantity), columns[0])
    column = scales.column if scales.column in columns else usual
    scaling = scales.of_columns.get(column, Scaling())
    lesson.scales.now = replace(scales, of_columns=scales.of_columns | {column: scaling})
    left, right = halves()
    with left:
        st.markdown(
            "A **scale** is a small cross table that turns the values of one column into "
            f"attributes. These columns are from {literal(table.name)}."
        )
        _show_choices(lesson, table, settings, column)
        st.caption(f"{MEANINGS[scaling.scale]} Here x is {literal(column)}.")
        with input_errors_shown():
            _show_scale(lesson, table, settings, column, right)
        _show_outcome(lesson, table, settings)


def _change(lesson: Lesson, column: str, change: Callable[[Scaling], Scaling]) -> None:
    scales = lesson.scales.now = replace(lesson.scales.now, column=column)  # Undo shows it.
    changed = {column: change(scales.of_columns.get(column, Scaling()))}
    lesson.scales.change(replace(scales, of_columns=scales.of_columns | changed))


def _show_scale(
    lesson: Lesson,
    table: Table,
    settings: Settings,
    column: str,
    beside: DeltaGenerator,
) -> None:
    workspace, scaling = state.current(), lesson.scales.now.of_columns[column]
    inputs = (table, settings, column, scaling)
    scale = workspace.stage("learn-scale", inputs, partial(scaled, *inputs)).scale
    sheet = workspace.cached("learn-short", (scale,), lambda: Sheet(abbreviated(scale, column)))
    if not sheet.is_small:
        raise InputError(f"{column!r} has {scale.n_objects:,} values, too many to show. Cut it.")
    selected = workspace.page_state(_Selected, scale)

    def edit(objects: list[str], columns: list[str], crosses: list[list[bool]]) -> None:
        with workspace.complaining():
            if objects != sheet.objects:
                raise InputError("The rows of a scale are the column's values, and must stay.")
            values = Sheet.of(scale.objects.tolist(), columns, crosses).objects
            own = OwnScale(columns, dict(zip(values, crosses, strict=True)))
            _change(lesson, column, lambda scaling: scaling.with_own(own))

    marking = rectangle(sheet.context, next(iter(selected.intents), None))
    show_cross_table(sheet, marking, 300, edit if scaling.scale == "own" else None)
    with beside:
        show_diagram(
            lesson,
            lattice_with(sheet.context, selected.intents),
            selection=selected.intents,
            on_select=partial(setattr, selected, "intents"),
        )


def _many_valued() -> tuple[Table, Settings]:
    """The loaded data or, if those are a cross table already, the penguins."""
    workspace, sample = state.current(), SAMPLES["penguins"]
    table = workspace.table()
    if not workspace.cached("learn-crossed", (table,), lambda: as_context(table) is not None):
        return table, workspace.settings
    load = partial(load_table, sample.path, sample.settings)
    return workspace.stage("learn-penguins", (), load), sample.settings


def _show_choices(lesson: Lesson, table: Table, settings: Settings, column: str) -> None:
    scaling = lesson.scales.now.of_columns[column]

    def look_at(name: str) -> None:
        lesson.scales.now = replace(lesson.scales.now, column=name)

    def edits(name: str) -> dict[str, Any]:
        def change(value: Any) -> None:
            changes: dict[str, Any] = {name: None if value == _EVERY_VALUE else value}
            _change(lesson, column, lambda scaling: replace(scaling, **changes))

        return state.controlled(f"learn-{name}", getattr(scaling, name) or _EVERY_VALUE, change)

    with st.container(horizontal=True, gap="xsmall"):
        st.selectbox(
            "Column",
            table.features(None),
            help="Each column keeps the scale that you give it.",
            **state.controlled("learn-column", column, look_at),
        )
        st.selectbox(
            "Scale",
            list(MEANINGS),
            format_func=str.capitalize,
            help="What the values mean to each other. The Data page can give categories an order.",
            **edits("scale"),
        )
    if not table.column(column).is_quantity:
        return
    supervised = settings.target not in (None, column)
    with st.container(horizontal=True, gap="xsmall"):
        st.selectbox(
            "Cuts",
            [_EVERY_VALUE, *(get_args(Mode) if supervised else ["quantile"])],
            format_func=_CUTS.__getitem__,
            help="The modes of the Cuts page; the χ² ones need a target. Its ‘bins’ are a "
            "nominal scale, and its ‘ranges’ an interordinal one.",
            **edits("mode"),
        )
        if scaling.mode and scaling.scale != "dichotomic":
            purpose = "The bins take the place of the values."
            st.number_input("Bins, at most", 2, 30, help=purpose, **edits("bins"))


def _show_outcome(lesson: Lesson, table: Table, settings: Settings) -> None:
    scales = lesson.scales.now
    offered = set(table.features(None)) - scales.left_out
    chosen = {name: each for name, each in scales.of_columns.items() if name in offered}

    def whole(progress: Progress) -> Context:
        parts = (scaled(table, settings, *each, progress).context for each in chosen.items())
        return with_row_names(side_by_side(parts), table)

    def choose(names: list[str]) -> None:
        now = lesson.scales.now
        of_columns = now.of_columns | {name: now.of_columns.get(name, Scaling()) for name in names}
        left_out = now.left_out.union(chosen).difference(names)
        lesson.scales.change(replace(now, of_columns=of_columns, left_out=left_out))

    with st.popover("The scaled context", help="All rows, with the attributes of their values."):
        st.multiselect(
            "Its columns",
            table.features(None),
            help="At first those that you have looked at, each by its scale.",
            **state.controlled("learn-scaled", list(chosen), choose),
        )
        with input_errors_shown():
            if chosen:
                context = state.current().stage("learn-scaled", (table, settings, chosen), whole)
                st.caption(f"{context.n_objects:,} objects × {context.n_attributes:,} attributes")
                show_outcome(lesson, context, "learn-scaled")
