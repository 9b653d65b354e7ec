"""Plotly charts that are updated in place: `st.plotly_chart` flickers, and forgets the zoom."""

from collections.abc import Callable
from typing import Any

import plotly.graph_objects as go
import plotly.io

from hassescope_explorer.components.browser import component, heard
from hassescope_explorer.components.theme import PALETTE

# The browser fills in the theme's fonts and colours. Plotly's own template takes long to copy.
plotly.io.templates.default = None

Point = dict[str, Any]
"""A clicked point: `x`, `y`, `customdata`, and its numbers `trace` and `index`."""


def show_chart(
    figure: go.Figure,
    key: str,
    *,
    height: int = 300,
    alt: str = "Chart",
    on_click: Callable[[Point], object] = lambda _: None,
) -> None:
    """Users' text in the figure must pass through `text.chart_text`.

    The zoom is kept until `layout.uirevision` changes.
    """
    data = {"figure": figure.to_json(), "height": height, "alt": alt, "palette": PALETTE}
    component("chart", isolated=False)(data=data, height=height, **heard(key, click=on_click))


def load_charts() -> None:
    """Have the browser fetch plotly now, so that the first chart need not wait for it."""
    component("chart", isolated=False)(key="load-charts", data={"figure": None}, height=0)
