"""The four modes side by side, and beside two decision trees."""

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from hassescope.base.formatting import percent
from hassescope.classification.comparison import Comparison, compare
from hassescope.classification.navigation import PATHS
from hassescope.model.settings import Settings
from hassescope.model.table import Table
from hassescope_explorer.components.chart import show_chart
from hassescope_explorer.components.theme import BLUE, FAINT, GREY
from hassescope_explorer.session.jobs import show_job
from hassescope_explorer.session.text import literal, show_notices
from hassescope_explorer.session.wording import VALUES
from hassescope_explorer.session.workspace import Workspace

NAMES = VALUES | {"chaid": "CHAID tree", "cart": "CART tree"}
_OF_NO_ACCOUNT = {
    field: getattr(Settings(), field)
    for field in (
        *("positive", "direction", "quality", "evidence", "group_categories"),
        *("mode", "add_quantiles", "own_cuts", "locked", "scale", "scales"),
    )
}
"""Every mode makes all of its cuts, on all classes, so these settings change no comparison."""


def show_compare(workspace: Workspace, table: Table) -> None:
    st.caption(
        "The paper claims that local cuts give a smaller lattice than global ones, and classify "
        "better. This tests both on your table. All cuts are made afresh in each of ten folds, "
        "so your own play no part."
    )
    settings = workspace.settings.up_to("cuts").replace(**_OF_NO_ACCOUNT)
    inputs = (workspace.raw(), settings)

    def start() -> None:
        workspace.start("compare", inputs, lambda on: compare(table, settings, progress=on))

    job = workspace.job("compare", inputs)
    if not job or not (job.running or job.value):
        st.button(
            "Compare the modes",
            type="primary",
            icon=":material/balance:",
            help="It runs in the background.",
            on_click=start,
        )
    if job and (comparison := show_job(job, "compare")):
        _show_result(comparison)


def _show_result(comparison: Comparison) -> None:
    st.markdown(f"{literal(comparison.task)}  \n{comparison.verdict}")
    left, right = st.columns(2, gap="medium")
    with left:
        show_chart(_sizes(comparison), "compare-sizes", height=250, alt="Concepts by mode")
    with right:
        show_chart(
            _accuracies(comparison), "compare-accuracy", height=250, alt="Accuracy by method"
        )
    frame = pd.DataFrame(
        {
            "Method": NAMES[name],
            "Cuts": "" if each.cuts is None else f"{each.cuts:,}",
            "Concepts": each.concepts_text,
            "Accuracy": f"{percent(each.accuracy)} ± {each.spread * 100:.1f}",
            "With one path": "" if each.one_path is None else percent(each.one_path),
            "Time a fold": f"{each.seconds * 1000:,.0f} ms",
        }
        for name, each in comparison.methods.items()
    )
    numbers = {name: st.column_config.TextColumn(alignment="right") for name in frame.columns[1:]}
    st.dataframe(frame, hide_index=True, row_height=28, column_config=numbers)
    st.caption(
        f"Accuracy is the mean ± the standard deviation over {comparison.folds} stratified folds, "
        f"by a vote of {PATHS} paths. Always naming the commonest class gives "
        f"{percent(comparison.majority)}."
    )
    show_notices(comparison.notices)


def _sizes(comparison: Comparison) -> go.Figure:
    modes = {NAMES[name]: each for name, each in comparison.methods.items() if each.concepts}
    bars = go.Bar(
        y=list(modes),
        x=[each.concepts for each in modes.values()],
        text=[each.concepts_text for each in modes.values()],
        marker_color=[FAINT if each.more_concepts else BLUE for each in modes.values()],
        orientation="h",
        width=0.55,
        hoverinfo="skip",
    )
    return _by_method(bars, "Concepts in the lattice", {"rangemode": "tozero"})


def _accuracies(comparison: Comparison) -> go.Figure:
    methods = comparison.methods.values()
    points = go.Scatter(
        y=[NAMES[name] for name in comparison.methods],
        x=[each.accuracy for each in methods],
        error_x={"array": [each.spread for each in methods], "color": FAINT, "width": 0},
        marker={"color": [BLUE if each.concepts else GREY for each in methods], "size": 11},
        mode="markers",
        hovertemplate="%{y}: %{x:.1%}<extra></extra>",
    )
    return _by_method(points, "Accuracy on unseen rows", {"tickformat": ".1~%"})


def _by_method(trace: object, title: str, axis: dict[str, str]) -> go.Figure:
    methods = {"autorange": "reversed", "ticksuffix": " ", "showgrid": False}
    return go.Figure(trace, {"title": title, "xaxis": axis, "yaxis": methods, "margin": {"t": 30}})
