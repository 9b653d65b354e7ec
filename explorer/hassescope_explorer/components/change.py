"""A change in pictures: the metric in every period, and the waterfall of its parts."""

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from hassescope.discovery.accounts import Step
from hassescope.discovery.result import Discovery
from hassescope.questions.change.history import STEPS, History, history, usual_step
from hassescope.questions.change.question import Change
from hassescope_explorer.components.chart import Point, show_chart
from hassescope_explorer.components.controls import show_switch
from hassescope_explorer.components.theme import BLUE, FAINT, GREY, ORANGE, SKY
from hassescope_explorer.session import state
from hassescope_explorer.session.text import capitalized, chart_text, clipped_chart_text, literal
from hassescope_explorer.session.workspace import Workspace

_BAR = 27
_BOTH = "Both"


def show_periods(workspace: Workspace, question: Change) -> None:
    """A click on a bar chooses the periods."""
    table, side = workspace.table(), workspace.held("period-to-set", _BOTH)
    chosen = workspace.held("step-of-time", "")
    step = usual_step(question) and (chosen.value or usual_step(question))
    steps = workspace.stage(
        "history", (table, question, step), lambda _: history(table, question, step)
    )

    def pick(point: Point) -> None:
        place, names = point["index"], steps.names
        before, after = question.settings.before, question.settings.after
        if side.value == _BOTH:
            before, after = names[max(place, 1) - 1 :][:2] if names[1:] else (before, after)
        elif side.value == "Before":
            before = names[place]
        else:
            after = names[place]
        workspace.search_with(before=before, after=after)

    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.markdown(f"**{literal(capitalized(question.wording.metric))}**", width="stretch")
        if step:
            st.selectbox(
                "Step",
                STEPS,
                format_func=lambda name: f"By {name.lower()}",
                label_visibility="collapsed",
                help="The length of time that one bar stands for.",
                width=130,
                **state.controlled(chosen.key, step, chosen.set),
            )
        st.caption("A click on a bar sets", width="content")
        sides = {each: each for each in ("Before", "After", _BOTH)}
        purpose = "“Both” compares the bar with the one before it."
        show_switch("A click on a bar sets", sides, purpose, **state.holding(side))
    figure = _bars(steps, question)
    show_chart(figure, "periods", height=135, alt="The metric in each period", on_click=pick)


def _bars(steps: History, question: Change) -> go.Figure:
    sides = np.where(steps.in_after, "after", np.where(steps.in_before, "before", ""))
    said = [question.wording.format_level(each) for each in steps.levels.tolist()]
    places = np.arange(len(said))
    shown = places[:: len(places) // 8 + 1]
    figure = go.Figure(
        go.Bar(
            x=places,
            y=steps.levels,
            marker_color=[{"after": BLUE, "before": SKY, "": FAINT}[each] for each in sides],
            text=[
                f"{side}: {level}" if side else level
                for side, level in zip(sides, said, strict=True)
            ]
            if len(said) <= len(shown)
            else None,
            textposition="outside",
            cliponaxis=False,
            hovertext=[
                chart_text(f"{name}: {level}{f' ({side})' if side else ''}")
                for name, level, side in zip(steps.names, said, sides, strict=True)
            ],
            hoverinfo="text",
        ),
        {"margin": {"t": 20}, "hovermode": "x", "dragmode": False},
    )
    names = [clipped_chart_text(steps.names[n].partition("..")[0], 16) for n in shown]
    figure.update_xaxes(tickvals=shown, ticktext=names, showgrid=False)
    return figure.update_yaxes(tickformat="~%" if question.wording.is_share else None)


def show_waterfall(discovery: Discovery) -> None:
    question, steps = discovery.problem.question, discovery.waterfall
    if isinstance(question, Change):
        height, alt = 44 + _BAR * len(steps), "The parts of the change"
        show_chart(_waterfall(steps, question), "waterfall", height=height, alt=alt)


def _waterfall(steps: list[Step], question: Change) -> go.Figure:
    """A level is a point, as its bar would dwarf the parts. A rise is orange, as in the diagram."""
    figure = go.Figure(layout={"barmode": "overlay", "dragmode": False, "showlegend": False})
    labels = [clipped_chart_text(each.label, 44) for each in steps]
    figure.update_yaxes(tickvals=[*range(len(steps))], ticktext=labels, showgrid=False)
    figure.update_yaxes(range=[len(steps) - 0.5, -0.5])
    ends = [each.end for each in steps]
    low, room = min(ends), max(ends) - min(ends) or abs(ends[0]) or 1.0
    figure.update_xaxes(range=[low - 0.03 * room, low + 1.5 * room], showgrid=False)
    figure.update_xaxes(tickformat=".4~%" if question.wording.is_share else None)
    for place, step in enumerate(steps):
        start, words = step.end if step.start is None else step.start, step.text
        if step.kind == "part" and question.settings.target:
            rate = step.end - start - step.mix
            words += f"  <i>mostly {'mix' if abs(step.mix) > abs(rate) else 'rate'}</i>"
        hover = {"hovertext": chart_text(f"{step.label}: {step.text}"), "hoverinfo": "text"}
        if step.kind == "level":
            marker = {"color": GREY, "size": 11, "symbol": "diamond"}
            figure.add_scatter(x=[start], y=[place], mode="markers", marker=marker, **hover)
            words = f"<b>{words}</b>"
        else:
            colour = FAINT if step.kind == "remainder" else ORANGE if step.end > start else BLUE
            span = {"base": [start], "x": [step.end - start], "y": [place], "width": 0.7}
            figure.add_bar(orientation="h", marker_color=colour, **span, **hover)
        figure.add_annotation(
            x=max(start, step.end), y=place, text=words, xanchor="left", xshift=7, showarrow=False
        )
        if step is not steps[-1]:
            line = {"color": GREY, "width": 1, "dash": "dot"}
            join = {"x0": step.end, "x1": step.end, "y0": place, "y1": place + 1}
            figure.add_shape(type="line", line=line, layer="below", **join)
    return figure
