"""Each column's histogram with its cuts, and the editing of one column's cuts."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from hassescope.base.errors import InputError
from hassescope.discretization import Study
from hassescope.model.column_settings import typed_cuts, with_cuts, without_cuts
from hassescope.model.conditions import format_value
from hassescope_explorer.components.chart import Point, show_chart
from hassescope_explorer.components.controls import show_switch
from hassescope_explorer.pages.cuts import charts as cuts_charts
from hassescope_explorer.pages.cuts.choices import Choices, by_interest
from hassescope_explorer.session import state
from hassescope_explorer.session.text import show_error
from hassescope_explorer.session.workspace import Workspace

A_PAGE = 2 * cuts_charts.ACROSS


def show_columns(workspace: Workspace, study: Study, choices: Choices) -> None:
    names = list(study.cuts)
    if choices.column not in names:
        choices.column = by_interest(study)[0]
    column = str(choices.column)
    chart, editor = st.columns([1.8, 1], gap="medium")
    with chart:
        show_chart(
            cuts_charts.histogram(study, column),
            "cuts-histogram",
            height=310,
            alt=f"The values of {column} by class, with its cuts",
            on_click=partial(_toggle_cut, workspace, study, choices, column),
        )
    with editor:
        st.selectbox("Column", names, help="The column to edit.", **choices.bound("column"))
        _show_editor(workspace, study, choices, column)
    if len(names) > 1:
        _show_overview(workspace, study, choices, names.index(column) // A_PAGE)


def _show_editor(workspace: Workspace, study: Study, choices: Choices, column: str) -> None:
    def take_typed(text: str) -> None:
        try:
            _keep(workspace, study, choices, column, typed_cuts(text))
        except InputError as error:
            choices.refused = (column, text, str(error))

    def lock(wanted: bool) -> None:
        locked = workspace.settings.locked
        if not wanted:
            workspace.change(locked=[name for name in locked if name != column])
        elif column not in locked and not choices.refused:
            _keep(workspace, study, choices, column, values)

    def reset() -> None:
        choices.refused = None
        workspace.load(workspace.source, without_cuts(workspace.settings, [column]))

    settings, values = workspace.settings, study.cuts.printed()[column]
    if choices.refused and choices.refused[0] != column:
        choices.refused = None
    _, typed, fault = choices.refused or (column, ", ".join(map(format_value, values)), None)
    st.text_area(
        "Cuts",
        height=68,
        placeholder="None. Type some, or click a bar.",
        help="Change, add or delete values, as in 1, 2.5, 4. Or click a bar, or a cut's handle.",
        **state.controlled("cuts-values", typed, take_typed),
    )
    if fault:
        show_error(fault)
    default = "ranges" if choices.for_search and settings.target else "bins"
    show_switch(
        "Conditions",
        {"ranges": "Ranges", "bins": "Bins"},
        "With ranges, a rule can span several intervals. With bins, it names one.",
        labelled=True,
        **state.controlled(
            "cuts-scale",
            settings.scales.get(column, settings.scale or default),
            lambda scale: workspace.change(scales=workspace.settings.scales | {column: scale}),
        ),
    )
    is_own = column in settings.own_cuts or column in settings.locked or bool(fault)
    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
        # Leaving the text locks the column, so the click that leaves it must not mean "switch".
        show_switch(
            "Further cuts",
            {False: "Open", True: "Locked"},
            "The mode may add cuts to an open column, but not to a locked one. An edit locks it.",
            labelled=True,
            **state.controlled("cuts-locked", column in settings.locked, lock),
        )
        st.button(
            "Reset",
            on_click=reset,
            help="Let the mode cut this column afresh." if is_own else "It has no cut of yours.",
            disabled=not is_own,
        )


def _show_overview(workspace: Workspace, study: Study, choices: Choices, page: int) -> None:
    names = list(study.cuts)
    shown = names[: (page + 1) * A_PAGE][-A_PAGE:]
    show_chart(
        workspace.cached(
            "cuts-overview",
            (study, choices.column),
            lambda: cuts_charts.overview(study, shown, choices.column),
        ),
        "cuts-overview",
        height=112 * (1 + (len(shown) > cuts_charts.ACROSS)),
        alt="The histograms of the columns. A click on one opens it above.",
        on_click=lambda point: setattr(choices, "column", shown[point["customdata"]]),
    )
    if len(names) > A_PAGE:
        st.pagination(
            -(-len(names) // A_PAGE),
            **state.controlled(
                "cuts-page", page + 1, lambda n: setattr(choices, "column", names[(n - 1) * A_PAGE])
            ),
        )


def _toggle_cut(
    workspace: Workspace, study: Study, choices: Choices, column: str, point: Point
) -> None:
    """A click on a cut's handle removes it, and one on a bar adds a cut there."""
    kind, clicked = point["customdata"]
    values, settings = study.cuts.printed()[column], workspace.settings
    if column in settings.locked:  # Perhaps by an edit that the chart does not show yet.
        own = (study.table.to_number(column, cut) for cut in settings.own_cuts.get(column, ()))
        values = [study.table.to_value(column, cut) for cut in own]
    if kind == "cut":
        values = [value for value in values if value != clicked]
    else:
        values.append(study.table.to_value(column, study.cut_in_bar(column, clicked)))
    _keep(workspace, study, choices, column, values)


def _keep(
    workspace: Workspace, study: Study, choices: Choices, column: str, values: Sequence[float | str]
) -> None:
    workspace.load(workspace.source, with_cuts(workspace.settings, study.table, column, values))
    choices.refused = None
