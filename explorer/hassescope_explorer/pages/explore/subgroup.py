"""The panel that inspects one set of rows."""

import streamlit as st

from hassescope.discovery import inspection
from hassescope.discovery.figures import percent
from hassescope.discovery.inspection import Reading
from hassescope.discovery.result import Discovery
from hassescope_explorer.components.chart import show_chart
from hassescope_explorer.components.rows import show_rows
from hassescope_explorer.pages.explore import charts
from hassescope_explorer.pages.explore.tables import show_table
from hassescope_explorer.session import state
from hassescope_explorer.session.text import literal

_MOST_CHARTS = 9


def show(discovery: Discovery, reading: Reading) -> None:
    show_figures(discovery, reading)
    if not reading.figures.size:
        return
    problem = discovery.problem
    target, conditions, without, contrasts = state.current().stage(
        "inspection",
        (problem, discovery.settings, reading.conditions),
        lambda _progress: (
            inspection.distribution(problem.table, problem.target.column, reading.mask),
            inspection.condition_distributions(problem.table, reading),
            inspection.without_each(discovery, reading.conditions),
            inspection.contrasts(problem, reading),
        ),
    )
    left, right = st.columns(2, gap="medium")
    with left:
        st.markdown(f"**{literal(problem.target.column)}, here and in the rest**")
        show_chart(charts.shares(target), "shares", height=250, alt="The target's distribution")
    with right:
        st.markdown("**How the other columns differ**")
        if len(contrasts):
            show_chart(charts.contrasts(contrasts), "contrasts", height=250, alt="Other columns")
        else:
            st.caption("No other column differs.")
    if conditions:
        _show_conditions(conditions)
        st.markdown("**If one condition were dropped**")
        show_table(without, problem.question, without="Dropped")
    show_rows(discovery.problem.table, reading.mask, "rows")


def show_figures(discovery: Discovery, reading: Reading) -> None:
    question, figures = discovery.problem.question, reading.figures
    name = question.figure_name
    metrics = [
        ("Rows", f"{figures.size:,}", "How many rows pass every condition."),
        ("Coverage", percent(figures.coverage), "Their share of all rows."),
        (name.capitalize(), question.format(figures.level), f"The target's {name} in them."),
        (
            "95% interval",
            question.format_interval(figures.interval),
            f"For the {name}. It is optimistic, since the rows were chosen for being unusual.",
        ),
        (
            "Lift",
            "–" if figures.lift is None else f"{figures.lift:.2f}×",
            f"Their {name} over that of all rows.",
        ),
        ("Quality", f"{reading.quality:.4g}", "By the measure that the search used."),
    ]
    with st.container(horizontal=True, gap="large"):
        for label, value, line in metrics:
            st.metric(label, value, help=line, width="content")


def _show_conditions(conditions: dict[str, inspection.Distribution]) -> None:
    st.markdown("**Each condition on its column** &ensp; :gray[Rows that pass are blue.]")
    columns = st.columns(min(len(conditions), 3), gap="medium")
    for number, (phrase, bars) in enumerate(list(conditions.items())[:_MOST_CHARTS]):
        with columns[number % len(columns)]:
            st.caption(literal(phrase), wrap=False)
            show_chart(charts.passing(bars), f"condition-{number}", height=170, alt=phrase)
