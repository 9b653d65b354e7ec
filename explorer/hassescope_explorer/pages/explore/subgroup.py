"""The panel that inspects one set of rows."""

import plotly.graph_objects as go
import streamlit as st

from hassescope.base.formatting import format_number, percent
from hassescope.discovery import inspection
from hassescope.discovery.contributions import Contribution, contributions
from hassescope.discovery.inspection import Reading
from hassescope.discovery.problem import Problem
from hassescope.discovery.result import Discovery
from hassescope.discovery.standing import proof
from hassescope.questions import Question
from hassescope.questions.pictures import Timeline
from hassescope_explorer.components.chart import show_chart
from hassescope_explorer.components.rows import show_rows
from hassescope_explorer.components.tables import show_table
from hassescope_explorer.pages.explore import charts, pictures
from hassescope_explorer.session import state
from hassescope_explorer.session.text import capitalized, literal

_MOST_CHARTS = 9


def show(discovery: Discovery, reading: Reading) -> None:
    show_figures(discovery, reading)
    if not reading.figures.size:
        return
    problem, question = discovery.problem, discovery.problem.question
    figures, details, conditions, parts, contrasts = state.current().stage(
        "inspection",
        (problem, reading.conditions),
        lambda _progress: (
            _pictures(problem, reading),
            problem.details(reading.conditions),
            inspection.condition_distributions(problem, reading),
            contributions(problem, reading.conditions),
            inspection.contrasts(problem, reading),
        ),
    )
    if details:
        said = (f":gray[{literal(capitalized(d.name))}:] {literal(d.text)}" for d in details)
        st.markdown(" &emsp; ".join(said))
    cells = [cell for _ in figures for cell in st.columns(2, gap="medium")]
    for number, (cell, (title, figure)) in enumerate(zip(cells, figures.items(), strict=False)):
        with cell:
            st.markdown(f"**{literal(title)}**")
            show_chart(figure, f"picture{number or ''}", height=250, alt=title)
    with cells[len(figures)]:
        st.markdown("**How the other columns differ**")
        if len(contrasts):
            show_chart(charts.contrasts(contrasts), "contrasts", height=250, alt="Other columns")
        else:
            st.caption("No other column differs.")
    if conditions:
        _show_contributions(question, reading, parts)
        _show_conditions(conditions)
    if words := proof(discovery, reading.found):
        st.caption(literal(words))
    show_rows(problem.table, reading.mask, "rows")


def show_figures(discovery: Discovery, reading: Reading) -> None:
    question, figures, found = discovery.problem.question, reading.figures, reading.found
    name = question.figure_label
    caveat = "It allows for the search." if found else "It is too hopeful for a rule made by eye."
    metrics = [
        ("Rows", f"{figures.size:,}", f"They are {percent(figures.coverage)} of all rows."),
        (capitalized(name), question.format(figures.level, figures.rest), "In these rows."),
        ("95% interval", question.format_interval(figures.interval), f"For the {name}. {caveat}"),
        ("In the rest", question.format(figures.rest, figures.level), f"The {name} outside."),
    ]
    if figures.lift is not None:
        lift = f"{format_number(figures.lift)}×"
        metrics.append(("Lift", lift, f"Their {name} over that of all rows."))
    metrics.append(("Quality", format_number(reading.quality), "By the measure of the search."))
    with st.container(horizontal=True, gap="medium"):
        for label, value, line in metrics:
            st.metric(literal(label), literal(value), help=literal(line), width="content")


def _pictures(problem: Problem, reading: Reading) -> dict[str, go.Figure]:
    """By their titles."""
    question, target = problem.question, problem.target
    if picture := question.picture(reading.mask):
        found = dict([pictures.titled_figure(picture, question, reading)])
        if isinstance(picture, Timeline):
            found[picture.share_name] = pictures.over_time(picture, of_share=True)
        return found
    bars = inspection.distribution(problem.table, target.column, reading.mask, problem.masses)
    return {f"{target.column}, here and in the rest{question.weighting}": charts.shares(bars)}


def _show_contributions(question: Question, reading: Reading, parts: list[Contribution]) -> None:
    name, level = question.figure_label, reading.figures.level
    st.markdown(
        "**What each condition contributes**",
        help="Of the rows that pass the other conditions, a useful one removes some that differ.",
    )
    show_table(
        {
            "Condition": str(each.condition),
            "Rows removed": f"{each.removed:,}",
            f"Their {name}": question.format(each.level_removed, level),
            f"{capitalized(name)} without it": question.format(each.level_without, level),
        }
        for each in parts
    )


def _show_conditions(conditions: dict[str, inspection.Distribution]) -> None:
    st.markdown("**Each condition on its column** &ensp; :gray[Rows that pass are blue.]")
    columns = st.columns(min(len(conditions), 3), gap="medium")
    for number, (phrase, bars) in enumerate(list(conditions.items())[:_MOST_CHARTS]):
        with columns[number % len(columns)]:
            st.caption(literal(phrase), wrap=False)
            show_chart(charts.passing(bars), f"condition-{number}", height=170, alt=phrase)
