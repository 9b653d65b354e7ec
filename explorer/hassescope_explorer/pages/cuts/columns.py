"""Each column's histogram with its cuts, and the editing of one column's cuts."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from hassescope.discretization import Study
from hassescope.model.column_settings import typed_cuts, with_cuts, without_cuts
from hassescope.model.conditions import format_value
from hassescope_explorer.components.chart import Point, show_chart
from hassescope_explorer.pages.cuts import charts as cuts_charts
from hassescope_explorer.pages.cuts.choices import Choices, by_interest
from hassescope_explorer.session import state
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
            on_click=partial(_toggle_cut, workspace, study, column),
        )
    with editor:
        st.selectbox("Column", names, help="The column to edit.", **choices.bound("column"))
        _show_editor(workspace, study, choices, column)
    if len(names) > 1:
        _show_overview(workspace, study, choices, names.index(column) // A_PAGE)


def _show_editor(workspace: Workspace, study: Study, choices: Choices, column: str) -> None:
    def take_typed(text: str) -> None:
        with workspace.complaining():
            _keep(workspace, study, column, typed_cuts(text))

    def lock(wanted: bool) -> None:
        if wanted:
            _keep(workspace, study, column, values)
        else:
            workspace.change(locked=[name for name in workspace.settings.locked if name != column])

    def reset() -> None:
        workspace.load(workspace.source, without_cuts(workspace.settings, [column]))

    settings, values = workspace.settings, study.cuts.printed()[column]
    st.text_area(
        "Cuts",
        height=68,
        placeholder="None. Type some, or click a bar.",
        help="Change, add or delete values, as in 1, 2.5, 4. Or click a bar, or a cut's handle.",
        **state.controlled(
            "cuts-values",
            ", ".join(map(format_value, values)),
            take_typed,
        ),
    )
    default = "ranges" if choices.for_search and settings.target else "bins"
    st.segmented_control(
        "Conditions",
        ["ranges", "bins"],
        format_func=str.capitalize,
        required=True,
        help="With ranges, a rule can span several intervals. With bins, it names one.",
        **state.controlled(
            "cuts-scale",
            settings.scales.get(column, settings.scale or default),
            lambda scale: workspace.change(scales=settings.scales | {column: scale}),
        ),
    )
    is_own = column in settings.own_cuts or column in settings.locked
    with st.container(horizontal=True, vertical_alignment="center"):
        st.toggle(
            "Locked",
            help="A locked column keeps exactly its cuts. An edit locks it.",
            **state.controlled(
                "cuts-locked",
                column in settings.locked,
                lock,
            ),
        )
        st.button(
            "Reset",
            icon=":material/undo:",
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


def _toggle_cut(workspace: Workspace, study: Study, column: str, point: Point) -> None:
    """A click on a cut's handle removes it, and one on a bar adds a cut there."""
    kind, clicked = point["customdata"]
    values = study.cuts.printed()[column]
    if kind == "cut":
        values = [value for value in values if value != clicked]
    else:
        values.append(study.table.to_value(column, study.cut_in_bar(column, clicked)))
    _keep(workspace, study, column, values)


def _keep(workspace: Workspace, study: Study, column: str, values: Sequence[float | str]) -> None:
    workspace.load(workspace.source, with_cuts(workspace.settings, study.table, column, values))
