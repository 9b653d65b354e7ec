"""Plotly charts that are updated in place: `st.plotly_chart` flickers, and forgets the zoom."""

from collections.abc import Callable
from typing import Any

import plotly.graph_objects as go
import plotly.io
import streamlit as st

from hassescope_explorer.components.browser import component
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
    on_click: Callable[[Point], None] | None = None,
) -> Point | None:
    """Draw the figure, and return the point that was clicked just now, if any.

    `on_click` gets that point before the page is drawn. Users' text in the figure must pass
    through `text.chart_text`. The zoom is kept until `layout.uirevision` changes.
    """

    def clicked() -> None:
        if on_click and (point := st.session_state[key].get("click")):
            on_click(point)

    data = {"figure": figure.to_json(), "height": height, "alt": alt, "palette": PALETTE}
    mount = component("chart", isolated=False)
    point: Point | None = mount(key=key, data=data, height=height, on_click_change=clicked).click
    return point


def load_charts() -> None:
    """Have the browser fetch plotly now, so that the first chart need not wait for it."""
    component("chart", isolated=False)(key="load-charts", data={"figure": None}, height=0)
