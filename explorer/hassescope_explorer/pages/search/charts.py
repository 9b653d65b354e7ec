"""The charts of the Search page."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import plotly.graph_objects as go

from hassescope.discovery.sweep import SweepPoint
from hassescope.search.results import Moment
from hassescope_explorer.components.theme import BLUE, FAINT, GREY, ORANGE, SHADE


class Traces(NamedTuple):
    shown: Sequence[Moment]
    whole: Sequence[Moment]
    """As far as it is known. It sets the axes, so that they hold still during a playback."""
    earlier: Sequence[Moment]


def theta_chart(traces: Traces) -> go.Figure:
    return _over_steps(traces, "theta", "θ", least_top=5)


def queue_chart(traces: Traces, memory_limit: int) -> go.Figure:
    limit = {"type": "line", "xref": "paper", "x0": 0, "x1": 1}
    limit |= {"y0": memory_limit, "y1": memory_limit, "line": _line(ORANGE, 1.5, dash="dot")}
    limit["label"] = {"text": "L", "textposition": "start", "yanchor": "top"}
    # A queue far below L would be a flat line on an axis that reaches L.
    peak = max((moment.queue for moment in traces.whole), default=memory_limit)
    top = memory_limit if memory_limit <= 10 * peak else 5
    return _over_steps(traces, "queue", "queue", least_top=top, shapes=[limit])


def best_chart(traces: Traces) -> go.Figure:
    return _over_steps(traces, "best", "quality", least_top=0)


def front_chart(traces: Traces) -> go.Figure:
    shown, whole, earlier = (trace[-1].front if trace else () for trace in traces)
    theta = traces.shown[-1].theta if traces.shown else 1
    known = [*shown, *whole, *earlier]
    hover = "Δ %{x:,}, quality %{y:.4g}<extra></extra>"
    fills = [BLUE if delta >= theta else GREY for delta, _ in shown]
    shade = {"type": "rect", "x0": 0.5, "x1": theta, "yref": "paper", "y0": 0, "y1": 1}
    shade |= {"fillcolor": SHADE, "line": {"width": 0}, "layer": "below", "visible": theta > 1}
    return go.Figure(
        [
            _scatter(earlier, line=_line(FAINT, 1.5, shape="vh"), hoverinfo="skip"),
            _scatter(
                shown,
                mode="lines+markers",
                line=_line(BLUE, 1.5, shape="vh"),
                marker={"color": fills, "size": 5},
                hovertemplate=hover,
            ),
        ],
        _layout(
            _log_axis("stability Δ", max([100, theta, *(delta for delta, _ in known)])),
            _from_zero(max((quality for _, quality in known), default=0)),
            shapes=[shade],
        ),
    )


def sweep_charts(points: Sequence[SweepPoint]) -> dict[str, go.Figure]:
    """θ, the front, the best quality and the time against L, by their titles."""

    def against_limit(field: str, color: str = BLUE) -> go.Scatter:
        return _scatter(
            [(point.memory_limit, getattr(point, field)) for point in points],
            mode="lines+markers",
            line=_line(color, 2),
            hovertemplate="L = %{x:,}: %{y:.4g}<extra></extra>",
        )

    limits = _log_axis("memory limit L", points[-1].memory_limit, points[0].memory_limit)
    thetas = _from_zero(max(5, *(point.theta for point in points)))
    fronts = _from_zero(max(5, *(point.front for point in points)))
    qualities = _from_zero(max(point.best for point in points))
    return {
        "Stability threshold θ": go.Figure(against_limit("theta"), _layout(limits, thetas)),
        "Groups on the front": go.Figure(against_limit("front"), _layout(limits, fronts)),
        "Best quality: proven, and :gray[seen]": go.Figure(
            [against_limit("best", GREY), against_limit("certified")], _layout(limits, qualities)
        ),
        "Seconds": go.Figure(
            against_limit("seconds"),
            _layout(limits, _from_zero(max(point.seconds for point in points))),
        ),
    }


def _over_steps(traces: Traces, field: str, name: str, least_top: int, **layout: Any) -> go.Figure:
    shown, whole, earlier = (
        [(moment.step, getattr(moment, field)) for moment in trace] for trace in traces
    )
    last_step = max((step for step, _ in whole + earlier), default=1_000)
    top = max([least_top, *(value for _, value in whole + earlier)])
    steps = {"title": "step", "range": [0, max(last_step, 5)], "tickformat": "~s", "nticks": 4}
    hover = f"step %{{x:,}}: {name} %{{y:,.4~f}}<extra></extra>"
    return go.Figure(
        [
            _scatter(earlier, line=_line(FAINT, 1.5, shape="hv"), hoverinfo="skip"),
            _scatter(shown, line=_line(BLUE, 2, shape="hv"), hovertemplate=hover),
        ],
        _layout(steps, _from_zero(top), **layout),
    )


def _scatter(points: Sequence[tuple[float, float]], **style: Any) -> go.Scatter:
    x, y = [x for x, _ in points], [y for _, y in points]
    return go.Scatter(x=x, y=y, **{"mode": "lines"} | style)


def _line(color: str, width: float, **style: str) -> dict[str, Any]:
    return {"color": color, "width": width, **style}


def _log_axis(title: str, highest: int, lowest: int = 1) -> dict[str, Any]:
    ends = [math.log10(lowest) - 0.08, math.log10(max(highest, 10)) + 0.08]
    return {
        "title": title,
        "type": "log",
        "range": ends,
        "dtick": 1 if ends[1] < 4.5 else 2,
        "tickformat": "~s",
        "tickangle": 0,
    }


def _from_zero(top: float) -> dict[str, Any]:
    return {"range": [0, 1.08 * top or 1], "nticks": 5, "showticklabels": top > 0}


def _layout(x: dict[str, Any], y: dict[str, Any], **more: Any) -> dict[str, Any]:
    """Margins are fixed, so that the plot stays put while its tick labels grow."""
    margin = {"l": 38, "r": 10, "t": 6, "b": 42}
    x = x | {"showgrid": False}
    return {"xaxis": x, "yaxis": y, "margin": margin, "showlegend": False, **more}
