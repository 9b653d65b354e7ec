"""The picture that a question's field expects, of some rows against the rest."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from hassescope.base.bits import Floats
from hassescope.base.formatting import counted, format_number
from hassescope.discovery.inspection import Reading
from hassescope.questions import Question
from hassescope.questions.pictures import Confusion, Curves, Forest, Picture, Scatter, Timeline
from hassescope_explorer.components.theme import BLUE, FAINT, GREY, PALE_BLUE, SHADE
from hassescope_explorer.session.text import capitalized, chart_text, clipped_chart_text

_INSIDE, _REST = "Subgroup", "The rest"
_MOST_WRITTEN = 8
"""With more classes, a confusion table's counts show only under the mouse."""
_MOST_MARKED = 30
_HALF_BLUE = "rgba(47, 127, 200, 0.55)"
"""The text of either theme can be read on it."""


def titled_figure(picture: Picture, question: Question, reading: Reading) -> tuple[str, go.Figure]:
    match picture:
        case Forest():
            # That of the reading allows for the search, as the interval above the picture does.
            inside = picture.inside._replace(interval=reading.figures.interval)
            return "The effect, with 95% intervals", _forest(
                picture._replace(inside=inside), question
            )
        case Curves():
            return "Kaplan–Meier curves, with 95% bands", _curves(picture)
        case Scatter():
            return "The rows, and a line through each side", _scatter(picture)
        case Confusion():
            return f"True and predicted classes{picture.weighting}", _confusion(picture)
        case Timeline():
            return f"{capitalized(picture.metric)}, over time", over_time(picture)


def over_time(timeline: Timeline, *, of_share: bool = False) -> go.Figure:
    """The metric, or the rows' share of all. The later period is shaded."""
    places, is_share = np.arange(len(timeline.steps)), of_share or timeline.is_share
    periods = [places[timeline.is_later == each] for each in (False, True)]
    figure = go.Figure(layout={"legend": {"traceorder": "reversed"}, "showlegend": not of_share})
    names = [clipped_chart_text(each, 26) for each in timeline.periods]
    figure.update_xaxes(tickvals=[each.mean() for each in periods], ticktext=names, showgrid=False)
    figure.update_xaxes(range=[-0.5, len(places) - 0.5], zeroline=False)
    figure.update_yaxes(rangemode="tozero", tickformat="~%" if is_share else None)
    shaded = {"fillcolor": SHADE, "line_width": 0, "layer": "below"}
    figure.add_shape(
        x0=periods[1][0] - 0.5, x1=periods[1][-1] + 0.5, y0=0, y1=1, yref="paper", **shaded
    )
    sides = [(_REST, timeline.rest, GREY), (_INSIDE, timeline.inside, BLUE)]
    for name, levels, colour in [(_INSIDE, timeline.shares, BLUE)] if of_share else sides:
        said = (format_number(each, percent=is_share) for each in levels.tolist())
        figure.add_scatter(
            x=places,
            y=levels,
            name=name,
            mode="lines+markers" if len(places) < _MOST_MARKED else "lines",
            line={"color": colour},
            connectgaps=True,
            hovertext=[chart_text(f"{a}: {b}") for a, b in zip(timeline.steps, said, strict=True)],
            hoverinfo="text",
        )
    return figure


def _forest(forest: Forest, question: Question) -> go.Figure:
    lines = [(_INSIDE, forest.inside, BLUE), (_REST, forest.rest, GREY)]
    lines.append(("All rows", forest.overall, GREY))
    scale = 100 if forest.is_share else 1
    title = chart_text(forest.axis + ", in points" * forest.is_share)
    names = [f"{name}<br>{counted(e.treated.size + e.control.size, 'row')}" for name, e, _ in lines]
    figure = go.Figure(
        layout={
            "xaxis": {"title": title, "zeroline": True, "zerolinecolor": GREY},
            "yaxis": {"tickvals": [0, 1, 2], "ticktext": names, "range": [2.5, -0.7]},
            "showlegend": False,
        }
    )
    figure.update_xaxes(rangemode="tozero")
    for place, (_, effects, colour) in enumerate(lines):
        if effects.effect is None:
            continue
        low, high = effects.interval or (effects.effect, effects.effect)
        arms = (forest.treated_name, effects.treated), (forest.control_name, effects.control)
        hover = (f"{name}: {arm.text} in {counted(arm.size, 'row')}" for name, arm in arms)
        figure.add_scatter(
            x=[scale * effects.effect],
            y=[place],
            error_x={
                "array": [scale * (high - effects.effect)],
                "arrayminus": [scale * (effects.effect - low)],
                "color": colour,
            },
            mode="markers+text",
            text=chart_text(question.format(effects.effect)),
            textposition="top center",
            cliponaxis=False,
            marker={"color": colour, "size": 11, "symbol": "diamond" if place == 2 else "square"},
            hovertext="<br>".join(map(chart_text, hover)),
            hoverinfo="text",
        )
    return figure


