"""The same search at rising L, as in Figure 1 of the SD-SOFIA paper."""

import streamlit as st

from hassescope.discovery.problem import Problem
from hassescope.discovery.sweep import LIMITS, sweep
from hassescope_explorer.components.chart import show_chart
from hassescope_explorer.pages.search.charts import sweep_charts
from hassescope_explorer.session.jobs import show_job
from hassescope_explorer.session.workspace import Workspace


def show_sweep(workspace: Workspace, problem: Problem) -> None:
    settings = workspace.settings.replace(memory_limit=LIMITS[0])
    inputs = (problem, settings)

    def start() -> None:
        workspace.start("sweep", inputs, lambda on: sweep(problem, settings, LIMITS, on))

    with st.expander("What does L change?", icon=":material/ssid_chart:"):
        st.button(
            "Sweep over L",
            "sweep",
            f"Search once at each of {len(LIMITS)} limits from {LIMITS[0]} to {LIMITS[-1]:,}.",
            start,
        )
        job = workspace.job("sweep", inputs)
        if not (points := job and show_job(job, "sweep")):
            return
        figures = sweep_charts(points)
        columns = [*st.columns(2), *st.columns(2)]
        for number, (column, title) in enumerate(zip(columns, figures, strict=True)):
            with column:
                st.markdown(title)
                show_chart(figures[title], f"sweep-{number}", height=170, alt="A sweep over L")
