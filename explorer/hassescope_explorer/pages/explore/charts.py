"""The panels' figures. Where a click selects, `customdata` counts the list and then the front."""

import math
from collections.abc import Sequence
from textwrap import wrap

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from hassescope.base.bits import Floats
from hassescope.discovery.inspection import Distribution
from hassescope.discovery.result import Discovery
from hassescope.discovery.trials import Shuffles
from hassescope.search import Subgroup
from hassescope_explorer.components.theme import BLUE, FAINT, GREY, ORANGE, SHADE
from hassescope_explorer.session.text import chart_text, clipped_chart_text

_MOST_NUMBERED = 30


def shares(bars: Distribution) -> go.Figure:
    figure = _bar_figure(bars, barmode="group", yaxis={"tickformat": ".0%"})
    sides = [("Subgroup", bars.inside, BLUE), ("The rest", bars.outside, FAINT)]
    for name, counts, colour in sides:
        figure.add_bar(y=counts / (counts.sum() or 1), name=name, marker_color=colour)
    hovers = [chart_text(label) for label in bars.labels]
    return figure.update_traces(hovertext=hovers, hovertemplate="%{hovertext}: %{y:.1%}")


def passing(bars: Distribution) -> go.Figure:
    figure = _bar_figure(bars, barmode="stack", showlegend=False)
    for name, counts, colour in [("pass", bars.inside, BLUE), ("fail", bars.outside, FAINT)]:
        figure.add_bar(y=counts, name=name, marker_color=colour)
    hovers = [chart_text(label) for label in bars.labels]
    return figure.update_traces(hovertext=hovers, hovertemplate="%{hovertext}: %{y:,.0f} rows")


def contrasts(frame: pd.DataFrame) -> go.Figure:
    places = list(range(len(frame)))
    ticks = [clipped_chart_text(name, 44) for name in frame["attribute"]]
    layout = {
        "xaxis": {"tickformat": ".0%", "range": [-0.03, 1.03], "title": "Share of the rows"},
        "yaxis": {"tickvals": places, "ticktext": ticks, "autorange": "reversed"},
    }
    figure = go.Figure(layout=layout)
    for name, side, colour in [("Subgroup", "inside", BLUE), ("The rest", "outside", GREY)]:
        marker = {"color": colour, "size": 10, "symbol": "circle" if colour == BLUE else "diamond"}
        figure.add_scatter(x=frame[side], y=places, name=name, mode="markers", marker=marker)
    return figure.update_traces(hovertemplate="%{x:.1%}")


def front(discovery: Discovery, selected: tuple[int, ...]) -> go.Figure:
    listed, best = discovery.subgroups, discovery.front
    widest = max(10, discovery.theta, *(each.delta for each in (*listed, *best)))
    layout = {
        "xaxis": {
            "title": "Stability Δ",
            "type": "log",
            "dtick": 1,
            "range": [-0.15, math.log10(widest) + 0.1],
        },
        "yaxis": {"title": "Quality", "rangemode": "tozero"},
        "showlegend": False,
    }
    figure = go.Figure(layout=layout)
    line = {"color": GREY, "shape": "vh", "width": 1.5}
    points = [(each.delta, each.quality) for each in best]
    figure.add_trace(_points(best, points, selected, first=len(listed)))
    figure.update_traces(mode="lines+markers", line=line, marker_size=7)
    figure.add_trace(_points(listed, [(each.delta, each.quality) for each in listed], selected))
    shade = {"type": "rect", "fillcolor": SHADE, "line_width": 0, "layer": "below"}
    figure.add_shape(x0=0.5, x1=discovery.theta, y0=0, y1=1, yref="paper", **shade)
    label = {"text": f"θ = {discovery.theta:,}", "showarrow": False, "xanchor": "left"}
    return figure.add_annotation(x=math.log10(discovery.theta), y=0, yref="paper", **label)


def roc(subgroups: Sequence[Subgroup], points: Floats, selected: tuple[int, ...]) -> go.Figure:
    top = min(1.2 * points.max(), 1)
    axis = {"tickformat": ".0%", "range": [-0.05 * top, 1.05 * top]}
    layout = {
        "xaxis": {**axis, "title": "Share of the other rows"},
        "yaxis": {**axis, "title": "Share of the positives"},
        "shapes": [
            {"type": "line", "x0": 0, "y0": 0, "x1": 1, "y1": 1, "line": {"color": FAINT}},
        ],
    }
    return go.Figure(_points(subgroups, points.tolist(), selected), layout)


def overlaps(jaccard: Floats) -> go.Figure:
    ranks = np.arange(1, len(jaccard) + 1)
    axis = {"dtick": 1 + len(ranks) // 13, "tick0": 1, "showgrid": False, "showline": False}
    heatmap = go.Heatmap(
        x=ranks,
        y=ranks,
        z=jaccard,
        customdata=[[row] * len(ranks) for row in range(len(ranks))],
        zmin=0,
        zmax=1,
        xgap=2,
        ygap=2,
        colorscale=[[0, SHADE], [1, BLUE]],
        colorbar={"thickness": 8, "tickformat": ".0%", "outlinewidth": 0},
        hovertemplate="%{y} and %{x} overlap by %{z:.0%}<extra></extra>",
    )
    return go.Figure(heatmap, {"xaxis": axis, "yaxis": {**axis, "autorange": "reversed"}})


def null(shuffles: Shuffles, subgroups: Sequence[Subgroup]) -> go.Figure:
    layout = {
        "xaxis": {"title": "Quality", "rangemode": "tozero"},
        "yaxis": {"title": "Shuffles", "domain": [0, 0.68]},
        "yaxis2": {"domain": [0.7, 1], "visible": False, "range": [-0.5, 2.5]},
        "bargap": 0.08,
    }
    figure = go.Figure(layout=layout)
    figure.add_histogram(
        x=shuffles.with_a_rule, name="Best of a shuffled target", marker_color=FAINT
    )
    points = [(each.quality, rank % 3) for rank, each in enumerate(subgroups)]
    found = _points(subgroups, points, None).update(name="Found subgroups", yaxis="y2")
    return figure.add_trace(found)


def _points(
    subgroups: Sequence[Subgroup],
    points: Sequence[Sequence[float]],
    selected: tuple[int, ...] | None,
    first: int = 0,
) -> go.Scatter:
    numbered = not first and len(subgroups) <= _MOST_NUMBERED
    plain = GREY if first else BLUE
    return go.Scatter(
        x=[x for x, _ in points],
        y=[y for _, y in points],
        customdata=list(range(first, first + len(subgroups))),
        mode="markers+text" if numbered else "markers",
        text=[str(rank + 1) for rank in range(len(subgroups))],
        textfont={"color": "white", "size": 10},
        marker={
            "color": [ORANGE if each.intent == selected else plain for each in subgroups],
            "size": 18 if numbered else 8,
            "line": {"color": "white", "width": 0.7},
        },
        hovertext=["<br>".join(map(chart_text, wrap(each.rule, 50))) for each in subgroups],
        hoverinfo="text",
        cliponaxis=False,
    )


def _bar_figure(bars: Distribution, **layout: object) -> go.Figure:
    """Labels are thinned from the last bar, which may be that of the missing cells."""
    labels = bars.labels
    every = 1 + len(labels) // 7 if bars.is_axis and len(labels) > 12 else 1
    places = range(len(labels) - 1, -1, -every)
    ticks = {
        "tickvals": list(places),
        "ticktext": [clipped_chart_text(labels[at], 18) for at in places],
    }
    return go.Figure(layout={"xaxis": ticks, "bargap": 0.15, **layout})