def _curves(curves: Curves) -> go.Figure:
    figure = _with_axes(curves.x_axis, curves.y_axis)
    ticks = [
        f"{time:,.10g}<br>{_coloured(f'{inside:,}', BLUE)}<br>{_coloured(f'{rest:,}', GREY)}"
        for time, inside, rest in zip(*curves.at_risk, strict=True)
    ]
    title = f"{clipped_chart_text(curves.x_axis, 24)}, and below it the rows at risk"
    figure.update_xaxes(tickvals=curves.at_risk.times, ticktext=ticks, tickangle=0, title=title)
    figure.update_yaxes(tickformat=".0%", range=[0, 1.02])
    sides = [(_REST, curves.rest, GREY, SHADE), (_INSIDE, curves.inside, BLUE, PALE_BLUE)]
    for name, curve, colour, fill in sides:
        edge: dict[str, Any] = {"x": curve.times, "mode": "lines", "hoverinfo": "skip"}
        edge |= {"line": {"width": 0, "shape": "hv"}, "showlegend": False}
        figure.add_scatter(y=curve.low, **edge)
        figure.add_scatter(y=curve.high, fill="tonexty", fillcolor=fill, **edge)
        figure.add_scatter(
            x=curve.times,
            y=curve.shares,
            customdata=curve.at_risk,
            text=[*map(format_number, curve.times.tolist())],
            name=name,
            mode="lines",
            line={"color": colour, "shape": "hv"},
            hovertemplate="%{y:.1%} at %{text}, with %{customdata:,.0f} at risk",
        )
    return figure


def _coloured(text: str, colour: str) -> str:
    return f'<span style="color:{colour}">{text}</span>'


def _scatter(scatter: Scatter) -> go.Figure:
    def across(x: Floats) -> Any:
        return (x * 86_400).round().astype("datetime64[s]").astype(str) if scatter.has_dates else x

    figure = _with_axes(scatter.x_axis, scatter.y_axis)
    sides = [(_REST, scatter.rest, FAINT, GREY), (_INSIDE, scatter.inside, BLUE, BLUE)]
    for _, cloud, colour, _ in sides:
        marker = {"color": colour, "size": 4, "opacity": 0.55}
        figure.add_scatter(
            x=across(cloud.x),
            y=cloud.y,
            mode="markers",
            marker=marker,
            showlegend=False,
            hoverinfo="x+y",
        )
    for name, cloud, _, colour in sides:
        if cloud.line:
            x, y = np.transpose(cloud.line)
            line = {"color": colour, "width": 3}
            figure.add_scatter(
                x=across(x), y=y, name=name, mode="lines", line=line, hoverinfo="skip"
            )
    return figure


def _confusion(confusion: Confusion) -> go.Figure:
    """Each side is shaded by its own shares, so that a small subgroup is not lost."""
    size = len(confusion.classes)
    ticks = {"tickvals": list(range(size)), "showgrid": False, "showline": False}
    ticks["ticktext"] = [clipped_chart_text(each, 12) for each in confusion.classes]
    figure = go.Figure(layout={"yaxis": {**ticks, "title": "True", "autorange": "reversed"}})
    sides = [(_INSIDE, confusion.inside, [0, 0.46]), (_REST, confusion.rest, [0.54, 1])]
    for number, (name, counts, domain) in enumerate(sides, 1):
        axis = {**ticks, "domain": domain, "title": f"{name}: predicted"}
        figure.update_layout({f"xaxis{number}": axis})
        # A heatmap picks its own text colour, as if the page were white. These take the theme's.
        for (truth, guess), count in np.ndenumerate(counts) if size <= _MOST_WRITTEN else ():
            place = {"x": guess, "y": truth, "xref": f"x{number}"}
            figure.add_annotation(text=f"{count:,.0f}", showarrow=False, **place)
        figure.add_heatmap(
            z=counts / (counts.sum() or 1),
            text=np.vectorize("{:,.0f}".format)(counts),
            hovertemplate="%{text} rows, %{z:.1%}<extra></extra>",
            xaxis=f"x{number}",
            xgap=2,
            ygap=2,
            zmin=0,
            colorscale=[[0, SHADE], [1, _HALF_BLUE]],
            showscale=False,
        )
    return figure


def _with_axes(x: str, y: str) -> go.Figure:
    titles = {"xaxis": x, "yaxis": y}
    layout = {axis: {"title": clipped_chart_text(title, 40)} for axis, title in titles.items()}
    return go.Figure(layout={**layout, "legend": {"traceorder": "reversed"}})
