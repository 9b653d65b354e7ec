"""The histograms, the grid and the χ² curves of the Cuts page."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import plotly.graph_objects as go

from hassescope.base.bits import Floats, Ints
from hassescope.base.formatting import format_number
from hassescope.discretization import Step, Study
from hassescope.discretization.study import Curve, Judged
from hassescope.model.conditions import format_value
from hassescope.model.table import Table
from hassescope_explorer.components.theme import BLUE, FAINT, GREY, PALETTE, RED, SHADE
from hassescope_explorer.session.text import chart_text

ACROSS = 6
MOST_POINTS = 2_000
_MOST_LINES = 10
SYMBOLS = ("circle", "diamond", "square", "triangle-up", "cross", "x", "triangle-down", "circle")

Trace = dict[str, Any]


class Style(NamedTuple):
    name: str
    dash: str
    symbol: str
    colour: str = GREY
    width: float = 1.5


STYLES = {
    "chi2": Style("χ² cut", "solid", "triangle-down"),
    "alone": Style("best cut as a rule alone", "solid", "triangle-up"),
    "quantile": Style("quantile cut", "dot", "triangle-down-open", FAINT, 1),
    "own": Style("your cut", "dash", "diamond"),
}


def histogram(study: Study, column: str) -> go.Figure:
    """The custom data of a click is "bar" and its number, or "cut" and its value."""
    top = _top(study, column)
    bars = [["bar", number] for number in range(len(study.histogram(column).edges) - 1)]
    hover = "%{y:,} rows of %{fullData.name}<br>Click to cut here<extra></extra>"
    traces = [each | {"customdata": bars, "hovertemplate": hover} for each in _bars(study, column)]
    traces += _cut_lines(study, column, top, STYLES)
    for origin, style in STYLES.items():
        cuts = [cut for cut in study.cuts.by_column[column] if cut.origin == origin]
        traces.append(
            {
                "name": style.name,
                "x": _cuts_on_axis(study, column, [cut.number for cut in cuts]),
                "y": [top] * len(cuts),
                "text": [format_value(cut.value) for cut in cuts],
                "customdata": [["cut", cut.value] for cut in cuts],
                "mode": "markers",
                "marker": {"symbol": style.symbol, "size": 11, "color": GREY},
                "cliponaxis": False,
                "hovertemplate": f"%{{text}}, {style.name}<br>Click to remove<extra></extra>",
            }
        )
    axes = {"xaxis": _axis(study, column), "yaxis": {"title": "rows", "range": [0, top * 1.04]}}
    return go.Figure(traces, axes | _stacked() | {"uirevision": column})


def overview(study: Study, columns: Sequence[str], chosen: str | None) -> go.Figure:
    """Small histograms. The custom data of a click anywhere on one is its place among them."""
    traces: list[Trace] = []
    down = 1 + (len(columns) > ACROSS)
    layout: dict[str, Any] = _stacked() | {
        "showlegend": False,
        "hovermode": "x",
        "hoverdistance": -1,
    }
    layout |= {"annotations": [], "dragmode": False, "margin": {"t": 22, "l": 4, "r": 4}}
    layout["grid"] = {"rows": down, "columns": ACROSS, "pattern": "independent"}
    layout["grid"] |= {"xgap": 0.12, "ygap": 0.45}
    for place, column in enumerate(columns):
        number, top = str(place + 1) if place else "", _top(study, column)
        where = {"xaxis": f"x{number}", "yaxis": f"y{number}"}
        bars = {"customdata": [place] * len(study.histogram(column).edges), "hoverinfo": "none"}
        traces += [each | where | bars for each in _bars(study, column)]
        # Many quantile cuts would hide a histogram this small.
        is_crowded = len(study.cuts.by_column[column]) > _MOST_LINES
        origins = [each for each in STYLES if not (is_crowded and each == "quantile")]
        traces += [each | where for each in _cut_lines(study, column, top, origins)]
        layout[f"xaxis{number}"] = _axis(study, column) | {"title": None, "nticks": 3}
        layout[f"xaxis{number}"] |= {"tickfont": {"size": 10}, "tickangle": 0}
        layout[f"yaxis{number}"] = {"visible": False, "range": [0, top]}
        name = chart_text(column if len(column) < 18 else f"{column[:10]}…{column[-6:]}")
        title = {"text": name, "x": 0, "y": 1, "yanchor": "bottom", "showarrow": False}
        title |= {"xref": f"x{number} domain", "yref": f"y{number} domain"}
        accent = {"font": {"color": BLUE, "weight": 700}} if column == chosen else {}
        layout["annotations"].append(title | accent)
    return go.Figure(traces, layout)


def grid(study: Study, across: str, up: str, step: int, judged: Judged | None) -> go.Figure:
    """The rows on two columns. During a step, the cell that proposed it stands out."""
    traces = list(_points(study, across, up, judged))
    cuts = study.before(step) if judged else study.cuts
    for axis, name in (("x", across), ("y", up)):
        traces.append(_rules(study, name, cuts[name], axis, {"color": GREY, "width": 1}))
        if judged and (made := study.cuts.steps[step]).column == name:
            traces.append(_rules(study, name, [made.cut], axis, {"color": RED, "width": 2.5}))
    is_sample = len(study.table) > MOST_POINTS
    unit = {"range": [0, 1], "visible": False, "fixedrange": True}
    layout = {
        "xaxis": _axis(study, across) | {"showgrid": False},
        "yaxis": _axis(study, up) | {"showgrid": False, "showline": True},
        "xaxis2": unit | {"overlaying": "x"},
        "yaxis2": unit | {"overlaying": "y"},
        "shapes": [_cell(study, across, up, judged)] if judged else [],
        "uirevision": f"{across}\n{up}",
        "legend": {"title": {"text": "A sample of the rows:" * is_sample, "side": "top"}},
    }
    return go.Figure(traces, layout)


def gain_curve(study: Study, step: Step, curve: Curve) -> go.Figure:
    line = {"x": _on_axis(study, step.column, curve.values), "y": curve.gains, "mode": "lines"}
    line |= {"line": {"color": BLUE, "shape": "hv"}, "hovertemplate": "χ² %{y:,.1f}<extra></extra>"}
    peak = {"x": _on_axis(study, step.column, [step.cut]), "y": [step.gain], "mode": "markers"}
    peak |= {"marker": {"color": RED, "size": 9}, "hoverinfo": "skip"}
    bar = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": curve.critical}
    bar |= {"y1": curve.critical, "line": {"color": GREY, "width": 1.5, "dash": "dot"}}
    layout = {
        "title": f"χ² at each cut (dotted: {format_number(curve.critical)} passes)",
        "xaxis": _axis(study, step.column),
        "yaxis": {"rangemode": "tozero"},
        "shapes": [bar],
        "showlegend": False,
        "margin": {"t": 30},
        "uirevision": f"{step.column}\n{step.cut}",
    }
    return go.Figure([line, peak], layout)


def gains(study: Study, step: int) -> go.Figure:
    steps = study.cuts.steps
    bars = go.Bar(
        x0=1,
        y=[each.gain for each in steps],
        hovertext=[chart_text(each.column) for each in steps],
        marker={"color": [RED if number == step else FAINT for number in range(len(steps))]},
        marker_line_width=0,
        hovertemplate="Step %{x}: %{hovertext}, χ² %{y:,.1f}<extra></extra>",
    )
    layout = {"title": "The χ² of each step", "hovermode": "x", "margin": {"t": 30}}
    return go.Figure(bars, layout | {"xaxis": {"tickformat": "d", "dtick": 1 + len(steps) // 8}})


def _classes(study: Study) -> Iterator[tuple[str, Ints, str]]:
    """Names, labels and colours. Classes for which no colour is left share the last one."""
    names = [chart_text(name) for name in study.classes.names]
    labels = np.arange(len(names))
    if len(names) > len(PALETTE):
        labels = np.argsort(-np.bincount(study.classes.labels, None, len(names)), kind="stable")
        yield "other classes", labels[len(PALETTE) - 1 :], PALETTE[-1]
        labels = labels[: len(PALETTE) - 1]
    for label, colour in zip(labels, PALETTE, strict=False):
        yield names[label], np.array([label]), colour


def _points(study: Study, across: str, up: str, judged: Judged | None) -> Iterator[Trace]:
    shown = study.some_rows(MOST_POINTS, judged.rows if judged else None)
    table, labels = study.table.take(shown), study.classes.labels[shown]
    (x, x_format), (y, y_format) = (_scattered(study, table, name) for name in (across, up))
    inside = judged.rows[shown] if judged else np.ones(len(shown), np.bool_)
    for part, opacity in ((~inside, 0.15), (inside, 0.8)):
        for (name, members, colour), symbol in zip(_classes(study), SYMBOLS, strict=False):
            rows = part & np.isin(labels, members)
            yield {
                "name": name,
                "legendgroup": name,
                "showlegend": part is inside,
                "x": np.append(x[rows], np.nan),  # An empty trace would leave the legend.
                "y": np.append(y[rows], np.nan),
                "mode": "markers",
                "marker": {"color": colour, "symbol": symbol, "opacity": opacity, "size": 6},
                "hovertemplate": f"%{{x{x_format}}}, %{{y{y_format}}}",
            }


def _scattered(study: Study, table: Table, column: str) -> tuple[Floats, str]:
    """Places, and their format. Whole numbers are shaken, or they would hide each other."""
    places = _on_axis(study, column, table.numbers(column))
    if _is_date(study, column) or not study.histogram(column).is_whole:
        return places, ""
    random = np.random.default_rng(list(study.cuts).index(column))
    return places + random.uniform(-0.3, 0.3, len(places)), ":,.0f"


def _bars(study: Study, column: str) -> Iterator[Trace]:
    edges, counts, _ = study.histogram(column)
    middles = _on_axis(study, column, edges[:-1] / 2 + edges[1:] / 2)
    for name, members, colour in _classes(study):
        bars = {"type": "bar", "name": name, "x": middles, "y": counts[members].sum(axis=0)}
        yield bars | {"marker": {"color": colour, "opacity": 0.72, "line": {"width": 0}}}


def _cut_lines(study: Study, column: str, top: float, origins: Iterable[str]) -> Iterator[Trace]:
    for origin in origins:
        style = STYLES[origin]
        if cuts := [cut.number for cut in study.cuts.by_column[column] if cut.origin == origin]:
            places = _cuts_on_axis(study, column, cuts)
            line = {"color": style.colour, "width": style.width, "dash": style.dash}
            yield _lines(places, top, "x", line)


def _rules(study: Study, column: str, cuts: Sequence[float], axis: str, line: Trace) -> Trace:
    """Lines right across a chart whose second axes run from 0 to 1."""
    other = "y" if axis == "x" else "x"
    places = _cuts_on_axis(study, column, cuts)
    return _lines(places, 1, axis, line) | {f"{other}axis": f"{other}2"}


def _lines(places: Floats, length: float, axis: str, line: Trace) -> Trace:
    """One trace for all of them: thousands of shapes would be slow."""
    return {
        axis: places.repeat(3),
        "y" if axis == "x" else "x": [0, length, None] * len(places),
        "mode": "lines",
        "line": line,
        "hoverinfo": "skip",
        "showlegend": False,
    }


def _cell(study: Study, across: str, up: str, judged: Judged) -> Trace:
    shape = {"type": "rect", "fillcolor": SHADE, "line": {"width": 0}, "layer": "below"}
    for axis, name in (("x", across), ("y", up)):
        ends = study.histogram(name).edges[[0, -1]]
        for each in judged.conditions:
            if each.column == name and isinstance(each.value, float | str):
                cut = study.table.to_number(name, each.value)
                ends[int(each.op == "<=")] = study.drawn_at(name, [cut])[0]
        shape[f"{axis}0"], shape[f"{axis}1"] = _on_axis(study, name, ends).tolist()
    return shape


def _on_axis(study: Study, column: str, numbers: Sequence[float] | Floats) -> Floats:
    """Plotly counts dates in milliseconds."""
    return np.asarray(numbers, np.float64) * (86_400_000 if _is_date(study, column) else 1)


def _cuts_on_axis(study: Study, column: str, cuts: Sequence[float]) -> Floats:
    return _on_axis(study, column, study.drawn_at(column, cuts))


def _axis(study: Study, column: str) -> dict[str, Any]:
    return {"title": chart_text(column), "type": "date" if _is_date(study, column) else "linear"}


def _is_date(study: Study, column: str) -> bool:
    return study.table.columns[column].kind == "date"


def _top(study: Study, column: str) -> float:
    return 1.08 * max(1, int(study.histogram(column).counts.sum(axis=0).max()))


def _stacked() -> dict[str, Any]:
    return {"barmode": "stack", "bargap": 0.06, "legend": {"traceorder": "normal"}}
