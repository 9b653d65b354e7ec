"""A diagram with its bounds, strokes and legend worked out, and the templates that write it."""

from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
import numpy as np

from hassescope.base.escaping import latex_text
from hassescope.drawing.diagram import Diagram, Key, Node, Oval
from hassescope.drawing.fonts import FONT_SIZE, LINE_HEIGHT, TYPEFACES, in_typeface, width_of

KEY_WIDTH = 22
"""The room for the picture of an entry in the legend."""
COLOURS = {
    "paper": "FFFFFF",
    "oval": "F2F4F7",
    "ink": "1C2430",
    "edge": "8A919C",
    "muted": "59616E",
    "attribute": "1F66AD",
    "high": "E08A1E",
    "low": "2F7FC8",
    "lit": "169E78",
}
FAINT = 0.35
"""The opacity of what no concept fills."""

_MOST_SPREAD = 10.0
_PADDING = 12.0


class Box(NamedTuple):
    left: float
    top: float
    width: float
    height: float


class Stroke(NamedTuple):
    """An edge as it is drawn."""

    upper: Node | Oval
    lower: Node | Oval
    skips: bool = False
    lit: bool = False
    faint: bool = False


class Page(NamedTuple):
    """What is drawn, from the back to the front."""

    box: Box
    oval_strokes: Sequence[Stroke]
    ovals: Sequence[Oval]
    strokes: Sequence[Stroke]
    nodes: Sequence[Node]
    legend: Sequence[tuple[float, float, Key]]
    thickness: float
    lit: set[int]
    selected: tuple[int, ...]
    concepts: int
    """The nodes that are concepts. They come first."""


def for_print(diagram: Diagram) -> Page:
    """The diagram spread until its labels have room, above its legend."""
    zooms = [label.zoom for node in diagram.nodes for label in node.labels]
    page = _spread(diagram, max([1.0, *(zoom for zoom in zooms if zoom <= _MOST_SPREAD)]))
    left, top, width, height = page.box
    if width < 360:
        left, width = left - (360 - width) / 2, 360
    legend = list(_flowed(diagram.legend, left + _PADDING, top + height + 10, width - 2 * _PADDING))
    bottom = legend[-1][1] + 1.5 * _PADDING if legend else top + height
    return page._replace(box=Box(left, top, width, bottom - top), legend=legend)


def for_screen(diagram: Diagram) -> Page:
    """The diagram with every label, and no legend, for a viewer that spreads it by zooming."""
    return _spread(diagram, 1.0)._replace(nodes=diagram.nodes)


def render(template: str, **values: Any) -> str:
    return _templates().get_template(template).render(values)


def _spread(diagram: Diagram, zoom: float) -> Page:
    """The nodes moved apart, with the labels that then have room."""
    nodes = [
        node._replace(
            x=node.x * zoom,
            y=node.y * zoom,
            labels=[label for label in node.labels if label.zoom <= zoom],
        )
        for node in diagram.nodes
    ]
    ovals = [Oval(*(zoom * length for length in oval)) for oval in diagram.ovals]
    lit_nodes, lit_edges = map(set, diagram.lit)
    strokes = [
        Stroke(
            nodes[upper],
            nodes[lower],
            skips,
            lit=number in lit_edges,
            faint=nodes[upper].disc.faint or nodes[lower].disc.faint,
        )
        for number, (upper, lower, skips) in enumerate(diagram.edges)
    ]
    return Page(
        _bounds(nodes, ovals),
        [Stroke(ovals[edge.upper], ovals[edge.lower]) for edge in diagram.oval_edges],
        ovals,
        strokes,
        nodes,
        legend=[],
        thickness=float(np.clip(16 / np.sqrt(1 + len(strokes)), 0.25, 1.3)),
        lit=lit_nodes,
        selected=diagram.selected,
        concepts=len(diagram.lattice),
    )


def _bounds(nodes: Sequence[Node], ovals: Sequence[Oval]) -> Box:
    boxes = np.array(
        [*ovals]
        + [(node.x, node.y, node.disc.radius, node.disc.radius) for node in nodes]
        + [
            (node.x + label.dx, node.y + label.dy, label.width / 2, label.height / 2)
            for node in nodes
            for label in node.labels
        ]
    )
    low = (boxes[:, :2] - boxes[:, 2:]).min(axis=0) - _PADDING
    high = (boxes[:, :2] + boxes[:, 2:]).max(axis=0) + _PADDING
    return Box(*low.tolist(), *(high - low).tolist())


def _flowed(
    legend: Sequence[Key], left: float, y: float, width: float
) -> Iterator[tuple[float, float, Key]]:
    """Each entry of the legend with its place, in lines of at most this width."""
    x = 0.0
    for key in legend:
        needed = width_of(key.text) + (KEY_WIDTH if key.disc or key.dashed else 0)
        if x and x + needed > width:
            x, y = 0.0, y + LINE_HEIGHT + 6
        yield left + x, y, key
        x += needed + 12


@cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=lambda name: not str(name).endswith(".tex.jinja"),
        finalize=lambda value: (
            f"{value:.2f}".rstrip("0").rstrip(".") if isinstance(value, float) else value
        ),
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["latex"] = latex_text
    templates.globals.update(
        colours=COLOURS,
        typefaces=TYPEFACES,
        font_size=FONT_SIZE,
        line_height=LINE_HEIGHT,
        key_width=KEY_WIDTH,
        faint=FAINT,
        width_of=width_of,
        in_typeface=in_typeface,
    )
    return templates
